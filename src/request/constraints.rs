//! What a shape asks of a value beyond its type, as keywords and in words.

use super::form::Rewrites;
use crate::base::json::{Json, is_written_as_integer};
use crate::schema::load::{LOCAL_DATE_TIME, LOCAL_TIME};
use crate::schema::plan::{Counts, Kind, Scalar, Shape};

pub struct Constraint<'p> {
    pub keyword: &'static str,
    pub value: Json<'p>,
}

pub fn of<'p>(shape: &'p Shape<'p>) -> Vec<Constraint<'p>> {
    let counts = |counts: &'p Counts, [least, most]: [&'static str; 2]| {
        let bounds = [(least, counts.least.as_deref().filter(|least| *least != "0")), (most, counts.most.as_deref())];
        bounds.into_iter().filter_map(|(keyword, count)| Some((keyword, Json::Number(count?.into()))))
    };
    let keywords: Vec<_> = match (&shape.kind, shape.as_scalar()) {
        (_, Some(Scalar::Number { range, .. })) => range.keywords().collect(),
        (_, Some(Scalar::Extracted(text) | Scalar::Generated { text, .. })) => {
            let named = [("format", text.format), ("pattern", text.pattern)];
            let named = named.into_iter().filter_map(|(keyword, text)| Some((keyword, text?.into())));
            named.chain(counts(&text.length, ["minLength", "maxLength"])).collect()
        }
        (Kind::Array(array), _) => counts(&array.count, ["minItems", "maxItems"])
            .chain((array.unique == Some(true)).then_some(("uniqueItems", Json::Bool(true))))
            .collect(),
        _ => Vec::new(),
    };
    keywords.into_iter().map(|(keyword, value)| Constraint { keyword, value }).collect()
}

/// A scalar or a choice as a JSON Schema of its own, null aside. None for any other shape.
pub fn scalar_schema<'p>(shape: &'p Shape<'p>) -> Option<Json<'p>> {
    let options = match &shape.kind {
        Kind::Values(values) => {
            values.options.iter().map(|option| option.value.clone()).filter(|value| !value.is_null()).collect()
        }
        Kind::Scalar(scalar) if let Scalar::Score { levels, .. } = &**scalar => {
            levels.iter().map(Json::integer).collect()
        }
        Kind::Scalar(_) => {
            let constraints = of(shape).into_iter().map(|Constraint { keyword, value }| (keyword, value));
            return Some(Json::object([("type", shape.types().name()?.into())].into_iter().chain(constraints)));
        }
        _ => return None,
    };
    Some(Json::object([("enum", Json::Array(options))]))
}

impl Constraint<'_> {
    pub fn can_be_sent(&self, rewrites: &Rewrites) -> bool {
        let subset = rewrites.subset;
        let is_small = |digits: &str| digits.parse().is_ok_and(|count: usize| count <= subset.largest_count);
        match (self.keyword, &self.value) {
            ("format", Json::String(format)) => subset.formats.contains(&&**format),
            (keyword, _) if !subset.keywords.contains(&keyword) => false,
            // A server meets these by having the model go on, whatever the source has.
            ("minLength" | "minItems", _) if rewrites.has_source => false,
            (_, Json::String(pattern)) => is_plain(pattern),
            ("minLength" | "minItems", Json::Number(digits)) => is_small(digits),
            // Providers read numbers into 64 bits.
            (_, Json::Number(digits)) if is_written_as_integer(digits) => digits.parse::<i64>().is_ok(),
            (_, value) => value.as_number().and_then(|digits| digits.parse().ok()).is_some_and(f64::is_finite),
        }
    }

    pub fn in_words(&self) -> String {
        let value = &self.value;
        match self.keyword {
            "format" if value.as_str() == Some("date") => "as YYYY-MM-DD".to_owned(),
            "format" if value.as_str() == Some("date-time") => "as YYYY-MM-DDThh:mm:ssZ".to_owned(),
            "format" if value.as_str() == Some(LOCAL_DATE_TIME) => {
                "as YYYY-MM-DDThh:mm:ss, with a zone only if one is given".to_owned()
            }
            "format" if value.as_str() == Some(LOCAL_TIME) => {
                "as hh:mm:ss, with a zone only if one is given".to_owned()
            }
            "format" => format!("in the format {value}"),
            "pattern" => format!("matching the pattern {value}"),
            "minLength" => format!("at least {value} characters"),
            "maxLength" => format!("at most {value} characters"),
            "minItems" => format!("at least {value} items"),
            "maxItems" => format!("at most {value} items"),
            "uniqueItems" => "no item twice".to_owned(),
            "minimum" => format!("at least {value}"),
            "maximum" => format!("at most {value}"),
            "exclusiveMinimum" => format!("more than {value}"),
            "exclusiveMaximum" => format!("less than {value}"),
            _ => format!("a multiple of {value}"),
        }
    }
}

/// Whether a provider's engine takes the pattern and reads it as JSON Schema does: it is anchored as a whole, and has
/// no lookaround, flag, backreference, word boundary, Unicode class or long repetition.
fn is_plain(pattern: &str) -> bool {
    let Some(inside) = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$')) else { return false };
    let (mut characters, mut depth, mut in_class) = (inside.chars(), 0usize, false);
    while let Some(c) = characters.next() {
        let rest = characters.as_str();
        match c {
            '\\' if characters.next().is_some_and(|c| "dDwWsSnrt".contains(c) || r"\.+*?()|[]{}^$-/".contains(c)) => {}
            '\\' => return false,
            '[' if in_class || rest.starts_with(']') || rest.starts_with("^]") => return false,
            '[' | ']' => in_class = c == '[',
            _ if in_class => {}
            '(' if rest.starts_with('?') && !rest.starts_with("?:") => return false,
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '|' if depth == 0 => return false,
            '^' | '$' => return false,
            '{' => {
                let Some((counts, _)) = rest.split_once('}') else { return false };
                if !counts
                    .strip_suffix(',')
                    .unwrap_or(counts)
                    .split(',')
                    .all(|count| count.len() <= 2 && count.parse::<u8>().is_ok())
                {
                    return false;
                }
            }
            _ => {}
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_pattern_is_sent() {
        for plain in [r"^INV-\d{4,}$", r"^(?:a|b)[$^(?=]+\.$", "^$"] {
            assert!(is_plain(plain), "{plain}");
        }
        for other in
            ["a+", "^a|b$", r"^a\$", "^(?=a)b$", r"^(a)\1$", r"^\p{L}$", r"^a\b$", "^a{1,500}$", "^[[:alpha:]]$"]
        {
            assert!(!is_plain(other), "{other}");
        }
    }
}
