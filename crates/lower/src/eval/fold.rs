//! Folds. A fold is a chain of rounds, unless its step turns out not to care about their order.

use super::{
    Evaluator,
    state::Tree,
    value::{Eval, Thunk, Value},
};
use crate::{
    graph::{Id, Node},
    hazard::Hazard,
    loops::{LoopId, StateId},
    refusal::Reason,
};
use kikori_kernel::{Binary, Combine, Compare, Op, Scalar};

/// An inner fold of a known length up to this is written out.
const LONGEST_UNROLLED: i64 = 16;

/// The most rounds that every element makes because some element might.
pub(super) const MOST_SHARED_ROUNDS: i128 = 256;

impl<'p> Evaluator<'p> {
    pub(super) fn fold(
        &mut self,
        length: Thunk,
        initial: Thunk,
        step: Thunk,
        lazy: bool,
    ) -> Eval<Value<'p>> {
        let (length, step) = (self.scalar(length)?, self.force(step)?);
        let (result, hazards) = self.isolated(|this| {
            let initial = this.tree(initial)?;
            let round = |this: &mut Self, state, position| {
                let position = this.ready(Value::Scalar(position));
                let next = this.apply(step.clone(), &[state, position])?;
                let next = this.ready(next);
                this.tree(next)
            };
            this.fold_tree(length, initial, round)
        });
        if lazy && (result.is_err() || self.graph.may_fail(hazards)) {
            result.or_else(|stop| self.no_bottom(stop))?;
            return self.refuse(Reason::LazyFold);
        }
        self.incur_all(hazards);
        Ok(self.tree_value(&result?))
    }

    /// The state after the last round.
    pub(super) fn fold_tree(
        &mut self,
        length: Id,
        initial: Tree,
        round: impl FnMut(&mut Self, Thunk, Id) -> Eval<Tree>,
    ) -> Eval<Tree> {
        Ok(match self.chain(length, initial, round)? {
            (Some(id), last) if !self.graph.loops[id.0].is_inner() => self.reorder(id, &last),
            (_, last) => last,
        })
    }

    /// The sum or product of floats: in the fixed tree, or in order where it is an inner loop.
    pub(super) fn tree_sum(
        &mut self,
        combine: Combine,
        length: Thunk,
        element: Thunk,
    ) -> Eval<Value<'p>> {
        let (length, element) = (self.scalar(length)?, self.force(element)?);
        let (id, shares) =
            self.in_loop(length, false, |this, _, at| this.generated(&element, at))?;
        let share = shares.scalars()[0];
        if !self.graph.loops[id.0].is_inner() {
            self.incur(Hazard::Loop(id));
            return Ok(Value::Scalar(self.reduce(id, combine, share)));
        }
        let initial = Tree::Scalar(self.graph.scalar(combine.identity(self.graph.ty(share))));
        let (_, total) = self.chain(length, initial, |this, total, position| {
            let (total, share) =
                (this.scalar(total)?, this.generated(&element, position)?.scalars()[0]);
            Ok(Tree::Scalar(this.graph.binary(combine.binary(), total, share)))
        })?;
        Ok(self.tree_value(&total))
    }

    /// The state after rounds that run in order, and their loop unless they were written out.
    fn chain(
        &mut self,
        length: Id,
        mut state: Tree,
        mut round: impl FnMut(&mut Self, Thunk, Id) -> Eval<Tree>,
    ) -> Eval<(Option<LoopId>, Tree)> {
        if let Some(length @ ..=LONGEST_UNROLLED) = self.graph.known_int(length) {
            for position in 0..length {
                let (current, position) = (self.tree_thunk(&state), self.graph.int(position));
                state = round(self, current, position)?;
            }
            return Ok((None, state));
        }
        let most = self.graph.range(length).1.max(0);
        let is_shared = !self.graph.is_uniform(length) && most <= MOST_SHARED_ROUNDS;
        let (own, length) = (length, if is_shared { self.graph.int(most as i64) } else { length });
        let mut round = |this: &mut Self, state, at| {
            let next = if is_shared {
                let due = this.graph.compare(Compare::Lt, at, own);
                let made = |this: &mut Self| round(this, state, at).map(|it| this.tree_value(&it));
                let next = this.choose(due, made, |this| this.force(state))?;
                let next = this.ready(next);
                this.tree(next)
            } else {
                round(this, state, at)
            };
            Ok((next?, Tree::Data(Vec::new())))
        };
        let (mut id, _) = self.in_loop_with_state(length, false, &mut state, &mut round)?;
        if self.graph.loops[id.0].is_inner() {
            if !self.graph.is_uniform(length) {
                return self.refuse(Reason::InnerLength);
            }
            // Only now is it known that what the loop reads is read many times, and worth storing.
            (id, _) = self.in_loop_with_state(length, true, &mut state, &mut round)?;
        }
        self.incur(Hazard::Loop(id));
        let states = self.graph.loops[id.0].states.clone();
        Ok((Some(id), state.with(states.into_iter().map(|it| self.graph.final_state(id, it)))))
    }

    fn reduce(&mut self, id: LoopId, combine: Combine, share: Id) -> Id {
        let reductions = &mut self.graph.loops[id.0].reductions;
        reductions.push((combine, share));
        let node = Node::Reduced(id, reductions.len() - 1);
        self.graph.intern(self.graph.ty(share), node)
    }

    /// Replaces each final state that a reduction can give, with the same bits.
    fn reorder(&mut self, id: LoopId, result: &Tree) -> Tree {
        let hazards = self.graph.each_hazard(self.graph.loops[id.0].hazards);
        let watched: Vec<Id> = (hazards.into_iter())
            .filter_map(|hazard| match hazard {
                Hazard::When(node, _) | Hazard::Read(node) => Some(node),
                _ => None,
            })
            .collect();
        let states = self.graph.loops[id.0].states.clone();
        let mut replace = |last: Id| {
            let Node::Final(_, state) = self.graph.node(last) else { return None };
            let others = states.iter().filter(|&&other| other != state);
            let others = others.map(|other| self.graph.states[other.0].next);
            let (current, next) =
                (self.graph.states[state.0].current, self.graph.states[state.0].next);
            if self.graph.needed_by(others.chain(watched.iter().copied())).contains(&current) {
                return None;
            }
            let float = self.graph.ty(next).is_float();
            let (combine, share) = if float {
                self.float_extreme(next, current)
            } else {
                self.exact_share(next, current)
            }?;
            if self.graph.needed_by([share]).contains(&current) {
                return None;
            }
            let reduced = self.reduce(id, combine, share);
            let result =
                self.graph.binary(combine.binary(), self.graph.states[state.0].initial, reduced);
            Some(if float {
                self.rerun_if_unsure(id, state, combine, reduced, result)
            } else {
                result
            })
        };
        result.map(&mut |last| replace(last).unwrap_or(last), false)
    }

    /// What a round of integer or logical arithmetic combines `state` with.
    fn exact_share(&mut self, next: Id, state: Id) -> Option<(Combine, Id)> {
        let ty = self.graph.ty(next);
        match self.graph.node(next) {
            Node::Op(Op::Binary(Binary::Sub, a, b)) if a == state => {
                Some((Combine::Add, self.graph.op(ty, Op::Unary(kikori_kernel::Unary::Neg, b))))
            }
            Node::Op(Op::Binary(op, a, b)) => {
                let combine = *Combine::ALL.iter().find(|it| it.binary() == op)?;
                let (held, share) =
                    if self.graph.needed_by([a]).contains(&state) { (a, b) } else { (b, a) };
                if held == state {
                    return Some((combine, share));
                }
                let (same, more) = self.exact_share(held, state)?;
                (same == combine).then(|| (combine, self.graph.binary(op, more, share)))
            }
            Node::Op(Op::Select(condition, a, b)) if a == state || b == state => {
                let (combine, share) = self.exact_share(if a == state { b } else { a }, state)?;
                let nothing = self.graph.scalar(combine.identity(ty));
                let (a, b) = if a == state { (nothing, share) } else { (share, nothing) };
                Some((combine, self.graph.select(condition, a, b)))
            }
            _ => None,
        }
    }

    /// Whether a round keeps the lesser or the greater of `state` and something else.
    fn float_extreme(&self, next: Id, state: Id) -> Option<(Combine, Id)> {
        let Node::Op(Op::Select(condition, a, b)) = self.graph.node(next) else { return None };
        let Node::Op(Op::Compare(Compare::Lt | Compare::Le, low, high)) =
            self.graph.node(condition)
        else {
            return None;
        };
        let ways = [((low, high), Combine::Min), ((high, low), Combine::Max)];
        let (_, combine) = ways.into_iter().find(|&(arms, _)| arms == (a, b))?;
        (a == state || b == state).then_some((combine, if a == state { b } else { a }))
    }

    /// Order matters to a float's minimum only among NaNs and zeros of both signs. When the
    /// reduction may have met those, a second loop makes the rounds in order.
    fn rerun_if_unsure(
        &mut self,
        id: LoopId,
        state: StateId,
        combine: Combine,
        reduced: Id,
        result: Id,
    ) -> Id {
        let graph = &mut self.graph;
        let (ty, initial) = (graph.ty(reduced), graph.states[state.0].initial);
        let zero = graph.zero(ty);
        let mut mixed = graph.compare(Compare::Eq, reduced, zero);
        if combine == Combine::Min {
            let bits = ty.unsigned();
            let [a, b] = [reduced, initial].map(|value| graph.op(bits, Op::Bitcast(value)));
            let (either, none) = (graph.binary(Binary::Or, a, b), graph.zero(bits));
            let sign = graph.scalar(Scalar::from_bits(bits, 1 << (bits.bits() - 1)));
            let signs = graph.binary(Binary::And, either, sign);
            let negative = graph.compare(Compare::Ne, signs, none);
            mixed = graph.and(mixed, negative);
        }
        let [a, b] = [reduced, initial].map(|value| graph.compare(Compare::Ne, value, value));
        let unsure = [a, b].into_iter().fold(mixed, |any, nan| graph.or(any, nan));
        let rerun = LoopId(graph.loops.len());
        graph.loops.push(crate::loops::Loop { rare: true, ..graph.loops[id.0].clone() });
        graph.finish_loop(rerun);
        let (exact, runs) = (graph.final_state(rerun, state), graph.hazard(Hazard::Loop(rerun)));
        self.incur(Hazard::When(unsure, runs));
        self.graph.select(unsure, exact, result)
    }
}
