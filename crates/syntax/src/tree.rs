//! The syntax tree: a module as it was written, before any name has a meaning.
#![allow(missing_docs, reason = "the variants and fields are named after Haskell's grammar")]

use crate::{Name, Node, fixity::Fixity, lexer};
use kikori_diagnostic::Span;
use num_bigint::BigInt;
use std::fmt;

/// An occurrence of a name. `()`, `[]`, `(,)`, `->` and the kind `*` are names too.
#[derive(Clone, Debug)]
pub struct Ident {
    pub qualifier: Option<Name>,
    pub name: Name,
    pub span: Span,
}

impl Ident {
    /// An unqualified name.
    pub fn new(name: impl Into<Name>, span: Span) -> Ident {
        Ident { qualifier: None, name: name.into(), span }
    }

    /// The name of the tuples of a size.
    pub fn tuple(size: usize, span: Span) -> Ident {
        Ident::new(format!("({})", ",".repeat(size.saturating_sub(1))), span)
    }

    /// Whether it is spelt as a constructor is.
    pub fn is_constructor(&self) -> bool {
        self.name.starts_with(|c| lexer::is_capital(c) || ":([".contains(c))
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.qualifier {
            Some(qualifier) => write!(f, "{qualifier}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// Whether a name is made of symbols.
pub fn is_operator(name: &str) -> bool {
    name.starts_with(lexer::is_symbol)
}

#[derive(Debug)]
pub struct Module {
    /// `Main` if the file has no header.
    pub name: Ident,
    pub exports: Option<Vec<Item>>,
    /// With the implicit import of the Prelude.
    pub imports: Vec<Import>,
    pub declarations: Declarations,
    pub data: Vec<Data>,
    pub synonyms: Vec<Synonym>,
    pub classes: Vec<Class>,
    pub instances: Vec<Instance>,
    pub foreigns: Vec<Foreign>,
    pub rules: Vec<Rule>,
    pub defaults: Vec<Node<Vec<Type>>>,
}

#[derive(Debug)]
pub struct Import {
    pub module: Ident,
    pub qualified: bool,
    pub alias: Option<Name>,
    /// Whether `items` says what to leave out.
    pub hiding: bool,
    pub items: Option<Vec<Item>>,
}

/// An entry in a list of imports or exports.
#[derive(Debug)]
pub enum Item {
    Value(Ident),
    /// A type or class, with some of its members, or none listed for `(..)`.
    Type(Ident, Option<Vec<Ident>>),
    Module(Ident),
}

/// The declarations of values in one block.
#[derive(Debug, Default)]
pub struct Declarations {
    pub bindings: Vec<Binding>,
    pub signatures: Vec<(Ident, Type)>,
    pub fixities: Vec<(Ident, Fixity)>,
    pub inlines: Vec<(Ident, Inline)>,
}

#[derive(Debug)]
pub enum Binding {
    /// Adjacent clauses of one name. A plain variable has one clause with no patterns.
    Function(Ident, Vec<Clause>),
    Pattern(Pattern, Body),
}

#[derive(Debug)]
pub struct Clause {
    pub patterns: Vec<Pattern>,
    pub body: Body,
    pub span: Span,
}

/// What follows the patterns of a clause.
#[derive(Debug)]
pub struct Body {
    /// Each result with its guards.
    pub choices: Vec<(Vec<Statement>, Expr)>,
    pub locals: Declarations,
}

/// An `INLINE` pragma if it is `eager`, or else a `NOINLINE` pragma.
#[derive(Clone, Copy, Debug)]
pub struct Inline {
    pub eager: bool,
    pub conlike: bool,
    pub phase: Option<Phase>,
}

#[derive(Clone, Copy, Debug)]
pub enum Phase {
    From(u32),
    Before(u32),
    Never,
}

#[derive(Debug)]
pub struct Rule {
    pub name: Name,
    pub phase: Option<Phase>,
    pub types: Vec<Binder>,
    pub variables: Vec<Binder>,
    pub left: Expr,
    pub right: Expr,
    pub span: Span,
}

/// A variable with its type, or a type variable with its kind, if that is written.
#[derive(Clone, Debug)]
pub struct Binder {
    pub name: Ident,
    pub annotation: Option<Type>,
}

#[derive(Debug)]
pub struct Data {
    pub newtype: bool,
    pub name: Ident,
    pub parameters: Vec<Binder>,
    pub constructors: Vec<Constructor>,
    pub deriving: Vec<Ident>,
}

#[derive(Debug)]
pub struct Constructor {
    pub name: Ident,
    pub existentials: Vec<Binder>,
    pub context: Vec<Type>,
    pub fields: Vec<Field>,
    pub infix: bool,
}

#[derive(Debug)]
pub struct Field {
    pub label: Option<Ident>,
    pub strict: bool,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Synonym {
    pub name: Ident,
    pub parameters: Vec<Binder>,
    pub ty: Type,
}

#[derive(Debug)]
pub struct Class {
    pub context: Vec<Type>,
    pub name: Ident,
    pub parameter: Binder,
    pub body: Declarations,
}

#[derive(Debug)]
pub struct Instance {
    /// The class applied to a type, under any context and `forall`.
    pub head: Type,
    /// None for a standalone `deriving` declaration.
    pub body: Option<Declarations>,
}

#[derive(Debug)]
pub struct Foreign {
    /// `prim` rather than `ccall`.
    pub primitive: bool,
    pub entity: Name,
    pub name: Ident,
    pub ty: Type,
}

pub type Type = Node<TypeKind>;

#[derive(Debug)]
pub enum TypeKind {
    Variable(Name),
    Constructor(Ident),
    Apply(Type, Vec<Type>),
    Function(Type, Type),
    /// Of two or more.
    Tuple(Vec<Type>),
    Forall(Vec<Binder>, Type),
    Qualified(Vec<Type>, Type),
    Kinded(Type, Type),
    Wildcard,
}

#[derive(Clone, Debug)]
pub enum Literal {
    Integer(BigInt),
    /// `digits` times ten to the power of `exponent`.
    Fraction {
        digits: BigInt,
        exponent: i64,
    },
    Char(u32),
    String(Name),
}

/// Part of a run of operators.
#[derive(Clone, Debug)]
pub enum Piece<T> {
    Operand(T),
    Operator(Ident),
    /// Negation.
    Minus(Span),
    /// The operand that a section leaves out.
    Hole,
}

pub type Expr = Node<ExprKind>;

#[derive(Debug)]
pub enum ExprKind {
    /// A variable or a constructor.
    Name(Ident),
    Literal(Literal),
    Apply(Expr, Vec<Expr>),
    /// `@type`, among the arguments of an application.
    TypeArgument(Type),
    Operators(Vec<Piece<Expr>>),
    Parenthesised(Expr),
    /// A lambda, or `\case` with its one pattern a clause.
    Lambda(usize, Vec<Clause>),
    Let(Declarations, Expr),
    If(Expr, Expr, Expr),
    Case(Expr, Vec<Clause>),
    Do(Vec<Statement>, Expr),
    /// A section leaves components out.
    Tuple(Vec<Option<Expr>>),
    List(Vec<Expr>),
    Range {
        from: Expr,
        then: Option<Expr>,
        to: Option<Expr>,
    },
    Comprehension(Expr, Vec<Statement>),
    /// A construction if it starts with a constructor, or else an update.
    Record(Expr, Vec<(Ident, Expr)>),
    Annotated(Expr, Type),
    /// Syntax that only a pattern may have. What is a pattern is known only once it has been read.
    Pattern(Pattern),
}

/// A statement, a guard, or a qualifier in a comprehension.
#[derive(Debug)]
pub enum Statement {
    Bind(Pattern, Expr),
    Let(Declarations),
    Expr(Expr),
}

pub type Pattern = Node<PatternKind>;

#[derive(Debug)]
pub enum PatternKind {
    Wildcard,
    Variable(Ident),
    Literal { literal: Literal, negated: bool },
    Constructor(Ident, Vec<Pattern>),
    Record(Ident, Vec<(Ident, Pattern)>),
    Operators(Vec<Piece<Pattern>>),
    List(Vec<Pattern>),
    As(Ident, Pattern),
    Lazy(Pattern),
    Bang(Pattern),
    Annotated(Pattern, Type),
}
