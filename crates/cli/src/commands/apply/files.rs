//! How many vectors each file among the arguments fills.

use crate::failure::Failure;
use kikori::{Signature, Type};
use kikori_diagnostic::counted;
use kikori_media::{Description, Format, Input};
use std::path::Path;

/// One way to take files as channels.
#[derive(Clone, Copy)]
pub struct Reading {
    /// Whether a picture's alpha is one.
    pub alpha: bool,
    /// The longest last axis of an array that is taken as its channels.
    longest_axis: usize,
}

impl Reading {
    fn axis(self, file: &Description) -> Option<usize> {
        file.last_axis().filter(|axis| (2..=self.longest_axis).contains(axis))
    }

    pub fn channels(self, file: &Description) -> usize {
        self.axis(file).unwrap_or(file.channels - usize::from(file.has_alpha() && !self.alpha))
    }
}

/// A file among the arguments.
pub struct File<'a> {
    path: &'a Path,
    /// A raw file is opened only once the type of its parameter is known.
    input: Option<Input>,
}

impl<'a> File<'a> {
    pub fn open(path: &'a Path, format: Option<Format>) -> Result<Self, Failure> {
        let is_raw = Format::of(path).or(format) == Some(Format::Raw);
        let input = (!is_raw).then(|| Input::open(path, format, Type::U8)).transpose()?;
        Ok(Self { path, input })
    }

    pub fn into_input(self, reading: Reading, element: Type) -> Result<Input, Failure> {
        Ok(match self.input {
            Some(input) if reading.axis(input.description()).is_some() => input.split()?,
            Some(input) => input,
            None => Input::open(self.path, Some(Format::Raw), element)?,
        })
    }
}

/// With a file for each vector, the function runs on each colour, and an array is one vector.
/// With fewer, the first reading that has a channel for each vector is the one that is meant.
pub fn reading(
    name: &str,
    signature: &Signature,
    files: &[File],
    include_alpha: bool,
) -> Result<Reading, Failure> {
    let vectors = signature.parameters.iter().filter(|port| port.array).count();
    if files.len() == vectors {
        return Ok(Reading { alpha: include_alpha, longest_axis: 0 });
    }
    let descriptions = files.iter().map(|file| file.input.as_ref().map(Input::description));
    let channels = |reading: Reading| -> usize {
        descriptions.clone().map(|file| file.map_or(1, |it| reading.channels(it))).sum()
    };
    let readings = [(true, 0), (include_alpha, 0), (true, vectors), (include_alpha, vectors)]
        .map(|(alpha, longest_axis)| Reading { alpha, longest_axis });
    readings.into_iter().find(|&reading| channels(reading) == vectors).ok_or_else(|| {
        let (all, colours) = (channels(readings[0]), channels(readings[1]));
        let mut problem = format!(
            "`{name}` takes {}, but was given {} with {} in all",
            counted(vectors, "vector"),
            counted(files.len(), "file"),
            counted(all, "channel")
        );
        if colours != all {
            problem += &format!(", or {colours} without alpha");
        }
        if let Some(axis) = descriptions.clone().flatten().find_map(Description::last_axis) {
            problem += &format!("; an array's channels are its last axis, which has {axis}");
        }
        Failure::Unsuitable(problem)
    })
}
