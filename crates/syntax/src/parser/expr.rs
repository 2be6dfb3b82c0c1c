//! Expressions and statements.

use super::{Parser, pattern, unqualified};
use crate::{
    error::{Error, Result, unsupported},
    limit, literal,
    token::Kind,
    tree::{Body, Clause, Expr, ExprKind, Ident, Literal, Pattern, PatternKind, Piece, Statement},
};

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        let expr = self.operators()?;
        self.annotation(expr)
    }

    /// `expr` with its type, if that comes next.
    pub(super) fn annotation(&mut self, expr: Expr) -> Result<Expr> {
        if !self.eat(Kind::HasType) {
            return Ok(expr);
        }
        let ty = self.ty()?;
        Ok(self.node(expr.span, ExprKind::Annotated(expr, ty)))
    }

    /// An expression without an annotation.
    pub(super) fn operators(&mut self) -> Result<Expr> {
        self.nested(|parser| parser.run(false))
    }

    /// A run of operators. If it fills a pair of parentheses, it may be a section.
    fn run(&mut self, in_parentheses: bool) -> Result<Expr> {
        let start = self.token().span;
        let mut pieces = Vec::new();
        if in_parentheses
            && !self.at_word("-")
            && let Some(operator) = self.operator()?
        {
            pieces.extend([Piece::Hole, Piece::Operator(operator)]);
        }
        let may_end_in_hole = in_parentheses && pieces.is_empty();
        loop {
            if self.at_word("-") {
                pieces.push(Piece::Minus(self.advance().span));
            }
            let operand = self.operand()?;
            match self.operator()? {
                Some(operator) => {
                    pieces.extend([Piece::Operand(operand), Piece::Operator(operator)])
                }
                None if pieces.is_empty() => return Ok(operand),
                None => break pieces.push(Piece::Operand(operand)),
            }
            if may_end_in_hole && self.peek() == Kind::Close {
                break pieces.push(Piece::Hole);
            }
        }
        limit::OPERATORS.check(pieces.len() / 2, start)?;
        Ok(self.node(start, ExprKind::Operators(pieces)))
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.token().span;
        let kind = match self.peek() {
            Kind::Backslash => self.lambda()?,
            Kind::If => self.conditional()?,
            Kind::Do => self.do_block()?,
            Kind::Let => {
                self.advance();
                let declarations = self.declarations()?;
                self.expect(Kind::In, "`in`")?;
                ExprKind::Let(declarations, self.expr()?)
            }
            Kind::Case => {
                self.advance();
                let scrutinee = self.expr()?;
                self.expect(Kind::Of, "`of`")?;
                ExprKind::Case(scrutinee, self.block(Self::alternative)?)
            }
            _ => return self.application(),
        };
        Ok(self.node(start, kind))
    }

    fn lambda(&mut self) -> Result<ExprKind> {
        let start = self.advance().span;
        if self.eat(Kind::Case) {
            if !self.extensions.lambda_case {
                return Err(Error::NeedsPragma("LambdaCase").at(self.since(start)));
            }
            return Ok(ExprKind::Lambda(1, self.block(Self::alternative)?));
        }
        let mut patterns = vec![self.atomic_pattern()?];
        while self.starts_atom() {
            patterns.push(self.atomic_pattern()?);
        }
        let span = self.since(start);
        self.expect(Kind::Arrow, "`->`")?;
        let body = Body { choices: vec![(Vec::new(), self.expr()?)], locals: <_>::default() };
        Ok(ExprKind::Lambda(patterns.len(), vec![Clause { patterns, body, span }]))
    }

    fn conditional(&mut self) -> Result<ExprKind> {
        let start = self.advance().span;
        if self.peek() == Kind::Bar {
            return unsupported("MultiWayIf", self.since(start));
        }
        let condition = self.expr()?;
        let mut branch = |keyword, expected| {
            if self.token().kind == keyword || self.ahead(1).kind == keyword {
                self.eat_separator();
            }
            self.expect(keyword, expected)?;
            self.expr()
        };
        Ok(ExprKind::If(condition, branch(Kind::Then, "`then`")?, branch(Kind::Else, "`else`")?))
    }

    fn do_block(&mut self) -> Result<ExprKind> {
        let mut last = self.advance().span;
        let mut statements = self.block(|parser| {
            last = parser.token().span;
            parser.statement()
        })?;
        limit::STATEMENTS.check(statements.len(), last)?;
        match statements.pop() {
            Some(Statement::Expr(result)) => Ok(ExprKind::Do(statements, result)),
            _ => Err(Error::LastStatement.at(last)),
        }
    }

    /// Guards, or the qualifiers of a comprehension.
    pub(super) fn qualifiers(&mut self) -> Result<Vec<Statement>> {
        let start = self.token().span;
        let qualifiers = self.separated(Kind::Comma, Self::statement)?;
        limit::STATEMENTS.check(qualifiers.len(), start).map(|()| qualifiers)
    }

    fn statement(&mut self) -> Result<Statement> {
        let start = self.token().span;
        if self.eat(Kind::Let) {
            let declarations = self.declarations()?;
            if !self.eat(Kind::In) {
                return Ok(Statement::Let(declarations));
            }
            let body = self.expr()?;
            return Ok(Statement::Expr(self.node(start, ExprKind::Let(declarations, body))));
        }
        let expr = self.expr()?;
        Ok(match self.eat(Kind::LeftArrow) {
            true => Statement::Bind(pattern::of(&expr)?, self.expr()?),
            false => Statement::Expr(expr),
        })
    }

    fn alternative(&mut self) -> Result<Clause> {
        let pattern = pattern::of(&self.operators()?)?;
        Ok(Clause { span: pattern.span, patterns: vec![pattern], body: self.body(Kind::Arrow)? })
    }

    fn application(&mut self) -> Result<Expr> {
        let head = self.atom()?;
        let mut arguments = Vec::new();
        loop {
            let start = self.token().span;
            arguments.push(match self.peek() {
                Kind::Do | Kind::Backslash | Kind::Case => {
                    return unsupported("BlockArguments", start)
                        .map_err(|error| error.note("put `$` before the block"));
                }
                _ if self.eat(Kind::TypeArgument) => {
                    let ty = self.atomic_type()?;
                    self.node(start, ExprKind::TypeArgument(ty))
                }
                _ if self.starts_atom() => self.atom()?,
                _ if arguments.is_empty() => return Ok(head),
                _ => return Ok(self.node(head.span, ExprKind::Apply(head, arguments))),
            });
        }
    }

    fn starts_atom(&self) -> bool {
        use Kind::*;
        let kind = self.peek();
        matches!(kind, Variable | Constructor | Integer | Fraction | Char | String)
            || matches!(kind, Open | OpenBracket | Underscore | Bang | Tilde)
    }

    fn atomic_pattern(&mut self) -> Result<Pattern> {
        pattern::of(&self.nested(Self::atom)?)
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.token().span;
        let pattern = match self.peek() {
            _ if self.eat(Kind::Underscore) => PatternKind::Wildcard,
            _ if self.eat(Kind::Bang) => PatternKind::Bang(self.atomic_pattern()?),
            _ if self.eat(Kind::Tilde) => PatternKind::Lazy(self.atomic_pattern()?),
            Kind::Variable if self.ahead(1).kind == Kind::As => {
                let name = unqualified(self.ident())?;
                self.expect(Kind::As, "`@`")?;
                PatternKind::As(name, self.atomic_pattern()?)
            }
            _ => {
                let kind = self.plain_atom()?;
                let mut atom = self.node(start, kind);
                while self.peek() == Kind::OpenBrace {
                    let fields = self.braced(Self::field_value)?;
                    atom = self.node(start, ExprKind::Record(atom, fields));
                }
                return Ok(atom);
            }
        };
        Ok(self.node(start, ExprKind::Pattern(self.node(start, pattern))))
    }

    fn field_value(&mut self) -> Result<(Ident, Expr)> {
        if self.peek() == Kind::DotDot {
            return unsupported("RecordWildCards", self.token().span);
        }
        let label = self.variable()?;
        if let Kind::Comma | Kind::CloseBrace = self.peek() {
            return unsupported("NamedFieldPuns", label.span);
        }
        self.expect(Kind::Equals, "`=`")?;
        Ok((label, self.expr()?))
    }

    fn plain_atom(&mut self) -> Result<ExprKind> {
        let token = self.token();
        let text = self.spelling(token);
        let literal = match self.peek() {
            Kind::Variable | Kind::Constructor => return Ok(ExprKind::Name(self.ident())),
            Kind::Open => return self.parentheses(),
            Kind::OpenBracket => return self.brackets(),
            Kind::Integer => Ok(Literal::Integer(literal::integer(text))),
            Kind::Fraction => Ok(literal::fraction(text)),
            Kind::Char => literal::character(text).map(Literal::Char),
            Kind::String => literal::string(text).map(|text| Literal::String(text.into())),
            _ => return self.expected("an expression"),
        };
        self.advance();
        literal.map(ExprKind::Literal).map_err(|error| error.at(token.span))
    }

    fn parentheses(&mut self) -> Result<ExprKind> {
        if let Some(name) = self.tuple_name() {
            return Ok(ExprKind::Name(name));
        }
        self.advance();
        if matches!(self.peek(), Kind::Operator | Kind::ConstructorOperator)
            && self.ahead(1).kind == Kind::Close
        {
            let name = self.ident();
            self.expect(Kind::Close, "`)`")?;
            return Ok(ExprKind::Name(name));
        }
        let mut parts = self.separated(Kind::Comma, |parser| {
            if let Kind::Comma | Kind::Close = parser.peek() {
                return Ok(None);
            }
            let part = parser.nested(|parser| parser.run(true))?;
            parser.annotation(part).map(Some)
        })?;
        if self.peek() == Kind::Arrow {
            return unsupported("ViewPatterns", self.token().span);
        }
        self.expect(Kind::Close, "`)`")?;
        if let [only] = &mut parts[..]
            && let Some(inner) = only.take()
        {
            return Ok(ExprKind::Parenthesised(inner));
        }
        match parts.iter().flatten().find(|part| is_section(part)) {
            Some(part) => Err(Error::NotA("a section in its own parentheses").at(part.span)),
            None => Ok(ExprKind::Tuple(parts)),
        }
    }

    fn brackets(&mut self) -> Result<ExprKind> {
        self.advance();
        if self.eat(Kind::CloseBracket) {
            return Ok(ExprKind::List(Vec::new()));
        }
        let items = self.separated(Kind::Comma, Self::expr)?;
        let kind = if items.len() <= 2 && self.eat(Kind::DotDot) {
            let to = if self.peek() == Kind::CloseBracket { None } else { Some(self.expr()?) };
            ExprKind::Range { from: items[0].clone(), then: items.get(1).cloned(), to }
        } else if items.len() == 1 && self.eat(Kind::Bar) {
            let qualifiers = self.qualifiers()?;
            if self.peek() == Kind::Bar {
                return unsupported("ParallelListComp", self.token().span);
            }
            ExprKind::Comprehension(items[0].clone(), qualifiers)
        } else {
            ExprKind::List(items)
        };
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(kind)
    }
}

fn is_section(expr: &Expr) -> bool {
    let ExprKind::Operators(pieces) = &**expr else { return false };
    matches!(pieces[..], [Piece::Hole, ..] | [.., Piece::Hole])
}
