//! The values of literal tokens.

use crate::{error::Error, tree::Literal};
use num_bigint::BigInt;

/// The names of the codes from 0 up, as escapes.
const CONTROL_NAMES: [&str; 33] = [
    "NUL", "SOH", "STX", "ETX", "EOT", "ENQ", "ACK", "BEL", "BS", "HT", "LF", "VT", "FF", "CR",
    "SO", "SI", "DLE", "DC1", "DC2", "DC3", "DC4", "NAK", "SYN", "ETB", "CAN", "EM", "SUB", "ESC",
    "FS", "GS", "RS", "US", "SP",
];

pub(crate) fn integer(text: &str) -> BigInt {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (&*text, 10),
    };
    BigInt::parse_bytes(digits.as_bytes(), radix).expect("the lexer matched digits")
}

pub(crate) fn fraction(text: &str) -> Literal {
    let text = text.replace('_', "");
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((&text, "0"));
    let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let saturated = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let exponent = i64::from(exponent.parse().unwrap_or(saturated)) - decimals.len() as i64;
    Literal::Fraction { digits: integer(&[whole, decimals].concat()), exponent }
}

pub(crate) fn character(text: &str) -> Result<u32, Error> {
    match codes(text)?[..] {
        [code] if !text.contains("\\&") => Ok(code),
        _ => Err(Error::CharacterLiteral),
    }
}

pub(crate) fn string(text: &str) -> Result<String, Error> {
    codes(text)?.into_iter().map(|code| char::from_u32(code).ok_or(Error::Surrogate)).collect()
}

/// The code points between the quotes of a literal.
fn codes(quoted: &str) -> Result<Vec<u32>, Error> {
    let mut codes = Vec::new();
    let mut rest = quoted[1..quoted.len() - 1].chars();
    while let Some(c) = rest.next() {
        if c == '\\' {
            let (code, after) = escape(rest.as_str()).ok_or(Error::Escape)?;
            codes.extend(code);
            rest = after.chars();
        } else if c.is_control() {
            return Err(Error::Character(c));
        } else {
            codes.push(c.into());
        }
    }
    Ok(codes)
}

/// The code, if any, that the text after a backslash stands for, and the text after that.
fn escape(text: &str) -> Option<(Option<u32>, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let (code, rest) = match first.as_bytes()[0] {
        b'&' => return Some((None, rest)),
        b' ' | b'\t' | b'\r' | b'\n' => return Some((None, rest.trim_start().strip_prefix('\\')?)),
        quoted @ (b'\\' | b'"' | b'\'') => (quoted.into(), rest),
        b'^' => match rest.as_bytes().first()? {
            letter @ b'@'..=b'_' => (u32::from(letter - b'@'), &rest[1..]),
            _ => return None,
        },
        b'x' | b'X' => number(rest, 16)?,
        b'o' | b'O' => number(rest, 8)?,
        b'0'..=b'9' => number(text, 10)?,
        b'a'..=b'z' => (7 + "abtnvfr".find(first)? as u32, rest),
        _ => (0..)
            .zip(CONTROL_NAMES)
            .chain([(127, "DEL")])
            .find_map(|(code, name)| Some((code, text.strip_prefix(name)?)))?,
    };
    Some((Some(code), rest))
}

fn number(text: &str, radix: u32) -> Option<(u32, &str)> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()));
    let code = u32::from_str_radix(digits, radix).ok()?;
    (code <= char::MAX.into()).then_some((code, rest))
}
