//! The functions that generated values and comparisons are written with.

use crate::instances::Instances;
use kikori_core::{
    Argument, Body, Expr, ExprKind, Global, GlobalId, Inlining, IntegerOp, Primitive, Program,
    Role, TyVar, Type, builtin,
};
use kikori_diagnostic::Span;
use kikori_kernel::{Binary, Compare};
use rustc_hash::FxHashMap;

/// An operation on numbers, by the name that a counterexample shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Arithmetic(Binary),
    Compare(Compare),
}

pub(crate) const ARITHMETIC: [(Operation, &str); 3] = [
    (Operation::Arithmetic(Binary::Add), "+"),
    (Operation::Arithmetic(Binary::Sub), "-"),
    (Operation::Arithmetic(Binary::Mul), "*"),
];

pub(crate) const COMPARISONS: [(Operation, &str); 2] =
    [(Operation::Compare(Compare::Eq), "=="), (Operation::Compare(Compare::Lt), "<")];

/// The library's functions that are used, each with the module that defines it.
const FROM_LIBRARY: [(&str, &str); 5] = [
    ("Kikori.Internal.Vector.Lists", "fromList"),
    ("Kikori.Internal.Vector.Lists", "toList"),
    ("Kikori.Internal.Real", "%"),
    ("Kikori.Internal.Show", "show"),
    ("Kikori.Internal.Order", "=="),
];

/// A program with primitives of its own for generated functions to call.
pub(crate) struct Toolkit {
    pub program: Program,
    pub instances: Instances,
    /// For machine numbers, and for `Integer`.
    operations: FxHashMap<Operation, [GlobalId; 2]>,
    convert: GlobalId,
    library: FxHashMap<&'static str, GlobalId>,
}

impl Toolkit {
    pub fn new(mut program: Program) -> Toolkit {
        let mut library = FxHashMap::default();
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            let is_this =
                |wanted: &&(&str, &str)| **wanted == (&*program[global.module].name, &*global.name);
            if global.role != Role::Generated && global.span.is_none() {
                library.extend(FROM_LIBRARY.iter().find(is_this).map(|&(_, name)| (name, id)));
            }
        }
        let (a, b) = (TyVar(0), TyVar(1));
        let mut operations = FxHashMap::default();
        for (operation, name) in ARITHMETIC.into_iter().chain(COMPARISONS) {
            let (scalar, integer, result) = match operation {
                Operation::Arithmetic(it) => (Primitive::Binary(it), IntegerOp::Binary(it), None),
                Operation::Compare(it) => {
                    (Primitive::Compare(it), IntegerOp::Compare(it), Some(builtin::BOOL))
                }
            };
            let on =
                |ty: Type| Type::curried([ty.clone(), ty.clone()], result.map_or(ty, Type::Con));
            let scalar = define(
                &mut program,
                name,
                Type::forall([a], on(Type::Var(a))),
                Body::Primitive(scalar),
            );
            let integer = Body::Primitive(Primitive::Integer(integer));
            let integer = define(&mut program, name, on(Type::Con(builtin::INTEGER)), integer);
            operations.insert(operation, [scalar, integer]);
        }
        let conversion = Type::forall([a, b], Type::function(Type::Var(a), Type::Var(b)));
        let convert =
            define(&mut program, "convert", conversion, Body::Primitive(Primitive::Convert));
        Toolkit { instances: Instances::new(&program), program, operations, convert, library }
    }

    /// An operation on two values of type `ty`.
    pub fn operate(&self, operation: Operation, ty: &Type, a: Expr, b: Expr) -> Expr {
        let [scalar, integer] = self.operations[&operation];
        let function = match ty.lane() {
            Some(_) => global(scalar).apply([Argument::Type(ty.clone())]),
            None => global(integer),
        };
        function.apply([a, b].map(Argument::Value))
    }

    pub fn convert(&self, value: Expr, from: &Type, to: &Type) -> Expr {
        let types = [from, to].map(|ty| Argument::Type(ty.clone()));
        global(self.convert).apply(types).apply([Argument::Value(value)])
    }

    /// One of the library's functions that has one type variable and one constraint, at `ty`.
    pub fn library(&self, name: &str, ty: &Type) -> Option<Expr> {
        let id = *self.library.get(name)?;
        let dictionary =
            self.instances.dictionary(self.program[id].ty.instantiate(ty)?.as_function()?.0)?;
        Some(global(id).apply([Argument::Type(ty.clone()), Argument::Value(dictionary)]))
    }

    /// Whether this is the library's `Ratio`, which is always in lowest terms.
    pub fn is_ratio(&self, ty: &Type) -> bool {
        self.library.get("%").is_some_and(|&id| self.program[id].ty.result().head() == ty.head())
    }

    pub fn show(&self, ty: &Type) -> String {
        self.program.show_type(ty).to_string()
    }
}

pub(crate) fn global(id: GlobalId) -> Expr {
    Expr::new(ExprKind::Global(id), Span::NONE)
}

pub(crate) fn define(program: &mut Program, name: &str, ty: Type, body: Body) -> GlobalId {
    program.add_global(Global {
        name: name.into(),
        module: builtin::MODULE,
        span: Span::NONE,
        ty: ty.into(),
        role: Role::Generated,
        inlining: Inlining::default(),
        body,
        optimised: None,
    })
}
