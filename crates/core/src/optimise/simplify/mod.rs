//! One pass of the simplifier over one definition, after Peyton Jones and Marlow's "Secrets of the
//! Glasgow Haskell Compiler inliner".
//!
//! It turns *input* into *output*. Input is read in a [`Frame`], which says what its variables
//! stand for. Output has fresh binders, each with an entry in [`Simplifier::locals`] that says what
//! is known of it. Each use of an unfolding or a rule is input in a frame of its own, and no part
//! of a frame's input is simplified twice, so a frame needs no scopes.

mod arity;
mod bind;
mod call;
mod case;
mod continuation;
mod inline;
mod join;
mod knowledge;
mod record;
mod rewrite;

use super::{Optimiser, Phase, session::Job, shape::Binding, usage::Analysed, usage::Usage};
use crate::{Binder, Expr, ExprKind, GlobalId, Name, Program, TyVar, Type, VarId, builtin};
use continuation::{Continuation, Operand, Select, Step};
use kikori_diagnostic::{Span, deeper};
use knowledge::{Known, Local};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// What a pass made.
pub(super) struct Simplified {
    pub expr: Expr,
    /// Something happened that may give another pass more to do.
    pub progressed: bool,
    /// The first later phase that would allow something more.
    pub awaited: Option<Phase>,
}

/// Simplifies the definition that `job` is about.
pub(super) fn simplify(
    optimiser: &mut Optimiser,
    job: &mut Job,
    body: Expr,
    phase: Phase,
) -> Simplified {
    let mut simplifier = Simplifier::new(optimiser, job, Some(phase));
    let body = simplifier.closed(body);
    let expr = simplifier.expand_definition(body);
    Simplified { expr, progressed: simplifier.progressed, awaited: simplifier.awaited }
}

/// Tidies a closed expression as the simplifier would, but leaves every call of a global alone.
pub(super) fn normalise(optimiser: &mut Optimiser, job: &mut Job, expr: Expr) -> Expr {
    Simplifier::new(optimiser, job, None).closed(expr)
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FrameId(u32);

/// One reading of some input.
#[derive(Clone, Default)]
struct Frame {
    usages: Option<Rc<Analysed>>,
    /// The span of code that has none: that of the call it replaces.
    site: Option<Span>,
    binds_types: bool,
    /// The rule that this frame stems from, and the frame in which that fired.
    rewrite: Option<(usize, FrameId)>,
    /// The length of that chain.
    rewrites: u32,
    /// The number of nested unfoldings since then.
    inlinings: u32,
}

/// Where a variable occurs in the input.
#[derive(Clone, Copy)]
struct Site {
    frame: FrameId,
    span: Span,
}

/// What a variable of the input stands for.
#[derive(Clone)]
enum Replacement {
    Renamed(VarId),
    /// An atom, or something with no other occurrence.
    Moved(Operand),
    /// Small output, copied into each of several branches.
    Copied(Expr),
    /// A join point with so many parameters, whose body already holds the continuation of its calls.
    Jump(VarId, u32),
}

struct Simplifier<'a, 'p> {
    optimiser: &'a mut Optimiser<'p>,
    job: &'a mut Job,
    /// None when calls of globals are to be left alone.
    phase: Option<Phase>,
    frames: Vec<Frame>,
    replacements: FxHashMap<(FrameId, VarId), Replacement>,
    type_replacements: FxHashMap<(FrameId, TyVar), Type>,
    /// Indexed by the variables of the output.
    locals: Vec<Local>,
    type_variables: u32,
    /// Bindings made for the expressions being simplified, outermost first. See [`Self::scope`].
    floats: Vec<Binding>,
    /// Globals' values as output, for looking into.
    global_values: FxHashMap<GlobalId, Option<Expr>>,
    /// The code being simplified is in a function, and so may run many times.
    repeats: bool,
    /// What is left of [`rewrite::SPARE_PREFIX`].
    spare_prefix: usize,
    progressed: bool,
    awaited: Option<Phase>,
}

impl<'a, 'p> Simplifier<'a, 'p> {
    fn new(optimiser: &'a mut Optimiser<'p>, job: &'a mut Job, phase: Option<Phase>) -> Self {
        Self {
            optimiser,
            job,
            phase,
            frames: vec![Frame::default()],
            replacements: FxHashMap::default(),
            type_replacements: FxHashMap::default(),
            locals: Vec::new(),
            type_variables: 0,
            floats: Vec::new(),
            global_values: FxHashMap::default(),
            repeats: false,
            spare_prefix: rewrite::SPARE_PREFIX,
            progressed: false,
            awaited: None,
        }
    }

    fn program(&self) -> &Program {
        self.optimiser.program
    }

    fn closed(&mut self, expr: Expr) -> Expr {
        let input = Rc::new(Analysed::new(self.program(), expr, 0));
        let site = Site { frame: FrameId(0), span: Span::NONE };
        self.scope(|this| this.enter(input, site, Continuation::default()))
    }

    fn frame(&self, id: FrameId) -> &Frame {
        &self.frames[id.0 as usize]
    }

    /// A frame for input that takes the place of something at `site`.
    fn open_frame(&mut self, usages: Option<Rc<Analysed>>, site: Site) -> FrameId {
        let outer = self.frame(site.frame);
        self.frames.push(Frame {
            usages,
            site: Some(site.span),
            binds_types: false,
            rewrite: outer.rewrite,
            rewrites: outer.rewrites,
            inlinings: outer.inlinings + 1,
        });
        FrameId(self.frames.len() as u32 - 1)
    }

    /// Simplifies `input` in place of something at `site`.
    fn enter(&mut self, input: Rc<Analysed>, site: Site, k: Continuation) -> Expr {
        let frame = self.open_frame(Some(input.clone()), site);
        self.simplify(&input.expr, frame, k)
    }

    /// Makes output fit to be input again.
    fn analyse(&self, output: &Expr) -> Rc<Analysed> {
        let unused = self.type_variables.max(self.locals.len() as u32);
        Rc::new(Analysed::new(self.program(), output.clone(), unused))
    }

    fn usage(&self, binder: &Binder, frame: FrameId) -> Usage {
        self.frame(frame).usages.as_ref().map_or(Usage::UNKNOWN, |input| input.usage(binder.id))
    }

    fn span(&self, expr: &Expr, frame: FrameId) -> Span {
        expr.span.or(self.frame(frame).site.unwrap_or(Span::NONE))
    }

    fn ty(&self, ty: &Type, frame: FrameId) -> Type {
        if !self.frame(frame).binds_types {
            return ty.clone();
        }
        ty.substitute_with(&|variable| self.type_replacements.get(&(frame, variable)).cloned())
    }

    fn replace(&mut self, binder: &Binder, frame: FrameId, replacement: Replacement) {
        self.replacements.insert((frame, binder.id), replacement);
    }

    fn replace_type(&mut self, variable: TyVar, frame: FrameId, ty: Type) {
        self.frames[frame.0 as usize].binds_types = true;
        self.type_replacements.insert((frame, variable), ty);
    }

    /// A new variable of the output.
    fn fresh(&mut self, name: Name, ty: Type) -> Binder {
        let binder = Binder { id: VarId(self.locals.len() as u32), name, ty };
        self.locals.push(Local::new(binder.clone()));
        binder
    }

    fn rename(&mut self, binder: &Binder, frame: FrameId) -> Binder {
        let renamed = self.fresh(binder.name.clone(), self.ty(&binder.ty, frame));
        self.replace(binder, frame, Replacement::Renamed(renamed.id));
        renamed
    }

    fn rename_type(&mut self, variable: TyVar, frame: FrameId) -> TyVar {
        let renamed = TyVar(self.type_variables);
        self.type_variables += 1;
        self.replace_type(variable, frame, Type::Var(renamed));
        renamed
    }

    /// Notes that a later phase has something to do.
    fn await_phase(&mut self, phase: Option<Phase>) {
        self.awaited = self.awaited.into_iter().chain(phase.filter(|_| phase > self.phase)).min();
    }

    /// Makes an expression, with the bindings that were made for it around it.
    fn scope(&mut self, make: impl FnOnce(&mut Self) -> Expr) -> Expr {
        let mark = self.floats.len();
        let body = make(self);
        self.close(mark, body)
    }

    fn close(&mut self, mark: usize, body: Expr) -> Expr {
        self.floats.drain(mark..).rfold(body, |body, binding| binding.around(body))
    }

    /// Simplifies an operand where it is, with no context.
    fn force(&mut self, operand: Operand) -> Expr {
        match operand {
            Operand::Done(value) => value,
            Operand::Pending(expr, frame) => {
                self.scope(|this| this.simplify(&expr, frame, Continuation::default()))
            }
        }
    }

    /// Input as an operand. A variable gives way to what was moved into its place.
    fn suspend(&self, expr: &Expr, frame: FrameId) -> Operand {
        if let ExprKind::Local(id) = *expr.kind
            && let Some(Replacement::Moved(operand)) = self.replacements.get(&(frame, id))
            && !operand.expr().is_atom()
        {
            return operand.clone();
        }
        Operand::Pending(expr.clone(), frame)
    }

    /// The output for `expr` in the context `k`. The bindings that it needs join the floats.
    fn simplify(&mut self, expr: &Expr, frame: FrameId, k: Continuation) -> Expr {
        deeper(|| self.descend(expr, frame, k))
    }

    fn descend(&mut self, mut expr: &Expr, frame: FrameId, mut k: Continuation) -> Expr {
        loop {
            let site = Site { frame, span: self.span(expr, frame) };
            expr = match &*expr.kind {
                ExprKind::Local(id) => return self.variable(*id, site, k),
                ExprKind::Global(id) => return self.global(*id, site, k),
                ExprKind::Con(_) | ExprKind::Literal(_) => {
                    return self.rebuild(Expr { kind: expr.kind.clone(), span: site.span }, k);
                }
                ExprKind::App(function, argument) => {
                    k.push(Step::Apply(self.suspend(argument, frame), site.span));
                    function
                }
                ExprKind::TyApp(function, ty) => {
                    k.push(Step::Instantiate(self.ty(ty, frame)));
                    function
                }
                ExprKind::Cast(inner, from, to) => {
                    self.push_cast(self.ty(from, frame), self.ty(to, frame), &mut k);
                    inner
                }
                ExprKind::Case(case) => {
                    k.push(Step::Select(Select { expr: expr.clone(), frame, shared: false }));
                    &case.scrutinee
                }
                ExprKind::Lam(binder, body) => {
                    let Some(Step::Apply(operand, _)) = k.next().cloned() else {
                        let lambda = self.lambda(expr, frame);
                        return self.rebuild(lambda, k);
                    };
                    k.skip(1);
                    let mut usage = self.usage(binder, frame);
                    let arity = body.arity();
                    usage.inside_lambda |= arity > 0 && arity > k.given();
                    self.bind(binder, frame, usage, operand);
                    body
                }
                ExprKind::TyLam(variable, body) => {
                    let Some(Step::Instantiate(ty)) = k.next().cloned() else {
                        let lambda = self.lambda(expr, frame);
                        return self.rebuild(lambda, k);
                    };
                    k.skip(1);
                    self.replace_type(*variable, frame, ty);
                    body
                }
                ExprKind::Let(binder, value, body) => {
                    let usage = self.usage(binder, frame);
                    if usage.jump.is_some() && usage.count > 1 {
                        return self.join_points(expr, frame, k);
                    }
                    self.bind(binder, frame, usage, self.suspend(value, frame));
                    body
                }
                ExprKind::LetRec(bindings, body) => {
                    if bindings.iter().any(|(binder, _)| self.usage(binder, frame).jump.is_some()) {
                        return self.join_points(expr, frame, k);
                    }
                    self.bind_recursive(bindings, frame);
                    body
                }
            };
        }
    }

    /// Simplifies a function that is given no argument.
    fn lambda(&mut self, lambda: &Expr, frame: FrameId) -> Expr {
        let span = self.span(lambda, frame);
        let repeats = self.repeats;
        let inside = |this: &mut Self, body| this.force(Operand::Pending(Expr::clone(body), frame));
        let kind = match &*lambda.kind {
            ExprKind::Lam(binder, body) => {
                self.repeats |= binder.ty != Type::Con(builtin::WORLD);
                ExprKind::Lam(self.rename(binder, frame), inside(self, body))
            }
            ExprKind::TyLam(variable, body) => {
                ExprKind::TyLam(self.rename_type(*variable, frame), inside(self, body))
            }
            _ => unreachable!("the caller found a lambda"),
        };
        self.repeats = repeats;
        Expr::new(kind, span)
    }

    /// Simplifies an occurrence of a variable of the input.
    fn variable(&mut self, id: VarId, site: Site, mut k: Continuation) -> Expr {
        match self.replacements.get(&(site.frame, id)).cloned() {
            None => self.local(id, site, k),
            Some(Replacement::Renamed(renamed)) => self.local(renamed, site, k),
            Some(Replacement::Moved(Operand::Pending(expr, frame))) => {
                self.simplify(&expr, frame, k)
            }
            Some(Replacement::Moved(Operand::Done(value))) => self.resume(&value, site, k),
            Some(Replacement::Copied(value)) => self.enter(self.analyse(&value), site, k),
            Some(Replacement::Jump(target, parameters)) => {
                k.0.drain(..k.0.len() - parameters as usize);
                if parameters == 0 {
                    k.push(Step::Apply(Operand::Done(join::unit(site.span)), site.span));
                }
                self.local(target, site, k)
            }
        }
    }

    /// Simplifies an occurrence of a variable of the output.
    fn local(&mut self, id: VarId, site: Site, k: Continuation) -> Expr {
        let is_applied = matches!(k.next(), Some(Step::Apply(..))) || k.given() > 0;
        match self.locals[id.0 as usize].known.clone() {
            Known::Alias(atom) => return self.resume(&atom, site, k),
            Known::Copyable(call) if is_applied && self.is_value(&call) => {
                self.progressed = true;
                return self.resume(&call, site, k);
            }
            Known::Function(function)
                if is_applied && self.is_worth_inlining(&function, site, &k) =>
            {
                self.progressed = true;
                let input = function.input.get_or_init(|| self.analyse(&function.lambda));
                return self.enter(input.clone(), site, k);
            }
            _ => {}
        }
        self.rebuild(Expr::local(id, site.span), k)
    }

    /// Puts output in a new context. A call's arguments are not looked at again, and anything else
    /// only if it is small: the next pass deals with the rest, which keeps this one linear.
    fn resume(&mut self, mut value: &Expr, site: Site, mut k: Continuation) -> Expr {
        const LARGEST_REVISITED: u32 = 150;
        if !k.uses_value() && !matches!(*value.erased().kind, ExprKind::Local(_)) {
            return self.rebuild(value.clone(), k);
        }
        loop {
            let here = Site { span: value.span.or(site.span), ..site };
            value = match &*value.kind {
                ExprKind::App(function, argument) => {
                    k.push(Step::Apply(Operand::Done(argument.clone()), here.span));
                    function
                }
                ExprKind::TyApp(function, ty) => {
                    k.push(Step::Instantiate(ty.clone()));
                    function
                }
                ExprKind::Cast(inner, from, to) => {
                    self.push_cast(from.clone(), to.clone(), &mut k);
                    inner
                }
                ExprKind::Local(id) => return deeper(|| self.local(*id, here, k)),
                ExprKind::Global(id) => return deeper(|| self.global(*id, here, k)),
                ExprKind::Con(_) | ExprKind::Literal(_) => return self.rebuild(value.clone(), k),
                _ if value.size_within(LARGEST_REVISITED).is_some() => {
                    return self.enter(self.analyse(value), here, k);
                }
                _ => {
                    self.progressed = true;
                    return self.rebuild(value.clone(), k);
                }
            };
        }
    }
}
