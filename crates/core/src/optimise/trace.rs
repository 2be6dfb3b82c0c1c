//! What the rules did, and what they nearly did.

use super::Phase;
use crate::{GlobalId, Name, Program};
use kikori_diagnostic::{Sources, Span};
use std::collections::{BTreeMap, BTreeSet};

/// A call is told of no more rules than this that it merely differs from.
const MOST_DIFFERENCES: usize = 3;

/// How much of a [`Trace`] to gather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Record {
    /// None of it.
    #[default]
    Nothing,
    /// The firings, those of built-in rules too.
    Firings,
    /// The same, each with the code before and after.
    Rewrites,
    /// The firings of declared rules, and the near misses.
    NearMisses,
}

/// What happened while optimising.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// In the order in which they happened.
    pub firings: Vec<Firing>,
    /// For each function, in the order of their places.
    pub near_misses: Vec<NearMiss>,
    /// Pairs of a function and another whose rewritten code it took in or had copied.
    pub(super) copies: Vec<(GlobalId, GlobalId)>,
}

/// A rule that fired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fired {
    /// A position in [`Program::rules`].
    Rule(usize),
    /// The choice of a method, or the folding of a constant.
    Builtin(String),
}

/// One use of a rule.
#[derive(Clone, Debug)]
pub struct Firing {
    /// The rule.
    pub rule: Fired,
    /// The definition that it rewrote.
    pub function: GlobalId,
    /// The call that it rewrote, or that brought in the library code that it rewrote.
    pub span: Span,
    /// When.
    pub phase: Phase,
    /// The code before and after, under [`Record::Rewrites`].
    pub rewrite: Option<[String; 2]>,
}

/// A call of a rule's head that no rule rewrote.
#[derive(Clone, Debug)]
pub struct NearMiss {
    /// A position in [`Program::rules`].
    pub rule: usize,
    /// The definition with the call.
    pub function: GlobalId,
    /// The call.
    pub span: Span,
    /// Why the rule did not fire.
    pub cause: Cause,
}

/// Why a rule did not fire. Of several causes, the one that is later here is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Cause {
    /// Part of an argument, counted from 1, is not what the rule has there. A type argument has
    /// the number 0.
    Differs { argument: usize, wanted: String, found: String },
    /// A quantified variable would have to mention a variable that is bound inside the call.
    Escapes { variable: Name },
    /// The rule would match the definition of a variable, but a copy of that would repeat work.
    Shared { value: String },
    /// A function of the left side was inlined before the rule could match.
    Inlined { function: GlobalId },
    /// The call matched only when the rule was not active.
    WrongPhase { matched: Phase },
}

impl Trace {
    /// The part about one function, with the code that was inlined in it or specialised for it.
    pub fn about(&self, function: GlobalId) -> Trace {
        let (mut reached, mut pending) = (BTreeSet::from([function]), vec![function]);
        let copies: BTreeSet<_> = self.copies.iter().copied().collect();
        while let Some(user) = pending.pop() {
            let used = copies.range((user, GlobalId(0))..=(user, GlobalId(u32::MAX)));
            pending.extend(used.map(|pair| pair.1).filter(|&used| reached.insert(used)));
        }
        let firings: Vec<_> =
            self.firings.iter().filter(|it| reached.contains(&it.function)).cloned().collect();
        // A call that a rule misses in its own function may be rewritten once that is inlined.
        let fired: BTreeSet<_> =
            firings.iter().filter(|it| it.function == function).map(|it| it.span).collect();
        let mut seen = BTreeSet::new();
        let near_misses = self.near_misses.iter().rev().filter(|miss| {
            (miss.function == function
                || (reached.contains(&miss.function) && !fired.contains(&miss.span)))
                && seen.insert((miss.rule, miss.span))
        });
        let mut near_misses: Vec<_> = near_misses.cloned().collect();
        near_misses.sort_by_key(|miss| (miss.span, miss.rule));
        Trace { firings, near_misses, copies: Vec::new() }
    }
}

impl Firing {
    /// The rule's name.
    pub fn name<'a>(&'a self, program: &'a Program) -> &'a str {
        match &self.rule {
            Fired::Rule(rule) => &program.rules[*rule].name,
            Fired::Builtin(name) => name,
        }
    }

    /// The lines of `-ddump-rule-firings`, or of `-ddump-rule-rewrites` if it has the code.
    pub fn dump(&self, program: &Program, sources: &Sources) -> String {
        let (name, function) = (self.name(program), &program[self.function].name);
        let (module, defined) = match self.rule {
            Fired::Rule(rule) => {
                let rule = &program.rules[rule];
                (&*program[rule.module].name, format!("    Defined: {}\n", rule.place))
            }
            Fired::Builtin(_) => ("BUILTIN", String::new()),
        };
        let place = sources.place(self.span).map_or(String::new(), |place| format!("{place}, "));
        let places = format!("{defined}    Fired: {place}in `{function}`, in {}\n", self.phase);
        match &self.rewrite {
            None => format!("Rule fired: {name} ({module})\n{places}"),
            Some(sides) => {
                let [before, after] = sides.each_ref().map(|side| side.replace('\n', "\n      "));
                format!(
                    "Rule fired\n    Rule: {name}\n    Module: ({module})\n{places}    \
                     Before: {before}\n    After: {after}\n"
                )
            }
        }
    }
}

impl Cause {
    /// A few words for the kind of cause.
    pub fn title(&self) -> &'static str {
        match self {
            Cause::Differs { .. } => "argument differs",
            Cause::Escapes { .. } => "variable would escape",
            Cause::Shared { .. } => "value is shared",
            Cause::Inlined { .. } => "head inlined first",
            Cause::WrongPhase { .. } => "wrong phase",
        }
    }
}

impl NearMiss {
    /// The cause in a sentence, with what to change where that is clear.
    pub fn describe(&self, program: &Program) -> String {
        let rule = &program.rules[self.rule];
        let detail = match &self.cause {
            Cause::Differs { argument: 0, wanted, found } => {
                format!(
                    "the rule is for {wanted}, but `{}` is used at {found}",
                    program[rule.head].name
                )
            }
            Cause::Differs { argument, wanted, found } => {
                format!(
                    "in argument {argument} the rule has `{wanted}` where the call has `{found}`"
                )
            }
            Cause::Escapes { variable } => format!(
                "a quantified variable would have to mention `{variable}`, which is bound inside \
                 the call; give it that variable as an argument in the rule"
            ),
            Cause::Shared { value } => format!(
                "`{value}` is used more than once, inside a function or at the top level, so a \
                 copy would repeat its work; write its definition here if that is cheaper"
            ),
            Cause::Inlined { function } => format!(
                "`{}` was inlined before the rule could match; delay that with NOINLINE or a phase",
                program[*function].name
            ),
            Cause::WrongPhase { matched } => {
                format!("the call matches in {matched}, but the rule is marked {}", rule.activation)
            }
        };
        format!("{}: {detail}", self.cause.title())
    }
}

/// The near misses in one definition, kept up to date as passes see each call again.
#[derive(Default)]
pub(super) struct Misses {
    /// By the call's place and head, then by rule.
    causes: BTreeMap<(Span, GlobalId), BTreeMap<usize, Cause>>,
}

impl Misses {
    pub fn note(&mut self, program: &Program, rule: usize, span: Span, cause: Cause) {
        // Most calls of a library function are not meant to meet most of its rules.
        if program.rules[rule].span.is_none() && !matches!(cause, Cause::Shared { .. }) {
            return;
        }
        let causes = self.causes.entry((span, program.rules[rule].head)).or_default();
        let is_same_kind =
            |known: &Cause| std::mem::discriminant(known) == std::mem::discriminant(&cause);
        if causes.get(&rule).is_none_or(|known| cause > *known && !is_same_kind(known)) {
            causes.insert(rule, cause);
        }
    }

    /// A rule rewrote this call, so those that waited for a phase or an argument missed nothing.
    pub fn settle(&mut self, head: GlobalId, span: Span) {
        self.causes.remove(&(span, head));
    }

    /// A call is inlined, so the rules that were waiting for a later phase never see it.
    pub fn head_inlined(&mut self, program: &Program, head: GlobalId, span: Span) {
        for (&rule, cause) in self.causes.get_mut(&(span, head)).into_iter().flatten() {
            let start = program.rules[rule].activation.start();
            if matches!(*cause, Cause::WrongPhase { matched } if Some(matched) < start) {
                *cause = Cause::Inlined { function: head };
            }
        }
    }

    pub fn finish(self, function: GlobalId) -> impl Iterator<Item = NearMiss> {
        self.causes.into_iter().flat_map(move |((span, _), causes)| {
            let mut differences = 0;
            let reported = causes.into_iter().filter(move |(_, cause)| {
                differences += usize::from(matches!(cause, Cause::Differs { .. }));
                differences <= MOST_DIFFERENCES || !matches!(cause, Cause::Differs { .. })
            });
            reported.map(move |(rule, cause)| NearMiss { rule, function, span, cause })
        })
    }
}
