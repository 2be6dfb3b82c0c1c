//! Cheap lazy terms are computed at once if all that they need turns out to be evaluated.
//!
//! That takes less time than making a thunk, and keeps lazy counters and accumulators from growing
//! into chains. It changes no result, since only total operations are tried.

use super::{
    generate::{Destination, Generator, Operand},
    term::{Term, TermId},
};
use crate::bytecode::{Opcode, Payload, Register, Service};
use kikori_core::{ArrayOp, IntegerOp, Primitive};
use kikori_kernel::Binary;

/// The most terms in one that is tried.
const BUDGET: usize = 24;

impl Generator<'_> {
    pub fn is_cheap(&self, term: TermId) -> bool {
        self.fits(term, &mut { BUDGET })
    }

    fn fits(&self, term: TermId, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let is_atom =
            |&term: &TermId| matches!(self.terms[term], Term::Variable(_) | Term::Immediate(_));
        match &self.terms[term] {
            Term::Variable(_) | Term::Immediate(_) | Term::Static(_) => true,
            Term::Field(whole, _) => self.fits(*whole, budget),
            Term::Construct(_, fields) => fields.iter().all(is_atom),
            Term::Compute(operation, arguments) => {
                // An `Integer` is tried only while it is small.
                let is_cheap = match operation.primitive {
                    Primitive::Integer(IntegerOp::Binary(op)) => op != Binary::Shl,
                    primitive => primitive.is_cheap(),
                };
                is_cheap && arguments.iter().all(|&argument| self.fits(argument, budget))
            }
            Term::Serve(
                Service::Primitive(Primitive::Tag | Primitive::Array(ArrayOp::Length), _),
                arguments,
            ) => self.fits(arguments[0], budget),
            // One costly alternative, such as the error of a division, makes the thunk after all.
            Term::Case(scrutinee, _, alternatives) => {
                self.fits(*scrutinee, budget) && {
                    let cheap = alternatives.iter().filter(|(_, body)| self.fits(*body, budget));
                    cheap.count() >= alternatives.len().saturating_sub(1).max(1) && *budget > 0
                }
            }
            _ => false,
        }
    }

    /// A cheap term's result, or its thunk.
    pub fn speculate(&mut self, term: TermId) -> Operand {
        Operand::Register(self.merged(|this, destination: Destination| {
            let (retreat, start) = (this.builder.label(), this.builder.instructions.len());
            this.retreat = Some(retreat);
            this.path(|this| this.flow(term, destination));
            this.retreat = None;
            let tried = &this.builder.instructions[start..];
            if tried.iter().any(|instruction| instruction.targets.contains(&retreat)) {
                let start = this.builder.instructions.len();
                this.builder.place(retreat, &[]);
                let thunk = this.build_closure(term);
                this.finish(Operand::Register(thunk), destination);
                this.builder.chill(start);
            }
        }))
    }

    /// While a term is tried, retreats unless a register is evaluated.
    pub fn guard(&mut self, register: Register) {
        if !self.builder.is_evaluated(register) {
            self.guard_small(register);
        }
    }

    /// Likewise, and also if it is a big `Integer`.
    pub fn guard_small(&mut self, register: Register) {
        if let Some(retreat) = self.retreat {
            self.emit(Opcode::IfReady, Payload::None, &[register], 0).targets.push(retreat);
            self.builder.note_evaluated(register);
        }
    }
}
