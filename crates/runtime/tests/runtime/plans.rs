//! Plans that between them use every kind of step and address.

use kikori_kernel::plan::{ArrayId, Failure, Launch, Operand};
use kikori_kernel::*;
use kikori_runtime::{Device, Executable, Options};

pub fn compile(plan: Plan, device: &Device) -> Executable {
    Executable::new(plan.into(), &Options { device: device.clone(), ..Options::default() }).unwrap()
}

pub fn signal(len: usize) -> Vec<f32> {
    (0..len).map(|i| (i * 7919 % 1009) as f32 / 504.0 - 1.0).collect()
}

fn launch(
    plan: &mut PlanBuilder,
    kernel: Builder,
    length: Value,
    parameters: &[Value],
    inputs: &[ArrayId],
    outputs: &[ArrayId],
) -> Vec<Value> {
    let (parameters, inputs, outputs) = (parameters.to_vec(), inputs.to_vec(), outputs.to_vec());
    plan.launch(Launch::new(kernel.finish(), length, parameters, inputs, outputs))
}

/// `1 / x`, which faults on zero.
pub fn reciprocal() -> Plan {
    let mut kernel = Builder::new("reciprocal");
    let (x, zero, one) = (kernel.input(Type::F32), kernel.constant(0_f32), kernel.constant(1_f32));
    let (is_zero, result) = (kernel.equal(x, zero), kernel.div(one, x));
    kernel.fault(is_zero);
    kernel.output(result);
    Plan::elementwise(kernel.finish(), vec![Failure::new("divide by zero")])
}

/// A scan of `x * index`, with the sum of its squares. The initial state is also added to each result.
pub fn ramp_filter() -> Plan {
    let mut kernel = Builder::new("ramp filter");
    let (x, index) = (kernel.input(Type::F32), kernel.index(Type::I64));
    let initial = kernel.add_parameter(Type::F32);
    let ((state, before), bias) = (kernel.begin_state(initial), kernel.parameter_value(initial));
    let (index, half) = (kernel.convert(Type::F32, index), kernel.constant(0.5_f32));
    let (ramped, decayed) = (kernel.mul(x, index), kernel.mul(before, half));
    let next = kernel.add(ramped, decayed);
    kernel.end_state(state, next);
    let (biased, square) = (kernel.add(next, bias), kernel.mul(next, next));
    kernel.output(biased);
    kernel.reduce(Combine::Add, square);
    Plan::elementwise(kernel.finish(), Vec::new())
}

/// The input under a table of three taps.
pub fn fir() -> Plan {
    let mut plan = PlanBuilder::new("fir");
    let (xs, taps) =
        (plan.array_argument(Type::F32), plan.table(Slice::new(&[0.25_f32, 0.5, 2.0])));
    let (len, two) = (plan.length(xs), plan.constant(2_i64));
    let length = plan.compute(Type::I64, Op::Binary(Binary::Sub, len, two));
    let ys = plan.allocate(Type::F32, length);
    let mut kernel = Builder::new("fir");
    let (inputs, zero) =
        ([kernel.add_input(Type::F32), kernel.add_input(Type::F32)], kernel.constant(0_f32));
    let (fold, sum) = kernel.begin_fold(Quantity::Const(3), &[zero]);
    let at =
        |stride| Address { steps: vec![(fold, Quantity::Const(1))], ..Address::strided(stride, 0) };
    let (x, tap) = (kernel.load(inputs[0], at(1)), kernel.load(inputs[1], at(0)));
    let product = kernel.mul(x, tap);
    let next = kernel.add(sum[0], product);
    let total = kernel.end_fold(fold, &[next])[0];
    kernel.output(total);
    launch(&mut plan, kernel, length, &[], &[xs, taps], &[ys]);
    plan.finish(vec![Operand::Array(ys)])
}

/// The input times its sum, by way of a temporary, in two passes; then the input's first element.
pub fn two_passes() -> Plan {
    let mut plan = PlanBuilder::new("two passes");
    let (xs, zero) = (plan.array_argument(Type::F32), plan.constant(0_i64));
    let length = plan.length(xs);
    let (squares, ys) = (plan.allocate(Type::F32, length), plan.allocate(Type::F32, length));
    let mut kernel = Builder::new("sum");
    let x = kernel.input(Type::F32);
    let square = kernel.mul(x, x);
    kernel.output(square);
    kernel.reduce(Combine::Add, x);
    let sum = launch(&mut plan, kernel, length, &[], &[xs], &[squares])[0];
    let mut kernel = Builder::new("scale");
    let (x, square, factor) =
        (kernel.input(Type::F32), kernel.input(Type::F32), kernel.parameter(Type::F32));
    let scaled = kernel.mul(x, factor);
    let result = kernel.add(scaled, square);
    kernel.output(result);
    launch(&mut plan, kernel, length, &[sum], &[xs, squares], &[ys]);
    let first = plan.element(xs, zero);
    plan.finish(vec![Operand::Scalar(first), Operand::Array(ys)])
}

/// The input, then the input again; forwards, or with the second half reversed as it is read.
pub fn twice(reversed: bool) -> Plan {
    let mut plan = PlanBuilder::new("twice");
    let (xs, zero, one) =
        (plan.array_argument(Type::F32), plan.constant(0_i64), plan.constant(1_i64));
    let length = plan.length(xs);
    let double = plan.compute(Type::I64, Op::Binary(Binary::Add, length, length));
    let last = plan.compute(Type::I64, Op::Binary(Binary::Sub, length, one));
    let ys = plan.allocate(Type::F32, double);
    for (stride, from, to) in
        [(1, zero, zero), if reversed { (-1, last, length) } else { (1, zero, length) }]
    {
        let mut kernel = Builder::new("copy");
        let (input, output) = (kernel.add_input(Type::F32), kernel.add_output(Type::F32));
        let [source, target] = [(); 2].map(|()| Some(kernel.add_parameter(Type::I64)));
        let x = kernel.load(input, Address { base: source, ..Address::strided(stride, 0) });
        kernel.store(output, Address { base: target, ..Address::ELEMENT }, x);
        launch(&mut plan, kernel, length, &[from, to], &[xs], &[ys]);
    }
    plan.finish(vec![Operand::Array(ys)])
}

/// Each element and its negation, interleaved by two launches.
pub fn interleave() -> Plan {
    let mut plan = PlanBuilder::new("interleave");
    let xs = plan.array_argument(Type::F32);
    let length = plan.length(xs);
    let double = plan.compute(Type::I64, Op::Binary(Binary::Add, length, length));
    let ys = plan.allocate(Type::F32, double);
    for offset in 0..2 {
        let mut kernel = Builder::new("spread");
        let (x, output) = (kernel.input(Type::F32), kernel.add_output(Type::F32));
        let value = if offset == 0 { x } else { kernel.neg(x) };
        kernel.store(output, Address::strided(2, offset), value);
        launch(&mut plan, kernel, length, &[], &[xs], &[ys]);
    }
    plan.finish(vec![Operand::Array(ys)])
}

/// Plans of one `F32` array, and the scalars that follow it.
pub fn of_one_signal() -> Vec<(Plan, Vec<Scalar>)> {
    let plain = [reciprocal(), fir(), two_passes(), twice(false), twice(true), interleave()];
    plain
        .into_iter()
        .map(|plan| (plan, Vec::new()))
        .chain([(ramp_filter(), vec![0.25_f32.into()])])
        .collect()
}
