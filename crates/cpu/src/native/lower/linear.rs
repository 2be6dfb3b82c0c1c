//! Sums of small integers times constants, such as the rows of a colour matrix, computed two terms
//! to an instruction.

use super::Lowering;
use super::bytes::{Origin, View};
use super::values::Parts;
use crate::native::isa::Selection;
use kikori_kernel::{Binary, Node, Op, Scalar, Type, Value};
use smallvec::{SmallVec, smallvec};

/// How many operations deep a sum is followed.
const DEPTH: usize = 6;

/// What a value is, but for multiples of 2 to the power of its type's width.
#[derive(Default)]
struct Linear {
    terms: SmallVec<[(Value, i128); 4]>,
    constant: i128,
}

impl Linear {
    fn add(mut self, factor: i128, other: Linear) -> Linear {
        self.constant = self.constant.wrapping_add(factor.wrapping_mul(other.constant));
        for (value, coefficient) in other.terms {
            match self.terms.iter_mut().find(|(known, _)| *known == value) {
                Some((_, sum)) => *sum = sum.wrapping_add(factor.wrapping_mul(coefficient)),
                None => self.terms.push((value, factor.wrapping_mul(coefficient))),
            }
        }
        self
    }

    fn has_small_coefficients(&self) -> bool {
        self.terms.iter().all(|&(_, coefficient)| i16::try_from(coefficient).is_ok())
    }
}

impl Lowering<'_> {
    fn linear(&self, value: Value, depth: usize) -> Linear {
        let (kernel, itself) = (self.kernel, Linear { terms: smallvec![(value, 1)], constant: 0 });
        let of = |operand| self.linear(operand, depth - 1);
        let number = |operand| {
            kernel
                .constant(operand)
                .map(|scalar| scalar.convert(kernel.ty(operand).signed()).to_i128())
        };
        match *kernel.node(value) {
            Node::Op(Op::Const(_)) => {
                Linear { terms: smallvec![], constant: number(value).unwrap_or(0) }
            }
            _ if depth == 0 || self.scalar[value.index()] => itself,
            Node::Op(Op::Binary(Binary::Add, a, b)) => of(a).add(1, of(b)),
            Node::Op(Op::Binary(Binary::Sub, a, b)) => of(a).add(-1, of(b)),
            Node::Op(Op::Binary(op, a, b)) => match (op, number(b)) {
                (Binary::Mul, Some(factor)) => Linear::default().add(factor, of(a)),
                (Binary::Shl, Some(count @ 0..16)) => Linear::default().add(1 << count, of(a)),
                _ => itself,
            },
            Node::Op(Op::Convert(a))
                if kernel.ty(a).is_integer()
                    && kernel.ty(a).bytes() <= kernel.ty(value).bytes() =>
            {
                let same = kernel.ty(a).bytes() == kernel.ty(value).bytes();
                let inner = self.linear(a, depth);
                if same { inner } else { self.unwrapped(inner, kernel.ty(a)).unwrap_or(itself) }
            }
            _ => itself,
        }
    }

    /// The form that is exactly a value of a type, if it always wraps the same number of times.
    fn unwrapped(&self, mut form: Linear, ty: Type) -> Option<Linear> {
        let (mut least, mut span) = (form.constant, 0);
        for &(value, coefficient) in form.has_small_coefficients().then_some(&form.terms)? {
            let (low, high) = self.job.bounds(value);
            least = least.wrapping_add((low * coefficient).min(high * coefficient));
            span += (high - low) * coefficient.abs();
        }
        let wrapped = Scalar::from_bits(ty, least as u64).to_i128();
        form.constant = form.constant.wrapping_add(wrapped.wrapping_sub(least));
        (wrapped + span <= ty.limits().1).then_some(form)
    }

    /// The bytes of a term as a signed 16-bit lane, if it is one.
    fn word(&self, value: Value) -> Option<[Origin; 2]> {
        let view = self.view_of(value);
        let extends = self.kernel.ty(value).bytes() > 1 || self.job.bounds(value).0 >= 0;
        (extends && self.fits(value, Type::I16) && !self.scalar[value.index()])
            .then_some([view[0], view[1]])
    }

    /// Computes a 32-bit sum from pairs of its terms, where the instruction set gains by that. The
    /// partial sums that it passes over are removed later, as unused.
    pub(super) fn dot_product(&mut self, value: Value) -> Option<Parts> {
        let is_sum =
            matches!(self.kernel.node(value), Node::Op(Op::Binary(Binary::Add | Binary::Sub, ..)));
        let is_word = matches!(self.kernel.ty(value), Type::I32 | Type::U32);
        let sees_all = !self.kernel.has_cycle() && !self.step.shallow;
        if !(is_sum && is_word && sees_all && self.code.multiplies_pairs()) {
            return None;
        }
        let mut form = self.linear(value, DEPTH);
        let multiplies = form.terms.iter().any(|(_, coefficient)| coefficient.unsigned_abs() > 1);
        if form.terms.len() < 2 || !multiplies || !form.has_small_coefficients() {
            return None;
        }
        form.terms.sort_unstable();
        if form.terms.len() % 2 == 1 {
            // The first term is the likeliest to be paired with the last in another sum too.
            form.terms.insert(form.terms.len() - 1, (form.terms[0].0, 0));
        }
        let words =
            form.terms.iter().map(|&(term, _)| self.word(term)).collect::<Option<Vec<_>>>()?;
        let mut sum = (form.constant as u32 != 0).then(|| self.splat(4, form.constant as u64));
        for (words, terms) in words.chunks(2).zip(form.terms.chunks(2)) {
            let view: View =
                [words[0][0], words[0][1], words[1][0], words[1][1], None, None, None, None];
            let pairs = self.materialise(&view, 4);
            let coefficients =
                self.splat(4, u64::from(terms[0].1 as u16) | u64::from(terms[1].1 as u16) << 16);
            let products = self.lanewise([&pairs, &coefficients], |code, [a, b]| {
                code.sharing(|code| code.multiply_pairs(a, b))
            });
            sum = Some(match sum {
                Some(sum) => self.lanewise([&sum, &products], |code, [a, b]| {
                    code.binary(Binary::Add, Type::U32, a, b)
                }),
                None => products,
            });
        }
        sum
    }
}
