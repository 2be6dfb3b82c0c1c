//! What later modules need to know about a module, beyond what its Core says.

use crate::{
    Frontend, Origin,
    error::{Error, Result},
};
use kikori_core::{ConId, Field, GlobalId, ModuleId, Name, Role, Shape, TyConId, TyVar, Type};
use kikori_diagnostic::Span;
use kikori_syntax::fixity::Fixity;
use serde::{Deserialize, Serialize};

/// Something that a top-level name can mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Entity {
    Value(GlobalId),
    Constructor(ConId),
    /// A type or a class.
    Type(TyConId),
    /// A position in [`Frontend::synonyms`].
    Synonym(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Values,
    Types,
}

impl Entity {
    pub fn namespace(self) -> Namespace {
        match self {
            Entity::Value(_) | Entity::Constructor(_) => Namespace::Values,
            Entity::Type(_) | Entity::Synonym(_) => Namespace::Types,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Interface {
    /// Sorted.
    pub exports: Vec<Entity>,
    /// Its bindings and foreign imports, in source order.
    pub declared: Vec<GlobalId>,
    /// The values that it can name without a qualifier, its own first.
    pub visible: Vec<GlobalId>,
}

/// The rest of a type or a class.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TypeInfo {
    /// For a class, its parameter's. None if it only says that each parameter is a plain type.
    pub kind: Option<Type>,
    /// The selectors of its fields or methods.
    pub members: Vec<GlobalId>,
    /// The selectors of a class's superclasses.
    pub superclasses: Vec<GlobalId>,
    /// Each method that has a default, and that default.
    pub defaults: Vec<(GlobalId, GlobalId)>,
    /// The constructors that were declared between their fields.
    pub infix: Vec<ConId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Synonym {
    pub name: Name,
    pub module: ModuleId,
    pub kind: Type,
    pub parameters: Vec<TyVar>,
    pub body: Type,
}

impl Frontend {
    pub(crate) fn info(&self, tycon: TyConId) -> &TypeInfo {
        &self.types[tycon.0 as usize]
    }

    pub(crate) fn info_mut(&mut self, tycon: TyConId) -> &mut TypeInfo {
        &mut self.types[tycon.0 as usize]
    }

    pub(crate) fn interface(&self, module: ModuleId) -> &Interface {
        &self.interfaces[module.0 as usize].1
    }

    pub(crate) fn is_library(&self, module: ModuleId) -> bool {
        self.interfaces[module.0 as usize].0 == Origin::Library
    }

    /// An entity's name, and the module that defines it.
    pub(crate) fn identity(&self, entity: Entity) -> (&Name, ModuleId) {
        let program = &self.program;
        match entity {
            Entity::Value(id) => (&program[id].name, program[id].module),
            Entity::Constructor(id) => (&program[id].name, program[program[id].tycon].module),
            Entity::Type(id) => (&program[id].name, program[id].module),
            Entity::Synonym(id) => (&self.synonyms[id].name, self.synonyms[id].module),
        }
    }

    pub(crate) fn name(&self, entity: Entity) -> &Name {
        self.identity(entity).0
    }

    /// The name of something that the library defines; empty for a user's.
    pub(crate) fn standard_name(&self, entity: Entity) -> &str {
        let (name, module) = self.identity(entity);
        if self.is_library(module) { name } else { "" }
    }

    pub(crate) fn fixity(&self, entity: Entity) -> Fixity {
        self.fixities.get(&entity).copied().unwrap_or_default()
    }

    pub(crate) fn is_class(&self, tycon: TyConId) -> bool {
        matches!(self.program[tycon].shape, Shape::Class(_))
    }

    pub(crate) fn constructors(&self, tycon: TyConId) -> &[ConId] {
        match &self.program[tycon].shape {
            Shape::Data(constructors) => constructors,
            Shape::Newtype(constructor) => std::slice::from_ref(constructor),
            Shape::Class(_) | Shape::Primitive => &[],
        }
    }

    /// The fields of a constructor that the user wrote, without its dictionaries.
    pub(crate) fn fields(&self, constructor: ConId) -> &[Field] {
        let fields = &self.program[constructor].fields;
        &fields[fields.iter().take_while(|field| self.program.is_dictionary(&field.ty)).count()..]
    }

    /// What `(..)` stands for after the name of a type or class.
    pub(crate) fn members(&self, parent: Entity) -> Vec<Entity> {
        let Entity::Type(tycon) = parent else { return Vec::new() };
        let constructors = self.constructors(tycon).iter().copied().map(Entity::Constructor);
        constructors.chain(self.info(tycon).members.iter().copied().map(Entity::Value)).collect()
    }

    /// A class's method, or a type's field.
    pub(crate) fn member(&self, parent: TyConId, name: &str) -> Option<GlobalId> {
        self.info(parent).members.iter().copied().find(|&id| &*self.program[id].name == name)
    }

    /// The first thing of this name that the library defines, whatever is in scope.
    fn standard<Id: Copy>(
        &self,
        mut ids: impl Iterator<Item = Id>,
        entity: fn(Id) -> Entity,
        name: &'static str,
        span: Span,
    ) -> Result<Id> {
        ids.find(|&id| self.standard_name(entity(id)) == name)
            .ok_or_else(|| Error::NoStandard(name).at(span))
    }

    pub(crate) fn standard_value(&self, name: &'static str, span: Span) -> Result<GlobalId> {
        let ids = (0..self.program.globals.len() as u32).map(GlobalId);
        let named = ids.filter(|&id| self.program[id].role != Role::Generated);
        self.standard(named, Entity::Value, name, span)
    }

    pub(crate) fn standard_constructor(&self, name: &'static str, span: Span) -> Result<ConId> {
        let ids = (0..self.program.constructors.len() as u32).map(ConId);
        self.standard(ids, Entity::Constructor, name, span)
    }

    pub(crate) fn standard_type(&self, name: &'static str, span: Span) -> Result<TyConId> {
        let ids = (0..self.program.tycons.len() as u32).map(TyConId);
        self.standard(ids, Entity::Type, name, span)
    }
}
