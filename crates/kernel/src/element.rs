//! The Rust types that are the types of lanes.

use crate::Type;

mod sealed {
    pub trait Sealed {
        /// The bits, of which those above the type's width mean nothing.
        fn representation(self) -> u64;
        fn from_representation(bits: u64) -> Self;
    }
}

/// A Rust type that has the size and the meaning of a [`Type`].
pub trait Element:
    sealed::Sealed + Copy + Default + PartialOrd + std::fmt::Debug + Send + Sync + 'static
{
    /// The type of lanes that it stands for.
    const TYPE: Type;
}

macro_rules! element {
    ($rust:ty, $ty:ident, $to:expr, $from:expr) => {
        impl Element for $rust {
            const TYPE: Type = Type::$ty;
        }

        impl sealed::Sealed for $rust {
            #[inline]
            fn representation(self) -> u64 {
                $to(self)
            }

            #[inline]
            fn from_representation(bits: u64) -> Self {
                $from(bits)
            }
        }
    };
    ($($rust:ty: $ty:ident),*) => {
        $(element!($rust, $ty, |number| number as u64, |bits| bits as $rust);)*
    };
}

element!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);
element!(bool, Bool, u64::from, |bits| bits != 0);
element!(f32, F32, |x| f32::to_bits(x).into(), |bits| f32::from_bits(bits as u32));
element!(f64, F64, f64::to_bits, f64::from_bits);
