//! Positions that move by a fixed step in each round, which a kernel loads without gathering.

use super::{Graph, Id, Node};
use crate::loops::LoopId;
use kikori_kernel::{Binary, Compare, Op, Type, Unary};

/// Longer sums than this are not looked into.
const MOST_NODES: u32 = 64;

/// `start`, plus each loop's position times its step. The start and the steps are uniform.
#[derive(Clone, Debug)]
pub struct Affine {
    pub start: Id,
    pub steps: Vec<(LoopId, Id)>,
}

impl Graph {
    /// An `I64` in terms of the positions of loops.
    pub fn affine(&mut self, id: Id) -> Option<Affine> {
        let mut affine = Affine { start: self.int(0), steps: Vec::new() };
        let one = self.int(1);
        self.accumulate(&mut affine, id, one, &mut { MOST_NODES })?;
        Some(affine)
    }

    fn accumulate(&mut self, sum: &mut Affine, id: Id, times: Id, budget: &mut u32) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        if self.is_uniform(id) {
            let term = self.binary(Binary::Mul, id, times);
            sum.start = self.binary(Binary::Add, sum.start, term);
            return Some(());
        }
        let (operand, factor) = match self.node(id) {
            Node::Position(owner) => {
                match sum.steps.iter_mut().find(|(other, _)| *other == owner) {
                    Some((_, step)) => *step = self.binary(Binary::Add, *step, times),
                    None => sum.steps.push((owner, times)),
                }
                return Some(());
            }
            Node::Op(Op::Binary(op @ (Binary::Add | Binary::Sub), a, b)) => {
                self.accumulate(sum, a, times, budget)?;
                (b, self.int(if op == Binary::Add { 1 } else { -1 }))
            }
            Node::Op(Op::Binary(Binary::Mul, a, b)) if self.is_uniform(b) => (a, b),
            Node::Op(Op::Binary(Binary::Mul, a, b)) if self.is_uniform(a) => (b, a),
            Node::Op(Op::Binary(Binary::Shl, a, b)) if self.is_uniform(b) => {
                let one = self.int(1);
                (a, self.binary(Binary::Shl, one, b))
            }
            Node::Op(Op::Unary(Unary::Neg, a)) => (a, self.int(-1)),
            _ => return None,
        };
        let times = self.binary(Binary::Mul, times, factor);
        // A large step wraps on purpose, as in a hash.
        self.known_int(times).is_none_or(|times| i32::try_from(times).is_ok()).then_some(())?;
        self.accumulate(sum, operand, times, budget)
    }

    /// A uniform condition that says whether this one holds in any round, given that every loop
    /// that it varies with has a round. A comparison of affine values needs checking only at an end.
    pub fn somewhere(&mut self, condition: Id) -> Option<Id> {
        if self.is_uniform(condition) {
            return Some(condition);
        }
        match self.node(condition) {
            Node::Op(Op::Binary(op, a, b))
                if op == Binary::Or
                    || op == Binary::And && (self.is_uniform(a) || self.is_uniform(b)) =>
            {
                let (a, b) =
                    kikori_diagnostic::deeper(|| Some((self.somewhere(a)?, self.somewhere(b)?)))?;
                Some(self.binary(op, a, b))
            }
            Node::Op(Op::Compare(op @ (Compare::Lt | Compare::Le), a, b))
                if self.ty(a) == Type::I64 =>
            {
                let (a, b) = (self.affine(a)?, self.affine(b)?);
                let (a, b) = match (&a.steps[..], &b.steps[..]) {
                    (_, []) => (self.extreme(&a, Binary::Min)?, b.start),
                    ([], _) => (a.start, self.extreme(&b, Binary::Max)?),
                    _ => return None,
                };
                Some(self.compare(op, a, b))
            }
            _ => None,
        }
    }

    /// The least or the greatest value over all rounds.
    fn extreme(&mut self, affine: &Affine, end: Binary) -> Option<Id> {
        let zero = self.int(0);
        affine.steps.iter().try_fold(affine.start, |total, &(owner, step)| {
            let length = self.loops[owner.0].length;
            let (last, step) = (self.plus(length, -1), self.binary(end, step, zero));
            let travel = self.product_without_wrapping(last, step);
            let add = if self.cannot_wrap(Binary::Add, total, travel) {
                Binary::Add
            } else {
                Binary::AddSat
            };
            self.is_uniform(length).then(|| self.binary(add, total, travel))
        })
    }

    /// A product, or one of its sign that is beyond every array, where it would be too large.
    fn product_without_wrapping(&mut self, count: Id, step: Id) -> Id {
        let mut step = step;
        if !self.cannot_wrap(Binary::Mul, count, step) {
            let (far, one, zero) = (self.int(1 << 60), self.int(1), self.int(0));
            let divisor = self.binary(Binary::Max, count, one);
            let most = self.binary(Binary::Div, far, divisor);
            let (least, capped) =
                (self.binary(Binary::Sub, zero, most), self.binary(Binary::Min, step, most));
            step = self.binary(Binary::Max, capped, least);
        }
        self.binary(Binary::Mul, count, step)
    }
}
