//! Positions that move by a fixed step in each round, which a kernel loads without gathering.

use super::{Graph, Id, Node};
use crate::loops::LoopId;
use kikori_kernel::{Binary, Op, Unary};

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
}
