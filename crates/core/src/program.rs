//! A whole program: the library's and the user's modules in one set of tables.

use crate::{Expr, Inlining, Lazy, Name, Notes, Primitive, Rule, TyVar, Type};
use kikori_diagnostic::Span;
use kikori_kernel::Plan;
use serde::{Deserialize, Serialize};
use std::{
    ops::{Index, IndexMut},
    sync::Arc,
};

/// Every definition, indexed by id. The tables only grow, and a module follows those it imports.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Program {
    pub modules: Vec<Module>,
    pub tycons: Vec<TyCon>,
    pub constructors: Vec<Constructor>,
    pub globals: Vec<Global>,
    /// In the order of their declaration.
    pub rules: Vec<Rule>,
    pub notes: Notes,
}

macro_rules! tables {
    ($($table:ident: $id:ident => $entry:ident, $add:ident;)*) => {$(
        #[doc = concat!("A position in [`Program::", stringify!($table), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $id(pub u32);

        impl Index<$id> for Program {
            type Output = $entry;

            fn index(&self, id: $id) -> &$entry {
                &self.$table[id.0 as usize]
            }
        }

        impl IndexMut<$id> for Program {
            fn index_mut(&mut self, id: $id) -> &mut $entry {
                &mut self.$table[id.0 as usize]
            }
        }

        impl Program {
            #[doc = concat!("Appends to [`Program::", stringify!($table), "`].")]
            pub fn $add(&mut self, entry: $entry) -> $id {
                self.$table.push(entry);
                $id(self.$table.len() as u32 - 1)
            }
        }
    )*};
}

tables! {
    modules: ModuleId => Module, add_module;
    tycons: TyConId => TyCon, add_tycon;
    constructors: ConId => Constructor, add_constructor;
    globals: GlobalId => Global, add_global;
}

/// A Haskell module.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    /// Such as `Data.List`.
    pub name: Name,
    /// What it imports directly. It sees the rules of all that it imports, directly or not.
    pub imports: Vec<ModuleId>,
}

/// A type constructor, or a class as the type of its dictionaries.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TyCon {
    /// Its name.
    pub name: Name,
    /// The module that defines it.
    pub module: ModuleId,
    /// Its parameters.
    pub parameters: Vec<TyVar>,
    /// What its values are.
    pub shape: Shape,
}

/// What the values of a [`TyCon`] are.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// Those of these constructors, in the order of their tags.
    Data(Vec<ConId>),
    /// Those of this constructor's one field. The constructor appears in no expression.
    Newtype(ConId),
    /// Dictionaries: this constructor applied to the superclasses' dictionaries, then the methods.
    Class(ConId),
    /// Something that only literals and primitives make.
    Primitive,
}

/// A data constructor, of type `forall parameters existentials. fields -> tycon parameters`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Constructor {
    /// Its name.
    pub name: Name,
    /// Its type.
    pub tycon: TyConId,
    /// Its position among that type's constructors.
    pub tag: u32,
    /// The types that it hides.
    pub existentials: Vec<TyVar>,
    /// The dictionaries that it holds, then the fields that the user wrote.
    pub fields: Lazy<Vec<Field>>,
}

/// One field of a [`Constructor`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Field {
    /// Its name in a record.
    pub label: Option<Name>,
    /// In terms of the type's parameters and the constructor's existentials.
    pub ty: Type,
    /// Whether it is always evaluated before the constructor is applied.
    pub strict: bool,
}

/// A top-level value.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Global {
    /// Its name; for a generated value, the user's name that it stems from.
    pub name: Name,
    /// The module that defines it.
    pub module: ModuleId,
    /// Where the user defined it.
    pub span: Span,
    /// Its type.
    pub ty: Lazy<Type>,
    /// What it is to the optimiser.
    pub role: Role,
    /// Its pragma.
    pub inlining: Inlining,
    /// Its definition as written.
    pub body: Body,
    /// Its definition once the optimiser has run.
    pub optimised: Option<Lazy<Expr>>,
}

/// What kind of definition a [`Global`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    /// One that a module declares under this name.
    Declared,
    /// One that the compiler made, such as an instance's method or a specialisation.
    Generated,
    /// A method or a superclass: it takes the class's types and a dictionary, and gives this field.
    Selector(u32),
    /// An instance. Its body takes types and dictionaries, and applies the class's constructor to
    /// one global for each field, each applied to those same types and dictionaries.
    Instance,
}

/// How a [`Global`] is defined.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub enum Body {
    /// In Haskell.
    Expr(Lazy<Expr>),
    /// By `foreign import prim`, which only the library may write.
    Primitive(Primitive),
    /// By `foreign import ccall`: the native procedure that the host registers under this name.
    Native(Name),
    /// By lowering. Its type is `forall r. arguments -> r -> (results -> r) -> r`, where each
    /// argument and result is a scalar or an `Array`. It evaluates the arguments and runs the plan,
    /// then applies the last function to the results, or gives the plain `r` if the plan fails.
    Plan(Arc<Plan>),
}
