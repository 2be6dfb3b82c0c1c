//! Arrays, through the structures and the table of functions that NumPy 2 promises to keep.
#![allow(unsafe_code)]

use kikori_formula::{Dtype, View};
use pyo3::exceptions::PyImportError;
use pyo3::ffi::{self, PyObject, PyTypeObject};
use pyo3::prelude::*;
use std::ffi::{c_int, c_uint, c_void};
use std::{ptr, slice, sync::OnceLock};

const ABI_VERSION: c_uint = 0x0200_0000;
const C_CONTIGUOUS: c_int = 0x1;
const WRITEABLE: c_int = 0x400;
const SWAPPED: u8 = if cfg!(target_endian = "little") { b'>' } else { b'<' };

#[repr(C)]
struct ArrayObject {
    head: PyObject,
    data: *mut u8,
    dimensions: c_int,
    shape: *const usize,
    strides: *const isize,
    base: *mut PyObject,
    descriptor: *const Descriptor,
    flags: c_int,
}

#[repr(C)]
struct Descriptor {
    head: PyObject,
    scalar_type: *mut PyTypeObject,
    kind: u8,
    code: u8,
    byte_order: u8,
    flags: u8,
    number: c_int,
}

type NewFromDescr = unsafe extern "C" fn(
    *mut PyTypeObject,
    *mut PyObject,
    c_int,
    *const usize,
    *const isize,
    *mut c_void,
    c_int,
    *mut PyObject,
) -> *mut PyObject;

struct Api {
    ndarray: Py<PyAny>,
    new: NewFromDescr,
    /// In the order of [`Dtype::ALL`], with the addresses of their scalars' types.
    descriptors: Vec<(Py<PyAny>, usize)>,
    /// By NumPy's number.
    dtypes: [Option<Dtype>; 24],
}

static API: OnceLock<Api> = OnceLock::new();

#[inline]
fn api() -> &'static Api {
    API.get().expect("it is set on import")
}

pub fn initialise(py: Python) -> PyResult<()> {
    let numpy = py.import("numpy")?;
    let capsule = py.import("numpy._core._multiarray_umath")?.getattr("_ARRAY_API")?;
    // SAFETY: the capsule holds NumPy's table, whose first entry gives its version.
    let new = unsafe {
        let table =
            ffi::PyCapsule_GetPointer(capsule.as_ptr(), ptr::null()).cast::<*const c_void>();
        if table.is_null() || table.cast::<extern "C" fn() -> c_uint>().read()() != ABI_VERSION {
            return Err(PyImportError::new_err("kikori needs NumPy 2"));
        }
        table.add(94).cast::<NewFromDescr>().read()
    };
    let (mut descriptors, mut dtypes) = (Vec::new(), [None; 24]);
    for dtype in Dtype::ALL {
        let descriptor = numpy.call_method1("dtype", (dtype.name(),))?;
        let scalar_type = descriptor.getattr("type")?.as_ptr().addr();
        descriptors.push((descriptor.unbind(), scalar_type));
    }
    // Several of C's types have one size, and so one name.
    for code in "?bBhHiIlLqQefdFD".chars() {
        let descriptor = numpy.call_method1("dtype", (code,))?;
        let name: String = descriptor.getattr("name")?.extract()?;
        let number: usize = descriptor.getattr("num")?.extract()?;
        dtypes[number] = Dtype::ALL.into_iter().find(|dtype| dtype.name() == name);
    }
    let ndarray = numpy.getattr("ndarray")?.unbind();
    API.get_or_init(|| Api { ndarray, new, descriptors, dtypes });
    Ok(())
}

/// An array or a scalar of NumPy's, of a supported type in this machine's byte order.
#[derive(Clone)]
pub struct Array<'py> {
    pub object: Bound<'py, PyAny>,
    pub dtype: Dtype,
    is_scalar: bool,
}

impl<'py> Array<'py> {
    /// Gives the object back if it is anything else.
    #[inline(always)]
    pub fn of(object: Bound<'py, PyAny>) -> Result<Self, Bound<'py, PyAny>> {
        Self::of_exact(object).or_else(Self::of_other)
    }

    /// As [`Array::of`], for `ndarray` itself alone.
    #[inline(always)]
    pub fn of_exact(object: Bound<'py, PyAny>) -> Result<Self, Bound<'py, PyAny>> {
        let is_array = object.get_type_ptr().cast() == api().ndarray.as_ptr();
        // SAFETY: it is an array.
        if is_array { unsafe { Self::of_array(object) } } else { Err(object) }
    }

    fn of_other(object: Bound<'py, PyAny>) -> Result<Self, Bound<'py, PyAny>> {
        let (api, ty) = (api(), object.get_type_ptr());
        match api.descriptors.iter().position(|it| it.1 == ty.addr()) {
            Some(position) => Ok(Self { object, dtype: Dtype::ALL[position], is_scalar: true }),
            // SAFETY: both are types, and an instance of a subclass is an array.
            None => unsafe {
                let is_array = ffi::PyType_IsSubtype(ty, api.ndarray.as_ptr().cast()) != 0;
                if is_array { Self::of_array(object) } else { Err(object) }
            },
        }
    }

    /// # Safety
    /// The object is an array.
    #[inline(always)]
    unsafe fn of_array(object: Bound<'py, PyAny>) -> Result<Self, Bound<'py, PyAny>> {
        // SAFETY: the caller's promise; and each array has a descriptor.
        let descriptor = unsafe { &*(*object.as_ptr().cast::<ArrayObject>()).descriptor };
        match api().dtypes.get(descriptor.number as usize) {
            Some(&Some(dtype)) if descriptor.byte_order != SWAPPED => {
                Ok(Self { object, dtype, is_scalar: false })
            }
            _ => Err(object),
        }
    }

    /// An array that is not yet filled. Its strides, in bytes, leave no gaps; with none it has C's order.
    #[inline]
    pub fn new(
        py: Python<'py>,
        dtype: Dtype,
        shape: &[usize],
        strides: Option<&[isize]>,
    ) -> PyResult<Self> {
        let api = api();
        let descriptor = api.descriptors[dtype as usize].0.bind(py).clone();
        assert!(strides.is_none_or(|strides| strides.len() == shape.len()));
        // SAFETY: NumPy takes the descriptor's reference, and gives a new one or sets an exception.
        let object = unsafe {
            let array = (api.new)(
                api.ndarray.as_ptr().cast(),
                descriptor.into_ptr(),
                shape.len() as c_int,
                shape.as_ptr(),
                strides.map_or(ptr::null(), <[isize]>::as_ptr),
                ptr::null_mut(),
                0,
                ptr::null_mut(),
            );
            Bound::from_owned_ptr_or_err(py, array)?
        };
        Ok(Self { object, dtype, is_scalar: false })
    }

    /// A new array with these elements.
    pub fn copy_of(py: Python<'py>, elements: kikori::Slice, shape: &[usize]) -> PyResult<Self> {
        assert_eq!(elements.len(), shape.iter().product::<usize>());
        let (array, bytes) =
            (Self::new(py, Dtype::of(elements.ty()), shape, None)?, elements.bytes());
        // SAFETY: the array is new, and has this many bytes.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), array.data(), bytes.len()) };
        Ok(array)
    }

    #[inline(always)]
    fn raw(&self) -> Option<&ArrayObject> {
        // SAFETY: what is no scalar is an array.
        (!self.is_scalar).then(|| unsafe { &*self.object.as_ptr().cast::<ArrayObject>() })
    }

    /// The address of the element whose indices are 0.
    #[inline(always)]
    pub fn data(&self) -> *mut u8 {
        // A scalar's value follows its header.
        self.raw().map_or(self.object.as_ptr().wrapping_add(1).cast(), |raw| raw.data)
    }

    /// It must be dropped before any Python code runs, which could reshape the array.
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let (shape, strides) = match self.raw() {
            // SAFETY: an array has a length and a stride for each dimension.
            Some(&ArrayObject { dimensions: count @ 1.., shape, strides, .. }) => unsafe {
                (
                    slice::from_raw_parts(shape, count as usize),
                    slice::from_raw_parts(strides, count as usize),
                )
            },
            _ => (&[][..], &[][..]),
        };
        View { dtype: self.dtype, shape, strides }
    }

    #[inline]
    pub fn is_writable(&self) -> bool {
        self.raw().is_some_and(|raw| raw.flags & WRITEABLE != 0)
    }

    /// All its elements, if they lie in C's order with no gaps, and have a kernel's type.
    #[inline]
    pub fn flat(&self) -> Option<kikori::runtime::RawArray> {
        self.raw().filter(|raw| raw.flags & C_CONTIGUOUS != 0)?;
        let len = self.view().shape.iter().product();
        Some(kikori::runtime::RawArray { ty: self.dtype.as_lane()?, start: self.data(), len })
    }
}
