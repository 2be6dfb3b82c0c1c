//! A message about a place in the source.

use crate::{Sources, Span};
use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

/// Whether a [`Diagnostic`] stops the compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// It does not.
    Warning,
}

/// The form in which every crate's typed errors and warnings reach a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// The place.
    pub span: Span,
    /// Further lines: context, or what to change.
    pub notes: Vec<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl ToString) -> Self {
        Self { severity: Severity::Error, message: message.to_string(), span, notes: Vec::new() }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl ToString) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    /// Adds a note.
    pub fn note(mut self, note: impl ToString) -> Self {
        self.notes.push(note.to_string());
        self
    }

    /// The message, `FILE:LINE:COLUMN`, the source line with the span underlined, and the notes.
    pub fn render(&self, sources: &Sources) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message));
        if let Some(file) = sources.get(self.span.file) {
            let start = file.text.floor_char_boundary(self.span.start as usize);
            let end = file.text.floor_char_boundary(self.span.end as usize).max(start);
            let underline = AnnotationKind::Primary.span(start..end);
            group =
                group.element(Snippet::source(&file.text).path(&*file.name).annotation(underline));
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        Renderer::plain().render(&[group.elements(notes)])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_place_and_the_line() {
        let mut sources = Sources::default();
        let file = sources.add("A.hs", "\u{feff}a = 1\r\né = totl\r\n");
        let span = Span { file, start: 12, end: 16 };
        let shown = Diagnostic::error(span, "unknown name").render(&sources);
        assert!(shown.contains("A.hs:2:5") && shown.contains("é = totl"), "{shown}");
        assert_eq!(sources.place(span).unwrap().to_string(), "A.hs:2:5");
    }
}
