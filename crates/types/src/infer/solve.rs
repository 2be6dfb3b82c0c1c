//! Class constraints: givens, instances and defaulting.

use super::Checker;
use crate::{
    MOST_INSTANCE_STEPS,
    environment::Entity,
    error::{Error, Result},
    resolved::Variable,
    ty::{Fit, Node, Ty},
    typed::{Dictionary, Evidence},
};
use kikori_core::{GlobalId, TyConId, builtin};
use kikori_diagnostic::{Diagnostic, Span};
use rustc_hash::FxHashMap;

const NUMERIC: [&str; 7] =
    ["Num", "Real", "Integral", "Fractional", "Floating", "RealFrac", "RealFloat"];
/// The other classes that the report lets a defaulted type be in.
const STANDARD: [&str; 7] = ["Eq", "Ord", "Enum", "Ix", "Bounded", "Show", "Read"];

/// The constraints that hold in a scope, with their superclasses.
pub(super) struct Givens {
    facts: Vec<(Ty, Dictionary)>,
    outer: Option<usize>,
}

/// A constraint that needs a dictionary.
pub(super) struct Wanted {
    pub constraint: Ty,
    pub dictionary: Dictionary,
    pub givens: Option<usize>,
    span: Span,
    /// The constraint that the source asked for, which led to this one.
    root: Ty,
}

impl Wanted {
    pub fn under(self, givens: Option<usize>) -> Wanted {
        Wanted { givens, ..self }
    }
}

enum Lookup {
    /// The instance, the types for its variables, and its context at those types.
    Found(GlobalId, Vec<Ty>, Vec<Ty>),
    /// No one instance is sure to fit. So many do now, and maybe others later.
    Undecided(usize),
    Missing,
}

impl Checker<'_> {
    pub(super) fn dictionary_of(&mut self, evidence: Evidence) -> Dictionary {
        self.evidence.push(evidence);
        Dictionary(self.evidence.len() - 1)
    }

    pub(super) fn want(&mut self, constraint: Ty, span: Span) -> Dictionary {
        let (dictionary, givens) = (self.dictionary_of(Evidence::Unsolved), self.givens);
        self.wanted.push(Wanted { constraint, dictionary, givens, span, root: constraint });
        dictionary
    }

    /// The type of a field of a class's dictionary for a type.
    pub(super) fn dictionary_field(&mut self, class: TyConId, ty: Ty, field: usize) -> Ty {
        let (dictionary, program) = (self.dictionary_constructor(class), &self.frontend.program);
        let mut free = vec![(program[class].parameters[0], ty)];
        self.types.import(program, &program[dictionary].fields[field].ty, &mut free)
    }

    /// Each direct superclass of a constraint, with its selector.
    pub(super) fn superclasses(&mut self, constraint: Ty) -> Vec<(GlobalId, Ty)> {
        let (class, ty) = self.types.as_constraint(constraint);
        let selectors = self.frontend.info(class).superclasses.clone().into_iter().enumerate();
        selectors
            .map(|(field, selector)| (selector, self.dictionary_field(class, ty, field)))
            .collect()
    }

    /// Adds to constraints all that they imply, each once.
    fn closure(&mut self, mut facts: Vec<(Ty, Dictionary)>) -> Vec<(Ty, Dictionary)> {
        let mut next = 0;
        while let Some(&(constraint, dictionary)) = facts.get(next) {
            let (_, ty) = self.types.as_constraint(constraint);
            for (selector, implied) in self.superclasses(constraint) {
                if facts.len() < MOST_INSTANCE_STEPS as usize
                    && !facts.iter().any(|fact| self.types.equal(fact.0, implied))
                {
                    facts.push((
                        implied,
                        self.dictionary_of(Evidence::Apply(selector, vec![ty], vec![dictionary])),
                    ));
                }
            }
            next += 1;
        }
        facts
    }

    pub(super) fn assume(&mut self, facts: Vec<(Ty, Dictionary)>) {
        if !facts.is_empty() {
            let facts = self.closure(facts);
            let outer = self.givens.replace(self.scopes.len());
            self.scopes.push(Givens { facts, outer });
        }
    }

    /// Constraints without repeats, and without those that another implies.
    pub(super) fn minimal(&mut self, constraints: impl IntoIterator<Item = Ty>) -> Vec<Ty> {
        let (mut kept, mut known): (Vec<Ty>, Vec<Ty>) = <_>::default();
        for constraint in constraints {
            if !known.iter().any(|&other| self.types.equal(other, constraint)) {
                let unused = self.dictionary_of(Evidence::Unsolved);
                let implied: Vec<_> =
                    self.closure(vec![(constraint, unused)]).into_iter().map(|it| it.0).collect();
                kept.retain(|&old| !implied.iter().any(|&it| self.types.equal(it, old)));
                kept.push(constraint);
                known.extend(implied);
            }
        }
        kept
    }

    /// The instances of a class that may fit a type, going by its head.
    pub(super) fn candidates(&mut self, constraint: Ty) -> Vec<GlobalId> {
        let (class, ty) = self.types.as_constraint(constraint);
        let heads = self.types.head(ty).map(Some).into_iter().chain([None]);
        heads
            .flat_map(|head| self.frontend.instances.get(&(class, head)))
            .flatten()
            .copied()
            .collect()
    }

    /// How an instance fits a constraint, and the types for its variables if it does.
    pub(super) fn fit(&mut self, instance: GlobalId, constraint: Ty) -> (Fit, Vec<Ty>) {
        let ty = self.typing(Variable::Global(instance)).ty;
        let scheme = self.types.scheme(ty);
        let mut found = vec![None; scheme.variables.len()];
        let fit = self.types.fit(scheme.body, constraint, &scheme.variables, &mut found);
        (fit, found.into_iter().map(|ty| ty.unwrap_or_else(|| self.star())).collect())
    }

    fn lookup(&mut self, constraint: Ty) -> Lookup {
        let (mut sure, mut open) = (Vec::new(), false);
        for instance in self.candidates(constraint) {
            match self.fit(instance, constraint) {
                (Fit::Yes, types) => sure.push((instance, types)),
                (fit, _) => open |= fit == Fit::Maybe,
            }
        }
        match <[_; 1]>::try_from(sure) {
            Ok([(instance, types)]) if !open => {
                let ty = self.typing(Variable::Global(instance)).ty;
                let scheme = self.types.scheme(ty);
                let context = scheme
                    .context
                    .iter()
                    .map(|&it| self.types.substitute(it, &scheme.variables, &types));
                let context = context.collect();
                Lookup::Found(instance, types, context)
            }
            Ok(_) => Lookup::Undecided(1),
            Err(sure) if sure.is_empty() && !open => Lookup::Missing,
            Err(sure) => Lookup::Undecided(sure.len()),
        }
    }

    /// Solves what it can of the wanteds from `first` on. Those that wait for an unknown stay.
    pub(super) fn solve(&mut self, first: usize) -> Result<()> {
        for wanted in self.wanted.split_off(first) {
            for stuck in self.reduce(wanted)? {
                let (_, ty) = self.types.as_constraint(stuck.constraint);
                let may_yet_fit = self.types.head(ty).is_none()
                    || stuck.givens.is_some()
                    || !matches!(self.lookup(stuck.constraint), Lookup::Missing);
                if !may_yet_fit || !self.types.any(ty, |node| matches!(node, Node::Unknown { .. }))
                {
                    return Err(self.unsolved(&stuck));
                }
                self.wanted.push(stuck);
            }
        }
        Ok(())
    }

    /// Follows givens and instances as far as they go, and gives the constraints that are left.
    pub(super) fn reduce(&mut self, wanted: Wanted) -> Result<Vec<Wanted>> {
        let (mut pending, mut stuck, mut steps) =
            (vec![wanted], Vec::new(), 0..MOST_INSTANCE_STEPS);
        while let Some(wanted) = pending.pop() {
            self.within_limits(wanted.span)?;
            if steps.next().is_none() {
                return Err(Error::LongSolution(self.show(wanted.root)).at(wanted.span));
            }
            self.improve(wanted.constraint);
            let scopes = std::iter::successors(wanted.givens, |&it| self.scopes[it].outer);
            let mut facts = scopes.flat_map(|scope| &self.scopes[scope].facts);
            if let Some(&(_, given)) =
                facts.find(|fact| self.types.equal(fact.0, wanted.constraint))
            {
                self.evidence[wanted.dictionary.0] = Evidence::Same(given);
            } else if let Lookup::Found(instance, types, context) = self.lookup(wanted.constraint) {
                let parts: Vec<_> =
                    context.iter().map(|_| self.dictionary_of(Evidence::Unsolved)).collect();
                for (&constraint, &dictionary) in context.iter().zip(&parts).rev() {
                    pending.push(Wanted { constraint, dictionary, ..wanted });
                }
                self.evidence[wanted.dictionary.0] = Evidence::Apply(instance, types, parts);
            } else {
                stuck.push(wanted);
            }
        }
        Ok(stuck)
    }

    /// The library's `IsUnit a` stands for `a ~ ()`, which is how `printf` in `IO` gives `()`.
    fn improve(&mut self, constraint: Ty) {
        let (class, ty) = self.types.as_constraint(constraint);
        if self.frontend.standard_name(Entity::Type(class)) == "IsUnit"
            && let (unknown, Node::Unknown { .. }) = self.types.view(ty)
        {
            let unit = self.types.con(builtin::tuple(0));
            self.types.link(unknown, unit);
        }
    }

    fn unsolved(&mut self, wanted: &Wanted) -> Diagnostic {
        let (class, ty) = self.types.as_constraint(wanted.constraint);
        let (head, _) = self.types.spine(ty);
        let (head, lookup) = (self.types.node(head), self.lookup(wanted.constraint));
        let has_unknowns = self.types.any(ty, |node| matches!(node, Node::Unknown { .. }));
        let is_numeric = NUMERIC.contains(&self.frontend.standard_name(Entity::Type(class)));
        let mut printer = self.printer();
        let (shown, root) = (printer.show(wanted.constraint), printer.show(wanted.root));
        let origin = (shown != root).then(|| format!("it is needed for `{root}`"));
        let (error, hint) = match (head, lookup) {
            (Node::Unknown { .. }, _) | (_, Lookup::Undecided(0 | 1)) if has_unknowns => {
                (Error::AmbiguousType(shown), Some("add a type annotation to say which".to_owned()))
            }
            (_, Lookup::Undecided(1..)) => (Error::Overlap(shown), None),
            (Node::Rigid { .. }, _) => {
                let hint = format!("add `{shown}` to the context of the signature or instance");
                (Error::NoInstance(shown), Some(hint))
            }
            (Node::Con(builtin::FUNCTION), _) => {
                let hint = if is_numeric {
                    "a number is used as a function, or a function as a number"
                } else {
                    "a function may be given too few arguments"
                };
                (Error::NoInstance(shown), Some(hint.to_owned()))
            }
            _ => (Error::NoInstance(shown), None),
        };
        origin.into_iter().chain(hint).fold(error.at(wanted.span), Diagnostic::note)
    }

    /// Gives each unknown number the first of `defaults` that is in all its classes, and solves
    /// everything that is left.
    pub(super) fn finish_constraints(&mut self, defaults: &[Ty]) -> Result<()> {
        self.solve(0)?;
        let mut classes: FxHashMap<Ty, Vec<Option<TyConId>>> = FxHashMap::default();
        for wanted in &self.wanted {
            let (class, ty) = self.types.as_constraint(wanted.constraint);
            let simple = matches!(self.types.node(ty), Node::Unknown { .. }).then_some(class);
            for unknown in self.types.collect(ty, |node| matches!(node, Node::Unknown { .. })) {
                classes.entry(unknown).or_default().push(simple);
            }
        }
        for (unknown, classes) in classes {
            let Some(mut classes) = classes.into_iter().collect::<Option<Vec<_>>>() else {
                continue;
            };
            classes.sort();
            classes.dedup();
            let names =
                || classes.iter().map(|&class| self.frontend.standard_name(Entity::Type(class)));
            if names().any(|name| NUMERIC.contains(&name))
                && names().all(|name| NUMERIC.contains(&name) || STANDARD.contains(&name))
                && let Some(&ty) = defaults
                    .iter()
                    .find(|&&ty| classes.iter().all(|&class| self.is_instance(class, ty)))
            {
                self.types.link(unknown, ty);
            }
        }
        self.solve(0)?;
        std::mem::take(&mut self.wanted).first().map_or(Ok(()), |wanted| Err(self.unsolved(wanted)))
    }

    pub(super) fn is_instance(&mut self, class: TyConId, ty: Ty) -> bool {
        let constraint = self.types.construct(class, [ty]);
        self.residue(constraint, Span::NONE).is_ok_and(|left| left.is_empty())
    }

    /// What is left of a constraint after following instances.
    pub(super) fn residue(&mut self, constraint: Ty, span: Span) -> Result<Vec<Wanted>> {
        let dictionary = self.dictionary_of(Evidence::Unsolved);
        self.reduce(Wanted { constraint, dictionary, givens: None, span, root: constraint })
    }
}
