//! A program's bytecode and plans as bytes, to be run with no compiler and no source.
//!
//! An image is a line that names the build, a CRC-32 of the rest, and then the rest.
#![allow(unsafe_code)]

use crate::{Options, Vm, error::Result, source::Source};
use kikori_core::GlobalId;

const TAG: &str = "kikori image ";
const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("KIKORI_BUILD"));

/// Why some bytes cannot be run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadImage {
    /// They do not start as an image does.
    #[error("this is not an image that `kikori build` made")]
    Foreign,
    /// They come from the build of kikori that this names.
    #[error(
        "the image was made by kikori {0}, and this is kikori {BUILD}; \
         make it again with the `kikori build` that comes with this library"
    )]
    OtherBuild(String),
    /// They are not what was written.
    #[error("the image is damaged: its checksum is wrong")]
    Damaged,
}

impl Vm {
    /// All the code that `main` reaches. Errors keep their places, but no source text is included.
    pub fn image(&self, main: GlobalId) -> Result<Vec<u8>> {
        let content = (main, self.machine.source().compiled(main)?);
        let content = postcard::to_stdvec(&content).expect("compiled code can be encoded");
        let heading = format!("{TAG}{BUILD}\n");
        Ok([heading.as_bytes(), &crc32fast::hash(&content).to_le_bytes(), &content].concat())
    }

    /// A machine for an image, and the `main` to run on it.
    ///
    /// # Safety
    /// Bytecode is trusted as machine code is. The checksum finds accidents, but nobody may have
    /// made up the bytes, or changed them on purpose, since [`Vm::image`] gave them.
    pub unsafe fn from_image(
        image: &'static [u8],
        options: Options,
    ) -> Result<(Vm, GlobalId), BadImage> {
        let rest = image.strip_prefix(TAG.as_bytes()).ok_or(BadImage::Foreign)?;
        let end = rest.iter().position(|&byte| byte == b'\n').ok_or(BadImage::Damaged)?;
        let (build, rest) = (&rest[..end], &rest[end + 1..]);
        if build != BUILD.as_bytes() {
            return Err(BadImage::OtherBuild(build.escape_ascii().to_string()));
        }
        let (checksum, content) = rest.split_first_chunk().ok_or(BadImage::Damaged)?;
        if crc32fast::hash(content) != u32::from_le_bytes(*checksum) {
            return Err(BadImage::Damaged);
        }
        let (main, source): (GlobalId, Source) =
            postcard::from_bytes(content).map_err(|_| BadImage::Foreign)?;
        Ok((Vm::with_source(source, options), main))
    }
}
