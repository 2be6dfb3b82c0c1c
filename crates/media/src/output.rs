//! Writing channels to a file, piece by piece.

use crate::{
    Cause, Content, Description, Encoding, Error, Finished, Format, PIPE, Scale, atomic::Draft,
    convert::Encoder, format,
};
use kikori_kernel::{Array, Slice, Type};
use std::{
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

/// The most samples that are encoded at once.
const BLOCK_SAMPLES: usize = 1 << 17;

/// The rate of a sound that neither an input nor the user gives one.
const USUAL_RATE: u32 = 44_100;

/// What the user has said about outputs. The rest follows the inputs.
#[derive(Clone, Debug, Default)]
pub struct Preferences {
    /// The format of one whose name does not say.
    pub format: Option<Format>,
    /// A sound's samples a second.
    pub rate: Option<u32>,
    /// The bits in a sample of a sound or a picture, and whether it is a float.
    pub depth: Option<(u32, bool)>,
    /// A picture's width and height.
    pub size: Option<(u32, u32)>,
    /// A JPEG's quality, from 1 to 100.
    pub quality: u8,
    /// Whether the function was given the stored integers, so that its own are at their depth.
    pub from_integers: bool,
}

/// A file that is being written.
pub struct Output {
    path: PathBuf,
    description: Description,
    quality: u8,
    draft: Draft,
    encoder: Encoder,
    /// The depth of the integers that it is given.
    integer_bits: u32,
    /// What each channel has been given beyond the others.
    waiting: Vec<Queue>,
    block: Array,
    clipped: u64,
}

struct Queue {
    elements: Array,
    filled: usize,
}

impl Output {
    /// Starts a file with a channel for each of these types. It takes after the first of the
    /// `inputs` that is of its kind.
    pub fn create(
        path: &Path,
        channels: &[Type],
        inputs: &[&Description],
        preferences: &Preferences,
    ) -> Result<Output, Error> {
        let create = || {
            let piped =
                inputs.first().map(|input| input.format).filter(|_| path == Path::new(PIPE));
            let format =
                Format::of(path).or(preferences.format).or(piped).ok_or(Cause::Unwritable)?;
            let description = describe(format, channels, inputs, preferences)?;
            let usual = if format == Format::Wav { 32 } else { 8 };
            let integer_bits = natural_depth(format, channels[0], inputs, preferences)
                .map_or(usual, |(bits, _)| bits);
            let mut draft = Draft::new(path)?;
            draft.file.seek(SeekFrom::Start(format::header_size(&description) as u64))?;
            let queue = |&ty| Ok(Queue { elements: Array::zeroed(ty, 0)?, filled: 0 });
            Ok(Output {
                path: path.into(),
                encoder: Encoder::new(description.encoding, channels, integer_bits)?,
                integer_bits,
                block: Array::zeroed(description.encoding.ty, BLOCK_SAMPLES.max(channels.len()))?,
                waiting: channels.iter().map(queue).collect::<Result<_, Cause>>()?,
                description,
                quality: preferences.quality,
                draft,
                clipped: 0,
            })
        };
        create().map_err(|cause: Cause| cause.of(path))
    }

    /// Makes channel 0 stand for all the channels, interleaved.
    pub fn interleaved(mut self) -> Result<Output, Error> {
        self.waiting.truncate(1);
        let encoder = Encoder::new(
            self.description.encoding,
            &[self.waiting[0].elements.ty()],
            self.integer_bits,
        );
        self.encoder = encoder.map_err(|cause| cause.of(&self.path))?;
        Ok(self)
    }

    /// How many elements of each queue make a frame.
    fn share(&self) -> usize {
        self.description.channels / self.waiting.len()
    }

    /// What it holds so far.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// Adds to the end of a channel, which will have `length` elements in all.
    pub fn write(&mut self, channel: usize, elements: Slice, length: usize) -> Result<(), Error> {
        format::check_size(&Description {
            frames: length / self.share(),
            ..self.description.clone()
        })
        .and_then(|()| self.waiting[channel].push(elements))
        .and_then(|()| self.flush())
        .map_err(|cause| cause.of(&self.path))
    }

    /// Writes the frames that every channel has reached.
    fn flush(&mut self) -> Result<(), Cause> {
        let share = self.share();
        let ready = self.waiting.iter().map(|queue| queue.filled / share).min().unwrap_or(0);
        let (channels, encoding) = (self.description.channels, self.description.encoding);
        let most = self.block.len() / channels;
        for first in (0..ready).step_by(most) {
            let range = first..ready.min(first + most);
            let pieces: Vec<_> = self
                .waiting
                .iter()
                .map(|it| it.elements.as_slice().slice(range.start * share..range.end * share))
                .collect();
            let count = range.len() * channels;
            self.clipped +=
                self.encoder.encode(&pieces, self.block.as_mut_slice().slice(0..count))?;
            if encoding.bits == 24 {
                let bytes = self.block.as_mut_slice().into_bytes().unwrap_or_default();
                (0..count).for_each(|n| bytes.copy_within(4 * n..4 * n + 3, 3 * n));
            }
            self.draft
                .file
                .write_all(&self.block.as_slice().bytes()[..count * encoding.bytes()])?;
            self.description.frames += range.len();
        }
        self.waiting.iter_mut().try_for_each(|queue| queue.pop(ready * share))
    }

    /// Completes the file, without yet replacing the old one.
    pub fn finish(mut self) -> Result<Finished, Error> {
        let finished = match self.waiting.iter().any(|queue| queue.filled > 0) {
            true => Err(Cause::Ragged),
            false => format::finish(&mut self.draft.file, &self.description, self.quality),
        };
        finished.map_err(|cause| cause.of(&self.path))?;
        Ok(Finished { draft: self.draft, clipped: self.clipped })
    }
}

impl Queue {
    fn push(&mut self, elements: Slice) -> Result<(), Cause> {
        let end = self.filled + elements.len();
        if end > self.elements.len() {
            let mut larger = Array::zeroed(elements.ty(), end.max(2 * self.filled))?;
            larger
                .as_mut_slice()
                .slice(0..self.filled)
                .copy_from(self.elements.as_slice().slice(0..self.filled));
            self.elements = larger;
        }
        self.elements.as_mut_slice().slice(self.filled..end).copy_from(elements);
        self.filled = end;
        Ok(())
    }

    fn pop(&mut self, count: usize) -> Result<(), Cause> {
        if (1..self.filled).contains(&count) {
            self.elements = Array::copy_of(self.elements.as_slice().slice(count..self.filled))?;
        }
        self.filled -= count;
        Ok(())
    }
}

/// The depth that results of a type are at: a narrow integer's own, unless it was made from stored
/// integers, and otherwise that of an input of the format's kind.
fn natural_depth(
    format: Format,
    ty: Type,
    inputs: &[&Description],
    preferences: &Preferences,
) -> Option<(u32, bool)> {
    let own = (ty.is_integer() && ty.bytes() <= 2).then(|| (ty.bits(), false));
    let model = inputs.iter().find(|input| input.format.is_same_kind(format));
    let lossless = model.filter(|it| !matches!(it.content, Content::Sound { lossy: true, .. }));
    let inherited = lossless.map(|it| (it.encoding.bits, it.encoding.ty.is_float()));
    let holds = |&(bits, float): &(u32, bool)| {
        !float && bits <= ty.bits() && (own.is_none() || preferences.from_integers)
    };
    inherited.filter(|depth| !ty.is_integer() || holds(depth)).or(own)
}

/// What a new file holds: what the user says, else what an input of its kind holds, else the usual.
fn describe(
    format: Format,
    channels: &[Type],
    inputs: &[&Description],
    preferences: &Preferences,
) -> Result<Description, Cause> {
    format.check_channels(channels.len())?;
    let model = inputs.iter().find(|input| input.format.is_same_kind(format));
    let ty = channels[0];
    let depth = preferences.depth.or(natural_depth(format, ty, inputs, preferences));
    let content = model.map(|model| &model.content);
    let (encoding, content) = match format {
        Format::Wav => {
            let (rate, speakers) = match (content, model) {
                (Some(&Content::Sound { rate, speakers, .. }), Some(model)) => {
                    (rate, if model.channels == channels.len() { speakers } else { 0 })
                }
                _ => (USUAL_RATE, 0),
            };
            let encoding = match depth.unwrap_or((if ty.is_integer() { 32 } else { 16 }, false)) {
                (bits, true) => {
                    Encoding::new(if bits == 64 { Type::F64 } else { Type::F32 }, Scale::Sound)
                }
                (bits, false) => Encoding::pcm(bits),
            };
            (
                encoding,
                Content::Sound { rate: preferences.rate.unwrap_or(rate), speakers, lossy: false },
            )
        }
        Format::Png | Format::Jpeg => {
            let (size, profile) = match (content, model) {
                (Some(Content::Picture { width, height, profile }), Some(model)) => (
                    Some((*width, *height)),
                    profile.clone().filter(|_| (model.channels < 3) == (channels.len() < 3)),
                ),
                _ => (None, None),
            };
            let (width, height) = preferences.size.or(size).ok_or_else(|| {
                Cause::Shape(
                    "no input is a picture, so give its width and height with --size".into(),
                )
            })?;
            let ty = match depth {
                Some((16, false)) if format == Format::Png => Type::U16,
                _ if preferences.depth.is_none_or(|depth| depth == (8, false)) => Type::U8,
                _ => {
                    return Err(Cause::Shape(
                        "the depth of a PNG is 8 or 16, and that of a JPEG 8".into(),
                    ));
                }
            };
            (Encoding::new(ty, Scale::Pixel), Content::Picture { width, height, profile })
        }
        Format::Obj => {
            let single = channels.iter().all(|&ty| ty == Type::F32);
            let mesh = content.cloned().unwrap_or_else(|| Content::Mesh(Default::default()));
            (Encoding::new(if single { Type::F32 } else { Type::F64 }, Scale::Plain), mesh)
        }
        Format::Npy | Format::Raw => (
            Encoding::new(ty, Scale::Plain),
            content.cloned().unwrap_or(Content::Array { shape: vec![0] }),
        ),
    };
    Ok(Description { format, channels: channels.len(), frames: 0, encoding, content })
}
