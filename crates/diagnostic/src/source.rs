//! Source text and positions in it.

use serde::{Deserialize, Serialize};
use std::{fmt, sync::Arc};

/// A file in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FileId(u32);

/// A range of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The offset of the first byte.
    pub start: u32,
    /// The offset past the last byte.
    pub end: u32,
}

impl Span {
    /// The span of code that the user did not write.
    pub const NONE: Span = Span { file: FileId(0), start: 0, end: 0 };

    /// Whether this is [`Span::NONE`].
    pub fn is_none(self) -> bool {
        self.file == Span::NONE.file
    }

    /// This span, or `other` if there is none.
    pub fn or(self, other: Span) -> Span {
        if self.is_none() { other } else { self }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }
}

/// A position that needs no [`Sources`] to be shown. It prints as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The file's name as the user gave it.
    pub file: Arc<str>,
    /// Counted from 1.
    pub line: u32,
    /// Counted in characters from 1.
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// One file's name and text.
#[derive(Debug)]
pub struct SourceFile {
    /// The name as the user gave it.
    pub name: Arc<str>,
    /// The text, without a byte order mark.
    pub text: String,
    line_starts: Vec<u32>,
}

/// Every file of one compilation. Cloning shares the text.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<SourceFile>>,
}

impl Sources {
    /// Adds a file, dropping its byte order mark.
    pub fn add(&mut self, name: &str, text: &str) -> FileId {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let after_newlines = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_newlines).collect();
        self.files.push(Arc::new(SourceFile { name: name.into(), text, line_starts }));
        FileId(self.files.len() as u32)
    }

    /// The file with this id; none for that of [`Span::NONE`].
    pub fn get(&self, file: FileId) -> Option<&Arc<SourceFile>> {
        self.files.get((file.0 as usize).checked_sub(1)?)
    }

    /// The files, in the order in which they were added.
    pub fn files(&self) -> impl Iterator<Item = &SourceFile> {
        self.files.iter().map(|file| &**file)
    }

    /// Where a span starts.
    pub fn place(&self, span: Span) -> Option<Place> {
        let file = self.get(span.file)?;
        let line = file.line_starts.partition_point(|&start| start <= span.start);
        let before = file.text.get(file.line_starts[line - 1] as usize..span.start as usize)?;
        let column = before.chars().count() as u32 + 1;
        Some(Place { file: file.name.clone(), line: line as u32, column })
    }
}
