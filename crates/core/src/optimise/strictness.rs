//! Strictness analysis: finds what is certain to be evaluated, and evaluates it without a thunk.

use super::summary::Arguments;
use crate::{
    Alternative, Binder, Body, Case, Expr, ExprKind, GlobalId, Pattern, Program, Type, VarId,
    builtin,
};
use kikori_diagnostic::deeper;
use rustc_hash::{FxHashMap, FxHashSet};

/// A demand forgets variables past so many, which is safe and keeps the analysis linear.
const MOST_VARIABLES: usize = 64;

/// Loops nested deeper than this are taken to be lazy, since each level repeats the analysis.
const DEEPEST_LOOP: u32 = 6;

/// What the analysis found of a definition.
pub(super) struct Strictness {
    pub strict: Arguments,
    pub diverges: bool,
    /// The definition with strict `let`s and arguments as `case`s, if it has any.
    pub eager: Option<Expr>,
}

/// No two binders of `body` may share an id.
pub(super) fn strictness(program: &Program, global: GlobalId, body: &Expr) -> Strictness {
    let mut analysis = Analysis {
        program,
        signatures: FxHashMap::default(),
        strict_lets: FxHashSet::default(),
        types: FxHashMap::default(),
        loops: 0,
        next: 0,
        changed: false,
    };
    let name = Function::Global(global);
    if program.notes.summary(global).breaks_loop {
        analysis.fixed_point(&[(name, body)]);
    } else {
        let signature = analysis.signature(body);
        analysis.signatures.insert(name, signature);
    }
    body.walk(&mut |expr| expr.for_each_binder(|binder| analysis.declare(binder)));
    let eager = analysis.rewrite(body);
    let Signature { strict, free, .. } = &analysis.signatures[&name];
    Strictness {
        strict: *strict,
        diverges: *free == Demand::Fails,
        eager: analysis.changed.then_some(eager),
    }
}

/// What evaluating an expression is certain to evaluate.
#[derive(Clone, PartialEq)]
enum Demand {
    /// It never gives a value, so evaluating anything first only chooses among failures.
    Fails,
    /// In ascending order.
    Variables(Vec<VarId>),
}

impl Demand {
    const NONE: Demand = Demand::Variables(Vec::new());

    fn contains(&self, id: VarId) -> bool {
        match self {
            Demand::Fails => true,
            Demand::Variables(all) => all.binary_search(&id).is_ok(),
        }
    }

    fn both(self, other: Demand) -> Demand {
        let (Demand::Variables(mut all), Demand::Variables(more)) = (self, other) else {
            return Demand::Fails;
        };
        all.extend(more);
        all.sort();
        all.dedup();
        all.drain(..all.len().saturating_sub(MOST_VARIABLES));
        Demand::Variables(all)
    }

    fn either(self, other: &Demand) -> Demand {
        match self {
            Demand::Fails => other.clone(),
            Demand::Variables(mut all) => {
                all.retain(|&id| other.contains(id));
                Demand::Variables(all)
            }
        }
    }

    fn without<'a>(mut self, binders: impl IntoIterator<Item = &'a Binder>) -> Demand {
        if let Demand::Variables(all) = &mut self {
            binders.into_iter().for_each(|binder| all.retain(|&id| id != binder.id));
        }
        self
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Function {
    Local(VarId),
    Global(GlobalId),
}

/// What a call with at least `arity` arguments evaluates. A thunk has an arity of 0.
#[derive(Clone, PartialEq)]
struct Signature {
    arity: u32,
    strict: Arguments,
    free: Demand,
}

struct Analysis<'a> {
    program: &'a Program,
    signatures: FxHashMap<Function, Signature>,
    strict_lets: FxHashSet<VarId>,
    types: FxHashMap<VarId, Type>,
    /// The number of fixed points being sought.
    loops: u32,
    /// Above every variable.
    next: u32,
    changed: bool,
}

impl Analysis<'_> {
    fn signature(&mut self, value: &Expr) -> Signature {
        let (parameters, body) = value.parameters();
        let demand = self.demand(body);
        let strict =
            (0..parameters.len()).filter(|&at| demand.contains(parameters[at].id)).collect();
        Signature { arity: parameters.len() as u32, strict, free: demand.without(parameters) }
    }

    /// Weakens the assumption that every function fails, until it holds. An inner loop starts
    /// from what was found for it last time, so that nesting is not exponential.
    fn fixed_point(&mut self, group: &[(Function, &Expr)]) {
        for (name, value) in group {
            let arity = value.arity();
            let fails =
                Signature { arity, strict: (0..arity as usize).collect(), free: Demand::Fails };
            let lazy = Signature { arity, strict: Arguments::default(), free: Demand::NONE };
            self.signatures.entry(*name).or_insert(if self.loops < DEEPEST_LOOP {
                fails
            } else {
                lazy
            });
        }
        self.loops += 1;
        let mut is_stable = false;
        while !std::mem::replace(&mut is_stable, true) {
            for (name, value) in group {
                let found = self.signature(value);
                let assumed = &self.signatures[name];
                let holds = |&at: &usize| found.strict.contains(at) && assumed.strict.contains(at);
                let strict = (0..found.arity as usize).filter(holds).collect();
                let weaker = Signature {
                    strict,
                    free: found.free.either(&assumed.free),
                    arity: found.arity,
                };
                is_stable &= weaker == *assumed;
                self.signatures.insert(*name, weaker);
            }
        }
        self.loops -= 1;
    }

    /// The signature of a call's head, if the call is saturated.
    fn callee(&self, head: &Expr, given: u32) -> Option<Signature> {
        let signature = match *head.kind {
            ExprKind::Local(id) => self.signatures.get(&Function::Local(id))?.clone(),
            ExprKind::Global(id) => {
                self.signatures.get(&Function::Global(id)).cloned().unwrap_or_else(|| {
                    let summary = self.program.notes.summary(id);
                    let free = if summary.diverges { Demand::Fails } else { Demand::NONE };
                    Signature { arity: summary.arity, strict: summary.strict, free }
                })
            }
            _ => return None,
        };
        (given >= signature.arity).then_some(signature)
    }

    fn demand(&mut self, expr: &Expr) -> Demand {
        deeper(|| match &*expr.erased().kind {
            ExprKind::Lam(..) => {
                self.signature(expr);
                Demand::NONE
            }
            ExprKind::Let(binder, value, body) => {
                let signature = self.signature(value);
                self.signatures.insert(Function::Local(binder.id), signature);
                let demand = self.demand(body);
                if demand != Demand::Fails && demand.contains(binder.id) {
                    self.strict_lets.insert(binder.id);
                } else {
                    self.strict_lets.remove(&binder.id);
                }
                demand.without([binder])
            }
            ExprKind::LetRec(bindings, body) => {
                let group: Vec<_> =
                    bindings.iter().map(|it| (Function::Local(it.0.id), &it.1)).collect();
                self.fixed_point(&group);
                self.demand(body).without(bindings.iter().map(|(binder, _)| binder))
            }
            ExprKind::Case(case) => {
                let mut after = Demand::Fails;
                for Alternative { pattern, body } in &case.alternatives {
                    after = after.either(&self.demand(body).without(pattern.binders()));
                }
                // An effect may end the program, or fill an array that is read after it.
                let after = if is_effect(&case.binder.ty) { Demand::NONE } else { after };
                self.demand(&case.scrutinee).both(after.without([&case.binder]))
            }
            _ => self.call(expr),
        })
    }

    fn call(&mut self, call: &Expr) -> Demand {
        let (head, given) = call.callee();
        let mut demand = match *head.kind {
            ExprKind::Local(id) => Demand::Variables(vec![id]),
            ExprKind::Global(_) | ExprKind::Con(_) | ExprKind::Literal(_) => Demand::NONE,
            _ => self.demand(head),
        };
        let signature = self.callee(head, given);
        let strict = signature.as_ref().map_or(Arguments::default(), |signature| signature.strict);
        for (position, argument) in (0..given as usize).rev().zip(call.operands()) {
            if strict.contains(position) {
                demand = demand.both(self.demand(argument));
            } else if !argument.is_atom() {
                self.demand(argument);
            }
        }
        signature.into_iter().fold(demand, |demand, signature| demand.both(signature.free))
    }

    fn declare(&mut self, binder: &Binder) {
        self.next = self.next.max(binder.id.0 + 1);
        self.types.insert(binder.id, binder.ty.clone());
    }

    fn type_of(&self, expr: &Expr) -> Type {
        self.program.type_of(expr, &|id| self.types.get(&id).cloned()).expect("Core is well typed")
    }

    /// Whether suspending this would build a thunk.
    fn is_thunk(&self, expr: &Expr) -> bool {
        let (head, given) = expr.callee();
        let is_partial = |id| given < self.program.notes.summary(id).arity;
        !expr.is_atom()
            && !expr.is_lambda()
            && !matches!(*head.kind, ExprKind::Con(_) | ExprKind::Literal(_))
            && !matches!(*head.kind, ExprKind::Global(id) if is_partial(id))
    }

    fn may_evaluate(&self, ty: &Type) -> bool {
        !is_effect(ty) && !self.program.is_dictionary(ty)
    }

    fn evaluate(&mut self, binder: Binder, scrutinee: Expr, body: Expr) -> Expr {
        self.changed = true;
        let (result, span) = (self.type_of(&body), body.span);
        let alternatives = vec![Alternative { pattern: Pattern::Default, body }];
        Expr::new(ExprKind::Case(Case { scrutinee, binder, result, alternatives }), span)
    }

    fn rewrite(&mut self, expr: &Expr) -> Expr {
        deeper(|| match &*expr.kind {
            ExprKind::Let(binder, value, body)
                if self.strict_lets.contains(&binder.id)
                    && self.is_thunk(value)
                    && self.may_evaluate(&binder.ty) =>
            {
                let (value, body) = (self.rewrite(value), self.rewrite(body));
                self.evaluate(binder.clone(), value, body)
            }
            ExprKind::App(..) => {
                let (head, given) = expr.callee();
                // The machine evaluates a primitive's arguments in line.
                let is_primitive = matches!(*head.kind, ExprKind::Global(id)
                    if matches!(self.program[id].body, Body::Primitive(_)));
                let signature =
                    self.callee(head, given).filter(|it| !is_primitive && it.free != Demand::Fails);
                let strict = signature.map_or(Arguments::default(), |signature| signature.strict);
                let mut first = Vec::new();
                let call = self.by_value(expr, given as usize, strict, &mut first);
                first
                    .into_iter()
                    .rfold(call, |body, (binder, value)| self.evaluate(binder, value, body))
            }
            _ => expr.map_children(|child| self.rewrite(child)),
        })
    }

    /// Rewrites a call with `given` arguments, moving the strict thunks among them to `first`.
    fn by_value(
        &mut self,
        call: &Expr,
        given: usize,
        strict: Arguments,
        first: &mut Vec<(Binder, Expr)>,
    ) -> Expr {
        deeper(|| match &*call.kind {
            _ if given == 0 => self.rewrite(call),
            ExprKind::App(function, argument) => {
                let function = self.by_value(function, given - 1, strict, first);
                let mut argument = self.rewrite(argument);
                if strict.contains(given - 1)
                    && self.is_thunk(&argument)
                    && let ty = self.type_of(&argument)
                    && self.may_evaluate(&ty)
                {
                    let binder = Binder { id: VarId(self.next), name: "it".into(), ty };
                    self.declare(&binder);
                    let name = Expr::local(binder.id, argument.span);
                    first.push((binder, std::mem::replace(&mut argument, name)));
                }
                Expr::new(ExprKind::App(function, argument), call.span)
            }
            // An argument under a type lambda cannot move out of it.
            ExprKind::TyLam(..) => call.map_children(|inner| self.rewrite(inner)),
            _ => call.map_children(|inner| self.by_value(inner, given, strict, first)),
        })
    }
}

fn is_effect(ty: &Type) -> bool {
    ty.head() == Some(builtin::DONE)
}
