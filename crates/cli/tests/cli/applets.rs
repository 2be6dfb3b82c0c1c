//! `kikori build`, and the executables that it writes.

use crate::kikori;
use std::{
    fs,
    path::Path,
    process::{Command, Output},
};
use tempfile::TempDir;

const SQUARES: &str = "module Squares where\nimport qualified Data.Vector.Unboxed as V\n\
                       total :: Int -> Int\ntotal n = V.sum (V.generate n (\\i -> i * i))";
const SUM: &str = "import Squares\nimport System.Environment\n-- a private remark\n\
                   main = do\n  words <- getArgs\n  print (total (read (head words)))";

fn project() -> TempDir {
    let folder = tempfile::Builder::new().prefix("my #1 ").tempdir().unwrap();
    for (name, text) in [("Squares.hs", SQUARES), ("Sum.hs", SUM), ("sh.hs", "main = print 1")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn build(folder: &TempDir, words: &str) -> Output {
    kikori().current_dir(folder).arg("build").args(words.split(' ')).output().unwrap()
}

/// The exit status, then all that was printed.
fn outcome(output: Output) -> (Option<i32>, String) {
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// Runs it in an empty environment. It tries again while a child of another test holds it open for writing.
fn start(applet: &Path, arguments: &[&str]) -> (Option<i32>, String) {
    loop {
        match Command::new(applet).args(arguments).env_clear().output() {
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
            output => return outcome(output.unwrap()),
        }
    }
}

#[test]
#[cfg(unix)]
fn applets_run_without_their_sources_and_notice_damage() {
    let folder = project();
    let (status, warning) = outcome(build(&folder, "Sum.hs sh.hs -o out/bin"));
    assert_eq!(status, Some(0));
    assert!(warning.starts_with("warning: `sh` is already a command"), "{warning}");
    for name in ["Squares.hs", "Sum.hs", "sh.hs"] {
        fs::remove_file(folder.path().join(name)).unwrap();
    }
    let applet = folder.path().join("out/bin/Sum");
    assert_eq!(start(&applet, &["1000"]), (Some(0), "332833500\n".into()));
    assert_eq!(start(&applet.with_file_name("sh"), &["--help"]), (Some(0), "1\n".into()));
    let (status, error) = start(&applet, &[]);
    assert!(status == Some(1) && error.contains("Sum.hs:6:"), "{error}");

    let whole = fs::read(&applet).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() - 100] ^= 1;
    for damaged in [&flipped[..], &whole[..whole.len() - 1000], &[&whole[..], b"\n"].concat()] {
        fs::write(&applet, damaged).unwrap();
        let (status, error) = start(&applet, &["1000"]);
        assert!(status == Some(1) && error.contains("is damaged"), "{error}");
    }
}

#[test]
fn an_image_has_no_source_text_and_a_depfile_names_the_imports() {
    let folder = project();
    let built = build(&folder, "Sum.hs -o . --form image --depfile Sum.d");
    assert_eq!(outcome(built), (Some(0), String::new()));
    let image = fs::read(folder.path().join("Sum.image")).unwrap();
    assert!(image.len() < 300_000 && !String::from_utf8_lossy(&image).contains("private remark"));
    let rule = fs::read_to_string(folder.path().join("Sum.d")).unwrap();
    let files: Vec<_> = rule.split("my\\ \\#1\\ ").skip(1).collect();
    assert_eq!(files.len(), 3, "{rule}");
    for (file, name) in files.iter().zip(["Sum.image: ", "Sum.hs ", "Squares.hs\n"]) {
        assert!(file.contains(name), "{rule}");
    }
}

#[test]
fn a_failed_build_writes_nothing() {
    let folder = project();
    let refusals = [
        ("Sum.hs Squares.hs -o out", 1, "main"),
        ("Sum.hs ./Sum.hs -o out", 2, "would both be"),
        ("Sum -o out", 2, "does not end in .hs"),
    ];
    for (words, expected, cause) in refusals {
        let (status, error) = outcome(build(&folder, words));
        assert!(status == Some(expected) && error.contains(cause), "{words}: {error}");
        assert!(!folder.path().join("out").exists());
    }
}
