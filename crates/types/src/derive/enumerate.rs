//! `Enum` and `Bounded`.

use super::{Deriver, Methods};
use crate::{
    error::Result,
    resolved::{Clause, Expr, ExprKind, Match, Pattern, PatternKind},
};
use kikori_syntax::tree::Literal;

impl Deriver<'_> {
    /// The first and last values of a type whose constructors have no fields.
    fn ends(&self) -> Option<[Expr; 2]> {
        let ends = [*self.constructors.first()?, *self.constructors.last()?];
        let plain = !self.constructors.iter().any(|&constructor| self.has_fields(constructor));
        plain.then(|| ends.map(|end| self.build.construct(end, [])))
    }

    pub(super) fn enumeration(&mut self) -> Result<Methods> {
        let frontend = self.build.frontend;
        let reason = "the type needs constructors, and none may have fields";
        let [first, last] = self.ends().ok_or_else(|| self.request.refuse(frontend, reason))?;

        let numbered = (0u32..).zip(self.constructors).map(|(tag, &constructor)| Clause {
            patterns: vec![Pattern::new(
                PatternKind::Number(Literal::Integer(tag.into()), false),
                self.build.span,
            )],
            body: self.build.construct(constructor, []),
        });
        let name = &frontend.program[self.request.tycon].name;
        let cause = format!("toEnum, succ or pred went past the constructors of {name}");
        let otherwise = self.build.failure(&cause);
        let to_enum = ExprKind::Function(1, Match { clauses: numbered.collect(), otherwise });

        let (start, from) = self.build.variable("from");
        let upwards = self.recur("enumFromTo", [from, last.clone()])?;
        let enum_from = self.build.lambda([start], upwards);

        let ((start, from), (next, then)) =
            (self.build.variable("from"), self.build.variable("then"));
        let falling = self.build.call("<", [self.tag(&then)?, self.tag(&from)?])?;
        let end = self.build.expr(ExprKind::If(falling, first, last));
        let stepping = self.recur("enumFromThenTo", [from, then, end])?;
        Ok(vec![
            ("fromEnum", self.build.call("dataTag", [])?),
            ("toEnum", self.build.expr(to_enum)),
            ("enumFrom", enum_from),
            ("enumFromThen", self.build.lambda([start, next], stepping)),
        ])
    }

    pub(super) fn bounds(&mut self) -> Result<Methods> {
        let (frontend, methods) = (self.build.frontend, ["minBound", "maxBound"]);
        if let Some(ends) = self.ends() {
            return Ok(methods.into_iter().zip(ends).collect());
        }
        let &[only] = self.constructors else {
            let reason = "the type needs one constructor, or constructors without fields";
            return Err(self.request.refuse(frontend, reason));
        };
        let bound = |method| {
            let fields = vec![self.recur(method, [])?; frontend.fields(only).len()];
            Ok((method, self.build.construct(only, fields)))
        };
        methods.into_iter().map(bound).collect()
    }
}
