//! The programs that `tools/get-orc-corpus` downloads.

use crate::call::Call;
use crate::emulator::{Reference, assert_all_pass};
use fastrand::Rng;
use std::path::{Path, PathBuf};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
#[ignore = "needs liborc 0.4.42 and the corpus"]
fn each_function_matches_the_emulator() {
    let folder = std::env::var("KIKORI_ORC_CORPUS").expect("KIKORI_ORC_CORPUS is the corpus");
    let mut outcomes = Vec::new();
    for path in files(Path::new(&folder)) {
        let text = std::fs::read_to_string(&path).unwrap();
        let (functions, references) = (crate::parse(&text), Reference::parse(&text));
        assert_eq!(functions.len(), references.len(), "{}", path.display());
        for (function, reference) in functions.iter().zip(&references) {
            let mut rng = Rng::with_seed(2);
            let sizes = [(0, 1), (1, 2), (7, 3), (64, 1), (129, 2), (1920, 1)];
            let calls = sizes.map(|(n, m)| Call::random(function, n, m, &mut rng));
            outcomes.push(reference.check(function, &calls));
        }
    }
    assert!(outcomes.len() > 1300, "the corpus has only {} functions", outcomes.len());
    assert_all_pass(outcomes.into_iter());
}
