//! What can be wrong with the text of a module.

use crate::{Name, limit::Limit};
use kikori_diagnostic::{Diagnostic, Span};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("the character {0:?} cannot appear here")]
    Character(char),
    #[error("this {0} is never closed")]
    Unclosed(&'static str),
    #[error("this is not an escape sequence")]
    Escape,
    #[error("a character literal holds exactly one character")]
    CharacterLiteral,
    #[error("a string cannot hold a surrogate code point")]
    Surrogate,
    #[error("syntax error: expected {expected}, found {found}")]
    Expected { expected: &'static str, found: String },
    #[error("syntax error: this is not {0}")]
    NotA(&'static str),
    #[error("the extension {0} is not supported")]
    Unsupported(Name),
    #[error("this needs the extension {0}: put {{-# LANGUAGE {0} #-}} at the top of the file")]
    NeedsPragma(&'static str),
    #[error("a precedence is between 0 and 9")]
    Precedence,
    #[error("{0} and {1} cannot be mixed without parentheses")]
    Mixed(String, String),
    #[error("the operand of a section of `{0}` needs parentheses")]
    Section(Name),
    #[error("a `do` block must end with an expression")]
    LastStatement,
    #[error("a newtype has exactly one constructor, with one lazy field and no hidden types")]
    Newtype,
    #[error("this is past the limit of {} {}", .0.0, .0.1)]
    Limit(Limit),
}

impl Error {
    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(span, self)
    }
}

/// The refusal of syntax that belongs to an extension.
pub(crate) fn unsupported<T>(extension: &str, span: Span) -> Result<T> {
    Err(Error::Unsupported(extension.into()).at(span))
}
