//! The formats that tell the variants of a union apart.

use std::sync::LazyLock;

use jsonschema::Validator;

use super::metered::{self, Metered, Prices};
use crate::base::json::Json;
use crate::base::work;

const NAMES: [&str; 10] = ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];

/// A date-time and a time whose zone may be left out, by the names that Ajv gave them. The packages write them for a type
/// that takes both, since a format that demands a zone makes a model invent one.
pub const LOCAL_DATE_TIME: &str = "iso-date-time";
pub const LOCAL_TIME: &str = "iso-time";

/// Whether the text is in the format `with_zone`, or would be if it had a zone.
pub fn is_with_optional_zone(with_zone: &str, text: &str) -> bool {
    let Some(format) = Format::named(with_zone) else { return true };
    format.accepts(&text.into()) || format.accepts(&Json::String(format!("{text}Z").into()))
}

/// Most addresses are plain enough to pass at a glance. The full check takes as long as the rest of a usual schema.
pub fn is_email(text: &str) -> bool {
    const LONGEST_PART: usize = 63;
    let is_plain = |part: &str, mark: u8| {
        let is_word = |word: &[u8]| !word.is_empty() && word.iter().all(u8::is_ascii_alphanumeric);
        part.len() <= LONGEST_PART && part.as_bytes().split(|byte| *byte == b'.' || *byte == mark).all(is_word)
    };
    text.split_once('@').is_some_and(|(name, host)| is_plain(name, b'_') && is_plain(host, b'-'))
        || Format::named("email").is_none_or(|format| format.accepts(&text.into()))
}

#[derive(Clone, Copy)]
pub struct Format(&'static Validator<Metered>);

impl Format {
    pub fn named(name: &str) -> Option<Self> {
        static VALIDATORS: LazyLock<[Option<Validator<Metered>>; NAMES.len()]> = LazyLock::new(|| {
            let options = jsonschema::options_for::<Metered>().offline().should_validate_formats(true);
            NAMES.map(|name| options.build(&serde_json::json!({ "format": name })).ok())
        });
        VALIDATORS[NAMES.iter().position(|known| *known == name)?].as_ref().map(Self)
    }

    pub fn accepts(self, value: &Json<'_>) -> bool {
        work::scan(2 * value.as_str().map_or(0, str::len));
        metered::is_valid(self.0, value, &Prices::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_check_of_an_address_agrees_with_the_full_one() {
        let (full, mut random) = (Format::named("email").unwrap(), fastrand::Rng::with_seed(7));
        let parts = ["a", "Zb", "7", "xn", ".", "-", "_", "@", "@", " ", &"c".repeat(30)];
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..8)).map(|_| random.choice(parts).unwrap()).collect();
            assert_eq!(is_email(&text), full.accepts(&text.as_str().into()), "{text}");
        }
    }
}
