//! The phases of the simplifier.

use crate::Activation;
use std::fmt;

/// A stage of simplification. Later ones compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    /// Before any that a pragma can name.
    Initial,
    /// `[2]`.
    Two,
    /// `[1]`.
    One,
    /// `[0]`.
    Zero,
    /// To a pragma this is still phase 0, but every rule has had its chance.
    Final,
}

impl Phase {
    pub(super) const ALL: [Phase; 5] =
        [Phase::Initial, Phase::Two, Phase::One, Phase::Zero, Phase::Final];

    fn number(self) -> Option<u32> {
        match self {
            Phase::Initial => None,
            Phase::Two => Some(2),
            Phase::One => Some(1),
            Phase::Zero | Phase::Final => Some(0),
        }
    }
}

impl fmt::Display for Phase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number() {
            Some(number) => write!(f, "phase {number}"),
            None => f.write_str("the initial phase"),
        }
    }
}

impl Activation {
    /// Whether something with this activation may happen in a phase.
    pub fn allows(self, phase: Phase) -> bool {
        let has_reached = |n| phase.number().is_some_and(|number| number <= n);
        match self {
            Activation::Always => true,
            Activation::From(n) => has_reached(n),
            Activation::Before(n) => !has_reached(n),
            Activation::Never => false,
        }
    }

    /// The first phase that it allows.
    pub fn start(self) -> Option<Phase> {
        Phase::ALL.into_iter().find(|&phase| self.allows(phase))
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Activation::Always => Ok(()),
            Activation::From(n) => write!(f, "[{n}]"),
            Activation::Before(n) => write!(f, "[~{n}]"),
            Activation::Never => f.write_str("[~]"),
        }
    }
}
