//! `kikori build`.

use crate::{applet, failure::Failure};
use kikori::Options;
use std::{
    env,
    fmt::Write as _,
    fs,
    io::{self, Write},
    path::{self, Path, PathBuf},
    process::ExitCode,
};

/// Build each module with a `main` into an executable of its own.
#[derive(clap::Args)]
pub struct Build {
    /// The modules. STEM.hs becomes DIR/STEM.
    #[arg(value_name = "FILE.hs", required = true)]
    files: Vec<PathBuf>,
    /// The folder to write to, which is made if need be.
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// What to write for each module.
    #[arg(long, value_enum, default_value_t = Form::Executable)]
    form: Form,
    /// Also write the source files of each output, as rules for Make, Ninja or CMake.
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Form {
    /// DIR/STEM, which runs by itself.
    Executable,
    /// DIR/STEM.image, for a host to run with native procedures of its own.
    Image,
    /// DIR/STEM.image.c, which defines those bytes as `kikori_image` and `kikori_image_size`.
    C,
}

/// A compiled module.
struct Built {
    path: PathBuf,
    image: Vec<u8>,
    sources: Vec<PathBuf>,
}

impl Build {
    /// Writes nothing unless every module compiles.
    pub fn run(self) -> Result<ExitCode, Failure> {
        let mut all = Vec::<Built>::new();
        for file in &self.files {
            let path = self.output_for(file)?;
            if let Some(other) = all.iter().find(|other| other.path == path) {
                let [first, second, path] = [&other.sources[0], file, &path].map(|it| it.display());
                return Err(Failure::Usage(format!("{first} and {second} would both be {path}")));
            }
            let module = super::load(file, &Options::default())?;
            all.push(Built { path, image: module.main()?.image()?, sources: module.files() });
        }
        fs::create_dir_all(&self.output).map_err(cannot("make the folder", &self.output))?;
        for Built { path, image, .. } in &all {
            match self.form {
                Form::Executable => replace(path, &applet::assemble(image)?, 0o777)?,
                Form::Image => replace(path, image, 0o666)?,
                Form::C => replace(path, c_array(image).as_bytes(), 0o666)?,
            }
            if self.form == Form::Executable {
                warn_if_taken(path);
            }
        }
        if let Some(depfile) = &self.depfile {
            let rules = all.iter().map(make_rule).collect::<io::Result<String>>();
            replace(depfile, rules.map_err(cannot("write", depfile))?.as_bytes(), 0o666)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Only a name with the extension is taken, so that no output can be its own source.
    fn output_for(&self, file: &Path) -> Result<PathBuf, Failure> {
        let is_haskell = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("hs"));
        let Some(stem) = file.file_stem().filter(|_| is_haskell) else {
            return Err(Failure::Usage(format!("{} does not end in .hs", file.display())));
        };
        let mut name = stem.to_owned();
        name.push(match self.form {
            Form::Executable => env::consts::EXE_SUFFIX,
            Form::Image => ".image",
            Form::C => ".image.c",
        });
        Ok(self.output.join(name))
    }
}

fn cannot(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |cause| Failure::Access { action, path: path.into(), cause }
}

/// Writes a file whole or not at all, even while the old one runs. `mode` is Unix's.
fn replace(path: &Path, bytes: &[u8], mode: u32) -> Result<(), Failure> {
    let write = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
        let mut file = builder.tempfile_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(cannot("write", path))
}

fn warn_if_taken(applet: &Path) {
    let (Some(name), Ok(own)) = (applet.file_name(), applet.canonicalize()) else { return };
    let mut commands = which::which_all(name).into_iter().flatten();
    if let Some(command) = commands.find(|it| it.canonicalize().is_ok_and(|it| it != own)) {
        tell!("warning: `{}` is already a command on PATH: {}", name.display(), command.display());
    }
}

fn c_array(image: &[u8]) -> String {
    let mut text = String::from("#include <stddef.h>\n\nconst unsigned char kikori_image[] = {\n");
    for line in image.chunks(24) {
        line.iter().try_for_each(|byte| write!(text, "{byte},")).expect("a string takes any text");
        text.push('\n');
    }
    text + "};\nconst size_t kikori_image_size = sizeof kikori_image;\n"
}

fn make_rule(built: &Built) -> io::Result<String> {
    let word = |path: &PathBuf| {
        let path = path::absolute(path)?.to_string_lossy().into_owned();
        Ok(path.replace('$', "$$").replace('#', "\\#").replace(' ', "\\ "))
    };
    let sources = built.sources.iter().map(word).collect::<io::Result<Vec<_>>>()?;
    Ok(format!("{}: {}\n", word(&built.path)?, sources.join(" ")))
}
