//! Reading and writing arrays, and the values that callers give.

use super::word::{Word, unsigned};
use super::{Bounds, Given, Lowering, oscillator};
use crate::{Angle, Fetch, Kind, Operand, ParameterKind, Virtual, formula};
use kikori_kernel::{Address, Binary, InputId, Math, ParameterId, Type, Value};

impl Lowering<'_> {
    fn parameter(&mut self, given: Given, ty: Type) -> ParameterId {
        let known = self.parameters.iter().position(|&other| other == given);
        known.map(|at| ParameterId(at as u32)).unwrap_or_else(|| {
            self.parameters.push(given);
            self.builder.add_parameter(ty)
        })
    }

    pub(super) fn given(&mut self, given: Given, ty: Type) -> Value {
        let parameter = self.parameter(given, ty);
        self.builder.parameter_value(parameter)
    }

    fn input(&mut self, array: usize) -> InputId {
        let known = self.inputs.iter().position(|&other| other == array);
        known.map(|at| InputId(at as u32)).unwrap_or_else(|| {
            self.inputs.push(array);
            self.builder.add_input(self.types[array])
        })
    }

    /// How many of an array's numbers make one element of the kernel.
    fn parts(&self, array: usize) -> i64 {
        (self.size(array) / self.types[array].bytes()) as i64
    }

    /// The element at the index, moved by a number of elements and by a parameter.
    pub(super) fn load(&mut self, array: usize, offset: i64, base: Option<ParameterId>) -> Word {
        let (input, parts) = (self.input(array), self.parts(array));
        (0..parts).fold(Word::EMPTY, |word, part| {
            let address = Address { base, ..Address::strided(parts, offset * parts + part) };
            let value = self.builder.load(input, address);
            word.then(Word::of(&self.builder, value))
        })
    }

    pub(super) fn store(&mut self, array: usize, word: Word) {
        let (ty, parts) = (self.types[array], self.parts(array));
        let output = self.builder.add_output(ty);
        for part in 0..parts {
            let value = word.part(part as usize, ty.bytes()).value(&mut self.builder, ty);
            self.builder.store(output, Address::strided(parts, part), value);
        }
    }

    /// The index within the row.
    fn column(&mut self, ty: Type) -> Value {
        if !matches!(self.bounds, Bounds::Checked { several_rows: true }) {
            return self.builder.index(ty);
        }
        let (index, n) = (self.builder.index(Type::I64), self.given(Given::RowLength, Type::I64));
        let column = self.builder.binary(Binary::Rem, index, n);
        self.builder.convert(ty, column)
    }

    fn gather(&mut self, array: usize, column: Value) -> Word {
        let (input, parts) = (self.input(array), self.parts(array));
        let mut position = column;
        if matches!(self.bounds, Bounds::Checked { several_rows: true }) {
            let n = self.given(Given::RowLength, Type::I64);
            let pitch = self.given(Given::Pitch(array), Type::I64);
            let builder = &mut self.builder;
            let (index, nowhere) = (builder.index(Type::I64), builder.constant(-1_i64));
            let row = builder.div(index, n);
            let start = builder.mul(row, pitch);
            let [at, end] = [column, pitch].map(|number| builder.convert(Type::U64, number));
            let (inside, in_row) = (builder.less(at, end), builder.add(start, column));
            position = builder.select(inside, in_row, nowhere);
        }
        (0..parts).fold(Word::EMPTY, |word, part| {
            let mut position = position;
            if parts > 1 {
                position = self.builder.binary_with(Binary::Mul, position, parts.into());
                position = self.builder.binary_with(Binary::Add, position, part.into());
            }
            let value = self.builder.gather(input, position);
            word.then(Word::of(&self.builder, value))
        })
    }

    /// A scalar operand of a fetch, as an `I64`.
    fn distance(&mut self, operand: Operand) -> Value {
        let narrow = self.scalar(operand, 4).value(&mut self.builder, Type::I32);
        self.builder.convert(Type::I64, narrow)
    }

    pub(super) fn fetch(&mut self, array: usize, fetch: Fetch, scalars: &[Operand]) -> Word {
        let trusted = matches!(self.bounds, Bounds::Trusted);
        let position_type = if trusted { Type::I32 } else { Type::I64 };
        match (fetch, scalars.first()) {
            (Fetch::Offset, Some(&Operand::Constant { bits, .. })) if trusted => {
                self.load(array, (bits as i32).into(), None)
            }
            (Fetch::Offset, Some(&Operand::Variable(offset))) if trusted => {
                let base = self.parameter(Given::Offset(offset), Type::I64);
                self.load(array, 0, Some(base))
            }
            (Fetch::Offset, _) => {
                let (column, offset) = (self.column(Type::I64), self.distance(scalars[0]));
                let position = self.builder.add(column, offset);
                self.gather(array, position)
            }
            (Fetch::Doubled | Fetch::Interpolated, _) => {
                let column = self.column(position_type);
                let below = self.builder.binary_with(Binary::Shr, column, 1);
                let first = self.gather(array, below);
                if fetch == Fetch::Doubled {
                    return first;
                }
                let next = self.builder.binary_with(Binary::Add, column, 1);
                let above = self.builder.binary_with(Binary::Shr, next, 1);
                let second = self.gather(array, above);
                let [a, b] = [first, second].map(|word| word.value(&mut self.builder, Type::U8));
                let average = self.builder.binary(Binary::Average, a, b);
                Word::of(&self.builder, average)
            }
            (Fetch::Nearest | Fetch::Linear, _) => {
                let (start, step) = (self.distance(scalars[0]), self.distance(scalars[1]));
                let column = self.column(Type::I64);
                let swept = self.builder.mul(column, step);
                let fixed_point = self.builder.add(start, swept);
                let position = self.builder.binary_with(Binary::Shr, fixed_point, 16);
                let position = self.builder.convert(position_type, position);
                let first = self.gather(array, position);
                if fetch == Fetch::Nearest {
                    return first;
                }
                let next = self.builder.binary_with(Binary::Add, position, 1);
                let second = self.gather(array, next);
                self.blend(first, second, Word::of(&self.builder, fixed_point).part(1, 1))
            }
        }
    }

    fn blend(&mut self, first: Word, second: Word, weight: Word) -> Word {
        let builder = &mut self.builder;
        (0..first.size()).fold(Word::EMPTY, |word, at| {
            let bytes = [first.part(at, 1), second.part(at, 1), weight];
            let [a, b, weight] = bytes.map(|byte| byte.resize(2).value(builder, Type::U16));
            let blended = formula::blend(builder, a, b, weight);
            word.then(Word::of(builder, blended).resize(1))
        })
    }

    pub(super) fn virtual_element(&mut self, array: Virtual, size: usize) -> Word {
        let value = match array {
            Virtual::Index => self.column(unsigned(size)),
            Virtual::Sin { step, phase } => self.wave(Math::Sin, step, phase, size),
            Virtual::Cos { step, phase } => self.wave(Math::Cos, step, phase, size),
        };
        Word::of(&self.builder, value)
    }

    fn wave(&mut self, function: Math, step: Angle, phase: Angle, size: usize) -> Value {
        let (step, phase, column) =
            (self.radians(step), self.radians(phase), self.column(Type::I64));
        let index = self.builder.convert(Type::F64, column);
        let angle = oscillator::angle(&mut self.builder, step, index, phase);
        let angle = self.builder.convert(if size == 4 { Type::F32 } else { Type::F64 }, angle);
        self.builder.math(function, angle)
    }

    fn radians(&mut self, angle: Angle) -> Value {
        let position = match angle {
            Angle::Radians(number) => return self.builder.constant(number),
            Angle::Parameter(position) => position,
        };
        let parameter = &self.function.variables()[position];
        let ty = match parameter.kind {
            Kind::Parameter(ParameterKind::Float) => Type::F32,
            Kind::Parameter(ParameterKind::Double) => Type::F64,
            _ => unsigned(parameter.passed_size()).signed(),
        };
        let number =
            self.scalar(Operand::Variable(position), ty.bytes()).value(&mut self.builder, ty);
        self.builder.convert(Type::F64, number)
    }
}
