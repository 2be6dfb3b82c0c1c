//! The decisions that make one generated case. Generators treat 0 as the simplest, so making the
//! list shorter or its numbers smaller makes any kind of value simpler.

use fastrand::Rng;

/// A source of decisions, which keeps those that were taken.
pub(crate) struct Choices {
    taken: Vec<u64>,
    source: Source,
}

enum Source {
    Random(Rng),
    /// After these, every choice is 0.
    Replay(std::vec::IntoIter<u64>),
}

impl Choices {
    pub fn random(seed: u64) -> Choices {
        Choices { taken: Vec::new(), source: Source::Random(Rng::with_seed(seed)) }
    }

    pub fn replay(choices: Vec<u64>) -> Choices {
        Choices { taken: Vec::new(), source: Source::Replay(choices.into_iter()) }
    }

    /// A number from 0 to `most`.
    pub fn up_to(&mut self, most: u64) -> u64 {
        let choice = match &mut self.source {
            Source::Random(random) => random.u64(..=most),
            Source::Replay(rest) => rest.next().unwrap_or(0).min(most),
        };
        self.taken.push(choice);
        choice
    }

    /// One of some options, of which the first is the simplest.
    pub fn pick<'a, T>(&mut self, options: &'a [T]) -> Option<&'a T> {
        options.get(self.up_to(options.len().checked_sub(1)? as u64) as usize)
    }

    pub fn finish(self) -> Vec<u64> {
        self.taken
    }
}

/// Whether the first list makes a simpler case.
pub(crate) fn is_simpler(a: &[u64], b: &[u64]) -> bool {
    (a.len(), a) < (b.len(), b)
}

/// Variations that may be simpler, the boldest first.
pub(crate) fn simplifications(choices: &[u64]) -> impl Iterator<Item = Vec<u64>> {
    let runs = [16, 8, 4, 3, 2, 1]
        .into_iter()
        .flat_map(move |length| (length..=choices.len()).map(move |end| end - length..end));
    let without = runs.clone().map(|run| [&choices[..run.start], &choices[run.end..]].concat());
    let zeroed = runs.map(|run| {
        let mut changed = choices.to_vec();
        changed[run].fill(0);
        changed
    });
    let lowered = choices.iter().enumerate().flat_map(move |(position, &choice)| {
        let approaches = (1..64).map(move |shift| choice - (choice >> shift));
        let smaller = (1..12).chain(approaches).chain([choice.saturating_sub(1)]);
        smaller.filter(move |&lower| lower < choice).map(move |lower| {
            let mut changed = choices.to_vec();
            changed[position] = lower;
            changed
        })
    });
    without.chain(zeroed).chain(lowered).filter(move |changed| changed != choices)
}
