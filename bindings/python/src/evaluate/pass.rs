//! One pass over arrays: finding or making its launch, and where its result goes.
#![allow(unsafe_code)]

use super::launch::{Compiled, Launch};
use super::{Request, number};
use crate::operand::{Operand, array_from};
use crate::{error, numpy::Array, recent::Recent, support};
use kikori_formula::{self as formula, Casting, Dtype, Form, Nest, Order};
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use smallvec::SmallVec;
use std::{cell::RefCell, rc::Rc, sync::Arc};

/// The operands' types or classes, and the form of the kernel.
type Variant = (Vec<usize>, Form);

pub struct Pass {
    pass: formula::Pass,
    latest: RefCell<Option<Rc<Known>>>,
    known: RefCell<Recent<Vec<usize>, Rc<Known>, 16>>,
    kernels: RefCell<Recent<Variant, Arc<Compiled>, 16>>,
}

/// A launch, and the [description](Pass::describe) of the calls that it is for.
struct Known {
    description: Vec<usize>,
    launch: Launch,
}

impl Pass {
    pub fn new(pass: formula::Pass) -> Self {
        Self {
            pass,
            latest: RefCell::default(),
            known: RefCell::default(),
            kernels: RefCell::default(),
        }
    }

    #[inline(always)]
    pub fn new_array<'py>(
        &self,
        py: Python<'py>,
        slots: &mut [Operand<'py>],
        request: &Request,
    ) -> PyResult<Array<'py>> {
        let known = self.launch(slots, None, request.order)?.expect("only `out` can be unfit");
        let (launch, lowered) = (&known.launch, &known.launch.compiled.lowered);
        let result = Array::new(py, lowered.written, &launch.shape, launch.strides.as_deref())?;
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
        slots: &mut [Operand<'py>],
        request: &Request,
    ) -> PyResult<()> {
        if self.pass.reduction.is_none()
            && let Ok(array) = Array::of(out.clone())
            && array.is_writable()
            && let Some(known) = self.launch(slots, Some(&array), request.order)?
            && !self.clobbers(&known.launch, slots, &array)
        {
            check_cast(known.launch.compiled.lowered.dtype, array.dtype, request.casting)?;
            return if request.runs { self.run(&known.launch, slots, &array) } else { Ok(()) };
        }
        self.fill_by_copying(out, slots, request)
    }

    #[inline(never)]
    fn fill_by_copying<'py>(
        &self,
        out: &Bound<'py, PyAny>,
        slots: &mut [Operand<'py>],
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
        self.for_each_address(slots, |address| frame.push(address.expose_provenance() as u64));
        for _ in 0..launch.result_addresses() {
            frame.push(result.data().expose_provenance() as u64);
        }
        // SAFETY: the launch is for arrays of just these types, shapes and strides, which the slots
        // keep alive, and the result is new or has been checked against them.
        let outcome = unsafe { launch.run(result.object.py(), &mut frame) };
        outcome.map_err(|_| error::of_formula(formula::Error::NegativePower))
    }

    /// Gives words that hold all that a launch depends on.
    #[inline(always)]
    fn describe(
        &self,
        slots: &[Operand],
        out: Option<&Array>,
        order: Order,
        mut word: impl FnMut(usize),
    ) {
        #[inline(always)]
        fn describe_array(array: &Array, word: &mut impl FnMut(usize)) {
            let view = array.view();
            word(view.shape.len() << 8 | view.dtype as usize);
            for (&length, &stride) in view.shape.iter().zip(view.strides) {
                word(length);
                word(stride as usize);
            }
        }
        for (input, &slot) in self.pass.expression.inputs.iter().enumerate() {
            match &slots[slot] {
                Operand::Array(array) => describe_array(array, &mut word),
                Operand::Number(number) => word(self.pass.expression.class(input, *number).into()),
            }
        }
        match out {
            Some(out) => describe_array(out, &mut word),
            None => word(!(order as usize)),
        }
    }

    /// There is none if `out` has strides that no kernel can write by.
    #[inline(always)]
    fn launch(
        &self,
        slots: &mut [Operand],
        out: Option<&Array>,
        order: Order,
    ) -> PyResult<Option<Rc<Known>>> {
        if let Some(latest) = &*self.latest.borrow() {
            let (mut words, mut is_same) = (latest.description.iter(), true);
            self.describe(slots, out, order, |word| is_same &= words.next() == Some(&word));
            if is_same {
                return Ok(Some(latest.clone()));
            }
        }
        self.other_launch(slots, out, order)
    }

    #[inline(never)]
    fn other_launch(
        &self,
        slots: &mut [Operand],
        out: Option<&Array>,
        order: Order,
    ) -> PyResult<Option<Rc<Known>>> {
        for &slot in &self.pass.expression.inputs {
            if let Operand::Array(array) = &mut slots[slot]
                && !array.view().is_regular()
            {
                *array =
                    array_from(array.object.py(), "cast", (&array.object, array.dtype.name()))?;
            }
        }
        let mut description = SmallVec::<[usize; 32]>::new();
        self.describe(slots, out, order, |word| description.push(word));
        let mut all = self.known.borrow_mut();
        let known = match all.get(&description[..]) {
            Some(known) => known,
            None if out
                .is_some_and(|out| !(out.view().is_regular() && out.view().is_injective())) =>
            {
                return Ok(None);
            }
            None => {
                let launch = self.plan(slots, out, order)?;
                all.insert(
                    description.to_vec(),
                    Rc::new(Known { description: description.to_vec(), launch }),
                )
            }
        };
        self.latest.replace(Some(known.clone()));
        Ok(Some(known))
    }

    fn plan(&self, slots: &[Operand], out: Option<&Array>, order: Order) -> PyResult<Launch> {
        let (mut operands, mut types) = (Vec::new(), Vec::new());
        for (input, &slot) in self.pass.expression.inputs.iter().enumerate() {
            let (operand, ty) = match &slots[slot] {
                Operand::Array(array) => {
                    (formula::Operand::Array(array.view()), array.dtype as usize)
                }
                Operand::Number(it) => {
                    (formula::Operand::Number(*it), self.pass.expression.class(input, *it).into())
                }
            };
            operands.push(operand);
            types.push(ty);
        }
        let (out, mut kernels) = (out.map(Array::view), self.kernels.borrow_mut());
        for accumulates in [false, true] {
            let nest = Nest::new(&self.pass, &operands, out, order, accumulates)
                .map_err(error::of_formula)?;
            let key = (types.clone(), nest.form.clone());
            let compiled = match kernels.get(&key) {
                Some(compiled) => compiled,
                None => {
                    let Some(lowered) =
                        self.pass.lower(&operands, &nest.form).map_err(error::of_formula)?
                    else {
                        continue;
                    };
                    let compiled = Compiled::new(lowered)
                        .map_err(|it| PyRuntimeError::new_err(it.to_string()))?;
                    kernels.insert(key, compiled.into())
                }
            };
            return Ok(Launch::new(compiled, nest, &operands, out));
        }
        unreachable!("any reduction can accumulate")
    }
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
