//! The `kikori` command.

mod applet;
mod commands;
mod failure;

use clap::Parser;
use commands::Command;
use std::process::ExitCode;

/// A fusing compiler for audio, vertex and pixel pipelines.
#[derive(Parser)]
#[command(name = "kikori", version, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

fn main() -> ExitCode {
    let outcome = applet::run().unwrap_or_else(|| Cli::parse().command.run());
    outcome.unwrap_or_else(failure::Failure::report)
}
