//! Sounds that must be decoded: FLAC, AIFF, Ogg Vorbis, MP3, and WAV's compressed kinds.

use crate::{Cause, Content, Description, Encoding, Format, input::Samples};
use kikori_kernel::Type;
use std::{
    fs::File,
    io::{BufWriter, ErrorKind, Seek, Write},
    panic,
};
use symphonia::core::{
    audio::{AudioBufferRef, RawSample, RawSampleBuffer},
    codecs::DecoderOptions,
    conv::ConvertibleSample,
    errors::Error,
    formats::FormatOptions,
    io::MediaSourceStream,
    sample::{Sample, i24},
};

/// Decodes a whole sound into a file with no name, so that memory does not grow with it.
pub fn decode(mut file: File, name: &'static str) -> Result<(Description, Samples), Cause> {
    file.rewind()?;
    // The decoders assert some of what a header says, such as that its rate is above 0.
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let decoded = panic::catch_unwind(|| decode_packets(file, name));
    panic::set_hook(usual_hook);
    decoded.unwrap_or_else(|_| Err(Cause::broken(name, "its header is inconsistent")))
}

fn decode_packets(file: File, name: &'static str) -> Result<(Description, Samples), Cause> {
    let broken = |error| match error {
        Error::Unsupported(kind) => Cause::unsupported(name, kind),
        error => Cause::broken(name, error),
    };
    let source = MediaSourceStream::new(Box::new(file), Default::default());
    let options = FormatOptions { enable_gapless: true, ..Default::default() };
    let probed = symphonia::default::get_probe().format(
        &Default::default(),
        source,
        &options,
        &Default::default(),
    );
    let mut reader = probed.map_err(broken)?.format;
    let track =
        reader.default_track().ok_or_else(|| Cause::broken(name, "it has no sound"))?.clone();
    let codecs = symphonia::default::get_codecs();
    let mut decoder =
        codecs.make(&track.codec_params, &DecoderOptions { verify: true }).map_err(broken)?;

    let (mut out, mut frames) = (BufWriter::new(tempfile::tempfile()?), 0);
    let spec = *decoder.last_decoded().spec();
    let mut spec = (spec.channels.count() > 0).then_some(spec);
    let (encoding, lossy) = match (decoder.last_decoded(), track.codec_params.bits_per_sample) {
        (AudioBufferRef::F32(_) | AudioBufferRef::F64(_), bits) => {
            (Encoding::new(Type::F32, crate::Scale::Sound), bits.is_none())
        }
        (_, bits) => (Encoding::pcm(bits.filter(|&bits| bits >= 8).unwrap_or(16)), false),
    };
    loop {
        let packet = match reader.next_packet() {
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Ok(packet) if packet.track_id() != track.id => continue,
            packet => packet.map_err(broken)?,
        };
        let decoded = decoder.decode(&packet).map_err(broken)?;
        if frames == 0 {
            spec = Some(*decoded.spec());
        } else if spec != Some(*decoded.spec()) {
            return Err(Cause::broken(
                name,
                "its rate or its channels change part of the way through",
            ));
        }
        frames += decoded.frames();
        match (encoding.ty, encoding.bits) {
            (Type::F32, _) => append::<f32>(decoded, &mut out),
            (_, 8) => append::<u8>(decoded, &mut out),
            (_, 16) => append::<i16>(decoded, &mut out),
            (_, 24) => append::<i24>(decoded, &mut out),
            _ => append::<i32>(decoded, &mut out),
        }?;
    }
    if decoder.finalize().verify_ok == Some(false) {
        return Err(Cause::broken(name, "its samples do not match its checksum"));
    }
    let spec = spec.ok_or_else(|| Cause::broken(name, "it has no sound"))?;
    // Only the header of a lossless format counts exactly.
    if let Some(counted) = track.codec_params.n_frames.filter(|_| !lossy) {
        // Symphonia takes the 8 bytes before AIFF's samples for more samples.
        let extra = if name == "AIFF" { 8 / (spec.channels.count() * encoding.bytes()) } else { 0 };
        let promised = (counted as usize).saturating_sub(extra);
        if frames < promised {
            let problem = format!("it is cut short: it has {frames} of its {promised} frames");
            return Err(Cause::broken(name, problem));
        }
        frames = promised;
    }
    let content = Content::Sound { rate: spec.rate, speakers: spec.channels.bits(), lossy };
    let description = Description {
        format: Format::Wav,
        channels: spec.channels.count(),
        frames,
        encoding,
        content,
    };
    Ok((
        description,
        Samples { bytes: Box::new(out.into_inner().map_err(|it| it.into_error())?), start: 0 },
    ))
}

fn append<S: Sample + RawSample + ConvertibleSample>(
    decoded: AudioBufferRef,
    out: &mut impl Write,
) -> std::io::Result<()> {
    let mut interleaved = RawSampleBuffer::<S>::new(decoded.frames() as u64, *decoded.spec());
    if decoded.frames() > 0 {
        interleaved.copy_interleaved_ref(decoded);
    }
    out.write_all(interleaved.as_bytes())
}
