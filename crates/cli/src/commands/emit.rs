//! `kikori emit`.

use crate::failure::Failure;
use kikori::emit::{self, Denormals};
use kikori::{Executable, Module, Options, Plan, runtime};
use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
    sync::Arc,
};

/// Print a function as kernels, machine code, C or a shader.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kikori emit --target c examples/Audio.hs overdrive -o overdrive.c
  kikori emit --target wgsl examples/Pixels.hs blend")]
pub struct Emit {
    /// The language to print it in.
    #[arg(long)]
    target: Target,
    /// A Haskell or ORC module.
    file: PathBuf,
    /// A function of it.
    function: String,
    /// Write to this file, and not to standard output.
    #[arg(short, long)]
    output: Option<PathBuf>,
    /// Treat denormal floats as zero, as ORC always does.
    #[arg(long)]
    flush_denormals: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// The plan and its kernels, as every back end receives them.
    Kernel,
    /// The machine code for this processor.
    Asm,
    /// C99, with the scalar code around the kernels.
    C,
    /// OpenCL C.
    Opencl,
    /// WGSL, for WebGPU.
    Wgsl,
    /// HLSL, for Direct3D 12.
    #[cfg(feature = "naga")]
    Hlsl,
    /// The Metal Shading Language.
    #[cfg(feature = "naga")]
    Msl,
    /// SPIR-V for Vulkan: assembly text, or with -o the binary.
    #[cfg(feature = "naga")]
    Spirv,
    /// Fragment shaders in GLSL ES 1.00.
    GlslEs,
    /// The ORC language.
    Orc,
}

impl Emit {
    pub fn run(self) -> Result<ExitCode, Failure> {
        let module = super::load(&self.file, &Options::default())?;
        let bytes = match self.target {
            Target::Orc => module.to_orc(&self.function)?.into_bytes(),
            _ => self.plans(&module)?,
        };
        match &self.output {
            Some(path) => kikori_media::write_whole(path, &bytes)?,
            None => io::stdout().write_all(&bytes)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn plans(&self, module: &Module) -> Result<Vec<u8>, Failure> {
        let explanation = module.explain(&self.function)?;
        if explanation.plans.is_empty() || !explanation.unlowered.is_empty() {
            tell!("{}", explanation.to_string().trim_end());
        }
        let is_listing = matches!(self.target, Target::Kernel | Target::Asm);
        match explanation.plans.len() {
            0 => return Err(self.unsuitable("it has no kernel")),
            2.. if !is_listing => {
                return Err(self.unsuitable("it needs the VM between its kernels"));
            }
            _ => {}
        }
        let flush_denormals = self.flush_denormals || module.orc().is_some();
        let options = runtime::Options { flush_denormals, ..Default::default() };
        let parts = explanation.plans.iter().map(|plan| self.bytes(plan, &options));
        Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
    }

    fn bytes(&self, plan: &Arc<Plan>, options: &runtime::Options) -> Result<Vec<u8>, Failure> {
        let denormals = if options.flush_denormals { Denormals::Flush } else { Denormals::Keep };
        let source =
            |target| emit::emit(plan, target, denormals).map_err(|error| self.unsuitable(error));
        let text = match self.target {
            Target::Kernel => plan.to_string(),
            Target::Asm => Executable::new(plan.clone(), options)?.assembly()?,
            Target::C => source(emit::Target::C)?,
            Target::Opencl => source(emit::Target::OpenCl)?,
            Target::Wgsl => source(emit::Target::Wgsl)?,
            #[cfg(feature = "naga")]
            Target::Hlsl => source(emit::Target::Hlsl)?,
            #[cfg(feature = "naga")]
            Target::Msl => source(emit::Target::Msl)?,
            #[cfg(feature = "naga")]
            Target::Spirv if self.output.is_some() => {
                return emit::spirv(plan, denormals).map_err(|error| self.unsuitable(error));
            }
            #[cfg(feature = "naga")]
            Target::Spirv => source(emit::Target::Spirv)?,
            Target::GlslEs => source(emit::Target::GlslEs)?,
            Target::Orc => unreachable!("a module is written as ORC whole"),
        };
        Ok(text.into_bytes())
    }

    fn unsuitable(&self, reason: impl std::fmt::Display) -> Failure {
        Failure::Unsuitable(format!("cannot emit `{}`: {reason}", self.function))
    }
}
