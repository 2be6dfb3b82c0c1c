//! Numeric literals: constants at the primitive types, and calls of `fromInteger` or `fromRational`
//! at the others.

use super::Desugarer;
use crate::{
    LARGEST_EXPONENT,
    error::{Error, Result},
    ty::Ty,
    typed::{Dictionary, Number},
};
use kikori_core::{Argument, Expr, ExprKind, Literal, TyConId, builtin};
use kikori_diagnostic::Span;
use kikori_kernel::{Scalar, Type as Lane};
use kikori_syntax::tree;
use num_bigint::BigInt;
use num_integer::Integer;

pub(crate) fn is_machine_integer(tycon: TyConId) -> bool {
    tycon != builtin::CHAR && builtin::lane(tycon).is_some_and(Lane::is_integer)
}

/// Whether Core has a constant of this type for this number.
pub(crate) fn is_primitive_literal(number: &tree::Literal, tycon: TyConId) -> bool {
    let is_whole = matches!(number, tree::Literal::Integer(_));
    builtin::lane(tycon).is_some_and(Lane::is_float)
        || is_whole && (tycon == builtin::INTEGER || is_machine_integer(tycon))
}

/// The digits of a number, and the power of ten that they are multiplied by.
fn scientific(number: &tree::Literal) -> (&BigInt, i64) {
    match number {
        tree::Literal::Integer(digits) => (digits, 0),
        tree::Literal::Fraction { digits, exponent } => (digits, *exponent),
        tree::Literal::Char(_) | tree::Literal::String(_) => unreachable!("text is not a number"),
    }
}

impl Desugarer<'_> {
    /// The number as a constant, if its type has them. A float is rounded once, from the decimal.
    pub(super) fn constant(&mut self, number: &Number) -> Option<Literal> {
        let tycon =
            self.types.head(number.ty).filter(|&it| is_primitive_literal(&number.literal, it))?;
        let (digits, exponent) = scientific(&number.literal);
        let decimal = || format!("{}{digits}e{exponent}", if number.negated { "-" } else { "" });
        let whole = || if number.negated { -digits } else { digits.clone() };
        let Some(lane) = builtin::lane(tycon) else { return Some(Literal::Integer(whole())) };
        let bits = match lane {
            Lane::F32 => decimal().parse::<f32>().ok()?.to_bits().into(),
            Lane::F64 => decimal().parse::<f64>().ok()?.to_bits(),
            _ => (whole() & BigInt::from(u64::MAX)).try_into().ok()?,
        };
        Some(Literal::Scalar(tycon, Scalar::from_bits(lane, bits)))
    }

    pub(super) fn number(&mut self, number: &Number, span: Span) -> Result<Expr> {
        if let Some(constant) = self.constant(number) {
            return Ok(self.make(ExprKind::Literal(constant), span));
        }
        let [own, num] =
            number.dictionaries.expect("a number that is no constant has dictionaries");
        let (digits, exponent) = scientific(&number.literal);
        let integer = |value| self.make(ExprKind::Literal(Literal::Integer(value)), span);
        let (conversion, exact) = if let tree::Literal::Integer(_) = number.literal {
            ("fromInteger", integer(digits.clone()))
        } else if exponent.unsigned_abs() > LARGEST_EXPONENT {
            return Err(Error::LargeExponent.at(span));
        } else {
            let power = |exponent: i64| BigInt::from(10).pow(exponent.max(0) as u32);
            let (above, below) = (digits * power(exponent), power(-exponent));
            let common = above.gcd(&below);
            let parts = [above, below].map(|part| Argument::Value(integer(part / &common)));
            ("fromRational", self.call("makeRational", parts, span)?)
        };
        let value = self.method(conversion, number.ty, own, [exact], span)?;
        if number.negated {
            self.method("negate", number.ty, num, [value], span)
        } else {
            Ok(value)
        }
    }

    /// A call of one of the library's methods.
    pub(super) fn method(
        &mut self,
        name: &'static str,
        ty: Ty,
        dictionary: Dictionary,
        values: impl IntoIterator<Item = Expr>,
        span: Span,
    ) -> Result<Expr> {
        let (ty, dictionary) = (self.ty(ty, span)?, self.dictionary(dictionary, span)?);
        let values = [dictionary].into_iter().chain(values).map(Argument::Value);
        self.call(name, [Argument::Type(ty)].into_iter().chain(values), span)
    }
}
