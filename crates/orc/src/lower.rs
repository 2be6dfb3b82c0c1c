//! From a function to a kernel.
//!
//! Where the 2, 4 or 8 parts of an element never meet, each is an element of the kernel, which
//! then runs that many times as long. Otherwise the lanes of `x2` and `x4` are separate values.

mod memory;
mod oscillator;
mod word;

use crate::opcode::Effect;
use crate::{Function, Instruction, Kind, Opcode, Operand, Variable, formula};
use kikori_kernel::{Binary, Builder, Combine, Kernel, Type, Value};
use word::Word;
pub(crate) use word::unsigned;

/// A function's kernel, and how to call it. It is to run with denormals flushed.
///
/// Variables are given by their positions in [`Function::variables`].
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The code.
    pub kernel: Kernel,
    /// The kernel's length is `n` times this.
    pub lanes: usize,
    /// The meaning of each of the kernel's parameters.
    pub parameters: Vec<Given>,
    /// The array behind each input. A dest is here if its old contents are read.
    pub inputs: Vec<usize>,
    /// The dest behind each output.
    pub outputs: Vec<usize>,
    /// The accumulator behind each reduction: all of them, as declared.
    pub accumulators: Vec<usize>,
}

/// What a caller passes for a parameter of the kernel. All but the first are `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Given {
    /// A parameter of the function.
    Parameter(usize),
    /// The low 32 bits of one, with their sign extended.
    Offset(usize),
    /// `n`. Only plans over several rows have it.
    RowLength,
    /// The number of elements in a row of an array. Likewise.
    Pitch(usize),
}

/// Who keeps reads within their arrays.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Bounds {
    /// The caller, as in C. There is one row, of under 2^31 elements.
    Trusted,
    /// The kernel: what lies outside a row reads as 0.
    Checked { several_rows: bool },
}

impl Function {
    /// The kernel for one row of a call from C, whose caller vouches for the arrays' bounds.
    ///
    /// Every type in its signature is an unsigned integer.
    pub fn kernel(&self) -> Lowered {
        let lanes = self.separable_lanes(|_| 1, self.widest_prefix());
        let ty = |variable: &Variable| match variable.kind {
            Kind::Parameter(_) => unsigned(variable.passed_size()),
            Kind::Source | Kind::Dest => unsigned((variable.size / lanes).max(1)),
            _ => unsigned(variable.size),
        };
        let types: Vec<Type> = self.variables().iter().map(ty).collect();
        self.lower(&types, lanes, Bounds::Trusted)
    }

    pub(crate) fn widest_prefix(&self) -> usize {
        self.instructions().iter().map(|instruction| instruction.lanes).max().unwrap_or(1)
    }

    /// The most parts, up to `wanted`, into which elements can be cut without changing the result,
    /// when no part of an array is to be smaller than `least`.
    pub(crate) fn separable_lanes(&self, least: impl Fn(usize) -> usize, wanted: usize) -> usize {
        let limit = |instruction: &Instruction| {
            let opcode = instruction.opcode;
            let own =
                instruction.lanes * if opcode.is_bytewise() { opcode.result.bytes() } else { 1 };
            let variables = instruction.operands.iter().filter_map(|operand| operand.variable());
            variables.fold(own, |limit, at| match self.variables()[at].kind {
                Kind::Source | Kind::Dest => limit.min(self.variables()[at].size / least(at)),
                Kind::Virtual(_) => 1,
                _ => limit,
            })
        };
        self.instructions().iter().map(limit).min().map_or(1, |limit| limit.min(wanted))
    }

    /// `types` has the type in which callers give or take each variable.
    pub(crate) fn lower(&self, types: &[Type], lanes: usize, bounds: Bounds) -> Lowered {
        let mut lowering = Lowering {
            function: self,
            types,
            lanes,
            bounds,
            builder: Builder::new(&self.name),
            contents: vec![None; types.len()],
            parameters: Vec::new(),
            inputs: Vec::new(),
        };
        for instruction in self.instructions() {
            lowering.instruction(instruction);
        }
        lowering.finish()
    }
}

struct Lowering<'a> {
    function: &'a Function,
    types: &'a [Type],
    lanes: usize,
    bounds: Bounds,
    builder: Builder,
    /// What each variable holds so far; for an accumulator, the element's share.
    contents: Vec<Option<Word>>,
    parameters: Vec<Given>,
    inputs: Vec<usize>,
}

impl Lowering<'_> {
    fn finish(mut self) -> Lowered {
        let (mut outputs, mut accumulators) = (Vec::new(), Vec::new());
        for (at, variable) in self.function.variables().iter().enumerate() {
            let contents = self.contents[at].filter(|_| self.function.writes(at));
            match (variable.kind, contents) {
                (Kind::Dest, Some(word)) => {
                    self.store(at, word);
                    outputs.push(at);
                }
                (Kind::Accumulator, _) => {
                    let share = contents.unwrap_or(Word::EMPTY).resize(variable.size);
                    let share = share.value(&mut self.builder, self.types[at]);
                    self.builder.reduce(Combine::Add, share);
                    accumulators.push(at);
                }
                _ => {}
            }
        }
        let Lowering { lanes, parameters, inputs, builder, .. } = self;
        Lowered { kernel: builder.finish(), lanes, parameters, inputs, outputs, accumulators }
    }

    /// The bytes of a variable in one element of the kernel.
    fn size(&self, variable: usize) -> usize {
        self.function.variables()[variable].size / self.lanes
    }

    /// The low bytes of a constant or a parameter.
    fn scalar(&mut self, operand: Operand, size: usize) -> Word {
        match operand {
            Operand::Constant { bits, .. } => Word::constant(bits, size),
            Operand::Variable(at) => {
                let value = self.given(Given::Parameter(at), self.types[at]);
                Word::of(&self.builder, value).resize(size)
            }
        }
    }

    /// The operand at a position.
    fn read(&mut self, instruction: &Instruction, position: usize) -> Word {
        let (variables, operand) = (self.function.variables(), instruction.operands[position]);
        let Some(at) = operand.variable().filter(|_| !self.function.is_scalar(operand)) else {
            let size = instruction.opcode.operand_type(position).bytes() * instruction.lanes;
            let lane = self.scalar(operand, self.function.scalar_lane(instruction, position));
            return self
                .own_part((0..size / lane.size()).fold(Word::EMPTY, |word, _| word.then(lane)));
        };
        let word = self.contents[at].unwrap_or_else(|| match variables[at].kind {
            Kind::Virtual(array) => self.virtual_element(array, variables[at].size),
            _ => self.load(at, 0, None),
        });
        *self.contents[at].insert(word)
    }

    /// Of a word that is the same for every element, the part that falls to this index.
    fn own_part(&mut self, word: Word) -> Word {
        let size = word.size() / self.lanes;
        let mut parts: Vec<Word> = (0..self.lanes).map(|at| word.part(at, size)).collect();
        let (builder, ty) = (&mut self.builder, unsigned(size));
        for bit in 0..self.lanes.ilog2() {
            let choose = |pair: &[Word]| {
                if pair[0] == pair[1] {
                    return pair[0];
                }
                let (index, zero) = (builder.index(ty), builder.integer(ty, 0));
                let odd = builder.binary_with(Binary::And, index, 1 << bit);
                let is_even = builder.equal(odd, zero);
                let [even, odd] = [pair[0], pair[1]].map(|part| part.value(builder, ty));
                let chosen = builder.select(is_even, even, odd);
                Word::of(builder, chosen)
            };
            parts = parts.chunks(2).map(choose).collect();
        }
        parts[0]
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let (opcode, operands) = (instruction.opcode, instruction.inputs());
        let mut results = instruction.results();
        let result = results.next().expect("results are checked to be variables");
        if let Some((array, fetch)) = instruction.fetch() {
            self.contents[result] = Some(self.fetch(array, fetch, &operands[1..]));
            return;
        }
        let mut inputs = [Word::EMPTY; 2];
        for (input, at) in inputs.iter_mut().zip(opcode.result_count()..opcode.operand_count()) {
            *input = self.read(instruction, at);
        }
        let count = instruction.lanes / self.lanes;
        let lanes =
            (0..count).map(|lane| inputs.map(|input| input.part(lane, opcode.inputs[0].bytes())));
        let word = match opcode.effect {
            Effect::Move | Effect::Load => inputs[0],
            Effect::Bitwise(op) => self.bitwise(inputs, |builder, a, b| builder.binary(op, a, b)),
            Effect::AndNot => self.bitwise(inputs, |builder, a, b| {
                let inverse = builder.not(a);
                builder.and(inverse, b)
            }),
            Effect::Split => {
                let size = opcode.result.bytes();
                let [low, high] = [0, 1].map(|half| {
                    lanes
                        .clone()
                        .fold(Word::EMPTY, |word, [lane, _]| word.then(lane.part(half, size)))
                });
                self.contents[result] = Some(high);
                results.for_each(|second| self.contents[second] = Some(low));
                return;
            }
            Effect::Sum | Effect::SumDistance => {
                lanes.for_each(|lane| self.accumulate(result, opcode, lane));
                return;
            }
            _ => lanes.fold(Word::EMPTY, |word, lane| word.then(self.lane(instruction, lane))),
        };
        self.contents[result] = Some(word);
    }

    /// Works on the operands in the pieces in which they already are.
    fn bitwise(
        &mut self,
        inputs: [Word; 2],
        op: impl Fn(&mut Builder, Value, Value) -> Value,
    ) -> Word {
        let builder = &mut self.builder;
        let grain = inputs[0].grain(builder).max(inputs[1].grain(builder));
        let size = grain.clamp(1, inputs[0].size());
        (0..inputs[0].size() / size).fold(Word::EMPTY, |word, at| {
            let [a, b] = inputs.map(|input| input.part(at, size).value(builder, unsigned(size)));
            let piece = op(builder, a, b);
            word.then(Word::of(builder, piece))
        })
    }

    fn accumulate(&mut self, accumulator: usize, opcode: &Opcode, [a, b]: [Word; 2]) {
        let (builder, ty) = (&mut self.builder, opcode.result);
        let mut share = a.value(builder, opcode.inputs[0]);
        if matches!(opcode.effect, Effect::SumDistance) {
            let other = b.value(builder, opcode.inputs[1]);
            let distance = formula::distance(builder, share, other);
            share = builder.convert(ty, distance);
        }
        if let Some(earlier) = self.contents[accumulator] {
            let earlier = earlier.resize(ty.bytes()).value(builder, ty);
            share = builder.add(earlier, share);
        }
        self.contents[accumulator] = Some(Word::of(builder, share));
    }

    fn lane(&mut self, instruction: &Instruction, inputs: [Word; 2]) -> Word {
        let Opcode { inputs: types, result: ty, effect, .. } = *instruction.opcode;
        let is_unsigned = |ty: Type| ty.is_integer() && !ty.is_signed();
        match effect {
            Effect::Pick(positions) => return inputs[0].then(inputs[1]).pick(positions),
            Effect::Convert if is_unsigned(types[0]) => return inputs[0].resize(ty.bytes()),
            Effect::Shift(op) => {
                // A count beyond the lane's range must not wrap round to a small one.
                let count = self.scalar(instruction.inputs()[1], ty.bytes().max(4));
                let builder = &mut self.builder;
                let count = count.value(builder, unsigned(count.size()));
                let count = builder.binary_with(Binary::Min, count, ty.bits().into());
                let (a, count) = (inputs[0].value(builder, ty), builder.convert(ty, count));
                let shifted = builder.binary(op, a, count);
                return Word::of(builder, shifted);
            }
            _ => {}
        }
        let builder = &mut self.builder;
        let a = inputs[0].value(builder, types[0]);
        let b = types.get(1).map_or(a, |&ty| inputs[1].value(builder, ty));
        let mask = |builder: &mut Builder, holds| {
            let [ones, zero] = [-1, 0].map(|number| builder.integer(ty, number));
            builder.select(holds, ones, zero)
        };
        let value = match effect {
            Effect::Unary(op) => builder.unary(op, a),
            Effect::Binary(op) => builder.binary(op, a, b),
            Effect::Mask(op) => {
                let holds = builder.compare(op, a, b);
                mask(builder, holds)
            }
            Effect::MaskGreater => {
                let holds = builder.less(b, a);
                mask(builder, holds)
            }
            Effect::Convert => builder.convert(ty, a),
            Effect::Saturate => builder.saturate(ty, a),
            Effect::WideProduct => {
                let [a, b] = [a, b].map(|factor| builder.convert(ty, factor));
                builder.mul(a, b)
            }
            Effect::Formula(formula) => formula.build(builder, a, b),
            _ => unreachable!("`instruction` lowers the effects that are not lane by lane"),
        };
        Word::of(builder, value)
    }
}
