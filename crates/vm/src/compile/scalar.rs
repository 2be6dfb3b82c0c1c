//! Chooses the instructions for operations on numbers.
//!
//! Every integer type, and an `Integer` while it fits, is held as 64 bits, and both floats as a
//! `Double`. So a few instructions serve them all, and the general way takes the rest.

use super::{
    generate::{Generator, Operand},
    term::TermId,
};
use crate::{
    bytecode::{Opcode, Operation, Payload, Register, Registers},
    immediate::Immediate,
};
use kikori_core::{IntegerOp, Primitive};
use kikori_kernel::{Binary, Compare, Type as Lane, Unary};

impl Operation {
    fn comparison(self) -> Option<Compare> {
        match self.primitive {
            Primitive::Compare(op) | Primitive::Integer(IntegerOp::Compare(op)) => Some(op),
            _ => None,
        }
    }

    pub(super) fn is_comparison(self) -> bool {
        self.comparison().is_some()
    }

    fn comparing(self, op: Compare) -> Self {
        let primitive = match self.operand {
            Some(_) => Primitive::Compare(op),
            None => Primitive::Integer(IntegerOp::Compare(op)),
        };
        Self { primitive, ..self }
    }

    fn is_float(self) -> bool {
        self.operand.is_some_and(Lane::is_float)
    }
}

/// The instructions for an operation on integers, with a register and with a constant.
fn integer_opcodes(op: Binary, lane: Option<Lane>) -> Option<(Opcode, Opcode)> {
    use {Binary as B, Opcode::*};
    const UNSIGNED: Option<Lane> = Some(Lane::U64);
    Some(match (op, lane) {
        (B::Add, None) => (AddExact, AddExactConstant),
        (B::Sub, None) => (SubExact, SubExactConstant),
        (B::Mul, None) => (MulExact, MulExactConstant),
        (B::Shl, None) | (B::Min | B::Max, UNSIGNED) => return None,
        (B::Div | B::DivFloor, UNSIGNED) => (QuotUnsigned, QuotUnsignedConstant),
        (B::Rem | B::Mod, UNSIGNED) => (RemUnsigned, RemUnsignedConstant),
        (B::Shr, UNSIGNED) => (ShrUnsigned, ShrUnsignedConstant),
        (B::Add, _) => (Add, AddConstant),
        (B::Sub, _) => (Sub, SubConstant),
        (B::Mul, _) => (Mul, MulConstant),
        (B::Div, _) => (Quot, QuotConstant),
        (B::Rem, _) => (Rem, RemConstant),
        (B::DivFloor, _) => (Div, DivConstant),
        (B::Mod, _) => (Mod, ModConstant),
        (B::And, _) => (And, AndConstant),
        (B::Or, _) => (Or, OrConstant),
        (B::Xor, _) => (Xor, XorConstant),
        (B::Shl, _) => (Shl, ShlConstant),
        (B::Shr, _) => (Shr, ShrConstant),
        (B::Min, _) => (Min, MinConstant),
        (B::Max, _) => (Max, MaxConstant),
        _ => return None,
    })
}

fn float_opcode(primitive: Primitive, lane: Lane) -> Opcode {
    use {Lane::*, Opcode::*};
    match (primitive, lane) {
        (Primitive::Binary(Binary::Add), F64) => AddDouble,
        (Primitive::Binary(Binary::Sub), F64) => SubDouble,
        (Primitive::Binary(Binary::Mul), F64) => MulDouble,
        (Primitive::Binary(Binary::Div), F64) => DivDouble,
        (Primitive::Binary(Binary::Add), _) => AddSingle,
        (Primitive::Binary(Binary::Sub), _) => SubSingle,
        (Primitive::Binary(Binary::Mul), _) => MulSingle,
        (Primitive::Binary(Binary::Div), _) => DivSingle,
        (Primitive::Unary(Unary::Neg), _) => NegFloat,
        (Primitive::Unary(Unary::Abs), _) => AbsFloat,
        (Primitive::Unary(Unary::Sqrt), F64) => SqrtFloat,
        _ => Compute,
    }
}

impl Generator<'_> {
    fn numbers(&mut self, operation: Operation, arguments: &[TermId]) -> Vec<Operand> {
        let operands: Vec<_> = arguments.iter().map(|&argument| self.computed(argument)).collect();
        for operand in &operands {
            if let (None, &Operand::Register(register)) = (operation.operand, operand) {
                self.guard_small(register);
            }
        }
        operands
    }

    fn operate(
        &mut self,
        opcode: Opcode,
        operation: Operation,
        operands: &[Operand],
        constant: Option<i64>,
    ) -> Register {
        let registers: Registers = operands.iter().map(|&it| self.register(it)).collect();
        self.value(opcode, Payload::Operation(operation, constant), &registers, registers.len())
    }

    /// Any operation but a comparison.
    pub fn compute(&mut self, operation: Operation, arguments: &[TermId]) -> Register {
        let operands = self.numbers(operation, arguments);
        match (operation.primitive, operation.operand) {
            (
                Primitive::Convert
                | Primitive::Integer(IntegerOp::FromScalar | IntegerOp::ToScalar),
                _,
            ) => self.convert(operation, operands[0]),
            (primitive, Some(lane)) if lane.is_float() => {
                self.operate(float_opcode(primitive, lane), operation, &operands, None)
            }
            (Primitive::Binary(op) | Primitive::Integer(IntegerOp::Binary(op)), _) => {
                self.integer(op, operation, [operands[0], operands[1]])
            }
            (Primitive::Unary(op), Some(lane)) => {
                let (opcode, constant) = match op {
                    Unary::Neg => (Opcode::MulConstant, Some(-1)),
                    Unary::Not => (Opcode::XorConstant, Some(-1)),
                    Unary::Abs if lane.is_signed() => (Opcode::Abs, None),
                    _ => (Opcode::Compute, None),
                };
                let result = self.operate(opcode, operation, &operands, constant);
                self.wrap(result, operation)
            }
            _ => self.operate(Opcode::Compute, operation, &operands, None),
        }
    }

    fn integer(&mut self, op: Binary, operation: Operation, operands: [Operand; 2]) -> Register {
        use Binary::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor | Min | Max);
        let result = match (integer_opcodes(op, operation.operand), operands) {
            (None, _) => self.operate(Opcode::Compute, operation, &operands, None),
            (Some((_, opcode)), [other, Operand::Immediate(constant)]) => {
                self.operate(opcode, operation, &[other], Some(constant.integer()))
            }
            (Some((_, opcode)), [Operand::Immediate(constant), other]) if commutes => {
                self.operate(opcode, operation, &[other], Some(constant.integer()))
            }
            (Some((opcode, _)), _) => self.operate(opcode, operation, &operands, None),
        };
        if matches!(op, Add | Sub | Mul | Div | DivFloor | Shl) {
            self.wrap(result, operation)
        } else {
            result
        }
    }

    /// Brings 64 bits back into the range of a narrower result.
    fn wrap(&mut self, value: Register, operation: Operation) -> Register {
        let (opcode, constant) = match operation.result {
            None | Some(Lane::I64 | Lane::U64) => return value,
            Some(lane) if lane.is_signed() => (Opcode::ExtendConstant, 64 - i64::from(lane.bits())),
            Some(lane) => (Opcode::AndConstant, lane.limits().1 as i64),
        };
        self.operate(opcode, operation, &[Operand::Register(value)], Some(constant))
    }

    fn convert(&mut self, operation: Operation, operand: Operand) -> Register {
        use Lane::{Bool, F32, F64, I64, U64};
        let opcode = match (operation.operand, operation.result) {
            (Some(F32), Some(F32 | F64)) | (Some(F64), Some(F64)) => None,
            (Some(F64), Some(F32)) => Some(Opcode::FloatToSingle),
            (Some(F32 | F64), Some(I64)) => Some(Opcode::FloatToInteger),
            (Some(F32 | F64), _) | (Some(U64), None | Some(F32 | F64)) | (_, Some(Bool)) => {
                Some(Opcode::Compute)
            }
            (_, Some(F64)) => Some(Opcode::IntegerToDouble),
            (_, Some(F32)) => Some(Opcode::IntegerToSingle),
            // This changes nothing, but takes the general way with a big `Integer`.
            (None, Some(I64 | U64)) => {
                return self.operate(Opcode::OrConstant, operation, &[operand], Some(0));
            }
            (_, None | Some(I64 | U64)) => None,
            (_, Some(_)) => {
                let value = self.register(operand);
                return self.wrap(value, operation);
            }
        };
        match opcode {
            Some(opcode) => self.operate(opcode, operation, &[operand], None),
            None => {
                let same = self.register(operand);
                self.evaluate(same);
                same
            }
        }
    }

    /// Compares, and writes a path for either outcome.
    pub fn branch(
        &mut self,
        operation: Operation,
        arguments: &[TermId],
        mut path: impl FnMut(&mut Self, bool),
    ) {
        let operands = self.numbers(operation, arguments);
        let (opcode, payload, operands, holds) = test(operation, [operands[0], operands[1]]);
        let registers: Registers = operands.into_iter().map(|it| self.register(it)).collect();
        let otherwise = self.builder.label();
        self.emit(opcode, payload, &registers, registers.len()).targets.push(otherwise);
        self.path(|this| path(this, holds));
        self.builder.place(otherwise, &[]);
        path(self, !holds);
    }
}

/// The instruction for a comparison, and the comparison's outcome where that goes on.
fn test(operation: Operation, operands: [Operand; 2]) -> (Opcode, Payload, Vec<Operand>, bool) {
    use {Compare::*, Operand::Immediate as Constant};
    let op = operation.comparison().expect("only comparisons branch");
    let (is_float, is_unsigned) = (operation.is_float(), operation.operand == Some(Lane::U64));
    let below = |bound: Immediate, inclusive: bool| {
        let bound = bound.integer() + i64::from(inclusive);
        Payload::Operation(operation.comparing(Lt), Some(bound))
    };
    let opcode = match (op, operands) {
        (Eq | Ne, _) if is_float => Opcode::IfEqualFloat,
        (Lt, _) if is_float => Opcode::IfLessFloat,
        (Le, _) if is_float => Opcode::IfAtMostFloat,
        (Eq | Ne, [other, Constant(constant)] | [Constant(constant), other]) => {
            return (Opcode::IfIs, Payload::Immediate(constant), vec![other], op == Eq);
        }
        (Eq | Ne, _) => Opcode::IfEqual,
        (Lt, _) if is_unsigned => Opcode::IfLessUnsigned,
        (Le, _) if is_unsigned => Opcode::IfAtMostUnsigned,
        (_, [other, Constant(bound)]) => {
            return (Opcode::IfLessConstant, below(bound, op == Le), vec![other], true);
        }
        (_, [Constant(bound), other]) => {
            return (Opcode::IfLessConstant, below(bound, op == Lt), vec![other], false);
        }
        (Lt, _) => Opcode::IfLess,
        (Le, _) => Opcode::IfAtMost,
    };
    let tested = operation.comparing(if op == Ne { Eq } else { op });
    (opcode, Payload::Operation(tested, None), operands.into(), op != Ne)
}
