//! The small modules in `cases/`. Each follows a `## title` line, and one that must be refused has
//! the message after `-- !` on the line of its error.

use crate::Session;
use std::{env, fs, process::Command};

const ACCEPTED: &str = include_str!("cases/accepted.txt");
const REFUSED: &str = include_str!("cases/refused.txt");
/// GHC accepts these.
const UNSUPPORTED: &str = include_str!("cases/unsupported.txt");

/// The title and text of each case. One without a header gets that of the module `Case`.
pub fn cases(file: &str) -> impl Iterator<Item = (&str, String)> {
    file.split("## ").skip(1).map(|case| {
        let (title, text) = case.split_once('\n').unwrap();
        let after_pragma =
            if text.starts_with("{-# LANGUAGE") { text.find('\n').unwrap() + 1 } else { 0 };
        let header = if text.starts_with("module ") { "" } else { "module Case where\n" };
        (title, [&text[..after_pragma], header, &text[after_pragma..]].concat())
    })
}

pub fn accepted() -> impl Iterator<Item = (&'static str, String)> {
    cases(ACCEPTED)
}

/// Runs each case, and reports all whose first error, by line and message, is not as written.
fn assert_outcomes(file: &str, save: impl Fn(&str) -> String) {
    let mut wrong = Vec::new();
    for (title, text) in cases(file) {
        let expected = (1..)
            .zip(text.lines())
            .find_map(|(line, code)| Some((line, code.split_once("-- ! ")?.1)));
        let mut session = Session::new();
        let error = session.load(&save(&text), &[]).err().map(|mut errors| errors.swap_remove(0));
        let found =
            error.as_ref().map(|it| (session.sources.place(it.span).unwrap().line, &*it.message));
        if found != expected {
            wrong.push(format!("{title}: expected {expected:?}, found {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn accepts_haskell() {
    assert_outcomes(ACCEPTED, str::to_owned);
}

#[test]
fn refuses_errors_with_their_cause_and_line() {
    assert_outcomes(REFUSED, str::to_owned);
}

#[test]
fn refuses_other_extensions_by_name() {
    assert_outcomes(UNSUPPORTED, str::to_owned);
}

#[test]
fn a_file_saved_on_windows_means_the_same() {
    for file in [ACCEPTED, REFUSED] {
        assert_outcomes(file, |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")));
    }
}

#[test]
fn notes_say_what_to_change() {
    for (text, note) in [
        ("total = 1\na = totl", "did you mean `total`?"),
        ("f width = widht", "did you mean `width`?"),
        ("import qualified Data.List as L\na = L.srot", "did you mean `L.sort`?"),
        ("import qualified Data.List as L\na = sort", "did you mean `L.sort`?"),
        ("import Data.Lsit", "did you mean `Data.List`?"),
        ("a = isAlpha", "the module `Data.Char` exports it"),
        ("f :: a -> a\nf x = x + x", "add `Num a` to the context of the signature or instance"),
        ("a = not _", "`_` is a hole: fill it with a value"),
        ("a :: Bool\na = not", "it may be given too few arguments"),
    ] {
        assert_eq!(Session::new().refuse(text, &[]).notes, [note]);
    }
}

#[test]
fn a_missing_import_gets_no_false_lead() {
    let only_unboxed = &["of that family, there is only `Data.Vector.Unboxed`"][..];
    let no_v = "nothing is imported as `V`";
    for (text, notes) in [
        ("import qualified Data.Vector as V", only_unboxed),
        ("import Data.Vector.Storable", only_unboxed),
        ("import Data.Vector.Generic", only_unboxed),
        ("import Data.Vector.Unboxed.Mutable", only_unboxed),
        ("import Data.Vector.Unbox", &["did you mean `Data.Vector.Unboxed`?"]),
        ("import Data.Set", &[]),
        ("a = V.map", &[no_v, "add `import qualified Data.Vector.Unboxed as V`"]),
        ("type A = V.Vector", &[no_v, "add `import qualified Data.Vector.Unboxed as V`"]),
        ("a = V.lookup", &[no_v]),
        ("a = Data.Char.ord", &["nothing is imported as `Data.Char`", "add `import Data.Char`"]),
    ] {
        assert_eq!(Session::new().refuse(text, &[]).notes, notes, "{text}");
    }
}

#[test]
fn reports_each_definition_that_is_wrong() {
    let errors = Session::new().load("a = not 'x'\nb = a + a\nc = not \"\"", &[]).unwrap_err();
    assert_eq!(errors.len(), 2, "{errors:?}");
}

#[test]
#[ignore = "needs GHC 9.10, named by $GHC"]
fn ghc_agrees() {
    let folder = tempfile::tempdir().unwrap();
    let files = [(ACCEPTED, true), (UNSUPPORTED, true), (REFUSED, false)];
    let all = files.iter().flat_map(|&(file, valid)| cases(file).map(move |case| (case, valid)));
    let mut wrong = Vec::new();
    for ((title, text), valid) in all {
        fs::write(folder.path().join("Case.hs"), text).unwrap();
        let mut ghc = Command::new(env::var("GHC").unwrap());
        let output =
            ghc.args(["-v0", "-w", "-fno-code", "Case.hs"]).current_dir(&folder).output().unwrap();
        if output.status.success() != valid {
            wrong.push(format!("{title}: {}", String::from_utf8_lossy(&output.stderr)));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
