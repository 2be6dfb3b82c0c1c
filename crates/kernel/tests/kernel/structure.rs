//! Verifying, scheduling, printing and calling.

use kikori_kernel::plan::{Failure, Step};
use kikori_kernel::*;

/// An FIR filter, scaled by a sine of a parameter.
fn filter() -> Kernel {
    let mut b = Builder::new("filter");
    let (count, taps, samples) =
        (b.add_parameter(Type::I64), b.add_input(Type::F32), b.add_input(Type::F32));
    let zero = b.constant(0_f32);
    let (fold, sum) = b.begin_fold(Quantity::Parameter(count), &[zero]);
    let stepping =
        |stride| Address { steps: vec![(fold, Quantity::Const(1))], ..Address::strided(stride, 0) };
    let (tap, sample) = (b.load(taps, stepping(0)), b.load(samples, stepping(1)));
    let next = b.fma(tap, sample, sum[0]);
    let total = b.end_fold(fold, &[next])[0];
    let angle = b.parameter(Type::F32);
    let (gain, root, negative) = (b.math(Math::Sin, angle), b.sqrt(total), b.less(zero, total));
    let chosen = b.select_rare(negative, root, gain);
    b.output(chosen);
    b.finish()
}

#[test]
fn a_listing_shows_the_schedule() {
    let expected = "\
kernel filter(p0: i64, p1: f32, in0: f32[], in1: f32[]) -> (out0: f32[])
  v7: f32 = sin p1
  for each i
    for fold0 below p0, from 0.0
      v1: f32 = carried fold0.0
      v2: f32 = in0[1*fold0]
      v3: f32 = in1[i + 1*fold0]
      v4: f32 = fma v2, v3, v1
      next v4
    v5: f32 = folded fold0.0
    v9: bool = lt 0.0, v5
    rarely
      v8: f32 = sqrt v5
    v10: f32 = select_rare v9, v8, v7
    out0[i] = v10
";
    assert_eq!(filter().to_string(), expected);
}

#[test]
fn a_call_is_refused_if_it_would_leave_an_array() {
    let call = |length, rounds: i64| {
        let (inputs, mut result) =
            ([Slice::new(&[1_f32, 2.0]), Slice::new(&[2_f32, 1.0, 4.0])], [0_f32; 2]);
        let parameters = [rounds.into(), 0_f32.into()];
        filter().evaluate(
            length,
            &parameters,
            &inputs,
            &mut [SliceMut::new(&mut result)],
            Denormals::Keep,
        )?;
        Ok(result)
    };
    assert_eq!(call(2, 2), Ok([2.0, 3.0]));
    assert_eq!(call(0, i64::MAX), Ok([0.0; 2]));
    assert_eq!(call(1, 3), Err(CallError::Input(InputId(0))));
    assert_eq!(call(3, 2), Err(CallError::Input(InputId(1))));
    assert_eq!(call(3, -1), Err(CallError::Output(OutputId(0))));
}

#[test]
fn broken_kernels_are_rejected() {
    let broken = |damage: fn(&mut Kernel)| {
        let mut kernel = filter();
        damage(&mut kernel);
        kernel.verify().unwrap_err()
    };
    assert_eq!(broken(|k| k.stores[0].value = Value(4)), KernelError::Escapes(Value(4)));
    assert_eq!(broken(|k| k.folds[0].carried[0].next = Value(8)), KernelError::Undefined(Value(5)));
    assert_eq!(broken(|k| k.inputs[1] = Type::F64), KernelError::Mistyped(Value(3)));
    assert_eq!(broken(|k| k.faults.push(Value(99))), KernelError::Part { part: "fault", index: 0 });
}

#[test]
fn plans_are_verified() {
    let mut plan = Plan::elementwise(filter(), Vec::<Failure>::new());
    assert_eq!((plan.verify(), plan.passes().count(), plan.temporaries().count()), (Ok(()), 1, 0));
    plan.results.push(plan.results[0]);
    assert_eq!(plan.verify(), Err(PlanError::Result(1)));
    plan.results.clear();
    assert_eq!(plan.temporaries().count(), 1);
    plan.steps.retain(|step| !matches!(step, Step::Allocate { .. }));
    assert_eq!(plan.verify(), Err(PlanError::Step(plan.steps.len() - 1)));
}

#[test]
fn an_output_may_replace_an_input_that_no_other_element_reads() {
    let may_alias = |load: Address, store: Address| {
        let mut b = Builder::new("move");
        let (input, output) = (b.add_input(Type::U8), b.add_output(Type::U8));
        let value = b.load(input, load);
        b.store(output, store, value);
        b.finish().may_alias(output, input)
    };
    assert!(may_alias(Address::ELEMENT, Address::ELEMENT));
    assert!(may_alias(Address::strided(4, 3), Address::strided(4, 0)));
    assert!(!may_alias(Address::strided(1, 1), Address::ELEMENT));
    assert!(!may_alias(Address::strided(0, 0), Address::ELEMENT));
}

#[test]
fn only_the_recurrence_is_on_a_scans_cycle() {
    let mut b = Builder::new("running sum");
    let initial = b.add_parameter(Type::I32);
    let ((state, sum), x) = (b.begin_state(initial), b.input(Type::I32));
    let next = b.add(sum, x);
    b.end_state(state, next);
    let negated = b.neg(next);
    b.output(negated);
    assert_eq!(b.finish().stages(), [Stage::Cycle, Stage::Before, Stage::Cycle, Stage::After]);
}
