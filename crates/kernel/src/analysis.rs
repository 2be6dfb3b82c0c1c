//! What back ends need to know about the values of a kernel.

use crate::{FoldId, Kernel, Node, Value};

/// Where a value stands relative to a kernel's scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// It depends on no state, so it can be computed ahead, in vectors.
    Before,
    /// It lies between what one element hands on, in a state or an update, and what the next does:
    /// it is computed element by element.
    Cycle,
    /// It depends on a state, but no state depends on it.
    After,
}

impl Kernel {
    /// For each value, whether one of the [`Kernel::roots`] needs it.
    pub fn live(&self) -> Vec<bool> {
        self.needed_by(self.roots())
    }

    /// For each value, whether it is one of `roots`, or one that they are computed from.
    pub fn needed_by(&self, roots: impl IntoIterator<Item = Value>) -> Vec<bool> {
        let mut needed = vec![false; self.instructions.len()];
        roots.into_iter().for_each(|root| needed[root.index()] = true);
        for value in self.values().rev() {
            if needed[value.index()] {
                self.for_each_operand(value, |operand| needed[operand.index()] = true);
            }
        }
        needed
    }

    /// For each value, whether it is a `source` or is computed from one. What a fold carries
    /// depends on its own initial and next values; its results depend on all of them.
    pub fn depending_on(&self, source: impl Fn(&Node) -> bool) -> Vec<bool> {
        let mut depends: Vec<_> = self.instructions.iter().map(|i| source(&i.node)).collect();
        loop {
            let mut changed = false;
            for value in self.values() {
                let mut found = depends[value.index()];
                self.for_each_operand(value, |operand| found |= depends[operand.index()]);
                if let Node::Carried(fold, k) = *self.node(value) {
                    let carried = self.folds[fold.index()].carried[k as usize];
                    found |= depends[carried.initial.index()] || depends[carried.next.index()];
                }
                changed |= std::mem::replace(&mut depends[value.index()], found) != found;
            }
            if !changed || self.folds.is_empty() {
                return depends;
            }
        }
    }

    /// For each value, whether it is the same for every element (in a fold, at equal rounds).
    pub fn uniform(&self) -> Vec<bool> {
        let mut varies = self.depending_on(|node| match node {
            Node::Index | Node::State(_) | Node::Recall(..) => true,
            Node::Load(_, address) => address.stride != 0,
            _ => false,
        });
        varies.iter_mut().for_each(|varies| *varies = !*varies);
        varies
    }

    /// What an element leaves for the next: the states' next values, and all of its updates.
    pub fn handed_on(&self) -> impl Iterator<Item = Value> {
        let updates = self.updates().flat_map(|(_, position, value)| [position, value]);
        self.states.iter().map(|state| state.next).chain(updates)
    }

    /// For each value, its stage. A fold's body can run no earlier than the stage of its results.
    pub fn stages(&self) -> Vec<Stage> {
        let follows = self.depending_on(|node| matches!(node, Node::State(_) | Node::Recall(..)));
        let precedes = self.needed_by(self.handed_on().chain(self.recalls()));
        let stage = |value: Value| match (follows[value.index()], precedes[value.index()]) {
            (false, _) => Stage::Before,
            (true, false) if !matches!(self.node(value), Node::State(_)) => Stage::After,
            (true, _) => Stage::Cycle,
        };
        self.values().map(stage).collect()
    }

    /// For each live value, the innermost fold whose body it is in.
    pub fn enclosing_folds(&self) -> Vec<Option<FoldId>> {
        // An inner fold ends before the fold around it.
        let ends = self.fold_ends();
        let end = |fold: &FoldId| ends[fold.index()].unwrap_or(Value(u32::MAX));
        open_folds(self).into_iter().map(|open| open.into_iter().min_by_key(end)).collect()
    }

    /// For each fold, the first of its [`Node::Folded`].
    pub(crate) fn fold_ends(&self) -> Vec<Option<Value>> {
        let mut ends = vec![None; self.folds.len()];
        for value in self.values().rev() {
            if let Node::Folded(fold, _) = self.node(value) {
                ends[fold.index()] = Some(value);
            }
        }
        ends
    }
}

/// For each value, the folds on whose round it depends.
pub(crate) fn open_folds(kernel: &Kernel) -> Vec<Vec<FoldId>> {
    let mut open: Vec<Vec<FoldId>> = Vec::with_capacity(kernel.instructions.len());
    for value in kernel.values() {
        let mut folds = Vec::new();
        kernel.for_each_operand(value, |operand| folds.extend(&open[operand.index()]));
        match kernel.node(value) {
            Node::Counter(fold) | Node::Carried(fold, _) => folds.push(*fold),
            Node::Load(_, address) => folds.extend(address.steps.iter().map(|&(fold, _)| fold)),
            Node::Folded(fold, _) => folds.retain(|other| other != fold),
            _ => {}
        }
        folds.sort_unstable();
        folds.dedup();
        open.push(folds);
    }
    open
}

/// Where the paths from two nodes of a tree meet, if parents are greater than their children.
pub(crate) fn common_ancestor<T: Copy + Ord>(mut a: T, mut b: T, parent: impl Fn(T) -> T) -> T {
    while a != b {
        (a, b) = (parent(a.min(b)), a.max(b));
    }
    a
}
