//! Cutting a formula into steps.

use crate::function::{Function, Operator};
use crate::parser::{Item, Node};
use crate::{Error, Formula, Number, Reducer};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// What gives the value of the next slot. The first slots hold the formula's variables, and the
/// last its result.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Arithmetic on Python numbers alone.
    Number(Expression),
    /// A loop that makes an array.
    Pass(Pass),
}

/// An expression with no reduction in it.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub(crate) nodes: Vec<Node>,
    /// The slot of each input.
    pub inputs: Vec<usize>,
    /// Whether each input is used as an exponent.
    exponents: Vec<bool>,
}

/// One pass over memory.
#[derive(Clone, Debug, PartialEq)]
pub struct Pass {
    /// What is computed for each element.
    pub expression: Expression,
    /// What is then done with the elements, other than storing them.
    pub reduction: Option<Reduction>,
}

/// The combining of elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reduction {
    /// How two combine.
    pub reducer: Reducer,
    /// The axis that goes, counted from the end if negative. With none, all go.
    pub axis: Option<i128>,
}

impl Expression {
    /// From nodes whose inputs are slots.
    pub(crate) fn new(mut nodes: Vec<Node>) -> Self {
        let (mut inputs, mut exponents, mut positions) =
            (Vec::new(), Vec::new(), FxHashMap::default());
        for at in 0..nodes.len() {
            let Node::Input(slot) = nodes[at] else { continue };
            let position = *positions.entry(slot).or_insert_with(|| {
                inputs.push(slot);
                exponents.push(false);
                inputs.len() - 1
            });
            exponents[position] |=
                nodes.get(at + 1) == Some(&Node::Apply(Function::Operator(Operator::Power)));
            nodes[at] = Node::Input(position);
        }
        Self { nodes, inputs, exponents }
    }

    /// The number of its operations and operands.
    pub(crate) fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Roughly, how many additions take as long as one of its values.
    pub(crate) fn cost(&self) -> usize {
        self.nodes.iter().map(|node| if let Node::Apply(it) = node { it.cost() } else { 1 }).sum()
    }

    /// What a kernel depends on, of a number that is given as an input.
    #[inline]
    pub fn class(&self, input: usize, number: Number) -> u16 {
        let exponent = if self.exponents[input] { number.usual_exponent() } else { None };
        u16::from_le_bytes([number.class(), exponent.unwrap_or(i8::MAX) as u8])
    }

    /// The value of a [`Step::Number`], given that of each slot that it reads.
    #[inline]
    pub fn evaluate(&self, slot: impl Fn(usize) -> Number) -> Result<Number, Error> {
        let mut stack = SmallVec::<[Number; 4]>::new();
        for &node in &self.nodes {
            let number = match node {
                Node::Input(position) => slot(self.inputs[position]),
                Node::Literal(number) => number,
                Node::Apply(function) => {
                    let Function::Operator(operator) = function else {
                        unreachable!("only operators keep numbers Python's")
                    };
                    let first = stack.len() - function.arity();
                    let result = Number::apply(operator, &stack[first..])?;
                    stack.truncate(first);
                    result
                }
            };
            stack.push(number);
        }
        Ok(stack[0])
    }
}

/// How much is known of a part of a formula.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Literal,
    Number,
    Array,
}

struct Cutter {
    variables: usize,
    steps: Vec<Step>,
    /// What belongs to no step yet.
    nodes: Vec<Node>,
    /// Where the nodes of each value on the stack start.
    stack: Vec<(usize, Level)>,
}

impl Formula {
    /// Its steps, given which variables are Python numbers. The last is a pass.
    pub fn steps(&self, is_number: &[bool]) -> Result<Vec<Step>, Error> {
        let mut cutter = Cutter {
            variables: is_number.len(),
            steps: Vec::new(),
            nodes: Vec::new(),
            stack: Vec::new(),
        };
        for &item in &self.items {
            match item {
                Item::Node(node @ Node::Literal(_)) => cutter.push(node, Level::Literal),
                Item::Node(node @ Node::Input(it)) => {
                    cutter.push(node, if is_number[it] { Level::Number } else { Level::Array });
                }
                Item::Node(Node::Apply(function)) => cutter.apply(function)?,
                Item::Reduce(reduction) => cutter.finish_pass(Some(reduction)),
            }
        }
        if !matches!(self.items.last(), Some(Item::Reduce(_))) {
            cutter.finish_pass(None);
        }
        Ok(cutter.steps)
    }
}

impl Cutter {
    fn push(&mut self, node: Node, level: Level) {
        self.stack.push((self.nodes.len(), level));
        self.nodes.push(node);
    }

    /// The slot of a step, which is added unless there is an equal one. Zeros of either sign are
    /// equal as numbers, so steps that have one are never shared.
    fn slot(&mut self, step: Step) -> Node {
        let (Step::Number(expression) | Step::Pass(Pass { expression, .. })) = &step;
        let has_sign =
            |node: &Node| matches!(node, Node::Literal(Number::Float(0.0) | Number::Complex(..)));
        let is_plain = !expression.nodes.iter().any(has_sign);
        let position = self.steps.iter().position(|other| is_plain && *other == step);
        Node::Input(
            self.variables
                + position.unwrap_or_else(|| {
                    self.steps.push(step);
                    self.steps.len() - 1
                }),
        )
    }

    fn apply(&mut self, function: Function) -> Result<(), Error> {
        let first = self.stack.len() - function.arity();
        let start = self.stack[first].0;
        let level = self.stack[first..].iter().map(|it| it.1).max();
        match (function, level) {
            (Function::Operator(operator), Some(Level::Literal)) => {
                let literal = |node| if let Node::Literal(it) = node { Some(it) } else { None };
                let operands = Vec::from_iter(self.nodes.drain(start..).filter_map(literal));
                self.stack.truncate(first);
                self.push(Node::Literal(Number::apply(operator, &operands)?), Level::Literal);
                return Ok(());
            }
            (Function::Operator(_), Some(Level::Number)) => {
                self.stack.truncate(first);
                self.stack.push((start, Level::Number));
            }
            _ => {
                self.cut_numbers(first);
                self.stack.push((start, Level::Array));
            }
        }
        self.nodes.push(Node::Apply(function));
        Ok(())
    }

    /// Pops the values from `first` on, and makes a step of each that computes a number.
    fn cut_numbers(&mut self, first: usize) {
        let mut end = self.nodes.len();
        for (start, level) in self.stack.split_off(first).into_iter().rev() {
            if level == Level::Number && end - start > 1 {
                let slot =
                    self.slot(Step::Number(Expression::new(self.nodes[start..end].to_vec())));
                self.nodes.splice(start..end, [slot]);
            }
            end = start;
        }
    }

    fn finish_pass(&mut self, reduction: Option<Reduction>) {
        let top = self.stack.len() - 1;
        let start = self.stack[top].0;
        self.cut_numbers(top);
        let expression = Expression::new(self.nodes.split_off(start));
        let slot = self.slot(Step::Pass(Pass { expression, reduction }));
        self.push(slot, Level::Array);
    }
}
