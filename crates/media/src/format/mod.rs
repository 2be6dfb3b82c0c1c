//! The file formats: telling them apart, and what each does around its samples.

mod npy;
pub(crate) mod obj;
mod picture;
mod sound;
mod wav;

use crate::{Alpha, Cause, Content, Description, Encoding, Scale, Warning, input::Samples};
use kikori_kernel::Type;
use std::{
    fs::File,
    io::{BufWriter, Read, Seek, Write},
    path::Path,
    str::FromStr,
};

/// The most bytes that a picture, a mesh, or an array in Fortran's order takes in memory.
const MOST_IN_MEMORY: u64 = 1 << 30;

/// The most bytes of samples in any output.
const LARGEST_FILE: u64 = 1 << 40;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Format {
    Wav,
    Png,
    Jpeg,
    Obj,
    Npy,
    Raw,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Ok(match &*name.to_lowercase() {
            "wav" | "wave" => Format::Wav,
            "png" => Format::Png,
            "jpg" | "jpeg" => Format::Jpeg,
            "obj" => Format::Obj,
            "npy" => Format::Npy,
            "raw" => Format::Raw,
            _ => return Err("the formats are wav, png, jpg, obj, npy and raw"),
        })
    }
}

impl Format {
    /// The format that a file's name says.
    pub fn of(path: &Path) -> Option<Format> {
        path.extension()?.to_str()?.parse().ok()
    }

    pub(crate) fn is_same_kind(self, other: Format) -> bool {
        self == other || [self, other].iter().all(|it| matches!(it, Format::Png | Format::Jpeg))
    }

    pub(crate) fn check_channels(self, channels: usize) -> Result<(), Cause> {
        let (format, holds) = match (self, channels) {
            (Format::Wav, 1..=wav::MOST_CHANNELS)
            | (Format::Png, 1..=4)
            | (Format::Jpeg, 1 | 3) => return Ok(()),
            (Format::Obj, 3) | (Format::Npy, _) | (Format::Raw, 1) => return Ok(()),
            (Format::Wav, _) => ("a WAV file", "up to 256 channels"),
            (Format::Png, _) => ("a PNG file", "1 to 4 channels"),
            (Format::Jpeg, _) => ("a JPEG file", "1 or 3 channels"),
            (Format::Obj, _) => ("an OBJ file", "3 channels"),
            (Format::Raw, _) => ("a .raw file", "1 vector"),
        };
        Err(Cause::Channels { format, holds, channels })
    }
}

/// Finds a file's samples. `named` is the format that it is said to have.
pub(crate) fn read(
    mut file: File,
    named: Option<Format>,
    raw: Type,
) -> Result<(Description, Samples), Cause> {
    let mut magic = Vec::new();
    Read::by_ref(&mut file).take(12).read_to_end(&mut magic)?;
    file.rewind()?;
    // These containers hold pictures and films too.
    let holds = |container: &[u8], kind: &[u8]| {
        magic.starts_with(container) && magic.get(8..) == Some(kind)
    };
    match (&magic[..], named) {
        (_, Some(Format::Raw)) => {
            let size = file.metadata()?.len();
            if size % raw.bytes() as u64 != 0 {
                return Err(Cause::broken(
                    "raw",
                    format!("its {size} bytes are no whole number of {raw}"),
                ));
            }
            Ok(array(
                Format::Raw,
                vec![size / raw.bytes() as u64],
                Encoding::new(raw, Scale::Plain),
                file,
                0,
            ))
        }
        _ if holds(b"RIFF", b"WAVE") || holds(b"RF64", b"WAVE") => wav::read(file, false),
        _ if holds(b"RIFX", b"WAVE") => wav::read(file, true),
        ([0x93, b'N', b'U', b'M', b'P', b'Y', ..], _) => npy::read(file),
        ([0x89, b'P', b'N', b'G', ..], _) => picture::read(file, Format::Png),
        ([0xFF, 0xD8, 0xFF, ..], _) => picture::read(file, Format::Jpeg),
        ([b'f', b'L', b'a', b'C', ..], _) => sound::decode(file, "FLAC"),
        _ if holds(b"FORM", b"AIFF") || holds(b"FORM", b"AIFC") => sound::decode(file, "AIFF"),
        ([b'O', b'g', b'g', b'S', ..], _) => sound::decode(file, "Ogg Vorbis"),
        (_, Some(Format::Obj)) => obj::read(file),
        ([b'I', b'D', b'3', ..] | [0xFF, 0xE0..=0xFF, ..], _) => sound::decode(file, "MP3"),
        (_, Some(Format::Wav)) => Err(Cause::broken("WAV", "it does not start with a WAV header")),
        _ => Err(Cause::Unrecognised),
    }
}

/// One vector, whose length the caller has checked against the file's.
fn array(
    format: Format,
    shape: Vec<u64>,
    encoding: Encoding,
    bytes: impl Read + Seek + 'static,
    start: u64,
) -> (Description, Samples) {
    // The shape may be empty, and have huge sides as well.
    let frames = shape.iter().fold(1, |count: u64, &side| count.wrapping_mul(side)) as usize;
    let description =
        Description { format, channels: 1, frames, encoding, content: Content::Array { shape } };
    (description, Samples { bytes: Box::new(bytes), start })
}

/// The room to leave before the samples, however many there turn out to be.
pub(crate) fn header_size(description: &Description) -> usize {
    match description.format {
        Format::Wav => wav::header(description).len(),
        Format::Npy => npy::header(description).len(),
        _ => 0,
    }
}

/// Refuses an output that is too large for its format.
pub(crate) fn check_size(description: &Description) -> Result<(), Cause> {
    match description.format {
        Format::Wav if sample_bytes(description) > wav::MOST_BYTES => {
            Err(Cause::TooLarge("a WAV file holds 4 GiB; write .raw or .npy".into()))
        }
        Format::Npy | Format::Raw if sample_bytes(description) > LARGEST_FILE => {
            Err(Cause::TooLarge("an output holds 1 TiB".into()))
        }
        Format::Png | Format::Jpeg | Format::Obj => check_memory(sample_bytes(description)),
        _ => Ok(()),
    }
}

fn check_memory(bytes: u64) -> Result<(), Cause> {
    match bytes > MOST_IN_MEMORY {
        true => Err(Cause::TooLarge(format!(
            "it would take {bytes} bytes of memory, and the limit is {MOST_IN_MEMORY}"
        ))),
        false => Ok(()),
    }
}

fn sample_bytes(description: &Description) -> u64 {
    (description.frames as u64)
        .saturating_mul((description.channels * description.encoding.bytes()) as u64)
}

/// Completes a file that holds the room for a header, then its samples.
pub(crate) fn finish(
    file: &mut File,
    description: &Description,
    quality: u8,
    alpha: Option<&Alpha>,
) -> Result<Option<Warning>, Cause> {
    if description.format == Format::Wav && sample_bytes(description) % 2 == 1 {
        file.write_all(&[0])?;
    }
    file.rewind()?;
    let mut warning = None;
    match description.format {
        Format::Wav => file.write_all(&wav::header(description))?,
        Format::Npy => file.write_all(&npy::header(description))?,
        Format::Raw => {}
        Format::Png | Format::Jpeg | Format::Obj => {
            let mut samples = Vec::new();
            file.read_to_end(&mut samples)?;
            file.rewind()?;
            file.set_len(0)?;
            let mut writer = BufWriter::new(file);
            match &description.content {
                Content::Mesh(mesh) => warning = mesh.write(&mut writer, description, &samples)?,
                _ => picture::write(&mut writer, description, samples, alpha, quality)?,
            }
            writer.flush()?;
        }
    }
    Ok(warning)
}
