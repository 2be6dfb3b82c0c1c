//! Between C's values and the VM's, for native procedures.

use crate::{
    error::{Cause, Result},
    pointer,
    value::{Characters, Constructor, Items, Storage, Value},
};
use kikori::{Array, vm};
use kikori_diagnostic::deeper;

/// The VM's own limit. It also ends a value that contains itself.
const DEEPEST: usize = 2_000;

/// A value as C sees it. A number or a handle needs no storage.
pub(crate) fn to_c(value: vm::Value, scope: &vm::Scope, storage: &mut Storage) -> Result<Value> {
    let mut items = |parts: Vec<vm::Value>| -> Result<Items> {
        let count = parts.len();
        let parts = parts.into_iter().map(|part| deeper(|| to_c(part, scope, storage)));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        Ok(Items { items: if count == 0 { std::ptr::null() } else { storage.items(parts) }, count })
    };
    Ok(match value {
        vm::Value::Scalar(scalar) | vm::Value::Number(scalar) => scalar.into(),
        vm::Value::Handle(handle) => Value::Handle(handle.to_bits()),
        vm::Value::Integer(integer) => (i64::try_from(&integer).map(Value::Integer))
            .or(u64::try_from(&integer).map(Value::Natural))
            .map_err(|_| Cause::HugeInteger)?,
        vm::Value::String(text) => {
            Value::Text(Characters { data: storage.text(&text), length: text.len() })
        }
        vm::Value::Slice(slice) => slice.into(),
        vm::Value::Array(array) => {
            let value = array.as_slice().into();
            storage.keep(array);
            value
        }
        vm::Value::Tuple(parts) => Value::Tuple(items(parts)?),
        vm::Value::List(parts) => Value::List(items(parts)?),
        vm::Value::Constructor(constructor, fields) => {
            let Items { items, count } = items(fields)?;
            let name = storage.text(&scope.program()[constructor].name);
            Value::Data(Constructor { name, items, count })
        }
    })
}

/// A copy of C's value, for the VM.
///
/// # Safety
/// The pointers in it keep the contract.
pub(crate) unsafe fn from_c(
    value: &Value,
    scope: &vm::Scope,
    depth: usize,
) -> Result<vm::Value<'static>> {
    if depth == DEEPEST {
        return Err(Cause::TooDeep(DEEPEST));
    }
    // SAFETY: the caller's promise.
    let parts = |items, count| unsafe {
        let parts = pointer::slice(items, count, "items")?.iter();
        parts.map(|part| deeper(|| from_c(part, scope, depth + 1))).collect::<Result<Vec<_>>>()
    };
    Ok(match *value {
        Value::Boolean(it) => vm::Value::Number(it.into()),
        Value::Integer(it) => vm::Value::Number(it.into()),
        Value::Natural(it) => vm::Value::Number(it.into()),
        Value::Real(it) => vm::Value::Number(it.into()),
        Value::Handle(bits) => vm::Handle::from_bits(bits).into(),
        // SAFETY: the caller's promise.
        Value::Array(array) => vm::Value::Array(Array::copy_of(unsafe { array.slice() }?)?.into()),
        Value::Text(Characters { data, length }) => {
            // SAFETY: the caller's promise.
            let bytes = unsafe { pointer::slice(data.cast(), length, "text") }?;
            vm::Value::String(str::from_utf8(bytes).map_err(|_| Cause::NotText("text"))?.into())
        }
        Value::Tuple(Items { items, count }) => vm::Value::Tuple(parts(items, count)?),
        Value::List(Items { items, count }) => vm::Value::List(parts(items, count)?),
        Value::Data(Constructor { name, items, count }) => {
            // SAFETY: the caller's promise.
            let name = unsafe { pointer::text(name, "name") }?;
            let unknown = || Cause::UnknownConstructor(name.into());
            vm::Value::Constructor(
                scope.constructor(name).ok_or_else(unknown)?,
                parts(items, count)?,
            )
        }
        Value::Buffer(_) => return Err(Cause::StrayBuffer),
    })
}
