//! Numbers of things, in messages.

/// A number and a regular English noun that agrees with it: `1 file`, `0 temporaries`.
pub fn counted(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None => format!("{number} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_noun_agrees() {
        let texts = [(1, "file"), (0, "file"), (2, "array"), (3, "temporary"), (1, "temporary")];
        assert_eq!(
            texts.map(|(number, noun)| super::counted(number, noun)),
            ["1 file", "0 files", "2 arrays", "3 temporaries", "1 temporary"]
        );
    }
}
