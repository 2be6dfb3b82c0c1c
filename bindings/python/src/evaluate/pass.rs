//! Running a pass, into a new array or into `out`.
#![allow(unsafe_code)]

use super::launch::Launch;
use super::plan::{Pass, Plan, Split};
use super::{Request, Slots, number};
use crate::operand::{Operand, array_from};
use crate::{error, numpy::Array, support};
use kikori_formula::{self as formula, Casting, Dtype, Order, Tactic};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use smallvec::SmallVec;

impl Pass {
    #[inline(always)]
    pub fn new_array<'py>(
        &self,
        py: Python<'py>,
        slots: &mut Slots<'py>,
        request: &Request,
    ) -> PyResult<Array<'py>> {
        let known = self.plan(slots, None, request.order)?;
        let launch = match &known.plan {
            Plan::Launch(launch) => launch,
            Plan::Split(split) => {
                return split
                    .run(py, slots, request, &|rest, slots| rest.new_array(py, slots, request));
            }
            Plan::Unwritable => unreachable!("there is no `out`"),
        };
        let lowered = &launch.compiled.lowered;
        // NumPy is quicker to choose a vector's stride than to check one.
        let strides = (launch.shape.len() > 1).then_some(&launch.strides[..]);
        let result = Array::new(py, lowered.written, &launch.shape, strides)?;
        if request.runs {
            self.run(launch, slots, &result)?;
        }
        if lowered.written == lowered.dtype {
            Ok(result)
        } else {
            array_from(py, "cast", (result.object, lowered.dtype.name()))
        }
    }

    #[inline(always)]
    pub fn fill<'py>(
        &self,
        out: &Bound<'py, PyAny>,
        slots: &mut Slots<'py>,
        request: &Request,
    ) -> PyResult<()> {
        if let Ok(array) = Array::of(out.clone())
            && array.is_writable()
        {
            // A reduction's plan is that for a new result, which `out` must then be like.
            let is_reduction = self.pass.reduction.is_some();
            match &self.plan(slots, (!is_reduction).then_some(&array), request.order)?.plan {
                Plan::Launch(launch)
                    if (!is_reduction || is_like_result(launch, &array))
                        && !self.clobbers(launch, slots, &array) =>
                {
                    check_cast(launch.compiled.lowered.dtype, array.dtype, request.casting)?;
                    return if request.runs { self.run(launch, slots, &array) } else { Ok(()) };
                }
                Plan::Split(split) => {
                    return split.run(out.py(), slots, request, &|rest, slots| {
                        rest.fill(out, slots, request)
                    });
                }
                Plan::Launch(_) | Plan::Unwritable => {}
            }
        }
        self.fill_by_copying(out, slots, request)
    }

    #[inline(never)]
    fn fill_by_copying<'py>(
        &self,
        out: &Bound<'py, PyAny>,
        slots: &mut Slots<'py>,
        request: &Request,
    ) -> PyResult<()> {
        let mut result = array_from(out.py(), "stand_in", (out,))?;
        if self.pass.reduction.is_some() {
            let stand_in =
                std::mem::replace(&mut result, self.new_array(out.py(), slots, request)?);
            check_cast(result.dtype, stand_in.dtype, request.casting)?;
            let [found, wanted] = [&result, &stand_in].map(|it| it.view().shape.to_vec());
            if found != wanted && found.iter().chain(&wanted).any(|&length| length != 1) {
                return Err(error::of_formula(formula::Error::OutputShape {
                    result: found,
                    out: wanted,
                }));
            }
        } else {
            self.fill(&result.object, slots, request)?;
        }
        if request.runs {
            support(out.py(), "deliver")?.call1((result.object, out))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn for_each_address(&self, slots: &[Operand], mut visit: impl FnMut(*mut u8)) {
        for &slot in &self.pass.expression.inputs {
            if let Operand::Array(array) = &slots[slot] {
                visit(array.data());
            }
        }
    }

    #[inline(always)]
    fn clobbers(&self, launch: &Launch, slots: &[Operand], out: &Array) -> bool {
        let (mut hazards, mut clobbers) = (launch.hazards.iter(), false);
        self.for_each_address(slots, |array| {
            clobbers |= hazards.next().is_some_and(|it| it.holds(array, out.data()))
        });
        clobbers
    }

    #[inline(always)]
    fn run(&self, launch: &Launch, slots: &[Operand], result: &Array) -> PyResult<()> {
        let mut frame = SmallVec::<[u64; 16]>::new();
        for parameter in &launch.compiled.lowered.parameters {
            frame.push(
                parameter.value(|input| number(slots, self.pass.expression.inputs[input])).bits(),
            );
        }
        if let Tactic::Folded(_) = launch.tactic {
            frame.push(0);
        }
        self.for_each_address(slots, |address| frame.push(address.expose_provenance() as u64));
        for _ in 0..launch.result_addresses() {
            frame.push(result.data().expose_provenance() as u64);
        }
        // SAFETY: the launch is for arrays of just these types, shapes and strides, which the slots
        // keep alive, and the result is new or has been checked against them.
        let outcome = unsafe { launch.run(result.object.py(), &mut frame) };
        outcome.map_err(|_| error::of_formula(formula::Error::NegativePower))
    }
}

impl Split {
    /// Runs the hoisted passes, then `finish` with the rest.
    #[inline(never)]
    fn run<'py, T>(
        &self,
        py: Python<'py>,
        slots: &mut Slots<'py>,
        request: &Request,
        finish: &dyn Fn(&Pass, &mut Slots<'py>) -> PyResult<T>,
    ) -> PyResult<T> {
        let (before, request) = (slots.len(), Request { order: Order::Keep, ..*request });
        for pass in &self.hoisted {
            let array = pass.new_array(py, slots, &request)?;
            slots.push(Operand::Array(array));
        }
        let result = finish(&self.rest, slots);
        slots.truncate(before);
        result
    }
}

#[inline]
fn is_like_result(launch: &Launch, out: &Array) -> bool {
    let (view, lowered) = (out.view(), &launch.compiled.lowered);
    (view.dtype, view.dtype) == (lowered.dtype, lowered.written)
        && view.shape.iter().eq(&launch.shape)
        && view.strides.iter().eq(&launch.strides)
}

#[inline(always)]
fn check_cast(from: Dtype, to: Dtype, casting: Casting) -> PyResult<()> {
    if from == to || from.casts_to(to, casting) {
        return Ok(());
    }
    Err(PyTypeError::new_err(format!(
        "`casting` does not allow a result of type {from} in an `out` of type {to}"
    )))
}
