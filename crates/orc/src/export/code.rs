//! ORC instructions on unlimited temporaries, and their allocation to few.

use super::Refusal;
use crate::bytecode::MAX_CONSTANTS;
use crate::opcode::Effect;
use crate::{Function, Instruction, Kind, OPCODES, Opcode, Operand, Variable};
use kikori_kernel::{Binary, Scalar, Type};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// An operand whose temporary is not chosen yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Term {
    /// A constant or a declared variable.
    Fixed(Operand),
    /// What the line at this position gives.
    Line(usize),
}

impl Term {
    /// liborc has room for eight constants, so all types share those that they can.
    pub fn constant(scalar: Scalar) -> Term {
        let unused = 64 - scalar.ty().bits();
        let bits = ((scalar.bits() << unused) as i64 >> unused) as u64;
        Term::Fixed(Operand::Constant { bits, size: scalar.ty().bytes().max(4) })
    }

    pub fn integer(ty: Type, number: i128) -> Term {
        Term::constant(Scalar::from_i128(ty.signed(), number))
    }

    pub fn variable(position: usize) -> Term {
        Term::Fixed(Operand::Variable(position))
    }
}

struct Line {
    opcode: &'static Opcode,
    inputs: Vec<Term>,
    /// The dest or accumulator that it writes in place of a temporary.
    target: Option<usize>,
}

#[derive(Default)]
pub(super) struct Code {
    lines: Vec<Line>,
    known: FxHashMap<(&'static str, Vec<Term>), Term>,
}

/// The first opcode with this effect, result and first input.
pub(super) fn find(effect: Effect, result: Type, input: Type) -> Option<&'static Opcode> {
    OPCODES.iter().find(|o| o.result == result && o.inputs[0] == input && o.effect == effect)
}

impl Code {
    pub fn apply(&mut self, opcode: &'static Opcode, inputs: &[Term]) -> Term {
        *self.known.entry((opcode.name, inputs.to_vec())).or_insert_with(|| {
            self.lines.push(Line { opcode, inputs: inputs.to_vec(), target: None });
            Term::Line(self.lines.len() - 1)
        })
    }

    /// Applies the opcode with this effect, if there is one for the types.
    pub fn try_apply(&mut self, effect: Effect, types: [Type; 2], inputs: &[Term]) -> Option<Term> {
        find(effect, types[0], types[1]).map(|opcode| self.apply(opcode, inputs))
    }

    /// The `size` bytes at `start`, a multiple of `size`, in a value of `whole` bytes.
    pub fn part(&mut self, mut term: Term, mut whole: usize, start: usize, size: usize) -> Term {
        while whole > size {
            let half = whole / 2;
            let first = start & half;
            (term, whole) =
                (self.apply(Opcode::picking(whole, first..first + half), &[term]), half);
        }
        term
    }

    /// If a term is another shifted right by a constant: that other, and the bits.
    pub fn shifted(&self, term: Term) -> Option<(Term, u64)> {
        let Term::Line(at) = term else { return None };
        let Line { opcode, inputs, .. } = self.lines.get(at)?;
        match (opcode.effect, &inputs[..]) {
            (Effect::Shift(Binary::Shr), &[value, Term::Fixed(Operand::Constant { bits, .. })]) => {
                Some((value, bits))
            }
            _ => None,
        }
    }

    /// Writes a dest or adds to an accumulator.
    pub fn write(&mut self, opcode: &'static Opcode, target: usize, input: Term) {
        self.lines.push(Line { opcode, inputs: vec![input], target: Some(target) });
    }

    /// How often each line is used by lines that matter.
    fn uses(&self) -> Vec<usize> {
        let mut uses = vec![0; self.lines.len()];
        for (at, line) in self.lines.iter().enumerate().rev() {
            if line.target.is_some() || uses[at] > 0 {
                line.used_lines().for_each(|used| uses[used] += 1);
            }
        }
        uses
    }

    /// For the constants that liborc has no room for, a 64-bit constant that holds two of them, and
    /// the byte at which each starts. Shift counts and offsets have to stay as they are.
    fn pairs(&self) -> FxHashMap<Term, (Term, usize)> {
        let mut packable = BTreeMap::new();
        for (line, _) in self
            .lines
            .iter()
            .zip(self.uses())
            .filter(|(line, uses)| line.target.is_some() || *uses > 0)
        {
            for (at, &input) in line.inputs.iter().enumerate() {
                let Term::Fixed(Operand::Constant { bits, size }) = input else { continue };
                let is_scalar =
                    at > 0 && matches!(line.opcode.effect, Effect::Shift(_) | Effect::Fetch(_));
                *packable.entry((bits, size)).or_insert(true) &= size == 4 && !is_scalar;
            }
        }
        let surplus = packable.len().saturating_sub(MAX_CONSTANTS);
        let halves: Vec<u32> =
            packable.iter().filter(|it| *it.1).map(|(key, _)| key.0 as u32).collect();
        let pair = |pair: &[u32]| {
            let both = Term::constant((u64::from(pair[1]) << 32 | u64::from(pair[0])).into());
            [0, 1].map(|half| (Term::constant(pair[half].into()), (both, 4 * half)))
        };
        halves.chunks_exact(2).take(surplus).flat_map(pair).collect()
    }

    /// The same code with fewer constants, where it has too many.
    pub fn with_constants_packed(self) -> Code {
        let (pairs, mut packed, mut moved) = (self.pairs(), Code::default(), Vec::new());
        for Line { opcode, mut inputs, target } in self.lines {
            for (input, ty) in inputs.iter_mut().zip(opcode.inputs) {
                *input = match (*input, pairs.get(input)) {
                    (Term::Line(at), _) => Term::Line(moved[at]),
                    (_, Some(&(both, start))) => packed.part(both, 8, start, ty.bytes()),
                    (fixed, None) => fixed,
                };
            }
            moved.push(packed.lines.len());
            packed.lines.push(Line { opcode, inputs, target });
        }
        packed
    }

    /// Appends the lines that matter to a function that declares their variables.
    pub fn finish(mut self, mut function: Function) -> Result<Function, Refusal> {
        let mut uses = self.uses();
        // A value that is only stored is made in its dest, which no line reads.
        for at in 0..self.lines.len() {
            if let Line { opcode, ref inputs, target: Some(dest) } = self.lines[at]
                && let (Effect::Move, Term::Line(made)) = (opcode.effect, inputs[0])
                && uses[made] == 1
                && !matches!(self.lines[made].opcode.effect, Effect::Fetch(_))
                && !self.lines[made..at].iter().any(Line::reads_variable)
            {
                (self.lines[made].target, self.lines[at].target) = (Some(dest), None);
            }
        }
        let mut homes = vec![0; self.lines.len()];
        let mut free: Vec<usize> = Vec::new();
        let mut temporaries = 0;
        for (at, line) in self.lines.iter().enumerate() {
            if line.target.is_none() && uses[at] == 0 {
                continue;
            }
            let inputs = line.inputs.iter().map(|&input| match input {
                Term::Fixed(operand) => operand,
                Term::Line(made) => Operand::Variable(homes[made]),
            });
            let mut operands: Vec<Operand> = inputs.collect();
            for made in line.used_lines() {
                uses[made] -= 1;
                free.extend((uses[made] == 0).then_some(homes[made]));
            }
            let size = line.opcode.result.bytes();
            let fits = free.iter().position(|&home| function.variables()[home].size == size);
            homes[at] = match (line.target, fits) {
                (Some(target), _) => target,
                (None, Some(position)) => free.remove(position),
                (None, None) => {
                    temporaries += 1;
                    function.declare(Variable::new(
                        format!("t{temporaries}"),
                        Kind::Temporary,
                        size,
                    ))?
                }
            };
            operands.insert(0, Operand::Variable(homes[at]));
            function
                .append(Instruction { opcode: line.opcode, lanes: 1, operands })
                .map_err(|e| e.1)?;
        }
        Ok(function)
    }
}

impl Line {
    fn used_lines(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|&input| match input {
            Term::Line(made) => Some(made),
            Term::Fixed(_) => None,
        })
    }

    /// Whether it may read a source, which a caller who works in place also passes as a dest.
    fn reads_variable(&self) -> bool {
        matches!(self.opcode.effect, Effect::Load | Effect::Fetch(_))
    }
}
