//! Deciding what a new file holds, from what the user says and from the inputs.

use crate::{Cause, Content, Description, Encoding, Format, Scale};
use kikori_kernel::Type;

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

/// The depth that results of a type are at: a narrow integer's own, unless it was made from stored
/// integers, and otherwise that of an input of the format's kind.
pub(crate) fn natural_depth(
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
pub(crate) fn describe(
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
            let size = preferences.size.or(size).or_else(|| size_of_array(inputs, channels.len()));
            let (width, height) = size.ok_or_else(|| {
                Cause::Shape(
                    "no input has a picture's shape, so give its width and height with --size"
                        .into(),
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
        Format::Npy | Format::Raw => {
            if channels.iter().any(|&other| other != ty) {
                let problem = "its channels would differ in type; give an -o for each";
                return Err(Cause::Shape(problem.into()));
            }
            let picture = inputs.iter().find(|input| input.format.is_same_kind(Format::Png));
            let mut shape = match preferences.size {
                Some((width, height)) if model.is_none() => vec![height.into(), width.into()],
                _ => model.or(picture).map_or(vec![0], |it| it.shape()),
            };
            shape.extend((channels.len() > 1).then_some(channels.len() as u64));
            (Encoding::new(ty, Scale::Plain), Content::Array { shape })
        }
    };
    Ok(Description { format, channels: channels.len(), frames: 0, encoding, content })
}

/// The width and height of the first array that is shaped as a picture with so many channels.
fn size_of_array(inputs: &[&Description], channels: usize) -> Option<(u32, u32)> {
    inputs.iter().find_map(|input| {
        let (height, width) = match input.shape()[..] {
            [height, width] => (height, width),
            [height, width, last] if last == channels as u64 => (height, width),
            _ => return None,
        };
        width.try_into().ok().zip(height.try_into().ok())
    })
}
