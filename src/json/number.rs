//! JSON numbers as exact decimals, and as Python writes them.

use std::borrow::Cow;
use std::cmp::Ordering;

/// A number in one canonical form, `0.digits × 10^magnitude`, so that equal values compare and hash
/// equal. Unlike a big integer it is built in linear time from any text, `1e999999999` included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decimal {
    negative: bool,
    /// Without leading or trailing zeros; empty for zero.
    digits: String,
    magnitude: i64,
}

impl Decimal {
    /// `text` is ASCII digits with an optional `-`, fraction and exponent.
    pub fn new(text: &str) -> Self {
        let unsigned = text.trim_start_matches('-');
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let beyond = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let mut digits = [whole, fraction].concat();
        let leading_zeros = digits.bytes().take_while(|&digit| digit == b'0').count();
        digits.drain(..leading_zeros);
        digits.truncate(digits.trim_end_matches('0').len());
        if digits.is_empty() {
            return Self::default();
        }
        let shift = whole.len() as i64 - leading_zeros as i64;
        let magnitude = exponent.parse().unwrap_or(beyond).saturating_add(shift);
        Self { negative: text.starts_with('-'), digits, magnitude }
    }

    pub fn is_integer(&self) -> bool {
        self.digits.len() as i64 <= self.magnitude
    }

    pub fn is_positive(&self) -> bool {
        self.sign() > 0
    }

    /// About how many digits it takes to write the number without an exponent.
    pub fn width(&self) -> u64 {
        self.magnitude.unsigned_abs().max(self.digits.len() as u64)
    }

    fn sign(&self) -> i8 {
        if self.negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.magnitude, &self.digits).cmp(&(other.magnitude, &other.digits));
        self.sign().cmp(&other.sign()).then(if self.negative { size.reverse() } else { size })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Whether `text` is exactly one JSON number.
pub fn is_number(text: &str) -> bool {
    number_length(text) == Some(text.len())
}

/// The length of the JSON number that `text` starts with.
#[inline]
pub fn number_length(text: &str) -> Option<usize> {
    fn after_digits(bytes: &[u8]) -> Option<&[u8]> {
        let count = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &bytes[count..])
    }
    let unsigned = text.strip_prefix('-').unwrap_or(text).as_bytes();
    let rest = unsigned.strip_prefix(b"0").or_else(|| after_digits(unsigned));
    let rest = match rest {
        Some([b'.', fraction @ ..]) => after_digits(fraction),
        rest => rest,
    };
    let rest = match rest {
        Some([b'e' | b'E', b'+' | b'-', exponent @ ..] | [b'e' | b'E', exponent @ ..]) => after_digits(exponent),
        rest => rest,
    };
    rest.map(|rest| text.len() - rest.len())
}

pub fn is_written_as_integer(number: &str) -> bool {
    !number.bytes().any(|byte| matches!(byte, b'.' | b'e' | b'E'))
}

/// The number as Python's `json.dumps` writes it after `json.loads`: `1e-07`, `100.0`, `1e+16`.
/// Fingerprints hash this spelling. A number too large for a float stays as written.
pub fn python_number(number: &str) -> Cow<'_, str> {
    if is_written_as_integer(number) {
        return if number == "-0" { "0" } else { number }.into();
    }
    let Some(float) = number.parse().ok().filter(|float: &f64| float.is_finite()) else {
        return number.into();
    };
    // Rust's debug form has the same digits and switches to an exponent at the same sizes.
    let shortest = format!("{float:?}");
    match shortest.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}").into(),
        None => shortest.into(),
    }
}
