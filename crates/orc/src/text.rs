//! The parser of `.orc` files. A line is a directive or an instruction.

use crate::literal::Literal;
use crate::{Angle, Error, Function, Instruction, Kind, OPCODES, Opcode, Operand};
use crate::{ParameterKind, Variable, Virtual};
use kikori_diagnostic::{Diagnostic, FileId, Sources, Span, nearest};
use kikori_kernel::Type;
use rustc_hash::{FxHashMap, FxHashSet};

/// The contents of a `.orc` file.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The C function that `.init` asks for, which compiles all the others.
    pub init: Option<String>,
    /// The functions, in order.
    pub functions: Vec<Function>,
    /// What is valid but probably not what was meant.
    pub warnings: Vec<Diagnostic>,
}

/// Parses and checks a file, stopping at its first error.
pub fn parse(sources: &Sources, file: FileId) -> Result<Program, Diagnostic> {
    let text = sources.get(file).map_or("", |file| &file.text);
    let mut parser = Parser::default();
    for line in text.split(['\n', '\r']) {
        let code = line.split('#').next().unwrap_or(line);
        let mut words = Words::new(file, text, code);
        if let Some(first) = words.next() {
            parser.line(first, words)?;
        }
    }
    Ok(parser.program)
}

const DECLARATIONS: [(&str, Kind); 8] = [
    (".source", Kind::Source),
    (".dest", Kind::Dest),
    (".accumulator", Kind::Accumulator),
    (".temp", Kind::Temporary),
    (".param", Kind::Parameter(ParameterKind::Int)),
    (".floatparam", Kind::Parameter(ParameterKind::Float)),
    (".longparam", Kind::Parameter(ParameterKind::Long)),
    (".doubleparam", Kind::Parameter(ParameterKind::Double)),
];

const OTHER_DIRECTIVES: [&str; 8] =
    [".function", ".init", ".backup", ".flags", ".n", ".m", ".const", ".virtual"];

/// The directive that declares a variable of this kind.
pub(crate) fn directive(kind: Kind) -> &'static str {
    DECLARATIONS.iter().find(|(_, declared)| *declared == kind).map_or(".virtual", |row| row.0)
}

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    span: Span,
}

impl Word<'_> {
    fn error(self, error: Error) -> Diagnostic {
        Diagnostic::error(self.span, error)
    }

    fn unknown<'n>(
        self,
        error: fn(String) -> Error,
        known: impl IntoIterator<Item = &'n str>,
    ) -> Diagnostic {
        let shown: String = self.text.chars().take(64).collect();
        let suggestion = nearest(&shown, known).map(|name| format!("did you mean `{name}`?"));
        suggestion.into_iter().fold(self.error(error(shown)), Diagnostic::note)
    }

    /// A size, a length or an alignment. C callers pass these as `int`.
    fn count(self) -> Result<u32, Diagnostic> {
        let whole = Literal::parse(self.text)
            .filter(|literal| matches!(literal, Literal::Whole(_) | Literal::Pattern(_)));
        let count = whole.and_then(|literal| i32::try_from(literal.bits()).ok());
        let count = count.map(|count| count as u32);
        count.ok_or_else(|| self.error(Error::Expected("a whole number from 0 to 2147483647")))
    }
}

/// What is left of a line.
struct Words<'a> {
    text: &'a str,
    rest: &'a str,
    /// Of the last word taken.
    span: Span,
}

impl<'a> Words<'a> {
    /// `line` is a slice of `text`.
    fn new(file: FileId, text: &'a str, line: &'a str) -> Self {
        Self { text, rest: line, span: Span { file, start: 0, end: 0 } }
    }

    fn expect(&mut self, what: &'static str) -> Result<Word<'a>, Diagnostic> {
        let after = Span { start: self.span.end, ..self.span };
        self.next().ok_or_else(|| Diagnostic::error(after, Error::Expected(what)))
    }

    fn finish(mut self) -> Result<(), Diagnostic> {
        self.next().map_or(Ok(()), |word| Err(word.error(Error::Expected("the end of the line"))))
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        let separates = |c: char| c == ',' || c.is_whitespace();
        let rest = self.rest.trim_start_matches(separates);
        let (text, rest) = rest.split_at(rest.find(separates).unwrap_or(rest.len()));
        self.rest = rest;
        let start = text.as_ptr().addr() - self.text.as_ptr().addr();
        self.span = Span { start: start as u32, end: (start + text.len()) as u32, ..self.span };
        (!text.is_empty()).then_some(Word { text, span: self.span })
    }
}

/// What a name stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Variable(usize),
    Constant { literal: Literal, size: usize },
}

#[derive(Default)]
struct Parser<'a> {
    program: Program,
    function_names: FxHashSet<&'a str>,
    /// The names in the last function.
    scope: FxHashMap<&'a str, Meaning>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, first: Word<'a>, mut words: Words<'a>) -> Result<(), Diagnostic> {
        match first.text {
            ".init" => self.program.init = Some(words.expect("a name")?.text.to_owned()),
            ".function" => {
                let name = words.expect("a name")?;
                if !self.function_names.insert(name.text) {
                    let message = "an earlier function has this name, and is the one that is used";
                    self.program.warnings.push(Diagnostic::warning(name.span, message));
                }
                let mut function = Function::new(name.text);
                function.span = name.span;
                self.program.functions.push(function);
                self.scope = FxHashMap::default();
            }
            _ => {
                let Program { functions, warnings, .. } = &mut self.program;
                let Some(function) = functions.last_mut() else {
                    return Err(first.error(Error::OutsideFunction));
                };
                let mut body = Body { function, warnings, scope: &mut self.scope };
                if first.text.starts_with('.') {
                    body.directive(first, words)?;
                } else {
                    body.instruction(first, words)?;
                }
            }
        }
        Ok(())
    }
}

/// The function that is being parsed.
struct Body<'p, 'a> {
    function: &'p mut Function,
    warnings: &'p mut Vec<Diagnostic>,
    scope: &'p mut FxHashMap<&'a str, Meaning>,
}

impl<'a> Body<'_, 'a> {
    fn directive(&mut self, first: Word<'a>, mut words: Words<'a>) -> Result<(), Diagnostic> {
        // To liborc, a count of 0 is one that was not given.
        let given = |word: Word| word.count().map(|count| (count > 0).then_some(count));
        let shape = &mut self.function.shape;
        match first.text {
            ".backup" => self.function.backup = Some(words.expect("a name")?.text.to_owned()),
            ".flags" => shape.two_dimensional |= words.any(|flag| flag.text == "2d"),
            ".m" => shape.m = given(words.expect("a number of rows")?)?,
            ".n" => {
                while let Some(word) = words.next() {
                    let (field, number) = match word.text {
                        "mult" => (&mut shape.n_multiple, words.expect("a number")?),
                        "min" => (&mut shape.n_minimum, words.expect("a number")?),
                        "max" => (&mut shape.n_maximum, words.expect("a number")?),
                        _ => (&mut shape.n, word),
                    };
                    *field = given(number)?;
                }
            }
            _ => self.declaration(first, words)?,
        }
        Ok(())
    }

    fn declaration(&mut self, first: Word<'a>, mut words: Words<'a>) -> Result<(), Diagnostic> {
        let known = DECLARATIONS.iter().map(|row| row.0).chain(OTHER_DIRECTIVES);
        if !known.clone().any(|name| name == first.text) {
            return Err(first.unknown(Error::UnknownDirective, known));
        }
        let size_word = words.expect("a size in bytes")?;
        let size = size_word.count()? as usize;
        let name = words.expect("a name")?;
        let meaning = if first.text == ".const" {
            let value = words.expect("a value")?;
            let literal = Literal::parse(value.text);
            let literal = literal.ok_or_else(|| value.error(Error::Expected("a number")))?;
            Meaning::Constant { literal, size }
        } else {
            let variable = match DECLARATIONS.iter().find(|row| row.0 == first.text) {
                Some(&(_, kind)) => attributes(Variable::new(name.text, kind, size), words)?,
                None => Variable::new(name.text, Kind::Virtual(self.virtual_array(words)?), size),
            };
            let declared = self.function.declare(variable);
            Meaning::Variable(declared.map_err(|error| size_word.error(error))?)
        };
        match self.scope.insert(name.text, meaning) {
            Some(_) => Err(name.error(Error::Duplicate(name.text.to_owned()))),
            None => Ok(()),
        }
    }

    fn virtual_array(&self, mut words: Words<'a>) -> Result<Virtual, Diagnostic> {
        const FORMS: &str = "`index`, `sin` or `cos`";
        let form = words.expect(FORMS)?;
        let array = match form.text {
            "index" => Virtual::Index,
            "sin" | "cos" => {
                let step = self.angle(words.expect("a step, in radians for each element")?)?;
                let phase = words.next().map_or(Ok(Angle::Radians(0.0)), |w| self.angle(w))?;
                match form.text {
                    "sin" => Virtual::Sin { step, phase },
                    _ => Virtual::Cos { step, phase },
                }
            }
            _ => return Err(form.error(Error::Expected(FORMS))),
        };
        words.finish().map(|()| array)
    }

    fn angle(&self, word: Word<'a>) -> Result<Angle, Diagnostic> {
        match self.meaning(word, size_of::<f64>())? {
            Meaning::Constant { literal, size } => Ok(Angle::Radians(literal.radians(size))),
            Meaning::Variable(at) if self.function.variables()[at].is_parameter() => {
                Ok(Angle::Parameter(at))
            }
            Meaning::Variable(_) => Err(word.error(Error::Expected("a constant or a parameter"))),
        }
    }

    /// A literal is a constant of the size `size`.
    fn meaning(&self, word: Word<'a>, size: usize) -> Result<Meaning, Diagnostic> {
        let literal =
            || Literal::parse(word.text).map(|literal| Meaning::Constant { literal, size });
        let meaning = self.scope.get(word.text).copied().or_else(literal);
        meaning.ok_or_else(|| word.unknown(Error::UnknownOperand, self.scope.keys().copied()))
    }

    fn instruction(&mut self, first: Word<'a>, mut words: Words<'a>) -> Result<(), Diagnostic> {
        let (lanes, name) = match first.text {
            "x2" => (2, words.expect("an opcode")?),
            "x4" => (4, words.expect("an opcode")?),
            _ => (1, first),
        };
        let opcode = Opcode::named(name.text).ok_or_else(|| {
            name.unknown(Error::UnknownOpcode, OPCODES.iter().map(|opcode| opcode.name))
        })?;
        let words: Vec<Word> = words.collect();
        let lane = |at: usize| opcode.operand_type(at.min(opcode.operand_count() - 1));
        let mut operands = Vec::new();
        for (at, &word) in words.iter().enumerate() {
            operands.push(match self.meaning(word, lane(at).bytes())? {
                Meaning::Variable(position) => Operand::Variable(position),
                Meaning::Constant { literal, size } => {
                    let advice = misreading(literal, lane(at));
                    self.warnings.extend(advice.map(|text| Diagnostic::warning(word.span, text)));
                    Operand::Constant { bits: literal.bits(), size }
                }
            });
        }
        let instruction = Instruction { opcode, lanes, operands };
        let appended = self.function.append(instruction.clone());
        appended.map_err(|(at, error)| at.map_or(name, |at| words[at]).error(error))?;
        for (at, word) in words.iter().enumerate() {
            let (cut, lane) = (self.function.scalar_lane(&instruction, at), lane(at).bytes());
            if cut != lane {
                let message = format!(
                    "as in liborc, this is cut to size {cut}, as at an earlier use, not to size {lane}"
                );
                let note =
                    "to have each lane filled, put it in a temporary with a prefixed `loadp`";
                self.warnings.push(Diagnostic::warning(word.span, message).note(note));
            }
        }
        Ok(())
    }
}

/// Reads `[align K] [CTYPE]`. Real files have such words after temporaries and parameters too.
fn attributes(mut variable: Variable, mut words: Words) -> Result<Variable, Diagnostic> {
    let mut c_type = Vec::new();
    while let Some(word) = words.next() {
        match word.text {
            "align" => variable.alignment = Some(words.expect("an alignment")?.count()?),
            text => c_type.push(text),
        }
    }
    variable.c_type = (!c_type.is_empty()).then(|| c_type.join(" "));
    Ok(variable)
}

/// Advice on a constant whose bits, read as a `lane`, are not the number that was written.
fn misreading(literal: Literal, lane: Type) -> Option<String> {
    let suffix = if lane == Type::F64 { "L" } else { "" };
    let meant = match (literal, lane) {
        (Literal::Whole(value), Type::F32 | Type::F64) if value.unsigned_abs() < 1 << 23 => {
            value as f64
        }
        (Literal::Float(value), Type::F64) | (Literal::Double(value), Type::F32) => value,
        _ => return None,
    };
    (meant != 0.0).then(|| {
        format!(
            "this constant is taken as a bit pattern; for the number, write `{meant:?}{suffix}`"
        )
    })
}
