//! Timing calls side by side.

use std::time::{Duration, Instant};

/// The least time that one sample takes, so that reading the clock does not count.
const SAMPLE: Duration = Duration::from_micros(200);

/// The nanoseconds of one call of each contender, which `call` is given the number of. They take
/// turns for about `budget` in all, and each is credited with its fastest sample.
pub fn race(contenders: usize, budget: Duration, mut call: impl FnMut(usize)) -> Vec<f64> {
    let (mut calls, mut best) = (vec![1_u32; contenders], vec![f64::INFINITY; contenders]);
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < 3 || start.elapsed() < budget {
        for (contender, (calls, best)) in calls.iter_mut().zip(&mut best).enumerate() {
            let sample = Instant::now();
            (0..*calls).for_each(|_| call(contender));
            let spent = sample.elapsed();
            *best = best.min(spent.as_secs_f64() * 1e9 / f64::from(*calls));
            if spent < SAMPLE {
                *calls *= 4;
            }
        }
        rounds += 1;
    }
    best
}

/// The geometric mean.
pub fn mean(ratios: &[f64]) -> f64 {
    (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp()
}
