//! The three functions as the interpreter calls them. They read their own arguments, since a
//! general wrapper would take as long as all the rest of a small evaluation.
#![allow(unsafe_code)]

use super::{Entry, Namespaces, Request, evaluate, latest};
use kikori_formula::{Casting, Order};
use pyo3::exceptions::{PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::ffi::{self, PyObject};
use pyo3::panic::PanicException;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ffi::CStr, ptr, sync::OnceLock};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keyword {
    Text,
    Locals,
    Globals,
    Out,
    Order,
    Casting,
    Sanitize,
    FrameDepth,
    DisableCache,
}

/// Their names, then those of numexpr's options that make no difference here.
const KEYWORDS: [&str; 11] = [
    "ex",
    "local_dict",
    "global_dict",
    "out",
    "order",
    "casting",
    "sanitize",
    "_frame_depth",
    "disable_cache",
    "optimization",
    "truediv",
];

static INTERNED: OnceLock<[Py<PyString>; KEYWORDS.len()]> = OnceLock::new();

type Outcome<'py> = PyResult<Bound<'py, PyAny>>;

struct Arguments<'a, 'py> {
    py: Python<'py>,
    given: [Option<Borrowed<'a, 'py, PyAny>>; KEYWORDS.len()],
}

impl<'py> Arguments<'_, 'py> {
    #[inline(always)]
    fn get(&self, keyword: Keyword) -> Option<&Bound<'py, PyAny>> {
        self.given[keyword as usize].as_deref().filter(|it| !it.is_none())
    }

    /// `caller` is the `_frame_depth` by which numexpr's function means its caller.
    #[inline(always)]
    fn namespaces(&self, caller: usize) -> PyResult<Namespaces<'_, 'py>> {
        let depth = self.get(Keyword::FrameDepth).map_or(Ok(caller), |it| it.extract::<usize>())?;
        let (locals, globals) = (self.get(Keyword::Locals), self.get(Keyword::Globals));
        Ok(Namespaces { locals, globals, depth: depth.saturating_sub(caller) })
    }

    #[inline(always)]
    fn request(&self, casting: Casting, runs: bool) -> PyResult<Request<'_, 'py>> {
        const ORDERS: [(&str, Order); 4] =
            [("K", Order::Keep), ("C", Order::C), ("F", Order::Fortran), ("A", Order::Any)];
        const CASTINGS: [(&str, Casting); 5] = [
            ("no", Casting::No),
            ("equiv", Casting::No),
            ("safe", Casting::Safe),
            ("same_kind", Casting::SameKind),
            ("unsafe", Casting::Unsafe),
        ];
        Ok(Request {
            out: self.get(Keyword::Out),
            order: self
                .get(Keyword::Order)
                .map_or(Ok(Order::Keep), |it| choose("order", it, &ORDERS))?,
            casting: self
                .get(Keyword::Casting)
                .map_or(Ok(casting), |it| choose("casting", it, &CASTINGS))?,
            runs,
        })
    }

    #[inline(always)]
    fn evaluate(&self, caller: usize, casting: Casting, runs: bool) -> Outcome<'py> {
        let text = self.given[Keyword::Text as usize].as_deref();
        let text = text.ok_or_else(|| PyTypeError::new_err("the expression is missing"))?;
        let namespaces = &self.namespaces(caller)?;
        let request = &self.request(casting, runs)?;
        if self.get(Keyword::DisableCache).map_or(Ok(false), |it| it.is_truthy())? {
            return Python::attach(|_| apart(self.py, &*Entry::new(text)?, namespaces, request));
        }
        let result = evaluate(self.py, &*Entry::cached(text)?, namespaces, request)?;
        latest::remember(text, request)?;
        Ok(result)
    }

    fn validate(&self) -> Outcome<'py> {
        Python::attach(|_| match self.evaluate(2, Casting::Safe, false) {
            Ok(_) => Ok(self.py.None().into_bound(self.py)),
            Err(error) if error.is_instance_of::<PyException>(self.py) => {
                Ok(error.into_value(self.py).into_bound(self.py).into_any())
            }
            Err(error) => Err(error),
        })
    }

    fn re_evaluate(&self) -> Outcome<'py> {
        let missing =
            || PyRuntimeError::new_err("this thread has not called `evaluate` or `validate`");
        let (text, out, order, casting) = latest::recall(self.py).ok_or_else(missing)?;
        let request = Request { out: out.as_ref(), order, casting, runs: true };
        apart(self.py, &*Entry::cached(&text)?, &self.namespaces(2)?, &request)
    }
}

/// One copy of [`evaluate`] for its less urgent uses.
#[inline(never)]
fn apart<'py>(
    py: Python<'py>,
    entry: &Entry,
    namespaces: &Namespaces<'_, 'py>,
    request: &Request<'_, 'py>,
) -> Outcome<'py> {
    evaluate(py, entry, namespaces, request)
}

fn choose<T: Copy>(what: &str, given: &Bound<PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    let text = given.cast::<PyString>()?.to_str()?;
    choices.iter().find(|it| it.0.eq_ignore_ascii_case(text)).map(|it| it.1).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|it| it.0)).join(", ");
        PyValueError::new_err(format!("`{what}` must be one of {names}, not {text:?}"))
    })
}

#[inline(always)]
fn position_of(keyword: Borrowed<PyAny>) -> PyResult<usize> {
    let interned = INTERNED.get().expect("it is set on import");
    let by_text = || interned.iter().position(|it| keyword.eq(it).unwrap_or(false));
    let found = interned.iter().position(|it| it.as_ptr() == keyword.as_ptr()).or_else(by_text);
    found.ok_or_else(|| PyTypeError::new_err(format!("unexpected keyword argument '{}'", *keyword)))
}

/// Reads the arguments of a vectorcall, of which `positional` may come without their names.
///
/// # Safety
/// The thread is attached, and the pointers are as the interpreter gives them.
#[inline(always)]
unsafe fn enter(
    (values, count, keywords): (*const *mut PyObject, isize, *mut PyObject),
    positional: &[Keyword],
    body: impl for<'py> FnOnce(&Arguments<'_, 'py>) -> Outcome<'py>,
) -> *mut PyObject {
    // SAFETY: the caller's promise.
    let py = unsafe { Python::assume_attached() };
    let value = |position: usize| {
        // SAFETY: the caller's promise, for the positions below.
        Some(unsafe { Borrowed::from_ptr(py, values.add(position).read()) })
    };
    let run = || {
        let mut arguments = Arguments { py, given: [None; KEYWORDS.len()] };
        let (count, given) = (count as usize, &mut arguments.given);
        let too_many =
            || PyTypeError::new_err(format!("at most {} arguments are taken", positional.len()));
        for (position, &keyword) in positional.get(..count).ok_or_else(too_many)?.iter().enumerate()
        {
            given[keyword as usize] = value(position);
        }
        // SAFETY: the keywords are a tuple, if there are any.
        if let Some(keywords) = unsafe { Borrowed::from_ptr_or_opt(py, keywords) } {
            // SAFETY: as above.
            let keywords = unsafe { keywords.cast_unchecked::<PyTuple>() };
            for (position, keyword) in (count..).zip(keywords.iter_borrowed()) {
                if std::mem::replace(&mut given[position_of(keyword)?], value(position)).is_some() {
                    return Err(PyTypeError::new_err(format!(
                        "argument '{}' is given twice",
                        *keyword
                    )));
                }
            }
        }
        body(&arguments).map(Bound::into_ptr)
    };
    let outcome = catch_unwind(AssertUnwindSafe(run));
    outcome.unwrap_or_else(|_| Err(PanicException::new_err("kikori failed inside"))).unwrap_or_else(
        |error| {
            Python::attach(|py| error.restore(py));
            ptr::null_mut()
        },
    )
}

macro_rules! doors {
    ($($name:literal [$($keyword:ident)*] $documentation:literal => $body:expr;)*) => {[$({
        unsafe extern "C" fn door(_: *mut PyObject, values: *const *mut PyObject, count: isize, keywords: *mut PyObject) -> *mut PyObject {
            // SAFETY: only the interpreter calls this.
            unsafe { enter((values, count, keywords), &[$(Keyword::$keyword),*], $body) }
        }
        ($name, $documentation, door as ffi::PyCFunctionFastWithKeywords)
    }),*]};
}

pub fn add_to(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    INTERNED.get_or_init(|| KEYWORDS.map(|name| PyString::intern(py, name).unbind()));
    let doors: [(&CStr, &CStr, _); 3] = doors! {
        c"evaluate" [Text Locals Globals Out Order Casting Sanitize FrameDepth DisableCache]
        c"evaluate(ex, local_dict=None, global_dict=None, out=None, order='K', casting='same_kind', \
          sanitize=None, _frame_depth=3, disable_cache=False, **kwargs)\n--\n\n\
          Evaluates an expression over arrays, with the type and the values that NumPy would give.\n\n\
          Names are looked up in `local_dict`, then in `global_dict`; by default these are the caller's.\n\
          The result goes into `out` if `casting` allows, or else into a new array laid out by `order`."
        => |arguments| arguments.evaluate(3, Casting::SameKind, true);

        c"validate" [Text Locals Globals Out Order Casting FrameDepth Sanitize]
        c"validate(ex, local_dict=None, global_dict=None, out=None, order='K', casting='safe', \
          _frame_depth=2, sanitize=None, **kwargs)\n--\n\n\
          Compiles an expression for `re_evaluate`, and returns None or the exception that this raised."
        => |arguments| arguments.validate();

        c"re_evaluate" [Locals Globals FrameDepth]
        c"re_evaluate(local_dict=None, global_dict=None, _frame_depth=2)\n--\n\n\
          Evaluates this thread's last expression again, with the present values of its names."
        => |arguments| arguments.re_evaluate();
    };
    for (name, documentation, door) in doors {
        let definition = Box::leak(Box::new(ffi::PyMethodDef {
            ml_name: name.as_ptr(),
            ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: door },
            ml_flags: ffi::METH_FASTCALL | ffi::METH_KEYWORDS,
            ml_doc: documentation.as_ptr(),
        }));
        // SAFETY: the definition lasts for ever, and the call gives a new reference or sets an exception.
        let function = unsafe {
            Bound::from_owned_ptr_or_err(
                py,
                ffi::PyCFunction_NewEx(definition, module.as_ptr(), module.name()?.as_ptr()),
            )?
        };
        module.add(name.to_string_lossy(), function)?;
    }
    Ok(())
}
