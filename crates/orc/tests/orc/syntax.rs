//! What is accepted, and how the rest is refused.

use crate::{function, parse};
use kikori_orc::{MAX_INSTRUCTIONS, Operand, bytecode};

#[track_caller]
fn assert_refused(text: &str, place: &str, cause: &str) {
    let shown = parse(&text.replace(';', "\n")).unwrap_err();
    assert!(shown.contains(&format!("test.orc:{place}\n")) && shown.contains(cause), "{shown}");
}

#[test]
fn errors_have_a_place_and_a_cause() {
    assert_refused(".dest 1 d", "1:1", "belongs to no function");
    assert_refused(".function f;.dest 3 d", "2:7", "one of [1, 2, 4, 8]");
    assert_refused(".function f;.dest 1", "2:8", "expected a name");
    assert_refused(".function f;.sorce 1 s", "2:1", "did you mean `.source`?");
    assert_refused(".function f;.dest 1 d;.temp 1 d", "3:9", "declared twice");
    assert_refused(".function f;.dest 1 d;  adb d, d, d", "3:3", "unknown opcode");
    assert_refused(".function f;.dest 1 left;copyb left, lefft", "3:13", "did you mean `left`?");
    assert_refused(".function f;.dest 1 d;addw d, 1, 2", "3:6", "has size 1");
    assert_refused(".function f;.source 1 s;copyb s, 1", "3:7", "a dest or a temporary");
    assert_refused(".function f;.dest 1 d;.temp 1 t;copyb d, t", "4:10", "before anything writes");
    assert_refused(".function f;.dest 1 d;shlb d, d, d", "3:12", "a constant or a parameter");
    assert_refused(".function f;.dest 8 d;x4 addl d, d, d", "3:4", "prefix x4");
    assert_refused(".function f;.n 99999999999", "2:4", "a whole number");
    assert_refused(".function f;.virtual 2 v sin 1", "2:10", "an oscillator");
    assert_refused(".function f;.virtual 4 v tan 1", "2:14", "`index`, `sin` or `cos`");
    let sixty = format!(".function f;.dest 1 d;addb{}", " d".repeat(60));
    assert_refused(&sixty, "3:12", "takes 3 operands, not 60");
    let endless = format!(".function f;.dest 1 d{}", ";addb d d d".repeat(MAX_INSTRUCTIONS + 1));
    assert_refused(&endless, &format!("{}:1", MAX_INSTRUCTIONS + 3), "at most 4096 instructions");
}

#[test]
fn takes_what_liborc_trips_over() {
    let f = function(".n 70000;.dest 1 info;.const 1 a 5;.const 1 b 5;addb info , a,, b");
    assert_eq!(f.shape.n, Some(70000));
    assert_eq!(f.instructions()[0].inputs(), [Operand::Constant { bits: 5, size: 1 }; 2]);
    assert!(bytecode::encode(&f).is_ok());

    let many: String = (0..40).map(|k| format!(".source 1 s{k};addb d, d, s{k};")).collect();
    let large = function(&format!(".dest 1 d;{many}"));
    assert_eq!(large.kernel().inputs.len(), 41);
    assert_eq!(bytecode::encode(&large).unwrap_err().to_string(), "liborc takes at most 8 sources");
}

/// Found by trial: with one more instruction, liborc 0.4.42's `orcc` crashes.
#[test]
fn bytecode_stops_where_liborc_does() {
    let chain = |length| {
        let start = ".dest 1 d;.source 1 s;.temp 1 t;.temp 1 unused;loadb t, s;addb t, s, 1;";
        bytecode::encode(&function(&format!("{start}{}copyb d, t", "addb t, t, t;".repeat(length))))
    };
    assert!(chain(57).is_ok() && chain(58).is_err());
}

#[test]
fn takes_files_as_editors_save_them() {
    let plain = ".function f\n.dest 2 größe # Größe\naddw größe, größe, 1\n";
    let expected = parse(plain).unwrap().functions[0].to_string();
    for saved in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace('\n', "\r"),
        plain.replace(' ', "\t"),
        plain.replace(' ', "\u{a0}"),
    ] {
        assert_eq!(parse(&saved).unwrap().functions[0].to_string(), expected, "{saved:?}");
    }
}

#[test]
fn warns_of_constants_that_are_not_what_they_seem() {
    let warnings = |lines: &str| {
        let program = parse(&format!(".function f\n.dest 4 d\n.dest 8 q\n{lines}")).unwrap();
        program.warnings.into_iter().map(|warning| warning.message).collect::<String>()
    };
    assert!(warnings("mulf d, d, 2").contains("write `2.0`"));
    assert!(warnings("muld q, q, 0.5").contains("write `0.5L`"));
    assert!(warnings(".const 1 c 1\naddl d, d, c\nx4 addb d, d, c").contains("cut to size 4"));
    assert_eq!(warnings("mulf d, d, 2.0\naddf d, d, 0\nmuld q, q, 0x4000000000000000L"), "");
}

#[test]
fn text_and_bytecode_keep_the_kernel() {
    let f = function(crate::mutations::SAMPLE);
    let printed = parse(&f.to_string()).unwrap().functions.remove(0);
    let decoded = bytecode::decode(bytecode::encode(&f).unwrap()).unwrap();
    for copy in [printed, decoded] {
        assert_eq!((copy.kernel().kernel, copy.shape), (f.kernel().kernel, f.shape));
    }
}
