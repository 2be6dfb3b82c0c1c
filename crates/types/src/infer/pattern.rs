//! Patterns. The types and dictionaries that one unpacks are in scope to the end of its clause.

use super::{Checker, TypeVariable};
use crate::{
    desugar::is_machine_integer,
    error::Result,
    resolved::{self, Variable},
    ty::Ty,
    typed::{Generalisation, Parameter, Pattern, PatternKind},
};
use kikori_core::{ConId, builtin};
use kikori_diagnostic::{Span, deeper};

impl Checker<'_> {
    pub(super) fn pattern(&mut self, pattern: &resolved::Pattern, ty: Ty) -> Result<Pattern> {
        let span = pattern.span;
        deeper(|| {
            let kind = match &**pattern {
                resolved::PatternKind::Wildcard => PatternKind::Wildcard,
                resolved::PatternKind::Named(id, _, inner) => {
                    self.declare(Variable::Local(*id), ty);
                    PatternKind::Named(*id, self.pattern(inner, ty)?)
                }
                resolved::PatternKind::Char(code) => {
                    let char = self.types.con(builtin::CHAR);
                    self.unify(ty, char, span)?;
                    PatternKind::Char(*code)
                }
                resolved::PatternKind::String(text) => {
                    let char = self.types.con(builtin::CHAR);
                    let string = self.types.construct(builtin::LIST, [char]);
                    self.unify(ty, string, span)?;
                    PatternKind::String(
                        text.clone(),
                        string,
                        self.want_standard("Eq", string, span)?,
                    )
                }
                resolved::PatternKind::Number(literal, negated) => {
                    let number = self.number(literal, *negated, ty, span)?;
                    let is_switch = self.types.head(ty).is_some_and(is_machine_integer);
                    let equality =
                        if is_switch { None } else { Some(self.want_standard("Eq", ty, span)?) };
                    PatternKind::Number(number, equality)
                }
                resolved::PatternKind::Constructor(id, fields) => {
                    self.constructor_pattern(*id, fields, ty, span)?
                }
                resolved::PatternKind::Bang(inner) => PatternKind::Bang(self.pattern(inner, ty)?),
                resolved::PatternKind::Annotated(inner, written) => {
                    for binder in self.unbound_variables(written) {
                        let (ty, kind) = (self.unknown(), self.types.unknown(0));
                        self.type_variables.push(TypeVariable { name: binder.name.name, ty, kind });
                    }
                    let star = self.star();
                    let annotation = self.polytype(written, star)?;
                    self.unify(ty, annotation, span)?;
                    return self.pattern(inner, annotation);
                }
            };
            Ok(Pattern::new(kind, span))
        })
    }

    fn constructor_pattern(
        &mut self,
        id: ConId,
        patterns: &[resolved::Pattern],
        ty: Ty,
        span: Span,
    ) -> Result<PatternKind> {
        let whole = self.constructor_type(id);
        let (scheme, tycon) = (self.types.scheme(whole), self.frontend.program[id].tycon);
        let (parameters, hidden) =
            scheme.variables.split_at(self.frontend.program[tycon].parameters.len());
        let mut types: Vec<_> = parameters.iter().map(|_| self.unknown()).collect();
        let result = self.types.construct(tycon, types.iter().copied());
        self.unify(ty, result, span)?;

        self.level += u32::from(!hidden.is_empty() || !scheme.context.is_empty());
        let hidden: Vec<_> =
            hidden.iter().map(|&it| self.types.rigid(self.level, self.types.name(it))).collect();
        types.extend(&hidden);
        let (context, mut rest) = self.types.specialise(&scheme, &types);
        let mut unpacked = Generalisation::default();
        self.abstract_over(&[], &context, &mut unpacked);

        let mut fields = Vec::new();
        for parameter in unpacked.parameters {
            if let Parameter::Value(dictionary) = parameter {
                let named =
                    PatternKind::Named(dictionary.id, Pattern::new(PatternKind::Wildcard, span));
                fields
                    .push((self.binder(dictionary.name, dictionary.ty), Pattern::new(named, span)));
            }
        }
        for pattern in patterns {
            let (field, after) =
                self.types.as_function(rest).expect("a pattern has each field once");
            fields.push((self.binder(pattern.name(), field), self.pattern(pattern, field)?));
            rest = after;
        }
        Ok(PatternKind::Constructor(id, hidden, fields))
    }
}
