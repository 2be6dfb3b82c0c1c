//! How much of each thing a module may have, so that every pass stays within time and memory.

use crate::error::{Error, Result};
use kikori_diagnostic::Span;

/// A greatest number, and what it counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit(pub usize, pub &'static str);

pub(crate) const TOKENS: Limit = Limit(500_000, "tokens in a file");
pub(crate) const NESTING: Limit = Limit(2_000, "levels of nesting");
pub(crate) const NUMBER: Limit = Limit(20_000, "characters in a number");
pub(crate) const STATEMENTS: Limit = Limit(20_000, "statements or qualifiers in a row");
pub(crate) const OPERATORS: Limit = Limit(50_000, "operators in a row");
pub(crate) const ELEMENTS: Limit = Limit(50_000, "elements in a pattern");
pub(crate) const FIELDS: Limit = Limit(1_000, "fields or methods in a constructor or class");
pub(crate) const IMPORTS: Limit = Limit(1_000, "imports in a module");

impl Limit {
    pub fn check(self, count: usize, span: Span) -> Result<()> {
        if count > self.0 { Err(Error::Limit(self).at(span)) } else { Ok(()) }
    }
}
