//! Building operations. These few identities make equal lengths and positions the same node, so
//! that loops merge; tuning the arithmetic is the kernel optimiser's job.

use super::{Graph, Id, Node};
use kikori_kernel::{Binary, Compare, Op, Type, Unary};

impl Graph {
    /// An operation, or something simpler that is equal to it.
    pub fn op(&mut self, ty: Type, op: Op) -> Id {
        let mut constant = true;
        op.for_each_operand(|operand| constant &= self.constant(operand).is_some());
        if constant {
            let value = op.evaluate(ty, |id| self.constant(id).expect("every operand is constant"));
            return self.scalar(value);
        }
        let simpler = match op {
            Op::Unary(Unary::Not, a) => self.simplify_not(a),
            Op::Binary(op, a, b) if ty == Type::Bool => self.simplify_logic(op, a, b),
            Op::Binary(op, a, b) if ty == Type::I64 => self.simplify_int(op, a, b),
            Op::Compare(op, a, b) if self.ty(a) == Type::I64 => {
                self.decide(op, a, b).map(|holds| self.bool(holds))
            }
            Op::Select(condition, a, b) => self.simplify_select(condition, a, b),
            Op::Convert(a) | Op::Bitcast(a) if self.ty(a) == ty => Some(a),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.intern(ty, Node::Op(op)))
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.op(self.ty(a), Op::Binary(op, a, b))
    }

    pub fn compare(&mut self, op: Compare, a: Id, b: Id) -> Id {
        self.op(Type::Bool, Op::Compare(op, a, b))
    }

    pub fn select(&mut self, condition: Id, a: Id, b: Id) -> Id {
        self.op(self.ty(a), Op::Select(condition, a, b))
    }

    pub fn convert(&mut self, ty: Type, a: Id) -> Id {
        self.op(ty, Op::Convert(a))
    }

    pub fn not(&mut self, a: Id) -> Id {
        self.op(Type::Bool, Op::Unary(Unary::Not, a))
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::And, a, b)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(Binary::Or, a, b)
    }

    pub fn all(&mut self, conditions: &[Id]) -> Id {
        let start = self.bool(true);
        conditions.iter().fold(start, |all, &condition| self.and(all, condition))
    }

    pub fn plus(&mut self, a: Id, constant: i64) -> Id {
        let constant = self.int(constant);
        self.binary(Binary::Add, a, constant)
    }

    /// Whether a length is above 0.
    pub fn is_positive(&mut self, length: Id) -> Id {
        let zero = self.int(0);
        self.compare(Compare::Lt, zero, length)
    }

    /// An `I64` as a node plus a constant.
    pub fn split_offset(&self, id: Id) -> (Id, i64) {
        match self.node(id) {
            Node::Op(Op::Binary(Binary::Add, a, b)) => {
                self.known_int(b).map_or((id, 0), |b| (a, b))
            }
            _ => (id, 0),
        }
    }

    fn simplify_not(&mut self, a: Id) -> Option<Id> {
        match self.node(a) {
            Node::Op(Op::Unary(Unary::Not, inner)) => Some(inner),
            Node::Op(Op::Compare(op, a, b)) => match op {
                Compare::Eq => Some(self.compare(Compare::Ne, a, b)),
                Compare::Ne => Some(self.compare(Compare::Eq, a, b)),
                _ if self.ty(a).is_float() => None,
                Compare::Lt => Some(self.compare(Compare::Le, b, a)),
                Compare::Le => Some(self.compare(Compare::Lt, b, a)),
            },
            _ => None,
        }
    }

    fn simplify_logic(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let neutral = match op {
            Binary::And => true,
            Binary::Or => false,
            _ => return None,
        };
        match (self.truth(a), self.truth(b)) {
            (Some(known), _) => Some(if known == neutral { b } else { a }),
            (_, Some(known)) => Some(if known == neutral { a } else { b }),
            _ => (a == b).then_some(a),
        }
    }

    fn simplify_int(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let commutes = matches!(op, Binary::Add | Binary::Mul | Binary::Min | Binary::Max);
        let rank = |id| (self.constant(id).is_some(), id);
        if commutes && rank(a) > rank(b) {
            return Some(self.binary(op, b, a));
        }
        let ((left, left_offset), (right, right_offset)) =
            (self.split_offset(a), self.split_offset(b));
        match (op, self.known_int(b)) {
            (Binary::Add, Some(0)) | (Binary::Mul, Some(1)) => Some(a),
            (Binary::Mul, Some(0)) => Some(b),
            (Binary::Add, Some(constant)) => {
                (left != a).then(|| self.plus(left, left_offset.wrapping_add(constant)))
            }
            // With its constant outermost, a position shows how near it is to others.
            (Binary::Mul, Some(factor)) if left != a => {
                let product = self.binary(op, left, b);
                Some(self.plus(product, left_offset.wrapping_mul(factor)))
            }
            (Binary::Sub, Some(constant)) => Some(self.plus(a, constant.wrapping_neg())),
            (Binary::Sub, _) if left == right => {
                Some(self.int(left_offset.wrapping_sub(right_offset)))
            }
            (Binary::Add | Binary::Sub, _) if (left, right) != (a, b) => {
                let offset =
                    if op == Binary::Add { right_offset } else { right_offset.wrapping_neg() };
                let inner = self.binary(op, left, right);
                Some(self.plus(inner, left_offset.wrapping_add(offset)))
            }
            (Binary::Sub, _) => match (self.node(a), self.node(b)) {
                (_, Node::Op(Op::Binary(Binary::Sub, same, rest))) if same == a => Some(rest),
                (Node::Op(Op::Binary(Binary::Add, x, y)), _) if x == b || y == b => {
                    Some(if x == b { y } else { x })
                }
                _ => None,
            },
            (Binary::Min | Binary::Max, _) => {
                let (low, high) =
                    [(a, b), (b, a)].into_iter().find(|&(a, b)| self.at_most(a, b, 0))?;
                Some(if op == Binary::Min { low } else { high })
            }
            _ => None,
        }
    }

    fn simplify_select(&mut self, condition: Id, a: Id, b: Id) -> Option<Id> {
        if let Some(holds) = self.truth(condition) {
            return Some(if holds { a } else { b });
        }
        match (self.node(condition), self.node(a), self.node(b)) {
            _ if a == b => Some(a),
            (Node::Op(Op::Unary(Unary::Not, opposite)), ..) => Some(self.select(opposite, b, a)),
            (_, Node::Op(Op::Select(same, a, _)), _) if same == condition => {
                Some(self.select(condition, a, b))
            }
            (_, _, Node::Op(Op::Select(same, _, b))) if same == condition => {
                Some(self.select(condition, a, b))
            }
            _ if self.ty(a) == Type::Bool => match (self.truth(a), self.truth(b)) {
                (Some(true), _) => Some(self.or(condition, b)),
                (_, Some(false)) => Some(self.and(condition, a)),
                (None, None) => None,
                (known, _) => {
                    let opposite = self.not(condition);
                    Some(if known.is_some() { self.and(opposite, b) } else { self.or(opposite, a) })
                }
            },
            (Node::Op(Op::Compare(Compare::Lt | Compare::Le, low, high)), ..)
                if self.ty(a).is_integer() =>
            {
                let ways = [((low, high), Binary::Min), ((high, low), Binary::Max)];
                let (_, op) = ways.into_iter().find(|&(arms, _)| arms == (a, b))?;
                Some(self.binary(op, a, b))
            }
            _ => None,
        }
    }
}
