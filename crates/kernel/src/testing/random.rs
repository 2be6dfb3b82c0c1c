//! Seeded random numbers that favour the values at which arithmetic goes wrong.

use crate::{Scalar, Type};

/// A generator.
#[derive(Clone, Debug)]
pub struct Random(fastrand::Rng);

impl Random {
    /// Equal seeds give equal numbers.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0.u64(..)
    }

    /// A number from 0 to `bound - 1`.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0.usize(..bound)
    }

    /// True once in `times`.
    pub fn one_in(&mut self, times: usize) -> bool {
        self.below(times) == 0
    }

    /// One of the items.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// A number from -1 to 1.
    pub fn unit(&mut self) -> f64 {
        self.bits() as i64 as f64 / i64::MAX as f64
    }

    /// An edge value, a small or a middling one, or any bits.
    pub fn scalar(&mut self, ty: Type) -> Scalar {
        match self.below(4) {
            _ if ty == Type::Bool => self.one_in(2).into(),
            0 => self.pick(edge_values(ty)),
            1 => Scalar::from_bits(ty, self.bits()),
            2 if ty.is_float() => Scalar::from_f64(ty, 4.0 * self.unit()),
            2 => Scalar::from_i128(ty, self.below(40) as i128 - 8),
            _ if ty.is_float() => {
                Scalar::from_f64(ty, self.unit() * 2_f64.powi(self.below(80) as i32 - 12))
            }
            _ => Scalar::from_bits(ty, (self.bits() as i64 >> self.below(64)) as u64),
        }
    }
}

/// Zeros, infinities, NaN, denormals, ties, and the neighbours of each type's limits.
pub fn edge_values(ty: Type) -> &'static [Scalar] {
    static VALUES: std::sync::LazyLock<Vec<Vec<Scalar>>> =
        std::sync::LazyLock::new(|| Type::ALL.iter().map(|&ty| list_edge_values(ty)).collect());
    &VALUES[ty as usize]
}

fn list_edge_values(ty: Type) -> Vec<Scalar> {
    let mut values: Vec<_> = if ty.is_float() {
        let infinity = Scalar::from_f64(ty, f64::INFINITY).bits();
        let least_normal = infinity & infinity.wrapping_neg();
        let extremes = [
            1,
            least_normal - 1,
            least_normal,
            infinity - 1,
            infinity,
            infinity | least_normal >> 1,
        ];
        let powers = [7, 8, 15, 16, 23, 31, 32, 52, 63, 64].map(|exponent| 2_f64.powi(exponent));
        (extremes.into_iter().map(|bits| Scalar::from_bits(ty, bits).to_f64()))
            .chain([
                0.0,
                0.1,
                0.5,
                1.0,
                1.5,
                2.0,
                2.5,
                3.0,
                255.5,
                2_147_483_520.0,
                2_147_483_647.5,
            ])
            .chain(powers)
            .flat_map(|x| [x, -x])
            .map(|x| Scalar::from_f64(ty, x))
            .collect()
    } else {
        ([0, 1, 3, 4, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63].into_iter())
            .flat_map(|exponent| {
                [1 << exponent, (1 << exponent) - 1, (1 << exponent) + 1, -1 << exponent]
            })
            .map(|number| Scalar::from_i128(ty, number))
            .collect()
    };
    values.sort_by_key(|value| value.bits());
    values.dedup();
    values
}
