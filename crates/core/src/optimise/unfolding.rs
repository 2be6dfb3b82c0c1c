//! Globals' definitions in the forms in which they are inlined.

use super::{Optimiser, Phase, prepare::prepare, summary::Form, usage::Analysed};
use crate::{Expr, ExprKind, GlobalId, Literal, Program, Role, Shape, Type, builtin};
use std::rc::Rc;

/// How many levels of the user's data types are searched for a vector.
const VECTOR_SEARCH_DEPTH: u32 = 3;

/// Which of a global's definitions is inlined.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Version {
    /// As the pragma `INLINE` asks.
    Written,
    /// As the initial phase left it, so that later rules see in it what they would in its own module.
    Early,
    /// The same, of a function on vectors, which is inlined at almost any size so that it fuses.
    Fusible,
    Optimised,
}

pub(super) struct Unfolding {
    pub input: Rc<Analysed>,
    pub form: Form,
    pub size: u32,
    pub written_arity: u32,
}

impl Optimiser<'_> {
    pub(super) fn version(&self, id: GlobalId, phase: Phase) -> Version {
        match phase {
            _ if self.program[id].inlining.eager => Version::Written,
            Phase::Initial | Phase::Two if self.program.notes.fusible.contains_key(&id) => {
                Version::Fusible
            }
            Phase::Initial | Phase::Two | Phase::One if self.early.contains_key(&id) => {
                Version::Early
            }
            _ => Version::Optimised,
        }
    }

    /// The least simplified definition of a global that rules have been applied to.
    pub(super) fn earliest(&self, id: GlobalId) -> Option<Expr> {
        let early =
            self.early.get(&id).or_else(|| Some(&self.program.notes.fusible.get(&id)?.body));
        early.or_else(|| self.program[id].best()).cloned()
    }

    pub(super) fn unfolding(&mut self, id: GlobalId, version: Version) -> Rc<Unfolding> {
        if let Some(unfolding) = self.unfoldings.get(&(id, version)) {
            return unfolding.clone();
        }
        let global = &self.program[id];
        let body = match version {
            Version::Written => global.written().map(|body| prepare(self.program, body, 0).0),
            Version::Early | Version::Fusible => self.earliest(id),
            Version::Optimised => global.best().cloned(),
        };
        let body = body.expect("only a definition in Haskell is inlined");
        let unfolding = Unfolding {
            form: form_of(self.program, &body),
            size: body.size(),
            written_arity: body.written_arity(),
            input: Rc::new(Analysed::new(self.program, body, 0)),
        };
        self.unfoldings.entry((id, version)).or_insert(Rc::new(unfolding)).clone()
    }

    /// Whether a global that is no instance stands for a dictionary, such as a superclass's.
    pub(super) fn is_dictionary(&self, id: GlobalId) -> bool {
        let global = &self.program[id];
        global.role == Role::Generated && self.program.is_dictionary(global.ty.result())
    }

    /// The global for one field of an instance.
    pub(super) fn method(&self, instance: GlobalId, field: u32) -> Option<GlobalId> {
        let instance = Some(&self.program[instance]).filter(|it| it.role == Role::Instance)?;
        let dictionary = instance.written()?.parameters().1;
        let from_the_right = dictionary.callee().1.checked_sub(field + 1)?;
        match *dictionary.operands().nth(from_the_right as usize)?.head().kind {
            ExprKind::Global(method) => Some(method),
            _ => None,
        }
    }
}

pub(super) fn form_of(program: &Program, body: &Expr) -> Form {
    match &*body.callee().0.kind {
        _ if body.is_atom() => Form::Atom,
        _ if body.is_lambda() => Form::Function,
        ExprKind::Literal(Literal::String(_)) => Form::Data,
        ExprKind::Con(_) if is_constant(program, body, 0) => Form::Data,
        ExprKind::Global(id) if program[*id].inlining.conlike && is_constant(program, body, 0) => {
            Form::Data
        }
        _ => Form::Thunk,
    }
}

/// Whether building a value again takes no work but that of allocating it.
fn is_constant(program: &Program, value: &Expr, depth: u32) -> bool {
    let (head, given) = value.callee();
    let builds = match *head.kind {
        ExprKind::Con(_) => true,
        ExprKind::Global(id) => {
            given == 0 || given < program.notes.summary(id).arity || program[id].inlining.conlike
        }
        ExprKind::Lam(..) | ExprKind::Literal(_) => given == 0,
        _ => false,
    };
    builds && depth < 64 && value.operands().all(|field| is_constant(program, field, depth + 1))
}

/// Whether a function of this type takes or gives vectors, other than as an action.
pub(super) fn is_on_vectors(program: &Program, ty: &Type) -> bool {
    ty.result().head() != Some(builtin::IO) && holds_vector(program, ty, VECTOR_SEARCH_DEPTH)
}

fn holds_vector(program: &Program, ty: &Type, depth: u32) -> bool {
    match ty {
        Type::Var(_) => false,
        Type::Con(builtin::VECTOR) => true,
        Type::Con(tycon) => {
            let constructors = match &program[*tycon].shape {
                Shape::Data(all) if all.len() == 1 && depth > 0 => &all[..],
                Shape::Newtype(only) if depth > 0 => std::slice::from_ref(only),
                _ => &[],
            };
            let mut fields = constructors.iter().flat_map(|&id| program[id].fields.iter());
            fields.any(|field| holds_vector(program, &field.ty, depth - 1))
        }
        Type::App(pair) => kikori_diagnostic::deeper(|| {
            holds_vector(program, &pair.0, depth) || holds_vector(program, &pair.1, depth)
        }),
        Type::Forall(_, body) => holds_vector(program, body, depth),
    }
}
