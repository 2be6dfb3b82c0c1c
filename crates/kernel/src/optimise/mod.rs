//! The optimiser. Every rewrite is exact: only the payloads of NaNs may change.

mod algebra;
mod divide;
mod guard;
mod idiom;
mod latency;
mod narrow;
mod relation;
mod select;
mod uniform;

use crate::rewrite::Rewriter;
use crate::term::Term;
use crate::{Assumptions, Kernel, Op, Type};

impl Kernel {
    /// A cheaper kernel with the same signature, results and numbering of faults, in calls that
    /// keep the assumptions. A fault that cannot happen becomes the constant `false`.
    ///
    /// Every pass also shares equal values, folds constants and removes dead code.
    pub fn optimise(&self, assumptions: &Assumptions) -> Kernel {
        let kernel = self.rewrite(assumptions, &simplify);
        let kernel = guard::guard(&kernel, assumptions).unwrap_or(kernel);
        let kernel = latency::shorten(&kernel, assumptions).unwrap_or(kernel);
        if !kernel.computes_with_integers() {
            return kernel;
        }
        let kernel = narrow::narrow(&kernel, assumptions);
        // These wait until the widths are settled.
        kernel.rewrite(assumptions, &|rewriter, ty, op| {
            simplify(rewriter, ty, op)
                .or_else(|| divide::by_constant(op))
                .or_else(|| idiom::wrapped_float(ty, op))
                .or_else(|| idiom::outside(op))
        })
    }

    fn computes_with_integers(&self) -> bool {
        self.values().any(|value| self.ty(value).is_integer())
    }
}

/// The rewrites that look only at an operation and at what defines its operands.
fn simplify<'a>(rewriter: &'a Rewriter, ty: Type, op: Op<Term<'a>>) -> Option<Term<'a>> {
    let denormals = rewriter.assumptions.denormals;
    algebra::simplify(ty, op, denormals)
        .or_else(|| select::simplify(op, denormals))
        .or_else(|| relation::merge(ty, op))
        .or_else(|| idiom::recognise(ty, op))
        .or_else(|| uniform::clamp(op))
}
