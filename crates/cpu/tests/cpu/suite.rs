//! The suite that all back ends share.

use crate::harness::check;
use kikori_kernel::testing::{Features, Suite};

#[test]
fn primitives() {
    assert_eq!(Suite::default().primitives(check), 0);
}

#[test]
fn reductions() {
    assert_eq!(Suite::default().reductions(check), 0);
}

/// `KIKORI_SEEDS` sets how many.
#[test]
fn random_kernels() {
    let seeds = std::env::var("KIKORI_SEEDS").map_or(1000, |count| count.parse().unwrap());
    assert_eq!(Suite::default().random_kernels(0..seeds, check), 0);
    let features = Features { scatters: true, ..Features::default() };
    assert_eq!(Suite { features }.random_kernels(0..seeds / 4, check), 0);
}
