//! Where a machine gets the code of a global.

use crate::{
    ErrorKind,
    bytecode::Unit,
    compile::{Definitions, compile},
    error::Result,
};
use kikori_core::{GlobalId, Lazy, Program};
use kikori_diagnostic::{Place, Sources, Span};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, sync::Arc};

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Source {
    pub program: Arc<Program>,
    /// The globals before this one are the library's.
    first_of_user: GlobalId,
    form: Form,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
enum Form {
    /// The arity and the code of some globals, and the places that the code mentions.
    Compiled { units: BTreeMap<GlobalId, (usize, Lazy<Unit>)>, places: BTreeMap<Span, Place> },
    #[serde(skip)]
    Core { sources: Arc<Sources>, as_written: bool },
}

impl Source {
    pub fn new(program: Arc<Program>, sources: Arc<Sources>, as_written: bool) -> Self {
        let globals = &program.globals;
        let module = globals.iter().find(|global| !global.span.is_none()).map(|it| it.module);
        let first = globals.iter().position(|global| Some(global.module) == module);
        let first_of_user = GlobalId(first.unwrap_or(0) as u32);
        Self { program, first_of_user, form: Form::Core { sources, as_written } }
    }

    /// The code that a global reaches, and the program's types, without its Core or its text.
    pub fn compiled(&self, root: GlobalId) -> Result<Self> {
        let (mut units, mut places, mut wanted) = (BTreeMap::new(), BTreeMap::new(), vec![root]);
        while let Some(global) = wanted.pop() {
            if units.contains_key(&global) {
                continue;
            }
            let unit = self.unit(global)?;
            for instruction in &unit.instructions {
                wanted.extend(instruction.global());
                places.extend(self.place(instruction.span).map(|place| (instruction.span, place)));
            }
            units.insert(global, (self.arity(global), unit.into()));
        }
        let program = Program {
            modules: self.program.modules.clone(),
            tycons: self.program.tycons.clone(),
            constructors: self.program.constructors.clone(),
            ..Program::default()
        };
        Ok(Self { program: program.into(), form: Form::Compiled { units, places }, ..*self })
    }

    pub fn arity(&self, global: GlobalId) -> usize {
        match self.form {
            Form::Compiled { ref units, .. } => units.get(&global).map_or(0, |(arity, _)| *arity),
            Form::Core { as_written, .. } => {
                Definitions { program: &self.program, as_written }.arity(global)
            }
        }
    }

    pub fn unit(&self, global: GlobalId) -> Result<Unit> {
        match self.form {
            Form::Compiled { ref units, .. } => {
                Ok(Unit::clone(&units.get(&global).ok_or(ErrorKind::IllTyped)?.1))
            }
            Form::Core { as_written, .. } => compile(&self.program, as_written, global),
        }
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        match &self.form {
            Form::Compiled { places, .. } => places.get(&span).cloned(),
            Form::Core { sources, .. } => sources.place(span),
        }
    }

    pub fn sources(&self) -> Option<&Sources> {
        match &self.form {
            Form::Compiled { .. } => None,
            Form::Core { sources, .. } => Some(sources),
        }
    }

    /// Whether a global is the user's, or was generated for the user's code.
    pub fn is_users(&self, global: GlobalId) -> bool {
        global >= self.first_of_user
    }
}
