//! Core's types: System F without kinds. Synonyms are expanded, and a constraint is a dictionary's type.

use crate::{TyConId, builtin};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// A type variable. A binder may shadow another, so substitution avoids capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TyVar(pub u32);

/// A type. `==` is structural: it tells `forall a. a` from `forall b. b`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// A variable.
    Var(TyVar),
    /// A constructor, with no arguments yet.
    Con(TyConId),
    /// A function type is [`builtin::FUNCTION`] applied twice.
    App(Arc<(Type, Type)>),
    /// A polymorphic type.
    Forall(TyVar, Arc<Type>),
}

impl Type {
    /// This type applied to arguments.
    pub fn apply(self, arguments: impl IntoIterator<Item = Type>) -> Type {
        arguments.into_iter().fold(self, |head, argument| Type::App(Arc::new((head, argument))))
    }

    /// `from -> to`.
    pub fn function(from: Type, to: Type) -> Type {
        Type::Con(builtin::FUNCTION).apply([from, to])
    }

    /// The variables of its leading quantifiers, and the rest of it.
    pub fn quantified(&self) -> (Vec<TyVar>, &Type) {
        let (mut variables, mut ty) = (Vec::new(), self);
        while let Type::Forall(variable, body) = ty {
            variables.push(*variable);
            ty = body;
        }
        (variables, ty)
    }

    /// The argument and result of a function type.
    pub fn as_function(&self) -> Option<(&Type, &Type)> {
        let Type::App(outer) = self else { return None };
        let Type::App(inner) = &outer.0 else { return None };
        (inner.0 == Type::Con(builtin::FUNCTION)).then_some((&inner.1, &outer.1))
    }

    /// The constructor at the head, and its arguments.
    pub fn as_constructor(&self) -> Option<(TyConId, Vec<&Type>)> {
        let (mut head, mut arguments) = (self, Vec::new());
        while let Type::App(pair) = head {
            arguments.push(&pair.1);
            head = &pair.0;
        }
        arguments.reverse();
        match head {
            Type::Con(constructor) => Some((*constructor, arguments)),
            _ => None,
        }
    }

    /// The lane type that holds this type in a kernel, if it is `Bool`, `Char` or a machine number.
    pub fn lane(&self) -> Option<kikori_kernel::Type> {
        match self {
            Type::Con(constructor) => builtin::lane(*constructor),
            _ => None,
        }
    }
}
