//! Expressions other than applications.

use super::Checker;
use crate::{
    desugar::is_primitive_literal,
    error::{Error, Result},
    resolved::{Expr, ExprKind, Match, PatternKind, Variable},
    ty::{Node, Ty},
    typed::{self, Argument, Binder, Choice, Generalisation, Number, Parameter, Term, TermKind},
};
use kikori_core::{Literal, builtin};
use kikori_diagnostic::{Span, deeper};
use kikori_kernel::Scalar;
use kikori_syntax::tree::{self, TypeKind};

impl Checker<'_> {
    pub(super) fn infer(&mut self, expr: &Expr) -> Result<(Term, Ty)> {
        let ty = self.hole();
        Ok((self.check(expr, ty)?, ty))
    }

    pub(super) fn check(&mut self, expr: &Expr, expected: Ty) -> Result<Term> {
        deeper(|| match self.types.node(expected) {
            Node::Forall(_) => self.check_polymorphic(expr, expected, false),
            _ => self.check_plain(expr, expected),
        })
    }

    /// Checks against a signature. One that says `forall` names its variables for `expr`.
    pub(super) fn check_signed(
        &mut self,
        expr: &Expr,
        written: &tree::Type,
        ty: Ty,
    ) -> Result<Term> {
        match **written {
            TypeKind::Forall(..) => self.check_polymorphic(expr, ty, true),
            _ => self.check(expr, ty),
        }
    }

    fn check_polymorphic(&mut self, expr: &Expr, expected: Ty, named: bool) -> Result<Term> {
        self.scoped(|this| {
            let mut opened = Generalisation::default();
            let inner = this.open(expected, named, &mut opened);
            Ok(Term::new(TermKind::Lambda(opened.parameters, this.check(expr, inner)?), expr.span))
        })
    }

    fn check_plain(&mut self, expr: &Expr, expected: Ty) -> Result<Term> {
        let span = expr.span;
        let choose = |choice| TermKind::Choose(expected, choice);
        let kind = match &**expr {
            ExprKind::Variable(_)
            | ExprKind::Constructor(_)
            | ExprKind::Apply(..)
            | ExprKind::Annotated(..) => {
                return self.application(expr, expected);
            }
            ExprKind::TypeArgument(_) => return Err(Error::Misplaced("a type").at(span)),
            ExprKind::Literal { literal, negated } => {
                self.literal(literal, *negated, expected, span)?
            }
            ExprKind::Section(operator, operand) => {
                self.section(operator, operand, expected, span)?
            }
            ExprKind::Function(arity, clauses) => {
                self.scoped(|this| this.function(*arity, clauses, expected, span))?
            }
            ExprKind::Case(scrutinee, clauses) => {
                let (scrutinee, ty) = self.infer(scrutinee)?;
                let subject = self.binder(clauses.name(0), ty);
                let inner = self.clauses(vec![subject.clone()], clauses, expected, span)?;
                choose(Choice::Bind(subject, scrutinee, inner))
            }
            ExprKind::If(test, yes, no) => {
                let bool = self.types.con(builtin::BOOL);
                choose(Choice::If(
                    self.check(test, bool)?,
                    self.check(yes, expected)?,
                    self.check(no, expected)?,
                ))
            }
            ExprKind::Let(groups, inner) => {
                let groups =
                    groups.iter().map(|group| self.local_group(group)).collect::<Result<_>>()?;
                TermKind::Let(groups, self.check(inner, expected)?)
            }
            ExprKind::List(items) => {
                let element = self.unknown();
                let list = self.types.construct(builtin::LIST, [element]);
                self.unify(expected, list, span)?;
                TermKind::List(element, self.check_each(items, element)?)
            }
            ExprKind::FirstOf(choices) => {
                choose(Choice::FirstOf(self.check_each(choices, expected)?))
            }
            ExprKind::FallThrough => choose(Choice::FallThrough),
            ExprKind::Failure(cause) => TermKind::Failure(expected, cause.clone()),
            ExprKind::DoFailure => {
                let place =
                    self.sources.place(span).map(|place| place.to_string()).unwrap_or_default();
                let message = format!("Pattern match failure in `do' block at {place}");
                self.literal(&tree::Literal::String(message.into()), false, expected, span)?
            }
        };
        Ok(Term::new(kind, span))
    }

    fn check_each(&mut self, exprs: &[Expr], expected: Ty) -> Result<Vec<Term>> {
        exprs.iter().map(|expr| self.check(expr, expected)).collect()
    }

    fn literal(
        &mut self,
        literal: &tree::Literal,
        negated: bool,
        expected: Ty,
        span: Span,
    ) -> Result<TermKind> {
        let char = self.types.con(builtin::CHAR);
        let (literal, ty) = match literal {
            tree::Literal::Char(code) => {
                let scalar = Scalar::from_bits(kikori_kernel::Type::U32, (*code).into());
                (Literal::Scalar(builtin::CHAR, scalar), char)
            }
            tree::Literal::String(text) => {
                (Literal::String(text.clone()), self.types.construct(builtin::LIST, [char]))
            }
            number => return Ok(TermKind::Number(self.number(number, negated, expected, span)?)),
        };
        self.unify(expected, ty, span)?;
        Ok(TermKind::Literal(literal))
    }

    pub(super) fn number(
        &mut self,
        literal: &tree::Literal,
        negated: bool,
        ty: Ty,
        span: Span,
    ) -> Result<Number> {
        let mut number = Number { literal: literal.clone(), negated, ty, dictionaries: None };
        if self.types.head(ty).is_some_and(|tycon| is_primitive_literal(literal, tycon)) {
            return Ok(number);
        }
        let monotype = self.unknown();
        self.unify(ty, monotype, span)?;
        let is_fraction = matches!(literal, tree::Literal::Fraction { .. });
        let own = self.want_standard(if is_fraction { "Fractional" } else { "Num" }, ty, span)?;
        let num = if is_fraction && negated { self.want_standard("Num", ty, span)? } else { own };
        number.dictionaries = Some([own, num]);
        Ok(number)
    }

    pub(super) fn want_standard(
        &mut self,
        class: &'static str,
        ty: Ty,
        span: Span,
    ) -> Result<typed::Dictionary> {
        let class = self.frontend.standard_type(class, span)?;
        let constraint = self.types.construct(class, [ty]);
        Ok(self.want(constraint, span))
    }

    /// `(operator operand)`, which computes its operand once for all its calls.
    fn section(
        &mut self,
        operator: &Expr,
        operand: &Expr,
        expected: Ty,
        span: Span,
    ) -> Result<TermKind> {
        let (function, ty) = self.infer(operator)?;
        let [first, second, result] = [(); 3].map(|()| self.hole());
        let binary = self.types.function(&[first, second], result);
        self.unify(binary, ty, operator.span)?;
        let unary = self.types.function(&[first], result);
        self.unify(expected, unary, span)?;
        let operand = self.check(operand, second)?;
        let (left, right) = (self.binder("x".into(), first), self.binder("y".into(), second));
        let argument = |binder: &Binder| {
            Argument::Value(Term::new(TermKind::Variable(Variable::Local(binder.id)), span))
        };
        let call =
            Term::new(TermKind::Apply(function, vec![argument(&left), argument(&right)]), span);
        let lambda = Term::new(TermKind::Lambda(vec![Parameter::Value(left)], call), span);
        Ok(TermKind::Choose(expected, Choice::Bind(right, operand, lambda)))
    }

    fn function(
        &mut self,
        arity: usize,
        clauses: &Match,
        expected: Ty,
        span: Span,
    ) -> Result<TermKind> {
        let (mut opened, mut subjects, mut rest) =
            (Generalisation::default(), Vec::new(), expected);
        for position in 0..arity {
            let (from, to) = match self.types.as_function(rest) {
                Some(parts) => parts,
                None => {
                    let first = clauses.clauses.first().map(|it| &*it.patterns[position]);
                    let annotated = clauses.clauses.len() == 1
                        && matches!(first, Some(PatternKind::Annotated(..)));
                    let (from, to) =
                        (if annotated { self.hole() } else { self.unknown() }, self.hole());
                    let function = self.types.function(&[from], to);
                    if position > 0 && self.types.unify(rest, function).is_err() {
                        let ty = self.show(expected);
                        return Err(
                            Error::TooManyParameters { ty, given: arity, takes: position }.at(span)
                        );
                    }
                    self.unify(rest, function, span)?;
                    (from, to)
                }
            };
            subjects.push(self.binder(clauses.name(position), from));
            opened.parameters.extend(subjects.last().cloned().map(Parameter::Value));
            rest = to;
            while let Node::Forall(_) = self.types.node(rest) {
                rest = self.open(rest, false, &mut opened);
            }
        }
        Ok(TermKind::Lambda(opened.parameters, self.clauses(subjects, clauses, rest, span)?))
    }

    fn clauses(
        &mut self,
        subjects: Vec<Binder>,
        written: &Match,
        expected: Ty,
        span: Span,
    ) -> Result<Term> {
        let mut clauses = Vec::new();
        for clause in &written.clauses {
            clauses.push(self.scoped(|this| {
                let patterns = clause.patterns.iter().zip(&subjects);
                let patterns = patterns.map(|(pattern, subject)| this.pattern(pattern, subject.ty));
                let patterns = patterns.collect::<Result<_>>()?;
                this.check(&clause.body, expected).map(|body| typed::Clause { patterns, body })
            })?);
        }
        let otherwise = self.check(&written.otherwise, expected)?;
        Ok(Term::new(TermKind::Choose(expected, Choice::Match(subjects, clauses, otherwise)), span))
    }
}
