//! The manual's commands run as they are written.

use crate::kikori;
use std::{fs, path::Path};

/// The lines of a page's `sh` blocks that call kikori on the examples, as their arguments.
fn commands(page: &str) -> Vec<String> {
    let blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.split(" #").next());
    let calls = lines.filter_map(|line| {
        line.strip_prefix("kikori ").or(line.strip_prefix("cargo run --release -- "))
    });
    let plain = |call: &&str| {
        call.contains("examples/") && !call.contains(['|', '>', '&']) && !call.contains("--device")
    };
    calls.filter(plain).map(String::from).collect()
}

#[test]
#[cfg(unix)]
fn the_manuals_commands_succeed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut count = 0;
    for page in pages
        .chain([root.join("README.md")])
        .filter(|it| it.extension().is_some_and(|it| it == "md"))
    {
        let folder = tempfile::tempdir().unwrap();
        std::os::unix::fs::symlink(root.join("examples"), folder.path().join("examples")).unwrap();
        for command in commands(&fs::read_to_string(&page).unwrap()) {
            let output =
                kikori().current_dir(&folder).args(command.split_whitespace()).output().unwrap();
            assert!(
                output.status.success(),
                "{}: {command}\n{}",
                page.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            count += 1;
        }
    }
    assert!(count >= 8, "only {count} commands were found");
}

#[test]
fn the_pipelines_print_what_ghc_prints() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (program, level) in ["examples/Check", "tests/pipelines/Main"]
        .into_iter()
        .flat_map(|it| [(it, "-O"), (it, "-O0")])
    {
        let output = kikori()
            .args(["run", level])
            .arg(root.join(program).with_extension("hs"))
            .output()
            .unwrap();
        let expected = fs::read_to_string(root.join(program).with_extension("out")).unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected, "{program} {level}");
    }
}
