//! Running a plan block by block, so that its arrays need not be in memory all at once.

mod held;
mod whole;

use crate::executable::Slot;
use crate::script::ArrayWords;
use crate::section::{Sectioned, Whole};
use crate::{Argument, Error, Executable, RawArgument, RawArray, Workspace, usage};
use held::{Held, Window, supply};
use kikori_kernel::plan::{ArrayId, Step};
use kikori_kernel::{Array, ParameterId, Plan, Scalar, Slice, Type, Value};
use std::ops::Range;

/// Powers of two, so that reductions keep their bits. A block of a few arrays stays in the CPU's
/// cache, and a GPU needs more to be worth a transfer.
const HOST_BLOCK: usize = 1 << 16;
const REMOTE_BLOCK: usize = 1 << 20;

/// One argument of [`Executable::stream`].
#[derive(Clone, Copy, Debug)]
pub enum StreamArgument {
    /// A number.
    Scalar(Scalar),
    /// An array that will be given to [`Stream::feed`], in pieces of any size.
    Fed {
        /// The number of elements in all.
        len: usize,
        /// Whether it can be fed again from the start. If not, the stream keeps what a later pass needs.
        rewinds: bool,
    },
}

/// What a [`Stream`] needs next.
#[derive(Clone, Debug, PartialEq)]
pub enum Turn {
    /// More of the argument at this position. The others may be fed at any time too.
    Feed(usize),
    /// The argument at this position, from its start again.
    Rewind(usize),
    /// [`Stream::output`] has new elements, until the next turn.
    Output,
    /// Nothing: these are the scalar results.
    Done(Vec<Scalar>),
}

/// A call in progress, whose arguments are fed to it and whose outputs are taken from it in pieces.
///
/// Any plan can be streamed, and on the CPU gives the bits of a single call. The stream holds what
/// a loop will still read: a window of an array that is read in order, and the whole of a table, a
/// temporary, or an array that is read or written out of order, as all of a scatter's are.
pub struct Stream {
    executable: Executable,
    frame: Vec<u64>,
    arrays: Vec<Held>,
    /// The launch that is running or next, and so the segment of scalar code before it.
    stage: usize,
    phase: Phase,
    /// Elements that scalar code has read, since their windows may move before it runs again.
    peeked: Vec<(ArrayId, usize, Scalar)>,
    lengths: Option<Vec<usize>>,
}

enum Phase {
    Scalars,
    Loop(Box<Loop>),
    /// A launch that cannot be divided into blocks.
    Whole,
    Done,
}

struct Loop {
    sectioned: Sectioned,
    workspace: Workspace,
    whole: Whole,
    next: usize,
}

/// Why the stream stopped.
enum Pause {
    Turn(Turn),
    Error(Error),
}

impl<E: Into<Error>> From<E> for Pause {
    fn from(error: E) -> Self {
        Pause::Error(error.into())
    }
}

impl Executable {
    /// Starts a call whose arrays come and go in pieces.
    pub fn stream(&self, arguments: &[StreamArgument]) -> Result<Stream, Error> {
        let compiled = &self.0;
        compiled.check_argument_count(arguments.len())?;
        let mut frame = compiled.script.blank.clone();
        let mut arrays: Vec<_> = compiled.script.arrays.iter().map(|_| Held::Nothing).collect();
        for (position, (&argument, &slot)) in arguments.iter().zip(&compiled.arguments).enumerate()
        {
            let raw = match (argument, slot) {
                (StreamArgument::Scalar(scalar), _) => RawArgument::Scalar(scalar),
                (StreamArgument::Fed { len, rewinds }, Slot::Array(ArrayWords { id, ty, .. })) => {
                    let uses =
                        usage::steps(&compiled.plan).filter(|(_, step)| usage::reads(step, id));
                    let last_use = uses
                        .last()
                        .map(|(stage, step)| moment(stage, matches!(step, Step::Launch(_))));
                    arrays[id.index()] = Held::Fed(Window {
                        position,
                        ty,
                        len,
                        rewinds,
                        last_use,
                        first: 0,
                        bytes: Vec::new(),
                    });
                    RawArgument::Array(RawArray { ty, start: std::ptr::null_mut(), len })
                }
                _ => return Err(compiled.wrong_argument(position)),
            };
            compiled.bind(&mut frame, position, raw)?;
        }
        for (words, table) in &compiled.tables {
            arrays[words.id.index()] = Held::Whole(Array::copy_of(table.as_slice())?);
        }
        Ok(Stream {
            executable: self.clone(),
            frame,
            arrays,
            stage: 0,
            phase: Phase::Scalars,
            peeked: Vec::new(),
            lengths: None,
        })
    }
}

/// Numbers the segments of scalar code and the launches between them, in order.
fn moment(stage: usize, in_launch: bool) -> usize {
    2 * stage + usize::from(in_launch)
}

impl Stream {
    /// Gives the next elements of the argument at a position.
    pub fn feed(&mut self, position: usize, elements: Slice) -> Result<(), Error> {
        let compiled = &self.executable.0;
        compiled.arguments.get(position).ok_or(Error::ArgumentCount {
            expected: compiled.arguments.len(),
            found: position + 1,
        })?;
        let window = self.arrays.iter_mut().find_map(|held| match held {
            Held::Fed(window) if (window.position, window.ty) == (position, elements.ty()) => {
                Some(window)
            }
            _ => None,
        });
        window.ok_or_else(|| compiled.wrong_argument(position))?.append(elements)
    }

    /// Works until something is needed of the caller.
    pub fn advance(&mut self) -> Result<Turn, Error> {
        loop {
            let step = match self.phase {
                Phase::Scalars => self.scalars(),
                Phase::Loop(_) => self.block(),
                Phase::Whole => self.whole_launch(),
                Phase::Done => {
                    let results = self.executable.0.scalar_results.iter();
                    return Ok(Turn::Done(results.map(|result| result.get(&self.frame)).collect()));
                }
            };
            match step {
                Ok(()) => {}
                Err(Pause::Turn(turn)) => return Ok(turn),
                Err(Pause::Error(error)) => return Err(error),
            }
        }
    }

    /// The length in all of each output. It is known by the first [`Turn::Output`].
    pub fn lengths(&self) -> Option<&[usize]> {
        self.lengths.as_deref()
    }

    /// After [`Turn::Output`], the next elements of an output; there may be none.
    ///
    /// # Panics
    /// If the plan has no output at this position.
    pub fn output(&self, position: usize) -> Slice<'_> {
        let words = self.executable.0.outputs[position].words;
        let bytes = match (&self.arrays[words.id.index()], &self.phase) {
            (Held::Whole(array), Phase::Done) => array.as_slice().bytes(),
            (Held::Passing(bytes), Phase::Loop(_)) => bytes,
            _ => &[],
        };
        Slice::from_bytes(words.ty, bytes).expect("whole elements")
    }

    /// Runs a segment of scalar code, and starts the launch after it.
    fn scalars(&mut self) -> Result<(), Pause> {
        let (compiled, now) = (self.executable.0.clone(), moment(self.stage, false));
        compiled.script.run(self.stage, &mut self.frame, |_, array, index| {
            if let Some(known) =
                self.peeked.iter().find(|known| (known.0, known.1) == (array.id, index))
            {
                return Ok(known.2);
            }
            // More elements may be read before this moment is over, so it counts as an earlier one.
            supply(&mut self.arrays, now.checked_sub(1), |id| {
                (id == array.id).then_some((index, index..index + 1))
            })
            .map_err(Pause::Turn)?;
            let element = self.arrays[array.id.index()]
                .elements(index..index + 1)
                .get(0)
                .expect("one element");
            self.peeked.push((array.id, index, element));
            Ok::<_, Pause>(element)
        })?;
        if self.lengths.is_none() {
            self.allocate()?;
        }
        let Some((stage, launch)) =
            compiled.stages.get(self.stage).zip(compiled.plan.launches().nth(self.stage))
        else {
            self.phase = Phase::Done;
            return Err(Pause::Turn(Turn::Output));
        };
        stage.check(&self.frame)?;
        let length = self.frame[stage.length];
        if length == 0 {
            stage.collect(None, &mut self.frame)?;
            self.stage += 1;
            return Ok(());
        }
        if launch.writes_in_turn() {
            self.phase = Phase::Whole;
            return Ok(());
        }
        let sectioned = Sectioned::new(
            &stage.kernel,
            if length <= i32::MAX as u64 { Type::I32 } else { Type::I64 },
        );
        let block = Executable::new(
            Plan::of_kernel(sectioned.kernel.clone(), launch.failures.clone()).into(),
            &compiled.options,
        )?;
        let parameters = stage.parameters.iter().map(|scalar| scalar.get(&self.frame)).collect();
        let whole = Whole::new(&stage.kernel, parameters, compiled.options.denormals());
        self.phase =
            Phase::Loop(Box::new(Loop { sectioned, workspace: block.workspace(), whole, next: 0 }));
        Ok(())
    }

    fn allocate(&mut self) -> Result<(), Error> {
        let compiled = &self.executable.0;
        compiled.check_lengths(&self.frame)?;
        let outputs = compiled
            .outputs
            .iter()
            .map(|output| (output.words, self.is_written_in_order(output.words)));
        let arrays: Vec<_> = outputs
            .chain(compiled.temporaries.iter().map(|temporary| (temporary.words, false)))
            .collect();
        for (words, passes) in arrays {
            self.arrays[words.id.index()] = if passes {
                Held::Passing(Vec::new())
            } else {
                Held::Whole(Array::zeroed(words.ty, words.len(&self.frame))?)
            };
        }
        self.lengths =
            Some(compiled.outputs.iter().map(|output| output.words.len(&self.frame)).collect());
        Ok(())
    }

    /// Whether it is known, before any launch, that an array is filled from start to end and not read.
    fn is_written_in_order(&self, array: ArrayWords) -> bool {
        let compiled = &self.executable.0;
        let (plan, awaited) = (&compiled.plan, usage::launches_awaited(&compiled.plan));
        // The code between launches has not run, but the part that awaits none of them can.
        let mut frame = self.frame.clone();
        if compiled.script.run_ahead(&mut frame).is_err() {
            return false;
        }
        let mut written = 0;
        if plan.launches().any(|it| it.writes_in_turn() && it.outputs.contains(&array.id)) {
            return false;
        }
        let in_order = plan.steps.iter().filter_map(|step| usage::writer(step, array.id)).all(
            |(launch, output)| {
                let known = |value: Value| {
                    (awaited[value.index()] == 0).then(|| frame[compiled.script.word(value)] as i64)
                };
                let stores = || {
                    launch
                        .kernel
                        .stores
                        .iter()
                        .filter(|store| store.output == output)
                        .map(|store| &store.address)
                };
                let base = |id: ParameterId| known(launch.parameters[id.index()]);
                let first = stores().min_by_key(|address| address.offset);
                let start = first
                    .and_then(|first| first.base.map_or(Some(0), base)?.checked_add(first.offset));
                let count = known(launch.length)
                    .map(|length| i128::from(length) * stores().count() as i128);
                let follows = count == Some(0)
                    || (usage::tiles(&launch.kernel, output)
                        && start.map(i128::from) == Some(written));
                written += count.unwrap_or(0);
                follows && count.is_some()
            },
        );
        in_order
            && written == array.len(&frame) as i128
            && !plan.steps.iter().any(|step| usage::reads(step, array.id))
    }

    /// Runs the next block of a launch.
    fn block(&mut self) -> Result<(), Pause> {
        let Phase::Loop(running) = &mut self.phase else { return Ok(()) };
        let Loop { sectioned, workspace, whole, next } = &mut **running;
        let stage = &self.executable.0.stages[self.stage];
        let length = self.frame[stage.length] as usize;
        if *next == length {
            self.arrays.iter_mut().for_each(Held::forget_block);
            stage.put(&whole.results(), &mut self.frame);
            (self.stage, self.phase) = (self.stage + 1, Phase::Scalars);
            return Ok(());
        }
        let step = if self.executable.0.options.device.remote().is_some() {
            REMOTE_BLOCK
        } else {
            HOST_BLOCK
        };
        let elements = *next..length.min(*next + step);
        let windows = |elements| {
            sectioned.windows(whole, elements, |input| stage.inputs[input.index()].len(&self.frame))
        };
        let (windows, remaining) = (windows(elements.clone()), windows(*next..length));
        let sources: Vec<_> =
            sectioned.sources.iter().map(|source| stage.inputs[source.index()].id).collect();
        supply(&mut self.arrays, Some(moment(self.stage, true)), |id| {
            let views =
                (0..sources.len()).filter(|&view| sources[view] == id && !windows[view].is_empty());
            views.map(|view| (remaining[view].start, windows[view].clone())).reduce(
                |(keep, a), (other, b)| (keep.min(other), a.start.min(b.start)..a.end.max(b.end)),
            )
        })
        .map_err(Pause::Turn)?;

        let (read, written) = windows.split_at(sources.len());
        let mut targets: Vec<_> = stage
            .outputs
            .iter()
            .map(|words| std::mem::replace(&mut self.arrays[words.id.index()], Held::Nothing))
            .collect();
        let parameters = sectioned.parameters(whole, elements.start, |array| windows[array].start);
        let lengths = std::iter::once(elements.len()).chain(written.iter().map(Range::len));
        let arguments: Vec<_> = (lengths.map(|len| Argument::Scalar((len as i64).into())))
            .chain(parameters.into_iter().map(Argument::Scalar))
            .chain(
                sources
                    .iter()
                    .zip(read)
                    .map(|(id, window)| self.arrays[id.index()].elements(window.clone()).into()),
            )
            .collect();
        let rooms = targets.iter_mut().zip(&stage.outputs).zip(written);
        let mut rooms: Vec<_> =
            rooms.map(|((held, words), window)| held.room(words.ty, window.clone())).collect();
        let outcome =
            workspace.call_parallel(&arguments, &mut rooms).map(|results| whole.push(results));
        let passes = targets.iter().any(|held| matches!(held, Held::Passing(_)));
        stage
            .outputs
            .iter()
            .zip(targets)
            .for_each(|(words, held)| self.arrays[words.id.index()] = held);
        outcome.map_err(|error| match error {
            Error::Failed { failure, index } => {
                Error::Failed { failure, index: index.map(|index| index + *next as u64) }
            }
            error => error,
        })?;
        *next = elements.end;
        if passes { Err(Pause::Turn(Turn::Output)) } else { Ok(()) }
    }
}
