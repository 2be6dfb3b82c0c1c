//! Takes the polymorphism out of local bindings that are used at one type.
//!
//! A loop such as `go i = ... go (i + 1)` is inferred to work for any number, and would take a
//! dictionary. Once every use is known, its variables are simply linked to the types that it gets.

use super::Checker;
use crate::typed::{Argument, Dictionary, Evidence, Generalisation};

impl Checker<'_> {
    /// A binding is used by those that were completed after it, so these go first.
    pub(super) fn specialise_local_bindings(&mut self) {
        while let Some(group) = self.local_generalisations.pop() {
            let generalisation = std::mem::take(&mut self.generalisations[group]);
            if !self.has_one_instance(&generalisation) {
                self.generalisations[group] = generalisation;
                continue;
            }
            for pair in generalisation.own_arguments.iter().zip(&generalisation.uses[0]) {
                match pair {
                    (Argument::Type(variable), Argument::Type(ty)) => {
                        self.types.link(*variable, *ty)
                    }
                    (Argument::Dictionary(own), Argument::Dictionary(given)) => {
                        self.evidence[own.0] = Evidence::Same(*given);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Whether all uses agree, on types and dictionaries that are in scope at the binding.
    fn has_one_instance(&mut self, Generalisation { uses, level, .. }: &Generalisation) -> bool {
        let Some(first) = uses.first() else { return false };
        let agree =
            uses[1..].iter().flat_map(|other| first.iter().zip(other)).all(|pair| match pair {
                (Argument::Type(a), Argument::Type(b)) => self.types.equal(*a, *b),
                _ => true,
            });
        let in_scope = first.iter().all(|argument| match argument {
            Argument::Type(ty) => !self.types.has_rigid_below(*ty, *level),
            Argument::Dictionary(dictionary) => self.is_available(*dictionary, *level),
            Argument::Value(_) => true,
        });
        !std::mem::take(&mut self.types.overflowed) && agree && in_scope
    }

    fn is_available(&self, dictionary: Dictionary, outer: u32) -> bool {
        let (mut pending, mut steps) = (vec![dictionary], 0..crate::MOST_INSTANCE_STEPS);
        while let Some(dictionary) = pending.pop() {
            match &self.evidence[dictionary.0] {
                _ if steps.next().is_none() => return false,
                Evidence::Given(_, level) if *level > outer => return false,
                Evidence::Same(other) => pending.push(*other),
                Evidence::Apply(_, _, parts) => pending.extend(parts),
                Evidence::Given(..) | Evidence::Unsolved => {}
            }
        }
        true
    }
}
