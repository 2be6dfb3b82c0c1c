//! Recursion that cannot be unrolled, but counts towards a bound that is the same for every element:
//! `go acc k | k < n = go (..) (k + 1)`, and what fusion makes of `sum [.. | k <- [1 .. n]]`.
//! It becomes a fold, and then one more call for the way out. A bound that differs between elements
//! serves too, if it is sure to be near.

use super::{
    Caller, Evaluator,
    branch::{Exits, Separated},
    fold::MOST_SHARED_ROUNDS,
    state::Tree,
    value::{Eval, Stop, Thunk, Value},
};
use crate::{
    graph::{Id, Node},
    hazard::Hazard,
    known::LONGEST,
    refusal::{Reason, Refusal},
};
use kikori_core::builtin;
use kikori_kernel::{Binary, Compare, Op, Type};
use std::rc::Rc;

/// A kernel makes every round for every element. Where the data may stop sooner, a bound above
/// this is likely one that is never reached.
const MOST_IDLE_ROUNDS: i64 = 1 << 16;

/// After this many steps of unrolling, a fold is tried.
const MOST_TRIAL_STEPS: u32 = 50_000;

const ENDLESS: &str = "a recursion would never end";

/// A call of a function that calls itself last.
struct Call<'a> {
    function: Thunk,
    arguments: &'a [Thunk],
    /// Each argument's scalars. One that has none, such as a vector, must be passed on as it is.
    trees: Vec<Option<Tree>>,
}

/// One activation of a [`Call`].
struct Round<'p> {
    continues: Id,
    /// The scalars that it calls itself with.
    next: Vec<Id>,
    exits: Option<Exits<'p>>,
}

/// A scalar that moves by one in each round, and the test that it must pass for there to be another.
#[derive(Clone, Copy)]
struct Counter {
    slot: usize,
    step: Binary,
    test: Compare,
    /// The test compares the counter plus `offset` with `bound`.
    offset: i64,
    bound: Id,
    bound_first: bool,
    /// Whether nothing else ends the recursion.
    alone: bool,
}

impl<'p> Evaluator<'p> {
    /// Calls a recursive function: by unrolling it if constants end it, or else as a fold.
    pub(super) fn recurse(&mut self, function: Thunk, arguments: &[Thunk]) -> Eval<Value<'p>> {
        self.recursing.push(function);
        let unroll =
            |this: &mut Self| this.force(function).and_then(|it| this.apply(it, arguments));
        let (may_fold, most_steps) =
            (self.open_loops > 0 || self.caller == Caller::Host, self.most_steps);
        let start = self.steps;
        if may_fold {
            self.most_steps = most_steps.min(start + MOST_TRIAL_STEPS);
        }
        let (mut result, mut hazards) = self.isolated(unroll);
        let is_cut_short =
            result.is_err() && (self.most_steps + 1..=most_steps).contains(&self.steps);
        self.most_steps = most_steps;
        // A counter that has passed all that its bound may be is never equal to it again. Unrolling
        // that branches at first, and then long goes without, is on such a path and has no end.
        let has_strayed = (start + 1..start + MOST_TRIAL_STEPS / 2).contains(&self.last_branch);
        let recurses =
            matches!(result, Err(Stop::Refused(Refusal { reason: Reason::Recursion, .. })));
        if may_fold && (recurses || is_cut_short) {
            match self.isolated(|this| this.as_fold(function, arguments)) {
                (Ok(Some(value)), folded) => (result, hazards) = (Ok(value), folded),
                _ if is_cut_short && has_strayed => result = self.refuse(Reason::Recursion),
                _ if is_cut_short => (result, hazards) = self.isolated(unroll),
                _ => {}
            }
        }
        self.recursing.pop();
        self.incur_all(hazards);
        result
    }

    fn as_fold(&mut self, function: Thunk, arguments: &[Thunk]) -> Eval<Option<Value<'p>>> {
        let trees: Vec<_> = arguments.iter().map(|&argument| self.tree(argument).ok()).collect();
        let initial: Vec<_> = trees.iter().flatten().flat_map(Tree::scalars).collect();
        let call = Call { function, arguments, trees };
        let (current, round) = self.probe(&call, &initial, &vec![true; initial.len()])?;
        let changes: Vec<_> = current.iter().zip(&round.next).map(|(a, b)| a != b).collect();
        let (current, round) = self.probe(&call, &initial, &changes)?;
        let Some(counter) = self.counter(&initial, &current, &round)? else { return Ok(None) };
        let rounds = self.rounds(counter, initial[counter.slot])?;

        // The last scalar says whether an element is still going.
        let going = self.graph.bool(true);
        let start = self.flat(initial.iter().copied().chain([going]));
        let last = self.fold_tree(rounds, start, |this, state, position| {
            let mut state = this.tree(state)?.scalars();
            let was_going = state.pop().filter(|_| !counter.alone).unwrap_or(going);
            let mut scalars = choose_each(&changes, &state, &initial);
            scalars[counter.slot] =
                this.graph.binary(counter.step, initial[counter.slot], position);
            let passes = this.test(counter, scalars[counter.slot]);
            this.graph.assume(passes);
            let (round, hazards) = this.isolated(|this| this.round(&call, &scalars));
            this.incur(Hazard::When(was_going, hazards));
            let Round { continues, next, .. } = round?;
            let going = this.graph.and(was_going, continues);
            let next =
                next.into_iter().zip(state).map(|(next, old)| this.graph.select(going, next, old));
            let next: Vec<_> = next.chain([going]).collect();
            Ok(this.flat(next))
        })?;

        let mut last = choose_each(&changes, &last.scalars(), &initial);
        if counter.alone {
            last[counter.slot] = self.graph.binary(counter.step, initial[counter.slot], rounds);
            let passes = self.test(counter, last[counter.slot]);
            let ends = self.graph.not(passes);
            self.graph.assume(ends);
        }
        let (_, _, exits) = self.activate(&call, &last)?;
        exits.map(|exits| self.join(exits)).transpose()
    }

    fn flat(&mut self, scalars: impl IntoIterator<Item = Id>) -> Tree {
        let fields = scalars.into_iter().map(Tree::Scalar).collect();
        Tree::Data(vec![(builtin::make_tuple(0), self.graph.bool(true), fields)])
    }

    /// One round in which the scalars that change are unknown, in a loop that never runs.
    fn probe(
        &mut self,
        call: &Call,
        initial: &[Id],
        changes: &[bool],
    ) -> Eval<(Vec<Id>, Round<'p>)> {
        let (length, mut found) = (self.graph.int(LONGEST), None);
        self.in_loop(length, true, |this, id, _| {
            let states =
                initial.iter().map(|&it| this.graph.add_private_state(id, it)).collect::<Vec<_>>();
            let states: Vec<_> =
                states.iter().map(|state| this.graph.states[state.0].current).collect();
            let current = choose_each(changes, &states, initial);
            found = Some((this.round(call, &current)?, current));
            Ok(Tree::Data(Vec::new()))
        })?;
        found
            .map_or_else(|| self.refuse(Reason::Recursion), |(round, current)| Ok((current, round)))
    }

    /// Runs the function's body on these scalars, up to its calls of itself.
    fn activate(&mut self, call: &Call, scalars: &[Id]) -> Eval<Separated<'p>> {
        let mut scalars = scalars.iter().copied();
        let argument = |(tree, &given): (&Option<Tree>, _)| {
            tree.as_ref().map_or(given, |tree| self.tree_thunk(&tree.with(&mut scalars)))
        };
        let arguments: Vec<_> = call.trees.iter().zip(call.arguments).map(argument).collect();
        self.up_to_own_calls(call.function, &arguments)
    }

    fn round(&mut self, call: &Call, scalars: &[Id]) -> Eval<Round<'p>> {
        let (continues, Some(passed), exits) = self.activate(call, scalars)? else {
            return self.refuse(Reason::Recursion);
        };
        let (next, hazards) = self.isolated(|this| {
            let mut next = Vec::new();
            for ((tree, &given), passed) in call.trees.iter().zip(call.arguments).zip(passed) {
                let Some(mut tree) = tree.clone() else {
                    if given != passed && !is_same(&this.force(given)?, &this.force(passed)?) {
                        return this.refuse(Reason::State);
                    }
                    continue;
                };
                let mut passed = this.tree(passed)?;
                if this.align(&mut tree, &mut passed) {
                    return this.refuse(Reason::State);
                }
                next.extend(passed.scalars());
            }
            Ok(next)
        });
        self.incur(Hazard::When(continues, hazards));
        let next = next?;
        if !next.iter().map(|&it| self.graph.ty(it)).eq(scalars.iter().map(|&it| self.graph.ty(it)))
        {
            return self.refuse(Reason::State);
        }
        Ok(Round { continues, next, exits })
    }

    fn counter(&mut self, initial: &[Id], current: &[Id], round: &Round) -> Eval<Option<Counter>> {
        if round.exits.is_none() {
            return Ok(None);
        }
        let (mut pending, mut tests) = (vec![round.continues], Vec::new());
        while let Some(condition) = pending.pop() {
            match self.graph.node(condition) {
                Node::Op(Op::Binary(Binary::And, a, b)) => pending.extend([a, b]),
                test => tests.push(test),
            }
        }
        let mut counters = Vec::new();
        for &test in &tests {
            let counter = |bound_first| self.counter_in(test, bound_first, current, round);
            counters.extend([true, false].into_iter().filter_map(counter));
        }
        counters.retain(|counter| self.graph.is_uniform(initial[counter.slot]));
        let alone = tests.len() == 1;
        let uniform = counters.iter().find(|counter| self.graph.is_uniform(counter.bound));
        if let Some(&counter) = uniform {
            return Ok(Some(Counter { alone, ..counter }));
        }
        // A counter may start beyond a bound that it must equal. Only another test could then end it.
        counters.retain(|counter| alone || counter.test != Compare::Ne);
        let near = |&it: &Counter| Some((it, self.farthest(it, initial[it.slot])?));
        let Some((own, shared)) = counters.iter().find_map(near) else { return Ok(None) };
        if own.test == Compare::Ne {
            let within = Counter { test: Compare::Le, bound: own.bound, ..shared };
            let within = self.test(within, initial[own.slot]);
            let beyond = self.graph.not(within);
            self.fail_if(beyond, ENDLESS)?;
        }
        Ok(Some(shared))
    }

    /// The counter that a test compares with its other operand, if there is one.
    fn counter_in(
        &self,
        test: Node,
        bound_first: bool,
        current: &[Id],
        round: &Round,
    ) -> Option<Counter> {
        let Node::Op(Op::Compare(test, a, b)) = test else { return None };
        let (bound, counted) = if bound_first { (a, b) } else { (b, a) };
        let (value, offset) = self.graph.split_offset(counted);
        let slot = current.iter().position(|&it| it == value)?;
        let (from, stride) = self.graph.split_offset(round.next[slot]);
        let step = match (stride, test, bound_first) {
            _ if from != value || self.graph.ty(value) != Type::I64 => return None,
            (1, Compare::Ne, _) | (1, Compare::Lt | Compare::Le, false) => Binary::Add,
            (-1, Compare::Ne, _) | (-1, Compare::Lt | Compare::Le, true) => Binary::Sub,
            _ => return None,
        };
        Some(Counter { slot, step, test, offset, bound, bound_first, alone: false })
    }

    /// The counter with the farthest bound that any element can have, if that is near.
    fn farthest(&mut self, counter: Counter, initial: Id) -> Option<Counter> {
        let (bound, start) = (self.graph.range(counter.bound), self.graph.range(initial));
        let offset = i128::from(counter.offset);
        let (farthest, rounds) = match counter.step {
            Binary::Add => (bound.1, bound.1 - (start.0 + offset)),
            _ => (bound.0, start.1 + offset - bound.0),
        };
        (rounds <= MOST_SHARED_ROUNDS).then(|| Counter {
            test: if counter.test == Compare::Ne { Compare::Lt } else { counter.test },
            bound: self.graph.int(farthest as i64),
            bound_first: counter.step == Binary::Sub,
            ..counter
        })
    }

    fn test(&mut self, counter: Counter, value: Id) -> Id {
        let value = self.graph.plus(value, counter.offset);
        let (a, b) =
            if counter.bound_first { (counter.bound, value) } else { (value, counter.bound) };
        self.graph.compare(counter.test, a, b)
    }

    /// How many times a counter passes its test.
    fn rounds(&mut self, counter: Counter, initial: Id) -> Eval<Id> {
        let (passes, start) =
            (self.test(counter, initial), self.graph.plus(initial, counter.offset));
        let (high, low) = if counter.step == Binary::Add {
            (counter.bound, start)
        } else {
            (start, counter.bound)
        };
        let distance = self.graph.binary(Binary::Sub, high, low);
        let (distance, zero) =
            (self.graph.plus(distance, (counter.test == Compare::Le).into()), self.graph.int(0));
        let rounds = self.graph.select(passes, distance, zero);
        let most = self.graph.int(if counter.alone { LONGEST } else { MOST_IDLE_ROUNDS });
        let (wraps, long) = (
            self.graph.compare(Compare::Lt, rounds, zero),
            self.graph.compare(Compare::Lt, most, rounds),
        );
        let endless = self.graph.or(wraps, long);
        if counter.alone {
            self.fail_if(endless, ENDLESS)?;
        } else {
            self.leave_to_vm_if(endless, Reason::Recursion)?;
        }
        Ok(rounds)
    }
}

fn choose_each(first: &[bool], a: &[Id], b: &[Id]) -> Vec<Id> {
    first.iter().zip(a.iter().zip(b)).map(|(&first, (&a, &b))| if first { a } else { b }).collect()
}

fn is_same<'p>(a: &Value<'p>, b: &Value<'p>) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => Rc::ptr_eq(a, b),
        (Value::Function(a), Value::Function(b)) => Rc::ptr_eq(a, b),
        (Value::Data(a), Value::Data(b)) => Rc::ptr_eq(a, b),
        (Value::Integer(a), Value::Integer(b)) => a == b,
        _ => false,
    }
}
