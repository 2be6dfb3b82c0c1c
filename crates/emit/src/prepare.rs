//! Rewriting a kernel until each operation left means the same in every language.

use crate::dialect::Dialect;
use crate::{Error, elementary};
use kikori_kernel::*;
use std::cell::Cell;

/// How many faults share a reduction, whose value is `index * FAULTS_IN_GROUP + fault`.
pub const FAULTS_IN_GROUP: usize = 8;

/// An equal kernel of what a dialect has, in which no operation meets an operand that C leaves
/// undefined. There are no `Min`, `Max`, `DivFloor` or conversions of `Bool`.
pub fn prepare(
    kernel: &Kernel,
    dialect: &dyn Dialect,
    assumptions: &Assumptions,
) -> Result<Kernel, Error> {
    let refuse = |what| Error::Unsupported { language: dialect.name(), what };
    if !kernel.scatters.is_empty() {
        return Err(Error::InTurn);
    }
    let mut kernel = kernel.optimise(assumptions);
    if !dialect.has_c_maths() {
        kernel = rewrite_once(&kernel, elementary::derive);
        let lacking =
            kernel.instructions.iter().find_map(|&Instruction { ty, ref node }| match *node {
                Node::Op(op @ (Op::Math(..) | Op::Math2(..)))
                    if !elementary::is_built_in(ty, op) =>
                {
                    Some((op, ty))
                }
                _ => None,
            });
        if let Some((op, ty)) = lacking {
            return Err(refuse(format!("`{}` on {ty}", op.name())));
        }
    }
    let kernel = kernel
        .legalise(|primitive| has(dialect, primitive))
        .map_err(|lack| refuse(format!("`{}` on {}", lack.operation, lack.operand)))?;
    let flush = assumptions.denormals == Denormals::Flush && dialect.is_ieee();
    let kernel =
        rewrite_once(&if flush { rewrite_once(&kernel, flush_denormals) } else { kernel }, define);
    match kernel.instructions.iter().find(|instruction| !dialect.has_type(instruction.ty)) {
        Some(instruction) => Err(refuse(format!("arithmetic on {}", instruction.ty))),
        None => Ok(kernel),
    }
}

fn has(dialect: &dyn Dialect, Primitive { op, ty, operand, .. }: Primitive) -> bool {
    use Binary::*;
    match op {
        Op::Unary(Unary::Not, _) => ty == Type::Bool,
        Op::Unary(..) => ty.is_float(),
        Op::Binary(MulHigh, ..) => ty == Type::U32 && dialect.has_mul_high(),
        Op::Binary(op, ..) => {
            matches!(op, Add | Sub | Mul | Div | DivFloor | Min | Max | And | Or | Xor | Shl | Shr)
        }
        Op::Compare(op, ..) => operand != Type::Bool || matches!(op, Compare::Eq | Compare::Ne),
        Op::Saturate(_) => false,
        Op::Bitcast(_) => ty.is_float() || operand.is_float(),
        _ => true,
    }
}

/// Offers a rule each operation of the kernel, but not those that the rule makes.
fn rewrite_once(
    kernel: &Kernel,
    rule: impl for<'a> Fn(Type, Op<Term<'a>>) -> Option<Term<'a>>,
) -> Kernel {
    let busy = Cell::new(false);
    kernel.rewrite(&Assumptions::default(), &|_, ty, op| {
        if busy.replace(true) {
            return None;
        }
        let replacement = rule(ty, op);
        busy.set(false);
        replacement
    })
}

fn flush_denormals<'a>(ty: Type, op: Op<Term<'a>>) -> Option<Term<'a>> {
    let flush = |x: Term<'a>| {
        if !x.ty().is_float() {
            return x;
        }
        let exponent = Scalar::from_f64(x.ty(), f64::INFINITY).bits();
        x.bits().unless((x.bits() & exponent).equals(0), x.sign_bit()).bitcast(x.ty())
    };
    if let Op::Unary(Unary::Neg | Unary::Abs, _)
    | Op::Select(..)
    | Op::SelectRare(..)
    | Op::Bitcast(_) = op
    {
        return None;
    }
    let mut any = None;
    let op = op.map_operands(|operand| *any.insert(flush(operand)));
    Some(flush(any?.rewriter.op(ty, op)))
}

/// Keeps an operation from the operands on which languages disagree.
fn define<'a>(ty: Type, op: Op<Term<'a>>) -> Option<Term<'a>> {
    Some(match op {
        Op::Binary(Binary::Min, a, b) => a.below(b).select(a, b),
        Op::Binary(Binary::Max, a, b) => a.above(b).select(a, b),
        // The legaliser would round down by way of floats, whose division a GPU may only approximate.
        Op::Binary(Binary::DivFloor, a, b) if ty.is_signed() && a != b => {
            let quotient = divide(a, b);
            let is_above = (quotient * b).differs(a) & (a.below(0) ^ b.below(0)) & b.differs(0);
            quotient.unless(is_above, quotient - 1)
        }
        Op::Binary(Binary::Div | Binary::DivFloor, a, b) if ty.is_integer() => divide(a, b),
        Op::Binary(op @ (Binary::Shl | Binary::Shr), a, b) => {
            let beyond = b.convert(ty.unsigned()).at_least(ty.bits());
            let shifted = a.binary(op, b.unless(beyond, ty.bits() - 1));
            if op == Binary::Shr && ty.is_signed() { shifted } else { shifted.unless(beyond, 0) }
        }
        Op::Convert(a) if ty == Type::Bool => a.differs(0),
        Op::Convert(a) if a.ty() == Type::Bool => a.select(number(a, ty, 1), number(a, ty, 0)),
        Op::Convert(x) if x.ty().is_float() && ty.is_integer() => {
            // Both bounds are powers of two, or zero, and so exact as floats.
            let (least, greatest) = ty.limits();
            let (low, high) = (x.compare(Compare::Le, least), x.at_least(greatest + 1));
            let inside = x.like(0).unless(x.above(least) & x.below(greatest + 1), x);
            inside.convert(ty).unless(low, least).unless(high, greatest)
        }
        _ => return None,
    })
}

fn divide<'a>(a: Term<'a>, b: Term<'a>) -> Term<'a> {
    let divisor = b.unless(b.equals(0), 1);
    if !a.ty().is_signed() {
        return (a / divisor).unless(b.equals(0), 0);
    }
    (a / divisor.unless(b.equals(-1), 1)).unless(b.equals(0), 0).unless(b.equals(-1), a.like(0) - a)
}

fn number(beside: Term, ty: Type, number: i128) -> Term {
    beside.rewriter.constant(Scalar::from_i128(ty, number))
}

fn push(kernel: &mut Kernel, ty: Type, node: Node) -> Value {
    kernel.instructions.push(Instruction { ty, node });
    Value(kernel.instructions.len() as u32 - 1)
}

/// Replaces the faults with further reductions, one for each [`FAULTS_IN_GROUP`].
pub fn reduce_faults(kernel: &mut Kernel) {
    for group in std::mem::take(&mut kernel.faults).chunks(FAULTS_IN_GROUP) {
        let index = push(kernel, Type::U32, Node::Index);
        let mut op = |op| push(kernel, Type::U32, Node::Op(op));
        let size = op(Op::Const((FAULTS_IN_GROUP as u32).into()));
        let (first, mut value) =
            (op(Op::Binary(Binary::Mul, index, size)), op(Op::Const(u32::MAX.into())));
        for (fault, &holds) in group.iter().enumerate().rev() {
            let fault = op(Op::Const((fault as u32).into()));
            let code = op(Op::Binary(Binary::Add, first, fault));
            value = op(Op::Select(holds, code, value));
        }
        kernel.reductions.push(Reduction { combine: Combine::Min, value });
    }
}

/// Turns a reduction into a further state, which starts from a further parameter. Gives what that
/// parameter must be.
pub fn accumulate(
    kernel: &mut Kernel,
    Reduction { combine, value }: Reduction,
    dialect: &dyn Dialect,
) -> Scalar {
    let ty = kernel.ty(value);
    let total = push(kernel, ty, Node::State(StateId(kernel.states.len() as u32)));
    let mut op = |ty, op| push(kernel, ty, Node::Op(op));
    // With a NaN, `Min` and `Max` give their second operand.
    let mut next = op(ty, Op::Binary(combine.binary(), total, value));
    if ty.is_float() && matches!(combine, Combine::Min | Combine::Max) && dialect.is_ieee() {
        let [a, b] = [total, value].map(|x| op(ty.unsigned(), Op::Bitcast(x)));
        let sign = if combine == Combine::Min { Binary::Or } else { Binary::And };
        let tie = op(ty.unsigned(), Op::Binary(sign, a, b));
        let (tie, tied) =
            (op(ty, Op::Bitcast(tie)), op(Type::Bool, Op::Compare(Compare::Eq, total, value)));
        let (ordered, is_nan) = (
            op(ty, Op::Select(tied, tie, next)),
            op(Type::Bool, Op::Compare(Compare::Ne, total, total)),
        );
        next = op(ty, Op::Select(is_nan, total, ordered));
    }
    kernel.states.push(State { initial: ParameterId(kernel.parameters.len() as u32), next });
    kernel.parameters.push(ty);
    combine.identity(ty)
}
