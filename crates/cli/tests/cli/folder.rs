//! A folder that commands run in, and its files as other libraries read and write them.

use crate::kikori;
use hound::{SampleFormat, WavReader, WavSpec, WavWriter};
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};
use tempfile::TempDir;

pub struct Folder(TempDir);

impl Folder {
    /// It holds the examples, and `Own.hs`, whose own first line is line 4.
    pub fn new(own: &str) -> Self {
        let folder = Folder(TempDir::new().unwrap());
        for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap() {
            let path = entry.unwrap().path();
            if path.is_file() {
                fs::copy(&path, folder.path(path.file_name().unwrap())).unwrap();
            }
        }
        let imports = "import qualified Data.Vector.Unboxed as V\nimport Data.Word";
        fs::write(folder.path("Own.hs"), format!("module Own where\n{imports}\n{own}")).unwrap();
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, words: &str) -> Command {
        let mut command = kikori();
        command.current_dir(self.0.path()).arg("apply").args(words.split(' '));
        command
    }

    pub fn attempt(&self, words: &str) -> Output {
        self.command(words).output().unwrap()
    }

    /// Its standard output, then its standard error.
    pub fn apply(&self, words: &str) -> (String, String) {
        let output = self.attempt(words);
        let [out, error] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        assert!(output.status.success(), "{words}: {error}");
        (out, error)
    }

    /// Checks that it fails with this status, and with this among its words.
    pub fn refuse(&self, words: &str, status: i32, message: &str) {
        let output = self.attempt(words);
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(
            error.contains(message) && output.status.code() == Some(status),
            "{words}: {error}"
        );
    }

    pub fn write_wav(&self, name: &str, bits: u16, channels: &[Vec<f64>]) {
        let spec = WavSpec {
            channels: channels.len() as u16,
            sample_rate: 22_050,
            bits_per_sample: bits,
            sample_format: SampleFormat::Int,
        };
        let mut writer = WavWriter::create(self.path(name), spec).unwrap();
        for frame in 0..channels[0].len() {
            for channel in channels {
                writer
                    .write_sample((channel[frame] * 2_f64.powi(i32::from(bits) - 1)) as i32)
                    .unwrap();
            }
        }
        writer.finalize().unwrap();
    }

    pub fn read_wav(&self, name: &str) -> (WavSpec, Vec<Vec<f64>>) {
        let mut reader = WavReader::open(self.path(name)).unwrap();
        let spec = reader.spec();
        let unit = 2_f64.powi(i32::from(spec.bits_per_sample) - 1);
        let all: Vec<_> = reader.samples::<i32>().map(|it| f64::from(it.unwrap()) / unit).collect();
        let channel =
            |first| all.iter().copied().skip(first).step_by(spec.channels.into()).collect();
        (spec, (0..spec.channels.into()).map(channel).collect())
    }

    pub fn write_npy(&self, name: &str, header: &str, bytes: &[u8]) {
        let header = format!("{{{header}}}\n");
        let length = (header.len() as u16).to_le_bytes();
        fs::write(
            self.path(name),
            [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), bytes].concat(),
        )
        .unwrap();
    }

    pub fn read_npy(&self, name: &str) -> (Vec<u64>, Vec<f64>) {
        let file = npyz::NpyFile::new(fs::File::open(self.path(name)).unwrap()).unwrap();
        (
            file.shape().to_vec(),
            file.into_vec::<f32>().unwrap().into_iter().map(f64::from).collect(),
        )
    }
}
