//! A Haskell function's signature, and the choice of types for one that is polymorphic.

use crate::{Error, Port, Signature, Type, haskell::Haskell};
use kikori_core::{ExprKind, GlobalId, TyConId, builtin};
use kikori_diagnostic::Diagnostic;
use kikori_types::Frontend;

/// The Haskell type that a polymorphic function is given for each element type.
const HASKELL_TYPES: [TyConId; 11] = {
    use builtin::*;
    [BOOL, INT8, INT16, INT32, INT, WORD8, WORD16, WORD32, WORD64, FLOAT, DOUBLE]
};

/// The most assignments of types to variables that are tried.
const MOST_TRIALS: usize = 256;

impl Haskell {
    pub fn signature(&self, function: GlobalId) -> Result<Signature, Error> {
        let mut signature = self.signature_at(function, |_| builtin::DOUBLE)?;
        signature.mark_differences(&self.signature_at(function, |_| builtin::FLOAT)?);
        Ok(signature)
    }

    /// The signature with a type for each of the function's type variables.
    pub fn signature_at(
        &self,
        function: GlobalId,
        choose: impl Fn(usize) -> TyConId,
    ) -> Result<Signature, Error> {
        let (program, global) = (&self.frontend.program, &self.frontend.program[function]);
        let (variables, ty) = global.ty.quantified();
        let chosen = variables
            .into_iter()
            .enumerate()
            .map(|(n, it)| (it, kikori_core::Type::Con(choose(n))));
        let ports =
            kikori_lower::Port::of_function(program, &ty.substitute(&Vec::from_iter(chosen)));
        let (parameters, results) = ports.map_err(|unsupported| {
            let message = format!("`{}` cannot be called from outside Haskell", global.name);
            Error::at(Diagnostic::error(global.span, message).note(unsupported), &self.sources)
        })?;

        let (mut names, mut body) = (Vec::new(), global.written());
        while let Some(ExprKind::Lam(_, inner) | ExprKind::TyLam(_, inner)) =
            body.map(|it| &*it.kind)
        {
            if let Some(ExprKind::Lam(binder, _)) = body.map(|it| &*it.kind) {
                names.push(binder.name.to_string());
            }
            body = Some(inner);
        }
        let port = |port: &kikori_lower::Port, name| Port {
            name,
            element: port.element,
            array: port.array,
            polymorphic: false,
            interleaved: 1,
        };
        let named = |it: &kikori_lower::Port| {
            let alone = parameters.iter().filter(|other| other.source == it.source).count() == 1;
            port(
                it,
                names.get(it.source).filter(|name| alone && !name.starts_with(['_', '$'])).cloned(),
            )
        };
        Ok(Signature {
            parameters: parameters.iter().map(named).collect(),
            results: results.iter().map(|it| port(it, None)).collect(),
        })
    }

    /// Adds the function at types that satisfy its constraints. Each variable prefers the element
    /// type that its arrays are given, then that of its scalars, then `Double` and `Int`.
    pub fn specialise(
        &self,
        frontend: &mut Frontend,
        function: GlobalId,
        elements: &[Type],
    ) -> Result<(GlobalId, Signature), Error> {
        let usual = self.signature_at(function, |_| builtin::DOUBLE)?;
        let count = frontend.program[function].ty.quantified().0.len();
        if count == 0 {
            return Ok((function, usual));
        }
        let mut choices = Vec::new();
        for variable in 0..count {
            let marked = self.signature_at(function, |n| {
                if n == variable { builtin::FLOAT } else { builtin::DOUBLE }
            })?;
            let ports = marked.parameters.iter().zip(&usual.parameters).zip(elements);
            let mut given: Vec<_> =
                ports.filter(|((a, b), _)| a != b).map(|((it, _), ty)| (!it.array, *ty)).collect();
            given.sort_by_key(|&(scalar, _)| scalar);
            let haskell =
                |(_, ty)| HASKELL_TYPES.into_iter().find(|&it| builtin::lane(it) == Some(ty));
            let preferred = given.into_iter().next().and_then(haskell);
            choices
                .push(Vec::from_iter(preferred.into_iter().chain([builtin::DOUBLE, builtin::INT])));
        }
        let trials =
            choices.iter().fold(1, |trials: usize, types| trials.saturating_mul(types.len()));
        let mut first_error = None;
        for trial in 0..trials.min(MOST_TRIALS) {
            let pick = |rest: &mut usize, types: &Vec<TyConId>| {
                Some(types[std::mem::replace(rest, *rest / types.len()) % types.len()])
            };
            let chosen: Vec<_> = choices.iter().scan(trial, pick).collect();
            let types: Vec<_> = chosen.iter().copied().map(kikori_core::Type::Con).collect();
            match frontend.instantiate(function, &types) {
                Ok(special) => return Ok((special, self.signature_at(function, |n| chosen[n])?)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(Error::Program(crate::Report::each(first_error.as_slice(), &self.sources)))
    }
}
