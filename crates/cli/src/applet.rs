//! An applet is a copy of this executable, then a program's image, then a CRC-32 of both.
//!
//! The copy differs in one number, which says where the image starts. So an applet that has lost
//! its end still knows what it is, and the command itself starts without opening its own file.
#![allow(unsafe_code)]

use crate::{commands::run, failure::Failure};
use kikori::Main;
use memmap2::Mmap;
use std::{env, fs, io, path::PathBuf, process::ExitCode};

/// A tag that the executable holds nowhere else, then the position of the image or 0.
static SLOT: [[u8; 8]; 3] = [*b"\xffkikori\xfe", *b"\xfdapplet\xfc", [0; 8]];

fn slot() -> [[u8; 8]; 3] {
    // SAFETY: it is a static. The read is volatile since the file, not the compiler, has the value.
    unsafe { std::ptr::read_volatile(&SLOT) }
}

/// The path and the bytes of the running executable.
fn own_file() -> Result<(PathBuf, Mmap), Failure> {
    let failure = |path, cause| Failure::Access { action: "read", path, cause };
    let path = env::current_exe().map_err(|cause| failure("this executable".into(), cause))?;
    // SAFETY: the file is mapped already, as the code that runs, so nothing may change it.
    let bytes = fs::File::open(&path).and_then(|file| unsafe { Mmap::map(&file) });
    Ok((path.clone(), bytes.map_err(|cause| failure(path, cause))?))
}

/// The bytes of an applet that runs an image.
pub fn assemble(image: &[u8]) -> Result<Vec<u8>, Failure> {
    let (path, executable) = own_file()?;
    let slot = slot();
    let Some(position) = memchr::memmem::find(&executable, slot.as_flattened()) else {
        let cause = io::Error::other("it has been packed or changed");
        return Err(Failure::Access { action: "copy", path, cause });
    };
    let mut applet = [&executable, image].concat();
    applet[position + 16..][..8].copy_from_slice(&(executable.len() as u64).to_le_bytes());
    applet.extend(crc32fast::hash(&applet).to_le_bytes());
    Ok(applet)
}

/// Runs the program in this executable, if it is an applet.
pub fn run() -> Option<Result<ExitCode, Failure>> {
    let start = u64::from_le_bytes(slot()[2]) as usize;
    (start != 0).then(|| {
        let (path, bytes) = own_file()?;
        let bytes: &'static [u8] = Box::leak(Box::new(bytes));
        let is_whole =
            |(rest, sum): &(&[u8], &[u8; 4])| crc32fast::hash(rest).to_le_bytes() == **sum;
        let image =
            bytes.split_last_chunk().filter(is_whole).and_then(|(rest, _)| rest.get(start..));
        let (image, options) =
            (image.ok_or(Failure::DamagedApplet(path))?, run::options_from_environment()?);
        // SAFETY: the image is part of this executable, and is trusted as the rest of it is.
        let main = unsafe { Main::from_image(image, &options) }?;
        run::run_to_exit(main, &Vec::from_iter(env::args_os()))
    })
}
