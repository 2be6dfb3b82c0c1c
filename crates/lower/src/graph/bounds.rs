//! Proving that one `I64` is at most another: that a position is inside its array, or that two
//! lengths are the same.

use super::{Graph, Id, Node};
use crate::{
    known::LONGEST,
    loops::{LoopId, Stored, Writes},
};
use kikori_kernel::{Binary, Compare, Op, Type, Unary};

/// A proof looks through this many bounds, one inside the other.
const PROOF_DEPTH: u32 = 5;

/// A length has no bound if that takes more nodes than this to find.
const MOST_BOUNDED: u32 = 200;

/// The least and the greatest value of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range(pub i128, pub i128);

impl Range {
    fn of_type(ty: Type) -> Range {
        let bits = 8 * ty.bytes() as u32;
        match ty {
            Type::Bool => Range(0, 1),
            _ if ty.is_signed() => Range(-1 << (bits - 1), (1 << (bits - 1)) - 1),
            _ => Range(0, (1 << bits) - 1),
        }
    }

    fn within(self, other: Range) -> bool {
        other.0 <= self.0 && self.1 <= other.1
    }
}

/// A constant plus a multiple of each of some nodes, in arithmetic that does not wrap.
#[derive(Clone, Default)]
struct Sum {
    constant: i128,
    terms: Vec<(Id, i128)>,
}

impl Graph {
    /// The bounds of an integer node.
    pub fn range(&self, id: Id) -> Range {
        self.entry(id).range
    }

    pub(super) fn range_of(&self, ty: Type, node: Node) -> Range {
        let whole = Range::of_type(ty);
        self.exact_range(ty, node).filter(|range| range.within(whole)).unwrap_or(whole)
    }

    /// The range that a node would have if its own operation did not wrap.
    fn exact_range(&self, ty: Type, node: Node) -> Option<Range> {
        let op = match node {
            _ if !ty.is_integer() => return None,
            Node::Length(_) => return Some(Range(0, LONGEST.into())),
            Node::Position(id) => {
                return Some(Range(0, (self.range(self.loops[id.0].length).1 - 1).max(0)));
            }
            Node::Op(op) => op,
            _ => return self.packed_from(node).map(|length| Range(0, self.range(length).1.max(0))),
        };
        match op {
            Op::Const(value) => {
                let Range(least, greatest) = Range::of_type(ty);
                let bits = i128::from(value.bits());
                let value = if bits > greatest { bits + 2 * least } else { bits };
                Some(Range(value, value))
            }
            Op::Convert(a) => (!self.ty(a).is_float()).then(|| self.range(a)),
            Op::Unary(Unary::LeadingZeros, a) if self.range(a).0 >= 0 => {
                let used = i128::BITS - self.range(a).1.leading_zeros();
                Some(Range((ty.bits() - used).into(), ty.bits().into()))
            }
            Op::Unary(Unary::PopCount | Unary::LeadingZeros, _) => Some(Range(0, ty.bits().into())),
            Op::Select(_, a, b) => {
                let (a, b) = (self.range(a), self.range(b));
                Some(Range(a.0.min(b.0), a.1.max(b.1)))
            }
            Op::Binary(op, a, b) => binary_range(op, self.range(a), self.range(b)),
            _ => None,
        }
    }

    /// If a node counts the elements that a loop has packed, the number that it looked at.
    fn packed_from(&self, node: Node) -> Option<Id> {
        let Node::Reduced(source, 0) = node else { return None };
        matches!(self.loops[source.0].writes, Writes::Packed(_))
            .then(|| self.loops[source.0].length)
    }

    /// A length that no other exceeds, and that is known before any loop runs. What depends on a
    /// loop has one only if it follows from the number of elements that were packed, or from an array's length.
    pub fn room_for(&mut self, length: Id) -> Option<Id> {
        self.upper_bound(length, &mut { MOST_BOUNDED })
    }

    fn upper_bound(&mut self, id: Id, budget: &mut u32) -> Option<Id> {
        if self.stage(id) == 0 {
            return Some(id);
        }
        *budget = budget.checked_sub(1)?;
        let (op, a, b) = match self.node(id) {
            Node::Op(Op::Binary(op, a, b)) if self.cannot_wrap(op, a, b) => (op, a, b),
            Node::Op(Op::Select(_, a, b)) => (Binary::Max, a, b),
            other => return self.upper_bound(self.packed_from(other)?, budget),
        };
        let natural = self.range(a).0 >= 0 && self.range(b).0 >= 0;
        let (a, b) = match op {
            // What is known early may be no limit at all, as in `take maxBound`, unless an array has it.
            Binary::Min => {
                let limits =
                    |&it: &Id| self.stage(it) != 0 || matches!(self.node(it), Node::Length(_));
                let mut limits: Vec<_> = [a, b].into_iter().filter(limits).collect();
                limits.sort_by_key(|&it| self.stage(it) == 0);
                return limits.into_iter().find_map(|it| self.upper_bound(it, budget));
            }
            Binary::Sub | Binary::Div | Binary::DivFloor if natural => {
                return self.upper_bound(a, budget);
            }
            Binary::Add | Binary::Max => (a, b),
            Binary::Mul if natural => (a, b),
            _ => return None,
        };
        let (a, b) = (self.upper_bound(a, budget)?, self.upper_bound(b, budget)?);
        self.cannot_wrap(op, a, b).then(|| self.binary(op, a, b))
    }

    /// Whether an operation on these `I64` nodes gives what it would on unbounded integers.
    pub fn cannot_wrap(&self, op: Binary, a: Id, b: Id) -> bool {
        let exact = binary_range(op, self.range(a), self.range(b));
        let divides =
            matches!(op, Binary::Div | Binary::DivFloor | Binary::Rem) && self.range(b).0 >= 0;
        divides || exact.is_some_and(|range| range.within(Range::of_type(Type::I64)))
    }

    /// The result of comparing two `I64` nodes, if it is always the same.
    pub fn decide(&self, op: Compare, a: Id, b: Id) -> Option<bool> {
        let margin = match op {
            Compare::Le => 0,
            Compare::Lt => 1,
            Compare::Eq | Compare::Ne => {
                let apart = self.at_most(a, b, 1) || self.at_most(b, a, 1);
                return (apart || a == b).then_some(apart == (op == Compare::Ne));
            }
        };
        if self.at_most(a, b, margin) {
            return Some(true);
        }
        self.at_most(b, a, 1 - margin).then_some(false)
    }

    /// Whether a position is sure to be inside an array.
    pub fn is_inside(&mut self, array: Stored, position: Id) -> bool {
        let (zero, length) = (self.int(0), self.length(array));
        self.at_most(zero, position, 0) && self.at_most(position, length, 1)
    }

    /// Whether `a + margin <= b` is sure to hold.
    pub fn at_most(&self, a: Id, b: Id, margin: i128) -> bool {
        let mut gap = Sum { constant: -margin, terms: Vec::new() };
        self.add(&mut gap, b, 1, PROOF_DEPTH);
        self.add(&mut gap, a, -1, PROOF_DEPTH);
        self.never_negative(gap, PROOF_DEPTH)
    }

    /// Adds a multiple of a node, looking through arithmetic that cannot wrap.
    fn add(&self, sum: &mut Sum, id: Id, times: i128, depth: u32) {
        let node = self.node(id);
        if let Some(value) = self.known_int(id) {
            sum.constant += times * i128::from(value);
            return;
        }
        if let Node::Op(Op::Binary(op, a, b)) = node
            && depth > 0
            && self.exact_range(Type::I64, node) == Some(self.range(id))
        {
            let factor = self.known_int(b).map(|factor| times * i128::from(factor));
            match (op, factor) {
                (Binary::Add | Binary::Sub, _) => {
                    self.add(sum, a, times, depth - 1);
                    return self.add(
                        sum,
                        b,
                        if op == Binary::Add { times } else { -times },
                        depth - 1,
                    );
                }
                (Binary::Mul, Some(factor)) if factor.abs() < 1 << 24 => {
                    return self.add(sum, a, factor, depth - 1);
                }
                _ => {}
            }
        }
        match sum.terms.iter_mut().find(|(term, _)| *term == id) {
            Some((_, multiple)) => *multiple += times,
            None => sum.terms.push((id, times)),
        }
    }

    fn never_negative(&self, mut sum: Sum, depth: u32) -> bool {
        sum.terms.retain(|&(_, times)| times != 0);
        let least =
            |&(id, times): &(Id, i128)| (times * self.range(id).0).min(times * self.range(id).1);
        if sum.constant + sum.terms.iter().map(least).sum::<i128>() >= 0 {
            return true;
        }
        // The newest node is replaced by its bounds, which are made of older ones.
        let bounded = |&&(id, _): &&(Id, i128)| {
            matches!(
                self.node(id),
                Node::Position(_) | Node::Op(Op::Binary(Binary::Min | Binary::Max, ..))
            )
        };
        let Some(&(id, times)) = sum.terms.iter().filter(bounded).max().filter(|_| depth > 0)
        else {
            return false;
        };
        sum.terms.retain(|&(term, _)| term != id);
        let holds_at = |bound: Option<Id>, offset: i128| {
            let mut sum = sum.clone();
            sum.constant += times * offset;
            bound.inspect(|&bound| self.add(&mut sum, bound, times, PROOF_DEPTH));
            self.never_negative(sum, depth - 1)
        };
        match self.node(id) {
            Node::Position(owner) if times < 0 => holds_at(Some(self.length_if_running(owner)), -1),
            Node::Op(Op::Binary(op, a, b)) if (op == Binary::Min) == (times < 0) => {
                holds_at(Some(a), 0) || holds_at(Some(b), 0)
            }
            Node::Op(Op::Binary(_, a, b)) => holds_at(Some(a), 0) && holds_at(Some(b), 0),
            _ => holds_at(None, 0),
        }
    }

    /// Inside a loop its length is above 0, so a clamp at 0 does nothing.
    fn length_if_running(&self, owner: LoopId) -> Id {
        let length = self.loops[owner.0].length;
        match self.node(length) {
            Node::Op(Op::Binary(Binary::Max, a, b)) if self.known_int(b) == Some(0) => a,
            _ => length,
        }
    }
}

fn binary_range(op: Binary, a: Range, b: Range) -> Option<Range> {
    Some(match op {
        Binary::Add => Range(a.0 + b.0, a.1 + b.1),
        Binary::Sub => Range(a.0 - b.1, a.1 - b.0),
        Binary::Mul => {
            let corner = |x: i128, y| x.checked_mul(y);
            let corners =
                [corner(a.0, b.0)?, corner(a.0, b.1)?, corner(a.1, b.0)?, corner(a.1, b.1)?];
            Range(corners.into_iter().min()?, corners.into_iter().max()?)
        }
        Binary::Min => Range(a.0.min(b.0), a.1.min(b.1)),
        Binary::Max => Range(a.0.max(b.0), a.1.max(b.1)),
        Binary::Div | Binary::DivFloor if a.0 >= 0 && b.0 > 0 => Range(a.0 / b.1, a.1 / b.0),
        Binary::Mod if b.0 > 0 => Range(0, b.1 - 1),
        Binary::Rem if a.0 >= 0 && b.0 > 0 => Range(0, b.1 - 1),
        Binary::And if b.0 >= 0 => Range(0, b.1),
        Binary::Shr if a.0 >= 0 => Range(0, a.1),
        _ => return None,
    })
}
