//! From the host's values to the machine's, checked against their types.

use super::{Value, check_depth, fitted, mismatch};
use crate::{SharedArray, Vm, error::Result, types};
use kikori_core::{Type, builtin};
use kikori_diagnostic::deeper;
use kikori_kernel::{Array, Slice};

/// What becomes of a borrowed array.
pub(super) type Borrowing = fn(Slice) -> Result<SharedArray>;

pub(super) fn copied(elements: Slice) -> Result<SharedArray> {
    Ok(Array::copy_of(elements)?.into())
}

impl Vm {
    /// Pushes a value. A type variable stands for any type.
    pub(super) fn write(
        &mut self,
        value: &Value,
        ty: &Type,
        borrowing: Borrowing,
        depth: usize,
    ) -> Result<()> {
        let inner = types::unwrapped(self.program(), ty);
        let is = |tycon| inner.head().is_none_or(|head| head == tycon);
        let argument = |tycon| types::argument_of(tycon, &inner).unwrap_or(&inner);
        let holds = |ty: &Type, lane| ty.head().is_none() || ty.lane() == Some(lane);
        let is_array = |lane| is(builtin::ARRAY) && holds(argument(builtin::ARRAY), lane);
        let is_string = argument(builtin::LIST).head().is_none_or(|head| head == builtin::CHAR);
        let (constructor, fields) = match value {
            Value::Scalar(scalar) if holds(&inner, scalar.ty()) => {
                return self.machine.push_scalar(*scalar);
            }
            Value::Number(number)
                if inner.head() == Some(builtin::INTEGER) && number.ty().is_integer() =>
            {
                return self.machine.push_integer(number.to_i128().into());
            }
            Value::Number(number) => {
                let lane = if inner.head().is_none() { Some(number.ty()) } else { inner.lane() };
                let scalar = lane.and_then(|lane| fitted(*number, lane));
                let scalar = scalar.ok_or_else(|| mismatch(self.describe(ty), value.describe()))?;
                return self.machine.push_scalar(scalar);
            }
            Value::Integer(integer) if is(builtin::INTEGER) => {
                return self.machine.push_integer(integer.clone());
            }
            Value::String(text) if is(builtin::LIST) && is_string => {
                return self.machine.push_text(text);
            }
            Value::Array(array) if is_array(array.ty()) => return self.write_array(array.clone()),
            Value::Slice(slice) if is_array(slice.ty()) => {
                return self.write_array(borrowing(*slice)?);
            }
            Value::Handle(handle) => return self.push_handle(*handle).map(drop),
            Value::List(elements) if is(builtin::LIST) => {
                let (ty, depth) = (argument(builtin::LIST), check_depth(depth)?);
                for element in elements {
                    deeper(|| self.write(element, ty, borrowing, depth))?;
                }
                return self.machine.construct_list(elements.len());
            }
            Value::Tuple(parts) if parts.is_empty() && is(builtin::tuple(0)) => {
                return self.machine.construct(0, 0);
            }
            Value::Tuple(parts) if parts.len() <= builtin::LARGEST_TUPLE => {
                (builtin::make_tuple(parts.len()), parts)
            }
            Value::Constructor(constructor, fields) => (*constructor, fields),
            _ => return Err(mismatch(self.describe(ty), value.describe())),
        };
        let declared = self.program().constructors.get(constructor.0 as usize);
        let Some(tag) =
            declared.filter(|it| is(it.tycon) && it.fields.len() == fields.len()).map(|it| it.tag)
        else {
            return Err(mismatch(self.describe(ty), value.describe()));
        };
        let depth = check_depth(depth)?;
        for (field, ty) in fields.iter().zip(types::fields(self.program(), constructor, &inner)) {
            deeper(|| self.write(field, &ty, borrowing, depth))?;
        }
        self.machine.construct(tag, fields.len())
    }

    fn write_array(&mut self, array: SharedArray) -> Result<()> {
        if !array.is_lent() {
            self.machine.expect_external(array.as_slice().bytes().len())?;
        }
        self.machine.push_array(array)
    }
}
