//! Loops whose elements read others from some way back, as a delay line's do. All the elements
//! within that distance can be made at once.

use super::demand::Demands;
use crate::{
    graph::{Graph, Id, Node},
    loops::{LoopId, Writes},
};
use kikori_kernel::Binary;

/// Fewer elements than this are made sooner one by one.
const SHORTEST_LAG: i64 = 8;

/// How far back a loop reads its own elements at the least, if it writes them in order and always
/// reads at the same distances.
pub fn lag(graph: &mut Graph, demands: &Demands, id: LoopId) -> Option<Id> {
    let own = graph.loops[id.0].clone();
    if !matches!(own.writes, Writes::Over(_, place) if place == own.position && own.states.is_empty())
    {
        return None;
    }
    let faults = demands.runs[&id].faults.iter().map(|&(condition, _)| condition);
    let mut needed = Vec::from_iter(graph.needed_by(own.outputs.iter().copied().chain(faults)));
    needed.sort();
    let (mut lag, zero) = (own.length, graph.int(0));
    for node in needed {
        let Node::Recall(.., position) = graph.node(node) else { continue };
        let affine = graph.affine(position)?;
        let distance = graph.binary(Binary::Sub, zero, affine.start);
        let follows = matches!(affine.steps[..], [(_, step)] if graph.known_int(step) == Some(1));
        if !follows || graph.known_int(distance).is_some_and(|it| it < SHORTEST_LAG) {
            return None;
        }
        lag = graph.binary(Binary::Min, lag, distance);
    }
    Some(lag)
}
