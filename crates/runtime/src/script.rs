//! A plan's scalar steps, compiled for a frame: one word for each scalar, address and length.
//!
//! Kernels read their arguments straight from the frame. Constants are in it from the start, and a
//! length and the scalar that equals it share a word, so neither costs an instruction.

use crate::{Error, RawArray, floats};
use kikori_kernel::plan::{ArrayId, Failure, Operand, Step};
use kikori_kernel::{Binary, Compare, Denormals, Op, Plan, Scalar, Type, Unary, Value};
use std::sync::Arc;

/// A position in a frame.
pub(crate) type Word = usize;

/// Where a frame holds a scalar.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ScalarWord {
    pub ty: Type,
    pub word: Word,
}

impl ScalarWord {
    #[inline]
    pub fn get(self, frame: &[u64]) -> Scalar {
        Scalar::from_bits(self.ty, frame[self.word])
    }
}

/// Where a frame holds an array.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ArrayWords {
    pub id: ArrayId,
    pub ty: Type,
    pub start: Word,
    pub length: Word,
}

impl ArrayWords {
    #[inline]
    pub fn len(self, frame: &[u64]) -> usize {
        frame[self.length] as usize
    }

    #[inline]
    pub fn get(self, frame: &[u64]) -> RawArray {
        let start = std::ptr::with_exposed_provenance_mut(frame[self.start] as usize);
        RawArray { ty: self.ty, start, len: self.len(frame) }
    }

    #[inline]
    pub fn point(self, frame: &mut [u64], start: *const u8) {
        frame[self.start] = start.expose_provenance() as u64;
    }
}

/// The layout of a plan's frames, and its scalar code.
pub(crate) struct Script {
    pub scalars: Vec<ScalarWord>,
    pub arrays: Vec<ArrayWords>,
    /// A frame that holds the constants.
    pub blank: Vec<u64>,
    /// The code before each launch, then the code after the last.
    pub segments: Vec<Vec<Instruction>>,
    /// The part of the first segment that depends on float arguments, unless some integer does.
    tuning: Option<Vec<Instruction>>,
    denormals: Denormals,
}

/// Lengths and bounds are mostly `I64` arithmetic, so that has instructions of its own.
/// The first word is the target.
pub(crate) enum Instruction {
    Add(Word, Word, Word),
    Sub(Word, Word, Word),
    Mul(Word, Word, Word),
    Min(Word, Word, Word),
    Max(Word, Word, Word),
    Less(Word, Word, Word),
    LessOrEqual(Word, Word, Word),
    Equal(Word, Word, Word),
    NotEqual(Word, Word, Word),
    And(Word, Word, Word),
    Or(Word, Word, Word),
    Not(Word, Word),
    Select(Word, Word, Word, Word),
    Float(Word, floats::Function, Word, Word),
    Other(ScalarWord, Op),
    Element(Word, ArrayId, Word),
    Fail(Word, Arc<Failure>),
}

impl Script {
    /// Compiles a plan that has been verified. The results of a launch get neighbouring words.
    pub fn new(plan: &Plan, denormals: Denormals) -> Self {
        let array = |(id, &ty)| ArrayWords { id: ArrayId(id), ty, start: 0, length: 0 };
        let mut script = Script {
            scalars: plan.scalars.iter().map(|&ty| ScalarWord { ty, word: 0 }).collect(),
            arrays: (0..).zip(&plan.arrays).map(array).collect(),
            blank: Vec::new(),
            segments: Vec::new(),
            tuning: None,
            denormals,
        };
        for &argument in &plan.arguments {
            match argument {
                Operand::Scalar(value) => script.define(value, 0),
                Operand::Array(array) => script.define_array(array, None, 0),
            }
        }
        let mut segment = Vec::new();
        let mut written = vec![true; plan.arrays.len()];
        for step in &plan.steps {
            match *step {
                Step::Compute { target, op: Op::Const(scalar) } => {
                    script.define(target, scalar.bits())
                }
                Step::Compute { target, op } => {
                    script.define(target, 0);
                    segment.push(script.select(target, op));
                }
                Step::Length { target, array } => {
                    script.scalars[target.index()].word = script.arrays[array.index()].length;
                }
                Step::Element { target, array, index } => {
                    script.define(target, 0);
                    if written[array.index()] {
                        segment.push(Instruction::Element(
                            script.word(target),
                            array,
                            script.word(index),
                        ));
                    }
                }
                Step::Fail { when, ref failure } => {
                    segment.push(Instruction::Fail(script.word(when), Arc::new(failure.clone())));
                }
                Step::Allocate { array, length } => {
                    written[array.index()] = false;
                    script.define_array(array, Some(script.word(length)), 0);
                }
                Step::Table { array, ref bytes } => {
                    script.define_array(
                        array,
                        None,
                        bytes.len() / plan.arrays[array.index()].bytes(),
                    );
                }
                Step::Launch(ref launch) => {
                    launch.outputs.iter().for_each(|array| written[array.index()] = true);
                    launch.results.iter().for_each(|&value| script.define(value, 0));
                    script.segments.push(std::mem::take(&mut segment));
                }
            }
        }
        script.segments.push(segment);
        script.tuning = script.find_tuning(plan);
        script
    }

    fn find_tuning(&self, plan: &Plan) -> Option<Vec<Instruction>> {
        let mut tuned = vec![false; plan.scalars.len()];
        for argument in &plan.arguments {
            if let Operand::Scalar(value) = argument {
                tuned[value.index()] = plan.ty(*argument).is_float();
            }
        }
        let mut tuning = Vec::new();
        for step in plan.steps.iter().take_while(|step| !matches!(step, Step::Launch(_))) {
            match *step {
                Step::Compute { target, op } => {
                    op.for_each_operand(|operand| tuned[target.index()] |= tuned[operand.index()]);
                    if tuned[target.index()] {
                        (!plan.scalars[target.index()].is_integer()).then_some(())?;
                        tuning.push(self.select(target, op));
                    }
                }
                Step::Fail { when, ref failure } if tuned[when.index()] => {
                    tuning.push(Instruction::Fail(self.word(when), Arc::new(failure.clone())));
                }
                _ => {}
            }
        }
        Some(tuning)
    }

    /// Brings a frame, on which the first segment has run, up to date with new float arguments. This
    /// gives `false` if they can change lengths or positions, so that all of the segment must run.
    #[inline(always)]
    pub fn retune(&self, frame: &mut [u64]) -> Result<bool, Error> {
        let Some(tuning) = &self.tuning else { return Ok(false) };
        self.execute(tuning, frame, |_, _, _| unreachable!("tuning reads no elements"))
            .map(|()| true)
    }

    pub fn word(&self, value: Value) -> Word {
        self.scalars[value.index()].word
    }

    fn push(&mut self, bits: u64) -> Word {
        self.blank.push(bits);
        self.blank.len() - 1
    }

    fn define(&mut self, value: Value, bits: u64) {
        self.scalars[value.index()].word = self.push(bits);
    }

    fn define_array(&mut self, array: ArrayId, shared_length: Option<Word>, len: usize) {
        self.arrays[array.index()].start = self.push(0);
        self.arrays[array.index()].length = shared_length.unwrap_or_else(|| self.push(len as u64));
    }

    fn select(&self, target: Value, op: Op) -> Instruction {
        use Instruction::*;
        let ty = |value: Value| self.scalars[value.index()].ty;
        let with = |make: fn(Word, Word, Word) -> Instruction, a, b| {
            make(self.word(target), self.word(a), self.word(b))
        };
        match op {
            Op::Binary(Binary::Add, a, b) if ty(a) == Type::I64 => with(Add, a, b),
            Op::Binary(Binary::Sub, a, b) if ty(a) == Type::I64 => with(Sub, a, b),
            Op::Binary(Binary::Mul, a, b) if ty(a) == Type::I64 => with(Mul, a, b),
            Op::Binary(Binary::Min, a, b) if ty(a) == Type::I64 => with(Min, a, b),
            Op::Binary(Binary::Max, a, b) if ty(a) == Type::I64 => with(Max, a, b),
            Op::Binary(Binary::And, a, b) => with(And, a, b),
            Op::Binary(Binary::Or, a, b) => with(Or, a, b),
            Op::Compare(Compare::Lt, a, b) if ty(a) == Type::I64 => with(Less, a, b),
            Op::Compare(Compare::Le, a, b) if ty(a) == Type::I64 => with(LessOrEqual, a, b),
            Op::Compare(Compare::Eq, a, b) if !ty(a).is_float() => with(Equal, a, b),
            Op::Compare(Compare::Ne, a, b) if !ty(a).is_float() => with(NotEqual, a, b),
            Op::Unary(Unary::Not, a) if ty(a) == Type::Bool => Not(self.word(target), self.word(a)),
            Op::Select(c, a, b) => {
                Select(self.word(target), self.word(c), self.word(a), self.word(b))
            }
            _ => match floats::function(op, ty(target), ty)
                .filter(|_| self.denormals == Denormals::Keep)
            {
                Some((function, a, b)) => {
                    Float(self.word(target), function, self.word(a), self.word(b))
                }
                None => Other(self.scalars[target.index()], op),
            },
        }
    }

    /// Runs the code between the launches before its time. Unless that fails, the scalars that await
    /// no launch are then right.
    pub fn run_ahead(&self, frame: &mut [u64]) -> Result<(), Error> {
        (1..self.segments.len() - 1).try_for_each(|segment| {
            self.run(segment, frame, |_, array, _| Ok(Scalar::zero(array.ty)))
        })
    }

    /// Runs a segment. `element` is asked only for positions within an array. Running a segment
    /// again does no harm, so `element` may interrupt it with an error.
    #[inline(always)]
    pub fn run<E: From<Error>>(
        &self,
        segment: usize,
        frame: &mut [u64],
        element: impl FnMut(&[u64], ArrayWords, usize) -> Result<Scalar, E>,
    ) -> Result<(), E> {
        let instructions = &self.segments[segment];
        if instructions.is_empty() { Ok(()) } else { self.execute(instructions, frame, element) }
    }

    #[inline]
    fn execute<E: From<Error>>(
        &self,
        instructions: &[Instruction],
        frame: &mut [u64],
        mut element: impl FnMut(&[u64], ArrayWords, usize) -> Result<Scalar, E>,
    ) -> Result<(), E> {
        use Instruction::*;
        for instruction in instructions {
            let signed = |word: Word| frame[word] as i64;
            let (target, bits) = match *instruction {
                Add(target, a, b) => (target, frame[a].wrapping_add(frame[b])),
                Sub(target, a, b) => (target, frame[a].wrapping_sub(frame[b])),
                Mul(target, a, b) => (target, frame[a].wrapping_mul(frame[b])),
                Min(target, a, b) => (target, signed(a).min(signed(b)) as u64),
                Max(target, a, b) => (target, signed(a).max(signed(b)) as u64),
                Less(target, a, b) => (target, (signed(a) < signed(b)).into()),
                LessOrEqual(target, a, b) => (target, (signed(a) <= signed(b)).into()),
                Equal(target, a, b) => (target, (frame[a] == frame[b]).into()),
                NotEqual(target, a, b) => (target, (frame[a] != frame[b]).into()),
                And(target, a, b) => (target, frame[a] & frame[b]),
                Or(target, a, b) => (target, frame[a] | frame[b]),
                Not(target, a) => (target, frame[a] ^ 1),
                Select(target, c, a, b) => (target, frame[if frame[c] != 0 { a } else { b }]),
                Float(target, function, a, b) => (target, function(frame[a], frame[b])),
                Other(target, ref op) => (target.word, self.evaluate(target.ty, op, frame)),
                Element(target, array, index) => {
                    let array = self.arrays[array.index()];
                    let inside = frame[index] < frame[array.length];
                    (
                        target,
                        if inside {
                            element(frame, array, frame[index] as usize)?.bits()
                        } else {
                            0
                        },
                    )
                }
                Fail(when, _) if frame[when] == 0 => continue,
                Fail(_, ref failure) => {
                    return Err(Error::Failed { failure: failure.clone(), index: None }.into());
                }
            };
            frame[target] = bits;
        }
        Ok(())
    }

    #[inline(never)]
    fn evaluate(&self, ty: Type, op: &Op, frame: &[u64]) -> u64 {
        op.evaluate_in(self.denormals, ty, |value| self.scalars[value.index()].get(frame)).bits()
    }
}
