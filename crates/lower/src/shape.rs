//! How Haskell's values are made of the scalars and arrays that a plan takes and gives.

use crate::known::Known;
use kikori_core::{
    Alternative, Argument, Binder, Case, ConId, Expr, ExprKind, Literal, Pattern, Program,
    Shape as Declaration, Type, VarId, builtin,
};
use kikori_diagnostic::Span;
use kikori_kernel::{Scalar, Type as Lane};

/// Types nest no deeper than this in a plan's arguments and results.
pub const DEEPEST: usize = 24;

/// The outermost layer of a type.
pub enum Shape {
    /// A machine number, `Char` or `Bool`.
    Scalar(Lane),
    /// An array of them.
    Array(Lane),
    /// The same values as this type.
    Newtype(Type),
    /// A vector of tuples, which is this tuple of vectors.
    Columns(Type),
    /// One of these constructors, with fields of these types.
    Data(Vec<(ConId, Vec<Type>)>),
}

impl Shape {
    /// None for functions, lists, dictionaries, type variables and the like.
    pub fn of(program: &Program, ty: &Type) -> Option<Shape> {
        let (tycon, arguments) = ty.as_constructor()?;
        if let Some(lane) = ty.lane() {
            return Some(Shape::Scalar(lane));
        }
        match (tycon, &arguments[..]) {
            (builtin::ARRAY, [element]) => element.lane().map(Shape::Array),
            (builtin::VECTOR, [element]) if element.lane().is_none() => {
                let (product, fields) = element.as_constructor()?;
                let vectors = fields.iter().map(|&field| Type::Con(tycon).apply([field.clone()]));
                (!fields.is_empty()).then(|| Shape::Columns(Type::Con(product).apply(vectors)))
            }
            _ => match &program[tycon].shape {
                Declaration::Newtype(_) => program.unwrap_newtype(ty).map(Shape::Newtype),
                Declaration::Data(constructors) => {
                    let variant = |&id: &ConId| {
                        let hides_types = !program[id].existentials.is_empty();
                        let types = arguments.iter().copied().cloned();
                        let fields = (!hides_types).then(|| program.field_types(id, types))?;
                        let recursive = fields.iter().any(|field| field == ty);
                        (!recursive).then_some((id, fields))
                    };
                    let variants = constructors.iter().map(variant).collect::<Option<Vec<_>>>()?;
                    (!variants.is_empty()).then_some(Shape::Data(variants))
                }
                Declaration::Class(_) | Declaration::Primitive => None,
            },
        }
    }
}

/// A value inside another, and the way there.
#[derive(Clone)]
pub struct Part {
    pub whole: Expr,
    /// Each step, with the type that it starts from.
    pub path: Vec<(Type, Step)>,
    pub ty: Type,
}

/// One layer of a [`Part`]'s path.
#[derive(Clone, Copy)]
pub enum Step {
    Newtype,
    Columns,
    Field(ConId, usize),
    /// Whether the constructor is this one.
    Is(ConId),
}

impl Part {
    pub fn whole(whole: Expr, ty: Type) -> Part {
        Part { whole, path: Vec::new(), ty }
    }

    /// The part one step further in.
    pub fn inner(&self, step: Step, ty: Type) -> Part {
        let mut path = self.path.clone();
        path.push((self.ty.clone(), step));
        Part { whole: self.whole.clone(), path, ty }
    }

    /// The scalars and arrays that this is made of, in order, unless it has alternatives.
    pub fn leaves(self, program: &Program) -> Option<Vec<Part>> {
        const MOST: usize = 4096;
        let (mut pending, mut leaves, mut visited) = (vec![self], Vec::new(), 0);
        while let Some(part) = pending.pop() {
            visited += 1;
            if part.path.len() > DEEPEST || visited > MOST {
                return None;
            }
            match Shape::of(program, &part.ty)? {
                Shape::Scalar(_) | Shape::Array(_) => leaves.push(part),
                Shape::Newtype(ty) => pending.push(part.inner(Step::Newtype, ty)),
                Shape::Columns(ty) => pending.push(part.inner(Step::Columns, ty)),
                Shape::Data(variants) => {
                    let [(constructor, fields)] = &variants[..] else { return None };
                    let fields = fields.iter().cloned().enumerate().rev();
                    pending
                        .extend(fields.map(|(n, ty)| part.inner(Step::Field(*constructor, n), ty)));
                }
            }
        }
        Some(leaves)
    }
}

/// Writes the Core that takes values apart and puts them together.
pub struct Writer<'p> {
    pub program: &'p Program,
    pub known: Known,
    pub span: Span,
    /// Counts down from the top, clear of the variables in the code around.
    next_variable: u32,
}

impl<'p> Writer<'p> {
    pub fn new(program: &'p Program, known: Known, span: Span) -> Self {
        Self { program, known, span, next_variable: u32::MAX }
    }

    pub fn expr(&self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span)
    }

    /// A new variable, and a use of it.
    pub fn variable(&mut self, name: &str, ty: Type) -> (Binder, Expr) {
        self.next_variable -= 1;
        let id = VarId(self.next_variable);
        (Binder { id, name: name.into(), ty }, self.expr(ExprKind::Local(id)))
    }

    pub fn truth(&self, holds: bool) -> Expr {
        self.expr(ExprKind::Con(if holds { builtin::TRUE } else { builtin::FALSE }))
    }

    /// `case scrutinee :: ty of pattern -> body; _ -> otherwise`, of type `result`.
    pub fn case(
        &mut self,
        (scrutinee, ty): (Expr, Type),
        (pattern, body): (Pattern, Expr),
        otherwise: Option<Expr>,
        result: Type,
    ) -> Expr {
        let otherwise = otherwise.map(|body| Alternative { pattern: Pattern::Default, body });
        let alternatives = [Alternative { pattern, body }].into_iter().chain(otherwise).collect();
        let binder = self.variable("_", ty).0;
        self.expr(ExprKind::Case(Case { scrutinee, binder, result, alternatives }))
    }

    /// The value of a part. A scalar in a constructor that the whole does not have is zero.
    pub fn project(&mut self, part: &Part) -> Expr {
        self.follow(part.whole.clone(), &part.path, &part.ty)
    }

    fn follow(&mut self, from: Expr, path: &[(Type, Step)], goal: &Type) -> Expr {
        let Some(((ty, step), rest)) = path.split_first() else { return from };
        let next = rest.first().map_or(goal, |(ty, _)| ty).clone();
        let constructor = match *step {
            Step::Newtype => {
                return self.follow(self.expr(ExprKind::Cast(from, ty.clone(), next)), rest, goal);
            }
            Step::Columns => return self.follow(self.coerce(from, ty.clone(), next), rest, goal),
            Step::Field(constructor, _) | Step::Is(constructor) => constructor,
        };
        let types = self.program.field_types(constructor, type_arguments(ty));
        let (binders, fields): (Vec<_>, Vec<_>) =
            types.into_iter().map(|ty| self.variable("field", ty)).unzip();
        let body = match *step {
            Step::Field(_, n) => self.follow(fields[n].clone(), rest, goal),
            _ => self.truth(true),
        };
        let otherwise = has_siblings(self.program, constructor).then(|| self.zero(goal));
        let pattern = Pattern::Con(constructor, Vec::new(), binders);
        self.case((from, ty.clone()), (pattern, body), otherwise, goal.clone())
    }

    fn zero(&self, ty: &Type) -> Expr {
        match (ty.head(), ty.lane()) {
            (Some(tycon), Some(lane)) if tycon != builtin::BOOL => {
                self.expr(ExprKind::Literal(Literal::Scalar(tycon, Scalar::from_bits(lane, 0))))
            }
            _ => self.truth(false),
        }
    }

    /// A value of a type that has [`Part::leaves`], made of the next so many of `leaves`.
    pub fn assemble(&self, ty: &Type, leaves: &mut dyn Iterator<Item = Expr>) -> Expr {
        match Shape::of(self.program, ty) {
            Some(Shape::Newtype(inner)) => {
                self.expr(ExprKind::Cast(self.assemble(&inner, leaves), inner, ty.clone()))
            }
            Some(Shape::Columns(inner)) => {
                self.coerce(self.assemble(&inner, leaves), inner, ty.clone())
            }
            Some(Shape::Data(variants)) => {
                let (constructor, fields) = &variants[0];
                let fields = fields.iter().map(|ty| Argument::Value(self.assemble(ty, leaves)));
                let types = type_arguments(ty).into_iter().map(Argument::Type);
                self.expr(ExprKind::Con(*constructor)).apply(types.chain(fields))
            }
            _ => leaves.next().expect("there is a value for each leaf of the type"),
        }
    }

    /// The first elements of an array of some type.
    pub fn take(&self, length: Expr, array: Expr, ty: &Type) -> Expr {
        let values = [self.zero(&Type::Con(builtin::INT)), length, array].map(Argument::Value);
        let element = type_arguments(ty).into_iter().map(Argument::Type);
        self.expr(ExprKind::Global(self.known.slice)).apply(element.chain(values))
    }

    fn coerce(&self, value: Expr, from: Type, to: Type) -> Expr {
        let arguments = [Argument::Type(from), Argument::Type(to), Argument::Value(value)];
        self.expr(ExprKind::Global(self.known.coerce)).apply(arguments)
    }
}

/// Whether its type has other constructors.
pub fn has_siblings(program: &Program, constructor: ConId) -> bool {
    matches!(&program[program[constructor].tycon].shape, Declaration::Data(all) if all.len() > 1)
}

fn type_arguments(ty: &Type) -> Vec<Type> {
    ty.as_constructor()
        .map_or(Vec::new(), |(_, arguments)| arguments.into_iter().cloned().collect())
}
