//! All that lowering knows of the library: its loop primitives.

use kikori_core::{ArrayOp, Body, GlobalId, ModuleId, Primitive, Program};

const MODULE: &str = "Kikori.Internal.Vector.Loop";
const GIVEN: &str = "Kikori.Internal.Given";

/// The most elements in an array or rounds in a loop, here and in that module.
pub const LONGEST: i64 = 1 << 44;

/// The message for a length past [`LONGEST`].
pub fn too_long() -> String {
    format!("a vector would have more than {LONGEST} elements")
}

/// A function of the library's module of loops, or `given`. The library documents each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    Generate,
    Scan,
    Fold,
    LazyFold,
    Sum,
    Product,
    Pack,
    Update,
    Search,
    Given,
    Sequential,
}

impl LoopKind {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "generateLoop" => Self::Generate,
            "scanLoop" => Self::Scan,
            "foldLoop" => Self::Fold,
            "lazyFoldLoop" => Self::LazyFold,
            "sumLoop" => Self::Sum,
            "productLoop" => Self::Product,
            "packLoop" => Self::Pack,
            "updateLoop" => Self::Update,
            "searchLoop" => Self::Search,
            "given" => Self::Given,
            "sequentially" => Self::Sequential,
            _ => return None,
        })
    }

    /// The number of its arguments, dictionaries included.
    pub fn arity(self) -> usize {
        match self {
            Self::Search | Self::Sequential => 2,
            Self::Generate | Self::LazyFold | Self::Sum | Self::Product => 3,
            Self::Pack | Self::Given => 3,
            Self::Scan | Self::Fold => 4,
            Self::Update => 5,
        }
    }
}

/// The globals that lowering recognises or writes calls of.
#[derive(Clone, Copy)]
pub struct Known {
    pub module: ModuleId,
    given: ModuleId,
    pub coerce: GlobalId,
    pub slice: GlobalId,
    pub speculate: GlobalId,
}

impl Known {
    /// Finds them in a program that holds the library.
    pub fn find(program: &Program) -> Self {
        let primitive = |wanted| {
            let is_it = |body: &Body| matches!(body, Body::Primitive(found) if *found == wanted);
            let found = program.globals.iter().position(|global| is_it(&global.body));
            GlobalId(found.expect("the library declares every primitive") as u32)
        };
        let module = |name| {
            let found = program.modules.iter().position(|module| &*module.name == name);
            ModuleId(found.expect("the library has this module") as u32)
        };
        Self {
            module: module(MODULE),
            given: module(GIVEN),
            slice: primitive(Primitive::Array(ArrayOp::Slice)),
            coerce: primitive(Primitive::Coerce),
            speculate: primitive(Primitive::Speculate),
        }
    }

    /// Which loop a global is, if it is one.
    pub fn loop_kind(&self, program: &Program, id: GlobalId) -> Option<LoopKind> {
        let global = &program[id];
        let is_ours = global.module == self.module || global.module == self.given;
        if is_ours { LoopKind::named(&global.name) } else { None }
    }
}
