//! From a function to a plan, which finds `n` from the lengths of its arguments.

use crate::lower::Bounds;
use crate::{Fetch, Function, Given, Instruction, Kind, Lowered, Operand, Variable};
use kikori_kernel::plan::{ArrayId, Failure, Launch};
use kikori_kernel::{Binary, Compare, Op, Plan, PlanBuilder, Type, Value};

/// A function as a plan. It is to run with denormals flushed.
#[derive(Clone, Debug)]
pub struct Planned {
    /// Its arguments are the sources, the dests whose old contents matter, the parameters, and `n`
    /// if nothing else gives it. Its results are the dests, then the accumulators.
    pub plan: Plan,
    /// One for each of the plan's arguments.
    pub arguments: Vec<Port>,
    /// One for each of the plan's results.
    pub results: Vec<Port>,
}

/// An argument or a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The name in the declaration.
    pub name: String,
    /// How many numbers make one element, such as 4 for `.source 4 pixels uint8_t`.
    pub parts: usize,
}

impl Function {
    /// The plan for arrays that hold `rows` rows, end to end, if the function is two-dimensional.
    ///
    /// `offered` gives the type of the data that the caller has for an argument. The plan takes it
    /// unless the declaration or the opcodes ask for another.
    pub fn plan(&self, rows: u32, offered: impl Fn(&Variable) -> Option<Type>) -> Planned {
        let types = self.types(offered);
        let mut function = self.clone();
        function.keep_unwritten_dests();
        let arrays = self.variables_where(Variable::is_array);
        let parts = arrays.map(|(at, array)| array.size / types[at].bytes());
        let wanted = parts.fold(self.widest_prefix(), usize::max);
        let lanes = function.separable_lanes(|at| types[at].bytes(), wanted);
        let rows = if self.shape.two_dimensional { self.shape.m.unwrap_or(rows).max(1) } else { 1 };
        let lowered = function.lower(&types, lanes, Bounds::Checked { several_rows: rows > 1 });
        let planner = Planner {
            function: &function,
            types: &types,
            rows: rows.into(),
            builder: PlanBuilder::new(&self.name),
            arguments: Vec::new(),
            arrays: vec![None; types.len()],
            scalars: vec![None; types.len()],
        };
        planner.plan(lowered)
    }
}

struct Planner<'a> {
    function: &'a Function,
    types: &'a [Type],
    rows: i64,
    builder: PlanBuilder,
    arguments: Vec<Port>,
    /// The argument for each variable that is one.
    arrays: Vec<Option<ArrayId>>,
    scalars: Vec<Option<Value>>,
}

impl Planner<'_> {
    fn plan(mut self, lowered: Lowered) -> Planned {
        let Lowered { kernel, lanes, parameters, inputs, outputs, accumulators } = lowered;
        let function = self.function;
        let read_dests = function.variables_of(Kind::Dest).filter(|(at, _)| inputs.contains(at));
        for (at, _) in function.variables_of(Kind::Source).chain(read_dests) {
            self.arrays[at] = Some(self.builder.array_argument(self.types[at]));
            self.arguments.push(self.port(at));
        }
        for (at, _) in function.variables_where(Variable::is_parameter) {
            self.scalars[at] = Some(self.builder.scalar_argument(self.types[at]));
            self.arguments.push(self.port(at));
        }
        let n = self.row_length();
        let count = self.with(Binary::Mul, n, self.rows);
        let parameters = parameters.into_iter().map(|given| match given {
            Given::Parameter(at) => self.scalars[at].expect("every parameter is an argument"),
            Given::Offset(at) => self.signed(Operand::Variable(at)),
            Given::RowLength => n,
            Given::Pitch(array) => self.pitch(array),
        });
        let parameters = parameters.collect();
        let dests = outputs.iter().map(|&at| {
            let length = self.with(Binary::Mul, count, self.port(at).parts as i64);
            self.builder.allocate(self.types[at], length)
        });
        let dests = dests.collect();
        let length = self.with(Binary::Mul, count, lanes as i64);
        let sources = inputs.iter().filter_map(|&at| self.arrays[at]).collect();
        let results = outputs.iter().chain(&accumulators).map(|&at| self.port(at)).collect();
        let plan =
            self.builder.finish_with(Launch::new(kernel, length, parameters, sources, dests));
        Planned { plan, arguments: self.arguments, results }
    }

    fn port(&self, at: usize) -> Port {
        let variable = &self.function.variables()[at];
        let parts = if variable.is_array() { variable.size / self.types[at].bytes() } else { 1 };
        Port { name: variable.name.clone(), parts }
    }

    /// `n`: from the arrays that are read at the index, or `.n`, or a fetch, or else an argument.
    fn row_length(&mut self) -> Value {
        let function = self.function;
        let mut indexed: Vec<usize> =
            function.instructions().iter().flat_map(indexed_inputs).collect();
        indexed.retain(|&at| self.arrays[at].is_some());
        indexed.sort_unstable();
        indexed.dedup();
        let fetches = || function.instructions().iter().filter_map(|i| Some((i, i.fetch()?)));
        let name = |at: usize| &function.variables()[at].name;
        let (n, origin) = if let Some(n) = function.shape.n {
            (self.builder.constant(i64::from(n)), format!("`.n {n}` asks for"))
        } else if let Some(&first) = indexed.first() {
            (self.pitch(first), format!("`{}` has", name(first)))
        } else if let Some((instruction, (array, fetch))) = fetches().next() {
            (self.elements_fetched(array, fetch, &instruction.inputs()[1..]), String::new())
        } else {
            self.arguments.push(Port { name: "n".into(), parts: 1 });
            (self.builder.scalar_argument(Type::I64), String::new())
        };
        let (zero, most) =
            (self.builder.constant(0_i64), self.builder.constant(i64::MAX / 8 / self.rows));
        self.fail(Compare::Lt, n, zero, "n is negative".into());
        self.fail(Compare::Lt, most, n, "n is too large".into());
        for at in indexed {
            let pitch = self.pitch(at);
            let message =
                format!("`{}` does not have the number of elements that {origin}", name(at));
            self.fail(Compare::Ne, pitch, n, message);
        }
        for (_, (array, fetch)) in fetches() {
            if matches!(fetch, Fetch::Doubled | Fetch::Interpolated) {
                let pitch = self.pitch(array);
                let doubled = self.with(Binary::Mul, pitch, 2);
                let message = format!("`{}` has fewer than n / 2 elements", name(array));
                self.fail(Compare::Lt, doubled, n, message);
            }
        }
        n
    }

    /// The number of elements whose position lies within a row of the array.
    fn elements_fetched(&mut self, array: usize, fetch: Fetch, scalars: &[Operand]) -> Value {
        let pitch = self.pitch(array);
        match fetch {
            Fetch::Offset => pitch,
            Fetch::Doubled | Fetch::Interpolated => self.with(Binary::Mul, pitch, 2),
            Fetch::Nearest | Fetch::Linear => {
                let (start, step) = (self.signed(scalars[0]), self.signed(scalars[1]));
                let zero = self.builder.constant(0_i64);
                let message = "the step of a resampling load must be positive, or n is unknown";
                self.fail(Compare::Le, step, zero, message.into());
                let end = self.with(Binary::Shl, pitch, 16);
                let span = self.binary(Binary::Sub, end, start);
                let last = self.with(Binary::Sub, span, 1);
                let steps = self.binary(Binary::DivFloor, last, step);
                let count = self.with(Binary::Add, steps, 1);
                self.binary(Binary::Max, count, zero)
            }
        }
    }

    /// The number of elements in a row of an argument.
    fn pitch(&mut self, at: usize) -> Value {
        let length = self.builder.length(self.arrays[at].expect("what is read is an argument"));
        let Port { name, parts } = self.port(at);
        let unit = parts as i64 * self.rows;
        if unit > 1 {
            let (rest, zero) = (self.with(Binary::Rem, length, unit), self.builder.constant(0_i64));
            self.fail(
                Compare::Ne,
                rest,
                zero,
                format!("the length of `{name}` is no multiple of {unit}"),
            );
        }
        self.with(Binary::Div, length, unit)
    }

    /// The low 32 bits of a scalar, as a signed number.
    fn signed(&mut self, operand: Operand) -> Value {
        let bits = match operand {
            Operand::Constant { bits, .. } => self.builder.constant(bits),
            Operand::Variable(at) => {
                let value = self.scalars[at].expect("every parameter is an argument");
                self.builder
                    .compute(crate::lower::unsigned(self.types[at].bytes()), Op::Bitcast(value))
            }
        };
        let narrow = self.builder.compute(Type::I32, Op::Convert(bits));
        self.builder.compute(Type::I64, Op::Convert(narrow))
    }

    fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.builder.compute(Type::I64, Op::Binary(op, a, b))
    }

    fn with(&mut self, op: Binary, a: Value, number: i64) -> Value {
        if number == 1 && matches!(op, Binary::Mul | Binary::Div) {
            return a;
        }
        let b = self.builder.constant(number);
        self.binary(op, a, b)
    }

    fn fail(&mut self, op: Compare, a: Value, b: Value, message: String) {
        if a != b || op == Compare::Le {
            let when = self.builder.compute(Type::Bool, Op::Compare(op, a, b));
            self.builder.fail(when, Failure::new(message));
        }
    }
}

/// The variables that an instruction reads at the index.
fn indexed_inputs(instruction: &Instruction) -> impl Iterator<Item = usize> {
    let skipped = usize::from(instruction.fetch().is_some());
    instruction.inputs()[skipped..].iter().filter_map(|input| input.variable())
}
