//! Haskell and ORC modules, and their functions.

mod function;
mod native;

pub use function::Function;

use crate::{error, support};
use pyo3::{prelude::*, types::PyDict};
use std::path::{Path, PathBuf};

/// A module, checked, for one device.
#[pyclass(frozen, module = "kikori._native")]
pub struct Program(kikori::Module);

#[pymethods]
impl Program {
    /// `read` gives the text of the file at a path.
    #[new]
    fn new(
        path: PathBuf,
        read: &Bound<PyAny>,
        device: &str,
        flush_denormals: bool,
        natives: &Bound<PyDict>,
    ) -> PyResult<Self> {
        let (py, mut options) = (read.py(), kikori::Options::default());
        options.runtime.device = kikori::device(device).map_err(|it| error::of_program(py, it))?;
        options.runtime.threads = crate::get_num_threads();
        options.runtime.flush_denormals = flush_denormals;
        let read = |path: &Path| Ok(read.call1((path.as_os_str(),))?.extract::<String>()?);
        let module = kikori::Module::load_from(&path, &options, &read)
            .map_err(|it| error::of_program(py, it))?;
        for (name, procedure) in natives {
            native::register(&module, name.extract()?, procedure.unbind());
        }
        warn(py, module.warnings())?;
        Ok(Self(module))
    }

    /// The names that it defines.
    fn functions(&self) -> Vec<String> {
        self.0.functions()
    }
}

fn warn(py: Python, reports: &[kikori::Report]) -> PyResult<()> {
    reports
        .iter()
        .try_for_each(|report| support(py, "warn")?.call1((report.to_string(),)).map(drop))
}
