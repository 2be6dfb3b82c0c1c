//! Each thread's last call, which `re_evaluate` repeats.

use super::Request;
use kikori_formula::{Casting, Order};
use pyo3::prelude::*;
use pyo3::types::{PyWeakrefMethods, PyWeakrefReference};
use std::cell::RefCell;

/// It does not keep `out` alive.
struct Latest {
    text: Py<PyAny>,
    out: Option<Py<PyWeakrefReference>>,
    order: Order,
    casting: Casting,
}

thread_local! {
    static LATEST: RefCell<Option<Latest>> = const { RefCell::new(None) };
}

impl Latest {
    #[inline(always)]
    fn is(&self, text: &Bound<PyAny>, request: &Request) -> bool {
        let out = self.out(text.py());
        self.text.is(text)
            && out.as_ref().map(Bound::as_ptr) == request.out.map(Bound::as_ptr)
            && self.order == request.order
            && self.casting == request.casting
    }

    #[inline(always)]
    fn out<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        self.out.as_ref()?.bind(py).upgrade()
    }
}

#[inline(always)]
pub fn remember(text: &Bound<PyAny>, request: &Request) -> PyResult<()> {
    let is_known = LATEST.with_borrow(|it| it.as_ref().is_some_and(|it| it.is(text, request)));
    if is_known { Ok(()) } else { replace(text, request) }
}

fn replace(text: &Bound<PyAny>, &Request { out, order, casting, .. }: &Request) -> PyResult<()> {
    let (py, out) = (text.py(), out.map(PyWeakrefReference::new).transpose()?.map(Bound::unbind));
    let latest = Latest { text: text.clone().unbind(), out, order, casting };
    // A plain drop would be put off, since pyo3 does not know that this thread is attached.
    if let Some(Latest { text, out, .. }) = LATEST.replace(Some(latest)) {
        drop((text.into_bound(py), out.map(|it| it.into_bound(py))));
    }
    Ok(())
}

/// A call's text, its `out` if that is still alive, and its options.
type Call<'py> = (Bound<'py, PyAny>, Option<Bound<'py, PyAny>>, Order, Casting);

pub fn recall(py: Python<'_>) -> Option<Call<'_>> {
    let copy = |it: &Latest| (it.text.bind(py).clone(), it.out(py), it.order, it.casting);
    LATEST.with_borrow(|it| it.as_ref().map(copy))
}
