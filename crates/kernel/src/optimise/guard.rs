//! Keeping arguments that a select discards away from the slow paths of elementary functions.
//!
//! In `if x > 0 then log x else 0`, the logarithm is computed for negative `x` too, where it has
//! a special value. Giving those lanes a harmless argument keeps the vector on the usual path.

use crate::analysis::common_ancestor;
use crate::rewrite::KEEP;
use crate::*;

/// The most conditions that one argument is guarded by.
const MAX_CONDITIONS: usize = 3;

/// The arm of a select. Arms that enclose it are greater.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Arm {
    select: Value,
    condition: Value,
    holds: bool,
}

/// Stands for no arm: what it guards is always needed.
const ALWAYS: Arm = Arm { select: Value(u32::MAX), condition: Value(u32::MAX), holds: true };

/// The argument that has a limited domain, and a number within it.
fn sensitive(node: &Node) -> Option<(Value, f64)> {
    use Math::*;
    match *node {
        Node::Op(Op::Math(Log | Log2 | Log10 | Acosh, x) | Op::Math2(Math2::Pow, x, _)) => {
            Some((x, 1.0))
        }
        Node::Op(Op::Math(Log1p | Atanh, x)) => Some((x, 0.0)),
        _ => None,
    }
}

/// The guarded kernel, if anything can be guarded.
pub fn guard(kernel: &Kernel, assumptions: &Assumptions) -> Option<Kernel> {
    // A condition in a fold would draw the function into the fold.
    if !kernel.folds.is_empty() || !kernel.instructions.iter().any(|i| sensitive(&i.node).is_some())
    {
        return None;
    }
    let arms = innermost_arms(kernel);
    let outwards = |value: Value| {
        std::iter::successors(arms[value.index()], |arm| *arms.get(arm.select.index())?)
            .take(MAX_CONDITIONS)
            .filter(move |arm| arm.condition < value)
    };
    kernel.values().find(|&value| {
        sensitive(kernel.node(value)).is_some() && outwards(value).next().is_some()
    })?;
    Some(kernel.translate(assumptions, KEEP, &|translation, value| {
        let (argument, harmless) = sensitive(kernel.node(value))?;
        let x = Some(translation.stand_in(argument)).filter(|x| !x.is_uniform())?;
        let guarded = outwards(value).fold(x, |x, arm| {
            let condition = translation.stand_in(arm.condition);
            if arm.holds {
                x.like(harmless).unless(condition, x)
            } else {
                x.unless(condition, harmless)
            }
        });
        let op = match *kernel.node(value) {
            Node::Op(Op::Math(function, _)) => Op::Math(function, guarded),
            Node::Op(Op::Math2(function, _, y)) => {
                Op::Math2(function, guarded, translation.stand_in(y))
            }
            _ => return None,
        };
        Some(translation.rewriter.op(x.ty(), op))
    }))
}

/// For each live value, the innermost arm outside which nothing needs it.
fn innermost_arms(kernel: &Kernel) -> Vec<Option<Arm>> {
    let mut arms = vec![None; kernel.instructions.len()];
    let need = |arms: &mut [Option<Arm>], value: Value, arm: Arm| {
        let enclosing = |arm: Arm| arms[arm.select.index()].unwrap_or(ALWAYS);
        let common = common_ancestor(arm, arms[value.index()].unwrap_or(arm), enclosing);
        arms[value.index()] = Some(common);
    };
    kernel.roots().for_each(|root| need(&mut arms, root, ALWAYS));
    for select in kernel.values().rev() {
        let Some(arm) = arms[select.index()] else { continue };
        if let Node::Op(Op::Select(condition, a, b)) = *kernel.node(select) {
            need(&mut arms, condition, arm);
            need(&mut arms, a, Arm { select, condition, holds: true });
            need(&mut arms, b, Arm { select, condition, holds: false });
        } else {
            kernel.for_each_operand(select, |operand| need(&mut arms, operand, arm));
        }
    }
    arms
}
