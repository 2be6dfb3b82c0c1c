//! Values that need no object: words whose lowest bit is clear.
//!
//! Every scalar is first widened to 64 bits. Integers, characters and the tags of constructors
//! without fields are extended by their sign, and a `Float` becomes a `Double`. The few numbers that
//! then fit no immediate are boxed.

use kikori_kernel::{Scalar, Type as Lane};
use serde::{Deserialize, Serialize};

/// A word that is a value by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Immediate(u64);

/// Adding this clears one bit of the exponent for zero, infinity, NaN and all of 2^-255 to 2^257.
const FLOAT_BIAS: u64 = 1 << 60;
const FLOAT_ROTATION: u32 = 3;

impl Immediate {
    /// Zero, `False`, `[]`, `()` and the `World`.
    pub const ZERO: Self = Self(0);

    #[inline(always)]
    pub const fn from_bits(bits: u64) -> Option<Self> {
        if bits & 1 == 0 { Some(Self(bits)) } else { None }
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// A constructor without fields, or a character.
    #[inline(always)]
    pub const fn tag(tag: u32) -> Self {
        Self((tag as u64) << 1)
    }

    #[inline(always)]
    pub fn from_integer(integer: i64) -> Option<Self> {
        integer.checked_add(integer).map(|doubled| Self(doubled as u64))
    }

    #[inline(always)]
    pub const fn integer(self) -> i64 {
        self.0 as i64 >> 1
    }

    #[inline(always)]
    pub const fn from_float(float: f64) -> Option<Self> {
        Self::from_bits(float.to_bits().wrapping_add(FLOAT_BIAS).rotate_left(FLOAT_ROTATION))
    }

    #[inline(always)]
    pub const fn float(self) -> f64 {
        f64::from_bits(self.0.rotate_right(FLOAT_ROTATION).wrapping_sub(FLOAT_BIAS))
    }

    /// A scalar's immediate, or else the bits to box.
    #[inline(always)]
    pub fn from_scalar(scalar: Scalar) -> Result<Self, u64> {
        if scalar.ty().is_float() {
            Self::from_float(scalar.to_f64()).ok_or(scalar.to_f64().to_bits())
        } else {
            Self::from_integer(scalar.to_i64()).ok_or(scalar.to_i64() as u64)
        }
    }
}

/// The scalar that was widened to these bits.
#[inline(always)]
pub(crate) fn narrowed(bits: u64, lane: Lane) -> Scalar {
    match lane {
        Lane::F32 => (f64::from_bits(bits) as f32).into(),
        _ => Scalar::from_bits(lane, bits),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn everyday_floats_need_no_box() {
        let everyday = [0.0, 1.0, 1e-70, 1e70, f64::INFINITY, f64::NAN, f32::from_bits(1).into()];
        for float in everyday.into_iter().flat_map(|float| [float, -float]) {
            assert_eq!(Immediate::from_float(float).unwrap().float().to_bits(), float.to_bits());
        }
        assert_eq!(Immediate::from_float(1e100), None);
    }

    #[test]
    fn integers_have_63_bits() {
        assert_eq!(Immediate::from_integer(-1 << 62).unwrap().integer(), -1 << 62);
        assert_eq!(Immediate::from_integer(1 << 62), None);
    }
}
