//! The cases under `tests/conformance`, whose expected output is GHC's.
//!
//! A case is `NAME.hs` or `NAME/Main.hs`. Beside it may be its input, `.in`, and its arguments,
//! `.args`. A debug build checks Core after every pass.

use crate::kikori;
use rayon::prelude::*;
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Output, Stdio},
};

fn suite(folder: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance").join(folder)
}

/// Runs a case in an empty folder.
fn run(case: &Path, level: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let arguments = fs::read_to_string(case.with_extension("args")).unwrap_or_default();
    let input = File::open(case.with_extension("in")).map_or_else(|_| Stdio::null(), Stdio::from);
    let mut command = kikori();
    command.args(["run", level]).arg(case).args(arguments.lines());
    command.current_dir(&folder).stdin(input).output().unwrap()
}

/// Tries every case of a folder, and reports all that fail.
fn check_all(folder: &str, check: impl Fn(&Path) -> Result<(), String> + Sync) {
    let entries = fs::read_dir(suite(folder)).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = entries
        .map(|path| if path.is_dir() { path.join("Main.hs") } else { path })
        .filter(|path| path.extension().is_some_and(|extension| extension == "hs"))
        .collect();
    assert!(!cases.is_empty());
    let failure =
        |case: &PathBuf| check(case).err().map(|why| format!("{}: {why}", case.display()));
    let failures: Vec<_> = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{} failed\n\n{}", failures.len(), failures.join("\n\n"));
}

fn prints(case: &Path, level: &str, extension: &str) -> Result<(), String> {
    let expected = fs::read_to_string(case.with_extension(extension)).unwrap();
    let Output { status, stdout, stderr } = run(case, level);
    if !status.success() {
        return Err(format!("{status}\n{}", String::from_utf8_lossy(&stderr)));
    }
    let printed = String::from_utf8_lossy(&stdout);
    let pairs = printed.split('\n').zip(expected.split('\n'));
    match pairs.zip(1..).find(|((printed, expected), _)| printed != expected) {
        Some(((printed, expected), line)) => {
            Err(format!("line {line} is\n{printed}\nnot\n{expected}"))
        }
        None if printed != expected => Err("the number of lines differs".into()),
        None => Ok(()),
    }
}

/// The case's first line is `-- error at line N`.
fn is_refused(case: &Path, level: &str) -> Result<(), String> {
    let source = fs::read_to_string(case).unwrap();
    let line = source.lines().next().and_then(|first| first.strip_prefix("-- error at line "));
    let place = format!("{}:{}:", case.display(), line.unwrap());
    let Output { status, stdout, stderr } = run(case, level);
    let message = String::from_utf8_lossy(&stderr);
    if status.code() == Some(1) && stdout.is_empty() && message.contains(&place) {
        Ok(())
    } else {
        Err(format!("expected an error at {place} but got {status}\n{message}"))
    }
}

#[test]
fn programs_print_what_ghc_prints() {
    check_all("programs", |case| prints(case, "-O", "out"));
}

#[test]
fn programs_print_the_same_unoptimised() {
    check_all("programs", |case| prints(case, "-O0", "out"));
}

#[test]
fn rules_fire_as_in_ghc() {
    check_all("rules", |case| prints(case, "-O", "out"));
}

#[test]
fn no_rule_fires_unoptimised() {
    check_all("rules", |case| prints(case, "-O0", "O0.out"));
}

#[test]
fn errors_name_their_line() {
    check_all("errors", |case| is_refused(case, "-O").and(is_refused(case, "-O0")));
}

#[test]
fn each_dsp_function_is_one_kernel() {
    let file = suite("programs/dsp-against-scipy/Kernels.hs");
    let source = fs::read_to_string(&file).unwrap();
    let functions: Vec<_> = source.lines().filter_map(|line| line.split_once(" :: ")).collect();
    assert!(!functions.is_empty());
    functions.par_iter().for_each(|(function, _)| {
        let output =
            kikori().args(["explain", "--json"]).arg(&file).arg(function).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let count = |field: &str| report[field].as_array().unwrap().len();
        let counts = (count("kernels"), report["temporaries"].as_u64(), count("unlowered"));
        assert_eq!(counts, (1, Some(0), 0), "{function}: {report:#}");
    });
}
