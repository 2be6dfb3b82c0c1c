//! Python's own numbers. Among themselves they follow Python's rules, and beside an array they
//! take its type.

use crate::function::{Comparison, Function, Operator};
use crate::{Dtype, Error};

/// A Python number.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Number {
    Bool(bool),
    Integer(i128),
    /// An integer beyond `i128`, roughly. It is of use only beside floats.
    Huge(f64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    /// The type that it has with no array beside it.
    pub(crate) fn dtype(self) -> Dtype {
        match self {
            Number::Bool(_) => Dtype::Bool,
            Number::Integer(_) | Number::Huge(_) => Dtype::I64,
            Number::Float(_) => Dtype::F64,
            Number::Complex(..) => Dtype::C128,
        }
    }

    /// Its value, if it is whole by type. A huge one saturates.
    #[inline]
    pub fn integer(self) -> Option<i128> {
        match self {
            Number::Bool(truth) => Some(truth.into()),
            Number::Integer(integer) => Some(integer),
            Number::Huge(float) => Some(float as i128),
            Number::Float(_) | Number::Complex(..) => None,
        }
    }

    /// Its real and imaginary parts.
    #[inline]
    pub fn parts(self) -> (f64, f64) {
        match self {
            Number::Bool(truth) => (truth.into(), 0.0),
            Number::Integer(it) => {
                (i64::try_from(it).map_or_else(|_| it as f64, |it| it as f64), 0.0)
            }
            Number::Huge(float) | Number::Float(float) => (float, 0.0),
            Number::Complex(real, imaginary) => (real, imaginary),
        }
    }

    /// Fails if it is an integer that an integer type does not hold.
    pub fn check(self, dtype: Dtype) -> Result<(), Error> {
        let Some(integer) = self.integer().filter(|_| dtype.is_integer()) else { return Ok(()) };
        let (least, greatest) = dtype.stored().limits();
        let number = match self {
            Number::Huge(float) => format!("{float:e}"),
            _ if (least..=greatest).contains(&integer) => return Ok(()),
            _ => integer.to_string(),
        };
        Err(Error::OutOfBounds { number, dtype })
    }

    /// Twice its value, if it is an exponent that is worth a kernel of its own.
    #[inline]
    pub(crate) fn usual_exponent(self) -> Option<i8> {
        let (real, imaginary) = self.parts();
        let halves = (2.0 * real) as i8;
        (imaginary == 0.0 && f64::from(halves) == 2.0 * real && halves.unsigned_abs() <= 32)
            .then_some(halves)
    }

    /// Numbers of one class need the same kernel: they have one kind, and fit the same types.
    #[inline]
    pub(crate) fn class(self) -> u8 {
        let bytes = |bits: u32| bits.div_ceil(8).next_power_of_two().min(16).ilog2() as u8;
        match (self, self.integer()) {
            (Number::Bool(_), _) => 0,
            (Number::Float(_), _) => 1,
            (_, None) => 2,
            (_, Some(integer)) if integer < 0 => 3 + bytes(129 - integer.leading_ones()),
            (_, Some(integer)) => {
                let bits = 128 - integer.leading_zeros();
                8 + bytes(bits) + bytes(bits + 1)
            }
        }
    }

    /// Applies an operator to as many numbers as it takes.
    #[inline]
    pub(crate) fn apply(operator: Operator, operands: &[Number]) -> Result<Number, Error> {
        use Number::*;
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let name = || Function::Operator(operator).name();
        let undefined = |operand| Error::Undefined { function: name(), operand };
        let divides =
            matches!(operator, Operator::Divide | Operator::FloorDivide | Operator::Modulo);
        let inverts = operator == Operator::Power && a.parts() == (0.0, 0.0) && b.parts().0 < 0.0;
        if inverts || (divides && b.parts() == (0.0, 0.0)) {
            return Err(Error::ZeroDivision);
        }
        match (operator, a, b) {
            (Operator::Invert, Bool(a), _) => Ok(Bool(!a)),
            (Operator::And, Bool(a), Bool(b)) => Ok(Bool(a & b)),
            (Operator::Or, Bool(a), Bool(b)) => Ok(Bool(a | b)),
            (Operator::Xor, Bool(a), Bool(b)) => Ok(Bool(a ^ b)),
            (_, Complex(..), _) | (_, _, Complex(..)) => {
                on_complex(operator, a.parts(), b.parts()).ok_or_else(|| undefined("complex"))
            }
            (_, Float(_), _) | (_, _, Float(_)) => {
                on_floats(operator, a.parts().0, b.parts().0).ok_or_else(|| undefined("float"))
            }
            (Operator::ShiftLeft | Operator::ShiftRight, ..) if b.parts().0 < 0.0 => {
                Err(Error::NegativeShift)
            }
            _ => on_whole_numbers(operator, a, b).ok_or_else(|| Error::TooLarge(name())),
        }
    }
}

fn on_whole_numbers(operator: Operator, a: Number, b: Number) -> Option<Number> {
    use Operator::*;
    let exact = |it: Number| it.integer().filter(|_| !matches!(it, Number::Huge(_)));
    let roughly = || on_floats(operator, a.parts().0, b.parts().0);
    match (operator, exact(a).zip(exact(b))) {
        (Compare(comparison), Some((a, b))) => {
            Some(Number::Bool(comparison.holds(Some(a.cmp(&b)))))
        }
        (Divide | Compare(_), _) => roughly(),
        (Power, _) if b.parts().0 < 0.0 => roughly(),
        (_, operands) => match operands.and_then(|(a, b)| on_integers(operator, a, b)) {
            Some(integer) => Some(Number::Integer(integer)),
            None if matches!(operator, Add | Subtract | Multiply | Power | Negate | Positive) => {
                let float = roughly()?.parts().0;
                (float.is_finite() && float.abs() >= i128::MAX as f64)
                    .then_some(Number::Huge(float))
            }
            None => None,
        },
    }
}

fn on_integers(operator: Operator, a: i128, b: i128) -> Option<i128> {
    let rounds_down = || Some(a.checked_rem(b)? != 0 && (a < 0) != (b < 0));
    match operator {
        Operator::Add => a.checked_add(b),
        Operator::Subtract => a.checked_sub(b),
        Operator::Multiply => a.checked_mul(b),
        Operator::FloorDivide => Some(a.checked_div(b)? - i128::from(rounds_down()?)),
        Operator::Modulo => Some(a.checked_rem(b)? + if rounds_down()? { b } else { 0 }),
        Operator::Power => a.checked_pow(b.try_into().ok()?),
        Operator::ShiftLeft => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?),
        Operator::ShiftRight => Some(a >> b.min(127)),
        Operator::And => Some(a & b),
        Operator::Or => Some(a | b),
        Operator::Xor => Some(a ^ b),
        Operator::Negate => a.checked_neg(),
        Operator::Invert => Some(!a),
        Operator::Positive | Operator::Real => Some(a),
        Operator::Imaginary => Some(0),
        Operator::Divide | Operator::Compare(_) => None,
    }
}

#[inline]
fn on_floats(operator: Operator, a: f64, b: f64) -> Option<Number> {
    let modulo = || match a % b {
        0.0 => 0_f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Some(Number::Float(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::FloorDivide => {
            let is_past = a % b != 0.0 && (a < 0.0) != (b < 0.0);
            ((a - a % b) / b - f64::from(is_past)).round().copysign(a / b)
        }
        Operator::Modulo => modulo(),
        Operator::Power if a < 0.0 && a.is_finite() && b.fract().abs() > 0.0 => {
            return on_complex(operator, (a, 0.0), (b, 0.0));
        }
        Operator::Power => a.powf(b),
        Operator::Compare(comparison) => {
            return Some(Number::Bool(comparison.holds(a.partial_cmp(&b))));
        }
        Operator::Negate => -a,
        Operator::Positive | Operator::Real => a,
        Operator::Imaginary => 0.0,
        _ => return None,
    }))
}

fn on_complex(operator: Operator, a: (f64, f64), b: (f64, f64)) -> Option<Number> {
    let times = |a: (f64, f64), b: (f64, f64)| (a.0 * b.0 - a.1 * b.1, a.0 * b.1 + a.1 * b.0);
    let (real, imaginary) = match operator {
        Operator::Add => (a.0 + b.0, a.1 + b.1),
        Operator::Subtract => (a.0 - b.0, a.1 - b.1),
        Operator::Multiply => times(a, b),
        Operator::Divide => {
            let scale = b.0.abs().max(b.1.abs());
            let conjugate = (b.0 / scale, -b.1 / scale);
            let (above, below) = (times(a, conjugate), times(b, conjugate).0);
            (above.0 / below, above.1 / below)
        }
        Operator::Power if b.1 == 0.0 && b.0.fract() == 0.0 && (0.0..=100.0).contains(&b.0) => {
            (0..b.0 as u8).fold((1.0, 0.0), |power, _| times(power, a))
        }
        Operator::Power if a == (0.0, 0.0) => a,
        Operator::Power => {
            let (radius, angle) = (a.0.hypot(a.1), a.1.atan2(a.0));
            let (length, phase) =
                (radius.powf(b.0) / (angle * b.1).exp(), angle * b.0 + b.1 * radius.ln());
            (length * phase.cos(), length * phase.sin())
        }
        Operator::Negate => (-a.0, -a.1),
        Operator::Positive => a,
        Operator::Real => return Some(Number::Float(a.0)),
        Operator::Imaginary => return Some(Number::Float(a.1)),
        Operator::Compare(Comparison::Equal) => return Some(Number::Bool(a == b)),
        Operator::Compare(Comparison::Unequal) => return Some(Number::Bool(a != b)),
        _ => return None,
    };
    Some(Number::Complex(real, imaginary))
}
