//! What a function becomes: its kernels, its temporaries, and the loops that stay on the VM.

use crate::{Error, FiredRule, NearMiss, Place, Plan, Signature, haskell::Haskell};
use kikori_core::{GlobalId, Record};
use kikori_diagnostic::counted;
use kikori_kernel::plan::{Launch, Operand};
use kikori_lower::{Left, Outcome};
use serde::Serialize;
use std::{fmt, sync::Arc};

/// What one function becomes. It prints as `kikori explain` shows it, and serialises as its JSON.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The function's name.
    pub function: String,
    /// Where it is defined.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// The rules that fired.
    pub rules: Vec<FiredRule>,
    /// The calls that a rule nearly rewrote.
    pub near_misses: Vec<NearMiss>,
    /// One for each pass over memory in a call.
    pub kernels: Vec<Pass>,
    /// The number of arrays that a call makes and does not give back.
    pub temporaries: usize,
    /// The loops that are left to the VM.
    pub unlowered: Vec<Unlowered>,
    /// The plans that hold the kernels.
    #[serde(skip)]
    pub plans: Vec<Arc<Plan>>,
}

/// One kernel of an [`Explanation`].
#[derive(Clone, Debug, Serialize)]
pub struct Pass {
    /// Its name in listings and debuggers.
    pub name: String,
    /// The element types of the arrays that it reads.
    pub inputs: Vec<&'static str>,
    /// The element types of the arrays that it writes.
    pub outputs: Vec<&'static str>,
    /// The number of its operations, with an elementary function as one.
    pub operations: usize,
    /// The number of values that it accumulates in any order.
    pub reductions: usize,
    /// The number of values that each element hands to the next. If there are any, that part of
    /// the kernel runs one element at a time.
    pub states: usize,
}

/// A loop that is left to the VM.
#[derive(Clone, Debug, Serialize)]
pub struct Unlowered {
    /// The code that stands in a kernel's way.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// Why, and what to change.
    pub reason: String,
}

impl Haskell {
    pub fn explain(&self, function: GlobalId) -> Result<Explanation, Error> {
        let (outcome, signature) = if self.signature(function).is_ok() {
            let compiled = self.compile(function, &[])?;
            (compiled.outcome, Some(compiled.signature))
        } else {
            let mut program = self.frontend.program.clone();
            self.optimise(&mut program, function, Record::Nothing)?;
            (self.lower(&mut program, function).outcome(function), None)
        };
        let global = &self.frontend.program[function];
        let unlowered = outcome.unlowered.iter().map(|Left { refusal, .. }| Unlowered {
            place: self.sources.place(refusal.span.or(global.span)),
            reason: refusal.reason.to_string(),
        });
        let (rules, near_misses) = self.rules_in(function)?;
        Ok(Explanation {
            rules,
            near_misses,
            temporaries: temporaries(&outcome, signature.as_ref()),
            unlowered: unlowered.collect(),
            ..Explanation::of_plans(
                &global.name,
                self.sources.place(global.span),
                outcome.plans.clone(),
            )
        })
    }
}

/// Every array that a loop makes is a temporary, but for as many as the function gives.
fn temporaries(outcome: &Outcome, signature: Option<&Signature>) -> usize {
    let arrays = |plan: &Arc<Plan>| {
        plan.temporaries().count()
            + plan.results.iter().filter(|it| matches!(it, Operand::Array(_))).count()
    };
    let made = outcome.plans.iter().map(arrays).sum::<usize>()
        + outcome.unlowered.iter().filter(|left| left.makes_vector).count();
    made.saturating_sub(
        signature.map_or(0, |it| it.results.iter().filter(|port| port.array).count()),
    )
}

impl Explanation {
    pub(crate) fn of_plans(function: &str, place: Option<Place>, plans: Vec<Arc<Plan>>) -> Self {
        Self {
            function: function.to_owned(),
            place,
            rules: Vec::new(),
            near_misses: Vec::new(),
            kernels: plans.iter().flat_map(|plan| plan.passes()).map(Pass::of).collect(),
            temporaries: plans.iter().map(|plan| plan.temporaries().count()).sum(),
            unlowered: Vec::new(),
            plans,
        }
    }

    /// Whether it makes no temporary and leaves no loop to the VM.
    pub fn is_fused(&self) -> bool {
        self.temporaries == 0 && self.unlowered.is_empty()
    }
}

impl Pass {
    fn of(Launch { kernel, .. }: &Launch) -> Self {
        let is_operation = |node: &kikori_kernel::Node| matches!(node, kikori_kernel::Node::Op(op) if !matches!(op, kikori_kernel::Op::Const(_)));
        Self {
            name: kernel.name.clone(),
            inputs: kernel.inputs.iter().map(|ty| ty.name()).collect(),
            outputs: kernel.outputs.iter().map(|ty| ty.name()).collect(),
            operations: kernel.instructions.iter().filter(|it| is_operation(&it.node)).count(),
            reductions: kernel.reductions.len(),
            states: kernel.states.len(),
        }
    }
}

/// As [`counted`], with a word for zero.
fn counted_or_no(number: usize, noun: &str) -> String {
    let text = counted(number, noun);
    text.strip_prefix('0').map_or(text.clone(), |nouns| format!("no{nouns}"))
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.function)?;
        self.place.iter().try_for_each(|place| write!(f, " ({place})"))?;
        let kernels = counted_or_no(self.kernels.len(), "kernel");
        writeln!(f, ": {kernels}, {}", counted_or_no(self.temporaries, "temporary"))?;
        self.rules.iter().try_for_each(|rule| writeln!(f, "  {rule}"))?;
        self.near_misses.iter().try_for_each(|miss| writeln!(f, "  {miss}"))?;
        for pass in &self.kernels {
            let (inputs, outputs) = (pass.inputs.join(", "), pass.outputs.join(", "));
            let operations = counted_or_no(pass.operations, "operation");
            write!(
                f,
                "  kernel {}: reads [{inputs}], writes [{outputs}], {operations}",
                pass.name
            )?;
            for (number, noun) in [(pass.reductions, "reduction"), (pass.states, "running state")] {
                if number > 0 {
                    write!(f, ", {}", counted(number, noun))?;
                }
            }
            writeln!(f)?;
        }
        for unlowered in &self.unlowered {
            write!(f, "  loop left to the VM")?;
            unlowered.place.iter().try_for_each(|place| write!(f, " at {place}"))?;
            writeln!(f, ": {}", unlowered.reason)?;
        }
        Ok(())
    }
}
