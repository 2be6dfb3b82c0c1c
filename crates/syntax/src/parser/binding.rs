//! The declarations that any block may have: bindings, signatures, fixities and pragmas.

use super::{Parser, pattern, unqualified};
use crate::{
    error::{Error, Result, unsupported},
    fixity::{Associativity, Fixity},
    literal,
    token::Kind,
    tree::{
        Binding, Body, Clause, Declarations, Expr, ExprKind, Ident, Inline, Pattern, PatternKind,
        Phase, Piece,
    },
};
use kikori_diagnostic::deeper;

impl Parser<'_> {
    pub(super) fn declarations(&mut self) -> Result<Declarations> {
        let (mut declarations, mut after_clause) = (Declarations::default(), false);
        self.block(|parser| {
            after_clause = parser.declaration(&mut declarations, after_clause)?;
            Ok(())
        })?;
        Ok(declarations)
    }

    pub(super) fn where_block(&mut self) -> Result<Declarations> {
        if self.eat(Kind::Where) { self.declarations() } else { Ok(Declarations::default()) }
    }

    /// Adds a declaration, and says whether it was a clause that the next may continue.
    pub(super) fn declaration(
        &mut self,
        to: &mut Declarations,
        after_clause: bool,
    ) -> Result<bool> {
        match self.peek() {
            Kind::Infix => self.fixities(&mut to.fixities)?,
            Kind::InlinePragma | Kind::NoInlinePragma => to.inlines.push(self.inline()?),
            Kind::Type | Kind::Data => return unsupported("TypeFamilies", self.token().span),
            Kind::Default => return unsupported("DefaultSignatures", self.token().span),
            _ => return self.signature_or_binding(to, after_clause),
        }
        Ok(false)
    }

    fn signature_or_binding(&mut self, to: &mut Declarations, after_clause: bool) -> Result<bool> {
        let mut left = self.operators()?;
        if let ExprKind::Name(first) = &*left
            && !first.is_constructor()
            && matches!(self.peek(), Kind::Comma | Kind::HasType)
        {
            let mut names = vec![unqualified(first.clone())?];
            while self.eat(Kind::Comma) {
                names.push(unqualified(self.variable()?)?);
            }
            self.expect(Kind::HasType, "`::`")?;
            let ty = self.ty()?;
            if names.len() > 1 || self.peek() != Kind::Equals {
                to.signatures.extend(names.into_iter().map(|name| (name, ty.clone())));
                return Ok(false);
            }
            left = self.node(left.span, ExprKind::Annotated(left.clone(), ty));
        }
        let left = self.annotation(left)?;
        if !matches!(self.peek(), Kind::Equals | Kind::Bar) {
            return self.expected("`=`");
        }
        let Some((name, patterns)) = function_head(&left)? else {
            to.bindings.push(Binding::Pattern(pattern::of(&left)?, self.body(Kind::Equals)?));
            return Ok(false);
        };
        let has_patterns = !patterns.is_empty();
        let body = self.body(Kind::Equals)?;
        let clause = Clause { patterns, body, span: left.span };
        match to.bindings.last_mut() {
            Some(Binding::Function(last, clauses)) if after_clause && last.name == name.name => {
                clauses.push(clause);
            }
            _ => to.bindings.push(Binding::Function(unqualified(name)?, vec![clause])),
        }
        Ok(has_patterns)
    }

    /// Guards, results and local declarations. Each result follows a `sign`.
    pub(super) fn body(&mut self, sign: Kind) -> Result<Body> {
        let expected = if sign == Kind::Equals { "`=`" } else { "`->`" };
        let mut choices = Vec::new();
        while self.eat(Kind::Bar) {
            let guards = self.qualifiers()?;
            self.expect(sign, expected)?;
            choices.push((guards, self.expr()?));
        }
        if choices.is_empty() {
            self.expect(sign, expected)?;
            choices.push((Vec::new(), self.expr()?));
        }
        Ok(Body { choices, locals: self.where_block()? })
    }

    fn fixities(&mut self, fixities: &mut Vec<(Ident, Fixity)>) -> Result<()> {
        let keyword = self.advance();
        let associativity = match self.spelling(keyword) {
            "infixl" => Associativity::Left,
            "infixr" => Associativity::Right,
            _ => Associativity::Neither,
        };
        let span = self.token().span;
        let precedence = match self.small_number().unwrap_or(9) {
            precedence @ 0..=9 => precedence as u8,
            _ => return Err(Error::Precedence.at(span)),
        };
        self.separated(Kind::Comma, |parser| {
            let Some(name) = parser.operator()? else { return parser.expected("an operator") };
            fixities.push((unqualified(name)?, Fixity { associativity, precedence }));
            Ok(())
        })?;
        Ok(())
    }

    fn small_number(&mut self) -> Option<u32> {
        let text = self.spelling(self.token());
        self.eat(Kind::Integer).then(|| literal::integer(text).try_into().unwrap_or(u32::MAX))
    }

    fn inline(&mut self) -> Result<(Ident, Inline)> {
        let eager = self.advance().kind == Kind::InlinePragma;
        let conlike = self.spelling(self.token()).eq_ignore_ascii_case("CONLIKE")
            && self.eat(Kind::Constructor);
        let phase = self.phase()?;
        let name = unqualified(self.variable()?)?;
        self.eat(Kind::NextItem);
        self.expect(Kind::ClosePragma, "`#-}`")?;
        Ok((name, Inline { eager, conlike, phase }))
    }

    pub(super) fn phase(&mut self) -> Result<Option<Phase>> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(None);
        }
        let phase = match (self.eat_word("~"), self.small_number()) {
            (false, Some(phase)) => Phase::From(phase),
            (true, Some(phase)) => Phase::Before(phase),
            (true, None) => Phase::Never,
            (false, None) => return self.expected("the number of a phase"),
        };
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(Some(phase))
    }
}

/// The name and patterns on the left of a binding, unless it binds a pattern.
fn function_head(left: &Expr) -> Result<Option<(Ident, Vec<Pattern>)>> {
    Ok(match &**left {
        ExprKind::Name(name) if !name.is_constructor() => Some((name.clone(), Vec::new())),
        ExprKind::Apply(function, arguments) => {
            let function = match &**function {
                ExprKind::Parenthesised(inner) => inner,
                _ => function,
            };
            let Some((name, mut patterns)) = deeper(|| function_head(function))? else {
                return Ok(None);
            };
            patterns.extend(pattern::of_each(arguments)?);
            Some((name, patterns))
        }
        ExprKind::Operators(pieces) => {
            let found = pieces.iter().enumerate().find_map(|(at, piece)| match piece {
                Piece::Operator(name) if !name.is_constructor() => Some((at, name)),
                _ => None,
            });
            let Some((at, name)) = found else { return Ok(None) };
            let side = |pieces| -> Result<Pattern> {
                let kind: PatternKind = pattern::of_operators(pieces, left.span)?;
                Ok(Pattern::new(kind, left.span))
            };
            Some((name.clone(), vec![side(&pieces[..at])?, side(&pieces[at + 1..])?]))
        }
        _ => None,
    })
}
