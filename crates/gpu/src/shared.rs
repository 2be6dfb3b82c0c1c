//! What the drivers have in common.

use crate::Api;
use kikori_emit::{Shader, ShaderOptions};
use kikori_kernel::{Array, CallError, Kernel};
use kikori_runtime::{Driver, Error, Fault, Findings, Handle};

/// The name of every shader's function.
pub const ENTRY: &str = "run";

impl Api {
    pub(crate) fn failed(self, message: impl ToString) -> Error {
        Error::Driver { device: self.name(), message: message.to_string() }
    }

    pub(crate) fn refuses(self, what: String) -> Error {
        Error::Unsupported { device: self.name(), what }
    }

    pub(crate) fn shader(self, kernel: &Kernel, options: ShaderOptions) -> Result<Shader, Error> {
        Shader::new(kernel, ENTRY, options).map_err(|error| match error {
            kikori_emit::Error::Unsupported { what, .. } => self.refuses(what),
            error => self.failed(error),
        })
    }
}

/// What a driver put in a handle.
pub fn own<T: 'static>(handle: &Handle) -> &T {
    handle.downcast_ref().expect("the runtime gives a driver its own handles")
}

/// An array for each of a shader's results.
pub fn allocate_results(
    driver: &dyn Driver,
    shader: &Shader,
    length: usize,
) -> Result<Vec<Handle>, Error> {
    shader.results.iter().map(|&ty| driver.allocate(ty, shader.invocations(length))).collect()
}

/// Reads and combines the results of a launch that has ended.
pub fn findings(
    driver: &dyn Driver,
    shader: &Shader,
    length: usize,
    results: &[Handle],
) -> Result<Findings, Error> {
    let mut partials = Vec::new();
    for (&ty, array) in shader.results.iter().zip(results) {
        let mut partial = Array::zeroed(ty, shader.invocations(length))?;
        driver.download(array, 0, partial.as_mut_slice())?;
        partials.push(partial);
    }
    Ok(shader.combine(&partials).map_err(|error| match error {
        CallError::Fault { index, fault } => Fault { index, fault },
        _ => unreachable!("combining finds nothing but faults"),
    }))
}

#[cfg(any(feature = "gles2", feature = "wgpu"))]
pub mod blocking {
    //! For drivers whose launches return when they have ended.

    use super::*;
    use kikori_runtime::{Call, HostEvent, Launched};

    /// Mesa's software renderer leaves a shader's loops, silently, after this many rounds in all.
    const LLVMPIPE_ROUNDS: u64 = 65_535;

    pub fn check_rounds(
        api: Api,
        driver: &dyn Driver,
        shader: &Shader,
        call: &Call,
    ) -> Result<(), Error> {
        if driver.capabilities().description.contains("llvmpipe")
            && shader.rounds(call.length, call.parameters).1 >= LLVMPIPE_ROUNDS
        {
            return Err(api.refuses(format!("inner loops of {LLVMPIPE_ROUNDS} rounds on llvmpipe")));
        }
        Ok(())
    }

    pub fn ended(findings: Findings) -> Launched {
        let end = HostEvent::new();
        let done = end.event();
        end.fire();
        Launched { done, collect: Box::new(|| Ok(findings)) }
    }
}
