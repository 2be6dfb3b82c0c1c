//! A compiled function: one plan if it can be, and otherwise the VM with a plan for each loop.

use crate::spare::{Planned, Spares};
use crate::{
    Argument, Array, Error, Executable, Plan, Report, Returned, Signature, Type, haskell::Haskell,
};
use kikori_core::{Body, Global, GlobalId, Inlining, Program, Record, Role};
use kikori_diagnostic::Diagnostic;
use kikori_lower::{Entry, Left, Outcome, Reason, Refusal, Whole};
use kikori_vm::{Value, Vm};
use std::sync::Arc;

/// A function from scalars and arrays to scalars and arrays. Any thread may call it.
pub struct Function {
    signature: Signature,
    warnings: Vec<Report>,
    code: Code,
}

enum Code {
    Plan(Planned),
    Machine(Machine),
}

/// A function that the VM runs.
struct Machine {
    haskell: Arc<Haskell>,
    program: Arc<Program>,
    entry: GlobalId,
    spares: Spares<Vm>,
}

/// What the passes make of a function.
pub(crate) struct Compiled {
    pub signature: Signature,
    pub program: Program,
    /// Its plans, and the loops that have none.
    pub outcome: Outcome,
    pub form: Form,
}

/// How a function is called.
pub(crate) enum Form {
    /// As one plan: see [`Whole::roomy`].
    Plan {
        roomy: Vec<usize>,
    },
    Machine {
        entry: GlobalId,
    },
}

impl Haskell {
    pub fn compile(&self, function: GlobalId, elements: &[Type]) -> Result<Compiled, Error> {
        let mut frontend = self.frontend.clone();
        let (function, signature) = self.specialise(&mut frontend, function, elements)?;
        let mut program = frontend.program;
        self.optimise(&mut program, function, Record::Nothing)?;
        let entry = Entry::new(&program, function).map_err(|unsupported| {
            Error::at(Diagnostic::error(program[function].span, unsupported), &self.sources)
        })?;
        let refusal = match self.options.optimise.then(|| entry.plan(&program, &self.sources)) {
            Some(Ok(Whole { plan, roomy })) => {
                return Ok(Compiled {
                    signature,
                    program,
                    outcome: Outcome::of(plan),
                    form: Form::Plan { roomy },
                });
            }
            Some(Err(refusal)) => Some(refusal),
            None => None,
        };
        let mut outcome = self.lower(&mut program, function).outcome(function);
        let has_vectors =
            signature.parameters.iter().chain(&signature.results).any(|port| port.array);
        // Vectors that no loop works on go through lists, unless they go to a native procedure.
        if refusal.is_some_and(|refusal| refusal.reason != Reason::Native)
            && has_vectors
            && outcome.plans.is_empty()
            && outcome.unlowered.is_empty()
        {
            let through_list = Refusal { span: program[function].span, reason: Reason::List };
            outcome.unlowered.push(Left { refusal: through_list, makes_vector: false });
        }
        let (body, ty) = entry.flattened();
        let entry = program.add_global(Global {
            ty: ty.clone().into(),
            role: Role::Generated,
            inlining: Inlining::default(),
            body: Body::Expr(body.clone().into()),
            optimised: None,
            ..program[function].clone()
        });
        Ok(Compiled { signature, program, outcome, form: Form::Machine { entry } })
    }

    pub fn function(
        self: &Arc<Self>,
        function: GlobalId,
        elements: &[Type],
    ) -> Result<Function, Error> {
        let Compiled { signature, program, outcome, form } = self.compile(function, elements)?;
        let entry = match form {
            Form::Machine { entry } => entry,
            Form::Plan { roomy } => {
                let plan = outcome.plans[0].clone();
                return Function::of_plan(signature, plan, roomy, &self.options.runtime);
            }
        };
        let warn = |left: &Left| Report::new(&left.refusal.diagnostic(), &self.sources);
        let machine = Machine {
            haskell: self.clone(),
            program: program.into(),
            entry,
            spares: Spares::default(),
        };
        Ok(Function {
            signature,
            warnings: outcome.unlowered.iter().map(warn).collect(),
            code: Code::Machine(machine),
        })
    }
}

impl Function {
    pub(crate) fn of_plan(
        signature: Signature,
        plan: Arc<Plan>,
        roomy: Vec<usize>,
        options: &kikori_runtime::Options,
    ) -> Result<Self, Error> {
        let code = Code::Plan(Planned::new(Executable::new(plan, options)?, roomy));
        Ok(Self { signature, warnings: Vec::new(), code })
    }

    /// What it takes and gives.
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// One for each of its loops that is left to the VM.
    pub fn warnings(&self) -> &[Report] {
        &self.warnings
    }

    /// The plan of its [`Function::executable`].
    pub fn plan(&self) -> Option<&Arc<Plan>> {
        self.executable().map(Executable::plan)
    }

    /// Its plan on its device, unless it needs the VM or the length of a result depends on the data.
    /// That has the other ways to call it: into the caller's memory, block by block, and asynchronously.
    pub fn executable(&self) -> Option<&Executable> {
        match &self.code {
            Code::Plan(planned) => planned.roomy.is_empty().then_some(&planned.executable),
            Code::Machine(_) => None,
        }
    }

    /// Calls it, on several threads where that pays, and gives new arrays.
    pub fn call(&self, arguments: &[Argument]) -> Result<Vec<Returned>, Error> {
        match &self.code {
            Code::Plan(planned) => Ok(planned.call(arguments)?),
            Code::Machine(machine) => machine.call(&self.values(arguments)?),
        }
    }

    /// The arguments as the VM takes them, once they are known to have the right types.
    fn values<'a>(
        &self,
        arguments: &[Argument<'a>],
    ) -> Result<Vec<Value<'a>>, kikori_runtime::Error> {
        let (expected, found) = (self.signature.parameters.len(), arguments.len());
        if expected != found {
            return Err(kikori_runtime::Error::ArgumentCount { expected, found });
        }
        let pairs = arguments.iter().zip(&self.signature.parameters).enumerate();
        pairs
            .map(|(position, (argument, port))| match *argument {
                Argument::Scalar(it) if !port.array && it.ty() == port.element => {
                    Ok(Value::Scalar(it))
                }
                Argument::Array(it) if port.array && it.ty() == port.element => {
                    Ok(Value::Slice(it))
                }
                _ => Err(kikori_runtime::Error::Argument {
                    position,
                    ty: port.element,
                    array: port.array,
                }),
            })
            .collect()
    }
}

impl Machine {
    fn call(&self, arguments: &[Value]) -> Result<Vec<Returned>, Error> {
        let spare = self.spares.take();
        let mut vm = spare.unwrap_or_else(|| self.haskell.machine(self.program.clone()));
        let outcome = vm.call(self.entry, arguments);
        self.spares.keep(vm);
        let mut rest =
            outcome.map_err(|error| Error::at(error.diagnostic(), &self.haskell.sources))?;
        let mut results = Vec::new();
        while let Value::Tuple(pair) = rest
            && let Ok([first, second]) = <[Value; 2]>::try_from(pair)
        {
            match first {
                Value::Scalar(scalar) => results.push(Returned::Scalar(scalar)),
                Value::Array(array) => {
                    let copy =
                        Array::copy_of(array.as_slice()).map_err(kikori_runtime::Error::from)?;
                    results.push(Returned::Array(copy));
                }
                _ => unreachable!("a flattened function gives scalars and arrays"),
            }
            rest = second;
        }
        Ok(results)
    }
}
