//! Formulas by their text, and their steps by which of their variables are Python numbers.
#![allow(unsafe_code)]

use super::{names::Names, plan::Pass};
use crate::{error, operand::Operand, recent::Recent};
use kikori_formula::{Expression, Formula};
use pyo3::{exceptions::PyValueError, prelude::*, types::PyString};
use std::{cell::RefCell, rc::Rc};

const FORMULAS: usize = 256;
const ADDRESSES: usize = 61;

pub struct Entry {
    formula: Formula,
    pub names: Names,
    latest: RefCell<Option<Rc<Program>>>,
    programs: RefCell<Recent<Vec<bool>, Rc<Program>, 4>>,
}

pub struct Program {
    is_number: Vec<bool>,
    pub before: Vec<Step>,
    pub last: Pass,
}

pub enum Step {
    Number(Expression),
    Pass(Box<Pass>),
}

struct Cache {
    by_address: [Option<(Py<PyAny>, Rc<Entry>)>; ADDRESSES],
    by_text: Option<Recent<String, Rc<Entry>, FORMULAS>>,
}

/// No Python code runs while it is borrowed, so no other thread sees it so.
struct Shared(RefCell<Cache>);

// SAFETY: it, and every `Rc` from it, is used only under the interpreter's lock.
unsafe impl Sync for Shared {}

static CACHE: Shared =
    Shared(RefCell::new(Cache { by_address: [const { None }; ADDRESSES], by_text: None }));

impl Entry {
    #[inline(always)]
    pub fn cached(text: &Bound<PyAny>) -> PyResult<Rc<Entry>> {
        let place = text.as_ptr().addr() % ADDRESSES;
        if let Some((known, entry)) = &CACHE.0.borrow().by_address[place]
            && known.is(text)
        {
            return Ok(entry.clone());
        }
        Python::attach(|_| Self::by_text(text, place))
    }

    #[inline(never)]
    fn by_text(text: &Bound<PyAny>, place: usize) -> PyResult<Rc<Entry>> {
        let characters = characters(text)?;
        let known = CACHE.0.borrow_mut().by_text.get_or_insert_default().get(characters);
        let entry = match known {
            Some(entry) => entry,
            None => {
                let entry = Self::new(text)?;
                CACHE
                    .0
                    .borrow_mut()
                    .by_text
                    .get_or_insert_default()
                    .insert(characters.into(), entry)
            }
        };
        // Dropping an instance of a subclass could run Python code.
        if text.is_exact_instance_of::<PyString>() {
            CACHE.0.borrow_mut().by_address[place] = Some((text.clone().unbind(), entry.clone()));
        }
        Ok(entry)
    }

    pub fn new(text: &Bound<PyAny>) -> PyResult<Rc<Entry>> {
        let (py, text) = (text.py(), characters(text)?);
        let formula = Formula::parse(text).map_err(|it| error::of_text(py, text, it))?;
        let names = Names::new(py, formula.names())?;
        Ok(Rc::new(Entry {
            formula,
            names,
            latest: RefCell::default(),
            programs: RefCell::default(),
        }))
    }

    #[inline(always)]
    pub fn program(&self, variables: &[Operand]) -> PyResult<Rc<Program>> {
        let is_number = variables.iter().map(|it| matches!(it, Operand::Number(_)));
        if let Some(latest) = &*self.latest.borrow()
            && is_number.clone().zip(&latest.is_number).all(|(now, &then)| now == then)
        {
            return Ok(latest.clone());
        }
        self.other_program(is_number.collect())
    }

    #[inline(never)]
    fn other_program(&self, is_number: Vec<bool>) -> PyResult<Rc<Program>> {
        let mut programs = self.programs.borrow_mut();
        let program = match programs.get(&is_number) {
            Some(program) => program,
            None => {
                let steps = self.formula.steps(&is_number).map_err(error::of_formula)?;
                let mut before = Vec::from_iter(steps.into_iter().map(|step| match step {
                    kikori_formula::Step::Number(expression) => Step::Number(expression),
                    kikori_formula::Step::Pass(pass) => Step::Pass(Pass::new(pass).into()),
                }));
                let Some(Step::Pass(last)) = before.pop() else {
                    unreachable!("the last step is a pass")
                };
                programs
                    .insert(is_number.clone(), Rc::new(Program { is_number, before, last: *last }))
            }
        };
        self.latest.replace(Some(program.clone()));
        Ok(program)
    }
}

fn characters<'a>(text: &'a Bound<PyAny>) -> PyResult<&'a str> {
    text.cast::<PyString>()
        .map_err(|_| PyValueError::new_err("the expression must be a string"))?
        .to_str()
}
