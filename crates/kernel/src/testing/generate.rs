//! Random valid kernels.

use super::{Case, Random};
use crate::*;

/// What the kernels of a suite may hold. The default is all that a GPU may have.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Features {
    /// `Bool` and `I32` are used whatever this says, and so is `I64` for what addresses take.
    pub types: Vec<Type>,
    /// Addresses other than element `i`.
    pub addresses: bool,
    pub gathers: bool,
    pub reductions: bool,
    pub scans: bool,
    pub folds: bool,
    pub faults: bool,
    pub math: bool,
    /// Only the CPU has them, so they are not in the default.
    pub scatters: bool,
    /// Calls that flush denormals.
    pub flushing: bool,
}

impl Default for Features {
    fn default() -> Self {
        Self {
            types: Type::ALL.to_vec(),
            addresses: true,
            gathers: true,
            reductions: true,
            scans: true,
            folds: true,
            faults: true,
            math: true,
            scatters: false,
            flushing: true,
        }
    }
}

impl Case {
    /// A random kernel, with random arguments for 0 to 200 elements.
    pub fn random(seed: u64, features: &Features) -> Case {
        let mut random = Random::new(seed);
        let length = random.below(201);
        // With few types, values meet more often.
        let types = (0..=random.below(4)).map(|_| random.pick(&features.types)).collect();
        let mut generator = Generator {
            features,
            random,
            length: length as i64,
            types,
            builder: Builder::new(format!("seed {seed}")),
            parameters: Vec::new(),
            pool: Vec::new(),
            folds: Vec::new(),
        };
        generator.kernel();
        let Generator { builder, parameters, mut random, .. } = generator;
        let mut kernel = builder.finish();
        kernel.remove_dead_code();
        let flush = features.flushing && random.one_in(5);
        let denormals = if flush { Denormals::Flush } else { Denormals::Keep };
        Case { denormals, ..Case::new(kernel, length, parameters, &mut random) }
    }
}

struct Generator<'a> {
    features: &'a Features,
    random: Random,
    length: i64,
    types: Vec<Type>,
    builder: Builder,
    parameters: Vec<Scalar>,
    /// The values that are in scope.
    pool: Vec<Value>,
    /// The open folds.
    folds: Vec<FoldId>,
}

const MAX_ROUNDS: i64 = 5;

impl Generator<'_> {
    fn kernel(&mut self) {
        let states =
            if self.features.scans && self.random.one_in(5) { 1 + self.random.below(3) } else { 0 };
        let states: Vec<_> = (0..states).map(|_| self.begin_state()).collect();
        let updated = (self.features.scatters && self.random.one_in(2)).then(|| self.recall());
        let size = self.random.pick(&[3, 8, 20, 40]);
        self.grow(size);
        if let Some((output, recalled)) = updated {
            let position = if self.random.one_in(2) { recalled } else { self.position() };
            let value = self.operand(self.builder.kernel.outputs[output.index()]);
            self.builder.kernel.scatters.push(Scatter {
                output,
                place: Place::At(position),
                value,
            });
        }
        for (state, ty) in states {
            let next = self.operand(ty);
            self.builder.end_state(state, next);
            self.grow(2);
        }
        for last in self.pool.clone().into_iter().rev().take(1 + self.random.below(3)) {
            self.store(last);
        }
        while self.random.one_in(2) {
            let value = self.random.pick(&self.pool);
            let combine = self.random.pick(Combine::ALL);
            if self.features.reductions && combine.binary().accepts(self.builder.ty(value)) {
                self.builder.reduce(combine, value);
            } else {
                self.store(value);
            }
        }
        while self.features.scatters && !self.random.one_in(3) {
            let condition = self.operand(Type::Bool);
            for _ in 0..=self.random.below(2) {
                self.builder.scatter(Place::Next(condition), self.random.pick(&self.pool));
            }
        }
        while self.features.faults && self.random.one_in(6) {
            let (index, condition) = (self.builder.index(Type::I32), self.operand(Type::Bool));
            let start = self.builder.constant(self.random.below(300) as i32);
            let late = self.builder.less(start, index);
            let fault = self.builder.and(late, condition);
            self.builder.fault(fault);
        }
    }

    /// Mostly small, and now and then outside a small array.
    fn position(&mut self) -> Value {
        let position = self.operand(Type::I64);
        self.builder.binary_with(Binary::And, position, self.random.pick(&[-1, 3, 15, 255]))
    }

    /// A new output that is read, and the position of that.
    fn recall(&mut self) -> (OutputId, Value) {
        let (ty, position) = (self.random.pick(&self.types), self.position());
        let output = self.builder.add_output(ty);
        self.pool.push(self.builder.node(ty, Node::Recall(output, position)));
        (output, position)
    }

    fn begin_state(&mut self) -> (StateId, Type) {
        let ty = self.random.pick(&self.types);
        let initial = self.random.scalar(ty);
        let initial = self.parameter(initial);
        let (state, value) = self.builder.begin_state(initial);
        self.pool.push(value);
        (state, ty)
    }

    fn store(&mut self, value: Value) {
        let ty = self.builder.ty(value);
        let output = self.builder.add_output(ty);
        let stride = if self.features.addresses {
            self.random.pick(&[1, 1, 1, 1, 2, 3, 4, -1, -2])
        } else {
            1
        };
        let address = self.address(stride);
        self.builder.store(output, address.clone(), value);
        // Fill all, some or none of the gaps.
        for gap in 1..stride.abs() {
            if !self.random.one_in(5) {
                let value = self.operand(ty);
                self.builder.store(
                    output,
                    Address { offset: address.offset + gap, ..address.clone() },
                    value,
                );
            }
        }
    }

    fn parameter(&mut self, value: Scalar) -> ParameterId {
        self.parameters.push(value);
        self.builder.add_parameter(value.ty())
    }

    fn quantity(&mut self, number: i64) -> Quantity {
        if self.random.one_in(2) {
            Quantity::Const(number)
        } else {
            Quantity::Parameter(self.parameter(number.into()))
        }
    }

    /// An address whose positions are never negative.
    fn address(&mut self, stride: i64) -> Address {
        let mut address = Address::strided(stride, (-stride * (self.length - 1)).max(0));
        if self.features.addresses && self.random.one_in(3) {
            let base = self.random.below(9) as i64 - 4;
            address.base = self.random.one_in(2).then(|| self.parameter(base.into()));
            address.offset +=
                self.random.below(3) as i64 + address.base.map_or(0, |_| (-base).max(0));
        }
        address
    }

    fn load(&mut self, ty: Type) -> Value {
        let inputs = &self.builder.kernel().inputs;
        let old = inputs.iter().position(|&input| input == ty).filter(|_| self.random.one_in(3));
        let input = old.map_or_else(|| self.builder.add_input(ty), |old| InputId(old as u32));
        let strides = if self.features.addresses {
            &[1, 1, 1, 1, 1, 1, 0, 2, 3, 4, 7, 19, -1, -3][..]
        } else {
            &[1]
        };
        let stride = self.random.pick(strides);
        let mut address = self.address(stride);
        for fold in self.folds.clone() {
            if self.features.addresses && self.random.one_in(2) {
                let step = self.random.pick(&[1, 1, 2, -1]);
                address.offset += (-step * MAX_ROUNDS).max(0);
                address.steps.push((fold, self.quantity(step)));
            }
        }
        self.builder.load(input, address)
    }

    fn constant(&mut self, ty: Type) -> Value {
        self.builder.constant(self.random.scalar(ty))
    }

    fn leaf(&mut self, ty: Type) -> Value {
        match self.random.below(10) {
            0..3 => self.constant(ty),
            3 => {
                let value = self.random.scalar(ty);
                let parameter = self.parameter(value);
                self.builder.parameter_value(parameter)
            }
            4 if ty.is_integer() => match self.folds.last() {
                Some(&fold) => self.builder.counter(ty, fold),
                None => self.builder.index(ty),
            },
            _ => self.load(ty),
        }
    }

    /// A value of a type: most often a recent one, converted if need be.
    fn operand(&mut self, ty: Type) -> Value {
        if self.pool.is_empty() || self.random.one_in(4) {
            return self.leaf(ty);
        }
        let reach = self.random.pick(&[1, 3, usize::MAX]).min(self.pool.len());
        let value = self.random.pick(&self.pool[self.pool.len() - reach..]);
        self.builder.convert(ty, value)
    }

    fn grow(&mut self, steps: usize) {
        for _ in 0..steps {
            let ty = self.random.pick(&self.types);
            let value = self.operation(ty).unwrap_or_else(|| self.load(ty));
            self.pool.push(value);
        }
    }

    fn operation(&mut self, ty: Type) -> Option<Value> {
        let other = self.random.pick(&self.features.types);
        let (a, b) = (self.operand(ty), self.operand(ty));
        let op = match self.random.below(24) {
            0..7 => loop {
                let op = self.random.pick(Binary::ALL);
                if op.accepts(ty) {
                    break Op::Binary(op, a, b);
                }
            },
            7..9 => Op::Unary(self.random.pick(Unary::ALL), a),
            9 => return Some(self.builder.compare(self.random.pick(Compare::ALL), a, b)),
            10..13 => {
                let (p, q) = if self.random.one_in(2) {
                    (a, b)
                } else {
                    (self.operand(other), self.operand(other))
                };
                let condition = self.builder.compare(self.random.pick(Compare::ALL), p, q);
                self.random.pick(&[
                    Op::Select(condition, a, b),
                    Op::Select(condition, b, a),
                    Op::SelectRare(condition, a, b),
                ])
            }
            13 => Op::Fma(a, b, self.operand(ty)),
            14 => Op::Convert(self.operand(other)),
            15 => Op::Saturate(self.operand(other)),
            // The bits of a NaN that arithmetic has made differ among back ends.
            16 => {
                Op::Bitcast(if other.is_float() { self.load(other) } else { self.operand(other) })
            }
            17 if self.features.gathers => {
                let position = self.operand(if other.is_integer() { other } else { Type::I32 });
                let position = self.builder.binary_with(
                    Binary::And,
                    position,
                    self.random.pick(&[-1, 15, 255, 511]),
                );
                return Some(self.gather(ty, position));
            }
            18 if self.features.folds && self.folds.len() < 2 && self.random.one_in(2) => {
                return Some(self.fold(a, b));
            }
            19 if self.features.math && self.random.one_in(2) => {
                Op::Math(self.random.pick(Math::ALL), a)
            }
            // A power is computed otherwise if an operand is constant, so that must be plain to see.
            19 if self.features.math => {
                let (x, y) = (
                    self.load(ty),
                    if self.random.one_in(2) { self.load(ty) } else { self.constant(ty) },
                );
                let (x, y) = self.random.pick(&[(x, y), (y, x)]);
                Op::Math2(self.random.pick(Math2::ALL), x, y)
            }
            _ if ty.is_integer() && other.is_integer() => {
                return Some(self.widened(ty, other, a, b));
            }
            _ => Op::Binary(self.random.pick(&[Binary::Add, Binary::Sub, Binary::Mul]), a, b),
        };
        op.is_well_typed(ty, |value| self.builder.ty(value)).then(|| self.builder.op(ty, op))
    }

    /// Gathers at a position, and perhaps at its neighbours, or moving along in each round of a fold.
    fn gather(&mut self, ty: Type, mut position: Value) -> Value {
        let table = self.builder.add_input(ty);
        if let Some(&fold) = self.folds.last().filter(|_| self.random.one_in(2)) {
            let (wide, round) =
                (self.builder.convert(Type::I64, position), self.builder.counter(Type::I64, fold));
            position = self.builder.add(wide, round);
        }
        let mut element = self.builder.gather(table, position);
        while self.random.one_in(2) {
            let distance = self.random.pick(&[-1, 1, 1, 2, 3, 11, 17]);
            let near = self.builder.binary_with(Binary::Add, position, distance);
            let (other, condition) = (self.builder.gather(table, near), self.operand(Type::Bool));
            element = self.builder.select(condition, element, other);
        }
        element
    }

    /// Arithmetic as pixel and sample code has it: widen, compute, scale, clamp, narrow.
    fn widened(&mut self, ty: Type, wide: Type, a: Value, b: Value) -> Value {
        use Binary::*;
        let (a, b) = (self.builder.convert(wide, a), self.builder.convert(wide, b));
        let mut value = self.builder.binary(self.random.pick(&[Add, Add, Sub, Mul]), a, b);
        let (min, max) = ty.limits();
        let scale = match self.random.below(6) {
            0 => vec![(Add, 1), (Shr, 1)],
            1 => vec![(self.random.pick(&[Shr, Shl]), self.random.pick(&[3, 8, 15, 16, 17, 32]))],
            2 => vec![(
                self.random.pick(&[Div, Rem, DivFloor, Mod]),
                self.random.pick(&[3, 7, 8, 10, 255, -5]),
            )],
            3 => vec![(And, self.random.pick(&[15, 0xff, 0xff00]))],
            _ => vec![],
        };
        if self.random.one_in(3) {
            let bound = self.random.scalar(wide);
            let bound = self.parameter(bound);
            let bound = self.builder.parameter_value(bound);
            let (p, q) = self.random.pick(&[(value, bound), (bound, value)]);
            if self.random.one_in(2) {
                return self.builder.compare(self.random.pick(Compare::ALL), p, q);
            }
            value =
                self.builder.binary(self.random.pick(&[Min, Max, Div, Rem, DivFloor, Mod]), p, q);
        }
        let clamp =
            [(Max, min), (Min, max)].into_iter().filter(|_| !self.random.one_in(4)).collect();
        for (op, number) in [scale, clamp].concat() {
            value = self.builder.binary_with(op, value, number);
        }
        if self.random.one_in(4) { value } else { self.builder.convert(ty, value) }
    }

    fn fold(&mut self, a: Value, b: Value) -> Value {
        let rounds = self.random.below(MAX_ROUNDS as usize + 2) as i64 - 1;
        let (rounds, scope) = (self.quantity(rounds), self.pool.len());
        let (fold, carried) = self.builder.begin_fold(rounds, &[a, b][..=self.random.below(2)]);
        self.folds.push(fold);
        self.pool.extend(&carried);
        let size = 1 + self.random.below(5);
        self.grow(size);
        let next: Vec<_> =
            carried.iter().map(|&value| self.operand(self.builder.ty(value))).collect();
        self.folds.pop();
        self.pool.truncate(scope);
        let results = self.builder.end_fold(fold, &next);
        self.pool.extend(&results[1..]);
        results[0]
    }
}
