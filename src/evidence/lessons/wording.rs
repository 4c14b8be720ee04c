//! The words and the form of a text, as keys. Lessons hold nothing else of it.

use std::borrow::Cow;

use crate::base::json::Json;
use crate::base::lessons::Key;
use crate::base::{limits, work};

/// Symbols of a form. What comes later does not count.
const FORM_SYMBOLS: usize = 12;

pub fn text_of<'v>(value: &'v Json<'v>) -> Cow<'v, str> {
    let text = match value {
        Json::String(text) => text.trim(),
        // 12.50 and 12.5 must be one value, whichever language the result has passed through.
        Json::Number(digits) if digits.contains(['e', 'E']) => {
            return digits.parse().map_or(Cow::from(&**digits), |number: f64| number.to_string().into());
        }
        Json::Number(digits) if digits.contains('.') => digits.trim_end_matches('0').trim_end_matches('.'),
        Json::Number(digits) => digits,
        Json::Bool(true) => "true",
        Json::Bool(false) => "false",
        _ => "",
    };
    text[..text.floor_char_boundary(limits::lessons::VALUE_BYTES)].into()
}

pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

pub fn key_of_word(word: &str) -> Key {
    work::charge(1 + word.len() as u64 / 8);
    match word.is_ascii() {
        true => word.chars().map(|c| c.to_ascii_lowercase()).fold(Key::default().with(2), Key::with_char),
        false => word.chars().flat_map(char::to_lowercase).fold(Key::default().with(2), Key::with_char),
    }
}

/// "Oak Lane 12-14" has the form `a 9-9`.
pub fn form(text: &str) -> Key {
    let (mut key, mut symbols, mut last, mut is_spaced) = (Key::default().with(3), 0, ' ', false);
    for c in text.chars() {
        let symbol = if c.is_alphabetic() {
            'a'
        } else if c.is_numeric() {
            '9'
        } else {
            c
        };
        if symbol.is_whitespace() {
            is_spaced = true;
            continue;
        }
        if symbol != last && symbols < FORM_SYMBOLS {
            key = if is_spaced { key.with_char(' ') } else { key }.with_char(symbol);
            symbols += 1;
        }
        (last, is_spaced) = (symbol, false);
    }
    key
}

/// 0, 1, 2 for 2 and 3, 3 for 4 to 7, and so on.
pub fn magnitude(count: usize) -> u64 {
    (usize::BITS - count.leading_zeros()).into()
}
