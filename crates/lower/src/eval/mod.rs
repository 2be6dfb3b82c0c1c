//! A lazy evaluator of Core whose inputs are unknown, and whose scalars are nodes of a graph.

mod array;
mod branch;
mod fold;
mod irregular;
mod looping;
mod outside;
mod primitive;
mod recursion;
mod result;
mod state;
mod value;

pub use outside::Outer;
pub use result::{Evaluated, Leaf};

use crate::{
    graph::{Graph, Id},
    hazard::{Failure, Hazard, Hazards},
    known::Known,
    loops::LoopId,
    refusal::{Reason, Refusal},
    shape::Part,
};
use kikori_core::{Body, ConId, Expr, ExprKind, GlobalId, Literal, Program, Type, VarId, builtin};
use kikori_diagnostic::{Span, deeper};
use kikori_kernel::Scalar;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{mem, rc::Rc};
use value::{Callee, Cell, Env, Eval, Function, Stop, Thunk, Value, Variant};

/// The most steps of evaluation that one plan may take.
const MOST_STEPS: u32 = 1_000_000;

/// The most outside loops, when the VM is at hand to do such work.
const MOST_STEPS_BESIDE_VM: u32 = 20_000;

/// Who calls the plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caller {
    /// A host, which takes every result. The plan does everything.
    Host,
    /// The VM, which keeps the values that are shared, and the work that is no loop.
    Vm,
}

/// The fields of an element, and what computing them risks.
type Element = (Rc<[Id]>, Hazards);

/// The state of one attempt at a plan.
pub struct Evaluator<'p> {
    program: &'p Program,
    known: Known,
    caller: Caller,
    graph: Graph,
    heap: Vec<Cell<'p>>,
    bindings: Vec<(VarId, Thunk, Env)>,
    globals: FxHashMap<GlobalId, Thunk>,
    /// The functions that may call themselves, and those of them that are running.
    recursive: FxHashSet<Thunk>,
    recursing: Vec<Thunk>,
    outer: &'p [Outer<'p>],
    outer_thunks: FxHashMap<usize, Thunk>,
    /// What the plan takes.
    arguments: Vec<Part>,
    recipes: FxHashMap<LoopId, looping::Recipe<'p>>,
    /// Each loop's elements, at the positions where they have been read.
    elements: FxHashMap<(LoopId, Id), Element>,
    buffers: Vec<array::Buffer>,
    /// Incurred since the innermost thunk, branch or loop began.
    hazards: Hazards,
    /// The user's code that is running.
    span: Span,
    open_loops: u32,
    outermost_loops: u32,
    open_branches: u32,
    steps: u32,
    /// [`MOST_STEPS`], or fewer during a trial.
    most_steps: u32,
    steps_outside_loops: u32,
    /// The step at which a branch on an unknown value last opened.
    last_branch: u32,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, known: Known, caller: Caller, outer: &'p [Outer<'p>]) -> Self {
        Self {
            program,
            known,
            caller,
            graph: Graph::default(),
            heap: Vec::new(),
            bindings: Vec::new(),
            globals: FxHashMap::default(),
            recursive: FxHashSet::default(),
            recursing: Vec::new(),
            outer,
            outer_thunks: FxHashMap::default(),
            arguments: Vec::new(),
            recipes: FxHashMap::default(),
            elements: FxHashMap::default(),
            buffers: Vec::new(),
            hazards: Hazards::NONE,
            span: Span::NONE,
            open_loops: 0,
            outermost_loops: 0,
            open_branches: 0,
            steps: 0,
            most_steps: MOST_STEPS,
            steps_outside_loops: 0,
            last_branch: 0,
        }
    }

    fn refuse<T>(&self, reason: Reason) -> Eval<T> {
        Err(Stop::Refused(Refusal { span: self.span, reason }))
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Eval<T> {
        self.graph.failures.push(Failure { message: message.into(), span: self.span });
        Err(Stop::Bottom(crate::hazard::FailureId(self.graph.failures.len() - 1)))
    }

    /// Runs one counted step of evaluation, at a place in the user's code if there is one.
    fn step<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        self.steps += 1;
        self.steps_outside_loops += u32::from(self.open_loops == 0 && self.caller == Caller::Vm);
        if self.steps > self.most_steps || self.steps_outside_loops > MOST_STEPS_BESIDE_VM {
            return self.refuse(if self.open_branches > 8 {
                Reason::Recursion
            } else {
                Reason::TooLarge
            });
        }
        let around = self.span;
        self.span = span.or(around);
        let result = deeper(|| run(self));
        self.span = around;
        result
    }

    fn incur(&mut self, hazard: Hazard) {
        let hazards = self.graph.hazard(hazard);
        self.incur_all(hazards);
    }

    fn incur_all(&mut self, hazards: Hazards) {
        self.hazards = self.graph.hazard(Hazard::Both(self.hazards, hazards));
    }

    /// Runs something, and gives its hazards instead of incurring them.
    fn isolated<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> (T, Hazards) {
        let around = mem::replace(&mut self.hazards, Hazards::NONE);
        let result = run(self);
        (result, mem::replace(&mut self.hazards, around))
    }

    fn allocate(&mut self, cell: Cell<'p>) -> Thunk {
        self.heap.push(cell);
        Thunk(self.heap.len() as u32 - 1)
    }

    fn ready(&mut self, value: Value<'p>) -> Thunk {
        self.allocate(Cell::Done(Ok(value), Hazards::NONE))
    }

    fn delay(&mut self, expr: &'p Expr, env: Env) -> Eval<Thunk> {
        match &*expr.kind {
            ExprKind::Local(variable) => self.lookup(*variable, env),
            _ => Ok(self.allocate(Cell::Delayed(expr, env, self.span))),
        }
    }

    fn bind(&mut self, variable: VarId, thunk: Thunk, env: Env) -> Env {
        self.bindings.push((variable, thunk, env));
        Env::Inner(self.bindings.len() as u32 - 1)
    }

    fn lookup(&mut self, variable: VarId, mut env: Env) -> Eval<Thunk> {
        loop {
            match env {
                Env::Outer(visible) => return self.outer_variable(variable, visible),
                Env::Inner(binding) => match self.bindings[binding as usize] {
                    (bound, thunk, _) if bound == variable => return Ok(thunk),
                    (.., rest) => env = rest,
                },
            }
        }
    }

    fn force(&mut self, thunk: Thunk) -> Eval<Value<'p>> {
        let slot = thunk.0 as usize;
        let cell = mem::replace(&mut self.heap[slot], Cell::Running);
        let (result, hazards) = match cell.clone() {
            Cell::Done(result, hazards) => (result.map_err(Stop::Bottom), hazards),
            Cell::Running => return self.refuse(Reason::Recursion),
            Cell::Delayed(expr, env, span) => {
                self.isolated(|this| this.step(span, |this| this.eval(expr, env)))
            }
            Cell::Text(text) => (Ok(self.text(text)), Hazards::NONE),
            Cell::Choice(condition, a, b) => self.isolated(|this| {
                this.choose(condition, |this| this.force(a), |this| this.force(b))
            }),
            Cell::Outside(part) => self.isolated(|this| this.outside(&part)),
        };
        self.heap[slot] = match &result {
            Ok(value) => Cell::Done(Ok(value.clone()), hazards),
            Err(Stop::Bottom(failure)) => Cell::Done(Err(*failure), hazards),
            Err(Stop::Refused(_)) => cell,
        };
        self.incur_all(hazards);
        result
    }

    fn scalar(&mut self, thunk: Thunk) -> Eval<Id> {
        let value = self.force(thunk)?;
        self.as_scalar(value)
    }

    fn as_scalar(&self, value: Value<'p>) -> Eval<Id> {
        match value {
            Value::Scalar(id) => Ok(id),
            _ => self.refuse(Reason::Integer),
        }
    }

    fn eval(&mut self, expr: &'p Expr, env: Env) -> Eval<Value<'p>> {
        let exits = self.walk(expr, env, None)?;
        self.join(exits)
    }

    /// Evaluates what is neither an application, a `let` nor a `case`.
    fn atom(&mut self, expr: &'p Expr, env: Env) -> Eval<Value<'p>> {
        match &*expr.kind {
            ExprKind::Local(variable) => self.lookup(*variable, env).and_then(|it| self.force(it)),
            ExprKind::Global(id) => self.global(*id, expr),
            ExprKind::Con(id) => self.call(Callee::Constructor(*id), Vec::new(), Vec::new()),
            ExprKind::Literal(literal) => Ok(match literal {
                Literal::Scalar(_, value) => Value::Scalar(self.graph.scalar(*value)),
                Literal::Integer(value) => Value::Integer(Rc::new(value.clone())),
                Literal::String(text) => self.text(text),
            }),
            ExprKind::Lam(binder, body) => {
                Ok(Value::Function(Rc::new(Function::Closure(binder, body, env))))
            }
            _ => self.eval(expr, env),
        }
    }

    fn global(&mut self, id: GlobalId, mention: &'p Expr) -> Eval<Value<'p>> {
        if let Some(thunk) = self.definition(id, mention) {
            return self.force(thunk);
        }
        let callee = match (&self.program[id].body, self.known.loop_kind(self.program, id)) {
            (Body::Primitive(primitive), _) => Callee::Primitive(*primitive),
            (_, Some(kind)) => Callee::Loop(kind),
            _ => return self.refuse(Reason::Native),
        };
        self.call(callee, Vec::new(), Vec::new())
    }

    /// The value of a global that is written in Haskell, and is no loop primitive.
    fn definition(&mut self, id: GlobalId, mention: &'p Expr) -> Option<Thunk> {
        if let Some(&known) = self.globals.get(&id) {
            return Some(known);
        }
        let body =
            self.program[id].best().filter(|_| self.known.loop_kind(self.program, id).is_none())?;
        let thunk = self.global_thunk(id, mention, body);
        self.globals.insert(id, thunk);
        if body.globals().contains(&id) {
            self.recursive.insert(thunk);
        }
        Some(thunk)
    }

    fn apply(&mut self, mut function: Value<'p>, mut arguments: &[Thunk]) -> Eval<Value<'p>> {
        while let [argument, rest @ ..] = arguments {
            let Value::Function(callee) = function else { return self.refuse(Reason::Effect) };
            function = match &*callee {
                Function::Closure(binder, body, env) => {
                    let env = self.bind(binder.id, *argument, *env);
                    self.eval(body, env)?
                }
                Function::Partial(callee, types, held) => {
                    let held = held.iter().chain([argument]).copied().collect();
                    self.call(*callee, types.clone(), held)?
                }
                Function::Choice(condition, a, b) => {
                    let (a, b) = (a.clone(), b.clone());
                    return self.choose(
                        *condition,
                        |it| it.apply(a, arguments),
                        |it| it.apply(b, arguments),
                    );
                }
            };
            arguments = rest;
        }
        Ok(function)
    }

    /// Types are erased, but for those that say which scalar a primitive makes.
    fn apply_types(function: Value<'p>, types: Vec<&'p Type>) -> Value<'p> {
        match &function {
            Value::Function(partial) if !types.is_empty() => match &**partial {
                Function::Partial(callee @ Callee::Primitive(_), earlier, held) => {
                    let types = earlier.iter().copied().chain(types).collect();
                    Value::Function(Rc::new(Function::Partial(*callee, types, held.clone())))
                }
                _ => function,
            },
            _ => function,
        }
    }

    fn call(&mut self, callee: Callee, types: Vec<&'p Type>, held: Vec<Thunk>) -> Eval<Value<'p>> {
        match callee {
            Callee::Constructor(id) if held.len() == self.program[id].fields.len() => {
                Ok(self.construct(id, &held))
            }
            Callee::Primitive(primitive) if held.len() == primitive.arity() => {
                self.primitive(primitive, &types, &held)
            }
            Callee::Loop(kind) if held.len() == kind.arity() => self.run_loop(kind, &held),
            _ => Ok(Value::Function(Rc::new(Function::Partial(callee, types, held)))),
        }
    }

    fn construct(&mut self, constructor: ConId, fields: &[Thunk]) -> Value<'p> {
        if self.program[constructor].tycon == builtin::BOOL {
            return Value::Scalar(self.graph.bool(constructor == builtin::TRUE));
        }
        let when = self.graph.bool(true);
        Value::Data(Rc::new([Variant { constructor, when, fields: fields.into() }]))
    }

    fn text(&mut self, text: &'p str) -> Value<'p> {
        let mut rest = text.chars();
        let Some(first) = rest.next() else { return self.construct(builtin::NIL, &[]) };
        let first = self.graph.scalar(Scalar::from_bits(kikori_kernel::Type::U32, first.into()));
        let fields = [self.ready(Value::Scalar(first)), self.allocate(Cell::Text(rest.as_str()))];
        self.construct(builtin::CONS, &fields)
    }
}
