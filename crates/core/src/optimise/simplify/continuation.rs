//! The context of the expression being simplified, as a stack of things to do with its value.

use super::{FrameId, Simplifier};
use crate::{Argument, Case, Expr, ExprKind, Type};
use kikori_diagnostic::Span;

/// An argument, or the value of a binding.
#[derive(Clone)]
pub(super) enum Operand {
    /// Input. It waits until its own context is known, so that it is simplified only once.
    Pending(Expr, FrameId),
    /// Output.
    Done(Expr),
}

impl Operand {
    pub fn expr(&self) -> &Expr {
        let (Operand::Pending(expr, _) | Operand::Done(expr)) = self;
        expr
    }
}

#[derive(Clone)]
pub(super) enum Step {
    Apply(Operand, Span),
    Instantiate(Type),
    Cast(Type, Type),
    Select(Select),
}

/// The alternatives of a `case`, waiting for its scrutinee.
#[derive(Clone)]
pub(super) struct Select {
    /// Always an [`ExprKind::Case`].
    pub expr: Expr,
    pub frame: FrameId,
    /// The alternatives are small output, which many branches may use. Nothing follows them.
    pub shared: bool,
}

impl Select {
    pub fn case(&self) -> &Case {
        match &*self.expr.kind {
            ExprKind::Case(case) => case,
            _ => unreachable!("only a case makes a selection"),
        }
    }
}

/// The next step is the last.
#[derive(Clone, Default)]
pub(super) struct Continuation(pub Vec<Step>);

impl Continuation {
    pub fn push(&mut self, step: Step) {
        self.0.push(step);
    }

    pub fn next(&self) -> Option<&Step> {
        self.0.last()
    }

    /// Puts arguments that are output, given from left to right, before the other steps.
    pub fn push_arguments(
        &mut self,
        arguments: impl DoubleEndedIterator<Item = Argument>,
        span: Span,
    ) {
        self.0.extend(arguments.rev().map(|argument| match argument {
            Argument::Type(ty) => Step::Instantiate(ty),
            Argument::Value(value) => Step::Apply(Operand::Done(value), span),
        }));
    }

    /// Removes so many steps.
    pub fn skip(&mut self, count: usize) {
        self.0.truncate(self.0.len() - count);
    }

    /// The steps before the first selection.
    fn call(&self) -> impl Iterator<Item = &Step> {
        self.0.iter().rev().take_while(|step| !matches!(step, Step::Select(_)))
    }

    /// The value arguments before the first selection, from left to right.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.call().filter_map(|step| match step {
            Step::Apply(operand, _) => Some(operand),
            _ => None,
        })
    }

    /// The number of [`Continuation::operands`].
    pub fn given(&self) -> u32 {
        self.operands().count() as u32
    }

    /// The position of the first selection.
    pub fn first_selection(&self) -> Option<usize> {
        self.0.len().checked_sub(self.call().count() + 1)
    }

    /// Whether anything but casts is done with the value.
    pub fn uses_value(&self) -> bool {
        self.0.iter().rev().any(|step| !matches!(step, Step::Cast(..)))
    }
}

impl Simplifier<'_, '_> {
    /// Puts a cast before a continuation. It cancels a later cast or moves past an argument, so
    /// that a function always meets its arguments.
    pub(super) fn push_cast(&mut self, from: Type, mut to: Type, k: &mut Continuation) {
        if let Some(Step::Cast(_, last)) = k.next() {
            to = last.clone();
            k.skip(1);
        }
        if from.equivalent(&to) {
            return;
        }
        match (k.0.pop(), from.as_function().zip(to.as_function())) {
            (Some(Step::Apply(mut operand, span)), Some(((taken, made), (given, wanted)))) => {
                if !taken.equivalent(given) {
                    operand = Operand::Done(self.force(operand).cast(given.clone(), taken.clone()));
                }
                self.push_cast(made.clone(), wanted.clone(), k);
                k.push(Step::Apply(operand, span));
            }
            (Some(Step::Instantiate(ty)), _)
                if matches!((&from, &to), (Type::Forall(..), Type::Forall(..))) =>
            {
                if let Some((from, to)) = from.instantiate(&ty).zip(to.instantiate(&ty)) {
                    self.push_cast(from, to, k);
                }
                k.push(Step::Instantiate(ty));
            }
            (next, _) => {
                k.0.extend(next);
                k.push(Step::Cast(from, to));
            }
        }
    }

    /// Simplifies at most so many of the arguments that come next, and gives them.
    pub(super) fn force_arguments(&mut self, k: &mut Continuation, most: usize) -> Vec<Argument> {
        let mut arguments = Vec::new();
        for step in k.0.iter_mut().rev().take(most) {
            arguments.push(match step {
                Step::Instantiate(ty) => Argument::Type(ty.clone()),
                Step::Apply(operand, _) => {
                    let value = self.force(operand.clone());
                    *operand = Operand::Done(value.clone());
                    Argument::Value(value)
                }
                Step::Cast(..) | Step::Select(_) => break,
            });
        }
        arguments
    }

    /// The type of what a continuation makes of a value whose type `hole` gives.
    pub(super) fn result_type(&self, k: &Continuation, hole: impl FnOnce() -> Type) -> Type {
        let outermost = k.0.iter().enumerate().find_map(|(position, step)| match step {
            Step::Cast(_, to) => Some((position, to.clone())),
            Step::Select(select) => Some((position, self.ty(&select.case().result, select.frame))),
            _ => None,
        });
        let (position, ty) = outermost.unwrap_or_else(|| (k.0.len(), hole()));
        k.0[..position].iter().rfold(ty, |ty, step| {
            let result = match step {
                Step::Instantiate(argument) => ty.instantiate(argument),
                _ => ty.as_function().map(|(_, to)| to.clone()),
            };
            result.expect("Core is well typed")
        })
    }

    /// Gives up on finding more in `value`, which is output, and carries out the continuation.
    pub(super) fn rebuild(&mut self, mut value: Expr, mut k: Continuation) -> Expr {
        while let Some(step) = k.0.pop() {
            let span = value.span;
            value = match step {
                Step::Apply(operand, span) => {
                    Expr::new(ExprKind::App(value, self.force(operand)), span)
                }
                Step::Instantiate(ty) => Expr::new(ExprKind::TyApp(value, ty), span),
                Step::Cast(from, to) => value.cast(from, to),
                Step::Select(select) => return self.select(value, &select, k),
            };
        }
        value
    }
}
