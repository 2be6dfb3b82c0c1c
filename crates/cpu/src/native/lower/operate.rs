//! Operations, on all the registers of their operands.

use super::Lowering;
use super::values::Parts;
use crate::native::isa::{Selection, Signs};
use crate::native::machine::instruction::{Base, Memory};
use kikori_kernel::{Binary, Compare, Node, Op, ParameterId, Scalar, Type, Unary, Value};

impl Lowering<'_> {
    pub(super) fn parameter(&mut self, parameter: ParameterId, ty: Type) -> Parts {
        self.element(
            ty,
            Memory::at(Base::Record, self.job.layout.parameters[parameter.index()] as usize),
        )
    }

    pub(super) fn index(&mut self, ty: Type) -> Parts {
        self.serve(0);
        let (size, index) = (ty.bytes(), self.step.index);
        let first = Parts::uniform(size, self.code.sharing(|code| code.broadcast(size, index)));
        if self.step.scalar { first } else { self.counting_from(&first) }
    }

    /// Lanes that each hold one more than the one before.
    pub(super) fn counting_from(&mut self, first: &Parts) -> Parts {
        let (size, lanes) = (first.size, self.code.width / first.size);
        let ty = Type::integer(false, size).expect("lanes have the sizes of integers");
        self.build(size, false, |this, part| {
            let steps = this.code.lanes(size, |lane| (part * lanes + lane) as u64);
            this.code.binary(Binary::Add, ty, first.at(0), steps)
        })
    }

    pub(super) fn operate(&mut self, ty: Type, op: Op) -> Parts {
        match op {
            Op::Unary(op, a) => {
                let a = self.get(a);
                self.lanewise([&a], |code, [a]| code.unary(op, ty, a))
            }
            Op::Binary(op, a, b) => self.binary(op, ty, a, b),
            Op::Compare(op, a, b) => self.compare(op, a, b),
            Op::Fma(a, b, c) => {
                let [(a, first), (b, second), (c, addend)] =
                    [a, b, c].map(|term| self.without_sign(term));
                let signs = Signs { product: first != second, addend };
                self.lanewise([&a, &b, &c], |code, terms| code.fma(ty, signs, terms))
            }
            Op::Select(condition, set, clear) | Op::SelectRare(condition, set, clear) => {
                let [set, clear] = self.alike([set, clear]);
                self.select(ty, condition, &set, &clear)
            }
            Op::Convert(a) => self.convert(ty, a),
            Op::Saturate(a) => {
                let parts = self.get(a);
                self.narrow(ty, self.kernel.ty(a), &parts)
            }
            Op::Const(_) | Op::Bitcast(_) | Op::Math(..) | Op::Math2(..) => {
                unreachable!("{op:?} is computed elsewhere, or expanded")
            }
        }
    }

    /// What a value negates, or itself; and which of those it is.
    fn without_sign(&mut self, value: Value) -> (Parts, bool) {
        match *self.kernel.node(value) {
            // Only a scan's cycle cannot see every operand of its operands.
            Node::Op(Op::Unary(Unary::Neg, negated)) if !self.kernel.has_cycle() => {
                (self.get(negated), true)
            }
            _ => (self.get(value), false),
        }
    }

    /// The registers of values of one type, for lanes of one size.
    pub(super) fn alike<const N: usize>(&mut self, values: [Value; N]) -> [Parts; N] {
        let parts = values.map(|value| self.get(value));
        if self.kernel.ty(values[0]) != Type::Bool {
            return parts;
        }
        let size = parts
            .iter()
            .min_by_key(|parts| (parts.uniform, parts.size))
            .map_or(1, |parts| parts.size);
        values.map(|value| self.sized(value, size))
    }

    pub(super) fn select(
        &mut self,
        ty: Type,
        condition: Value,
        set: &Parts,
        clear: &Parts,
    ) -> Parts {
        let masks = self.sized(condition, set.size);
        if ty != Type::Bool {
            return self.choose(&masks, set, clear);
        }
        self.lanewise([&masks, set, clear], |code, [mask, set, clear]| {
            let difference = code.binary(Binary::Xor, ty, set, clear);
            let change = code.binary(Binary::And, ty, mask, difference);
            code.binary(Binary::Xor, ty, clear, change)
        })
    }

    fn binary(&mut self, op: Binary, ty: Type, a: Value, b: Value) -> Parts {
        if let (Binary::Shl | Binary::Shr, Some(count)) = (op, self.job.constant(b)) {
            let (a, most) = (self.get(a), u64::from(ty.bits() - 1));
            return match count {
                0 => a,
                _ if count > most && !(op == Binary::Shr && ty.is_signed()) => {
                    self.splat(ty.bytes(), 0)
                }
                _ => self.lanewise([&a], |code, [a]| code.shift(op, ty, a, count.min(most) as u32)),
            };
        }
        let halves = [true, false].into_iter().filter(|_| op == Binary::Mul && ty.is_integer());
        let halves = halves
            .filter_map(|signed| Type::integer(signed, ty.bytes() / 2))
            .find(|&half| self.fits(a, half) && self.fits(b, half));
        let [a, b] = self.alike([a, b]);
        self.lanewise([&a, &b], |code, [a, b]| {
            halves
                .and_then(|halves| code.multiply_halves(ty, halves, a, b))
                .unwrap_or_else(|| code.binary(op, ty, a, b))
        })
    }

    /// Whether a value is always within the range of an integer type.
    pub(super) fn fits(&self, value: Value, ty: Type) -> bool {
        self.job.ranges[value.index()].fits(ty)
    }

    fn compare(&mut self, op: Compare, a: Value, b: Value) -> Parts {
        let (ty, [a, b]) = (self.kernel.ty(a), self.alike([a, b]));
        self.lanewise([&a, &b], |code, [a, b]| match (ty, op) {
            (Type::Bool, Compare::Ne) => code.binary(Binary::Xor, ty, a, b),
            (Type::Bool, _) => {
                let not = code.unary(Unary::Not, ty, a);
                let joined = match op {
                    Compare::Lt => Binary::And,
                    Compare::Le => Binary::Or,
                    _ => Binary::Xor,
                };
                code.binary(joined, ty, not, b)
            }
            _ => code.compare(op, ty, a, b),
        })
    }

    fn convert(&mut self, to: Type, value: Value) -> Parts {
        let from = self.kernel.ty(value);
        if from == Type::Bool && to != Type::Bool {
            let one = self.splat(to.bytes(), Scalar::from_i128(to, 1).bits());
            let zero = self.splat(to.bytes(), 0);
            return self.select(to, value, &one, &zero);
        }
        if to.bytes() > from.bytes() && (to.is_float() || from.is_integer()) {
            return self.widen(to, from, value);
        }
        let (parts, fits) = (self.get(value), to.is_integer() && self.fits(value, to));
        match (from, to) {
            _ if from == to => parts,
            (_, Type::Bool) => {
                let zero = self.splat(from.bytes(), 0);
                self.lanewise([&parts, &zero], |code, [a, zero]| {
                    code.compare(Compare::Ne, from, a, zero)
                })
            }
            (Type::F32, Type::I64 | Type::U64) => {
                let doubles = self.widen_parts(Type::F64, from, &parts);
                self.lanewise([&doubles], |code, [a]| code.convert(to, Type::F64, a, fits))
            }
            _ if to.bytes() < from.bytes() => self.narrow(to, from, &parts),
            _ => self.lanewise([&parts], |code, [a]| code.convert(to, from, a, fits)),
        }
    }

    fn narrow(&mut self, to: Type, from: Type, wide: &Parts) -> Parts {
        let ratio = from.bytes() / to.bytes();
        self.build(to.bytes(), wide.uniform, |this, part| {
            this.code.narrow(to, from, &wide.run(part, ratio))
        })
    }
}
