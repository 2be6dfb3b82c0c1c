//! Running a kernel in sections, each of which sees only a window of each array.
//!
//! Streams do this to bound their memory, and devices for arrays that are past their limits.

use crate::usage::tiles;
use kikori_kernel::reduce::Tree;
use kikori_kernel::*;
use std::ops::Range;

/// A kernel rewritten so that a call can start at any index, with arrays that start anywhere.
pub(crate) struct Sectioned {
    /// It has the original's parameters first. An input that was read at several strides is now
    /// several, since each has its own window.
    pub kernel: Kernel,
    /// For each input, the original.
    pub sources: Vec<InputId>,
    /// For each output, whether a section writes all of its window.
    pub dense: Vec<bool>,
    /// The type of the parameter that holds a section's first index, if the kernel uses the index.
    origin: Option<Type>,
    bases: Vec<Base>,
}

/// Addresses that move together, and share one new base parameter.
#[derive(Clone, Copy, PartialEq)]
struct Base {
    /// Inputs are counted first, then outputs.
    array: usize,
    stride: i64,
    original: Option<ParameterId>,
    /// What was taken from large offsets, so that positions in a window stay small.
    offset: i64,
}

impl Sectioned {
    /// `index` is an integer type that holds every index of the whole loop.
    pub fn new(original: &Kernel, index: Type) -> Self {
        let mut kernel = original.clone();
        // The parameter that starts a scan may have other uses, which must not see its state.
        for state in &mut kernel.states {
            kernel.parameters.push(kernel.parameters[state.initial.index()]);
            state.initial = ParameterId(kernel.parameters.len() as u32 - 1);
        }
        let origin = kernel.instructions.iter().any(|i| i.node == Node::Index).then_some(index);
        if origin.is_some() {
            shift_index(&mut kernel, index);
        }
        let mut views = Vec::new();
        for instruction in &mut kernel.instructions {
            match &mut instruction.node {
                Node::Load(input, address) => {
                    *input = InputId(intern(&mut views, (*input, Some(address.stride))));
                }
                Node::Gather(input, _) => *input = InputId(intern(&mut views, (*input, None))),
                _ => {}
            }
        }
        let sources: Vec<_> = views.into_iter().map(|(source, _)| source).collect();
        kernel.inputs = sources.iter().map(|source| original.inputs[source.index()]).collect();

        let (mut bases, first) = (Vec::new(), kernel.parameters.len() as u32);
        let mut rebase = |array, address: &mut Address| {
            let offset = address.offset - address.offset % (1 << 16);
            address.offset -= offset;
            let base = Base { array, stride: address.stride, original: address.base, offset };
            address.base = Some(ParameterId(first + intern(&mut bases, base)));
        };
        for instruction in &mut kernel.instructions {
            if let Node::Load(input, address) = &mut instruction.node {
                rebase(input.index(), address);
            }
        }
        for store in &mut kernel.stores {
            rebase(sources.len() + store.output.index(), &mut store.address);
        }
        kernel.parameters.extend(bases.iter().map(|_| Type::I64));
        let dense =
            (0..kernel.outputs.len() as u32).map(|k| tiles(original, OutputId(k))).collect();
        Self { kernel, sources, dense, origin, bases }
    }

    /// The parameters for the section from `start` on, given the position at which the window of
    /// each input, then each output, begins.
    pub fn parameters(
        &self,
        whole: &Whole,
        start: usize,
        begin: impl Fn(usize) -> usize,
    ) -> Vec<Scalar> {
        let origin = self.origin.map(|ty| Scalar::from_i128(ty, start as i128));
        let bases = self.bases.iter().map(|base| {
            let original = base.original.map_or(0, |id| whole.parameters[id.index()].to_i128());
            let position =
                original + i128::from(base.offset) + i128::from(base.stride) * start as i128;
            Scalar::from_i128(Type::I64, position - begin(base.array) as i128)
        });
        whole.parameters.iter().chain(&whole.states).copied().chain(origin).chain(bases).collect()
    }

    /// The positions that some elements of a loop touch in each input, then in each output. The
    /// whole loop must be within its arrays; `len` gives the length of an original input.
    pub fn windows(
        &self,
        whole: &Whole,
        elements: Range<usize>,
        len: impl Fn(InputId) -> usize,
    ) -> Vec<Range<usize>> {
        let (kernel, parameters) = (&self.kernel, self.parameters(whole, elements.start, |_| 0));
        let range =
            |extent: Option<Extent>| extent.map_or(0..0, |e| e.first as usize..e.last as usize + 1);
        let inputs = (0..).map(InputId).zip(&self.sources).map(|(input, &source)| {
            if kernel.gathers(input) {
                0..len(source)
            } else {
                range(kernel.input_extent(input, elements.len(), &parameters))
            }
        });
        let outputs = (0..kernel.outputs.len() as u32).map(|output| {
            range(kernel.output_extent(OutputId(output), elements.len(), &parameters))
        });
        inputs.chain(outputs).collect()
    }
}

fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> u32 {
    let position = list.iter().position(|other| *other == item).unwrap_or(list.len());
    if position == list.len() {
        list.push(item);
    }
    position as u32
}

/// Adds a new parameter to the index.
fn shift_index(kernel: &mut Kernel, ty: Type) {
    let origin = Node::Parameter(ParameterId(kernel.parameters.len() as u32));
    kernel.parameters.push(ty);
    let prefix = [origin, Node::Index, Node::Op(Op::Binary(Binary::Add, Value(0), Value(1)))];
    let moved = |value: Value| Value(value.0 + 3);
    for instruction in &mut kernel.instructions {
        match &mut instruction.node {
            Node::Op(op) => *op = op.map_operands(moved),
            Node::Gather(_, position) => *position = moved(*position),
            node @ Node::Index => *node = Node::Op(Op::Convert(Value(2))),
            _ => {}
        }
    }
    kernel.instructions.splice(0..0, prefix.map(|node| Instruction { ty, node }));
    let carried = kernel.folds.iter_mut().flat_map(|fold| &mut fold.carried);
    (carried.flat_map(|carried| [&mut carried.initial, &mut carried.next]))
        .chain(kernel.stores.iter_mut().map(|store| &mut store.value))
        .chain(kernel.reductions.iter_mut().map(|reduction| &mut reduction.value))
        .chain(kernel.states.iter_mut().map(|state| &mut state.next))
        .chain(&mut kernel.faults)
        .for_each(|value| *value = moved(*value));
}

/// The scalars of a loop that runs in sections. If all sections but the last have one power-of-two
/// length, of at least a reduction's block, the results have the bits of a single call.
pub(crate) struct Whole {
    parameters: Vec<Scalar>,
    trees: Vec<Tree>,
    states: Vec<Scalar>,
}

impl Whole {
    /// Starts a call of the original kernel.
    pub fn new(kernel: &Kernel, parameters: Vec<Scalar>, denormals: Denormals) -> Self {
        let tree = |r: &Reduction| Tree::new(r.combine, kernel.ty(r.value), denormals);
        let states = kernel.states.iter().map(|state| parameters[state.initial.index()]).collect();
        Self { parameters, trees: kernel.reductions.iter().map(tree).collect(), states }
    }

    /// Takes the results of the next section.
    pub fn push(&mut self, results: &[Scalar]) {
        self.trees.iter_mut().zip(results).for_each(|(tree, &total)| tree.push(total));
        self.states.copy_from_slice(&results[self.trees.len()..]);
    }

    /// The reductions, then the states.
    pub fn results(&self) -> Vec<Scalar> {
        self.trees.iter().map(Tree::total).chain(self.states.iter().copied()).collect()
    }
}
