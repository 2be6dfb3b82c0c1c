//! C99 and OpenCL C, which differ in little but the names of things.

use super::{Dialect, connective, decimal, relation, symbol};
use crate::body::{Generator, Text, Uniform};
use crate::shader::Shader;
use kikori_kernel::{Binary, Compare, Op, Scalar, Type, Unary, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum CFamily {
    C,
    OpenCl { floats_64: bool },
}

impl CFamily {
    /// The type of an element in memory.
    pub fn stored(self, ty: Type) -> &'static str {
        self.type_name(if ty == Type::Bool { Type::U8 } else { ty })
    }

    pub fn store(_: Type, array: &str, position: &str, value: Value) -> String {
        format!("{array}[{position}] = {value};")
    }

    fn bitcast(self, to: Type, from: Type, value: &str) -> String {
        let (to, from) = (self.type_name(to), self.type_name(from));
        match self {
            CFamily::C => format!("((union {{ {from} from; {to} to; }}){{ {value} }}).to"),
            CFamily::OpenCl { .. } => format!("as_{to}(({from}){value})"),
        }
    }

    fn call(self, function: &str, ty: Type, operands: &[Value]) -> String {
        let suffix = if self == CFamily::C && ty == Type::F32 { "f" } else { "" };
        let operands: Vec<_> = operands.iter().map(Value::to_string).collect();
        format!("{function}{suffix}({})", operands.join(", "))
    }
}

impl Dialect for CFamily {
    fn name(&self) -> &'static str {
        if *self == CFamily::C { "C" } else { "OpenCL C" }
    }

    fn has_type(&self, ty: Type) -> bool {
        ty != Type::F64 || *self != CFamily::OpenCl { floats_64: false }
    }

    fn has_c_maths(&self) -> bool {
        true
    }

    fn type_name(&self, ty: Type) -> &'static str {
        let (c, opencl) = match ty {
            Type::Bool => ("bool", "bool"),
            Type::I8 => ("int8_t", "char"),
            Type::I16 => ("int16_t", "short"),
            Type::I32 => ("int32_t", "int"),
            Type::I64 => ("int64_t", "long"),
            Type::U8 => ("uint8_t", "uchar"),
            Type::U16 => ("uint16_t", "ushort"),
            Type::U32 => ("uint32_t", "uint"),
            Type::U64 => ("uint64_t", "ulong"),
            Type::F32 => ("float", "float"),
            Type::F64 => ("double", "double"),
        };
        if *self == CFamily::C { c } else { opencl }
    }

    fn constant(&self, scalar: Scalar) -> String {
        match scalar.ty() {
            ty @ (Type::F32 | Type::F64) => match decimal(scalar) {
                Some(digits) => digits + if ty == Type::F32 { "f" } else { "" },
                None => self.bitcast(ty, ty.unsigned(), &format!("{:#x}u", scalar.bits())),
            },
            Type::Bool => (scalar.bits() != 0).to_string(),
            Type::U32 | Type::U64 => format!("{}u", scalar.bits()),
            _ => self.position(scalar.to_i64()),
        }
    }

    fn operation(&self, ty: Type, op: Op, operand: Type) -> String {
        let name = self.type_name(ty);
        match op {
            Op::Unary(Unary::Neg, a) => format!("-{a}"),
            Op::Unary(Unary::Not, a) => format!("!{a}"),
            Op::Unary(Unary::Abs, a) => self.call("fabs", ty, &[a]),
            Op::Unary(Unary::Round, a) => self.call("rint", ty, &[a]),
            Op::Binary(op, a, b) if ty == Type::Bool => format!("{a} {} {b}", connective(op)),
            Op::Binary(op, a, b) if ty.is_float() || matches!(ty, Type::U32 | Type::U64) => {
                format!("{a} {} {b}", symbol(op))
            }
            // Signed arithmetic must not overflow, and narrow unsigned operands become signed.
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul | Binary::Shl), a, b) => {
                let wrapping = self.type_name(if ty == Type::I64 { Type::U64 } else { Type::U32 });
                format!("({name})(({wrapping}){a} {} ({wrapping}){b})", symbol(op))
            }
            Op::Binary(op, a, b) => format!("({name})({a} {} {b})", symbol(op)),
            Op::Compare(Compare::Ne, a, b) if a == b && operand.is_float() => {
                format!("isnan({a})")
            }
            Op::Compare(op, a, b) => format!("{a} {} {b}", relation(op)),
            Op::Select(condition, a, b) => format!("{condition} ? {a} : {b}"),
            Op::Convert(a) => format!("({name}){a}"),
            Op::Bitcast(a) => self.bitcast(ty, operand, &a.to_string()),
            Op::Unary(_, a) | Op::Math(_, a) => self.call(&op.name(), ty, &[a]),
            Op::Math2(_, a, b) => self.call(&op.name(), ty, &[a, b]),
            Op::Fma(a, b, c) => self.call("fma", ty, &[a, b, c]),
            Op::Const(_) | Op::SelectRare(..) | Op::Saturate(_) => {
                unreachable!("`{op}` is no expression")
            }
        }
    }

    fn declare(&self, type_name: &str, name: &str, value: &str, _: bool) -> String {
        format!("{type_name} {name} = {value};")
    }

    fn mention(&self, name: &str) -> String {
        format!("(void){name};")
    }

    fn position_type(&self) -> &'static str {
        self.type_name(Type::I64)
    }

    fn position(&self, number: i64) -> String {
        // The least number has no literal: a minus sign is an operator.
        if number == i64::MIN { format!("({} - 1)", number + 1) } else { number.to_string() }
    }

    fn integer_of_position(&self, ty: Type, position: &str) -> String {
        format!("({}){position}", self.type_name(ty))
    }

    fn position_of_integer(&self, _: Type, value: Value) -> String {
        format!("({}){value}", self.position_type())
    }

    fn load(&self, ty: Type, array: &str, position: &str) -> String {
        format!("{array}[{position}]{}", if ty == Type::Bool { " != 0" } else { "" })
    }

    fn open_loop(&self, counter: &str, rounds: &str) -> String {
        format!(
            "for ({} {counter} = 0; {counter} < {rounds}; {counter}++) {{",
            self.position_type()
        )
    }
}

/// What comes before OpenCL kernels.
pub fn opencl_prelude(floats_64: bool) -> String {
    let extension = if floats_64 { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
    format!("{extension}#pragma OPENCL FP_CONTRACT OFF\n")
}

/// Writes a shader's `__kernel` function. It does not test for surplus work-items, which would halve
/// its speed on a CPU, where every access would be masked.
pub fn opencl_kernel(shader: &Shader, dialect: CFamily) -> (String, Vec<Uniform>) {
    let (kernel, mut generator) = (&shader.kernel, Generator::new(&shader.kernel, &dialect));

    generator.text.add("long invocation = get_global_id(0);");

    shader.write_invocation(&mut generator, CFamily::store);
    (0..kernel.states.len())
        .for_each(|k| generator.text.add(format!("result{k}[invocation] = state{k};")));
    let (body, uniforms) = generator.finish();

    let arrays = |qualifier, prefix, types: &[Type]| {
        let array =
            |(k, &ty)| format!("__global {qualifier}{} *restrict {prefix}{k}", dialect.stored(ty));
        types.iter().enumerate().map(array).collect::<Vec<_>>()
    };
    let scalars = uniforms.iter().map(|&uniform| {
        format!("{} {}", dialect.stored(shader.uniform_type(uniform)), uniform.name())
    });
    let arguments = [
        arrays("const ", "in", &kernel.inputs),
        arrays("", "out", &kernel.outputs),
        arrays("", "result", &shader.results),
        scalars.collect(),
    ];
    let mut text = Text::nested(1);
    text.add(arguments.concat().join(",\n") + ")");
    (format!("__kernel void {}(\n{}{{\n{body}}}\n", shader.entry, text.source), uniforms)
}
