//! Why an expression has no value.

use crate::Dtype;

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    /// `offset` counts bytes of the text.
    #[error("{message}")]
    Syntax { message: String, offset: usize },
    #[error("strings are not supported")]
    Strings,
    #[error("{found} has no meaning for arrays; write {instead}")]
    Ambiguous { found: &'static str, instead: &'static str },
    #[error("there is no function `{name}`{}", hint(*.nearest))]
    UnknownFunction { name: String, nearest: Option<&'static str> },
    #[error("`{name}` takes {expected} argument{}, not {found}", if *.expected == 1 { "" } else { "s" })]
    Arity { name: &'static str, expected: usize, found: usize },
    #[error("`{function}` is not defined for {operand}")]
    Undefined { function: &'static str, operand: &'static str },
    #[error("Python integer {number} out of bounds for {dtype}")]
    OutOfBounds { number: String, dtype: Dtype },
    #[error("the operands or the result of `{0}` are too large")]
    TooLarge(&'static str),
    #[error("division by zero")]
    ZeroDivision,
    #[error("negative shift count")]
    NegativeShift,
    #[error("integers to negative integer powers are not allowed")]
    NegativePower,
    #[error("operands could not be broadcast together with shapes {}", tuples(.0))]
    Broadcast(Vec<Vec<usize>>),
    #[error("the result has shape {}, but `out` has shape {}", tuple(.result), tuple(.out))]
    OutputShape { result: Vec<usize>, out: Vec<usize> },
    #[error("the operands broadcast to {}, which has too many elements", tuple(.0))]
    TooManyElements(Vec<usize>),
    #[error("axis {axis} is out of bounds for array of dimension {dimensions}")]
    Axis { axis: i128, dimensions: usize },
    #[error("`{0}` of no elements has no value")]
    Empty(&'static str),
}

fn hint(nearest: Option<&str>) -> String {
    nearest.map_or(String::new(), |name| format!("; did you mean `{name}`?"))
}

fn tuple(shape: &[usize]) -> String {
    let lengths = Vec::from_iter(shape.iter().map(usize::to_string)).join(",");
    format!("({lengths}{})", if shape.len() == 1 { "," } else { "" })
}

fn tuples(shapes: &[Vec<usize>]) -> String {
    Vec::from_iter(shapes.iter().map(|shape| tuple(shape))).join(" ")
}
