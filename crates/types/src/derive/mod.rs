//! The methods of derived instances, as the Haskell report gives them.

mod compare;
mod enumerate;
mod functor;
mod text;

use crate::{
    Frontend,
    environment::Entity,
    error::{Error, Result},
    resolve::Build,
    resolved::{Expr, Method},
};
use kikori_core::{ConId, Shape, TyConId, Type};
use kikori_diagnostic::{Diagnostic, Span};
use kikori_syntax::tree::Literal;

/// A request for an instance.
#[derive(Clone, Copy)]
pub(crate) struct Derivation {
    pub class: TyConId,
    pub tycon: TyConId,
    pub span: Span,
}

/// Each method that a class's derivation defines, by name.
type Methods = Vec<(&'static str, Expr)>;

impl Derivation {
    fn class_name(self, frontend: &Frontend) -> &str {
        frontend.standard_name(Entity::Type(self.class))
    }

    /// Whether the class is about the type without its last parameter.
    fn is_functorial(self, frontend: &Frontend) -> bool {
        matches!(self.class_name(frontend), "Functor" | "Foldable" | "Traversable")
    }

    /// Whether the instance is that of the type which a newtype wraps. For `Ord` that shows when
    /// the order is partial.
    pub fn is_borrowed(self, frontend: &Frontend) -> bool {
        matches!(frontend.program[self.tycon].shape, Shape::Newtype(_))
            && !self.is_functorial(frontend)
            && !matches!(self.class_name(frontend), "Eq" | "Bounded" | "Show" | "Read")
    }

    pub fn refuse(self, frontend: &Frontend, reason: &'static str) -> Diagnostic {
        Error::Underivable(frontend.program[self.class].name.clone(), reason).at(self.span)
    }

    /// The types that must be in the class, in terms of the type's parameters.
    pub fn requirements(self, frontend: &Frontend) -> Result<Vec<Type>> {
        let mut required = Vec::new();
        for &constructor in frontend.constructors(self.tycon) {
            let fields = frontend.fields(constructor);
            let declared = &frontend.program[constructor];
            if !declared.existentials.is_empty() || declared.fields.len() != fields.len() {
                return Err(self.refuse(frontend, "a constructor hides a type or has a context"));
            }
            if self.is_functorial(frontend) {
                self.occurrences(frontend, constructor, &mut required)?;
            } else {
                required.extend(fields.iter().map(|field| field.ty.clone()));
            }
        }
        Ok(required)
    }

    pub fn methods(self, build: Build) -> Result<Vec<Method>> {
        let frontend = build.frontend;
        let constructors = frontend.constructors(self.tycon);
        let mut deriver = Deriver { request: self, constructors, build };
        let methods = match self.class_name(frontend) {
            _ if matches!(frontend.program[self.tycon].shape, Shape::Primitive) => {
                return Err(self.refuse(frontend, "the type is primitive"));
            }
            "Eq" => deriver.equality(),
            "Ord" => deriver.order(),
            "Enum" => deriver.enumeration(),
            "Bounded" => deriver.bounds(),
            "Show" => deriver.show(),
            "Read" => deriver.read(),
            "Functor" => deriver.functor(),
            "Foldable" => deriver.foldable(),
            "Traversable" => deriver.traversable(),
            _ => Err(self.refuse(frontend, "it is not one of the classes that can be derived")),
        };
        let method = |(name, value)| {
            let selector = deriver.selector(name)?;
            Ok(Method { selector, inlining: <_>::default(), value, span: self.span })
        };
        methods?.into_iter().map(method).collect()
    }
}

struct Deriver<'a> {
    request: Derivation,
    constructors: &'a [ConId],
    build: Build<'a>,
}

impl Deriver<'_> {
    fn selector(&self, method: &'static str) -> Result<kikori_core::GlobalId> {
        let selector = self.build.frontend.member(self.request.class, method);
        selector.ok_or_else(|| Error::NoStandard(method).at(self.request.span))
    }

    /// A call of a method of the class that is being derived.
    fn recur(&self, method: &'static str, arguments: impl Into<Vec<Expr>>) -> Result<Expr> {
        Ok(self.build.apply(self.build.global(self.selector(method)?), arguments))
    }

    fn has_fields(&self, constructor: ConId) -> bool {
        !self.build.frontend.fields(constructor).is_empty()
    }

    fn tag(&self, value: &Expr) -> Result<Expr> {
        self.build.call("dataTag", [value.clone()])
    }

    fn int(&self, value: impl Into<u32>) -> Expr {
        self.build.literal(Literal::Integer(value.into().into()))
    }

    fn string(&self, text: &str) -> Expr {
        self.build.literal(Literal::String(text.into()))
    }
}
