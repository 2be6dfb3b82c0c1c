//! `kikori apply`.

mod arguments;
mod files;
mod flow;
mod number;
mod results;

pub use number::shield;

use crate::failure::Failure;
use clap::builder::{PathBufValueParser, TypedValueParser};
use kikori::{Module, Options, runtime};
use kikori_media::{Format, PIPE, Preferences};
use std::{
    ffi::OsString,
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

const ORDER: &str = "kikori apply FILE.hs FUNCTION ARG... -o OUT";

const EXAMPLES: &str = "\
Examples:
  kikori apply Audio.hs overdrive 12 in.wav -o out.wav      each channel in turn
  kikori apply Audio.hs widen 1.5 stereo.wav -o wide.wav    left and right as two vectors
  kikori apply Audio.hs rms song.flac                       prints a number for each channel
  kikori apply Audio.hs oscillator 48000 0.06 --rate 48000 -o tone.wav
  kikori apply Grade.hs grade 0.5 1.2 photo.jpg -o graded.png
  sox song.mp3 -t wav - | kikori apply Audio.hs gain 0.5 - -o - > quiet.wav";

/// Run a function on sounds, pictures, meshes or arrays.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Apply {
    /// A Haskell or ORC module.
    file: PathBuf,
    /// A function of it.
    function: String,
    /// A number for each scalar parameter, and a file (or -) for each vector or several in a row.
    #[arg(value_name = "ARG")]
    arguments: Vec<OsString>,
    /// A file (or -) for each vector result, or one for them all.
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,
    /// Where kernels run: see `kikori devices`.
    #[arg(long, value_name = "NAME", default_value = "cpu")]
    device: String,
    /// The most threads to use [default: all].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Treat denormal floats as zero.
    #[arg(long)]
    flush_denormals: bool,
    /// On a GPU, who computes what depends on the index alone [default: as suits the device].
    #[arg(long, value_name = "HOW")]
    virtual_arrays: Option<VirtualArrays>,
    /// The samples a second of a sound that is written [default: the input's, or 44100].
    #[arg(long, value_name = "HZ", value_parser = clap::value_parser!(u32).range(1..))]
    rate: Option<u32>,
    /// The bits in a sample that is written: 8, 16, 24, 32, f32 or f64 [default: the input's].
    #[arg(long, value_parser = depth)]
    depth: Option<(u32, bool)>,
    /// The size of a picture that is written [default: the input's].
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size)]
    size: Option<(u32, u32)>,
    /// The quality of a JPEG that is written.
    #[arg(long, default_value_t = 92, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Give the function a picture's alpha as one more channel, rather than carry it over.
    #[arg(long)]
    include_alpha: bool,
    /// The format of a file or pipe whose name does not say: wav, png, jpg, obj, npy or raw.
    #[arg(long)]
    format: Option<Format>,
    /// Draw the waveforms and spectra of the inputs and outputs.
    #[arg(long, value_name = "FILE.svg", value_parser = PathBufValueParser::new().try_map(svg))]
    plot: Option<PathBuf>,
}

/// [`runtime::VirtualArrays`], as an option.
#[derive(Clone, Copy, clap::ValueEnum)]
enum VirtualArrays {
    /// The device, in each launch.
    Computed,
    /// The CPU, as real arrays.
    Supplied,
}

impl From<VirtualArrays> for runtime::VirtualArrays {
    fn from(choice: VirtualArrays) -> Self {
        match choice {
            VirtualArrays::Computed => Self::Computed,
            VirtualArrays::Supplied => Self::Supplied,
        }
    }
}

fn depth(text: &str) -> Result<(u32, bool), &'static str> {
    match (text.strip_prefix('f').unwrap_or(text).parse(), text.starts_with('f')) {
        (Ok(bits @ (8 | 16 | 24 | 32)), false) => Ok((bits, false)),
        (Ok(bits @ (32 | 64)), true) => Ok((bits, true)),
        _ => Err("the depths are 8, 16, 24, 32, f32 and f64"),
    }
}

fn size(text: &str) -> Result<(u32, u32), &'static str> {
    let sides = text
        .split_once(['x', 'X'])
        .and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
    sides.ok_or("write it as in 640x480")
}

/// A pipe or a device has no ending.
fn svg(path: PathBuf) -> Result<PathBuf, &'static str> {
    let fits = path.extension().is_none_or(|ending| ending.eq_ignore_ascii_case("svg"));
    fits.then_some(path).ok_or("a plot is SVG, so end its name in .svg")
}

fn is_module(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("hs") || it.eq_ignore_ascii_case("orc"))
}

impl Apply {
    /// Where the words are in another order, that is the fault, and not what FILE holds.
    fn load(&self, options: &Options) -> Result<Module, Failure> {
        super::load(&self.file, options).map_err(|failure| {
            let is_binary = matches!(&failure, Failure::Kikori(kikori::Error::Read { path, cause })
                if *path == self.file && cause.kind() == io::ErrorKind::InvalidData);
            let mut later = self.arguments.iter().map(Path::new).chain([self.function.as_ref()]);
            let is_data = is_binary || Format::of(&self.file).is_some() || later.any(is_module);
            if is_module(&self.file) || !is_data {
                return failure;
            }
            Failure::Usage(format!(
                "the Haskell or ORC module comes first, and {} is not one\n  {ORDER}",
                self.file.display()
            ))
        })
    }

    pub fn run(self) -> Result<ExitCode, Failure> {
        let mut options = Options::default();
        options.runtime.device = kikori::device(&self.device)?;
        options.runtime.threads = self.threads.unwrap_or(0).into();
        options.runtime.flush_denormals = self.flush_denormals;
        options.runtime.virtual_arrays = self.virtual_arrays.map(Into::into);
        let module = self.load(&options)?;

        let (name, signature) = (&self.function, module.signature(&self.function)?);
        let gives_vectors = signature.results.iter().any(|port| port.array);
        if gives_vectors && self.output.is_empty() && self.plot.is_none() {
            return Err(Failure::Usage(format!(
                "name the output with -o FILE\n  {name}: {signature}"
            )));
        }
        let mut given = arguments::Given::new(&self, &signature)?;
        let elements = given.element_types(module.orc().is_some());
        let rows = given.rows().or(self.size.map(|(_, height)| height)).unwrap_or(1);
        let function = module.function_over_rows(&self.function, &elements, rows)?;
        function.warnings().iter().for_each(|warning| tell!("{warning}"));
        function.plan().into_iter().for_each(|plan| given.move_alpha_with(plan));
        let runs = given.runs(&self.function, function.signature())?;

        let preferences = Preferences {
            format: self.format,
            rate: self.rate,
            depth: self.depth,
            size: self.size,
            quality: self.quality,
            from_integers: function
                .signature()
                .parameters
                .iter()
                .any(|port| port.array && port.element.is_integer()),
        };
        let mut results =
            results::Results::new(&self, function.signature(), runs.len(), &given, &preferences)?;
        let scalars = flow::run(&function, &runs, &mut given.inputs, &mut results)?;
        results.publish(&mut given.inputs)?;

        let piped = self.output.iter().chain(&self.plot).any(|path| path == Path::new(PIPE));
        let mut out: Box<dyn Write> =
            if piped { Box::new(io::stderr()) } else { Box::new(io::stdout().lock()) };
        scalars.iter().try_for_each(|scalar| writeln!(out, "{scalar}"))?;
        Ok(ExitCode::SUCCESS)
    }
}
