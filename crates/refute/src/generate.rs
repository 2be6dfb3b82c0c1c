//! Values of any type, written as Core. A function is a random well-typed body over its
//! parameters: it computes with them, takes them apart, and calls those that are functions.

use crate::{
    choices::Choices,
    scalars::literal,
    toolkit::{ARITHMETIC, COMPARISONS, Toolkit},
};
use kikori_core::{
    Alternative, Argument, Binder, Case, ConId, Expr, ExprKind, Literal, Pattern, Shape, TyVar,
    Type, VarId, builtin,
};
use kikori_diagnostic::{Span, deeper};
use rustc_hash::FxHashMap;

/// The most levels of constructors that the smallest value of a type may have.
const TALLEST: u32 = 10;

/// The most expressions in one case.
const EFFORT: u32 = 3000;

/// The type variables of generated code start here, past those of any program's types.
const FIRST_TYPE_VARIABLE: u32 = 1 << 30;

/// Makes values for many cases.
pub(crate) struct Generator<'a> {
    toolkit: &'a Toolkit,
    /// The program's constants, then the literals of the present case.
    literals: Vec<Literal>,
    constants: usize,
    /// Whether a type has a value of at most a certain height.
    fits: FxHashMap<(Type, u32), bool>,
    choices: Choices,
    scope: Vec<Binder>,
    variables: u32,
    effort: u32,
}

fn expr(kind: ExprKind) -> Expr {
    Expr::new(kind, Span::NONE)
}

fn is_number(ty: &Type) -> bool {
    ty.head()
        .is_some_and(|it| it == builtin::INTEGER || (ty.lane().is_some() && it != builtin::BOOL))
}

impl<'a> Generator<'a> {
    pub fn new(toolkit: &'a Toolkit, constants: Vec<Literal>) -> Self {
        Generator {
            toolkit,
            constants: constants.len(),
            literals: constants,
            fits: FxHashMap::default(),
            choices: Choices::replay(Vec::new()),
            scope: Vec::new(),
            variables: 0,
            effort: 0,
        }
    }

    /// A value of each type, and the choices that made them; or else the position of a type for
    /// which none was found.
    pub fn values(
        &mut self,
        types: &[Type],
        size: u32,
        choices: Choices,
    ) -> Result<(Vec<Expr>, Vec<u64>), usize> {
        self.literals.truncate(self.constants);
        self.scope.clear();
        (self.choices, self.variables, self.effort) = (choices, 0, EFFORT);
        let values = types.iter().enumerate().map(|(at, ty)| self.value(ty, size).ok_or(at));
        let values = values.collect::<Result<_, _>>()?;
        Ok((values, std::mem::replace(&mut self.choices, Choices::replay(Vec::new())).finish()))
    }

    fn binder(&mut self, ty: &Type) -> Binder {
        self.variables += 1;
        let names = if ty.as_function().is_some() { ["f", "g", "h"] } else { ["x", "y", "z"] };
        let taken = self.scope.iter().filter(|it| names.contains(&&*it.name)).count();
        Binder {
            id: VarId(self.variables),
            name: names[taken % names.len()].into(),
            ty: ty.clone(),
        }
    }

    fn value(&mut self, ty: &Type, size: u32) -> Option<Expr> {
        self.effort = self.effort.checked_sub(1)?;
        deeper(|| {
            if self.toolkit.program.is_dictionary(ty) {
                return self.toolkit.instances.dictionary(ty);
            }
            if let Some((from, to)) = ty.as_function() {
                let parameter = self.binder(from);
                self.scope.push(parameter.clone());
                let body = self.value(to, size);
                self.scope.pop();
                return Some(Expr::lambda([parameter], body?));
            }
            if let Type::Forall(..) = ty {
                self.variables += 1;
                let variable = TyVar(FIRST_TYPE_VARIABLE + self.variables);
                let body = self.value(&ty.instantiate(&Type::Var(variable))?, size)?;
                return Some(Expr::type_lambda([variable], body));
            }
            let inside_function =
                match if self.scope.is_empty() { 0 } else { self.choices.up_to(7) } {
                    1 | 2 => {
                        self.call(&|_, result| result.equivalent(ty), size).map(|(call, _)| call)
                    }
                    3 | 4 if size > 0 && is_number(ty) && ty.head() != Some(builtin::CHAR) => {
                        self.arithmetic(ty, size)
                    }
                    3..=6 if size > 0 => self.branch(ty, size),
                    _ => None,
                };
            inside_function
                .or_else(|| self.construct(ty, size))
                .or_else(|| Some(self.call(&|_, result| result.equivalent(ty), size)?.0))
        })
    }

    /// A variable in scope, with the arguments that make it a value whose type is wanted.
    fn call(
        &mut self,
        is_wanted: &dyn Fn(&Self, &Type) -> bool,
        size: u32,
    ) -> Option<(Expr, Type)> {
        let mut options = Vec::new();
        for binder in &self.scope {
            let (mut parameters, mut result) = (Vec::new(), &binder.ty);
            while let Some((from, to)) = result.as_function() {
                parameters.push(from.clone());
                result = to;
            }
            if is_wanted(self, result) {
                options.push((binder.id, parameters, result.clone()));
            }
        }
        options.sort_by_key(|option| option.1.len());
        let (id, parameters, result) = match self.choices.up_to(if size == 0 { 0 } else { 3 }) {
            0 => options.first()?,
            _ => self.choices.pick(&options)?,
        };
        let smaller = size.saturating_sub(1).min(size / parameters.len().max(1) as u32 + 2);
        let arguments = parameters.iter().map(|ty| self.value(ty, smaller).map(Argument::Value));
        let arguments: Option<Vec<_>> = arguments.collect();
        Some((expr(ExprKind::Local(*id)).apply(arguments?), result.clone()))
    }

    fn arithmetic(&mut self, ty: &Type, size: u32) -> Option<Expr> {
        let is_operand =
            |_: &Self, other: &Type| other == ty || (ty.lane().is_some() && other.lane().is_some());
        let (mut operand, from) = self.call(&is_operand, size / 2)?;
        if from != *ty {
            operand = self.toolkit.convert(operand, &from, ty);
        }
        let (operation, _) = *self.choices.pick(&ARITHMETIC)?;
        Some(self.toolkit.operate(operation, ty, operand, self.value(ty, size / 2)?))
    }

    /// A `case` on something in scope.
    fn branch(&mut self, result: &Type, size: u32) -> Option<Expr> {
        let program = &self.toolkit.program;
        let is_visible = |this: &Self, ty: &Type| {
            is_number(ty)
                || !this.constructors(ty).is_empty()
                || program.unwrap_newtype(ty).is_some()
        };
        let (mut scrutinee, mut ty) = self.call(&is_visible, size / 2)?;
        let mut patterns = Vec::new();
        if ty.head() == Some(builtin::VECTOR) {
            let element = ty.as_constructor()?.1[0].clone();
            scrutinee =
                self.toolkit.library("toList", &element)?.apply([Argument::Value(scrutinee)]);
            ty = Type::Con(builtin::LIST).apply([element]);
        } else if let Some(inner) = program.unwrap_newtype(&ty) {
            scrutinee = expr(ExprKind::Cast(scrutinee, ty, inner.clone()));
            let name = self.binder(&inner);
            self.scope.push(name.clone());
            let body = self.value(result, size - 1);
            self.scope.pop();
            return Some(expr(ExprKind::Let(name, scrutinee, body?)));
        } else if is_number(&ty) {
            let (comparison, _) = *self.choices.pick(&COMPARISONS)?;
            let bound = self.construct(&ty, 0)?;
            scrutinee = self.toolkit.operate(comparison, &ty, scrutinee, bound);
            ty = Type::Con(builtin::BOOL);
        }
        let outer = self.scope.len();
        let constructors = self.constructors(&ty);
        for &constructor in constructors {
            self.scope.truncate(outer);
            let hidden = (0..program[constructor].existentials.len()).map(|_| {
                self.variables += 1;
                TyVar(FIRST_TYPE_VARIABLE + self.variables)
            });
            let hidden: Vec<_> = hidden.collect();
            let types = ty
                .as_constructor()?
                .1
                .into_iter()
                .cloned()
                .chain(hidden.iter().copied().map(Type::Var));
            for field in program.field_types(constructor, types) {
                let field = self.binder(&field);
                self.scope.push(field);
            }
            let pattern = Pattern::Con(constructor, hidden, self.scope[outer..].to_vec());
            let smaller = (size - 1).min(2 * size / constructors.len() as u32);
            patterns.push(self.value(result, smaller).map(|body| Alternative { pattern, body }));
        }
        self.scope.truncate(outer);
        let (binder, alternatives) =
            (self.binder(&ty), patterns.into_iter().collect::<Option<_>>()?);
        Some(expr(ExprKind::Case(Case { scrutinee, binder, result: result.clone(), alternatives })))
    }

    fn constructors(&self, ty: &Type) -> &'a [ConId] {
        match ty.head().map(|tycon| &self.toolkit.program[tycon].shape) {
            Some(Shape::Data(constructors)) => constructors,
            _ => &[],
        }
    }

    /// A literal, or a constructor applied to values.
    fn construct(&mut self, ty: &Type, size: u32) -> Option<Expr> {
        let (toolkit, (tycon, parameters)) = (self.toolkit, ty.as_constructor()?);
        if is_number(ty) {
            self.literals.push(literal(tycon, &self.literals, &mut self.choices));
            return self.literals.last().cloned().map(ExprKind::Literal).map(expr);
        }
        // These two have invariants that only the library's functions keep.
        if tycon == builtin::VECTOR {
            let elements =
                self.value(&Type::Con(builtin::LIST).apply([parameters[0].clone()]), size)?;
            return Some(
                toolkit.library("fromList", parameters[0])?.apply([Argument::Value(elements)]),
            );
        }
        if toolkit.is_ratio(ty) {
            let parts = [self.construct(parameters[0], 0)?, self.construct(parameters[0], 0)?];
            let is_zero = toolkit.program.show_expr(&parts[1]).to_string() == "0";
            return toolkit
                .library("%", parameters[0])
                .filter(|_| !is_zero)
                .map(|it| it.apply(parts.map(Argument::Value)));
        }
        if let Some(inner) = toolkit.program.unwrap_newtype(ty) {
            return Some(expr(ExprKind::Cast(self.value(&inner, size)?, inner, ty.clone())));
        }
        let mut options = Vec::new();
        for &constructor in self.constructors(ty) {
            let Some((types, fields)) = self.fields(constructor, ty) else { continue };
            let height = (0..TALLEST).find(|&height| fields.iter().all(|it| self.fits(it, height)));
            options.extend(height.map(|height| (height, constructor, types, fields)));
        }
        options.sort_by_key(|option| option.0);
        let lowest = options.partition_point(|option| option.0 == options[0].0);
        let grows = size > 0 && lowest < options.len() && self.choices.up_to(4) > 0;
        let (_, constructor, types, fields) =
            self.choices.pick(if grows { &options[lowest..] } else { &options[..lowest] })?;
        let compound = fields.iter().filter(|it| !self.fits(it, 0)).count().max(1) as u32;
        let values = fields
            .iter()
            .map(|it| self.value(it, size.saturating_sub(1) / compound).map(Argument::Value));
        let values: Option<Vec<_>> = values.collect();
        Some(
            expr(ExprKind::Con(*constructor))
                .apply(types.iter().cloned().map(Argument::Type))
                .apply(values?),
        )
    }

    /// A constructor's type arguments for making a `ty`, and the types of its fields.
    fn fields(&self, constructor: ConId, ty: &Type) -> Option<(Vec<Type>, Vec<Type>)> {
        let program = &self.toolkit.program;
        let mut types: Vec<_> = ty.as_constructor()?.1.into_iter().cloned().collect();
        let hidden = &program[constructor].existentials;
        if !hidden.is_empty() {
            let open = program.field_types(constructor, types.iter().cloned());
            let chosen = self.toolkit.instances.instantiations(program, hidden, &open, 1).pop()?;
            types.extend(chosen.into_iter().map(|(_, ty)| ty));
        }
        let fields = program.field_types(constructor, types.iter().cloned());
        Some((types, fields))
    }

    /// Whether a type has a value with at most so many levels of constructors.
    fn fits(&mut self, ty: &Type, height: u32) -> bool {
        let result = ty.result();
        if let Some(&known) = self.fits.get(&(result.clone(), height)) {
            return known;
        }
        let constructors = self.constructors(result);
        let fits = match self.toolkit.program.unwrap_newtype(result) {
            Some(inner) => height > 0 && self.fits(&inner, height - 1),
            None if constructors.is_empty() => true,
            None => {
                height > 0
                    && constructors.iter().any(|&constructor| {
                        self.fields(constructor, result)
                            .is_some_and(|(_, all)| all.iter().all(|it| self.fits(it, height - 1)))
                    })
            }
        };
        *self.fits.entry((result.clone(), height)).or_insert(fits)
    }
}
