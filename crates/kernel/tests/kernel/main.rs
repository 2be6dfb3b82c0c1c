//! Tests of kernels and their passes, through the public interface.

mod arithmetic;
mod arrays;
mod math;
mod optimise;
mod passes;
mod structure;

/// How many random kernels a property is tried on. `KIKORI_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("KIKORI_SEEDS").map_or(2000, |count| count.parse().expect("a number"))
}
