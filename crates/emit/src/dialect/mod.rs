//! What differs between the languages.

pub mod c_family;
pub mod glsl;
pub mod wgsl;

use kikori_kernel::{Binary, Compare, Op, Scalar, Type, Value};

/// The spelling of a prepared kernel. A *position* is the language's natural array index.
pub trait Dialect {
    /// What messages call the language.
    fn name(&self) -> &'static str;

    fn has_type(&self, ty: Type) -> bool;

    /// Whether it has all of C's elementary functions.
    fn has_c_maths(&self) -> bool;

    /// Whether it can have denormals, NaNs and signed zeros, and cheaply look at a float's bits.
    fn is_ieee(&self) -> bool {
        true
    }

    /// Whether it has `MulHigh` on `U32`, which otherwise needs `U64`.
    fn has_mul_high(&self) -> bool {
        false
    }

    fn type_name(&self, ty: Type) -> &'static str;

    fn constant(&self, scalar: Scalar) -> String;

    /// `operand` is the type of the first operand.
    fn operation(&self, ty: Type, op: Op, operand: Type) -> String;

    fn declare(&self, type_name: &str, name: &str, value: &str, mutable: bool) -> String;

    /// A statement that keeps a compiler from warning that a variable is never read.
    fn mention(&self, _name: &str) -> String {
        String::new()
    }

    fn position_type(&self) -> &'static str;

    fn position(&self, number: i64) -> String;

    fn integer_of_position(&self, ty: Type, position: &str) -> String;

    /// A number that no position can hold must come out as one that is in no array.
    fn position_of_integer(&self, ty: Type, value: Value) -> String;

    fn load(&self, ty: Type, array: &str, position: &str) -> String;

    /// The head of a loop that counts from 0, up to its opening brace and perhaps beyond.
    fn open_loop(&self, counter: &str, rounds: &str) -> String;
}

/// How C, and all that follow it, spell the operations that a prepared kernel has.
fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::And => "&",
        Binary::Or => "|",
        Binary::Xor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        _ => unreachable!("`{op}` has been expanded"),
    }
}

fn relation(op: Compare) -> &'static str {
    match op {
        Compare::Eq => "==",
        Compare::Ne => "!=",
        Compare::Lt => "<",
        Compare::Le => "<=",
    }
}

/// The operations on `Bool`.
fn connective(op: Binary) -> &'static str {
    match op {
        Binary::And => "&&",
        Binary::Or => "||",
        _ => "!=",
    }
}

/// The shortest decimal that is read back as a finite float, with a point or an exponent.
fn decimal(scalar: Scalar) -> Option<String> {
    let text =
        scalar.get::<f32>().map_or_else(|| format!("{:?}", scalar.to_f64()), |x| format!("{x:?}"));
    scalar.to_f64().is_finite().then_some(text)
}
