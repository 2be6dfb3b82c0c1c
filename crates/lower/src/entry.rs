//! A whole function as its callers outside Haskell see it: scalars and arrays in, and out.

use crate::{
    eval::{Caller, Evaluator, Outer},
    known::Known,
    plan::{Planned, assemble},
    refusal::Refusal,
    shape::{Part, Shape, Writer},
};
use kikori_core::{Argument, Binder, Expr, ExprKind, GlobalId, Program, Type, builtin};
use kikori_diagnostic::{Sources, Span};
use kikori_kernel::Plan;

/// One scalar or array that a function takes or gives. Tuples and records are flattened.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Port {
    /// The type of the scalar, or of the array's elements.
    pub element: kikori_kernel::Type,
    /// Whether it is an array.
    pub array: bool,
    /// The position of the Haskell parameter that it is part of.
    pub source: usize,
}

impl Port {
    /// The parameters and the results of a function of this type, its dictionaries apart.
    pub fn of_function(
        program: &Program,
        mut ty: &Type,
    ) -> Result<(Vec<Port>, Vec<Port>), Unsupported> {
        let mut parameters = Vec::new();
        for source in 0.. {
            let Some((parameter, result)) = ty.as_function() else { break };
            if !program.is_dictionary(parameter) {
                parameters.extend(Port::of_value(program, parameter, source)?);
            }
            ty = result;
        }
        Ok((parameters, Port::of_value(program, ty, 0)?))
    }

    fn of_value(program: &Program, ty: &Type, source: usize) -> Result<Vec<Port>, Unsupported> {
        let port = |part: Part| match Shape::of(program, &part.ty) {
            Some(Shape::Scalar(element)) => Some(Port { element, array: false, source }),
            Some(Shape::Array(element)) => Some(Port { element, array: true, source }),
            _ => None,
        };
        Ok(leaves(program, &unit(Span::NONE), ty)?.into_iter().filter_map(port).collect())
    }
}

fn leaves(program: &Program, whole: &Expr, ty: &Type) -> Result<Vec<Part>, Unsupported> {
    let leaves = Part::whole(whole.clone(), ty.clone()).leaves(program);
    leaves.ok_or_else(|| Unsupported(program.show_type(ty).to_string()))
}

fn unit(span: Span) -> Expr {
    Expr::new(ExprKind::Con(builtin::make_tuple(0)), span)
}

/// A type that cannot pass between Haskell and its host.
#[derive(Clone, Debug, thiserror::Error)]
#[error("`{0}` is not a machine number or a vector, nor a tuple or a record of those")]
pub struct Unsupported(pub String);

/// A function that is one plan.
pub struct Whole {
    /// Its arguments and its first results are the function's [`Port`]s.
    pub plan: Plan,
    /// The results that are arrays with room to spare. Their true lengths follow the other results.
    pub roomy: Vec<usize>,
}

/// A function with its arguments and its result flattened.
pub struct Entry {
    function: GlobalId,
    binders: Vec<Binder>,
    /// The function, applied to arguments that are made of the `binders`.
    call: Expr,
    /// The same from the `binders` to the results, as pairs nested to the right that end in `()`.
    flattened: Expr,
    ty: Type,
}

impl Entry {
    /// Flattens a function that is not polymorphic.
    pub fn new(program: &Program, function: GlobalId) -> Result<Entry, Unsupported> {
        let mut writer = Writer::new(program, Known::find(program), program[function].span);
        let mut call = writer.expr(ExprKind::Global(function));
        let (mut binders, mut ty) = (Vec::new(), &*program[function].ty);
        while let Some((parameter, result)) = ty.as_function() {
            let (more, variables): (Vec<_>, Vec<_>) = leaves(program, &call, parameter)?
                .into_iter()
                .map(|part| writer.variable("x", part.ty))
                .unzip();
            binders.extend(more);
            call = call
                .apply([Argument::Value(writer.assemble(parameter, &mut variables.into_iter()))]);
            ty = result;
        }

        let (result_binder, result) = writer.variable("result", ty.clone());
        let results = leaves(program, &result, ty)?;
        let end = (unit(writer.span), Type::Con(builtin::tuple(0)));
        let (pairs, pairs_type) = results.iter().rev().fold(end, |(rest, rest_type), part| {
            let types = [part.ty.clone(), rest_type];
            let values = [writer.project(part), rest].map(Argument::Value);
            let pair = writer.expr(ExprKind::Con(builtin::make_tuple(2)));
            let pair = pair.apply(types.clone().map(Argument::Type)).apply(values);
            (pair, Type::Con(builtin::tuple(2)).apply(types))
        });
        let body = writer.expr(ExprKind::Let(result_binder, call.clone(), pairs));
        Ok(Entry {
            function,
            ty: Type::curried(binders.iter().map(|binder| binder.ty.clone()), pairs_type),
            flattened: Expr::lambda(binders.clone(), body),
            binders,
            call,
        })
    }

    /// The whole function as one plan.
    pub fn plan(&self, program: &Program, sources: &Sources) -> Result<Whole, Refusal> {
        let global = &program[self.function];
        let outer = |binder| Outer { binder, definition: None, evaluated: true };
        let scope: Vec<_> = self.binders.iter().map(outer).collect();
        let evaluator = Evaluator::new(program, Known::find(program), Caller::Host, &scope);
        let evaluated = evaluator.run(&self.call, global.span, true)?;
        let Planned { plan, roomy, .. } = assemble(evaluated, &global.name, global.span, sources)?;
        Ok(Whole { plan, roomy })
    }

    /// For the VM, where there is no such plan: a function of the parameters that gives the results
    /// as pairs nested to the right, ending in `()`. It comes with its type.
    pub fn flattened(&self) -> (&Expr, &Type) {
        (&self.flattened, &self.ty)
    }
}
