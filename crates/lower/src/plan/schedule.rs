//! Which loops are needed, and which of them run together as one kernel.

use super::demand::{Demands, Run};
use crate::{
    eval::Leaf,
    graph::{Graph, Id, Node},
    loops::{LoopId, Stored, Writes},
};
use kikori_diagnostic::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;

/// Loops of one length, none of which needs another to have finished.
pub struct Group {
    pub members: Vec<LoopId>,
    /// It needs only groups of lower levels.
    pub level: u32,
    /// 0 when the loops are not to run.
    pub length: Id,
    /// The outputs that go to memory.
    pub stores: Vec<Stored>,
    /// The reductions and final states that are used.
    pub results: Vec<Id>,
    pub rare: bool,
    pub span: Span,
}

/// The groups, in an order in which they can run.
pub struct Schedule {
    pub groups: Vec<Group>,
    levels: FxHashMap<LoopId, u32>,
}

/// Something that a loop gives.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Product {
    Output(usize),
    Result(Id),
}

impl Schedule {
    /// The level after which a uniform node can be computed.
    pub fn level_of(&self, graph: &Graph, id: Id) -> u32 {
        products(graph, vec![id]).iter().map(|(source, _)| self.levels[source]).max().unwrap_or(0)
    }
}

pub fn schedule(graph: &mut Graph, demands: &mut Demands, results: &[Leaf]) -> Schedule {
    let mut roots: Vec<_> = demands.checks.iter().map(|&(condition, _)| condition).collect();
    let mut wanted = Vec::new();
    for leaf in results {
        match *leaf {
            Leaf::Scalar(id) => roots.push(id),
            Leaf::Array(Stored::Output(source, field)) => {
                wanted.push((source, Product::Output(field)))
            }
            Leaf::Array(_) => {}
        }
    }
    wanted.extend(products(graph, roots));

    // From the last loop back, so that all that is wanted of each is known when it is reached.
    let mut pending = BTreeMap::<_, Vec<Product>>::new();
    let mut needed = Vec::new();
    loop {
        for (source, product) in wanted.drain(..) {
            pending.entry((graph.loops[source.0].stage, source)).or_default().push(product);
        }
        let Some(((_, id), mut given)) = pending.pop_last() else { break };
        // A loop that nothing demands is mentioned only by values that are never chosen.
        let never = graph.bool(false);
        demands.runs.entry(id).or_insert_with(|| Run { guard: vec![never], ..Run::default() });
        let base = overwritten(graph, id);
        // A field of the vector that is written over may follow from any other.
        let fields = (0..base.map_or(0, |_| graph.loops[id.0].outputs.len())).map(Product::Output);
        given.extend(fields.clone());
        given.sort();
        given.dedup();
        wanted = products(graph, inputs(graph, demands, id, &given));
        wanted.extend(fields.filter_map(|field| Some((base?, field))));
        needed.push((id, given, wanted.clone()));
    }

    let mut schedule = Schedule { groups: Vec::new(), levels: FxHashMap::default() };
    for (id, given, sources) in needed.into_iter().rev() {
        let level =
            1 + sources.iter().map(|(source, _)| schedule.levels[source]).max().unwrap_or(0);
        schedule.levels.insert(id, level);
        let (guard, zero) = (graph.all(&demands.runs[&id].guard), graph.int(0));
        let length = graph.select(guard, graph.loops[id.0].length, zero);
        let (rare, span) = (graph.loops[id.0].rare, graph.loops[id.0].span);
        let groups = &mut schedule.groups;
        let same = groups.iter().position(|it| {
            (it.level, it.length, it.rare) == (level, length, rare)
                && [id, it.members[0]].iter().all(|&it| overwritten(graph, it).is_none())
        });
        let group = same.unwrap_or_else(|| {
            let (members, stores, results) = Default::default();
            groups.push(Group { members, level, length, stores, results, rare, span });
            groups.len() - 1
        });
        groups[group].members.push(id);
        for product in given {
            match product {
                Product::Output(field) => groups[group].stores.push(Stored::Output(id, field)),
                Product::Result(node) => groups[group].results.push(node),
            }
        }
    }
    schedule.groups.sort_by_key(|group| group.level);
    schedule
}

/// The loop whose elements one writes over. Such a one is a kernel by itself.
pub fn overwritten(graph: &Graph, id: LoopId) -> Option<LoopId> {
    if let Writes::Over(base, _) = graph.loops[id.0].writes { Some(base) } else { None }
}

/// The nodes that a loop computes in order to give these.
fn inputs(graph: &Graph, demands: &Demands, id: LoopId, given: &[Product]) -> Vec<Id> {
    let (own, run) = (&graph.loops[id.0], &demands.runs[&id]);
    let values = given.iter().map(|product| match *product {
        Product::Output(field) => own.outputs[field],
        Product::Result(node) => match graph.node(node) {
            Node::Reduced(_, n) => own.reductions[n].1,
            Node::Final(_, state) => graph.states[state.0].current,
            _ => node,
        },
    });
    let checks = run.checks.iter().chain(&run.faults).map(|&(condition, _)| condition);
    let guard = run.guard.iter().copied();
    values.chain(checks).chain(guard).chain(own.writes.operand()).chain([own.length]).collect()
}

/// What other kernels must give before these nodes can be computed.
fn products(graph: &Graph, mut roots: Vec<Id>) -> Vec<(LoopId, Product)> {
    let (mut found, mut states) = (Vec::new(), FxHashSet::default());
    while !roots.is_empty() {
        for id in graph.needed_by(std::mem::take(&mut roots)) {
            match graph.node(id) {
                Node::Read(Stored::Output(source, field), _) => {
                    found.push((source, Product::Output(field)))
                }
                Node::Final(source, _) | Node::Reduced(source, _)
                    if !graph.loops[source.0].is_inner() =>
                {
                    found.push((source, Product::Result(id)));
                }
                Node::State(state) if states.insert(state) => {
                    roots.extend([graph.states[state.0].initial, graph.states[state.0].next]);
                }
                _ => {}
            }
        }
    }
    found
}
