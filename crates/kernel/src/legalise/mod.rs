//! Expanding the operations that a target lacks into those that it has.

mod convert;
mod divide;
mod expand;

use crate::rewrite::Rewriter;
use crate::term::Term;
use crate::{Assumptions, Kernel, Op, Range, Scalar, Type};
use std::cell::{Cell, RefCell};

/// An operation that a target is asked about.
#[derive(Clone, Copy, Debug)]
pub struct Primitive {
    /// The operation. Its operands are values of the kernel being made.
    pub op: Op,
    /// The type of its result.
    pub ty: Type,
    /// The type of its first operand.
    pub operand: Type,
    /// The ranges of its first and its last operand.
    pub ranges: [Range; 2],
    /// Its last operand, if that is a constant.
    pub constant: Option<Scalar>,
    /// Whether its last operand is the same for every element.
    pub uniform: bool,
}

/// The target has neither an operation, nor the means to expand it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no operation `{operation}` {}", self.types())]
pub struct Unsupported {
    /// See [`Op::name`].
    pub operation: String,
    /// The type of its first operand.
    pub operand: Type,
    /// The type of its result.
    pub ty: Type,
}

impl Unsupported {
    fn types(&self) -> String {
        let Self { operand, ty, .. } = self;
        if operand == ty { format!("on {ty}") } else { format!("from {operand} to {ty}") }
    }
}

/// Expansions nest this deep only when they go round in a circle.
const MAX_DEPTH: u32 = 12;

impl Kernel {
    /// An equal kernel of only the operations that a target `has`. It is not asked about constants.
    ///
    /// Expansions know the ranges of operands, and so may the target: a 64-bit `Mul` is expanded
    /// into ones whose operands fit `U32`.
    pub fn legalise(&self, has: impl Fn(Primitive) -> bool) -> Result<Kernel, Unsupported> {
        let legaliser = Legaliser { has: &has, depth: Cell::new(0), failure: RefCell::new(None) };
        let kernel =
            self.rewrite(&Assumptions::default(), &|_: &Rewriter, ty, op| legaliser.rule(ty, op));
        legaliser.failure.into_inner().map_or(Ok(kernel), Err)
    }
}

struct Legaliser<'a> {
    has: &'a dyn Fn(Primitive) -> bool,
    depth: Cell<u32>,
    failure: RefCell<Option<Unsupported>>,
}

impl Legaliser<'_> {
    fn rule<'r>(&self, ty: Type, op: Op<Term<'r>>) -> Option<Term<'r>> {
        let (mut first, mut last) = (None, None);
        let plain = op.map_operands(|term| {
            first.get_or_insert(term);
            last.insert(term).value
        });
        let (first, last) = (first?, last?);
        let primitive = Primitive {
            op: plain,
            ty,
            operand: first.ty(),
            ranges: [first.range(), last.range()],
            constant: last.constant(),
            uniform: last.is_uniform(),
        };
        if self.failure.borrow().is_some() || (self.has)(primitive) {
            return None;
        }
        let depth = self.depth.replace(self.depth.get() + 1);
        let expansion = if depth < MAX_DEPTH { expand::expand(ty, op) } else { None };
        self.depth.set(depth);
        // The outermost operation is the one that the user wrote, and is named last.
        if expansion.is_none() || self.failure.borrow().is_some() {
            self.failure.replace(Some(Unsupported {
                operation: plain.name(),
                operand: first.ty(),
                ty,
            }));
        }
        expansion
    }
}
