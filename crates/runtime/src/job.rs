//! Jobs: calls that are queued, and ordered by the buffers that they use.
#![allow(unsafe_code)]

use crate::buffer::Memory;
use crate::device::Remote;
use crate::executable::Slot;
use crate::order::{Dependencies, submission};
use crate::remote::{Place, Queued};
use crate::script::ArrayWords;
use crate::stage::Code;
use crate::{
    Buffer, Error, Event, Executable, HostEvent, Mode, Outcome, RawArgument, RawArray, Workspace,
};
use kikori_kernel::{Array, Scalar};
use std::sync::Arc;

/// One argument of [`Executable::submit`].
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum JobArgument<'a> {
    Scalar(Scalar),
    Buffer(&'a Buffer),
}

impl From<Scalar> for JobArgument<'_> {
    fn from(scalar: Scalar) -> Self {
        JobArgument::Scalar(scalar)
    }
}

crate::argument::from_numbers!(JobArgument);

impl<'a> From<&'a Buffer> for JobArgument<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        JobArgument::Buffer(buffer)
    }
}

/// A call whose memory has been chosen.
struct Job {
    executable: Executable,
    arguments: Vec<Given>,
    outputs: Vec<Arc<Memory>>,
}

enum Given {
    Scalar(Scalar),
    Memory(Arc<Memory>),
}

impl Executable {
    /// Queues a call, and returns at once. The event's outcome is the scalar results, or any error.
    ///
    /// The job starts when the events in `after` have happened, and the earlier jobs have ended
    /// that write what it uses or use what it writes. An output may be an argument too.
    pub fn submit(&self, arguments: &[JobArgument], outputs: &[&Buffer], after: &[Event]) -> Event {
        let (end, device) = (HostEvent::new(), &self.0.options.device);
        let event = end.event();
        let repeated = |later: usize| {
            Some((outputs[..later].iter().position(|output| output.is(outputs[later]))?, later))
        };
        let mut dependencies = Dependencies::default();
        after.iter().for_each(|event| dependencies.need(event));
        let repeated = (1..outputs.len()).find_map(repeated);
        let job = self.reserve(arguments, outputs, &event, &mut dependencies);
        if let Some((first, second)) = repeated {
            dependencies
                .then(device, move |_| end.finish(Err(Error::OutputsOverlap(first, second))));
            return event;
        }
        match device.remote().cloned() {
            // Whoever waits for a short job would lose more time in handing it over than in doing it.
            None if dependencies.pending().is_empty() => {
                event.offer(Box::new(move || {
                    end.finish(dependencies.wait().and_then(|()| job.run_on_host()))
                }));
                let offered = event.clone();
                device.spawn(move || offered.work());
            }
            None => dependencies
                .then(device, move |verdict| end.finish(verdict.and_then(|()| job.run_on_host()))),
            Some(remote) => job.start(remote, dependencies, end),
        }
        event
    }

    /// Takes a job's place among the users of its buffers.
    fn reserve(
        &self,
        arguments: &[JobArgument],
        outputs: &[&Buffer],
        job: &Event,
        dependencies: &mut Dependencies,
    ) -> Job {
        let remote = self.0.options.device.remote();
        let location =
            |buffer: &Buffer| remote.filter(|remote| remote.holds(buffer.ty(), buffer.len()));
        let order = submission();
        let arguments: Vec<_> = (arguments.iter())
            .map(|argument| match *argument {
                JobArgument::Scalar(scalar) => Given::Scalar(scalar),
                JobArgument::Buffer(buffer) => {
                    Given::Memory(buffer.reading(&order, location(buffer), job, dependencies))
                }
            })
            .collect();
        let outputs = outputs.iter().enumerate().map(|(output, buffer)| {
            // A GPU cannot bind one array for both reading and writing.
            let still_needed = |memory: &Arc<Memory>| {
                arguments.iter().enumerate().any(|(position, argument)| {
                    matches!(argument, Given::Memory(read) if Arc::ptr_eq(read, memory))
                        && (remote.is_some() || !self.works_in_place(output, position))
                })
            };
            buffer.writing(&order, location(buffer), still_needed, job, dependencies)
        });
        Job { executable: self.clone(), outputs: outputs.collect(), arguments }
    }
}

impl Job {
    fn run_on_host(self) -> Outcome {
        let arguments = self.arguments.iter().map(|argument| match argument {
            Given::Scalar(scalar) => Ok(RawArgument::Scalar(*scalar)),
            Given::Memory(memory) => memory.on_host().map(RawArgument::Array),
        });
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        let outputs = self
            .outputs
            .iter()
            .map(|memory| memory.on_host())
            .collect::<Result<Vec<RawArray>, _>>()?;
        let mut workspace = Workspace::new(&self.executable);
        // SAFETY: the job keeps its memory alive, and its dependencies have ended.
        unsafe { workspace.call_raw(&arguments, &outputs, Mode::Parallel) }.map(<[_]>::to_vec)
    }

    /// Hands the launches to the driver now if it can wait for the dependencies itself.
    fn start(self, remote: Arc<Remote>, mut dependencies: Dependencies, end: HostEvent) {
        let device = self.executable.0.options.device.clone();
        let mut run = Run::new(self, remote);
        if !run.can_queue_ahead() {
            return dependencies.then(&device, move |verdict| {
                end.finish(verdict.and_then(|()| run.step_by_step()))
            });
        }
        let (mut after, mut queued) = (dependencies.pending(), Vec::new());
        let started = run.queue_ahead(&mut after, &mut queued);
        if let Some(last) = queued.iter().flatten().filter_map(Queued::end).next_back() {
            last.marker().into_iter().for_each(|marker| end.mark(marker.clone()));
            dependencies.follow(last.clone());
        }
        dependencies.then(&device, move |verdict| {
            end.finish(verdict.and(started).and_then(|()| run.collect(queued)))
        });
    }
}

/// A job on a device with its own memory.
struct Run {
    job: Job,
    remote: Arc<Remote>,
    frame: Vec<u64>,
    /// For each of the plan's arrays.
    memory: Vec<Option<Arc<Memory>>>,
}

impl Run {
    fn new(job: Job, remote: Arc<Remote>) -> Self {
        let script = &job.executable.0.script;
        Self { frame: script.blank.clone(), memory: vec![None; script.arrays.len()], job, remote }
    }

    /// Does all that comes before the first launch.
    fn prepare(&mut self) -> Result<(), Error> {
        let compiled = self.job.executable.0.clone();
        compiled.check_argument_count(self.job.arguments.len())?;
        compiled.check_output_count(self.job.outputs.len())?;
        for (position, (argument, slot)) in
            self.job.arguments.iter().zip(&compiled.arguments).enumerate()
        {
            let raw = match argument {
                Given::Scalar(scalar) => RawArgument::Scalar(*scalar),
                Given::Memory(memory) => RawArgument::Array(memory.shape()),
            };
            compiled.bind(&mut self.frame, position, raw)?;
            if let (Given::Memory(memory), Slot::Array(words)) = (argument, slot) {
                self.memory[words.id.index()] = Some(memory.clone());
            }
        }
        self.segment(0)?;
        compiled.check_lengths(&self.frame)?;
        for (position, (memory, output)) in
            self.job.outputs.iter().zip(&compiled.outputs).enumerate()
        {
            compiled.check_output(&self.frame, position, memory.shape())?;
            self.memory[output.words.id.index()] = Some(memory.clone());
        }
        for words in compiled.temporaries.iter().map(|temporary| temporary.words) {
            let len = words.len(&self.frame);
            let at = Some(&self.remote).filter(|remote| remote.holds(words.ty, len));
            self.memory[words.id.index()] = Some(Arc::new(Memory::new(words.ty, len, at)));
        }
        Ok(())
    }

    fn segment(&mut self, number: usize) -> Result<(), Error> {
        self.job.executable.0.script.run(number, &mut self.frame, |frame, array, index| {
            let mut element = Array::zeroed(array.ty, 1)?;
            match place(&self.memory, frame, array)? {
                Place::Device { array, .. } => {
                    self.remote.driver.download(&array, index, element.as_mut_slice())?
                }
                Place::Host(host) => {
                    // SAFETY: a plan that reads elements runs only when its dependencies have ended.
                    let elements = unsafe { host.view() };
                    element.as_mut_slice().copy_from(elements.slice(index..index + 1));
                }
            }
            Ok(element.as_slice().get(0).expect("there is one element"))
        })
    }

    fn queue(&self, number: usize, after: &[Event]) -> Result<Option<Queued>, Error> {
        let stage = &self.job.executable.0.stages[number];
        stage.check(&self.frame)?;
        let mut places = vec![None; self.memory.len()];
        for &array in stage.inputs.iter().chain(&stage.outputs) {
            places[array.id.index()] = Some(place(&self.memory, &self.frame, array)?);
        }
        let place = |array: ArrayWords| places[array.id.index()].clone().expect("found above");
        // SAFETY: the bounds are checked. The host's memory is used only when the dependencies have
        // ended, or if it is a table, which nothing writes.
        unsafe { stage.queue(&self.frame, place, after) }
    }

    /// Runs the plan, once its dependencies have ended.
    fn step_by_step(mut self) -> Outcome {
        self.prepare()?;
        let compiled = self.job.executable.0.clone();
        for (number, stage) in compiled.stages.iter().enumerate() {
            stage.collect(self.queue(number, &[])?, &mut self.frame)?;
            self.segment(number + 1)?;
        }
        Ok(self.results())
    }

    /// Whether no launch needs the host to wait. If so, the frame now has all of their arguments.
    fn can_queue_ahead(&mut self) -> bool {
        let compiled = self.job.executable.0.clone();
        self.remote.driver.capabilities().wait_lists
            && compiled.can_queue_ahead
            && self.prepare().is_ok()
            && compiled.script.run_ahead(&mut self.frame).is_ok()
            && self.memory.iter().flatten().all(|memory| memory.location().is_some())
            && compiled.tables.iter().all(|(words, table)| self.remote.holds(words.ty, table.len()))
            && compiled.stages.iter().all(|stage| {
                let length = self.frame[stage.length] as usize;
                length == 0 || matches!(stage.code(), Ok(Code::Remote(program)) if program.queues_at_once(length))
            })
    }

    fn queue_ahead(
        &self,
        after: &mut Vec<Event>,
        queued: &mut Vec<Option<Queued>>,
    ) -> Result<(), Error> {
        for number in 0..self.job.executable.0.stages.len() {
            let launch = self.queue(number, after)?;
            if let Some(end) = launch.as_ref().and_then(Queued::end) {
                *after = vec![end.clone()];
            }
            queued.push(launch);
        }
        Ok(())
    }

    /// Takes the results of the launches that were queued ahead, and runs the code after each again.
    fn collect(mut self, queued: Vec<Option<Queued>>) -> Outcome {
        let compiled = self.job.executable.0.clone();
        for (number, (stage, launch)) in compiled.stages.iter().zip(queued).enumerate() {
            stage.collect(launch, &mut self.frame)?;
            self.segment(number + 1)?;
        }
        Ok(self.results())
    }

    fn results(&self) -> Vec<Scalar> {
        self.job.executable.0.scalar_results.iter().map(|result| result.get(&self.frame)).collect()
    }
}

/// An array that has no memory of the job's is a table, to which the frame points.
fn place(memory: &[Option<Arc<Memory>>], frame: &[u64], array: ArrayWords) -> Result<Place, Error> {
    memory[array.id.index()]
        .as_ref()
        .map_or(Ok(Place::Host(array.get(frame))), |memory| memory.place())
}
