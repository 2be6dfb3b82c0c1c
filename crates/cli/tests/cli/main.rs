//! Tests that run the `kikori` command.

mod conformance;

use std::process::Command;

fn kikori() -> Command {
    Command::new(env!("CARGO_BIN_EXE_kikori"))
}
