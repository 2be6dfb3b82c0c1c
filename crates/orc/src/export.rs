//! Plans and functions as text that the real `orcc` accepts.
//!
//! liborc has no virtual arrays. Each becomes a source, and a comment says how to fill it.

mod code;
mod select;
mod translate;

use crate::bytecode::{self, BeyondLiborc};
use crate::{Error, Function, Kind, Virtual};
use kikori_kernel::plan::{Launch, Step};
use kikori_kernel::{Assumptions, Denormals, Kernel, Node, ParameterId, Plan, Type, Unsupported};
use std::borrow::Borrow;

/// Why there is no ORC program that does the same.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Refusal {
    #[error("ORC has no {0}")]
    Lacks(String),
    #[error(transparent)]
    Operation(#[from] Unsupported),
    #[error("the program is too large: {0}")]
    TooLarge(#[from] BeyondLiborc),
    #[error("the program is too large: {0}")]
    FarTooLarge(#[from] Error),
}

impl Refusal {
    fn lacks(what: impl Into<String>) -> Self {
        Refusal::Lacks(what.into())
    }
}

/// One function for each pass of some plans, after comments that say how to call them.
pub fn export(plans: &[impl Borrow<Plan>]) -> Result<String, Refusal> {
    let count: usize = plans.iter().map(|plan| plan.borrow().passes().count()).sum();
    if count == 0 {
        return Err(Refusal::lacks("function without a kernel"));
    }
    let mut text = comment(
        "Each launch in a plan is a function that follows it. The launch gives that function's\n\
         parameters p0, p1, ... and then its sources in0, in1, ... ORC flushes denormals to zero.",
    );
    let mut numbers = 1..;
    for plan in plans {
        let plan = in_order_of_arguments(plan.borrow().clone());
        let listing = plan.to_string();
        text += "\n";
        text += &comment(listing.split("\n\n").next().unwrap_or(&listing));
        for (launch, number) in plan.passes().zip(&mut numbers) {
            let suffix = if count > 1 { format!("_{number}") } else { String::new() };
            text += "\n";
            text += &export_kernel(&launch.kernel, &(identifier(&plan.name) + &suffix))?;
        }
    }
    Ok(text)
}

/// A kernel has its inputs and parameters in any order. Callers expect that of the arguments.
fn in_order_of_arguments(mut plan: Plan) -> Plan {
    for step in &mut plan.steps {
        // Scans and inner loops name parameters too, but ORC has neither.
        let Step::Launch(launch) = step else { continue };
        if !launch.kernel.states.is_empty() || !launch.kernel.folds.is_empty() {
            continue;
        }
        let Launch { kernel, inputs, parameters, .. } = &mut **launch;
        let new_input = sort_together(inputs, &mut kernel.inputs);
        let new_parameter = sort_together(parameters, &mut kernel.parameters);
        let renumber = |id: &mut ParameterId| id.0 = new_parameter[id.index()];
        for instruction in &mut kernel.instructions {
            match &mut instruction.node {
                Node::Parameter(id) => renumber(id),
                Node::Gather(id, _) => id.0 = new_input[id.index()],
                Node::Load(id, address) => {
                    id.0 = new_input[id.index()];
                    address.base.iter_mut().for_each(renumber);
                }
                _ => {}
            }
        }
        kernel.stores.iter_mut().flat_map(|store| &mut store.address.base).for_each(renumber);
    }
    plan
}

/// Sorts keys with their types, and gives the new position of each.
fn sort_together<K: Copy + Ord>(keys: &mut [K], types: &mut [Type]) -> Vec<u32> {
    let mut rows: Vec<_> = (0..keys.len()).map(|old| (keys[old], old, types[old])).collect();
    rows.sort_unstable();
    let mut positions = vec![0; rows.len()];
    for (new, (key, old, ty)) in rows.into_iter().enumerate() {
        (keys[new], types[new], positions[old]) = (key, ty, new as u32);
    }
    positions
}

fn export_kernel(kernel: &Kernel, name: &str) -> Result<String, Refusal> {
    let assumptions = Assumptions { denormals: Denormals::Flush, max_length: i32::MAX as u64 };
    let mut kernel = kernel.optimise(&assumptions);
    let mut text = String::new();
    if let Some(parts) = kernel.materialise_virtual_arrays(|made| made.node == Node::Index) {
        let first = kernel.inputs.len();
        let pairs =
            (first..parts.consumer.inputs.len()).map(|at| format!("in{at} from out{}", at - first));
        let pairs = pairs.collect::<Vec<_>>().join(", ");
        text = comment(&format!(
            "Fill {pairs} of this loop over i from 0 to n - 1:\n\n{}",
            parts.supplier
        ));
        kernel = parts.consumer;
    }
    let function = translate::translate(&kernel, name)?;
    bytecode::encode(&function)?;
    Ok(text + &function.to_string())
}

impl Function {
    /// The function as it was written, but with sources for its virtual arrays.
    pub fn export(&self) -> Result<String, Refusal> {
        let (mut real, mut text) = (self.clone(), String::new());
        for (at, variable) in self.variables().iter().enumerate() {
            let Kind::Virtual(array) = variable.kind else { continue };
            let wave = |name, step, phase| {
                let formula = format!("{name}({} * i + {})", self.angle(step), self.angle(phase));
                (formula, Some(if variable.size == 4 { "float" } else { "double" }))
            };
            let (formula, c_type) = match array {
                Virtual::Index => ("i".to_owned(), None),
                Virtual::Sin { step, phase } => wave("sin", step, phase),
                Virtual::Cos { step, phase } => wave("cos", step, phase),
            };
            text += &comment(&format!(
                "Fill {}[i] with {formula}, for i from 0 to n - 1.",
                variable.name
            ));
            real.make_real(at, c_type);
        }
        bytecode::encode(&real)?;
        Ok(text + &real.to_string())
    }
}

fn comment(text: &str) -> String {
    let line = |line: &str| format!("# {line}").trim_end().to_owned() + "\n";
    text.trim_end().split(['\n', '\r']).map(line).collect()
}

/// A name that C takes.
fn identifier(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if crate::orcc::is_identifier(&name) { name } else { format!("kernel_{name}") }
}
