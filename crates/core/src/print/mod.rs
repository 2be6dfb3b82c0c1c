//! Core as text that reads as Haskell.

mod expr;
mod layout;
mod ty;

use crate::{Binder, Equation, Expr, GlobalId, Name, Program, TyVar, Type, VarId};
use layout::Layout;
use rustc_hash::FxHashMap;
use std::fmt;

/// Something to print, through [`fmt::Display`].
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    program: &'a Program,
    subject: Subject<'a>,
    free: &'a [Binder],
    types: bool,
}

#[derive(Clone, Copy)]
enum Subject<'a> {
    Type(&'a Type),
    Expr(&'a Expr),
    Equation(&'a Equation),
    Global(GlobalId),
}

impl Program {
    /// A type.
    pub fn show_type<'a>(&'a self, ty: &'a Type) -> Shown<'a> {
        self.show(Subject::Type(ty))
    }

    /// An expression, without its type arguments, dictionary arguments and casts.
    pub fn show_expr<'a>(&'a self, expr: &'a Expr) -> Shown<'a> {
        self.show(Subject::Expr(expr))
    }

    /// Both sides of a rule.
    pub fn show_equation<'a>(&'a self, equation: &'a Equation) -> Shown<'a> {
        self.show(Subject::Equation(equation))
    }

    /// A global's signature and [best](crate::Global::best) definition.
    pub fn show_global(&self, id: GlobalId) -> Shown<'_> {
        self.show(Subject::Global(id))
    }

    fn show<'a>(&'a self, subject: Subject<'a>) -> Shown<'a> {
        Shown { program: self, subject, free: &[], types: false }
    }
}

impl<'a> Shown<'a> {
    /// Leaves nothing out, and names type variables by their ids.
    pub fn with_types(self) -> Self {
        Self { types: true, ..self }
    }

    /// Gives names to an expression's free variables.
    pub fn within(self, free: &'a [Binder]) -> Self {
        Self { free, ..self }
    }

    /// The text on one line, cut short with `...` after so many characters.
    pub fn abridged(self, characters: usize) -> String {
        let text = self.layout().render(true);
        match text.char_indices().nth(characters) {
            Some((end, _)) => format!("{}...", &text[..end]),
            None => text,
        }
    }

    fn layout(self) -> Layout {
        let mut printer = Printer {
            program: self.program,
            types: self.types,
            out: Layout::default(),
            locals: FxHashMap::default(),
            uses_of_name: FxHashMap::default(),
            type_variables: Vec::new(),
        };
        for binder in self.free {
            printer.bind(binder);
        }
        match self.subject {
            Subject::Type(ty) => printer.write_type(ty, Level::Open),
            Subject::Expr(expr) => printer.expr(expr, Level::Open),
            Subject::Equation(equation) => printer.equation(equation),
            Subject::Global(id) => printer.global(id),
        }
        printer.out
    }
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.layout().render(false))
    }
}

/// What may stand in a place without parentheses.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Open,
    Operand,
    Argument,
}

struct Printer<'a> {
    program: &'a Program,
    types: bool,
    out: Layout,
    /// Each variable's printed name and whether it is a dictionary, innermost binding last.
    locals: FxHashMap<VarId, Vec<(String, bool)>>,
    uses_of_name: FxHashMap<Name, u32>,
    /// In the order of their first appearance, which gives them their letters.
    type_variables: Vec<TyVar>,
}

impl Printer<'_> {
    /// Brings a variable into scope, under a name that hides no other.
    fn bind(&mut self, binder: &Binder) -> String {
        let uses = self.uses_of_name.entry(binder.name.clone()).or_default();
        *uses += 1;
        let name = match (*uses, is_operator(&binder.name)) {
            (1, _) => prefix(&binder.name),
            (n, true) => format!("op_{n}"),
            (n, false) => format!("{}_{n}", binder.name),
        };
        let is_dictionary = self.program.is_dictionary(&binder.ty);
        self.locals.entry(binder.id).or_default().push((name.clone(), is_dictionary));
        name
    }

    fn unbind(&mut self, binder: &Binder) {
        self.locals.entry(binder.id).or_default().pop();
        *self.uses_of_name.entry(binder.name.clone()).or_default() -= 1;
    }

    fn equation(&mut self, equation: &Equation) {
        self.out.open(2);
        let mut quantifier = "forall ";
        for binder in &equation.variables {
            if self.types || !self.program.is_dictionary(&binder.ty) {
                self.out.text(std::mem::replace(&mut quantifier, " "));
                self.binder(binder);
            } else {
                self.bind(binder);
            }
        }
        if quantifier == " " {
            self.out.text(".");
            self.out.gap(" ");
        }
        self.expr(&equation.left, Level::Open);
        self.out.gap(" ");
        self.out.text("= ");
        self.expr(&equation.right, Level::Open);
        self.out.close();
    }

    fn global(&mut self, id: GlobalId) {
        let global = &self.program[id];
        self.out.text(format!("{} :: ", prefix(&global.name)));
        self.write_type(&global.ty, Level::Open);
        if let Some(body) = global.best() {
            self.out.gap("; ");
            self.definition(prefix(&global.name), body);
        }
    }
}

fn is_operator(name: &str) -> bool {
    name.chars().all(|c| !c.is_alphanumeric() && !"_([".contains(c))
}

/// A name as it is written before its arguments.
fn prefix(name: &str) -> String {
    if is_operator(name) { format!("({name})") } else { name.to_owned() }
}
