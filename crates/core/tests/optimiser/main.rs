//! The optimiser, on programs that the front end compiles and the VM runs.

mod budget;
mod code;
mod random;
mod trace;

use kikori_core::{GlobalId, ModuleId, OptimiseError, Options, Record, Trace, optimise};
use kikori_diagnostic::Sources;
use kikori_types::{Frontend, Origin};
use kikori_vm::{Capture, Streams, Vm};
use std::sync::{Arc, LazyLock};

static LIBRARY: LazyLock<Frontend> = LazyLock::new(kikori_library::load);

/// A module that has passed the type checker.
struct Module {
    frontend: Frontend,
    sources: Arc<Sources>,
    id: ModuleId,
}

impl Module {
    fn new(text: &str) -> Module {
        let (mut frontend, mut sources) = (LIBRARY.clone(), Sources::default());
        let file = sources.add("Test.hs", text);
        match frontend.load(&mut sources, file, Origin::User, &mut |_| None) {
            Ok(loaded) => Module { id: loaded.modules[0], frontend, sources: sources.into() },
            Err(errors) => panic!("{}", errors[0].render(&sources)),
        }
    }

    fn try_optimise(&mut self, record: Record) -> Result<Trace, OptimiseError> {
        optimise(&mut self.frontend.program, self.id, &Options { check: true, roots: None, record })
    }

    fn optimise(&mut self, record: Record) -> Trace {
        self.try_optimise(record).unwrap_or_else(|error| panic!("{error}"))
    }

    fn global(&self, name: &str) -> GlobalId {
        self.frontend.value(self.id, name).expect("the test defines it")
    }

    fn machine(&self) -> Vm {
        let options = kikori_vm::Options { fuel: Some(20_000_000), ..Default::default() };
        Vm::new(self.frontend.program.clone().into(), self.sources.clone(), options)
    }

    /// What `main` prints, and how it ends.
    fn run(&self) -> (String, Result<i32, kikori_vm::Error>) {
        let (mut vm, output) = (self.machine(), Capture::default());
        vm.set_streams(Streams { output: Box::new(output.clone()), ..Streams::default() });
        let status = vm.run_main(self.global("main"), &["test".into()]);
        (output.take(), status)
    }
}

/// The optimised definition of a name, on one line.
fn optimised(text: &str, name: &str) -> String {
    let mut module = Module::new(text);
    module.optimise(Record::Nothing);
    let program = &module.frontend.program;
    program.show_expr(program[module.global(name)].best().unwrap()).abridged(usize::MAX)
}

/// What an optimised program prints.
fn output(text: &str) -> String {
    let mut module = Module::new(text);
    module.optimise(Record::Nothing);
    let (printed, status) = module.run();
    assert_eq!(status, Ok(0));
    printed
}
