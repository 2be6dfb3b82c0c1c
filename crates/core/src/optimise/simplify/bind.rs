//! Bindings: each is dropped, moved to its use, or kept with what is known of it.

use super::{
    Binding, Continuation, FrameId, Known, Operand, Replacement, Simplifier, Usage,
    knowledge::Function,
};
use crate::{Binder, Expr, ExprKind, Literal, optimise::shape::under_lets};
use std::{cell::OnceCell, rc::Rc};

/// A thunk is copied into each branch that uses it, and so never allocated, if it is no larger than
/// this and the copies add no more than that.
const LARGEST_COPIED: u32 = 12;
const MOST_COPIED: u32 = 40;

/// No larger local function is inlined in several places.
const LARGEST_FUNCTION: u32 = 400;

/// How many levels of a constructor's fields get names, so that a `case` can take them out.
const NAMED_LEVELS: u32 = 3;

impl Simplifier<'_, '_> {
    /// Binds a variable of the input.
    pub(super) fn bind(&mut self, binder: &Binder, frame: FrameId, usage: Usage, value: Operand) {
        if usage.count == 0 {
            return;
        }
        // A function that is called inside a lambda brings no work there, and needs no closure.
        let may_move = |value: &Expr| {
            let is_called = usage.arguments > 0 && value.is_lambda();
            usage.count == 1 && (!usage.inside_lambda || is_called || usage.jump.is_some())
        };
        if may_move(value.expr()) && (value.expr().selects_from().is_none() || usage.jump.is_some())
        {
            return self.replace(binder, frame, Replacement::Moved(value));
        }
        let mark = self.floats.len();
        let mut value = match value {
            Operand::Pending(expr, frame) => self.simplify(&expr, frame, Continuation::default()),
            Operand::Done(value) => self.float_out_of(value),
        };
        if !self.takes_no_work(&value) {
            value = self.close(mark, value);
        }
        let stays = value
            .selects_from()
            .is_some_and(|whole| matches!(self.about(whole).known, Known::Thunk(_)));
        let replacement = if self.is_free_to_copy(&value) || (!stays && may_move(&value)) {
            Replacement::Moved(Operand::Done(value))
        } else if !stays
            && usage.is_at_most_once()
            && value.size_within(LARGEST_COPIED.min(MOST_COPIED / usage.count)).is_some()
        {
            Replacement::Copied(value)
        } else {
            let renamed = self.fresh(binder.name.clone(), self.ty(&binder.ty, frame));
            let value = self.expand_binding(&renamed, value, usage);
            self.define(renamed.clone(), value, NAMED_LEVELS);
            Replacement::Renamed(renamed.id)
        };
        self.replace(binder, frame, replacement);
    }

    pub(super) fn bind_recursive(&mut self, bindings: &[(Binder, Expr)], frame: FrameId) {
        let usages: Vec<_> = bindings.iter().map(|(binder, _)| self.usage(binder, frame)).collect();
        if usages.iter().all(|usage| usage.count == 0) {
            return;
        }
        if let ([(binder, value)], [usage @ Usage { recursive: false, .. }]) =
            (bindings, &usages[..])
        {
            return self.bind(binder, frame, *usage, self.suspend(value, frame));
        }
        let renamed: Vec<_> =
            bindings.iter().map(|(binder, _)| self.rename(binder, frame)).collect();
        for (binder, (_, value)) in renamed.iter().zip(bindings) {
            self.about_mut(binder.id).arity = value.arity();
        }
        let mut group = Vec::new();
        for ((binder, usage), (_, value)) in renamed.into_iter().zip(usages).zip(bindings) {
            let value = self.force(Operand::Pending(value.clone(), frame));
            let value = self.expand_binding(&binder, value, Usage { shared: true, ..usage });
            self.about_mut(binder.id).arity = value.arity();
            group.push((binder, value));
        }
        self.floats.push(Binding::Recursive(group));
    }

    fn is_free_to_copy(&self, output: &Expr) -> bool {
        output.is_atom() || self.is_constant_dictionary(output)
    }

    /// Whether the `let`s around this are better outside its binding, where they expose it.
    fn takes_no_work(&self, output: &Expr) -> bool {
        output.is_atom() || output.is_lambda() || self.is_copyable(output)
    }

    /// Moves the `let`s around a value to the floats.
    fn float_out_of(&mut self, output: Expr) -> Expr {
        if !self.takes_no_work(under_lets(&output)) {
            return output;
        }
        let mut rest = &output;
        while let Some((binding, body)) = Binding::of(rest) {
            self.floats.push(binding);
            rest = body;
        }
        rest.clone()
    }

    /// Adds a binding of a fresh variable to the floats, and notes what it tells.
    pub(super) fn define(&mut self, binder: Binder, mut value: Expr, levels: u32) {
        let (known, arity) = if value.is_lambda() {
            let size = value.size_within(LARGEST_FUNCTION);
            let function = Function { lambda: value.clone(), size, input: OnceCell::new() };
            (Known::Function(Rc::new(function)), value.arity())
        } else if levels > 0 && self.is_copyable(&value) {
            value = self.name_arguments(&value, levels - 1);
            let (head, given) = value.callee();
            (Known::Copyable(value.clone()), self.arity_of(head).saturating_sub(given))
        } else if matches!(*value.kind, ExprKind::Literal(Literal::String(_))) {
            (Known::Copyable(value.clone()), 0)
        } else {
            (Known::Thunk(value.clone()), 0)
        };
        let evaluated = self.is_value(&value);
        let local = self.about_mut(binder.id);
        (local.known, local.arity, local.evaluated) = (known, arity, evaluated);
        self.floats.push(Binding::Plain(binder, value));
    }

    /// An atom for some output.
    pub(super) fn name(&mut self, output: &Expr, levels: u32) -> Expr {
        let value = self.float_out_of(output.clone());
        if self.is_free_to_copy(&value) {
            return value;
        }
        let binder = self.fresh("it".into(), self.type_of(&value));
        let atom = Expr::local(binder.id, value.span);
        self.define(binder, value, levels);
        atom
    }

    /// The same call, on atoms.
    pub(super) fn name_arguments(&mut self, call: &Expr, levels: u32) -> Expr {
        match &*call.kind {
            _ if call.operands().all(Expr::is_atom) => call.clone(),
            ExprKind::App(function, argument) => {
                let function = self.name_arguments(function, levels);
                Expr::new(ExprKind::App(function, self.name(argument, levels)), call.span)
            }
            _ => call.map_children(|inner| self.name_arguments(inner, levels)),
        }
    }
}
