//! The ORC language: text and bytecode to kernels and plans, kernels to text, and C wrappers.
//!
//! ```
//! use kikori_diagnostic::Sources;
//! use kikori_kernel::{Denormals, Slice, SliceMut};
//!
//! let text = ".function mix\n.dest 2 d\n.source 2 a\n.source 2 b\naddusw d, a, b\n";
//! let mut sources = Sources::default();
//! let file = sources.add("mix.orc", text);
//! let program = kikori_orc::parse(&sources, file).expect("the text is valid");
//! let kernel = program.functions[0].kernel().kernel;
//!
//! let mut mixed = [0_u16; 2];
//! let inputs = [Slice::new(&[1_u16, 60000]), Slice::new(&[2_u16, 60000])];
//! kernel.evaluate(2, &[], &inputs, &mut [SliceMut::new(&mut mixed)], Denormals::Flush)?;
//! assert_eq!(mixed, [3, 65535]);
//! # Ok::<(), kikori_kernel::CallError>(())
//! ```

pub mod bytecode;
mod error;
mod export;
mod formula;
mod function;
mod literal;
mod lower;
mod opcode;
pub mod orcc;
mod plan;
mod print;
mod text;
mod typing;

pub use error::Error;
pub use export::{Refusal, export};
pub use function::*;
pub use lower::{Given, Lowered};
pub use opcode::{Fetch, OPCODES, Opcode};
pub use plan::{Planned, Port};
pub use text::{Program, parse};
