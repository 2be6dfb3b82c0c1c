//! Plans and kernels as C and shader source.
//!
//! One generator serves every dialect. What the languages leave undefined, or lack, is first
//! rewritten in the kernel itself, so that a dialect is little more than a table of expressions.
//!
//! ```
//! use kikori_emit::{Target, emit};
//! use kikori_kernel::{Builder, Denormals, Plan, Type};
//!
//! let mut builder = Builder::new("square");
//! let x = builder.input(Type::F32);
//! let square = builder.mul(x, x);
//! builder.output(square);
//! let plan = Plan::elementwise(builder.finish(), Vec::new());
//! assert!(emit(&plan, Target::Wgsl, Denormals::Keep)?.contains("let v1: f32 = v0 * v0;"));
//! # Ok::<(), kikori_emit::Error>(())
//! ```

mod body;
pub mod c;
mod dialect;
mod elementary;
mod header;
mod prepare;
mod shader;
#[cfg(feature = "naga")]
mod translate;

pub use body::Uniform;
pub use dialect::glsl::{FOLD_ROUNDS, ROW_TEXELS, VERTEX_SHADER};
pub use dialect::wgsl::{ROW_GROUPS, WORKGROUP};
pub use shader::{LONGEST_LAUNCH, Language, Shader, ShaderOptions};
#[cfg(feature = "naga")]
pub use translate::spirv;

pub use kikori_kernel::Denormals;

use kikori_kernel::{Plan, PlanError, plan::Launch};

/// A language that a whole plan can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// C99, with the plan's scalar code.
    C,
    /// OpenCL C 1.1.
    OpenCl,
    /// WGSL, with naga's extensions if there are 64-bit values.
    Wgsl,
    /// Fragment shaders in GLSL ES 1.00.
    GlslEs,
    /// HLSL, for Direct3D 12.
    #[cfg(feature = "naga")]
    Hlsl,
    /// The Metal Shading Language.
    #[cfg(feature = "naga")]
    Msl,
    /// SPIR-V for Vulkan, as assembly text.
    #[cfg(feature = "naga")]
    Spirv,
}

/// Why there is no source.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("{language} cannot do {what}")]
    Unsupported { language: &'static str, what: String },
    #[error(
        "it writes in the order of its elements, as `filter` does, which only machine code can"
    )]
    InTurn,
    #[error("the plan is not valid: {0}")]
    Invalid(#[from] PlanError),
    #[error("the shader could not be translated: {0}")]
    Translation(String),
}

/// Checks that a plan is valid, and one that source can express.
fn check(plan: &Plan) -> Result<(), Error> {
    plan.verify()?;
    if plan.launches().any(Launch::writes_in_turn) { Err(Error::InTurn) } else { Ok(()) }
}

/// A plan's source, headed by a comment on how to bind and launch it.
pub fn emit(plan: &Plan, target: Target, denormals: Denormals) -> Result<String, Error> {
    check(plan)?;
    let language = match target {
        Target::C => return c::plan(plan, denormals),
        Target::OpenCl => Language::OpenCl,
        Target::GlslEs => Language::GlslEs,
        _ => Language::Wgsl,
    };
    let (shaders, source) = shader::module(plan, language, denormals)?;
    let source = match target {
        #[cfg(feature = "naga")]
        Target::Hlsl | Target::Msl | Target::Spirv => translate::text(&source, &shaders, target)?,
        _ => source,
    };
    Ok(header::of_shaders(plan, &shaders, target) + &source)
}
