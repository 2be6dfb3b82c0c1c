//! Holds every instruction set that this processor runs to the reference evaluator.
#![cfg(target_os = "linux")]

mod calls;
mod harness;
mod loops;
mod memory;
mod process;
mod rows;
mod suite;
