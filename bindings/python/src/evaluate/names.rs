//! The values of a formula's variables, from mappings or from the caller's frame.
#![allow(unsafe_code)]

use pyo3::exceptions::PyKeyError;
use pyo3::ffi::{self, PyObject};
use pyo3::types::{PyDict, PyString};
use pyo3::{intern, prelude::*};
use std::{cell::RefCell, ffi::c_int, rc::Rc};

/// The flag of a function's code.
const OPTIMIZED: c_int = 1;

/// Where a call says that its variables are.
pub struct Namespaces<'a, 'py> {
    pub locals: Option<&'a Bound<'py, PyAny>>,
    pub globals: Option<&'a Bound<'py, PyAny>>,
    /// How many frames above the caller's is the one that stands in for a missing mapping.
    pub depth: usize,
}

pub struct Names {
    names: Vec<Py<PyString>>,
    /// Whether frames are CPython 3.11's. That has no call that reads one variable: asking copies them
    /// all into a dictionary, which takes longer than a small evaluation, and keeps them alive.
    reads_frames: bool,
    latest: RefCell<Option<Rc<Places>>>,
}

/// Where the frames of one code object have each name.
struct Places {
    code: Py<PyAny>,
    places: Vec<Option<Place>>,
    /// If not, it is a module or a class, whose variables are in a mapping.
    is_function: bool,
}

#[derive(Clone, Copy)]
struct Place {
    index: usize,
    is_cell: bool,
}

/// The start of CPython 3.11's `PyFrameObject`.
#[repr(C)]
struct FrameObject {
    head: PyObject,
    back: *mut PyObject,
    frame: *const Frame,
}

/// CPython 3.11's `_PyInterpreterFrame`.
#[repr(C)]
struct Frame {
    function: *mut PyObject,
    globals: *mut PyObject,
    builtins: *mut PyObject,
    locals: *mut PyObject,
    code: *mut PyObject,
    links: [usize; 3],
    stack_top: c_int,
    flags: [u8; 2],
    variables: [*mut PyObject; 0],
}

type Found<'py> = Option<Bound<'py, PyAny>>;

#[inline(always)]
fn item<'py>(
    mapping: Option<&Bound<'py, PyAny>>,
    name: &Bound<'py, PyString>,
) -> PyResult<Found<'py>> {
    let Some(mapping) = mapping else { return Ok(None) };
    if mapping.is_exact_instance_of::<PyDict>() {
        // SAFETY: it is a dictionary, and lends what it finds.
        let found = unsafe { ffi::PyDict_GetItemWithError(mapping.as_ptr(), name.as_ptr()) };
        // SAFETY: as above.
        return match unsafe { Bound::from_borrowed_ptr_or_opt(name.py(), found) } {
            None if PyErr::occurred(name.py()) => Err(PyErr::fetch(name.py())),
            found => Ok(found),
        };
    }
    item_of_any(mapping, name)
}

#[inline(never)]
fn item_of_any<'py>(
    mapping: &Bound<'py, PyAny>,
    name: &Bound<'py, PyString>,
) -> PyResult<Found<'py>> {
    Python::attach(|py| match mapping.get_item(name) {
        Err(error) if error.is_instance_of::<PyKeyError>(py) => Ok(None),
        found => found.map(Some),
    })
}

impl Names {
    pub fn new(py: Python, names: &[String]) -> PyResult<Self> {
        // Python normalises the names in a program.
        let intern = |name: &String| {
            let normal = match name.is_ascii() {
                true => name.clone(),
                false => py
                    .import("unicodedata")?
                    .call_method1("normalize", ("NFKC", name))?
                    .extract()?,
            };
            Ok(PyString::intern(py, &normal).unbind())
        };
        let names = names.iter().map(intern).collect::<PyResult<_>>()?;
        Ok(Self { names, reads_frames: py.version_info() < (3, 12), latest: RefCell::default() })
    }

    /// Gives `take` the value of each name in turn.
    #[inline(always)]
    pub fn look_up<'py>(
        &self,
        py: Python<'py>,
        given: &Namespaces<'_, 'py>,
        mut take: impl FnMut(Bound<'py, PyAny>) -> PyResult<()>,
    ) -> PyResult<()> {
        let caller = Caller::new(py, self, given)?;
        let locals = given.locals.or(caller.locals.as_ref());
        let globals = given.globals.or(caller.globals.as_ref());
        for (position, name) in self.names.iter().enumerate() {
            let name = name.bind(py);
            let local = match &caller.variables {
                // SAFETY: the caller's frame is running, and the place is one of its code's.
                Variables::InFrame(frame, known) if known.places[position].is_some() => unsafe {
                    known.places[position].and_then(|place| read(py, *frame, place))
                },
                Variables::OfFunction(_, known) if known.places[position].is_none() => None,
                _ => item(locals, name)?,
            };
            let mut found = if local.is_some() { local } else { item(globals, name)? };
            if let (None, Variables::OfFunction(frame, _)) = (&found, &caller.variables) {
                // A debugger, say, may have added it.
                found = item(Some(&frame.getattr("f_locals")?), name)?;
            }
            take(found.ok_or_else(|| PyKeyError::new_err(name.clone().unbind()))?)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn places(&self, code: Borrowed<PyAny>) -> PyResult<Rc<Places>> {
        if let Some(latest) = &*self.latest.borrow()
            && latest.code.as_ptr() == code.as_ptr()
        {
            return Ok(latest.clone());
        }
        Python::attach(|_| self.find_places(&code))
    }

    /// A frame has its code's local variables, then the cells that are not among them, then the free ones.
    #[inline(never)]
    fn find_places(&self, code: &Bound<PyAny>) -> PyResult<Rc<Places>> {
        let list = |name| code.getattr(name)?.extract::<Vec<Bound<PyAny>>>();
        let (plain, cells, free) =
            (list("co_varnames")?, list("co_cellvars")?, list("co_freevars")?);
        // The names of code objects are interned.
        let has =
            |list: &[Bound<PyAny>], name: *mut PyObject| list.iter().any(|it| it.as_ptr() == name);
        let all =
            || plain.iter().chain(cells.iter().filter(|it| !has(&plain, it.as_ptr()))).chain(&free);
        let place = |name: &Py<PyString>| {
            let index = all().position(|it| it.is(name))?;
            Some(Place { index, is_cell: has(&cells, name.as_ptr()) || has(&free, name.as_ptr()) })
        };
        let is_function = code.getattr("co_flags")?.extract::<c_int>()? & OPTIMIZED != 0;
        let places = self.names.iter().map(place).collect();
        let places = Rc::new(Places { code: code.clone().unbind(), places, is_function });
        self.latest.replace(Some(places.clone()));
        Ok(places)
    }
}

/// What is needed of the caller's frame. A call from C may have none.
#[derive(Default)]
struct Caller<'py> {
    variables: Variables<'py>,
    locals: Found<'py>,
    globals: Found<'py>,
}

#[derive(Default)]
enum Variables<'py> {
    #[default]
    InMapping,
    InFrame(*const Frame, Rc<Places>),
    /// Its frame's mapping is slow to make and to miss in, so it is asked only for the code's own.
    OfFunction(Bound<'py, PyAny>, Rc<Places>),
}

impl<'py> Caller<'py> {
    #[inline(always)]
    fn new(py: Python<'py>, names: &Names, given: &Namespaces) -> PyResult<Self> {
        if given.depth > 0 || (given.locals.is_none() && !names.reads_frames) {
            return Self::by_attributes(py, names, given);
        }
        // SAFETY: each pointer is null or lent by the running frame, whose layout is 3.11's.
        unsafe {
            let lent = |object| Bound::from_borrowed_ptr_or_opt(py, object);
            if given.locals.is_some() {
                return Ok(Self { globals: lent(ffi::PyEval_GetGlobals()), ..Self::default() });
            }
            let object = ffi::PyEval_GetFrame().cast::<FrameObject>();
            if object.is_null() {
                return Ok(Self::default());
            }
            let frame = (*object).frame;
            let places = names.places(Borrowed::from_ptr(py, (*frame).code))?;
            Ok(Self {
                variables: Variables::InFrame(frame, places),
                locals: lent((*frame).locals),
                globals: lent((*frame).globals),
            })
        }
    }

    #[inline(never)]
    fn by_attributes(py: Python<'py>, names: &Names, given: &Namespaces) -> PyResult<Self> {
        // SAFETY: the frame is lent, if there is one.
        let mut frame =
            unsafe { Bound::from_borrowed_ptr_or_opt(py, ffi::PyEval_GetFrame().cast()) };
        for _ in 0..given.depth {
            let Some(inner) = frame else { break };
            frame = Some(inner.getattr("f_back")?).filter(|it| !it.is_none());
        }
        let Some(frame) = frame else { return Ok(Self::default()) };
        let globals = Some(frame.getattr(intern!(py, "f_globals"))?);
        if given.locals.is_some() {
            return Ok(Self { globals, ..Self::default() });
        }
        // SAFETY: it is a frame, and gives a new reference to its code.
        let code = unsafe {
            Bound::from_owned_ptr(py, ffi::PyFrame_GetCode(frame.as_ptr().cast()).cast())
        };
        let known = names.places(code.as_borrowed())?;
        let needs_locals = !known.is_function || known.places.iter().any(Option::is_some);
        let locals = needs_locals.then(|| frame.getattr(intern!(py, "f_locals"))).transpose()?;
        let variables = if known.is_function {
            Variables::OfFunction(frame, known)
        } else {
            Variables::InMapping
        };
        Ok(Self { variables, locals, globals })
    }
}

/// # Safety
/// The frame is running, and has this place.
#[inline(always)]
unsafe fn read<'py>(py: Python<'py>, frame: *const Frame, place: Place) -> Found<'py> {
    // SAFETY: the caller's promise. A cell's content follows its header, and either may be null.
    unsafe {
        let mut object =
            (&raw const (*frame).variables).cast::<*mut PyObject>().add(place.index).read();
        if place.is_cell && !object.is_null() {
            object = object.add(1).cast::<*mut PyObject>().read();
        }
        Bound::from_borrowed_ptr_or_opt(py, object)
    }
}
