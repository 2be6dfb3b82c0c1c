//! Types as error messages show them: with the user's synonyms and variables.

use super::{Node, Store, Ty};
use kikori_core::{Program, builtin};
use rustc_hash::FxHashMap;

/// The most nodes of one type that are shown.
const LONGEST: u32 = 60;

/// Shows the types of one message, so that a variable has one name throughout it.
pub(crate) struct Printer<'a> {
    store: &'a mut Store,
    program: &'a Program,
    names: FxHashMap<Ty, String>,
    is_kind: bool,
    fuel: u32,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Position {
    Anywhere,
    BeforeArrow,
    Argument,
}

impl<'a> Printer<'a> {
    pub fn new(store: &'a mut Store, program: &'a Program) -> Self {
        Printer { store, program, names: <_>::default(), is_kind: false, fuel: 0 }
    }

    pub fn show(&mut self, ty: Ty) -> String {
        self.fuel = LONGEST;
        self.ty(ty, Position::Anywhere)
    }

    pub fn show_kind(&mut self, kind: Ty) -> String {
        self.is_kind = true;
        let shown = self.show(kind);
        self.is_kind = false;
        shown
    }

    fn ty(&mut self, ty: Ty, position: Position) -> String {
        if self.fuel == 0 {
            return "...".into();
        }
        self.fuel -= 1;
        let (text, needs) = self.bare(ty);
        if position > needs { format!("({text})") } else { text }
    }

    fn each(&mut self, types: &[Ty], position: Position, separator: &str) -> String {
        types.iter().map(|&ty| self.ty(ty, position)).collect::<Vec<_>>().join(separator)
    }

    /// A type without parentheses, and the tightest position in which it needs none.
    fn bare(&mut self, ty: Ty) -> (String, Position) {
        let written = self.store.follow(ty);
        if let Some((name, arguments)) = self.store.aliases.get(&written).cloned() {
            return self.applied(name.to_string(), &arguments);
        }
        if let Some(scheme) = self.store.as_forall(ty) {
            let variables = match self.each(&scheme.variables, Position::Argument, " ") {
                variables if variables.is_empty() => variables,
                variables => format!("forall {variables}. "),
            };
            let context = match (
                scheme.context.len(),
                self.each(&scheme.context, Position::Anywhere, ", "),
            ) {
                (0, _) => String::new(),
                (1, only) => format!("{only} => "),
                (_, several) => format!("({several}) => "),
            };
            return (
                variables + &context + &self.ty(scheme.body, Position::Anywhere),
                Position::Anywhere,
            );
        }
        let (head, arguments) = self.store.spine(ty);
        let Node::Con(tycon) = self.store.node(head) else {
            let name = self.variable(head);
            return self.applied(name, &arguments);
        };
        let text = match (tycon, &arguments[..]) {
            (builtin::FUNCTION, &[from, to]) => {
                let from = self.ty(from, Position::BeforeArrow);
                return (
                    format!("{from} -> {}", self.ty(to, Position::Anywhere)),
                    Position::Anywhere,
                );
            }
            _ if self.is_kind => "*".into(),
            (builtin::FUNCTION, _) => return self.applied("(->)".into(), &arguments),
            (builtin::LIST, &[element]) => match self.store.node(element) {
                Node::Con(builtin::CHAR) => "String".into(),
                _ => format!("[{}]", self.ty(element, Position::Anywhere)),
            },
            _ if builtin::tuple_size(tycon) == Some(arguments.len()) => {
                format!("({})", self.each(&arguments, Position::Anywhere, ", "))
            }
            _ => return self.applied(self.program[tycon].name.to_string(), &arguments),
        };
        (text, Position::Argument)
    }

    fn applied(&mut self, head: String, arguments: &[Ty]) -> (String, Position) {
        if arguments.is_empty() {
            return (head, Position::Argument);
        }
        (format!("{head} {}", self.each(arguments, Position::Argument, " ")), Position::BeforeArrow)
    }

    /// The user's name for a variable if it has one, with a number if another has it too.
    fn variable(&mut self, variable: Ty) -> String {
        if let Some(name) = self.names.get(&variable) {
            return name.clone();
        }
        let written = self.store.name(variable);
        let stem = written.as_deref().unwrap_or(if self.is_kind { "k" } else { "t" });
        let numbered = (1..).map(|number| format!("{stem}{number}"));
        let mut candidates = written.iter().map(ToString::to_string).chain(numbered);
        let name = candidates.find(|name| !self.names.values().any(|taken| taken == name));
        self.names.entry(variable).or_insert(name.unwrap_or_default()).clone()
    }
}
