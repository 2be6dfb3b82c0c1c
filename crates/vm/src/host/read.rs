//! From the machine's values to the host's, as their types direct.

use super::{Value, check_depth};
use crate::{ErrorKind, Vm, error::Result, machine::Operand, types};
use kikori_core::{Shape, Type, builtin};
use kikori_diagnostic::deeper;

impl Vm {
    /// Evaluates and reads an operand whole, and leaves anything in its place.
    pub(super) fn read(&mut self, at: Operand, ty: &Type, depth: usize) -> Result<Value<'static>> {
        let (ty, depth) = (types::unwrapped(self.program(), ty), check_depth(depth)?);
        let read = |vm: &mut Self, part, ty: &Type| deeper(|| vm.read(part, ty, depth));
        let head = self.machine.height();
        self.burn_fuel()?;
        match types::argument_of(builtin::LIST, &ty) {
            None => self.read_outermost(at, &ty, read),
            Some(&Type::Con(builtin::CHAR)) => {
                let mut text = String::new();
                while let Some(character) = self.next_character(at)? {
                    text.push(character);
                    self.machine.check_size(text.len())?;
                }
                Ok(Value::String(text))
            }
            Some(element) => {
                let mut elements = Vec::new();
                while self.next_element(at)? {
                    elements.push(read(self, head, element)?);
                    self.machine.truncate(head);
                    self.machine.check_size(size_of_val(&elements[..]))?;
                }
                Ok(Value::List(elements))
            }
        }
    }

    /// Evaluates an operand, and leaves the fields of its constructor to `read_field`.
    pub(super) fn read_outermost(
        &mut self,
        at: Operand,
        ty: &Type,
        read_field: impl Fn(&mut Self, Operand, &Type) -> Result<Value<'static>>,
    ) -> Result<Value<'static>> {
        self.force(at)?;
        if let Some(lane) = ty.lane() {
            return Ok(Value::Scalar(self.machine.scalar(at, lane)?));
        }
        let tycon = match ty.head() {
            Some(builtin::INTEGER) => {
                return Ok(Value::Integer(self.machine.integer(at)?.into_owned()));
            }
            Some(builtin::ARRAY) if self.machine.array(at).is_ok() => {
                return Ok(Value::Array(self.machine.array(at)?.export()?));
            }
            tycon => tycon,
        };
        let program = self.program().clone();
        let Some(Shape::Data(constructors)) = tycon.map(|tycon| &program[tycon].shape) else {
            return Ok(Value::Handle(self.new_handle(at, ty.clone())));
        };
        let first = self.machine.height();
        let tag = self.machine.push_fields(at)?;
        let constructor = *constructors.get(tag as usize).ok_or(ErrorKind::IllTyped)?;
        let field_types = types::fields(&program, constructor, ty);
        if first + field_types.len() != self.machine.height() {
            return Err(ErrorKind::IllTyped.into());
        }
        let fields = (first..).zip(&field_types).map(|(field, ty)| read_field(self, field, ty));
        let fields = fields.collect::<Result<_>>()?;
        self.machine.truncate(first);
        Ok(match tycon.and_then(builtin::tuple_size) {
            Some(_) => Value::Tuple(fields),
            None => Value::Constructor(constructor, fields),
        })
    }
}
