//! The kernel: one loop over an index, as a graph of values with no branches.

use crate::{Op, Scalar, Type, Value};
use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u32);

        impl $name {
            /// Its position, for indexing.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// A position in [`Kernel::parameters`].
    ParameterId,
    /// A position in [`Kernel::inputs`].
    InputId,
    /// A position in [`Kernel::outputs`].
    OutputId,
    /// A position in [`Kernel::states`].
    StateId,
    /// A position in [`Kernel::folds`].
    FoldId,
}

/// What is done for each index `i` below a length that the caller gives.
///
/// An element's loads come before its stores and scatters. The scalar results of a call are the reductions,
/// then the final states.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Kernel {
    /// For people: listings, debuggers and profilers. It may be any text.
    pub name: String,
    /// The scalars that the caller gives.
    pub parameters: Vec<Type>,
    /// The element types of the arrays that are read.
    pub inputs: Vec<Type>,
    /// The element types of the arrays that are written.
    pub outputs: Vec<Type>,
    /// Instruction `n` defines `Value(n)` from earlier values.
    pub instructions: Vec<Instruction>,
    /// What is written. No two elements write one place.
    pub stores: Vec<Store>,
    /// What is written to places that depend on the data. An output with one has no other write.
    pub scatters: Vec<Scatter>,
    /// What is accumulated over all elements.
    pub reductions: Vec<Reduction>,
    /// What each element hands to the next.
    pub states: Vec<State>,
    /// The inner loops.
    pub folds: Vec<Fold>,
    /// `Bool` values that must not hold. A call reports the lowest index at which one does, and
    /// the first that does there; its outputs and results are then unspecified.
    pub faults: Vec<Value>,
}

/// The definition of one value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Instruction {
    /// The value's type.
    pub ty: Type,
    /// Where it comes from.
    pub node: Node,
}

/// Where a value comes from.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Node {
    /// An operation on earlier values.
    Op(Op),
    /// A scalar that the caller gives.
    Parameter(ParameterId),
    /// The index `i`, converted to the instruction's integer type.
    Index,
    /// An element of an input. A call is refused unless every load is within its array.
    Load(InputId, Address),
    /// The element of an input at an integer position; outside the array it is 0, and reads nothing.
    Gather(InputId, Value),
    /// An element of an output that is scattered [`Place::At`] positions, as the elements before
    /// left it. The position is read as a scatter's is. It is in no fold.
    Recall(OutputId, Value),
    /// A state, as the element before left it.
    State(StateId),
    /// The number of rounds that a fold has finished, converted to the instruction's integer type.
    Counter(FoldId),
    /// One of a fold's [`Fold::carried`], at the start of a round.
    Carried(FoldId, u32),
    /// One of a fold's [`Fold::carried`], after the last round. It follows all of the fold's values.
    Folded(FoldId, u32),
}

/// A whole number that is known when a call starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantity {
    /// A constant.
    Const(i64),
    /// An `I64` parameter.
    Parameter(ParameterId),
}

/// The element at `stride * i + base + offset`, plus a step for each round of the enclosing folds.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    /// Any sign; 0 reads one element into every lane.
    pub stride: i64,
    /// Addresses that differ only in `offset` are known to be neighbours.
    pub base: Option<ParameterId>,
    /// The constant part.
    pub offset: i64,
    /// How far each round of a fold moves the address. Stores have none.
    pub steps: Vec<(FoldId, Quantity)>,
}

impl Address {
    /// The element at `i`.
    pub const ELEMENT: Address = Address { stride: 1, base: None, offset: 0, steps: Vec::new() };

    /// The element at `stride * i + offset`.
    pub const fn strided(stride: i64, offset: i64) -> Address {
        Address { stride, base: None, offset, steps: Vec::new() }
    }
}

/// A write to an output.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Store {
    /// The array.
    pub output: OutputId,
    /// The place in it.
    pub address: Address,
    /// What is written.
    pub value: Value,
}

/// A write that each element makes in its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scatter {
    /// The array.
    pub output: OutputId,
    /// The place in it.
    pub place: Place,
    /// What is written.
    pub value: Value,
}

/// Where a [`Scatter`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Place {
    /// At an `I64` position, or at the last if that is outside the array, which is not empty.
    At(Value),
    /// Where a `Bool` holds, after what the elements before have written. The array has room for
    /// every element, and what is left of that room is unspecified.
    Next(Value),
}

impl Place {
    /// The position or the condition.
    pub fn operand(self) -> Value {
        let (Place::At(value) | Place::Next(value)) = self;
        value
    }

    /// Where a store would need as much of the array as this does.
    pub fn room(self) -> &'static Address {
        static ROOMS: [Address; 2] = [Address::strided(0, 0), Address::ELEMENT];
        &ROOMS[usize::from(matches!(self, Place::Next(_)))]
    }
}

/// A value combined over all elements, starting from the operation's identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Reduction {
    /// How two values combine.
    pub combine: Combine,
    /// Each element's share.
    pub value: Value,
}

/// The operations of reductions. The result never depends on vector width or thread count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Combine {
    /// Floats add in one fixed tree.
    Add,
    /// Floats multiply in the same tree.
    Mul,
    /// For floats, IEEE 754's `minimum`: a NaN wins, and -0 is below +0.
    Min,
    /// For floats, IEEE 754's `maximum`.
    Max,
    /// On integers and `Bool`.
    And,
    /// On integers and `Bool`.
    Or,
    /// On integers and `Bool`.
    Xor,
}

/// The state of a scan. Giving a call's final state to the next as `initial` continues the scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct State {
    /// What the first element sees.
    pub initial: ParameterId,
    /// What an element leaves for the next.
    pub next: Value,
}

/// A counted loop inside an element, as long for every element.
///
/// Its body is the values that depend on its [`Node::Counter`] or [`Node::Carried`], or on an
/// address that steps with it, other than through its [`Node::Folded`]. Folds may nest. None of
/// the [`Kernel::roots`] is a value of a body.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fold {
    /// The number of rounds; none if it is negative.
    pub rounds: Quantity,
    /// What each round hands to the next.
    pub carried: Vec<Carried>,
}

/// One variable of a [`Fold`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Carried {
    /// What the first round sees. It is outside the body.
    pub initial: Value,
    /// What a round leaves for the next.
    pub next: Value,
}

impl Kernel {
    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.instructions[value.index()].ty
    }

    /// Where a value comes from.
    #[inline]
    pub fn node(&self, value: Value) -> &Node {
        &self.instructions[value.index()].node
    }

    /// The value, if it is a constant.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Scalar> {
        match self.node(value) {
            Node::Op(Op::Const(scalar)) => Some(*scalar),
            _ => None,
        }
    }

    /// Every value, in the order of definition.
    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        (0..self.instructions.len() as u32).map(Value)
    }

    /// The values that an element is run for: those of writes, reductions, states and faults.
    pub fn roots(&self) -> impl Iterator<Item = Value> {
        (self.stores.iter().map(|store| store.value))
            .chain(self.scatters.iter().flat_map(|it| [it.place.operand(), it.value]))
            .chain(self.recalls())
            .chain(self.reductions.iter().map(|reduction| reduction.value))
            .chain(self.states.iter().map(|state| state.next))
            .chain(self.faults.iter().copied())
    }

    /// Every [`Node::Recall`]. Each must be made in its element's turn, so none is ever skipped.
    pub fn recalls(&self) -> impl Iterator<Item = Value> {
        let candidates = self.values().take_while(|_| !self.scatters.is_empty());
        candidates.filter(|&value| matches!(self.node(value), Node::Recall(..)))
    }

    /// The scatters that are [`Place::At`] a position: each one's output, position and value.
    pub fn updates(&self) -> impl Iterator<Item = (OutputId, Value, Value)> {
        self.scatters.iter().filter_map(|&Scatter { output, place, value }| match place {
            Place::At(position) => Some((output, position, value)),
            Place::Next(_) => None,
        })
    }

    /// Whether some of its work is done one element at a time: see [`Kernel::stages`].
    #[inline]
    pub fn has_cycle(&self) -> bool {
        !self.states.is_empty() || self.updates().next().is_some()
    }

    /// Visits the earlier values that one is computed from. For [`Node::Folded`] they are the
    /// initial and next values of all that its fold carries.
    pub fn for_each_operand(&self, value: Value, mut f: impl FnMut(Value)) {
        match *self.node(value) {
            Node::Op(op) => op.for_each_operand(f),
            Node::Gather(_, position) | Node::Recall(_, position) => f(position),
            Node::Folded(fold, _) => {
                for carried in &self.folds[fold.index()].carried {
                    f(carried.initial);
                    f(carried.next);
                }
            }
            _ => {}
        }
    }

    /// The types of a call's scalar results: the reductions, then the final states.
    pub fn result_types(&self) -> impl Iterator<Item = Type> {
        (self.reductions.iter().map(|reduction| reduction.value))
            .chain(self.states.iter().map(|state| state.next))
            .map(|value| self.ty(value))
    }
}
