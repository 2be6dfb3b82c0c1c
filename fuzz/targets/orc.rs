//! ORC text and bytecode give an error or a function, from which everything can be made.
//!
//! `cargo fuzz run --sanitizer none orc fuzz/corpus/orc DIR`, with DIR from `tools/get-orc-corpus`
#![no_main]

use kikori_diagnostic::Sources;
use kikori_kernel::{Assumptions, Type};
use kikori_orc::{Function, bytecode, orcc};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Ok(function) = bytecode::decode(data.iter().copied()) {
        exercise(&function);
    }
    let mut sources = Sources::default();
    let file = sources.add("fuzz.orc", &String::from_utf8_lossy(data));
    match kikori_orc::parse(&sources, file) {
        Err(error) => assert!(error.render(&sources).contains("fuzz.orc:")),
        Ok(program) => {
            program.warnings.iter().for_each(|warning| drop(warning.render(&sources)));
            program.functions.iter().for_each(exercise);
            let plain = orcc::PlainC { prelude: "", function: &|_, _| Ok(String::new()) };
            drop(orcc::implementation(&program, &orcc::Options::default(), &plain));
        }
    }
});

fn exercise(function: &Function) {
    let kernel = function.kernel().kernel;
    kernel.verify().unwrap();
    kernel.optimise(&Assumptions::default()).verify().unwrap();
    let plan = function.plan(1, |_| None).plan;
    plan.verify().unwrap();
    function.plan(3, |_| Some(Type::I16)).plan.verify().unwrap();
    if let Ok(bytes) = bytecode::encode(function) {
        bytecode::decode(bytes).unwrap();
    }
    if let Ok(text) = kikori_orc::export(&[plan]) {
        let mut sources = Sources::default();
        let file = sources.add("exported.orc", &text);
        kikori_orc::parse(&sources, file).unwrap();
    }
}
