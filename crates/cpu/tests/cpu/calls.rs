//! The kinds of call.
#![allow(unsafe_code)]

use crate::harness::{Place, compile, run, targets};
use kikori_cpu::{Compiled, Input, InstructionSet, Layout, Options, Routine};
use kikori_kernel::testing::{Case, Random};
use kikori_kernel::*;

/// Writes and sums `x * gain + x`. It faults where `x` is the second parameter.
pub fn gain() -> Kernel {
    let mut builder = Builder::new("gain");
    let [gain, forbidden] = [(); 2].map(|()| builder.parameter(Type::F32));
    let sample = builder.input(Type::F32);
    let louder = builder.fma(sample, gain, sample);
    builder.output(louder);
    builder.reduce(Combine::Add, louder);
    let fault = builder.compare(Compare::Eq, sample, forbidden);
    builder.fault(fault);
    builder.finish()
}

/// A call of [`gain`] whose sum is finite.
pub fn long_case(length: usize, forbidden: f32) -> Case {
    let mut case =
        Case::new(gain(), 0, vec![0.3_f32.into(), forbidden.into()], &mut Random::new(0));
    case.inputs[0] =
        Array::from_fn(Type::F32, length, |index| ((index % 100_003) as f32).into()).unwrap();
    Case { length, outputs: vec![Array::zeroed(Type::F32, length).unwrap()], ..case }
}

#[test]
fn wrong_arguments_are_refused() {
    let compiled = Compiled::new(&gain(), &Options::default()).unwrap();
    let (parameters, samples, mut louder) = ([1_f32.into(); 2], [0_f32; 4], [0_f32; 3]);
    let mut call = |length, parameters: &[Scalar], input: Input, results: usize| {
        let (mut outputs, mut results) =
            ([SliceMut::new(&mut louder)], vec![Scalar::from(false); results]);
        compiled.call_in_place(length, parameters, &[input], &mut outputs, &mut results)
    };
    let input = Input::Array(Slice::new(&samples));
    assert_eq!(call(3, &parameters, input, 1), Ok(()));
    assert_eq!(call(4, &parameters, input, 1), Err(CallError::Output(OutputId(0))));
    assert_eq!(call(usize::MAX, &parameters, input, 1), Err(CallError::Input(InputId(0))));
    assert_eq!(call(3, &parameters, input, 0), Err(CallError::Arguments));
    assert_eq!(call(3, &parameters[1..], input, 1), Err(CallError::Arguments));
    assert_eq!(call(3, &[1_f64.into(); 2], input, 1), Err(CallError::Arguments));
    assert_eq!(call(3, &parameters, Slice::new(&[0_i32; 4]).into(), 1), Err(CallError::Arguments));
    assert_eq!(call(3, &parameters, Input::Output(1), 1), Err(CallError::Arguments));
}

#[test]
fn a_stencil_is_bounded_and_never_in_place() {
    let mut builder = Builder::new("next");
    let input = builder.add_input(Type::U8);
    let next = builder.load(input, Address { offset: 1, ..Address::ELEMENT });
    builder.output(next);
    let (compiled, mut bytes) =
        (Compiled::new(&builder.finish(), &Options::default()).unwrap(), [0_u8; 4]);
    let mut call = |length, input| {
        compiled.call_in_place(length, &[], &[input], &mut [SliceMut::new(&mut bytes)], &mut [])
    };
    assert_eq!(call(4, Slice::new(&[0_u8; 4]).into()), Err(CallError::Input(InputId(0))));
    assert_eq!(call(3, Input::Output(0)), Err(CallError::Arguments));
}

/// The longest is larger than the cache, and so is written with streaming stores.
#[test]
fn threads_give_the_same_bits_and_the_lowest_fault() {
    for (length, forbidden) in [(2_000_003, -1.0), (4_000_037, -1.0), (2_000_003, 99_999.0)] {
        let (case, mut first) = (long_case(length, forbidden), None);
        for options in targets().filter(|options| !options.scarce_registers) {
            let compiled = compile(&case, options);
            for (threads, place) in [(1, Place::Last), (2, Place::First), (5, Place::At(16))] {
                let run = run(&compiled, &case, place, None, threads);
                let first = first.get_or_insert_with(|| (case.check(&run), run.clone()).1);
                assert_eq!(run.results, first.results, "{options:?} on {threads} threads");
                assert!(
                    run.results.is_err()
                        || run.outputs[0].as_slice().bytes() == first.outputs[0].as_slice().bytes()
                );
            }
        }
    }
}

#[test]
fn streaming_stores_align_themselves() {
    let mut builder = Builder::new("ramps");
    let (index, pairs) = (builder.index(Type::U32), builder.add_output(Type::U32));
    let square = builder.mul(index, index);
    builder.store(pairs, Address { stride: 2, ..Address::ELEMENT }, index);
    builder.store(pairs, Address { stride: 2, offset: 1, ..Address::ELEMENT }, square);
    let length = 3_200_001;
    let outputs = vec![Array::zeroed(Type::U32, 2 * length).unwrap()];
    let case =
        Case { length, outputs, ..Case::new(builder.finish(), 0, Vec::new(), &mut Random::new(0)) };
    for options in targets() {
        for place in [Place::At(8), Place::At(3)] {
            let run = run(&compile(&case, options), &case, place, None, 2);
            let pairs = run.outputs[0].typed::<u32>().unwrap().chunks(2);
            assert!(
                (0_u32..)
                    .zip(pairs)
                    .all(|(index, pair)| pair == [index, index.wrapping_mul(index)]),
                "{options:?}"
            );
        }
    }
}

#[test]
fn a_range_may_lie_past_32_bits() {
    let mut builder = Builder::new("indices");
    let index = builder.index(Type::I64);
    let float = builder.convert(Type::F64, index);
    builder.output(float);
    for (options, start) in targets()
        .flat_map(|options| [(options, 1000), (options, (1 << 31) - 50), (options, 1 << 40)])
    {
        let routine =
            Routine::new(builder.kernel(), &options, Layout::words(builder.kernel())).unwrap();
        let mut window = [0_f64; 100];
        let record = [window.as_mut_ptr().wrapping_sub(start)];
        // SAFETY: the range's elements are those of the window.
        unsafe { routine.call_range(record.as_ptr().cast(), start..start + 100, [].as_mut_ptr()) }
            .unwrap();
        assert_eq!(window, std::array::from_fn(|lane| (start + lane) as f64), "{options:?}");
    }
}

#[test]
fn flushing_reaches_every_thread_and_ends_with_the_call() {
    let tiny = f32::MIN_POSITIVE / 4.0;
    let mut case = Case { denormals: Denormals::Flush, ..long_case(2_000_000, -1.0) };
    case.inputs[0].typed_mut().unwrap().fill(tiny);
    for options in targets() {
        let run = run(&compile(&case, options), &case, Place::First, None, 2);
        assert!(run.outputs[0].as_slice().bytes().iter().all(|&byte| byte == 0), "{options:?}");
        assert_eq!((std::hint::black_box(tiny) * 2.0).to_bits(), 2 * tiny.to_bits());
    }
}

#[test]
fn the_listing_is_assembly() {
    for instruction_set in InstructionSet::available() {
        let listing = Compiled::new(&gain(), &Options { instruction_set, ..Options::default() })
            .unwrap()
            .listing();
        let expected = match instruction_set {
            InstructionSet::Portable => ["fma", "gain"],
            InstructionSet::Avx2 => ["vfmadd", "ymm"],
            InstructionSet::Avx512 => ["vfmadd", "zmm"],
            InstructionSet::Neon => ["fmla v", ".4s, v"],
        };
        assert!(expected.iter().all(|text| listing.contains(text)), "{listing}");
    }
}
