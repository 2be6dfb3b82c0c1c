//! The modules that have been compiled, and questions about them.

use crate::{
    environment::{Entity, Interface, Synonym, TypeInfo},
    error::Result,
    infer::Checker,
    scope::Scope,
};
use kikori_core::{
    Body, ConId, Expr, ExprKind, Global, GlobalId, Lazy, Module, ModuleId, Name, Program, Role,
    TyConId, Type, builtin,
};
use kikori_diagnostic::{Diagnostic, Sources, Span};
use kikori_syntax::fixity::Fixity;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Who wrote a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// A user.
    User,
    /// The library, which may import primitives and private modules. Its Core has no spans.
    Library,
}

/// A program, with what it takes to compile more modules into it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Frontend {
    /// The Core of every module. Others may add globals to it, but nothing else.
    pub program: Program,
    /// One for each module.
    pub(crate) interfaces: Vec<(Origin, Lazy<Interface>)>,
    /// One for each type constructor.
    pub(crate) types: Vec<TypeInfo>,
    pub(crate) synonyms: Vec<Synonym>,
    pub(crate) fixities: FxHashMap<Entity, Fixity>,
    /// The type that each record field belongs to.
    pub(crate) records: FxHashMap<GlobalId, TyConId>,
    /// By class, and by the constructor at the head of the type unless that is a variable.
    pub(crate) instances: FxHashMap<(TyConId, Option<TyConId>), Vec<GlobalId>>,
}

impl Default for Frontend {
    /// One with only the built-in types.
    fn default() -> Self {
        let program = Program::default();
        let constructors = (0..program.constructors.len() as u32).map(ConId);
        let types = (0..program.tycons.len() as u32).map(TyConId);
        let exports = constructors.map(Entity::Constructor).chain(types.map(Entity::Type));
        let mut frontend = Frontend {
            interfaces: Vec::new(),
            types: vec![TypeInfo::default(); program.tycons.len()],
            synonyms: Vec::new(),
            fixities: [(Entity::Constructor(builtin::CONS), Fixity::CONS)].into_iter().collect(),
            records: <_>::default(),
            instances: <_>::default(),
            program,
        };
        let exports = exports.filter(|&it| frontend.name(it).starts_with(char::is_alphabetic));
        let interface = Interface { exports: exports.collect(), ..<_>::default() };
        frontend.interfaces.push((Origin::Library, interface.into()));
        frontend
    }
}

impl Frontend {
    /// The module of this name that was loaded last.
    pub fn module(&self, name: &str) -> Option<ModuleId> {
        let position = self.program.modules.iter().rposition(|module| &*module.name == name)?;
        Some(ModuleId(position as u32))
    }

    /// The value of this name at a module's top level, or else one that it imports unqualified.
    pub fn value(&self, module: ModuleId, name: &str) -> Option<GlobalId> {
        self.interface(module).visible.iter().copied().find(|&id| &*self.program[id].name == name)
    }

    /// A module's top-level bindings and foreign imports, in source order.
    pub fn declared(&self, module: ModuleId) -> &[GlobalId] {
        &self.interface(module).declared
    }

    /// Adds a global, in a module of its own, that is `global` at these types for its leading
    /// `forall`s and with its dictionaries filled in. Types that are left out are defaulted.
    pub fn instantiate(
        &mut self,
        global: GlobalId,
        types: &[Type],
    ) -> Result<GlobalId, Diagnostic> {
        let Global { name, module: home, span, .. } = self.program[global].clone();
        self.atomically(|frontend| {
            let title = format!("{}.{name}", frontend.program[home].name).into();
            let module = frontend.add_module(title, vec![home], Origin::User);
            let (scope, sources) = (Scope::new(frontend, module), Sources::default());
            let (ty, body) = Checker::new(frontend, &scope, &sources).instance_of(global, types)?;
            let instance = frontend.add_global(name, module, span, Role::Generated);
            frontend.program[instance].ty = ty.into();
            frontend.program[instance].body = Body::Expr(body.into());
            Ok(instance)
        })
    }

    pub(crate) fn add_module(
        &mut self,
        name: Name,
        imports: Vec<ModuleId>,
        by: Origin,
    ) -> ModuleId {
        self.interfaces.push((by, Interface::default().into()));
        self.program.add_module(Module { name, imports })
    }

    /// Adds a global that is `()` until it is given its type and body.
    pub(crate) fn add_global(
        &mut self,
        name: Name,
        module: ModuleId,
        span: Span,
        role: Role,
    ) -> GlobalId {
        let unit = Expr::new(ExprKind::Con(builtin::make_tuple(0)), Span::NONE);
        self.program.add_global(Global {
            name,
            module,
            span: self.core_span(module, span),
            ty: Type::Con(builtin::tuple(0)).into(),
            role,
            inlining: <_>::default(),
            body: Body::Expr(unit.into()),
            optimised: None,
        })
    }

    /// A span as Core keeps it: only if it is in a user's module.
    pub(crate) fn core_span(&self, module: ModuleId, span: Span) -> Span {
        if self.is_library(module) { Span::NONE } else { span }
    }

    /// Runs `add`, and takes back what it added if it fails.
    pub(crate) fn atomically<T, E>(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<T, E>,
    ) -> Result<T, E> {
        let Program { modules, tycons, constructors, globals, rules, .. } = &self.program;
        let (modules, tycons, constructors) = (modules.len(), tycons.len(), constructors.len());
        let (globals, rules, synonyms) = (globals.len(), rules.len(), self.synonyms.len());
        add(self).inspect_err(|_| {
            let kept = |id: &GlobalId| (id.0 as usize) < globals;
            self.program.modules.truncate(modules);
            self.program.tycons.truncate(tycons);
            self.program.constructors.truncate(constructors);
            self.program.globals.truncate(globals);
            self.program.rules.truncate(rules);
            self.interfaces.truncate(modules);
            self.types.truncate(tycons);
            self.synonyms.truncate(synonyms);
            self.records.retain(|field, _| kept(field));
            self.instances.values_mut().for_each(|instances| instances.retain(kept));
            self.fixities.retain(|entity, _| match entity {
                Entity::Value(id) => kept(id),
                Entity::Constructor(id) => (id.0 as usize) < constructors,
                Entity::Type(_) | Entity::Synonym(_) => true,
            });
        })
    }
}
