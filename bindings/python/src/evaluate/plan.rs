//! How a pass is run for its operands' types, shapes and strides: finding that again, or deciding it.

use super::launch::{Compiled, Launch};
use crate::operand::{Operand, array_from};
use crate::{error, numpy::Array, recent::Recent};
use kikori_cpu::CompileError;
use kikori_formula::{self as formula, Form, Nest, Order};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use smallvec::SmallVec;
use std::{cell::RefCell, rc::Rc, sync::Arc};

/// The operands' types or classes, and the form of the kernel.
type Variant = (Vec<usize>, Form);

pub struct Pass {
    pub pass: formula::Pass,
    latest: RefCell<Option<Rc<Known>>>,
    known: RefCell<Recent<Vec<usize>, Rc<Known>, 16>>,
    kernels: RefCell<Recent<Variant, Arc<Compiled>, 16>>,
    /// The latest, whose kernels may serve other shapes too.
    split: RefCell<Option<Rc<Split>>>,
}

/// A plan, and the [description](Pass::describe) of the calls that it is for.
pub struct Known {
    description: Vec<usize>,
    pub plan: Plan,
}

#[allow(
    clippy::large_enum_variant,
    reason = "a call should not have to follow a pointer to its launch"
)]
pub enum Plan {
    Launch(Launch),
    Split(Rc<Split>),
    /// `out` has strides that no kernel can write by.
    Unwritable,
}

/// See [`formula::Pass::hoist`].
pub struct Split {
    pub hoisted: Vec<Pass>,
    pub rest: Pass,
}

impl Pass {
    pub fn new(pass: formula::Pass) -> Self {
        let (latest, known, kernels, split) = Default::default();
        Self { pass, latest, known, kernels, split }
    }

    /// Gives words that hold all that a plan depends on.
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

    #[inline(always)]
    pub fn plan(
        &self,
        slots: &mut [Operand],
        out: Option<&Array>,
        order: Order,
    ) -> PyResult<Rc<Known>> {
        if let Some(latest) = &*self.latest.borrow() {
            let (mut words, mut is_same) = (latest.description.iter(), true);
            self.describe(slots, out, order, |word| is_same &= words.next() == Some(&word));
            if is_same {
                return Ok(latest.clone());
            }
        }
        self.other_plan(slots, out, order)
    }

    #[inline(never)]
    fn other_plan(
        &self,
        slots: &mut [Operand],
        out: Option<&Array>,
        order: Order,
    ) -> PyResult<Rc<Known>> {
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
            None => {
                let plan = self.decide(slots, out, order)?;
                all.insert(
                    description.to_vec(),
                    Rc::new(Known { description: description.to_vec(), plan }),
                )
            }
        };
        self.latest.replace(Some(known.clone()));
        Ok(known)
    }

    fn decide(&self, slots: &[Operand], out: Option<&Array>, order: Order) -> PyResult<Plan> {
        let out = out.map(Array::view);
        if out.is_some_and(|out| !(out.is_regular() && out.is_injective())) {
            return Ok(Plan::Unwritable);
        }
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
        if let Some((hoisted, rest)) = self.pass.hoist(&operands, slots.len()) {
            let mut latest = self.split.borrow_mut();
            latest.take_if(|it| {
                it.rest.pass != rest || !it.hoisted.iter().map(|it| &it.pass).eq(&hoisted)
            });
            let new = || Split {
                hoisted: hoisted.into_iter().map(Pass::new).collect(),
                rest: Pass::new(rest),
            };
            return Ok(Plan::Split(latest.get_or_insert_with(|| new().into()).clone()));
        }
        let mut kernels = self.kernels.borrow_mut();
        let failed = |error: CompileError| PyRuntimeError::new_err(error.to_string());
        for is_plain in [false, true] {
            let nest = Nest::new(&self.pass, &operands, out, order, is_plain)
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
                    kernels.insert(key, Compiled::new(lowered).map_err(failed)?.into())
                }
            };
            return Launch::new(compiled, nest, &operands).map(Plan::Launch).map_err(failed);
        }
        unreachable!("any pass has a plain form")
    }
}
