//! Tokens to a syntax tree, by recursive descent. This file has the cursor and the layout rule.

mod binding;
mod declaration;
mod expr;
mod module;
mod pattern;
mod ty;

use crate::{
    Node,
    error::{Error, Result},
    extension::Extensions,
    lexer::lex,
    limit,
    token::{Kind, Token},
    tree::{Ident, Module},
};
use kikori_diagnostic::{FileId, Span, deeper};

/// Who wrote a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// A user.
    User,
    /// The library, which needs no `LANGUAGE` pragmas and may import primitives.
    Library,
}

/// Parses a file as a module.
pub fn parse(file: FileId, text: &str, dialect: Dialect) -> Result<Module> {
    let (tokens, mut extensions) = lex(file, text)?;
    extensions.lambda_case |= dialect == Dialect::Library;
    let blocks = Vec::new();
    Parser { text, tokens, dialect, extensions, position: 0, blocks, settled: 0, depth: 0 }.module()
}

/// The column of a block in braces, to which indentation means nothing.
const EXPLICIT: u32 = 0;

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    dialect: Dialect,
    extensions: Extensions,
    position: usize,
    /// The column of each open block.
    blocks: Vec<u32>,
    /// The last token whose indentation has been taken as the start of an item.
    settled: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn token(&self) -> Token {
        self.ahead(0)
    }

    /// A coming token, whatever its indentation.
    fn ahead(&self, distance: usize) -> Token {
        self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    /// The kind of the next token, or of the one that its indentation implies before it.
    fn peek(&self) -> Kind {
        let token = self.token();
        match self.blocks.last() {
            Some(&column) if token.starts_line && token.column < column => Kind::BlockEnd,
            Some(&column)
                if token.starts_line
                    && token.column == column
                    && column != EXPLICIT
                    && self.settled != self.position =>
            {
                Kind::NextItem
            }
            _ => token.kind,
        }
    }

    fn advance(&mut self) -> Token {
        let token = self.token();
        match self.peek() {
            Kind::NextItem => self.settled = self.position,
            Kind::BlockEnd | Kind::End => {}
            _ => self.position += 1,
        }
        token
    }

    fn spelling(&self, token: Token) -> &'a str {
        &self.text[token.span.start as usize..token.span.end as usize]
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.peek() == kind;
        if found {
            self.advance();
        }
        found
    }

    /// Whether the next token is a word or symbol that is special only in some places.
    fn at_word(&self, word: &str) -> bool {
        self.peek() == self.token().kind && self.spelling(self.token()) == word
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.at_word(word) && self.eat(self.peek())
    }

    fn eat_separator(&mut self) -> bool {
        self.eat(Kind::NextItem) || self.eat(Kind::Semicolon)
    }

    fn expect(&mut self, kind: Kind, expected: &'static str) -> Result<Token> {
        if self.peek() == kind { Ok(self.advance()) } else { self.expected(expected) }
    }

    fn expected<T>(&self, expected: &'static str) -> Result<T> {
        let token = self.token();
        let found = match token.kind {
            Kind::End => "the end of the file".to_owned(),
            _ => format!("`{:.40}`", self.spelling(token)),
        };
        let error = Error::Expected { expected, found }.at(token.span);
        Err(match token.starts_line && token.kind != Kind::End {
            true => error.note("check the indentation of this line, and the brackets before it"),
            false => error,
        })
    }

    /// The span from `start` to the last token read.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn node<T>(&self, start: Span, content: T) -> Node<T> {
        Node::new(content, self.since(start))
    }

    /// Reads the next token as a name.
    fn ident(&mut self) -> Ident {
        let token = self.advance();
        let (qualifier, name) = self.spelling(token).split_at(token.qualifier as usize);
        let qualifier = qualifier.strip_suffix('.').map(Into::into);
        Ident { qualifier, name: name.into(), span: token.span }
    }

    /// A word of one kind, or in parentheses a symbol of the other.
    fn name(&mut self, word: Kind, symbol: Kind, expected: &'static str) -> Result<Ident> {
        if self.peek() == word {
            return Ok(self.ident());
        }
        if self.peek() != Kind::Open || self.ahead(1).kind != symbol {
            return self.expected(expected);
        }
        self.advance();
        if self.peek() != symbol {
            return self.expected(expected);
        }
        let name = self.ident();
        self.expect(Kind::Close, "`)`")?;
        Ok(name)
    }

    fn variable(&mut self) -> Result<Ident> {
        self.name(Kind::Variable, Kind::Operator, "a variable")
    }

    fn constructor(&mut self) -> Result<Ident> {
        self.name(Kind::Constructor, Kind::ConstructorOperator, "a name with a capital letter")
    }

    /// A symbol, or a word in backquotes.
    fn operator(&mut self) -> Result<Option<Ident>> {
        match self.peek() {
            Kind::Operator | Kind::ConstructorOperator => Ok(Some(self.ident())),
            Kind::Backquote => {
                self.advance();
                if !matches!(self.peek(), Kind::Variable | Kind::Constructor) {
                    return self.expected("a name");
                }
                let name = self.ident();
                self.expect(Kind::Backquote, "a backquote")?;
                Ok(Some(name))
            }
            _ => Ok(None),
        }
    }

    /// Parses one level deeper.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        limit::NESTING.check(self.depth, self.token().span)?;
        let parsed = deeper(|| parse(self));
        self.depth -= 1;
        parsed
    }

    /// One item or more.
    fn separated<T>(
        &mut self,
        separator: Kind,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items in parentheses, with commas between them.
    fn parenthesised<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(Kind::Open, "`(`")?;
        let items =
            if self.peek() == Kind::Close { vec![] } else { self.separated(Kind::Comma, item)? };
        self.expect(Kind::Close, "`,` or `)`")?;
        Ok(items)
    }

    /// Any number of items in braces, with commas between them.
    fn braced<T>(&mut self, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect(Kind::OpenBrace, "`{`")?;
        self.blocks.push(EXPLICIT);
        let empty = self.peek() == Kind::CloseBrace;
        let items = if empty { vec![] } else { self.separated(Kind::Comma, item)? };
        self.expect(Kind::CloseBrace, "`,` or `}`")?;
        self.blocks.pop();
        Ok(items)
    }

    /// The items of a block, in braces or laid out. A laid-out block also ends at any token that
    /// cannot continue it, which is the report's `parse-error` rule.
    fn block<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let first = self.token();
        let explicit = first.kind == Kind::OpenBrace;
        let mut items = Vec::new();
        if explicit {
            self.position += 1;
            self.blocks.push(EXPLICIT);
        } else if first.column > self.blocks.last().copied().unwrap_or(EXPLICIT) {
            self.settled = self.position;
            self.blocks.push(first.column);
        } else {
            return Ok(items);
        }
        loop {
            while self.eat_separator() {}
            if self.ends_block() {
                break;
            }
            items.push(self.nested(&mut item)?);
            if !self.eat_separator() {
                break;
            }
        }
        if explicit {
            self.expect(Kind::CloseBrace, "`;` or `}`")?;
        }
        self.blocks.pop();
        Ok(items)
    }

    fn ends_block(&self) -> bool {
        use Kind::*;
        match self.peek() {
            Operator => !self.at_word("-"),
            BlockEnd | End | Close | CloseBracket | CloseBrace | ClosePragma | Comma | Then
            | Else | Of | In | Where | Bar | ConstructorOperator | Backquote | HasType => true,
            _ => false,
        }
    }
}

/// A name that is being defined, which cannot have a qualifier.
fn unqualified(name: Ident) -> Result<Ident> {
    match name.qualifier {
        Some(_) => Err(Error::NotA("a place for a qualified name").at(name.span)),
        None => Ok(name),
    }
}
