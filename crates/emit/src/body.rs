//! The generator: the statements that compute one element of a prepared kernel, in any dialect.
//!
//! The code around them declares `i`, the arrays `in0`, `out0` and so on, the [`Uniform`]s, and a
//! variable `state0` and so on for each state.

use crate::dialect::Dialect;
use kikori_kernel::*;

/// A scalar that generated code is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Uniform {
    /// The number of elements.
    Count,
    /// A parameter.
    Parameter(ParameterId),
    /// A parameter that is part of an address, or a number of rounds.
    Position(ParameterId),
    /// The length of an input that is gathered from.
    Length(InputId),
}

impl Uniform {
    /// What the code calls it.
    pub fn name(self) -> String {
        match self {
            Uniform::Count => "count".into(),
            Uniform::Parameter(id) => format!("p{}", id.0),
            Uniform::Position(id) => format!("p{}_position", id.0),
            Uniform::Length(id) => format!("in{}_count", id.0),
        }
    }
}

/// Source text, indented by its braces.
#[derive(Default)]
pub struct Text {
    pub source: String,
    depth: usize,
}

impl Text {
    /// Text that will go inside some braces.
    pub fn nested(depth: usize) -> Self {
        Self { source: String::new(), depth }
    }

    /// Adds one line or several.
    pub fn add(&mut self, lines: impl AsRef<str>) {
        for line in lines.as_ref().lines().map(str::trim) {
            self.depth -= usize::from(line.starts_with('}'));
            self.source
                .extend(std::iter::repeat_n("    ", if line.is_empty() { 0 } else { self.depth }));
            self.source.extend([line, "\n"]);
            self.depth += usize::from(line.ends_with('{'));
        }
    }
}

pub struct Generator<'a> {
    pub kernel: &'a Kernel,
    pub dialect: &'a dyn Dialect,
    pub text: Text,
    /// What the text uses, with repeats.
    pub uniforms: Vec<Uniform>,
}

impl<'a> Generator<'a> {
    /// Starts the body of a function.
    pub fn new(kernel: &'a Kernel, dialect: &'a dyn Dialect) -> Self {
        Self { kernel, dialect, text: Text::nested(1), uniforms: vec![Uniform::Count] }
    }

    /// The text, and each uniform that it uses.
    pub fn finish(mut self) -> (String, Vec<Uniform>) {
        self.uniforms.sort_unstable();
        self.uniforms.dedup();
        (self.text.source, self.uniforms)
    }

    fn uniform(&mut self, uniform: Uniform) -> String {
        self.uniforms.push(uniform);
        uniform.name()
    }

    /// Declares the states. The last few start from `identities`, and the rest from parameters.
    pub fn declare_states(&mut self, identities: &[Scalar]) {
        let given = self.kernel.parameters.len() - identities.len();
        for (number, state) in self.kernel.states.iter().enumerate() {
            let initial = match state.initial.index().checked_sub(given) {
                Some(identity) => self.dialect.constant(identities[identity]),
                None => self.uniform(Uniform::Parameter(state.initial)),
            };
            self.variable(self.kernel.ty(state.next), &format!("state{number}"), &initial);
        }
    }

    pub fn items(&mut self, items: &[Item]) {
        let (kernel, dialect) = (self.kernel, self.dialect);
        for item in items {
            match item {
                Item::Value(value) => self.value(*value),
                Item::Fold { fold, body } => {
                    let Fold { rounds, carried } = &kernel.folds[fold.index()];
                    let name = |k| format!("fold{}_{k}", fold.0);
                    for (k, carried) in carried.iter().enumerate() {
                        self.variable(
                            kernel.ty(carried.initial),
                            &name(k),
                            &carried.initial.to_string(),
                        );
                        let nodes = [Node::Carried(*fold, k as u32), Node::Folded(*fold, k as u32)];
                        if !kernel
                            .instructions
                            .iter()
                            .any(|instruction| nodes.contains(&instruction.node))
                        {
                            self.text.add(dialect.mention(&name(k)));
                        }
                    }
                    let rounds = self.quantity(*rounds);
                    self.text.add(dialect.open_loop(&format!("round{}", fold.0), &rounds));
                    self.items(body);
                    for (k, carried) in carried.iter().enumerate() {
                        self.text.add(format!("{} = {};", name(k), carried.next));
                    }
                    self.text.add("}");
                }
                Item::Rare { select, body } => {
                    let Node::Op(Op::SelectRare(condition, rare, usual)) = kernel.node(*select)
                    else {
                        unreachable!("the item is a rare select")
                    };
                    self.variable(kernel.ty(*select), &select.to_string(), &usual.to_string());
                    self.text.add(format!("if ({condition}) {{"));
                    self.items(body);
                    self.text.add(format!("{select} = {rare};\n}}"));
                }
            }
        }
    }

    /// Ends an element, with a statement for each store that a function gives.
    pub fn end_element(&mut self, store: impl Fn(Type, &str, &str, Value) -> String) {
        for Store { output, address, value } in &self.kernel.stores {
            let position = self.address(address);
            self.text.add(store(
                self.kernel.ty(*value),
                &format!("out{}", output.0),
                &position,
                *value,
            ));
        }
        self.advance_states();
    }

    pub fn advance_states(&mut self) {
        for (number, state) in self.kernel.states.iter().enumerate() {
            self.text.add(format!("state{number} = {};", state.next));
        }
    }

    fn variable(&mut self, ty: Type, name: &str, initial: &str) {
        self.text.add(self.dialect.declare(self.dialect.type_name(ty), name, initial, true));
    }

    fn value(&mut self, value: Value) {
        let (kernel, dialect, ty) = (self.kernel, self.dialect, self.kernel.ty(value));
        let expression = match *kernel.node(value) {
            Node::Op(Op::Const(scalar)) => dialect.constant(scalar),
            Node::Op(op) => {
                let mut operand = None;
                op.for_each_operand(|value| operand = operand.or(Some(kernel.ty(value))));
                dialect.operation(ty, op, operand.unwrap_or(ty))
            }
            Node::Parameter(id) => self.uniform(Uniform::Parameter(id)),
            Node::Index => dialect.integer_of_position(ty, "i"),
            Node::Load(input, ref address) => {
                dialect.load(ty, &format!("in{}", input.0), &self.address(address))
            }
            Node::Gather(input, index) => return self.gather(value, input, index),
            Node::Recall(..) => unreachable!("a kernel that scatters is refused"),
            Node::State(state) => format!("state{}", state.0),
            Node::Counter(fold) => dialect.integer_of_position(ty, &format!("round{}", fold.0)),
            Node::Carried(fold, k) | Node::Folded(fold, k) => format!("fold{}_{k}", fold.0),
        };
        self.text.add(dialect.declare(
            dialect.type_name(ty),
            &value.to_string(),
            &expression,
            false,
        ));
    }

    fn gather(&mut self, value: Value, input: InputId, index: Value) {
        let (dialect, ty, at) = (self.dialect, self.kernel.ty(value), format!("{value}_at"));
        let position = dialect.position_of_integer(self.kernel.ty(index), index);
        self.text.add(dialect.declare(dialect.position_type(), &at, &position, false));
        self.variable(ty, &value.to_string(), &dialect.constant(Scalar::zero(ty)));
        let (zero, length) = (dialect.position(0), self.uniform(Uniform::Length(input)));
        let element = dialect.load(ty, &format!("in{}", input.0), &at);
        self.text
            .add(format!("if ({at} >= {zero} && {at} < {length}) {{\n{value} = {element};\n}}"));
    }

    fn quantity(&mut self, quantity: Quantity) -> String {
        match quantity {
            Quantity::Const(number) => self.dialect.position(number),
            Quantity::Parameter(id) => self.uniform(Uniform::Position(id)),
        }
    }

    /// The position of an address, as a sum.
    pub fn address(&mut self, address: &Address) -> String {
        let mut terms = match address.stride {
            0 => Vec::new(),
            1 => vec!["i".to_owned()],
            stride => vec![format!("i * {}", self.dialect.position(stride))],
        };
        terms.extend(address.base.map(|base| self.uniform(Uniform::Position(base))));
        for &(fold, step) in &address.steps {
            terms.push(format!("round{} * {}", fold.0, self.quantity(step)));
        }
        if address.offset != 0 || terms.is_empty() {
            terms.push(self.dialect.position(address.offset));
        }
        terms.join(" + ")
    }
}
