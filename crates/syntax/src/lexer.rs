//! Text to tokens, each with the column that the layout rule needs.

use crate::{
    error::{Error, Result, unsupported},
    extension::Extensions,
    limit,
    token::{Kind, Token},
};
use kikori_diagnostic::{FileId, Span};
use logos::Logos;
use unicode_properties::{GeneralCategory as Category, UnicodeGeneralCategory};

/// What a token's first characters say. Names and comments are finished by hand: the former depend
/// on Unicode's tables, and the latter nest.
#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\v]+")]
#[logos(subpattern decimal = r"[0-9](_*[0-9])*")]
#[logos(subpattern exponent = r"_*[eE][+-]?(?&decimal)")]
enum Start {
    #[token("(", |_| Kind::Open)]
    #[token(")", |_| Kind::Close)]
    #[token("[", |_| Kind::OpenBracket)]
    #[token("]", |_| Kind::CloseBracket)]
    #[token("{", |_| Kind::OpenBrace)]
    #[token("}", |_| Kind::CloseBrace)]
    #[token(",", |_| Kind::Comma)]
    #[token(";", |_| Kind::Semicolon)]
    #[token("`", |_| Kind::Backquote)]
    #[token("#-}", |_| Kind::ClosePragma)]
    #[regex(r"'([^'\\\n]|\\[^\n][^'\n ]*)'", |_| Kind::Char)]
    #[regex(r#""([^"\\\n]|\\\^\\|\\[^ \t\r\n]|\\[ \t\r\n]+\\)*""#, |_| Kind::String)]
    Whole(Kind),
    #[regex(r"(?&decimal)|0[xX](_*[0-9a-fA-F])+|0[oO](_*[0-7])+|0[bB](_*[01])+", |_| Kind::Integer)]
    #[regex(r"(?&decimal)(\.(?&decimal)(?&exponent)?|(?&exponent))", |_| Kind::Fraction)]
    Number(Kind),
    #[regex(r"0[xX][0-9a-fA-F]+(\.[0-9a-fA-F]|[pP][+-]?[0-9])")]
    HexFloat,
    #[token("{-")]
    Comment,
    #[regex(r"\{-#[ \t\r\n]*[a-zA-Z_]+")]
    Pragma,
    #[regex(r#"[^ \t\r\n\f\v0-9()\[\]{},;`'"]"#)]
    Other,
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    scanner: logos::Lexer<'a, Start>,
    tokens: Vec<Token>,
    extensions: Extensions,
}

/// The tokens of a file, ending with [`Kind::End`], and the extensions that it asks for.
pub(crate) fn lex(file: FileId, text: &str) -> Result<(Vec<Token>, Extensions)> {
    let scanner = Start::lexer(text);
    let mut lexer = Lexer { file, text, scanner, tokens: vec![], extensions: <_>::default() };
    if text.starts_with("#!") {
        lexer.take_while(|c| c != '\n');
    }
    while let Some(start) = lexer.scanner.next() {
        let start = start.map_err(|()| lexer.unreadable().at(lexer.span()))?;
        if let Some((kind, qualifier)) = lexer.finish(start)? {
            lexer.push(kind, qualifier)?;
        }
    }
    let end = text.trim_end().len() as u32;
    let span = Span { file, start: end, end };
    lexer.tokens.push(Token { kind: Kind::End, span, qualifier: 0, column: 0, starts_line: true });
    Ok((lexer.tokens, lexer.extensions))
}

impl<'a> Lexer<'a> {
    fn span(&self) -> Span {
        let range = self.scanner.span();
        Span { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    fn unreadable(&self) -> Error {
        match self.text[self.scanner.span().start..].chars().next().unwrap_or_default() {
            '"' => Error::Unclosed("string"),
            '\'' => Error::CharacterLiteral,
            other => Error::Character(other),
        }
    }

    fn take_while(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let taken = prefix(self.scanner.remainder(), wanted);
        self.scanner.bump(taken.len());
        taken
    }

    fn push(&mut self, kind: Kind, qualifier: usize) -> Result<()> {
        let span = self.span();
        limit::TOKENS.check(self.tokens.len() + 1, span)?;
        let last = self.tokens.last();
        let (from, mut column) = last.map_or((0, 1), |last| (last.span.start, last.column));
        let mut starts_line = last.is_none();
        for (offset, c) in self.text[from as usize..span.start as usize].char_indices() {
            column = match c {
                '\n' => 1,
                '\t' => column.next_multiple_of(8) + 1,
                _ => column + 1,
            };
            starts_line |= c == '\n' && last.is_some_and(|it| from + offset as u32 >= it.span.end);
        }
        self.tokens.push(Token { kind, span, qualifier: qualifier as u32, column, starts_line });
        Ok(())
    }

    /// Reads the rest of a token, and gives its kind and the length of its qualifier; nothing for
    /// a comment or a space.
    fn finish(&mut self, start: Start) -> Result<Option<(Kind, usize)>> {
        let kind = match start {
            Start::Whole(kind) => Some(kind),
            Start::Number(kind) => {
                limit::NUMBER.check(self.scanner.slice().len(), self.span())?;
                Some(kind)
            }
            Start::HexFloat => return unsupported("HexFloatLiterals", self.span()),
            Start::Comment => self.comment().map(|_| None)?,
            Start::Pragma => self.pragma()?,
            Start::Other => match self.scanner.slice().chars().next().unwrap_or_default() {
                first if is_capital(first) => return Ok(Some(self.qualified())),
                first if is_small(first) => {
                    self.take_while(is_in_word);
                    Some(Kind::of_word(self.scanner.slice()))
                }
                first if is_symbol(first) => self.symbol(),
                first if first.is_whitespace() => None,
                first => return Err(Error::Character(first).at(self.span())),
            },
        };
        Ok(kind.map(|kind| (kind, 0)))
    }

    fn qualified(&mut self) -> (Kind, usize) {
        self.take_while(is_in_word);
        let mut qualifier = 0;
        while let Some(rest) = self.scanner.remainder().strip_prefix('.') {
            let (name, kind) = match rest.chars().next() {
                Some(c) if is_capital(c) => (prefix(rest, is_in_word), Kind::Constructor),
                Some(c) if is_small(c) => (prefix(rest, is_in_word), Kind::Variable),
                Some(':') => (prefix(rest, is_symbol), Kind::ConstructorOperator),
                Some(c) if is_symbol(c) => (prefix(rest, is_symbol), Kind::Operator),
                _ => break,
            };
            qualifier = self.scanner.slice().len() + 1;
            self.scanner.bump(name.len() + 1);
            if kind != Kind::Constructor {
                return (kind, qualifier);
            }
        }
        (Kind::Constructor, qualifier)
    }

    fn symbol(&mut self) -> Option<Kind> {
        self.take_while(is_symbol);
        let symbol = self.scanner.slice();
        if symbol.len() > 1 && symbol.bytes().all(|byte| byte == b'-') {
            self.take_while(|c| c != '\n');
            return None;
        }
        let (before, after) = (&self.text[..self.scanner.span().start], self.scanner.remainder());
        let follows =
            before.ends_with(|c| is_in_word(c) || ")]}\"".contains(c)) && !before.ends_with("-}");
        let precedes =
            after.starts_with(|c| is_in_word(c) || "([{\"".contains(c)) && !after.starts_with("{-");
        Some(Kind::of_symbol(symbol, precedes && !follows))
    }

    /// Skips to the end of a comment, and gives what it skipped.
    fn comment(&mut self) -> Result<&'a str> {
        let rest = self.scanner.remainder();
        let (mut depth, mut at) = (1, 0);
        while depth > 0 {
            (depth, at) = match rest.as_bytes().get(at..at + 2) {
                Some(b"{-") => (depth + 1, at + 2),
                Some(b"-}") => (depth - 1, at + 2),
                Some(_) => (depth, at + 1),
                None => return Err(Error::Unclosed("comment").at(self.span())),
            };
        }
        self.scanner.bump(at);
        Ok(&rest[..at - 2])
    }

    /// Pragmas that cannot change what a program does are comments.
    fn pragma(&mut self) -> Result<Option<Kind>> {
        match self.scanner.slice()["{-#".len()..].trim().to_ascii_uppercase().as_str() {
            "RULES" => return Ok(Some(Kind::RulesPragma)),
            "INLINE" => return Ok(Some(Kind::InlinePragma)),
            "NOINLINE" | "NOTINLINE" | "OPAQUE" => return Ok(Some(Kind::NoInlinePragma)),
            "OVERLAPPING" | "OVERLAPPABLE" | "OVERLAPS" | "INCOHERENT" => {
                return unsupported("OverlappingInstances", self.span());
            }
            "LANGUAGE" if self.tokens.is_empty() => {
                let lines = self.comment()?.trim_end_matches('#').lines();
                let code = lines.flat_map(|line| line.split("--").next());
                for name in code.flat_map(|line| line.split(',')).map(str::trim) {
                    if !name.is_empty() && !self.extensions.enable(name) {
                        return unsupported(name, self.span());
                    }
                }
            }
            _ => _ = self.comment()?,
        }
        Ok(None)
    }
}

fn prefix(text: &str, wanted: fn(char) -> bool) -> &str {
    &text[..text.find(|c| !wanted(c)).unwrap_or(text.len())]
}

pub(crate) fn is_capital(c: char) -> bool {
    matches!(c.general_category(), Category::UppercaseLetter | Category::TitlecaseLetter)
}

fn is_small(c: char) -> bool {
    c == '_' || matches!(c.general_category(), Category::LowercaseLetter | Category::OtherLetter)
}

fn is_in_word(c: char) -> bool {
    use Category::*;
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || c == '_' || c == '\'';
    }
    is_capital(c)
        || is_small(c)
        || matches!(
            c.general_category(),
            ModifierLetter | NonspacingMark | DecimalNumber | LetterNumber | OtherNumber
        )
}

pub(crate) fn is_symbol(c: char) -> bool {
    use Category::*;
    if c.is_ascii() {
        return "!#$%&*+./<=>?@\\^|-~:".contains(c);
    }
    matches!(
        c.general_category(),
        MathSymbol
            | CurrencySymbol
            | ModifierSymbol
            | OtherSymbol
            | ConnectorPunctuation
            | DashPunctuation
            | OtherPunctuation
    )
}
