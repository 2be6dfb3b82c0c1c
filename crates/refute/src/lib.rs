//! Tests whether a rewrite rule is true, by running both its sides, with rules off, on generated
//! values.
//!
//! `instances` chooses types for a polymorphic rule, `generate` writes values of them as Core from
//! a list of `choices`, `trial` runs the two sides, `observe` compares what they give, and
//! `search` looks for a difference and then for the simplest choices that still show one.

mod choices;
mod generate;
mod instances;
mod observe;
mod scalars;
mod search;
mod toolkit;
mod trial;

pub use search::Checker;

use std::fmt;

/// What testing a rule found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The two sides agreed wherever both finished.
    Passed {
        /// The number of different cases in which both gave a value.
        cases: usize,
    },
    /// The rule is false.
    Refuted(Case),
    /// Nothing is claimed of the rule.
    Untested(Obstacle),
}

/// Why a rule could not be tested.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Obstacle {
    #[error("no types were found that meet its constraints")]
    NoInstance,
    #[error("no value of type `{0}` can be generated")]
    NoValue(String),
    #[error("its result holds an action, which is not run")]
    Action,
    #[error("its result holds a value of type `{0}`, which cannot be compared")]
    Opaque(String),
    #[error("it calls a native procedure")]
    Native,
    #[error(
        "both sides gave a value in only {agreed} of {tried} cases; in the rest they failed or ran out of fuel"
    )]
    TooFew { agreed: usize, tried: usize },
    #[error("its right side ran out of fuel where its left side gave a value\n{0}")]
    Unfinished(Case),
}

/// Values for a rule's variables, and what its sides then give, all as Haskell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The quantified variables, then any arguments that the sides were given.
    pub bindings: Vec<Binding>,
    /// What the left side gives.
    pub left: String,
    /// What the right side gives.
    pub right: String,
}

/// One variable of a [`Case`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Binding {
    pub name: String,
    pub value: String,
    pub ty: String,
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Binding { name, value, ty } in &self.bindings {
            writeln!(f, "  {name} = {value} :: {ty}")?;
        }
        write!(f, "  left side:  {}\n  right side: {}", self.left, self.right)
    }
}
