//! A reader's terminal: a home folder that looks like the root of the repository.

use super::ROOT;
use std::{fs, os::unix::fs::symlink, path::Path, process::Command};
use tempfile::TempDir;

/// How the commands start that cannot run as written, and what runs instead. `:` does nothing.
const STAND_INS: [(&str, &str); 7] = [
    // A release build takes minutes, so `target/release` leads to the build that is being tested.
    ("cargo run --release --", "kikori"),
    ("cargo build --release", ":"),
    ("cargo install", ":"),
    ("bindings/c/install", "bindings/c/install --from target/release"),
    // These run this test.
    ("cargo test", ":"),
    (".ci/run", ":"),
    // It needs an idle machine for many minutes, and rewrites a page.
    ("bench/run", ":"),
];

/// Exported variables last from one script to the next.
const PROLOGUE: &str =
    "exec 2>&1; set -eo pipefail; . ~/.exports; trap 'export -p >~/.exports' EXIT";

pub struct Shell {
    home: TempDir,
    printed: String,
}

impl Shell {
    pub fn new() -> Self {
        let shell = Shell { home: TempDir::new().unwrap(), printed: String::new() };
        let home = shell.home.path();
        for folder in ["examples", "bindings"] {
            symlink(Path::new(ROOT).join(folder), home.join(folder)).unwrap();
        }
        fs::create_dir(home.join("target")).unwrap();
        let build = Path::new(env!("CARGO_BIN_EXE_kikori")).parent().unwrap();
        symlink(build, home.join("target/release")).unwrap();
        shell.save(".exports", "PATH=~/target/release:$PATH");
        shell
    }

    pub fn save(&self, name: &str, text: &str) {
        fs::write(self.home.path().join(name), text).unwrap();
    }

    pub fn run(&mut self, script: &str) -> Result<(), String> {
        let lines = script.lines().map(|line| {
            let stand_in = STAND_INS.iter().find(|(start, _)| line.starts_with(start));
            stand_in.map_or(line.into(), |(start, instead)| line.replacen(start, instead, 1))
        });
        let script = Vec::from_iter(lines).join("\n");
        let mut bash = Command::new("bash");
        bash.arg("-c").arg(format!("{PROLOGUE}\n{script}"));
        // Cargo's path would find libraries that a reader's shell does not.
        bash.current_dir(&self.home).env("HOME", self.home.path()).env_remove("LD_LIBRARY_PATH");
        let output = bash.output().unwrap();
        self.printed = String::from_utf8_lossy(&output.stdout).into_owned();
        let failure = || format!("{}\n{script}\n{}", output.status, self.printed);
        output.status.success().then_some(()).ok_or_else(failure)
    }

    /// What the last script wrote to standard output and standard error.
    pub fn printed(&self) -> &str {
        &self.printed
    }
}
