//! `Functor`, `Foldable` and `Traversable`, which follow the type's last parameter into each field.

use super::{Derivation, Deriver, Methods};
use crate::{
    Frontend,
    error::Result,
    resolved::{Clause, Expr},
};
use kikori_core::{ConId, TyVar, Type, builtin};
use kikori_diagnostic::deeper;

/// Where the last parameter occurs in a type.
pub(super) enum Occurrence {
    Absent,
    Itself,
    /// In the last argument of a type that is in the class too.
    Inside(Box<Occurrence>),
    Tuple(Vec<Occurrence>),
    Function(Box<[Occurrence; 2]>),
}

impl Derivation {
    /// One for each field. The types that must be in the class are added to `required`.
    pub(super) fn occurrences(
        self,
        frontend: &Frontend,
        constructor: ConId,
        required: &mut Vec<Type>,
    ) -> Result<Vec<Occurrence>> {
        let Some(&parameter) = frontend.program[self.tycon].parameters.last() else {
            return Err(self.refuse(frontend, "the type has no parameter"));
        };
        let mut search =
            Search { parameter, maps: self.class_name(frontend) == "Functor", required };
        let found = frontend.fields(constructor).iter().map(|field| search.find(&field.ty, true));
        found.collect::<Result<_, _>>().map_err(|reason| self.refuse(frontend, reason))
    }
}

struct Search<'a> {
    parameter: TyVar,
    /// Whether the class can reach into functions.
    maps: bool,
    required: &'a mut Vec<Type>,
}

impl Search<'_> {
    fn find(&mut self, ty: &Type, is_result: bool) -> Result<Occurrence, &'static str> {
        deeper(|| {
            if !ty.mentions(self.parameter) {
                return Ok(Occurrence::Absent);
            }
            if let Some((from, to)) = ty.as_function() {
                let both = [self.find(from, !is_result)?, self.find(to, is_result)?];
                let function = self.maps.then(|| Occurrence::Function(Box::new(both)));
                return function.ok_or("the last parameter occurs in a function's type");
            }
            if let Some((tycon, components)) = ty.as_constructor()
                && builtin::tuple_size(tycon) == Some(components.len())
            {
                let found = components.into_iter().map(|ty| self.find(ty, is_result));
                return Ok(Occurrence::Tuple(found.collect::<Result<_, _>>()?));
            }
            match ty {
                Type::Var(_) if is_result => Ok(Occurrence::Itself),
                Type::Forall(_, body) => self.find(body, is_result),
                Type::App(pair) if !pair.0.mentions(self.parameter) => {
                    self.required.push(pair.0.clone());
                    Ok(Occurrence::Inside(Box::new(self.find(&pair.1, is_result)?)))
                }
                Type::App(_) => Err("the last parameter occurs before a type's last argument"),
                _ => Err("the last parameter occurs in a function's argument"),
            }
        })
    }
}

/// One class's way with the fields of a constructor: given the function, the constructor, each
/// field with its occurrence.
type Combine<'a> = fn(&mut Deriver<'a>, &Expr, ConId, Fields<'_>) -> Result<Expr>;
type Fields<'o> = Vec<(&'o Occurrence, Expr)>;

impl<'a> Deriver<'a> {
    pub(super) fn functor(&mut self) -> Result<Methods> {
        Ok(vec![("fmap", self.by_constructor(Self::map_fields)?)])
    }

    pub(super) fn traversable(&mut self) -> Result<Methods> {
        Ok(vec![("traverse", self.by_constructor(Self::traverse_fields)?)])
    }

    pub(super) fn foldable(&mut self) -> Result<Methods> {
        let ((function, f), (start, z)) = (self.build.variable("f"), self.build.variable("z"));
        let cases = self.cases(|this, _, fields| this.fold_fields(&f, fields, z.clone()))?;
        Ok(vec![("foldr", self.build.lambda([function, start], cases))])
    }

    fn by_constructor(&mut self, combine: Combine<'a>) -> Result<Expr> {
        let (function, f) = self.build.variable("f");
        let cases =
            self.cases(|this, constructor, fields| combine(this, &f, constructor, fields))?;
        Ok(self.build.lambda([function], cases))
    }

    /// A function with a clause for each constructor.
    fn cases(&mut self, body: impl Fn(&mut Self, ConId, Fields) -> Result<Expr>) -> Result<Expr> {
        let mut clauses = Vec::new();
        for &constructor in self.constructors {
            let found =
                self.request.occurrences(self.build.frontend, constructor, &mut Vec::new())?;
            let (pattern, fields) = self.build.unpack(constructor);
            let body = body(self, constructor, found.iter().zip(fields).collect())?;
            clauses.push(Clause { patterns: vec![pattern], body });
        }
        Ok(self.build.function(1, clauses))
    }

    fn on_tuple(
        &mut self,
        components: &[Occurrence],
        tuple: Expr,
        body: impl FnOnce(&mut Self, ConId, Fields) -> Result<Expr>,
    ) -> Result<Expr> {
        let constructor = builtin::make_tuple(components.len());
        let (pattern, fields) = self.build.unpack(constructor);
        let body = body(self, constructor, components.iter().zip(fields).collect())?;
        Ok(self.build.take_apart(tuple, pattern, body))
    }

    /// `\x -> body x`
    fn on_element(&mut self, body: impl FnOnce(&mut Self, Expr) -> Result<Expr>) -> Result<Expr> {
        let (pattern, element) = self.build.variable("x");
        let body = deeper(|| body(self, element))?;
        Ok(self.build.lambda([pattern], body))
    }

    fn map_fields(&mut self, f: &Expr, constructor: ConId, fields: Fields) -> Result<Expr> {
        let mapped = fields.into_iter().map(|(occurrence, field)| self.map(f, occurrence, field));
        let mapped = mapped.collect::<Result<Vec<_>>>()?;
        Ok(self.build.construct(constructor, mapped))
    }

    fn map(&mut self, f: &Expr, occurrence: &Occurrence, value: Expr) -> Result<Expr> {
        match occurrence {
            Occurrence::Absent => Ok(value),
            Occurrence::Itself => Ok(self.build.apply(f.clone(), [value])),
            Occurrence::Inside(inner) => {
                let each = self.on_element(|this, element| this.map(f, inner, element))?;
                self.recur("fmap", [each, value])
            }
            Occurrence::Tuple(components) => {
                self.on_tuple(components, value, |this, tuple, fields| {
                    this.map_fields(f, tuple, fields)
                })
            }
            Occurrence::Function(sides) => self.on_element(|this, argument| {
                let argument = this.map(f, &sides[0], argument)?;
                this.map(f, &sides[1], this.build.apply(value, [argument]))
            }),
        }
    }

    fn fold_fields(&mut self, f: &Expr, fields: Fields, rest: Expr) -> Result<Expr> {
        fields.into_iter().try_rfold(rest, |rest, (occurrence, value)| match occurrence {
            Occurrence::Absent | Occurrence::Function(_) => Ok(rest),
            Occurrence::Itself => Ok(self.build.apply(f.clone(), [value, rest])),
            Occurrence::Inside(inner) => {
                let step = self.on_element(|this, element| {
                    this.on_element(|this, rest| this.fold_fields(f, vec![(inner, element)], rest))
                })?;
                self.recur("foldr", [step, rest, value])
            }
            Occurrence::Tuple(components) => self
                .on_tuple(components, value, |this, _, fields| this.fold_fields(f, fields, rest)),
        })
    }

    fn traverse_fields(&mut self, f: &Expr, constructor: ConId, fields: Fields) -> Result<Expr> {
        let (mut results, mut actions, mut rebuilt) = (Vec::new(), Vec::new(), Vec::new());
        for (occurrence, field) in fields {
            if let Occurrence::Absent = occurrence {
                rebuilt.push(field);
                continue;
            }
            let (pattern, result) = self.build.variable("y");
            results.push(pattern);
            rebuilt.push(result);
            actions.push(self.traverse(f, occurrence, field)?);
        }
        let rebuilt = self.build.construct(constructor, rebuilt);
        let mut actions = actions.into_iter();
        let Some(first) = actions.next() else { return self.build.call("pure", [rebuilt]) };
        let first = self.build.call("fmap", [self.build.lambda(results, rebuilt), first])?;
        actions.try_fold(first, |before, action| self.build.call("<*>", [before, action]))
    }

    fn traverse(&mut self, f: &Expr, occurrence: &Occurrence, value: Expr) -> Result<Expr> {
        match occurrence {
            Occurrence::Absent | Occurrence::Function(_) => self.build.call("pure", [value]),
            Occurrence::Itself => Ok(self.build.apply(f.clone(), [value])),
            Occurrence::Inside(inner) => {
                let each = self.on_element(|this, element| this.traverse(f, inner, element))?;
                self.recur("traverse", [each, value])
            }
            Occurrence::Tuple(components) => {
                self.on_tuple(components, value, |this, tuple, fields| {
                    this.traverse_fields(f, tuple, fields)
                })
            }
        }
    }
}
