//! What each top-level name means in one module: its imports, its own names, and its exports.

use crate::{
    Frontend,
    environment::{Entity, Namespace},
    error::{Error, Result, suggest},
};
use kikori_core::{GlobalId, ModuleId, Name, builtin};
use kikori_diagnostic::Diagnostic;
use kikori_syntax::tree::{Ident, Import, Item, Module};
use rustc_hash::FxHashMap;

/// A qualifier or none, and what a name means with it.
type Meaning = (Option<Name>, Entity);

pub(crate) struct Scope {
    pub module: ModuleId,
    own: FxHashMap<(Namespace, Name), Entity>,
    names: FxHashMap<(Namespace, Name), Vec<Meaning>>,
}

impl Scope {
    /// A scope with only the names that are syntax, such as `[]`.
    pub fn new(frontend: &Frontend, module: ModuleId) -> Scope {
        let mut scope = Scope { module, own: <_>::default(), names: <_>::default() };
        let sizes = (0..=builtin::LARGEST_TUPLE).filter(|&size| size != 1);
        let types = sizes.clone().map(builtin::tuple).chain([builtin::FUNCTION, builtin::LIST]);
        let constructors = sizes.map(builtin::make_tuple).chain([builtin::NIL, builtin::CONS]);
        for entity in types.map(Entity::Type).chain(constructors.map(Entity::Constructor)) {
            scope.add(frontend, entity, &[None]);
        }
        scope
    }

    fn add(&mut self, frontend: &Frontend, entity: Entity, qualifiers: &[Option<Name>]) {
        let key = (entity.namespace(), frontend.name(entity).clone());
        let meanings = self.names.entry(key).or_default();
        for meaning in qualifiers.iter().map(|qualifier| (qualifier.clone(), entity)) {
            if !meanings.contains(&meaning) {
                meanings.push(meaning);
            }
        }
    }

    /// Adds something that this module defines as `name`.
    pub fn define(&mut self, frontend: &Frontend, entity: Entity, name: &Ident) -> Result<()> {
        if self.own.insert((entity.namespace(), name.name.clone()), entity).is_some() {
            return Err(Error::DefinedTwice(name.name.clone()).at(name.span));
        }
        self.add(frontend, entity, &[None, Some(frontend.program[self.module].name.clone())]);
        Ok(())
    }

    /// What this module defines under a name.
    pub fn own(&self, namespace: Namespace, name: &Ident) -> Option<Entity> {
        self.own.get(&(namespace, name.name.clone())).copied()
    }

    pub fn import(&mut self, frontend: &Frontend, import: &Import, from: ModuleId) -> Result<()> {
        let exports = &frontend.interface(from).exports;
        let mut listed = Vec::new();
        for item in import.items.iter().flatten() {
            match imported(frontend, item, from) {
                Ok(entities) => listed.extend(entities),
                Err(_) if import.hiding => {}
                Err(error) => return Err(error),
            }
            if let (true, Item::Type(name, _)) = (import.hiding, item) {
                listed.extend(exported(frontend, from, Namespace::Values, name).ok());
            }
        }
        listed.sort();
        let alias = import.alias.as_ref().unwrap_or(&import.module.name);
        let qualifiers = &[Some(alias.clone()), None][..if import.qualified { 1 } else { 2 }];
        self.names.reserve(exports.len());
        for &entity in exports {
            if import.items.is_none() || listed.binary_search(&entity).is_ok() != import.hiding {
                self.add(frontend, entity, qualifiers);
            }
        }
        Ok(())
    }

    fn meanings(&self, namespace: Namespace, name: &Name) -> &[Meaning] {
        self.names.get(&(namespace, name.clone())).map_or(&[], Vec::as_slice)
    }

    /// Whether an entity is in scope under any qualifier.
    pub fn has(&self, frontend: &Frontend, entity: Entity) -> bool {
        self.meanings(entity.namespace(), frontend.name(entity)).iter().any(|it| it.1 == entity)
    }

    /// All that a name could mean.
    pub fn candidates(&self, namespace: Namespace, name: &Ident) -> impl Iterator<Item = Entity> {
        let meanings = self.meanings(namespace, &name.name).iter();
        meanings.filter(|it| it.0 == name.qualifier).map(|it| it.1)
    }

    /// The one meaning of a name. `locals` are offered too if it looks mistyped.
    pub fn find<'a>(
        &self,
        frontend: &Frontend,
        namespace: Namespace,
        name: &Ident,
        locals: impl IntoIterator<Item = &'a Name>,
    ) -> Result<Entity> {
        let mut found = self.candidates(namespace, name);
        match (found.next(), found.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => {
                let qualified = |entity| {
                    let mut same =
                        self.meanings(namespace, &name.name).iter().filter(|it| it.1 == entity);
                    Ident { qualifier: same.find_map(|it| it.0.clone()), ..name.clone() }
                        .to_string()
                };
                Err(Error::AmbiguousName(name.to_string(), qualified(first), qualified(second))
                    .at(name.span)
                    .note("qualify it, or hide one of the two when importing"))
            }
            (None, _) => Err(self.not_found(frontend, namespace, name, locals)),
        }
    }

    fn not_found<'a>(
        &self,
        frontend: &Frontend,
        namespace: Namespace,
        name: &Ident,
        locals: impl IntoIterator<Item = &'a Name>,
    ) -> Diagnostic {
        let what = match namespace {
            _ if name.name.starts_with('(') => return Error::LargeTuple.at(name.span),
            Namespace::Types => "type or class",
            Namespace::Values if name.is_constructor() => "constructor",
            Namespace::Values => "variable",
        };
        let error = Error::NotInScope(what, name.to_string()).at(name.span);
        if let Some(alias) = &name.qualifier
            && *alias != frontend.program[self.module].name
            && !self.names.values().flatten().any(|it| it.0 == name.qualifier)
        {
            let error = error.note(format!("nothing is imported as `{alias}`"));
            let fits = |module: &str| {
                module == &**alias || module.split('.').skip(1).any(|it| it.starts_with(&**alias))
            };
            return match exporter(frontend, namespace, name, fits) {
                Some(module) if module == alias => error.note(format!("add `import {module}`")),
                Some(module) => error.note(format!("add `import qualified {module} as {alias}`")),
                None => error,
            };
        }
        let spelt = |qualifier: &Option<Name>, text: &Name| {
            Ident { qualifier: qualifier.clone(), name: text.clone(), span: name.span }.to_string()
        };
        if let Some((qualifier, _)) = self.meanings(namespace, &name.name).first() {
            return error.note(format!("did you mean `{}`?", spelt(qualifier, &name.name)));
        }
        if let Some(module) = exporter(frontend, namespace, name, |_| true) {
            return error.note(format!("the module `{module}` exports it"));
        }
        let mut candidates: Vec<String> = locals.into_iter().map(Name::to_string).collect();
        for ((_, text), meanings) in self.names.iter().filter(|(key, _)| key.0 == namespace) {
            let alike = meanings.iter().filter(|it| it.0 == name.qualifier);
            candidates.extend(alike.map(|(qualifier, _)| spelt(qualifier, text)));
        }
        suggest(error, &name.to_string(), candidates.iter().map(String::as_str))
    }

    /// The module's exports, sorted.
    pub fn exports(&self, frontend: &Frontend, module: &Module) -> Result<Vec<Entity>> {
        let mut exports = match &module.exports {
            None => self.own.clone(),
            Some(_) => FxHashMap::default(),
        };
        for item in module.exports.iter().flatten() {
            let (Item::Value(name) | Item::Type(name, _) | Item::Module(name)) = item;
            for entity in self.exported(frontend, module, item)? {
                let text = frontend.name(entity);
                let earlier = exports.insert((entity.namespace(), text.clone()), entity);
                if earlier.is_some_and(|earlier| earlier != entity) {
                    return Err(Error::ExportedTwice(text.clone()).at(name.span));
                }
            }
        }
        let mut exports: Vec<_> = exports.into_values().collect();
        exports.sort();
        if &*module.name.name == "Main"
            && let Some(main) = self.own.get(&(Namespace::Values, "main".into()))
            && !exports.contains(main)
        {
            return Err(Error::HiddenMain.at(module.name.span));
        }
        Ok(exports)
    }

    fn exported(&self, frontend: &Frontend, module: &Module, item: &Item) -> Result<Vec<Entity>> {
        match item {
            Item::Value(name) => Ok(vec![self.find(frontend, Namespace::Values, name, [])?]),
            Item::Type(name, members) => {
                let parent = self.find(frontend, Namespace::Types, name, [])?;
                with_members(frontend, parent, members.as_deref(), |it| self.has(frontend, it))
            }
            Item::Module(Ident { name, span, .. }) => {
                let imports = module.imports.iter();
                let aliases = imports.map(|it| it.alias.as_ref().unwrap_or(&it.module.name));
                if !aliases.chain([&module.name.name]).any(|alias| alias == name) {
                    return Err(Error::NotImported(name.clone()).at(*span));
                }
                let both_ways = self.names.values().flat_map(|meanings| {
                    let qualified = meanings.iter().filter(|it| it.0.as_ref() == Some(name));
                    qualified.map(|it| it.1).filter(|&entity| meanings.contains(&(None, entity)))
                });
                Ok(both_ways.collect())
            }
        }
    }

    /// The values that need no qualifier, latest first, so the module's own come before others.
    pub fn visible(&self) -> Vec<GlobalId> {
        let values = self.names.values().flatten().filter_map(|meaning| match meaning {
            (None, Entity::Value(id)) => Some(*id),
            _ => None,
        });
        let mut values: Vec<_> = values.collect();
        values.sort_by(|a, b| b.cmp(a));
        values
    }
}

/// What an item of an import list names.
fn imported(frontend: &Frontend, item: &Item, from: ModuleId) -> Result<Vec<Entity>> {
    match item {
        Item::Value(name) | Item::Module(name) => {
            Ok(vec![exported(frontend, from, Namespace::Values, name)?])
        }
        Item::Type(name, members) => {
            let parent = exported(frontend, from, Namespace::Types, name)?;
            let is_exported = |it| frontend.interface(from).exports.binary_search(&it).is_ok();
            with_members(frontend, parent, members.as_deref(), is_exported)
        }
    }
}

fn exported(frontend: &Frontend, from: ModuleId, space: Namespace, name: &Ident) -> Result<Entity> {
    let exports = frontend.interface(from).exports.iter().copied();
    let exports = exports.filter(|entity| entity.namespace() == space);
    exports.clone().find(|&entity| *frontend.name(entity) == name.name).ok_or_else(|| {
        let error = Error::NotExported(frontend.program[from].name.clone(), name.name.clone());
        suggest(error.at(name.span), &name.name, exports.map(|entity| &**frontend.name(entity)))
    })
}

/// Of the public modules whose names fit, the one with the fewest exports that exports a name.
fn exporter<'a>(
    frontend: &'a Frontend,
    namespace: Namespace,
    name: &Ident,
    fits: impl Fn(&str) -> bool,
) -> Option<&'a Name> {
    let is_it = |&it: &Entity| it.namespace() == namespace && *frontend.name(it) == name.name;
    let modules = (0..frontend.program.modules.len() as u32).map(ModuleId);
    let public = modules.filter(|&id| !frontend.program[id].name.starts_with("Kikori."));
    let fitting = public.filter(|&id| fits(&frontend.program[id].name));
    let found = fitting.filter(|&id| frontend.interface(id).exports.iter().any(is_it));
    Some(&frontend.program[found.min_by_key(|&id| frontend.interface(id).exports.len())?].name)
}

/// A type or class with its listed members, or with all that are available.
fn with_members(
    frontend: &Frontend,
    parent: Entity,
    listed: Option<&[Ident]>,
    is_available: impl Fn(Entity) -> bool,
) -> Result<Vec<Entity>> {
    let mut members = frontend.members(parent);
    members.retain(|&member| is_available(member));
    if let Some(listed) = listed {
        let find = |name: &Ident| {
            members.iter().copied().find(|&it| *frontend.name(it) == name.name).ok_or_else(|| {
                Error::NotAMember(name.name.clone(), frontend.name(parent).clone()).at(name.span)
            })
        };
        members = listed.iter().map(find).collect::<Result<_>>()?;
    }
    members.push(parent);
    Ok(members)
}
