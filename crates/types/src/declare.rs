//! Gives an id to everything that a module defines, before any of it has a type.

use crate::{
    Frontend,
    environment::{Entity, Namespace, Synonym, TypeInfo},
    error::{Error, Result},
    resolve::{annotations, lazy_variables},
    scope::Scope,
};
use kikori_core::{
    Activation, ConId, Constructor, GlobalId, Inlining, Role, Shape, TyCon, TyConId, Type, builtin,
};
use kikori_syntax::tree::{Binding, Class, Data, Declarations, Ident, Inline, Module, Phase};
use rustc_hash::FxHashSet;

/// The ids of a module's declarations, in the order of the syntax tree's lists.
#[derive(Default)]
pub(crate) struct Declared {
    pub data: Vec<TyConId>,
    pub classes: Vec<TyConId>,
    pub synonyms: Vec<usize>,
    pub foreigns: Vec<GlobalId>,
    /// Each binding's value, followed for a pattern by its [`lazy_variables`].
    pub bindings: Vec<GlobalId>,
    /// The bound and foreign variables, in source order.
    pub values: Vec<GlobalId>,
}

pub(crate) fn declare(
    frontend: &mut Frontend,
    scope: &mut Scope,
    module: &Module,
) -> Result<Declared> {
    let mut declarer = Declarer { frontend, scope };
    let mut declared = Declared::default();
    for data in &module.data {
        declared.data.push(declarer.data(data)?);
    }
    for class in &module.classes {
        declared.classes.push(declarer.class(class)?);
    }
    for synonym in &module.synonyms {
        declared.synonyms.push(declarer.synonym(&synonym.name)?);
    }
    let mut values = Vec::new();
    let mut value = |declarer: &mut Declarer, name: &Ident| {
        declarer.value(name, Role::Declared).inspect(|&id| values.push((name.span, id)))
    };
    for foreign in &module.foreigns {
        declared.foreigns.push(value(&mut declarer, &foreign.name)?);
    }
    for binding in &module.declarations.bindings {
        match binding {
            Binding::Function(name, _) => declared.bindings.push(value(&mut declarer, name)?),
            Binding::Pattern(pattern, _) => {
                for name in [None].into_iter().chain(lazy_variables(pattern)) {
                    declared.bindings.push(match name {
                        Some(name) => value(&mut declarer, name)?,
                        None => declarer.generated(&Ident::new("pattern", pattern.span)),
                    });
                }
            }
        }
    }
    values.sort();
    declared.values = values.into_iter().map(|(_, id)| id).collect();

    declarer.inlines(&module.declarations)?;
    declarer.fixities(module)?;
    Ok(declared)
}

struct Declarer<'a> {
    frontend: &'a mut Frontend,
    scope: &'a mut Scope,
}

impl Declarer<'_> {
    fn value(&mut self, name: &Ident, role: Role) -> Result<GlobalId> {
        let id = self.frontend.add_global(name.name.clone(), self.scope.module, name.span, role);
        self.scope.define(self.frontend, Entity::Value(id), name)?;
        Ok(id)
    }

    fn generated(&mut self, name: &Ident) -> GlobalId {
        self.frontend.add_global(name.name.clone(), self.scope.module, name.span, Role::Generated)
    }

    fn tycon(&mut self, name: &Ident) -> Result<TyConId> {
        self.frontend.types.push(TypeInfo::default());
        let id = self.frontend.program.add_tycon(TyCon {
            name: name.name.clone(),
            module: self.scope.module,
            parameters: Vec::new(),
            shape: Shape::Primitive,
        });
        self.scope.define(self.frontend, Entity::Type(id), name)?;
        Ok(id)
    }

    fn constructor(&mut self, name: &Ident, tycon: TyConId, tag: u32) -> ConId {
        let (name, existentials, fields) = (name.name.clone(), Vec::new(), Vec::new().into());
        self.frontend.program.add_constructor(Constructor {
            name,
            tycon,
            tag,
            existentials,
            fields,
        })
    }

    fn data(&mut self, data: &Data) -> Result<TyConId> {
        let tycon = self.tycon(&data.name)?;
        let (mut constructors, mut labels) = (Vec::new(), FxHashSet::default());
        for (tag, constructor) in (0..).zip(&data.constructors) {
            let id = self.constructor(&constructor.name, tycon, tag);
            self.scope.define(self.frontend, Entity::Constructor(id), &constructor.name)?;
            constructors.push(id);
            if constructor.infix {
                self.frontend.info_mut(tycon).infix.push(id);
            }
            let mut here = FxHashSet::default();
            for label in constructor.fields.iter().flat_map(|field| &field.label) {
                if !here.insert(&label.name) {
                    return Err(Error::DefinedTwice(label.name.clone()).at(label.span));
                }
                if labels.insert(&label.name) {
                    let selector = self.value(label, Role::Declared)?;
                    self.frontend.info_mut(tycon).members.push(selector);
                    self.frontend.records.insert(selector, tycon);
                }
            }
        }
        self.frontend.program[tycon].shape =
            if data.newtype { Shape::Newtype(constructors[0]) } else { Shape::Data(constructors) };
        Ok(tycon)
    }

    fn class(&mut self, class: &Class) -> Result<TyConId> {
        let tycon = self.tycon(&class.name)?;
        self.frontend.program[tycon].shape = Shape::Class(self.constructor(&class.name, tycon, 0));
        let mut info = TypeInfo::default();
        for field in 0..class.context.len() as u32 {
            let name = format!("superclass{field}Of{}", class.name);
            let selector = self.generated(&Ident::new(name, class.name.span));
            self.frontend.program[selector].role = Role::Selector(field);
            info.superclasses.push(selector);
        }
        for (field, (name, _)) in (class.context.len() as u32..).zip(&class.body.signatures) {
            info.members.push(self.value(name, Role::Selector(field))?);
        }
        *self.frontend.info_mut(tycon) = info;
        Ok(tycon)
    }

    fn synonym(&mut self, name: &Ident) -> Result<usize> {
        let (id, unit) = (self.frontend.synonyms.len(), Type::Con(builtin::tuple(0)));
        self.frontend.synonyms.push(Synonym {
            name: name.name.clone(),
            module: self.scope.module,
            kind: unit.clone(),
            parameters: Vec::new(),
            body: unit,
        });
        self.scope.define(self.frontend, Entity::Synonym(id), name)?;
        Ok(id)
    }

    fn inlines(&mut self, block: &Declarations) -> Result<()> {
        let own = |name: &Ident| match self.scope.own(Namespace::Values, name) {
            Some(Entity::Value(id)) if self.frontend.program[id].role == Role::Declared => Some(id),
            _ => None,
        };
        for (id, pragma) in annotations("inlining pragma", &block.inlines, own)? {
            self.frontend.program[id].inlining = inlining(pragma);
        }
        Ok(())
    }

    /// Those at the top level, and those that a class gives to its own methods.
    fn fixities(&mut self, module: &Module) -> Result<()> {
        const WHAT: &str = "fixity declaration";
        let mut all = module.declarations.fixities.clone();
        for Declarations { fixities, signatures, .. } in module.classes.iter().map(|it| &it.body) {
            let method = |name: &Ident| signatures.iter().position(|it| it.0.name == name.name);
            annotations(WHAT, fixities, method)?;
            all.extend_from_slice(fixities);
        }
        let own = |name: &Ident| self.scope.own(Namespace::Values, name);
        for (entity, fixity) in annotations(WHAT, &all, own)? {
            self.frontend.fixities.insert(entity, *fixity);
        }
        Ok(())
    }
}

pub(crate) fn inlining(&Inline { eager, conlike, phase }: &Inline) -> Inlining {
    let activation = if phase.is_none() && !eager { Activation::Never } else { activation(phase) };
    Inlining { activation, eager, conlike }
}

pub(crate) fn activation(phase: Option<Phase>) -> Activation {
    match phase {
        None => Activation::Always,
        Some(Phase::From(phase)) => Activation::From(phase),
        Some(Phase::Before(phase)) => Activation::Before(phase),
        Some(Phase::Never) => Activation::Never,
    }
}
