//! Which of a user's words may go into C. ORC takes any word as a name.

use super::Error;

const KEYWORDS: &str = "alignas alignof and asm auto bool break case catch char class const \
    constexpr continue default delete do double else enum explicit export extern false float for \
    friend goto if inline int long namespace new not nullptr operator or private protected public \
    register restrict return short signed sizeof static struct switch template this throw true try \
    typedef typename typeof union unsigned using virtual void volatile while xor";

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_numeric())
        && text.chars().all(|letter| letter == '_' || letter.is_alphanumeric())
}

/// Whether C and C++ both take this as a name.
pub(crate) fn is_identifier(text: &str) -> bool {
    is_word(text) && !KEYWORDS.split(' ').any(|keyword| keyword == text)
}

pub(super) fn function(text: &str) -> Result<&str, Error> {
    let error = || Error::Name { text: text.to_owned(), what: "the name of a function" };
    is_identifier(text).then_some(text).ok_or_else(error)
}

pub(super) fn c_type(text: &str) -> Result<&str, Error> {
    let error = || Error::Name { text: text.to_owned(), what: "a type" };
    text.split(' ').all(is_word).then_some(text).ok_or_else(error)
}
