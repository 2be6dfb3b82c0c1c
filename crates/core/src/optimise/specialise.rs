//! Copies of overloaded functions for constant dictionaries, in which every method is known.

use super::{Optimiser, Phase, Record, session::Job, summary::Specialisation};
use crate::{
    Activation, Argument, Body, Expr, ExprKind, Global, GlobalId, Inlining, Role, TyVar, Type,
};
use kikori_diagnostic::Span;

/// A copy that asks for a copy, and so on, ends here: polymorphic recursion would not.
const DEEPEST: u32 = 16;

/// The most instances in the dictionaries of one copy.
const MOST_INSTANCES: usize = 24;

impl Optimiser<'_> {
    /// How many arguments, types included, lead up to a global's last dictionary; and the phase
    /// from which no rule needs to see its calls.
    pub(super) fn specialisable(&self, id: GlobalId) -> Option<(usize, Phase)> {
        let global = &self.program[id];
        let (mut ty, mut seen, mut count) = (&*global.ty, 0, 0);
        loop {
            seen += 1;
            ty = match (ty, ty.as_function()) {
                (Type::Forall(_, body), _) => body,
                (_, Some((from, to))) if self.program.is_dictionary(from) => {
                    count = seen;
                    to
                }
                _ => break,
            };
        }
        let start = match global.inlining.activation {
            // Lowering knows the library's loops by name.
            Activation::Never if global.span.is_none() => return None,
            Activation::Never => Phase::Final,
            _ => Phase::Zero,
        };
        (count > 0).then_some((count, start))
    }

    /// The copy of a function for some arguments, and the types to give it in their place.
    pub(super) fn specialise(
        &mut self,
        id: GlobalId,
        arguments: &[Argument],
        job: &Job,
    ) -> Option<(GlobalId, Vec<Type>)> {
        let (mut types, mut instances) = (Vec::new(), Vec::new());
        for argument in arguments {
            match argument {
                Argument::Type(ty) => types.push(ty.clone()),
                Argument::Value(dictionary) => dictionary.walk(&mut |expr| {
                    if let ExprKind::Global(instance) = *expr.kind {
                        instances.push(instance);
                    }
                }),
            }
        }
        let free = Type::Con(crate::builtin::LIST).apply(types.iter().cloned()).free_variables();
        let numbered: Vec<_> =
            free.iter().zip(0..).map(|(&it, n)| (it, Type::Var(TyVar(n)))).collect();
        let types: Vec<_> = types.iter().map(|ty| ty.substitute(&numbered)).collect();
        let mut made =
            self.program.notes.specialisations.get(&id).map_or(Vec::new(), |it| it.to_vec());
        let copy = match made.iter().find(|it| it.types == types && it.instances == instances) {
            Some(found) => found.copy,
            None if job.specialisations >= DEEPEST || instances.len() > MOST_INSTANCES => {
                return None;
            }
            None => {
                let copy = self.copy(id, arguments, &free, job)?;
                made.push(Specialisation { types, instances, copy });
                self.program.notes.specialisations.insert(id, made.into());
                copy
            }
        };
        if self.options.record != Record::Nothing {
            self.trace.copies.push((job.global, copy));
        }
        Some((copy, free.into_iter().map(Type::Var).collect()))
    }

    fn copy(
        &mut self,
        id: GlobalId,
        arguments: &[Argument],
        free: &[TyVar],
        job: &Job,
    ) -> Option<GlobalId> {
        let original = &self.program[id];
        // The copy of a `NOINLINE` function is only to be faster, so the user's rules stay out of it.
        let is_opaque = original.inlining.activation == Activation::Never;
        let source = if is_opaque { original.optimised.as_deref() } else { original.written() };
        let instantiate = |function: Expr| {
            let arguments = arguments.iter().map(|argument| match argument {
                Argument::Value(dictionary) => Argument::Value(without_spans(dictionary)),
                ty => ty.clone(),
            });
            Expr::type_lambda(free.iter().copied(), function.apply(arguments))
        };
        let call = instantiate(Expr::new(ExprKind::Global(id), Span::NONE));
        let activation = if is_opaque { Activation::Never } else { Activation::Always };
        let global = Global {
            name: original.name.clone(),
            module: self.program[job.global].module,
            span: original.span,
            ty: self.program.type_of(&call, &|_| None)?.into(),
            role: Role::Generated,
            inlining: Inlining { activation, ..Inlining::default() },
            body: Body::Expr(instantiate(source?.clone()).into()),
            optimised: None,
        };
        let sees_user_rules = !is_opaque && !original.span.is_none() && job.sees_user_rules;
        let copy = self.program.add_global(global);
        self.origins.insert(copy, (job.specialisations + 1, sees_user_rules));
        Some(copy)
    }
}

/// A copy serves many calls, so it names the place of none.
fn without_spans(expr: &Expr) -> Expr {
    Expr { kind: expr.map_children(without_spans).kind.clone(), span: Span::NONE }
}
