//! Each opcode alone, with each prefix, on edge and random values and on every small input.

use crate::call::Call;
use crate::emulator::{Reference, assert_all_pass};
use fastrand::Rng;
use kikori_kernel::{Scalar, Type};
use kikori_orc::{OPCODES, Opcode};
use std::fmt::Write;

/// How the last input is given.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Last {
    Array,
    Parameter,
    Constant(u64),
}

fn fetches(opcode: &Opcode) -> bool {
    ["loadoff", "loadup", "ldres"].iter().any(|stem| opcode.name.starts_with(stem))
}

/// `entangled` adds an instruction with no prefix, so that lanes cannot become elements.
fn program(opcode: &Opcode, lanes: usize, last: Last, entangled: bool) -> String {
    let name = opcode.name;
    let mut text = format!(".function {name}_x{lanes}_{last:?}_{entangled}\n");
    let mut operands = Vec::new();
    for at in 0..opcode.operand_count() {
        let size = opcode.operand_type(at).bytes();
        let is_last = at + 1 == opcode.operand_count();
        operands.push(format!("v{at}"));
        match last {
            _ if at == 0 && name.starts_with("acc") => writeln!(text, ".accumulator {size} v0"),
            _ if at < opcode.result_count() => writeln!(text, ".dest {} v{at}", size * lanes),
            Last::Constant(bits) if is_last => writeln!(text, ".const {size} v{at} {bits:#x}L"),
            Last::Parameter if is_last && size == 8 => writeln!(text, ".longparam 8 v{at}"),
            Last::Parameter if is_last => writeln!(text, ".param {size} v{at}"),
            _ if at > 1 && fetches(opcode) => writeln!(text, ".param 4 v{at}"),
            _ => writeln!(text, ".source {} v{at}", size * lanes),
        }
        .unwrap();
    }
    let prefix = if lanes > 1 { format!("x{lanes} ") } else { String::new() };
    writeln!(text, "{prefix}{name} {}", operands.join(", ")).unwrap();
    text + if entangled { ".dest 1 other\naddb other, other, 1\n" } else { "" }
}

fn edges(ty: Type) -> Vec<u64> {
    let top = 1_u64 << (ty.bits() - 1);
    let mut edges = vec![0, 1, 2, top - 1, top, top + 1];
    if ty.is_float() {
        let least = if ty == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let numbers = [0.5, 1.0, 1.5, 2.5, 3.0, 1e-30, 1e-39, 1e30, 1e39, least, f64::INFINITY];
        let limits = [2_147_483_647.0, 2_147_483_648.0, 2_147_483_649.0, 4_294_967_296.0];
        for bits in numbers.into_iter().chain(limits).map(|x| Scalar::from_f64(ty, x).bits()) {
            edges.extend(
                [bits.wrapping_sub(1), bits, bits + 1].into_iter().flat_map(|b| [b, b ^ top]),
            );
        }
    } else {
        for power in [7, 8, 15, 16, 31, 32].into_iter().filter(|&power| power < ty.bits()) {
            edges.extend([-1, 0, 1].map(|near| (1_u64 << power).wrapping_add_signed(near)));
        }
        edges.extend(edges.clone().into_iter().map(u64::wrapping_neg));
    }
    edges
}

/// Every combination of the inputs' values if that is at most 2^16; otherwise of their edges.
fn combinations(types: &[Type]) -> Vec<Vec<u64>> {
    let small = types.iter().map(|ty| ty.bits()).sum::<u32>() <= 16;
    let values = |ty: Type| if small { (0..1 << ty.bits()).collect() } else { edges(ty) };
    types.iter().fold(vec![Vec::new()], |rows, &ty| {
        let values = values(ty);
        rows.iter().flat_map(|row| values.iter().map(move |&v| [&row[..], &[v]].concat())).collect()
    })
}

fn check(opcode: &Opcode, lanes: usize, last: Last, entangled: bool) -> Result<(), String> {
    let text = program(opcode, lanes, last, entangled);
    let function = &crate::parse(&text)[0];
    let mut rng = Rng::with_seed(1);
    let mut calls = [0, 1, 63, 130, 1021].map(|n| Call::random(function, n, 1, &mut rng)).to_vec();
    let arrays = opcode.inputs.len() - usize::from(last != Last::Array);
    if lanes == 1 && !fetches(opcode) {
        let rows = combinations(&opcode.inputs[..arrays]);
        let mut call = Call::random(function, rows.len(), 1, &mut rng);
        let sources = call.arrays.iter_mut().filter(|array| array.slot >= 4);
        sources.enumerate().for_each(|(at, array)| array.fill(rows.iter().map(|row| row[at])));
        calls.push(call);
    }
    Reference::parse(&text)[0].check(function, &calls)
}

#[test]
#[ignore = "needs liborc 0.4.42"]
fn each_opcode_matches_the_emulator() {
    let mut cases = Vec::new();
    for opcode in &OPCODES {
        let widest = (0..opcode.operand_count()).map(|at| opcode.operand_type(at).bytes()).max();
        let is = |stem| opcode.name.starts_with(stem);
        let lasts = if is("sh") {
            (0..opcode.result.bits().into()).map(Last::Constant).chain([Last::Parameter]).collect()
        } else if is("loadp") || is("loadoff") || is("ldres") {
            vec![Last::Parameter, Last::Constant(3)]
        } else if is("load") {
            vec![Last::Array]
        } else {
            vec![Last::Array, Last::Parameter, Last::Constant(0x8081_0203_8485_0607)]
        };
        // The emulator does not step through an array correctly under a prefixed load or store.
        let plain = is("load") || is("store") || is("ldres") || is("acc");
        let room = if plain { 1 } else { 8 / widest.unwrap() };
        for lanes in [1, 2, 4].into_iter().filter(|&lanes| lanes <= room) {
            for &last in &lasts {
                cases.push((opcode, lanes, last, false));
                cases.extend((lanes > 1).then_some((opcode, lanes, last, true)));
            }
        }
    }
    assert_all_pass(cases.into_iter().map(|(a, b, c, d)| check(a, b, c, d)));
}
