//! The `kikori` command.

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
    Cli::parse().command.run().unwrap_or_else(failure::Failure::report)
}
