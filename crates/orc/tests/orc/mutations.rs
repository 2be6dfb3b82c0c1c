//! Damaged text and bytecode give an error or a valid kernel, never a panic.

use crate::{function, parse};
use kikori_kernel::Type;
use kikori_orc::{Function, OPCODES, bytecode};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

pub const SAMPLE: &str = ".flags 2d;.n mult 2;.dest 4 d float;.dest 8 q;.source 4 s align 16 uint8_t;\
    .source 1 u;.accumulator 4 a;.param 4 p;.doubleparam 8 r;.const 2 c 0x8001;.temp 8 w;.temp 4 t;\
    .temp 2 h;.temp 1 b;x4 convubw w, s;x4 mullw w, w, c;x4 convsuswb t, w;loadupdb b, u;\
    splatbw h, b;shruw h, h, p;ldreslinl t, s, p, 70000;loadoffl t, s, p;splitlw h, h, t;\
    accl a, t;mulf d, d, 1.5;addd q, w, r";

fn exercise(function: &Function) {
    function.kernel().kernel.verify().unwrap();
    for (rows, offered) in [(1, None), (3, Some(Type::I16))] {
        function.plan(rows, |_| offered).plan.verify().unwrap();
    }
    if let Ok(bytes) = bytecode::encode(function) {
        bytecode::decode(bytes).unwrap();
    }
}

fn word() -> impl Strategy<Value = String> {
    let others =
        "x2 x4 .function .virtual .temp .dest .n sin index 0 1 2 4 8 -1 1e99L d s u t w p ; #";
    prop_oneof![
        select(others.split(' ').collect::<Vec<_>>()).prop_map(String::from),
        select(OPCODES.iter().map(|opcode| opcode.name).collect::<Vec<_>>()).prop_map(String::from),
        proptest::collection::vec(any::<char>(), 0..4).prop_map(String::from_iter),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn mutated_text(edits in proptest::collection::vec((any::<Index>(), word()), 1..3)) {
        let text = format!(".function f;.floatparam 4 f;.virtual 4 v cos f 1;{SAMPLE};addf d, d, v");
        let mut words: Vec<String> = text.replace(';', " ; ").split(' ').map(String::from).collect();
        for (at, word) in edits {
            *at.get_mut(&mut words) = word;
        }
        match parse(&words.join(" ").replace(';', "\n")) {
            Ok(program) => program.functions.iter().for_each(exercise),
            Err(shown) => prop_assert!(shown.contains("test.orc:"), "{shown}"),
        }
    }

    #[test]
    fn mutated_bytecode(
        edits in proptest::collection::vec((any::<Index>(), prop_oneof![0..48_u8, any::<u8>()]), 1..3),
        cut in proptest::option::weighted(0.1, any::<Index>()),
    ) {
        let mut bytes = bytecode::encode(&function(SAMPLE)).unwrap();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        bytes.truncate(cut.map_or(bytes.len(), |cut| cut.index(bytes.len())));
        match bytecode::decode(bytes.iter().copied()) {
            Ok(function) => exercise(&function),
            Err(error) => prop_assert!(error.offset <= bytes.len()),
        }
    }
}
