//! Where a routine finds its arguments.

use kikori_kernel::{Address, InputId, Kernel, Node, OutputId};
use std::collections::BTreeSet;

/// The byte offsets of a kernel's arguments in a record that the caller keeps, so that machine code
/// can read a foreign structure as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Layout {
    /// Each parameter, in as many bytes as its type has.
    pub parameters: Vec<u32>,
    /// The address of each input's element 0.
    pub inputs: Vec<u32>,
    /// The address of each output's element 0.
    pub outputs: Vec<u32>,
    /// The length of each input, which only gathers read. If the kernel has
    /// [updates](Kernel::updates), that of each output follows.
    pub lengths: Vec<TableLength>,
}

/// The length of an input that is gathered from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TableLength {
    /// A `usize` at this offset.
    At(u32),
    /// The caller promises that every position is within the array. Nothing is read but the
    /// elements from the first of the array to the last that is gathered.
    Unchecked,
}

impl Layout {
    /// A record of `u64`s: the parameters' bits, the inputs' addresses, the outputs' addresses, and
    /// the lengths of both.
    pub fn words(kernel: &Kernel) -> Self {
        let arrays = kernel.inputs.len() + kernel.outputs.len();
        let mut offsets = (0..).step_by(size_of::<u64>());
        let mut take = |count| offsets.by_ref().take(count).collect::<Vec<u32>>();
        Self {
            parameters: take(kernel.parameters.len()),
            inputs: take(kernel.inputs.len()),
            outputs: take(kernel.outputs.len()),
            lengths: take(arrays).into_iter().map(TableLength::At).collect(),
        }
    }

    pub(crate) fn fits(&self, kernel: &Kernel) -> bool {
        let (inputs, outputs) = (kernel.inputs.len(), kernel.outputs.len());
        [self.parameters.len(), self.inputs.len(), self.outputs.len()]
            == [kernel.parameters.len(), inputs, outputs]
            && self.lengths.len() >= inputs + kernel.updates().next().map_or(0, |_| outputs)
    }

    pub(crate) fn length(&self, input: InputId) -> TableLength {
        self.lengths[input.index()]
    }

    /// The offsets of the lengths that a kernel's gathers read.
    pub(crate) fn table_lengths(&self, kernel: &Kernel) -> Vec<u32> {
        let gathered = kernel.instructions.iter().filter_map(|it| match it.node {
            Node::Gather(input, _) => Some(self.length(input)),
            _ => None,
        });
        let offset =
            |length| if let TableLength::At(offset) = length { Some(offset) } else { None };
        gathered.filter_map(offset).collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub(crate) fn output_length(&self, output: OutputId) -> TableLength {
        self.lengths[self.inputs.len() + output.index()]
    }
}

/// Each load and store, with its array's position among the inputs, then the outputs.
pub fn accesses(kernel: &Kernel) -> impl Iterator<Item = (usize, &Address)> {
    let stores = kernel.writes().map(|(output, at)| (kernel.inputs.len() + output.index(), at));
    kernel.loads().map(|(input, address)| (input.index(), address)).chain(stores)
}
