//! Matching a rule's left side against a call, up to renaming, with higher-order patterns.

use super::Pattern as Left;
use crate::{
    Alternative, Argument, Binder, Case, Expr, ExprKind, Name, Pattern, Program, TyVar, Type,
    VarId, builtin,
    optimise::{eta, shape::Binding},
    substitute::TypeMatch,
};
use kikori_diagnostic::deeper;

/// The surroundings of the code that is matched.
pub(in crate::optimise) trait Target {
    fn program(&self) -> &Program;

    /// What a variable is bound to, if a copy of that repeats no work.
    fn unfold(&mut self, variable: &Expr) -> Option<Expr>;

    fn type_of_local(&self, id: VarId) -> Option<Type>;
}

/// What makes a rule's left side equal to a call.
pub(in crate::optimise) struct Match {
    /// One for each quantified type, then one for each quantified value.
    pub arguments: Vec<Argument>,
    /// The `let`s that were in the way, and now go around the result.
    pub floats: Vec<Binding>,
}

/// Why there is no [`Match`]. Each pair has the rule's part first.
pub(in crate::optimise) enum Mismatch {
    Term(Expr, Expr),
    Type(Type, Type),
    /// A quantified variable would have to mention this locally bound one.
    Escapes(Name),
}

type Outcome = Result<(), Mismatch>;

/// Matches the arguments of a call, of which there may be extra. A failure has the position of the
/// argument.
pub(in crate::optimise) fn match_call(
    left: &Left,
    arguments: &[Argument],
    target: &mut dyn Target,
) -> Result<Match, (usize, Mismatch)> {
    let mut matcher = Matcher::new(&left.types, &left.variables, target);
    for (position, wanted) in left.arguments.iter().enumerate() {
        let outcome = match (wanted, arguments.get(position)) {
            (Argument::Type(wanted), Some(Argument::Type(found))) => matcher.ty(wanted, found),
            (Argument::Value(wanted), Some(Argument::Value(found))) => matcher.term(wanted, found),
            _ => Err(Mismatch::Term(left.call.clone(), left.call.clone())),
        };
        outcome.map_err(|mismatch| (position, mismatch))?;
    }
    // A type that only the right side mentions can be any.
    let unit = Type::Con(builtin::tuple(0));
    let types = left.types.iter().map(|&ty| Type::Var(ty)).map(|ty| {
        let found = matcher.found_types.iter().find(|(variable, _)| Type::Var(*variable) == ty);
        Argument::Type(found.map_or(&unit, |pair| &pair.1).clone())
    });
    let unmatched = || (0, Mismatch::Term(left.call.clone(), left.call.clone()));
    let values: Option<Vec<_>> = matcher.found.iter().cloned().collect();
    let values = values.ok_or_else(unmatched)?.into_iter().map(Argument::Value);
    Ok(Match { arguments: types.chain(values).collect(), floats: matcher.floats })
}

struct Matcher<'a> {
    types: &'a [TyVar],
    variables: &'a [Binder],
    target: &'a mut dyn Target,
    found_types: Vec<(TyVar, Type)>,
    /// In the order of `variables`.
    found: Vec<Option<Expr>>,
    /// The binders passed on the way down: the rule's with the target's.
    bound: Vec<(VarId, Binder)>,
    bound_types: Vec<(TyVar, TyVar)>,
    floats: Vec<Binding>,
}

impl<'a> Matcher<'a> {
    fn new(types: &'a [TyVar], variables: &'a [Binder], target: &'a mut dyn Target) -> Self {
        Matcher {
            types,
            variables,
            target,
            found_types: Vec::new(),
            found: vec![None; variables.len()],
            bound: Vec::new(),
            bound_types: Vec::new(),
            floats: Vec::new(),
        }
    }

    fn ty(&mut self, wanted: &Type, found: &Type) -> Outcome {
        let (variables, bound) = (self.types, &mut self.bound_types);
        let mut attempt = TypeMatch { variables, found: &mut self.found_types, bound };
        if attempt.run(wanted, found) {
            Ok(())
        } else {
            Err(Mismatch::Type(wanted.clone(), found.clone()))
        }
    }

    fn term(&mut self, wanted: &Expr, found: &Expr) -> Outcome {
        self.term_of_known_type(wanted, found, true)
    }

    /// `same_type` says that the two are known to have types that match. They need not where an
    /// application with a quantified head was taken apart.
    fn term_of_known_type(&mut self, wanted: &Expr, found: &Expr, same_type: bool) -> Outcome {
        if let Some((variable, parameters)) = self.higher_order(wanted) {
            return self.solve(variable, parameters, found, same_type);
        }
        deeper(|| self.structure(wanted, found))
    }

    fn structure(&mut self, wanted: &Expr, found: &Expr) -> Outcome {
        use ExprKind::*;
        if let Some(written) = as_written(self.target.program(), wanted) {
            return self.structure(&written, found);
        }
        if matches!(*wanted.head().kind, Con(_))
            && let Some(written) = as_written(self.target.program(), found)
        {
            return self.structure(wanted, &written);
        }
        let differ = || Mismatch::Term(wanted.clone(), found.clone());
        match (&*wanted.kind, &*found.kind) {
            (Local(a), Local(b)) if self.counterpart(*a).map_or(*a, |it| it.id) == *b => Ok(()),
            (Global(a), Global(b)) if a == b => Ok(()),
            (Con(a), Con(b)) if a == b => Ok(()),
            (Literal(a), Literal(b)) if a == b => Ok(()),
            (App(f, a), App(g, b)) => {
                self.function(f, g)
                    .map_err(|why| self.whole_if_heads_differ(why, wanted, found))?;
                self.term(a, b)
            }
            (TyApp(f, a), TyApp(g, b)) => {
                self.function(f, g)
                    .map_err(|why| self.whole_if_heads_differ(why, wanted, found))?;
                self.ty(a, b)
            }
            (Cast(a, a_from, a_to), Cast(b, b_from, b_to)) => {
                self.ty(a_from, b_from)?;
                self.ty(a_to, b_to)?;
                self.term(a, b)
            }
            (Lam(a, a_body), Lam(b, b_body)) => {
                self.under([(a, b)], |this| this.term(a_body, b_body))
            }
            (TyLam(a, a_body), TyLam(b, b_body)) => {
                // This is how the front end writes a polymorphic variable.
                if let Some(reduced) = eta::reduce(wanted) {
                    return self.term(&reduced, found);
                }
                self.bound_types.push((*a, *b));
                self.term(a_body, b_body)?;
                self.bound_types.pop();
                Ok(())
            }
            (Let(a, a_value, a_body), Let(b, b_value, b_body)) => self.under([(a, b)], |this| {
                this.term(a_value, b_value)?;
                this.term(a_body, b_body)
            }),
            (LetRec(a, a_body), LetRec(b, b_body)) if a.len() == b.len() => {
                self.under(a.iter().zip(b).map(|(a, b)| (&a.0, &b.0)), |this| {
                    a.iter().zip(b).try_for_each(|(a, b)| this.term(&a.1, &b.1))?;
                    this.term(a_body, b_body)
                })
            }
            (Case(a), Case(b)) if a.alternatives.len() == b.alternatives.len() => {
                self.case(a, b, &differ)
            }
            (_, Let(..) | LetRec(..)) => {
                let (binding, body) = Binding::of(found).ok_or_else(differ)?;
                self.forbid_escape(&binding.clone().around(unit_like(found)))?;
                self.floats.push(binding);
                self.structure(wanted, body)
            }
            (_, Lam(..) | TyLam(..)) => self.term(wanted, &eta::reduce(found).ok_or_else(differ)?),
            _ => match (self.target.unfold(found), eta::reduce(wanted)) {
                (Some(value), _) => self.term_of_known_type(wanted, &value, false),
                (None, Some(reduced)) => self.term(&reduced, found),
                (None, None) => Err(differ()),
            },
        }
    }

    fn function(&mut self, wanted: &Expr, found: &Expr) -> Outcome {
        self.term_of_known_type(wanted, found, false)
    }

    /// A difference in the function of a call reads better as one of the whole call.
    fn whole_if_heads_differ(&self, why: Mismatch, wanted: &Expr, found: &Expr) -> Mismatch {
        match why {
            Mismatch::Term(part, _)
                if std::sync::Arc::ptr_eq(&part.head().kind, &wanted.head().kind) =>
            {
                Mismatch::Term(wanted.clone(), found.clone())
            }
            other => other,
        }
    }

    fn case(&mut self, wanted: &Case, found: &Case, differ: &dyn Fn() -> Mismatch) -> Outcome {
        self.ty(&wanted.binder.ty, &found.binder.ty)?;
        self.term(&wanted.scrutinee, &found.scrutinee)?;
        for ours in &wanted.alternatives {
            let theirs = found.alternatives.iter().find(|it| it.pattern.coincides(&ours.pattern));
            let theirs = theirs.ok_or_else(differ)?;
            let outer_types = self.bound_types.len();
            if let (Pattern::Con(_, a, _), Pattern::Con(_, b, _)) = (&ours.pattern, &theirs.pattern)
            {
                self.bound_types.extend(a.iter().copied().zip(b.iter().copied()));
            }
            let fields = ours.pattern.binders().iter().zip(theirs.pattern.binders());
            let binders = fields.chain([(&wanted.binder, &found.binder)]);
            self.under(binders, |this| this.term(&ours.body, &theirs.body))?;
            self.bound_types.truncate(outer_types);
        }
        Ok(())
    }

    fn under<'b>(
        &mut self,
        binders: impl IntoIterator<Item = (&'b Binder, &'b Binder)>,
        inside: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let outer = self.bound.len();
        for (wanted, found) in binders {
            self.ty(&wanted.ty, &found.ty)?;
            self.bound.push((wanted.id, found.clone()));
        }
        inside(self)?;
        self.bound.truncate(outer);
        Ok(())
    }

    /// The target's binder for one inside the left side.
    fn counterpart(&self, id: VarId) -> Option<&Binder> {
        self.bound.iter().rfind(|pair| pair.0 == id).map(|pair| &pair.1)
    }

    /// For `f x1 .. xn`, with `f` quantified and the `xi` distinct and locally bound: the position
    /// of `f`, and the target's binders for the `xi`. A plain variable has none.
    fn higher_order(&self, mut wanted: &Expr) -> Option<(usize, Vec<Binder>)> {
        let mut parameters: Vec<Binder> = Vec::new();
        while let ExprKind::App(function, argument) = &*wanted.kind {
            let ExprKind::Local(id) = *argument.kind else { return None };
            let binder = self.counterpart(id)?;
            if parameters.iter().any(|other| other.id == binder.id) {
                return None;
            }
            parameters.insert(0, binder.clone());
            wanted = function;
        }
        let ExprKind::Local(head) = *wanted.kind else { return None };
        Some((self.variables.iter().position(|variable| variable.id == head)?, parameters))
    }

    /// Makes a quantified variable, applied to `parameters`, equal to `found`.
    fn solve(
        &mut self,
        variable: usize,
        mut parameters: Vec<Binder>,
        mut found: &Expr,
        same_type: bool,
    ) -> Outcome {
        while let Some(function) =
            parameters.last().and_then(|it| eta::without_last_argument(found, it.id))
        {
            parameters.pop();
            found = function;
        }
        let value = Expr::lambda(parameters, found.clone());
        self.forbid_escape(&value)?;
        let binder = &self.variables[variable];
        if !same_type {
            let ty = self.target.program().type_of(&value, &|id| self.target.type_of_local(id));
            self.ty(&binder.ty, &ty.expect("Core is well typed"))?;
        }
        match self.found[variable].clone() {
            None => self.found[variable] = Some(value),
            // A type has only one instance of a class.
            Some(_) if self.target.program().is_dictionary(&binder.ty) => {}
            Some(earlier) => {
                let equal = Matcher::new(&[], &[], self.target).term(&earlier, &value);
                equal.map_err(|_| Mismatch::Term(Expr::local(binder.id, value.span), value))?;
            }
        }
        Ok(())
    }

    /// Fails if `value` cannot be moved out of the binders that were passed.
    fn forbid_escape(&self, value: &Expr) -> Outcome {
        if !self.bound.is_empty() {
            let free = value.free_variables();
            if let Some((_, binder)) = self.bound.iter().find(|pair| free.contains(&pair.1.id)) {
                return Err(Mismatch::Escapes(binder.name.clone()));
            }
        }
        match self.bound_types.iter().find(|pair| value.mentions_type(pair.1)) {
            Some(&(ours, theirs)) => Err(Mismatch::Type(Type::Var(ours), Type::Var(theirs))),
            None => Ok(()),
        }
    }
}

/// A body that mentions nothing, for asking what a binding alone mentions.
fn unit_like(expr: &Expr) -> Expr {
    Expr::new(ExprKind::Con(builtin::make_tuple(0)), expr.span)
}

/// A constructor's call as Haskell has it, without the `case`s that evaluate its strict fields.
fn as_written(program: &Program, mut call: &Expr) -> Option<Expr> {
    let mut evaluated = Vec::new();
    while let ExprKind::Case(case) = &*call.kind
        && let [Alternative { pattern: Pattern::Default, body }] = &case.alternatives[..]
    {
        evaluated.push((case.binder.id, &case.scrutinee));
        call = body;
    }
    let ExprKind::Con(constructor) = *call.head().kind else { return None };
    let fields = program[constructor].fields.iter().rev().zip(call.operands());
    let strict: Vec<_> = fields.filter(|(field, _)| field.strict).map(|(_, value)| value).collect();
    let mut written = Some(call.clone()).filter(|_| !evaluated.is_empty())?;
    for (id, value) in evaluated.into_iter().rev() {
        strict.iter().find(|field| matches!(*field.kind, ExprKind::Local(it) if it == id))?;
        let mut copies = 0;
        written = replace(&written, id, value, &mut copies);
        if copies > 1 && !value.is_atom() {
            return None;
        }
    }
    Some(written)
}

/// Puts `value` for a variable, and counts the copies.
fn replace(expr: &Expr, id: VarId, value: &Expr, copies: &mut u32) -> Expr {
    if matches!(*expr.kind, ExprKind::Local(it) if it == id) {
        *copies += 1;
        return value.clone();
    }
    deeper(|| expr.map_children(|child| replace(child, id, value, copies)))
}
