//! A pass as a kernel.

mod complex;
mod fold;
mod half;
mod real;
mod typed;
mod typing;

use crate::function::{Function, Operator};
use crate::parser::Node;
use crate::{Dtype, Error, Form, Kind, Mode, Number, Operand, Pass, Reducer, View};
use kikori_kernel::{Address, Builder, Combine, InputId, Kernel, Rewriter, Scalar, Term, Type};
use typed::Typed;

/// The kernel of a pass.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// Its inputs are the operands that are arrays and, if it accumulates, the result. Its one
    /// output is the result, unless it gives totals. Any fault is [`Error::NegativePower`].
    pub kernel: Kernel,
    /// Where each of the kernel's parameters comes from, but for the rounds of a fold.
    pub parameters: Vec<Parameter>,
    /// The type that NumPy gives the result.
    pub dtype: Dtype,
    /// The type that the kernel writes: the caller's, or `float32` for a reduction of `float16`.
    pub written: Dtype,
    /// Roughly, the operations of an element, or of a round of its fold.
    pub cost: usize,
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

impl Lowered {
    /// A kernel that combines the totals of many calls of this one, which lie end to end.
    pub fn of_totals(&self) -> Kernel {
        let (mut builder, reductions) = (Builder::new("totals"), &self.kernel.reductions);
        let totals = builder.add_input(self.written.stored());
        for (position, reduction) in (0..).zip(reductions) {
            let total = builder.load(totals, Address::strided(reductions.len() as i64, position));
            builder.reduce(reduction.combine, total);
        }
        builder.finish()
    }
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
    /// if the form asks for totals or a fold that the pass cannot have; see [`Nest::new`](crate::Nest::new).
    pub fn lower(&self, operands: &[Operand], form: &Form) -> Result<Option<Lowered>, Error> {
        let (mut kernel, outcome) = Kernel::build("evaluate", |rewriter| {
            let mut lowering = Lowering { rewriter, parameters: Vec::new() };
            let types = lowering.pass(self, operands, form)?;
            Ok(types.map(|it| (it, Vec::from_iter(lowering.parameters.iter().map(|it| it.0)))))
        });
        let Some(((dtype, written), parameters)) = outcome? else { return Ok(None) };
        if let Some(strides) = &form.fold {
            if !kernel.faults.is_empty() {
                return Ok(None);
            }
            let views = operands.iter().filter_map(Operand::view).zip(strides);
            let steps = views.map(|(view, &stride)| stride as i64 * view.dtype.parts() as i64);
            kernel = fold::fold(&kernel, &Vec::from_iter(steps));
        }
        let values: usize = form.within.iter().map(|axis| axis.length).product();
        let cost = self.expression.cost() * values * written.parts();
        let combine = self.combine(written);
        let first = combine.identity(written.stored());
        let second = if combine == Combine::Mul { Scalar::zero(first.ty()) } else { first };
        Ok(Some(Lowered { kernel, parameters, dtype, written, cost, identity: [first, second] }))
    }

    /// How its reduction combines values of a type.
    fn combine(&self, dtype: Dtype) -> Combine {
        match (self.reduction.map_or(Reducer::Sum, |it| it.reducer), dtype) {
            (Reducer::Sum, _) => Combine::Add,
            (Reducer::Product, _) => Combine::Mul,
            (Reducer::Min, Dtype::Bool) => Combine::And,
            (Reducer::Max, Dtype::Bool) => Combine::Or,
            (Reducer::Min, _) => Combine::Min,
            (Reducer::Max, _) => Combine::Max,
        }
    }
}

impl Reducer {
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

/// Where a part of a value is, in an array with a stride between elements and an offset in each.
fn address(dtype: Dtype, (stride, offset): (isize, isize), part: usize) -> Address {
    let parts = dtype.parts() as i64;
    Address::strided(stride as i64 * parts, offset as i64 * parts + part as i64)
}

impl<'a> Lowering<'a> {
    /// Gives the type of the result, and that which is written.
    fn pass(
        &mut self,
        pass: &Pass,
        operands: &[Operand],
        form: &Form,
    ) -> Result<Option<(Dtype, Dtype)>, Error> {
        let declare = |view: View| self.rewriter.add_input(view.dtype.stored());
        let inputs = Vec::from_iter(operands.iter().map(|it| it.view().map(declare)));
        let (reducer, result) = (pass.reduction.map(|it| it.reducer), form.strides.len() - 1);
        let (kept, reduced) = (form.places(false), form.places(true));
        let mut values = Vec::with_capacity(kept.len() * reduced.len());
        for (kept, reduced) in kept.iter().flat_map(|kept| reduced.iter().map(move |it| (kept, it)))
        {
            let place = |array: usize| (form.strides[array], kept[array] + reduced[array]);
            let input = |this: &Self, position: usize| match (operands[position], inputs[position])
            {
                (Operand::Array(view), Some(input)) => {
                    Value::Typed(this.load(input, view.dtype, place(input.index())))
                }
                (Operand::Number(number), _) => Value::Weak(number, Some(position)),
                (Operand::Array(_), None) => unreachable!("every array has been declared"),
            };
            values.push(self.expression(&pass.expression.nodes, input)?);
        }

        let dtype = reducer.map_or(values[0].dtype, |it| it.dtype(values[0].dtype));
        let is_half = reducer.is_some() && dtype == Dtype::F16;
        let written = form.output.unwrap_or(if is_half { Dtype::F32 } else { dtype });
        if form.mode == Mode::Total && written.is_complex() && reducer != Some(Reducer::Sum) {
            return Ok(None);
        }
        let before =
            (form.mode == Mode::Accumulate).then(|| self.rewriter.add_input(written.stored()));
        let output = (form.mode != Mode::Total).then(|| self.rewriter.add_output(written.stored()));
        for (kept, values) in kept.iter().zip(values.chunks(reduced.len())) {
            let place = (form.strides[result], kept[result]);
            let so_far = before.map(|input| self.load(input, written, place));
            let mut values = so_far.into_iter().chain(values.iter().map(|it| it.cast(written)));
            let mut total = values.next().expect("an element has a value");
            if let Some(reducer) = reducer {
                // NumPy's sums start at +0.
                if (reducer, form.mode) == (Reducer::Sum, Mode::Store) {
                    total = total.map(|part| part + 0);
                }
                for value in values {
                    total = self.apply(reducer.function(), &[total, value].map(Value::Typed))?;
                }
            }
            for (part, term) in total.stored().enumerate() {
                match output {
                    Some(output) => {
                        self.rewriter.store(output, address(written, place, part), term)
                    }
                    None => self.rewriter.reduce(pass.combine(written), term),
                }
            }
        }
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

    fn load(&self, input: InputId, dtype: Dtype, place: (isize, isize)) -> Typed<'a> {
        Typed::from_stored(dtype, |part| self.rewriter.load(input, address(dtype, place, part)))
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
