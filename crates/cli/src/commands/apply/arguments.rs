//! Which number, or which channel of which file, fills each parameter.

use super::{
    Apply,
    files::{self, File, Reading},
    number,
};
use crate::failure::Failure;
use kikori::{Plan, Port, Scalar, Signature, Type};
use kikori_diagnostic::counted;
use kikori_media::{Alpha, Content, Input, PIPE};
use std::{ffi::OsString, path::Path};

/// What fills one parameter in one run of the function.
#[derive(Clone, Copy)]
pub enum Source {
    Number(Scalar),
    /// With no channel, all of them, interleaved.
    Channel {
        input: usize,
        channel: Option<usize>,
    },
}

enum Word {
    Number(String),
    /// A position among the inputs, and the channel, unless each is taken in turn.
    File(usize, Option<usize>),
}

/// The command's arguments, one for each parameter.
pub struct Given {
    words: Vec<Word>,
    reading: Reading,
    pub inputs: Vec<Input>,
    /// That of each picture whose alpha the function does not take.
    pub alphas: Vec<Alpha>,
}

fn is_number(word: &OsString) -> bool {
    word.to_str().is_some_and(|text| {
        number::parse(text, Type::F64).or(number::parse(text, Type::Bool)).is_some()
    })
}

/// Whether each argument is a file, unless they cannot fill the parameters.
fn are_files(signature: &Signature, arguments: &[OsString]) -> Option<Vec<bool>> {
    let are_vectors = Vec::from_iter(signature.parameters.iter().map(|port| port.array));
    if arguments.len() >= are_vectors.len() {
        return (arguments.len() == are_vectors.len()).then_some(are_vectors);
    }
    let scalars = are_vectors.iter().filter(|&&is_vector| !is_vector).count();
    let tests: [fn(&OsString) -> bool; 2] =
        [|word| !is_number(word), |word| word == PIPE || Path::new(word).exists()];
    tests.into_iter().map(|test| Vec::from_iter(arguments.iter().map(test))).find(|are_files| {
        are_files.contains(&true) && are_files.iter().filter(|&&it| !it).count() == scalars
    })
}

fn miscounted(name: &str, signature: &Signature, arguments: &[OsString]) -> String {
    let vectors = signature.parameters.iter().filter(|port| port.array).count();
    let numbers = arguments.iter().filter(|word| is_number(word)).count();
    let [takes, found] = [
        [(signature.parameters.len() - vectors, "number"), (vectors, "vector")],
        [(numbers, "number"), (arguments.len() - numbers, "file")],
    ]
    .map(|both| both.map(|(count, noun)| counted(count, noun)).join(" and "));
    format!("`{name}` takes {takes}, but was given {found}")
}

impl Given {
    pub fn new(command: &Apply, signature: &Signature) -> Result<Self, Failure> {
        let Apply { function: name, arguments, .. } = command;
        let wrong = |problem: String| Failure::Usage(format!("{problem}\n  {name}: {signature}"));
        let misplaced = |position: usize, found: &str, wanted: &str| {
            let (word, place) = (arguments[position].display(), position + 1);
            wrong(format!(
                "argument {place} is the {found} {word}, where `{name}` takes a {wanted}"
            ))
        };
        let are_files = are_files(signature, arguments)
            .ok_or_else(|| wrong(miscounted(name, signature, arguments)))?;
        if arguments.iter().filter(|word| *word == PIPE).count() > 1 {
            return Err(Failure::Usage("only one argument can be standard input".into()));
        }
        let open = |(position, word): (usize, _)| match Path::new(word) {
            path if is_number(word) && !path.exists() => {
                Err(misplaced(position, "number", "vector"))
            }
            path => File::open(path, command.format),
        };
        let named = arguments.iter().enumerate().filter(|&(position, _)| are_files[position]);
        let files = named.map(open).collect::<Result<Vec<_>, _>>()?;
        let reading = files::reading(name, signature, &files, command.include_alpha)?;

        // With fewer files than vectors, a file's channels wait for the vectors that follow.
        let in_turn = arguments.len() == signature.parameters.len();
        let (words, inputs, alphas) = Default::default();
        let mut given = Given { words, reading, inputs, alphas };
        let (mut files, mut position, mut waiting) = (files.into_iter(), 0, 0..0);
        for port in &signature.parameters {
            if !port.array {
                if are_files[position] {
                    return Err(misplaced(position, "file", "number"));
                }
                let text = arguments[position].to_string_lossy();
                given.words.push(Word::Number(text.trim_start().to_owned()));
                position += 1;
                continue;
            }
            if waiting.is_empty() {
                let file = files.next().filter(|_| are_files[position]);
                let file = file.ok_or_else(|| misplaced(position, "number", "vector"))?;
                let mut input = file.into_input(reading, port.element)?;
                let channels = reading.channels(input.description());
                let takes_frames = in_turn && port.interleaved > 1;
                if channels < input.description().channels && !takes_frames {
                    given.alphas.push(Alpha::of(&mut input)?);
                }
                given.inputs.push(input);
                waiting = 0..if in_turn { 1 } else { channels };
                position += 1;
            }
            let channel = waiting.next().filter(|_| !in_turn);
            given.words.push(Word::File(given.inputs.len() - 1, channel));
        }
        given.check_alike()?;
        Ok(given)
    }

    /// Makes translucent alpha one more channel, if the function runs on each in turn and moves the
    /// pixels: alpha that stayed behind would cut the wrong shape out of them.
    pub fn move_alpha_with(&mut self, plan: &Plan) {
        let moves = |(position, word): (_, &Word)| {
            matches!(*word, Word::File(input, None) if self.inputs[input].description().has_alpha())
                && plan.rearranges(position)
        };
        if !self.alphas.iter().all(Alpha::is_opaque) && self.words.iter().enumerate().any(moves) {
            self.reading.alpha = true;
            self.alphas.clear();
        }
    }

    /// Sounds at different rates, or pictures of different sizes, would be combined out of step.
    fn check_alike(&self) -> Result<(), Failure> {
        let measure = |input: &Input| match input.description().content {
            Content::Sound { rate, .. } => Some(("sound", format!("{rate} Hz"))),
            Content::Picture { width, height, .. } if width.min(height) > 1 => {
                Some(("picture", format!("{width}x{height}")))
            }
            _ => None,
        };
        let measured: Vec<_> = self
            .inputs
            .iter()
            .filter_map(|input| Some((input.path().display(), measure(input)?)))
            .collect();
        for (path, (kind, own)) in &measured {
            if let Some((other_path, (_, other))) =
                measured.iter().find(|(_, it)| it.0 == *kind && it.1 != *own)
            {
                return Err(Failure::Unsuitable(format!(
                    "{path} is a {kind} of {own}, but {other_path} one of {other}"
                )));
            }
        }
        Ok(())
    }

    /// The types that suit the arguments, for a function that takes any. To Haskell a sound or a
    /// picture is fractions, and to ORC the integers that are stored.
    pub fn element_types(&self, stored: bool) -> Vec<Type> {
        use Type::{F64, I32, I64, U32, U64};
        let numbers: &[Type] = if stored { &[I32, U32, I64, U64, F64] } else { &[I64, F64] };
        let of = |word: &Word| match *word {
            Word::Number(ref text) => numbers
                .iter()
                .copied()
                .find(|&ty| number::parse(text, ty).is_some())
                .unwrap_or(Type::Bool),
            Word::File(input, _) => match self.inputs[input].description().encoding {
                encoding if stored || !encoding.is_scaled() => encoding.ty,
                encoding => {
                    if encoding.bits > 24 {
                        Type::F64
                    } else {
                        Type::F32
                    }
                }
            },
        };
        self.words.iter().map(of).collect()
    }

    /// The number of rows in the first input, if it is a picture or a matrix.
    pub fn rows(&self) -> Option<u32> {
        match self.inputs.first()?.description().shape()[..] {
            [rows, _, ..] => rows.try_into().ok(),
            _ => None,
        }
    }

    /// The function runs once, or once for each channel. A file of one channel serves every run,
    /// and so does one that a parameter takes interleaved.
    pub fn runs(&self, name: &str, signature: &Signature) -> Result<Vec<Vec<Source>>, Failure> {
        let pairs = self.words.iter().zip(&signature.parameters);
        let in_turn = pairs.filter_map(|(word, port)| match *word {
            Word::File(input, None) if port.interleaved == 1 => Some(&self.inputs[input]),
            _ => None,
        });
        let channels = |input: &Input| self.reading.channels(input.description());
        let widest = in_turn.clone().max_by_key(|input| channels(input));
        let runs = widest.map_or(1, channels);
        if let Some((widest, odd)) =
            widest.zip(in_turn.clone().find(|input| ![1, runs].contains(&channels(input))))
        {
            let (widest, path, count) =
                (widest.path().display(), odd.path().display(), channels(odd));
            return Err(Failure::Unsuitable(format!(
                "{widest} has {runs} channels, but {path} has {count}"
            )));
        }
        let source = |run: usize, word: &Word, port: &Port| match *word {
            Word::File(input, None) if port.interleaved > 1 => {
                check_whole_frames(&self.inputs[input], port)?;
                Ok(Source::Channel { input, channel: None })
            }
            Word::File(input, channel) => {
                let channel = channel.unwrap_or(run % channels(&self.inputs[input]));
                Ok(Source::Channel { input, channel: Some(channel) })
            }
            Word::Number(ref text) => {
                number::parse(text, port.element).map(Source::Number).ok_or_else(|| {
                    let wanted = number::described(port.element);
                    let problem = format!("`{text}` is not {wanted}, which `{name}` takes");
                    Failure::Usage(format!("{problem} for `{port}`\n  {name}: {signature}"))
                })
            }
        };
        let run = |run| {
            self.words
                .iter()
                .zip(&signature.parameters)
                .map(|(word, port)| source(run, word, port))
                .collect()
        };
        (0..runs).map(run).collect()
    }
}

/// Refuses a file unless an element of the port is whole frames of it.
fn check_whole_frames(input: &Input, port: &Port) -> Result<(), Failure> {
    let (path, channels, count) =
        (input.path().display(), input.description().channels, port.interleaved);
    if count.is_multiple_of(channels) {
        return Ok(());
    }
    Err(Failure::Unsuitable(format!(
        "{path} has {channels} channels, but `{port}` takes {count} at a time"
    )))
}
