//! The `kikori` command.

/// As `eprintln!`, but a closed standard error stops nothing.
macro_rules! tell {
    ($($message:tt)*) => {{
        use std::io::Write as _;
        let _ = writeln!(std::io::stderr(), $($message)*);
    }};
}

mod applet;
mod commands;
mod failure;
mod wayland;

use clap::Parser;
use commands::Command;
use std::{env, ffi::OsString, process::ExitCode};

/// A fusing compiler for audio, vertex and pixel pipelines.
#[derive(Parser)]
#[command(name = "kikori", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn words() -> impl Iterator<Item = OsString> {
    let applies = env::args_os().nth(1).is_some_and(|command| command == "apply");
    env::args_os().map(move |word| if applies { commands::shield(word) } else { word })
}

fn main() -> ExitCode {
    let outcome = applet::run().unwrap_or_else(|| {
        let command = Cli::parse_from(words()).command;
        if matches!(command, Command::Apply(_) | Command::Devices(_)) {
            // SAFETY: nothing has started a thread yet.
            #[allow(unsafe_code)]
            unsafe {
                wayland::silence();
            }
        }
        command.run()
    });
    outcome.unwrap_or_else(failure::Failure::report)
}
