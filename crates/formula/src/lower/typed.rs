//! A value of one of NumPy's types, as one or two terms.

use super::{complex::Complex, half};
use crate::Dtype;
use kikori_kernel::Term;

#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub dtype: Dtype,
    pub re: Term<'a>,
    im: Option<Term<'a>>,
}

impl<'a> Typed<'a> {
    /// A term of any type, converted.
    pub fn real(dtype: Dtype, term: Term<'a>) -> Self {
        let re = if dtype == Dtype::F16 { half::round(term) } else { term.convert(dtype.lane()) };
        Self { dtype, re, im: dtype.is_complex().then(|| re.like(0)) }
    }

    /// Two terms of any type, converted to the parts of a complex one.
    pub fn complex(dtype: Dtype, re: Term<'a>, im: Term<'a>) -> Self {
        Self { dtype, re: re.convert(dtype.lane()), im: Some(im.convert(dtype.lane())) }
    }

    pub fn truth(term: Term<'a>) -> Self {
        Self::real(Dtype::Bool, term)
    }

    /// From each part as memory holds it.
    pub fn from_stored(dtype: Dtype, part: impl Fn(usize) -> Term<'a>) -> Self {
        let re = if dtype == Dtype::F16 { half::decode(part(0)) } else { part(0) };
        Self { dtype, re, im: dtype.is_complex().then(|| part(1)) }
    }

    /// Each part as memory holds it.
    pub fn stored(self) -> impl Iterator<Item = Term<'a>> {
        self.parts().map(move |it| if self.dtype == Dtype::F16 { half::encode(it) } else { it })
    }

    pub fn parts(self) -> impl Iterator<Item = Term<'a>> {
        std::iter::once(self.re).chain(self.im)
    }

    pub fn as_complex(self) -> Complex<'a> {
        Complex { re: self.re, im: self.im.unwrap_or_else(|| self.re.like(0)) }
    }

    /// Applies to each part a function that needs no rounding.
    pub fn map(self, function: impl Fn(Term<'a>) -> Term<'a>) -> Self {
        Self { dtype: self.dtype, re: function(self.re), im: self.im.map(function) }
    }

    /// Whether a condition holds of some part.
    pub fn any(self, condition: impl Fn(Term<'a>) -> Term<'a>) -> Term<'a> {
        self.im.map_or_else(|| condition(self.re), |im| condition(self.re) | condition(im))
    }

    pub fn is_nan(self) -> Term<'a> {
        self.any(|part| part.differs(part))
    }

    /// This value where a condition holds, and elsewhere another of its type.
    pub fn when(self, condition: Term<'a>, other: Self) -> Self {
        let im = self.im.zip(other.im).map(|(a, b)| condition.select(a, b));
        Self { dtype: self.dtype, re: condition.select(self.re, other.re), im }
    }

    pub fn cast(self, dtype: Dtype) -> Self {
        match self.im {
            _ if dtype == self.dtype => self,
            _ if dtype == Dtype::Bool => Self::truth(self.any(|part| part.differs(0))),
            Some(im) if dtype.is_complex() => Self::complex(dtype, self.re, im),
            _ => Self::real(dtype, self.re),
        }
    }
}
