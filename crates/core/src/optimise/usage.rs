//! Occurrence analysis: how each local variable is used.
//!
//! The walk carries the number of *pending* arguments: those that the expression's value is about
//! to be given, once. A lambda that takes no more than these runs at most once, so moving work
//! into it repeats nothing.

use super::prepare::prepare;
use crate::{Binder, Case, Expr, ExprKind, Pattern, Program, TyVar, VarId};
use kikori_diagnostic::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

/// No more occurrences than this are followed out of a loop, which keeps the analysis linear.
const MOST_EXITS: usize = 64;

/// How one variable is used.
#[derive(Clone, Copy)]
pub(super) struct Usage {
    /// The number of occurrences outside dead code.
    pub count: u32,
    /// Two occurrences are not in different alternatives of a `case`.
    pub shared: bool,
    /// An occurrence is inside a lambda that may run many times for each binding.
    pub inside_lambda: bool,
    /// The fewest arguments that any occurrence is given.
    pub arguments: u32,
    /// Every occurrence is a tail call with so many arguments: the variable is a join point.
    pub jump: Option<u32>,
    /// It is bound in a recursive group that does mention it.
    pub recursive: bool,
}

impl Usage {
    const UNUSED: Usage = Usage {
        count: 0,
        shared: false,
        inside_lambda: false,
        arguments: u32::MAX,
        jump: None,
        recursive: false,
    };

    pub const UNKNOWN: Usage = Usage {
        count: u32::MAX,
        shared: true,
        inside_lambda: true,
        arguments: 0,
        jump: None,
        recursive: true,
    };

    /// Whether no run of the program reaches an occurrence twice.
    pub fn is_at_most_once(self) -> bool {
        !self.shared && !self.inside_lambda
    }
}

/// An expression whose binders are distinct, with the usage of each.
pub(super) struct Analysed {
    pub expr: Expr,
    table: FxHashMap<VarId, Entry>,
}

impl Analysed {
    /// `unused` is above every free variable.
    pub fn new(program: &Program, mut expr: Expr, unused: u32) -> Analysed {
        let mut refuted = FxHashSet::default();
        for attempt in 0.. {
            let mut analysis = Analysis {
                program,
                table: FxHashMap::default(),
                types: FxHashSet::default(),
                has_duplicate: false,
                depth: 0,
                clock: 0,
                open_cases: Vec::new(),
                loops: Vec::new(),
                tail_calls: Vec::new(),
                may_guess: attempt < 3,
                refuted: &mut refuted,
                guessed_wrong: false,
            };
            analysis.expr(&expr, 0);
            if analysis.has_duplicate {
                expr = prepare(program, &expr, unused).0;
                refuted.clear();
            } else if !analysis.guessed_wrong {
                return Analysed { expr, table: analysis.table };
            }
        }
        unreachable!("an analysis that makes no guess is right")
    }

    pub fn usage(&self, id: VarId) -> Usage {
        self.table.get(&id).map_or(Usage::UNKNOWN, |entry| entry.usage)
    }
}

struct Entry {
    usage: Usage,
    /// The number of repeatable lambdas around the binder.
    depth: u32,
    /// The number of [`Loop`]s around it.
    loops: usize,
    /// The time of the latest occurrence.
    seen: u32,
    /// While every occurrence so far is a tail call, their number of arguments.
    tail: Option<u32>,
}

/// A recursive function that is called once. If each run calls it at most once more, then a branch
/// with no such call is an exit, which is reached at most once.
struct Loop {
    name: VarId,
    /// The time of the latest recursive call.
    called: Option<u32>,
    /// The occurrences of outer variables that so far seem to be in exits, with their times.
    exits: Vec<(VarId, u32)>,
}

struct Analysis<'a> {
    program: &'a Program,
    table: FxHashMap<VarId, Entry>,
    types: FxHashSet<TyVar>,
    has_duplicate: bool,
    depth: u32,
    /// Counts occurrences.
    clock: u32,
    /// For each enclosing `case`, the times at which its first and its current alternative began.
    open_cases: Vec<(u32, u32)>,
    loops: Vec<Loop>,
    /// Calls in tail position of the expressions being walked.
    tail_calls: Vec<VarId>,
    /// Whether a loop may be assumed to call itself with as many arguments as others give it.
    may_guess: bool,
    /// The loops for which that proved wrong.
    refuted: &'a mut FxHashSet<VarId>,
    guessed_wrong: bool,
}

impl Analysis<'_> {
    fn declare(&mut self, binder: &Binder) {
        let usage = Usage::UNUSED;
        let entry =
            Entry { usage, depth: self.depth, loops: self.loops.len(), seen: 0, tail: None };
        self.has_duplicate |= self.table.insert(binder.id, entry).is_some();
    }

    fn declare_type(&mut self, variable: TyVar) {
        self.has_duplicate |= !self.types.insert(variable);
    }

    fn entry(&mut self, binder: &Binder) -> &mut Entry {
        self.table.get_mut(&binder.id).expect("it was declared")
    }

    /// Notes an occurrence; `jump` is its number of arguments if it may be a tail call.
    fn occur(&mut self, id: VarId, arguments: u32, jump: Option<u32>) {
        let Some(entry) = self.table.get_mut(&id) else { return };
        self.clock += 1;
        entry.usage.shared |=
            entry.usage.count > 0 && !is_in_other_branch(&self.open_cases, entry.seen);
        entry.tail = jump.filter(|_| entry.seen == 0 || entry.tail == jump);
        entry.seen = self.clock;
        entry.usage.count += 1;
        entry.usage.inside_lambda |= self.depth > entry.depth;
        entry.usage.arguments = entry.usage.arguments.min(arguments);
        if entry.tail.is_some() {
            self.tail_calls.push(id);
        }
        if entry.loops < self.loops.len() {
            self.enter_loop(id);
        }
    }

    /// Notes an occurrence in the innermost loop of a variable from outside it.
    fn enter_loop(&mut self, id: VarId) {
        let Some(inner) = self.loops.last_mut() else { return };
        let mut repeats = |id| {
            self.table.entry(id).and_modify(|it| it.usage.inside_lambda = true);
        };
        if id == inner.name {
            inner.called = Some(self.clock);
            let is_beside_call =
                |exit: &mut (_, u32)| !is_in_other_branch(&self.open_cases, exit.1);
            inner.exits.extract_if(.., is_beside_call).for_each(|(id, _)| repeats(id));
        } else if inner.called.is_none_or(|time| is_in_other_branch(&self.open_cases, time))
            && inner.exits.len() < MOST_EXITS
        {
            inner.exits.push((id, self.clock));
        } else {
            repeats(id);
        }
    }

    /// Ends the innermost loop. Its exits are then like occurrences in the loop around it.
    fn leave_loop(&mut self, is_linear: bool) {
        for (id, _) in self.loops.pop().map_or(Vec::new(), |inner| inner.exits) {
            let entry = self.table.get_mut(&id).expect("it was declared");
            entry.usage.inside_lambda |= !is_linear;
            if entry.loops < self.loops.len() {
                self.clock += 1;
                self.enter_loop(id);
            }
        }
    }

    /// The calls noted since `mark` turn out not to be in tail position.
    fn spoil_tail_calls(&mut self, mark: usize) {
        for id in self.tail_calls.drain(mark..) {
            self.table.entry(id).and_modify(|entry| entry.tail = None);
        }
    }

    fn inner(&mut self, expr: &Expr, pending: u32) {
        if let ExprKind::Local(id) = *expr.kind {
            return self.occur(id, pending, None);
        }
        let mark = self.tail_calls.len();
        self.expr(expr, pending);
        self.spoil_tail_calls(mark);
    }

    fn expr(&mut self, expr: &Expr, pending: u32) {
        match &*expr.kind {
            ExprKind::Local(id) => self.occur(*id, pending, Some(0)),
            ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => {}
            ExprKind::TyApp(inner, _) | ExprKind::Cast(inner, ..) => self.inner(inner, pending),
            ExprKind::TyLam(variable, body) => {
                self.declare_type(*variable);
                self.inner(body, pending);
            }
            ExprKind::App(..) => deeper(|| self.call(expr, pending)),
            ExprKind::Lam(..) => deeper(|| self.lambda(expr, pending)),
            ExprKind::Let(binder, value, body) => deeper(|| {
                self.declare(binder);
                self.expr(body, pending);
                self.definition(binder, value, pending);
            }),
            ExprKind::LetRec(bindings, body) => deeper(|| self.recursive(bindings, body, pending)),
            ExprKind::Case(case) => deeper(|| self.case(case, pending)),
        }
    }

    fn call(&mut self, call: &Expr, pending: u32) {
        let (mut head, mut count) = (call, 0);
        while let ExprKind::App(function, _) = &*head.kind {
            (head, count) = (function, count + 1);
        }
        let mut calls = [0; 4];
        match (&*head.kind, &*head.erased().kind) {
            (ExprKind::Local(id), _) => self.occur(*id, count + pending, Some(count)),
            (_, ExprKind::Global(id)) => {
                let summary = self.program.notes.summary(*id);
                if count + pending >= summary.arity {
                    calls = summary.calls;
                }
                self.inner(head, 0);
            }
            _ => self.inner(head, count + pending),
        }
        for (position, argument) in (0..count as usize).rev().zip(call.operands()) {
            self.inner(argument, calls.get(position).map_or(0, |&given| given.into()));
        }
    }

    /// The parameters count as bound together, as they are when the function is given them all.
    fn lambda(&mut self, lambda: &Expr, pending: u32) {
        let arity = lambda.arity();
        let repeats = u32::from(arity > pending);
        self.depth += repeats;
        let mut body = lambda;
        loop {
            body = match &*body.kind {
                ExprKind::Lam(binder, inner) => {
                    self.declare(binder);
                    inner
                }
                ExprKind::TyLam(variable, inner) => {
                    self.declare_type(*variable);
                    inner
                }
                ExprKind::Cast(inner, ..) | ExprKind::TyApp(inner, _) => inner,
                _ => break,
            };
        }
        self.inner(body, pending.saturating_sub(arity));
        self.depth -= repeats;
    }

    /// Declares the first `count` parameters of a function, and gives what is inside them.
    fn enter<'e>(&mut self, mut function: &'e Expr, count: u32) -> &'e Expr {
        for _ in 0..count {
            if let ExprKind::Lam(binder, body) = &*function.kind {
                self.declare(binder);
                function = body;
            }
        }
        function
    }

    /// Walks the value of a `let`, once all its occurrences are known.
    fn definition(&mut self, binder: &Binder, value: &Expr, pending: u32) {
        let entry = self.entry(binder);
        entry.usage.jump = entry.tail.filter(|&count| count <= plain_lambdas(value));
        let usage = entry.usage;
        if usage.count == 0 {
        } else if let Some(count) = usage.jump {
            let body = self.enter(value, count);
            self.expr(body, pending);
        } else if usage.is_at_most_once() {
            self.inner(value, usage.arguments);
        } else if value.is_lambda() {
            self.depth += 1;
            self.inner(value, usage.arguments);
            self.depth -= 1;
        } else {
            self.inner(value, 0);
        }
    }

    fn recursive(&mut self, bindings: &[(Binder, Expr)], body: &Expr, pending: u32) {
        bindings.iter().for_each(|(binder, _)| self.declare(binder));
        self.expr(body, pending);
        let outside: Vec<_> = bindings.iter().map(|(binder, _)| self.entry(binder).usage).collect();
        if outside.iter().all(|usage| usage.count == 0) {
            return;
        }
        let guess = match bindings {
            [(binder, value)] if self.may_guess && !self.refuted.contains(&binder.id) => {
                Some(outside[0].arguments)
                    .filter(|&given| value.is_lambda() && given >= value.arity())
            }
            _ => None,
        };
        let mark = self.tail_calls.len();
        let is_loop = guess.is_some() && outside[0].is_at_most_once();
        if is_loop {
            self.entry(&bindings[0].0).usage = Usage::UNUSED;
            self.loops.push(Loop { name: bindings[0].0.id, called: None, exits: Vec::new() });
        }
        self.depth += u32::from(!is_loop);
        for (_, value) in bindings {
            let count = plain_lambdas(value);
            let body = self.enter(value, count);
            self.expr(body, guess.map_or(0, |given| given - count));
        }
        self.depth -= u32::from(!is_loop);
        if is_loop {
            let entry = self.entry(&bindings[0].0);
            let inside = entry.usage;
            entry.usage.count += outside[0].count;
            entry.usage.arguments = inside.arguments.min(outside[0].arguments);
            self.leave_loop(inside.is_at_most_once());
        }
        let are_jumps = bindings.iter().all(|(binder, value)| {
            self.entry(binder).tail.is_some_and(|count| count > 0 && count == plain_lambdas(value))
        });
        if !are_jumps {
            self.spoil_tail_calls(mark);
        }
        for ((binder, _), outside) in bindings.iter().zip(outside) {
            let entry = self.entry(binder);
            entry.usage.jump = entry.tail.filter(|_| are_jumps);
            entry.usage.recursive = bindings.len() > 1 || entry.usage.count > outside.count;
            if guess.is_some_and(|given| entry.usage.arguments < given) {
                self.guessed_wrong = true;
                self.refuted.insert(binder.id);
            }
        }
    }

    fn case(&mut self, case: &Case, pending: u32) {
        self.inner(&case.scrutinee, 0);
        self.declare(&case.binder);
        let start = self.clock;
        for alternative in &case.alternatives {
            if let Pattern::Con(_, types, fields) = &alternative.pattern {
                types.iter().for_each(|&variable| self.declare_type(variable));
                fields.iter().for_each(|field| self.declare(field));
            }
            self.open_cases.push((start, self.clock));
            self.expr(&alternative.body, pending);
            self.open_cases.pop();
        }
    }
}

/// Whether an earlier time and the present are in different alternatives of one `case`.
fn is_in_other_branch(open_cases: &[(u32, u32)], earlier: u32) -> bool {
    let later = open_cases.partition_point(|case| case.0 < earlier);
    later > 0 && earlier <= open_cases[later - 1].1
}

/// The number of lambdas at the top of an expression, with nothing between them.
fn plain_lambdas(mut expr: &Expr) -> u32 {
    let mut count = 0;
    while let ExprKind::Lam(_, body) = &*expr.kind {
        (count, expr) = (count + 1, body);
    }
    count
}
