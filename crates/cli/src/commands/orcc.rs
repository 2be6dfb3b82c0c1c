//! `kikori orcc`.

use crate::failure::Failure;
use kikori::Options;
use kikori::emit::{Denormals, c};
use kikori_media::PIPE;
use kikori_orc::orcc::{self, PlainC};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Write C headers and wrappers for ORC functions, as liborc's orcc does.
#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Orcc {
    /// An ORC file.
    file: PathBuf,
    /// Where to write; by default out.c or out.h. `-` is standard output.
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a header.
    #[arg(long, overrides_with = "implementation")]
    header: bool,
    /// Write the C that implements the functions. This is the default.
    #[arg(long)]
    implementation: bool,
    /// Add `#include <FILE>`.
    #[arg(long, value_name = "FILE")]
    include: Vec<String>,
    /// Define the functions in the header, as `static inline`.
    #[arg(long, overrides_with = "no_inline")]
    inline: bool,
    /// Undo --inline.
    #[arg(long)]
    no_inline: bool,
    /// Hide the functions from other shared objects.
    #[arg(long, overrides_with = "no_internal")]
    internal: bool,
    /// Undo --internal.
    #[arg(long)]
    no_internal: bool,
    /// Put this before each declaration in the header.
    #[arg(long)]
    decorator: Option<String>,
    /// Add a function with this name that compiles all the others.
    #[arg(long, value_name = "FUNCTION")]
    init_function: Option<String>,
    /// Compile each function on its first call, even if there is such a function.
    #[arg(long)]
    lazy_init: bool,
    /// Leave out the C that runs where liborc cannot compile.
    #[arg(long)]
    no_backup: bool,
    /// Has no effect: the C suits liborc 0.4.32 and later.
    #[arg(long, value_name = "VERSION")]
    compat: Option<String>,
    /// Has no effect: the C suits every processor.
    #[arg(long)]
    target: Option<String>,
    /// Has no effect.
    #[arg(short, long)]
    verbose: bool,
    #[arg(long = "assembly", aliases = ["binary", "test"], hide = true)]
    other_mode: bool,
}

impl Orcc {
    pub fn run(self) -> Result<ExitCode, Failure> {
        if self.other_mode {
            let advice = "`kikori emit --target asm` shows machine code";
            return Err(Failure::Usage(format!(
                "orcc writes only --header and --implementation; {advice}"
            )));
        }
        let module = super::load(&self.file, &Options::default())?;
        let not_orc = || Failure::Usage(format!("{} is no .orc file", self.file.display()));
        let program = module.orc().ok_or_else(not_orc)?;
        let options = orcc::Options {
            includes: self.include,
            inline: self.inline,
            internal: self.internal,
            decorator: self.decorator,
            init_function: self.init_function,
            lazy_init: self.lazy_init,
            no_backup: self.no_backup,
        };
        let function = |name: &str, kernel: &_| {
            c::function(name, kernel, Denormals::Flush).map_err(|error| error.to_string())
        };
        let plain = PlainC { prelude: c::PRELUDE, function: &function };
        let (text, default) = if self.header {
            (orcc::header(program, &options, &plain), "out.h")
        } else {
            for (name, reason) in orcc::beyond_liborc(program) {
                tell!("warning: `{name}` is written as a plain C loop: {reason}");
            }
            (orcc::implementation(program, &options, &plain), "out.c")
        };
        let text = text.map_err(|error| Failure::Unsuitable(error.to_string()))?;
        match self.output.as_deref().unwrap_or(default.as_ref()) {
            path if path == Path::new(PIPE) => io::stdout().write_all(text.as_bytes())?,
            path => kikori_media::write_whole(path, text.as_bytes())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
