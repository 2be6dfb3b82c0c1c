//! The optimiser: inlining, rewrite rules, specialisation and strictness. `passes` lists the steps.

mod eta;
mod passes;
mod phase;
mod prepare;
mod rules;
mod session;
mod shape;
mod simplify;
mod sink;
mod specialise;
mod strictness;
mod summary;
mod trace;
mod unfolding;
mod usage;

pub use phase::Phase;
pub use rules::rule_warnings;
pub use summary::Notes;
pub use trace::{Cause, Fired, Firing, NearMiss, Record, Trace};

use crate::{CheckError, Expr, GlobalId, ModuleId, Name, Program};
use kikori_diagnostic::{Diagnostic, Place, Span};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use unfolding::{Unfolding, Version};

/// How to [`optimise`].
#[derive(Clone, Debug)]
pub struct Options {
    /// Whether to check Core after every pass. The default is to do so in debug builds.
    pub check: bool,
    /// The globals to optimise, with all that they reach in any module. The default is the module's.
    pub roots: Option<Vec<GlobalId>>,
    /// What to put in the trace.
    pub record: Record,
}

impl Default for Options {
    fn default() -> Self {
        Self { check: cfg!(debug_assertions), roots: None, record: Record::Nothing }
    }
}

/// Why a module could not be optimised.
#[derive(Clone, Debug, thiserror::Error)]
pub enum OptimiseError {
    /// Rules kept firing until the budget was spent.
    #[error("{} for ever in `{function}`", describe_cycle(.cycle))]
    Endless {
        /// The definition that they rewrote.
        function: Name,
        /// The first of the rules that the user wrote, or else that definition.
        span: Span,
        /// The rules, each of which makes work for the next, and where they are defined.
        cycle: Vec<(Name, Place)>,
        /// How often rules had fired in the definition.
        firings: u32,
    },
    /// A pass has a fault.
    #[error("internal error after {pass}: {error}")]
    IllFormed {
        /// Which pass.
        pass: &'static str,
        /// What it made.
        error: Box<CheckError>,
    },
}

fn describe_cycle(cycle: &[(Name, Place)]) -> String {
    let names: Vec<_> = cycle.iter().map(|(name, _)| format!("\"{name}\"")).collect();
    match &names[..] {
        [only] => format!("rule {only} rewrites its own result"),
        _ => format!("rules {} loop, rewriting each other's results", names.join(", ")),
    }
}

impl OptimiseError {
    fn endless(program: &Program, function: GlobalId, cycle: &[usize], firings: u32) -> Self {
        let rules = cycle.iter().map(|&rule| &program.rules[rule]);
        OptimiseError::Endless {
            function: program[function].name.clone(),
            span: rules.clone().rfold(program[function].span, |later, rule| rule.span.or(later)),
            cycle: rules.map(|rule| (rule.name.clone(), rule.place.clone())).collect(),
            firings,
        }
    }

    /// The error as it is shown to a person.
    pub fn diagnostic(&self) -> Diagnostic {
        let OptimiseError::Endless { span, cycle, firings, .. } = self else {
            return Diagnostic::error(Span::NONE, self);
        };
        let place = |(name, place): &(Name, Place)| format!("\"{name}\" is defined at {place}");
        cycle.iter().map(place).fold(Diagnostic::error(*span, self), Diagnostic::note).note(format!(
            "the step budget ended the loop after {firings} firings; a right side must not match \
             a left side again in the same phase"
        ))
    }
}

/// Fills in [`Global::optimised`](crate::Global::optimised), and adds the globals that it makes.
pub fn optimise(
    program: &mut Program,
    module: ModuleId,
    options: &Options,
) -> Result<Trace, OptimiseError> {
    let roots = options.roots.clone().unwrap_or_else(|| {
        let globals = (0..).map(GlobalId).zip(&program.globals);
        globals.filter(|(_, global)| global.module == module).map(|(id, _)| id).collect()
    });
    let mut optimiser = Optimiser {
        rules: rules::Index::new(program),
        program,
        options,
        patterns: FxHashMap::default(),
        visible: FxHashMap::default(),
        early: FxHashMap::default(),
        unfoldings: FxHashMap::default(),
        origins: FxHashMap::default(),
        passed: FxHashSet::default(),
        methods: Vec::new(),
        fused: 0,
        trace: Trace::default(),
        failure: None,
    };
    optimiser.reach(roots)?;
    Ok(optimiser.trace)
}

/// What the definitions of one call of [`optimise`] share.
struct Optimiser<'p> {
    program: &'p mut Program,
    options: &'p Options,
    rules: rules::Index,
    patterns: FxHashMap<usize, Rc<rules::Pattern>>,
    visible: FxHashMap<ModuleId, Rc<[bool]>>,
    /// Definitions as the initial phase left them.
    early: FxHashMap<GlobalId, Expr>,
    unfoldings: FxHashMap<(GlobalId, Version), Rc<Unfolding>>,
    /// For each global made here: how many copies led to it, and whether the user's rules apply.
    origins: FxHashMap<GlobalId, (u32, bool)>,
    /// The instances whose dictionaries are still passed at run time.
    passed: FxHashSet<GlobalId>,
    /// Their methods, which are yet to be optimised.
    methods: Vec<GlobalId>,
    /// The size of all the functions on vectors so far, with what each has taken in.
    fused: u32,
    trace: Trace,
    /// The first error. Work goes on without rules after it, so that no pass has to unwind.
    failure: Option<OptimiseError>,
}
