//! Making types equal, and asking whether they are or could be.

use super::{Node, Store, Ty};

/// Why two types cannot be made equal.
pub(crate) enum Clash {
    /// These parts differ.
    Different(Ty, Ty),
    Infinite,
    /// This rigid variable would leave its scope.
    Escape(Ty),
    /// A type variable would stand for a type with a `forall`.
    Impredicative,
}

/// Whether an instance fits a type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// It depends on what the type's variables turn out to be.
    Maybe,
    Yes,
}

impl Store {
    pub fn unify(&mut self, left: Ty, right: Ty) -> Result<(), Clash> {
        let outcome = self.step(|this| match (this.view(left), this.view(right)) {
            ((a, _), (b, _)) if a == b => Ok(()),
            (
                (a, Node::Unknown { polymorphic: p, .. }),
                (b, Node::Unknown { polymorphic: q, .. }),
            ) => {
                if (p, a) > (q, b) {
                    this.fill(a, b)
                } else {
                    this.fill(b, a)
                }
            }
            ((unknown, Node::Unknown { .. }), _) => this.fill(unknown, right),
            (_, (unknown, Node::Unknown { .. })) => this.fill(unknown, left),
            ((_, Node::App(f, a)), (_, Node::App(g, b))) => {
                this.unify(f, g).and_then(|()| this.unify(a, b))
            }
            _ => this.unify_schemes(left, right).unwrap_or(Err(Clash::Different(left, right))),
        });
        outcome.unwrap_or(Ok(()))
    }

    /// None unless both are schemes of one shape.
    fn unify_schemes(&mut self, left: Ty, right: Ty) -> Option<Result<(), Clash>> {
        let (a, b) = (self.as_forall(left)?, self.as_forall(right)?);
        (a.variables.len() == b.variables.len() && a.context.len() == b.context.len()).then(|| {
            let shared: Vec<_> =
                a.variables.iter().map(|&it| self.rigid(u32::MAX, self.name(it))).collect();
            let (a, b) = (self.specialise(&a, &shared), self.specialise(&b, &shared));
            let mut pairs = a.0.into_iter().zip(b.0).chain([(a.1, b.1)]);
            pairs.try_for_each(|(a, b)| self.unify(a, b))
        })
    }

    fn fill(&mut self, unknown: Ty, ty: Ty) -> Result<(), Clash> {
        if let Node::Unknown { level, polymorphic } = self.node(unknown) {
            self.admit(unknown, level, polymorphic, ty)?;
            if !self.overflowed {
                let target = self.follow(ty);
                self.link(unknown, target);
            }
        }
        Ok(())
    }

    /// Checks that an unknown may stand for a type, whose own unknowns take on its restrictions.
    fn admit(&mut self, unknown: Ty, outer: u32, may_quantify: bool, ty: Ty) -> Result<(), Clash> {
        let outcome = self.step(|this| match this.view(ty) {
            (ty, _) if ty == unknown => Err(Clash::Infinite),
            (ty, Node::Unknown { level, polymorphic }) => {
                let polymorphic = polymorphic && may_quantify;
                this.set(ty, Node::Unknown { level: level.min(outer), polymorphic });
                Ok(())
            }
            (ty, Node::Rigid { level }) if level > outer => Err(Clash::Escape(ty)),
            (_, Node::App(head, argument)) => [head, argument]
                .into_iter()
                .try_for_each(|part| this.admit(unknown, outer, may_quantify, part)),
            (_, Node::Forall(_)) if !may_quantify => Err(Clash::Impredicative),
            (_, Node::Forall(_)) => {
                let scheme = this.scheme(ty);
                let mut parts = scheme.context.iter().chain([&scheme.body]);
                parts.try_for_each(|&part| this.admit(unknown, outer, true, part))
            }
            _ => Ok(()),
        });
        outcome.unwrap_or(Ok(()))
    }

    pub fn equal(&mut self, left: Ty, right: Ty) -> bool {
        self.fit(left, right, &[], &mut []) == Fit::Yes
    }

    /// Whether some types for `variables` make `pattern` into `target`. They are put in `found`.
    pub fn fit(
        &mut self,
        pattern: Ty,
        target: Ty,
        variables: &[Ty],
        found: &mut [Option<Ty>],
    ) -> Fit {
        let fit = self.step(|this| {
            let ((a, left), (b, right)) = (this.view(pattern), this.view(target));
            if let Some(at) = variables.iter().position(|&variable| variable == a) {
                let earlier = *found[at].get_or_insert(target);
                return this.fit(earlier, target, &[], &mut []);
            }
            match (left, right) {
                _ if a == b && variables.is_empty() => Fit::Yes,
                (Node::Con(a), Node::Con(b)) if a == b => Fit::Yes,
                (Node::App(f, a), Node::App(g, b)) => match this.fit(f, g, variables, found) {
                    Fit::No => Fit::No,
                    head => head.min(this.fit(a, b, variables, found)),
                },
                (Node::Unknown { .. } | Node::Rigid { .. }, _)
                | (_, Node::Unknown { .. } | Node::Rigid { .. }) => Fit::Maybe,
                _ => Fit::No,
            }
        });
        fit.unwrap_or(Fit::No)
    }
}
