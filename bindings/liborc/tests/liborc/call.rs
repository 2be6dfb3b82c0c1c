//! The arguments of one call, and what it leaves behind.

use fastrand::Rng;
use kikori_kernel::{Scalar, Slice, Type};
use kikori_orc::{Fetch, Function, Planned, Port, Variable, bytecode};
use kikori_runtime::{Argument, Executable, Options, Returned};
use orc::{Code, Executor};

/// The elements on each side of a row: fetches may read them, and nothing may write them.
pub const MARGIN: usize = 24;

#[derive(Clone)]
pub struct Call {
    pub n: usize,
    pub m: usize,
    pub arrays: Vec<Array>,
    /// Slots, with their values.
    pub parameters: Vec<(usize, u64)>,
    pub accumulators: [i32; 4],
}

#[derive(Clone)]
pub struct Array {
    pub slot: usize,
    pub size: usize,
    pub stride: usize,
    pub bytes: Vec<u8>,
}

impl Array {
    /// Replaces the start of the first row.
    pub fn fill(&mut self, elements: impl Iterator<Item = u64>) {
        for (place, bits) in self.bytes.chunks_mut(self.size).skip(MARGIN).zip(elements) {
            place.copy_from_slice(&bits.to_le_bytes()[..place.len()]);
        }
    }
}

impl Call {
    /// Random arguments, within the range for which the emulator is defined.
    pub fn random(function: &Function, n: usize, m: usize, rng: &mut Rng) -> Call {
        let slots = bytecode::slots(function).unwrap();
        let n = function.shape.n.map_or(n, |n| n as usize);
        let m = function.shape.m.map_or(m, |m| m as usize);
        let m = if function.shape.two_dimensional { m } else { 1 };
        let mut arrays = Vec::new();
        for (at, array) in function.variables_where(Variable::is_array) {
            let stride = (3 * n + 2 * MARGIN + rng.usize(..4)) * array.size;
            let mut bytes = vec![0; (stride * m).next_multiple_of(8)];
            for word in bytes.chunks_mut(8) {
                word.copy_from_slice(&random_word(function, rng).to_le_bytes());
            }
            arrays.push(Array { slot: slots[at], size: array.size, stride, bytes });
        }
        let parameters = function.variables_where(Variable::is_parameter).map(|(at, parameter)| {
            let bits = match range_of(function, at) {
                Some(range) => rng.i64(range) as u64,
                None => random_word(function, rng),
            };
            (slots[at], bits & (u64::MAX >> (64 - 8 * parameter.passed_size())))
        });
        Call { n, m, arrays, parameters: parameters.collect(), accumulators: [0; 4] }
    }

    /// The call after `run` has made it.
    pub fn run(&self, code: *const Code, run: impl FnOnce(&mut Executor)) -> Call {
        let mut call = self.clone();
        let mut executor = Executor::new(code);
        executor.n = call.n as i32;
        executor.params[Executor::ROWS] = call.m as i32;
        for array in &mut call.arrays {
            executor.arrays[array.slot] =
                array.bytes.as_mut_ptr().wrapping_add(MARGIN * array.size);
            executor.params[array.slot] = array.stride as i32;
        }
        for &(slot, bits) in &call.parameters {
            executor.params[slot] = bits as i32;
            executor.params[slot + Executor::HIGH_HALF] = (bits >> 32) as i32;
        }
        run(&mut executor);
        Call { accumulators: executor.accumulators, ..call }
    }

    pub fn run_code(&self, code: &Code) -> Call {
        // SAFETY: `random` leaves room for every row and every fetch.
        self.run(code, |executor| unsafe { (code.entry)(executor) })
    }

    /// The call of one row, made through the function's plan.
    pub fn run_plan(&self, function: &Function) -> Call {
        let Planned { plan, arguments, results } = function.plan(1, |_| None);
        let (mut call, slots) = (self.clone(), bytecode::slots(function).unwrap());
        let slot = |port: &Port| {
            Some(slots[function.variables().iter().position(|it| it.name == port.name)?])
        };
        let row = |array: &Array| MARGIN * array.size..(MARGIN + self.n) * array.size;
        let argument = |(port, &operand): (&Port, _)| {
            let ty = plan.ty(operand);
            let parameter = self.parameters.iter().find(|it| Some(it.0) == slot(port));
            match self.arrays.iter().find(|it| Some(it.slot) == slot(port)) {
                Some(array) => {
                    Argument::Array(Slice::from_bytes(ty, &array.bytes[row(array)]).unwrap())
                }
                None => Scalar::from_bits(ty, parameter.map_or(self.n as u64, |it| it.1)).into(),
            }
        };
        let values: Vec<Argument> = arguments.iter().zip(&plan.arguments).map(argument).collect();
        let options = Options { flush_denormals: true, ..Options::default() };
        let returned = Executable::new(plan.into(), &options).unwrap().call(&values).unwrap();
        for (slot, result) in results.iter().filter_map(slot).zip(returned) {
            match result {
                Returned::Scalar(sum) => {
                    call.accumulators[slot - Executor::FIRST_ACCUMULATOR] = sum.bits() as i32
                }
                Returned::Array(elements) => {
                    let array = call.arrays.iter_mut().find(|it| it.slot == slot).unwrap();
                    let place = row(array);
                    array.bytes[place].copy_from_slice(elements.as_slice().bytes());
                }
            }
        }
        call
    }

    /// Where this outcome first departs from another.
    pub fn difference(&self, expected: &Call, function: &Function) -> Option<String> {
        for (ours, theirs) in self.arrays.iter().zip(&expected.arrays) {
            let excused = |at: usize| {
                let agree = |ty: Type| {
                    let read = |array: &Array| {
                        let bytes = &array.bytes[at - at % ty.bytes()..][..ty.bytes()];
                        Scalar::from_bits(ty, bytes.iter().rfold(0, |n, &b| n << 8 | u64::from(b)))
                    };
                    ty.bytes() <= ours.size && floats_agree(read(ours), read(theirs))
                };
                function.uses_floats() && (agree(Type::F32) || agree(Type::F64))
            };
            let differs = |&at: &usize| ours.bytes[at] != theirs.bytes[at] && !excused(at);
            if let Some(at) = (0..ours.bytes.len()).find(differs) {
                let element = at / ours.size;
                let show = |array: &Array| {
                    let bytes = array.bytes.chunks(array.size).nth(element).unwrap_or_default();
                    format!("{bytes:02x?}")
                };
                let all: Vec<String> = expected.arrays.iter().map(show).collect();
                return Some(format!(
                    "n {}, slot {}, element {}: {} for {}; arrays {all:?}, parameters {:x?}",
                    self.n,
                    ours.slot,
                    element as isize - MARGIN as isize,
                    show(ours),
                    show(theirs),
                    self.parameters,
                ));
            }
        }
        let (ours, theirs) = (self.accumulators, expected.accumulators);
        (ours != theirs).then(|| format!("n {}: sums {ours:?} for {theirs:?}", self.n))
    }
}

/// Which of two NaNs arithmetic passes on is up to the compiler that built the emulator. Hardware
/// flushes a result that rounds up to the least normal number, and the emulator keeps it.
fn floats_agree(ours: Scalar, theirs: Scalar) -> bool {
    let least = if ours.ty() == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    (ours.is_nan() && theirs.is_nan()) || (ours.to_f64() == 0.0 && theirs.to_f64().abs() == least)
}

/// Random bits, often of a kind that uniform ones seldom are.
fn random_word(function: &Function, rng: &mut Rng) -> u64 {
    let moderate = |rng: &mut Rng| (rng.f64() - 0.5) * 2_f64.powi(rng.i32(0..18));
    match rng.u8(..4) {
        0 => u64::from_le_bytes([(); 8].map(|()| [0, 1, 0x7f, 0x80, 0xff][rng.usize(..5)])),
        1 if function.uses_floats() => moderate(rng).to_bits(),
        2 if function.uses_floats() => {
            let [low, high] = [(); 2].map(|()| u64::from((moderate(rng) as f32).to_bits()));
            high << 32 | low
        }
        _ => rng.u64(..),
    }
}

/// The values that a parameter may take, if it is a shift count or a position.
fn range_of(function: &Function, parameter: usize) -> Option<std::ops::Range<i64>> {
    let ranges = function.instructions().iter().filter_map(|instruction| {
        let at =
            instruction.inputs().iter().position(|input| input.variable() == Some(parameter))?;
        match instruction.fetch() {
            Some((_, Fetch::Offset)) => Some(-8..9),
            Some(_) => Some(0..3 << 16),
            None if instruction.opcode.name.starts_with("sh") && at == 1 => {
                Some(0..instruction.opcode.result.bits().into())
            }
            None => None,
        }
    });
    ranges.reduce(|a, b| a.start.max(b.start)..a.end.min(b.end))
}
