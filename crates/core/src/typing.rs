//! The types of constructors, literals and well-typed expressions.

use crate::{
    Binder, Body, ConId, Expr, ExprKind, Global, Literal, Program, Shape, TyVar, Type, VarId,
    builtin,
};
use kikori_diagnostic::deeper;
use rustc_hash::FxHashMap;

impl Literal {
    /// Its type.
    pub fn ty(&self) -> Type {
        match self {
            Literal::Scalar(tycon, _) => Type::Con(*tycon),
            Literal::Integer(_) => Type::Con(builtin::INTEGER),
            Literal::String(_) => Type::Con(builtin::LIST).apply([Type::Con(builtin::CHAR)]),
        }
    }
}

impl Global {
    /// Its Haskell definition as written, if it has one.
    pub fn written(&self) -> Option<&Expr> {
        match &self.body {
            Body::Expr(body) => Some(body),
            _ => None,
        }
    }

    /// Its Haskell definition: optimised, if the optimiser has run.
    pub fn best(&self) -> Option<&Expr> {
        self.optimised.as_deref().or_else(|| self.written())
    }
}

impl Program {
    /// The type of a constructor as a function.
    pub fn constructor_type(&self, id: ConId) -> Type {
        let constructor = &self[id];
        let parameters = &self[constructor.tycon].parameters;
        let result = Type::Con(constructor.tycon).apply(parameters.iter().copied().map(Type::Var));
        let function = Type::curried(constructor.fields.iter().map(|f| f.ty.clone()), result);
        Type::forall(parameters.iter().chain(&constructor.existentials).copied(), function)
    }

    /// The types of a constructor's fields, given its type's parameters and then its existentials.
    pub fn field_types(&self, id: ConId, arguments: impl IntoIterator<Item = Type>) -> Vec<Type> {
        let constructor = &self[id];
        let variables = self[constructor.tycon].parameters.iter().chain(&constructor.existentials);
        let pairs: Vec<(TyVar, Type)> = variables.copied().zip(arguments).collect();
        constructor.fields.iter().map(|field| field.ty.substitute(&pairs)).collect()
    }

    /// The type that a newtype wraps.
    pub fn unwrap_newtype(&self, ty: &Type) -> Option<Type> {
        let tycon = ty.head()?;
        let Shape::Newtype(constructor) = self[tycon].shape else { return None };
        let (_, arguments) = ty.as_constructor()?;
        (arguments.len() == self[tycon].parameters.len())
            .then(|| self.field_types(constructor, arguments.into_iter().cloned()).pop())?
    }

    /// Whether this is the type of a class's dictionaries.
    pub fn is_dictionary(&self, ty: &Type) -> bool {
        ty.head().is_some_and(|tycon| matches!(self[tycon].shape, Shape::Class(_)))
    }

    /// The type of a well-typed expression, given those of its free variables. No type variable
    /// that it binds may hide another, which holds for all that the optimiser makes.
    pub fn type_of(&self, expr: &Expr, local: &dyn Fn(VarId) -> Option<Type>) -> Option<Type> {
        TypeOf { program: self, local, bound: FxHashMap::default() }.expr(expr)
    }
}

impl Type {
    /// What is left once it has been given all its types and arguments.
    pub fn result(&self) -> &Type {
        let mut result = self;
        loop {
            result = match (result, result.as_function()) {
                (Type::Forall(_, body), _) => body,
                (_, Some((_, to))) => to,
                _ => return result,
            };
        }
    }

    /// The constructor at the head.
    pub fn head(&self) -> Option<crate::TyConId> {
        let mut head = self;
        while let Type::App(pair) = head {
            head = &pair.0;
        }
        match head {
            Type::Con(tycon) => Some(*tycon),
            _ => None,
        }
    }
}

/// Follows one path down an expression, so it never leaves a binder's scope.
struct TypeOf<'a> {
    program: &'a Program,
    local: &'a dyn Fn(VarId) -> Option<Type>,
    bound: FxHashMap<VarId, &'a Type>,
}

impl<'a> TypeOf<'a> {
    fn bind(&mut self, binder: &'a Binder) {
        self.bound.insert(binder.id, &binder.ty);
    }

    fn expr(&mut self, expr: &'a Expr) -> Option<Type> {
        deeper(|| match &*expr.kind {
            ExprKind::Local(id) => {
                self.bound.get(id).map(|&ty| ty.clone()).or_else(|| (self.local)(*id))
            }
            ExprKind::Global(id) => Some((*self.program[*id].ty).clone()),
            ExprKind::Con(id) => Some(self.program.constructor_type(*id)),
            ExprKind::Literal(literal) => Some(literal.ty()),
            ExprKind::App(function, _) => Some(self.expr(function)?.as_function()?.1.clone()),
            ExprKind::TyApp(function, ty) => self.expr(function)?.instantiate(ty),
            ExprKind::Lam(binder, body) => {
                self.bind(binder);
                Some(Type::function(binder.ty.clone(), self.expr(body)?))
            }
            ExprKind::TyLam(variable, body) => Some(Type::forall([*variable], self.expr(body)?)),
            ExprKind::Let(binder, _, body) => {
                self.bind(binder);
                self.expr(body)
            }
            ExprKind::LetRec(bindings, body) => {
                bindings.iter().for_each(|(binder, _)| self.bind(binder));
                self.expr(body)
            }
            ExprKind::Case(case) => Some(case.result.clone()),
            ExprKind::Cast(_, _, to) => Some(to.clone()),
        })
    }
}
