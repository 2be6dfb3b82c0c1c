//! The machine with the world around it: fuel, nested runs, and the host's ways in.

use crate::{
    Error, ErrorKind, Natives, Scope, Statistics, Streams,
    bytecode::MOST_ARGUMENTS,
    error::Result,
    host::Handles,
    machine::{Event, Floor, Machine, Operand},
    service::{Files, Plans},
    source::Source,
};
use kikori_core::{GlobalId, Program};
use kikori_diagnostic::{Place, Sources, deeper};
use std::sync::Arc;

/// The most runs under way at once. Each call from a native procedure back to Haskell is one.
const MOST_NESTED_RUNS: usize = 100_000;

/// The limits of a [`Vm`], and what it runs.
#[derive(Clone, Debug)]
pub struct Options {
    /// Runs the definitions as written, even where the optimiser has made others.
    pub as_written: bool,
    /// The most calls and jumps in one entry from the host.
    pub fuel: Option<u64>,
    /// The most bytes of stack.
    pub stack_limit: usize,
    /// The most bytes of live data. Objects count twice, for the room to copy them; the elements of
    /// vectors count once, and not at all if they are the host's.
    pub heap_limit: usize,
    /// Where and how plans run.
    pub plans: kikori_runtime::Options,
    /// What `foreign import ccall` may name.
    pub natives: Natives,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            as_written: false,
            fuel: None,
            stack_limit: 1 << 30,
            heap_limit: (4u64 << 30).try_into().unwrap_or(usize::MAX / 4),
            plans: Default::default(),
            natives: Natives::default(),
        }
    }
}

/// A program that is ready to run, with its heap. Top-level values are kept from call to call.
pub struct Vm {
    pub(crate) machine: Machine,
    pub(crate) files: Files,
    pub(crate) plans: Plans,
    pub(crate) natives: Natives,
    pub(crate) handles: Handles,
    /// The program's name, then its arguments.
    pub(crate) arguments: Vec<String>,
    full_tank: u64,
    fuel: u64,
    nested_runs: usize,
}

impl Vm {
    /// A machine on the process's standard streams. Panics if the system has no memory for it.
    pub fn new(program: Arc<Program>, sources: Arc<Sources>, options: Options) -> Self {
        Self::with_source(Source::new(program, sources, options.as_written), options)
    }

    pub(crate) fn with_source(source: Source, options: Options) -> Self {
        Self {
            machine: Machine::new(source, &options).expect("a few megabytes of memory"),
            files: Files::new(Streams::default()),
            plans: Plans::new(options.plans),
            natives: options.natives,
            handles: Handles::default(),
            arguments: vec![String::from("main")],
            full_tank: options.fuel.unwrap_or(u64::MAX),
            fuel: 0,
            nested_runs: 0,
        }
    }

    /// The program.
    pub fn program(&self) -> &Arc<Program> {
        &self.machine.source().program
    }

    /// Where an error happened.
    pub fn place(&self, error: &Error) -> Option<Place> {
        self.machine.source().place(error.span)
    }

    /// An error as it is shown to a person: with its place, and its source line if there is text.
    pub fn render(&self, error: &Error) -> String {
        match (self.machine.source().sources(), self.place(error)) {
            (Some(sources), _) => error.diagnostic().render(sources),
            (None, Some(place)) => format!("error: {error}\n --> {place}"),
            (None, None) => format!("error: {error}"),
        }
    }

    /// What the machine has allocated and collected so far.
    pub fn statistics(&self) -> Statistics {
        self.machine.statistics()
    }

    /// Replaces the standard streams, and closes any files.
    pub fn set_streams(&mut self, streams: Streams) {
        self.files = Files::new(streams);
    }

    /// The procedures that it may call.
    pub fn natives(&self) -> &Natives {
        &self.natives
    }

    /// Runs an action as a whole program, given its name and then its arguments, and gives its exit
    /// status. Top-level values that it can no longer reach are freed as it goes.
    pub fn run_main(&mut self, main: GlobalId, arguments: &[String]) -> Result<i32> {
        self.arguments = arguments.to_vec();
        self.machine.runs_once = true;
        let outcome = self.entered(|vm| {
            vm.machine.push_global(main)?;
            vm.machine.construct(0, 0)?;
            vm.apply(1)
        });
        self.machine.runs_once = false;
        match outcome {
            Ok(()) => Ok(0),
            Err(Error { kind: ErrorKind::Exit(status), .. }) => Ok(status),
            Err(error) => {
                // An action that the library put together may fail with no frame of the user's.
                let defined = self.program().globals.get(main.0 as usize).map(|it| it.span);
                Err(Error { span: error.span.or(defined.unwrap_or(error.span)), ..error })
            }
        }
    }

    /// Works with values that need not be evaluated or read whole. Handles last until it ends.
    pub fn scope<T>(&mut self, work: impl FnOnce(&mut Scope) -> Result<T>) -> Result<T> {
        self.entered(|vm| work(&mut Scope::new(vm, None)))
    }

    /// One entry from the host. It starts afresh even if a panic cut the last one short.
    pub(crate) fn entered<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.fuel = self.full_tank;
        self.release_all();
        let outcome = work(self);
        self.release_all();
        self.machine.recover();
        match (outcome, self.files.flush_all()) {
            (Ok(_) | Err(Error { kind: ErrorKind::Exit(_), .. }), Err(error)) => Err(error),
            (outcome, _) => outcome,
        }
    }

    pub(crate) fn release_all(&mut self) {
        self.machine.truncate(0);
        self.release_handles(0);
    }

    pub(crate) fn burn_fuel(&mut self) -> Result<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(ErrorKind::OutOfFuel)?;
        Ok(())
    }

    /// Evaluates an operand in its place.
    #[inline]
    pub(crate) fn force(&mut self, operand: Operand) -> Result<()> {
        if !self.machine.is_evaluated(operand) {
            self.machine.push_copy(operand);
            self.apply(0)?;
            self.machine.pop_into(operand);
        }
        Ok(())
    }

    /// Replaces a function and the arguments above it by the value of their application.
    pub(crate) fn apply(&mut self, arguments: usize) -> Result<()> {
        debug_assert!(arguments <= MOST_ARGUMENTS);
        self.run(arguments, u64::MAX).map(drop)
    }

    /// As [`Vm::apply`], but with a budget it stops early where it runs out of that, or meets a
    /// thunk that is being evaluated. Then it gives false, and the work can be taken up later.
    pub(crate) fn run(&mut self, arguments: usize, budget: u64) -> Result<bool> {
        if self.nested_runs == MOST_NESTED_RUNS {
            let what = "calls between Haskell and the host";
            return Err(ErrorKind::TooDeep { what, limit: MOST_NESTED_RUNS }.into());
        }
        let floor = self.machine.begin(arguments)?;
        let height = self.machine.height();
        self.nested_runs += 1;
        let outcome = self.finish(budget);
        self.nested_runs -= 1;
        outcome.map_err(|error| self.fail(floor, height, error))
    }

    #[cold]
    fn fail(&mut self, floor: Floor, height: Operand, error: Error) -> Error {
        self.machine.truncate(height);
        self.machine.unwind(floor, error)
    }

    fn finish(&mut self, mut budget: u64) -> Result<bool> {
        let is_tentative = budget != u64::MAX;
        loop {
            let given = budget.min(self.fuel);
            let mut left = given;
            let event = self.machine.run(&mut left);
            (budget, self.fuel) = (budget - (given - left), self.fuel - (given - left));
            match event {
                Ok(Event::Finished) => return Ok(true),
                Ok(Event::Request(service, first)) => {
                    deeper(|| self.serve(&service, first))?;
                    self.machine.reply(first);
                }
                Ok(Event::OutOfFuel) if self.fuel == 0 => return Err(ErrorKind::OutOfFuel.into()),
                Ok(Event::OutOfFuel) => break,
                Err(error) if is_tentative && error.kind == ErrorKind::Loop => break,
                Err(error) => return Err(error),
            }
        }
        self.machine.interrupt()?;
        Ok(false)
    }
}
