//! A damaged program is refused at a place in its text, or else becomes well-typed Core.

use crate::{Session, cases::accepted};
use proptest::{prelude::*, sample::Index, test_runner::RngSeed};
use std::sync::LazyLock;

/// Each program as its words, symbols and spaces.
static PROGRAMS: LazyLock<Vec<Vec<String>>> = LazyLock::new(|| {
    let pieces = |text: String| {
        let characters: Vec<char> = text.chars().collect();
        let alike = |a: &char, b: &char| {
            a.is_alphanumeric() && b.is_alphanumeric()
                || [a, b].iter().all(|c| "-<>=:".contains(**c))
        };
        characters.chunk_by(alike).map(String::from_iter).collect()
    };
    accepted().map(|(_, text)| pieces(text)).collect()
});

proptest! {
    #![proptest_config(ProptestConfig { cases: 3_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn no_damage_causes_a_panic(program: Index, edits in prop::collection::vec((0..4, any::<Index>(), any::<Index>()), 1..3)) {
        let mut pieces = program.get(&PROGRAMS).clone();
        for (edit, here, there) in edits {
            let (here, there) = (here.index(pieces.len()), there.index(pieces.len()));
            match edit {
                0 => pieces[here].clear(),
                1 => pieces.swap(here, there),
                2 => pieces[here] = pieces[there].clone(),
                _ => pieces.insert(here, format!(" {} ", pieces[there])),
            }
        }
        let mut session = Session::new();
        for error in session.load(&pieces.concat(), &[]).err().unwrap_or_default() {
            prop_assert!(session.sources.place(error.span).is_some(), "{error:?}");
            prop_assert!(error.render(&session.sources).contains("Case.hs:"));
        }
    }
}
