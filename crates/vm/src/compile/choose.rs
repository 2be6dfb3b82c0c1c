//! `case` to tests and branches.

use super::{
    generate::{Destination, Generator, Operand},
    term::{Term, TermId, Test, Variable},
};
use crate::{
    bytecode::{Info, Kind, Opcode, Payload, Register, Registers},
    immediate::Immediate,
};

type Alternative = (Test, TermId);

/// With more alternatives than this, a table is quicker than one test after another.
const LONGEST_CHAIN: usize = 3;
/// The most entries in a table for each alternative.
const SPARSEST_TABLE: usize = 8;

impl Test {
    /// Its position in a table.
    fn key(&self) -> Option<usize> {
        match self {
            Test::Constructor(tag, _) => Some(*tag as usize),
            Test::Immediate(immediate) => immediate.integer().try_into().ok(),
            Test::Wide(_) | Test::Default => None,
        }
    }
}

impl<'a> Generator<'a> {
    pub fn case(
        &mut self,
        scrutinee: TermId,
        binder: Variable,
        alternatives: &'a [Alternative],
        destination: Destination,
    ) {
        match (&self.terms[scrutinee], alternatives) {
            (Term::Compute(operation, arguments), [first, second]) if operation.is_comparison() => {
                self.branch(*operation, arguments, |this, holds| {
                    let outcome = Immediate::tag(holds.into());
                    let is_first = matches!(first.0, Test::Immediate(it) if it == outcome);
                    this.bind(binder, Operand::Immediate(outcome));
                    this.flow(if is_first { first.1 } else { second.1 }, destination);
                });
            }
            (Term::Act(action), [(test, body)]) if !self.terms.is_used(binder) => {
                let result = self.computed_in_register(*action);
                if let Test::Constructor(_, fields) = test {
                    self.bind_all(fields, &[result]);
                }
                self.flow(*body, destination);
            }
            _ => {
                let value = self.computed_in_register(scrutinee);
                self.bind(binder, Operand::Register(value));
                match table_size(alternatives) {
                    Some(size) => self.switch(value, size, alternatives, destination),
                    None => self.chain(value, alternatives, destination),
                }
            }
        }
    }

    /// Constructors with fields come first, since the test for one also unpacks it.
    fn chain(&mut self, value: Register, alternatives: &[Alternative], destination: Destination) {
        let mut ordered: Vec<_> = alternatives.iter().collect();
        ordered.sort_by_key(|(test, _)| !matches!(test, Test::Constructor(..)));
        let Some((last, tested)) = ordered.split_last() else {
            self.evaluate(value);
            self.emit(Opcode::Stuck, Payload::None, &[], 0);
            return;
        };
        for (test, body) in tested {
            let otherwise = self.builder.label();
            match test {
                Test::Constructor(tag, fields) => self.unpack(value, *tag, fields, otherwise),
                Test::Immediate(immediate) => {
                    let payload = Payload::Immediate(*immediate);
                    self.emit(Opcode::IfIs, payload, &[value], 1).targets.push(otherwise);
                }
                Test::Wide(number) => {
                    let number = self.value(Opcode::Load, Payload::Static(number.clone()), &[], 0);
                    let operands = [value, number];
                    self.emit(Opcode::IfEqual, Payload::None, &operands, 2).targets.push(otherwise);
                }
                Test::Default => self.evaluate(value),
            }
            self.path(|this| this.flow(*body, destination));
            self.builder.place(otherwise, &[]);
        }
        self.certain(value, last, destination);
    }

    fn switch(
        &mut self,
        value: Register,
        size: usize,
        alternatives: &[Alternative],
        destination: Destination,
    ) {
        let labels: Vec<_> = alternatives.iter().map(|_| self.builder.label()).collect();
        let mut table = vec![labels[labels.len() - 1]; size + 1];
        for ((test, _), &label) in alternatives.iter().zip(&labels) {
            table[test.key().unwrap_or(size)] = label;
        }
        self.emit(Opcode::Switch, Payload::Index(size as u32), &[value], 1).targets = table.into();
        for (alternative, label) in alternatives.iter().zip(labels) {
            self.builder.place(label, &[]);
            self.path(|this| this.certain(value, alternative, destination));
        }
    }

    /// Writes one of several paths, and forgets what it evaluated.
    pub fn path(&mut self, write: impl FnOnce(&mut Self)) {
        let fork = self.builder.fork();
        write(self);
        self.builder.back_to(fork);
    }

    /// An alternative that is known to match.
    fn certain(&mut self, value: Register, (test, body): &Alternative, destination: Destination) {
        let (tag, fields) = match test {
            Test::Constructor(tag, fields) => (*tag, &fields[..]),
            _ => (0, &[][..]),
        };
        let terms = self.terms;
        let used = || (0..).zip(fields).filter(|&(_, &field)| terms.is_used(field));
        if used().count() * 4 <= fields.len() {
            self.evaluate(value);
            for (index, &field) in used() {
                let register = self.value(Opcode::Field, Payload::Index(index), &[value], 1);
                self.bind(field, Operand::Register(register));
            }
        } else {
            let (stuck, start) = (self.builder.label(), self.builder.instructions.len());
            self.builder.place(stuck, &[]);
            self.emit(Opcode::Stuck, Payload::None, &[], 0);
            self.builder.chill(start);
            self.unpack(value, tag, fields, stuck);
        }
        self.flow(*body, destination);
    }

    fn unpack(&mut self, value: Register, tag: u32, fields: &[Variable], otherwise: u32) {
        let registers: Registers = fields.iter().map(|_| self.builder.register(false)).collect();
        self.bind_all(fields, &registers);
        let header = Payload::Object(Kind::Constructor, 0, Info::Tag(tag));
        let instruction = self.emit(Opcode::Match, header, &[value], 1);
        instruction.results = registers;
        instruction.targets.push(otherwise);
    }
}

/// The number of keys in a table of the alternatives, if one is worth having.
fn table_size(alternatives: &[Alternative]) -> Option<usize> {
    let mut tests = alternatives.iter().filter(|(test, _)| !matches!(test, Test::Default));
    let size = tests.try_fold(0, |size, (test, _)| Some(size.max(test.key()? + 1)))?;
    (alternatives.len() > LONGEST_CHAIN && size <= SPARSEST_TABLE * alternatives.len())
        .then_some(size)
}
