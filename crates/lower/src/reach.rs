//! Which globals may run a loop.

use crate::known::Known;
use kikori_core::{Global, GlobalId, ModuleId, Program, Role};
use kikori_diagnostic::deeper;
use rustc_hash::FxHashMap;

/// Answers that question, and remembers.
pub struct Looping<'p> {
    program: &'p Program,
    known: Known,
    first_user: ModuleId,
    first_new: GlobalId,
    /// For each module, whether it imports the loops, directly or not.
    modules: Vec<bool>,
    globals: FxHashMap<GlobalId, bool>,
}

impl<'p> Looping<'p> {
    pub fn new(program: &'p Program, known: Known, first_user: ModuleId) -> Self {
        let mut modules = Vec::with_capacity(program.modules.len());
        for (n, module) in program.modules.iter().enumerate() {
            let sees = |import: &ModuleId| modules.get(import.0 as usize) == Some(&true);
            modules.push(n == known.module.0 as usize || module.imports.iter().any(sees));
        }
        let is_users = |global: &Global| global.module >= first_user;
        let first_new =
            GlobalId(program.globals.iter().take_while(|it| !is_users(it)).count() as u32);
        Self { program, known, first_user, first_new, modules, globals: FxHashMap::default() }
    }

    /// Whether it was compiled with the user's code: it is theirs, or the library's specialised
    /// for them, and so may call theirs.
    pub fn is_new(&self, id: GlobalId) -> bool {
        id >= self.first_new
    }

    pub fn is_users(&self, id: GlobalId) -> bool {
        self.program[id].module >= self.first_user
    }

    pub fn may_loop(&mut self, id: GlobalId) -> bool {
        let global = &self.program[id];
        if !self.modules[global.module.0 as usize] || global.role == Role::Instance {
            return false;
        }
        if let Some(&known) = self.globals.get(&id) {
            return known;
        }
        self.globals.insert(id, false);
        let loops = self.known.loop_kind(self.program, id).is_some()
            || global.best().is_some_and(|body| {
                body.globals().into_iter().any(|it| deeper(|| self.may_loop(it)))
            });
        self.globals.insert(id, loops);
        loops
    }
}
