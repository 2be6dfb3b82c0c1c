//! Sorts bindings so that each follows those that it needs.

use crate::resolved::{Binding, Group};
use kikori_diagnostic::deeper;
use rustc_hash::FxHashMap;

/// Groups the bindings of a block, given the positions of those that each mentions.
pub(super) fn groups(bindings: Vec<Binding>, mentions: &[Vec<usize>]) -> Vec<Group> {
    let signed: Vec<bool> = bindings.iter().map(|binding| binding.signature.is_some()).collect();
    let mut bindings: Vec<_> = bindings.into_iter().map(Some).collect();
    let group = |members: Vec<usize>| {
        let recursive = members.len() > 1 || mentions[members[0]].contains(&members[0]);
        let inner: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        let needs_type_of = |&member: &usize| {
            let unsigned = mentions[member].iter().filter(|&&other| !signed[other]);
            unsigned.filter_map(|other| inner.get(other).copied()).collect()
        };
        let steps = components(&members.iter().map(needs_type_of).collect::<Vec<_>>());
        let take = |step: Vec<usize>| {
            step.into_iter().filter_map(|at| bindings[members[at]].take()).collect()
        };
        Group { recursive, steps: steps.into_iter().map(take).collect() }
    };
    components(mentions).into_iter().map(group).collect()
}

/// The strongly connected components of a graph, each after those that it has edges to.
pub(crate) fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut search = Tarjan { edges, low: vec![None; edges.len()], stack: vec![], found: vec![] };
    for node in 0..edges.len() {
        search.visit(node);
    }
    search.found
}

struct Tarjan<'a> {
    edges: &'a [Vec<usize>],
    /// The lowest position on the stack that a visited node reaches; the maximum once it is done.
    low: Vec<Option<usize>>,
    stack: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Tarjan<'_> {
    fn visit(&mut self, node: usize) -> usize {
        if let Some(low) = self.low[node] {
            return low;
        }
        let position = self.stack.len();
        self.stack.push(node);
        self.low[node] = Some(position);
        let reached = self.edges[node].iter().map(|&next| deeper(|| self.visit(next)));
        let low = reached.fold(position, usize::min);
        if low < position {
            self.low[node] = Some(low);
            return low;
        }
        let mut component = self.stack.split_off(position);
        component.iter().for_each(|&member| self.low[member] = Some(usize::MAX));
        component.sort();
        self.found.push(component);
        usize::MAX
    }
}
