//! `Show` and `Read`, from one description of how each constructor is written.

use super::{Deriver, Methods};
use crate::{
    environment::Entity,
    error::Result,
    resolved::{Clause, ExprKind},
};
use kikori_core::{ConId, builtin};
use kikori_syntax::tree::is_operator;

const APPLICATION: u8 = 10;

/// How a constructor is written.
struct Notation<'a> {
    /// The highest precedence at which it is read without parentheses.
    precedence: u8,
    parts: Vec<Part<'a>>,
}

enum Part<'a> {
    Token(&'a str),
    Space,
    /// The next field, at this precedence.
    Field(u8),
}

impl<'a> Deriver<'a> {
    fn notation(&self, constructor: ConId) -> Notation<'a> {
        use Part::*;
        let frontend = self.build.frontend;
        let (name, fields) = (&*frontend.program[constructor].name, frontend.fields(constructor));
        let prefix = |name| match is_operator(name) {
            true => vec![Token("("), Token(name), Token(")")],
            false => vec![Token(name)],
        };
        if frontend.info(self.request.tycon).infix.contains(&constructor) {
            let precedence = frontend.fixity(Entity::Constructor(constructor)).precedence;
            let mut parts = vec![Field(precedence + 1), Space];
            match is_operator(name) {
                true => parts.push(Token(name)),
                false => parts.extend([Token("`"), Token(name), Token("`")]),
            }
            parts.extend([Space, Field(precedence + 1)]);
            return Notation { precedence, parts };
        }
        let mut parts = prefix(name);
        for (position, field) in fields.iter().enumerate() {
            let Some(label) = &field.label else {
                parts.extend([Space, Field(APPLICATION + 1)]);
                continue;
            };
            parts.extend(if position == 0 { [Space, Token("{")] } else { [Token(","), Space] });
            parts.extend(prefix(label));
            parts.extend([Space, Token("="), Space, Field(0)]);
            parts.extend((position + 1 == fields.len()).then_some(Token("}")));
        }
        let is_applied = fields.first().is_some_and(|field| field.label.is_none());
        Notation { precedence: APPLICATION + u8::from(!is_applied), parts }
    }

    pub(super) fn show(&mut self) -> Result<Methods> {
        let (outer_pattern, outer) = self.build.variable("d");
        let mut clauses = Vec::new();
        for &constructor in self.constructors {
            let Notation { precedence, parts } = self.notation(constructor);
            let (pattern, mut fields) = self.build.unpack(constructor);
            let (rest_pattern, mut shown) = self.build.variable("rest");
            let is_text = |part: &Part| !matches!(part, Part::Field(_));
            for run in parts.chunk_by(|a, b| is_text(a) && is_text(b)).rev() {
                shown = if let [Part::Field(precedence)] = run {
                    let field = fields.pop().expect("the notation has each field once");
                    self.recur("showsPrec", [self.int(*precedence), field, shown])?
                } else {
                    let text = run
                        .iter()
                        .map(|part| if let Part::Token(text) = part { text } else { " " });
                    self.build
                        .call("showString", [self.string(&text.collect::<String>()), shown])?
                };
            }
            let mut body = self.build.lambda([rest_pattern], shown);
            if self.has_fields(constructor) {
                let tighter = self.int(precedence.min(APPLICATION) + 1);
                body = self
                    .build
                    .call("showParen", [self.build.call(">=", [outer.clone(), tighter])?, body])?;
            }
            clauses.push(Clause { patterns: vec![pattern], body });
        }
        Ok(vec![("showsPrec", self.build.lambda([outer_pattern], self.build.function(1, clauses)))])
    }

    pub(super) fn read(&mut self) -> Result<Methods> {
        let mut choices = Vec::new();
        for &constructor in self.constructors {
            let Notation { precedence, parts } = self.notation(constructor);
            let start = self.build.call("readPure", [self.build.construct(constructor, [])])?;
            let parser = parts.into_iter().try_fold(start, |parser, part| match part {
                Part::Token(text) => self.build.call("readToken", [self.string(text), parser]),
                Part::Field(precedence) => {
                    self.build.call("readField", [self.int(precedence), parser])
                }
                Part::Space => Ok(parser),
            })?;
            choices
                .push(self.build.construct(builtin::make_tuple(2), [self.int(precedence), parser]));
        }
        let (outer_pattern, outer) = self.build.variable("d");
        let parser =
            self.build.call("readChoice", [outer, self.build.expr(ExprKind::List(choices))])?;
        Ok(vec![("readsPrec", self.build.lambda([outer_pattern], parser))])
    }
}
