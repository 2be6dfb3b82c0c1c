//! Random integer programs, rich in the changes of width and the shuffles that real ones have.

use crate::call::Call;
use crate::emulator::{Reference, assert_all_pass};
use fastrand::Rng;
use kikori_orc::{OPCODES, Opcode};
use std::fmt::Write;

const SIZES: [usize; 4] = [1, 2, 4, 8];

/// A program with a source, a dest and three temporaries of each size.
fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = format!(".function seed{seed}\n.longparam 8 p\n");
    for size in SIZES {
        writeln!(text, ".source {size} s{size}\n.dest {size} d{size}").unwrap();
        (0..3).for_each(|number| writeln!(text, ".temp {size} t{size}_{number}").unwrap());
    }
    let is = |opcode: &Opcode, stems: &[&str]| stems.iter().any(|s| opcode.name.starts_with(s));
    let usable = |o: &&Opcode| !o.uses_floats() && !is(o, &["load", "ldres", "store", "acc"]);
    let moves = ["conv", "merge", "split", "select", "swap", "splat", "sh", "and", "or"];
    let all: Vec<&Opcode> = OPCODES.iter().filter(usable).collect();
    let moving: Vec<&Opcode> = all.iter().copied().filter(|o| is(o, &moves)).collect();
    let mut latest = SIZES.map(|size| vec![format!("s{size}")]);
    for _ in 0..rng.usize(1..14) {
        let opcode = *rng.choice(if seed.is_multiple_of(3) { &all } else { &moving }).unwrap();
        let widest = opcode.result.bytes().max(opcode.inputs[0].bytes());
        let lanes = [1, 2, 4][rng.usize(..3)].min(8 / widest);
        let inputs: Vec<String> = (opcode.inputs.iter().enumerate())
            .map(|(at, ty)| match rng.u8(..12) {
                _ if at == 1 && is(opcode, &["sh"]) => {
                    (rng.u32(..ty.bits()) & if rng.bool() { !7 } else { !0 }).to_string()
                }
                0 => "p".to_owned(),
                1 => ["0xff00ff0000ffff00L", "0x7f1234567880ff03L"][rng.usize(..2)].to_owned(),
                _ => {
                    let names = &latest[(ty.bytes() * lanes).ilog2() as usize];
                    names[rng.usize(..names.len()).max(rng.usize(..names.len()))].clone()
                }
            })
            .collect();
        let (size, first) = (opcode.result.bytes() * lanes, rng.usize(..3));
        let results = (0..opcode.result_count()).map(|k| format!("t{size}_{}", (first + k) % 3));
        let results: Vec<String> = results.collect();
        let prefix = if lanes > 1 { format!("x{lanes}") } else { String::new() };
        writeln!(text, "{prefix} {} {} {}", opcode.name, results.join(" "), inputs.join(" "))
            .unwrap();
        latest[size.ilog2() as usize].extend(results);
    }
    for ((size, suffix), names) in SIZES.iter().zip("bwlq".chars()).zip(&latest) {
        if let [_, .., last] = &names[..] {
            writeln!(text, "copy{suffix} d{size}, {last}").unwrap();
        }
    }
    text
}

#[test]
#[ignore = "needs liborc 0.4.42"]
fn random_programs_match_the_emulator() {
    assert_all_pass((0..3000).map(|seed| {
        let text = program(seed);
        let function = &crate::parse(&text)[0];
        let operands = function.instructions().iter().flat_map(|line| &line.operands);
        // With eight constants, liborc's parser mistakes the next use of one for a ninth.
        if operands.filter(|operand| operand.variable().is_none()).count() > 8 {
            return Ok(());
        }
        let mut rng = Rng::with_seed(seed);
        let calls = [rng.usize(..64), 200].map(|n| Call::random(function, n, 1, &mut rng));
        let code = text.lines().filter(|line| !line.starts_with('.')).collect::<Vec<_>>().join(";");
        Reference::parse(&text)[0]
            .check(function, &calls)
            .map_err(|error| format!("{error}\n{code}"))
    }));
}
