//! Tests that run the `kikori` command.

mod applets;
mod apply;
mod conformance;
mod emit;
mod folder;
mod manual;
mod orc;
mod rules;

use std::process::Command;

fn kikori() -> Command {
    Command::new(env!("CARGO_BIN_EXE_kikori"))
}
