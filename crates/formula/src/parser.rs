//! Tokens to a formula, by precedence climbing.

use crate::function::{Function, INFIX, Operator, PREFIX, PREFIX_PRECEDENCE, REDUCERS};
use crate::lexer::{Lexer, Token};
use crate::{Error, Number, Reducer, Reduction};
use kikori_diagnostic::{deeper, nearest};
use rustc_hash::FxHashMap;

const DEEPEST: usize = 1_000;
const MOST_TOKENS: usize = 50_000;

/// One operation of a stack machine. Formulas are lists of them, so nothing that reads one recurses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Node {
    Input(usize),
    Literal(Number),
    Apply(Function),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Item {
    Node(Node),
    Reduce(Reduction),
}

/// A parsed expression.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formula {
    pub(crate) items: Vec<Item>,
    names: Vec<String>,
}

impl Formula {
    /// Parses an expression in Python's syntax.
    pub fn parse(text: &str) -> Result<Formula, Error> {
        let mut parser = Parser {
            lexer: Lexer::new(text),
            token: Token::End,
            offset: 0,
            tokens: 0,
            depth: 0,
            formula: Formula::default(),
            positions: FxHashMap::default(),
        };
        parser.advance()?;
        parser.expression(0)?;
        match parser.token {
            Token::End => Ok(parser.formula),
            _ => Err(parser.expected("an operator")),
        }
    }

    /// Its variables, in the order in which they first appear.
    pub fn names(&self) -> &[String] {
        &self.names
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    offset: usize,
    tokens: usize,
    depth: usize,
    formula: Formula,
    positions: FxHashMap<&'a str, usize>,
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<(), Error> {
        (self.token, self.offset) = self.lexer.next()?;
        self.tokens += 1;
        if self.tokens > MOST_TOKENS {
            return Err(self.error(format!("the expression has more than {MOST_TOKENS} tokens")));
        }
        let (found, instead) = match self.token {
            Token::Name("and") => ("`and`", "`(x) & (y)`"),
            Token::Name("or") => ("`or`", "`(x) | (y)`"),
            Token::Name("not") => ("`not`", "`~(x)`"),
            Token::Name("if") => ("`if`", "`where(condition, x, y)`"),
            _ => return Ok(()),
        };
        Err(Error::Ambiguous { found, instead })
    }

    fn error(&self, message: String) -> Error {
        Error::Syntax { message, offset: self.offset }
    }

    fn expected(&self, what: &str) -> Error {
        self.error(match self.token {
            Token::Name(text) | Token::Symbol(text) => format!("expected {what}, found `{text}`"),
            Token::Number(_) => format!("expected {what}, found a number"),
            Token::End => format!("expected {what}, but the expression ends"),
        })
    }

    fn accept(&mut self, token: Token) -> Result<bool, Error> {
        if self.token == token { self.advance().map(|()| true) } else { Ok(false) }
    }

    fn expect(&mut self, symbol: &str) -> Result<(), Error> {
        let found = self.accept(Token::Symbol(symbol))?;
        if found { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    fn emit(&mut self, node: Node) {
        self.formula.items.push(Item::Node(node));
    }

    fn operate(&mut self, operator: Operator) {
        self.emit(Node::Apply(Function::Operator(operator)));
    }

    /// An expression whose operators bind more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Result<(), Error> {
        if self.depth == DEEPEST {
            return Err(self.error(format!("the expression nests more than {DEEPEST} deep")));
        }
        self.depth += 1;
        deeper(|| self.operand())?;
        let mut has_compared = false;
        while let Some(&(_, operator, precedence)) =
            INFIX.iter().find(|it| self.token == Token::Symbol(it.0) && it.2 > floor)
        {
            if matches!(operator, Operator::Compare(_))
                && std::mem::replace(&mut has_compared, true)
            {
                let instead = "`(x < y) & (y < z)`, with the brackets";
                return Err(Error::Ambiguous { found: "a chain of comparisons", instead });
            }
            self.advance()?;
            deeper(|| self.expression(precedence - u8::from(operator == Operator::Power)))?;
            self.operate(operator);
        }
        self.depth -= 1;
        Ok(())
    }

    fn operand(&mut self) -> Result<(), Error> {
        if let Some(&(_, operator)) = PREFIX.iter().find(|it| self.token == Token::Symbol(it.0)) {
            self.advance()?;
            self.expression(PREFIX_PRECEDENCE)?;
            self.operate(operator);
            return Ok(());
        }
        self.atom()?;
        while self.accept(Token::Symbol("."))? {
            if self.accept(Token::Name("real"))? {
                self.operate(Operator::Real);
            } else if self.accept(Token::Name("imag"))? {
                self.operate(Operator::Imaginary);
            } else if self.accept(Token::Name("astype"))? {
                self.cast()?;
            } else {
                return Err(self.expected("`real`, `imag` or `astype`"));
            }
        }
        Ok(())
    }

    fn cast(&mut self) -> Result<(), Error> {
        self.expect("(")?;
        match Function::named().find(|it| self.token == Token::Name(it.0)) {
            Some((_, cast @ Function::Cast(_))) => self.emit(Node::Apply(cast)),
            _ => return Err(self.expected("a type such as `float32`")),
        }
        self.advance()?;
        self.expect(")")
    }

    fn atom(&mut self) -> Result<(), Error> {
        let literal = match self.token {
            Token::Number(number) => number,
            Token::Name(name @ ("True" | "False")) => Number::Bool(name == "True"),
            Token::Name(name) if !is_reserved(name) => {
                self.advance()?;
                if self.accept(Token::Symbol("("))? {
                    return self.call(name);
                }
                let next = self.positions.len();
                let position = *self.positions.entry(name).or_insert(next);
                self.formula.names.extend((position == next).then(|| name.to_owned()));
                self.emit(Node::Input(position));
                return Ok(());
            }
            Token::Symbol("(") => {
                self.advance()?;
                self.expression(0)?;
                return self.expect(")");
            }
            _ => return Err(self.expected("a value")),
        };
        self.emit(Node::Literal(literal));
        self.advance()
    }

    /// What follows the opening bracket of a call.
    fn call(&mut self, name: &str) -> Result<(), Error> {
        if let Some(&(_, reducer)) = REDUCERS.iter().find(|it| it.0 == name) {
            return self.reduction(reducer);
        }
        let mut found = 0;
        while self.token != Token::Symbol(")") {
            self.expression(0)?;
            found += 1;
            if !self.accept(Token::Symbol(","))? {
                break;
            }
        }
        self.expect(")")?;
        match Function::named().find(|it| it.0 == name) {
            Some((_, function)) if function.arity() == found => self.emit(Node::Apply(function)),
            Some((name, function)) => {
                return Err(Error::Arity { name, expected: function.arity(), found });
            }
            None if name == "contains" => return Err(Error::Strings),
            None if self.token == Token::Symbol("[") => return Err(self.expected("an operator")),
            None => {
                let known = Function::named().map(|it| it.0).chain(REDUCERS.map(|it| it.0));
                return Err(Error::UnknownFunction {
                    name: name.into(),
                    nearest: nearest(name, known),
                });
            }
        }
        Ok(())
    }

    fn reduction(&mut self, reducer: Reducer) -> Result<(), Error> {
        self.expression(0)?;
        let mut axis = None;
        if self.accept(Token::Symbol(","))? && self.token != Token::Symbol(")") {
            if self.accept(Token::Name("axis"))? {
                self.expect("=")?;
            }
            if !self.accept(Token::Name("None"))? {
                let sign = if self.accept(Token::Symbol("-"))? { -1 } else { 1 };
                let Token::Number(Number::Integer(number)) = self.token else {
                    return Err(self.expected("an axis, which is a whole number or `None`"));
                };
                axis = Some(sign * number);
                self.advance()?;
            }
            self.accept(Token::Symbol(","))?;
        }
        self.formula.items.push(Item::Reduce(Reduction { reducer, axis }));
        self.expect(")")
    }
}

/// Whether a name is Python's own.
fn is_reserved(name: &str) -> bool {
    matches!(name, "None" | "lambda" | "import") || (name.starts_with("__") && name.ends_with("__"))
}
