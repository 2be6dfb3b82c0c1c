//! The values that come from outside a plan, and become its arguments.

use super::{
    Caller, Evaluator,
    value::{Array, Cell, Env, Eval, Thunk, Value, Variant},
};
use crate::{
    graph::Node,
    hazard::Hazard,
    loops::Stored,
    refusal::Reason,
    shape::{DEEPEST, Part, Shape, Step, has_siblings},
};
use kikori_core::{Binder, Expr, ExprKind, GlobalId, Type, VarId, builtin};
use kikori_diagnostic::Span;
use std::rc::Rc;

/// A variable in scope around the expression that is being lowered.
#[derive(Clone, Copy)]
pub struct Outer<'p> {
    pub binder: &'p Binder,
    /// What a `let` binds it to, and how many of the outer variables that sees.
    pub definition: Option<(&'p Expr, usize)>,
    /// Whether it is known to be evaluated already.
    pub evaluated: bool,
}

impl<'p> Evaluator<'p> {
    /// A shared value that a plan can take is left to the VM. Other definitions are looked into.
    fn is_left_to_vm(&self, ty: &Type, definition: &Expr) -> bool {
        let constant = matches!(&*definition.kind, ExprKind::Literal(_) | ExprKind::Con(_));
        self.caller == Caller::Vm && !constant && Shape::of(self.program, ty).is_some()
    }

    pub(super) fn global_thunk(&mut self, id: GlobalId, mention: &Expr, body: &'p Expr) -> Thunk {
        let global = &self.program[id];
        self.allocate(if !global.span.is_none() && self.is_left_to_vm(&global.ty, body) {
            Cell::Outside(Part::whole(mention.clone(), (*global.ty).clone()).into())
        } else {
            Cell::Delayed(body, Env::Outer(0), self.span)
        })
    }

    pub(super) fn outer_variable(&mut self, variable: VarId, visible: usize) -> Eval<Thunk> {
        let is_it = |outer: &Outer| outer.binder.id == variable;
        let position = self.outer[..visible].iter().rposition(is_it);
        let position = position.expect("Core that passes the checker binds every variable");
        if let Some(&thunk) = self.outer_thunks.get(&position) {
            return Ok(thunk);
        }
        let Outer { binder, definition, .. } = self.outer[position];
        let cell = match definition {
            Some((definition, visible)) if !self.is_left_to_vm(&binder.ty, definition) => {
                Cell::Delayed(definition, Env::Outer(visible), self.span)
            }
            // The plan's call could not name it.
            _ if self.outer[position + 1..].iter().any(is_it) => {
                return self.refuse(Reason::NoGain);
            }
            _ => {
                let mention = Expr::new(ExprKind::Local(variable), Span::NONE);
                Cell::Outside(Part::whole(mention, binder.ty.clone()).into())
            }
        };
        let thunk = self.allocate(cell);
        self.outer_thunks.insert(position, thunk);
        Ok(thunk)
    }

    /// Makes the outer variables the plan's arguments, in their order, whether they are used or not.
    pub(super) fn take_outer_in_order(&mut self) -> Eval<()> {
        for outer in self.outer {
            let thunk = self.outer_variable(outer.binder.id, self.outer.len())?;
            self.force(thunk)?;
        }
        Ok(())
    }

    pub(super) fn outside(&mut self, part: &Part) -> Eval<Value<'p>> {
        let in_alternative = part.path.iter().any(|(_, step)| {
            matches!(step, Step::Field(constructor, _) if has_siblings(self.program, *constructor))
        });
        match Shape::of(self.program, &part.ty).filter(|_| part.path.len() < DEEPEST) {
            Some(Shape::Scalar(lane)) => {
                let argument = self.add_argument(part.clone());
                Ok(Value::Scalar(self.graph.intern(lane, Node::Argument(argument))))
            }
            Some(Shape::Array(lane)) if !in_alternative => {
                let stored = Stored::Argument(self.add_argument(part.clone()), lane);
                Ok(Value::Array(Array::Stored(stored).into()))
            }
            Some(Shape::Newtype(ty)) => self.outside(&part.inner(Step::Newtype, ty)),
            Some(Shape::Columns(ty)) => self.outside(&part.inner(Step::Columns, ty)),
            Some(Shape::Data(constructors)) => {
                let mut variants = Vec::new();
                for (constructor, types) in constructors {
                    let when = if has_siblings(self.program, constructor) {
                        let test = self.outside(
                            &part.inner(Step::Is(constructor), Type::Con(builtin::BOOL)),
                        )?;
                        self.as_scalar(test)?
                    } else {
                        self.graph.bool(true)
                    };
                    let field = |(n, ty)| {
                        Cell::Outside(Rc::new(part.inner(Step::Field(constructor, n), ty)))
                    };
                    let fields =
                        types.into_iter().enumerate().map(|it| self.allocate(field(it))).collect();
                    variants.push(Variant { constructor, when, fields });
                }
                Ok(Value::Data(variants.into()))
            }
            _ => {
                let name = match &*part.whole.kind {
                    ExprKind::Global(id) => Some(self.program[*id].name.clone()),
                    ExprKind::Local(id) => {
                        let outer = self.outer.iter().rfind(|outer| outer.binder.id == *id);
                        outer.map(|outer| outer.binder.name.clone())
                    }
                    _ => None,
                };
                let ty = part.path.first().map_or(&part.ty, |(whole, _)| whole);
                let ty = self.program.show_type(ty).to_string();
                self.refuse(Reason::Unknown { name: name.unwrap_or_default(), ty })
            }
        }
    }

    fn add_argument(&mut self, part: Part) -> usize {
        self.incur(Hazard::Demand(self.arguments.len()));
        self.arguments.push(part);
        self.arguments.len() - 1
    }
}
