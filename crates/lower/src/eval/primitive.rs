//! The primitives, on values that may be unknown.

use super::{
    Caller, Evaluator,
    value::{Eval, Thunk, Value},
};
use crate::{graph::Id, refusal::Reason};
use kikori_core::{Effect, IntegerOp, Number, Primitive, Type, builtin};
use kikori_kernel::{Binary, Op, Type as Lane, Unary};
use std::borrow::Cow;

/// The most bits in a constant `Integer`.
const LARGEST_INTEGER: u64 = 1 << 12;

/// A failure's message is cut after this many characters.
const LONGEST_MESSAGE: usize = 300;

impl<'p> Evaluator<'p> {
    pub(super) fn primitive(
        &mut self,
        primitive: Primitive,
        types: &[&'p Type],
        arguments: &[Thunk],
    ) -> Eval<Value<'p>> {
        let mut operand = |n: usize| self.scalar(arguments[n]);
        let op = match primitive {
            Primitive::Unary(op) => Op::Unary(op, operand(0)?),
            Primitive::Binary(op) => Op::Binary(op, operand(0)?, operand(1)?),
            Primitive::Compare(op) => Op::Compare(op, operand(0)?, operand(1)?),
            Primitive::Fma => Op::Fma(operand(0)?, operand(1)?, operand(2)?),
            Primitive::Math(function) => Op::Math(function, operand(0)?),
            Primitive::Math2(function) => Op::Math2(function, operand(0)?, operand(1)?),
            Primitive::Convert => Op::Convert(operand(0)?),
            Primitive::Bitcast => Op::Bitcast(operand(0)?),
            Primitive::Integer(op) => return self.integer(op, types, arguments),
            Primitive::Array(op) => return self.array_primitive(op, types, arguments),
            Primitive::Tag => return self.tag(arguments[0]).map(Value::Scalar),
            Primitive::Coerce => return self.force(arguments[0]),
            Primitive::Raise => {
                let message = self.message(arguments[0]);
                return self.fail(message);
            }
            // A vector that is filled from a list: beside the VM, that is the VM's work.
            Primitive::Effect(Effect::World)
                if self.caller == Caller::Host || self.open_loops > 0 =>
            {
                return Ok(Value::World);
            }
            Primitive::Effect(_) | Primitive::Text(_) | Primitive::Speculate => {
                return self.refuse(Reason::Effect);
            }
        };
        // A scalar primitive's last type is that of its result, unless it compares.
        let lane = if matches!(op, Op::Compare(..)) { Lane::Bool } else { self.last_lane(types)? };
        Ok(Value::Scalar(self.graph.op(lane, op)))
    }

    pub(super) fn last_lane(&self, types: &[&Type]) -> Eval<Lane> {
        types.last().and_then(|ty| ty.lane()).map_or_else(|| self.refuse(Reason::Effect), Ok)
    }

    fn tag(&mut self, of: Thunk) -> Eval<Id> {
        match self.force(of)? {
            Value::Data(variants) => {
                let tags = variants.iter().map(|it| (it.when, self.program[it.constructor].tag));
                let tags: Vec<_> =
                    tags.map(|(when, tag)| (when, self.graph.int(tag.into()))).collect();
                Ok(tags[1..]
                    .iter()
                    .fold(tags[0].1, |rest, &(when, tag)| self.graph.select(when, tag, rest)))
            }
            truth => self.as_scalar(truth).map(|id| self.graph.convert(Lane::I64, id)),
        }
    }

    fn integer(
        &mut self,
        op: IntegerOp,
        types: &[&'p Type],
        arguments: &[Thunk],
    ) -> Eval<Value<'p>> {
        let values = arguments.iter().map(|&it| self.force(it)).collect::<Eval<Vec<_>>>()?;
        if let Some(constant) = self.fold_integer(op, types, &values) {
            return Ok(constant);
        }
        match (op, &values[..]) {
            (IntegerOp::FromScalar, &[Value::Scalar(id)]) if self.graph.ty(id).is_float() => {
                // Adding zero turns -0 into the Integer's plain 0.
                let whole = self.graph.op(self.graph.ty(id), Op::Unary(Unary::Trunc, id));
                let zero = self.graph.zero(self.graph.ty(id));
                Ok(Value::Whole(self.graph.binary(Binary::Add, whole, zero)))
            }
            (IntegerOp::FromScalar, &[Value::Scalar(id)]) => Ok(Value::Whole(id)),
            (IntegerOp::ToScalar, &[Value::Whole(id)]) => {
                let lane = self.last_lane(types)?;
                let wraps = self.graph.ty(id).is_float() && lane.is_integer();
                let id = if wraps { self.low_bits(id, lane) } else { id };
                Ok(Value::Scalar(self.graph.convert(lane, id)))
            }
            (IntegerOp::Compare(op), [a, b]) => {
                let (a, b) = (self.small_integer(a)?, self.small_integer(b)?);
                Ok(Value::Scalar(self.graph.compare(op, a, b)))
            }
            (IntegerOp::Binary(op), [a, b]) => {
                let (a, b) = (self.small_integer(a)?, self.small_integer(b)?);
                if !self.graph.cannot_wrap(op, a, b) {
                    return self.refuse(Reason::Integer);
                }
                Ok(Value::Whole(self.graph.binary(op, a, b)))
            }
            _ => self.refuse(Reason::Integer),
        }
    }

    /// A whole float modulo 2^32, or 2^64 if the lane is that wide. Every step is exact.
    fn low_bits(&mut self, whole: Id, lane: Lane) -> Id {
        let graph = &mut self.graph;
        let (mut rest, word) =
            (graph.convert(Lane::F64, whole), graph.scalar(2_f64.powi(32).into()));
        let mut bits = graph.int(0);
        for shift in (0..lane.bits()).step_by(32) {
            let quotient = graph.binary(Binary::Div, rest, word);
            let high = graph.op(Lane::F64, Op::Unary(Unary::Floor, quotient));
            let taken = graph.binary(Binary::Mul, high, word);
            let low = graph.binary(Binary::Sub, rest, taken);
            let (low, shift) = (graph.convert(Lane::I64, low), graph.int(shift.into()));
            let placed = graph.binary(Binary::Shl, low, shift);
            (bits, rest) = (graph.binary(Binary::Or, bits, placed), high);
        }
        bits
    }

    fn fold_integer(
        &mut self,
        op: IntegerOp,
        types: &[&Type],
        values: &[Value<'p>],
    ) -> Option<Value<'p>> {
        let numbers = values.iter().map(|value| match value {
            Value::Integer(constant) => Some(Number::Integer(Cow::Borrowed(&**constant))),
            Value::Scalar(id) => self.graph.constant(*id).map(Number::Scalar),
            _ => None,
        });
        let (numbers, primitive) = (numbers.collect::<Option<Vec<_>>>()?, Primitive::Integer(op));
        (primitive.result_bits(&numbers) <= LARGEST_INTEGER).then_some(())?;
        Some(match primitive.compute(types.last().and_then(|ty| ty.lane()), &numbers)? {
            Number::Scalar(value) => Value::Scalar(self.graph.scalar(value)),
            Number::Integer(value) => Value::Integer(value.into_owned().into()),
        })
    }

    /// As much of a string as is known now. The rest would show the data, as in a bad index.
    pub(super) fn message(&mut self, mut text: Thunk) -> String {
        let mut message = String::new();
        let mut read = |this: &mut Self| loop {
            let Ok(Value::Data(variants)) = this.force(text) else { return None };
            match &variants[..] {
                [only] if only.constructor == builtin::NIL => return Some(()),
                [only] if message.len() < LONGEST_MESSAGE => {
                    let code = this.scalar(only.fields[0]).ok()?;
                    message.push(char::from_u32(this.graph.constant(code)?.bits() as u32)?);
                    text = only.fields[1];
                }
                _ => return None,
            }
        };
        if self.isolated(&mut read).0.is_none() {
            message.truncate(message.trim_end_matches([' ', '(', ':']).len());
        }
        if message.is_empty() { "`error` was called".to_owned() } else { message }
    }
}
