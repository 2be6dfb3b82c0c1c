//! Eta expansion: giving a function more parameters, so that a call builds no closure.

use crate::{Argument, Binder, Expr, ExprKind, Program, Type, VarId, builtin};
use kikori_diagnostic::deeper;

/// The most parameters that a function is given, which also ends the unfolding of recursive types.
const MOST_PARAMETERS: usize = 16;

/// The types of the arguments that a value can be given, seen through newtypes.
pub(super) fn parameter_types(program: &Program, ty: &Type) -> Vec<Type> {
    let (mut parameters, mut rest) = (Vec::new(), ty.clone());
    for _ in 0..2 * MOST_PARAMETERS {
        rest = match (&rest, rest.as_function()) {
            (Type::Forall(_, body), _) => (**body).clone(),
            (_, Some((from, to))) => {
                parameters.push(from.clone());
                to.clone()
            }
            _ => match program.unwrap_newtype(&rest) {
                Some(inner) => inner,
                None => break,
            },
        };
    }
    parameters.truncate(MOST_PARAMETERS);
    parameters
}

/// Whether the parameter after the first `arity` is a `World`. An action is taken to run once for
/// each time that it is made, so that parameter is added whatever work comes before it.
pub(super) fn is_action(parameters: &[Type], arity: u32) -> bool {
    parameters.get(arity as usize) == Some(&Type::Con(builtin::WORLD))
}

/// Makes a value of type `ty` start with `arity` lambdas, as far as its type allows.
pub(super) fn expand(
    program: &Program,
    value: &Expr,
    ty: &Type,
    arity: u32,
    fresh: &mut dyn FnMut() -> VarId,
) -> Expr {
    if arity == 0 {
        return value.clone();
    }
    let inside = match (&*value.kind, ty.as_function()) {
        (ExprKind::Lam(..), Some((_, to))) => Some((to.clone(), arity - 1)),
        (ExprKind::TyLam(variable, _), _) => ty.instantiate(&Type::Var(*variable)).zip(Some(arity)),
        (ExprKind::Cast(_, from, _), _) if value.is_lambda() => Some((from.clone(), arity)),
        _ => None,
    };
    if let Some((ty, arity)) = inside {
        return deeper(|| value.map_children(|inner| expand(program, inner, &ty, arity, fresh)));
    }
    if let Some((from, to)) = ty.as_function() {
        let name = if *from == Type::Con(builtin::WORLD) { "world" } else { "eta" };
        let binder = Binder { id: fresh(), name: name.into(), ty: from.clone() };
        let call = value.clone().apply([Argument::Value(Expr::local(binder.id, value.span))]);
        return Expr::lambda([binder], expand(program, &call, to, arity - 1, fresh));
    }
    match program.unwrap_newtype(ty).filter(|inner| !parameter_types(program, inner).is_empty()) {
        Some(inner) => {
            let unwrapped = value.clone().cast(ty.clone(), inner.clone());
            expand(program, &unwrapped, &inner, arity, fresh).cast(inner, ty.clone())
        }
        None => value.clone(),
    }
}

/// `f` for `\x -> f x`, whether `x` is a value or a type.
pub(super) fn reduce(lambda: &Expr) -> Option<Expr> {
    let (ExprKind::Lam(_, body) | ExprKind::TyLam(_, body)) = &*lambda.kind else { return None };
    let body = deeper(|| reduce(body)).unwrap_or_else(|| body.clone());
    match (&*lambda.kind, &*body.kind) {
        (ExprKind::Lam(binder, _), _) => without_last_argument(&body, binder.id).cloned(),
        (ExprKind::TyLam(variable, _), ExprKind::TyApp(function, Type::Var(argument))) => {
            (variable == argument && !function.mentions_type(*variable)).then(|| function.clone())
        }
        _ => None,
    }
}

/// `f` for `f x`, if `x` does not occur in `f`.
pub(super) fn without_last_argument(call: &Expr, variable: VarId) -> Option<&Expr> {
    let ExprKind::App(function, argument) = &*call.kind else { return None };
    let is_last = matches!(*argument.kind, ExprKind::Local(id) if id == variable);
    (is_last && !function.free_variables().contains(&variable)).then_some(function)
}
