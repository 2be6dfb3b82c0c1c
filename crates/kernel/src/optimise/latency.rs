//! Shortening a scan's cycle, which runs at the pace of its longest chain.
//!
//! What only a NaN or a huge number needs becomes a rare arm. Its test is then a branch that the
//! processor predicts, and no link of the chain.

use crate::rewrite::KEEP;
use crate::term::Term;
use crate::*;

/// The kernel with a shorter cycle, if it has one that may be shortened.
pub fn shorten(kernel: &Kernel, assumptions: &Assumptions) -> Option<Kernel> {
    // `Min` and addition flush denormals, and what they replace does not.
    if !kernel.has_cycle() || assumptions.denormals == Denormals::Flush {
        return None;
    }
    let stages = kernel.stages();
    Some(kernel.translate(assumptions, KEEP, &|translation, value| {
        let (&Node::Op(op), ty) = (kernel.node(value), kernel.ty(value)) else { return None };
        if stages[value.index()] != Stage::Cycle || !ty.is_float() {
            return None;
        }
        match op.map_operands(|operand| translation.stand_in(operand)) {
            Op::Select(condition, a, b) => extreme(condition, a, b),
            Op::Convert(whole) => rounded(whole, ty),
            _ => None,
        }
    }))
}

/// Haskell's `min` and `max` differ from the instructions only in which of a NaN and a number they give.
fn extreme<'a>(condition: Term<'a>, a: Term<'a>, b: Term<'a>) -> Option<Term<'a>> {
    let Op::Compare(Compare::Le, low, high) = condition.definition()? else { return None };
    let ordered = match (a, b) {
        _ if (a, b) == (low, high) => b.min(a),
        _ if (a, b) == (high, low) => b.max(a),
        _ => return None,
    };
    let may_be_nan = |x: &Term| matches!(x.range(), Range::Float { nan: true, .. });
    // One test serves for two: a sum is a NaN if either is, and seldom otherwise.
    let tested = [a, b].into_iter().filter(may_be_nan).reduce(|a, b| a + b);
    let exact = || a.rewriter.node(a.ty(), Node::Op(Op::Select(condition.value, a.value, b.value)));
    Some(tested.map_or(ordered, |tested| ordered.unless_rarely(tested.differs(tested), exact)))
}

/// `fromIntegral (floor x)` need not leave the floats.
fn rounded(whole: Term, ty: Type) -> Option<Term> {
    let Op::Convert(x) = whole.definition()? else { return None };
    if x.ty() != ty || whole.ty() != Type::I64 {
        return None;
    }
    let exact = || whole.rewriter.node(ty, Node::Op(Op::Convert(whole.value)));
    let is_whole = matches!(
        x.definition(),
        Some(Op::Unary(Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Round, _))
    );
    let truncated = if is_whole { x } else { x.unary(Unary::Trunc) };
    // An integer has no negative zero.
    Some((truncated + 0.0).unless_rarely(!x.abs().below(2_f64.powi(62)), exact))
}
