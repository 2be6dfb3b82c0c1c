//! Which channel of which file takes each vector result.

use super::{Apply, arguments::Given};
use crate::failure::Failure;
use kikori::{Port, Signature, Slice, Type};
use kikori_diagnostic::counted;
use kikori_media::{Content, Description, Format, Input, Output, Preferences, Trace};
use std::path::PathBuf;

/// The files that are being written.
pub struct Results {
    outputs: Vec<Output>,
    /// The number of vectors that a run gives.
    vectors: usize,
    /// The file to draw in, and a trace for each vector of each run.
    plot: Option<(PathBuf, Vec<Trace>)>,
}

fn rate(description: &Description) -> Option<u32> {
    match description.content {
        Content::Sound { rate, .. } => Some(rate),
        _ => None,
    }
}

/// How many channels a result holds, given that it has as many frames as the first input.
fn interleaved_channels(result: &Port, signature: &Signature, inputs: &[&Description]) -> usize {
    let first = signature.parameters.iter().find(|port| port.array).zip(inputs.first());
    let framed = first.filter(|(_, input)| !matches!(input.content, Content::Array { .. }));
    result.interleaved
        / framed.map_or(1, |(port, input)| (port.interleaved / input.channels).max(1))
}

/// The colours of an array of shape (height, width, colours) that is one vector, unless something
/// else gives a picture its size.
fn colours_of_array(inputs: &[&Description], preferences: &Preferences) -> Option<usize> {
    let is_picture = |input: &&Description| matches!(input.content, Content::Picture { .. });
    if preferences.size.is_some() || inputs.iter().any(is_picture) {
        return None;
    }
    match inputs.first()?.shape()[..] {
        [_, _, colours @ ..=4] => Some(colours as usize),
        _ => None,
    }
}

impl Results {
    pub fn new(
        command: &Apply,
        signature: &Signature,
        runs: usize,
        given: &Given,
        preferences: &Preferences,
    ) -> Result<Self, Failure> {
        let types: Vec<_> =
            signature.results.iter().filter(|port| port.array).map(|port| port.element).collect();
        let (name, paths, vectors) = (&command.function, &command.output, types.len());
        let channels: Vec<Vec<Type>> = match paths.len() {
            0 if command.plot.is_some() => Vec::new(),
            files if files == vectors => types.iter().map(|&ty| vec![ty; runs]).collect(),
            1 if runs == 1 && vectors > 1 => vec![types],
            files => {
                let each =
                    if runs > 1 { format!(" for each of {runs} channels") } else { String::new() };
                let (vectors, files) = (counted(vectors, "vector"), counted(files, "file"));
                return Err(Failure::Usage(format!(
                    "`{name}` gives {vectors}{each}, but -o names {files}"
                )));
            }
        };
        let place =
            |path: &PathBuf| path.canonicalize().or_else(|_| std::path::absolute(path)).ok();
        let places: Vec<_> = paths
            .iter()
            .chain(&command.plot)
            .filter_map(place)
            .filter(|it| it.is_file() || !it.exists())
            .collect();
        if let Some((_, twice)) =
            places.iter().enumerate().find(|(n, place)| places[..*n].contains(place))
        {
            return Err(Failure::Usage(format!("{} would be written twice", twice.display())));
        }

        let models: Vec<_> = given.inputs.iter().map(Input::description).collect();
        let ports = signature.results.iter().filter(|port| port.array);
        let outputs = paths.iter().zip(&channels).zip(ports).map(|((path, types), port)| {
            let format =
                Format::of(path).or(preferences.format).or(models.first().map(|it| it.format));
            let interleaved = interleaved_channels(port, signature, &models);
            let count = match format {
                Some(Format::Npy | Format::Raw) => 1,
                Some(Format::Png | Format::Jpeg) => {
                    colours_of_array(&models, preferences).unwrap_or(interleaved)
                }
                _ => interleaved,
            };
            let output = match (&types[..], count) {
                (&[ty], 2..) => {
                    Output::create(path, &vec![ty; count], &models, preferences)?.interleaved()?
                }
                _ => Output::create(path, types, &models, preferences)?,
            };
            output.carrying(&given.alphas)
        });
        let outputs = outputs.collect::<Result<Vec<_>, _>>()?;
        let rate = preferences.rate.or(outputs
            .iter()
            .map(Output::description)
            .chain(models)
            .find_map(rate));
        let trace = |n: usize| {
            let title = format!("{name}: result {}, channel {}", n % vectors + 1, n / vectors + 1);
            Trace::new(title, true, rate)
        };
        let plot =
            command.plot.clone().map(|path| (path, (0..runs * vectors).map(trace).collect()));
        Ok(Self { outputs, vectors, plot })
    }

    /// Adds to one of the vectors of one run, which will have `length` elements in all.
    pub fn write(
        &mut self,
        run: usize,
        vector: usize,
        elements: Slice,
        length: usize,
    ) -> Result<(), Failure> {
        if let Some((_, traces)) = &mut self.plot {
            traces[run * self.vectors + vector].extend(elements);
        }
        let (output, channel) =
            if self.outputs.len() == self.vectors { (vector, run) } else { (0, vector) };
        Ok(self
            .outputs
            .get_mut(output)
            .map_or(Ok(()), |output| output.write(channel, elements, length))?)
    }

    /// Completes every file, and only then replaces the old ones.
    pub fn publish(self, inputs: &mut [Input]) -> Result<(), Failure> {
        let mut finished =
            self.outputs.into_iter().map(Output::finish).collect::<Result<Vec<_>, _>>()?;
        if let Some((path, results)) = self.plot {
            let mut traces = Vec::new();
            for input in inputs {
                for channel in 0..input.description().channels {
                    let title = format!("{}: channel {}", input.path().display(), channel + 1);
                    let mut trace = Trace::new(title, false, rate(input.description()));
                    for block in 0..input.blocks() {
                        trace.extend(input.read(block, channel, Type::F32)?);
                    }
                    traces.push(trace);
                }
            }
            traces.extend(results);
            finished.push(kikori_media::plot(&path, &mut traces)?);
        }
        for file in finished {
            for warning in &file.warnings {
                tell!("warning: {}: {warning}", file.path().display());
            }
            file.publish()?;
        }
        Ok(())
    }
}
