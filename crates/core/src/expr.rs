//! Core's expressions. Only `case` evaluates; arguments and `let` are lazy.

use crate::{ConId, GlobalId, Name, TyConId, TyVar, Type};
use kikori_diagnostic::Span;
use num_bigint::BigInt;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A local variable. Ids mean nothing outside one top-level definition or rule, and a binder may
/// shadow another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VarId(pub u32);

/// The place where a local variable is bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Binder {
    /// The variable.
    pub id: VarId,
    /// The user's name for it, for dumps and messages.
    pub name: Name,
    /// Its type.
    pub ty: Type,
}

/// An expression, cheap to clone.
#[derive(Clone, Debug)]
pub struct Expr {
    /// What it is.
    pub kind: Arc<ExprKind>,
    /// Where the user wrote it. Library code has none, and takes that of the call it is inlined at.
    pub span: Span,
}

/// The forms of expression.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    /// A local variable.
    Local(VarId),
    /// A top-level value, method, instance or primitive.
    Global(GlobalId),
    /// A data constructor as a curried function, which never evaluates its fields: the front end
    /// puts a `case` around each strict one. A newtype's constructor is a [`ExprKind::Cast`].
    Con(ConId),
    /// A literal.
    Literal(Literal),
    /// A function applied to a value or a dictionary.
    App(Expr, Expr),
    /// A polymorphic value applied to a type.
    TyApp(Expr, Type),
    /// A function.
    Lam(Binder, Expr),
    /// A polymorphic value.
    TyLam(TyVar, Expr),
    /// `let binder = first in second`, not recursive.
    Let(Binder, Expr, Expr),
    /// Bindings that see each other, and a body.
    LetRec(Vec<(Binder, Expr)>, Expr),
    /// See [`Case`].
    Case(Case),
    /// A value of the first type seen as the second; they differ only by newtypes.
    Cast(Expr, Type, Type),
}

/// Evaluates a value of any type to weak head normal form, and chooses by it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// What is evaluated.
    pub scrutinee: Expr,
    /// Names the evaluated value in the alternatives.
    pub binder: Binder,
    /// The type of every alternative.
    pub result: Type,
    /// They cover every value that can occur. A default comes last, and no pattern comes twice.
    pub alternatives: Vec<Alternative>,
}

/// One branch of a [`Case`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alternative {
    /// When it is taken.
    pub pattern: Pattern,
    /// What it gives.
    pub body: Expr,
}

/// A pattern, one level deep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pattern {
    /// A constructor, with its existential types and its fields.
    Con(ConId, Vec<TyVar>, Vec<Binder>),
    /// A character or a machine integer, as the bits of a [`Literal::Scalar`].
    Scalar(u64),
    /// Anything.
    Default,
}

/// A constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    /// A `Char` or a machine number, with its type. A `Bool` is a constructor instead.
    Scalar(TyConId, kikori_kernel::Scalar),
    /// An `Integer`.
    Integer(BigInt),
    /// A `[Char]`.
    String(Arc<str>),
}

/// What a function is applied to.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A type.
    Type(Type),
    /// A value or a dictionary.
    Value(Expr),
}

impl Expr {
    /// An expression at `span`.
    pub fn new(kind: ExprKind, span: Span) -> Expr {
        Expr { kind: Arc::new(kind), span }
    }

    /// This expression applied to arguments, at its own span.
    pub fn apply(self, arguments: impl IntoIterator<Item = Argument>) -> Expr {
        let span = self.span;
        arguments.into_iter().fold(self, |function, argument| match argument {
            Argument::Type(ty) => Expr::new(ExprKind::TyApp(function, ty), span),
            Argument::Value(value) => Expr::new(ExprKind::App(function, value), span),
        })
    }

    /// The head of an application, and its arguments from left to right.
    pub fn spine(&self) -> (&Expr, Vec<Argument>) {
        let (mut head, mut arguments) = (self, Vec::new());
        loop {
            let (function, argument) = match &*head.kind {
                ExprKind::App(function, value) => (function, Argument::Value(value.clone())),
                ExprKind::TyApp(function, ty) => (function, Argument::Type(ty.clone())),
                _ => break,
            };
            arguments.push(argument);
            head = function;
        }
        arguments.reverse();
        (head, arguments)
    }
}
