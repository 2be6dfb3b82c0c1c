//! Numbers on the command line.

use kikori::{Scalar, Type};
use std::ffi::OsString;

/// A number of this type, if the text is one.
pub fn parse(text: &str, ty: Type) -> Option<Scalar> {
    let text = text.trim_start().replace('_', "").to_lowercase();
    let whole = match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) => {
            i128::from_str_radix(&format!("{sign}{digits}"), 16).ok()
        }
        _ => text.parse().ok(),
    };
    let (least, greatest) = ty.limits();
    match ty {
        Type::Bool => text.parse::<bool>().ok().map(Scalar::from),
        Type::F32 => text.parse::<f32>().ok().or(whole.map(|it| it as f32)).map(Scalar::from),
        Type::F64 => text.parse::<f64>().ok().or(whole.map(|it| it as f64)).map(Scalar::from),
        _ => {
            let scientific = text
                .parse::<f64>()
                .ok()
                .filter(|it| it.fract() == 0.0 && it.abs() < 2_f64.powi(53));
            let whole = whole.or(scientific.map(|it| it as i128));
            whole.filter(|it| (least..=greatest).contains(it)).map(|it| Scalar::from_i128(ty, it))
        }
    }
}

/// What [`parse`] takes at a type, in words.
pub fn described(ty: Type) -> String {
    match ty.limits() {
        (least, greatest) if ty.is_integer() => {
            format!("a whole number from {least} to {greatest}")
        }
        _ if ty.is_float() => "a number".into(),
        _ => "True or False".into(),
    }
}

/// Keeps a negative number from being taken for an option, by a space that [`parse`] ignores.
pub fn shield(word: OsString) -> OsString {
    match word.to_str().filter(|text| text.starts_with('-') && parse(text, Type::F64).is_some()) {
        Some(number) => format!(" {number}").into(),
        None => word,
    }
}
