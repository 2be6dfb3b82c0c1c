//! Any text is refused with a message that can be shown, or else becomes well-typed Core.
//!
//! `cargo fuzz run --sanitizer none haskell fuzz/corpus/haskell tests/conformance`
#![no_main]

use kikori_diagnostic::Sources;
use kikori_syntax::Dialect;
use kikori_types::{Frontend, Origin};
use std::sync::LazyLock;

static LIBRARY: LazyLock<Frontend> = LazyLock::new(kikori_library::load);

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut sources = Sources::default();
    let file = sources.add("Fuzz.hs", text);
    // Most inputs do not parse, and need no copy of the library.
    if let Err(error) = kikori_syntax::parse(file, &sources.get(file).unwrap().text, Dialect::User)
    {
        error.render(&sources);
        return;
    }
    let mut frontend = LIBRARY.clone();
    match frontend.load(&mut sources, file, Origin::User, &mut |_| None) {
        Ok(loaded) => kikori_core::check_module(&frontend.program, loaded.modules[0]).unwrap(),
        Err(errors) => errors.iter().for_each(|error| drop(error.render(&sources))),
    }
});
