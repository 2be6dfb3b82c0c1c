//! Which number, or which channel of which file, fills each parameter.

use super::number;
use crate::failure::Failure;
use kikori::{Port, Scalar, Signature, Type};
use kikori_diagnostic::counted;
use kikori_media::{Content, Format, Input, PIPE};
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
    pub inputs: Vec<Input>,
}

impl Given {
    pub fn new(
        name: &str,
        signature: &Signature,
        arguments: &[OsString],
        format: Option<Format>,
    ) -> Result<Self, Failure> {
        let vectors = signature.parameters.iter().filter(|port| port.array).count();
        let scalars = signature.parameters.len() - vectors;
        let wrong = |problem: String| Failure::Usage(format!("{problem}\n  {name}: {signature}"));
        let is_number = |word: &OsString| {
            word.to_str().is_some_and(|text| {
                number::parse(text, Type::F64).or(number::parse(text, Type::Bool)).is_some()
            })
        };
        let files = arguments
            .len()
            .checked_sub(scalars)
            .filter(|&files| files <= vectors && (files > 0 || vectors == 0));
        let Some(files) = files else {
            let numbers = arguments.iter().filter(|word| is_number(word)).count();
            let (takes, found) = (
                [(scalars, "number"), (vectors, "vector")],
                [(numbers, "number"), (arguments.len() - numbers, "file")],
            );
            let [takes, found] = [takes, found]
                .map(|both| both.map(|(count, noun)| counted(count, noun)).join(" and "));
            return Err(wrong(format!("`{name}` takes {takes}, but was given {found}")));
        };
        if arguments.iter().filter(|word| *word == PIPE).count() > 1 {
            return Err(Failure::Usage("only one argument can be standard input".into()));
        }

        // With fewer files than vectors, a file's channels wait for the vectors that follow.
        let (mut given, mut waiting) = (Given { words: Vec::new(), inputs: Vec::new() }, 0..0);
        let mut arguments = arguments.iter().enumerate().peekable();
        for port in &signature.parameters {
            if port.array && waiting.is_empty() {
                let Some((position, word)) = arguments.next_if(|_| given.inputs.len() < files)
                else {
                    continue;
                };
                if is_number(word) && !Path::new(word).exists() {
                    return Err(wrong(format!(
                        "argument {} is the number {}, where `{name}` takes a vector",
                        position + 1,
                        word.display()
                    )));
                }
                given.inputs.push(Input::open(Path::new(word), format, port.element)?);
                waiting = 0..if files == vectors {
                    1
                } else {
                    given.inputs[given.inputs.len() - 1].description().channels
                };
            }
            if port.array {
                given.words.push(Word::File(
                    given.inputs.len() - 1,
                    waiting.next().filter(|_| files < vectors),
                ));
            } else if let Some((_, word)) = arguments.next() {
                given.words.push(Word::Number(word.to_string_lossy().trim_start().to_owned()));
            }
        }
        for (_, word) in arguments.filter(|(_, word)| !is_number(word)) {
            given.inputs.push(Input::open(Path::new(word), format, Type::U8)?);
        }
        let channels: usize = given.inputs.iter().map(|input| input.description().channels).sum();
        if files < vectors && channels != vectors {
            let (vectors, files, channels) =
                (counted(vectors, "vector"), counted(files, "file"), counted(channels, "channel"));
            return Err(Failure::Unsuitable(format!(
                "`{name}` takes {vectors}, but was given {files} with {channels} in all"
            )));
        }
        given.check_alike()?;
        Ok(given)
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
        match &self.inputs.first()?.description().content {
            Content::Picture { height, .. } => Some(*height),
            Content::Array { shape } if shape.len() > 1 => shape[0].try_into().ok(),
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
        let channels = |input: &Input| input.description().channels;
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
