//! Patterns. A lazy one becomes a variable, and a binding for each of its own variables.

use super::{Resolver, binding::Block, distinct};
use crate::{
    MOST_LAZY_VARIABLES,
    error::{Error, Result},
    resolved::{Binding, Expr, Group, Pattern, PatternKind, Variable},
};
use kikori_core::{ConId, builtin};
use kikori_diagnostic::{Span, deeper};
use kikori_syntax::{
    fixity,
    tree::{self, Ident, Literal, PatternKind as Syntax, Piece},
};

/// The longest string in a pattern that is matched a character at a time.
const LONGEST_SPELT: usize = 3;

/// Which of a pattern's variables are bound.
enum Wanted<'a> {
    /// All. Those of lazy patterns are bound by the groups that are added here.
    All(&'a mut Vec<Group>),
    /// At most this one, whose value is being demanded.
    Only(Option<&'a Ident>),
}

impl Resolver<'_> {
    /// Brings the variables of patterns into scope. The block goes around what uses them.
    pub(super) fn patterns(&mut self, patterns: &[tree::Pattern]) -> Result<(Vec<Pattern>, Block)> {
        distinct(patterns.iter().flat_map(variables))?;
        let mut lazy = Block::default();
        let wanted = &mut Wanted::All(&mut lazy.groups);
        Ok((self.each(patterns, wanted)?, lazy))
    }

    /// A pattern that binds at most one of its variables.
    pub(super) fn pattern_for(
        &mut self,
        pattern: &tree::Pattern,
        name: Option<&Ident>,
    ) -> Result<Pattern> {
        self.pattern(pattern, &mut Wanted::Only(name))
    }

    /// What a pattern finds for one of its variables in the value of `whole`.
    pub(super) fn projection(
        &mut self,
        whole: Variable,
        pattern: &tree::Pattern,
        name: Option<&Ident>,
    ) -> Result<Expr> {
        if variables(pattern).len() > MOST_LAZY_VARIABLES {
            return Err(Error::LargePattern.at(pattern.span));
        }
        self.scoped(|this| {
            let whole = this.mention(whole, pattern.span);
            let pattern = this.pattern_for(pattern, name)?;
            let part = match name {
                Some(name) => this.name(name)?,
                None => this.at(pattern.span).construct(builtin::make_tuple(0), []),
            };
            Ok(this.at(pattern.span).take_apart(whole, pattern, part))
        })
    }

    fn each(&mut self, patterns: &[tree::Pattern], wanted: &mut Wanted) -> Result<Vec<Pattern>> {
        patterns.iter().map(|pattern| self.pattern(pattern, wanted)).collect()
    }

    fn pattern(&mut self, pattern: &tree::Pattern, wanted: &mut Wanted) -> Result<Pattern> {
        let span = pattern.span;
        let new = |kind| Pattern::new(kind, span);
        deeper(|| {
            Ok(match &**pattern {
                Syntax::Wildcard => new(PatternKind::Wildcard),
                Syntax::Variable(name) => self.named(name, new(PatternKind::Wildcard), wanted),
                Syntax::As(name, inner) => {
                    let inner = self.pattern(inner, wanted)?;
                    self.named(name, inner, wanted)
                }
                Syntax::Literal { literal: Literal::Char(code), .. } => {
                    new(PatternKind::Char(*code))
                }
                Syntax::Literal { literal: Literal::String(text), .. }
                    if text.len() > LONGEST_SPELT =>
                {
                    new(PatternKind::String(text.clone()))
                }
                Syntax::Literal { literal: Literal::String(text), .. } => {
                    list(text.chars().map(|c| new(PatternKind::Char(c.into()))).collect(), span)
                }
                Syntax::Literal { literal, negated } => {
                    new(PatternKind::Number(literal.clone(), *negated))
                }
                Syntax::Constructor(name, fields) => {
                    let constructor = self.constructor(name)?;
                    let fields = self.each(fields, wanted)?;
                    self.saturated(constructor, fields, span)?
                }
                Syntax::Record(name, given) => {
                    let constructor = self.constructor(name)?;
                    let given = self.by_position(constructor, given)?;
                    let field = |given: Option<&tree::Pattern>| match given {
                        Some(field) => self.pattern(field, wanted),
                        None => Ok(new(PatternKind::Wildcard)),
                    };
                    let fields = given.into_iter().map(field).collect::<Result<_>>()?;
                    new(PatternKind::Constructor(constructor, fields))
                }
                Syntax::Operators(pieces) => self.infix_pattern(pieces, wanted)?,
                Syntax::List(items) => list(self.each(items, wanted)?, span),
                Syntax::Lazy(inner) => self.lazy(inner, wanted)?,
                Syntax::Bang(inner) => new(PatternKind::Bang(self.pattern(inner, wanted)?)),
                Syntax::Annotated(inner, ty) => {
                    new(PatternKind::Annotated(self.pattern(inner, wanted)?, ty.clone()))
                }
            })
        })
    }

    fn named(&mut self, name: &Ident, inner: Pattern, wanted: &Wanted) -> Pattern {
        match wanted {
            Wanted::Only(only) if only.is_none_or(|only| only.name != name.name) => inner,
            _ => {
                let span = name.span.to(inner.span);
                Pattern::new(PatternKind::Named(self.bind(name), name.name.clone(), inner), span)
            }
        }
    }

    fn saturated(&self, constructor: ConId, given: Vec<Pattern>, span: Span) -> Result<Pattern> {
        let fields = self.frontend.fields(constructor).len();
        if fields != given.len() {
            let name = self.frontend.program[constructor].name.clone();
            return Err(Error::PatternArity { name, fields, given: given.len() }.at(span));
        }
        Ok(Pattern::new(PatternKind::Constructor(constructor, given), span))
    }

    fn infix_pattern(
        &mut self,
        pieces: &[Piece<tree::Pattern>],
        wanted: &mut Wanted,
    ) -> Result<Pattern> {
        let mut operands: Vec<Pattern> = Vec::new();
        for piece in fixity::postfix(pieces, |operator| self.fixity(operator))? {
            let operand = match piece {
                Piece::Operand(operand) => self.pattern(operand, wanted)?,
                Piece::Operator(operator) => {
                    let fields = operands.split_off(operands.len() - 2);
                    let span = fields[0].span.to(fields[1].span);
                    self.saturated(self.constructor(operator)?, fields, span)?
                }
                Piece::Minus(_) | Piece::Hole => {
                    unreachable!("the parser allows neither in a pattern")
                }
            };
            operands.push(operand);
        }
        Ok(operands.swap_remove(0))
    }

    fn lazy(&mut self, pattern: &tree::Pattern, wanted: &mut Wanted) -> Result<Pattern> {
        let wildcard = Pattern::new(PatternKind::Wildcard, pattern.span);
        let groups = match wanted {
            Wanted::All(groups) => groups,
            Wanted::Only(Some(only))
                if variables(pattern).iter().any(|it| it.name == only.name) =>
            {
                return self.pattern(pattern, wanted);
            }
            Wanted::Only(_) => return Ok(wildcard),
        };
        let whole = self.supply.fresh();
        for name in lazy_variables(pattern) {
            let value = self.projection(Variable::Local(whole), pattern, name)?;
            let name = name.cloned().unwrap_or(Ident::new("_", pattern.span));
            let variable = Variable::Local(self.bind(&name));
            let binding =
                Binding { variable, name: name.name, signature: None, restricted: true, value };
            groups.push(Group { recursive: false, steps: vec![vec![binding]] });
        }
        Ok(Pattern::new(PatternKind::Named(whole, "lazy".into(), wildcard), pattern.span))
    }

    /// Whether some value does not match a pattern.
    pub(super) fn can_fail(&self, pattern: &Pattern) -> bool {
        deeper(|| match &**pattern {
            PatternKind::Wildcard => false,
            PatternKind::Char(_) | PatternKind::String(_) | PatternKind::Number(..) => true,
            PatternKind::Named(_, _, inner)
            | PatternKind::Bang(inner)
            | PatternKind::Annotated(inner, _) => self.can_fail(inner),
            PatternKind::Constructor(constructor, fields) => {
                self.frontend.constructors(self.frontend.program[*constructor].tycon).len() > 1
                    || fields.iter().any(|field| self.can_fail(field))
            }
        })
    }
}

fn list(items: Vec<Pattern>, span: Span) -> Pattern {
    let construct = |id, fields| Pattern::new(PatternKind::Constructor(id, fields), span);
    let nil = construct(builtin::NIL, Vec::new());
    items.into_iter().rfold(nil, |rest, item| construct(builtin::CONS, vec![item, rest]))
}

/// What is bound for a pattern that is matched lazily: its variables, or if it has none a nameless
/// one, so that it is checked all the same.
pub(crate) fn lazy_variables(pattern: &tree::Pattern) -> Vec<Option<&Ident>> {
    let variables = variables(pattern);
    if variables.is_empty() { vec![None] } else { variables.into_iter().map(Some).collect() }
}

/// A pattern's variables, from left to right.
fn variables(pattern: &tree::Pattern) -> Vec<&Ident> {
    let (mut found, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(pattern) = pending.pop() {
        match &**pattern {
            Syntax::Wildcard | Syntax::Literal { .. } => {}
            Syntax::Variable(name) => found.push(name),
            Syntax::As(name, inner) => {
                found.push(name);
                pending.push(inner);
            }
            Syntax::Lazy(inner) | Syntax::Bang(inner) | Syntax::Annotated(inner, _) => {
                pending.push(inner)
            }
            Syntax::Constructor(_, parts) | Syntax::List(parts) => {
                pending.extend(parts.iter().rev())
            }
            Syntax::Record(_, fields) => pending.extend(fields.iter().rev().map(|field| &field.1)),
            Syntax::Operators(pieces) => {
                pending.extend(pieces.iter().rev().filter_map(|piece| match piece {
                    Piece::Operand(operand) => Some(operand),
                    _ => None,
                }));
            }
        }
    }
    found
}
