//! The common operations on floats in a plan's scalar code, without the cost of the evaluator.

use kikori_kernel::{Binary, Compare, Op, Type, Unary, Value};

/// An operation on the bits of two words. One of a single operand ignores the second.
pub(crate) type Function = fn(u64, u64) -> u64;

macro_rules! functions {
    ($name:ident, $float:ty) => {
        fn $name(op: Op, operand: Type) -> Option<Function> {
            fn get(bits: u64) -> $float {
                <$float>::from_bits(bits as _)
            }
            fn put(number: $float) -> u64 {
                number.to_bits() as _
            }
            Some(match op {
                Op::Unary(Unary::Sqrt, _) => |a, _| put(get(a).sqrt()),
                Op::Binary(Binary::Add, ..) => |a, b| put(get(a) + get(b)),
                Op::Binary(Binary::Sub, ..) => |a, b| put(get(a) - get(b)),
                Op::Binary(Binary::Mul, ..) => |a, b| put(get(a) * get(b)),
                Op::Binary(Binary::Div, ..) => |a, b| put(get(a) / get(b)),
                Op::Binary(Binary::Min, ..) => |a, b| if get(a) < get(b) { a } else { b },
                Op::Binary(Binary::Max, ..) => |a, b| if get(a) > get(b) { a } else { b },
                Op::Compare(Compare::Eq, ..) => |a, b| (get(a) == get(b)).into(),
                Op::Compare(Compare::Ne, ..) => |a, b| (get(a) != get(b)).into(),
                Op::Compare(Compare::Lt, ..) => |a, b| (get(a) < get(b)).into(),
                Op::Compare(Compare::Le, ..) => |a, b| (get(a) <= get(b)).into(),
                Op::Convert(_) if operand == Type::I64 => |a, _| put(a as i64 as $float),
                Op::Bitcast(_) => |a, _| put(get(a)),
                _ => return None,
            })
        }
    };
}

functions!(of_singles, f32);
functions!(of_doubles, f64);

/// The function and the operands of an operation of type `ty`, where denormals are kept.
pub(crate) fn function(
    op: Op,
    ty: Type,
    type_of: impl Fn(Value) -> Type,
) -> Option<(Function, Value, Value)> {
    let (a, b) = match op {
        Op::Unary(_, a) | Op::Convert(a) | Op::Bitcast(a) => (a, a),
        Op::Binary(_, a, b) | Op::Compare(_, a, b) => (a, b),
        _ => return None,
    };
    let function = match if ty.is_float() { ty } else { type_of(a) } {
        Type::F32 => of_singles(op, type_of(a)),
        Type::F64 => of_doubles(op, type_of(a)),
        _ => None,
    };
    function.map(|function| (function, a, b))
}
