//! What a call of a kernel touches, and when it is refused.

use crate::*;

/// Why a call gave no results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum CallError {
    #[error("the arguments differ in number or type from those that the kernel declares")]
    Arguments,
    #[error("the kernel would read outside input {}", .0.0)]
    Input(InputId),
    #[error("the kernel would write outside output {}", .0.0)]
    Output(OutputId),
    /// One of [`Kernel::faults`] held.
    #[error("fault {fault} occurred at element {index}")]
    Fault { index: usize, fault: usize },
}

/// The positions from `first` to `last`, both included. They may lie outside any array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Extent {
    pub first: i128,
    pub last: i128,
}

impl Extent {
    /// Whether an array of `len` elements has all of the positions.
    #[inline]
    pub fn is_within(self, len: usize) -> bool {
        self.first >= 0 && self.last < len as i128
    }

    /// The least extent that holds both.
    pub fn union(self, other: Extent) -> Extent {
        Extent { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

impl Quantity {
    /// Its value in a call, given the values of `I64` parameters.
    #[inline]
    pub fn evaluate(self, parameter: impl Fn(ParameterId) -> i64) -> i64 {
        match self {
            Quantity::Const(number) => number,
            Quantity::Parameter(id) => parameter(id),
        }
    }
}

impl Address {
    /// The positions that a call of `length` elements touches here, if it touches any.
    #[inline]
    pub fn extent(
        &self,
        folds: &[Fold],
        length: usize,
        parameter: impl Fn(ParameterId) -> i64,
    ) -> Option<Extent> {
        let start = i128::from(self.offset) + i128::from(self.base.map_or(0, &parameter));
        let mut extent = Extent { first: start, last: start };
        let mut sweep = |count: i128, step: i64| {
            let end = if step < 0 { &mut extent.first } else { &mut extent.last };
            *end = end.saturating_add((count - 1) * i128::from(step));
            (count > 0).then_some(())
        };
        sweep(length as i128, self.stride)?;
        for &(fold, step) in &self.steps {
            sweep(
                folds[fold.index()].rounds.evaluate(&parameter).into(),
                step.evaluate(&parameter),
            )?;
        }
        Some(extent)
    }
}

impl Kernel {
    /// Every load.
    pub fn loads(&self) -> impl Iterator<Item = (InputId, &Address)> {
        self.instructions.iter().filter_map(|instruction| match &instruction.node {
            Node::Load(input, address) => Some((*input, address)),
            _ => None,
        })
    }

    /// Every store, and for every scatter the store that needs the same room.
    pub fn writes(&self) -> impl Iterator<Item = (OutputId, &Address)> {
        let scatters = self.scatters.iter().map(|scatter| (scatter.output, scatter.place.room()));
        self.stores.iter().map(|store| (store.output, &store.address)).chain(scatters)
    }

    /// Whether an input is gathered from, so that any of its elements may be read.
    pub fn gathers(&self, input: InputId) -> bool {
        self.instructions.iter().any(|i| matches!(i.node, Node::Gather(from, _) if from == input))
    }

    /// The positions of an input that a call loads, gathers aside.
    pub fn input_extent(
        &self,
        input: InputId,
        length: usize,
        parameters: &[Scalar],
    ) -> Option<Extent> {
        let loads = self.loads().filter(|&(from, _)| from == input);
        self.extent(loads.map(|(_, address)| address), length, parameters)
    }

    /// The positions of an output that a call needs it to have.
    pub fn output_extent(
        &self,
        output: OutputId,
        length: usize,
        parameters: &[Scalar],
    ) -> Option<Extent> {
        let writes = self.writes().filter(|&(to, _)| to == output);
        self.extent(writes.map(|(_, address)| address), length, parameters)
    }

    fn extent<'a>(
        &self,
        addresses: impl Iterator<Item = &'a Address>,
        length: usize,
        parameters: &[Scalar],
    ) -> Option<Extent> {
        let parameter = |id: ParameterId| parameters[id.index()].to_i64();
        addresses
            .filter_map(|address| address.extent(&self.folds, length, parameter))
            .reduce(Extent::union)
    }

    /// Whether an output and an input may start at one address: their elements have one size, and
    /// no element of the loop reads a place that another writes.
    pub fn may_alias(&self, output: OutputId, input: InputId) -> bool {
        let apart = |load: &Address, store: &Address| {
            let distance = i128::from(load.offset) - i128::from(store.offset);
            (load.stride, load.base) == (store.stride, store.base)
                && load.steps.is_empty()
                && distance
                    .checked_rem(load.stride.into())
                    .is_some_and(|rest| rest != 0 || distance == 0)
        };
        let stores = || self.stores.iter().filter(|store| store.output == output);
        self.outputs[output.index()].bytes() == self.inputs[input.index()].bytes()
            && !self.gathers(input)
            && self.scatters.is_empty()
            && (self.loads().filter(|&(from, _)| from == input))
                .all(|(_, load)| stores().all(|store| apart(load, &store.address)))
    }

    /// Checks the arguments' types, and that every load and store is within its array.
    pub fn check_call(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[Slice],
        outputs: &[SliceMut],
    ) -> Result<(), CallError> {
        if !(parameters.iter().map(|scalar| scalar.ty()).eq(self.parameters.iter().copied())
            && inputs.iter().map(Slice::ty).eq(self.inputs.iter().copied())
            && outputs.iter().map(SliceMut::ty).eq(self.outputs.iter().copied()))
        {
            return Err(CallError::Arguments);
        }
        let outside = |address, len| {
            let extent = self.extent([address].into_iter(), length, parameters);
            extent.is_some_and(|extent| !extent.is_within(len))
        };
        if let Some((input, _)) =
            self.loads().find(|(input, at)| outside(*at, inputs[input.index()].len()))
        {
            return Err(CallError::Input(input));
        }
        let write = self.writes().find(|(output, at)| outside(*at, outputs[output.index()].len()));
        write.map_or(Ok(()), |(output, _)| Err(CallError::Output(output)))
    }
}
