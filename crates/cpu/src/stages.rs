//! A kernel's schedule, with each element's work divided around the scan.

use kikori_kernel::{FoldId, Item, Kernel, Node, Stage, Value};

/// The lists of items that a back end runs, in order.
///
/// Back ends define every [`Node::State`] when a round of the cycle starts, and every
/// [`Node::Folded`] when its fold ends, and pass over the items for those.
pub struct Stages {
    /// Once a call.
    pub uniform: Vec<Item>,
    /// In vectors. Without a scan, this is all.
    pub before: Vec<Item>,
    /// One element at a time.
    pub cycle: Vec<Item>,
    /// In vectors again.
    pub after: Vec<Item>,
}

impl Stages {
    pub fn new(kernel: &Kernel) -> Self {
        let schedule = kernel.schedule();
        let mut all = Self {
            uniform: schedule.uniform,
            before: schedule.element,
            cycle: vec![],
            after: vec![],
        };
        if !kernel.has_cycle() {
            return all;
        }
        let stages = kernel.stages();
        for item in std::mem::take(&mut all.before) {
            let stage = match item {
                Item::Value(value) | Item::Rare { select: value, .. } => {
                    Some(stages[value.index()])
                }
                Item::Fold { fold, .. } => {
                    results_of(kernel, fold).map(|(value, _)| stages[value.index()]).min()
                }
            };
            match stage {
                Some(Stage::Cycle) => all.cycle.push(item),
                Some(Stage::After) => all.after.push(item),
                _ => all.before.push(item),
            }
        }
        all
    }
}

/// The values that are a fold's results, each with the position of its variable.
pub fn results_of(kernel: &Kernel, fold: FoldId) -> impl Iterator<Item = (Value, usize)> {
    kernel.values().filter_map(move |value| match *kernel.node(value) {
        Node::Folded(of, position) if of == fold => Some((value, position as usize)),
        _ => None,
    })
}

/// The values that are states, each with the state's position.
pub fn states_of(kernel: &Kernel) -> impl Iterator<Item = (Value, usize)> {
    kernel.values().filter_map(|value| match *kernel.node(value) {
        Node::State(state) => Some((value, state.index())),
        _ => None,
    })
}
