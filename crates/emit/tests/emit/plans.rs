//! Plans to emit.

use kikori_kernel::plan::{Failure, Launch, Operand};
use kikori_kernel::testing::{Case, Features};
use kikori_kernel::*;

/// Text that would end a comment or a string, or join two lines, in one language or another.
pub const AWKWARD: &str = "caf\u{e9} */ \"%s\" ??/\n#error escaped\u{2028}oops \\";

/// Looks bytes up in a table of three floats, divides each result by their sum, and gives the first.
pub fn look_up() -> Plan {
    let mut plan = PlanBuilder::new(AWKWARD);
    let (keys, table) =
        (plan.array_argument(Type::U8), plan.table(Slice::new(&[1_f32, 3.0, f32::INFINITY])));
    let (length, zero) = (plan.length(keys), plan.constant(0_i64));
    let empty = plan.compute(Type::Bool, Op::Compare(Compare::Eq, length, zero));
    plan.fail(empty, Failure::new("empty"));
    let (found, shares) = (plan.allocate(Type::F32, length), plan.allocate(Type::F32, length));
    let mut launch = |kernel: Builder, parameters, inputs, output, failures| {
        let launch = Launch::new(kernel.finish(), length, parameters, inputs, vec![output]);
        plan.launch(Launch { failures, ..launch })
    };

    let mut kernel = Builder::new(AWKWARD);
    let (key, entries, last) =
        (kernel.input(Type::U8), kernel.add_input(Type::F32), kernel.constant(2_u8));
    let (entry, outside) = (kernel.gather(entries, key), kernel.less(last, key));
    kernel.output(entry);
    kernel.reduce(Combine::Add, entry);
    kernel.fault(outside);
    let sum = launch(kernel, Vec::new(), vec![keys, table], found, vec![Failure::new(AWKWARD)]);

    let mut kernel = Builder::new("share");
    let (entry, total) = (kernel.input(Type::F32), kernel.parameter(Type::F32));
    let share = kernel.div(entry, total);
    kernel.output(share);
    launch(kernel, sum, vec![found], shares, Vec::new());
    let first = plan.element(shares, zero);
    plan.finish(vec![Operand::Array(shares), Operand::Scalar(first)])
}

/// [`look_up`], and plans of random kernels.
pub fn assorted(features: &Features, count: u64) -> impl Iterator<Item = Plan> {
    let plans = (0..count).map(|seed| {
        let kernel = Case::random(seed, features).kernel;
        let failures = kernel.faults.iter().map(|_| Failure::new("fault")).collect();
        Plan::elementwise(kernel, failures)
    });
    [look_up()].into_iter().chain(plans)
}
