//! Arrays: their primitives, and reading an element of one.

use super::{
    Evaluator,
    value::{Array, Eval, Thunk, Value},
};
use crate::{
    graph::{Id, Node},
    hazard::Hazard,
    loops::{Stored, Table},
    refusal::Reason,
};
use kikori_core::{ArrayOp, Type, builtin};
use kikori_kernel::{Binary, Compare, Op, Type as Lane};
use std::rc::Rc;

/// The longest array that evaluation fills itself.
const LONGEST_BUFFER: usize = 1 << 14;

/// The most unknown elements that one read chooses among.
const MOST_CHOICES: usize = 64;

/// An array that is filled at known positions, as `fromList` fills one from a literal list.
pub struct Buffer {
    lane: Lane,
    elements: Vec<Id>,
    /// The branches around its allocation. A write inside another might not happen.
    open_branches: u32,
    /// Its elements in memory, once it has been read at an unknown position.
    table: Option<Stored>,
}

impl<'p> Evaluator<'p> {
    pub(super) fn array_primitive(
        &mut self,
        op: ArrayOp,
        types: &[&Type],
        arguments: &[Thunk],
    ) -> Eval<Value<'p>> {
        let result = match op {
            ArrayOp::Length => {
                let array = self.array(arguments[0])?;
                return Ok(Value::Scalar(self.length(&array)));
            }
            ArrayOp::Index | ArrayOp::Peek => {
                let (array, position) = (self.array(arguments[0])?, self.scalar(arguments[1])?);
                if op == ArrayOp::Index {
                    self.check_position(&array, position)?;
                }
                return self.element(&array, position).map(Value::Scalar);
            }
            ArrayOp::Slice => {
                let (start, length) = (self.scalar(arguments[0])?, self.scalar(arguments[1])?);
                let (of, start) =
                    (self.array(arguments[2])?, self.start_unless_empty(start, length));
                return Ok(Value::Array(Array::Slice { of, start, length }.into()));
            }
            ArrayOp::TooLong => return self.fail(crate::known::too_long()),
            ArrayOp::New => {
                let (lane, length) = (self.last_lane(types)?, self.scalar(arguments[0])?);
                let elements = vec![self.graph.zero(lane); self.small(length)?];
                self.buffers.push(Buffer {
                    lane,
                    elements,
                    open_branches: self.open_branches,
                    table: None,
                });
                Value::Array(Array::Buffer(self.buffers.len() - 1).into())
            }
            ArrayOp::Write => {
                let (array, position) = (self.array(arguments[0])?, self.scalar(arguments[1])?);
                let value = self.scalar(arguments[2])?;
                self.write(&array, position, value)?;
                self.construct(builtin::make_tuple(0), &[])
            }
            ArrayOp::Copy => {
                let (target, source) = (self.array(arguments[0])?, self.array(arguments[1])?);
                let length = self.length(&source);
                for position in 0..self.small(length)? {
                    let position = self.graph.int(position as i64);
                    let value = self.element(&source, position)?;
                    self.write(&target, position, value)?;
                }
                self.construct(builtin::make_tuple(0), &[])
            }
        };
        let result = self.ready(result);
        Ok(self.construct(builtin::MAKE_DONE, &[result]))
    }

    fn array(&mut self, thunk: Thunk) -> Eval<Rc<Array>> {
        match self.force(thunk)? {
            Value::Array(array) => Ok(array),
            _ => self.refuse(Reason::Effect),
        }
    }

    /// `drop k` starts at `min k n`, and leaves nothing unless that is `k`.
    fn start_unless_empty(&mut self, start: Id, length: Id) -> Id {
        let Node::Op(Op::Binary(Binary::Min, a, b)) = self.graph.node(start) else { return start };
        let mut is_whole = |whole| self.graph.binary(Binary::Sub, whole, start) == length;
        [(a, b), (b, a)].into_iter().find(|&(whole, _)| is_whole(whole)).map_or(start, |(_, k)| k)
    }

    /// A length or a position in a buffer.
    fn small(&self, id: Id) -> Eval<usize> {
        let known = self.graph.known_int(id).and_then(|value| usize::try_from(value).ok());
        known
            .filter(|&value| value <= LONGEST_BUFFER)
            .map_or_else(|| self.refuse(Reason::TooLarge), Ok)
    }

    fn write(&mut self, array: &Array, position: Id, value: Id) -> Eval<()> {
        match array {
            Array::Slice { of, start, .. } => {
                let position = self.graph.binary(Binary::Add, position, *start);
                self.write(of, position, value)
            }
            &Array::Buffer(buffer) if self.buffers[buffer].open_branches == self.open_branches => {
                let position = self.small(position)?;
                match self.buffers[buffer].elements.get_mut(position) {
                    Some(element) => *element = value,
                    None => return self.fail("index out of bounds"),
                }
                Ok(())
            }
            _ => self.refuse(Reason::Recursion),
        }
    }

    pub(super) fn length(&mut self, array: &Array) -> Id {
        match array {
            Array::Stored(stored) => self.graph.length(*stored),
            &(Array::Computed(source, field) | Array::Unfinished(source, field)) => {
                self.graph.length(Stored::Output(source, field))
            }
            Array::Slice { length, .. } => *length,
            Array::Choice(condition, a, b) => {
                let (a, b) = kikori_diagnostic::deeper(|| (self.length(a), self.length(b)));
                self.graph.select(*condition, a, b)
            }
            Array::Buffer(buffer) => self.graph.int(self.buffers[*buffer].elements.len() as i64),
        }
    }

    fn check_position(&mut self, array: &Array, position: Id) -> Eval<()> {
        let (zero, length) = (self.graph.int(0), self.length(array));
        let before = self.graph.compare(Compare::Lt, position, zero);
        let after = self.graph.compare(Compare::Le, length, position);
        let outside = self.graph.or(before, after);
        self.fail_if(outside, "index out of bounds")
    }

    /// The element at a position that is inside the array.
    pub(super) fn element(&mut self, array: &Array, position: Id) -> Eval<Id> {
        self.step(self.span, |this| match array {
            Array::Stored(stored) => Ok(this.read(*stored, position)),
            Array::Computed(source, field) => this.computed_element(*source, *field, position),
            Array::Unfinished(owner, field) => this.recall(*owner, *field, position),
            Array::Slice { of, start, .. } => {
                let position = this.graph.binary(Binary::Add, position, *start);
                this.element(of, position)
            }
            Array::Choice(condition, a, b) => {
                let of =
                    |array| move |this: &mut Self| this.element(array, position).map(Value::Scalar);
                let value = this.choose(*condition, of(a), of(b))?;
                this.as_scalar(value)
            }
            Array::Buffer(buffer) => this.buffer_element(*buffer, position),
        })
    }

    pub(super) fn read(&mut self, array: Stored, position: Id) -> Id {
        let node = self.graph.intern(self.graph.element_type(array), Node::Read(array, position));
        if !self.graph.is_uniform(position) {
            self.incur(Hazard::Read(node));
        }
        node
    }

    fn buffer_element(&mut self, buffer: usize, position: Id) -> Eval<Id> {
        let Buffer { lane, ref elements, table, .. } = self.buffers[buffer];
        if let Some(position) = self.graph.known_int(position) {
            let element = usize::try_from(position).ok().and_then(|it| elements.get(it).copied());
            return Ok(element.unwrap_or_else(|| self.graph.zero(lane)));
        }
        let table = table.or_else(|| {
            let elements =
                elements.iter().map(|&it| self.graph.constant(it)).collect::<Option<_>>()?;
            self.graph.tables.push(Table { ty: lane, elements });
            Some(Stored::Table(self.graph.tables.len() - 1))
        });
        if let Some(table) = table {
            self.buffers[buffer].table = Some(table);
            return Ok(self.read(table, position));
        }
        if elements.len() > MOST_CHOICES {
            return self.refuse(Reason::TooLarge);
        }
        let mut chosen = self.graph.zero(lane);
        for (n, element) in elements.clone().into_iter().enumerate() {
            let n = self.graph.int(n as i64);
            let is_it = self.graph.compare(Compare::Eq, position, n);
            chosen = self.graph.select(is_it, element, chosen);
        }
        Ok(chosen)
    }
}
