//! Types and their variables: substitution, equality up to renaming, and matching.

use crate::{TyVar, Type};
use kikori_diagnostic::deeper;
use std::sync::Arc;

impl Type {
    /// `forall variables. body`.
    pub fn forall(variables: impl IntoIterator<Item = TyVar>, body: Type) -> Type {
        let variables: Vec<_> = variables.into_iter().collect();
        variables.into_iter().rfold(body, |body, variable| Type::Forall(variable, Arc::new(body)))
    }

    /// `parameters -> result`, curried.
    pub fn curried(parameters: impl IntoIterator<Item = Type>, result: Type) -> Type {
        let parameters: Vec<_> = parameters.into_iter().collect();
        parameters.into_iter().rfold(result, |result, parameter| Type::function(parameter, result))
    }

    /// Whether a free variable passes the test.
    pub fn any_variable(&self, test: &mut dyn FnMut(TyVar) -> bool) -> bool {
        match self {
            Type::Var(variable) => test(*variable),
            Type::Con(_) => false,
            Type::App(pair) => pair.0.any_variable(test) || deeper(|| pair.1.any_variable(test)),
            Type::Forall(bound, body) => {
                deeper(|| body.any_variable(&mut |variable| variable != *bound && test(variable)))
            }
        }
    }

    /// Whether `variable` is free here.
    pub fn mentions(&self, variable: TyVar) -> bool {
        self.any_variable(&mut |free| free == variable)
    }

    /// Whether no variable is free here.
    pub fn is_closed(&self) -> bool {
        !self.any_variable(&mut |_| true)
    }

    /// The free variables, each once, from left to right.
    pub fn free_variables(&self) -> Vec<TyVar> {
        let mut found = Vec::new();
        self.any_variable(&mut |variable| {
            if !found.contains(&variable) {
                found.push(variable);
            }
            false
        });
        found
    }

    /// Replaces all these variables at once, avoiding capture. Of two pairs, the later counts.
    pub fn substitute(&self, pairs: &[(TyVar, Type)]) -> Type {
        self.substitute_with(&|variable| {
            pairs.iter().rfind(|(bound, _)| *bound == variable).map(|(_, ty)| ty.clone())
        })
    }

    /// Replaces each free variable for which `lookup` gives a type, avoiding capture.
    pub fn substitute_with(&self, lookup: &dyn Fn(TyVar) -> Option<Type>) -> Type {
        self.replaced(lookup).unwrap_or_else(|| self.clone())
    }

    /// The substituted type, or nothing if it is the same, so that unchanged parts stay shared.
    fn replaced(&self, lookup: &dyn Fn(TyVar) -> Option<Type>) -> Option<Type> {
        match self {
            Type::Var(variable) => lookup(*variable),
            Type::Con(_) => None,
            Type::App(pair) => {
                let (head, argument) =
                    deeper(|| (pair.0.replaced(lookup), pair.1.replaced(lookup)));
                if head.is_none() && argument.is_none() {
                    return None;
                }
                let head = head.unwrap_or_else(|| pair.0.clone());
                Some(head.apply([argument.unwrap_or_else(|| pair.1.clone())]))
            }
            Type::Forall(bound, body) => {
                let mut taken = Vec::new();
                for free in self.free_variables() {
                    taken.extend(lookup(free).unwrap_or(Type::Var(free)).free_variables());
                }
                let renamed = taken.contains(bound).then(|| {
                    (0..).map(TyVar).find(|other| !taken.contains(other)).expect("ids are left")
                });
                let inner =
                    |free| if free == *bound { renamed.map(Type::Var) } else { lookup(free) };
                let body = deeper(|| body.replaced(&inner))?;
                Some(Type::Forall(renamed.unwrap_or(*bound), Arc::new(body)))
            }
        }
    }

    /// A polymorphic type at one argument.
    pub fn instantiate(&self, argument: &Type) -> Option<Type> {
        let Type::Forall(variable, body) = self else { return None };
        Some(body.substitute_with(&|free| (free == *variable).then(|| argument.clone())))
    }

    /// Equality up to the names of bound variables.
    pub fn equivalent(&self, other: &Type) -> bool {
        self.matches(other, &[], &mut Vec::new())
    }

    /// Whether substituting for `variables` makes this pattern [equivalent](Type::equivalent) to
    /// `target`. The substitution extends `found`, which is left part done on failure.
    pub fn matches(
        &self,
        target: &Type,
        variables: &[TyVar],
        found: &mut Vec<(TyVar, Type)>,
    ) -> bool {
        TypeMatch { variables, found, bound: &mut Vec::new() }.run(self, target)
    }
}

/// One attempt to match types.
pub(crate) struct TypeMatch<'a> {
    pub variables: &'a [TyVar],
    pub found: &'a mut Vec<(TyVar, Type)>,
    /// Binders passed on the way down: the pattern's with the target's.
    pub bound: &'a mut Vec<(TyVar, TyVar)>,
}

impl TypeMatch<'_> {
    pub fn run(&mut self, pattern: &Type, target: &Type) -> bool {
        match (pattern, target) {
            (Type::Var(variable), _) => self.variable(*variable, target),
            (Type::Con(a), Type::Con(b)) => a == b,
            (Type::App(a), Type::App(b)) => {
                (Arc::ptr_eq(a, b) && self.variables.is_empty() && self.bound.is_empty())
                    || deeper(|| self.run(&a.0, &b.0) && self.run(&a.1, &b.1))
            }
            (Type::Forall(a, pattern), Type::Forall(b, target)) => {
                self.bound.push((*a, *b));
                let matched = deeper(|| self.run(pattern, target));
                self.bound.pop();
                matched
            }
            _ => false,
        }
    }

    fn variable(&mut self, variable: TyVar, target: &Type) -> bool {
        let binder = self.bound.iter().rposition(|pair| pair.0 == variable);
        if binder.is_some() || !self.variables.contains(&variable) {
            let Type::Var(other) = target else { return false };
            return binder == self.bound.iter().rposition(|pair| pair.1 == *other)
                && (binder.is_some() || variable == *other);
        }
        if self.bound.iter().any(|pair| target.mentions(pair.1)) {
            return false;
        }
        match self.found.iter().find(|pair| pair.0 == variable) {
            Some((_, earlier)) => earlier.equivalent(target),
            None => {
                self.found.push((variable, target.clone()));
                true
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin::INT;

    const A: TyVar = TyVar(0);
    const B: TyVar = TyVar(1);

    fn arrow(from: TyVar, to: TyVar) -> Type {
        Type::function(Type::Var(from), Type::Var(to))
    }

    #[test]
    fn substitution_avoids_capture() {
        let substituted = Type::forall([A], arrow(A, B)).substitute(&[(B, Type::Var(A))]);
        assert!(substituted.equivalent(&Type::forall([B], arrow(B, A))));
        assert!(!substituted.equivalent(&Type::forall([A], arrow(A, A))));
    }

    #[test]
    fn a_repeated_variable_needs_equal_types() {
        let target = Type::function(Type::Con(INT), Type::Var(A));
        assert!(arrow(A, B).matches(&target, &[A, B], &mut Vec::new()));
        assert!(!arrow(A, A).matches(&target, &[A], &mut Vec::new()));
    }

    #[test]
    fn a_bound_variable_does_not_escape() {
        let (pattern, target) = (Type::forall([A], arrow(A, B)), Type::forall([A], arrow(A, A)));
        assert!(!pattern.matches(&target, &[B], &mut Vec::new()));
    }
}
