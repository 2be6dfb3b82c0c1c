//! Groups of bindings, and the generalisation of those that have no signature.

use super::{Checker, Known, Typing};
use crate::{
    LARGEST_TYPE,
    error::Result,
    resolved,
    ty::Ty,
    typed::{Binding, Generalisation, Group},
};

impl Checker<'_> {
    pub(super) fn local_group(&mut self, group: &resolved::Group) -> Result<Group> {
        group.steps.iter().flatten().try_for_each(|binding| self.declare_signature(binding))?;
        let mut bindings = Vec::new();
        for step in &group.steps {
            let checked = self.step(step, group.recursive)?;
            self.local_generalisations.extend(checked[0].generalisation);
            bindings.extend(checked);
        }
        Ok(Group { recursive: group.recursive, bindings })
    }

    pub(super) fn declare_signature(&mut self, binding: &resolved::Binding) -> Result<()> {
        if let Some(written) = &binding.signature {
            let ty = self.signature(written)?;
            self.declare(binding.variable, ty);
        }
        Ok(())
    }

    pub(super) fn step(
        &mut self,
        bindings: &[resolved::Binding],
        recursive: bool,
    ) -> Result<Vec<Binding>> {
        let checked = |binding: &resolved::Binding, ty, generalisation, value| Binding {
            variable: binding.variable,
            name: binding.name.clone(),
            ty,
            generalisation,
            value,
        };
        if let [only @ resolved::Binding { signature: Some(written), .. }] = bindings {
            let ty = self.typing(only.variable).ty;
            return Ok(vec![checked(only, ty, None, self.check_signed(&only.value, written, ty)?)]);
        }
        let (group, first_wanted) = (self.generalisations.len(), self.wanted.len());
        self.generalisations.push(Generalisation::default());
        let results: Vec<Binding> = self.scoped(|this| {
            this.level += 1;
            for binding in bindings {
                let ty = if recursive { this.unknown() } else { this.hole() };
                this.variables
                    .insert(binding.variable, Typing { ty, origin: Known::Inferring(group) });
            }
            let check = |binding: &resolved::Binding| {
                let ty = this.typing(binding.variable).ty;
                Ok(checked(binding, ty, Some(group), this.check(&binding.value, ty)?))
            };
            bindings.iter().map(check).collect::<Result<_>>()
        })?;

        self.solve(first_wanted)?;
        let restricted = bindings.iter().any(|binding| binding.restricted);
        let (variables, context) = self.generalise(&results, group, first_wanted, restricted)?;
        // Each binding takes the variables of all.
        self.types.overflowed |= variables.len() * bindings.len() > 100 * LARGEST_TYPE as usize;
        self.within_limits(bindings[0].value.span)?;
        for Binding { variable, ty, .. } in &results {
            let origin = if variables.is_empty() { Known::Given } else { Known::Inferred(group) };
            let ty = self.types.forall(variables.clone(), context.clone(), *ty);
            self.variables.insert(*variable, Typing { ty, origin });
        }
        Ok(results)
    }

    /// Chooses the variables and constraints that bindings are polymorphic in, and solves the
    /// wanteds that those constraints cover.
    fn generalise(
        &mut self,
        bindings: &[Binding],
        group: usize,
        first_wanted: usize,
        restricted: bool,
    ) -> Result<(Vec<Ty>, Vec<Ty>)> {
        let (level, mut variables) = (self.level, Vec::new());
        let stuck = self.wanted.split_off(first_wanted);
        if restricted {
            stuck.iter().for_each(|wanted| self.types.pin(wanted.constraint, level));
        }
        // A constraint about a variable that is bound further in cannot move out to here.
        let movable: Vec<_> =
            stuck.iter().map(|it| !self.types.has_rigid_below(it.constraint, level)).collect();
        bindings
            .iter()
            .for_each(|binding| self.types.generalise(binding.ty, level, &mut variables));

        let mut covered = Vec::new();
        for (wanted, movable) in stuck.into_iter().zip(movable) {
            match movable && self.types.has_rigid_below(wanted.constraint, level) {
                true => covered.push(wanted),
                false => self.wanted.push(wanted),
            }
        }
        let context = self.minimal(covered.iter().map(|wanted| wanted.constraint));
        let mut generalisation = Generalisation { level, ..<_>::default() };
        self.scoped(|this| {
            this.level += 1;
            this.abstract_over(&variables, &context, &mut generalisation);
            let first = this.wanted.len();
            let givens = this.givens;
            this.wanted.extend(covered.into_iter().map(|wanted| wanted.under(givens)));
            this.solve(first)
        })?;
        self.generalisations[group] = generalisation;
        Ok((variables, context))
    }
}
