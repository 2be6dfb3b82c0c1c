//! The order of definitions that mention each other.

use kikori_diagnostic::deeper;

/// The strongly connected components of a graph, each after those that it has edges to.
pub fn components(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut search = Tarjan { edges, low: vec![None; edges.len()], open: vec![], found: vec![] };
    for node in 0..edges.len() {
        search.visit(node);
    }
    search.found
}

struct Tarjan<'a> {
    edges: &'a [Vec<usize>],
    /// The lowest position in `open` that each visited node reaches; past all once it is closed.
    low: Vec<Option<usize>>,
    open: Vec<usize>,
    found: Vec<Vec<usize>>,
}

impl Tarjan<'_> {
    fn visit(&mut self, node: usize) -> usize {
        if let Some(low) = self.low[node] {
            return low;
        }
        let position = self.open.len();
        self.open.push(node);
        self.low[node] = Some(position);
        let reached = self.edges[node].iter().map(|&next| deeper(|| self.visit(next)));
        let low = reached.fold(position, usize::min);
        self.low[node] = Some(low);
        if low == position {
            let mut component = self.open.split_off(position);
            component.sort_unstable();
            component.iter().for_each(|&member| self.low[member] = Some(usize::MAX));
            self.found.push(component);
        }
        low
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cycle_follows_what_it_needs() {
        let edges = [vec![1], vec![2, 3], vec![0], vec![], vec![3, 0]];
        assert_eq!(super::components(&edges), [vec![3], vec![0, 1, 2], vec![4]]);
    }
}
