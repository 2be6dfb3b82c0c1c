//! The reference evaluator: slow, and the definition of what a kernel computes.

use crate::reduce::Accumulator;
use crate::*;

impl Kernel {
    /// Runs `length` elements, one at a time. Gives the reductions, then the final states.
    pub fn evaluate(
        &self,
        length: usize,
        parameters: &[Scalar],
        inputs: &[Slice],
        outputs: &mut [SliceMut],
        denormals: Denormals,
    ) -> Result<Vec<Scalar>, CallError> {
        self.check_call(length, parameters, inputs, outputs)?;
        let expanded = self.has_math().then(|| self.expand_math());
        let kernel = expanded.as_ref().unwrap_or(self);
        let schedule = kernel.schedule();
        let mut machine = Machine {
            kernel,
            parameters,
            inputs,
            outputs,
            denormals,
            index: 0,
            values: vec![Scalar::from(false); kernel.instructions.len()],
            states: kernel.states.iter().map(|state| parameters[state.initial.index()]).collect(),
            rounds: vec![0; kernel.folds.len()],
            carried: vec![Vec::new(); kernel.folds.len()],
        };
        let accumulator =
            |r: &Reduction| Accumulator::new(r.combine, kernel.ty(r.value), denormals);
        let mut accumulators: Vec<_> = kernel.reductions.iter().map(accumulator).collect();
        let mut packed = vec![0; kernel.outputs.len()];
        if length > 0 {
            machine.run(&schedule.uniform);
        }
        for index in 0..length {
            machine.index = index;
            machine.run(&schedule.element);
            if let Some(fault) = kernel.faults.iter().position(|&fault| machine.holds(fault)) {
                return Err(CallError::Fault { index, fault });
            }
            for Store { output, address, value } in &kernel.stores {
                machine.write(*output, machine.position(address), *value);
            }
            for &Scatter { output, place, value } in &kernel.scatters {
                match place {
                    Place::At(at) => machine.write(output, machine.within(output, at), value),
                    Place::Next(condition) if machine.holds(condition) => {
                        machine.write(output, packed[output.index()], value);
                        packed[output.index()] += 1;
                    }
                    Place::Next(_) => {}
                }
            }
            for (accumulator, reduction) in accumulators.iter_mut().zip(&kernel.reductions) {
                accumulator.push(machine.get(reduction.value));
            }
            for (slot, state) in machine.states.iter_mut().zip(&kernel.states) {
                *slot = machine.values[state.next.index()];
            }
        }
        Ok(accumulators.into_iter().map(Accumulator::finish).chain(machine.states).collect())
    }
}

struct Machine<'a, 'b> {
    kernel: &'a Kernel,
    parameters: &'a [Scalar],
    inputs: &'a [Slice<'a>],
    outputs: &'a mut [SliceMut<'b>],
    denormals: Denormals,
    index: usize,
    values: Vec<Scalar>,
    states: Vec<Scalar>,
    /// For each fold, the rounds that it has finished.
    rounds: Vec<i64>,
    carried: Vec<Vec<Scalar>>,
}

impl Machine<'_, '_> {
    fn get(&self, value: Value) -> Scalar {
        self.values[value.index()]
    }

    fn holds(&self, condition: Value) -> bool {
        self.get(condition).bits() != 0
    }

    fn quantity(&self, quantity: Quantity) -> i64 {
        quantity.evaluate(|id| self.parameters[id.index()].to_i64())
    }

    /// The call was checked, so the position is in its array even if a partial sum wraps.
    fn position(&self, address: &Address) -> usize {
        let base = address.base.map_or(0, |base| self.quantity(Quantity::Parameter(base)));
        (address.steps.iter())
            .map(|&(fold, step)| self.rounds[fold.index()].wrapping_mul(self.quantity(step)))
            .chain([address.stride.wrapping_mul(self.index as i64), base])
            .fold(address.offset, i64::wrapping_add) as usize
    }

    /// The place that [`Place::At`] means.
    fn within(&self, output: OutputId, position: Value) -> usize {
        (self.get(position).bits() as usize).min(self.outputs[output.index()].len() - 1)
    }

    fn write(&mut self, output: OutputId, position: usize, value: Value) {
        let element = self.get(value);
        self.outputs[output.index()].set(position, element);
    }

    fn run(&mut self, items: &[Item]) {
        for item in items {
            match *item {
                Item::Value(value) => self.values[value.index()] = self.compute(value),
                Item::Fold { fold, ref body } => self.fold(fold, body),
                Item::Rare { select, ref body } => {
                    if matches!(*self.kernel.node(select), Node::Op(Op::SelectRare(c, ..)) if self.holds(c))
                    {
                        self.run(body);
                    }
                    self.values[select.index()] = self.compute(select);
                }
            }
        }
    }

    fn fold(&mut self, id: FoldId, body: &[Item]) {
        let fold = &self.kernel.folds[id.index()];
        self.carried[id.index()] = fold.carried.iter().map(|c| self.get(c.initial)).collect();
        for round in 0..self.quantity(fold.rounds) {
            self.rounds[id.index()] = round;
            self.run(body);
            for (slot, carried) in self.carried[id.index()].iter_mut().zip(&fold.carried) {
                *slot = self.values[carried.next.index()];
            }
        }
    }

    fn compute(&self, value: Value) -> Scalar {
        let ty = self.kernel.ty(value);
        let element = |input: InputId, position: Option<usize>| {
            position.and_then(|at| self.inputs[input.index()].get(at)).unwrap_or(Scalar::zero(ty))
        };
        match *self.kernel.node(value) {
            Node::Op(op) => op.evaluate_in(self.denormals, ty, |operand| self.get(operand)),
            Node::Parameter(parameter) => self.parameters[parameter.index()],
            Node::Index => Scalar::from_bits(ty, self.index as u64),
            Node::Load(input, ref address) => element(input, Some(self.position(address))),
            Node::Gather(input, position) => {
                element(input, self.get(position).to_i128().try_into().ok())
            }
            Node::Recall(output, position) => {
                let array = self.outputs[output.index()].as_slice();
                array.get(self.within(output, position)).expect("the position is within")
            }
            Node::State(state) => self.states[state.index()],
            Node::Counter(fold) => Scalar::from_bits(ty, self.rounds[fold.index()] as u64),
            Node::Carried(fold, k) | Node::Folded(fold, k) => {
                self.carried[fold.index()][k as usize]
            }
        }
    }
}
