//! The comments that tell how to use generated code.

use crate::body::Uniform;
use crate::prepare::FAULTS_IN_GROUP;
use crate::{
    FOLD_ROUNDS, LONGEST_LAUNCH, ROW_GROUPS, ROW_TEXELS, Shader, Target, VERTEX_SHADER, WORKGROUP,
};
use kikori_kernel::plan::{ArrayId, Launch, Step};
use kikori_kernel::{Plan, Slice};

/// Text as line comments. It has users' names in it, so anything goes that could end a comment or
/// join it to the next line: a backslash, a trigraph, or one of Unicode's line breaks.
pub fn comment(marker: &str, text: &str) -> String {
    let mut comment = String::new();
    for line in text.trim_end().split('\n') {
        comment.push_str(marker);
        comment.extend((!line.is_empty()).then_some(' '));
        for character in line.chars() {
            match character {
                ' '..='~' if character != '\\' && !(character == '?' && comment.ends_with('?')) => {
                    comment.push(character)
                }
                _ => comment.push_str(&format!("<U+{:04X}>", u32::from(character))),
            }
        }
        comment.push('\n');
    }
    comment
}

/// A plan's listing, without its kernels.
fn steps(plan: &Plan) -> String {
    let (listing, kernels) =
        (plan.to_string(), plan.launches().map(|launch| launch.kernel.to_string().len() + 1));
    let mut steps = listing[..listing.len() - kernels.sum::<usize>()].to_owned();
    for step in &plan.steps {
        if let Step::Table { array, bytes } = step {
            let elements = Slice::from_bytes(plan.arrays[array.index()], bytes).expect("verified");
            let elements: Vec<_> = elements.iter().map(|element| element.to_string()).collect();
            let rows: Vec<_> = elements.chunks(8).map(|row| row.join(", ")).collect();
            steps += &format!("\nTable {array}:\n  {}\n", rows.join(",\n  "));
        }
    }
    steps
}

pub fn of_shaders(plan: &Plan, shaders: &[Shader], target: Target) -> String {
    let mut text = format!(
        "Written by kikori. The host does these steps, and the device their launches.\n\n{}\n",
        steps(plan)
    );
    text += &conventions(target);
    let mut pass = 0;
    for (launch, shader) in plan.launches().zip(shaders) {
        text += &of_launch(plan, launch, shader, target, &mut pass);
    }
    let marker = match target {
        #[cfg(feature = "naga")]
        Target::Spirv => ";",
        _ => "//",
    };
    comment(marker, &text) + "\n"
}

fn conventions(target: Target) -> String {
    let common = format!("Skip a launch of no elements. One has at most {LONGEST_LAUNCH}.\n");
    match target {
        Target::OpenCl => common + "Launch in one dimension, with exactly one work-item for each invocation.\n",
        Target::GlslEs => format!(
            "An array of up to 16 MiB is an RGBA8 texture of its bytes, in rows of {ROW_TEXELS} texels or one shorter
row, with NEAREST filtering and CLAMP_TO_EDGE. `inN_size` is its width and height.
An integer of 32 or 64 bits is a vec4 of the 16-bit parts of its 64-bit value, the lowest first.
`specials` is (infinity, NaN). A fold has at most {FOLD_ROUNDS} rounds.
Compile each pass with its own PASS defined, and draw it over all of its array, without blending or
dithering. If a texel has 2 or 4 elements, draw it once for each, with `lane` set to its number and
the colour mask to its bytes. The vertex shader takes corners from -1 to 1, and the array's size:

{VERTEX_SHADER}"
        ),
        _ => format!(
            "{common}Dispatch workgroups of {WORKGROUP} invocations; past {ROW_GROUPS} of them, in rows of {ROW_GROUPS}.
The scalars are one uniform buffer, 8 bytes apart; those of under 32 bits are extended to 32.
Pad each array to a multiple of 4 bytes. No two bindings may overlap.
"
        ),
    }
}

fn of_launch(
    plan: &Plan,
    launch: &Launch,
    shader: &Shader,
    target: Target,
    pass: &mut usize,
) -> String {
    let title = if target == Target::GlslEs {
        launch.kernel.name.escape_debug().to_string()
    } else {
        shader.entry.clone()
    };
    let mut lines = vec![format!("\n{title}: invocations = {}", shader.invocations_formula())];
    let array = |id: &ArrayId| format!("{id}, of {}", plan.arrays[id.index()]);
    let inputs = launch.inputs.iter().enumerate().map(|(k, id)| format!("in{k} = {}", array(id)));
    let outputs =
        launch.outputs.iter().enumerate().map(|(k, id)| format!("out{k} = {}", array(id)));
    let (scan, reductions) = (launch.kernel.states.len(), shader.reductions.len());
    let results = shader.results.iter().enumerate().map(|(k, ty)| {
        let meaning = match k.checked_sub(scan) {
            None => format!("it is {}", launch.results[reductions + k]),
            Some(r) if r < reductions => {
                format!("{} is their `{}`", launch.results[r], shader.reductions[r])
            }
            Some(r) => format!(
                "unless their least is 2^32 - 1, it is {FAULTS_IN_GROUP} * element + (fault - {})",
                (r - reductions) * FAULTS_IN_GROUP
            ),
        };
        format!("result{k} = room for one {ty} from each invocation; {meaning}")
    });
    let arrays: Vec<_> = inputs.chain(outputs).chain(results).collect();
    for (k, array) in arrays.iter().enumerate() {
        lines.push(format!("  {}{array}", binding(target, k, k < launch.inputs.len())));
    }
    for (k, &uniform) in shader.uniforms.iter().enumerate() {
        let value = match uniform {
            Uniform::Count => launch.length.to_string(),
            Uniform::Parameter(id) | Uniform::Position(id) => {
                launch.parameters[id.index()].to_string()
            }
            Uniform::Length(id) => format!("the length of {}", launch.inputs[id.index()]),
        };
        let (name, ty) = (uniform.name(), shader.uniform_type(uniform));
        lines.push(match target {
            Target::OpenCl => format!("  argument {}: {name} = {value}, as {ty}", arrays.len() + k),
            Target::GlslEs => format!("  uniform {name} = {value}"),
            _ => {
                format!("  {}, byte {}: {name} = {value}, as {ty}", scalars_binding(target), 8 * k)
            }
        });
    }
    if target == Target::GlslEs {
        let stores = shader.kernel.stores.iter().map(|store| format!("out{}", store.output.0));
        for array in stores.chain((0..shader.results.len()).map(|k| format!("result{k}"))) {
            lines.push(format!("  pass {pass} draws to {array}"));
            *pass += 1;
        }
    }
    #[cfg(feature = "naga")]
    if target == Target::Msl {
        lines.push(format!(
            "  buffer({}): naga's table of sizes, which is not read",
            arrays.len() + 1
        ));
    }
    lines.join("\n") + "\n"
}

fn binding(target: Target, array: usize, is_input: bool) -> String {
    match (target, is_input) {
        (Target::OpenCl, _) => format!("argument {array}: "),
        (Target::GlslEs, true) => "sampler ".into(),
        (Target::GlslEs, false) => "texture ".into(),
        #[cfg(feature = "naga")]
        (Target::Hlsl, _) => {
            format!("register({}{}): ", if is_input { 't' } else { 'u' }, array + 1)
        }
        #[cfg(feature = "naga")]
        (Target::Msl, _) => format!("buffer({}): ", array + 1),
        _ => format!("group 0, binding {}: ", array + 1),
    }
}

fn scalars_binding(target: Target) -> &'static str {
    match target {
        #[cfg(feature = "naga")]
        Target::Hlsl => "register(b0)",
        #[cfg(feature = "naga")]
        Target::Msl => "buffer(0)",
        _ => "group 0, binding 0",
    }
}
