//! Rewrite rules. Each is polymorphic in the types and dictionaries that its left side leaves open.

use super::Checker;
use crate::{
    error::{Error, Result},
    resolved::{self, Variable},
    ty::Node,
    typed::{Binder, Evidence, Rule, Term, TermKind},
};
use kikori_diagnostic::Diagnostic;

impl Checker<'_> {
    /// None, with a warning, for a rule that could never fire.
    pub(super) fn rule<'r>(
        &mut self,
        rule: &resolved::Rule<'r>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Rule<'r>>> {
        let (syntax, first_type, first_wanted) =
            (rule.syntax, self.types.mark(), self.wanted.len());
        self.level = 1;
        let (mut types, _) = self.bind_rigid(&syntax.types, 1)?;
        let mut variables = Vec::new();
        for (written, &id) in syntax.variables.iter().zip(&rule.variables) {
            let ty = match &written.annotation {
                Some(annotation) => {
                    types.extend(self.bind_rigid(&self.unbound_variables(annotation), 1)?.0);
                    let star = self.star();
                    self.polytype(annotation, star)?
                }
                None => self.unknown(),
            };
            self.declare(Variable::Local(id), ty);
            variables.push(Binder { id, name: written.name.name.clone(), ty });
        }
        let (left, ty) = self.infer(&rule.left)?;
        let last_type = self.types.mark();
        let head = match **head(&left) {
            TermKind::Variable(Variable::Global(id))
            | TermKind::Generalised(Variable::Global(id), ..) => Some(id),
            TermKind::Constructor(_) => None,
            _ => return Err(Error::RuleHead(syntax.name.clone()).at(syntax.left.span)),
        };

        // What is wanted under a `forall` inside the left side cannot be bound outside it.
        let wanted = self.wanted.split_off(first_wanted).into_iter();
        let (open, inner): (Vec<_>, Vec<_>) = wanted
            .partition(|it| it.givens.is_none() && !self.types.has_rigid_below(it.constraint, 1));
        self.wanted.extend(inner);
        self.assume(open.iter().map(|wanted| (wanted.constraint, wanted.dictionary)).collect());
        let right = self.check(&rule.right, ty)?;

        for unknown in self.types.unknowns_between(first_type, last_type) {
            self.types.generalise(unknown, 0, &mut types);
        }
        let mut dictionaries = Vec::new();
        for wanted in open {
            if self.types.any(wanted.constraint, |node| matches!(node, Node::Rigid { .. })) {
                let binder = self.dictionary_binder(wanted.constraint);
                self.evidence[wanted.dictionary.0] = Evidence::Given(binder.id, 1);
                dictionaries.push(binder);
            } else {
                self.wanted.push(wanted);
            }
        }
        if head.is_none() {
            warnings.push(Diagnostic::warning(
                syntax.left.span,
                Error::RuleConstructor(syntax.name.clone()),
            ));
        }
        Ok(head.map(|head| Rule { syntax, head, types, dictionaries, variables, ty, left, right }))
    }
}

fn head(mut term: &Term) -> &Term {
    while let TermKind::Apply(function, _) = &**term {
        term = function;
    }
    term
}
