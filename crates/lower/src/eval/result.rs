//! Evaluating a whole expression down to the scalars and arrays of its result.

use super::{
    Caller, Evaluator,
    state::Tree,
    value::{Array, Env, Eval, Stop, Value},
};
use crate::{
    graph::{Graph, Id},
    hazard::{Hazard, Hazards},
    loops::Stored,
    refusal::{Reason, Refusal},
    shape::Part,
};
use kikori_core::Expr;
use kikori_diagnostic::Span;

/// One of a plan's results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leaf {
    Scalar(Id),
    /// A loop's output, which no other result is.
    Array(Stored),
}

/// All that a plan is made from.
pub struct Evaluated {
    pub graph: Graph,
    pub arguments: Vec<Part>,
    pub results: Vec<Leaf>,
    pub hazards: Hazards,
    /// Whether the result is a tuple or a record, whose fields Haskell computes only on demand.
    pub lazy: bool,
}

impl<'p> Evaluator<'p> {
    /// Evaluates an expression, and gives its results if its type `has_leaves`.
    pub fn run(
        mut self,
        expr: &'p Expr,
        span: Span,
        has_leaves: bool,
    ) -> Result<Evaluated, Refusal> {
        self.span = expr.span.or(span);
        let (mut results, mut lazy) = (Vec::new(), false);
        let mut run = |this: &mut Self| {
            if this.caller == Caller::Host {
                this.take_outer_in_order()?;
            }
            let value = this.eval(expr, Env::Outer(this.outer.len()))?;
            lazy = matches!(value, Value::Data(_));
            if has_leaves { this.flatten(value, &mut results) } else { Ok(()) }
        };
        match run(&mut self) {
            Ok(()) => Ok(Evaluated {
                graph: self.graph,
                arguments: self.arguments,
                results,
                hazards: self.hazards,
                lazy,
            }),
            Err(Stop::Refused(refusal)) => Err(refusal),
            Err(Stop::Bottom(_)) => Err(Refusal { span: self.span, reason: Reason::Fails }),
        }
    }

    fn flatten(&mut self, value: Value<'p>, results: &mut Vec<Leaf>) -> Eval<()> {
        match value {
            Value::Scalar(id) => results.push(Leaf::Scalar(id)),
            Value::Array(array) => {
                let stored = self.store(&array, results)?;
                results.push(Leaf::Array(stored));
            }
            Value::Data(variants) => {
                for &field in variants[0].fields.iter() {
                    let (value, hazards) = self.isolated(|this| this.force(field));
                    self.incur(Hazard::Perhaps(hazards));
                    self.flatten(value?, results)?;
                }
            }
            _ => return self.refuse(Reason::NoGain),
        }
        Ok(())
    }

    /// Puts an array in memory of its own.
    fn store(&mut self, array: &Array, taken: &[Leaf]) -> Eval<Stored> {
        let (source, field) = match *array {
            Array::Computed(source, field)
                if !taken.contains(&Leaf::Array(Stored::Output(source, field))) =>
            {
                (source, field)
            }
            _ if self.caller == Caller::Vm && !is_computed(array) => {
                return self.refuse(Reason::NoGain);
            }
            _ => {
                let length = self.length(array);
                (
                    self.in_loop(length, false, |this, _, at| {
                        this.element(array, at).map(Tree::Scalar)
                    })?
                    .0,
                    0,
                )
            }
        };
        self.incur(Hazard::Loop(source));
        Ok(Stored::Output(source, field))
    }
}

fn is_computed(mut array: &Array) -> bool {
    while let Array::Slice { of, .. } = array {
        array = of;
    }
    matches!(array, Array::Computed(..))
}
