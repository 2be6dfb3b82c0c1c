//! `check`, and what `explain` and `run` say of rules.

use crate::{folder::Folder, kikori};

/// The exit status, the standard output and the standard error of a command.
fn outcome(folder: &Folder, words: &str) -> (i32, String, String) {
    let output = kikori().current_dir(folder.path("")).args(words.split(' ')).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, error)
}

#[test]
fn check_fails_only_for_a_false_rule() {
    let honest = "{-# RULES \"twice\" forall (x :: Int). x + x = 2 * x\n\"say\" forall a. print a = putStrLn (show a) #-}";
    let (status, out, _) = outcome(&Folder::new(honest), "check Own.hs");
    assert!(status == 0 && out.ends_with("Own.hs: 1 passed, 1 untested\n"), "{out}");
    let (status, out, _) = outcome(
        &Folder::new("{-# RULES \"zero\" forall (x :: Float). x + 0 = x #-}"),
        "check Own.hs",
    );
    let expected = "Own.hs:4:11: rule \"zero\" is false; a counterexample:\n  x = -0.0 :: Float\n  \
                    left side:  0.0\n  right side: -0.0\nOwn.hs: 1 refuted\n";
    assert_eq!((status, &*out), (1, expected));
}

#[test]
fn the_examples_rule_is_true_fires_and_is_explained() {
    let folder = Folder::new("");
    assert!(outcome(&folder, "check Separable.hs").1.ends_with("Separable.hs: 1 passed\n"));
    let (_, out, _) = outcome(&folder, "explain Separable.hs chequers diagonals");
    assert!(out.contains("rule \"separable\" fired once, at Separable.hs:31:"), "{out}");
    assert!(out.contains("near miss of rule \"separable\" at Separable.hs:35:"), "{out}");
    assert!(out.contains("variable would escape"), "{out}");
}

#[test]
fn rules_that_loop_are_an_error() {
    let folder = Folder::new(
        "{-# RULES \"swap\" forall (a :: Int) b. a + b = b + a #-}\nmain = print (1 + 2 :: Int)",
    );
    let (status, _, error) = outcome(&folder, "run Own.hs");
    assert!(status == 1 && error.contains("rule \"swap\" rewrites its own result"), "{error}");
    assert_eq!(outcome(&folder, "run -O0 Own.hs").1, "3\n");
}
