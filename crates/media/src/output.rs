//! Writing channels to a file, piece by piece.

use crate::{
    Alpha, Cause, Description, Error, Finished, Format, PIPE, Preferences, Warning,
    atomic::Draft,
    convert::{Encoder, Misfits},
    format,
    preferences::{describe, natural_depth},
};
use kikori_kernel::{Array, Slice, Type};
use std::{
    io::{Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

/// The most samples that are encoded at once.
const BLOCK_SAMPLES: usize = 1 << 17;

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
    misfits: Misfits,
    alpha: Option<Alpha>,
    warnings: Vec<Warning>,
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
                misfits: Misfits::default(),
                alpha: None,
                warnings: Vec::new(),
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

    /// Gives it the alpha that the function did not take: the first that is not opaque, if any.
    pub fn carrying(mut self, alphas: &[Alpha]) -> Result<Output, Error> {
        (self.alpha, self.warnings) =
            Alpha::choose(alphas, &self.description).map_err(|cause| cause.of(&self.path))?;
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
            let frames = self.block.as_mut_slice().slice(0..count);
            self.encoder.encode(&pieces, frames, &mut self.misfits)?;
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
            false => format::finish(
                &mut self.draft.file,
                &self.description,
                self.quality,
                self.alpha.as_ref(),
            ),
        };
        self.warnings.extend(finished.map_err(|cause| cause.of(&self.path))?);
        let Misfits { clipped, not_numbers } = self.misfits;
        if clipped > 0 {
            self.warnings.push(Warning::Clipped(clipped));
        }
        // In an array, NaN is a value like any other.
        if not_numbers > 0 && !matches!(self.description.format, Format::Npy | Format::Raw) {
            let written = if self.description.encoding.is_scaled() { "0" } else { "NaN" };
            self.warnings.push(Warning::NotNumbers { count: not_numbers, written });
        }
        Ok(Finished { draft: self.draft, warnings: self.warnings })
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
