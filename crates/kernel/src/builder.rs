//! Making kernels.

use crate::*;
use rustc_hash::FxHashMap;

/// Appends instructions to a kernel. It shares equal ones, and computes those on constants.
///
/// It checks no types: [`Kernel::verify`] does.
#[derive(Clone, Debug, Default)]
pub struct Builder {
    pub(crate) kernel: Kernel,
    known: FxHashMap<Instruction, Value>,
}

macro_rules! shorthands {
    ($($method:ident: $($name:ident $op:ident),*;)*) => {$(shorthands!(@ $method $($name $op)*);)*};
    (@ unary $($name:ident $op:ident)*) => {$(
        #[doc = concat!("[`Unary::", stringify!($op), "`].")]
        pub fn $name(&mut self, a: Value) -> Value {
            self.unary(Unary::$op, a)
        }
    )*};
    (@ binary $($name:ident $op:ident)*) => {$(
        #[doc = concat!("[`Binary::", stringify!($op), "`].")]
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.binary(Binary::$op, a, b)
        }
    )*};
    (@ compare $($name:ident $op:ident)*) => {$(
        #[doc = concat!("[`Compare::", stringify!($op), "`].")]
        pub fn $name(&mut self, a: Value, b: Value) -> Value {
            self.compare(Compare::$op, a, b)
        }
    )*};
}

/// Appends to a list, and gives the position.
pub(crate) fn append<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl Builder {
    /// Starts an empty kernel.
    pub fn new(name: impl Into<String>) -> Self {
        Self { kernel: Kernel { name: name.into(), ..Kernel::default() }, ..Self::default() }
    }

    /// Starts a kernel that has the signature of another, and its folds with nothing to carry.
    pub(crate) fn like(model: &Kernel) -> Self {
        let capacity = 2 * model.instructions.len() + 32;
        let empty = |fold: &Fold| Fold { rounds: fold.rounds, carried: Vec::new() };
        let kernel = Kernel {
            name: model.name.clone(),
            parameters: model.parameters.clone(),
            inputs: model.inputs.clone(),
            outputs: model.outputs.clone(),
            instructions: Vec::with_capacity(capacity),
            folds: model.folds.iter().map(empty).collect(),
            ..Kernel::default()
        };
        Self { kernel, known: FxHashMap::with_capacity_and_hasher(capacity, Default::default()) }
    }

    /// The kernel. It may hold values that nothing uses.
    pub fn finish(self) -> Kernel {
        self.kernel
    }

    /// The kernel so far.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> Type {
        self.kernel.ty(value)
    }

    /// Declares the next parameter.
    pub fn add_parameter(&mut self, ty: Type) -> ParameterId {
        ParameterId(append(&mut self.kernel.parameters, ty))
    }

    /// Declares the next input.
    pub fn add_input(&mut self, ty: Type) -> InputId {
        InputId(append(&mut self.kernel.inputs, ty))
    }

    /// Declares the next output.
    pub fn add_output(&mut self, ty: Type) -> OutputId {
        OutputId(append(&mut self.kernel.outputs, ty))
    }

    /// Declares the next parameter, and gives its value.
    pub fn parameter(&mut self, ty: Type) -> Value {
        let parameter = self.add_parameter(ty);
        self.parameter_value(parameter)
    }

    /// Declares the next input, and gives its element `i`.
    pub fn input(&mut self, ty: Type) -> Value {
        let input = self.add_input(ty);
        self.load(input, Address::ELEMENT)
    }

    /// Declares the next output, with a value as its element `i`.
    pub fn output(&mut self, value: Value) -> OutputId {
        let output = self.add_output(self.ty(value));
        self.store(output, Address::ELEMENT, value);
        output
    }

    /// The value of a declared parameter.
    pub fn parameter_value(&mut self, parameter: ParameterId) -> Value {
        self.node(self.kernel.parameters[parameter.index()], Node::Parameter(parameter))
    }

    /// [`Node::Index`].
    pub fn index(&mut self, ty: Type) -> Value {
        self.node(ty, Node::Index)
    }

    /// [`Node::Load`].
    pub fn load(&mut self, input: InputId, address: Address) -> Value {
        self.node(self.kernel.inputs[input.index()], Node::Load(input, address))
    }

    /// [`Node::Gather`].
    pub fn gather(&mut self, input: InputId, position: Value) -> Value {
        self.node(self.kernel.inputs[input.index()], Node::Gather(input, position))
    }

    /// Writes a value.
    pub fn store(&mut self, output: OutputId, address: Address, value: Value) {
        self.kernel.stores.push(Store { output, address, value });
    }

    /// Declares the next output, which is written only by this [`Scatter`].
    pub fn scatter(&mut self, place: Place, value: Value) -> OutputId {
        let output = self.add_output(self.ty(value));
        self.kernel.scatters.push(Scatter { output, place, value });
        output
    }

    /// Adds the next reduction.
    pub fn reduce(&mut self, combine: Combine, value: Value) {
        self.kernel.reductions.push(Reduction { combine, value });
    }

    /// Adds the next fault.
    pub fn fault(&mut self, when: Value) {
        self.kernel.faults.push(when);
    }

    /// Adds the next state, and gives its value. It stays as it is until [`Builder::end_state`].
    pub fn begin_state(&mut self, initial: ParameterId) -> (StateId, Value) {
        let state = StateId(self.kernel.states.len() as u32);
        let value = self.node(self.kernel.parameters[initial.index()], Node::State(state));
        self.kernel.states.push(State { initial, next: value });
        (state, value)
    }

    /// Says what an element leaves in a state.
    pub fn end_state(&mut self, state: StateId, next: Value) {
        self.kernel.states[state.index()].next = next;
    }

    /// Opens a fold, and gives its variables as they are at the start of a round.
    pub fn begin_fold(&mut self, rounds: Quantity, initial: &[Value]) -> (FoldId, Vec<Value>) {
        let carried = initial.iter().map(|&initial| Carried { initial, next: initial }).collect();
        let fold = FoldId(append(&mut self.kernel.folds, Fold { rounds, carried }));
        (fold, self.variables(fold, Node::Carried))
    }

    /// [`Node::Counter`].
    pub fn counter(&mut self, ty: Type, fold: FoldId) -> Value {
        self.node(ty, Node::Counter(fold))
    }

    /// Closes a fold, and gives its variables as they are after the last round.
    pub fn end_fold(&mut self, fold: FoldId, next: &[Value]) -> Vec<Value> {
        for (carried, &next) in self.kernel.folds[fold.index()].carried.iter_mut().zip(next) {
            carried.next = next;
        }
        self.variables(fold, Node::Folded)
    }

    fn variables(&mut self, fold: FoldId, node: fn(FoldId, u32) -> Node) -> Vec<Value> {
        let carried = self.kernel.folds[fold.index()].carried.clone();
        (0..).zip(carried).map(|(k, c)| self.node(self.ty(c.initial), node(fold, k))).collect()
    }

    /// Any instruction.
    pub fn node(&mut self, ty: Type, node: Node) -> Value {
        match node {
            Node::Op(op) => self.op(ty, op),
            node => self.share(Instruction { ty, node }),
        }
    }

    /// Any operation, with a result of type `ty`.
    pub fn op(&mut self, ty: Type, op: Op) -> Value {
        let op = match op {
            Op::Convert(a) | Op::Saturate(a) | Op::Bitcast(a) if self.ty(a) == ty => return a,
            Op::Select(condition, a, b) | Op::SelectRare(condition, a, b) => {
                match self.kernel.constant(condition) {
                    Some(holds) => return if holds.bits() != 0 { a } else { b },
                    None if a == b => return a,
                    None => op,
                }
            }
            _ => self.fold_constants(ty, op).map_or(op, Op::Const),
        };
        self.share(Instruction { ty, node: Node::Op(op) })
    }

    /// Leaves alone what a kernel might compute otherwise: elementary functions, and denormals.
    pub(crate) fn fold_constants(&self, ty: Type, op: Op) -> Option<Scalar> {
        let mut constant = !matches!(op, Op::Math(..) | Op::Math2(..));
        op.for_each_operand(|operand| constant &= self.kernel.constant(operand).is_some());
        if !constant || !op.is_well_typed(ty, |operand| self.ty(operand)) {
            return None;
        }
        let operand = |value| self.kernel.constant(value).expect("checked above");
        let result = op.evaluate(ty, operand);
        (result == op.evaluate_in(Denormals::Flush, ty, operand)).then_some(result)
    }

    pub(crate) fn share(&mut self, instruction: Instruction) -> Value {
        let instructions = &mut self.kernel.instructions;
        let entry = self.known.entry(instruction);
        *entry.or_insert_with_key(|instruction| Value(append(instructions, instruction.clone())))
    }

    /// A constant: a [`Scalar`] or a Rust number.
    pub fn constant(&mut self, scalar: impl Into<Scalar>) -> Value {
        let scalar = scalar.into();
        self.share(Instruction { ty: scalar.ty(), node: Node::Op(Op::Const(scalar)) })
    }

    /// A whole number as a constant of any type; see [`Scalar::from_i128`].
    pub fn integer(&mut self, ty: Type, number: i128) -> Value {
        self.constant(Scalar::from_i128(ty, number))
    }

    /// A float as a constant of any type; see [`Scalar::from_f64`].
    pub fn float(&mut self, ty: Type, number: f64) -> Value {
        self.constant(Scalar::from_f64(ty, number))
    }

    /// [`Op::Unary`].
    pub fn unary(&mut self, op: Unary, a: Value) -> Value {
        self.op(self.ty(a), Op::Unary(op, a))
    }

    /// [`Op::Binary`].
    pub fn binary(&mut self, op: Binary, a: Value, b: Value) -> Value {
        self.op(self.ty(a), Op::Binary(op, a, b))
    }

    /// [`Op::Binary`] with a constant on the right, of the type of `a`.
    pub fn binary_with(&mut self, op: Binary, a: Value, number: i128) -> Value {
        let b = self.integer(self.ty(a), number);
        self.binary(op, a, b)
    }

    /// [`Op::Compare`].
    pub fn compare(&mut self, op: Compare, a: Value, b: Value) -> Value {
        self.op(Type::Bool, Op::Compare(op, a, b))
    }

    /// [`Op::Fma`].
    pub fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.op(self.ty(a), Op::Fma(a, b, c))
    }

    /// [`Op::Select`].
    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.op(self.ty(a), Op::Select(condition, a, b))
    }

    /// [`Op::SelectRare`].
    pub fn select_rare(&mut self, condition: Value, rare: Value, usual: Value) -> Value {
        self.op(self.ty(usual), Op::SelectRare(condition, rare, usual))
    }

    /// [`Op::Convert`].
    pub fn convert(&mut self, ty: Type, a: Value) -> Value {
        self.op(ty, Op::Convert(a))
    }

    /// [`Op::Saturate`].
    pub fn saturate(&mut self, ty: Type, a: Value) -> Value {
        self.op(ty, Op::Saturate(a))
    }

    /// [`Op::Bitcast`].
    pub fn bitcast(&mut self, ty: Type, a: Value) -> Value {
        self.op(ty, Op::Bitcast(a))
    }

    /// [`Op::Math`].
    pub fn math(&mut self, function: Math, a: Value) -> Value {
        self.op(self.ty(a), Op::Math(function, a))
    }

    /// [`Op::Math2`].
    pub fn math2(&mut self, function: Math2, a: Value, b: Value) -> Value {
        self.op(self.ty(a), Op::Math2(function, a, b))
    }

    shorthands! {
        unary: neg Neg, abs Abs, not Not, sqrt Sqrt;
        binary: add Add, sub Sub, mul Mul, div Div, min Min, max Max,
            and And, or Or, xor Xor, shl Shl, shr Shr;
        compare: equal Eq, not_equal Ne, less Lt, less_or_equal Le;
    }
}
