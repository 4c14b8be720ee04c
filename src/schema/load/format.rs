//! The formats that tell the variants of a union apart.

use std::sync::LazyLock;

use jsonschema::Validator;

use super::metered::{self, Metered, Prices};
use crate::base::json::Json;
use crate::base::work;

const NAMES: [&str; 10] = ["date", "date-time", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];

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
