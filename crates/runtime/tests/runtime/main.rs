//! The runtime, held to the reference evaluator.

mod calls;
mod graphs;
mod jobs;
mod plans;
mod simulated;
mod streams;
