//! Finds the rules that might match a call, in time that does not grow with those that cannot.

use super::Target;
use crate::{
    Activation, Argument, ConId, Expr, ExprKind, GlobalId, Literal, Program, Role, TyConId,
    optimise::Phase,
};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// Arguments deeper than this do not help to tell rules apart.
const DEEPEST: usize = 8;

/// Every rule, by its head.
pub(in crate::optimise) struct Index {
    by_head: FxHashMap<GlobalId, Vec<usize>>,
    /// Built when a head is first called.
    trees: FxHashMap<GlobalId, Rc<Head>>,
    /// The methods inside the left sides of the user's rules.
    sought_methods: FxHashSet<GlobalId>,
}

impl Index {
    pub fn new(program: &Program) -> Index {
        let mut by_head = FxHashMap::<_, Vec<_>>::default();
        let mut sought_methods = FxHashSet::default();
        for (position, rule) in program.rules.iter().enumerate() {
            by_head.entry(rule.head).or_default().push(position);
            if !rule.span.is_none() {
                for argument in rule.equation.left.operands() {
                    argument.walk(&mut |expr| match *expr.kind {
                        ExprKind::Global(id) if matches!(program[id].role, Role::Selector(_)) => {
                            sought_methods.insert(id);
                        }
                        _ => {}
                    });
                }
            }
        }
        Index { by_head, trees: FxHashMap::default(), sought_methods }
    }

    pub fn user_looks_for(&self, method: GlobalId) -> bool {
        self.sought_methods.contains(&method)
    }

    pub fn head(&mut self, program: &Program, id: GlobalId) -> Option<Rc<Head>> {
        let rules = self.by_head.get(&id)?;
        Some(self.trees.entry(id).or_insert_with(|| Rc::new(Head::new(program, rules))).clone())
    }
}

/// The rules with one head.
pub(in crate::optimise) struct Head {
    pub rules: Vec<usize>,
    /// Over the left sides, counting types.
    pub fewest_arguments: usize,
    pub most_arguments: usize,
    /// Each of them once.
    activations: Vec<Activation>,
    tree: Node,
}

/// What is at the head of an argument.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Symbol {
    Global(GlobalId),
    Con(ConId),
    Literal(Literal),
    Type(TyConId),
}

/// A position among the arguments, then among the arguments of that one, and so on.
type Path = Vec<usize>;

/// A discrimination tree: a rule is at the end of the tests that its left side implies.
#[derive(Default)]
struct Node {
    rules: Vec<usize>,
    tests: Vec<(Path, FxHashMap<Symbol, Node>)>,
}

impl Head {
    fn new(program: &Program, rules: &[usize]) -> Head {
        let mut head = Head {
            rules: rules.to_vec(),
            fewest_arguments: usize::MAX,
            most_arguments: 0,
            activations: Vec::new(),
            tree: Node::default(),
        };
        for &position in rules {
            let rule = &program.rules[position];
            let (_, arguments) = rule.equation.left.spine();
            head.fewest_arguments = head.fewest_arguments.min(arguments.len());
            head.most_arguments = head.most_arguments.max(arguments.len());
            if !head.activations.contains(&rule.activation) {
                head.activations.push(rule.activation);
            }
            head.tree.descend(program, &arguments, &mut Vec::new()).rules.push(position);
        }
        head
    }

    pub fn is_active(&self, phase: Phase) -> bool {
        self.activations.iter().any(|activation| activation.allows(phase))
    }

    /// The first phase after this one in which a rule becomes active.
    pub fn next_start(&self, phase: Phase) -> Option<Phase> {
        self.activations.iter().filter_map(|it| it.start()).filter(|&start| start > phase).min()
    }

    /// The rules that might match, in the order of their declaration.
    pub fn candidates(&self, arguments: &[Argument], target: &mut dyn Target) -> Vec<usize> {
        let (mut found, mut pending) = (Vec::new(), vec![&self.tree]);
        while let Some(node) = pending.pop() {
            found.extend(&node.rules);
            for (path, branches) in &node.tests {
                symbols_at(path, arguments, target, &mut |symbol| {
                    pending.extend(branches.get(&symbol))
                });
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Node {
    /// The node past the tests for some of a left side's arguments, which are at `path`.
    fn descend(&mut self, program: &Program, arguments: &[Argument], path: &mut Path) -> &mut Node {
        let mut node = self;
        for (position, argument) in arguments.iter().enumerate() {
            path.push(position);
            match argument {
                Argument::Type(ty) => {
                    if let Some(tycon) = ty.head() {
                        node = node.branch(path, Symbol::Type(tycon));
                    }
                }
                Argument::Value(value) => {
                    let (head, inner) = innermost(value).spine();
                    if let Some(symbol) = symbol(program, head) {
                        node = node.branch(path, symbol);
                        if path.len() < DEEPEST {
                            node = node.descend(program, &inner, path);
                        }
                    }
                }
            }
            path.pop();
        }
        node
    }

    fn branch(&mut self, path: &Path, symbol: Symbol) -> &mut Node {
        let test = self.tests.iter().position(|test| test.0 == *path).unwrap_or_else(|| {
            self.tests.push((path.clone(), FxHashMap::default()));
            self.tests.len() - 1
        });
        self.tests[test].1.entry(symbol).or_default()
    }
}

/// The call inside any lambdas, `let`s and casts. Matching may pair these off or remove them, but
/// must then find equal heads.
fn innermost(mut expr: &Expr) -> &Expr {
    while let ExprKind::Let(_, _, inner)
    | ExprKind::LetRec(_, inner)
    | ExprKind::Lam(_, inner)
    | ExprKind::TyLam(_, inner)
    | ExprKind::Cast(inner, ..) = &*expr.kind
    {
        expr = inner;
    }
    expr
}

fn symbol(program: &Program, head: &Expr) -> Option<Symbol> {
    match &*head.kind {
        // Types decide a dictionary, however it is written.
        ExprKind::Global(id) if program[*id].role == Role::Instance => None,
        ExprKind::Global(id) => Some(Symbol::Global(*id)),
        ExprKind::Con(id) => Some(Symbol::Con(*id)),
        ExprKind::Literal(literal) => Some(Symbol::Literal(literal.clone())),
        _ => None,
    }
}

/// Visits each symbol that matching might find at a path: it also sees the values of variables.
fn symbols_at(
    path: &[usize],
    arguments: &[Argument],
    target: &mut dyn Target,
    visit: &mut dyn FnMut(Symbol),
) {
    let Some((&position, rest)) = path.split_first() else { return };
    let mut value = match arguments.get(position) {
        Some(Argument::Value(value)) => value.clone(),
        Some(Argument::Type(ty)) => return ty.head().map(Symbol::Type).into_iter().for_each(visit),
        None => return,
    };
    loop {
        let inside = innermost(&value);
        if rest.is_empty() {
            symbol(target.program(), inside.head()).into_iter().for_each(&mut *visit);
        } else {
            symbols_at(rest, &inside.spine().1, target, visit);
        }
        match target.unfold(inside) {
            Some(unfolded) => value = unfolded,
            None => return,
        }
    }
}
