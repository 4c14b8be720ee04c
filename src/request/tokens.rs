//! A guess at the tokens of a text, without the model's tokenizer.

use crate::base::work;

/// Generous: three letters to a token, and one for each digit or mark.
pub fn at_most(text: &str) -> usize {
    work::charge(text.len() as u64 / 8);
    let thirds_of_token = |byte: u8| match byte {
        b'a'..=b'z' | b' ' => 1,
        b'A'..=b'Z' | 0x80.. => 2,
        _ => 3,
    };
    text.bytes().map(thirds_of_token).sum::<usize>() / 3
}
