//! The signs and codes of currencies, which may stand between an amount and its minus.

pub const SIGNS: [char; 10] = ['$', '€', '£', '¥', '₹', '₩', '₽', '₺', '₪', '฿'];

/// In the order of the alphabet.
const CODES: [&str; 32] = [
    "aed", "aud", "brl", "cad", "chf", "cny", "czk", "dkk", "eur", "fr", "gbp", "hkd", "huf", "inr", "jpy", "kr",
    "krw", "mxn", "myr", "nok", "nzd", "pln", "rm", "rmb", "rp", "rs", "rub", "sek", "sgd", "try", "usd", "zar",
];

/// Letters of a code, or of the country before a sign, as in `US$`.
const LONGEST_CODE: usize = 3;

/// In any letter case.
pub fn is_code(word: &str) -> bool {
    let in_lower_case = || word.bytes().map(|letter| letter.to_ascii_lowercase());
    (2..=LONGEST_CODE).contains(&word.len())
        && CODES.binary_search_by(|known| known.bytes().cmp(in_lower_case())).is_ok()
}

/// The currency that a text starts with, such as `$`, `US$`, `EUR` or `Rs.`, and the rest.
pub fn leading(text: &str) -> Option<(&str, &str)> {
    let letters = text.bytes().take(LONGEST_CODE + 1).take_while(u8::is_ascii_alphabetic).count();
    let (code, rest) = text.split_at(letters);
    if let Some(rest) = rest.strip_prefix(SIGNS).filter(|_| letters <= LONGEST_CODE) {
        return Some((&text[..text.len() - rest.len()], rest));
    }
    is_code(code).then(|| (code, rest.strip_prefix('.').unwrap_or(rest)))
}

/// The text before the currency that it ends in, and that currency.
pub fn trailing(text: &str) -> Option<(&str, &str)> {
    let before_sign = text.strip_suffix(SIGNS);
    let stem = before_sign.or(text.strip_suffix('.')).unwrap_or(text);
    let letters = stem.bytes().rev().take(LONGEST_CODE + 1).take_while(u8::is_ascii_alphabetic).count();
    let (rest, code) = stem.split_at(stem.len() - letters);
    match before_sign {
        Some(_) if letters <= LONGEST_CODE => Some((rest, &text[rest.len()..])),
        Some(_) => Some((stem, &text[stem.len()..])),
        None => is_code(code).then_some((rest, code)),
    }
}

/// Whether a text starts with a numeral, or with a currency and then a numeral.
pub fn starts_amount(text: &str) -> bool {
    let numeral = leading(text).map_or(text, |(_, rest)| rest.strip_prefix(' ').unwrap_or(rest));
    numeral.strip_prefix('.').unwrap_or(numeral).starts_with(char::is_numeric)
}
