//! Rewrite rules, and the phases in which they and inlining are active.

use crate::{Binder, Expr, GlobalId, Lazy, ModuleId, Name, TyVar, Type};
use kikori_diagnostic::{Place, Span};
use serde::{Deserialize, Serialize};

/// When something is allowed. The optimiser runs an initial phase, then phases 2, 1 and 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// In every phase.
    Always,
    /// `[n]`: in phase `n` and later.
    From(u32),
    /// `[~n]`: before phase `n`.
    Before(u32),
    /// `[~]`: in no phase.
    Never,
}

/// What a definition's pragma says about inlining it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inlining {
    /// When it may be inlined: `Never` for a bare `NOINLINE`.
    pub activation: Activation,
    /// `INLINE`: its definition as written replaces every saturated call, whatever its size.
    pub eager: bool,
    /// `CONLIKE`: a saturated call may be duplicated so that a rule can fire.
    pub conlike: bool,
}

impl Default for Inlining {
    fn default() -> Self {
        Self { activation: Activation::Always, eager: false, conlike: false }
    }
}

/// One rule of a `RULES` pragma.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Rule {
    /// The name in quotes.
    pub name: Name,
    /// The module that defines it.
    pub module: ModuleId,
    /// Where it is defined, for library rules too.
    pub place: Place,
    /// Where it is defined, if the user did.
    pub span: Span,
    /// When it may fire.
    pub activation: Activation,
    /// The function at the head of its left side.
    pub head: GlobalId,
    /// What it says.
    pub equation: Lazy<Equation>,
}

/// The two sides of a [`Rule`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Equation {
    /// The quantified types.
    pub types: Vec<TyVar>,
    /// The quantified values: one for each dictionary on the left side, then the user's.
    pub variables: Vec<Binder>,
    /// The type of both sides.
    pub ty: Type,
    /// The rule's head applied to arguments.
    pub left: Expr,
    /// What replaces it.
    pub right: Expr,
}
