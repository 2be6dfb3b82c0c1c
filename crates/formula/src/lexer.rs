//! Text to tokens, as Python cuts it.

use crate::{Error, Number};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token<'a> {
    Name(&'a str),
    Number(Number),
    /// An operator or a mark of punctuation, whether or not the language has it.
    Symbol(&'a str),
    End,
}

const PAIRS: [&str; 8] = ["**", "//", "<<", ">>", "<=", ">=", "==", "!="];

#[derive(Clone)]
pub(crate) struct Lexer<'a> {
    text: &'a str,
    rest: &'a str,
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !(character.is_ascii() || character.is_whitespace())
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, rest: text }
    }

    /// The next token, and where it starts.
    pub fn next(&mut self) -> Result<(Token<'a>, usize), Error> {
        self.skip_space();
        let offset = self.text.len() - self.rest.len();
        let Some(first) = self.rest.chars().next() else { return Ok((Token::End, offset)) };
        let digits = self.rest.strip_prefix('.').unwrap_or(self.rest);
        let token = if digits.starts_with(|it: char| it.is_ascii_digit()) {
            let text = self.take(self.number_length());
            let message = || format!("`{text}` is not a number");
            Token::Number(number(text).ok_or_else(|| Error::Syntax { message: message(), offset })?)
        } else if first.is_alphabetic() || first == '_' {
            Token::Name(self.take(self.rest.find(|it| !is_in_name(it)).unwrap_or(self.rest.len())))
        } else if matches!(first, '"' | '\'') {
            return Err(Error::Strings);
        } else {
            let is_pair = PAIRS.iter().any(|pair| self.rest.starts_with(pair));
            Token::Symbol(self.take(if is_pair { 2 } else { first.len_utf8() }))
        };
        Ok((token, offset))
    }

    fn skip_space(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.starts_with('#') {
                self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
            } else if self.rest.starts_with("\\\n") || self.rest.starts_with("\\\r\n") {
                self.take(1);
            } else {
                return;
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn number_length(&self) -> usize {
        let bytes = self.rest.as_bytes();
        let is_hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
        let mut allows_point = !is_hexadecimal;
        let continues = |&at: &usize| match bytes[at] {
            b'.' => std::mem::take(&mut allows_point),
            b'+' | b'-' => !is_hexadecimal && bytes[at - 1].eq_ignore_ascii_case(&b'e'),
            byte => {
                allows_point &= !byte.is_ascii_alphabetic();
                byte.is_ascii_alphanumeric() || byte == b'_'
            }
        };
        (0..bytes.len()).take_while(continues).count()
    }
}

fn number(text: &str) -> Option<Number> {
    let text = text.replace('_', "").to_ascii_lowercase();
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = text.strip_prefix(prefix) {
            return i128::from_str_radix(digits, radix).ok().map(Number::Integer);
        }
    }
    if let Some(imaginary) = text.strip_suffix('j') {
        return Some(Number::Complex(0.0, imaginary.parse().ok()?));
    }
    let float = text.parse().ok()?;
    let is_whole = text.bytes().all(|byte| byte.is_ascii_digit());
    Some(if is_whole {
        text.parse().map_or(Number::Huge(float), Number::Integer)
    } else {
        Number::Float(float)
    })
}
