//! `case`: choosing an alternative when the value is known, and using what each one tells.

use super::{Continuation, FrameId, Known, Operand, Replacement, Select, Simplifier, Site};
use crate::{
    Alternative, Argument, Binder, Case, ConId, Expr, ExprKind, Literal, Pattern, Shape, Type,
    builtin,
};
use kikori_diagnostic::Span;
use kikori_kernel::Scalar;

/// A `case` takes in no more alternatives than this from one in its default.
const MOST_MERGED: usize = 64;

impl Simplifier<'_, '_> {
    /// Simplifies a `case` whose scrutinee is output.
    pub(super) fn select(&mut self, scrutinee: Expr, select: &Select, mut k: Continuation) -> Expr {
        let (case, span) = (select.case(), self.span(&select.expr, select.frame));
        let mut frame = select.frame;
        if select.shared {
            frame = self.open_frame(None, Site { frame, span });
        }
        if let Some(body) = self.choose(&scrutinee, case, frame) {
            self.progressed = true;
            return self.simplify(body, frame, k);
        }
        let alternatives = self.reachable(case);
        let mut outer = Continuation::default();
        if alternatives.len() > 1 {
            outer = self.share_or_split(&mut k, alternatives.iter().map(|it| &it.body), frame);
        }
        let result = self.result_type(&k, || self.ty(&case.result, frame));
        let binder = self.rename(&case.binder, frame);
        let is_named = self.usage(&case.binder, frame).count > 0;

        // The alternatives use the evaluated value in place of the variable that was evaluated.
        let alias = Expr::local(binder.id, span);
        let aliased = match &*scrutinee.kind {
            ExprKind::Local(id) => Some((*id, alias)),
            ExprKind::Cast(inner, from, to) => match *inner.kind {
                ExprKind::Local(id) => Some((id, alias.cast(to.clone(), from.clone()))),
                _ => None,
            },
            _ => None,
        };
        let before = aliased.map(|(id, alias)| {
            (id, std::mem::replace(&mut self.about_mut(id).known, Known::Alias(alias)))
        });
        let is_used = is_named || before.is_some();
        let mut simplified = Vec::with_capacity(alternatives.len());
        for (position, alternative) in alternatives.iter().enumerate() {
            let is_last = position + 1 == alternatives.len();
            let k = if is_last { std::mem::take(&mut k) } else { k.clone() };
            simplified.push(self.alternative(alternative, case, frame, (&binder, is_used), k));
        }
        if let Some((id, known)) = before {
            self.about_mut(id).known = known;
        }
        let case = self.tidy(Case { scrutinee, binder, result, alternatives: simplified }, span);
        self.rebuild(case, outer)
    }

    /// The alternatives, without a default that no value is left for.
    pub(super) fn reachable<'c>(&self, case: &'c Case) -> &'c [Alternative] {
        let program = self.program();
        if let [others @ .., Alternative { pattern: Pattern::Default, .. }] = &case.alternatives[..]
            && let Some(Alternative { pattern: Pattern::Con(id, ..), .. }) = others.first()
            && let Shape::Data(constructors) = &program[program[*id].tycon].shape
            && constructors.len() == others.len()
        {
            return others;
        }
        &case.alternatives
    }

    /// Simplifies one alternative. `whole` names the value, and may be used if the flag is set.
    pub(super) fn alternative(
        &mut self,
        alternative: &Alternative,
        case: &Case,
        frame: FrameId,
        (whole, is_used): (&Binder, bool),
        k: Continuation,
    ) -> Alternative {
        let mut pattern = alternative.pattern.clone();
        if let Pattern::Con(id, types, fields) = &mut pattern {
            types.iter_mut().for_each(|ty| *ty = self.rename_type(*ty, frame));
            for (position, field) in fields.iter_mut().enumerate() {
                *field = self.rename(field, frame);
                self.about_mut(field.id).evaluated = self.program()[*id].fields[position].strict;
            }
        }
        if matches!(pattern, Pattern::Default) {
            pattern = self.last_constructor(case, whole).unwrap_or(pattern);
        }
        let value = if is_used { value_of(&pattern, whole) } else { None };
        let local = self.about_mut(whole.id);
        local.evaluated = true;
        local.known = match value {
            Some(atom) if atom.is_atom() => Known::Alias(atom),
            Some(value) => Known::Copyable(value),
            None => Known::Nothing,
        };
        let body = self.scope(|this| this.simplify(&alternative.body, frame, k));
        self.about_mut(whole.id).known = Known::Nothing;
        Alternative { pattern, body }
    }

    /// A pattern for the one constructor that is left for a default, if others have alternatives.
    fn last_constructor(&mut self, case: &Case, whole: &Binder) -> Option<Pattern> {
        let (program, (tycon, parameters)) = (self.program(), whole.ty.as_constructor()?);
        let Shape::Data(all) = &program[tycon].shape else { return None };
        if all.len() != case.alternatives.len() || all.len() == 1 {
            return None;
        }
        let has_alternative = |id| {
            case.alternatives
                .iter()
                .any(|it| matches!(it.pattern, Pattern::Con(other, ..) if other == id))
        };
        let last = all
            .iter()
            .copied()
            .find(|&id| !has_alternative(id) && program[id].existentials.is_empty())?;
        let types = program.field_types(last, parameters.into_iter().cloned());
        Some(Pattern::Con(
            last,
            Vec::new(),
            types.into_iter().map(|ty| self.fresh("x".into(), ty)).collect(),
        ))
    }

    /// If the alternative to take is known, binds its variables and gives its body.
    fn choose<'c>(&mut self, scrutinee: &Expr, case: &'c Case, frame: FrameId) -> Option<&'c Expr> {
        let taken = |wanted: Pattern| {
            let fits = |it: &&Alternative| it.pattern.coincides(&wanted);
            case.alternatives.iter().find(fits).or_else(|| {
                case.alternatives.last().filter(|last| matches!(last.pattern, Pattern::Default))
            })
        };
        let mut whole = scrutinee.clone();
        let usage = self.usage(&case.binder, frame);
        let alternative = match (&*scrutinee.kind, &case.alternatives[..]) {
            (_, [only @ Alternative { pattern: Pattern::Default, .. }]) => {
                self.is_value(scrutinee).then_some(only)?
            }
            (ExprKind::Literal(Literal::Scalar(_, scalar)), _) => {
                taken(Pattern::Scalar(scalar.bits()))?
            }
            (ExprKind::Literal(Literal::String(text)), _) if text.is_empty() => {
                taken(Pattern::Con(builtin::NIL, Vec::new(), Vec::new()))?
            }
            _ => {
                let (constructor, mut value) = self.constructed(scrutinee)?;
                let alternative = taken(Pattern::Con(constructor, Vec::new(), Vec::new()))?;
                if usage.count > 0 && !scrutinee.is_atom() {
                    value = self.name_arguments(&value, 1);
                    whole = value.clone();
                }
                self.bind_fields(&alternative.pattern, &value, frame);
                alternative
            }
        };
        self.bind(&case.binder, frame, usage, Operand::Done(whole));
        Some(&alternative.body)
    }

    /// The application of a constructor that some output is known to be.
    pub(super) fn constructed(&mut self, output: &Expr) -> Option<(ConId, Expr)> {
        let (mut value, mut is_cast) = (output.clone(), false);
        loop {
            value = match (&*value.kind, &*value.head().kind) {
                (_, ExprKind::Con(id)) => {
                    let fits = !is_cast || self.type_of(&value).equivalent(&self.type_of(output));
                    return fits.then(|| (*id, value.clone()));
                }
                (ExprKind::Cast(inner, ..), _) => {
                    is_cast = true;
                    inner.clone()
                }
                _ => self.look_through(&value)?,
            };
        }
    }

    fn bind_fields(&mut self, pattern: &Pattern, value: &Expr, frame: FrameId) {
        let Pattern::Con(_, hidden, fields) = pattern else { return };
        let (_, arguments) = value.spine();
        let mut arguments = arguments.into_iter().rev();
        let values: Vec<_> = arguments.by_ref().take(fields.len()).collect();
        for (&variable, argument) in hidden.iter().rev().zip(arguments) {
            if let Argument::Type(ty) = argument {
                self.replace_type(variable, frame, ty);
            }
        }
        for (field, argument) in fields.iter().zip(values.into_iter().rev()) {
            match argument {
                Argument::Value(atom) if atom.is_atom() => {
                    self.replace(field, frame, Replacement::Moved(Operand::Done(atom)));
                }
                Argument::Value(value) => {
                    self.bind(field, frame, self.usage(field, frame), Operand::Done(value));
                }
                Argument::Type(_) => {}
            }
        }
    }

    /// Builds a `case`, or something simpler that means the same.
    fn tidy(&mut self, mut case: Case, span: Span) -> Expr {
        if let Some(Alternative { pattern: Pattern::Default, body }) =
            case.alternatives.last().cloned()
            && let ExprKind::Case(inner) = &*body.kind
            && matches!(*inner.scrutinee.kind, ExprKind::Local(id) if id == case.binder.id)
            && inner.alternatives.len() <= MOST_MERGED
        {
            case.alternatives.pop();
            let outer = case.alternatives.len();
            for Alternative { pattern, body } in inner.alternatives.iter().cloned() {
                if !case.alternatives[..outer].iter().any(|it| it.pattern.coincides(&pattern)) {
                    let alias = ExprKind::Let(inner.binder.clone(), inner.scrutinee.clone(), body);
                    case.alternatives.push(Alternative { pattern, body: Expr::new(alias, span) });
                }
            }
            self.progressed = true;
        }
        let is_identity = !case.alternatives.is_empty()
            && case.alternatives.iter().all(|alternative| gives_back(alternative, &case.binder))
            && case.result.equivalent(&case.binder.ty);
        if is_identity { case.scrutinee } else { Expr::new(ExprKind::Case(case), span) }
    }
}

/// The value that a pattern has matched.
fn value_of(pattern: &Pattern, whole: &Binder) -> Option<Expr> {
    let (tycon, parameters) = whole.ty.as_constructor()?;
    match pattern {
        Pattern::Con(id, hidden, fields) => {
            let types =
                parameters.into_iter().cloned().chain(hidden.iter().copied().map(Type::Var));
            let fields =
                fields.iter().map(|field| Argument::Value(Expr::local(field.id, Span::NONE)));
            Some(
                Expr::new(ExprKind::Con(*id), Span::NONE)
                    .apply(types.map(Argument::Type).chain(fields)),
            )
        }
        Pattern::Scalar(bits) => {
            let literal = Literal::Scalar(tycon, Scalar::from_bits(whole.ty.lane()?, *bits));
            Some(Expr::new(ExprKind::Literal(literal), Span::NONE))
        }
        Pattern::Default => None,
    }
}

/// Whether an alternative's result is the value that it matched.
fn gives_back(Alternative { pattern, body }: &Alternative, whole: &Binder) -> bool {
    let is =
        |expr: &Expr, binder: &Binder| matches!(*expr.kind, ExprKind::Local(id) if id == binder.id);
    match (pattern, &*body.head().kind) {
        (Pattern::Con(matched, hidden, fields), ExprKind::Con(built)) => {
            matched == built
                && hidden.is_empty()
                && body.operands().zip(fields.iter().rev()).all(|(value, field)| is(value, field))
        }
        _ => is(body, whole),
    }
}
