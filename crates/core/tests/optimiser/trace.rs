//! Dumps, near misses and warnings.

use crate::Module;
use kikori_core::{Record, rule_warnings};

const OPAQUE: &str = "module T where\nuse, make, other :: Int -> Int\nuse n = n\n{-# NOINLINE use #-}\n\
                      make n = n\n{-# NOINLINE make #-}\nother n = n\n{-# NOINLINE other #-}\n\
                      probe :: (Int -> Int -> Int) -> Int\nprobe f = f 1 2 + f 3 4\n{-# NOINLINE probe #-}\n";

/// The near misses in `subject`, which `text` defines.
fn misses(text: &str) -> Vec<String> {
    let mut module = Module::new(&format!("{OPAQUE}{text}"));
    let trace = module.optimise(Record::NearMisses).about(module.global("subject"));
    trace.near_misses.iter().map(|miss| miss.describe(&module.frontend.program)).collect()
}

#[track_caller]
fn assert_misses(text: &str, start: &str) {
    let found = misses(text);
    assert!(!found.is_empty() && found.iter().all(|miss| miss.starts_with(start)), "{found:#?}");
}

const FUSE: &str = "{-# RULES \"fuse\" forall n. use (make n) = n #-}\n";

#[test]
fn a_rule_that_fires_has_no_near_miss() {
    assert_eq!(misses(&format!("{FUSE}subject n = use (make n)")), [""; 0]);
    let later = "late n = make n\n{-# INLINE [0] late #-}\nsubject n = use (late n)";
    assert_eq!(misses(&format!("{FUSE}{later}")), [""; 0]);
    assert_eq!(misses(&format!("{FUSE}helper n = use n\nsubject n = helper (make n)")), [""; 0]);
}

#[test]
fn an_argument_differs() {
    assert_misses(
        &format!("{FUSE}subject n = use (other n)"),
        "argument differs: in argument 1 the rule has `make n` where the call has `other n`",
    );
    assert_misses(
        "kind :: a -> Int\nkind _ = 0\n{-# NOINLINE kind #-}\n\
         {-# RULES \"Int\" forall (n :: Int). kind n = n #-}\nsubject = kind True",
        "argument differs: the rule is for type Int, but `kind` is used at type Bool",
    );
}

#[test]
fn a_value_is_shared() {
    assert_misses(
        &format!("{FUSE}subject n = let m = make n in (use m, m)"),
        "value is shared: `m`",
    );
    assert_misses(
        &format!("{FUSE}table = make 1\nsubject = use table"),
        "value is shared: `table`",
    );
    assert_misses(
        "subject :: Int -> (Int, Int)\nsubject n = let xs = [1 .. n] in (sum xs, product xs)",
        "value is shared: `xs`",
    );
}

#[test]
fn a_variable_would_escape() {
    let rule = "{-# RULES \"first\" forall f. probe (\\a b -> f a) = f 1 + f 3 #-}\n";
    assert_misses(
        &format!("{rule}subject = probe (\\x y -> x * y)"),
        "variable would escape: a quantified variable would have to mention `y`",
    );
}

#[test]
fn the_phase_is_wrong() {
    assert_misses(
        "{-# RULES \"early\" [~1] forall n. use (make n) = n #-}\n\
         late n = make n\n{-# INLINE [0] late #-}\nsubject n = use (late n)",
        "wrong phase: the call matches in phase 0, but the rule is marked [~1]",
    );
}

#[test]
fn a_function_is_inlined_first() {
    let small = "small :: Int -> Int\nsmall n = n + 1\n";
    let cause = "head inlined first: `small` was inlined";
    assert_misses(
        &format!("{small}{{-# RULES \"late\" [1] forall n. small n = n #-}}\nsubject n = small n"),
        cause,
    );
    let inner = format!("{small}{{-# RULES \"inner\" forall n. use (small n) = n #-}}\n");
    assert_misses(&format!("{inner}subject n = use (small n)"), cause);
    assert_misses(&format!("{inner}subject = use (small 3)"), cause);
    assert_misses(&format!("{inner}subject n = use m where m = small n"), cause);
}

#[test]
fn dumps_say_where_a_rule_is_defined_and_where_it_fired() {
    let text = format!(
        "{OPAQUE}{{-# RULES \"fuse\" forall n. use (make n) = other n #-}}\nsubject k = use (make (other k))"
    );
    let dump = |record| {
        let mut module = Module::new(&text);
        let trace = module.optimise(record).about(module.global("subject"));
        trace.firings[0].dump(&module.frontend.program, &module.sources)
    };
    let places = "    Defined: Test.hs:12:11\n    Fired: Test.hs:13:13, in `subject`, in the initial phase\n";
    assert_eq!(dump(Record::Firings), format!("Rule fired: fuse (T)\n{places}"));
    assert_eq!(
        dump(Record::Rewrites),
        format!(
            "Rule fired\n    Rule: fuse\n    Module: (T)\n{places}    \
             Before: use (make (other k))\n    After: other (other k)\n"
        )
    );
}

fn warnings(text: &str) -> Vec<String> {
    let module = Module::new(&format!("{OPAQUE}small :: Int -> Int\nsmall n = n + 1\n{text}"));
    rule_warnings(&module.frontend.program, module.id)
        .into_iter()
        .map(|warning| warning.message)
        .collect()
}

#[test]
fn a_rule_that_inlining_may_beat_gets_a_warning() {
    let warning = ["rule \"r\" may never fire because `small` might inline first"];
    assert_eq!(warnings("{-# RULES \"r\" forall n. small n = n #-}"), warning);
    assert_eq!(warnings("{-# RULES \"r\" forall n. use (small n) = n #-}"), warning);
    assert_eq!(
        warnings("{-# INLINE [1] small #-}\n{-# RULES \"r\" [0] forall n. small n = n #-}"),
        warning
    );
    assert_eq!(
        warnings("{-# INLINE [1] small #-}\n{-# RULES \"r\" forall n. small n = n #-}"),
        [""; 0]
    );
}

#[test]
fn a_shadowed_rule_gets_a_warning() {
    let warning = ["rule \"b\" may never fire because rule \"a\" might fire first"];
    assert_eq!(
        warnings("{-# RULES \"a\" forall n. use n = 1; \"b\" forall m. use m = 2 #-}"),
        warning
    );
    assert_eq!(
        warnings("{-# RULES \"a\" forall n. make n = 1; \"b\" forall n. use (make n) = 2 #-}"),
        warning
    );
    assert_eq!(warnings("{-# RULES \"a\" forall n. use n = 1; \"b\" [1] use 0 = 2 #-}"), warning);
    assert_eq!(warnings("{-# RULES \"a\" forall n. use n = 1; \"b\" use 0 = 2 #-}"), [""; 0]);
}
