//! liborc's bytecode, which the wrappers that `orcc` writes hand to the library.

use crate::opcode::Effect;
use crate::{Error, Function, Instruction, Kind, OPCODES, Operand, ParameterKind, Variable};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

const END: u16 = 0;
const BEGIN_FUNCTION: u16 = 1;
const END_FUNCTION: u16 = 2;
const N: u16 = 3;
const N_MULTIPLE: u16 = 4;
const N_MINIMUM: u16 = 5;
const N_MAXIMUM: u16 = 6;
const TWO_DIMENSIONAL: u16 = 7;
const M: u16 = 8;
const NAME: u16 = 9;
const CONSTANT: u16 = 14;
const LONG_CONSTANT: u16 = 15;
const PREFIX: u16 = 21;
const FIRST_OPCODE: u16 = 32;

/// The first row for a kind is the one that is written: liborc writes doubles as longs.
const DECLARATIONS: [(u16, Kind); 9] = [
    (11, Kind::Dest),
    (12, Kind::Source),
    (13, Kind::Accumulator),
    (16, Kind::Parameter(ParameterKind::Int)),
    (17, Kind::Parameter(ParameterKind::Float)),
    (18, Kind::Parameter(ParameterKind::Long)),
    (18, Kind::Parameter(ParameterKind::Double)),
    (19, Kind::Parameter(ParameterKind::Double)),
    (20, Kind::Temporary),
];

/// The slots of each class of operand: the numbers that bytecode and an `OrcExecutor` use.
const CLASSES: [(&str, Range<usize>); 6] = [
    ("dests", 0..4),
    ("sources", 4..12),
    ("accumulators", 12..16),
    ("constants", 16..24),
    ("parameters", 24..32),
    ("temporaries", 32..48),
];
const CONSTANTS: usize = 3;
pub(crate) const MAX_CONSTANTS: usize = CLASSES[CONSTANTS].1.end - CLASSES[CONSTANTS].1.start;

/// liborc's compiler has room for this many instructions, with the loads and stores that it adds.
const MAX_EXPANDED_INSTRUCTIONS: usize = 100;
/// And for this many declared temporaries and defined values together. Past that, it crashes.
const MAX_VALUES: usize = 64;

/// Bytecode that is not a function.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("ORC bytecode, byte {offset}: {error}")]
pub struct DecodeError {
    /// How many bytes had been read.
    pub offset: usize,
    /// The cause.
    pub error: Error,
}

/// Why liborc cannot take a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BeyondLiborc {
    /// It has more than this many of these.
    #[error("liborc takes at most {0} {1}")]
    Limit(usize, &'static str),
    /// It uses our extension.
    #[error("liborc has no virtual arrays")]
    Virtual,
}

/// Hands out slots in order.
#[derive(Default)]
struct Slots([usize; CLASSES.len()]);

impl Slots {
    fn take(&mut self, class: usize) -> Result<usize, BeyondLiborc> {
        let (name, range) = &CLASSES[class];
        self.0[class] += 1;
        range.clone().nth(self.0[class] - 1).ok_or(BeyondLiborc::Limit(range.len(), name))
    }

    fn take_for(&mut self, kind: Kind) -> Result<usize, BeyondLiborc> {
        self.take(match kind {
            Kind::Dest => 0,
            Kind::Source => 1,
            Kind::Accumulator => 2,
            Kind::Parameter(_) => 4,
            Kind::Temporary => 5,
            Kind::Virtual(_) => return Err(BeyondLiborc::Virtual),
        })
    }
}

/// The slot of each of a function's variables.
pub fn slots(function: &Function) -> Result<Vec<usize>, BeyondLiborc> {
    let mut slots = Slots::default();
    function.variables().iter().map(|variable| slots.take_for(variable.kind)).collect()
}

/// Reads one function, and takes no byte after its end: C callers give no length.
pub fn decode(bytes: impl IntoIterator<Item = u8>) -> Result<Function, DecodeError> {
    let mut reader = Reader { bytes: bytes.into_iter(), offset: 0 };
    reader.function().map_err(|error| DecodeError { offset: reader.offset, error })
}

struct Reader<I> {
    bytes: I,
    offset: usize,
}

impl<I: Iterator<Item = u8>> Reader<I> {
    fn bytes<const COUNT: usize>(&mut self) -> Result<[u8; COUNT], Error> {
        let mut bytes = [0; COUNT];
        for byte in &mut bytes {
            *byte = self.bytes.next().ok_or(Error::Expected("more bytes"))?;
            self.offset += 1;
        }
        Ok(bytes)
    }

    fn number(&mut self) -> Result<u16, Error> {
        match self.bytes()? {
            [u8::MAX] => self.bytes().map(u16::from_le_bytes),
            [small] => Ok(small.into()),
        }
    }

    fn count(&mut self) -> Result<Option<u32>, Error> {
        self.number().map(|count| (count > 0).then_some(count.into()))
    }

    fn function(&mut self) -> Result<Function, Error> {
        let mut function = Function::new("");
        let mut slots = Slots::default();
        let mut operands = [None; CLASSES[CLASSES.len() - 1].1.end];
        let mut lanes = 1;
        let full = |_| Error::Expected("a declaration for which there is a slot");
        loop {
            match self.number()? {
                END | END_FUNCTION => return Ok(function),
                BEGIN_FUNCTION => {}
                N => function.shape.n = self.count()?,
                N_MULTIPLE => function.shape.n_multiple = self.count()?,
                N_MINIMUM => function.shape.n_minimum = self.count()?,
                N_MAXIMUM => function.shape.n_maximum = self.count()?,
                TWO_DIMENSIONAL => function.shape.two_dimensional = true,
                M => function.shape.m = self.count()?,
                NAME => {
                    let name = (0..self.number()?).map(|_| self.bytes().map(|[byte]| byte));
                    let name = name.collect::<Result<Vec<u8>, _>>()?;
                    function.name = String::from_utf8_lossy(&name).into_owned();
                }
                code @ (CONSTANT | LONG_CONSTANT) => {
                    let size = self.number()?.into();
                    let bits = match code {
                        CONSTANT => i32::from_le_bytes(self.bytes()?) as u64,
                        _ => u64::from_le_bytes(self.bytes()?),
                    };
                    operands[slots.take(CONSTANTS).map_err(full)?] =
                        Some(Operand::Constant { bits, size });
                }
                PREFIX => {
                    let prefix = [1, 2, 4].get(usize::from(self.number()?));
                    lanes = *prefix.ok_or(Error::Expected("the flag of x2 or x4"))?;
                }
                code @ FIRST_OPCODE.. => {
                    let opcode = OPCODES.get(usize::from(code - FIRST_OPCODE));
                    let opcode = opcode.ok_or(Error::UnknownOpcode(code.to_string()))?;
                    let operands = (0..opcode.operand_count()).map(|_| {
                        let operand = operands.get(usize::from(self.number()?)).copied();
                        operand.flatten().ok_or(Error::Expected("a slot that is declared"))
                    });
                    let operands = operands.collect::<Result<_, _>>()?;
                    function.append(Instruction { opcode, lanes, operands }).map_err(|e| e.1)?;
                    lanes = 1;
                }
                code => {
                    let row = DECLARATIONS.iter().find(|row| row.0 == code);
                    let kind = row.ok_or(Error::UnknownDirective(code.to_string()))?.1;
                    let slot = slots.take_for(kind).map_err(full)?;
                    let mut variable =
                        Variable::new(format!("v{slot}"), kind, self.number()?.into());
                    if variable.is_array() {
                        variable.alignment = self.count()?;
                    }
                    operands[slot] = Some(Operand::Variable(function.declare(variable)?));
                }
            }
        }
    }
}

/// The bytecode of a function that liborc can compile.
pub fn encode(function: &Function) -> Result<Vec<u8>, BeyondLiborc> {
    let slots = slots(function)?;
    check_room(function)?;
    let mut out = Writer(Vec::new());
    out.numbers([BEGIN_FUNCTION]);
    let shape = function.shape;
    // These only inform the compiler, as wrappers pass n and m: one that is too large is left out.
    let hints = [N, N_MULTIPLE, N_MINIMUM, N_MAXIMUM, M].into_iter();
    let counts = [shape.n, shape.n_multiple, shape.n_minimum, shape.n_maximum, shape.m];
    for (code, count) in hints.zip(counts) {
        out.numbers(count.and_then(small).into_iter().flat_map(|count| [code, count]));
    }
    out.numbers(shape.two_dimensional.then_some(TWO_DIMENSIONAL));
    let name = &function.name[..function.name.floor_char_boundary(254)];
    out.numbers([NAME, name.len() as u16]);
    out.0.extend(name.bytes());

    for variable in function.variables() {
        out.numbers(DECLARATIONS.iter().find(|row| row.1 == variable.kind).map(|row| row.0));
        let size = variable.size as u16;
        out.numbers([size]);
        out.numbers(
            variable.is_array().then(|| variable.alignment.and_then(small).unwrap_or(size)),
        );
    }

    let (mut constants, mut constant_slots) = (FxHashMap::default(), Slots::default());
    let mut code = Writer(Vec::new());
    for instruction in function.instructions() {
        let opcode = instruction.opcode;
        if instruction.lanes > 1 {
            code.numbers([PREFIX, instruction.lanes as u16 / 2]);
        }
        code.numbers(OPCODES.iter().position(|o| o == opcode).map(|at| FIRST_OPCODE + at as u16));
        for &operand in &instruction.operands {
            let slot = match operand {
                Operand::Variable(position) => slots[position],
                Operand::Constant { bits, size } => match constants.entry(operand) {
                    Entry::Occupied(known) => *known.get(),
                    Entry::Vacant(new) => {
                        out.constant(bits, size);
                        *new.insert(constant_slots.take(CONSTANTS)?)
                    }
                },
            };
            code.numbers([slot as u16]);
        }
    }
    out.0.extend(code.0);
    out.numbers([END_FUNCTION, END]);
    Ok(out.0)
}

/// A count that bytecode can hold.
fn small(count: u32) -> Option<u16> {
    u16::try_from(count).ok().filter(|&count| count < u16::MAX)
}

/// Counts as liborc's compiler does: it adds a load or a store for each use of an array.
fn check_room(function: &Function) -> Result<(), BeyondLiborc> {
    let arrays = |operands: &[Operand]| {
        let variables = operands.iter().filter_map(|operand| operand.variable());
        variables.filter(|&at| function.variables()[at].is_array()).count()
    };
    let mut expanded = function.broadcast_count();
    let mut values = expanded + function.variables_of(Kind::Temporary).count();
    for instruction in function.instructions() {
        let opcode = instruction.opcode;
        let is_load = matches!(opcode.effect, Effect::Load | Effect::Fetch(_));
        let loads = if is_load { 0 } else { arrays(instruction.inputs()) };
        expanded += 1 + loads + arrays(&instruction.operands[..opcode.result_count()]);
        values += opcode.result_count() + loads;
    }
    if values > MAX_VALUES {
        Err(BeyondLiborc::Limit(MAX_VALUES, "results, loads, constants and temporaries in all"))
    } else if expanded > MAX_EXPANDED_INSTRUCTIONS {
        Err(BeyondLiborc::Limit(MAX_EXPANDED_INSTRUCTIONS, "instructions, with loads and stores"))
    } else {
        Ok(())
    }
}

struct Writer(Vec<u8>);

impl Writer {
    fn constant(&mut self, bits: u64, size: usize) {
        let (code, length) =
            if size < 8 && bits == bits as i32 as u64 { (CONSTANT, 4) } else { (LONG_CONSTANT, 8) };
        self.numbers([code, size as u16]);
        self.0.extend(&bits.to_le_bytes()[..length]);
    }

    fn numbers(&mut self, numbers: impl IntoIterator<Item = u16>) {
        for number in numbers {
            match u8::try_from(number) {
                Ok(small) if small < u8::MAX => self.0.push(small),
                _ => self.0.extend([u8::MAX].into_iter().chain(number.to_le_bytes())),
            }
        }
    }
}
