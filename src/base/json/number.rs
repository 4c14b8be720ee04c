//! JSON numbers as exact decimals, and as Python writes them.

use std::borrow::Cow;
use std::cmp::Ordering;

use bigdecimal::Zero;
use bigdecimal::num_bigint::BigUint;

use crate::base::work;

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
        work::charge(6 + text.len() as u64 / 4);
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

    /// A fraction rounded to the 15 digits that any float holds. An integer stays whole, since it may be an id.
    pub fn at_float_precision(mut self) -> Self {
        let kept = f64::DIGITS as usize;
        if self.is_integer() || self.digits.len() <= kept {
            return self;
        }
        let rounds_up = self.digits.as_bytes()[kept] >= b'5';
        let rounded = self.digits[..kept].parse::<u64>().unwrap_or_default() + u64::from(rounds_up);
        self.digits = rounded.to_string();
        self.magnitude = self.magnitude.saturating_add((self.digits.len() - kept) as i64);
        self.digits.truncate(self.digits.trim_end_matches('0').len());
        self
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

/// Whether the nearest float is neither infinite, as for `1e400`, nor a zero that the number is not, as for `1e-400`.
#[inline]
pub fn is_in_float_range(number: &str) -> bool {
    if number.len() < f64::MAX_10_EXP as usize && !number.bytes().any(|byte| byte | 0x20 == b'e') {
        return true;
    }
    let nearest: f64 = number.parse().unwrap_or(f64::INFINITY);
    nearest.is_finite() && (nearest != 0.0 || Decimal::new(number) == Decimal::default())
}

/// The exact order of two JSON numbers.
#[inline]
pub fn compare_numbers(a: &str, b: &str) -> Ordering {
    work::charge(2 + (a.len() + b.len()) as u64 / 4);
    if a == b {
        return Ordering::Equal;
    }
    if let Some((a, b)) = whole_part(a).zip(whole_part(b)).filter(|(a, b)| a != b) {
        return a.cmp(&b);
    }
    // Rounding keeps order, so only numbers that round to the same float need their digits compared.
    let rounded = a.parse::<f64>().ok().partial_cmp(&b.parse().ok());
    rounded.filter(|order| order.is_ne()).unwrap_or_else(|| Decimal::new(a).cmp(&Decimal::new(b)))
}

/// What stands before the point in a number of usual size that has no sign and no exponent.
#[inline]
fn whole_part(number: &str) -> Option<u64> {
    let (mut bytes, mut whole) = (number.bytes(), 0u64);
    for byte in bytes.by_ref().take_while(|byte| *byte != b'.') {
        let digit = char::from(byte).to_digit(10)?;
        whole = whole.checked_mul(10)?.checked_add(digit.into())?;
    }
    bytes.all(|byte| byte.is_ascii_digit()).then_some(whole)
}

/// Whether `number` is a whole multiple of `step`, exactly.
pub fn is_multiple(number: &str, step: &str) -> bool {
    let (number, step) = (Decimal::new(number), Decimal::new(step));
    let exponent = |decimal: &Decimal| decimal.magnitude.saturating_sub(decimal.digits.len() as i64);
    let zeros = exponent(&number).saturating_sub(exponent(&step));
    if number.digits.is_empty() || step.digits.is_empty() || zeros < 0 {
        return number.digits.is_empty();
    }
    // Zeros add only twos and fives, and the step has fewer than four of either for each digit.
    let zeros = (zeros as usize).min(4 * step.digits.len());
    let length = (number.digits.len() + zeros) as u64;
    let digits = number.digits.bytes().map(|digit| digit - b'0').chain(std::iter::repeat_n(0, zeros));
    if let Ok(step) = step.digits.parse::<u32>() {
        work::charge(length);
        return digits.fold(0, |rest, digit| (10 * rest + u64::from(digit)) % u64::from(step)) == 0;
    }
    let width = length + step.digits.len() as u64;
    work::charge(50 + width + width * width / 500);
    (BigUint::from_radix_be(&digits.collect::<Vec<_>>(), 10).zip(step.digits.parse::<BigUint>().ok()))
        .is_some_and(|(number, step)| (number % step).is_zero())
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

/// Whether it has so few digits that it equals another such number exactly when their floats are equal.
pub fn is_plain_number(number: &str) -> bool {
    let most = f64::DIGITS as usize;
    number.len() <= most && !number.contains(['e', 'E']) || Decimal::new(number).width() <= most as u64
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_ordered_past_the_precision_and_range_of_floats() {
        let ascending = "-1e400 -2 -1e-400 0 1e-400 0.1 0.10000000000000000001 20e-1 9.99 10 10.5 19 0.2e3 \
            18446744073709551615 18446744073709551615.5 18446744073709551616 1e400 2e400";
        let ascending: Vec<_> = ascending.split(' ').collect();
        for (i, a) in ascending.iter().enumerate() {
            for (j, b) in ascending.iter().enumerate() {
                assert_eq!(compare_numbers(a, b), i.cmp(&j), "{a} and {b}");
            }
        }
        for (a, b) in [("1", "1.0"), ("-0", "0e5"), ("120", "1.2E+2")] {
            assert!(compare_numbers(a, b).is_eq() && Decimal::new(a) == Decimal::new(b), "{a} and {b}");
        }
    }

    #[test]
    fn multiples_are_exact() {
        for (number, step) in [("0.3", "0.1"), ("0", "7"), ("-10", "2.5"), ("1", "1e-999"), ("1e999999999", "1024")] {
            assert!(is_multiple(number, step), "{number} of {step}");
        }
        for (number, step) in [("0.35", "0.1"), ("1e999999999", "3"), ("1", "10"), ("24691357802469", "12345678901234")]
        {
            assert!(!is_multiple(number, step), "{number} of {step}");
        }
        assert!(is_multiple("24691357802468", "12345678901234"));
    }

    #[test]
    fn floats_are_spelled_as_python_spells_them() {
        for (written, spelled) in [
            ("1e-7", "1e-07"),
            ("0.00001", "1e-05"),
            ("1e2", "100.0"),
            ("1e16", "1e+16"),
            ("-0", "0"),
            ("1e400", "1e400"),
        ] {
            assert_eq!(python_number(written), spelled);
        }
    }
}
