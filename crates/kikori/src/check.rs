//! Testing whether a module's rewrite rules are true.

use crate::{Module, Place, Verdict, haskell::Haskell};
use kikori_refute::Checker;
use std::fmt;

/// One rule, and what testing it found. It prints as `kikori check` shows it.
#[derive(Clone, Debug)]
pub struct CheckedRule {
    /// The name in quotes.
    pub name: String,
    /// Where it is defined.
    pub place: Place,
    /// Passed, refuted or untested.
    pub verdict: Verdict,
}

impl Module {
    /// Tests the rules of this file and of those beside it that it imports, each as it is asked for.
    pub fn check(&self) -> impl Iterator<Item = CheckedRule> {
        self.haskell().into_iter().flat_map(|haskell| haskell.check())
    }
}

impl Haskell {
    fn check(&self) -> impl Iterator<Item = CheckedRule> {
        let program = &self.frontend.program;
        let checker = Checker::new(program, self.sources.clone());
        let own = program.rules.iter().enumerate().filter(|(_, rule)| !rule.span.is_none());
        own.map(move |(position, rule)| CheckedRule {
            name: rule.name.to_string(),
            place: rule.place.clone(),
            verdict: checker.check(position),
        })
    }
}

impl fmt::Display for CheckedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: rule \"{}\" ", self.place, self.name)?;
        match &self.verdict {
            Verdict::Passed { cases: 1 } => write!(f, "passed its one case"),
            Verdict::Passed { cases } => write!(f, "passed {cases} cases"),
            Verdict::Refuted(case) => write!(f, "is false; a counterexample:\n{case}"),
            Verdict::Untested(obstacle) => write!(f, "is untested: {obstacle}"),
        }
    }
}
