//! The part of an explanation that is about rules: which fired, and which nearly did.

use crate::{Error, Place, haskell::Haskell};
use kikori_core::{Fired, GlobalId, Record};
use serde::Serialize;
use std::{collections::BTreeMap, fmt};

/// A rule that fired in a function, or in code that was inlined there.
#[derive(Clone, Debug, Serialize)]
pub struct FiredRule {
    /// The name in quotes.
    pub rule: String,
    /// Where it is defined.
    pub defined: Place,
    /// How often it fired.
    pub times: usize,
    /// The calls that it rewrote, or that brought in the library code that it rewrote.
    pub places: Vec<Place>,
}

/// A call that a rule did not rewrite.
#[derive(Clone, Debug, Serialize)]
pub struct NearMiss {
    /// The name in quotes.
    pub rule: String,
    /// The call.
    #[serde(flatten)]
    pub place: Option<Place>,
    /// One of `wrong phase`, `head inlined first`, `argument differs`, `variable would escape` and
    /// `value is shared`.
    pub cause: &'static str,
    /// The cause with its details, and what to change.
    pub reason: String,
}

impl Haskell {
    pub fn rules_in(&self, function: GlobalId) -> Result<(Vec<FiredRule>, Vec<NearMiss>), Error> {
        let mut program = self.frontend.program.clone();
        let trace = self.optimise(&mut program, function, Record::NearMisses)?.about(function);
        let mut spans = BTreeMap::<_, Vec<_>>::new();
        for firing in &trace.firings {
            if let Fired::Rule(rule) = firing.rule {
                spans.entry(rule).or_default().push(firing.span);
            }
        }
        let fired = spans.into_iter().map(|(rule, mut spans)| {
            let (rule, times) = (&program.rules[rule], spans.len());
            spans.sort();
            let mut places: Vec<_> =
                spans.into_iter().filter_map(|it| self.sources.place(it)).collect();
            places.dedup();
            FiredRule { rule: rule.name.to_string(), defined: rule.place.clone(), times, places }
        });
        let missed = trace.near_misses.iter().map(|miss| NearMiss {
            rule: program.rules[miss.rule].name.to_string(),
            place: self.sources.place(miss.span),
            cause: miss.cause.title(),
            reason: miss.describe(&program),
        });
        Ok((fired.collect(), missed.collect()))
    }
}

impl fmt::Display for FiredRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.times {
            1 => write!(f, "rule \"{}\" fired once", self.rule)?,
            times => write!(f, "rule \"{}\" fired {times} times", self.rule)?,
        }
        let mut file = None;
        for place in &self.places {
            match file.replace(&place.file) {
                None => write!(f, ", at {place}")?,
                Some(before) if *before == place.file => {
                    write!(f, ", {}:{}", place.line, place.column)?
                }
                Some(_) => write!(f, ", {place}")?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for NearMiss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "near miss of rule \"{}\"", self.rule)?;
        self.place.iter().try_for_each(|place| write!(f, " at {place}"))?;
        write!(f, ": {}", self.reason)
    }
}
