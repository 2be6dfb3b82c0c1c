//! A plan's steps as C. Its scalars are `s0` and so on, and its arrays `a0` and so on.

use super::{C, PRELUDE, function, unused};
use crate::Error;
use crate::body::{Generator, Text, Uniform};
use crate::dialect::Dialect;
use crate::header::comment;
use crate::prepare::prepare;
use kikori_kernel::plan::{ArrayId, Launch, Operand, Step};
use kikori_kernel::*;
use std::collections::HashMap;

pub(crate) fn plan(plan: &Plan, denormals: Denormals) -> Result<String, Error> {
    let letters = plan.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    let name = format!("kikori_{}", letters.collect::<String>());
    let declare = |operand: &Operand, is_result| match (*operand, is_result) {
        (Operand::Scalar(value), false) => {
            format!("{} s{}", C.type_name(plan.ty(*operand)), value.0)
        }
        (Operand::Array(array), false) => {
            format!("const {} *{array}, int64_t {array}_count", C.stored(plan.ty(*operand)))
        }
        (Operand::Array(array), true) => format!("{} *{array}", C.stored(plan.ty(*operand))),
        (Operand::Scalar(_), true) => format!("{} *result", C.type_name(plan.ty(*operand))),
    };
    let arguments: Vec<_> =
        plan.arguments.iter().map(|argument| declare(argument, false)).collect();
    let (mut results, mut counts) = (Vec::new(), Vec::new());
    let (mut give_scalars, mut give_counts) = (Text::nested(1), Text::nested(1));
    for (k, result) in plan.results.iter().enumerate() {
        match result {
            Operand::Scalar(value) => {
                results.push(format!("{}{k}", declare(result, true)));
                give_scalars.add(format!("*result{k} = s{};", value.0));
            }
            Operand::Array(array) => {
                results.push(declare(result, true));
                counts.push(format!("int64_t *{array}_needs"));
                give_counts.add(format!("*{array}_needs = {array}_count;"));
            }
        }
    }
    let signature = |suffix, rest: &[String]| {
        let all = [&arguments, rest].concat();
        format!(
            "const char *{name}{suffix}({})",
            if all.is_empty() { "void".into() } else { all.join(", ") }
        )
    };
    let (run, measure) = (signature("", &results), signature("_counts", &counts));
    let guide = format!(
        "{}, written by kikori. Compile it as C99 without -ffast-math, and link it with -lm.

  {measure};
  {run};

The first function tells how many elements each output needs, and the second fills the outputs.
Each array argument is followed by its number of elements. No output may overlap another array.
Both return NULL, or a message that says why the program failed.",
        plan.name.escape_debug()
    );

    let mut source = format!("{}\n#include <stdlib.h>\n{PRELUDE}", comment("//", &guide));
    for (k, launch) in plan.launches().enumerate() {
        source +=
            &format!("\n{}", function(&format!("{name}_launch{k}"), &launch.kernel, denormals)?);
    }
    let before_launches =
        plan.steps.iter().take_while(|step| !matches!(step, Step::Launch(_))).count();
    let writer = Writer { plan, name: &name, denormals };
    source += &format!(
        "\n{measure}\n{}",
        writer.body(&plan.steps[..before_launches], false, &give_counts.source)?
    );
    source += &format!("\n{run}\n{}", writer.body(&plan.steps, true, &give_scalars.source)?);
    Ok(source)
}

struct Writer<'a> {
    plan: &'a Plan,
    name: &'a str,
    denormals: Denormals,
}

impl Writer<'_> {
    fn body(&self, steps: &[Step], runs: bool, ending: &str) -> Result<String, Error> {
        let plan = self.plan;
        let temporaries: Vec<_> = plan.temporaries().filter(|_| runs).collect();
        let (mut head, mut text, mut launches) = (Text::nested(1), Text::nested(1), 0);
        let mut names = Vec::new();
        head.add("const char *failure = NULL;");
        for (k, &ty) in (0..).zip(&plan.scalars) {
            if !plan.arguments.contains(&Operand::Scalar(Value(k))) {
                head.add(format!("{} s{k} = 0;", C.type_name(ty)));
            }
            names.push(format!("s{k}"));
        }
        for run in
            steps.chunk_by(|a, b| matches!((a, b), (Step::Compute { .. }, Step::Compute { .. })))
        {
            match &run[0] {
                Step::Compute { .. } => text.add(self.computations(run)?),
                Step::Length { target, array } => {
                    text.add(format!("s{} = {array}_count;", target.0))
                }
                // An array that has only been allocated holds nothing yet.
                Step::Element { array, .. } if launches == 0 && is_allocated(plan, *array) => {}
                Step::Element { target: Value(target), array, index: Value(index) } => {
                    text.add(format!("if (s{index} >= 0 && s{index} < {array}_count) s{target} = {array}[s{index}];"));
                }
                Step::Fail { when, failure } => {
                    text.add(format!("if (s{}) {}", when.0, fail(&failure.to_string())))
                }
                Step::Allocate { array, length } => {
                    let element = C.stored(plan.arrays[array.index()]);
                    head.add(format!("int64_t {array}_count = 0;"));
                    names.push(format!("{array}_count"));
                    text.add(format!(
                        "if (({array}_count = s{}) < 0) {}",
                        length.0,
                        fail("an array would have a negative length")
                    ));
                    if temporaries.contains(array) {
                        head.add(format!("{element} *{array} = NULL;"));
                        text.add(format!("if (!({array} = calloc((size_t){array}_count + 1, sizeof *{array}))) {}", fail("out of memory")));
                    }
                }
                Step::Table { array, bytes } => {
                    head.add(table(
                        *array,
                        Slice::from_bytes(plan.arrays[array.index()], bytes).expect("verified"),
                    ));
                    names.extend([array.to_string(), format!("{array}_count")]);
                }
                Step::Launch(launch) => {
                    text.add(self.launch(launches, launch));
                    launches += 1;
                }
            }
        }
        for argument in &plan.arguments {
            if let Operand::Array(array) = argument {
                names.extend([array.to_string(), format!("{array}_count")]);
            }
        }
        let frees: String =
            temporaries.iter().map(|array| format!("    free({array});\n")).collect();
        let code = format!("{}{ending}", text.source);
        let label = if code.contains("goto end;") { "end:\n" } else { "" };
        // A variable that is only assigned counts as unused too.
        let reads: String = code
            .lines()
            .map(|line| {
                line.trim_start()
                    .strip_prefix('s')
                    .and_then(|rest| rest.split_once('='))
                    .map_or(line, |(_, read)| read)
            })
            .flat_map(|line| [line, "\n"])
            .collect();
        let unused = unused(names.iter().map(String::as_str), &reads);
        Ok(format!("{{\n{}{unused}{code}{label}{frees}    return failure;\n}}\n", head.source))
    }

    /// Steps that compute, by way of a kernel whose parameters are the scalars before them.
    fn computations(&self, steps: &[Step]) -> Result<String, Error> {
        let (mut builder, mut values) = (Builder::new(""), HashMap::new());
        let (mut given, mut targets) = (Vec::new(), Vec::new());
        for step in steps {
            let Step::Compute { target, op } = *step else { continue };
            let op = op.map_operands(|operand| {
                *values.entry(operand).or_insert_with(|| {
                    given.push(operand);
                    builder.parameter(self.plan.scalars[operand.index()])
                })
            });
            let value = builder.op(self.plan.scalars[target.index()], op);
            values.insert(target, value);
            builder.output(value);
            targets.push(target);
        }
        let kernel = prepare(
            &builder.finish(),
            &C,
            &Assumptions { denormals: self.denormals, ..Assumptions::default() },
        )?;
        let mut generator = Generator::new(&kernel, &C);
        generator.items(&kernel.schedule().uniform);
        for store in &kernel.stores {
            generator.text.add(format!("s{} = {};", targets[store.output.index()].0, store.value));
        }
        let (body, uniforms) = generator.finish();
        let parameters = uniforms.into_iter().filter_map(|uniform| {
            let Uniform::Parameter(id) = uniform else { return None };
            Some(format!(
                "{} {} = s{};\n",
                C.type_name(kernel.parameters[id.index()]),
                uniform.name(),
                given[id.index()].0
            ))
        });
        Ok(format!("{{\n{}{body}}}", parameters.collect::<String>()))
    }

    fn launch(&self, number: usize, launch: &Launch) -> String {
        let mut arguments: Vec<_> = [&launch.length]
            .into_iter()
            .chain(&launch.parameters)
            .map(|value| format!("s{}", value.0))
            .collect();
        for (k, array) in (0..).zip(&launch.inputs) {
            arguments.push(array.to_string());
            arguments.extend(launch.kernel.gathers(InputId(k)).then(|| format!("{array}_count")));
        }
        arguments.extend(launch.outputs.iter().map(ArrayId::to_string));
        arguments.extend(launch.results.iter().map(|value| format!("&s{}", value.0)));
        let call = format!("{}_launch{number}({})", self.name, arguments.join(", "));
        let cases = (1..)
            .zip(&launch.failures)
            .map(|(code, failure)| format!("case {code}: {}\n", fail(&failure.to_string())));
        if launch.failures.is_empty() {
            call + ";"
        } else {
            format!("switch ({call}) {{\n{}}}", cases.collect::<String>())
        }
    }
}

fn is_allocated(plan: &Plan, id: ArrayId) -> bool {
    plan.steps.iter().any(|step| matches!(step, Step::Allocate { array, .. } if *array == id))
}

/// A table ends with a spare zero, since C has no empty arrays.
fn table(array: ArrayId, elements: Slice) -> String {
    let element = |scalar: Scalar| match scalar.to_f64() {
        _ if scalar.is_nan() => "NAN, ".into(),
        f64::INFINITY => "INFINITY, ".into(),
        f64::NEG_INFINITY => "-INFINITY, ".into(),
        _ => C.constant(scalar) + ", ",
    };
    let (ty, count, list) =
        (C.stored(elements.ty()), elements.len(), elements.iter().map(element).collect::<String>());
    format!("static const {ty} {array}[] = {{ {list}0 }};\nconst int64_t {array}_count = {count};")
}

/// A statement that ends the function with a message, which may be any text.
fn fail(message: &str) -> String {
    let byte = |byte: u8| match byte {
        b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("{{ failure = \"{}\"; goto end; }}", message.bytes().map(byte).collect::<String>())
}
