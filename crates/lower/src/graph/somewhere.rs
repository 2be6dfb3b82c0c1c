//! Deciding before a loop whether a condition holds in any of its rounds, so that it is checked once.

use super::{Graph, Id, Node, affine::Affine};
use crate::{known::LONGEST, loops::LoopId};
use kikori_diagnostic::deeper;
use kikori_kernel::{Binary, Compare, Op, Type};

/// Some rounds of a loop, from the first to the last.
#[derive(Clone, Copy)]
struct Rounds {
    of: LoopId,
    first: Id,
    last: Id,
}

impl Graph {
    /// A uniform condition that says whether this one holds in any round, given that every loop
    /// that it varies with has a round. A comparison of affine values needs checking only at an end.
    pub fn somewhere(&mut self, condition: Id) -> Option<Id> {
        self.somewhere_among(condition, &[])
    }

    /// The last of `among` for a loop counts. A loop that has none has all its rounds.
    fn somewhere_among(&mut self, condition: Id, among: &[Rounds]) -> Option<Id> {
        if self.is_uniform(condition) {
            return Some(condition);
        }
        deeper(|| match self.node(condition) {
            Node::Op(Op::Binary(Binary::Or, a, b)) => {
                let (a, b) = (self.somewhere_among(a, among)?, self.somewhere_among(b, among)?);
                Some(self.or(a, b))
            }
            Node::Op(Op::Binary(Binary::And, ..)) => self.all_somewhere(condition, among),
            Node::Op(Op::Compare(op @ (Compare::Lt | Compare::Le), a, b))
                if self.ty(a) == Type::I64 =>
            {
                let (a, b) = (self.affine(a)?, self.affine(b)?);
                let (a, b) = match (&a.steps[..], &b.steps[..]) {
                    (_, []) => (self.extreme(&a, Binary::Min, among)?, b.start),
                    ([], _) => (a.start, self.extreme(&b, Binary::Max, among)?),
                    (left, right) if left == right => (a.start, b.start),
                    _ => return None,
                };
                Some(self.compare(op, a, b))
            }
            _ => None,
        })
    }

    /// All parts of a conjunction but one must be uniform, or else limit a position, as `i >= delay` does.
    fn all_somewhere(&mut self, conjunction: Id, among: &[Rounds]) -> Option<Id> {
        let (mut pending, mut uniform, mut varying) = (vec![conjunction], Vec::new(), Vec::new());
        while let Some(part) = pending.pop() {
            match self.node(part) {
                _ if self.is_uniform(part) => uniform.push(part),
                Node::Op(Op::Binary(Binary::And, a, b)) => pending.extend([a, b]),
                _ => varying.push(part),
            }
        }
        let (mut among, mut other) = (among.to_vec(), None);
        for &part in &varying {
            match (varying.len() > 1).then(|| self.limited_by(part, &among)).flatten() {
                Some(rounds) => {
                    uniform.push(self.compare(Compare::Le, rounds.first, rounds.last));
                    among.push(rounds);
                }
                None if other.is_none() => other = Some(part),
                None => return None,
            }
        }
        if let Some(other) = other {
            uniform.push(self.somewhere_among(other, &among)?);
        }
        Some(self.all(&uniform))
    }

    fn rounds_of(&mut self, of: LoopId, among: &[Rounds]) -> Option<Rounds> {
        let length = Some(self.loops[of.0].length).filter(|&length| self.is_uniform(length))?;
        let whole = Rounds { of, first: self.int(0), last: self.plus(length, -1) };
        Some(among.iter().rfind(|rounds| rounds.of == of).map_or(whole, |&rounds| rounds))
    }

    /// The rounds in which a comparison of a position with something uniform holds.
    fn limited_by(&mut self, comparison: Id, among: &[Rounds]) -> Option<Rounds> {
        let Node::Op(Op::Compare(op, a, b)) = self.node(comparison) else { return None };
        let is_lower = self.is_uniform(a);
        let (limit, moving) = if is_lower { (a, b) } else { (b, a) };
        let (position, offset) = self.split_offset(moving);
        let Node::Position(of) = self.node(position) else { return None };
        (self.is_uniform(limit) && offset.unsigned_abs() <= LONGEST as u64).then_some(())?;
        let (is_lower, gap) = match op {
            Compare::Le => (is_lower, 0),
            Compare::Lt => (is_lower, 1),
            Compare::Ne if self.known_int(limit) == Some(offset) => (true, 1),
            _ => return None,
        };
        // So far out it makes no difference, and nothing below can wrap.
        let (least, most) = (self.int(-4 * LONGEST), self.int(4 * LONGEST));
        let limit = self.binary(Binary::Max, limit, least);
        let limit = self.binary(Binary::Min, limit, most);
        let (end, rounds) = (
            self.plus(limit, if is_lower { gap } else { -gap } - offset),
            self.rounds_of(of, among)?,
        );
        Some(match is_lower {
            true => Rounds { first: self.binary(Binary::Max, rounds.first, end), ..rounds },
            false => Rounds { last: self.binary(Binary::Min, rounds.last, end), ..rounds },
        })
    }

    /// The least or the greatest value over the rounds.
    fn extreme(&mut self, affine: &Affine, end: Binary, among: &[Rounds]) -> Option<Id> {
        let zero = self.int(0);
        affine.steps.iter().try_fold(affine.start, |total, &(owner, step)| {
            let Rounds { first, last, .. } = self.rounds_of(owner, among)?;
            let (further, onwards) =
                (self.binary(Binary::Sub, last, first), self.binary(end, step, zero));
            Some([(first, step), (further, onwards)].into_iter().fold(
                total,
                |total, (count, step)| {
                    if count == zero {
                        return total;
                    }
                    let travel = self.product_without_wrapping(count, step);
                    let exact = self.cannot_wrap(Binary::Add, total, travel);
                    self.binary(if exact { Binary::Add } else { Binary::AddSat }, total, travel)
                },
            ))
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
