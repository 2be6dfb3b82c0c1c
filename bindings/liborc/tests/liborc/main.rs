//! The library's C interface, and its results beside those of liborc's emulator.
#![allow(unsafe_code)]

mod call;
mod corpus;
mod emulator;
mod interface;
mod opcodes;
mod random_programs;

use kikori_diagnostic::Sources;
use kikori_orc::Function;

fn parse(text: &str) -> Vec<Function> {
    let mut sources = Sources::default();
    let file = sources.add("test.orc", text);
    let program = kikori_orc::parse(&sources, file);
    program.unwrap_or_else(|error| panic!("{}", error.render(&sources))).functions
}
