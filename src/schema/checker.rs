//! A schema prepared for validating values.

use std::sync::Arc;

use jsonschema::{Keyword, PatternOptions, PatternSyntax, Registry, RegistryBuilder, ValidationError, Validator};

use super::keywords::{self, Standing};
use super::metered::{self, Metered, Node, Prices};
use super::resolver::{self, DEFAULT_BASE};
use super::{Document, Idioms, Pattern, Patterns, adapt, expansion, pattern, violations};
use crate::json::Json;
use crate::problem::{Code, Loc, Problem, Problems, shorten};
use crate::{limits, work};

/// A validator's memory for each byte of its schema. Real schemas average 23, and dense ones take more.
const MEMORY_PER_SCHEMA_BYTE: usize = 40;

pub struct Checker {
    validator: Validator<Metered>,
    prices: Prices,
    /// The keys of every `patternProperties`. The crate matches them itself, outside the budget.
    name_patterns: Vec<Arc<Pattern>>,
    memory: usize,
}

impl Checker {
    pub fn build(document: &Document<'_>, assert_formats: bool) -> Result<Self, Vec<Problem>> {
        // The crate builds outside the budget.
        work::needs_worker();
        document.check(Idioms::Accepted)?;
        let mut prices = Prices { look: expansion::check(document)?, ..Prices::default() };
        let mut patterns = Patterns::default();
        let mut name_patterns = indexmap::IndexMap::new();
        let mut problems = Problems::default();
        let mut largest_copy = 0;
        keywords::walk(document.root, &document.trail, document.draft, &mut |schema, trail, standing| {
            for (source, trail) in pattern::sources(schema, trail) {
                match patterns.compile(source) {
                    Ok(pattern) if schema.get("patternProperties").is_some_and(|names| names.get(source).is_some()) => {
                        name_patterns.insert(source, pattern);
                    }
                    Err(fault) if standing == Standing::Schema || fault.is_limit() => problems.push(fault.at(&trail)),
                    _ => {}
                }
            }
            // An error holds a copy of these.
            let copied = schema.get("not").into_iter().chain(schema.list("required"));
            largest_copy = copied.map(Json::size).fold(largest_copy, usize::max);
        });
        problems.into_result()?;
        prices.error += 4 * largest_copy as u64;

        let memory = document.root.size() * MEMORY_PER_SCHEMA_BYTE + 2 * patterns.memory();
        let schema = adapt::for_validator(adapt::with_standard_idioms(document.root, document.draft)).to_serde();
        let engine = PatternOptions::fancy_regex().syntax(PatternSyntax::Engine).size_limit(limits::PATTERN_MEMORY);
        // Reached through a reference, the copy is not checked against the meta-schema again,
        // which its translated patterns would fail.
        let registry = Registry::new()
            .draft(document.draft)
            .add(DEFAULT_BASE, &schema)
            .and_then(RegistryBuilder::prepare)
            .map_err(|error| vec![build_problem(document, &error.into())])?;
        let validator = jsonschema::options_for::<Metered>()
            .offline()
            .with_registry(&registry)
            .with_base_uri("urn:fillplan:entry")
            .with_draft(document.draft)
            .should_validate_formats(assert_formats)
            .with_pattern_options(engine)
            .with_keyword("pattern", move |_, source, _| {
                let pattern = source.as_str().and_then(|source| patterns.get_or_compile(source));
                let pattern =
                    pattern.ok_or_else(|| ValidationError::schema("a pattern is not a regular expression"))?;
                Ok(Box::new(PatternKeyword(pattern)))
            })
            .build(&serde_json::json!({ "$ref": DEFAULT_BASE }))
            .map_err(|error| vec![build_problem(document, &error)])?;
        Ok(Self { validator, prices, name_patterns: name_patterns.into_values().collect(), memory })
    }

    pub fn accepts(&self, value: &Json<'_>) -> bool {
        if !self.name_patterns.is_empty() {
            self.pay_for_names(value);
        }
        metered::is_valid(&self.validator, value, self.prices)
    }

    /// Why a value is not accepted.
    pub fn violations(&self, value: &Json<'_>) -> Vec<Problem> {
        violations::list(&self.validator, value, self.prices, &Loc::from("output"))
    }

    pub fn memory(&self) -> usize {
        self.memory
    }

    fn pay_for_names(&self, value: &Json<'_>) {
        work::spend(1);
        for name in value.as_object().into_iter().flat_map(|object| object.names()) {
            self.name_patterns.iter().for_each(|pattern| pattern.pay_for(name));
        }
        value.children().for_each(|child| self.pay_for_names(child));
    }
}

fn build_problem(document: &Document<'_>, error: &ValidationError<'_>) -> Problem {
    use jsonschema::ReferencingError::Unretrievable;
    use jsonschema::error::ValidationErrorKind::Referencing;
    let (code, msg) = match error.kind() {
        Referencing(Unretrievable { uri, .. }) => return resolver::external(uri, &document.trail),
        Referencing(cause) => (Code::UnresolvableRef, format!("A $ref or $id cannot be resolved: {cause}")),
        _ => (
            Code::InvalidKeyword,
            format!("Not valid JSON Schema at \"{}\": {}", error.instance_path(), error.masked()),
        ),
    };
    Problem::new(&document.trail, code, msg)
}

/// `pattern` with ECMA-262 semantics and a price.
struct PatternKeyword(Arc<Pattern>);

impl<'i> Keyword<'i, Metered> for PatternKeyword {
    fn validate(&self, instance: Node<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(instance) {
            return Ok(());
        }
        Err(ValidationError::custom(shorten(self.0.source().to_owned(), limits::MESSAGE_CHARS)))
    }

    fn is_valid(&self, instance: Node<'i>) -> bool {
        work::spend(1);
        instance.0.as_str().is_none_or(|text| self.0.is_match(text))
    }
}
