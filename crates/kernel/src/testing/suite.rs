//! The tests that every back end passes.

use super::{Case, Features, Random, Run, edge_values};
use crate::*;

/// Each test takes a back end: a function that runs a case, or gives `None` for a kernel that it
/// refuses. It panics at the first run that disagrees with the reference evaluator, and gives the
/// number of kernels refused.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    /// What the back end is meant to have.
    pub features: Features,
}

impl Suite {
    /// Every operation at every type, on all pairs of edge values and on random ones. A right
    /// operand is an array, a parameter and a constant in turn.
    pub fn primitives(&self, back_end: impl FnMut(&Case) -> Option<Run>) -> usize {
        let mut random = Random::new(1);
        let mut cases = Vec::new();
        for &operand in &self.features.types {
            for (ty, op) in self.operations(operand) {
                cases.push(primitive(ty, op, operand, &mut random));
                if self.features.flushing
                    && (ty.is_float() || operand.is_float())
                    && !matches!(op, Op::Math(..) | Op::Math2(..))
                {
                    cases.push(Case {
                        denormals: Denormals::Flush,
                        ..primitive(ty, op, operand, &mut random)
                    });
                }
                if let Op::Binary(..) | Op::Compare(..) | Op::Math2(..) = op {
                    cases.push(with_uniform_operands(ty, op, operand, &mut random));
                }
            }
        }
        check_all(cases, back_end)
    }

    /// Every reduction at every type, at lengths around the sizes of vectors and blocks.
    pub fn reductions(&self, back_end: impl FnMut(&Case) -> Option<Run>) -> usize {
        let mut random = Random::new(2);
        let mut cases = Vec::new();
        for &ty in &self.features.types {
            for &combine in Combine::ALL.iter().filter(|combine| combine.binary().accepts(ty)) {
                let mut builder = Builder::new(format!("{combine} of {ty}"));
                let value = builder.input(ty);
                builder.reduce(combine, value);
                for length in [0, 1, 5, 64, 100, 1024, 1025, 3000, 7 * 1024 + 77] {
                    let mut case =
                        Case::new(builder.kernel().clone(), length, Vec::new(), &mut random);
                    // Long runs of wild floats would all come to NaN.
                    if ty.is_float() && length > 5 {
                        let tame = |_| Scalar::from_f64(ty, 1.0 + random.unit() / 16.0);
                        case.inputs[0] = Array::from_fn(ty, length, tame).expect("a small array");
                    }
                    cases.push(case);
                }
            }
        }
        check_all(cases, back_end)
    }

    /// One [`Case::random`] for each seed.
    pub fn random_kernels(
        &self,
        seeds: std::ops::Range<u64>,
        back_end: impl FnMut(&Case) -> Option<Run>,
    ) -> usize {
        check_all(seeds.map(|seed| Case::random(seed, &self.features)), back_end)
    }

    /// The operations on a type, with the types of their results. `Value(3)` is a `Bool`.
    fn operations(&self, operand: Type) -> Vec<(Type, Op)> {
        let [a, b, c, condition] = [0, 1, 2, 3].map(Value);
        let mut same =
            vec![Op::Fma(a, b, c), Op::Select(condition, a, b), Op::SelectRare(condition, a, b)];
        same.extend(Unary::ALL.iter().map(|&op| Op::Unary(op, a)));
        same.extend(Binary::ALL.iter().map(|&op| Op::Binary(op, a, b)));
        if self.features.math {
            same.extend(Math::ALL.iter().map(|&function| Op::Math(function, a)));
            same.extend(Math2::ALL.iter().map(|&function| Op::Math2(function, a, b)));
        }
        let changes = |&ty| [Op::Convert(a), Op::Saturate(a), Op::Bitcast(a)].map(|op| (ty, op));
        (same.into_iter().map(|op| (operand, op)))
            .chain(Compare::ALL.iter().map(|&op| (Type::Bool, Op::Compare(op, a, b))))
            .chain(self.features.types.iter().filter(|&&ty| ty != operand).flat_map(changes))
            .filter(|(ty, op)| {
                op.is_well_typed(*ty, |v| if v == condition { Type::Bool } else { operand })
            })
            .collect()
    }
}

fn check_all(
    cases: impl IntoIterator<Item = Case>,
    mut back_end: impl FnMut(&Case) -> Option<Run>,
) -> usize {
    cases.into_iter().filter(|case| back_end(case).map(|run| case.check(&run)).is_none()).count()
}

/// A case whose first elements are all combinations of edge values in up to two inputs.
fn on_edges(kernel: Kernel, parameters: Vec<Scalar>, operand: Type, random: &mut Random) -> Case {
    let edges = edge_values(operand);
    let crossed = kernel.inputs.iter().filter(|&&ty| ty == operand).count().min(2) as u32;
    let combinations = edges.len().pow(crossed);
    let mut case = Case::new(kernel, combinations + 201, parameters, random);
    for (input, k) in case.inputs.iter_mut().filter(|input| input.ty() == operand).zip(0..crossed) {
        for at in 0..combinations {
            input.as_mut_slice().set(at, edges[at / edges.len().pow(k) % edges.len()]);
        }
    }
    case
}

fn primitive(ty: Type, op: Op, operand: Type, random: &mut Random) -> Case {
    let mut builder = Builder::new(format!("{} of {operand}", op.name()));
    let op = op
        .map_operands(|value| builder.input(if value == Value(3) { Type::Bool } else { operand }));
    let result = builder.op(ty, op);
    builder.output(result);
    on_edges(builder.finish(), Vec::new(), operand, random)
}

fn with_uniform_operands(ty: Type, op: Op, operand: Type, random: &mut Random) -> Case {
    let mut builder = Builder::new(format!("{} of {operand} and uniform values", op.name()));
    let left = builder.input(operand);
    let parameters = vec![Scalar::from_i128(operand, 5), random.scalar(operand)];
    let mut rights: Vec<_> = parameters.iter().map(|_| builder.parameter(operand)).collect();
    let numbers =
        if matches!(op, Op::Math2(..)) { &[2][..] } else { &[1, 7, 8, -1, operand.bits().into()] };
    rights.extend(numbers.iter().map(|&number| builder.integer(operand, number)));
    rights.push(builder.constant(random.scalar(operand)));
    for right in rights {
        let result =
            builder.op(ty, op.map_operands(|value| if value == Value(0) { left } else { right }));
        builder.output(result);
    }
    on_edges(builder.finish(), parameters, operand, random)
}
