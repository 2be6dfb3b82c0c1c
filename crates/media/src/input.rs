//! Reading a file's channels, block by block.

use crate::{Cause, Description, Error, Format, PIPE, convert::Decoder, format};
use kikori_kernel::{Array, Slice, Type};
use std::{
    collections::{HashMap, hash_map::Entry},
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

/// The most samples in a block, over all its channels.
const BLOCK_SAMPLES: usize = 1 << 17;

/// Where a file's interleaved samples are.
pub(crate) struct Samples {
    pub bytes: Box<dyn Bytes>,
    pub start: u64,
}

pub(crate) trait Bytes: Read + Seek {}

impl<T: Read + Seek> Bytes for T {}

/// A file that is open for reading.
pub struct Input {
    path: PathBuf,
    description: Description,
    samples: Samples,
    block: Array,
    /// Which block that is.
    loaded: Option<usize>,
    decoders: HashMap<(Option<usize>, Type), Decoder>,
}

impl Input {
    /// Opens a file, or standard input. Its first bytes say what it is; if they do not, `format`
    /// does, or else its name. A raw file is taken to hold numbers of type `raw`.
    pub fn open(path: &Path, format: Option<Format>, raw: Type) -> Result<Input, Error> {
        let open = || {
            let (description, samples) =
                format::read(seekable(path)?, Format::of(path).or(format), raw)?;
            Input::new(path, description, samples)
        };
        open().map_err(|cause| cause.of(path))
    }

    fn new(path: &Path, description: Description, samples: Samples) -> Result<Input, Cause> {
        let size = description.channels * block_frames(&description).min(description.frames);
        let block = Array::zeroed(description.encoding.ty, size)?;
        let (loaded, decoders) = Default::default();
        Ok(Input { path: path.into(), description, samples, block, loaded, decoders })
    }

    /// Makes channels of an array's [last axis](Description::last_axis), if it has one.
    pub fn split(self) -> Result<Input, Error> {
        let Some(channels @ 1..) = self.description.last_axis() else { return Ok(self) };
        let frames = self.length(None) / channels;
        Input::new(&self.path, Description { channels, frames, ..self.description }, self.samples)
            .map_err(|cause| cause.of(&self.path))
    }

    /// The file, as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What it holds.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The number of blocks that it is read in.
    pub fn blocks(&self) -> usize {
        self.description.frames.div_ceil(block_frames(&self.description))
    }

    /// One channel of one block, or for `None` all of them interleaved, as numbers of a type. Floats
    /// are scaled as the file's [`Scale`](crate::Scale) says.
    pub fn read(
        &mut self,
        block: usize,
        channel: impl Into<Option<usize>>,
        ty: Type,
    ) -> Result<Slice<'_>, Error> {
        let channel = channel.into();
        let Description { channels, frames, encoding, .. } = self.description;
        let capacity = block_frames(&self.description).min(frames);
        let first = (block * capacity).min(frames);
        let count = channels * capacity.min(frames - first);
        let located = |cause: Cause| cause.of(&self.path);
        if self.loaded.replace(block) != Some(block) {
            let place = self.samples.start + (first * channels * encoding.bytes()) as u64;
            load(&mut *self.samples.bytes, place, count, encoding, &mut self.block)
                .map_err(|it| located(it.into()))?;
        }
        let (stride, each) = if channel.is_some() { (channels, 1) } else { (1, channels) };
        let decoder = match self.decoders.entry((channel, ty)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                Decoder::new(encoding, channel.unwrap_or(0), stride, ty, capacity * each)
                    .map_err(located)?,
            ),
        };
        decoder.decode(self.block.as_slice().slice(0..count), first * each).map_err(located)
    }

    /// The number of samples in one channel, or for `None` in all.
    pub fn length(&self, channel: Option<usize>) -> usize {
        self.description.frames * channel.map_or(self.description.channels, |_| 1)
    }

    /// [`Input::read`], of every block.
    pub fn read_all(
        &mut self,
        channel: impl Into<Option<usize>>,
        ty: Type,
    ) -> Result<Array, Error> {
        let channel = channel.into();
        let mut all =
            Array::zeroed(ty, self.length(channel)).map_err(|it| Cause::from(it).of(&self.path))?;
        let mut filled = 0;
        for block in 0..self.blocks() {
            let piece = self.read(block, channel, ty)?;
            all.as_mut_slice().slice(filled..filled + piece.len()).copy_from(piece);
            filled += piece.len();
        }
        Ok(all)
    }
}

fn block_frames(description: &Description) -> usize {
    (BLOCK_SAMPLES / description.channels.next_power_of_two()).max(1)
}

/// A pipe is copied to a file with no name, so that its length is known and it can be read twice.
fn seekable(path: &Path) -> io::Result<File> {
    let mut pipe: Box<dyn Read> = match path == Path::new(PIPE) {
        true => Box::new(io::stdin().lock()),
        false => match File::open(path)? {
            file if file.metadata()?.is_file() => return Ok(file),
            other => Box::new(other),
        },
    };
    let mut copy = tempfile::tempfile()?;
    io::copy(&mut pipe, &mut copy)?;
    copy.rewind()?;
    Ok(copy)
}

/// Reads `count` samples into the start of `block`, as numbers of this machine.
fn load(
    bytes: &mut dyn Bytes,
    place: u64,
    count: usize,
    encoding: crate::Encoding,
    block: &mut Array,
) -> io::Result<()> {
    let memory = block.as_mut_slice().slice(0..count).into_bytes().unwrap_or_default();
    let stored = &mut memory[..count * encoding.bytes()];
    bytes.seek(SeekFrom::Start(place))?;
    bytes.read_exact(stored)?;
    if encoding.big_endian != cfg!(target_endian = "big") {
        stored.chunks_exact_mut(encoding.bytes()).for_each(<[u8]>::reverse);
    }
    if encoding.bits == 24 {
        // From the end, so that no sample is overwritten before it has moved.
        for n in (0..count).rev() {
            let sample =
                i32::from_le_bytes([0, memory[3 * n], memory[3 * n + 1], memory[3 * n + 2]]) >> 8;
            memory[4 * n..4 * n + 4].copy_from_slice(&sample.to_ne_bytes());
        }
    }
    Ok(())
}
