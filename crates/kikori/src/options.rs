//! How a module is compiled and run.

use crate::Error;
use kikori_vm::Natives;
use std::env;

/// How a module is compiled, and where its functions run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether rules fire and loops become kernels. Without it the VM runs the code as written.
    pub optimise: bool,
    /// The device, the number of threads, and the treatment of denormals.
    pub runtime: kikori_runtime::Options,
    /// The most bytes of stack for the VM.
    pub stack_limit: usize,
    /// The most bytes of live data on the VM, as [`kikori_vm::Options::heap_limit`] counts them.
    pub heap_limit: usize,
}

impl Default for Options {
    fn default() -> Self {
        let kikori_vm::Options { plans: runtime, stack_limit, heap_limit, .. } = Default::default();
        Self { optimise: true, runtime, stack_limit, heap_limit }
    }
}

impl Options {
    /// The defaults, with any limits that `KIKORI_STACK_LIMIT` and `KIKORI_HEAP_LIMIT` set in MiB.
    pub fn from_environment() -> Result<Self, Error> {
        let mut options = Self::default();
        let limits = [
            ("KIKORI_STACK_LIMIT", &mut options.stack_limit),
            ("KIKORI_HEAP_LIMIT", &mut options.heap_limit),
        ];
        for (variable, limit) in limits {
            let Some(text) = env::var_os(variable).filter(|it| !it.is_empty()) else { continue };
            let mebibytes = text.to_str().and_then(|it| it.parse::<u32>().ok()).filter(|&n| n > 0);
            let mebibytes = mebibytes.ok_or(Error::Limit { variable, text })?;
            *limit = (mebibytes as usize).saturating_mul(1 << 20);
        }
        Ok(options)
    }

    pub(crate) fn for_machine(&self, natives: Natives) -> kikori_vm::Options {
        let Self { runtime: plans, stack_limit, heap_limit, .. } = self.clone();
        kikori_vm::Options { plans, stack_limit, heap_limit, natives, ..Default::default() }
    }
}
