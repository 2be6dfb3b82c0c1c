//! Instruction selection: kernel primitives as ORC opcodes.

use super::code::{Code, Term};
use crate::Operand;
use crate::formula::Formula;
use crate::lower::unsigned;
use crate::opcode::Effect;
use kikori_kernel::{Binary, Compare, Op, Primitive, Scalar, Type, Unary};

/// A value in ORC.
#[derive(Clone, Copy)]
pub(super) struct Held {
    pub term: Term,
    /// A `Bool` is a mask of all ones or all zeros, with a signed type as wide as what was compared.
    pub ty: Type,
    pub is_mask: bool,
}

impl Held {
    pub fn number(term: Term, ty: Type) -> Held {
        Held { term, ty, is_mask: false }
    }

    fn mask(term: Term, ty: Type) -> Held {
        Held { term, ty: unsigned(ty.bytes()).signed(), is_mask: true }
    }
}

/// Whether [`Code::select`] has a way to do it.
pub(super) fn has(primitive: Primitive) -> bool {
    let Primitive { op, ty, operand, uniform, .. } = primitive;
    let term = if uniform { Term::variable(0) } else { Term::Line(0) };
    let stand_in =
        if operand == Type::Bool { Held::mask(term, operand) } else { Held::number(term, operand) };
    match op {
        Op::Select(..) => true,
        Op::Binary(Binary::Min | Binary::Max, ..) if ty.is_float() => {
            !primitive.ranges[0].may_be_nan()
        }
        _ => Code::default().select(ty, op.map_operands(|_| stand_in)).is_some(),
    }
}

impl Code {
    /// None if ORC cannot do it.
    pub fn select(&mut self, ty: Type, op: Op<Held>) -> Option<Held> {
        let term = match op {
            Op::Const(scalar) if ty == Type::Bool => {
                return Some(Held::mask(Term::integer(Type::I8, -scalar.to_i128()), Type::I8));
            }
            Op::Const(scalar) => Term::constant(scalar),
            Op::Compare(op, a, b) if !a.is_mask => return self.compare(op, a, b),
            _ if ty == Type::Bool => return self.logic(op),
            Op::Unary(op, a) => self.try_apply(Effect::Unary(op), [ty; 2], &[a.term])?,
            Op::Binary(op, a, b) => self.binary(ty, op, a.term, b.term)?,
            Op::Select(condition, a, b) => self.choose(condition, ty, a.term, b.term)?,
            Op::Convert(a) if a.is_mask => {
                let [one, zero] =
                    [1, 0].map(|number| Term::constant(Scalar::from_i128(ty, number)));
                self.choose(a, ty, one, zero)?
            }
            Op::Convert(a) => self.convert(ty, a)?,
            Op::Saturate(a) => self.saturate(ty, a)?,
            Op::Bitcast(a) => a.term,
            _ => return None,
        };
        Some(Held::number(term, ty))
    }

    /// An operation that gives a `Bool` and is no comparison.
    fn logic(&mut self, op: Op<Held>) -> Option<Held> {
        let (ty, term) = match op {
            Op::Convert(a) => {
                let zero = Held::number(Term::constant(Scalar::zero(a.ty)), a.ty);
                let is_zero = self.compare(Compare::Eq, a, zero)?;
                return self.logic(Op::Unary(Unary::Not, is_zero));
            }
            Op::Unary(Unary::Not, a) => {
                (a.ty, self.binary(a.ty, Binary::Xor, a.term, Term::integer(a.ty, -1))?)
            }
            Op::Binary(op, a, b) => {
                let b = self.resize(a.ty, b)?;
                (a.ty, self.binary(a.ty, op, a.term, b)?)
            }
            Op::Select(condition, a, b) => {
                let b = self.resize(a.ty, b)?;
                (a.ty, self.choose(condition, a.ty, a.term, b)?)
            }
            _ => return None,
        };
        Some(Held::mask(term, ty))
    }

    fn binary(&mut self, ty: Type, op: Binary, a: Term, b: Term) -> Option<Term> {
        let bits = unsigned(ty.bytes());
        let (effect, ty) = match op {
            Binary::And | Binary::Or | Binary::Xor => (Effect::Bitwise(op), bits),
            Binary::Shl | Binary::Shr if matches!(b, Term::Line(_)) => return None,
            Binary::Shl => (Effect::Shift(op), bits),
            Binary::Shr => (Effect::Shift(op), ty),
            // `has` admits these only where the first operand is no NaN.
            Binary::Min | Binary::Max if ty.is_float() => {
                (Effect::Formula(Formula::FirstNanOr(op)), ty)
            }
            Binary::Add | Binary::Sub | Binary::Mul if ty.is_integer() => {
                (Effect::Binary(op), bits)
            }
            _ => (Effect::Binary(op), ty),
        };
        let b = match (effect, b) {
            // The emulator leaves a shift by the width or more undefined.
            (Effect::Shift(_), Term::Fixed(Operand::Constant { bits: count, .. }))
                if count >= ty.bits().into() =>
            {
                if !ty.is_signed() {
                    return Some(Term::integer(ty, 0));
                }
                Term::integer(ty, i128::from(ty.bits()) - 1)
            }
            _ => b,
        };
        self.try_apply(effect, [ty; 2], &[a, b])
    }

    fn compare(&mut self, op: Compare, a: Held, b: Held) -> Option<Held> {
        let (ty, bits) = (a.ty, unsigned(a.ty.bytes()));
        let term = match op {
            _ if ty.is_float() => self.try_apply(Effect::Mask(op), [bits, ty], &[a.term, b.term]),
            Compare::Eq => self.try_apply(Effect::Mask(op), [bits; 2], &[a.term, b.term]),
            Compare::Lt => self.try_apply(Effect::MaskGreater, [ty; 2], &[b.term, a.term]),
            Compare::Le | Compare::Ne => None,
        };
        Some(Held::mask(term?, ty))
    }

    fn choose(&mut self, condition: Held, ty: Type, a: Term, b: Term) -> Option<Term> {
        let ty = unsigned(ty.bytes());
        let (mask, zero, ones) =
            (self.resize(ty, condition)?, Term::integer(ty, 0), Term::integer(ty, -1));
        let kept = if a == ones { mask } else { self.binary(ty, Binary::And, mask, a)? };
        let other = self.try_apply(Effect::AndNot, [ty; 2], &[mask, b])?;
        match (a == zero, b == zero) {
            (_, true) => Some(kept),
            (true, _) => Some(other),
            _ => self.binary(ty, Binary::Or, kept, other),
        }
    }

    /// Wraps or extends an integer, by one doubling or halving at a time.
    fn resize(&mut self, to: Type, Held { mut term, mut ty, .. }: Held) -> Option<Term> {
        if to.bytes() < ty.bytes() {
            let aligned =
                self.shifted(term).filter(|(_, bits)| bits.is_multiple_of(to.bits().into()));
            let (whole, bits) = aligned.unwrap_or((term, 0));
            return Some(self.part(whole, ty.bytes(), bits as usize / 8, to.bytes()));
        }
        while ty.bytes() < to.bytes() {
            let from = ty;
            ty = Type::integer(from.is_signed(), 2 * from.bytes())?;
            term = self.try_apply(Effect::Convert, [ty, from], &[term])?;
        }
        Some(term)
    }

    fn convert(&mut self, to: Type, from: Held) -> Option<Term> {
        let fits_int = |ty: Type| ty == Type::I32 || ty.bytes() < 4;
        match (from.ty.is_float(), to.is_float()) {
            (false, false) => self.resize(to, from),
            (true, true) => self.try_apply(Effect::Convert, [to, from.ty], &[from.term]),
            (false, true) if fits_int(from.ty) => {
                let int = self.resize(Type::I32, from)?;
                self.try_apply(Effect::Convert, [to, Type::I32], &[int])
            }
            (true, false) if fits_int(to) => {
                let truncate = Effect::Formula(Formula::Truncate);
                let int = self.try_apply(truncate, [Type::I32, from.ty], &[from.term])?;
                let is_number = self.compare(Compare::Eq, from, from)?;
                let int = self.choose(is_number, Type::I32, int, Term::integer(Type::I32, 0))?;
                self.saturate(to, Held::number(int, Type::I32))
            }
            _ => None,
        }
    }

    fn saturate(&mut self, to: Type, Held { mut term, mut ty, .. }: Held) -> Option<Term> {
        while ty != to {
            let from = ty;
            ty = Type::integer(to.is_signed(), from.bytes() / 2)
                .filter(|ty| ty.bytes() >= to.bytes())?;
            term = self.try_apply(Effect::Saturate, [ty, from], &[term])?;
        }
        Some(term)
    }
}
