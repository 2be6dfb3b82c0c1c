//! A source file, loaded and checked.

use crate::{
    Error, Explanation, Function, Options, Report, Signature, Type, haskell::Haskell, orc::Orc,
};
use kikori_diagnostic::Sources;
use kikori_vm::Natives;
use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

/// Gives the text of a file.
pub(crate) type Read<'a> = &'a dyn Fn(&Path) -> io::Result<String>;

/// The name of the file that was loaded, which comes before those that it imports.
pub(crate) fn file_name(sources: &Sources) -> String {
    sources.files().next().map_or(String::new(), |file| file.name.to_string())
}

/// A source file with those that it imports, checked and ready to give functions. Clones share it.
#[derive(Clone)]
pub struct Module {
    language: Language,
}

#[derive(Clone)]
enum Language {
    Haskell(Arc<Haskell>),
    Orc(Arc<Orc>),
}

impl Module {
    /// Loads a file: ORC if its name ends in `.orc`, else Haskell, whose imports are found beside it.
    pub fn load(path: impl AsRef<Path>) -> Result<Module, Error> {
        Self::load_with(path, &Options::default())
    }

    /// [`Module::load`], with options.
    pub fn load_with(path: impl AsRef<Path>, options: &Options) -> Result<Module, Error> {
        Self::load_from(path.as_ref(), options, &|path| fs::read_to_string(path))
    }

    /// [`Module::load_with`], where `read` stands for the file system.
    pub fn load_from(path: &Path, options: &Options, read: Read) -> Result<Module, Error> {
        let text = read(path).map_err(|cause| Error::Read { path: path.into(), cause })?;
        Self::from_text(&path.to_string_lossy(), &text, path.parent().zip(Some(read)), options)
    }

    /// Compiles text, which may import only the library. `name` stands for it in messages, and
    /// tells its language as a file's name does.
    pub fn compile(name: &str, text: &str, options: &Options) -> Result<Module, Error> {
        Self::from_text(name, text, None, options)
    }

    fn from_text(
        name: &str,
        text: &str,
        folder: Option<(&Path, Read)>,
        options: &Options,
    ) -> Result<Module, Error> {
        let mut sources = Sources::default();
        let file = sources.add(name, text);
        let language =
            if Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("orc")) {
                Language::Orc(Orc::load(sources, file, options)?.into())
            } else {
                Language::Haskell(Haskell::load(sources, file, folder, options)?.into())
            };
        Ok(Module { language })
    }

    /// For what only Haskell has, such as `main`.
    pub(crate) fn haskell(&self) -> Result<&Arc<Haskell>, Error> {
        match &self.language {
            Language::Haskell(haskell) => Ok(haskell),
            Language::Orc(orc) => Err(Error::NotHaskell { file: file_name(&orc.sources) }),
        }
    }

    /// The functions as they were written, if it is an ORC file. They run with denormals flushed.
    pub fn orc(&self) -> Option<&kikori_orc::Program> {
        match &self.language {
            Language::Haskell(_) => None,
            Language::Orc(orc) => Some(&orc.program),
        }
    }

    /// What the compiler has to say about code that it accepts.
    pub fn warnings(&self) -> &[Report] {
        match &self.language {
            Language::Haskell(haskell) => &haskell.warnings,
            Language::Orc(orc) => &orc.warnings,
        }
    }

    /// The procedures that its foreign imports name, for `main` and for every function.
    pub fn natives(&self) -> &Natives {
        match &self.language {
            Language::Haskell(haskell) => &haskell.natives,
            Language::Orc(orc) => &orc.natives,
        }
    }

    /// The file that was loaded, then those that it imports, directly or not.
    pub fn files(&self) -> Vec<PathBuf> {
        let sources = match &self.language {
            Language::Haskell(haskell) => &haskell.sources,
            Language::Orc(orc) => &orc.sources,
        };
        sources.files().map(|file| PathBuf::from(&*file.name)).collect()
    }

    /// The names that it defines, in the order of the source.
    pub fn functions(&self) -> Vec<String> {
        match &self.language {
            Language::Haskell(haskell) => haskell.names(),
            Language::Orc(orc) => orc.names(),
        }
    }

    /// What a function takes and gives, without compiling it.
    pub fn signature(&self, name: &str) -> Result<Signature, Error> {
        match &self.language {
            Language::Haskell(haskell) => haskell.signature(haskell.find(name)?),
            Language::Orc(orc) => orc.signature(name),
        }
    }

    /// Compiles a function. A polymorphic one is taken at `Double`, or else at `Int`.
    pub fn function(&self, name: &str) -> Result<Function, Error> {
        self.function_for(name, &[])
    }

    /// Compiles a function for arguments with these element types, as far as it is polymorphic.
    pub fn function_for(&self, name: &str, elements: &[Type]) -> Result<Function, Error> {
        self.function_over_rows(name, elements, 1)
    }

    /// [`Module::function_for`], for arrays that hold `rows` rows end to end. That matters only to an
    /// ORC function with `.flags 2d`, whose index starts afresh in each row.
    pub fn function_over_rows(
        &self,
        name: &str,
        elements: &[Type],
        rows: u32,
    ) -> Result<Function, Error> {
        match &self.language {
            Language::Haskell(haskell) => haskell.function(haskell.find(name)?, elements),
            Language::Orc(orc) => orc.function(name, elements, rows),
        }
    }

    /// A function as a program that liborc's `orcc` accepts.
    pub fn to_orc(&self, name: &str) -> Result<String, Error> {
        let text = match &self.language {
            Language::Orc(orc) => orc.find(name)?.export(),
            Language::Haskell(_) => kikori_orc::export(&self.explain(name)?.plans),
        };
        text.map_err(|refusal| Error::NotOrc { function: name.to_owned(), refusal })
    }

    /// The kernels that a function becomes, and what stays on the VM.
    pub fn explain(&self, name: &str) -> Result<Explanation, Error> {
        match &self.language {
            Language::Haskell(haskell) => haskell.explain(haskell.find(name)?),
            Language::Orc(orc) => orc.explain(name),
        }
    }
}
