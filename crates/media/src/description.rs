//! What a file holds, apart from its samples.

use crate::{Format, format::obj::Mesh};
use kikori_kernel::Type;
use std::{fmt, sync::Arc};

/// What a file holds, apart from its samples.
#[derive(Clone, Debug)]
pub struct Description {
    /// The format that holds such content, if the file's own cannot be written.
    pub format: Format,
    /// Left and right; red, green and blue; x, y and z.
    pub channels: usize,
    /// The number of samples in each channel.
    pub frames: usize,
    /// How a sample is stored.
    pub encoding: Encoding,
    /// What the samples are of.
    pub content: Content,
}

impl Description {
    /// Whether its last channel is a picture's opacity.
    pub fn has_alpha(&self) -> bool {
        matches!(self.content, Content::Picture { .. }) && self.channels.is_multiple_of(2)
    }

    /// The length of an array's last axis, if it has others.
    pub fn last_axis(&self) -> Option<usize> {
        let Content::Array { shape } = &self.content else { return None };
        shape.get(1..)?.last().and_then(|&side| side.try_into().ok())
    }

    /// The sides of one channel, outermost first.
    pub fn shape(&self) -> Vec<u64> {
        match &self.content {
            Content::Picture { width, height, .. } => vec![(*height).into(), (*width).into()],
            Content::Array { shape } => {
                shape[..shape.len() - usize::from(self.channels > 1)].into()
            }
            _ => vec![self.frames as u64],
        }
    }
}

/// What samples are of, with what an output keeps from its input.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Content {
    /// `speakers` is WAV's mask of the channels' positions, or 0. A `lossy` sound has no depth
    /// of its own.
    Sound {
        rate: u32,
        speakers: u32,
        lossy: bool,
    },
    /// `profile` is its ICC colour profile.
    Picture {
        width: u32,
        height: u32,
        profile: Option<Vec<u8>>,
    },
    Mesh(Arc<Mesh>),
    /// With several channels, they are its last axis.
    Array {
        shape: Vec<u64>,
    },
}

/// How a sample is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// The type that holds it.
    pub ty: Type,
    /// Its size in the file: 24 for the one case that is not the type's.
    pub bits: u32,
    /// What it stands for.
    pub scale: Scale,
    /// Whether its high byte comes first.
    pub big_endian: bool,
}

/// What a stored integer stands for, to a function of floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    /// Itself.
    Plain,
    /// A level in [-1, 1).
    Sound,
    /// An intensity in [0, 1].
    Pixel,
}

impl Encoding {
    pub(crate) fn new(ty: Type, scale: Scale) -> Self {
        Self { ty, bits: 8 * ty.bytes() as u32, scale, big_endian: false }
    }

    /// WAV's integers of a depth: unsigned at 8 bits, signed above.
    pub(crate) fn pcm(bits: u32) -> Self {
        let ty = match bits {
            ..=8 => Type::U8,
            9..=16 => Type::I16,
            _ => Type::I32,
        };
        Self { bits: bits.clamp(1, 32).next_multiple_of(8), ..Self::new(ty, Scale::Sound) }
    }

    pub(crate) fn bytes(self) -> usize {
        self.bits as usize / 8
    }

    /// Whether the integers are fractions of a full scale.
    pub fn is_scaled(self) -> bool {
        self.scale != Scale::Plain && self.ty.is_integer()
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}-bit {} samples",
            self.bits,
            if self.ty.is_float() { "float" } else { "integer" }
        )
    }
}
