//! Types during inference: a graph whose unknowns are filled in place.
//!
//! A variable's *level* counts the scopes of type variables around the place where it was made.
//! An unknown takes only types of its own level or lower, and a binding is polymorphic in the
//! unknowns that are deeper than it is.

mod convert;
mod show;
mod unify;

pub(crate) use show::Printer;
pub(crate) use unify::{Clash, Fit};

use crate::LARGEST_TYPE;
use kikori_core::{Name, TyConId, Type, builtin};
use kikori_diagnostic::deeper;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A type, a kind, or a constraint, which is a class applied to a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Ty(u32);

#[derive(Clone, Copy)]
pub(crate) enum Node {
    /// Only a `polymorphic` one, which stands for a type that is being inferred rather than for a
    /// type variable, may hold a `forall`.
    Unknown {
        level: u32,
        polymorphic: bool,
    },
    Rigid {
        level: u32,
    },
    Con(TyConId),
    App(Ty, Ty),
    /// A position in [`Store::schemes`].
    Forall(u32),
    /// A use of a synonym, as in [`Store::aliases`], and its expansion.
    Alias(Ty),
    Link(Ty),
}

/// `forall variables. context => body`
#[derive(Clone)]
pub(crate) struct Scheme {
    pub variables: Vec<Ty>,
    pub context: Vec<Ty>,
    pub body: Ty,
}

#[derive(Default)]
pub(crate) struct Store {
    nodes: Vec<Node>,
    schemes: Vec<Rc<Scheme>>,
    constructors: FxHashMap<TyConId, Ty>,
    /// What the user called a rigid variable.
    names: FxHashMap<Ty, Name>,
    /// The synonym and arguments that the user wrote.
    aliases: FxHashMap<Ty, (Name, Vec<Ty>)>,
    /// Finished types as Core, with their sizes.
    exported: FxHashMap<Ty, (Type, u32)>,
    /// How deep the current walk is, and how many more nodes it may visit.
    depth: u32,
    fuel: u32,
    /// Whether a walk gave up on a type that is too large. No result since then means anything.
    pub overflowed: bool,
}

impl Store {
    fn add(&mut self, node: Node) -> Ty {
        self.nodes.push(node);
        Ty(self.nodes.len() as u32 - 1)
    }

    fn set(&mut self, ty: Ty, node: Node) {
        self.nodes[ty.0 as usize] = node;
    }

    /// One step of a walk over a type, unless the type has proved too large.
    fn step<T>(&mut self, visit: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth == 0 {
            self.fuel = LARGEST_TYPE;
        }
        self.overflowed |= self.fuel == 0;
        if self.overflowed {
            return None;
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let result =
            if self.depth.is_multiple_of(16) { deeper(|| visit(self)) } else { visit(self) };
        self.depth -= 1;
        Some(result)
    }

    pub fn unknown(&mut self, level: u32) -> Ty {
        self.add(Node::Unknown { level, polymorphic: false })
    }

    /// The place for a type that is being inferred.
    pub fn hole(&mut self, level: u32) -> Ty {
        self.add(Node::Unknown { level, polymorphic: true })
    }

    pub fn rigid(&mut self, level: u32, name: Option<Name>) -> Ty {
        let variable = self.add(Node::Rigid { level });
        self.names.extend(name.map(|name| (variable, name)));
        variable
    }

    pub fn name(&self, variable: Ty) -> Option<Name> {
        self.names.get(&variable).cloned()
    }

    pub fn con(&mut self, tycon: TyConId) -> Ty {
        if let Some(&known) = self.constructors.get(&tycon) {
            return known;
        }
        let ty = self.add(Node::Con(tycon));
        self.constructors.insert(tycon, ty);
        ty
    }

    pub fn apply(&mut self, head: Ty, arguments: impl IntoIterator<Item = Ty>) -> Ty {
        arguments.into_iter().fold(head, |head, argument| self.add(Node::App(head, argument)))
    }

    pub fn construct(&mut self, tycon: TyConId, arguments: impl IntoIterator<Item = Ty>) -> Ty {
        let head = self.con(tycon);
        self.apply(head, arguments)
    }

    /// `parameters -> result`, curried.
    pub fn function(&mut self, parameters: &[Ty], result: Ty) -> Ty {
        parameters.iter().rfold(result, |to, &from| self.construct(builtin::FUNCTION, [from, to]))
    }

    pub fn forall(&mut self, variables: Vec<Ty>, context: Vec<Ty>, body: Ty) -> Ty {
        if variables.is_empty() && context.is_empty() {
            return body;
        }
        self.schemes.push(Rc::new(Scheme { variables, context, body }));
        self.add(Node::Forall(self.schemes.len() as u32 - 1))
    }

    pub fn alias(&mut self, name: Name, arguments: Vec<Ty>, expansion: Ty) -> Ty {
        let alias = self.add(Node::Alias(expansion));
        self.aliases.insert(alias, (name, arguments));
        alias
    }

    /// The end of a chain of links.
    fn follow(&mut self, mut ty: Ty) -> Ty {
        while let Node::Link(next) = self.nodes[ty.0 as usize] {
            if let skip @ Node::Link(_) = self.nodes[next.0 as usize] {
                self.set(ty, skip);
            }
            ty = next;
        }
        ty
    }

    /// What a type is now, seen through links and synonyms.
    pub fn view(&mut self, mut ty: Ty) -> (Ty, Node) {
        loop {
            ty = self.follow(ty);
            match self.nodes[ty.0 as usize] {
                Node::Alias(expansion) => ty = expansion,
                node => return (ty, node),
            }
        }
    }

    pub fn node(&mut self, ty: Ty) -> Node {
        self.view(ty).1
    }

    /// The head of an application, and its arguments.
    pub fn spine(&mut self, mut ty: Ty) -> (Ty, Vec<Ty>) {
        let mut arguments = Vec::new();
        while let Node::App(head, argument) = self.node(ty) {
            arguments.push(argument);
            ty = head;
        }
        arguments.reverse();
        (self.view(ty).0, arguments)
    }

    /// The constructor at the head, if there is one.
    pub fn head(&mut self, mut ty: Ty) -> Option<TyConId> {
        loop {
            match self.node(ty) {
                Node::App(head, _) => ty = head,
                Node::Con(tycon) => return Some(tycon),
                _ => return None,
            }
        }
    }

    pub fn as_function(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        let Node::App(partial, to) = self.node(ty) else { return None };
        let Node::App(arrow, from) = self.node(partial) else { return None };
        matches!(self.node(arrow), Node::Con(builtin::FUNCTION)).then_some((from, to))
    }

    /// A constraint's class and type.
    pub fn as_constraint(&mut self, constraint: Ty) -> (TyConId, Ty) {
        match (self.head(constraint), self.node(constraint)) {
            (Some(class), Node::App(_, ty)) => (class, ty),
            _ => unreachable!("a constraint is a class applied to a type"),
        }
    }

    pub fn as_forall(&mut self, ty: Ty) -> Option<Rc<Scheme>> {
        let Node::Forall(scheme) = self.node(ty) else { return None };
        Some(self.schemes[scheme as usize].clone())
    }

    /// Any type as a scheme, which may have no variables and no context.
    pub fn scheme(&mut self, ty: Ty) -> Rc<Scheme> {
        let plain = || Rc::new(Scheme { variables: Vec::new(), context: Vec::new(), body: ty });
        self.as_forall(ty).unwrap_or_else(plain)
    }

    /// Visits every node of a type, from left to right.
    pub fn walk(&mut self, ty: Ty, visit: &mut dyn FnMut(Ty, Node)) {
        self.step(|this| {
            let (ty, node) = this.view(ty);
            visit(ty, node);
            if let Node::App(head, argument) = node {
                this.walk(head, visit);
                this.walk(argument, visit);
            } else if let Some(scheme) = this.as_forall(ty) {
                scheme
                    .context
                    .iter()
                    .chain([&scheme.body])
                    .for_each(|&part| this.walk(part, visit));
            }
        });
    }

    /// The nodes of a type that pass a test, with repeats.
    pub fn collect(&mut self, ty: Ty, test: impl Fn(Node) -> bool) -> Vec<Ty> {
        let mut found = Vec::new();
        self.walk(ty, &mut |ty, node| found.extend(test(node).then_some(ty)));
        found
    }

    pub fn any(&mut self, ty: Ty, test: impl Fn(Node) -> bool) -> bool {
        !self.collect(ty, test).is_empty()
    }

    /// The unknowns of a type that are deeper than a level, with repeats.
    pub fn unknowns_below(&mut self, ty: Ty, outer: u32) -> Vec<Ty> {
        self.collect(ty, |node| matches!(node, Node::Unknown { level, .. } if level > outer))
    }

    /// Whether a type has a rigid variable that is not in scope at a level.
    pub fn has_rigid_below(&mut self, ty: Ty, outer: u32) -> bool {
        self.any(ty, |node| matches!(node, Node::Rigid { level } if level > outer))
    }

    /// Turns the unknowns that are deeper than a level into rigid variables, and lists them.
    pub fn generalise(&mut self, ty: Ty, outer: u32, variables: &mut Vec<Ty>) {
        for unknown in self.unknowns_below(ty, outer) {
            if let Node::Unknown { .. } = self.node(unknown) {
                self.make_rigid(unknown, outer + 1);
                variables.push(unknown);
            }
        }
    }

    pub fn make_rigid(&mut self, unknown: Ty, level: u32) {
        self.set(unknown, Node::Rigid { level });
    }

    /// Keeps a type's unknowns from being generalised at a level.
    pub fn pin(&mut self, ty: Ty, level: u32) {
        for unknown in self.unknowns_below(ty, level) {
            self.set(unknown, Node::Unknown { level, polymorphic: false });
        }
    }

    /// Makes a variable stand for a type, with no checks.
    pub fn link(&mut self, variable: Ty, ty: Ty) {
        self.set(variable, Node::Link(ty));
    }

    /// A mark between the types made so far and those to come.
    pub fn mark(&self) -> Ty {
        Ty(self.nodes.len() as u32)
    }

    /// The types between two marks that were made as unknowns.
    pub fn unknowns_between(&self, from: Ty, to: Ty) -> Vec<Ty> {
        let was_unknown =
            |ty: &Ty| matches!(self.nodes[ty.0 as usize], Node::Unknown { .. } | Node::Link(_));
        (from.0..to.0).map(Ty).filter(was_unknown).collect()
    }

    /// Makes `()` of every type that nothing has decided.
    pub fn close(&mut self) {
        let unit = self.con(builtin::tuple(0));
        let unknowns = self.nodes.iter_mut().filter(|node| matches!(node, Node::Unknown { .. }));
        unknowns.for_each(|node| *node = Node::Link(unit));
    }

    /// Replaces variables, and shares what has none of them. Nothing is captured, because a
    /// `forall` is opened with new variables before anything else can mention them.
    pub fn substitute(&mut self, ty: Ty, variables: &[Ty], values: &[Ty]) -> Ty {
        let changed = self.step(|this| match this.view(ty) {
            (variable, Node::Rigid { .. }) => {
                variables.iter().position(|&it| it == variable).map(|at| values[at])
            }
            (_, Node::App(head, argument)) => {
                let new = [head, argument].map(|part| this.substitute(part, variables, values));
                (new != [head, argument]).then(|| this.apply(new[0], [new[1]]))
            }
            _ => {
                let scheme = this.as_forall(ty)?;
                let mut change = |&part: &Ty| this.substitute(part, variables, values);
                let (context, body) =
                    (scheme.context.iter().map(&mut change).collect(), change(&scheme.body));
                Some(this.forall(scheme.variables.clone(), context, body))
            }
        });
        changed.flatten().unwrap_or(ty)
    }

    /// A scheme's context and body at these types for its variables.
    pub fn specialise(&mut self, scheme: &Scheme, types: &[Ty]) -> (Vec<Ty>, Ty) {
        let mut change = |&part: &Ty| self.substitute(part, &scheme.variables, types);
        (scheme.context.iter().map(&mut change).collect(), change(&scheme.body))
    }
}
