//! The three uses of statements: guards, `do` blocks and comprehensions.

use super::{Resolver, binding::Block};
use crate::{
    error::Result,
    resolved::{Clause, Expr, ExprKind, Match, Pattern},
};
use kikori_diagnostic::Span;
use kikori_syntax::tree::{self, Statement};

enum Step {
    Bind(Pattern, Expr),
    Let(Block),
    Expr(Expr),
}

impl Resolver<'_> {
    /// Statements, and an expression in their scope.
    fn steps(&mut self, statements: &[Statement], last: &tree::Expr) -> Result<(Vec<Step>, Expr)> {
        self.scoped(|this| {
            let mut steps = Vec::new();
            for statement in statements {
                match statement {
                    Statement::Expr(expr) => steps.push(Step::Expr(this.expr(expr)?)),
                    Statement::Let(block) => steps.push(Step::Let(this.block(block)?)),
                    Statement::Bind(pattern, source) => {
                        let source = this.expr(source)?;
                        let (mut patterns, lazy) = this.patterns(std::slice::from_ref(pattern))?;
                        steps
                            .extend([Step::Bind(patterns.swap_remove(0), source), Step::Let(lazy)]);
                    }
                }
            }
            Ok((steps, this.expr(last)?))
        })
    }

    pub(super) fn guarded(&mut self, guards: &[Statement], result: &tree::Expr) -> Result<Expr> {
        let (steps, result) = self.steps(guards, result)?;
        let fall_through = Expr::new(ExprKind::FallThrough, result.span);
        Ok(steps
            .into_iter()
            .rfold(result, |rest, step| self.filter(step, rest, fall_through.clone())))
    }

    /// `rest` if a guard holds, or else `otherwise`.
    fn filter(&mut self, guard: Step, rest: Expr, otherwise: Expr) -> Expr {
        match guard {
            Step::Let(block) => self.within(block, rest),
            Step::Expr(test) => self.at(test.span).expr(ExprKind::If(test, rest, otherwise)),
            Step::Bind(pattern, value) => {
                self.at(pattern.span).test(value, pattern, rest, otherwise)
            }
        }
    }

    pub(super) fn do_block(&mut self, statements: &[Statement], last: &tree::Expr) -> Result<Expr> {
        let (steps, last) = self.steps(statements, last)?;
        steps.into_iter().try_rfold(last, |rest, step| match step {
            Step::Let(block) => Ok(self.within(block, rest)),
            Step::Expr(action) => self.at(action.span).call(">>", [action, rest]),
            Step::Bind(pattern, action) => {
                let can_fail = self.can_fail(&pattern);
                let build = self.at(pattern.span);
                let continuation = if can_fail {
                    let otherwise = build.call("fail", [build.expr(ExprKind::DoFailure)])?;
                    let clauses = vec![Clause { patterns: vec![pattern], body: rest }];
                    build.expr(ExprKind::Function(1, Match { clauses, otherwise }))
                } else {
                    build.lambda([pattern], rest)
                };
                let span = build.span.to(action.span);
                self.at(span).call(">>=", [action, continuation])
            }
        })
    }

    /// `build (\cons nil -> ...)` with a `foldr` for each generator, so that it fuses both ways.
    pub(super) fn comprehension(
        &mut self,
        element: &tree::Expr,
        qualifiers: &[Statement],
        span: Span,
    ) -> Result<Expr> {
        let (steps, element) = self.steps(qualifiers, element)?;
        let mut build = self.at(span);
        let ((cons_pattern, cons), (nil_pattern, nil)) =
            (build.variable("cons"), build.variable("nil"));
        // `tail` is what follows the elements that the qualifiers from here on give.
        let (mut tail, mut linked) = (nil, Vec::new());
        for step in steps {
            let inner = matches!(step, Step::Bind(..)).then(|| build.variable("rest"));
            let next = inner.as_ref().map_or(&tail, |(_, rest)| rest).clone();
            linked.push((step, std::mem::replace(&mut tail, next), inner));
        }
        let mut body = build.apply(cons, [element, tail]);
        for (step, tail, inner) in linked.into_iter().rev() {
            body = match (step, inner) {
                (Step::Bind(pattern, source), Some((rest_pattern, rest))) => {
                    let mut build = self.at(pattern.span.to(source.span));
                    let (item_pattern, item) = build.variable("x");
                    let (list_pattern, list) = build.variable("xs");
                    let step = build.test(item, pattern, body, rest);
                    let step = build.lambda([item_pattern, rest_pattern], step);
                    // Once named, the source is checked first and gives the pattern its type.
                    build.take_apart(source, list_pattern, build.call("foldr", [step, tail, list])?)
                }
                (guard, _) => self.filter(guard, body, tail),
            };
        }
        let build = self.at(span);
        build.call("build", [build.lambda([cons_pattern, nil_pattern], body)])
    }
}
