//! The Core checker. What it finds is a fault of the compiler, never of the user's program.

use crate::{
    Alternative, Binder, Case, Equation, Expr, ExprKind, GlobalId, Literal, ModuleId, Name,
    Pattern, Program, Shape, TyVar, Type, VarId, builtin,
};
use kikori_diagnostic::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

/// Ill-formed Core, and where it is.
#[derive(Clone, Debug, thiserror::Error)]
#[error("ill-formed Core in `{name}`: {fault}\n{definition}")]
pub struct CheckError {
    /// The definition or rule.
    pub name: Name,
    /// What is wrong.
    pub fault: Fault,
    /// The whole definition, printed with its types.
    pub definition: String,
}

/// A way in which Core is ill-formed. Types and expressions are given as printed.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Fault {
    #[error("variable {} is not in scope", .0.0)]
    Unbound(VarId),
    #[error("type variable {} is not in scope", .0.0)]
    UnboundType(TyVar),
    #[error("`{expr}` has type `{found}`, not `{expected}`")]
    Mismatch { expr: String, expected: String, found: String },
    #[error("`{expr}` has type `{ty}`, and cannot take this argument")]
    NotApplicable { expr: String, ty: String },
    #[error("`{from}` is cast to `{to}`, but they differ by more than newtypes")]
    Cast { from: String, to: String },
    #[error("the newtype constructor `{0}` is used as a value")]
    Newtype(Name),
    #[error("a literal does not have its type's lane")]
    Literal,
    #[error("a pattern does not fit a value of type `{0}`")]
    Pattern(String),
    #[error("a pattern comes twice, or after the default")]
    Redundant,
    #[error("the alternatives do not cover `{0}`")]
    Uncovered(String),
}

/// Checks a module's definitions, as written and as optimised, and its rules.
pub fn check_module(program: &Program, module: ModuleId) -> Result<(), CheckError> {
    for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
        if global.module == module {
            for body in global.written().into_iter().chain(global.optimised.as_deref()) {
                check_global(program, id, body)?;
            }
        }
    }
    for rule in program.rules.iter().filter(|rule| rule.module == module) {
        Checker::new(program).equation(&rule.equation).map_err(|fault| CheckError {
            name: rule.name.clone(),
            fault,
            definition: program.show_equation(&rule.equation).with_types().to_string(),
        })?;
    }
    Ok(())
}

/// Checks that `body` could define a global.
pub fn check_global(program: &Program, id: GlobalId, body: &Expr) -> Result<(), CheckError> {
    let mut checker = Checker::new(program);
    checker.ty(&program[id].ty).and_then(|ty| checker.expect(body, &ty)).map_err(|fault| {
        let definition = program.show_expr(body).with_types().to_string();
        CheckError { name: program[id].name.clone(), fault, definition }
    })
}

/// After so many steps, two recursive newtypes are taken to unfold alike for ever.
const COERCION_STEPS: u32 = 500;

struct Checker<'a> {
    program: &'a Program,
    /// Innermost binding last.
    locals: FxHashMap<VarId, Vec<Type>>,
    /// Each type variable in scope, with the name it has in checked types, which hides no other.
    types: Vec<(TyVar, TyVar)>,
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program) -> Self {
        Self { program, locals: FxHashMap::default(), types: Vec::new() }
    }

    fn equation(&mut self, equation: &Equation) -> Result<(), Fault> {
        for &variable in &equation.types {
            self.bind_type(variable);
        }
        equation.variables.iter().try_for_each(|binder| self.bind(binder).map(drop))?;
        let ty = self.ty(&equation.ty)?;
        self.expect(&equation.left, &ty)?;
        self.expect(&equation.right, &ty)
    }

    fn bind_type(&mut self, variable: TyVar) -> TyVar {
        let is_free = |name: &TyVar| self.types.iter().all(|(_, taken)| taken != name);
        let name = (variable.0..).map(TyVar).find(is_free).expect("ids are left");
        self.types.push((variable, name));
        name
    }

    fn bind(&mut self, binder: &Binder) -> Result<Type, Fault> {
        let ty = self.ty(&binder.ty)?;
        self.locals.entry(binder.id).or_default().push(ty.clone());
        Ok(ty)
    }

    fn unbind(&mut self, binder: &Binder) {
        self.locals.entry(binder.id).or_default().pop();
    }

    fn ty(&self, ty: &Type) -> Result<Type, Fault> {
        let name = |variable| self.types.iter().rfind(|pair| pair.0 == variable).map(|pair| pair.1);
        if let Some(unbound) = ty.free_variables().into_iter().find(|&v| name(v).is_none()) {
            return Err(Fault::UnboundType(unbound));
        }
        Ok(ty.substitute_with(&|v| name(v).filter(|&new| new != v).map(Type::Var)))
    }

    fn show(&self, ty: &Type) -> String {
        self.program.show_type(ty).with_types().to_string()
    }

    fn excerpt(&self, expr: &Expr) -> String {
        self.program.show_expr(expr).with_types().abridged(300)
    }

    fn expect(&mut self, expr: &Expr, expected: &Type) -> Result<(), Fault> {
        let found = self.expr(expr)?;
        self.agree(expr, expected, &found)
    }

    fn agree(&self, expr: &Expr, expected: &Type, found: &Type) -> Result<(), Fault> {
        if found.equivalent(expected) {
            return Ok(());
        }
        let (expected, found) = (self.show(expected), self.show(found));
        Err(Fault::Mismatch { expr: self.excerpt(expr), expected, found })
    }

    fn not_applicable(&self, function: &Expr, ty: &Type) -> Fault {
        Fault::NotApplicable { expr: self.excerpt(function), ty: self.show(ty) }
    }

    fn expr(&mut self, expr: &Expr) -> Result<Type, Fault> {
        deeper(|| match &*expr.kind {
            ExprKind::Local(id) => self
                .locals
                .get(id)
                .and_then(|types| types.last())
                .cloned()
                .ok_or(Fault::Unbound(*id)),
            ExprKind::Global(id) => Ok((*self.program[*id].ty).clone()),
            ExprKind::Con(id) => match self.program[self.program[*id].tycon].shape {
                Shape::Newtype(_) => Err(Fault::Newtype(self.program[*id].name.clone())),
                _ => Ok(self.program.constructor_type(*id)),
            },
            ExprKind::Literal(Literal::Scalar(tycon, scalar))
                if builtin::lane(*tycon) != Some(scalar.ty()) =>
            {
                Err(Fault::Literal)
            }
            ExprKind::Literal(literal) => Ok(literal.ty()),
            ExprKind::App(function, argument) => {
                let ty = self.expr(function)?;
                let (from, to) =
                    ty.as_function().ok_or_else(|| self.not_applicable(function, &ty))?;
                self.expect(argument, from)?;
                Ok(to.clone())
            }
            ExprKind::TyApp(function, argument) => {
                let ty = self.expr(function)?;
                ty.instantiate(&self.ty(argument)?)
                    .ok_or_else(|| self.not_applicable(function, &ty))
            }
            ExprKind::Lam(binder, body) => {
                let ty = Type::function(self.bind(binder)?, self.expr(body)?);
                self.unbind(binder);
                Ok(ty)
            }
            ExprKind::TyLam(variable, body) => {
                let ty = Type::forall([self.bind_type(*variable)], self.expr(body)?);
                self.types.pop();
                Ok(ty)
            }
            ExprKind::Let(binder, value, body) => {
                self.expect(value, &self.ty(&binder.ty)?)?;
                self.bind(binder)?;
                let ty = self.expr(body)?;
                self.unbind(binder);
                Ok(ty)
            }
            ExprKind::LetRec(bindings, body) => {
                bindings.iter().try_for_each(|(binder, _)| self.bind(binder).map(drop))?;
                for (binder, value) in bindings {
                    self.expect(value, &self.ty(&binder.ty)?)?;
                }
                let ty = self.expr(body)?;
                bindings.iter().for_each(|(binder, _)| self.unbind(binder));
                Ok(ty)
            }
            ExprKind::Case(case) => self.case(case),
            ExprKind::Cast(inner, from, to) => {
                let (from, to) = (self.ty(from)?, self.ty(to)?);
                self.expect(inner, &from)?;
                if !self.coercible(&from, &to, &mut { COERCION_STEPS }) {
                    return Err(Fault::Cast { from: self.show(&from), to: self.show(&to) });
                }
                Ok(to)
            }
        })
    }

    fn case(&mut self, case: &Case) -> Result<Type, Fault> {
        self.expect(&case.scrutinee, &self.ty(&case.binder.ty)?)?;
        let (scrutinised, result) = (self.bind(&case.binder)?, self.ty(&case.result)?);
        self.coverage(&case.alternatives, &scrutinised)?;
        for Alternative { pattern, body } in &case.alternatives {
            let outer_types = self.types.len();
            if !self.pattern(pattern, &scrutinised)? {
                return Err(Fault::Pattern(self.show(&scrutinised)));
            }
            self.expect(body, &result)?;
            pattern.binders().iter().for_each(|binder| self.unbind(binder));
            self.types.truncate(outer_types);
        }
        self.unbind(&case.binder);
        Ok(result)
    }

    /// Binds a pattern's variables, and tells whether it fits.
    fn pattern(&mut self, pattern: &Pattern, scrutinised: &Type) -> Result<bool, Fault> {
        let Pattern::Con(id, hidden, fields) = pattern else {
            return Ok(matches!(pattern, Pattern::Default) || scrutinised.lane().is_some());
        };
        let Some((tycon, arguments)) = scrutinised.as_constructor() else { return Ok(false) };
        let constructor = &self.program[*id];
        let mut fits = constructor.tycon == tycon
            && !matches!(self.program[tycon].shape, Shape::Newtype(_))
            && constructor.existentials.len() == hidden.len()
            && constructor.fields.len() == fields.len();
        let hidden: Vec<_> = hidden.iter().map(|&ty| Type::Var(self.bind_type(ty))).collect();
        let expected = self.program.field_types(*id, arguments.into_iter().cloned().chain(hidden));
        for (field, expected) in fields.iter().zip(expected) {
            fits &= self.bind(field)?.equivalent(&expected);
        }
        Ok(fits)
    }

    /// Constructors may be missing where an outer `case` rules them out, but scalars need a default.
    fn coverage(&self, alternatives: &[Alternative], scrutinised: &Type) -> Result<(), Fault> {
        let mut seen = FxHashSet::default();
        for (position, alternative) in alternatives.iter().enumerate() {
            let is_new = match &alternative.pattern {
                Pattern::Con(id, ..) => seen.insert(u64::from(id.0)),
                Pattern::Scalar(bits) => seen.insert(*bits),
                Pattern::Default => position + 1 == alternatives.len(),
            };
            if !is_new {
                return Err(Fault::Redundant);
            }
        }
        match alternatives.last() {
            Some(Alternative { pattern: Pattern::Scalar(_), .. }) => {
                Err(Fault::Uncovered(self.show(scrutinised)))
            }
            _ => Ok(()),
        }
    }

    fn coercible(&self, from: &Type, to: &Type, steps: &mut u32) -> bool {
        if *steps == 0 || from.equivalent(to) {
            return true;
        }
        let alike = deeper(|| match (from, to) {
            (Type::App(a), Type::App(b)) if from.head() == to.head() => {
                self.coercible(&a.0, &b.0, steps) && self.coercible(&a.1, &b.1, steps)
            }
            (Type::Forall(..), Type::Forall(..)) => {
                let is_free = |&v: &TyVar| !from.mentions(v) && !to.mentions(v);
                let shared = Type::Var((0..).map(TyVar).find(is_free).expect("ids are left"));
                let bodies = from.instantiate(&shared).zip(to.instantiate(&shared));
                bodies.is_some_and(|(from, to)| self.coercible(&from, &to, steps))
            }
            _ => false,
        });
        if alike || *steps == 0 {
            return true;
        }
        *steps -= 1;
        deeper(|| match (self.program.unwrap_newtype(from), self.program.unwrap_newtype(to)) {
            (None, None) => false,
            (a, b) => self.coercible(a.as_ref().unwrap_or(from), b.as_ref().unwrap_or(to), steps),
        })
    }
}
