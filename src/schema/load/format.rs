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
