//! Loading a module after those that it imports.

use crate::{
    Frontend, MOST_ERRORS, Origin,
    declare::declare,
    environment::Interface,
    error::{Error, Result, suggest_module},
    infer::Checker,
    scope::Scope,
};
use kikori_core::{ModuleId, Name};
use kikori_diagnostic::{Diagnostic, FileId, Sources, deeper};
use kikori_syntax::{
    Dialect,
    tree::{Ident, Module},
};

/// Given a module's name, gives the name and text of its file.
pub type Find<'a> = dyn FnMut(&str) -> Option<(String, String)> + 'a;

/// What [`Frontend::load`] added.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// The new modules, each after those that it imports, so the file's own is last.
    pub modules: Vec<ModuleId>,
    /// Their warnings.
    pub warnings: Vec<Diagnostic>,
}

impl Frontend {
    /// Compiles a file, and the modules that it imports unless they are loaded already. A library
    /// module is loaded only once. After an error, nothing has been added.
    pub fn load(
        &mut self,
        sources: &mut Sources,
        file: FileId,
        origin: Origin,
        find: &mut Find<'_>,
    ) -> Result<Loaded, Vec<Diagnostic>> {
        let loaded = self.atomically(|frontend| {
            let (importers, loaded) = (Vec::new(), Loaded::default());
            let mut loader = Loader { frontend, sources, origin, find, importers, loaded };
            let module = loader.parse(file)?;
            if origin == Origin::User || loader.frontend.module(&module.name.name).is_none() {
                loader.load(&module)?;
            }
            Ok(loader.loaded)
        });
        loaded.map_err(|mut errors: Vec<Diagnostic>| {
            errors.sort_by_key(|error| error.span);
            errors.dedup();
            errors.truncate(MOST_ERRORS);
            errors
        })
    }
}

struct Loader<'a, 'f> {
    frontend: &'a mut Frontend,
    sources: &'a mut Sources,
    origin: Origin,
    find: &'a mut Find<'f>,
    /// The modules that are waiting for their imports.
    importers: Vec<Name>,
    loaded: Loaded,
}

impl Loader<'_, '_> {
    fn parse(&self, file: FileId) -> Result<Module, Vec<Diagnostic>> {
        let text = self.sources.get(file).map_or("", |file| &file.text);
        let dialect = if self.origin == Origin::User { Dialect::User } else { Dialect::Library };
        kikori_syntax::parse(file, text, dialect).map_err(|error| vec![error])
    }

    fn load(&mut self, module: &Module) -> Result<ModuleId, Vec<Diagnostic>> {
        self.importers.push(module.name.name.clone());
        let imports = module.imports.iter().map(|import| deeper(|| self.import(&import.module)));
        let imports = imports.collect::<Result<Vec<_>, _>>()?;
        self.importers.pop();
        self.compile(module, &imports)
    }

    fn import(&mut self, wanted: &Ident) -> Result<ModuleId, Vec<Diagnostic>> {
        let Ident { name, span, .. } = wanted;
        if self.origin == Origin::User && is_private(name) {
            return Err(vec![Error::PrivateModule(name.clone()).at(*span)]);
        }
        if let Some(first) = self.importers.iter().position(|importer| importer == name) {
            let cycle = format!("{} imports {name}", self.importers[first..].join(" imports "));
            return Err(vec![Error::ImportCycle(cycle).at(*span)]);
        }
        if let Some(loaded) = self.frontend.module(name) {
            return Ok(loaded);
        }
        let Some((file_name, text)) = (self.find)(name) else {
            let known = self.frontend.program.modules.iter().map(|module| &*module.name);
            let error = Error::NoModule(name.clone()).at(*span);
            return Err(vec![suggest_module(error, name, known.filter(|it| !is_private(it)))]);
        };
        let file = self.sources.add(&file_name, &text);
        let module = self.parse(file)?;
        if module.name.name != *name {
            let error = Error::WrongModule(name.clone(), module.name.name.clone());
            return Err(vec![error.at(module.name.span)]);
        }
        self.load(&module)
    }

    /// Takes one module through every step. `imports` has an entry for each of its imports.
    fn compile(
        &mut self,
        module: &Module,
        imports: &[ModuleId],
    ) -> Result<ModuleId, Vec<Diagnostic>> {
        let frontend = &mut *self.frontend;
        let mut distinct = imports.to_vec();
        distinct.sort();
        distinct.dedup();
        let id = frontend.add_module(module.name.name.clone(), distinct, self.origin);

        let mut scope = Scope::new(frontend, id);
        for (import, &from) in module.imports.iter().zip(imports) {
            scope.import(frontend, import, from).map_err(|error| vec![error])?;
        }
        let declared = declare(frontend, &mut scope, module).map_err(|error| vec![error])?;
        let exports = scope.exports(frontend, module).map_err(|error| vec![error])?;
        let warnings = Checker::new(frontend, &scope, self.sources).module(module, &declared)?;

        let interface = Interface { exports, declared: declared.values, visible: scope.visible() };
        frontend.interfaces[id.0 as usize].1 = interface.into();
        self.loaded.warnings.extend(warnings);
        self.loaded.modules.push(id);
        Ok(id)
    }
}

fn is_private(module: &str) -> bool {
    module == "Kikori.Builtin" || module.starts_with("Kikori.Internal.")
}
