//! Emitted C is compiled and run, and emitted shaders are validated.

mod c;
mod plans;
mod shaders;
