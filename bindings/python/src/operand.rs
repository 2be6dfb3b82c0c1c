//! Python's objects as numbers and arrays.
#![allow(unsafe_code)]

use crate::{error, numpy::Array, support};
use kikori::{Scalar, Type};
use kikori_formula::{Dtype, Kind, Number};
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyTypeError;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt};
use pyo3::{IntoPyObjectExt, ffi, prelude::*};

pub enum Operand<'py> {
    Number(Number),
    Array(Array<'py>),
}

impl<'py> Operand<'py> {
    /// What `numpy.asarray` would make of an object, but that Python's numbers stay so.
    #[inline(always)]
    pub fn of(object: Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(float) = object.cast_exact::<PyFloat>() {
            return Ok(Operand::Number(Number::Float(float.value())));
        }
        if object.is_exact_instance_of::<PyInt>() {
            return integer(&object).map(Operand::Number);
        }
        Array::of(object).map_or_else(Self::of_other, |array| Ok(Operand::Array(array)))
    }

    #[cold]
    fn of_other(object: Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(truth) = object.cast_exact::<PyBool>() {
            Ok(Operand::Number(Number::Bool(truth.is_true())))
        } else if let Ok(complex) = object.cast_exact::<PyComplex>() {
            Ok(Operand::Number(Number::Complex(complex.real(), complex.imag())))
        } else {
            array_from(object.py(), "as_array", (object,)).map(Operand::Array)
        }
    }

    /// The kernel's type that is nearest to its own.
    #[inline]
    pub fn lane(&self) -> Type {
        match self {
            Operand::Number(Number::Bool(_)) => Type::Bool,
            Operand::Number(Number::Integer(_)) => Type::I64,
            Operand::Number(_) => Type::F64,
            Operand::Array(array) if array.dtype == Dtype::F16 => Type::F32,
            Operand::Array(array) => array.dtype.stored(),
        }
    }

    /// As a scalar of a type. Floats are rounded, but nothing else is lost.
    #[inline]
    pub fn scalar(&self, ty: Type, describe: &dyn Fn() -> String) -> PyResult<Scalar> {
        let wrong = |found| {
            PyTypeError::new_err(format!(
                "{} must be a scalar of type {}, not {found}",
                describe(),
                Dtype::of(ty)
            ))
        };
        match *self {
            Operand::Array(ref array) if array.view().shape.is_empty() => {
                Self::of(array.object.call_method0("item")?)?.scalar(ty, describe)
            }
            Operand::Array(_) => Err(wrong("an array")),
            Operand::Number(Number::Complex(..)) => Err(wrong("a complex number")),
            Operand::Number(number) if ty.is_float() => Ok(Scalar::from_f64(ty, number.parts().0)),
            Operand::Number(number) => {
                let integer = number.integer().ok_or_else(|| wrong("a float"))?;
                number.check(Dtype::of(ty)).map_err(error::of_formula)?;
                Ok(Scalar::from_i128(ty, integer))
            }
        }
    }
}

#[inline]
fn integer(object: &Bound<PyAny>) -> PyResult<Number> {
    let mut overflow = 0;
    // SAFETY: the object is an `int`, so this cannot fail.
    let small = unsafe { ffi::PyLong_AsLongLongAndOverflow(object.as_ptr(), &mut overflow) };
    if overflow == 0 {
        return Ok(Number::Integer(small.into()));
    }
    object.extract().map(Number::Integer).or_else(|_| object.extract().map(Number::Huge))
}

/// The array that a function of the Python half gives.
#[cold]
pub fn array_from<'py>(
    py: Python<'py>,
    function: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Array<'py>> {
    Array::of(support(py, function)?.call1(arguments)?).map_err(|array| {
        let dtype = array.getattr("dtype").map_or(String::new(), |dtype| dtype.to_string());
        PyTypeError::new_err(format!("arrays of type {dtype} are not supported"))
    })
}

/// An object as a contiguous array of a type. It is copied only if it is not one.
#[inline]
pub fn vector<'py>(
    object: &Bound<'py, PyAny>,
    ty: Type,
    describe: &dyn Fn() -> String,
) -> PyResult<Array<'py>> {
    match Array::of(object.clone()) {
        Ok(array)
            if array.flat().is_some_and(|it| it.ty == ty) && !array.view().shape.is_empty() =>
        {
            Ok(array)
        }
        _ => array_from(object.py(), "as_vector", (object, Dtype::of(ty).name(), describe())),
    }
}

pub fn of_scalar(py: Python<'_>, scalar: Scalar) -> PyResult<Bound<'_, PyAny>> {
    match Dtype::of(scalar.ty()).kind() {
        Kind::Bool => (scalar.bits() != 0).into_bound_py_any(py),
        Kind::Unsigned => scalar.bits().into_bound_py_any(py),
        Kind::Signed => scalar.to_i64().into_bound_py_any(py),
        Kind::Float | Kind::Complex => scalar.to_f64().into_bound_py_any(py),
    }
}
