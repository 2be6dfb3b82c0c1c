//! The shaders that are emitted, and what each language refuses.

use crate::plans::{assorted, look_up};
use kikori_emit::{Error, Target, emit};
use kikori_kernel::testing::Features;
use kikori_kernel::{Builder, Denormals, Math, Plan, Type};
use std::process::Command;

fn sources(target: Target, features: Features) -> Vec<String> {
    assorted(&features, 25).map(|plan| emit(&plan, target, Denormals::Keep).unwrap()).collect()
}

/// The types that every shading language has.
fn modest() -> Features {
    Features {
        types: Type::ALL.iter().copied().filter(|&ty| ty != Type::F64).collect(),
        ..Features::default()
    }
}

fn accepts(command: &str, file: &str, source: impl AsRef<[u8]>) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(file), &source).unwrap();
    let run = Command::new("sh")
        .arg("-c")
        .arg(format!("{command} {file} 2>&1"))
        .current_dir(&folder)
        .output()
        .unwrap();
    assert!(
        run.status.success(),
        "{}\n{}",
        String::from_utf8_lossy(&run.stdout),
        String::from_utf8_lossy(source.as_ref())
    );
}

#[test]
fn a_header_tells_how_to_bind_and_launch() {
    let source = emit(&look_up(), Target::Wgsl, Denormals::Keep).unwrap();
    for line in [
        "// launch0_main: invocations = (count + 16383) / 16384 * 64",
        "//   group 0, binding 2: in1 = a1, of f32",
        "//   group 0, binding 0, byte 8: in1_count = the length of a1, as i32",
        "//   1.0, 3.0, inf",
    ] {
        assert!(source.lines().any(|found| found == line), "{line}\n{source}");
    }
    assert!(
        source.is_ascii()
            && source.lines().all(|line| line.starts_with("//") || !line.contains("escaped"))
    );
}

#[test]
fn what_a_language_lacks_is_refused_by_name() {
    let mut builder = Builder::new("sine");
    let x = builder.input(Type::F64);
    let sine = builder.math(Math::Sin, x);
    builder.output(sine);
    let refusal =
        emit(&Plan::elementwise(builder.finish(), Vec::new()), Target::GlslEs, Denormals::Keep);
    assert_eq!(
        refusal,
        Err(Error::Unsupported { language: "GLSL ES", what: "`sin` on f64".into() })
    );
}

#[test]
#[ignore = "needs clang"]
fn opencl_is_valid() {
    for source in sources(Target::OpenCl, Features::default()) {
        accepts("clang -cl-std=CL1.1 -fsyntax-only", "kernel.cl", source);
    }
}

#[test]
#[ignore = "needs glslangValidator"]
fn glsl_es_is_valid() {
    accepts("glslangValidator", "corners.vert", kikori_emit::VERTEX_SHADER);
    for source in sources(Target::GlslEs, Features { scans: false, ..modest() }) {
        for pass in 0..source.matches("void main() {\n    float place").count() {
            accepts(&format!("glslangValidator -l -DPASS={pass}"), "pass.frag", &source);
        }
    }
}

#[cfg(feature = "naga")]
mod translated {
    use super::*;

    /// naga parses and validates the WGSL on the way.
    #[test]
    fn wgsl_is_valid_and_becomes_msl() {
        for source in sources(Target::Msl, modest()) {
            assert!(
                source.contains("kernel void launch0_main(") && !source.contains("fake"),
                "{source}"
            );
        }
    }

    #[test]
    #[ignore = "needs glslangValidator"]
    fn hlsl_is_valid() {
        // glslang has no 64-bit loads from a byte address.
        let narrow = Type::ALL.iter().copied().filter(|ty| ty.bytes() < 8).collect();
        for source in
            sources(Target::Hlsl, Features { types: narrow, math: false, ..Features::default() })
        {
            accepts("glslangValidator -D -V -e launch0_main", "shader.comp", source);
        }
    }

    #[test]
    #[ignore = "needs SPIRV-Tools"]
    fn spirv_is_valid_as_text_and_as_binary() {
        for plan in assorted(&Features { math: false, ..Features::default() }, 25) {
            let text = emit(&plan, Target::Spirv, Denormals::Keep).unwrap();
            accepts(
                "spirv-as --target-env vulkan1.1 -o out.spv text.spvasm && spirv-val --target-env vulkan1.1 out.spv && test -s",
                "text.spvasm",
                text,
            );
            accepts(
                "spirv-val --target-env vulkan1.1",
                "binary.spv",
                kikori_emit::spirv(&plan, Denormals::Keep).unwrap(),
            );
        }
    }
}
