//! How a plan uses its arrays and scalars.

use kikori_kernel::plan::{ArrayId, Launch, Step};
use kikori_kernel::{Address, InputId, Kernel, OutputId, Plan, Value};

/// Each step, with the number of launches before it.
pub(crate) fn steps(plan: &Plan) -> impl Iterator<Item = (usize, &Step)> {
    plan.steps.iter().scan(0, |launches, step| {
        let before = *launches;
        *launches += usize::from(matches!(step, Step::Launch(_)));
        Some((before, step))
    })
}

/// Whether a step reads elements of an array.
pub(crate) fn reads(step: &Step, id: ArrayId) -> bool {
    match step {
        Step::Element { array, .. } => *array == id,
        Step::Launch(launch) => launch.inputs.contains(&id),
        _ => false,
    }
}

/// The launch of a step that writes an array, and which of its outputs that is.
pub(crate) fn writer(step: &Step, id: ArrayId) -> Option<(&Launch, OutputId)> {
    let Step::Launch(launch) = step else { return None };
    Some((launch, OutputId(launch.outputs.iter().position(|&output| output == id)? as u32)))
}

/// Whether a result may start at the address of an argument.
pub(crate) fn works_in_place(plan: &Plan, result: ArrayId, argument: ArrayId) -> bool {
    let mut steps = plan.steps.iter();
    let Some((launch, output)) = steps.find_map(|step| writer(step, result)) else { return true };
    let mut inputs = (0..).zip(&launch.inputs).filter(|&(_, &input)| input == argument);
    inputs.all(|(input, _)| launch.kernel.may_alias(output, InputId(input)))
        && !steps.any(|step| reads(step, argument))
}

/// Whether the stores to an output fill a run of it, in order and without gaps.
pub(crate) fn tiles(kernel: &Kernel, output: OutputId) -> bool {
    let stores = kernel.stores.iter().filter(|store| store.output == output);
    let mut addresses: Vec<_> = stores.map(|store| &store.address).collect();
    addresses.sort_unstable_by_key(|address| address.offset);
    addresses.first().is_some_and(|first| {
        first.stride == addresses.len() as i64
            && (0..).zip(&addresses).all(|(k, address)| {
                (address.stride, address.base) == (first.stride, first.base)
                    && address.offset.checked_sub(first.offset) == Some(k)
            })
    })
}

/// Whether it is plain that every element of an array is written before any is read.
pub(crate) fn is_filled(plan: &Plan, array: ArrayId, length: Value) -> bool {
    let first_use =
        plan.steps.iter().find(|step| reads(step, array) || writer(step, array).is_some());
    first_use.and_then(|step| writer(step, array)).is_some_and(|(launch, output)| {
        launch.length == length
            && (launch.kernel.stores.iter())
                .any(|s| s.output == output && s.address == Address::ELEMENT)
    })
}

/// For each scalar, the number of launches that must have ended before it can be computed.
pub(crate) fn launches_awaited(plan: &Plan) -> Vec<usize> {
    let mut awaited = vec![0; plan.scalars.len()];
    for (launches, step) in steps(plan) {
        match step {
            Step::Compute { target, op } => op.for_each_operand(|operand| {
                awaited[target.index()] = awaited[target.index()].max(awaited[operand.index()]);
            }),
            Step::Element { target, .. } => awaited[target.index()] = launches,
            Step::Launch(launch) => {
                launch.results.iter().for_each(|result| awaited[result.index()] = launches + 1);
            }
            _ => {}
        }
    }
    awaited
}

/// Whether all launches can be queued before any has ended, and before the arguments' data is there.
pub(crate) fn can_queue_ahead(plan: &Plan) -> bool {
    let (awaited, launches) = (launches_awaited(plan), plan.launches().count());
    let known = |value: &Value| awaited[value.index()] == 0;
    steps(plan).all(|(before, step)| match step {
        Step::Element { .. } => false,
        Step::Fail { when, .. } => before == launches || known(when),
        Step::Launch(launch) => known(&launch.length) && launch.parameters.iter().all(known),
        _ => true,
    })
}
