//! Running the suite's cases on a device, and judging what comes back.

use kikori_gpu::Api;
use kikori_kernel::plan::Failure;
use kikori_kernel::testing::{Case, Run};
use kikori_kernel::*;
use kikori_runtime::{Argument, Device, Error, Executable, Options};
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

fn device(api: Api) -> &'static RwLock<Device> {
    static DEVICES: [OnceLock<RwLock<Device>>; 3] = [const { OnceLock::new() }; 3];
    DEVICES[api as usize].get_or_init(|| RwLock::new(api.open().unwrap()))
}

pub fn shared(api: Api) -> RwLockReadGuard<'static, Device> {
    device(api).read().unwrap_or_else(PoisonError::into_inner)
}

pub fn alone(api: Api) -> RwLockWriteGuard<'static, Device> {
    device(api).write().unwrap_or_else(PoisonError::into_inner)
}

/// A plan that takes a kernel's length, its outputs' lengths, its parameters and its inputs.
pub fn compile(
    device: &Device,
    kernel: &Kernel,
    denormals: Denormals,
) -> Result<Executable, Error> {
    let failures = (0..kernel.faults.len()).map(|fault| Failure::new(fault.to_string()));
    let plan = Plan::of_kernel(kernel.clone(), failures.collect());
    let options = Options {
        device: device.clone(),
        flush_denormals: denormals == Denormals::Flush,
        ..Options::default()
    };
    Executable::new(plan.into(), &options)
}

pub fn run(executable: &Executable, case: &Case) -> Run {
    case.run(|inputs, outputs| {
        let lengths = [case.length]
            .into_iter()
            .chain(outputs.iter().map(SliceMut::len))
            .map(|len| Scalar::from(len as i64));
        let scalars = lengths.chain(case.parameters.iter().copied()).map(Argument::Scalar);
        let arguments: Vec<_> =
            scalars.chain(inputs.iter().copied().map(Argument::Array)).collect();
        match executable.workspace().call(&arguments, outputs) {
            Ok(results) => Ok(results.to_vec()),
            Err(Error::Failed { failure, index }) => Err(CallError::Fault {
                index: index.unwrap() as usize,
                fault: failure.message.parse().unwrap(),
            }),
            Err(error) => panic!("{error}\n{}", case.kernel),
        }
    })
}

/// Runs cases, and gives `None` for those that the device refuses. A driver takes up to a second for
/// a kernel, so those that can are run side by side in one, of up to `arrays` arrays.
pub fn run_all(device: &Device, cases: &[Case], arrays: usize) -> Vec<Option<Run>> {
    let key = |case: &Case| {
        (case.denormals == Denormals::Flush, (!is_plain(case)).then_some(case.length))
    };
    let mut order: Vec<_> = (0..cases.len()).collect();
    order.sort_by_key(|&k| key(&cases[k]));
    let (mut runs, mut compiled) = (vec![None; cases.len()], std::collections::HashMap::new());
    let mut used = 0;
    let joins = |&a: &usize, &b: &usize| {
        let size = |k: usize| {
            cases[k].inputs.len() + cases[k].outputs.len() + cases[k].kernel.reductions.len()
        };
        used += size(a);
        let joins = used + size(b) <= arrays
            && key(&cases[a]) == key(&cases[b])
            && can_merge(&cases[a])
            && can_merge(&cases[b]);
        used *= usize::from(joins);
        joins
    };
    let mut groups: Vec<_> = order.chunk_by(joins).collect();
    while let Some(group) = groups.pop() {
        let case = merge(group.iter().map(|&k| &cases[k]).collect());
        let entry = compiled.entry((case.kernel.clone(), case.denormals));
        let mut whole = match entry.or_insert_with(|| compile(device, &case.kernel, case.denormals))
        {
            Ok(executable) => run(executable, &case),
            Err(Error::Unsupported { .. }) => {
                groups.extend(group.chunks(1).filter(|_| group.len() > 1));
                continue;
            }
            Err(error) => panic!("{error}\n{}", case.kernel),
        };
        for &k in group {
            let outputs = cases[k].outputs.iter().map(|like| {
                Array::copy_of(whole.outputs.remove(0).as_slice().slice(0..like.len())).unwrap()
            });
            let (outputs, count) = (outputs.collect(), cases[k].kernel.result_types().count());
            let results = whole
                .results
                .as_mut()
                .map(|results| results.drain(..count).collect())
                .map_err(|error| *error);
            runs[k] = Some(Run { results, outputs });
        }
    }
    runs
}

fn can_merge(Case { kernel, .. }: &Case) -> bool {
    kernel.states.is_empty()
        && kernel.folds.is_empty()
        && kernel.faults.is_empty()
        && kernel
            .loads()
            .map(|(_, address)| address)
            .chain(kernel.stores.iter().map(|s| &s.address))
            .all(|at| *at == Address::ELEMENT)
        && !(0..kernel.inputs.len() as u32).any(|input| kernel.gathers(InputId(input)))
}

/// Whether further elements would change nothing of the case's own.
fn is_plain(case: &Case) -> bool {
    can_merge(case) && case.kernel.reductions.is_empty()
}

fn merge(cases: Vec<&Case>) -> Case {
    if let [only] = cases[..] {
        return only.clone();
    }
    let (mut builder, length) =
        (Builder::new("merged"), cases.iter().map(|case| case.length).max().unwrap());
    for Case { kernel, .. } in &cases {
        let parameters: Vec<_> =
            kernel.parameters.iter().map(|&ty| builder.parameter(ty)).collect();
        let inputs: Vec<_> = kernel.inputs.iter().map(|&ty| builder.input(ty)).collect();
        let outputs: Vec<_> = kernel.outputs.iter().map(|&ty| builder.add_output(ty)).collect();
        let mut values: Vec<Value> = Vec::new();
        for Instruction { ty, node } in &kernel.instructions {
            values.push(match *node {
                Node::Op(op) => builder.op(*ty, op.map_operands(|value| values[value.index()])),
                Node::Parameter(id) => parameters[id.index()],
                Node::Load(id, _) => inputs[id.index()],
                _ => builder.node(*ty, node.clone()),
            });
        }
        kernel.stores.iter().for_each(|s| {
            builder.store(outputs[s.output.index()], Address::ELEMENT, values[s.value.index()])
        });
        kernel.reductions.iter().for_each(|r| builder.reduce(r.combine, values[r.value.index()]));
    }
    let padded = |array: &Array| {
        Array::from_fn(array.ty(), length, |at| {
            array.as_slice().get(at).unwrap_or(Scalar::zero(array.ty()))
        })
        .unwrap()
    };
    Case {
        kernel: builder.finish(),
        length,
        denormals: cases[0].denormals,
        parameters: cases.iter().flat_map(|case| case.parameters.clone()).collect(),
        inputs: cases.iter().flat_map(|case| &case.inputs).map(padded).collect(),
        outputs: cases.iter().flat_map(|case| &case.outputs).map(padded).collect(),
    }
}
