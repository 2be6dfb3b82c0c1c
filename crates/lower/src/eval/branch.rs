//! Branches on unknown values: both sides are evaluated, and their values merged into selects.
//!
//! The optimiser moves what follows a `case` into a local function that each alternative calls.
//! Evaluating that once for each call would double the graph at each branch, so such calls are held
//! back as [`Exits::Jump`], and made once, on merged arguments.

use super::{
    Caller, Evaluator,
    value::{Array, Cell, Env, Eval, Function, Stop, Thunk, Value, Variant},
};
use crate::{graph::Id, hazard::Hazard, refusal::Reason};
use kikori_core::{Alternative, Case, Expr, ExprKind, Pattern, builtin};
use kikori_diagnostic::deeper;
use kikori_kernel::{Compare, Op, Scalar, Type, Unary};
use num_traits::ToPrimitive;
use std::rc::Rc;

/// The most branches on unknown values, one inside the other. It bounds recursion on the data.
const MOST_BRANCHES: u32 = 300;

/// The ways in which an expression ends.
pub enum Exits<'p> {
    Value(Value<'p>),
    /// By calling a local function.
    Jump(Thunk, Vec<Thunk>),
    Branch(Id, Box<Exits<'p>>, Box<Exits<'p>>),
}

/// When a function is jumped to, with what, and how the expression ends otherwise.
pub type Separated<'p> = (Id, Option<Vec<Thunk>>, Option<Exits<'p>>);

/// The local functions that an expression may jump to, innermost first.
pub struct Targets<'a> {
    function: Thunk,
    arity: usize,
    rest: Option<&'a Targets<'a>>,
}

type Reach<'a> = Option<&'a Targets<'a>>;

/// An alternative, with when it is taken and the fields that it binds.
type Arm<'p> = (Id, &'p Alternative, Rc<[Thunk]>);

impl<'p> Evaluator<'p> {
    pub(super) fn walk(&mut self, expr: &'p Expr, env: Env, targets: Reach) -> Eval<Exits<'p>> {
        self.step(expr.span, |this| match &*expr.kind {
            ExprKind::TyLam(_, inner) | ExprKind::Cast(inner, ..) => this.walk(inner, env, targets),
            ExprKind::Let(binder, definition, body) => {
                let function = this.delay(definition, env)?;
                let env = this.bind(binder.id, function, env);
                match lambdas(definition) {
                    0 => this.walk(body, env, targets),
                    arity => {
                        this.with_target(Targets { function, arity, rest: targets }, body, env)
                    }
                }
            }
            ExprKind::LetRec(bindings, body) => {
                let thunks: Vec<_> =
                    bindings.iter().map(|_| this.allocate(Cell::Running)).collect();
                this.recursive.extend(&thunks);
                let pairs = || bindings.iter().zip(&thunks);
                let env =
                    pairs().fold(env, |env, ((binder, _), &it)| this.bind(binder.id, it, env));
                for ((_, definition), thunk) in pairs() {
                    this.heap[thunk.0 as usize] = Cell::Delayed(definition, env, this.span);
                }
                this.walk(body, env, targets)
            }
            ExprKind::Case(case) => this.case(case, env, targets),
            ExprKind::App(..) | ExprKind::TyApp(..) => this.application(expr, env, targets),
            _ => this.atom(expr, env).map(Exits::Value),
        })
    }

    fn application(&mut self, expr: &'p Expr, env: Env, targets: Reach) -> Eval<Exits<'p>> {
        let (mut head, mut types, mut arguments) = (expr, Vec::new(), Vec::new());
        loop {
            match &*head.kind {
                ExprKind::App(function, argument) => {
                    arguments.push(self.delay(argument, env)?);
                    head = function;
                }
                ExprKind::TyApp(function, ty) => {
                    types.push(ty);
                    head = function;
                }
                _ => break,
            }
        }
        types.reverse();
        arguments.reverse();
        let named = match &*head.kind {
            ExprKind::Local(variable) => Some(self.lookup(*variable, env)?),
            ExprKind::Global(id) => self.definition(*id, head),
            _ => None,
        };
        if let Some(function) = named.filter(|_| !arguments.is_empty()) {
            let mut targets = std::iter::successors(targets, |target| target.rest);
            if targets.any(|target| target.function == function && target.arity == arguments.len())
            {
                return Ok(Exits::Jump(function, arguments));
            }
            if self.recursive.contains(&function) && !self.recursing.contains(&function) {
                return self.recurse(function, &arguments).map(Exits::Value);
            }
        }
        let function = Self::apply_types(self.atom(head, env)?, types);
        self.apply(function, &arguments).map(Exits::Value)
    }

    /// Walks the scope of a local function, then makes all jumps to it as one call.
    fn with_target(&mut self, target: Targets, body: &'p Expr, env: Env) -> Eval<Exits<'p>> {
        let exits = self.walk(body, env, Some(&target))?;
        let (reached, jump, others) = self.separate(exits, target.function);
        let enter = |this: &mut Self, arguments: Vec<Thunk>| {
            this.enter(target.function, &arguments, target.rest)
        };
        match (jump, others) {
            (Some(arguments), Some(others)) => {
                self.branch(reached, |it| enter(it, arguments), |_| Ok(others))
            }
            (Some(arguments), None) => enter(self, arguments),
            (None, others) => Ok(others.expect("an expression ends in some way")),
        }
    }

    /// Calls a function whose body may jump to these targets.
    fn enter(&mut self, function: Thunk, arguments: &[Thunk], targets: Reach) -> Eval<Exits<'p>> {
        let (earlier, last) = arguments.split_at(arguments.len() - 1);
        let function = self.force(function).and_then(|it| self.apply(it, earlier))?;
        if let Value::Function(callee) = &function
            && let Function::Closure(binder, body, env) = **callee
        {
            let env = self.bind(binder.id, last[0], env);
            return self.walk(body, env, targets);
        }
        self.apply(function, last).map(Exits::Value)
    }

    /// Calls a function, but holds back the calls of itself that it ends with.
    pub(super) fn up_to_own_calls(
        &mut self,
        function: Thunk,
        arguments: &[Thunk],
    ) -> Eval<Separated<'p>> {
        let own = Targets { function, arity: arguments.len(), rest: None };
        let exits = self.enter(function, arguments, Some(&own))?;
        Ok(self.separate(exits, function))
    }

    fn separate(&mut self, exits: Exits<'p>, target: Thunk) -> Separated<'p> {
        match exits {
            Exits::Jump(function, arguments) if function == target => {
                (self.graph.bool(true), Some(arguments), None)
            }
            Exits::Branch(condition, a, b) => {
                let (a, b) = deeper(|| (self.separate(*a, target), self.separate(*b, target)));
                let arguments = match (a.1, b.1) {
                    (Some(a), Some(b)) => Some(self.choose_each(condition, &a, &b).collect()),
                    (a, b) => a.or(b),
                };
                let others = match (a.2, b.2) {
                    (Some(a), Some(b)) => Some(Exits::Branch(condition, a.into(), b.into())),
                    (a, b) => a.or(b),
                };
                (self.graph.select(condition, a.0, b.0), arguments, others)
            }
            other => (self.graph.bool(false), None, Some(other)),
        }
    }

    fn case(&mut self, case: &'p Case, env: Env, targets: Reach) -> Eval<Exits<'p>> {
        let value = self.eval(&case.scrutinee, env)?;
        let mut arms = Vec::new();
        for alternative in &case.alternatives {
            if let Some((when, fields)) = self.matches(&value, &alternative.pattern) {
                arms.push((when, alternative, fields));
            }
        }
        // A default is dead once the alternatives before it have taken every variant.
        if let Value::Data(variants) = &value {
            arms.truncate(variants.len());
        }
        let value = self.ready(value);
        let env = self.bind(case.binder.id, value, env);
        self.arms(&arms, env, targets)
    }

    fn matches(&mut self, value: &Value<'p>, pattern: &Pattern) -> Option<(Id, Rc<[Thunk]>)> {
        let when = match (pattern, value) {
            (Pattern::Default, _) => self.graph.bool(true),
            (Pattern::Con(builtin::TRUE, ..), &Value::Scalar(id)) => id,
            (Pattern::Con(builtin::FALSE, ..), &Value::Scalar(id)) => self.graph.not(id),
            (&Pattern::Scalar(bits), &Value::Scalar(id)) => {
                let wanted = self.graph.scalar(Scalar::from_bits(self.graph.ty(id), bits));
                self.graph.compare(Compare::Eq, id, wanted)
            }
            (Pattern::Con(constructor, ..), Value::Data(variants)) => {
                let variant =
                    variants.iter().find(|variant| variant.constructor == *constructor)?;
                return Some((variant.when, variant.fields.clone()));
            }
            _ => return None,
        };
        (self.graph.truth(when) != Some(false)).then(|| (when, Rc::from([])))
    }

    fn arms(&mut self, arms: &[Arm<'p>], env: Env, targets: Reach) -> Eval<Exits<'p>> {
        let Some(((when, alternative, fields), rest)) = arms.split_first() else {
            return self.fail("no alternative of a case matches");
        };
        let take = |this: &mut Self| {
            let bound = alternative.pattern.binders().iter().zip(fields.iter());
            let env = bound.fold(env, |env, (binder, &field)| this.bind(binder.id, field, env));
            this.walk(&alternative.body, env, targets)
        };
        if rest.is_empty() {
            return take(self);
        }
        self.branch(*when, take, |this| deeper(|| this.arms(rest, env, targets)))
    }

    /// Evaluates both sides of a branch. A side that fails becomes a check, and the other then
    /// stands in no branch: whatever it risks, it risks only when the check has passed.
    fn branch(
        &mut self,
        condition: Id,
        then: impl FnOnce(&mut Self) -> Eval<Exits<'p>>,
        otherwise: impl FnOnce(&mut Self) -> Eval<Exits<'p>>,
    ) -> Eval<Exits<'p>> {
        match self.graph.truth(condition) {
            Some(true) => return then(self),
            Some(false) => return otherwise(self),
            None if self.open_branches >= MOST_BRANCHES => return self.refuse(Reason::Recursion),
            None => {}
        }
        self.open_branches += 1;
        self.last_branch = self.steps;
        let (a, a_hazards) = self.isolated(then);
        let (b, b_hazards) = match &a {
            Err(Stop::Refused(refusal)) => (Err(Stop::Refused(refusal.clone())), a_hazards),
            _ => self.isolated(otherwise),
        };
        self.open_branches -= 1;
        let opposite = self.graph.not(condition);
        let (when, failure, survivor, hazards) = match (a, b) {
            (Err(refused @ Stop::Refused(_)), _) | (_, Err(refused @ Stop::Refused(_))) => {
                return Err(refused);
            }
            (Err(Stop::Bottom(failure)), b) => (condition, failure, b, b_hazards),
            (a, Err(Stop::Bottom(failure))) => (opposite, failure, a, a_hazards),
            (Ok(a), Ok(b)) => {
                self.incur(Hazard::When(condition, a_hazards));
                self.incur(Hazard::When(opposite, b_hazards));
                return Ok(Exits::Branch(condition, a.into(), b.into()));
            }
        };
        let failure = self.graph.hazard(Hazard::Fail(failure));
        self.incur(Hazard::When(when, failure));
        self.incur_all(hazards);
        survivor
    }

    /// `if condition then a else b`.
    pub(super) fn choose(
        &mut self,
        condition: Id,
        a: impl FnOnce(&mut Self) -> Eval<Value<'p>>,
        b: impl FnOnce(&mut Self) -> Eval<Value<'p>>,
    ) -> Eval<Value<'p>> {
        let exits = self.step(self.span, |this| {
            this.branch(condition, |it| a(it).map(Exits::Value), |it| b(it).map(Exits::Value))
        })?;
        self.join(exits)
    }

    pub(super) fn fail_if(&mut self, condition: Id, message: &str) -> Eval<()> {
        self.choose(condition, |this| this.fail(message), |_| Ok(Value::World)).map(drop)
    }

    /// Where a condition holds, the plan is wrong or slow although the program is sound. It fails
    /// there, which is right only if the VM is at hand to take over.
    pub(super) fn leave_to_vm_if(&mut self, condition: Id, reason: Reason) -> Eval<()> {
        match (self.graph.truth(condition), self.caller) {
            (Some(false), _) => Ok(()),
            (None, Caller::Vm) => self.fail_if(condition, &reason.to_string()),
            _ => self.refuse(reason),
        }
    }

    /// The one value of an expression that can jump nowhere.
    pub(super) fn join(&mut self, exits: Exits<'p>) -> Eval<Value<'p>> {
        match exits {
            Exits::Value(value) => Ok(value),
            Exits::Jump(function, arguments) => {
                self.force(function).and_then(|it| self.apply(it, &arguments))
            }
            Exits::Branch(condition, a, b) => {
                let (a, b) = deeper(|| Ok((self.join(*a)?, self.join(*b)?)))?;
                self.merge(condition, a, b)
            }
        }
    }

    fn merge(&mut self, condition: Id, a: Value<'p>, b: Value<'p>) -> Eval<Value<'p>> {
        Ok(match (a, b) {
            (Value::Scalar(a), Value::Scalar(b)) => {
                Value::Scalar(self.graph.select(condition, a, b))
            }
            (Value::Data(a), Value::Data(b)) => Value::Data(self.merge_variants(condition, &a, &b)),
            (Value::Array(a), Value::Array(b)) if Rc::ptr_eq(&a, &b) => Value::Array(a),
            (Value::Array(a), Value::Array(b)) => {
                Value::Array(Array::Choice(condition, a, b).into())
            }
            (a @ Value::Function(_), b) => {
                Value::Function(Function::Choice(condition, a, b).into())
            }
            (Value::Whole(a), Value::Whole(b)) if self.graph.ty(a) == self.graph.ty(b) => {
                Value::Whole(self.graph.select(condition, a, b))
            }
            (Value::Integer(a), Value::Integer(b)) if a == b => Value::Integer(a),
            (a, b) => {
                let (a, b) = (self.small_integer(&a)?, self.small_integer(&b)?);
                Value::Whole(self.graph.select(condition, a, b))
            }
        })
    }

    /// An `Integer` as an `I64`.
    pub(super) fn small_integer(&mut self, value: &Value<'p>) -> Eval<Id> {
        match value {
            Value::Integer(constant) => match constant.to_i64() {
                Some(constant) => Ok(self.graph.int(constant)),
                None => self.refuse(Reason::Integer),
            },
            &Value::Whole(id)
                if self.graph.ty(id).is_integer() && self.graph.ty(id) != Type::U64 =>
            {
                Ok(self.graph.convert(Type::I64, id))
            }
            &Value::Whole(id) => {
                let (wide, limit) = (self.graph.convert(Type::F64, id), 2_f64.powi(62));
                let (size, limit) = (
                    self.graph.op(Type::F64, Op::Unary(Unary::Abs, wide)),
                    self.graph.scalar(limit.into()),
                );
                let fits = self.graph.compare(Compare::Lt, size, limit);
                let large = self.graph.not(fits);
                self.leave_to_vm_if(large, Reason::Integer)?;
                Ok(self.graph.convert(Type::I64, id))
            }
            _ => self.refuse(Reason::Integer),
        }
    }

    fn merge_variants(&mut self, condition: Id, a: &[Variant], b: &[Variant]) -> Rc<[Variant]> {
        let twin = |variant: &Variant, among: &[Variant]| {
            among.iter().find(|other| other.constructor == variant.constructor).cloned()
        };
        let never = self.graph.bool(false);
        let mut merged = Vec::new();
        for variant in a {
            let (other, fields) = match twin(variant, b) {
                Some(other) => (
                    other.when,
                    self.choose_each(condition, &variant.fields, &other.fields).collect(),
                ),
                None => (never, variant.fields.clone()),
            };
            let when = self.graph.select(condition, variant.when, other);
            merged.push(Variant { when, fields, ..*variant });
        }
        for variant in b.iter().filter(|variant| twin(variant, a).is_none()) {
            let when = self.graph.select(condition, never, variant.when);
            merged.push(Variant { when, ..variant.clone() });
        }
        merged.into()
    }

    /// Chooses lazily, so that a field that nobody uses is never looked at.
    fn choose_each(
        &mut self,
        condition: Id,
        a: &[Thunk],
        b: &[Thunk],
    ) -> impl Iterator<Item = Thunk> {
        a.iter().zip(b).map(
            move |(&a, &b)| if a == b { a } else { self.allocate(Cell::Choice(condition, a, b)) },
        )
    }
}

/// The number of values that an expression takes before it does anything.
fn lambdas(mut expr: &Expr) -> usize {
    let mut count = 0;
    while let ExprKind::Lam(_, body) | ExprKind::TyLam(_, body) = &*expr.kind {
        count += usize::from(matches!(&*expr.kind, ExprKind::Lam(..)));
        expr = body;
    }
    count
}
