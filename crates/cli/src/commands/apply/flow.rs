//! Moving samples from the inputs, through the function, to the outputs.

use super::{arguments::Source, results::Results};
use crate::failure::Failure;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use kikori::{
    Argument, Executable, Function, Returned, Scalar, Type,
    runtime::{Stream, StreamArgument, Turn},
};
use kikori_media::Input;
use std::time::Duration;

/// Work that ends sooner shows no progress.
const PATIENCE: Duration = Duration::from_millis(500);

/// Makes every run, and gives their scalar results in order.
pub fn run(
    function: &Function,
    runs: &[Vec<Source>],
    inputs: &mut [Input],
    results: &mut Results,
) -> Result<Vec<Scalar>, Failure> {
    let types: Vec<_> = function.signature().parameters.iter().map(|port| port.element).collect();
    if let Some(executable) = function.executable() {
        return in_blocks(executable, &types, runs, inputs, results);
    }
    let mut scalars = Vec::new();
    for (run, sources) in runs.iter().enumerate() {
        let read = |(source, &ty): (&Source, _)| match *source {
            Source::Number(number) => Ok(Returned::Scalar(number)),
            Source::Channel { input, channel } => {
                inputs[input].read_all(channel, ty).map(Returned::Array)
            }
        };
        let values = sources.iter().zip(&types).map(read).collect::<Result<Vec<_>, _>>()?;
        let arguments = values.iter().map(|value| match value {
            Returned::Scalar(number) => Argument::Scalar(*number),
            Returned::Array(array) => Argument::Array(array.as_slice()),
        });
        let mut vectors = 0..;
        for result in function.call(&Vec::from_iter(arguments))? {
            match result {
                Returned::Scalar(scalar) => scalars.push(scalar),
                Returned::Array(array) => results.write(
                    run,
                    vectors.next().unwrap_or_default(),
                    array.as_slice(),
                    array.len(),
                )?,
            }
        }
    }
    Ok(scalars)
}

/// One run that is under way.
struct Run {
    stream: Stream,
    /// The block that each argument is given next.
    next: Vec<usize>,
    scalars: Option<Vec<Scalar>>,
}

/// The runs take turns, so that each block of a file is read once, and no output waits long for
/// its other channels.
fn in_blocks(
    executable: &Executable,
    types: &[Type],
    sources: &[Vec<Source>],
    inputs: &mut [Input],
    results: &mut Results,
) -> Result<Vec<Scalar>, Failure> {
    let argument = |source: &Source| match *source {
        Source::Number(number) => StreamArgument::Scalar(number),
        Source::Channel { input, channel } => {
            StreamArgument::Fed { len: inputs[input].length(channel), rewinds: true }
        }
    };
    let start = |sources: &Vec<Source>| {
        let stream = executable.stream(&Vec::from_iter(sources.iter().map(argument)))?;
        Ok(Run { stream, next: vec![0; sources.len()], scalars: None })
    };
    let mut runs = sources.iter().map(start).collect::<Result<Vec<_>, Failure>>()?;
    let mut progress = Progress::new(inputs.iter().map(Input::blocks).max().unwrap_or(0));
    while runs.iter().any(|run| run.scalars.is_none()) {
        for (position, run) in runs.iter_mut().enumerate().filter(|(_, run)| run.scalars.is_none())
        {
            match run.stream.advance()? {
                Turn::Feed(argument) => {
                    let Source::Channel { input, channel } = sources[position][argument] else {
                        continue;
                    };
                    run.stream.feed(
                        argument,
                        inputs[input].read(run.next[argument], channel, types[argument])?,
                    )?;
                    run.next[argument] += 1;
                }
                Turn::Rewind(argument) => run.next[argument] = 0,
                Turn::Output => {
                    for (vector, &length) in run.stream.lengths().into_iter().flatten().enumerate()
                    {
                        results.write(position, vector, run.stream.output(vector), length)?;
                    }
                }
                Turn::Done(scalars) => run.scalars = Some(scalars),
            }
        }
        progress.show(runs[0].next.iter().copied().max().unwrap_or(0));
    }
    Ok(runs.into_iter().flat_map(|run| run.scalars).flatten().collect())
}

/// A bar that appears on a terminal once the work has taken a while.
struct Progress {
    bar: ProgressBar,
    is_shown: bool,
}

impl Progress {
    fn new(blocks: usize) -> Self {
        let template =
            if blocks == 0 { "{spinner} {elapsed}" } else { "{wide_bar} {percent}%, {eta} left" };
        let style =
            ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(Some(blocks as u64), ProgressDrawTarget::hidden());
        Self { bar: bar.with_style(style), is_shown: false }
    }

    fn show(&mut self, blocks: usize) {
        if !self.is_shown && self.bar.elapsed() > PATIENCE {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
            self.is_shown = true;
        }
        self.bar.set_position(blocks as u64);
    }
}
