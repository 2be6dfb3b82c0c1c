//! HLSL, MSL and SPIR-V, which naga makes from WGSL.

use crate::{Error, Language, Shader, Target, shader};
use kikori_kernel::{Denormals, Plan, Type};
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use rspirv::binary::Disassemble;

/// A plan's shaders as a SPIR-V binary. [`Target::Spirv`] has the comment on how to use them.
pub fn spirv(plan: &Plan, denormals: Denormals) -> Result<Vec<u8>, Error> {
    crate::check(plan)?;
    let (module, info) = parse(&shader::module(plan, Language::Wgsl, denormals)?.1)?;
    Ok(words(&module, &info)?.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub(crate) fn text(wgsl: &str, shaders: &[Shader], target: Target) -> Result<String, Error> {
    let (module, info) = parse(wgsl)?;
    match target {
        Target::Hlsl => {
            let options = hlsl::Options {
                shader_model: hlsl::ShaderModel::V6_0,
                force_loop_bounding: false,
                ..Default::default()
            };
            let mut source = String::new();
            hlsl::Writer::new(&mut source, &options, &Default::default())
                .write(&module, &info, None)
                .map_err(failed)?;
            Ok(source)
        }
        Target::Msl if shaders.iter().any(|shader| shader.uses(Type::F64)) => {
            Err(Error::Unsupported { language: "MSL", what: "arithmetic on f64".into() })
        }
        Target::Msl => {
            let options = msl::Options {
                lang_version: (2, 3),
                per_entry_point_map: shaders
                    .iter()
                    .map(|shader| Ok((shader.entry.clone(), slots(shader)?)))
                    .collect::<Result<_, Error>>()?,
                force_loop_bounding: false,
                ..Default::default()
            };
            Ok(msl::write_string(&module, &info, &options, &Default::default()).map_err(failed)?.0)
        }
        _ => {
            Ok(rspirv::dr::load_words(words(&module, &info)?).map_err(failed)?.disassemble() + "\n")
        }
    }
}

fn parse(wgsl: &str) -> Result<(naga::Module, ModuleInfo), Error> {
    let module =
        naga::front::wgsl::parse_str(wgsl).map_err(|error| failed(error.emit_to_string(wgsl)))?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    Ok((module, info.map_err(|error| failed(error.emit_to_string(wgsl)))?))
}

fn words(module: &naga::Module, info: &ModuleInfo) -> Result<Vec<u32>, Error> {
    let options =
        spv::Options { lang_version: (1, 3), force_loop_bounding: false, ..Default::default() };
    spv::write_vec(module, info, &options, None).map_err(failed)
}

/// Gives each binding the Metal buffer of its own number.
fn slots(shader: &Shader) -> Result<msl::EntryPointResources, Error> {
    const BUFFERS: usize = 31;
    let (inputs, written) =
        (shader.kernel.inputs.len(), shader.kernel.outputs.len() + shader.results.len());
    if inputs + written + 2 > BUFFERS {
        return Err(Error::Unsupported {
            language: "MSL",
            what: format!("a kernel of more than {} arrays", BUFFERS - 2),
        });
    }
    let slot = |binding: usize| {
        let target = msl::BindTarget {
            buffer: Some(binding as u8),
            mutable: binding > inputs,
            ..Default::default()
        };
        (naga::ResourceBinding { group: 0, binding: binding as u32 }, target)
    };
    let (resources, sizes_buffer) =
        ((0..=inputs + written).map(slot).collect(), Some((inputs + written + 1) as u8));
    Ok(msl::EntryPointResources { resources, sizes_buffer, ..Default::default() })
}

fn failed(error: impl ToString) -> Error {
    Error::Translation(error.to_string())
}
