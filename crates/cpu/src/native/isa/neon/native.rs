//! The opcodes of vector instructions, and the macros that write them down.

use crate::native::machine::code::Code;
use crate::native::machine::instruction::{Class, Instruction, Opcode, Register};
use dynasmrt::VecAssembler;
use dynasmrt::aarch64::Aarch64Relocation;
use std::hash::{Hash, Hasher};

pub type Assembler = VecAssembler<Aarch64Relocation>;

/// An instruction whose operands are called `d`, `n`, `m` and `i`: the output, the inputs that are
/// not overwritten or the address, and the immediate.
#[derive(Clone, Copy, Debug)]
pub struct Native {
    pub text: &'static str,
    pub encode: fn(&mut Assembler, [u8; 3], u32),
    pub destructive: bool,
}

/// The [`Native`] of a line of assembly. Its operands' names come first, since macros are hygienic.
macro_rules! native {
    ($d:tt $n:tt $m:tt $i:tt: $($line:tt)*) => {
        Native {
            text: stringify!($($line)*),
            encode: |assembler, [$d, $n, $m], $i| dynasmrt::dynasm!(assembler; .arch aarch64; $($line)*),
            destructive: false,
        }
    };
}

/// An instruction for each of some arrangements, the same for all its operands.
macro_rules! arranged {
    (unary $name:ident: $($lanes:ident)*) => {
        [$(native!(d n _ _: $name V(d).$lanes, V(n).$lanes)),*]
    };
    (binary $name:ident: $($lanes:ident)*) => {
        [$(native!(d n m _: $name V(d).$lanes, V(n).$lanes, V(m).$lanes)),*]
    };
    (shift $name:ident: $($lanes:ident)*) => {
        [$(native!(d n _ i: $name V(d).$lanes, V(n).$lanes, i)),*]
    };
    (resizing $name:ident: $($to:ident $from:ident),*) => {
        [$(native!(d n _ _: $name V(d).$to, V(n).$from)),*]
    };
    (long $name:ident: $($to:ident $from:ident),*) => {
        [$(native!(d n m _: $name V(d).$to, V(n).$from, V(m).$from)),*]
    };
}

pub(super) use {arranged, native};

use dynasmrt::DynasmApi;

/// The selects, by which of `clear`, `set` and `mask` they overwrite.
pub const SELECTS: [Native; 3] = [
    native!(d n m _: bit V(d).B16, V(n).B16, V(m).B16).overwriting(),
    native!(d n m _: bif V(d).B16, V(n).B16, V(m).B16).overwriting(),
    native!(d n m _: bsl V(d).B16, V(n).B16, V(m).B16).overwriting(),
];

impl PartialEq for Native {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Native {}

impl Hash for Native {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Native {
    pub const fn overwriting(self) -> Self {
        Self { destructive: true, ..self }
    }

    pub fn is_destructive(self) -> bool {
        self.destructive
    }

    pub fn foldable_bytes(self) -> Option<usize> {
        None
    }

    /// The opcode that computes the same when two inputs are exchanged, the lower given first.
    pub fn exchanged(self, first: usize, second: usize, _count: usize) -> Option<Self> {
        (self == SELECTS[0] && first == 0).then(|| SELECTS[second])
    }
}

impl Code {
    pub(super) fn op(&mut self, native: Native, inputs: &[Register]) -> Register {
        self.op_with(native, inputs, 0)
    }

    pub(super) fn op_with(
        &mut self,
        native: Native,
        inputs: &[Register],
        immediate: u32,
    ) -> Register {
        self.emit(
            Class::Vector,
            Instruction::new(Opcode::Native(native), inputs).with_immediate(immediate.into()),
        )
    }
}
