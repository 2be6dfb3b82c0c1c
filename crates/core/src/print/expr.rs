//! Expressions as text.

use super::{Level, Printer, is_operator, prefix};
use crate::{
    Argument, Binder, Case, ConId, Expr, ExprKind, Literal, Pattern, Role, TyConId, builtin,
};
use kikori_diagnostic::deeper;
use kikori_kernel::{Scalar, Type as Lane};

impl Printer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr, level: Level) {
        let expr = self.visible(expr);
        deeper(|| match &*expr.kind {
            ExprKind::Local(id) => match self.locals.get(id).and_then(|names| names.last()) {
                Some((name, _)) => self.out.text(name),
                None => self.out.text(format!("v{}", id.0)),
            },
            ExprKind::Global(id) => self.out.text(prefix(&self.program[*id].name)),
            ExprKind::Con(id) => self.out.text(prefix(&self.program[*id].name)),
            ExprKind::Literal(literal) => {
                let text = literal_text(literal);
                let is_wrapped = text.starts_with('-') && level > Level::Open;
                self.parenthesised(is_wrapped, |this| this.out.text(text));
            }
            ExprKind::App(..) | ExprKind::TyApp(..) => self.application(expr, level),
            ExprKind::Lam(..) | ExprKind::TyLam(..) => {
                self.parenthesised(level > Level::Open, |this| this.function("\\", " ->", expr));
            }
            ExprKind::Let(..) | ExprKind::LetRec(..) => {
                self.parenthesised(level > Level::Open, |this| this.bindings(expr));
            }
            ExprKind::Case(case) => {
                self.parenthesised(level > Level::Open, |this| this.case(case, level))
            }
            ExprKind::Cast(inner, _, to) => self.parenthesised(true, |this| {
                this.out.text("coerce ");
                this.expr(inner, Level::Argument);
                this.out.text(" :: ");
                this.write_type(to, Level::Open);
            }),
        })
    }

    /// `name parameters = body`.
    pub(super) fn definition(&mut self, name: String, value: &Expr) {
        self.function(&format!("{name} "), "=", value);
    }

    pub(super) fn binder(&mut self, binder: &Binder) {
        let name = self.bind(binder);
        self.parenthesised(self.types, |this| {
            this.out.text(name);
            if this.types {
                this.out.text(" :: ");
                this.write_type(&binder.ty, Level::Open);
            }
        });
    }

    /// The expression inside whatever is not printed.
    fn visible<'e>(&self, mut expr: &'e Expr) -> &'e Expr {
        loop {
            expr = match &*expr.kind {
                _ if self.types => return expr,
                ExprKind::TyApp(inner, _) | ExprKind::TyLam(_, inner) => inner,
                ExprKind::Cast(inner, ..) => inner,
                ExprKind::App(function, argument) if self.is_dictionary(argument) => function,
                _ => return expr,
            }
        }
    }

    fn is_dictionary(&self, expr: &Expr) -> bool {
        match *expr.head().kind {
            ExprKind::Local(id) => {
                self.locals.get(&id).and_then(|names| names.last()).is_some_and(|local| local.1)
            }
            ExprKind::Global(id) => {
                let global = &self.program[id];
                global.role != Role::Declared && self.program.is_dictionary(global.ty.result())
            }
            _ => false,
        }
    }

    fn parenthesised(&mut self, needed: bool, print: impl FnOnce(&mut Self)) {
        if !needed {
            return print(self);
        }
        self.out.text("(");
        print(self);
        self.out.text(")");
    }

    fn function(&mut self, start: &str, arrow: &str, mut body: &Expr) {
        self.out.open(2);
        self.out.text(start);
        let (mut binders, mut separator) = (Vec::new(), "");
        loop {
            body = self.visible(body);
            match &*body.kind {
                ExprKind::Lam(binder, inner) => {
                    self.out.text(std::mem::replace(&mut separator, " "));
                    self.binder(binder);
                    binders.push(binder);
                    body = inner;
                }
                ExprKind::TyLam(variable, inner) => {
                    let name = self.type_variable(*variable);
                    self.out.text(format!("{}@{name}", std::mem::replace(&mut separator, " ")));
                    body = inner;
                }
                _ => break,
            }
        }
        self.out.text(format!("{separator}{}", arrow.trim_start()));
        self.out.gap(" ");
        self.expr(body, Level::Open);
        binders.into_iter().for_each(|binder| self.unbind(binder));
        self.out.close();
    }

    /// The visible head of an application, and its visible arguments.
    fn call<'e>(&self, expr: &'e Expr) -> (&'e Expr, Vec<Argument>) {
        let (mut head, mut arguments) = (self.visible(expr), Vec::new());
        loop {
            let (function, argument) = match &*head.kind {
                ExprKind::App(function, value) => (function, Argument::Value(value.clone())),
                ExprKind::TyApp(function, ty) => (function, Argument::Type(ty.clone())),
                _ => break,
            };
            arguments.push(argument);
            head = self.visible(function);
        }
        arguments.reverse();
        (head, arguments)
    }

    /// The elements of a list whose cells are all written out, or else of its start, and the rest.
    fn cells(&self, expr: &Expr) -> (Vec<Argument>, Option<Expr>) {
        let (mut elements, mut rest) = (Vec::new(), expr.clone());
        loop {
            let (head, arguments) = self.call(&rest);
            match (&*head.kind, &arguments[..]) {
                (ExprKind::Con(builtin::NIL), []) => return (elements, None),
                (ExprKind::Con(builtin::CONS), [element, Argument::Value(tail)]) => {
                    elements.push(element.clone());
                    rest = tail.clone();
                }
                _ => return (elements, Some(rest)),
            }
        }
    }

    fn application(&mut self, expr: &Expr, level: Level) {
        let (head, arguments) = self.call(expr);
        let name = match *head.kind {
            ExprKind::Con(builtin::CONS) if !self.types && arguments.len() == 2 => {
                return match self.cells(expr) {
                    (elements, None) => self.sequence(["[", ",", "]"], &elements, Level::Open),
                    (mut elements, Some(rest)) => {
                        elements.push(Argument::Value(rest));
                        self.parenthesised(level > Level::Open, |this| {
                            this.sequence(["", " :", ""], &elements, Level::Operand);
                        });
                    }
                };
            }
            ExprKind::Con(id) if !self.types && self.tuple_size(id) == Some(arguments.len()) => {
                return self.sequence(["(", ",", ")"], &arguments, Level::Open);
            }
            ExprKind::Con(id) => &*self.program[id].name,
            ExprKind::Global(id) => &*self.program[id].name,
            _ => "_",
        };
        if is_operator(name) && arguments.len() == 2 && !self.types {
            return self.parenthesised(level > Level::Open, |this| {
                this.sequence(["", &format!(" {name}"), ""], &arguments, Level::Operand);
            });
        }
        self.parenthesised(level > Level::Operand, |this| {
            this.out.open(2);
            this.expr(head, Level::Argument);
            for argument in &arguments {
                this.out.gap(" ");
                this.argument(argument, Level::Argument);
            }
            this.out.close();
        });
    }

    fn tuple_size(&self, constructor: ConId) -> Option<usize> {
        builtin::tuple_size(self.program[constructor].tycon)
    }

    fn argument(&mut self, argument: &Argument, level: Level) {
        match argument {
            Argument::Value(value) => self.expr(value, level),
            Argument::Type(ty) => {
                self.out.text("@");
                self.write_type(ty, Level::Argument);
            }
        }
    }

    fn sequence(&mut self, [start, between, end]: [&str; 3], parts: &[Argument], level: Level) {
        self.out.open(2);
        self.out.text(start);
        for (position, part) in parts.iter().enumerate() {
            if position > 0 {
                self.out.text(between);
                self.out.gap(" ");
            }
            self.argument(part, level);
        }
        self.out.text(end);
        self.out.close();
    }

    /// A run of `let`s, one below the other.
    fn bindings(&mut self, mut body: &Expr) {
        self.out.open(0);
        let mut bound = Vec::new();
        loop {
            let (bindings, rest): (Vec<_>, _) = match &*body.kind {
                ExprKind::Let(binder, value, rest) => (vec![(binder, value)], rest),
                ExprKind::LetRec(all, rest) => (all.iter().map(|(b, v)| (b, v)).collect(), rest),
                _ => break,
            };
            let names: Vec<_> = bindings.iter().map(|(binder, _)| self.bind(binder)).collect();
            self.out.open(4);
            self.out.text("let ");
            for (position, (mut name, (binder, value))) in
                names.into_iter().zip(bindings).enumerate()
            {
                if position > 0 {
                    self.out.gap("; ");
                }
                if self.types {
                    name =
                        format!("({name} :: {})", self.program.show_type(&binder.ty).with_types());
                }
                self.out.open(4);
                self.definition(name, value);
                self.out.close();
                bound.push(binder);
            }
            self.out.close();
            self.out.text(" in");
            self.out.gap(" ");
            body = self.visible(rest);
        }
        self.expr(body, Level::Open);
        bound.into_iter().for_each(|binder| self.unbind(binder));
        self.out.close();
    }

    fn case(&mut self, case: &Case, level: Level) {
        // A lone alternative goes below its `case` unindented, as the statements of a block do.
        let is_lone = case.alternatives.len() == 1;
        self.out.open(if is_lone { usize::from(level > Level::Open) } else { 2 });
        self.out.text("case ");
        let is_nested = matches!(
            *self.visible(&case.scrutinee).kind,
            ExprKind::Case(_) | ExprKind::Let(..) | ExprKind::LetRec(..)
        );
        self.expr(&case.scrutinee, if is_nested { Level::Operand } else { Level::Open });
        self.out.text(" of");
        let name = self.bind(&case.binder);
        for (position, alternative) in case.alternatives.iter().enumerate() {
            if is_lone {
                self.out.text(" ");
            } else {
                self.out.gap(if position == 0 { " " } else { "; " });
                self.out.open(2);
            }
            let is_named = self.types || mentions_soon(&alternative.body, &case.binder);
            self.pattern(&alternative.pattern, is_named.then_some(&name), &case.binder);
            self.out.text(" ->");
            self.out.gap(" ");
            let is_last = position + 1 == case.alternatives.len();
            let is_open = matches!(*alternative.body.kind, ExprKind::Case(_)) && !is_last;
            self.expr(&alternative.body, if is_open { Level::Operand } else { Level::Open });
            alternative.pattern.binders().iter().for_each(|binder| self.unbind(binder));
            if !is_lone {
                self.out.close();
            }
        }
        self.unbind(&case.binder);
        self.out.close();
    }

    fn pattern(&mut self, pattern: &Pattern, name: Option<&String>, whole: &Binder) {
        if let Pattern::Default = pattern {
            return self.out.text(name.map_or("!_".into(), |name| format!("!{name}")));
        }
        self.out.text(name.map_or(String::new(), |name| format!("{name}@")));
        match pattern {
            Pattern::Con(id, hidden, fields) => {
                let is_tuple = self.tuple_size(*id).is_some();
                let is_cons = *id == builtin::CONS;
                self.parenthesised(is_tuple || (name.is_some() && !fields.is_empty()), |this| {
                    let is_prefix = !is_tuple && !is_cons;
                    if is_prefix {
                        this.out.text(prefix(&this.program[*id].name));
                    }
                    for variable in hidden.iter().filter(|_| this.types).collect::<Vec<_>>() {
                        this.out.text(format!(" @t{}", variable.0));
                    }
                    for (position, field) in fields.iter().enumerate() {
                        this.out.text(match position {
                            _ if is_prefix => " ",
                            0 => "",
                            _ if is_cons => " : ",
                            _ => ", ",
                        });
                        this.binder(field);
                    }
                });
            }
            Pattern::Scalar(bits) => self.out.text(match whole.ty.head().zip(whole.ty.lane()) {
                Some((tycon, ty)) => scalar_text(tycon, Scalar::from_bits(ty, *bits)),
                None => bits.to_string(),
            }),
            Pattern::Default => {}
        }
    }
}

/// Whether `body` may mention a variable. A long search gives up and says so, to stay linear.
fn mentions_soon(body: &Expr, binder: &Binder) -> bool {
    let mut pending = vec![body];
    for _ in 0..2000 {
        let Some(expr) = pending.pop() else { return false };
        if matches!(*expr.kind, ExprKind::Local(id) if id == binder.id) {
            return true;
        }
        expr.for_each_child(|child| pending.push(child));
    }
    true
}

fn literal_text(literal: &Literal) -> String {
    match literal {
        Literal::Scalar(tycon, scalar) => scalar_text(*tycon, *scalar),
        Literal::Integer(integer) => integer.to_string(),
        Literal::String(text) => format!("{text:?}"),
    }
}

fn scalar_text(tycon: TyConId, scalar: Scalar) -> String {
    match (char::from_u32(scalar.bits() as u32), scalar.ty()) {
        (Some(character), _) if tycon == builtin::CHAR => format!("{character:?}"),
        (_, Lane::F32) => float_text(f32::from_bits(scalar.bits() as u32)),
        (_, Lane::F64) => float_text(f64::from_bits(scalar.bits())),
        _ => scalar.to_i128().to_string(),
    }
}

fn float_text(float: impl std::fmt::Debug) -> String {
    format!("{float:?}").replace("inf", "Infinity")
}
