//! A pass as a kernel.

mod complex;
mod half;
mod real;
mod typed;
mod typing;

use crate::function::{Function, Operator};
use crate::parser::Node;
use crate::{Dtype, Error, Form, Kind, Mode, Number, Operand, Pass, Reducer};
use kikori_kernel::{Address, Combine, InputId, Kernel, Rewriter, Scalar, Term, Type};
use typed::Typed;

/// The kernel of a pass.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Its inputs are the operands that are arrays and, if it accumulates, the result. Its one
    /// output is the result, unless it gives a total. Any fault is [`Error::NegativePower`].
    pub kernel: Kernel,
    /// Where each of the kernel's parameters comes from.
    pub parameters: Vec<Parameter>,
    /// The type that NumPy gives the result.
    pub dtype: Dtype,
    /// The type that the kernel writes: the caller's, or `float32` for a reduction of `float16`.
    pub written: Dtype,
    /// The parts of the reduction of no elements.
    pub identity: [Scalar; 2],
}

/// A part of the Python number that is the operand at a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// Its low 64 bits.
    Integer(usize),
    /// Its real part, as an `f64`.
    Real(usize),
    /// Its imaginary part, as an `f64`.
    Imaginary(usize),
}

impl Parameter {
    /// Its value, given each operand that is a number.
    #[inline]
    pub fn value(self, operand: impl Fn(usize) -> Number) -> Scalar {
        match self {
            Parameter::Integer(it) => (operand(it).integer().unwrap_or(0) as i64).into(),
            Parameter::Real(it) => operand(it).parts().0.into(),
            Parameter::Imaginary(it) => operand(it).parts().1.into(),
        }
    }
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Typed(Typed<'a>),
    /// A Python number, which has no type yet. If it is an operand, it stands for any of its class.
    Weak(Number, Option<usize>),
}

struct Lowering<'a> {
    rewriter: &'a Rewriter<'a>,
    parameters: Vec<(Parameter, Term<'a>)>,
}

impl Pass {
    /// The kernel of a form, for all operands that have the types or classes of these. There is none
    /// if the form asks for a total that only accumulating can give.
    pub fn lower(&self, operands: &[Operand], form: &Form) -> Result<Option<Lowered>, Error> {
        let (kernel, outcome) = Kernel::build("evaluate", |rewriter| {
            let mut lowering = Lowering { rewriter, parameters: Vec::new() };
            let types = lowering.pass(self, operands, form)?;
            Ok(types.map(|it| (it, Vec::from_iter(lowering.parameters.iter().map(|it| it.0)))))
        });
        Ok(outcome?.map(|((dtype, written), parameters)| {
            let combine = self.reduction.map_or(Combine::Add, |it| it.reducer.combine(written));
            let first = combine.identity(written.stored());
            let second = if combine == Combine::Mul { Scalar::zero(first.ty()) } else { first };
            Lowered { kernel, parameters, dtype, written, identity: [first, second] }
        }))
    }
}

impl Reducer {
    fn combine(self, dtype: Dtype) -> Combine {
        match (self, dtype) {
            (Reducer::Sum, _) => Combine::Add,
            (Reducer::Product, _) => Combine::Mul,
            (Reducer::Min, Dtype::Bool) => Combine::And,
            (Reducer::Max, Dtype::Bool) => Combine::Or,
            (Reducer::Min, _) => Combine::Min,
            (Reducer::Max, _) => Combine::Max,
        }
    }

    fn function(self) -> Function {
        match self {
            Reducer::Sum => Function::Operator(Operator::Add),
            Reducer::Product => Function::Operator(Operator::Multiply),
            Reducer::Min => Function::Minimum,
            Reducer::Max => Function::Maximum,
        }
    }

    fn dtype(self, element: Dtype) -> Dtype {
        match (self, element.kind()) {
            (Reducer::Sum | Reducer::Product, Kind::Bool | Kind::Signed) => Dtype::I64,
            (Reducer::Sum | Reducer::Product, Kind::Unsigned) => Dtype::U64,
            _ => element,
        }
    }
}

/// Where a part of value number `within` of an element is.
fn address(dtype: Dtype, (between, inside): (isize, isize), within: usize, part: usize) -> Address {
    let parts = dtype.parts() as i64;
    Address::strided(between as i64 * parts, inside as i64 * within as i64 * parts + part as i64)
}

impl<'a> Lowering<'a> {
    /// Gives the type of the result, and that which is written.
    fn pass(
        &mut self,
        pass: &Pass,
        operands: &[Operand],
        form: &Form,
    ) -> Result<Option<(Dtype, Dtype)>, Error> {
        let declare = |operand: &Operand| match operand {
            Operand::Array(view) => Some(self.rewriter.add_input(view.dtype.stored())),
            Operand::Number(_) => None,
        };
        let inputs = Vec::from_iter(operands.iter().map(declare));
        let mut values = Vec::with_capacity(form.width);
        for within in 0..form.width {
            let input =
                |lowering: &Self, position: usize| match (operands[position], inputs[position]) {
                    (Operand::Array(view), Some(input)) => Value::Typed(lowering.load(
                        input,
                        view.dtype,
                        form.strides[input.index()],
                        within,
                    )),
                    (Operand::Number(number), _) => Value::Weak(number, Some(position)),
                    (Operand::Array(_), None) => unreachable!("every array has been declared"),
                };
            values.push(self.expression(&pass.expression.nodes, input)?);
        }

        let strides = form.strides[form.strides.len() - 1];
        let Some(reducer) = pass.reduction.map(|it| it.reducer) else {
            let written = form.output.unwrap_or(values[0].dtype);
            self.store(&values, written, strides);
            return Ok(Some((values[0].dtype, written)));
        };
        let dtype = reducer.dtype(values[0].dtype);
        let written = if dtype == Dtype::F16 { Dtype::F32 } else { dtype };
        let mut total = values[0].cast(written);
        match form.mode {
            Mode::Total if written.is_complex() && reducer != Reducer::Sum => return Ok(None),
            Mode::Total => {
                total.parts().for_each(|part| self.rewriter.reduce(reducer.combine(written), part));
                return Ok(Some((dtype, written)));
            }
            Mode::Accumulate => {
                values.insert(
                    0,
                    self.load(self.rewriter.add_input(written.stored()), written, strides, 0),
                );
                total = values[0];
            }
            // NumPy's sums start at +0.
            Mode::Across | Mode::Store if reducer == Reducer::Sum => {
                total = total.map(|part| part + 0);
            }
            Mode::Across | Mode::Store => {}
        }
        for value in &values[1..] {
            total =
                self.apply(reducer.function(), &[total, value.cast(written)].map(Value::Typed))?;
        }
        self.store(&[total], written, strides);
        Ok(Some((dtype, written)))
    }

    fn expression(
        &mut self,
        nodes: &[Node],
        input: impl Fn(&Self, usize) -> Value<'a>,
    ) -> Result<Typed<'a>, Error> {
        let mut stack = Vec::new();
        for &node in nodes {
            let value = match node {
                Node::Input(position) => input(self, position),
                Node::Literal(number) => Value::Weak(number, None),
                Node::Apply(function) => {
                    let first = stack.len() - function.arity();
                    let result = self.apply(function, &stack[first..])?;
                    stack.truncate(first);
                    Value::Typed(result)
                }
            };
            stack.push(value);
        }
        self.convert(stack[0], typing::common(&stack))
    }

    fn load(
        &self,
        input: InputId,
        dtype: Dtype,
        strides: (isize, isize),
        within: usize,
    ) -> Typed<'a> {
        Typed::from_stored(dtype, |part| {
            self.rewriter.load(input, address(dtype, strides, within, part))
        })
    }

    fn store(&self, values: &[Typed<'a>], dtype: Dtype, strides: (isize, isize)) {
        let output = self.rewriter.add_output(dtype.stored());
        for (within, value) in values.iter().enumerate() {
            for (part, term) in value.cast(dtype).stored().enumerate() {
                self.rewriter.store(output, address(dtype, strides, within, part), term);
            }
        }
    }

    /// A value in a type. A Python integer must fit.
    fn convert(&mut self, value: Value<'a>, dtype: Dtype) -> Result<Typed<'a>, Error> {
        if let Value::Weak(number, _) = value {
            number.check(dtype)?;
        }
        Ok(self.wrap(value, dtype))
    }

    /// A value in a type. A Python integer wraps.
    fn wrap(&mut self, value: Value<'a>, dtype: Dtype) -> Typed<'a> {
        let (number, operand) = match value {
            Value::Typed(typed) => return typed.cast(dtype),
            Value::Weak(number, operand) => (number, operand),
        };
        let mut part = |parameter: fn(usize) -> Parameter| {
            let constant = parameter(0).value(|_| number);
            match operand {
                Some(position) => self.parameter(parameter(position), constant.ty()),
                None => self.rewriter.constant(constant),
            }
        };
        let typed = match number {
            Number::Complex(..) => {
                Typed::complex(Dtype::C128, part(Parameter::Real), part(Parameter::Imaginary))
            }
            Number::Bool(_) | Number::Integer(_) if dtype.is_integer() => {
                Typed::real(Dtype::I64, part(Parameter::Integer))
            }
            _ => Typed::real(Dtype::F64, part(Parameter::Real)),
        };
        typed.cast(dtype)
    }

    fn parameter(&mut self, parameter: Parameter, ty: Type) -> Term<'a> {
        self.parameters.iter().find(|it| it.0 == parameter).map(|it| it.1).unwrap_or_else(|| {
            let term = self.rewriter.parameter(ty);
            self.parameters.push((parameter, term));
            term
        })
    }
}
