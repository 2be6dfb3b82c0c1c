//! The search for a case on which a rule's sides differ, and for the simplest such case.

use crate::{
    Obstacle, Verdict,
    choices::{Choices, is_simpler, simplifications},
    observe::Agreement,
    toolkit::Toolkit,
    trial::{Input, Trial},
};
use kikori_core::Program;
use kikori_diagnostic::Sources;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The most choices of types for one rule.
const MOST_INSTANTIATIONS: usize = 12;

/// The cases for each choice of types come in rounds, with values of each of these sizes.
const SIZES: [u32; 8] = [1, 2, 3, 4, 6, 8, 12, 20];
const CASES_IN_A_ROUND: u64 = 125;

/// The calls and jumps that one side may make to give one part of its result.
const FUEL: u64 = 50_000;

/// A right side that ran out where the left did not is tried again with this much.
const GENEROUS_FUEL: u64 = 200 * FUEL;

/// The most cases that are run to simplify a counterexample, and how many are run together.
const MOST_SHRINKS: usize = 6000;
const SHRINK_BATCH: usize = 40;

/// The same for a case that runs out of fuel, where each is slow and only has to become small.
const MOST_SLOW_SHRINKS: usize = 240;

/// A rule passes only if both sides give a value in at least one of so many cases.
const RAREST_AGREEMENT: usize = 50;

/// Tests the rules of one program.
pub struct Checker {
    toolkit: Toolkit,
    sources: Arc<Sources>,
}

impl Checker {
    /// Definitions are run as they are written, so `program` need not be optimised.
    pub fn new(program: &Program, sources: Arc<Sources>) -> Checker {
        Checker { toolkit: Toolkit::new(program.clone()), sources }
    }

    /// Tests the rule at a position in [`Program::rules`]. The verdict is the same on every run.
    pub fn check(&self, rule: usize) -> Verdict {
        let Toolkit { program, instances, .. } = &self.toolkit;
        let equation = &*program.rules[rule].equation;
        let types: Vec<_> = equation
            .variables
            .iter()
            .map(|it| it.ty.clone())
            .chain([equation.ty.clone()])
            .collect();
        let (mut passed, mut obstacle) = (0, None);
        for types in instances.instantiations(program, &equation.types, &types, MOST_INSTANTIATIONS)
        {
            let trial = Trial::new(&self.toolkit, self.sources.clone(), equation, &types);
            match trial.map_or_else(Verdict::Untested, |mut trial| search(&mut trial)) {
                Verdict::Passed { cases } => passed += cases,
                found @ (Verdict::Refuted(_) | Verdict::Untested(Obstacle::Unfinished(_))) => {
                    return found;
                }
                Verdict::Untested(why) => obstacle = obstacle.or(Some(why)),
            }
        }
        match passed {
            0 => Verdict::Untested(obstacle.unwrap_or(Obstacle::NoInstance)),
            cases => Verdict::Passed { cases },
        }
    }
}

fn search(trial: &mut Trial) -> Verdict {
    let (mut seen, mut agreed, mut unfinished, mut impossible) =
        (FxHashSet::default(), 0, Vec::new(), None);
    for (round, size) in (0..).zip(SIZES) {
        let seeds = round * CASES_IN_A_ROUND..(round + 1) * CASES_IN_A_ROUND;
        let inputs = seeds.filter_map(|seed| {
            trial.input(size, Choices::random(seed)).map_err(|why| impossible = Some(why)).ok()
        });
        let inputs: Vec<_> = inputs.filter(|input| seen.insert(input.text.clone())).collect();
        for (outcome, input) in trial.run(&inputs, FUEL).into_iter().zip(inputs) {
            match outcome.agreement {
                Agreement::Values => agreed += 1,
                Agreement::Differ => {
                    let shrunk = shrink(trial, input, &Agreement::Differ, MOST_SHRINKS);
                    return Verdict::Refuted(trial.describe(&shrunk, FUEL).1);
                }
                Agreement::OnlyLeftFinished => unfinished.push(input),
                Agreement::Incomparable(why) => return Verdict::Untested(why),
                Agreement::Failures | Agreement::Unknown => {}
            }
        }
    }
    if let Some(input) = simplest(unfinished) {
        let shrunk = shrink(trial, input, &Agreement::OnlyLeftFinished, MOST_SLOW_SHRINKS);
        match trial.describe(&shrunk, GENEROUS_FUEL) {
            (Agreement::Differ, case) => return Verdict::Refuted(case),
            (Agreement::OnlyLeftFinished, case) => {
                return Verdict::Untested(Obstacle::Unfinished(case));
            }
            _ => {}
        }
    }
    match impossible.filter(|_| seen.is_empty()) {
        Some(why) => Verdict::Untested(why),
        None if agreed * RAREST_AGREEMENT < seen.len() => {
            Verdict::Untested(Obstacle::TooFew { agreed, tried: seen.len() })
        }
        None => Verdict::Passed { cases: agreed },
    }
}

/// The simplest input that is found to have the same outcome.
fn shrink(trial: &mut Trial, mut best: Input, wanted: &Agreement, most: usize) -> Input {
    let mut seen = FxHashSet::from_iter([best.text.clone()]);
    'simpler: loop {
        let (choices, size) = (best.choices.clone(), best.size);
        let mut candidates = simplifications(&choices);
        while seen.len() < most {
            let inputs =
                candidates.by_ref().filter_map(|it| trial.input(size, Choices::replay(it)).ok());
            let inputs = inputs
                .filter(|it| is_simpler(&it.choices, &choices) && seen.insert(it.text.clone()));
            let inputs: Vec<_> = inputs.take(SHRINK_BATCH).collect();
            if inputs.is_empty() {
                break;
            }
            let outcomes = trial.run(&inputs, FUEL).into_iter().zip(inputs);
            let found = outcomes
                .filter(|(outcome, _)| outcome.agreement == *wanted)
                .map(|(_, input)| input);
            if let Some(simpler) = simplest(found) {
                best = simpler;
                continue 'simpler;
            }
        }
        return best;
    }
}

fn simplest(inputs: impl IntoIterator<Item = Input>) -> Option<Input> {
    inputs.into_iter().reduce(|a, b| if is_simpler(&b.choices, &a.choices) { b } else { a })
}
