//! Numbers as ORC writes them.

/// A literal. An `L` at its end makes it 64 bits wide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Literal {
    /// In decimal or octal.
    Whole(i64),
    /// In hexadecimal.
    Pattern(u64),
    Float(f64),
    Double(f64),
}

impl Literal {
    pub fn parse(word: &str) -> Option<Literal> {
        let (number, long) = word.strip_suffix(['L', 'l']).map_or((word, false), |n| (n, true));
        let digits = number.strip_prefix(['-', '+']).unwrap_or(number);
        let whole = |digits: &str, radix| {
            let magnitude = u64::from_str_radix(digits, radix).ok()?;
            Some(if number.starts_with('-') { magnitude.wrapping_neg() } else { magnitude })
        };
        if let Some(hex) = digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
            return whole(hex, 16).map(Literal::Pattern);
        }
        if digits.bytes().all(|byte| byte.is_ascii_digit()) {
            let radix = if digits.starts_with('0') { 8 } else { 10 };
            return whole(digits, radix).map(|bits| Literal::Whole(bits as i64));
        }
        number.parse().ok().map(if long { Literal::Double } else { Literal::Float })
    }

    /// What an instruction sees, whatever the type of its lanes.
    pub fn bits(self) -> u64 {
        match self {
            Literal::Whole(value) => value as u64,
            Literal::Pattern(bits) => bits,
            Literal::Float(value) => (value as f32).to_bits() as i32 as u64,
            Literal::Double(value) => value.to_bits(),
        }
    }

    /// What an oscillator sees in a constant of `size` bytes: the number as written, or the
    /// float or double that has the bits written in hexadecimal.
    pub fn radians(self, size: usize) -> f64 {
        match self {
            Literal::Whole(value) => value as f64,
            Literal::Pattern(bits) if size == 8 && bits >> 32 != 0 => f64::from_bits(bits),
            Literal::Pattern(bits) => f32::from_bits(bits as u32).into(),
            Literal::Float(value) if size < 8 => (value as f32).into(),
            Literal::Float(value) | Literal::Double(value) => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Literal;

    #[test]
    fn reads_each_form() {
        let bits = |word| Literal::parse(word).map(Literal::bits);
        assert_eq!(bits("010"), Some(8));
        assert_eq!(bits("-1"), Some(u64::MAX));
        assert_eq!(bits("0xFFffffff00000000L"), Some(0xffff_ffff_0000_0000));
        assert_eq!(bits("1.5"), Some(0x3fc0_0000));
        assert_eq!(bits("1.5L"), Some(0x3ff8_0000_0000_0000));
        for word in ["", "-", "L", "0x", "08", "1.5f", "info", "18446744073709551616"] {
            assert_eq!(bits(word), None, "{word}");
        }
    }
}
