//! Calls that wait: their arguments, outputs and errors.

use crate::plans::{self, compile, signal};
use crate::simulated;
use kikori_kernel::plan::{Operand, Step};
use kikori_kernel::*;
use kikori_runtime::*;
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

fn floats(result: &Returned) -> &[f32] {
    let Returned::Array(array) = result else { panic!("{result:?}") };
    array.typed().unwrap()
}

#[test]
fn plans_give_what_plain_loops_give() {
    let xs = signal(100);
    let call = |plan| compile(plan, &Device::cpu()).call(&[Slice::new(&xs).into()]).unwrap();
    let fir: Vec<_> = xs.windows(3).map(|x| x[0] * 0.25 + x[1] * 0.5 + x[2] * 2.0).collect();
    assert_eq!(floats(&call(plans::fir())[0]), fir);
    let there_and_back: Vec<_> = xs.iter().chain(xs.iter().rev()).copied().collect();
    assert_eq!(floats(&call(plans::twice(true))[0]), there_and_back);
    let (results, sum) = (call(plans::two_passes()), xs.iter().sum::<f32>());
    assert_eq!(results[0], Returned::Scalar(xs[0].into()));
    assert!(floats(&results[1]).iter().zip(&xs).all(|(y, x)| (y - (x * sum + x * x)).abs() < 1e-4));
}

#[test]
fn arrays_past_a_device_s_limits_are_split() {
    let xs = signal(9000).iter().map(|x| x + 2.0).collect::<Vec<_>>();
    for (plan, scalars) in plans::of_one_signal() {
        let arguments: Vec<_> = [Slice::new(&xs).into()]
            .into_iter()
            .chain(scalars.into_iter().map(Argument::Scalar))
            .collect();
        let expected = compile(plan.clone(), &Device::cpu()).call(&arguments);
        for limit in [20_000, 1 << 20] {
            assert!(
                compile(plan.clone(), &simulated::device(limit, false)).call(&arguments)
                    == expected,
                "{plan}"
            );
        }
    }
}

#[test]
fn scalar_code_agrees_with_the_evaluator() {
    let numbers = [i64::MIN, -3, 0, 1, 5, i64::MAX].map(Scalar::from);
    let (a, b) = (Value(0), Value(1));
    let binaries = [
        Binary::Add,
        Binary::Sub,
        Binary::Mul,
        Binary::Min,
        Binary::Max,
        Binary::And,
        Binary::Or,
        Binary::Mod,
    ];
    let compares = [Compare::Eq, Compare::Ne, Compare::Lt, Compare::Le];
    let binaries = binaries.map(|op| (Type::I64, Op::Binary(op, a, b)));
    for (ty, op) in
        binaries.into_iter().chain(compares.map(|op| (Type::Bool, Op::Compare(op, a, b))))
    {
        let mut plan = PlanBuilder::new("scalar");
        assert_eq!([plan.scalar_argument(Type::I64), plan.scalar_argument(Type::I64)], [a, b]);
        let result = plan.compute(ty, op);
        let mut workspace =
            compile(plan.finish(vec![Operand::Scalar(result)]), &Device::cpu()).workspace();
        for operands in numbers.iter().flat_map(|&a| numbers.map(|b| [a, b])) {
            let expected = op.evaluate(ty, |value| operands[value.index()]);
            assert_eq!(
                workspace.call(&operands.map(Argument::Scalar), &mut []).unwrap(),
                [expected]
            );
        }
    }
}

#[test]
fn a_workspace_follows_its_floats() {
    for sized_by_float in [false, true] {
        let mut plan = PlanBuilder::new("square");
        let (x, nine) = (plan.scalar_argument(Type::F32), plan.constant(9_f32));
        let square = plan.compute(Type::F32, Op::Binary(Binary::Mul, x, x));
        let large = plan.compute(Type::Bool, Op::Compare(Compare::Lt, nine, square));
        plan.fail(large, plan::Failure::new("too large"));
        let length = if sized_by_float {
            plan.compute(Type::I64, Op::Convert(square))
        } else {
            plan.constant(1_i64)
        };
        let array = plan.allocate(Type::U8, length);
        let plan = plan.finish(vec![Operand::Scalar(square), Operand::Array(array)]);
        let executable = compile(plan, &Device::cpu());
        let mut workspace = executable.workspace();
        for x in [1_f32, 2.0, 2.0, 4.0, 4.0, 3.0] {
            assert_eq!(workspace.call_allocating(&[x.into()]), executable.call(&[x.into()]));
        }
    }
}

#[test]
fn a_fault_tells_its_cause_and_element() {
    let mut xs = vec![1_f32; 10_000];
    (xs[9000], xs[9500]) = (0.0, 0.0);
    for device in [Device::cpu(), simulated::device(1000, false)] {
        let error =
            compile(plans::reciprocal(), &device).call(&[Slice::new(&xs).into()]).unwrap_err();
        assert_eq!(error.to_string(), "divide by zero (at element 9000)");
    }
}

#[test]
fn wrong_calls_are_refused() {
    let mut workspace = compile(plans::fir(), &Device::cpu()).workspace();
    let (xs, mut ys) = (signal(10), [0_f32; 9]);
    let mut message = |arguments: &[Argument]| {
        workspace.call(arguments, &mut [SliceMut::new(&mut ys)]).unwrap_err().to_string()
    };
    assert_eq!(message(&[]), "the function takes 1 arguments, but was given 0");
    assert_eq!(message(&[Slice::new(&[1_u8]).into()]), "argument 1 must be an array of type f32");
    assert_eq!(message(&[Argument::Output(1)]), "argument 1 must be an array of type f32");
    assert_eq!(message(&[Slice::new(&xs).into()]), "output 1 must have 8 elements, not 9");
    assert_eq!(
        message(&[Slice::new(&xs[..1]).into()]),
        "an array or a loop would have the negative length -1"
    );
}

#[test]
fn a_kernel_that_would_overrun_is_refused() {
    let mut plan = plans::fir();
    let Some(Step::Launch(launch)) = plan.steps.last_mut() else { panic!() };
    launch.kernel.folds[0].rounds = Quantity::Const(4);
    let outcome = compile(plan, &Device::cpu()).call(&[Slice::new(&signal(10)).into()]);
    assert_eq!(outcome, Err(Error::OutOfBounds("fir".into())));
}

#[test]
fn an_absurd_length_is_measured_but_not_allocated() {
    let mut kernel = Builder::new("iota");
    let index = kernel.index(Type::I64);
    kernel.output(index);
    let iota = compile(Plan::elementwise(kernel.finish(), Vec::new()), &Device::cpu());
    let arguments = [Argument::Scalar(10_i64.pow(15).into())];
    assert_eq!(iota.lengths(&arguments), Ok(vec![10_usize.pow(15)]));
    assert!(matches!(iota.call(&arguments), Err(Error::OutOfMemory(_))));
}

#[test]
#[allow(unsafe_code)]
fn any_overlap_is_harmless_or_refused() {
    for (plan, scalars) in plans::of_one_signal() {
        let executable = compile(plan, &Device::cpu());
        let memory: Vec<_> = signal(400).iter().map(|x| x + 2.0).collect();
        let scalars = || scalars.iter().copied();
        let arguments: Vec<_> = [Slice::new(&memory[100..200]).into()]
            .into_iter()
            .chain(scalars().map(Argument::Scalar))
            .collect();
        let expected = executable
            .call(&arguments)
            .unwrap()
            .into_iter()
            .find(|result| matches!(result, Returned::Array(_)))
            .unwrap();
        let (expected, mut workspace) = (floats(&expected), executable.workspace());
        for (start, mode) in [1, 99, 100, 101, 199, 200]
            .into_iter()
            .flat_map(|start| [(start, Mode::Direct), (start, Mode::Parallel)])
        {
            let mut memory = memory.clone();
            let base = memory.as_mut_ptr();
            let array = |start, len| RawArray {
                ty: Type::F32,
                start: base.wrapping_add(start).cast(),
                len,
            };
            let arguments: Vec<_> = [RawArgument::Array(array(100, 100))]
                .into_iter()
                .chain(scalars().map(RawArgument::Scalar))
                .collect();
            // SAFETY: both arrays are within `memory`.
            let outcome =
                unsafe { workspace.call_raw(&arguments, &[array(start, expected.len())], mode) }
                    .map(drop);
            let harmless = start == 200
                || start + expected.len() <= 100
                || (start == 100 && executable.works_in_place(0, 0));
            if harmless || mode == Mode::Parallel {
                assert_eq!((outcome, &memory[start..start + expected.len()]), (Ok(()), expected));
            } else {
                assert_eq!(outcome, Err(Error::Overlap { output: 0, argument: 0 }));
            }
        }
    }
}

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[allow(unsafe_code)]
// SAFETY: everything is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[test]
fn a_direct_call_allocates_nothing() {
    let (xs, mut ys) = (signal(500), vec![0_f32; 500]);
    for device in [Device::cpu(), Device::portable()] {
        let mut workspace = compile(plans::two_passes(), &device).workspace();
        let mut faulty = compile(plans::reciprocal(), &device).workspace();
        workspace.reserve(&[Slice::new(&xs).into()]).unwrap();
        let before = ALLOCATIONS.get();
        for len in [500, 3, 3, 0, 499] {
            workspace
                .call(&[Slice::new(&xs[..len]).into()], &mut [SliceMut::new(&mut ys[..len])])
                .unwrap();
        }
        assert!(faulty.call(&[Argument::Output(0)], &mut [SliceMut::new(&mut [0_f32])]).is_err());
        assert_eq!(ALLOCATIONS.get(), before);
    }
}
