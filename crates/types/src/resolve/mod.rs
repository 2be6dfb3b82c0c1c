//! Resolves the names of values, orders operators and bindings, and takes the sugar off.

mod binding;
mod build;
mod expr;
mod order;
mod pattern;
mod record;
mod statement;

pub(crate) use binding::annotations;
pub(crate) use build::Build;
pub(crate) use pattern::lazy_variables;

use crate::{
    Frontend,
    environment::{Entity, Namespace},
    error::{Error, Result},
    resolved::{Expr, ExprKind, Rule, Supply, Variable},
    scope::Scope,
};
use kikori_core::{ConId, Name, VarId};
use kikori_diagnostic::Span;
use kikori_syntax::{
    fixity::Fixity,
    tree::{self, Ident},
};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) struct Resolver<'a> {
    frontend: &'a Frontend,
    scope: &'a Scope,
    supply: &'a mut Supply,
    locals: FxHashMap<Name, Local>,
    /// Each local name in the order of its binding, with the meaning that it hid.
    hidden: Vec<(Name, Option<Local>)>,
    /// One for each block of bindings so far.
    blocks: Vec<Dependencies>,
    /// The block that binds a variable, and its position there.
    homes: FxHashMap<Variable, (usize, usize)>,
}

#[derive(Clone, Copy)]
struct Local {
    id: VarId,
    fixity: Fixity,
}

/// Which bindings of a block mention which.
struct Dependencies {
    /// The binding that is being resolved, if any.
    current: Option<usize>,
    mentions: Vec<Vec<usize>>,
}

impl<'a> Resolver<'a> {
    pub fn new(frontend: &'a Frontend, scope: &'a Scope, supply: &'a mut Supply) -> Self {
        let (locals, homes) = <_>::default();
        Resolver { frontend, scope, supply, locals, hidden: vec![], blocks: vec![], homes }
    }

    pub fn rule<'r>(&mut self, syntax: &'r tree::Rule) -> Result<Rule<'r>> {
        self.scoped(|this| {
            let names = syntax.variables.iter().map(|variable| &variable.name);
            distinct(names.clone())?;
            let variables = names.map(|name| this.bind(name)).collect();
            let left = this.expr(&syntax.left)?;
            Ok(Rule { syntax, variables, left, right: this.expr(&syntax.right)? })
        })
    }

    /// A builder of code that is blamed on `span`.
    pub fn at(&mut self, span: Span) -> Build<'_> {
        Build { frontend: self.frontend, supply: self.supply, span }
    }

    /// Runs `inner`, then forgets the local names that it bound.
    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let result = inner(self);
        for (name, meaning) in self.hidden.drain(outer..).rev() {
            match meaning {
                Some(meaning) => self.locals.insert(name, meaning),
                None => self.locals.remove(&name),
            };
        }
        result
    }

    fn bind(&mut self, name: &Ident) -> VarId {
        let id = self.supply.fresh();
        let hidden = self.locals.insert(name.name.clone(), Local { id, fixity: <_>::default() });
        self.hidden.push((name.name.clone(), hidden));
        id
    }

    fn local(&self, name: &Ident) -> Option<Local> {
        self.locals.get(&name.name).copied().filter(|_| name.qualifier.is_none())
    }

    fn entity(&self, name: &Ident) -> Result<Entity> {
        self.scope.find(self.frontend, Namespace::Values, name, self.locals.keys())
    }

    fn fixity(&self, operator: &Ident) -> Result<Fixity> {
        match self.local(operator) {
            Some(local) => Ok(local.fixity),
            None => Ok(self.frontend.fixity(self.entity(operator)?)),
        }
    }

    fn constructor(&self, name: &Ident) -> Result<ConId> {
        match self.entity(name)? {
            Entity::Constructor(constructor) => Ok(constructor),
            _ => Err(Error::NotInScope("constructor", name.to_string()).at(name.span)),
        }
    }

    fn name(&mut self, name: &Ident) -> Result<Expr> {
        if let Some(local) = self.local(name) {
            return Ok(self.mention(Variable::Local(local.id), name.span));
        }
        match self.entity(name)? {
            Entity::Value(id) if self.frontend.is_hidden_field(id) => {
                Err(Error::HiddenField(name.name.clone()).at(name.span))
            }
            Entity::Value(id) => Ok(self.mention(Variable::Global(id), name.span)),
            _ => Ok(Expr::new(ExprKind::Constructor(self.constructor(name)?), name.span)),
        }
    }

    /// A use of a variable, on which the enclosing binding of the same block then depends.
    fn mention(&mut self, variable: Variable, span: Span) -> Expr {
        if let Some(&(block, position)) = self.homes.get(&variable)
            && let Dependencies { current: Some(current), mentions } = &mut self.blocks[block]
        {
            mentions[*current].push(position);
        }
        Expr::new(ExprKind::Variable(variable), span)
    }
}

/// Checks that names which are bound together differ.
pub(crate) fn distinct<'a>(names: impl IntoIterator<Item = &'a Ident>) -> Result<()> {
    let mut seen = FxHashSet::default();
    match names.into_iter().find(|name| !seen.insert(&name.name)) {
        Some(again) => Err(Error::DefinedTwice(again.name.clone()).at(again.span)),
        None => Ok(()),
    }
}
