//! Blocks of bindings, and the clauses of functions.

use super::{Dependencies, Resolver, distinct, lazy_variables, order};
use crate::{
    MOST_ERRORS,
    declare::{Declared, inlining},
    environment::Entity,
    error::{Error, Result, suggest, unless_any},
    resolved::{Binding, Clause, Expr, ExprKind, Group, Match, Method, Pattern, Variable},
};
use kikori_core::{Name, TyConId};
use kikori_diagnostic::{Diagnostic, Span};
use kikori_syntax::tree::{self, Declarations, Ident, PatternKind};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Local bindings, which go around some expression.
#[derive(Default)]
pub(super) struct Block {
    pub groups: Vec<Group>,
    /// The value and pattern of each binding with a bang.
    pub forced: Vec<(Expr, Pattern)>,
}

/// One variable of a block, and what defines it.
struct Entry<'a> {
    variable: Variable,
    name: Option<&'a Ident>,
    source: Source<'a>,
}

enum Source<'a> {
    Function(&'a Ident, &'a [tree::Clause]),
    /// The right side of a pattern binding.
    Whole(&'a tree::Pattern, &'a tree::Body),
    /// What a pattern finds in the whole.
    Part(&'a tree::Pattern, Variable),
}

impl Entry<'_> {
    /// The variable and pattern of a binding with a bang.
    fn forced(&self) -> Option<(Variable, &tree::Pattern)> {
        let Source::Whole(pattern, _) = self.source else { return None };
        matches!(**pattern, PatternKind::Bang(_)).then_some((self.variable, pattern))
    }

    fn has_parameters(&self) -> bool {
        matches!(self.source, Source::Function(_, [first, ..]) if !first.patterns.is_empty())
    }
}

impl Resolver<'_> {
    pub fn top_level(
        &mut self,
        block: &Declarations,
        declared: &Declared,
    ) -> Result<Vec<Group>, Vec<Diagnostic>> {
        let mut ids = declared.bindings.iter();
        let entries =
            entries(block, |_| Variable::Global(*ids.next().expect("each variable was declared")));
        if let Some((_, pattern)) = entries.iter().find_map(Entry::forced) {
            return Err(vec![Error::Misplaced("a strict binding").at(pattern.span)]);
        }
        self.bindings(block, &entries)
    }

    /// Brings local bindings into scope.
    pub(super) fn block(&mut self, block: &Declarations) -> Result<Block> {
        let entries = entries(block, |name| {
            Variable::Local(match name {
                Some(name) => self.bind(name),
                None => self.supply.fresh(),
            })
        });
        let names = entries.iter().flat_map(|entry| entry.name);
        distinct(names.clone())?;
        if !(block.fixities.is_empty() && block.inlines.is_empty()) {
            let names: FxHashMap<_, _> = names.map(|name| (&name.name, &name.name)).collect();
            let bound = |name: &Ident| names.get(&name.name).copied();
            annotations("inlining pragma", &block.inlines, bound)?;
            for (name, &fixity) in annotations("fixity declaration", &block.fixities, bound)? {
                self.locals.entry(name.clone()).and_modify(|local| local.fixity = fixity);
            }
        }
        let groups = self.bindings(block, &entries).map_err(|mut errors| errors.swap_remove(0))?;
        let mut forced = Vec::new();
        for (whole, pattern) in entries.iter().filter_map(Entry::forced) {
            forced.push((self.mention(whole, pattern.span), self.pattern_for(pattern, None)?));
        }
        Ok(Block { groups, forced })
    }

    /// An expression inside a block's bindings.
    pub(super) fn within(&mut self, Block { groups, forced }: Block, inner: Expr) -> Expr {
        let span = inner.span;
        let force = |inner, (value, pattern): (Expr, Pattern)| {
            self.at(pattern.span).take_apart(value, pattern, inner)
        };
        let inner = forced.into_iter().rev().fold(inner, force);
        if groups.is_empty() { inner } else { Expr::new(ExprKind::Let(groups, inner), span) }
    }

    fn bindings(
        &mut self,
        block: &Declarations,
        entries: &[Entry],
    ) -> Result<Vec<Group>, Vec<Diagnostic>> {
        let named = entries.iter().filter_map(|entry| Some((&entry.name?.name, entry.variable)));
        let named: FxHashMap<&Name, Variable> = named.collect();
        let signatures = annotations("signature", &block.signatures, |it| named.get(&it.name));
        let signatures = signatures.map_err(|error| vec![error])?;

        let home = self.blocks.len();
        self.blocks.push(Dependencies { current: None, mentions: vec![Vec::new(); entries.len()] });
        self.homes.extend(entries.iter().zip(0..).map(|(entry, at)| (entry.variable, (home, at))));
        let (mut bindings, mut errors) = (Vec::new(), Vec::new());
        for (position, entry @ Entry { variable, name, source }) in entries.iter().enumerate() {
            self.blocks[home].current = Some(position);
            let value = match *source {
                Source::Function(name, clauses) => self.function(name, clauses),
                Source::Whole(pattern, body) => self.value(body, "a binding", pattern.span),
                Source::Part(pattern, whole) => self.projection(whole, pattern, *name),
            };
            match value {
                Ok(value) => bindings.push(Binding {
                    variable: *variable,
                    name: name.map_or("pattern".into(), |name| name.name.clone()),
                    signature: signatures.get(variable).map(|&ty| ty.clone()),
                    restricted: !entry.has_parameters(),
                    value,
                }),
                Err(error) => errors.push(error),
            }
            if errors.len() == MOST_ERRORS
                || (!errors.is_empty() && matches!(variable, Variable::Local(_)))
            {
                break;
            }
        }
        self.blocks[home].current = None;
        let mentions = std::mem::take(&mut self.blocks[home].mentions);
        Ok(order::groups(unless_any(errors, bindings)?, &mentions))
    }

    /// The methods that the body of a class or an instance defines.
    pub fn methods(
        &mut self,
        class: TyConId,
        body: &Declarations,
        signatures: &[(Ident, tree::Type)],
    ) -> Result<Vec<Method>> {
        let mut functions = Vec::new();
        for binding in &body.bindings {
            functions.push(match binding {
                tree::Binding::Function(name, clauses) => (name, clauses),
                tree::Binding::Pattern(pattern, _) => {
                    return Err(Error::Misplaced("a pattern binding").at(pattern.span));
                }
            });
        }
        distinct(functions.iter().map(|(name, _)| *name))?;
        let bound = |name: &Ident| functions.iter().position(|it| it.0.name == name.name);
        let inlines = annotations("inlining pragma", &body.inlines, bound)?;
        let signatures = annotations("signature", signatures, bound)?;
        let mut methods = Vec::new();
        for (position, &(name, clauses)) in functions.iter().enumerate() {
            let (frontend, span) = (self.frontend, name.span);
            let visible = |&id: &_| self.scope.has(frontend, Entity::Value(id));
            let Some(selector) = frontend.member(class, &name.name).filter(visible) else {
                let error =
                    Error::NotAMember(name.name.clone(), frontend.program[class].name.clone());
                let all = frontend.info(class).members.iter().filter(|&id| visible(id));
                return Err(suggest(
                    error.at(span),
                    &name.name,
                    all.map(|&id| &*frontend.program[id].name),
                ));
            };
            let mut value = self.function(name, clauses)?;
            if let Some(&ty) = signatures.get(&position) {
                value = Expr::new(ExprKind::Annotated(value, ty.clone()), ty.span);
            }
            let inlining = inlines.get(&position).map(|&it| inlining(it)).unwrap_or_default();
            methods.push(Method { selector, inlining, value, span });
        }
        Ok(methods)
    }

    fn function(&mut self, name: &Ident, clauses: &[tree::Clause]) -> Result<Expr> {
        let arity = clauses[0].patterns.len();
        if let Some(odd) = clauses.iter().find(|clause| clause.patterns.len() != arity) {
            return Err(Error::ClauseArity(name.name.clone()).at(odd.span));
        }
        if arity == 0 {
            return self.value(&clauses[0].body, &name.name, name.span);
        }
        let clauses = self.clauses(clauses, &format!("function {name}"), clauses[0].span)?;
        let span = clauses.otherwise.span;
        Ok(Expr::new(ExprKind::Function(arity, clauses), span))
    }

    /// The right side of a binding without parameters.
    fn value(&mut self, body: &tree::Body, what: &str, span: Span) -> Result<Expr> {
        let value = self.body(body)?;
        if body.choices[0].0.is_empty() {
            return Ok(value);
        }
        let build = self.at(span);
        let failure = build.failure(&format!("non-exhaustive guards in {what}"));
        Ok(build.expr(ExprKind::FirstOf(vec![value, failure])))
    }

    pub(super) fn clauses(
        &mut self,
        clauses: &[tree::Clause],
        what: &str,
        span: Span,
    ) -> Result<Match> {
        let clause = |clause: &tree::Clause| {
            self.scoped(|this| {
                let (patterns, lazy) = this.patterns(&clause.patterns)?;
                let body = this.body(&clause.body)?;
                Ok(Clause { patterns, body: this.within(lazy, body) })
            })
        };
        let clauses = clauses.iter().map(clause).collect::<Result<_>>()?;
        let otherwise = self.at(span).failure(&format!("non-exhaustive patterns in {what}"));
        Ok(Match { clauses, otherwise })
    }

    fn body(&mut self, body: &tree::Body) -> Result<Expr> {
        self.scoped(|this| {
            let block = this.block(&body.locals)?;
            let choices = body.choices.iter().map(|(guards, result)| this.guarded(guards, result));
            let choices = choices.collect::<Result<Vec<_>>>()?;
            let first = choices[0].clone();
            let all = match choices.len() {
                1 => first,
                _ => Expr::new(ExprKind::FirstOf(choices), first.span),
            };
            Ok(this.within(block, all))
        })
    }
}

/// The variables of a block. `fresh` makes each, given its name if the user wrote one.
fn entries<'a>(
    block: &'a Declarations,
    mut fresh: impl FnMut(Option<&Ident>) -> Variable,
) -> Vec<Entry<'a>> {
    let mut entries = Vec::new();
    let mut add = |name, source| {
        let variable = fresh(name);
        entries.push(Entry { variable, name, source });
        variable
    };
    for binding in &block.bindings {
        match binding {
            tree::Binding::Function(name, clauses) => {
                _ = add(Some(name), Source::Function(name, clauses))
            }
            tree::Binding::Pattern(pattern, body) => {
                if let PatternKind::Bang(inner) = &**pattern
                    && let PatternKind::Variable(name) = &**inner
                {
                    add(Some(name), Source::Whole(pattern, body));
                    continue;
                }
                let whole = add(None, Source::Whole(pattern, body));
                for name in lazy_variables(pattern) {
                    add(name, Source::Part(pattern, whole));
                }
            }
        }
    }
    entries
}

/// The signatures, fixities or pragmas of a block, by what `target` says that each is about.
pub(crate) fn annotations<'a, Target: Eq + Hash, T>(
    what: &'static str,
    entries: &'a [(Ident, T)],
    target: impl Fn(&Ident) -> Option<Target>,
) -> Result<FxHashMap<Target, &'a T>> {
    let mut found = FxHashMap::default();
    for (name, entry) in entries {
        let unbound = || Error::NoBinding(what, name.name.clone()).at(name.span);
        if found.insert(target(name).ok_or_else(unbound)?, entry).is_some() {
            return Err(Error::Repeated(what, name.name.clone()).at(name.span));
        }
    }
    Ok(found)
}
