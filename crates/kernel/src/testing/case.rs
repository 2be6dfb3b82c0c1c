//! One call of a kernel, and what comes of it.

use super::Random;
use crate::*;

/// A kernel with arguments that it accepts.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Case {
    pub kernel: Kernel,
    pub length: usize,
    pub denormals: Denormals,
    pub parameters: Vec<Scalar>,
    pub inputs: Vec<Array>,
    /// What the outputs hold before the call.
    pub outputs: Vec<Array>,
}

/// What a call has left.
#[derive(Clone, Debug)]
pub struct Run {
    /// The reductions and the final states, or the fault.
    pub results: Result<Vec<Scalar>, CallError>,
    /// The output arrays.
    pub outputs: Vec<Array>,
}

impl Case {
    /// A call with random arrays, each ending at the last element that is loaded or stored.
    pub fn new(
        kernel: Kernel,
        length: usize,
        parameters: Vec<Scalar>,
        random: &mut Random,
    ) -> Case {
        let mut array = |ty, extent: Option<Extent>, indexed: bool| {
            let needed = extent.map_or(0, |extent| extent.last as usize + 1);
            let len = needed + if indexed && needed <= 1 { random.below(300) } else { 0 };
            Array::from_fn(ty, len, |_| random.scalar(ty)).expect("a small array")
        };
        let inputs = ((0..).map(InputId).zip(&kernel.inputs))
            .map(|(id, &ty)| {
                array(ty, kernel.input_extent(id, length, &parameters), kernel.gathers(id))
            })
            .collect();
        let outputs = ((0..).map(OutputId).zip(&kernel.outputs))
            .map(|(id, &ty)| {
                let updated = kernel.updates().any(|(output, ..)| output == id);
                array(ty, kernel.output_extent(id, length, &parameters), updated)
            })
            .collect();
        Case { kernel, length, denormals: Denormals::Keep, parameters, inputs, outputs }
    }

    /// Calls a function with the inputs and with copies of the outputs.
    pub fn run(
        &self,
        call: impl FnOnce(&[Slice], &mut [SliceMut]) -> Result<Vec<Scalar>, CallError>,
    ) -> Run {
        let inputs: Vec<_> = self.inputs.iter().map(Array::as_slice).collect();
        let mut outputs = self.outputs.clone();
        let results =
            call(&inputs, &mut outputs.iter_mut().map(Array::as_mut_slice).collect::<Vec<_>>());
        Run { results, outputs }
    }

    /// Panics, showing the kernel, unless a run agrees with the reference evaluator's.
    pub fn check(&self, run: &Run) {
        if let Some(difference) = self.difference(&Run::of(&self.kernel, self), run) {
            let Case { kernel, length, denormals, parameters, .. } = self;
            panic!(
                "{difference}\nlength {length}, {denormals:?} denormals, parameters {parameters:?}\n{kernel}"
            );
        }
    }

    /// How many elements a call appends to an output, if it does.
    fn appended(&self, output: OutputId) -> Option<usize> {
        let scatter = self.kernel.scatters.iter().find(|scatter| scatter.output == output)?;
        let Place::Next(condition) = scatter.place else { return None };
        let mut counting = self.kernel.clone();
        let value = Value(counting.instructions.len() as u32);
        let node = Node::Op(Op::Convert(condition));
        counting.instructions.push(Instruction { ty: Type::I64, node });
        counting.reductions = vec![Reduction { combine: Combine::Add, value }];
        Some(Run::of(&counting, self).results.ok()?[0].to_i64() as usize)
    }

    fn difference(&self, expected: &Run, found: &Run) -> Option<String> {
        let agree = match (&expected.results, &found.results) {
            (Ok(a), Ok(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.agrees_with(*b)),
            (a, b) if a == b => return None,
            _ => false,
        };
        let element = expected.outputs.iter().enumerate().find_map(|(output, array)| {
            let pairs = array.as_slice().iter().zip(found.outputs[output].as_slice().iter());
            let pairs = pairs.take(self.appended(OutputId(output as u32)).unwrap_or(usize::MAX));
            let (at, (a, b)) = pairs.enumerate().find(|(_, (a, b))| !a.agrees_with(*b))?;
            let inputs: Vec<_> =
                self.inputs.iter().filter_map(|input| input.as_slice().get(at)).collect();
            Some(format!("out{output}[{at}] is {b:?}, not {a:?}; the inputs there are {inputs:?}"))
        });
        let results = || format!("the results are {:?}, not {:?}", found.results, expected.results);
        element
            .filter(|_| expected.results.is_ok() && found.results.is_ok())
            .or((!agree).then(results))
    }
}

impl Run {
    /// What the reference evaluator makes of a case's arguments, given to any kernel.
    pub fn of(kernel: &Kernel, case: &Case) -> Run {
        case.run(|inputs, outputs| {
            kernel.evaluate(case.length, &case.parameters, inputs, outputs, case.denormals)
        })
    }
}
