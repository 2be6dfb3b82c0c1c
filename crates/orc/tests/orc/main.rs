//! ORC text and bytecode, as people write them and as accidents leave them.

mod export;
mod mutations;
mod plans;
mod syntax;

use kikori_diagnostic::Sources;
use kikori_orc::{Function, Program};

/// An error is given as it is shown.
fn parse(text: &str) -> Result<Program, String> {
    let mut sources = Sources::default();
    let file = sources.add("test.orc", text);
    kikori_orc::parse(&sources, file).map_err(|error| error.render(&sources))
}

/// A function, from its lines joined by semicolons.
fn function(lines: &str) -> Function {
    let text = format!(".function f\n{}", lines.replace(';', "\n"));
    parse(&text).unwrap_or_else(|error| panic!("{error}")).functions.remove(0)
}
