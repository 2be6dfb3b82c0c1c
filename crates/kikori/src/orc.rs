//! A `.orc` file as a module: each of its functions is one plan.

use crate::module::file_name;
use crate::{Error, Explanation, Function, Options, Port, Report, Signature, Type};
use kikori_diagnostic::{FileId, Sources};
use kikori_kernel::plan::Operand;
use kikori_orc::{Planned, Program};
use kikori_vm::Natives;

pub(crate) struct Orc {
    pub program: Program,
    pub warnings: Vec<Report>,
    pub sources: Sources,
    /// Nothing calls them: ORC has no foreign imports.
    pub natives: Natives,
    options: Options,
}

impl Orc {
    pub fn load(sources: Sources, file: FileId, options: &Options) -> Result<Self, Error> {
        let program = kikori_orc::parse(&sources, file).map_err(|it| Error::at(it, &sources))?;
        let warnings = Report::each(&program.warnings, &sources);
        Ok(Self {
            program,
            warnings,
            sources,
            natives: Natives::default(),
            options: options.clone(),
        })
    }

    pub fn names(&self) -> Vec<String> {
        self.program.functions.iter().map(|function| function.name.clone()).collect()
    }

    pub fn find(&self, name: &str) -> Result<&kikori_orc::Function, Error> {
        let found = self.program.functions.iter().find(|function| function.name == name);
        found.ok_or_else(|| Error::UnknownFunction {
            file: file_name(&self.sources),
            name: name.to_owned(),
            available: self.names(),
        })
    }

    /// An array is polymorphic if it would take data of some other type as it is.
    pub fn signature(&self, name: &str) -> Result<Signature, Error> {
        let function = self.find(name)?;
        let mut signature = signature_of(&function.plan(1, |_| None));
        for &offered in Type::ALL {
            let other = signature_of(&function.plan(1, |it| it.is_array().then_some(offered)));
            signature.mark_differences(&other);
        }
        Ok(signature)
    }

    pub fn function(&self, name: &str, elements: &[Type], rows: u32) -> Result<Function, Error> {
        let function = self.find(name)?;
        let mut planned = function.plan(rows, |_| None);
        if !elements.is_empty() {
            let offered =
                |name: &str| planned.arguments.iter().zip(elements).find(|it| it.0.name == name);
            planned = function.plan(rows, |variable| offered(&variable.name).map(|it| *it.1));
        }
        let mut options = self.options.runtime.clone();
        options.flush_denormals |= function.uses_floats();
        Function::of_plan(signature_of(&planned), planned.plan.into(), Vec::new(), &options)
    }

    pub fn explain(&self, name: &str) -> Result<Explanation, Error> {
        let function = self.find(name)?;
        let (place, plan) = (self.sources.place(function.span), function.plan(1, |_| None).plan);
        Ok(Explanation::of_plans(name, place, vec![plan.into()]))
    }
}

fn signature_of(Planned { plan, arguments, results }: &Planned) -> Signature {
    let port = |(port, &operand): (&kikori_orc::Port, &Operand)| Port {
        name: Some(port.name.clone()),
        element: plan.ty(operand),
        array: matches!(operand, Operand::Array(_)),
        polymorphic: false,
        interleaved: port.parts,
    };
    Signature {
        parameters: arguments.iter().zip(&plan.arguments).map(port).collect(),
        results: results.iter().zip(&plan.results).map(port).collect(),
    }
}
