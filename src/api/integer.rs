//! A long integer in binary, for a language whose own conversion takes quadratic time.

use bigdecimal::num_bigint::{BigInt, BigUint, Sign};

use super::{Error, on_any_thread};
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::{limits, work};

/// Up to this many digits, the schoolbook method is the quickest.
const SHORT: usize = 2_000;

/// An integer's two's complement, least significant byte first. `digits` may start with a minus.
pub fn integer_bytes(digits: &str) -> Result<Vec<u8>, Error> {
    let (sign, digits) = digits.strip_prefix('-').map_or((Sign::Plus, digits), |digits| (Sign::Minus, digits));
    let convert = || {
        if digits.len() > limits::INTEGER_DIGITS {
            let msg = format!("An integer is limited to {} digits.", limits::INTEGER_DIGITS);
            return Err(Refusal::one(ErrorKind::LimitExceeded, "output", Code::NumberTooLarge, msg));
        }
        work::charge(20 * digits.len() as u64);
        let not_digits = || Refusal::invalid_request("output", Code::NotANumber, "This is no integer.");
        let magnitude = digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| by_halves(digits.as_bytes()));
        Ok(BigInt::from_biguint(sign, magnitude.flatten().ok_or_else(not_digits)?).to_signed_bytes_le())
    };
    Ok(on_any_thread(digits.len(), convert)?)
}

fn by_halves(digits: &[u8]) -> Option<BigUint> {
    if digits.len() <= SHORT {
        return BigUint::parse_bytes(digits, 10);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    // A power of ten is a power of five and a shift.
    Some(((by_halves(high)? * BigUint::from(5u8).pow(low.len() as u32)) << low.len()) + by_halves(low)?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_negative_integer_is_its_complement() {
        assert_eq!(super::integer_bytes("-256").unwrap(), [0x00, 0xFF]);
    }
}
