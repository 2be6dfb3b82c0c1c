//! From hazards to what a plan must do about them: which checks are made once, which for each
//! element, which reads are plain loads, and under what condition each loop runs.

use crate::{
    graph::{Graph, Id, Node},
    hazard::{FailureId, Hazard, Hazards},
    loops::LoopId,
    refusal::{Reason, Refusal},
};
use kikori_diagnostic::{Span, deeper};
use kikori_kernel::{Compare, Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most hazards visited; a shared one counts once for each branch that it is reached by.
const MOST_VISITS: u32 = 2_000_000;

/// A condition, and the failure that it means.
pub type Check = (Id, FailureId);

/// How a loop that becomes a kernel runs.
#[derive(Default)]
pub struct Run {
    /// It runs if all of these hold.
    pub guard: Vec<Id>,
    /// Made once, before it.
    pub checks: Vec<Check>,
    /// Made for each element.
    pub faults: Vec<Check>,
}

/// What the hazards of an expression come to.
#[derive(Default)]
pub struct Demands {
    /// The checks outside all loops, in order.
    pub checks: Vec<Check>,
    pub runs: FxHashMap<LoopId, Run>,
    /// An inner loop has rounds only if this holds.
    pub inner_guards: FxHashMap<LoopId, Id>,
    /// The reads that are inside their arrays in every round of their loop.
    pub loads: FxHashSet<(LoopId, Id)>,
    /// The arguments that Haskell is certain to evaluate.
    pub certain: FxHashSet<usize>,
}

/// One place where a loop is needed.
struct Need {
    guard: Vec<Id>,
    /// Otherwise the guard may hold when the loop is not needed.
    exact: bool,
}

struct Visitor<'g> {
    graph: &'g mut Graph,
    demands: Demands,
    needs: FxHashMap<LoopId, Vec<Need>>,
    /// The loops around the hazard in hand, outermost first, each with how long `path` was at it.
    nest: Vec<(LoopId, usize)>,
    /// The conditions around it, inside the outermost loop.
    path: Vec<Id>,
    /// Why the outermost loop runs.
    need: Need,
    lazy: bool,
    /// The hazards met under each prefix of `path`, which a longer one need not meet again.
    seen: FxHashSet<Hazards>,
    trail: Vec<Hazards>,
    /// For each loop of `nest`, or else for the plan.
    checks: Vec<Check>,
    hoisted: Vec<Check>,
    visits: u32,
}

pub fn demands(graph: &mut Graph, root: Hazards, span: Span) -> Result<Demands, Refusal> {
    let mut loops: Vec<_> = (0..graph.loops.len()).map(LoopId).collect();
    // A loop is needed only by those that finish after it.
    loops.sort_by_key(|id| std::cmp::Reverse(graph.loops[id.0].stage));
    let mut visitor = Visitor {
        graph,
        demands: Demands::default(),
        needs: FxHashMap::default(),
        nest: Vec::new(),
        path: Vec::new(),
        need: Need { guard: Vec::new(), exact: true },
        lazy: false,
        seen: FxHashSet::default(),
        trail: Vec::new(),
        checks: Vec::new(),
        hoisted: Vec::new(),
        visits: 0,
    };
    visitor.apart(root);
    visitor.demands.checks = std::mem::take(&mut visitor.checks);
    for id in loops {
        if let Some(needs) = visitor.needs.remove(&id) {
            visitor.outermost(id, needs)?;
        }
    }
    if visitor.visits > MOST_VISITS {
        return Err(Refusal { span, reason: Reason::TooLarge });
    }
    Ok(visitor.demands)
}

impl Visitor<'_> {
    fn outermost(&mut self, id: LoopId, needs: Vec<Need>) -> Result<(), Refusal> {
        self.need = self.any_of(needs);
        self.nest = vec![(id, 0)];
        self.apart(self.graph.loops[id.0].hazards);
        let (checks, faults) =
            (std::mem::take(&mut self.hoisted), std::mem::take(&mut self.checks));
        if !(self.need.exact || checks.is_empty() && faults.is_empty()) {
            return Err(Refusal { span: self.graph.loops[id.0].span, reason: Reason::Doubtful });
        }
        self.demands.runs.insert(id, Run { guard: self.need.guard.clone(), checks, faults });
        Ok(())
    }

    fn any_of(&mut self, mut needs: Vec<Need>) -> Need {
        needs.sort_by_key(|need| (need.guard.len(), !need.exact));
        let first = needs.swap_remove(0);
        needs.retain(|need| !first.guard.iter().all(|condition| need.guard.contains(condition)));
        needs.into_iter().fold(first, |any, need| {
            let (a, b) = (self.graph.all(&any.guard), self.graph.all(&need.guard));
            Need { guard: vec![self.graph.or(a, b)], exact: any.exact && need.exact }
        })
    }

    /// Visits hazards, then forgets having met them.
    fn apart(&mut self, hazards: Hazards) {
        let met = self.trail.len();
        self.visit(hazards);
        for hazards in self.trail.drain(met..) {
            self.seen.remove(&hazards);
        }
    }

    fn visit(&mut self, hazards: Hazards) {
        self.visits = self.visits.saturating_add(1);
        if self.visits > MOST_VISITS || !self.seen.insert(hazards) {
            return;
        }
        self.trail.push(hazards);
        deeper(|| match self.graph.hazard_at(hazards) {
            Hazard::None => {}
            Hazard::Both(first, second) => {
                self.visit(first);
                self.visit(second);
            }
            Hazard::When(_, inner) if self.graph.is_idle(inner) => {}
            Hazard::When(condition, inner) => {
                self.path.push(condition);
                self.apart(inner);
                self.path.pop();
            }
            Hazard::Perhaps(inner) => {
                let around = std::mem::replace(&mut self.lazy, true);
                self.visit(inner);
                self.lazy = around;
            }
            Hazard::Demand(argument) => {
                if self.nest.is_empty() && self.path.is_empty() && !self.lazy {
                    self.demands.certain.insert(argument);
                }
            }
            Hazard::Read(node) => {
                // An inner loop may have no rounds, and then vouches for nothing outside it.
                let own = |&(id, _): &(LoopId, _)| {
                    self.graph.scope(node) & self.graph.loops[id.0].own != 0
                };
                if let [(outermost, _), inner @ ..] = &self.nest[..]
                    && self.path.is_empty()
                    && self.need.exact
                    && inner.iter().all(own)
                {
                    self.demands.loads.insert((*outermost, node));
                }
            }
            Hazard::Fail(failure) => self.failure(failure),
            Hazard::Loop(id) if self.graph.loops[id.0].is_inner() => self.inner(id),
            Hazard::Loop(id) => self.need(id),
        });
    }

    /// The conditions under which every loop of the nest has a round.
    fn running(&mut self) -> Vec<Id> {
        let lengths: Vec<_> =
            self.nest.iter().map(|(id, _)| self.graph.loops[id.0].length).collect();
        let rounds = lengths.into_iter().map(|length| self.graph.is_positive(length));
        self.need.guard.iter().copied().chain(rounds).collect()
    }

    fn failure(&mut self, failure: FailureId) {
        let whole = self.graph.all(&self.path);
        match self.nest.last().copied() {
            None => self.checks.push((whole, failure)),
            Some((_, start)) => match self.graph.somewhere(whole) {
                Some(ever) => {
                    let running = self.running();
                    let running = self.graph.all(&running);
                    self.hoisted.push((self.graph.and(running, ever), failure));
                }
                None => self.checks.push((self.graph.all(&self.path[start..]), failure)),
            },
        }
    }

    /// An inner loop's faults become states that remember them, for the loop around to check.
    fn inner(&mut self, id: LoopId) {
        let around = std::mem::take(&mut self.checks);
        let start = self.nest.last().map_or(0, |&(_, start)| start);
        // Under conditions that are known at the start, it has no rounds instead, and so its reads
        // stand in no branch.
        let early = |&it: &Id| self.graph.is_uniform(it) && self.graph.stage(it) == 0;
        let guard =
            if self.path.iter().all(early) { std::mem::take(&mut self.path) } else { Vec::new() };
        let (runs, never) = (self.graph.all(&guard), self.graph.bool(false));
        let ever = self.demands.inner_guards.entry(id).or_insert(never);
        *ever = self.graph.or(*ever, runs);
        self.need.guard.extend(&guard);
        self.nest.push((id, self.path.len()));
        self.apart(self.graph.loops[id.0].hazards);
        self.nest.pop();
        self.need.guard.truncate(self.need.guard.len() - guard.len());
        self.path.extend(guard);
        let reached = self.graph.all(&self.path[start..]);
        for (fault, failure) in std::mem::replace(&mut self.checks, around) {
            let state = self.graph.add_private_state(id, never);
            self.graph.states[state.0].next =
                self.graph.or(self.graph.states[state.0].current, fault);
            let faulted = self.graph.final_state(id, state);
            self.checks.push((self.graph.and(reached, faulted), failure));
        }
    }

    fn need(&mut self, id: LoopId) {
        let mut guard = if self.nest.is_empty() { Vec::new() } else { self.running() };
        guard.extend(&self.path);
        let (length, stage) = (self.graph.loops[id.0].length, self.graph.loops[id.0].stage);
        let has_rounds = self.graph.is_positive(length);
        guard.retain(|&condition| {
            let not_zero = matches!(
                self.graph.node(condition),
                Node::Op(Op::Compare(Compare::Ne, a, b)) if a == length && self.graph.known_int(b) == Some(0)
            );
            condition != has_rounds && !not_zero && self.graph.truth(condition) != Some(true)
        });
        let all = guard.len();
        guard.retain(|&condition| {
            self.graph.is_uniform(condition) && self.graph.stage(condition) < stage
        });
        let exact = self.need.exact && guard.len() == all;
        self.needs.entry(id).or_default().push(Need { guard, exact });
    }
}
