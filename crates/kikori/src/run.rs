//! A module's `main`: running it, with the host's native procedures, and saving it as an image.

use crate::{Error, Module, Options, Report, haskell::Haskell};
use kikori_core::{GlobalId, Program, Record, builtin};
use kikori_diagnostic::Diagnostic;
use kikori_vm::{Natives, Streams, Vm};
use std::fmt::Write;

/// What to show of the optimiser's work, as GHC's `-ddump` flags do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dumps {
    /// Each rule that fires.
    pub firings: bool,
    /// The same, with the code before and after.
    pub rewrites: bool,
    /// The user's definitions once they are optimised.
    pub simplified: bool,
}

/// A program that is ready to run.
///
/// ```
/// use kikori::{Module, Options, vm::{Capture, Streams}};
///
/// let text = "foreign import ccall twice :: (Int -> Int) -> Int -> Int\n\
///             main = print (twice (twice (* 3)) 1)";
/// let mut main = Module::compile("Twice.hs", text, &Options::default())?.main()?;
/// main.natives().register("twice", |scope| {
///     let (function, start) = (scope.argument(0)?, scope.argument(1)?);
///     let once = scope.call(function, &[start.into()])?;
///     scope.call(function, &[once])
/// });
///
/// let output = Capture::default();
/// main.set_streams(Streams { output: Box::new(output.clone()), ..Streams::default() });
/// assert_eq!(main.run(&["twice".into()])?, 0);
/// assert_eq!(output.take(), "81\n");
/// # Ok::<(), kikori::Error>(())
/// ```
pub struct Main {
    vm: Vm,
    main: GlobalId,
}

impl Main {
    /// The program that [`Main::image`] saved.
    ///
    /// # Safety
    /// As for [`Vm::from_image`]: damage is detected, but the bytes are trusted as a program is.
    #[allow(unsafe_code)]
    pub unsafe fn from_image(image: &'static [u8], options: &Options) -> Result<Self, Error> {
        // SAFETY: the caller's promise.
        let (vm, main) = unsafe { Vm::from_image(image, options.for_machine(Natives::default())) }?;
        Ok(Self { vm, main })
    }

    /// Its bytecode and plans, which this version of kikori can run on any processor.
    pub fn image(&self) -> Result<Vec<u8>, Error> {
        self.vm.image(self.main).map_err(|error| self.failure(&error))
    }

    /// The procedures that its foreign imports name. They are its module's, if it has one.
    pub fn natives(&self) -> &Natives {
        self.vm.natives()
    }

    /// Replaces the process's standard streams.
    pub fn set_streams(&mut self, streams: Streams) {
        self.vm.set_streams(streams);
    }

    /// Runs it, and gives its exit status. The first of the `arguments` is the program's name.
    pub fn run(&mut self, arguments: &[String]) -> Result<i32, Error> {
        self.vm.run_main(self.main, arguments).map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &kikori_vm::Error) -> Error {
        Error::Program(vec![Report::of_run(error, &self.vm)])
    }
}

impl Module {
    /// Runs `main` with the process's standard streams, as [`Main::run`] does.
    pub fn run(&self, arguments: &[String]) -> Result<i32, Error> {
        self.main()?.run(arguments)
    }

    /// Compiles `main`.
    pub fn main(&self) -> Result<Main, Error> {
        Ok(self.main_with(Dumps::default())?.0)
    }

    /// Compiles `main`, and tells what the optimiser did.
    pub fn main_with(&self, dumps: Dumps) -> Result<(Main, String), Error> {
        let haskell = self.haskell()?;
        let (main, mut program) = (haskell.find("main")?, haskell.frontend.program.clone());
        if program[main].ty.quantified().1.head() != Some(builtin::IO) {
            let ty = program.show_type(&program[main].ty);
            let message = format!("`main` must be an IO action, but its type is {ty}");
            return Err(Error::at(
                Diagnostic::error(program[main].span, message),
                &haskell.sources,
            ));
        }
        let record = match dumps {
            Dumps { rewrites: true, .. } => Record::Rewrites,
            Dumps { firings: true, .. } => Record::Firings,
            _ => Record::Nothing,
        };
        let firings = haskell.optimise(&mut program, main, record)?.firings;
        let mut text =
            String::from_iter(firings.iter().map(|it| it.dump(&program, &haskell.sources)));
        if dumps.simplified {
            haskell.dump_definitions(&program, &mut text);
        }
        haskell.lower(&mut program, main);
        Ok((Main { vm: haskell.machine(program.into()), main }, text))
    }
}

impl Haskell {
    fn dump_definitions(&self, program: &Program, text: &mut String) {
        for (id, global) in (0..).map(GlobalId).zip(&program.globals) {
            let is_shown = global.optimised.is_some() || !self.options.optimise;
            if global.module >= self.first_user && is_shown {
                writeln!(text, "{}\n", program.show_global(id)).expect("a string takes any text");
            }
        }
    }
}
