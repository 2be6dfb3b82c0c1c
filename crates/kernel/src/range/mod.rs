//! Bounds on the numbers that each value can be.

mod infer;

pub(crate) use infer::{Inference, is_exact};

use crate::{Denormals, Scalar, Type};

/// What a caller promises about every call of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assumptions {
    /// The mode that it runs in.
    pub denormals: Denormals,
    /// The most elements. With `i32::MAX` or less, arithmetic on the index can use 32 bits.
    pub max_length: u64,
}

impl Default for Assumptions {
    fn default() -> Self {
        Self { denormals: Denormals::Keep, max_length: i64::MAX as u64 }
    }
}

/// Inclusive bounds on a value. They hold whether or not denormals are flushed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Range {
    /// Of an integer or a `Bool`.
    Integer { least: i128, greatest: i128 },
    /// Of a float, which may also be a NaN if `nan` says so.
    Float { least: f64, greatest: f64, nan: bool },
}

const ANY_FLOAT: Range = Range::Float { least: -f64::INFINITY, greatest: f64::INFINITY, nan: true };

impl Range {
    /// Every value of a type.
    pub fn of_type(ty: Type) -> Range {
        if ty.is_float() { ANY_FLOAT } else { Range::integer(ty.limits()) }
    }

    /// The least and the greatest number, truncated to whole ones. NaN is left out.
    pub fn integers(self) -> (i128, i128) {
        match self {
            Range::Integer { least, greatest } => (least, greatest),
            Range::Float { least, greatest, .. } => (least as i128, greatest as i128),
        }
    }

    /// Whether every value is a number that, truncated, an integer type can hold.
    pub fn fits(self, ty: Type) -> bool {
        let ((least, greatest), (min, max)) = (self.integers(), ty.limits());
        !self.may_be_nan() && min <= least && greatest <= max
    }

    /// Whether a NaN is among the values.
    pub fn may_be_nan(self) -> bool {
        matches!(self, Range::Float { nan: true, .. })
    }

    /// Whether a value is within the bounds.
    pub fn contains(self, value: Scalar) -> bool {
        match self {
            Range::Integer { least, greatest } => (least..=greatest).contains(&value.to_i128()),
            Range::Float { nan, .. } if value.is_nan() => nan,
            Range::Float { least, greatest, .. } => (least..=greatest).contains(&value.to_f64()),
        }
    }

    /// The least range that holds two of one kind.
    pub fn union(self, other: Range) -> Range {
        if let Range::Float { least, greatest, nan } = self {
            let (low, high) = other.floats();
            let nan = nan || other.may_be_nan();
            return Range::Float { least: least.min(low), greatest: greatest.max(high), nan };
        }
        let (a, b) = (self.integers(), other.integers());
        Range::integer((a.0.min(b.0), a.1.max(b.1)))
    }

    pub(crate) fn floats(self) -> (f64, f64) {
        match self {
            Range::Integer { least, greatest } => (least as f64, greatest as f64),
            Range::Float { least, greatest, .. } => (least, greatest),
        }
    }

    fn integer((least, greatest): (i128, i128)) -> Range {
        Range::Integer { least, greatest }
    }

    /// What exact results between two bounds become when they wrap to a type.
    fn wrapped(ty: Type, (least, greatest): (i128, i128)) -> Range {
        let start = Scalar::from_bits(ty, least as u64).to_i128();
        let end = start.saturating_add(greatest.saturating_sub(least));
        if end <= ty.limits().1 { Range::integer((start, end)) } else { Range::of_type(ty) }
    }

    /// Rounds the bounds to a float type. One that could be flushed past becomes zero.
    fn float(ty: Type, (least, greatest): (f64, f64), nan: bool) -> Range {
        let (least, greatest) = (Scalar::from_f64(ty, least), Scalar::from_f64(ty, greatest));
        let least = least.to_f64().min(least.flushed().to_f64());
        let greatest = greatest.to_f64().max(greatest.flushed().to_f64());
        Range::Float { least, greatest, nan }
    }

    /// Narrows a range to the values that are at most (or at least) some value of another.
    fn bounded_by(self, other: Range, at_most: bool) -> Range {
        fn narrow<T: PartialOrd + Copy>(own: (T, T), other: (T, T), at_most: bool) -> (T, T) {
            let within = |x: T| {
                if x < own.0 {
                    own.0
                } else if x > own.1 {
                    own.1
                } else {
                    x
                }
            };
            if at_most { (own.0, within(other.1)) } else { (within(other.0), own.1) }
        }
        match self {
            Range::Integer { .. } => {
                Range::integer(narrow(self.integers(), other.integers(), at_most))
            }
            Range::Float { nan, .. } => {
                // A denormal compares as zero when flushed, but a select hands it on unchanged.
                let (low, high) = other.floats();
                let tiny = f64::from(f32::MIN_POSITIVE);
                let loosen = |bound: f64, to: f64| if bound.abs() < tiny { to } else { bound };
                let (least, greatest) =
                    narrow(self.floats(), (loosen(low, -tiny), loosen(high, tiny)), at_most);
                Range::Float { least, greatest, nan }
            }
        }
    }
}
