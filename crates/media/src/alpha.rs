//! Carrying a picture's opacity past a function that takes only its colours.

use crate::{Cause, Description, Error, Format, Input, Warning};
use kikori_kernel::Type;
use std::{path::PathBuf, sync::Arc};

/// A level of 8 bits, times this, is the same level in 16.
const WIDENING: u16 = 257;

/// The opacity of each pixel of a picture. Clones share it.
#[derive(Clone)]
pub struct Alpha {
    picture: PathBuf,
    shape: Vec<u64>,
    levels: Arc<[u16]>,
}

impl Alpha {
    /// Reads the last channel of a picture that [has alpha](Description::has_alpha).
    pub fn of(input: &mut Input) -> Result<Alpha, Error> {
        let Description { channels, encoding, .. } = *input.description();
        let stored = input.read_all(channels - 1, encoding.ty)?;
        let bytes = stored.as_slice().bytes();
        let levels = match encoding.ty {
            Type::U8 => bytes.iter().map(|&level| u16::from(level) * WIDENING).collect(),
            _ => bytes.chunks_exact(2).map(|it| u16::from_ne_bytes([it[0], it[1]])).collect(),
        };
        Ok(Alpha { picture: input.path().into(), shape: input.description().shape(), levels })
    }

    /// Whether it hides all that is behind the picture.
    pub fn is_opaque(&self) -> bool {
        self.levels.iter().all(|&level| level == u16::MAX)
    }

    /// The one that an output takes, and a warning for each other whose loss would show.
    pub(crate) fn choose(
        alphas: &[Alpha],
        output: &Description,
    ) -> Result<(Option<Alpha>, Vec<Warning>), Cause> {
        let obstacle = match output.format {
            Format::Png if output.has_alpha() => Some("the function gives an alpha of its own"),
            Format::Png => None,
            _ => Some("only a PNG holds one"),
        };
        let fitting = alphas.iter().filter(|it| obstacle.is_none() && it.shape == output.shape());
        let taken = fitting.min_by_key(|it| it.is_opaque());
        let mut lost = alphas.iter().filter(|alpha| {
            !alpha.is_opaque() && taken.is_none_or(|taken| taken.levels != alpha.levels)
        });
        if let (None, None) = (obstacle, taken)
            && let Some(alpha) = lost.next()
        {
            return Err(Cause::AlphaSize(alpha.picture.clone()));
        }
        let reason = obstacle.unwrap_or("it takes that of another picture");
        let warn = |alpha: &Alpha| Warning::AlphaLeftOut { picture: alpha.picture.clone(), reason };
        Ok((taken.cloned(), lost.map(warn).collect()))
    }

    /// A picture's samples, with this as one more channel at their depth.
    pub(crate) fn added_to(&self, samples: &[u8], picture: &Description) -> Vec<u8> {
        let bytes = picture.encoding.bytes();
        let mut joined = Vec::with_capacity(samples.len() + self.levels.len() * bytes);
        for (colour, &level) in samples.chunks_exact(picture.channels * bytes).zip(&*self.levels) {
            joined.extend_from_slice(colour);
            match bytes {
                1 => joined.push((level.saturating_add(WIDENING / 2) / WIDENING) as u8),
                _ => joined.extend(level.to_ne_bytes()),
            }
        }
        joined
    }
}
