//! The C interface. cbindgen makes `include/kikori.h` of these sources, so the comments on public
//! items speak to a C programmer.
//!
//! All the functions have one contract, which stands at the top of the header: a pointer is null or
//! leads to what its type and its count say. Those that can fail run inside `error::guard`.
#![allow(unsafe_code)]

mod buffer;
mod call;
mod error;
mod event;
mod function;
mod marshal;
mod module;
mod native;
mod pointer;
mod value;
