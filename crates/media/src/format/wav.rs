//! WAV's header. The samples behind it are read and written in place, which no WAV library offers;
//! nor does one tell the lengths that a pipe leaves from those of a file that was cut short.

use super::{sample_bytes, sound};
use crate::{Cause, Content, Description, Encoding, Format, Scale, input::Samples};
use kikori_kernel::Type;
use std::{
    fs::File,
    io::{self, BufReader, Read, Seek},
};

pub const MOST_CHANNELS: usize = 256;

/// The most bytes of samples, which leaves room for the header in a length of 32 bits.
pub const MOST_BYTES: u64 = u32::MAX as u64 - 128;

const INTEGERS: u16 = 1;
const FLOATS: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;

/// What follows the format's tag in the identifier of an extensible format.
const IDENTIFIER_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xAA, 0, 0x38, 0x9B, 0x71];

/// A program that writes to a pipe cannot know the length, and gives 0 or one near a limit.
fn is_placeholder(length: u32) -> bool {
    matches!(length, 0 | 0x7FFF_0000..=0x8000_0000 | 0xFFFF_0000..)
}

fn broken(problem: impl ToString) -> Cause {
    Cause::broken("WAV", problem)
}

fn number(bytes: &[u8], big_endian: bool) -> u32 {
    let append = |all: u32, &byte: &u8| all << 8 | u32::from(byte);
    if big_endian { bytes.iter().fold(0, append) } else { bytes.iter().rfold(0, append) }
}

/// The big-endian form is RIFX.
pub fn read(file: File, big_endian: bool) -> Result<(Description, Samples), Cause> {
    let size = file.metadata()?.len();
    let Chunks { format, whole, start, length } =
        chunks(&file, big_endian).map_err(|cause| match cause {
            Cause::System(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                broken("it ends before its samples start")
            }
            other => other,
        })?;
    let field = |at: usize, bytes: usize| {
        number(format.get(at..at + bytes).unwrap_or_default(), big_endian)
    };
    let extensible = field(0, 2) == EXTENSIBLE.into();
    // Writers of RIFX differ on whether the tag in an identifier has two bytes or four.
    let (tag, speakers) =
        if extensible { (field(24, 2) | field(26, 2), field(20, 4)) } else { (field(0, 2), 0) };
    let (channels, rate, frame_bytes, bits) =
        (field(2, 2) as usize, field(4, 4), field(12, 2) as usize, field(14, 2));
    if !(1..=MOST_CHANNELS).contains(&channels) || rate == 0 {
        return Err(broken(format!("its header says {channels} channels at {rate} Hz")));
    }
    let encoding = match (tag as u16, bits) {
        (INTEGERS, 1..=32) => Encoding::pcm(bits),
        (FLOATS, 32) => Encoding::new(Type::F32, Scale::Sound),
        (FLOATS, 64) => Encoding::new(Type::F64, Scale::Sound),
        (INTEGERS | FLOATS, _) => {
            return Err(broken(format!("its header says {bits} bits a sample")));
        }
        _ if big_endian => {
            return Err(Cause::unsupported("WAV", "it is compressed and big-endian"));
        }
        _ => return sound::decode(file, "WAV"),
    };
    let encoding = Encoding { big_endian, ..encoding };
    if frame_bytes != channels * encoding.bytes() {
        return Err(broken(format!(
            "{channels} channels of {bits} bits do not make its frames of {frame_bytes} bytes"
        )));
    }
    let found = size.saturating_sub(start);
    let bytes = match u32::try_from(length) {
        // An empty sound may have other chunks after it, which the file's length then counts.
        Ok(0) if u64::from(whole) + 8 == size => 0,
        Ok(length) if is_placeholder(length) && u64::from(whole) + 8 != size => found,
        _ if length > found => return Err(Cause::Truncated { promised: length.into(), found }),
        _ => length,
    };
    let (frames, content) =
        (bytes as usize / frame_bytes, Content::Sound { rate, speakers, lossy: false });
    Ok((
        Description { format: Format::Wav, channels, frames, encoding, content },
        Samples { bytes: Box::new(file), start },
    ))
}

struct Chunks {
    /// The start of the `fmt ` chunk.
    format: Vec<u8>,
    /// The length that the file claims.
    whole: u32,
    /// Where the samples are, and the length that they claim.
    start: u64,
    length: u64,
}

fn chunks(file: &File, big_endian: bool) -> Result<Chunks, Cause> {
    fn take<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        reader.read_exact(&mut bytes).map(|()| bytes)
    }
    let mut reader = BufReader::new(file);
    reader.seek_relative(4)?;
    let whole = number(&take::<4>(&mut reader)?, big_endian);
    reader.seek_relative(4)?;
    let (mut format, mut long_length) = (None, None);
    loop {
        let (name, length) = (take(&mut reader)?, number(&take::<4>(&mut reader)?, big_endian));
        let mut body = Vec::new();
        match &name {
            b"data" => {
                let format =
                    format.ok_or_else(|| broken("no format chunk comes before its samples"))?;
                return Ok(Chunks {
                    format,
                    whole,
                    start: reader.stream_position()?,
                    length: long_length.unwrap_or(length.into()),
                });
            }
            [0, 0, 0, 0] => return Err(broken("it has no chunk of samples")),
            _ => reader.by_ref().take(length.min(40).into()).read_to_end(&mut body)?,
        };
        reader.seek_relative(i64::from(length) + i64::from(length % 2) - body.len() as i64)?;
        match &name {
            b"fmt " if length < 16 => return Err(broken("its format chunk is too short")),
            b"fmt " => format = Some(body),
            b"ds64" => {
                long_length =
                    body.get(8..16).and_then(|it| it.try_into().ok()).map(u64::from_le_bytes)
            }
            _ => {}
        }
    }
}

/// As long whatever the number of frames. Mono and stereo get the plain form, which all programs read.
pub fn header(description: &Description) -> Vec<u8> {
    let Description { channels, encoding, frames, .. } = *description;
    let Content::Sound { rate, speakers, .. } = description.content else { return Vec::new() };
    let (tag, bits) =
        (if encoding.ty.is_float() { FLOATS } else { INTEGERS }, encoding.bits as u16);
    let frame_bytes = (channels * encoding.bytes()) as u16;
    let mut format = [if channels > 2 { EXTENSIBLE } else { tag }, channels as u16]
        .map(u16::to_le_bytes)
        .concat();
    format.extend([rate, rate.saturating_mul(frame_bytes.into())].map(u32::to_le_bytes).concat());
    format.extend([frame_bytes, bits].map(u16::to_le_bytes).concat());
    if channels > 2 {
        format.extend(
            [
                &[22, 0][..],
                &bits.to_le_bytes(),
                &speakers.to_le_bytes(),
                &tag.to_le_bytes(),
                &IDENTIFIER_TAIL,
            ]
            .concat(),
        );
    } else if tag == FLOATS {
        format.extend([0, 0]);
    }
    let chunk =
        |name: &[u8], length: u32, body: &[u8]| [name, &length.to_le_bytes(), body].concat();
    let length = sample_bytes(description) as u32;
    let fact =
        if tag == FLOATS { chunk(b"fact", 4, &(frames as u32).to_le_bytes()) } else { Vec::new() };
    let body = [
        b"WAVE".to_vec(),
        chunk(b"fmt ", format.len() as u32, &format),
        fact,
        chunk(b"data", length, &[]),
    ]
    .concat();
    chunk(b"RIFF", body.len() as u32 + length + length % 2, &body)
}
