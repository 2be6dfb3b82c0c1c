//! The types that every program has, at fixed ids. They belong to the module `Kikori.Builtin`.
//!
//! An action `IO x` is a newtype of `World -> Done x`. The `World` is only a token: effects happen
//! in the order of the `case` expressions on `Done`. So the optimiser never shares, drops or
//! reorders such a `case`, nor evaluates early what only its alternative needs.

use crate::{
    ConId, Constructor, Field, Module, ModuleId, Notes, Program, Shape, TyCon, TyConId, TyVar, Type,
};
use kikori_kernel::Type as Lane;

/// The module that holds the built-in types.
pub const MODULE: ModuleId = ModuleId(0);

/// The most components in a tuple.
pub const LARGEST_TUPLE: usize = 15;

macro_rules! types {
    ($($constant:ident $name:literal $arity:literal $lane:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($constant,)* }

        $(
            #[doc = concat!("The type `", $name, "`.")]
            pub const $constant: TyConId = TyConId(Position::$constant as u32);
        )*

        const TYPES: &[(&str, usize, Option<Lane>)] = &[$(($name, $arity, $lane),)*];
    };
}

types! {
    FUNCTION "->" 2 None;
    BOOL "Bool" 0 Some(Lane::Bool);
    CHAR "Char" 0 Some(Lane::U32);
    INT "Int" 0 Some(Lane::I64);
    INT8 "Int8" 0 Some(Lane::I8);
    INT16 "Int16" 0 Some(Lane::I16);
    INT32 "Int32" 0 Some(Lane::I32);
    INT64 "Int64" 0 Some(Lane::I64);
    WORD "Word" 0 Some(Lane::U64);
    WORD8 "Word8" 0 Some(Lane::U8);
    WORD16 "Word16" 0 Some(Lane::U16);
    WORD32 "Word32" 0 Some(Lane::U32);
    WORD64 "Word64" 0 Some(Lane::U64);
    FLOAT "Float" 0 Some(Lane::F32);
    DOUBLE "Double" 0 Some(Lane::F64);
    INTEGER "Integer" 0 None;
    ARRAY "Array" 1 None;
    VECTOR "Vector" 1 None;
    IO_REF "IORef" 1 None;
    WORLD "World" 0 None;
    DONE "Done" 1 None;
    IO "IO" 1 None;
    LIST "[]" 1 None;
}

/// `False`.
pub const FALSE: ConId = ConId(0);
/// `True`.
pub const TRUE: ConId = ConId(1);
/// `[]`.
pub const NIL: ConId = ConId(2);
/// `(:)`.
pub const CONS: ConId = ConId(3);
/// The constructor of `data Done x = Done x`.
pub const MAKE_DONE: ConId = ConId(4);
/// The constructor of `newtype IO x = IO (World -> Done x)`.
pub const MAKE_IO: ConId = ConId(5);
/// The constructor of `newtype Vector a = Vector (Array a)`.
pub const MAKE_VECTOR: ConId = ConId(6);
const FIRST_TUPLE: ConId = ConId(7);

/// The tuple type of a size up to [`LARGEST_TUPLE`]; size 0 is `()`.
pub const fn tuple(size: usize) -> TyConId {
    TyConId((TYPES.len() + size) as u32)
}

/// The constructor of [`tuple`].
pub const fn make_tuple(size: usize) -> ConId {
    ConId(FIRST_TUPLE.0 + size as u32)
}

/// The size of a tuple type.
pub fn tuple_size(tycon: TyConId) -> Option<usize> {
    (tycon.0 as usize).checked_sub(TYPES.len()).filter(|&size| size <= LARGEST_TUPLE)
}

/// The lane type that holds a scalar type.
pub fn lane(tycon: TyConId) -> Option<Lane> {
    TYPES.get(tycon.0 as usize)?.2
}

impl Default for Program {
    /// A program with only the built-in types.
    fn default() -> Self {
        let mut program = Program {
            modules: vec![Module { name: "Kikori.Builtin".into(), imports: Vec::new() }],
            tycons: Vec::new(),
            constructors: Vec::new(),
            globals: Vec::new(),
            rules: Vec::new(),
            notes: Notes::default(),
        };
        for &(name, arity, _) in TYPES {
            declare(&mut program, name, arity);
        }
        let parameter = |n| Type::Var(TyVar(n));
        let of_parameter = |tycon| Type::Con(tycon).apply([parameter(0)]);
        let action = Type::function(Type::Con(WORLD), of_parameter(DONE));
        construct(&mut program, BOOL, "False", vec![]);
        construct(&mut program, BOOL, "True", vec![]);
        construct(&mut program, LIST, "[]", vec![]);
        construct(&mut program, LIST, ":", vec![parameter(0), of_parameter(LIST)]);
        construct(&mut program, DONE, "Done", vec![parameter(0)]);
        construct(&mut program, IO, "IO", vec![action]);
        construct(&mut program, VECTOR, "Vector", vec![of_parameter(ARRAY)]);
        program[IO].shape = Shape::Newtype(MAKE_IO);
        program[VECTOR].shape = Shape::Newtype(MAKE_VECTOR);
        for size in 0..=LARGEST_TUPLE {
            let name = format!("({})", ",".repeat(size.saturating_sub(1)));
            let tycon = declare(&mut program, &name, size);
            construct(&mut program, tycon, &name, (0..size as u32).map(parameter).collect());
        }
        program
    }
}

fn declare(program: &mut Program, name: &str, arity: usize) -> TyConId {
    let parameters = (0..arity as u32).map(TyVar).collect();
    program.add_tycon(TyCon {
        name: name.into(),
        module: MODULE,
        parameters,
        shape: Shape::Primitive,
    })
}

fn construct(program: &mut Program, tycon: TyConId, name: &str, fields: Vec<Type>) {
    let mut siblings = match &program[tycon].shape {
        Shape::Data(siblings) => siblings.clone(),
        _ => Vec::new(),
    };
    let fields: Vec<_> =
        fields.into_iter().map(|ty| Field { label: None, ty, strict: false }).collect();
    siblings.push(program.add_constructor(Constructor {
        name: name.into(),
        tycon,
        tag: siblings.len() as u32,
        existentials: Vec::new(),
        fields: fields.into(),
    }));
    program[tycon].shape = Shape::Data(siblings);
}
