//! NumPy's element types, and its rules for mixing them.

use kikori_kernel::Type;
use std::fmt;

/// The families of types, in the order in which [`Casting::SameKind`] allows casts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    Unsigned,
    Signed,
    Float,
    Complex,
}

macro_rules! dtypes {
    ($($variant:ident $name:literal $kind:ident $lane:ident,)*) => {
        /// The type of an array's elements.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Dtype {
            $($variant,)*
        }

        impl Dtype {
            /// Every type. Each comes before those to which it can be cast safely.
            pub const ALL: [Dtype; 14] = [$(Dtype::$variant),*];

            /// NumPy's name for it.
            pub const fn name(self) -> &'static str {
                match self { $(Dtype::$variant => $name,)* }
            }

            /// Its family.
            #[inline]
            pub const fn kind(self) -> Kind {
                match self { $(Dtype::$variant => Kind::$kind,)* }
            }

            /// What holds an element, or each part of a complex one, in memory.
            #[inline]
            pub const fn stored(self) -> Type {
                match self { $(Dtype::$variant => Type::$lane,)* }
            }
        }
    };
}

dtypes! {
    Bool "bool" Bool Bool,
    I8 "int8" Signed I8,
    U8 "uint8" Unsigned U8,
    I16 "int16" Signed I16,
    U16 "uint16" Unsigned U16,
    I32 "int32" Signed I32,
    U32 "uint32" Unsigned U32,
    I64 "int64" Signed I64,
    U64 "uint64" Unsigned U64,
    F16 "float16" Float U16,
    F32 "float32" Float F32,
    F64 "float64" Float F64,
    C64 "complex64" Complex F32,
    C128 "complex128" Complex F64,
}

/// Which casts a result may undergo on its way into an array of another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Casting {
    /// None.
    No,
    /// Those that NumPy counts as keeping every value.
    Safe,
    /// Also those within a [`Kind`], and to a later one.
    SameKind,
    /// Any.
    Unsafe,
}

impl Dtype {
    /// The type whose elements are those of a kernel's type.
    #[inline]
    pub fn of(lane: Type) -> Dtype {
        Self::ALL.into_iter().find(|it| it.stored() == lane).expect("every lane has a type")
    }

    /// The kernel's type with the same elements, if it has one.
    #[inline]
    pub fn as_lane(self) -> Option<Type> {
        (self != Dtype::F16 && !self.is_complex()).then_some(self.stored())
    }

    /// What a kernel computes in. As in NumPy, `float16` is computed in `float32` and rounded.
    pub(crate) fn lane(self) -> Type {
        if self == Dtype::F16 { Type::F32 } else { self.stored() }
    }

    /// How many numbers make an element.
    #[inline]
    pub const fn parts(self) -> usize {
        if self.is_complex() { 2 } else { 1 }
    }

    /// The size of an element.
    #[inline]
    pub const fn bytes(self) -> usize {
        self.parts() * self.stored().bytes()
    }

    #[inline]
    pub(crate) const fn is_complex(self) -> bool {
        matches!(self.kind(), Kind::Complex)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.kind(), Kind::Signed | Kind::Unsigned)
    }

    pub(crate) fn is_inexact(self) -> bool {
        self.kind() >= Kind::Float
    }

    /// The type of its real part.
    pub(crate) fn real(self) -> Dtype {
        if self.is_complex() { Dtype::of(self.stored()) } else { self }
    }

    /// Whether a rule lets it be cast to another type.
    pub fn casts_to(self, other: Dtype, casting: Casting) -> bool {
        let (from, to) = (self.stored().bytes(), other.stored().bytes());
        match casting {
            Casting::No => self == other,
            Casting::SameKind => self.kind() <= other.kind(),
            Casting::Unsafe => true,
            Casting::Safe if self.kind() > other.kind() => false,
            Casting::Safe if self == Dtype::Bool => true,
            Casting::Safe if self.kind() == other.kind() || self.is_inexact() => from <= to,
            // NumPy deems `float64` enough for any integer.
            Casting::Safe => from < to || (other.is_inexact() && to == 8),
        }
    }

    /// The first type that holds the values of both.
    pub(crate) fn promote(self, other: Dtype) -> Dtype {
        let holds = |to| self.casts_to(to, Casting::Safe) && other.casts_to(to, Casting::Safe);
        Self::ALL.into_iter().find(|&to| holds(to)).unwrap_or(Dtype::C128)
    }

    /// The type in which a function of floats takes it.
    pub(crate) fn inexact(self) -> Dtype {
        self.promote(Dtype::F16)
    }

    /// The type in which it meets a Python number whose own type would be `weak`: only the
    /// number's kind counts.
    pub(crate) fn beside_number(self, weak: Dtype) -> Dtype {
        match (self.kind(), weak.kind()) {
            (Kind::Float, Kind::Complex) => self.promote(Dtype::C64),
            (Kind::Unsigned, Kind::Signed) => self,
            (own, other) if own >= other => self,
            _ => weak,
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
