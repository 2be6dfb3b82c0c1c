//! The README and the pages in `docs` are tests. Each page runs from top to bottom in a folder of
//! its own, and the words after a block's opening fence say what is done with it:
//!
//! | Words | The block |
//! |---|---|
//! | `sh` | runs in bash, and must succeed |
//! | `text` | is part of what the last command printed |
//! | `LANGUAGE as NAME` | is saved as that file, which a later command must name |
//! | `LANGUAGE from PATH` | is part of that file of the repository, which another test builds |
//! | `python` | runs in the tests of the Python package |
//!
//! Any but the last may end in `$ COMMAND`, which runs too but is not shown to the reader. A block
//! with other words fails.
#![cfg(unix)]

mod page;
mod rust;
mod shell;

use crate::kikori;
use page::{Block, Page};
use rayon::prelude::*;
use shell::Shell;
use std::{fs, path::Path};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const PYTHON_TESTS: &str = "bindings/python/tests/test_with_others.py";

/// From the first block that has one of these, a page needs what `.ci/jobs/manual` installs.
const WITH_PEERS: [&str; 2] = ["bindings/c/install", "gst-launch-1.0"];

fn needs_peers(block: &Block) -> bool {
    WITH_PEERS.iter().any(|it| block.text.contains(it))
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// Whether each paragraph of `part` is a run of whole lines in `whole`, however they are indented.
fn is_part_of(part: &str, whole: &str) -> bool {
    let whole = Vec::from_iter(whole.lines().map(str::trim));
    let part = Vec::from_iter(part.lines().map(str::trim));
    let mut paragraphs = part.split(|line| line.is_empty()).filter(|it| !it.is_empty());
    paragraphs.all(|paragraph| whole.windows(paragraph.len()).any(|it| it == paragraph))
}

/// Does what the words of the blocks say, up to the first block at which to `stop`.
fn follow(page: &Page, stop: fn(&Block) -> bool) -> Result<(), String> {
    let mut shell = Shell::new();
    for (index, block) in page.blocks.iter().enumerate().take_while(|(_, it)| !stop(it)) {
        let placed = |why| format!("{}:{}: {why}", page.path, block.line);
        let require = |holds: bool, why: &str| holds.then_some(()).ok_or(placed(why.to_owned()));
        let words = Vec::from_iter(block.words.split_whitespace());
        if let [_, "as", name] = words[..] {
            shell.save(name, &block.text);
        }
        for script in block.scripts() {
            shell.run(script).map_err(placed)?;
        }
        match words[..] {
            ["sh"] => {}
            ["text"] => {
                let printed = shell.printed();
                require(is_part_of(&block.text, printed), &format!("the output is:\n{printed}"))?;
            }
            [_, "as", name] => {
                let mut later = page.blocks[index..].iter().flat_map(Block::scripts);
                require(later.any(|it| it.contains(name)), "no command uses this file")?;
            }
            [_, "from", path] => {
                require(is_part_of(&block.text, &read(path)), "the file does not have this")?;
            }
            ["python"] => {
                let is_run = read(PYTHON_TESTS).contains(&format!("{:?}", page.path));
                require(is_run, &format!("{PYTHON_TESTS} does not run this page"))?;
            }
            _ => require(false, &format!("nothing runs this block; see {}", file!()))?,
        }
    }
    Ok(())
}

fn follow_all(pages: Vec<Page>, stop: fn(&Block) -> bool) {
    let failures: Vec<_> = pages.par_iter().filter_map(|it| follow(it, stop).err()).collect();
    assert!(!pages.is_empty() && failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn the_pages_do_what_they_say() {
    follow_all(Page::all(), needs_peers);
}

#[test]
#[ignore = "needs CMake, pkg-config, gdb, Chez Scheme and GStreamer"]
fn the_pages_that_need_peers_do_what_they_say() {
    let mut pages = Page::all();
    pages.retain(|page| page.blocks.iter().any(needs_peers));
    follow_all(pages, |_| false);
}

#[test]
fn a_block_that_is_wrong_or_never_run_fails() {
    let cases = [
        ("```sh\nfalse | cat\ntrue\n```", "exit status: 1"),
        ("```text $ echo 810\n81\n```", "the output is"),
        ("```haskell as Idle.hs\nidle = 0\n```", "no command uses"),
        ("```haskell from examples/Audio.hs\nidle = 0\n```", "does not have"),
        ("```python\nidle = 0\n```", "does not run"),
        ("```haskell\nidle = 0\n```", "nothing runs"),
        ("    idle = 0", "nothing runs"),
    ];
    for (text, cause) in cases {
        let failure = follow(&Page::parse("new.md", text), |_| false).unwrap_err();
        assert!(failure.starts_with("new.md:1: ") && failure.contains(cause), "{failure}");
    }
}

#[test]
fn links_lead_to_files_and_headings() {
    for page in Page::all() {
        for link in page.links.iter().filter(|it| !it.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let own = Path::new(ROOT).join(&page.path);
            let target = if file.is_empty() { own } else { own.with_file_name(file) };
            let anchors = || Page::parse(file, &fs::read_to_string(&target).unwrap()).anchors;
            let leads =
                target.exists() && (anchor.is_empty() || anchors().contains(&anchor.into()));
            assert!(leads, "{}: there is no {link}", page.path);
        }
    }
}

#[test]
fn the_pipelines_print_what_ghc_prints() {
    let root = Path::new(ROOT);
    for (program, level) in ["examples/Check", "tests/pipelines/Main", "bench/practice/Check"]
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
