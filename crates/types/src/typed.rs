//! What inference makes: terms with every type and dictionary written out. Their types and
//! dictionaries are references into tables that are complete only at the end of the module.

use crate::{resolved::Variable, ty::Ty};
use kikori_core::{ConId, GlobalId, Literal, Name, VarId};
use kikori_syntax::{Node, tree};

/// A position in the table of [`Evidence`].
#[derive(Clone, Copy)]
pub(crate) struct Dictionary(pub usize);

/// How to make a dictionary.
#[derive(Clone)]
pub(crate) enum Evidence {
    Unsolved,
    Same(Dictionary),
    /// A variable that is bound at this level.
    Given(VarId, u32),
    /// An instance or the selector of a superclass, with its arguments.
    Apply(GlobalId, Vec<Ty>, Vec<Dictionary>),
}

#[derive(Clone)]
pub(crate) struct Binder {
    pub id: VarId,
    pub name: Name,
    pub ty: Ty,
}

#[derive(Clone)]
pub(crate) enum Parameter {
    Type(Ty),
    Value(Binder),
}

#[derive(Clone)]
pub(crate) enum Argument {
    Type(Ty),
    Dictionary(Dictionary),
    Value(Term),
}

/// What a set of bindings without signatures is polymorphic in.
#[derive(Default)]
pub(crate) struct Generalisation {
    pub parameters: Vec<Parameter>,
    /// The same as arguments, which is how the bindings call each other.
    pub own_arguments: Vec<Argument>,
    /// The level around the bindings.
    pub level: u32,
    /// The arguments of each use from outside, if the bindings are local.
    pub uses: Vec<Vec<Argument>>,
}

pub(crate) type Term = Node<TermKind>;

pub(crate) enum TermKind {
    Variable(Variable),
    /// A variable of a [`Generalisation`], with its arguments unless it is used from inside.
    Generalised(Variable, usize, Option<Vec<Argument>>),
    Constructor(ConId),
    Dictionary(Dictionary),
    Literal(Literal),
    Number(Number),
    Apply(Term, Vec<Argument>),
    Lambda(Vec<Parameter>, Term),
    List(Ty, Vec<Term>),
    Cast(Term, Ty, Ty),
    Failure(Ty, Name),
    Let(Vec<Group>, Term),
    /// The root of a choice, with the type of its outcomes.
    Choose(Ty, Choice),
}

pub(crate) enum Choice {
    /// Names a value, lazily.
    Bind(Binder, Term, Term),
    /// Subjects, clauses, and the outcome if none fits.
    Match(Vec<Binder>, Vec<Clause>, Term),
    If(Term, Term, Term),
    FirstOf(Vec<Term>),
    FallThrough,
}

pub(crate) struct Number {
    pub literal: tree::Literal,
    pub negated: bool,
    pub ty: Ty,
    /// That of the literal's class, and that of `Num`; none if the type is known to be primitive.
    pub dictionaries: Option<[Dictionary; 2]>,
}

pub(crate) struct Clause {
    pub patterns: Vec<Pattern>,
    pub body: Term,
}

pub(crate) type Pattern = Node<PatternKind>;

pub(crate) enum PatternKind {
    Wildcard,
    Named(VarId, Pattern),
    Char(u32),
    /// With its type and that type's dictionary of `Eq`.
    String(Name, Ty, Dictionary),
    /// With the dictionary of `Eq`, unless the type is known to be a machine integer.
    Number(Number, Option<Dictionary>),
    /// With the types that it hides, and a binder and a pattern for each dictionary and field.
    Constructor(ConId, Vec<Ty>, Vec<(Binder, Pattern)>),
    Bang(Pattern),
}

pub(crate) struct Group {
    pub recursive: bool,
    pub bindings: Vec<Binding>,
}

pub(crate) struct Binding {
    pub variable: Variable,
    pub name: Name,
    /// The type of `value`, which is inside the generalisation if there is one.
    pub ty: Ty,
    pub generalisation: Option<usize>,
    pub value: Term,
}

pub(crate) struct Rule<'a> {
    pub syntax: &'a tree::Rule,
    pub head: GlobalId,
    pub types: Vec<Ty>,
    pub dictionaries: Vec<Binder>,
    pub variables: Vec<Binder>,
    pub ty: Ty,
    pub left: Term,
    pub right: Term,
}
