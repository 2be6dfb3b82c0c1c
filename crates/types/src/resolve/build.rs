//! Short ways to write the code that sugar and `deriving` stand for.

use crate::{
    Frontend,
    error::Result,
    resolved::{Clause, Expr, ExprKind, Match, Pattern, PatternKind, Supply, Variable},
};
use kikori_core::{ConId, GlobalId};
use kikori_diagnostic::Span;
use kikori_syntax::tree::Literal;

/// Builds code that is all at one span.
pub(crate) struct Build<'a> {
    pub frontend: &'a Frontend,
    pub supply: &'a mut Supply,
    pub span: Span,
}

impl Build<'_> {
    pub fn expr(&self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span)
    }

    pub fn global(&self, id: GlobalId) -> Expr {
        self.expr(ExprKind::Variable(Variable::Global(id)))
    }

    pub fn literal(&self, literal: Literal) -> Expr {
        self.expr(ExprKind::Literal { literal, negated: false })
    }

    pub fn apply(&self, function: Expr, arguments: impl Into<Vec<Expr>>) -> Expr {
        self.expr(ExprKind::Apply(function, arguments.into()))
    }

    /// A call of the library's function of this name, whatever is in scope.
    pub fn call(&self, name: &'static str, arguments: impl Into<Vec<Expr>>) -> Result<Expr> {
        Ok(self.apply(self.global(self.frontend.standard_value(name, self.span)?), arguments))
    }

    pub fn construct(&self, constructor: ConId, fields: impl Into<Vec<Expr>>) -> Expr {
        self.apply(self.expr(ExprKind::Constructor(constructor)), fields)
    }

    pub fn failure(&self, cause: &str) -> Expr {
        self.expr(ExprKind::Failure(cause.into()))
    }

    pub fn wildcard(&self) -> Pattern {
        Pattern::new(PatternKind::Wildcard, self.span)
    }

    pub fn constructor_pattern(&self, constructor: ConId, fields: Vec<Pattern>) -> Pattern {
        Pattern::new(PatternKind::Constructor(constructor, fields), self.span)
    }

    /// A new variable: a pattern that binds it, and its use.
    pub fn variable(&mut self, name: &str) -> (Pattern, Expr) {
        let id = self.supply.fresh();
        let pattern = Pattern::new(PatternKind::Named(id, name.into(), self.wildcard()), self.span);
        (pattern, self.expr(ExprKind::Variable(Variable::Local(id))))
    }

    /// A pattern that names each field of a constructor, and the uses of those names.
    pub fn unpack(&mut self, constructor: ConId) -> (Pattern, Vec<Expr>) {
        let fields = self.frontend.fields(constructor).iter();
        let (patterns, uses) =
            fields.map(|field| self.variable(field.label.as_deref().unwrap_or("x"))).unzip();
        (self.constructor_pattern(constructor, patterns), uses)
    }

    /// A function whose clauses cover every case.
    pub fn function(&self, arity: usize, clauses: Vec<Clause>) -> Expr {
        let otherwise = self.failure("no constructor matches");
        self.expr(ExprKind::Function(arity, Match { clauses, otherwise }))
    }

    /// A function whose patterns cannot fail.
    pub fn lambda(&self, patterns: impl Into<Vec<Pattern>>, body: Expr) -> Expr {
        let patterns = patterns.into();
        self.function(patterns.len(), vec![Clause { patterns, body }])
    }

    /// `case scrutinee of { pattern -> body; _ -> otherwise }`
    pub fn test(&self, scrutinee: Expr, pattern: Pattern, body: Expr, otherwise: Expr) -> Expr {
        let clauses = vec![Clause { patterns: vec![pattern], body }];
        self.expr(ExprKind::Case(scrutinee, Match { clauses, otherwise }))
    }

    /// `case scrutinee of pattern -> body`, which is an error if it does not match.
    pub fn take_apart(&self, scrutinee: Expr, pattern: Pattern, body: Expr) -> Expr {
        self.test(scrutinee, pattern, body, self.failure("non-exhaustive patterns in a binding"))
    }
}
