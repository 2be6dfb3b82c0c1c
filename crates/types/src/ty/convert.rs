//! Between these types and Core's, in which a context is a function of dictionaries.

use super::{Node, Store, Ty};
use kikori_core::{Program, TyVar, Type, builtin};
use kikori_diagnostic::deeper;

impl Store {
    /// A Core type, with these types for its free variables.
    pub fn import(&mut self, program: &Program, ty: &Type, free: &mut Vec<(TyVar, Ty)>) -> Ty {
        let (outer, mut body, mut context) = (free.len(), ty, Vec::new());
        while let Type::Forall(variable, inner) = body {
            free.push((*variable, self.rigid(0, None)));
            body = inner;
        }
        while let Some((dictionary, inner)) = body.as_function()
            && program.is_dictionary(dictionary)
        {
            context.push(self.import(program, dictionary, free));
            body = inner;
        }
        let body = deeper(|| match body {
            Type::Con(tycon) => self.con(*tycon),
            Type::Var(variable) => match free.iter().rfind(|(bound, _)| bound == variable) {
                Some(&(_, ty)) => ty,
                None => self.con(builtin::tuple(0)),
            },
            Type::App(pair) => {
                let [head, argument] =
                    [&pair.0, &pair.1].map(|part| self.import(program, part, free));
                self.apply(head, [argument])
            }
            Type::Forall(..) => self.import(program, body, free),
        });
        self.forall(free.drain(outer..).map(|(_, variable)| variable).collect(), context, body)
    }

    /// A rigid variable as Core has it.
    pub fn export_variable(&mut self, variable: Ty) -> TyVar {
        TyVar(self.view(variable).0.0)
    }

    /// A type that will not change any more, as Core has it; none if it is too large.
    pub fn export(&mut self, ty: Ty) -> Option<Type> {
        self.step(|this| {
            let (ty, node) = this.view(ty);
            let before = this.fuel;
            if let Some((known, size)) = this.exported.get(&ty) {
                this.overflowed |= before < *size;
                this.fuel = before.checked_sub(*size)?;
                return Some(known.clone());
            }
            let exported = match node {
                Node::Con(tycon) => return Some(Type::Con(tycon)),
                Node::App(head, argument) => this.export(head)?.apply([this.export(argument)?]),
                Node::Forall(_) => {
                    let scheme = this.scheme(ty);
                    let context = scheme.context.iter().map(|&constraint| this.export(constraint));
                    let body = Type::curried(
                        context.collect::<Option<Vec<_>>>()?,
                        this.export(scheme.body)?,
                    );
                    Type::forall(scheme.variables.iter().map(|&it| this.export_variable(it)), body)
                }
                _ => return Some(Type::Var(this.export_variable(ty))),
            };
            this.exported.insert(ty, (exported.clone(), before - this.fuel));
            Some(exported)
        })?
    }
}
