//! Types as text.

use super::{Level, Printer, prefix};
use crate::{TyVar, Type, builtin};
use kikori_diagnostic::deeper;

impl Printer<'_> {
    pub(super) fn write_type(&mut self, ty: &Type, level: Level) {
        let text = self.type_text(ty, level);
        self.out.text(text);
    }

    pub(super) fn type_variable(&mut self, variable: TyVar) -> String {
        if self.types {
            return format!("t{}", variable.0);
        }
        if !self.type_variables.contains(&variable) {
            self.type_variables.push(variable);
        }
        match self.type_variables.iter().take_while(|&&other| other != variable).count() {
            position @ 0..26 => char::from(b'a' + position as u8).to_string(),
            position => format!("t{position}"),
        }
    }

    fn type_text(&mut self, ty: &Type, level: Level) -> String {
        let (text, loosest) = deeper(|| self.bare_type(ty));
        if level > loosest { format!("({text})") } else { text }
    }

    /// The text, and the tightest place in which it needs no parentheses.
    fn bare_type(&mut self, ty: &Type) -> (String, Level) {
        if let Some((from, to)) = ty.as_function() {
            let arrow = if self.program.is_dictionary(from) { "=>" } else { "->" };
            let from = self.type_text(from, Level::Operand);
            return (format!("{from} {arrow} {}", self.type_text(to, Level::Open)), Level::Open);
        }
        if let Some((tycon, arguments)) = ty.as_constructor() {
            let brackets = match arguments.len() {
                1 if tycon == builtin::LIST => Some(('[', ']')),
                size if builtin::tuple_size(tycon) == Some(size) => Some(('(', ')')),
                _ => None,
            };
            if let Some((open, close)) = brackets {
                let parts: Vec<_> =
                    arguments.iter().map(|a| self.type_text(a, Level::Open)).collect();
                return (format!("{open}{}{close}", parts.join(", ")), Level::Argument);
            }
        }
        match ty {
            Type::Var(variable) => (self.type_variable(*variable), Level::Argument),
            Type::Con(tycon) => (prefix(&self.program[*tycon].name), Level::Argument),
            Type::App(pair) => {
                let head = self.type_text(&pair.0, Level::Operand);
                (format!("{head} {}", self.type_text(&pair.1, Level::Argument)), Level::Operand)
            }
            Type::Forall(..) => {
                let (mut text, mut body) = (String::from("forall"), ty);
                while let Type::Forall(variable, inner) = body {
                    text += &format!(" {}", self.type_variable(*variable));
                    body = inner;
                }
                (format!("{text}. {}", self.type_text(body, Level::Open)), Level::Open)
            }
        }
    }
}
