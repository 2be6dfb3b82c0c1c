//! Nested patterns to `case` on one constructor at a time.
//!
//! Rows are taken in runs that treat the first subject alike, and a run that fails falls through
//! to the next. No row is copied, so the code is no larger than the patterns.

use super::{
    Desugarer,
    decision::{Decision, DecisionKind},
    is_machine_integer,
};
use crate::{
    error::Result,
    typed::{self, Clause, PatternKind, Term},
};
use kikori_core::{Binder, ConId, Expr, ExprKind, Literal, Pattern, Shape, VarId};
use kikori_diagnostic::{Span, deeper};
use rustc_hash::FxHashMap;

/// What is left of a clause. As with the subjects, the next pattern is the last.
struct Row<'t> {
    patterns: Vec<&'t PatternKind>,
    body: &'t Term,
}

/// What a pattern does with its subject.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Test {
    Nothing,
    Force,
    Constructor(ConId),
    Scalar(u64),
    /// A call of `==`.
    Equal,
}

/// Rows, each with the test and the pattern that it had for the first subject.
type Run<'t> = Vec<(Test, &'t PatternKind, Row<'t>)>;

/// The subjects that are left, where to go on failure, and the match's place.
#[derive(Clone)]
struct Goal {
    subjects: Vec<Binder>,
    next: VarId,
    span: Span,
}

impl Desugarer<'_> {
    pub(super) fn clauses(
        &mut self,
        subjects: &[typed::Binder],
        clauses: &[Clause],
        next: VarId,
        span: Span,
    ) -> Result<Decision> {
        let subjects =
            subjects.iter().rev().map(|it| self.binder(it, span)).collect::<Result<Vec<_>>>()?;
        if clauses.is_empty() {
            let (subject, fail) = (subjects[0].clone(), self.jump(next, span));
            return Ok(self.switch(&subject, vec![(Pattern::Default, fail)], span));
        }
        let rows = clauses.iter().map(|clause| Row {
            patterns: clause.patterns.iter().rev().map(|pattern| &**pattern).collect(),
            body: &clause.body,
        });
        self.rows(rows.collect(), Goal { subjects, next, span })
    }

    fn rows(&mut self, rows: Vec<Row>, mut goal: Goal) -> Result<Decision> {
        let Some(subject) = goal.subjects.pop() else {
            return self.first_of(rows, goal.next, |this, row, next| this.decide(row.body, next));
        };
        let mut runs: Vec<Run> = Vec::new();
        for mut row in rows {
            let pattern = row.patterns.pop().expect("a row has a pattern for each subject");
            let (test, pattern) = self.test(pattern, &subject);
            match runs.last_mut() {
                Some(run) if continues(run[0].0, test) => run.push((test, pattern, row)),
                _ => runs.push(vec![(test, pattern, row)]),
            }
        }
        let (next, last) = (goal.next, runs.len() - 1);
        self.first_of(runs.into_iter().enumerate(), next, |this, (position, run), next| {
            let subjects = if position == last {
                std::mem::take(&mut goal.subjects)
            } else {
                goal.subjects.clone()
            };
            deeper(|| this.run(run, &subject, Goal { subjects, next, span: goal.span }))
        })
    }

    /// Makes a pattern's names stand for the subject, and gives the pattern inside them.
    fn test<'t>(
        &mut self,
        mut pattern: &'t PatternKind,
        subject: &Binder,
    ) -> (Test, &'t PatternKind) {
        while let PatternKind::Named(id, inner) = pattern {
            let atom = self.aliases.get(&subject.id).cloned();
            self.aliases.insert(
                *id,
                atom.unwrap_or_else(|| Expr::new(ExprKind::Local(subject.id), Span::NONE)),
            );
            pattern = inner;
        }
        let test = match pattern {
            PatternKind::Wildcard | PatternKind::Named(..) => Test::Nothing,
            PatternKind::Bang(_) => Test::Force,
            PatternKind::String(..) => Test::Equal,
            PatternKind::Constructor(id, ..) => Test::Constructor(*id),
            PatternKind::Char(code) => Test::Scalar((*code).into()),
            PatternKind::Number(number, _) => match self.constant(number) {
                Some(Literal::Scalar(tycon, scalar)) if is_machine_integer(tycon) => {
                    Test::Scalar(scalar.bits())
                }
                _ => Test::Equal,
            },
        };
        (test, pattern)
    }

    fn run(&mut self, run: Run, subject: &Binder, mut goal: Goal) -> Result<Decision> {
        let span = goal.span;
        match (run[0].0, run[0].1) {
            (Test::Nothing, _) => self.rows(run.into_iter().map(|it| it.2).collect(), goal),
            (Test::Force, _) => {
                let (scrutinee, evaluated) =
                    (self.local(subject.id, span), self.fresh(&subject.name, subject.ty.clone()));
                goal.subjects.push(evaluated.clone());
                let rows = run.into_iter().map(|(_, pattern, mut row)| {
                    row.patterns.push(if let PatternKind::Bang(inner) = pattern {
                        inner
                    } else {
                        pattern
                    });
                    row
                });
                let inner = self.rows(rows.collect(), goal)?;
                Ok(Decision::new(
                    DecisionKind::Switch(scrutinee, evaluated, vec![(Pattern::Default, inner)]),
                    span,
                ))
            }
            (Test::Equal, pattern) => {
                let (constant, ty, equality) = match pattern {
                    PatternKind::Number(number, Some(equality)) => {
                        (self.number(number, span)?, number.ty, equality)
                    }
                    PatternKind::String(text, ty, equality) => (
                        self.make(ExprKind::Literal(Literal::String(text.clone())), span),
                        *ty,
                        equality,
                    ),
                    _ => unreachable!("only these are compared with `==`"),
                };
                let operands = [self.local(subject.id, span), constant];
                let test = self.method("==", ty, *equality, operands, span)?;
                let no = self.jump(goal.next, span);
                let yes = self.rows(run.into_iter().map(|it| it.2).collect(), goal)?;
                Ok(self.branch(test, yes, no, span))
            }
            _ => self.alternatives(run, subject, goal),
        }
    }

    /// A run of constructors or of scalars.
    fn alternatives(&mut self, run: Run, subject: &Binder, goal: Goal) -> Result<Decision> {
        let (span, tycon) = (goal.span, subject.ty.head());
        let (mut positions, mut groups) = (FxHashMap::default(), Vec::<Run>::new());
        for entry in run {
            let position = *positions.entry(entry.0).or_insert(groups.len());
            groups.resize_with(groups.len().max(position + 1), Vec::new);
            groups[position].push(entry);
        }
        let mut alternatives = Vec::new();
        for group in groups {
            let (pattern, rows) = self.enter(group, span)?;
            let mut goal = goal.clone();
            goal.subjects.extend(pattern.binders().iter().rev().cloned());
            if let Some(Shape::Newtype(_)) = tycon.map(|tycon| &self.frontend.program[tycon].shape)
            {
                let (field, wrapped) = (pattern.binders()[0].clone(), self.local(subject.id, span));
                let unwrapped =
                    self.make(ExprKind::Cast(wrapped, subject.ty.clone(), field.ty.clone()), span);
                return self.bind(field, unwrapped, |this| this.rows(rows, goal));
            }
            alternatives.push((pattern, self.rows(rows, goal)?));
        }
        if tycon.is_none_or(|tycon| self.frontend.constructors(tycon).len() != alternatives.len()) {
            alternatives.push((Pattern::Default, self.jump(goal.next, span)));
        }
        Ok(self.switch(subject, alternatives, span))
    }

    /// The Core pattern for rows with one test, and those rows with their fields' patterns.
    fn enter<'t>(&mut self, group: Run<'t>, span: Span) -> Result<(Pattern, Vec<Row<'t>>)> {
        let (first, mut rows) = ((group[0].0, group[0].1), Vec::new());
        for (position, (_, pattern, mut row)) in group.into_iter().enumerate() {
            if let (
                PatternKind::Constructor(_, hidden, fields),
                PatternKind::Constructor(_, shared, _),
            ) = (pattern, first.1)
            {
                if position > 0 {
                    hidden
                        .iter()
                        .zip(shared)
                        .for_each(|(&own, &shared)| self.types.link(own, shared));
                }
                row.patterns.extend(fields.iter().rev().map(|field| &*field.1));
            }
            rows.push(row);
        }
        let pattern = match first {
            (_, PatternKind::Constructor(id, hidden, fields)) => Pattern::Con(
                *id,
                hidden.iter().map(|&it| self.types.export_variable(it)).collect(),
                fields.iter().map(|field| self.binder(&field.0, span)).collect::<Result<_>>()?,
            ),
            (Test::Scalar(bits), _) => Pattern::Scalar(bits),
            _ => Pattern::Default,
        };
        Ok((pattern, rows))
    }

    fn switch(
        &mut self,
        subject: &Binder,
        alternatives: Vec<(Pattern, Decision)>,
        span: Span,
    ) -> Decision {
        let (scrutinee, binder) =
            (self.local(subject.id, span), self.fresh(&subject.name, subject.ty.clone()));
        Decision::new(DecisionKind::Switch(scrutinee, binder, alternatives), span)
    }
}

/// Whether a row with one test joins the run that began with another. Once a subject is forced,
/// it is so for all the rows that follow.
fn continues(first: Test, next: Test) -> bool {
    use Test::*;
    matches!(
        (first, next),
        (Force, _) | (Nothing, Nothing) | (Constructor(_), Constructor(_)) | (Scalar(_), Scalar(_))
    )
}
