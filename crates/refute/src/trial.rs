//! One rule at one choice of types: making its cases and running them.

use crate::{
    Binding, Case, Obstacle,
    choices::Choices,
    generate::Generator,
    observe::{Agreement, Observer, Outcome},
    scalars::constants,
    toolkit::{Toolkit, define, global},
};
use kikori_core::{
    Argument, Binder, Body, Equation, Expr, ExprKind, GlobalId, Program, TyVar, Type, VarId,
    builtin,
};
use kikori_diagnostic::{Sources, Span};
use kikori_vm::{Options, Streams, Vm};
use std::{io, sync::Arc};

/// The memory that one batch of cases may hold, in bytes, on the heap and on the stack.
const MEMORY: usize = 32 << 20;

/// The most arguments that are given to sides that are functions.
const MOST_ARGUMENTS: usize = 12;

/// The most characters shown of one value.
const LONGEST_SHOWN: usize = 400;

/// Values for a rule's variables.
pub(crate) struct Input {
    values: Vec<Expr>,
    /// The values as Haskell, which tells one input from another.
    pub text: Vec<String>,
    pub choices: Vec<u64>,
    pub size: u32,
}

/// What is done to the sides, once they have their variables, to get something to compare.
enum Use {
    Instantiate,
    Apply,
    Unwrap(Type, Type),
}

pub(crate) struct Trial<'a> {
    toolkit: &'a Toolkit,
    sources: Arc<Sources>,
    /// The toolkit's, with the two sides as functions, and the observer's own.
    program: Program,
    sides: [GlobalId; 2],
    uses: Vec<Use>,
    /// One for each value of an [`Input`].
    names: Vec<String>,
    types: Vec<Type>,
    result: Type,
    generator: Generator<'a>,
    observer: Observer,
}

impl<'a> Trial<'a> {
    pub fn new(
        toolkit: &'a Toolkit,
        sources: Arc<Sources>,
        equation: &Equation,
        instantiation: &[(TyVar, Type)],
    ) -> Result<Trial<'a>, Obstacle> {
        let mut program = toolkit.program.clone();
        let mut names: Vec<_> = equation.variables.iter().map(|it| it.name.to_string()).collect();
        let mut types: Vec<_> =
            equation.variables.iter().map(|it| it.ty.substitute(instantiation)).collect();
        let mut result = equation.ty.substitute(instantiation);
        let sides = [&equation.left, &equation.right].map(|side| {
            let function = Expr::lambda(equation.variables.iter().cloned(), side.clone());
            let body = Body::Expr(program.substitute_types(&function, instantiation).into());
            define(&mut program, "side", Type::curried(types.clone(), result.clone()), body)
        });
        let mut uses: Vec<_> = types.iter().map(|_| Use::Apply).collect();
        while uses.len() < equation.variables.len() + MOST_ARGUMENTS {
            let wrapped = program.unwrap_newtype(&result).filter(|inner| inner.result() != inner);
            let (step, rest) =
                match (result.instantiate(&Type::Con(builtin::INT)), result.as_function(), wrapped)
                {
                    (Some(instantiated), ..) => (Use::Instantiate, instantiated),
                    (_, Some((from, _)), _) if from.head() == Some(builtin::WORLD) => {
                        return Err(Obstacle::Action);
                    }
                    (_, Some((from, to)), _) => {
                        names.push(format!(
                            "argument {}",
                            types.len() + 1 - equation.variables.len()
                        ));
                        types.push(from.clone());
                        (Use::Apply, to.clone())
                    }
                    (.., Some(inner)) => (Use::Unwrap(result.clone(), inner.clone()), inner),
                    _ => break,
                };
            uses.push(step);
            result = rest;
        }
        let mut generator = Generator::new(
            toolkit,
            constants(&toolkit.program, vec![&equation.left, &equation.right]),
        );
        let observer = Observer::new(toolkit, &mut program, &mut generator, &result);
        Ok(Trial {
            toolkit,
            sources,
            program,
            sides,
            uses,
            names,
            types,
            result,
            generator,
            observer,
        })
    }

    pub fn input(&mut self, size: u32, choices: Choices) -> Result<Input, Obstacle> {
        let generated = self.generator.values(&self.types, size, choices);
        let (values, choices) =
            generated.map_err(|at| Obstacle::NoValue(self.toolkit.show(&self.types[at])))?;
        let text =
            values.iter().map(|value| self.program.show_expr(value).abridged(usize::MAX)).collect();
        Ok(Input { values, text, choices, size })
    }

    fn call(&self, side: GlobalId, input: &Input) -> Expr {
        let mut values = input.values.iter().cloned().map(Argument::Value);
        self.uses.iter().fold(global(side), |call, step| match step {
            Use::Instantiate => call.apply([Argument::Type(Type::Con(builtin::INT))]),
            Use::Apply => call.apply(values.next()),
            Use::Unwrap(from, to) => {
                Expr::new(ExprKind::Cast(call, from.clone(), to.clone()), Span::NONE)
            }
        })
    }

    /// Runs both sides on each input. One machine serves them all, so it compiles the sides once.
    pub fn run(&self, inputs: &[Input], fuel: u64) -> Vec<Outcome> {
        let mut program = self.program.clone();
        // A function of `()`, unlike a constant, keeps no result alive.
        let unit = Binder { id: VarId(0), name: "_".into(), ty: Type::Con(builtin::tuple(0)) };
        let ty = Type::function(unit.ty.clone(), self.result.clone());
        let mut delayed = |call| {
            define(
                &mut program,
                "case",
                ty.clone(),
                Body::Expr(Expr::lambda([unit.clone()], call).into()),
            )
        };
        let calls: Vec<_> = inputs
            .iter()
            .map(|input| self.sides.map(|side| delayed(self.call(side, input))))
            .collect();
        let options = Options {
            as_written: true,
            fuel: Some(fuel),
            stack_limit: MEMORY,
            heap_limit: MEMORY,
            ..Options::default()
        };
        let mut vm = Vm::new(Arc::new(program), self.sources.clone(), options);
        vm.set_streams(Streams {
            input: Box::new(io::empty()),
            output: Box::new(io::sink()),
            error: Box::new(io::sink()),
        });
        calls
            .into_iter()
            .map(|calls| self.observer.compare(&self.program, &mut vm, calls, &self.result))
            .collect()
    }

    /// Runs one input, and puts it in words.
    pub fn describe(&self, input: &Input, fuel: u64) -> (Agreement, Case) {
        let Outcome { agreement, sides } = self.run(std::slice::from_ref(input), fuel).remove(0);
        let variables = self.names.iter().zip(&self.types).zip(&input.values);
        let bindings = variables.filter(|((_, ty), _)| !self.program.is_dictionary(ty)).map(
            |((name, ty), value)| {
                let text = self.program.show_expr(value).abridged(LONGEST_SHOWN);
                let value = if text.starts_with('\\') { format!("({text})") } else { text };
                Binding { name: name.clone(), value, ty: self.toolkit.show(ty) }
            },
        );
        let [left, right] = sides.map(|side| side.show(&self.program, LONGEST_SHOWN));
        (agreement, Case { bindings: bindings.collect(), left, right })
    }
}
