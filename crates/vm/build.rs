//! Sums up the source that gives an image its meaning, so that no other build tries to run one.

use std::{error::Error, fs, path::Path};
use walkdir::WalkDir;

/// An image holds these crates' types, in an encoding that does not describe itself.
const FOLDERS: [&str; 4] = ["src", "../core/src", "../diagnostic/src", "../kernel/src"];

fn main() -> Result<(), Box<dyn Error>> {
    let mut sum = crc32fast::Hasher::new();
    // `cargo vendor` gives the other crates' folders other names.
    for folder in FOLDERS.into_iter().filter(|it| Path::new(it).is_dir()) {
        println!("cargo::rerun-if-changed={folder}");
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() && path.extension().is_some_and(|it| it == "rs") {
                fs::read_to_string(path)?.lines().for_each(|line| sum.update(line.as_bytes()));
            }
        }
    }
    println!("cargo::rustc-env=KIKORI_BUILD={:08x}", sum.finalize());
    Ok(())
}
