//! Compiles the C programs beside this file against the shared library, and runs them.
//! `CFLAGS=-fsanitize=address` runs them under AddressSanitizer.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::{env, fs, os::unix::fs::symlink, path::Path, process::Command};

fn succeed(command: &mut Command) {
    let output = command.output().expect("the program starts");
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?}: {}\n{complaint}", output.status);
}

fn run(name: &str, sources: &[&str], arguments: &[&str]) {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("c").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir_all(&folder).unwrap();
    let (library, program) = (folder.join("libkikori.so.0"), folder.join(name));
    symlink(env::current_exe().unwrap().with_file_name("libkikori_c.so"), &library).unwrap();

    let mut compiler = Command::new("cc");
    compiler.current_dir(package).args(sources).arg(&library).arg("-o").arg(&program);
    compiler.args("-std=c11 -pedantic -Wall -Wextra -Werror -g -pthread -Iinclude".split(' '));
    succeed(compiler.args(env::var("CFLAGS").unwrap_or_default().split_whitespace()));
    let root = package.join("../..");
    succeed(Command::new(program).args(arguments).current_dir(root).env("LD_LIBRARY_PATH", folder));
}

#[test]
fn calls() {
    run("calls", &["tests/c/calls.c"], &[]);
}

#[test]
fn jobs() {
    run("jobs", &["tests/c/jobs.c"], &[]);
}

#[test]
fn natives() {
    run("natives", &["tests/c/natives.c"], &[]);
}

#[test]
fn the_audio_callback_never_allocates() {
    run("realtime", &["tests/c/realtime.c"], &[]);
}

#[test]
fn the_audio_example_gives_the_bits_of_one_call() {
    run("audio", &["examples/audio/main.c", "examples/audio/filter.c"], &["examples/Audio.hs"]);
}

#[test]
fn the_jobs_example_halves_its_samples() {
    run("jobs-example", &["examples/jobs.c"], &["examples/Audio.hs"]);
}
