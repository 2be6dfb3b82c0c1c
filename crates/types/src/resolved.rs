//! Haskell with ids for its values' names and without its sugar: what inference works on.

use kikori_core::{ConId, GlobalId, Inlining, Name, VarId};
use kikori_diagnostic::Span;
use kikori_syntax::{
    Node,
    tree::{self, Literal, Type},
};

/// The source of local variables' ids, which are distinct throughout a module.
#[derive(Default)]
pub(crate) struct Supply(u32);

impl Supply {
    pub fn fresh(&mut self) -> VarId {
        self.0 += 1;
        VarId(self.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Variable {
    Local(VarId),
    Global(GlobalId),
}

pub(crate) type Expr = Node<ExprKind>;

pub(crate) enum ExprKind {
    Variable(Variable),
    Constructor(ConId),
    Literal {
        literal: Literal,
        negated: bool,
    },
    Apply(Expr, Vec<Expr>),
    /// Only as an argument.
    TypeArgument(Type),
    /// An operator and its right operand.
    Section(Expr, Expr),
    /// A function of so many parameters.
    Function(usize, Match),
    Case(Expr, Match),
    If(Expr, Expr, Expr),
    Let(Vec<Group>, Expr),
    Annotated(Expr, Type),
    List(Vec<Expr>),
    /// The first of these that does not [fall through](ExprKind::FallThrough).
    FirstOf(Vec<Expr>),
    /// Goes on to the next guard or clause. It is always the result of the one that it is in.
    FallThrough,
    /// A run-time error with this cause, and the place.
    Failure(Name),
    /// The message that a failed pattern in a `do` block gives to `fail`.
    DoFailure,
}

pub(crate) struct Match {
    pub clauses: Vec<Clause>,
    pub otherwise: Expr,
}

impl Match {
    /// A name for one of the values that are matched.
    pub fn name(&self, position: usize) -> Name {
        self.clauses.first().map_or("x".into(), |first| first.patterns[position].name())
    }
}

pub(crate) struct Clause {
    pub patterns: Vec<Pattern>,
    pub body: Expr,
}

pub(crate) type Pattern = Node<PatternKind>;

pub(crate) enum PatternKind {
    Wildcard,
    /// A variable alone names a wildcard.
    Named(VarId, Name, Pattern),
    Char(u32),
    /// One that is compared with `==`.
    String(Name),
    /// A number, and whether it is negated.
    Number(Literal, bool),
    Constructor(ConId, Vec<Pattern>),
    Bang(Pattern),
    Annotated(Pattern, Type),
}

impl PatternKind {
    /// A name for what it matches, for dumps.
    pub fn name(&self) -> Name {
        let mut pattern = self;
        while let PatternKind::Bang(inner) | PatternKind::Annotated(inner, _) = pattern {
            pattern = inner;
        }
        if let PatternKind::Named(_, name, _) = pattern { name.clone() } else { "x".into() }
    }
}

/// Bindings that all depend on each other, or one alone.
pub(crate) struct Group {
    pub recursive: bool,
    /// The bindings in the order of inference, for which a signature breaks a cycle. One with a
    /// signature is alone in its step.
    pub steps: Vec<Vec<Binding>>,
}

pub(crate) struct Binding {
    pub variable: Variable,
    pub name: Name,
    pub signature: Option<Type>,
    /// Whether it has no parameters, so that the monomorphism restriction applies.
    pub restricted: bool,
    pub value: Expr,
}

/// The definition of a method in an instance, or its default in a class.
pub(crate) struct Method {
    pub selector: GlobalId,
    pub inlining: Inlining,
    pub value: Expr,
    pub span: Span,
}

pub(crate) struct Rule<'a> {
    pub syntax: &'a tree::Rule,
    /// One for each of the syntax's.
    pub variables: Vec<VarId>,
    pub left: Expr,
    pub right: Expr,
}
