//! NumPy-style expressions as kernels, with NumPy 2's types and values.
//!
//! A [`Formula`] is cut into [`Step`]s: arithmetic on Python's own numbers, and passes over arrays,
//! each of which may end in a reduction. For given arrays, a [`Nest`] says how a pass walks through
//! them, and its [`Form`] which kernel the innermost loop needs.
//!
//! ```
//! use kikori_formula::{Dtype, Formula, Nest, Operand, Order, Step, View};
//!
//! let formula = Formula::parse("a * 0.5")?;
//! let [Step::Pass(pass)] = &formula.steps(&[false])?[..] else { panic!("one pass is enough") };
//! let a = [Operand::Array(View { dtype: Dtype::F32, shape: &[20, 30], strides: &[120, 4] })];
//! let nest = Nest::new(pass, &a, None, Order::Keep, false)?;
//! assert_eq!((nest.length, nest.outer.len()), (600, 0));
//! assert_eq!(pass.lower(&a, &nest.form)?.map(|lowered| lowered.dtype), Some(Dtype::F32));
//! # Ok::<(), kikori_formula::Error>(())
//! ```

mod dtype;
mod error;
mod function;
mod hoist;
mod lexer;
mod lower;
mod nest;
mod number;
mod parser;
mod step;
mod view;

pub use dtype::{Casting, Dtype, Kind};
pub use error::Error;
pub use function::Reducer;
pub use lower::{Lowered, Parameter};
pub use nest::{Axis, Form, Mode, Nest, Order, Tactic};
pub use number::Number;
pub use parser::Formula;
pub use step::{Expression, Pass, Reduction, Step};
pub use view::{Operand, View};
