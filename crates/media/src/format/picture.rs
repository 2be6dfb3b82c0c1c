//! PNG and JPEG.

use super::{MOST_IN_MEMORY, check_memory};
use crate::{Alpha, Cause, Content, Description, Encoding, Format, Scale, input::Samples};
use image::{
    DynamicImage, ExtendedColorType as Colour, ImageDecoder, ImageEncoder, ImageError, ImageFormat,
    ImageReader, Limits,
    codecs::{jpeg::JpegEncoder, png::PngEncoder},
};
use kikori_kernel::Type;
use std::{
    fs::File,
    io::{BufReader, Cursor, Read, Write},
};

/// A palette becomes colours, and a photograph is turned the way that its camera was held.
pub fn read(mut file: File, format: Format) -> Result<(Description, Samples), Cause> {
    let (name, codec) =
        if format == Format::Png { ("PNG", ImageFormat::Png) } else { ("JPEG", ImageFormat::Jpeg) };
    let broken = |error| match error {
        ImageError::Unsupported(kind) => Cause::unsupported(name, kind),
        error => Cause::broken(name, error),
    };
    check_memory(file.metadata()?.len())?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    // The decoder would fill what is missing with grey.
    if format == Format::Jpeg && !has_its_end(&bytes) {
        return Err(Cause::broken(name, "it is cut short"));
    }
    let mut reader = ImageReader::with_format(BufReader::new(Cursor::new(bytes)), codec);
    let mut limits = Limits::default();
    limits.max_alloc = Some(MOST_IN_MEMORY);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(broken)?;
    check_memory(decoder.total_bytes().saturating_mul(2))?;
    let (orientation, profile) =
        (decoder.orientation().map_err(broken)?, decoder.icc_profile().map_err(broken)?);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(broken)?;
    picture.apply_orientation(orientation);

    let (width, height, colour) = (picture.width(), picture.height(), picture.color());
    let ty = if colour.bytes_per_pixel() == colour.channel_count() { Type::U8 } else { Type::U16 };
    let description = Description {
        format,
        channels: colour.channel_count().into(),
        frames: width as usize * height as usize,
        encoding: Encoding::new(ty, Scale::Pixel),
        content: Content::Picture { width, height, profile },
    };
    Ok((description, Samples { bytes: Box::new(Cursor::new(picture.into_bytes())), start: 0 }))
}

/// Whether a JPEG's end marker follows its first scan. The segments before that may hold thumbnails.
fn has_its_end(mut bytes: &[u8]) -> bool {
    loop {
        bytes = match *bytes {
            [0xFF, 0xDA, ..] => return bytes.windows(2).any(|pair| pair == [0xFF, 0xD9]),
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                bytes.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default()
            }
            [_, ref rest @ ..] => rest,
            [] => return false,
        };
    }
}

pub fn write(
    out: &mut impl Write,
    description: &Description,
    mut samples: Vec<u8>,
    alpha: Option<&Alpha>,
    quality: u8,
) -> Result<(), Cause> {
    let Content::Picture { width, height, ref profile } = description.content else {
        return Ok(());
    };
    if description.frames as u64 != u64::from(width) * u64::from(height) {
        let frames = description.frames;
        return Err(Cause::Shape(format!(
            "{frames} pixels do not make a picture of {width}x{height}; give another --size"
        )));
    }
    let colours = match description.encoding.ty {
        Type::U8 => [Colour::L8, Colour::La8, Colour::Rgb8, Colour::Rgba8],
        _ => [Colour::L16, Colour::La16, Colour::Rgb16, Colour::Rgba16],
    };
    let mut channels = description.channels;
    if let Some(alpha) = alpha {
        samples = alpha.added_to(&samples, description);
        channels += 1;
    }
    let picture =
        Picture { samples: &samples, width, height, colour: colours[channels - 1], profile };
    let written = match description.format {
        Format::Png => picture.encode(PngEncoder::new(out)),
        _ => picture.encode(JpegEncoder::new_with_quality(out, quality)),
    };
    written.map_err(|error| match error {
        ImageError::IoError(error) => error.into(),
        other => Cause::Shape(other.to_string()),
    })
}

struct Picture<'a> {
    samples: &'a [u8],
    width: u32,
    height: u32,
    colour: Colour,
    profile: &'a Option<Vec<u8>>,
}

impl Picture<'_> {
    fn encode(&self, mut encoder: impl ImageEncoder) -> Result<(), ImageError> {
        if let Some(profile) = self.profile {
            encoder.set_icc_profile(profile.clone()).map_err(ImageError::Unsupported)?;
        }
        encoder.write_image(self.samples, self.width, self.height, self.colour)
    }
}
