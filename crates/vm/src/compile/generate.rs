//! Terms to instructions: variables, bindings and closures.

use super::{
    allocate::allocate,
    builder::{Builder, Label},
    term::{JoinPoint, Term, TermId, Terms, Variable},
};
use crate::{
    Error,
    bytecode::{
        Info, Instruction, Kind, MOST_ARGUMENTS, Opcode, Payload, Register, Registers, Static, Unit,
    },
    error::Result,
    immediate::Immediate,
};
use kikori_core::Program;
use kikori_diagnostic::{Span, deeper};

pub(super) fn generate(program: &Program, terms: &Terms, root: TermId) -> Result<Unit> {
    let mut generator = Generator {
        program,
        terms,
        bindings: vec![Binding::Immediate(Immediate::ZERO); terms.uses.len()],
        builder: Builder::default(),
        enclosing: Vec::new(),
        instructions: Vec::new(),
        retreat: None,
        span: Span::NONE,
        error: None,
    };
    let entry = generator.routine(root, None).0;
    generator.error.map_or(Ok(Unit { instructions: generator.instructions, entry }), Err)
}

/// Where a term's result is. It need not be evaluated.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Register(Register),
    Immediate(Immediate),
}

/// What becomes of a term's result.
#[derive(Clone, Copy)]
pub(super) enum Destination {
    /// Its value is returned.
    Return,
    /// It is the argument of a jump.
    Jump(Label),
}

#[derive(Clone, Copy)]
pub(super) enum Binding<'a> {
    /// In the routine at this level of nesting.
    Register(usize, Register),
    Immediate(Immediate),
    /// A function within its own code: its level, its register, its arity and its start.
    Recursive(usize, Register, usize, Label),
    Join(Label),
    /// A join point with one jump, which it replaces.
    Inline(&'a JoinPoint),
}

pub(super) struct Generator<'a> {
    pub program: &'a Program,
    pub terms: &'a Terms,
    pub bindings: Vec<Binding<'a>>,
    pub builder: Builder,
    pub enclosing: Vec<Builder>,
    /// The finished routines.
    instructions: Vec<Instruction>,
    /// While a lazy term is tried early: where to go instead of doing anything costly.
    pub retreat: Option<Label>,
    pub span: Span,
    error: Option<Error>,
}

impl<'a> Generator<'a> {
    /// Adds an instruction, which evaluates its first `strict` operands, and lets the caller give
    /// it results and targets.
    pub fn emit(
        &mut self,
        opcode: Opcode,
        payload: Payload,
        operands: &[Register],
        strict: usize,
    ) -> &mut Instruction {
        operands[..strict].iter().for_each(|&operand| self.guard(operand));
        let instruction = Instruction {
            operands: operands.into(),
            span: self.span,
            ..Instruction::new(opcode, payload)
        };
        self.builder.push(instruction, strict);
        self.builder.instructions.last_mut().expect("it was just added")
    }

    /// As [`Self::emit`], for an instruction that gives one value.
    pub fn value(
        &mut self,
        opcode: Opcode,
        payload: Payload,
        operands: &[Register],
        strict: usize,
    ) -> Register {
        let is_lazy = matches!(opcode, Opcode::Field | Opcode::ReadReference)
            || matches!(payload, Payload::Static(Static::Global(_)))
            || matches!(payload, Payload::Object(Kind::Thunk | Kind::Selector, ..));
        let result = self.builder.register(!is_lazy);
        self.emit(opcode, payload, operands, strict).results.push(result);
        result
    }

    pub fn jump(&mut self, label: Label, arguments: &[Register]) {
        self.emit(Opcode::Jump, Payload::None, arguments, 0).targets.push(label);
    }

    pub fn register(&mut self, operand: Operand) -> Register {
        match operand {
            Operand::Register(register) => register,
            Operand::Immediate(word) => {
                self.value(Opcode::Constant, Payload::Immediate(word), &[], 0)
            }
        }
    }

    pub fn evaluate(&mut self, register: Register) {
        self.guard(register);
        if !self.builder.is_evaluated(register) {
            self.emit(Opcode::Evaluate, Payload::None, &[register], 1);
        }
    }

    pub fn bind(&mut self, variable: Variable, operand: Operand) {
        self.bindings[variable.0] = match operand {
            Operand::Register(register) => Binding::Register(self.enclosing.len(), register),
            Operand::Immediate(immediate) => Binding::Immediate(immediate),
        };
    }

    /// A variable's place, once every routine between its binding and here has captured it.
    fn variable(&mut self, variable: Variable) -> Operand {
        let (level, mut register) = match self.bindings[variable.0] {
            Binding::Register(level, register) | Binding::Recursive(level, register, ..) => {
                (level, register)
            }
            Binding::Immediate(immediate) => return Operand::Immediate(immediate),
            Binding::Join(_) | Binding::Inline(_) => unreachable!("a join point is only jumped to"),
        };
        let mut chain = self.enclosing[level..].iter_mut().chain([&mut self.builder]);
        let evaluated = chain.next().is_some_and(|owner| owner.is_evaluated(register));
        for builder in chain {
            register = builder.capture(register, evaluated);
        }
        Operand::Register(register)
    }

    /// Works on a term, which gives its span to the instructions.
    fn at<T>(&mut self, term: TermId, work: impl FnOnce(&mut Self, &'a Term) -> T) -> T {
        let (terms, outer) = (self.terms, self.span);
        self.span = terms.span(term);
        let result = deeper(|| work(self, &terms[term]));
        self.span = outer;
        result
    }

    /// Writes the code of a lambda, or of any other term as a thunk. Gives its position, and the
    /// registers that it captures.
    fn routine(&mut self, term: TermId, name: Option<Variable>) -> (u32, Registers) {
        self.enclosing.push(std::mem::take(&mut self.builder));
        if let Term::Lambda(parameters, body) = &self.terms[term] {
            let registers: Registers =
                parameters.iter().map(|_| self.builder.parameter(false)).collect();
            self.bind_all(parameters, &registers);
            let (itself, start) = (self.builder.parameter(true), self.builder.label());
            self.builder.place(start, &registers);
            let inside = Binding::Recursive(self.enclosing.len(), itself, parameters.len(), start);
            let outside = name.map(|name| std::mem::replace(&mut self.bindings[name.0], inside));
            self.flow(*body, Destination::Return);
            if let Some((name, outside)) = name.zip(outside) {
                self.bindings[name.0] = outside;
            }
        } else {
            self.flow(term, Destination::Return);
        }
        let outer = self.enclosing.pop().expect("it was pushed above");
        let mut routine = std::mem::replace(&mut self.builder, outer);
        let (entry, captured) = (self.instructions.len(), std::mem::take(&mut routine.captured));
        if let Err(error) = allocate(routine, &mut self.instructions) {
            self.error = Some(Error { span: self.terms.span(term), ..error });
        }
        (entry as u32, captured)
    }

    pub fn bind_all(&mut self, variables: &[Variable], registers: &[Register]) {
        for (&variable, &register) in variables.iter().zip(registers) {
            self.bind(variable, Operand::Register(register));
        }
    }

    /// The header and the fields of a term's function or thunk.
    fn closure(&mut self, term: TermId, name: Option<Variable>) -> (Payload, Registers) {
        let (entry, mut fields) = self.routine(term, name);
        let (kind, extra) = match self.terms[term] {
            Term::Lambda(ref parameters, _) => (Kind::Function, parameters.len() as u8),
            Term::Field(whole, index @ ..256) if matches!(self.terms[whole], Term::Variable(_)) => {
                (Kind::Selector, index as u8)
            }
            _ => (Kind::Thunk, 0),
        };
        if fields.is_empty() && kind != Kind::Function {
            fields.push(self.register(Operand::Immediate(Immediate::ZERO)));
        }
        (Payload::Object(kind, extra, Info::Routine(entry)), fields)
    }

    pub fn build_closure(&mut self, term: TermId) -> Register {
        let (header, fields) = self.closure(term, None);
        self.value(Opcode::Build, header, &fields, 0)
    }

    /// A term's result, without doing any work that might not be needed.
    pub fn delayed(&mut self, term: TermId) -> Operand {
        match &self.terms[term] {
            Term::Variable(_)
            | Term::Immediate(_)
            | Term::Static(_)
            | Term::Function(..)
            | Term::Lambda(..)
            | Term::Construct(..) => self.computed(term),
            &Term::Let(name, bound, body) if self.is_function(body) => {
                let operand = deeper(|| self.delayed(bound));
                self.bind(name, operand);
                self.delayed(body)
            }
            _ if self.is_cheap(term) => self.speculate(term),
            _ => Operand::Register(self.build_closure(term)),
        }
    }

    /// Whether a term is a lambda under a few bindings, as a partial application is.
    fn is_function(&self, term: TermId) -> bool {
        let body = |&term: &TermId| match self.terms[term] {
            Term::Let(_, _, body) => Some(body),
            _ => None,
        };
        let mut bodies = std::iter::successors(Some(term), body).take(MOST_ARGUMENTS);
        bodies.any(|body| matches!(self.terms[body], Term::Lambda(..)))
    }

    /// From the right, so that a long list has few elements waiting for their cells.
    pub fn all_delayed(&mut self, terms: &[TermId]) -> Registers {
        let operands: Vec<_> = terms.iter().rev().map(|&term| self.delayed(term)).collect();
        operands.into_iter().rev().map(|operand| self.register(operand)).collect()
    }

    pub fn computed_in_register(&mut self, term: TermId) -> Register {
        let operand = self.computed(term);
        self.register(operand)
    }

    /// Runs a term. What remains to be done is at most the evaluation of the result.
    pub fn computed(&mut self, id: TermId) -> Operand {
        self.at(id, |this, term| {
            Operand::Register(match term {
                Term::Variable(variable) => return this.variable(*variable),
                Term::Immediate(immediate) => return Operand::Immediate(*immediate),
                Term::Static(it) => this.value(Opcode::Load, Payload::Static(it.clone()), &[], 0),
                &Term::Function(global, arity) => {
                    let header = Payload::Object(Kind::Function, arity as u8, Info::Global(global));
                    this.value(Opcode::Build, header, &[], 0)
                }
                Term::Lambda(..) => this.build_closure(id),
                Term::Construct(tag, fields) => {
                    let fields = this.all_delayed(fields);
                    this.construct(*tag, &fields)
                }
                Term::Field(whole, index) => {
                    let whole = this.computed_in_register(*whole);
                    this.value(Opcode::Field, Payload::Index(*index), &[whole], 1)
                }
                Term::Apply(function, arguments) => this.call(*function, arguments),
                Term::Compute(operation, arguments) if !operation.is_comparison() => {
                    this.compute(*operation, arguments)
                }
                Term::Serve(service, arguments) => this.serve(service, arguments),
                Term::Act(action) => {
                    let result = this.computed_in_register(*action);
                    this.construct(0, &[result])
                }
                Term::Stuck => this.value(Opcode::Serve, Payload::None, &[], 0),
                _ => this.merged(|this, destination| this.flow(id, destination)),
            })
        })
    }

    /// The result of paths that part and meet again.
    pub fn merged(&mut self, paths: impl FnOnce(&mut Self, Destination)) -> Register {
        let (label, fork) = (self.builder.label(), self.builder.fork());
        paths(self, Destination::Jump(label));
        self.builder.back_to(fork);
        let result = self.builder.register(false);
        self.builder.place(label, &[result]);
        result
    }

    pub fn construct(&mut self, tag: u32, fields: &[Register]) -> Register {
        self.value(Opcode::Build, Payload::Object(Kind::Constructor, 0, Info::Tag(tag)), fields, 0)
    }

    /// Runs a term, and sends its result on.
    pub fn flow(&mut self, id: TermId, destination: Destination) {
        if let Some(retreat) = self.retreat
            && !self.is_cheap(id)
        {
            return self.jump(retreat, &[]);
        }
        self.at(id, |this, term| match term {
            &Term::Variable(name) if this.try_jump(name, &[], destination) => {}
            Term::Apply(function, arguments) => this.apply(*function, arguments, destination),
            Term::Let(name, bound, body) => {
                let operand = this.delayed(*bound);
                this.bind(*name, operand);
                this.flow(*body, destination);
            }
            Term::LetRec(bindings, body) => {
                this.recursive_bindings(bindings);
                this.flow(*body, destination);
            }
            Term::Join(points, body) => this.join(points, *body, destination),
            Term::Case(scrutinee, binder, alternatives) => {
                this.case(*scrutinee, *binder, alternatives, destination);
            }
            Term::Compute(operation, arguments) if operation.is_comparison() => {
                this.branch(*operation, arguments, |this, holds| {
                    this.finish(Operand::Immediate(Immediate::tag(holds.into())), destination);
                });
            }
            _ => {
                if matches!((term, destination), (Term::Static(_), Destination::Return)) {
                    this.mark_if_library(id);
                }
                let result = this.computed(id);
                this.finish(result, destination);
            }
        });
    }

    pub fn finish(&mut self, result: Operand, destination: Destination) {
        if let (Operand::Immediate(constant), Destination::Return) = (result, destination) {
            self.emit(Opcode::ReturnConstant, Payload::Immediate(constant), &[], 0);
            return;
        }
        let result = self.register(result);
        if let Destination::Jump(label) = destination {
            return self.jump(label, &[result]);
        }
        let is_evaluated = self.builder.is_evaluated(result);
        match self.builder.instructions.last_mut() {
            _ if !is_evaluated => _ = self.emit(Opcode::Enter, Payload::None, &[result], 0),
            Some(last) if last.opcode == Opcode::Build && last.results[0] == result => {
                last.opcode = Opcode::ReturnBuilt;
                last.results.clear();
            }
            Some(last) if last.opcode == Opcode::Evaluate && last.operands[0] == result => {
                last.opcode = Opcode::Enter;
            }
            _ => _ = self.emit(Opcode::Return, Payload::None, &[result], 0),
        }
    }

    /// Builds closures that refer to each other: a field waits until its object exists.
    fn recursive_bindings(&mut self, bindings: &[(Variable, TermId)]) {
        let first = self.builder.registers() as Register;
        for &(name, bound) in bindings {
            let register = self.builder.register(matches!(self.terms[bound], Term::Lambda(..)));
            self.bind(name, Operand::Register(register));
        }
        let end = self.builder.registers() as Register;
        let mut patches = Vec::new();
        for (object, &(name, bound)) in (first..).zip(bindings) {
            let (header, mut fields) = self.closure(bound, Some(name));
            for (index, field) in fields.iter_mut().enumerate() {
                if (object..end).contains(field) {
                    patches.push((index as u32, [object, *field]));
                    *field = self.register(Operand::Immediate(Immediate::ZERO));
                }
            }
            self.emit(Opcode::Build, header, &fields, 0).results.push(object);
        }
        for (index, operands) in patches {
            self.emit(Opcode::Patch, Payload::Index(index), &operands, 0);
        }
    }
}
