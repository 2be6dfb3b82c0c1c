//! The tokens of Haskell.

use kikori_diagnostic::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
    /// The length of a name's qualifier, with its last dot.
    pub qualifier: u32,
    /// Counted from 1, with a tab stop every eight columns. The end of the file has column 0.
    pub column: u32,
    pub starts_line: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Variable,
    Constructor,
    Operator,
    ConstructorOperator,
    Integer,
    Fraction,
    Char,
    String,

    Case,
    Class,
    Data,
    Default,
    Deriving,
    Do,
    Else,
    Foreign,
    If,
    Import,
    In,
    Infix,
    Instance,
    Let,
    Module,
    Newtype,
    Of,
    Then,
    Type,
    Where,
    Underscore,

    DotDot,
    HasType,
    Equals,
    Backslash,
    Bar,
    LeftArrow,
    Arrow,
    Implies,
    /// `@` in `name@pattern`.
    As,
    /// `@` with space before it and none after.
    TypeArgument,
    /// `!`, likewise.
    Bang,
    /// `~`, likewise.
    Tilde,

    Open,
    Close,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    Backquote,

    RulesPragma,
    InlinePragma,
    NoInlinePragma,
    ClosePragma,

    /// Implied by a line that starts at the column of its block.
    NextItem,
    /// Implied by a line that starts left of the column of its block.
    BlockEnd,
    End,
}

impl Kind {
    /// The kind of a word that starts with a small letter.
    pub fn of_word(word: &str) -> Kind {
        match word {
            "case" => Kind::Case,
            "class" => Kind::Class,
            "data" => Kind::Data,
            "default" => Kind::Default,
            "deriving" => Kind::Deriving,
            "do" => Kind::Do,
            "else" => Kind::Else,
            "foreign" => Kind::Foreign,
            "if" => Kind::If,
            "import" => Kind::Import,
            "in" => Kind::In,
            "infix" | "infixl" | "infixr" => Kind::Infix,
            "instance" => Kind::Instance,
            "let" => Kind::Let,
            "module" => Kind::Module,
            "newtype" => Kind::Newtype,
            "of" => Kind::Of,
            "then" => Kind::Then,
            "type" => Kind::Type,
            "where" => Kind::Where,
            "_" => Kind::Underscore,
            _ => Kind::Variable,
        }
    }

    /// The kind of a run of symbols, which is a `prefix` if it touches only what follows it.
    pub fn of_symbol(symbol: &str, prefix: bool) -> Kind {
        match symbol {
            ".." => Kind::DotDot,
            "::" => Kind::HasType,
            "=" => Kind::Equals,
            "\\" => Kind::Backslash,
            "|" => Kind::Bar,
            "<-" => Kind::LeftArrow,
            "->" => Kind::Arrow,
            "=>" => Kind::Implies,
            "@" if prefix => Kind::TypeArgument,
            "@" => Kind::As,
            "!" if prefix => Kind::Bang,
            "~" if prefix => Kind::Tilde,
            _ if symbol.starts_with(':') => Kind::ConstructorOperator,
            _ => Kind::Operator,
        }
    }
}
