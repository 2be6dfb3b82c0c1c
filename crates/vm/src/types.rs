//! What types say about how values are held.

use kikori_core::{ConId, Program, TyConId, Type, builtin};

/// A newtype may wrap itself, so unwrapping stops somewhere.
const MOST_NEWTYPES: usize = 100;

/// The `x` of a type `tycon x`.
pub(crate) fn argument_of(tycon: TyConId, ty: &Type) -> Option<&Type> {
    match ty {
        Type::App(pair) if pair.0 == Type::Con(tycon) => Some(&pair.1),
        _ => None,
    }
}

/// The type whose values stand for this one's: no newtype but `IO`, and no array of tuples.
pub(crate) fn unwrapped(program: &Program, ty: &Type) -> Type {
    let mut ty = ty.quantified().1.clone();
    for _ in 0..MOST_NEWTYPES {
        if ty.head() == Some(builtin::IO) {
            break;
        }
        let Some(inner) = program.unwrap_newtype(&ty) else { break };
        ty = inner.quantified().1.clone();
    }
    if let Some(element) = argument_of(builtin::ARRAY, &ty)
        && let Some((tuple, fields)) = element.as_constructor()
        && builtin::tuple_size(tuple).is_some_and(|size| size > 0)
    {
        let array = |field: &Type| Type::Con(builtin::ARRAY).apply([field.clone()]);
        return Type::Con(tuple).apply(fields.into_iter().map(array));
    }
    ty
}

/// The types of a constructor's fields in a value of some type.
pub(crate) fn fields(program: &Program, constructor: ConId, ty: &Type) -> Vec<Type> {
    let arguments = ty.as_constructor().map(|(_, arguments)| arguments).unwrap_or_default();
    program.field_types(constructor, arguments.into_iter().cloned())
}
