//! Haskell programs on the machine, both as written and optimised.

mod errors;
mod files;
mod host;
mod memory;
mod natives;
mod numbers;
mod shapes;

use kikori_core::{GlobalId, ModuleId, optimise};
use kikori_diagnostic::Sources;
use kikori_types::{Frontend, Origin};
use kikori_vm::{Capture, Error, Options, Streams, Value, Vm};
use std::sync::Arc;

/// A module named `T.hs` in a machine of its own.
struct Loaded {
    vm: Vm,
    output: Capture,
    frontend: Frontend,
    module: ModuleId,
}

impl Loaded {
    fn new(text: &str, origin: Origin, optimised: bool, options: Options) -> Self {
        let (mut frontend, mut sources) = (kikori_library::load(), Sources::default());
        let file = sources.add("T.hs", text);
        let loaded = frontend.load(&mut sources, file, origin, &mut |_| None);
        let module =
            loaded.unwrap_or_else(|errors| panic!("{}", errors[0].render(&sources))).modules[0];
        if optimised {
            optimise(&mut frontend.program, module, &Default::default()).unwrap();
        }
        let vm = Vm::new(Arc::new(frontend.program.clone()), Arc::new(sources), options);
        let mut loaded = Self { vm, output: Capture::default(), frontend, module };
        loaded.set_input(b"");
        loaded
    }

    fn set_input(&mut self, input: &'static [u8]) {
        let (output, error) = (Box::new(self.output.clone()), Box::new(self.output.clone()));
        self.vm.set_streams(Streams { input: Box::new(input), output, error });
    }

    fn global(&self, name: &str) -> GlobalId {
        self.frontend.value(self.module, name).unwrap()
    }

    fn call(&mut self, name: &str, arguments: &[Value]) -> Result<Value<'static>, Error> {
        self.vm.call(self.global(name), arguments)
    }

    /// What `main` prints.
    fn run(&mut self) -> Result<String, Error> {
        assert_eq!(self.vm.run_main(self.global("main"), &["T".into()])?, 0);
        Ok(self.output.take())
    }

    fn line_of(&self, error: &Error) -> Option<u32> {
        Some(self.vm.place(error)?.line)
    }
}

/// The module as written, and optimised.
fn both_with(text: &str, options: Options) -> [Loaded; 2] {
    let options = || Options { natives: Default::default(), ..options.clone() };
    [false, true].map(|optimised| Loaded::new(text, Origin::User, optimised, options()))
}

fn both(text: &str) -> [Loaded; 2] {
    both_with(text, Options::default())
}

fn assert_prints(text: &str, expected: &str) {
    for mut loaded in both(text) {
        assert_eq!(loaded.run().as_deref(), Ok(expected));
    }
}

fn int(number: i64) -> Value<'static> {
    number.into()
}
