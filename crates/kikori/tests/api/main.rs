//! The public interface, and through it the whole chain from Haskell to machine code.

mod faults;
mod fusion;
mod irregular;
mod orc;
mod random;

use kikori::{Module, Options};

const IMPORTS: &str = "import qualified Data.Vector.Unboxed as V\nimport Data.Bits\nimport Data.Int; import Data.Fixed; import Data.List (sort)\nimport Data.Word\n";

/// A module with the usual imports, whose own first line is line 6.
fn module_with(source: &str, optimise: bool) -> Module {
    let mut options = Options::default();
    options.optimise = optimise;
    let text = format!("module Test where\n{IMPORTS}{source}");
    Module::compile("Test.hs", &text, &options).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn module(source: &str) -> Module {
    module_with(source, true)
}

fn repository(path: &str) -> Module {
    Module::load(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR")))
        .unwrap_or_else(|error| panic!("{error}"))
}
