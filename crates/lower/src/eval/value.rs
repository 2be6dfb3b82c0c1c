//! What the evaluator computes with: Haskell's values, with unknown scalars inside.

use crate::{
    graph::Id,
    hazard::{FailureId, Hazards},
    known::LoopKind,
    loops::{LoopId, Stored},
    refusal::Refusal,
    shape::Part,
};
use kikori_core::{Binder, ConId, Expr, Primitive, Type};
use kikori_diagnostic::Span;
use num_bigint::BigInt;
use std::rc::Rc;

/// A value in weak head normal form.
#[derive(Clone)]
pub enum Value<'p> {
    /// A machine number, a `Char` or a `Bool`.
    Scalar(Id),
    Integer(Rc<BigInt>),
    /// The `Integer` that equals this machine number, which is whole.
    Whole(Id),
    /// The one of these whose condition holds.
    Data(Rc<[Variant]>),
    Function(Rc<Function<'p>>),
    Array(Rc<Array>),
    World,
}

/// A constructor that a value may have.
#[derive(Clone)]
pub struct Variant {
    pub constructor: ConId,
    pub when: Id,
    pub fields: Rc<[Thunk]>,
}

pub enum Function<'p> {
    Closure(&'p Binder, &'p Expr, Env),
    /// Something that waits for more arguments, with the types and values that it has.
    Partial(Callee, Vec<&'p Type>, Vec<Thunk>),
    Choice(Id, Value<'p>, Value<'p>),
}

/// A function that has no lambda to run.
#[derive(Clone, Copy)]
pub enum Callee {
    Constructor(ConId),
    Primitive(Primitive),
    Loop(LoopKind),
}

pub enum Array {
    Stored(Stored),
    /// One field of a loop's elements. It takes memory only if something needs it to.
    Computed(LoopId, usize),
    /// One field of what a loop that is being evaluated writes over.
    Unfinished(LoopId, usize),
    Slice {
        of: Rc<Array>,
        start: Id,
        length: Id,
    },
    Choice(Id, Rc<Array>, Rc<Array>),
    /// One that was filled element by element during evaluation: a position among the buffers.
    Buffer(usize),
}

/// A position in the evaluator's heap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Thunk(pub u32);

/// What a [`Thunk`] holds.
#[derive(Clone)]
pub enum Cell<'p> {
    Delayed(&'p Expr, Env, Span),
    /// The rest of a string literal.
    Text(&'p str),
    Choice(Id, Thunk, Thunk),
    /// A value that the VM has, and will pass to the plan.
    Outside(Rc<Part>),
    Running,
    Done(Result<Value<'p>, FailureId>, Hazards),
}

/// The variables in scope.
#[derive(Clone, Copy)]
pub enum Env {
    /// The first so many of those around the expression that is being lowered.
    Outer(usize),
    /// A position among the evaluator's bindings.
    Inner(u32),
}

/// Why evaluation gave no value.
pub enum Stop {
    /// The program fails here. That is no obstacle if it is in a branch.
    Bottom(FailureId),
    Refused(Refusal),
}

pub type Eval<T> = Result<T, Stop>;
