//! What can be wrong with ORC text or bytecode.

/// A fault in a program. Text adds its line and column, bytecode its offset.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("unknown directive `{0}`")]
    UnknownDirective(String),
    #[error("unknown opcode `{0}`")]
    UnknownOpcode(String),
    #[error("`{0}` is neither a declared name nor a number of up to 64 bits")]
    UnknownOperand(String),
    #[error("this belongs to no function: put a `.function NAME` line before it")]
    OutsideFunction,
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("`{0}` is declared twice")]
    Duplicate(String),
    #[error("the size of {what} is one of {sizes:?}")]
    Size { what: &'static str, sizes: &'static [usize] },
    #[error("`{opcode}` takes {expected} operands, not {found}")]
    OperandCount { opcode: &'static str, expected: usize, found: usize },
    #[error("`{opcode}` cannot have the prefix x{lanes}")]
    Prefix { opcode: &'static str, lanes: usize },
    #[error("`{opcode}` needs {expected} here")]
    Role { opcode: &'static str, expected: &'static str },
    #[error("`{name}` has size {size}, but `{opcode}` needs size {needed} here")]
    OperandSize { name: String, size: usize, opcode: &'static str, needed: usize },
    #[error("`{0}` is read before anything writes it")]
    Unset(String),
    #[error("a function has at most {0} {1}")]
    Limit(usize, &'static str),
}
