//! The front end, from text to checked Core.

mod cases;
mod core_shape;
mod limits;
mod modules;
mod mutation;

use kikori_core::{ModuleId, check_module};
use kikori_diagnostic::{Diagnostic, Sources};
use kikori_types::{Frontend, Loaded, Origin};
use std::sync::LazyLock;

static LIBRARY: LazyLock<Frontend> = LazyLock::new(kikori_library::load);

/// The library, and the files that a test adds to it.
struct Session {
    frontend: Frontend,
    sources: Sources,
}

impl Session {
    fn new() -> Session {
        Session { frontend: LIBRARY.clone(), sources: Sources::default() }
    }

    /// Loads a file that may import others, given by module name, and checks the Core of all.
    fn load(&mut self, text: &str, others: &[(&str, &str)]) -> Result<Loaded, Vec<Diagnostic>> {
        let file = self.sources.add("Case.hs", text);
        let mut find = |name: &str| {
            let (_, text) = others.iter().find(|other| other.0 == name)?;
            Some((format!("{name}.hs"), text.to_string()))
        };
        let loaded = self.frontend.load(&mut self.sources, file, Origin::User, &mut find)?;
        for &module in &loaded.modules {
            if let Err(error) = check_module(&self.frontend.program, module) {
                panic!("{error}\nin the Core of:\n{text:.2000}");
            }
        }
        Ok(loaded)
    }

    fn accept(&mut self, text: &str) -> ModuleId {
        match self.load(text, &[]) {
            Ok(loaded) => *loaded.modules.last().unwrap(),
            Err(errors) => panic!("{:.2000}", errors[0].render(&self.sources)),
        }
    }

    fn refuse(&mut self, text: &str, others: &[(&str, &str)]) -> Diagnostic {
        self.load(text, others).expect_err("it should be refused").swap_remove(0)
    }
}
