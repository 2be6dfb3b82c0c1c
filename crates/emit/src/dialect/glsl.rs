//! GLSL ES 1.00, where every number is a float and a shader writes one texel of RGBA8.
//!
//! A fragment works out which element belongs at its place. There is a pass for each store and for
//! each result. `prelude.glsl` has the arithmetic.

use super::{Dialect, connective, decimal, relation, symbol};
use crate::body::{Generator, Uniform};
use crate::shader::Shader;
use kikori_kernel::{Address, Binary, Kernel, Op, Scalar, Type, Unary, Value};

/// The width of a texture of GLSL ES, unless all of its array fits in a shorter row.
pub const ROW_TEXELS: usize = 2048;

/// The most rounds of a fold in GLSL ES, whose loops must have constant bounds.
pub const FOLD_ROUNDS: usize = 65536;

/// What goes with every fragment shader. `corner` runs from -1 to 1, and `target` is the size of
/// the texture that is drawn to.
pub const VERTEX_SHADER: &str = "attribute vec2 corner;
uniform vec2 target;
varying vec2 texel;
void main() {
    texel = (corner * 0.5 + 0.5) * target;
    gl_Position = vec4(corner, 0.0, 1.0);
}
";

pub struct Glsl;

fn is_wide(ty: Type) -> bool {
    ty.is_integer() && ty.bytes() >= 4
}

/// Brings a number into the range of an integer type that is held in the same way.
fn wrapped(ty: Type, expression: String) -> String {
    if ty.bytes() == 8 { expression } else { format!("as_{ty}({expression})") }
}

fn wide(op: Binary, ty: Type, a: Value, b: Value) -> String {
    let signed = ty.is_signed();
    let expression = match op {
        Binary::Add | Binary::Sub => format!("carry({a} {} {b})", symbol(op)),
        Binary::Mul => format!("multiply_wide({a}, {b})"),
        Binary::Div => format!("divide_{}({a}, {b})", if signed { "signed" } else { "wide" }),
        Binary::Shl => format!("shift_left({a}, {b}.x)"),
        Binary::Shr if signed => {
            format!("shift_right({a}, {b}.x, {a}.w >= 32768.0 ? 65535.0 : 0.0)")
        }
        Binary::Shr => format!("shift_right({a}, {b}.x, 0.0)"),
        _ => bitwise(op, "common_bits", a, b),
    };
    wrapped(ty, expression)
}

fn narrow(op: Binary, ty: Type, a: Value, b: Value) -> String {
    let expression = match op {
        Binary::Add | Binary::Sub => format!("{a} {} {b}", symbol(op)),
        Binary::Mul if ty.bytes() == 1 => format!("{a} * {b}"),
        Binary::Mul => format!("multiply({a}, {b})"),
        Binary::Div => format!("divide({a}, {b})"),
        Binary::Shl => format!("multiply({a}, power_of_two({b}))"),
        Binary::Shr => format!("floor({a} / power_of_two({b}))"),
        _ => bitwise(op, "common_bits_narrow", a, b),
    };
    wrapped(ty, expression)
}

fn bitwise(op: Binary, and: &str, a: Value, b: Value) -> String {
    match op {
        Binary::And => format!("{and}({a}, {b})"),
        Binary::Or => format!("{a} + {b} - {and}({a}, {b})"),
        _ => format!("{a} + {b} - 2.0 * {and}({a}, {b})"),
    }
}

fn convert(to: Type, from: Type, a: Value) -> String {
    match (from, to) {
        (_, Type::F32) if is_wide(from) => {
            format!("float_of_{}({a})", if from.is_signed() { "signed" } else { "wide" })
        }
        (_, Type::F32) => a.to_string(),
        (Type::F32, _) => {
            format!("{}({a})", if is_wide(to) { "wide_of_float" } else { "truncate" })
        }
        _ => wrapped(
            to,
            match (is_wide(from), is_wide(to)) {
                (true, false) => format!("{a}.x"),
                (false, true) => format!("widen({a})"),
                _ => a.to_string(),
            },
        ),
    }
}

impl Dialect for Glsl {
    fn name(&self) -> &'static str {
        "GLSL ES"
    }

    fn has_type(&self, ty: Type) -> bool {
        ty != Type::F64
    }

    fn has_c_maths(&self) -> bool {
        false
    }

    fn is_ieee(&self) -> bool {
        false
    }

    fn type_name(&self, ty: Type) -> &'static str {
        match ty {
            Type::Bool => "bool",
            _ if is_wide(ty) => "vec4",
            _ => "float",
        }
    }

    fn constant(&self, scalar: Scalar) -> String {
        match scalar.ty() {
            Type::Bool => (scalar.bits() != 0).to_string(),
            Type::F32 if scalar.is_nan() => "specials.y".into(),
            Type::F32 => decimal(scalar.flushed()).unwrap_or_else(|| {
                format!("{}specials.x", if scalar.to_f64() < 0.0 { "-" } else { "" })
            }),
            ty if is_wide(ty) => {
                let [x, y, z, w] = [0, 16, 32, 48].map(|bit| (scalar.to_i128() >> bit) as u16);
                format!("vec4({x}.0, {y}.0, {z}.0, {w}.0)")
            }
            _ => self.position(scalar.to_i64()),
        }
    }

    fn operation(&self, ty: Type, op: Op, operand: Type) -> String {
        match op {
            Op::Unary(Unary::Neg, a) => format!("-{a}"),
            Op::Unary(Unary::Not, a) => format!("!{a}"),
            Op::Unary(Unary::Trunc, a) => format!("truncate({a})"),
            Op::Unary(Unary::Round, a) => format!("round_to_even({a})"),
            Op::Binary(op, a, b) if ty == Type::Bool => format!("{a} {} {b}", connective(op)),
            Op::Binary(op, a, b) if ty.is_float() => format!("{a} {} {b}", symbol(op)),
            Op::Binary(op, a, b) if is_wide(ty) => wide(op, ty, a, b),
            Op::Binary(op, a, b) => narrow(op, ty, a, b),
            Op::Compare(op, a, b) if is_wide(operand) => {
                format!(
                    "order{}({a}, {b}) {} 0.0",
                    if operand.is_signed() { "_signed" } else { "" },
                    relation(op)
                )
            }
            Op::Compare(op, a, b) => format!("{a} {} {b}", relation(op)),
            Op::Select(condition, a, b) => format!("{condition} ? {a} : {b}"),
            Op::Convert(a) => convert(ty, operand, a),
            Op::Bitcast(a) if ty.is_float() => format!("float_of_bits({a})"),
            Op::Bitcast(a) => wrapped(ty, format!("bits_of_float({a})")),
            Op::Unary(_, a) | Op::Math(_, a) => format!("{}({a})", op.name()),
            Op::Math2(_, a, b) => format!("{}({a}, {b})", op.name()),
            Op::Fma(a, b, c) => format!("{a} * {b} + {c}"),
            Op::Const(_) | Op::SelectRare(..) | Op::Saturate(_) => {
                unreachable!("`{op}` is no expression")
            }
        }
    }

    fn declare(&self, type_name: &str, name: &str, value: &str, _: bool) -> String {
        format!("{type_name} {name} = {value};")
    }

    fn position_type(&self) -> &'static str {
        "float"
    }

    fn position(&self, number: i64) -> String {
        format!("{number}.0")
    }

    fn integer_of_position(&self, ty: Type, position: &str) -> String {
        if is_wide(ty) { format!("widen({position})") } else { wrapped(ty, position.into()) }
    }

    fn position_of_integer(&self, ty: Type, value: Value) -> String {
        if is_wide(ty) { format!("float_of_wide({value})") } else { value.to_string() }
    }

    fn load(&self, ty: Type, array: &str, position: &str) -> String {
        let bits = format!("load_{}({array}, {array}_size, {position})", 8 * ty.bytes());
        match ty {
            Type::Bool => format!("{bits} != 0.0"),
            Type::F32 => format!("float_of_bits({bits})"),
            _ if ty.is_signed() => wrapped(ty, bits),
            _ => bits,
        }
    }

    fn open_loop(&self, counter: &str, rounds: &str) -> String {
        format!(
            "for (float {counter} = 0.0; {counter} < {FOLD_ROUNDS}.0; {counter}++) {{\nif ({counter} >= {rounds}) break;"
        )
    }
}

/// The definitions that some passes use, of those in `prelude.glsl`.
pub fn prelude(passes: &str) -> String {
    let (mut users, mut kept) = (passes.to_owned(), Vec::new());
    for paragraph in include_str!("prelude.glsl").rsplit("\n\n") {
        let code = paragraph.lines().find(|line| !line.starts_with("//")).unwrap_or_default();
        let function = code
            .split_once(' ')
            .and_then(|(_, rest)| rest.split_inclusive('(').next())
            .filter(|name| name.ends_with('('));
        if function.is_none_or(|call| users.contains(call)) {
            users.push_str(paragraph);
            kept.push(paragraph.trim_end());
        }
    }
    kept.reverse();
    format!("#version 100\n#define ROW_TEXELS {ROW_TEXELS}.0\n{}\n", kept.join("\n\n"))
}

/// Writes a shader's passes, without the prelude: one for each store, then one for each result.
pub fn passes(shader: &Shader) -> (Vec<String>, Vec<Uniform>) {
    let kernel = &shader.kernel;
    let stores = kernel.stores.iter().map(|store| {
        let part = Kernel { stores: vec![store.clone()], states: Vec::new(), ..kernel.clone() };
        let mut generator = Generator::new(&part, &Glsl);
        let (ty, schedule) = (kernel.ty(store.value), part.schedule());
        let first = generator.address(&Address { stride: 0, ..store.address.clone() });
        let stride =
            Glsl.position(if store.address.stride == 0 { 1 << 24 } else { store.address.stride });
        generator.text.add(locate(ty, "at"));
        generator.text.add(format!("float i = floor((at - ({first})) / {stride} + 0.5);"));
        generator
            .text
            .add(format!("if (i * {stride} + {first} != at || i < 0.0 || i >= count) discard;"));
        generator.items(&schedule.uniform);
        generator.items(&schedule.element);
        generator.text.add(paint(ty, &store.value.to_string()));
        generator.finish()
    });
    let part = Kernel { stores: Vec::new(), ..kernel.clone() };
    let results = shader.results.iter().enumerate().map(|(k, &ty)| {
        let (mut generator, schedule) = (Generator::new(&part, &Glsl), part.schedule());
        generator.text.add(locate(ty, "invocation"));
        generator.text.add(format!(
            "float first = invocation * {}.0;\nif (first >= count) discard;",
            shader.span
        ));
        generator.declare_states(&shader.identities);
        generator.items(&schedule.uniform);
        generator
            .text
            .add(Glsl.open_loop("turn", &format!("min({}.0, count - first)", shader.span)));
        generator.text.add("float i = first + turn;");
        generator.items(&schedule.element);
        generator.advance_states();
        generator.text.add(format!("}}\n{}", paint(ty, &format!("state{k}"))));
        generator.finish()
    });
    let (bodies, uniforms): (Vec<_>, Vec<_>) = stores.chain(results).unzip();
    let mut uniforms = uniforms.concat();
    uniforms.sort_unstable();
    uniforms.dedup();
    let scalars = uniforms.iter().map(|&uniform| match uniform {
        Uniform::Parameter(_) => format!(
            "uniform {} {};\n",
            Glsl.type_name(shader.uniform_type(uniform)),
            uniform.name()
        ),
        _ => format!("uniform float {};\n", uniform.name()),
    });
    let inputs = (0..kernel.inputs.len())
        .map(|k| format!("uniform highp sampler2D in{k};\nuniform vec2 in{k}_size;\n"));
    let declarations: String = scalars.chain(inputs).collect();
    let pass = |body| format!("{declarations}uniform float lane;\n\nvoid main() {{\n{body}}}\n");
    (bodies.into_iter().map(pass).collect(), uniforms)
}

/// Declares the position of the element that a fragment writes. Where a texel has several, `lane`
/// picks one, and the colour mask spares the others.
fn locate(ty: Type, name: &str) -> String {
    let position = match ty.bytes() {
        8 => "floor(place / 2.0)".into(),
        4 => "place".into(),
        bytes => format!("place * {}.0 + lane", 4 / bytes),
    };
    format!(
        "float place = floor(texel.y) * ROW_TEXELS + floor(texel.x);\nfloat {name} = {position};"
    )
}

fn paint(ty: Type, value: &str) -> String {
    let colour = match ty {
        Type::Bool | Type::I8 | Type::U8 => format!("vec4(as_u8(float({value})) / 255.0)"),
        Type::I16 | Type::U16 => format!("colour(vec2(as_u16({value})))"),
        Type::I32 | Type::U32 => format!("colour({value}.xy)"),
        Type::F32 => format!("colour(bits_of_float({value}).xy)"),
        _ => format!("colour(mod(place, 2.0) == 0.0 ? {value}.xy : {value}.zw)"),
    };
    format!("gl_FragColor = {colour};")
}
