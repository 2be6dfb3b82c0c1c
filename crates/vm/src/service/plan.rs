//! Calls of plans, on the machine's own arrays.

use crate::{
    SharedArray, Vm,
    error::Result,
    machine::{Machine, Operand},
};
use kikori_core::GlobalId;
use kikori_kernel::{Array, Plan, plan};
use kikori_runtime::{Argument, Executable, Options, Workspace};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

/// The plans that have been called, compiled unless the device refused them.
pub(crate) struct Plans {
    options: Options,
    compiled: FxHashMap<GlobalId, Option<Workspace>>,
}

impl Plans {
    pub fn new(options: Options) -> Self {
        Self { options, compiled: FxHashMap::default() }
    }
}

impl Vm {
    /// Any failure of a plan leaves the loop to the machine, which finds the cause if there is one.
    pub(super) fn call_plan(
        &mut self,
        global: GlobalId,
        plan: &Arc<Plan>,
        first: Operand,
    ) -> Result<()> {
        let Plans { options, compiled } = &mut self.plans;
        let compile = || Executable::new(plan.clone(), options).ok().map(|it| it.workspace());
        if let Some(workspace) = compiled.entry(global).or_insert_with(compile)
            && call(&mut self.machine, workspace, plan, first)?
        {
            return self.machine.construct(0, plan.results.len());
        }
        self.machine.construct(1, 0)
    }
}

/// Pushes the results, if the plan succeeds.
fn call(
    machine: &mut Machine,
    workspace: &mut Workspace,
    plan: &Plan,
    first: Operand,
) -> Result<bool> {
    let mut given = Arguments::new();
    gather(machine, plan, first, &mut given)?;
    let mut outputs = SmallVec::<[Array; 4]>::new();
    let is_array = |result: &plan::Operand| matches!(result, plan::Operand::Array(_));
    if plan.results.iter().any(is_array) {
        let Ok(shapes) = workspace.shapes(&given) else { return Ok(false) };
        // Making an array may collect garbage, so the arguments are found again.
        drop(given);
        for (ty, length) in shapes {
            let Ok(output) = machine.new_array(ty, length, false) else { return Ok(false) };
            outputs.push(output);
        }
        given = Arguments::new();
        gather(machine, plan, first, &mut given)?;
    }
    let outcome = {
        let mut places = SmallVec::<[_; 4]>::new();
        outputs.iter_mut().for_each(|output| places.push(output.as_mut_slice()));
        workspace.call_parallel(&given, &mut places)
    };
    drop(given);
    let Ok(scalars) = outcome else { return Ok(false) };
    let (mut scalars, mut outputs) = (scalars.iter(), outputs.into_iter());
    for result in &plan.results {
        if is_array(result) {
            machine.push_array(SharedArray::own(outputs.next().expect("one for each")))?;
        } else {
            machine.push_scalar(*scalars.next().expect("one for each"))?;
        }
    }
    Ok(true)
}

type Arguments<'a> = SmallVec<[Argument<'a>; 12]>;

/// It fills a list in place: moving one costs as much as a short kernel.
fn gather<'a>(
    machine: &'a Machine,
    plan: &Plan,
    first: Operand,
    arguments: &mut Arguments<'a>,
) -> Result<()> {
    for (operand, &wanted) in (first..).zip(&plan.arguments) {
        arguments.push(match wanted {
            plan::Operand::Scalar(_) => Argument::Scalar(machine.scalar(operand, plan.ty(wanted))?),
            plan::Operand::Array(_) => Argument::Array(machine.array(operand)?.as_slice()),
        });
    }
    Ok(())
}
