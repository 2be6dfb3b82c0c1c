//! From a kernel with no virtual arrays to a function: its signature, its loads and its stores.

use super::Refusal;
use super::code::{Code, Term, find};
use super::select::{Held, has};
use crate::lower::unsigned;
use crate::opcode::Effect;
use crate::{Fetch, Function, Kind, Opcode, ParameterKind, Variable};
use kikori_kernel::{Address, Combine, InputId, Instruction, Kernel, Node, Op, Store, Type};

/// The variables are the outputs, the inputs, the parameters and the reductions, in that order.
pub(super) fn translate(kernel: &Kernel, name: &str) -> Result<Function, Refusal> {
    if !kernel.states.is_empty() {
        return Err(Refusal::lacks("scan"));
    }
    if !kernel.scatters.is_empty() {
        return Err(Refusal::lacks("store to a place that depends on the data"));
    }
    if kernel.faults.iter().any(|&fault| kernel.constant(fault).is_none_or(|c| c.bits() != 0)) {
        return Err(Refusal::lacks("way to report a failure, such as a division by zero"));
    }
    // Expanded, a function such as `sin` would be refused for some step of it that means nothing.
    let function = |instruction: &Instruction| match instruction.node {
        Node::Op(op @ (Op::Math(..) | Op::Math2(..))) => {
            Some(Refusal::lacks(format!("`{}`", op.name())))
        }
        _ => None,
    };
    kernel.instructions.iter().find_map(function).map_or(Ok(()), Err)?;
    let kernel = &kernel.legalise(has)?;
    let function = signature(kernel, name)?;
    let mut translator = Translator { kernel, function, code: Code::default(), values: Vec::new() };
    for Instruction { ty, node } in &kernel.instructions {
        let held = translator.node(*ty, node)?;
        translator.values.push(held);
    }
    (0..kernel.outputs.len()).try_for_each(|output| translator.stores(output))?;
    let first = kernel.outputs.len() + kernel.inputs.len() + kernel.parameters.len();
    for (accumulator, reduction) in (first..).zip(&kernel.reductions) {
        let ty = kernel.ty(reduction.value).unsigned();
        let opcode = find(Effect::Sum, ty, ty).expect("the signature admits no other");
        let share = translator.values[reduction.value.index()].term;
        translator.code.write(opcode, accumulator, share);
    }
    translator.code.with_constants_packed().finish(translator.function)
}

fn signature(kernel: &Kernel, name: &str) -> Result<Function, Refusal> {
    let mut function = Function::new(name);
    let mut declare = |name: String, kind, size, ty: Option<Type>| {
        let c_type = ty.map(|ty| match ty {
            Type::F32 => "float".to_owned(),
            Type::F64 => "double".to_owned(),
            _ => format!("orc_{}int{}", if ty.is_signed() { "" } else { "u" }, ty.bits()),
        });
        function.declare(Variable { c_type, ..Variable::new(name, kind, size) })
    };
    for (at, &ty) in kernel.outputs.iter().enumerate() {
        let stores = kernel.stores.iter().filter(|store| store.output.index() == at);
        let size = element_size(ty, stores.map(|store| &store.address))?;
        declare(format!("out{at}"), Kind::Dest, size, Some(ty))?;
    }
    for (at, &ty) in kernel.inputs.iter().enumerate() {
        let loads = kernel.loads().filter(|load| load.0.index() == at);
        let size = element_size(ty, loads.map(|load| load.1))?;
        declare(format!("in{at}"), Kind::Source, size, Some(ty))?;
    }
    for (at, &ty) in kernel.parameters.iter().enumerate() {
        let kind = match ty {
            Type::F32 => ParameterKind::Float,
            Type::F64 => ParameterKind::Double,
            Type::I64 | Type::U64 => ParameterKind::Long,
            _ => ParameterKind::Int,
        };
        declare(format!("p{at}"), Kind::Parameter(kind), ty.bytes(), None)?;
    }
    for (at, reduction) in kernel.reductions.iter().enumerate() {
        let (combine, ty) = (reduction.combine, kernel.ty(reduction.value));
        if combine != Combine::Add || !ty.is_integer() || !matches!(ty.bytes(), 2 | 4) {
            return Err(Refusal::lacks(format!("`{combine}` reduction of {ty}")));
        }
        declare(format!("sum{at}"), Kind::Accumulator, ty.bytes(), Some(ty))?;
    }
    Ok(function)
}

/// An array with a stride of 2, 4 or 8 becomes one of elements that many times as large.
fn element_size<'a>(
    ty: Type,
    addresses: impl Iterator<Item = &'a Address>,
) -> Result<usize, Refusal> {
    let mut stride = None;
    for address in addresses {
        let fits =
            matches!(address.stride, 1 | 2 | 4 | 8) && address.stride as usize * ty.bytes() <= 8;
        if !address.steps.is_empty() {
            return Err(Refusal::lacks("inner loop"));
        } else if !fits || *stride.get_or_insert(address.stride) != address.stride {
            return Err(Refusal::lacks(format!("access to {ty} at [{address}]")));
        }
    }
    Ok(ty.bytes() * stride.unwrap_or(1) as usize)
}

struct Translator<'a> {
    kernel: &'a Kernel,
    function: Function,
    code: Code,
    values: Vec<Held>,
}

impl Translator<'_> {
    fn parameter(&self, position: usize) -> Term {
        Term::variable(self.kernel.outputs.len() + self.kernel.inputs.len() + position)
    }

    fn node(&mut self, ty: Type, node: &Node) -> Result<Held, Refusal> {
        let term = match node {
            Node::Op(op) => {
                let selected = self.code.select(ty, op.map_operands(|a| self.values[a.index()]));
                // The legaliser lets nothing else through.
                return selected.ok_or(Refusal::lacks("shift by a distance that is computed"));
            }
            Node::Parameter(parameter) => self.parameter(parameter.index()),
            Node::Load(input, address) => self
                .load(*input, address)
                .ok_or_else(|| Refusal::lacks(format!("load of {ty} at [{address}]")))?,
            Node::Gather(..) => return Err(Refusal::lacks("gather (a look-up in a table)")),
            Node::Index => return Err(Refusal::lacks("index")),
            Node::State(_) | Node::Recall(..) => return Err(Refusal::lacks("scan")),
            Node::Counter(_) | Node::Carried(..) | Node::Folded(..) => {
                return Err(Refusal::lacks("inner loop"));
            }
        };
        Ok(match ty {
            Type::Bool => self.convert(ty, Held::number(term, Type::U8)),
            _ => Held::number(term, ty),
        })
    }

    /// Between a mask and the byte that stands for it in memory.
    fn convert(&mut self, ty: Type, held: Held) -> Held {
        self.code.select(ty, Op::Convert(held)).expect("bytes can be compared and masked")
    }

    fn load(&mut self, input: InputId, address: &Address) -> Option<Term> {
        let source = self.kernel.outputs.len() + input.index();
        let (whole, ty) =
            (unsigned(self.function.variables()[source].size), self.kernel.inputs[input.index()]);
        let (element, part) =
            (address.offset.div_euclid(address.stride), address.offset.rem_euclid(address.stride));
        let offset = match (address.base, i32::try_from(element).ok()?) {
            (None, 0) => None,
            (None, element) => Some(Term::integer(Type::I32, element.into())),
            (Some(base), 0) if address.stride == 1 => Some(self.parameter(base.index())),
            (Some(_), _) => return None,
        };
        let (array, code) = (Term::variable(source), &mut self.code);
        let term = match offset {
            None => code.try_apply(Effect::Load, [whole; 2], &[array])?,
            Some(by) => code.try_apply(Effect::Fetch(Fetch::Offset), [whole; 2], &[array, by])?,
        };
        Some(code.part(term, whole.bytes(), part as usize * ty.bytes(), ty.bytes()))
    }

    fn stores(&mut self, dest: usize) -> Result<(), Refusal> {
        let (ty, size) = (self.kernel.outputs[dest], self.function.variables()[dest].size);
        let mut stores: Vec<&Store> =
            self.kernel.stores.iter().filter(|s| s.output.index() == dest).collect();
        stores.sort_by_key(|store| store.address.offset);
        let count = (size / ty.bytes()) as i64;
        let wanted = (0..count).map(|part| Address::strided(count, part));
        if !stores.iter().map(|store| store.address.clone()).eq(wanted) {
            return Err(Refusal::lacks("store that skips elements or starts at an offset"));
        }
        let part = |store: &&Store| match self.values[store.value.index()] {
            mask @ Held { is_mask: true, .. } => self.convert(Type::U8, mask).term,
            number => number.term,
        };
        let mut parts: Vec<Term> = stores.iter().map(part).collect();
        let code = &mut self.code;
        while parts.len() > 1 {
            let half = size / parts.len();
            parts = parts
                .chunks(2)
                .map(|pair| code.apply(Opcode::picking(half, 0..2 * half), pair))
                .collect();
        }
        code.write(Opcode::copy(size), dest, parts[0]);
        Ok(())
    }
}
