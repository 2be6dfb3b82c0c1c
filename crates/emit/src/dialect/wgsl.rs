//! WGSL. Integers of 8 and 16 bits are held in 32, and packed into the words of their arrays.

use super::{Dialect, connective, decimal, relation, symbol};
use crate::body::{Generator, Text, Uniform};
use crate::shader::Shader;
use kikori_kernel::{Binary, Compare, Op, Scalar, Type, Unary, Value};

/// The invocations in a WGSL workgroup.
pub const WORKGROUP: usize = 256;

/// The most workgroups in a row of a WGSL dispatch. Further ones go in further full rows.
pub const ROW_GROUPS: usize = 4096;

const MUL_HIGH: &str = "
fn mul_high(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 65535u) + (((a & 65535u) * (b & 65535u)) >> 16u);
    let carry = ((a & 65535u) * (b >> 16u) + (middle & 65535u)) >> 16u;
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + carry;
}
";

#[derive(Clone, Copy)]
pub struct Wgsl {
    pub floats_64: bool,
    pub integers_64: bool,
}

/// The type of a variable that holds a type, if that is a number; of a `Bool` in memory.
pub fn held(ty: Type) -> Type {
    match ty {
        Type::Bool | Type::U8 | Type::U16 => Type::U32,
        Type::I8 | Type::I16 => Type::I32,
        _ => ty,
    }
}

/// Brings 32 bits into the range of a narrower type.
fn wrapped(ty: Type, expression: String) -> String {
    match ty {
        Type::U8 | Type::U16 => format!("({expression}) & {}u", ty.limits().1),
        Type::I8 | Type::I16 => format!("(({expression}) << {0}u) >> {0}u", 32 - ty.bits()),
        _ => expression,
    }
}

/// The word that holds a narrow element, and the element's first bit in it.
fn packed(ty: Type, array: &str, position: &str) -> (String, String) {
    let in_word = 4 / ty.bytes();
    (
        format!("{array}[u32({position}) / {in_word}u]"),
        format!("(u32({position}) % {in_word}u * {}u)", ty.bits()),
    )
}

impl Dialect for Wgsl {
    fn name(&self) -> &'static str {
        "WGSL"
    }

    fn has_type(&self, ty: Type) -> bool {
        ty.bytes() < 8 || if ty.is_float() { self.floats_64 } else { self.integers_64 }
    }

    fn has_c_maths(&self) -> bool {
        false
    }

    fn has_mul_high(&self) -> bool {
        true
    }

    fn type_name(&self, ty: Type) -> &'static str {
        if ty == Type::Bool { "bool" } else { held(ty).name() }
    }

    fn constant(&self, scalar: Scalar) -> String {
        match scalar.ty() {
            Type::Bool => (scalar.bits() != 0).to_string(),
            Type::F32 => decimal(scalar).map_or_else(
                || format!("f32_of_bits({:#x}u)", scalar.bits()),
                |digits| digits + "f",
            ),
            Type::F64 => decimal(scalar).map_or_else(
                || format!("f64_of_bits({:#x}lu)", scalar.bits()),
                |digits| digits + "lf",
            ),
            Type::U64 => format!("{}lu", scalar.bits()),
            Type::I64 if scalar.to_i64() == i64::MIN => format!("{}li - 1li", i64::MIN + 1),
            _ => scalar.to_i128().to_string(),
        }
    }

    fn operation(&self, ty: Type, op: Op, operand: Type) -> String {
        let name = self.type_name(ty);
        match op {
            Op::Unary(Unary::Neg, a) => format!("-{a}"),
            Op::Unary(Unary::Not, a) => format!("!{a}"),
            Op::Binary(op, a, b) if ty == Type::Bool => format!("{a} {} {b}", connective(op)),
            Op::Binary(Binary::MulHigh, a, b) => format!("mul_high({a}, {b})"),
            Op::Binary(Binary::Shl, a, b) => wrapped(ty, format!("{a} << u32({b})")),
            Op::Binary(Binary::Shr, a, b) => format!("{a} >> u32({b})"),
            Op::Binary(op @ (Binary::Add | Binary::Sub | Binary::Mul), a, b) => {
                wrapped(ty, format!("{a} {} {b}", symbol(op)))
            }
            Op::Binary(op, a, b) => format!("{a} {} {b}", symbol(op)),
            // Drivers take `a != a` to be false, and naga makes `!=` false for any NaN.
            Op::Compare(Compare::Ne, a, b) if a == b && operand == Type::F32 => {
                format!("(bitcast<u32>({a}) & 0x7fffffffu) > 0x7f800000u")
            }
            Op::Compare(Compare::Ne, a, b) if operand.is_float() => format!("!({a} == {b})"),
            Op::Compare(op, a, b) => format!("{a} {} {b}", relation(op)),
            Op::Select(condition, a, b) => format!("select({b}, {a}, {condition})"),
            // Only a signed type is certain to be extended with its sign.
            Op::Convert(a) if ty == Type::U64 && operand.is_signed() => format!("u64(i64({a}))"),
            Op::Convert(a) if ty == Type::I64 && operand.is_integer() && !operand.is_signed() => {
                format!("i64(u64({a}))")
            }
            Op::Convert(a) => wrapped(ty, format!("{name}({a})")),
            Op::Bitcast(a) => format!("bitcast<{name}>({a})"),
            Op::Unary(_, a) | Op::Math(_, a) => format!("{}({a})", op.name()),
            Op::Math2(_, a, b) => format!("{}({a}, {b})", op.name()),
            Op::Fma(a, b, c) => format!("fma({a}, {b}, {c})"),
            Op::Const(_) | Op::SelectRare(..) | Op::Saturate(_) => {
                unreachable!("`{op}` is no expression")
            }
        }
    }

    fn declare(&self, type_name: &str, name: &str, value: &str, mutable: bool) -> String {
        format!("{} {name}: {type_name} = {value};", if mutable { "var" } else { "let" })
    }

    fn position_type(&self) -> &'static str {
        "i32"
    }

    fn position(&self, number: i64) -> String {
        (number as i32).to_string()
    }

    fn integer_of_position(&self, ty: Type, position: &str) -> String {
        wrapped(ty, format!("{}({position})", self.type_name(ty)))
    }

    fn position_of_integer(&self, ty: Type, value: Value) -> String {
        if ty.bytes() == 8 {
            format!("i32(min(u64({value}), 2147483647lu))")
        } else {
            format!("i32({value})")
        }
    }

    fn load(&self, ty: Type, array: &str, position: &str) -> String {
        if ty.bytes() >= 4 {
            return format!("{array}[{position}]");
        }
        let (word, bit) = packed(ty, array, position);
        match ty {
            Type::Bool => format!("(({word} >> {bit}) & 255u) != 0u"),
            _ => wrapped(ty, format!("{}({word} >> {bit})", self.type_name(ty))),
        }
    }

    fn open_loop(&self, counter: &str, rounds: &str) -> String {
        format!("for (var {counter} = 0; {counter} < {rounds}; {counter}++) {{")
    }
}

/// Other invocations write the rest of a word, so one atomic operation flips the bits that differ.
fn store(ty: Type, array: &str, position: &str, value: Value) -> String {
    if ty.bytes() >= 4 {
        return format!("{array}[{position}] = {value};");
    }
    let ((word, bit), mask) = (packed(ty, array, position), (1 << ty.bits()) - 1);
    format!(
        "atomicXor(&{word}, (atomicLoad(&{word}) ^ (u32({value}) << {bit})) & ({mask}u << {bit}));"
    )
}

/// What comes before some entry points.
pub fn prelude(entries: &str, floats_64: bool) -> String {
    // A constant expression may not be infinite or NaN, and a call is none.
    let functions = [
        ("mul_high(", MUL_HIGH),
        ("f32_of_bits(", "\nfn f32_of_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }\n"),
        ("f64_of_bits(", "\nfn f64_of_bits(bits: u64) -> f64 { return bitcast<f64>(bits); }\n"),
    ];
    let used =
        functions.into_iter().filter(|(call, _)| entries.contains(call)).map(|(_, source)| source);
    floats_64.then_some("enable wgpu_f64;\n").into_iter().chain(used).collect()
}

/// Writes a shader's bindings and entry point. Several share a module, so its arrays' names end in
/// the entry's, and the body reaches them through pointers.
pub fn entry_point(shader: &Shader, dialect: Wgsl) -> (String, Vec<Uniform>) {
    let (kernel, entry, mut generator) =
        (&shader.kernel, &shader.entry, Generator::new(&shader.kernel, &dialect));

    generator.text.add(format!("let invocation = i32(id.x + id.y * {}u);", ROW_GROUPS * WORKGROUP));

    generator
        .text
        .add(format!("if (invocation >= {}) {{ return; }}", shader.invocations_formula()));
    shader.write_invocation(&mut generator, store);
    for (k, ty) in shader.results.iter().enumerate() {
        generator.text.add(format!("result{k}[invocation] = {ty}(state{k});"));
    }
    let (body, uniforms) = generator.finish();

    let (mut text, mut locals) = (Text::default(), Text::nested(1));
    text.add(format!("struct Scalars_{entry} {{"));
    for &uniform in &uniforms {
        let (name, ty) = (uniform.name(), shader.uniform_type(uniform));
        text.add(format!("@align(8) {name}: {},", held(ty)));
        locals.add(format!(
            "let {name} = scalars_{entry}.{name}{};",
            if ty == Type::Bool { " != 0u" } else { "" }
        ));
    }
    text.add(format!("}}\n@group(0) @binding(0) var<uniform> scalars_{entry}: Scalars_{entry};"));
    let groups = [
        ("in", "read", "u32", &kernel.inputs),
        ("out", "read_write", "atomic<u32>", &kernel.outputs),
        ("result", "read_write", "", &shader.results),
    ];
    let mut binding = 0;
    for (prefix, access, word, types) in groups {
        for (k, ty) in types.iter().enumerate() {
            binding += 1;
            if body.contains(&format!("{prefix}{k}[")) {
                let element = if ty.bytes() < 4 { word } else { ty.name() };
                text.add(format!("@group(0) @binding({binding}) var<storage, {access}> {prefix}{k}_{entry}: array<{element}>;"));
                locals.add(format!("let {prefix}{k} = &{prefix}{k}_{entry};"));
            }
        }
    }
    let head = format!(
        "@compute @workgroup_size({WORKGROUP})\nfn {entry}(@builtin(global_invocation_id) id: vec3<u32>)"
    );
    (format!("{}\n{head} {{\n{}{body}}}\n", text.source, locals.source), uniforms)
}
