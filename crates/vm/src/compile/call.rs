//! Terms to instructions: join points, calls and services.

use super::{
    generate::{Binding, Destination, Generator, Operand},
    term::{JoinPoint, Term, TermId, Variable},
};
use crate::bytecode::{
    Info, Kind, MOST_ARGUMENTS, Opcode, Payload, Register, Registers, Service, Static,
};
use kikori_core::{ArrayOp, Effect, Primitive};

impl<'a> Generator<'a> {
    pub fn join(&mut self, points: &'a [JoinPoint], body: TermId, destination: Destination) {
        if let [point] = points
            && self.terms.uses[point.name.0] == 1
        {
            self.bindings[point.name.0] = Binding::Inline(point);
            return self.flow(body, destination);
        }
        let labels: Vec<_> = points.iter().map(|_| self.builder.label()).collect();
        for (point, &label) in points.iter().zip(&labels) {
            self.bindings[point.name.0] = Binding::Join(label);
        }
        let fork = self.builder.fork();
        self.flow(body, destination);
        for (point, label) in points.iter().zip(labels) {
            self.builder.back_to(fork);
            let registers: Registers =
                point.parameters.iter().map(|_| self.builder.register(false)).collect();
            self.bind_all(&point.parameters, &registers);
            self.builder.place(label, &registers);
            self.flow(point.body, destination);
        }
    }

    /// Makes a jump of a call, if it is to a join point or is a function's tail call of itself.
    pub fn try_jump(
        &mut self,
        name: Variable,
        arguments: &[TermId],
        destination: Destination,
    ) -> bool {
        let label = match (self.bindings[name.0], destination) {
            (Binding::Join(label), _) => label,
            (Binding::Recursive(level, _, arity, start), Destination::Return)
                if level == self.enclosing.len() && arity == arguments.len() =>
            {
                start
            }
            (Binding::Inline(point), _) => {
                for (&parameter, &argument) in point.parameters.iter().zip(arguments) {
                    let operand = self.delayed(argument);
                    self.bind(parameter, operand);
                }
                self.flow(point.body, destination);
                return true;
            }
            _ => return false,
        };
        let arguments = self.all_delayed(arguments);
        self.jump(label, &arguments);
        true
    }

    pub fn apply(&mut self, function: TermId, arguments: &[TermId], destination: Destination) {
        match (&self.terms[function], destination) {
            (&Term::Variable(name), _) if self.try_jump(name, arguments, destination) => {}
            (_, Destination::Jump(_)) => {
                let result = self.call(function, arguments);
                self.finish(Operand::Register(result), destination);
            }
            (_, Destination::Return) => {
                let (opcode, payload, operands) = self.last_call(function, arguments);
                self.mark_if_library(function);
                let opcode = if opcode == Opcode::Call { Opcode::Jump } else { Opcode::TailApply };
                self.emit(opcode, payload, &operands, 0);
            }
        }
    }

    pub fn call(&mut self, function: TermId, arguments: &[TermId]) -> Register {
        let (opcode, payload, operands) = self.last_call(function, arguments);
        self.value(opcode, payload, &operands, 0)
    }

    /// Makes all but the last of the calls that an application needs, and describes that one.
    fn last_call(
        &mut self,
        function: TermId,
        mut arguments: &[TermId],
    ) -> (Opcode, Payload, Registers) {
        let mut function = match self.terms[function] {
            Term::Function(global, arity) if arity <= arguments.len() => {
                let operands = self.all_delayed(&arguments[..arity]);
                arguments = &arguments[arity..];
                if arguments.is_empty() {
                    return (Opcode::Call, Payload::Global(global), operands);
                }
                self.value(Opcode::Call, Payload::Global(global), &operands, 0)
            }
            _ => self.computed_in_register(function),
        };
        loop {
            let (now, later) = arguments.split_at(arguments.len().min(MOST_ARGUMENTS));
            let mut operands = self.all_delayed(now);
            operands.insert(0, function);
            if later.is_empty() {
                return (Opcode::Apply, Payload::None, operands);
            }
            (function, arguments) = (self.value(Opcode::Apply, Payload::None, &operands, 0), later);
        }
    }

    /// A tail call leaves no frame, so one from the user's code to the library notes its place.
    pub fn mark_if_library(&mut self, function: TermId) {
        let is_library = match self.terms[function] {
            Term::Function(global, _) | Term::Static(Static::Global(global)) => {
                let global = &self.program[global];
                global.span.is_none() || global.written().is_none()
            }
            ref other => matches!(other, Term::Field(..)),
        };
        if is_library && !self.span.is_none() {
            self.emit(Opcode::Mark, Payload::None, &[], 0);
        }
    }

    pub fn serve(&mut self, service: &Service, arguments: &[TermId]) -> Register {
        let mut operands = Registers::new();
        for (index, &argument) in arguments.iter().enumerate() {
            let operand = if service.evaluates(index) {
                self.computed(argument)
            } else {
                self.delayed(argument)
            };
            operands.push(self.register(operand));
        }
        let strict = (0..operands.len()).take_while(|&index| service.evaluates(index)).count();
        let opcode = match service {
            Service::Primitive(primitive, _) => match primitive {
                Primitive::Tag => Opcode::Tag,
                Primitive::Array(ArrayOp::Length) => Opcode::Length,
                Primitive::Array(ArrayOp::Index | ArrayOp::Peek) => Opcode::Element,
                Primitive::Array(ArrayOp::Write) => Opcode::SetElement,
                Primitive::Effect(Effect::ReadRef) => Opcode::ReadReference,
                Primitive::Effect(Effect::WriteRef) => Opcode::WriteReference,
                Primitive::Effect(Effect::NewRef) => {
                    let header = Payload::Object(Kind::Reference, 0, Info::Tag(0));
                    return self.value(Opcode::Build, header, &operands, 0);
                }
                _ => Opcode::Serve,
            },
            _ => Opcode::Serve,
        };
        self.value(opcode, Payload::Service(service.clone()), &operands, strict)
    }
}
