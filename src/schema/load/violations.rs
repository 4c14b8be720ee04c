//! The validator crate's errors as our problems, each with its path and what was expected.

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::assertions::Assertion;
use super::metered::{self, Metered, Node, Prices};
use crate::base::json::{Json, unescape_pointer_step};
use crate::base::path::{Path, Step};
use crate::base::problem::{Code, Problem, Problems, listed, quoted, shown};
use crate::base::work::{self, Budget};

const OPTIONS_SHOWN: usize = 12;

/// The violations of a value that is known to be invalid, ordered by path. Never empty.
pub fn list(validator: &Validator<Metered>, value: &Json<'_>, prices: &Prices, base: &Path) -> Vec<Problem> {
    let prices = prices.with_dearer_errors(longest_path(value) as u64 / 2);
    let describe = |errors: &mut dyn Iterator<Item = ValidationError<'_>>| {
        let mut report = Report { value, base, problems: Vec::new() };
        errors.for_each(|error| report.add(&error));
        report.problems
    };
    let explain =
        |call: &dyn Fn(Node<'_>) -> Vec<Problem>| work::within(Budget::Optional, || metered::run(value, &prices, call));
    let all = explain(&|instance| describe(&mut validator.iter_errors(instance)));
    let complete = all.is_ok();
    let first = |_| explain(&|instance| describe(&mut validator.validate(instance).err().into_iter()));
    let mut found = all.or_else(first).unwrap_or_default();
    if found.is_empty() {
        let msg = "The value does not satisfy the schema, and finding out where takes more work than allowed.";
        return vec![Problem::new(base.clone(), Code::TooMuchWork, msg)];
    }
    found.sort_by(|a, b| (&a.loc, &a.msg).cmp(&(&b.loc, &b.msg)));
    found.dedup();
    let mut problems = Problems::default();
    problems.extend(found.into_iter().chain((!complete).then(|| Problems::more(base.clone()))));
    problems.into_vec()
}

fn longest_path(value: &Json<'_>) -> usize {
    work::charge(1);
    match value {
        Json::Object(object) => object.iter().map(|(name, child)| 32 + name.len() + longest_path(child)).max(),
        _ => value.children().map(|child| 32 + longest_path(child)).max(),
    }
    .unwrap_or(0)
}

struct Report<'v> {
    value: &'v Json<'v>,
    base: &'v Path,
    problems: Vec<Problem>,
}

impl<'v> Report<'v> {
    fn locate(&self, error: &ValidationError<'_>) -> (Path, &'v Json<'v>) {
        let (mut loc, mut value) = (self.base.clone(), self.value);
        for name in error.instance_path().as_str().split('/').skip(1).map(unescape_pointer_step) {
            let item = value
                .as_array()
                .zip(name.parse().ok())
                .and_then(|(items, index): (_, usize)| Some((index, items.get(index)?)));
            value = item.map(|(_, item)| item).or_else(|| value.get(&name)).unwrap_or(value);
            loc.0.push(item.map_or(Step::Name(name), |(index, _)| Step::Index(index)));
        }
        (loc, value)
    }

    fn add(&mut self, error: &ValidationError<'_>) {
        let (loc, value) = self.locate(error);
        match error.kind() {
            Kind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let msg = format!("The required property {} is missing.", quoted(name));
                self.problems.push(Problem::new(loc.name(name), Code::MissingProperty, msg));
            }
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                for name in unexpected.iter().take(crate::base::limits::PROBLEMS + 1) {
                    work::charge(100 + loc.size() as u64);
                    let msg = format!("The property {} is not allowed. Leave it out.", quoted(name));
                    self.problems.push(Problem::new(loc.clone().name(name), Code::UnexpectedProperty, msg));
                }
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context } => self.add_union(error, context, loc, value),
            kind => {
                let (code, msg) = explain(kind, value);
                self.problems.push(Problem::new(loc, code, msg));
            }
        }
    }

    /// When the value's type or tag singles out one variant, that variant's problems say the most.
    fn add_union(
        &mut self,
        union: &ValidationError<'_>,
        variants: &[Vec<ValidationError<'_>>],
        loc: Path,
        value: &Json<'_>,
    ) {
        let depth = |error: &ValidationError<'_>| error.instance_path().as_str().matches('/').count();
        let wrong_type =
            |error: &ValidationError<'_>| matches!(error.kind(), Kind::Type { .. }) && depth(error) == depth(union);
        let wrong_tag =
            |error: &ValidationError<'_>| constant(error.kind()).is_some() && depth(error) <= depth(union) + 1;
        let of_this_type: Vec<_> = variants.iter().filter(|errors| !errors.iter().any(wrong_type)).collect();
        let tagged: Vec<_> = of_this_type.iter().filter(|errors| !errors.iter().any(wrong_tag)).collect();
        if let ([errors], _) | (_, &[errors]) = (of_this_type.as_slice(), tagged.as_slice()) {
            return errors.iter().for_each(|error| self.add(error));
        }
        let tags: Vec<_> =
            of_this_type.iter().filter_map(|errors| errors.iter().find(|error| wrong_tag(error))).collect();
        let problem = if of_this_type.is_empty() {
            let kinds = variants.iter().flatten().filter(|error| wrong_type(error)).map(|error| error.kind());
            Problem::new(loc, Code::WrongType, expected_types(kinds, value))
        } else if tagged.is_empty() && tags.iter().all(|tag| tag.instance_path() == tags[0].instance_path()) {
            let (loc, value) = self.locate(tags[0]);
            Problem::new(
                loc,
                Code::NotInEnum,
                expected_options(tags.iter().filter_map(|tag| constant(tag.kind())), value),
            )
        } else {
            let reasons = of_this_type
                .iter()
                .take(3)
                .filter_map(|errors| errors.first())
                .map(|error| explain(error.kind(), self.locate(error).1).1);
            let reasons = reasons.collect::<Vec<_>>().join(" Or: ");
            Problem::new(loc, Code::NoMatchingVariant, format!("The value fits none of the allowed forms. {reasons}"))
        };
        self.problems.push(problem);
    }
}

fn constant(kind: &Kind) -> Option<&Value> {
    match kind {
        Kind::Constant { expected_value } => Some(expected_value),
        Kind::Enum { options } => options.as_array().filter(|options| options.len() == 1)?.first(),
        _ => None,
    }
}

fn expected_types<'k>(kinds: impl IntoIterator<Item = &'k Kind>, value: &Json<'_>) -> String {
    let mut names = indexmap::IndexSet::new();
    for kind in kinds {
        match kind {
            Kind::Type { kind: TypeKind::Single(single) } => _ = names.insert(single.to_string()),
            Kind::Type { kind: TypeKind::Multiple(set) } => names.extend(set.iter().map(|single| single.to_string())),
            _ => {}
        }
    }
    format!("Expected {}, got {}.", Vec::from_iter(names).join(" or "), shown(value))
}

fn expected_options<'o>(options: impl IntoIterator<Item = &'o Value>, value: &Json<'_>) -> String {
    let show = |option: &Value| match option {
        Value::String(text) => quoted(text),
        _ => option.to_string(),
    };
    let mut options: Vec<_> = options.into_iter().take(OPTIONS_SHOWN + 1).map(show).collect();
    work::scan(options.iter().map(String::len).sum());
    if let Some(last) = options.get_mut(OPTIONS_SHOWN) {
        *last = "…".to_owned();
    }
    format!("Got {}; expected {}{}.", shown(value), if options.len() > 1 { "one of " } else { "" }, listed(options))
}

fn explain(kind: &Kind, value: &Json<'_>) -> (Code, String) {
    let got = shown(value);
    let range =
        |relation: &str, limit: &Value| (Code::OutOfRange, format!("Expected a number {relation} {limit}, got {got}."));
    let length = |relation: &str, limit: &u64, unit: &str| {
        work::charge(value.as_str().map_or(0, str::len) as u64 / 64);
        let count = value.as_str().map_or_else(|| value.children().count(), |text| text.chars().count());
        (Code::WrongLength, format!("Expected at {relation} {limit} {unit}, got {count}."))
    };
    let contained =
        |amount: String| (Code::WrongLength, format!("Expected {amount} of the items to match \"contains\"."));
    match kind {
        Kind::Type { .. } => (Code::WrongType, expected_types([kind], value)),
        Kind::Constant { expected_value } => (Code::NotInEnum, expected_options([&**expected_value], value)),
        Kind::Enum { options } => (Code::NotInEnum, expected_options(options.as_array().into_iter().flatten(), value)),
        Kind::Minimum { limit } => range("of at least", limit),
        Kind::Maximum { limit } => range("of at most", limit),
        Kind::ExclusiveMinimum { limit } => range("above", limit),
        Kind::ExclusiveMaximum { limit } => range("below", limit),
        Kind::MinLength { limit } => length("least", limit, "characters"),
        Kind::MaxLength { limit } => length("most", limit, "characters"),
        Kind::MinItems { limit } => length("least", limit, "items"),
        Kind::MaxItems { limit } => length("most", limit, "items"),
        Kind::AdditionalItems { limit } => length("most", &(*limit as u64), "items"),
        Kind::MinProperties { limit } => length("least", limit, "properties"),
        Kind::MaxProperties { limit } => length("most", limit, "properties"),
        Kind::Contains => contained("at least one".to_owned()),
        Kind::MinContains { limit } => contained(format!("at least {limit}")),
        Kind::MaxContains { limit } => contained(format!("at most {limit}")),
        Kind::UnevaluatedItems { .. } => {
            (Code::WrongLength, "The array has items that the schema does not allow.".to_owned())
        }
        Kind::UniqueItems => (Code::DuplicateItems, "The items must all differ. Remove the repeats.".to_owned()),
        Kind::Custom { keyword, message } => (Assertion::code(keyword), message.clone()),
        Kind::Pattern { pattern } => (
            Code::PatternMismatch,
            format!("Got {got}; expected a string that matches the pattern {}", pattern.replace(char::is_control, " ")),
        ),
        Kind::Format { format }
        | Kind::ContentEncoding { content_encoding: format }
        | Kind::ContentMediaType { content_media_type: format } => {
            let example = match format.as_str() {
                "date" => " (YYYY-MM-DD)",
                "date-time" => " (YYYY-MM-DDThh:mm:ssZ)",
                "time" => " (hh:mm:ssZ)",
                _ => "",
            };
            (Code::WrongFormat, format!("Expected a valid {format}{example}, got {got}."))
        }
        Kind::Required { property } => {
            (Code::MissingProperty, format!("The property {} is missing.", shown(&Json::from_serde(property))))
        }
        Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => (
            Code::UnexpectedProperty,
            format!("Not allowed: {}.", listed(unexpected.iter().take(3).map(|name| quoted(name)))),
        ),
        Kind::PropertyNames { error } => {
            let (_, rule) = explain(error.kind(), &Json::from_serde(error.instance()));
            (Code::InvalidPropertyName, format!("A property name is not allowed. {rule}"))
        }
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => (Code::NoMatchingVariant, "No variant fits.".to_owned()),
        Kind::OneOfMultipleValid { .. } => (
            Code::SeveralMatchingVariants,
            "The value fits several of the allowed forms, and must fit exactly one.".to_owned(),
        ),
        _ => (Code::NotAllowed, format!("The schema does not allow {got} here.")),
    }
}
