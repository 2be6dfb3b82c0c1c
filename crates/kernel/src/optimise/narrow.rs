//! Computing each integer in as few bytes as pays.
//!
//! A value can be narrow for two reasons: its range is small, or its users want only its low bits.
//! The invariant: a value's stand-in, converted to any type, is right in the bits that are
//! demanded of the value. If all are, the stand-in is the same number.

use crate::rewrite::{KEEP, Translation};
use crate::term::Term;
use crate::*;

pub fn narrow(kernel: &Kernel, assumptions: &Assumptions) -> Kernel {
    let mut narrower = Narrower {
        kernel,
        ranges: kernel.ranges(assumptions),
        demands: vec![Demand::default(); kernel.instructions.len()],
    };
    kernel.roots().for_each(|root| narrower.demand_whole(root));
    kernel.values().rev().for_each(|value| narrower.pass_on_demand(value));
    kernel.translate(assumptions, KEEP, &|translation, value| narrower.stand_in(translation, value))
}

/// What a value's users ask of it.
#[derive(Clone, Copy, Default)]
struct Demand {
    /// How many low bits must be right.
    bits: u32,
    /// The widest that any user would like it, in bytes.
    bytes: usize,
}

/// How an operation on integers can be done in a narrower type.
struct Freedom {
    /// The low bits of the operands that decide the demanded bits of the result.
    operand_bits: u32,
    /// The operation is right in any type that holds this range.
    span: Range,
    /// The fewest bytes to compute in.
    least_bytes: usize,
    /// Whether the operation costs more than converting its operands does.
    costly: bool,
}

struct Narrower<'a> {
    kernel: &'a Kernel,
    ranges: Vec<Range>,
    demands: Vec<Demand>,
}

fn bytes_for_bits(bits: u32) -> usize {
    bits.div_ceil(8).next_power_of_two() as usize
}

/// The type of a size that holds a range; signed if both do.
fn holder(range: Range, bytes: usize) -> Option<Type> {
    [true, false]
        .into_iter()
        .filter_map(|signed| Type::integer(signed, bytes))
        .find(|&ty| range.fits(ty))
}

impl Narrower<'_> {
    fn range(&self, value: Value) -> Range {
        self.ranges[value.index()]
    }

    /// The type that an instruction computes in.
    fn working_type(&self, value: Value) -> Type {
        match *self.kernel.node(value) {
            Node::Op(Op::Compare(_, a, _)) => self.kernel.ty(a),
            _ => self.kernel.ty(value),
        }
    }

    fn freedom(&self, value: Value) -> Option<Freedom> {
        use Binary::*;
        let ty = Some(self.working_type(value)).filter(|ty| ty.is_integer())?;
        let (bits, own) = (self.demands[value.index()].bits, self.range(value));
        let distance =
            |b| self.kernel.constant(b).map(Scalar::bits).filter(|&k| k < ty.bits().into());
        let (operand_bits, span) = match *self.kernel.node(value) {
            Node::Index | Node::Counter(_) => (bits, own),
            Node::Op(op) => match op {
                Op::Convert(flag) if self.kernel.ty(flag) == Type::Bool => (bits, own),
                Op::Select(..) | Op::Unary(Unary::Neg | Unary::Not, _) => (bits, own),
                Op::Binary(Add | Sub | Mul | And | Or | Xor, ..) => (bits, own),
                Op::Binary(Shl, _, b) => distance(b).and(Some((bits, own)))?,
                Op::Binary(Shr, a, b) => (bits + distance(b)? as u32, self.range(a).union(own)),
                Op::Unary(Unary::Abs, a) => (ty.bits(), self.range(a).union(own)),
                Op::Binary(Min | Max | Div | Rem | DivFloor | Mod | Average, a, b) => {
                    (ty.bits(), self.range(a).union(self.range(b)).union(own))
                }
                Op::Compare(_, a, b) => (ty.bits(), self.range(a).union(self.range(b))),
                _ => return None,
            },
            _ => return None,
        };
        let (floor, costly) = match *self.kernel.node(value) {
            // Few instruction sets multiply or shift bytes.
            Node::Op(Op::Binary(Shl | Shr, ..)) => (2, false),
            Node::Op(Op::Binary(Mul, ..)) => (2, ty.bytes() == 8),
            Node::Op(Op::Binary(Div | Rem | DivFloor | Mod, ..)) => (2, true),
            _ => (1, false),
        };
        let for_range =
            [1, 2, 4].into_iter().find(|&bytes| holder(span, bytes).is_some()).unwrap_or(8);
        let least_bytes = for_range.min(bytes_for_bits(operand_bits)).max(floor).min(ty.bytes());
        Some(Freedom { operand_bits, span, least_bytes, costly })
    }

    fn demand(&mut self, value: Value, bits: u32, bytes: usize) {
        let (ty, demand) = (self.kernel.ty(value), &mut self.demands[value.index()]);
        demand.bits = demand.bits.max(bits.min(ty.bits()));
        demand.bytes = demand.bytes.max(bytes.min(ty.bytes()));
    }

    fn demand_whole(&mut self, value: Value) {
        self.demand(value, u32::MAX, usize::MAX);
    }

    fn pass_on_demand(&mut self, value: Value) {
        let (kernel, Demand { bits, bytes }) = (self.kernel, self.demands[value.index()]);
        if let Some(Freedom { mut operand_bits, least_bytes, costly, .. }) = self.freedom(value) {
            if let Node::Op(Op::Binary(Binary::And, _, mask)) = *kernel.node(value)
                && let Some(mask) = kernel.constant(mask)
            {
                operand_bits = operand_bits.min(u64::BITS - mask.bits().leading_zeros());
            }
            let bytes = if costly { least_bytes } else { bytes.max(least_bytes) };
            return kernel
                .for_each_operand(value, |operand| self.demand(operand, operand_bits, bytes));
        }
        match *kernel.node(value) {
            Node::Op(Op::Convert(a))
                if kernel.ty(a).is_integer() && kernel.ty(value).is_integer() =>
            {
                self.demand(a, bits, bytes);
            }
            Node::Op(Op::Convert(a) | Op::Saturate(a)) | Node::Gather(_, a) if self.is_small(a) => {
                self.demand(
                    a,
                    u32::MAX,
                    if matches!(kernel.node(value), Node::Op(Op::Saturate(_))) { bytes } else { 4 },
                );
            }
            _ => kernel.for_each_operand(value, |operand| self.demand_whole(operand)),
        }
    }

    fn is_small(&self, value: Value) -> bool {
        self.kernel.ty(value).is_integer() && self.range(value).fits(Type::I32)
    }

    /// Widens as late as it can. It narrows early only what is costly or 64 bits wide, since each
    /// operand would need a conversion of its own.
    fn choose_type(&self, translation: &Translation, value: Value, freedom: &Freedom) -> Type {
        let (ty, wanted) = (self.working_type(value), self.demands[value.index()].bytes);
        let mut widest: Option<Type> = None;
        self.kernel.for_each_operand(value, |operand| {
            let operand = translation.stand_in(operand);
            if operand.ty().is_integer() && !operand.is_uniform() {
                widest = widest.into_iter().chain([operand.ty()]).max_by_key(|ty| ty.bytes());
            }
        });
        let preferred = match widest.map(Type::bytes) {
            _ if freedom.costly => 0,
            None => wanted,
            Some(8) => wanted.max(4),
            Some(given) => given,
        };
        let bytes = preferred.max(freedom.least_bytes);
        if bytes >= ty.bytes() {
            return ty;
        }
        let either_sign = Type::integer(widest.unwrap_or(ty).is_signed(), bytes);
        holder(freedom.span, bytes).or(either_sign).unwrap_or(ty)
    }

    fn stand_in<'r>(&self, translation: &Translation<'r>, value: Value) -> Option<Term<'r>> {
        let (ty, rewriter) = (self.kernel.ty(value), translation.rewriter);
        if let Some(freedom) = self.freedom(value) {
            let narrow = self.choose_type(translation, value, &freedom);
            let operand = |old| match translation.stand_in(old) {
                flag if flag.ty() == Type::Bool => flag,
                integer => integer.convert(narrow),
            };
            return Some(match *self.kernel.node(value) {
                Node::Op(op) => rewriter
                    .op(if ty == Type::Bool { ty } else { narrow }, op.map_operands(operand)),
                ref counter => rewriter.node(narrow, counter.clone()),
            });
        }
        Some(match *self.kernel.node(value) {
            Node::Op(Op::Convert(a)) if self.kernel.ty(a).is_integer() && ty.is_integer() => {
                let source = translation.stand_in(a);
                let serves = self.range(a).fits(ty)
                    || self.demands[value.index()].bits <= source.ty().bits();
                if serves && source.ty().bytes() < ty.bytes() { source } else { source.convert(ty) }
            }
            Node::Op(Op::Convert(a)) if self.is_small(a) => {
                translation.stand_in(a).convert(Type::I32).convert(ty)
            }
            Node::Op(Op::Saturate(a)) => translation.stand_in(a).saturate(ty),
            Node::Gather(input, at) if self.is_small(at) => {
                let position = translation.stand_in(at);
                let position =
                    if position.ty().bytes() < 4 { position } else { position.convert(Type::I32) };
                rewriter.node(ty, Node::Gather(input, position.value))
            }
            _ => return None,
        })
    }
}
