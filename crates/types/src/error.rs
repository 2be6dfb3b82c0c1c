//! What can be wrong with a module that parses.

use crate::{LARGEST_EXPONENT, LARGEST_TYPE, MOST_INSTANCE_STEPS, MOST_LAZY_VARIABLES};
use kikori_core::{Name, UnknownPrimitive, builtin::LARGEST_TUPLE};
use kikori_diagnostic::{Diagnostic, Span, counted, nearest};
use kikori_syntax::tree::is_operator;

pub(crate) type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// Types are held as they are shown.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot find the module `{0}`")]
    NoModule(Name),
    #[error("the module `{0}` is private to the library")]
    PrivateModule(Name),
    #[error("this file is imported as `{0}`, but holds the module `{1}`")]
    WrongModule(Name, Name),
    #[error("the imports form a cycle: {0}")]
    ImportCycle(String),
    #[error("the module `{0}` does not export `{1}`")]
    NotExported(Name, Name),
    #[error("`{0}` is not a visible constructor, field or method of `{1}`")]
    NotAMember(Name, Name),
    #[error("the module `{0}` is exported, but not imported")]
    NotImported(Name),
    #[error("two different things are exported as `{0}`")]
    ExportedTwice(Name),
    #[error("the module `Main` must export its `main`")]
    HiddenMain,
    #[error("this needs `{0}` from the library, which has not been loaded")]
    NoStandard(&'static str),

    #[error("the {0} `{1}` is not in scope")]
    NotInScope(&'static str, String),
    #[error("the name `{0}` is ambiguous: it may be `{1}` or `{2}`")]
    AmbiguousName(String, String, String),
    #[error("`{0}` is defined twice")]
    DefinedTwice(Name),
    #[error("`{1}` has more than one {0}")]
    Repeated(&'static str, Name),
    #[error("this {0} for `{1}` has no definition beside it")]
    NoBinding(&'static str, Name),
    #[error("the clauses of `{0}` have different numbers of arguments")]
    ClauseArity(Name),
    #[error("the constructor `{name}` has {fields} field(s), but this pattern gives it {given}")]
    PatternArity { name: Name, fields: usize, given: usize },
    #[error("{0} is not allowed here")]
    Misplaced(&'static str),
    #[error("the extension {0} is not supported")]
    Unsupported(&'static str),
    #[error("`{0}` is not a field of a record")]
    NotAField(Name),
    #[error("the constructor `{0}` has no field `{1}`")]
    NoField(Name, Name),
    #[error("no constructor has all of these fields")]
    NoConstructorToUpdate,
    #[error("the strict field `{0}` must be given a value")]
    MissingStrictField(Name),
    #[error("the field `{0}` has different types in different constructors")]
    FieldTypes(Name),
    #[error("the field `{0}` has a hidden type, so only a pattern can read it")]
    HiddenField(Name),

    #[error("type mismatch: expected `{expected}`, found `{found}`")]
    Mismatch { expected: String, found: String },
    #[error("too many arguments: this is applied to {given}, but its type `{ty}` takes {takes}")]
    TooManyArguments { ty: String, given: usize, takes: usize },
    #[error("too many parameters: this function has {given}, but its type `{ty}` takes {takes}")]
    TooManyParameters { ty: String, given: usize, takes: usize },
    #[error("a value of type `{0}` cannot be given this type as an argument")]
    TypeArgument(String),
    #[error("kind mismatch: `{ty}` has kind `{found}`, but `{expected}` is expected here")]
    Kind { ty: String, expected: String, found: String },
    #[error("the type `{0}` is given too many arguments")]
    TooManyTypeArguments(String),
    #[error("the type synonym `{0}` needs {count}", count = counted(*.1, "argument"))]
    UnsaturatedSynonym(Name, usize),
    #[error("`{0}` is defined in terms of itself")]
    Cycle(Name),
    #[error("this is not a class applied to a type")]
    NotAConstraint,
    #[error("`{0}` is not a class")]
    NotAClass(Name),
    #[error("`{0}` is a class, not a type")]
    ClassAsType(Name),
    #[error("this type is ambiguous: nothing after `=>` decides the type in `{0}`")]
    AmbiguousSignature(String),
    #[error("there is no instance `{0}`")]
    NoInstance(String),
    #[error("more than one instance fits `{0}`")]
    Overlap(String),
    #[error("ambiguous type: nothing decides the type in `{0}`")]
    AmbiguousType(String),
    #[error("there is already an instance `{0}`")]
    DuplicateInstance(String),
    #[error("the instances of `Unbox` are built in: numbers, `Bool`, `Char` and tuples of them")]
    UnboxInstance,
    #[error("cannot derive `{0}`: {1}")]
    Underivable(Name, &'static str),
    #[error(transparent)]
    Primitive(UnknownPrimitive),

    #[error("the left side of the rule \"{0}\" must be a top-level function, or a call of one")]
    RuleHead(Name),
    #[error("the rule \"{0}\" is ignored, since its left side starts with a constructor")]
    RuleConstructor(Name),
    #[error("`{1}` does not occur on the left side of the rule \"{0}\"")]
    RuleVariable(Name, Name),

    #[error("this tuple has more than the limit of {LARGEST_TUPLE} components")]
    LargeTuple,
    #[error("a type here is larger than the limit of {LARGEST_TYPE} parts")]
    LargeType,
    #[error("solving `{0}` takes more than the limit of {MOST_INSTANCE_STEPS} instances")]
    LongSolution(String),
    #[error("this pattern binds more than the limit of {MOST_LAZY_VARIABLES} variables lazily")]
    LargePattern,
    #[error("this exponent is past the limit of {LARGEST_EXPONENT} for an exact fraction")]
    LargeExponent,
}

impl Error {
    pub fn at(self, span: Span) -> Diagnostic {
        Diagnostic::error(span, self)
    }
}

/// Adds the candidate that `typed` is most likely a slip for, if any is close.
pub(crate) fn suggest<'a>(
    error: Diagnostic,
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    // Any letter is near any other, and comparing long names is slow.
    let is_comparable = |name: &str| (2..=80).contains(&name.len());
    let alike = |name: &&str| {
        is_comparable(typed) && is_comparable(name) && is_operator(name) == is_operator(typed)
    };
    match nearest(typed, candidates.into_iter().filter(alike)) {
        Some(near) => error.note(format!("did you mean `{near}`?")),
        None => error,
    }
}

/// Adds the module that `typed` is a slip for, or else those of its family, such as `Data.Vector`.
pub(crate) fn suggest_module<'a>(
    error: Diagnostic,
    typed: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    // Part by part, since a shared `Data.` would make any two short names seem near.
    let starts_alike = |name: &str, parts: usize| {
        let pairs = typed.split('.').zip(name.split('.')).take(parts);
        pairs.filter(|&(typed, part)| nearest(typed, [part]).is_some()).count() == parts
    };
    let parts = typed.split('.').count();
    let slips =
        known.clone().filter(|it| it.split('.').count() == parts && starts_alike(it, parts));
    let mut family = Vec::from_iter(known.filter(|it| starts_alike(it, 2)));
    family.sort_unstable();
    match slips.clone().next() {
        Some(_) => suggest(error, typed, slips),
        None if family.is_empty() => error,
        None => error.note(format!("of that family, there is only `{}`", family.join("`, `"))),
    }
}

/// The outcome of a step that goes on after an error, to report the others too.
pub(crate) fn unless_any<T>(errors: Vec<Diagnostic>, value: T) -> Result<T, Vec<Diagnostic>> {
    if errors.is_empty() { Ok(value) } else { Err(errors) }
}
