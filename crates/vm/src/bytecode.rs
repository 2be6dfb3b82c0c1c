//! The instructions of the register machine, as the compiler writes them and applets store them.
//!
//! An instruction that needs the value of an operand evaluates it in place and starts again, and one
//! that finds no room collects garbage and starts again. So each knows which registers are live.

use crate::{immediate::Immediate, register_set::RegisterSet};
use kikori_core::{GlobalId, Literal, Name, Primitive, Type};
use kikori_diagnostic::Span;
use kikori_kernel::{Plan, Type as Lane};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use std::sync::Arc;

/// The most arguments in one call. A function of more takes them in several steps.
pub(crate) const MOST_ARGUMENTS: usize = 32;
/// The most registers in a frame, and the most fields in an object.
pub(crate) const MOST_REGISTERS: usize = 30_000;

/// A word of a frame. A function starts with its arguments, itself, and what it captured; a thunk
/// with what it captured.
pub(crate) type Register = u32;
pub(crate) type Registers = SmallVec<[Register; 4]>;

/// The code of one global, and of the functions and thunks inside it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub instructions: Vec<Instruction>,
    /// Where the global itself starts.
    pub entry: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Instruction {
    pub opcode: Opcode,
    pub payload: Payload,
    /// Where it may go other than on: positions in the unit.
    pub targets: SmallVec<[u32; 2]>,
    /// What it writes, after it has read every operand.
    pub results: Registers,
    pub operands: Registers,
    /// The registers that it or a later instruction reads before writing them. The linker finds
    /// them, so they are not stored.
    #[serde(skip)]
    pub live: RegisterSet,
    pub span: Span,
}

impl Instruction {
    pub fn new(opcode: Opcode, payload: Payload) -> Self {
        let (targets, results, operands, live) = Default::default();
        Self { opcode, payload, targets, results, operands, live, span: Span::NONE }
    }

    /// The size of its frame while it waits.
    pub fn depth(&self) -> usize {
        self.live.end() as usize
    }

    /// Leaves out the arguments of a jump that are in place already.
    pub fn drop_idle_moves(&mut self) {
        if self.opcode == Opcode::Jump {
            let moves = self.results.iter().copied().zip(self.operands.iter().copied());
            (self.results, self.operands) = moves.filter(|(to, from)| to != from).unzip();
        }
    }

    /// The global whose code or value it uses.
    pub fn global(&self) -> Option<GlobalId> {
        match self.payload {
            Payload::Global(global)
            | Payload::Object(_, _, Info::Global(global))
            | Payload::Static(Static::Global(global)) => Some(global),
            _ => None,
        }
    }
}

/// The constant part of an instruction.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Payload {
    None,
    Immediate(Immediate),
    Index(u32),
    /// The code of a global function.
    Global(GlobalId),
    Static(Static),
    /// An object's header: its kind, its arity or the field that it selects, and its tag or code.
    Object(Kind, u8, Info),
    /// What to compute where the opcode's own way does not serve, and a constant last operand.
    Operation(Operation, Option<i64>),
    Service(Service),
}

/// A value that is made once, when it is first used.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Static {
    /// A global that is not a function.
    Global(GlobalId),
    Literal(Box<Literal>),
}

/// The upper half of a header.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Info {
    Tag(u32),
    /// Code at this position in the unit.
    Routine(u32),
    Global(GlobalId),
}

/// What an object is. Each is even, so that a header differs from a forwarding pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[repr(u8)]
pub(crate) enum Kind {
    /// The 64 bits of a number that fits no immediate.
    Wide = 0,
    /// A Rust value: a big integer or an array.
    External = 2,
    Constructor = 4,
    /// Code, and what it captured.
    Function = 6,
    /// A function, then too few arguments.
    Partial = 8,
    /// An `IORef`.
    Reference = 10,
    /// Code, and what it captured: at least one word, for its result. Values are the kinds above.
    Thunk = 12,
    /// A thunk that takes one field of what it captured, which the collector may do for it.
    Selector = 14,
    /// A thunk that has become its one field.
    Indirection = 16,
    /// A thunk under evaluation.
    Blackhole = 18,
    /// A thunk whose evaluation ended in an error.
    Failed = 20,
}

/// A primitive on numbers at known types. An `Integer` has no lane.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Operation {
    pub primitive: Primitive,
    pub operand: Option<Lane>,
    pub result: Option<Lane>,
}

/// Work that the machine asks of the world around it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Service {
    /// With the lane of its first argument, or of a new array's elements.
    Primitive(Primitive, Option<Lane>),
    /// Gives a constructor of the results with tag 0, or the immediate 1 on failure.
    Plan(GlobalId, Arc<Plan>),
    Native(Arc<Import>),
}

impl Service {
    pub fn evaluates(&self, argument: usize) -> bool {
        match self {
            Service::Primitive(primitive, _) => primitive.evaluates(argument),
            Service::Plan(..) | Service::Native(_) => true,
        }
    }
}

/// The declaration of a native procedure.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Import {
    pub name: Name,
    pub parameters: Vec<Type>,
    /// Without `IO`.
    pub result: Type,
}

/// What an instruction does.
///
/// A name that ends in a digit is the linker's form of the name without, for that many registers.
/// One that ends in `Constant` has its last operand in the payload. One that starts with `If` goes
/// on if its test holds, and to its target if not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u16)]
#[rustfmt::skip]
pub(crate) enum Opcode {
    Constant,
    /// Gives a [`Static`].
    Load,
    Evaluate,
    /// Returns the value of its operand.
    Enter,
    /// Returns an operand that is already a value.
    Return,
    ReturnConstant,
    /// Moves all operands to the results at once, and goes to a target or a global's code.
    Jump, Jump0, Jump1, Jump2, Jump3, Jump4,
    /// Calls a global's code.
    Call, Call1, Call2, Call3, Call4,
    /// Applies the first operand to the others.
    Apply, Apply1, Apply2, Apply3,
    TailApply, TailApply1, TailApply2, TailApply3,
    /// Notes its place in the caller's return address, since a tail call follows.
    Mark,

    /// Makes an object of its operands.
    Build, Build0, Build1, Build2, Build3, Build4,
    ReturnBuilt, ReturnBuilt1, ReturnBuilt2,
    /// Sets a field of an object that was just built, to tie a knot.
    Patch,
    /// Gives the fields of one constructor, or goes to its target.
    Match, Match1, Match2, Match3, Match4,
    Field,
    Tag,
    /// Goes to the target at the position of its operand's tag, or else to the last.
    Switch,
    /// Whether the operand's value is a given immediate.
    IfIs,
    /// Whether the operand is already a value, and not an external one. It evaluates nothing.
    IfReady,
    ReadReference, WriteReference,
    Length, Element, SetElement,

    Add, AddConstant, Sub, SubConstant, Mul, MulConstant,
    AddExact, AddExactConstant, SubExact, SubExactConstant, MulExact, MulExactConstant,
    Quot, QuotConstant, Rem, RemConstant, Div, DivConstant, Mod, ModConstant,
    QuotUnsigned, QuotUnsignedConstant, RemUnsigned, RemUnsignedConstant,
    And, AndConstant, Or, OrConstant, Xor, XorConstant,
    Shl, ShlConstant, Shr, ShrConstant, ShrUnsigned, ShrUnsignedConstant,
    Min, MinConstant, Max, MaxConstant,
    /// Replaces a number of high bits by the sign of the rest.
    ExtendConstant,
    Abs,
    IfEqual, IfLess, IfLessConstant, IfAtMost, IfLessUnsigned, IfAtMostUnsigned,

    AddDouble, SubDouble, MulDouble, DivDouble, AddSingle, SubSingle, MulSingle, DivSingle,
    NegFloat, AbsFloat, SqrtFloat, IntegerToDouble, IntegerToSingle, FloatToInteger, FloatToSingle,
    IfEqualFloat, IfLessFloat, IfAtMostFloat,

    /// Any [`Operation`].
    Compute,
    /// Any [`Service`].
    Serve,
    /// Reached only if the program is not well typed.
    Stuck,

    /// The compiler's mark for a target, whose results are the parameters. It is never linked.
    Label,
    /// Stands for a global that is not yet compiled, and then becomes a `Forward` to its code.
    Link, Forward,
    /// The frame that overwrites a thunk with its value.
    Update,
    /// The frame that ends a run.
    Stop,
    /// Stands in for the return address above the frames that the collector need not scan.
    Barrier,
    /// Starts a thunk that was made of an interrupted frame.
    Resume,
    /// Applies any function to the arguments at the start of the frame.
    Adapt,
}

impl Opcode {
    /// Whether the next instruction may follow.
    pub fn goes_on(self) -> bool {
        use Opcode::*;
        !matches!(
            self,
            Enter
                | Return
                | ReturnConstant
                | ReturnBuilt
                | Jump
                | TailApply
                | Switch
                | Stuck
                | Link
                | Update
                | Stop
                | Barrier
                | Resume
                | Adapt
        )
    }
}
