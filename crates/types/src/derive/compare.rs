//! `Eq` and `Ord`.

use super::{Deriver, Methods};
use crate::{
    error::Result,
    resolved::{Clause, Expr, ExprKind, Match},
};
use kikori_core::builtin::{FALSE, TRUE};

impl Deriver<'_> {
    pub(super) fn equality(&mut self) -> Result<Methods> {
        let equal = self.pairwise("==", |this, a, b, rest| {
            let no = this.build.construct(FALSE, []);
            Ok(this.build.expr(ExprKind::If(this.recur("==", [a, b])?, rest, no)))
        })?;
        Ok(vec![("==", equal)])
    }

    /// As in GHC, a small type gets its own `<`, and the other tests in terms of it. That shows
    /// when a field is NaN.
    pub(super) fn order(&mut self) -> Result<Methods> {
        let standard = |name| self.build.frontend.standard_constructor(name, self.build.span);
        let orderings = [standard("LT")?, standard("EQ")?, standard("GT")?];
        let lexicographic = |[less, greater]: [_; 2]| {
            move |this: &Self, a, b, rest| {
                let build = &this.build;
                let outcomes = [build.construct(less, []), rest, build.construct(greater, [])];
                let clause = |(ordering, body)| Clause {
                    patterns: vec![build.constructor_pattern(ordering, Vec::new())],
                    body,
                };
                let clauses = orderings.into_iter().zip(outcomes).map(clause).collect();
                let outcomes = Match { clauses, otherwise: build.failure("no ordering matches") };
                Ok(build.expr(ExprKind::Case(this.recur("compare", [a, b])?, outcomes)))
            }
        };
        let compare = self.pairwise("compare", lexicographic([orderings[0], orderings[2]]))?;
        let mut methods = vec![("compare", compare)];
        if self.constructors.len() <= 6 || !self.constructors.iter().any(|&it| self.has_fields(it))
        {
            methods.push(("<", self.pairwise("<", lexicographic([TRUE, FALSE]))?));
            for (method, swapped, negated) in
                [(">", true, false), ("<=", true, true), (">=", false, true)]
            {
                let ((left, a), (right, b)) = (self.build.variable("a"), self.build.variable("b"));
                let mut test = self.recur("<", if swapped { [b, a] } else { [a, b] })?;
                if negated {
                    let [no, yes] = [FALSE, TRUE].map(|truth| self.build.construct(truth, []));
                    test = self.build.expr(ExprKind::If(test, no, yes));
                }
                methods.push((method, self.build.lambda([left, right], test)));
            }
        }
        Ok(methods)
    }

    /// A comparison: `method` on the last fields or on the tags, and `earlier` on each other pair
    /// of fields, given the outcome for those after them.
    fn pairwise(
        &mut self,
        method: &'static str,
        earlier: impl Fn(&Self, Expr, Expr, Expr) -> Result<Expr>,
    ) -> Result<Expr> {
        let ((left, a), (right, b)) = (self.build.variable("a"), self.build.variable("b"));
        let by_tags = self.recur(method, [self.tag(&a)?, self.tag(&b)?])?;
        let apart = if method == "==" { self.build.construct(FALSE, []) } else { by_tags.clone() };
        let mut clauses = Vec::new();
        for &constructor in self.constructors {
            let (first, firsts) = self.build.unpack(constructor);
            let (second, seconds) = self.build.unpack(constructor);
            let mut pairs = firsts.into_iter().zip(seconds).rev();
            if let Some((a_last, b_last)) = pairs.next() {
                let last = self.recur(method, [a_last, b_last])?;
                let alike = pairs.try_fold(last, |rest, (a, b)| earlier(self, a, b, rest))?;
                let body = self.build.test(b.clone(), second, alike, apart.clone());
                clauses.push(Clause { patterns: vec![first], body });
            }
        }
        let body = match clauses.is_empty() {
            true => by_tags,
            false => self.build.expr(ExprKind::Case(a, Match { clauses, otherwise: by_tags })),
        };
        Ok(self.build.lambda([left, right], body))
    }
}
