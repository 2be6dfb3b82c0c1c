//! Calls over rows.
#![allow(unsafe_code)]

use crate::calls::gain;
use crate::harness::{compile, targets};
use kikori_cpu::{Fault, Layout, Routine, Rows, TableLength};
use kikori_kernel::testing::{Case, Run, Suite};
use kikori_kernel::{Array, Slice};

/// Runs a case in each of two rows, which have copies of its arrays, and gives what the second leaves.
fn second_row(routine: &Routine, case: &Case, among: usize) -> Run {
    let arrays = || case.inputs.iter().chain(&case.outputs);
    let results: usize = routine.result_types().map(|ty| ty.bytes()).sum();
    let mut memory = Vec::from_iter(arrays().map(|array| array.as_slice().bytes().repeat(2)));
    memory.push(vec![0; 2 * results]);
    let strides = Vec::from_iter(memory.iter().map(|bytes| bytes.len() as isize / 2));
    let mut addresses = Vec::from_iter(memory.iter_mut().map(Vec::as_mut_ptr));
    let totals = addresses.pop().unwrap();
    let mut record = Vec::from_iter(case.parameters.iter().map(|scalar| scalar.bits()));
    record.extend(addresses.iter().map(|address| address.expose_provenance() as u64));
    record.extend(case.inputs.iter().map(|array| array.len() as u64));
    let before = record.clone();

    let rows = Rows { count: 2, length: case.length, among, strides: strides.as_ptr(), totals };
    // SAFETY: each row has all the arrays of a valid case.
    let outcome = unsafe { routine.call_rows(record.as_mut_ptr().cast(), &rows) };
    assert_eq!(record, before);

    let mut seconds = memory[case.inputs.len()..].iter().map(|bytes| &bytes[bytes.len() / 2..]);
    let copy =
        |(array, bytes): (&Array, _)| Array::copy_of(Slice::from_bytes(array.ty(), bytes).unwrap());
    let outputs = case.outputs.iter().zip(&mut seconds).map(|it| copy(it).unwrap()).collect();
    let mut totals = seconds.next().unwrap();
    let results = routine.result_types().map(|ty| {
        Slice::from_bytes(ty, totals.split_off(..ty.bytes()).unwrap()).unwrap().get(0).unwrap()
    });
    Run { results: outcome.map(|()| results.collect()).map_err(Into::into), outputs }
}

fn check(case: &Case) -> Option<Run> {
    let mut last = None;
    for options in targets() {
        let compiled = compile(case, options);
        for among in [0, usize::MAX] {
            case.check(last.insert(second_row(compiled.routine(), case, among)));
        }
    }
    last
}

#[test]
fn random_kernels() {
    let seeds = std::env::var("KIKORI_SEEDS").map_or(150, |count| count.parse().unwrap());
    assert_eq!(Suite::default().random_kernels(0..seeds, check), 0);
}

#[test]
fn a_foreign_record() {
    #[repr(C)]
    struct Record {
        target: *mut f32,
        forbidden: f32,
        gain: f32,
        source: *const f32,
    }
    let layout = Layout {
        parameters: vec![12, 8],
        inputs: vec![16],
        outputs: vec![0],
        lengths: vec![TableLength::Unchecked],
    };
    for options in targets() {
        let routine = Routine::new(&gain(), &options, layout.clone()).unwrap();
        let (source, mut target, mut sums) = ([1_f32, 2.0, 9.0, 3.0, 4.0], [0_f32; 4], [0_f32; 2]);
        let mut call = |forbidden| {
            let (target, source) = (target.as_mut_ptr().wrapping_add(2), source.as_ptr());
            let mut record = Record { target, forbidden, gain: 2.0, source };
            let (strides, totals) = ([12, -8, 4].as_ptr(), sums.as_mut_ptr().cast());
            let rows = Rows { count: 2, length: 2, among: 4, strides, totals };
            // SAFETY: there are two rows of two in each array, the target's bottom up.
            unsafe { routine.call_rows((&raw mut record).cast(), &rows) }
        };
        assert_eq!(call(4.0), Err(Fault { index: 1, fault: 0 }));
        assert_eq!(call(9.0), Ok(()));
        assert_eq!((target, sums), ([9.0, 12.0, 3.0, 6.0], [9.0, 21.0]));
    }
}
