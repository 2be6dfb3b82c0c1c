//! Tests that run the `kikori` command.

mod alpha;
mod applets;
mod apply;
mod arrays;
mod conformance;
mod dsp;
mod emit;
mod folder;
mod manual;
mod messages;
mod orc;
mod rules;

use std::process::Command;

fn kikori() -> Command {
    Command::new(env!("CARGO_BIN_EXE_kikori"))
}
