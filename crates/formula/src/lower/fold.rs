//! Moving a reduced loop inside a kernel that accumulates, so that its totals stay in registers.

use kikori_kernel::{Builder, Kernel, Node, Quantity, Type};

/// A kernel with no faults, whose last input is loaded from wherever its output is stored to, as a
/// fold. `steps` has how far a round moves each other input. A new last parameter counts the rounds.
pub fn fold(kernel: &Kernel, steps: &[i64]) -> Kernel {
    let mut builder = Builder::new(&kernel.name);
    kernel.parameters.iter().for_each(|&ty| _ = builder.add_parameter(ty));
    let rounds = Quantity::Parameter(builder.add_parameter(Type::I64));
    let inputs = Vec::from_iter(kernel.inputs.iter().map(|&ty| builder.add_input(ty)));
    let (result, output) = (inputs[steps.len()], builder.add_output(kernel.outputs[0]));

    let places = || kernel.stores.iter().map(|store| store.address.clone());
    let initial = Vec::from_iter(places().map(|place| builder.load(result, place)));
    let (fold, carried) = builder.begin_fold(rounds, &initial);
    let mut values = Vec::with_capacity(kernel.instructions.len());
    for instruction in &kernel.instructions {
        let value = match instruction.node.clone() {
            Node::Load(input, address) if input == result => {
                carried[places().position(|place| place == address).expect("it is stored too")]
            }
            Node::Load(input, mut address) => {
                let step = steps[input.index()];
                address.steps.extend((step != 0).then_some((fold, Quantity::Const(step))));
                builder.load(input, address)
            }
            Node::Op(op) => builder.op(instruction.ty, op.map_operands(|it| values[it.index()])),
            node => builder.node(instruction.ty, node),
        };
        values.push(value);
    }
    let next = Vec::from_iter(kernel.stores.iter().map(|store| values[store.value.index()]));
    for (place, total) in places().zip(builder.end_fold(fold, &next)) {
        builder.store(output, place, total);
    }
    builder.finish()
}
