//! Kernels and plans as text for people.

use crate::plan::{ArrayId, Failure, Launch, Operand, Step};
use crate::*;
use std::fmt::{self, Display, Formatter, Write};

macro_rules! numbered {
    ($($name:ty: $prefix:literal),*) => {$(
        impl Display for $name {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.0)
            }
        }
    )*};
}

numbered!(Value: "v", ParameterId: "p", InputId: "in", OutputId: "out");
numbered!(StateId: "state", FoldId: "fold", ArrayId: "a");

/// Writes `AddSat` as `add_sat`.
macro_rules! snake_case {
    ($($name:ty),*) => {$(
        impl Display for $name {
            fn fmt(&self, f: &mut Formatter) -> fmt::Result {
                format!("{self:?}").char_indices().try_for_each(|(at, letter)| {
                    if at > 0 && letter.is_uppercase() {
                        f.write_char('_')?;
                    }
                    f.write_char(letter.to_ascii_lowercase())
                })
            }
        }
    )*};
}

snake_case!(Unary, Binary, Compare, Math, Math2, Combine);

fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Op {
    /// What listings and messages call the operation.
    pub fn name(self) -> String {
        match self {
            Op::Const(_) => "const".into(),
            Op::Unary(op, _) => op.to_string(),
            Op::Binary(op, ..) => op.to_string(),
            Op::Compare(op, ..) => op.to_string(),
            Op::Fma(..) => "fma".into(),
            Op::Select(..) => "select".into(),
            Op::SelectRare(..) => "select_rare".into(),
            Op::Convert(_) => "convert".into(),
            Op::Saturate(_) => "saturate".into(),
            Op::Bitcast(_) => "bitcast".into(),
            Op::Math(function, _) => function.to_string(),
            Op::Math2(function, ..) => function.to_string(),
        }
    }

    fn text(self, operand: impl Fn(Value) -> String) -> String {
        let mut operands = Vec::new();
        self.for_each_operand(|value| operands.push(operand(value)));
        match self {
            Op::Const(scalar) => scalar.to_string(),
            _ => format!("{} {}", self.name(), list(operands)),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&self.text(|value| value.to_string()))
    }
}

impl Display for Quantity {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Quantity::Const(number) => number.fmt(f),
            Quantity::Parameter(parameter) => parameter.fmt(f),
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let mut terms = Vec::new();
        match self.stride {
            0 => {}
            1 => terms.push("i".into()),
            stride => terms.push(format!("{stride}*i")),
        }
        terms.extend(self.steps.iter().map(|(fold, step)| format!("{step}*{fold}")));
        terms.extend(self.base.map(|base| base.to_string()));
        if self.offset != 0 || terms.is_empty() {
            terms.push(self.offset.to_string());
        }
        f.write_str(&terms.join(" + ").replace("+ -", "- "))
    }
}

/// Constants and parameters stand where they are used. The values of a valid kernel are nested as
/// in its [`Schedule`], which leaves out the unused ones.
impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let declare = |prefix: &'static str, brackets: &'static str, types: &[Type]| {
            let types = types.iter().enumerate();
            types.map(|(k, ty)| format!("{prefix}{k}: {ty}{brackets}")).collect::<Vec<_>>()
        };
        let given =
            [declare("p", "", &self.parameters), declare("in", "[]", &self.inputs)].concat();
        let outputs = list(declare("out", "[]", &self.outputs));
        writeln!(f, "kernel {}({}) -> ({outputs})", self.name.escape_debug(), list(given))?;
        let schedule = match self.verify() {
            Ok(()) => self.schedule(),
            Err(_) => {
                Schedule { uniform: Vec::new(), element: self.values().map(Item::Value).collect() }
            }
        };
        self.write_items(f, &schedule.uniform, 2)?;
        writeln!(f, "  for each i")?;
        self.write_items(f, &schedule.element, 4)?;
        for (k, &fault) in self.faults.iter().enumerate() {
            writeln!(f, "    fault {k} if {}", self.operand(fault))?;
        }
        for Store { output, address, value } in &self.stores {
            writeln!(f, "    {output}[{address}] = {}", self.operand(*value))?;
        }
        for &Scatter { output, place, value } in &self.scatters {
            let (operand, value) = (self.operand(place.operand()), self.operand(value));
            match place {
                Place::At(_) => writeln!(f, "    scatter {output}[{operand}] = {value}"),
                Place::Next(_) => writeln!(f, "    append {value} to {output} if {operand}"),
            }?;
        }
        for Reduction { combine, value } in &self.reductions {
            writeln!(f, "    reduce {combine} {}", self.operand(*value))?;
        }
        for (k, State { initial, next }) in self.states.iter().enumerate() {
            writeln!(f, "    next state{k} = {} (at first {initial})", self.operand(*next))?;
        }
        Ok(())
    }
}

impl Kernel {
    fn operand(&self, value: Value) -> String {
        match self.instructions.get(value.index()).map(|instruction| &instruction.node) {
            Some(Node::Op(Op::Const(scalar)))
                if scalar.ty().is_integer() && scalar.to_i128() > 0xf_ffff =>
            {
                format!("{:#x}", scalar.bits())
            }
            Some(Node::Op(Op::Const(scalar))) => scalar.to_string(),
            Some(Node::Parameter(parameter)) => parameter.to_string(),
            _ => value.to_string(),
        }
    }

    fn write_items(&self, f: &mut Formatter, items: &[Item], indent: usize) -> fmt::Result {
        for item in items {
            match item {
                Item::Value(value) => self.write_value(f, *value, indent)?,
                Item::Fold { fold, body } => {
                    let Fold { rounds, carried } = &self.folds[fold.index()];
                    let initial = list(carried.iter().map(|carried| self.operand(carried.initial)));
                    writeln!(f, "{:indent$}for {fold} below {rounds}, from {initial}", "")?;
                    self.write_items(f, body, indent + 2)?;
                    let next = list(carried.iter().map(|carried| self.operand(carried.next)));
                    writeln!(f, "{:indent$}  next {next}", "")?;
                }
                Item::Rare { select, body } => {
                    if !body.is_empty() {
                        writeln!(f, "{:indent$}rarely", "")?;
                        self.write_items(f, body, indent + 2)?;
                    }
                    self.write_value(f, *select, indent)?;
                }
            }
        }
        Ok(())
    }

    fn write_value(&self, f: &mut Formatter, value: Value, indent: usize) -> fmt::Result {
        let definition = match self.node(value) {
            Node::Op(Op::Const(_)) | Node::Parameter(_) => return Ok(()),
            Node::Op(op) => op.text(|operand| self.operand(operand)),
            Node::Index => "i".into(),
            Node::Load(input, address) => format!("{input}[{address}]"),
            Node::Gather(input, position) => format!("gather {input}[{}]", self.operand(*position)),
            Node::Recall(output, at) => format!("recall {output}[{}]", self.operand(*at)),
            Node::State(state) => state.to_string(),
            Node::Counter(fold) => fold.to_string(),
            Node::Carried(fold, k) => format!("carried {fold}.{k}"),
            Node::Folded(fold, k) => format!("folded {fold}.{k}"),
        };
        writeln!(f, "{:indent$}{value}: {} = {definition}", "", self.ty(value))
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{place}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

/// The steps of a valid plan, and then its kernels.
impl Display for Plan {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let scalar = |value: Value| format!("{value}: {}", self.scalars[value.index()]);
        let array = |array: ArrayId| format!("{array}: {}[]", self.arrays[array.index()]);
        let declare = |operands: &[Operand]| {
            list(operands.iter().map(|&operand| match operand {
                Operand::Scalar(value) => scalar(value),
                Operand::Array(id) => array(id),
            }))
        };
        let (arguments, results) = (declare(&self.arguments), declare(&self.results));
        writeln!(f, "plan {}({arguments}) -> ({results})", self.name.escape_debug())?;
        for step in &self.steps {
            match step {
                Step::Compute { target, op } => writeln!(f, "  {} = {op}", scalar(*target)),
                Step::Length { target, array } => {
                    writeln!(f, "  {} = length {array}", scalar(*target))
                }
                Step::Element { target, array, index } => {
                    writeln!(f, "  {} = {array}[{index}]", scalar(*target))
                }
                Step::Fail { when, failure } => writeln!(f, "  fail if {when}: {failure}"),
                Step::Allocate { array: id, length } => {
                    writeln!(f, "  {} = allocate {length}", array(*id))
                }
                Step::Table { array: id, bytes } => {
                    writeln!(f, "  {} = table of {} bytes", array(*id), bytes.len())
                }
                Step::Launch(launch) => write!(f, "{launch}"),
            }?;
        }
        self.launches().try_for_each(|launch| write!(f, "\n{}", launch.kernel))
    }
}

impl Display for Launch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (values, arrays) = (Value::to_string, ArrayId::to_string);
        let given = list(self.parameters.iter().map(values).chain(self.inputs.iter().map(arrays)));
        let made = list(self.outputs.iter().map(arrays).chain(self.results.iter().map(values)));
        let (name, rarely) =
            (self.kernel.name.escape_debug(), if self.rare { "rarely " } else { "" });
        let pieces = self.lag.map_or(String::new(), |lag| format!(", {lag} at a time"));
        writeln!(f, "  {rarely}launch {name}({given}) -> ({made}) over {}{pieces}", self.length)?;
        let mut failures = self.failures.iter().enumerate();
        failures.try_for_each(|(k, failure)| writeln!(f, "    fault {k}: {failure}"))
    }
}
