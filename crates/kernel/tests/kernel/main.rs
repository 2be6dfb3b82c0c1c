//! Tests of kernels and their passes, through the public interface.

mod math;
mod passes;

/// How many random kernels a property is tried on. `KIKORI_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("KIKORI_SEEDS").map_or(3000, |count| count.parse().expect("a number"))
}
