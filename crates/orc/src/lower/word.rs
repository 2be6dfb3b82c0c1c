//! The contents of a variable, as the places that its bytes come from.
//!
//! ORC cuts and joins values of every size. Doing that here, on descriptions, means that a lane
//! which is joined and cut again never leaves its own value.

use kikori_kernel::{Binary, Builder, Scalar, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Byte {
    Constant(u8),
    /// Counted from the least significant.
    Of(Value, u8),
}

/// Up to eight bytes, least significant first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Word {
    bytes: [Byte; 8],
    size: usize,
}

/// The unsigned integer type of a size that an ORC variable can have.
pub(crate) fn unsigned(size: usize) -> Type {
    Type::integer(false, size).expect("sizes are checked when variables are declared")
}

/// The same bits as another type of the same size.
pub(super) fn reinterpret(builder: &mut Builder, ty: Type, value: Value) -> Value {
    if ty.is_float() || builder.ty(value).is_float() {
        builder.bitcast(ty, value)
    } else {
        builder.convert(ty, value)
    }
}

impl Word {
    pub const EMPTY: Word = Word { bytes: [Byte::Constant(0); 8], size: 0 };

    pub fn constant(bits: u64, size: usize) -> Word {
        Word { bytes: bits.to_le_bytes().map(Byte::Constant), size: 8 }.part(0, size)
    }

    pub fn of(builder: &Builder, value: Value) -> Word {
        let size = builder.ty(value).bytes();
        match builder.kernel().constant(value) {
            Some(scalar) => Word::constant(scalar.bits(), size),
            None => Word::collect((0..size as u8).map(|at| Byte::Of(value, at))),
        }
    }

    fn collect(bytes: impl IntoIterator<Item = Byte>) -> Word {
        let mut word = Word::EMPTY;
        for byte in bytes {
            word.bytes[word.size] = byte;
            word.size += 1;
        }
        word
    }

    fn iter(&self) -> impl Iterator<Item = Byte> {
        self.bytes[..self.size].iter().copied()
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The part at this position, when the word is cut into parts of `size` bytes.
    pub fn part(&self, position: usize, size: usize) -> Word {
        Word::collect(self.iter().skip(position * size).take(size))
    }

    /// Cut short, or filled with zeros.
    pub fn resize(&self, size: usize) -> Word {
        Word::collect(self.bytes[..size].iter().copied())
    }

    pub fn pick(&self, positions: &[u8]) -> Word {
        Word::collect(positions.iter().map(|&at| self.bytes[usize::from(at)]))
    }

    /// This word with another above it.
    pub fn then(&self, high: Word) -> Word {
        Word::collect(self.iter().chain(high.iter()))
    }

    /// The size of the widest value that it takes a byte from; 0 for a constant.
    pub fn grain(&self, builder: &Builder) -> usize {
        let size = |byte| match byte {
            Byte::Constant(_) => 0,
            Byte::Of(value, _) => builder.ty(value).bytes(),
        };
        self.iter().map(size).max().unwrap_or(0)
    }

    /// The word as one value, of a type of its size.
    pub fn value(&self, builder: &mut Builder, ty: Type) -> Value {
        if let Byte::Of(whole, 0) = self.bytes[0]
            && Word::of(builder, whole) == *self
        {
            return reinterpret(builder, ty, whole);
        }
        let continues = |low: &Byte, high: &Byte| match (*low, *high) {
            (Byte::Of(a, i), Byte::Of(b, j)) => a == b && i + 1 == j,
            _ => false,
        };
        let (mut constant, mut joined, mut at) = (0, None, 0);
        for run in self.bytes[..self.size].chunk_by(continues) {
            match run[0] {
                Byte::Constant(byte) => constant |= u64::from(byte) << (8 * at),
                Byte::Of(source, from) => {
                    let placed = self.place(builder, source, from.into(), run.len(), at);
                    joined = Some(joined.map_or(placed, |lower| builder.or(lower, placed)));
                }
            }
            at += run.len();
        }
        let Some(mut bits) = joined else {
            return builder.constant(Scalar::from_bits(ty, constant));
        };
        if constant != 0 {
            bits = builder.binary_with(Binary::Or, bits, constant.into());
        }
        reinterpret(builder, ty, bits)
    }

    /// Moves `count` bytes of a value from one position to another, with zeros around them.
    fn place(
        &self,
        builder: &mut Builder,
        source: Value,
        from: usize,
        count: usize,
        to: usize,
    ) -> Value {
        let source_size = builder.ty(source).bytes();
        let mut bits = reinterpret(builder, unsigned(source_size), source);
        if from > 0 {
            bits = builder.binary_with(Binary::Shr, bits, 8 * from as i128);
        }
        bits = builder.convert(unsigned(self.size), bits);
        if from + count < source_size && to + count < self.size {
            bits = builder.binary_with(Binary::And, bits, (1 << (8 * count)) - 1);
        }
        if to > 0 {
            bits = builder.binary_with(Binary::Shl, bits, 8 * to as i128);
        }
        bits
    }
}
