//! An ORC function, and the checks that text and bytecode share.

use crate::opcode::{Effect, Opcode};
use crate::{Error, Fetch};
use kikori_diagnostic::Span;
use rustc_hash::FxHashMap;

/// The most instructions that a function may have.
pub const MAX_INSTRUCTIONS: usize = 4096;
/// The most variables that a function may declare, constants aside.
pub const MAX_VARIABLES: usize = 1024;

/// What is done for each element of some arrays. Every instruction in it has been checked.
#[derive(Clone, Debug)]
pub struct Function {
    /// The name.
    pub name: String,
    /// Where text gives the name.
    pub span: Span,
    /// The C function that stands in where the compiler fails.
    pub backup: Option<String>,
    /// What is known of the number of elements.
    pub shape: Shape,
    variables: Vec<Variable>,
    written: Vec<bool>,
    instructions: Vec<Instruction>,
    /// For a scalar and the size of a whole operand, the size of the lanes that it first filled.
    broadcasts: FxHashMap<(Operand, usize), usize>,
}

/// The `.flags`, `.n` and `.m` of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    /// Whether a call runs over `m` rows.
    pub two_dimensional: bool,
    /// The length of a row, if it is fixed.
    pub n: Option<u32>,
    /// The number of rows, if it is fixed.
    pub m: Option<u32>,
    /// What callers promise that `n` is a multiple of.
    pub n_multiple: Option<u32>,
    /// The least `n` that callers promise.
    pub n_minimum: Option<u32>,
    /// The greatest `n` that callers promise.
    pub n_maximum: Option<u32>,
}

/// A declared name. Constants are not variables: they become [`Operand::Constant`].
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    /// The name.
    pub name: String,
    /// What it is.
    pub kind: Kind,
    /// The bytes in an element: 1, 2, 4 or 8.
    pub size: usize,
    /// The alignment that callers promise for an array.
    pub alignment: Option<u32>,
    /// The type that C callers see.
    pub c_type: Option<String>,
}

/// The kinds of [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// An array that is written, and may be read.
    Dest,
    /// An array that is read.
    Source,
    /// A sum over all elements.
    Accumulator,
    /// A scalar that the caller gives.
    Parameter(ParameterKind),
    /// A value that lasts for one element.
    Temporary,
    /// A source that is computed from the index.
    Virtual(Virtual),
}

/// The directive that declared a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ParameterKind {
    Int,
    Float,
    Long,
    Double,
}

/// Element `i` of a virtual array.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Virtual {
    /// `i`, wrapped to the element's size.
    Index,
    /// `sin(step * i + phase)`.
    Sin { step: Angle, phase: Angle },
    /// `cos(step * i + phase)`.
    Cos { step: Angle, phase: Angle },
}

/// A step or a phase.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Angle {
    /// A constant.
    Radians(f64),
    /// The parameter at this position in [`Function::variables`].
    Parameter(usize),
}

/// One line of code.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// What is done.
    pub opcode: &'static Opcode,
    /// 1, or the 2 or 4 of a prefix.
    pub lanes: usize,
    /// The results, then the inputs.
    pub operands: Vec<Operand>,
}

/// What an instruction reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    /// A position in [`Function::variables`].
    Variable(usize),
    /// A constant.
    Constant {
        /// A lane takes the lowest.
        bits: u64,
        /// As declared. It serves only to tell one constant from another.
        size: usize,
    },
}

impl Variable {
    /// A variable with no alignment and no C type.
    pub fn new(name: impl Into<String>, kind: Kind, size: usize) -> Self {
        Self { name: name.into(), kind, size, alignment: None, c_type: None }
    }

    /// Whether this is a source or a dest.
    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Source | Kind::Dest)
    }

    /// Whether this is a parameter of any kind.
    pub fn is_parameter(&self) -> bool {
        matches!(self.kind, Kind::Parameter(_))
    }

    /// The bytes in which a parameter is passed: a narrow one still carries a whole C `int`.
    pub fn passed_size(&self) -> usize {
        match self.kind {
            Kind::Parameter(ParameterKind::Long | ParameterKind::Double) => 8,
            Kind::Parameter(ParameterKind::Float) => 4,
            _ => self.size.max(4),
        }
    }
}

impl Operand {
    /// The variable's position, unless this is a constant.
    pub fn variable(self) -> Option<usize> {
        match self {
            Operand::Variable(position) => Some(position),
            Operand::Constant { .. } => None,
        }
    }
}

impl Instruction {
    /// The positions of the variables that are written.
    pub fn results(&self) -> impl Iterator<Item = usize> {
        self.operands[..self.opcode.result_count()].iter().filter_map(|result| result.variable())
    }

    /// What is read.
    pub fn inputs(&self) -> &[Operand] {
        &self.operands[self.opcode.result_count()..]
    }

    /// The array that is read elsewhere than at the index, and how.
    pub fn fetch(&self) -> Option<(usize, Fetch)> {
        let Effect::Fetch(fetch) = self.opcode.effect else { return None };
        Some((self.inputs()[0].variable()?, fetch))
    }
}

impl Function {
    /// A function that does nothing yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            span: Span::NONE,
            backup: None,
            shape: Shape::default(),
            variables: Vec::new(),
            written: Vec::new(),
            instructions: Vec::new(),
            broadcasts: FxHashMap::default(),
        }
    }

    /// The variables, as declared.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// The variables that pass a test, with their positions.
    pub fn variables_where(
        &self,
        test: impl Fn(&Variable) -> bool,
    ) -> impl Iterator<Item = (usize, &Variable)> {
        self.variables.iter().enumerate().filter(move |(_, variable)| test(variable))
    }

    /// The variables of one kind, with their positions.
    pub fn variables_of(&self, kind: Kind) -> impl Iterator<Item = (usize, &Variable)> {
        self.variables_where(move |variable| variable.kind == kind)
    }

    /// The code.
    pub fn instructions(&self) -> &[Instruction] {
        &self.instructions
    }

    /// Whether some instruction writes the variable at this position.
    pub fn writes(&self, variable: usize) -> bool {
        self.written[variable]
    }

    /// Whether it computes with floats, and so needs denormals flushed.
    pub fn uses_floats(&self) -> bool {
        self.instructions.iter().any(|instruction| instruction.opcode.uses_floats())
    }

    /// The size to which a scalar operand is cut before it is repeated.
    ///
    /// That is the opcode's lane, but for this: liborc spreads a scalar only once over operands of
    /// one size, so after `subw t, t, c` the `c` of `x2 subb t, t, c` still has 16 bits.
    pub(crate) fn scalar_lane(&self, instruction: &Instruction, at: usize) -> usize {
        let first = self.broadcast_key(instruction, at).and_then(|key| self.broadcasts.get(&key));
        first.copied().unwrap_or(instruction.opcode.operand_type(at).bytes())
    }

    /// How many times liborc spreads a scalar.
    pub(crate) fn broadcast_count(&self) -> usize {
        self.broadcasts.len()
    }

    fn broadcast_key(&self, instruction: &Instruction, at: usize) -> Option<(Operand, usize)> {
        let (opcode, operand) = (instruction.opcode, instruction.operands[at]);
        let spreads = match opcode.effect {
            Effect::Fetch(_) | Effect::Load => false,
            Effect::Shift(_) => at == 1,
            _ => true,
        };
        let size = opcode.operand_type(at).bytes() * instruction.lanes;
        (spreads && self.is_scalar(operand)).then_some((operand, size))
    }

    /// Whether an operand is a constant or a parameter.
    pub(crate) fn is_scalar(&self, operand: Operand) -> bool {
        operand.variable().is_none_or(|at| self.variables[at].is_parameter())
    }

    /// Adds a variable, and gives its position.
    pub(crate) fn declare(&mut self, variable: Variable) -> Result<usize, Error> {
        let (what, sizes): (_, &'static [usize]) = match variable.kind {
            Kind::Accumulator => ("an accumulator", &[2, 4]),
            Kind::Virtual(Virtual::Sin { .. } | Virtual::Cos { .. }) => ("an oscillator", &[4, 8]),
            _ => ("a variable", &[1, 2, 4, 8]),
        };
        if !sizes.contains(&variable.size) {
            return Err(Error::Size { what, sizes });
        }
        if self.variables.len() == MAX_VARIABLES {
            return Err(Error::Limit(MAX_VARIABLES, "variables"));
        }
        self.variables.push(variable);
        self.written.push(false);
        Ok(self.variables.len() - 1)
    }

    /// Adds an instruction. An error comes with the position of the operand at fault, if one is.
    pub(crate) fn append(&mut self, new: Instruction) -> Result<(), (Option<usize>, Error)> {
        let opcode = new.opcode;
        if self.instructions.len() == MAX_INSTRUCTIONS {
            return Err((None, Error::Limit(MAX_INSTRUCTIONS, "instructions")));
        }
        let (expected, found) = (opcode.operand_count(), new.operands.len());
        if found != expected {
            let surplus = (found > expected).then_some(expected);
            return Err((surplus, Error::OperandCount { opcode: opcode.name, expected, found }));
        }
        let too_wide = (0..expected).any(|at| opcode.operand_type(at).bytes() * new.lanes > 8);
        if new.lanes > 1 && (too_wide || new.fetch().is_some()) {
            return Err((None, Error::Prefix { opcode: opcode.name, lanes: new.lanes }));
        }
        for at in 0..expected {
            self.check_operand(&new, at).map_err(|error| (Some(at), error))?;
        }
        for at in opcode.result_count()..expected {
            if let Some(key) = self.broadcast_key(&new, at) {
                self.broadcasts.entry(key).or_insert(opcode.operand_type(at).bytes());
            }
        }
        for result in new.results() {
            self.written[result] = true;
        }
        self.instructions.push(new);
        Ok(())
    }

    /// Makes a virtual array into a source, which keeps its place among the variables.
    pub(crate) fn make_real(&mut self, array: usize, c_type: Option<&str>) {
        let variable = &mut self.variables[array];
        (variable.kind, variable.c_type) = (Kind::Source, c_type.map(String::from));
    }

    /// Copies each dest that nothing writes onto itself, since a plan fills all of its results.
    pub(crate) fn keep_unwritten_dests(&mut self) {
        for (at, variable) in self.variables.iter().enumerate() {
            if variable.kind == Kind::Dest && !self.written[at] {
                self.written[at] = true;
                let (opcode, operands) =
                    (Opcode::copy(variable.size), vec![Operand::Variable(at); 2]);
                self.instructions.push(Instruction { opcode, lanes: 1, operands });
            }
        }
    }

    fn check_operand(&self, instruction: &Instruction, at: usize) -> Result<(), Error> {
        let opcode = instruction.opcode;
        let position = instruction.operands[at].variable();
        let variable = position.map(|position| &self.variables[position]);
        let kind = variable.map(|variable| variable.kind);
        let scalar = self.is_scalar(instruction.operands[at]);
        let (fits, expected) = match (at.checked_sub(opcode.result_count()), opcode.effect) {
            (None, Effect::Sum | Effect::SumDistance) => {
                (kind == Some(Kind::Accumulator), "an accumulator")
            }
            (None, _) => {
                (matches!(kind, Some(Kind::Dest | Kind::Temporary)), "a dest or a temporary")
            }
            (Some(0), Effect::Fetch(_)) => {
                (variable.is_some_and(Variable::is_array), "a source or a dest")
            }
            (Some(1..), Effect::Fetch(_) | Effect::Shift(_)) => {
                (scalar, "a constant or a parameter")
            }
            (Some(_), _) => (kind != Some(Kind::Accumulator), "a value, not an accumulator,"),
        };
        if !fits {
            return Err(Error::Role { opcode: opcode.name, expected });
        }
        let Some((position, variable)) = position.zip(variable).filter(|_| !scalar) else {
            return Ok(());
        };
        let lane = opcode.operand_type(at).bytes();
        let needed = lane * instruction.lanes;
        let sums_lanes = variable.kind == Kind::Accumulator && variable.size == lane;
        if variable.size != needed && !sums_lanes {
            let (name, size) = (variable.name.clone(), variable.size);
            return Err(Error::OperandSize { name, size, opcode: opcode.name, needed });
        }
        let is_read = at >= opcode.result_count();
        if is_read && variable.kind == Kind::Temporary && !self.written[position] {
            return Err(Error::Unset(variable.name.clone()));
        }
        Ok(())
    }
}
