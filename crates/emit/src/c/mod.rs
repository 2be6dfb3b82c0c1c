//! Kernels and whole plans as C99. But for the elementary functions, which are the C library's, the
//! code gives the CPU back end's bits.

mod plan;

pub(crate) use plan::plan;

use crate::Error;
use crate::body::{Generator, Text, Uniform};
use crate::dialect::Dialect;
use crate::dialect::c_family::CFamily;
use crate::prepare::{accumulate, prepare};
use kikori_kernel::*;

const C: CFamily = CFamily::C;

/// What comes before any [`function`].
pub const PRELUDE: &str = "#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize(\"fp-contract=off\")
#else
#pragma STDC FP_CONTRACT OFF
#endif
";

/// A verified kernel as a static function, under a name that is a C identifier.
///
/// It takes an `int64_t` count, the parameters, the inputs (each that is gathered from followed by
/// its `int64_t` length), the outputs, and a pointer for each reduction and then each state. An
/// output may be an input that [`Kernel::may_alias`] allows. It returns 0, or 1 plus a fault's number.
pub fn function(name: &str, original: &Kernel, denormals: Denormals) -> Result<String, Error> {
    let mut kernel = Kernel { reductions: Vec::new(), ..original.clone() };
    let (mut identities, mut totals) = (Vec::new(), Vec::new());
    for &reduction in &original.reductions {
        if kernel.ty(reduction.value).is_float()
            && matches!(reduction.combine, Combine::Add | Combine::Mul)
        {
            totals.push(format!("total{}", kernel.reductions.len()));
            kernel.reductions.push(reduction);
        } else {
            totals.push(format!("state{}", kernel.states.len()));
            identities.push(accumulate(&mut kernel, reduction, &C));
        }
    }
    totals.extend((0..original.states.len()).map(|k| format!("state{k}")));
    let kernel = prepare(&kernel, &C, &Assumptions { denormals, ..Assumptions::default() })?;

    let (mut generator, schedule) = (Generator::new(&kernel, &C), kernel.schedule());
    let trees: Vec<_> = kernel
        .reductions
        .iter()
        .enumerate()
        .map(|(k, &reduction)| tree(k, reduction, kernel.ty(reduction.value)))
        .collect();
    generator.declare_states(&identities);
    trees.iter().for_each(|[before, ..]| generator.text.add(before));
    generator.text.add("if (count > 0) {");
    generator.items(&schedule.uniform);
    generator.text.add(C.open_loop("i", "count"));
    generator.items(&schedule.element);
    (1..)
        .zip(&kernel.faults)
        .for_each(|(code, fault)| generator.text.add(format!("if ({fault}) return {code};")));
    generator.end_element(CFamily::store);
    trees.iter().for_each(|[_, each, _]| generator.text.add(each));
    generator.text.add("}\n}");
    trees.iter().for_each(|[.., after]| generator.text.add(after));
    totals
        .iter()
        .enumerate()
        .for_each(|(k, total)| generator.text.add(format!("*result{k} = {total};")));
    let (body, uniforms) = generator.finish();

    let mut arguments = vec![("int64_t ".to_owned(), "count".to_owned())];
    arguments.extend(
        original
            .parameters
            .iter()
            .enumerate()
            .map(|(k, &ty)| (format!("{} ", C.type_name(ty)), format!("p{k}"))),
    );
    for (k, &ty) in (0..).zip(&original.inputs) {
        arguments.push((format!("const {} *", C.stored(ty)), format!("in{k}")));
        arguments.extend(
            original
                .gathers(InputId(k))
                .then(|| ("int64_t ".into(), Uniform::Length(InputId(k)).name())),
        );
    }
    arguments.extend(
        original
            .outputs
            .iter()
            .enumerate()
            .map(|(k, &ty)| (format!("{} *", C.stored(ty)), format!("out{k}"))),
    );
    arguments.extend(
        original
            .result_types()
            .enumerate()
            .map(|(k, ty)| (format!("{} *", C.type_name(ty)), format!("result{k}"))),
    );
    let mut head = Text::nested(1);
    for uniform in uniforms {
        if let Uniform::Position(id) = uniform {
            head.add(format!("int64_t {} = p{};", uniform.name(), id.0));
        }
    }
    let text = format!("{}{body}", head.source);
    let signature: Vec<_> = arguments.iter().map(|(ty, name)| format!("{ty}{name}")).collect();
    let unused = unused(arguments.iter().map(|(_, name)| name.as_str()), &text);
    Ok(format!(
        "static int {name}({})\n{{\n{unused}{text}    return 0;\n}}\n",
        signature.join(", ")
    ))
}

/// Statements that keep a compiler from warning of the names that some code does not use.
fn unused<'a>(names: impl Iterator<Item = &'a str>, code: &str) -> String {
    let used: std::collections::HashSet<_> =
        code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').collect();
    names.filter(|name| !used.contains(name)).map(|name| format!("    (void){name};\n")).collect()
}

/// The code before the loop, in it and after it that adds or multiplies in the order of [`reduce`].
fn tree(k: usize, Reduction { combine, value }: Reduction, ty: Type) -> [String; 3] {
    let (name, op) = (C.type_name(ty), if combine == Combine::Add { '+' } else { '*' });
    let (identity, lanes, block) =
        (C.constant(combine.identity(ty)), reduce::lanes(ty), reduce::block_elements(ty));
    [
        format!("{name} lanes{k}[{lanes}] = {{ 0 }}, subtrees{k}[64] = {{ 0 }}, total{k} = {identity};"),
        format!(
            "if (i % {block} == 0) for (int j = 0; j < {lanes}; j++) lanes{k}[j] = {identity};
            lanes{k}[i % {lanes}] {op}= {value};
            if (i % {block} == {block} - 1 || i == count - 1) {{
                int height = 0;
                for (int half = {lanes} / 2; half > 0; half /= 2) {{
                    for (int j = 0; j < half; j++) lanes{k}[j] {op}= lanes{k}[j + half];
                }}
                for (; (i / {block} >> height) & 1; height++) lanes{k}[0] {op}= subtrees{k}[height];
                subtrees{k}[height] = lanes{k}[0];
            }}"
        ),
        format!(
            "for (int64_t blocks = (count + {block} - 1) / {block}, height = 0; blocks > 0; blocks /= 2, height++) {{
                if (blocks & 1) total{k} {op}= subtrees{k}[height];
            }}"
        ),
    ]
}
