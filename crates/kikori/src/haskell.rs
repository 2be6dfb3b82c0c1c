//! The passes that take Haskell to a plan or to the VM, in order: check, specialise, optimise, lower.

use crate::{Error, Options, Report, module::Read};
use kikori_core::{GlobalId, ModuleId, Program, Record, Trace};
use kikori_diagnostic::{FileId, Sources};
use kikori_lower::Lowered;
use kikori_types::{Frontend, Origin};
use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

/// A Haskell module that has passed the type checker, with the library and its other imports.
pub(crate) struct Haskell {
    pub sources: Arc<Sources>,
    pub frontend: Frontend,
    /// The modules before this one are the library's.
    pub first_user: ModuleId,
    /// The one in the file that was loaded.
    pub module: ModuleId,
    pub options: Options,
    pub warnings: Vec<Report>,
    pub natives: kikori_vm::Natives,
}

impl Haskell {
    /// Parses and checks a file, and the files in `folder` that it imports.
    pub fn load(
        mut sources: Sources,
        file: FileId,
        folder: Option<(&Path, Read)>,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut frontend = kikori_library::load();
        let first_user = ModuleId(frontend.program.modules.len() as u32);
        let mut unreadable = None;
        let mut find = |module: &str| {
            let (folder, read) = folder?;
            let path = folder.join(module.split('.').collect::<PathBuf>()).with_extension("hs");
            match read(&path) {
                Ok(text) => return Some((path.to_string_lossy().into_owned(), text)),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => unreadable = Some(Error::Read { path, cause }),
            }
            None
        };
        let loaded = frontend.load(&mut sources, file, Origin::User, &mut find);
        let loaded = loaded.map_err(|errors| {
            unreadable.unwrap_or_else(|| Error::Program(Report::each(&errors, &sources)))
        })?;
        let about_rules =
            loaded.modules.iter().flat_map(|&it| kikori_core::rule_warnings(&frontend.program, it));
        let warnings: Vec<_> = loaded.warnings.into_iter().chain(about_rules).collect();
        Ok(Self {
            warnings: Report::each(&warnings, &sources),
            sources: sources.into(),
            module: ModuleId(frontend.program.modules.len() as u32 - 1),
            frontend,
            first_user,
            options: options.clone(),
            natives: Default::default(),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.frontend
            .declared(self.module)
            .iter()
            .map(|&id| self.frontend.program[id].name.to_string())
            .collect()
    }

    pub fn find(&self, name: &str) -> Result<GlobalId, Error> {
        self.frontend.value(self.module, name).ok_or_else(|| Error::UnknownFunction {
            file: crate::module::file_name(&self.sources),
            name: name.to_owned(),
            available: self.names(),
        })
    }

    /// Fires rules and inlines in the user's code that `root` reaches.
    pub fn optimise(
        &self,
        program: &mut Program,
        root: GlobalId,
        record: Record,
    ) -> Result<Trace, Error> {
        if !self.options.optimise {
            return Ok(Trace::default());
        }
        let options =
            kikori_core::Options { roots: Some(vec![root]), record, ..Default::default() };
        let trace = kikori_core::optimise(program, self.module, &options);
        trace.map_err(|error| Error::at(error.diagnostic(), &self.sources))
    }

    /// Replaces the loops that `root` reaches with plans that the VM calls.
    pub fn lower(&self, program: &mut Program, root: GlobalId) -> Lowered {
        let roots = if self.options.optimise { &[root][..] } else { &[] };
        let lowered = kikori_lower::lower_globals(program, &self.sources, self.first_user, roots);
        lowered.apply(program);
        lowered
    }

    /// A VM for a program that has been through the passes.
    pub fn machine(&self, program: Arc<Program>) -> kikori_vm::Vm {
        let options = self.options.for_machine(self.natives.clone());
        kikori_vm::Vm::new(program, self.sources.clone(), options)
    }
}
