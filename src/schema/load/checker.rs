//! A schema prepared for validating values.

use std::sync::Arc;

use jsonschema::{PatternOptions, PatternSyntax, Registry, RegistryBuilder, ValidationError, Validator};

use super::assertions::Assertion;
use super::format::{LOCAL_DATE_TIME, LOCAL_TIME, is_email, is_with_optional_zone};
use super::linked::{self, Linked};
use super::metered::{self, Metered, Prices};
use super::{Document, Draft, Format, Idioms, Patterns, Resolver, check_pattern, expansion, violations};
use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem};
use crate::base::{limits, work};

/// A validator's memory for each step that its linking took.
const MEMORY_PER_STEP: usize = 6;

/// Whether `format` is asserted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Formats {
    #[default]
    Asserted,
    Ignored,
}

impl From<bool> for Formats {
    fn from(asserted: bool) -> Self {
        if asserted { Self::Asserted } else { Self::Ignored }
    }
}

pub struct Checker {
    validator: Validator<Metered>,
    prices: Prices,
    patterns: Arc<Patterns>,
    formats: Formats,
    memory: usize,
}

impl Checker {
    pub fn build<'a>(
        document: &Document<'a>,
        resolver: &Resolver<'a>,
        formats: Formats,
        shared: &mut Patterns,
    ) -> Result<Self, Vec<Problem>> {
        // Linking pays for the crate's build, which then cannot be stopped.
        work::needs_worker();
        document.check(Idioms::Accepted)?;
        let look = expansion::check(document, resolver)?;
        let spent = work::spent();
        let Linked { documents, entry, patterns, name_patterns, prices } = linked::link(document, resolver, shared)?;

        let linking = ((work::spent() - spent) as usize).min(16 * document.root.size());
        let (memory, patterns) = (linking * MEMORY_PER_STEP + 2 * patterns.memory(), Arc::new(patterns));

        let invalid = |error: &ValidationError<'_>| {
            vec![Problem::new(
                &document.trail,
                Code::InvalidKeyword,
                format!("Not valid JSON Schema: {}", error.masked()),
            )]
        };
        // Reached through a reference, the copy is not checked against the meta-schema again,
        // which its translated patterns would fail.
        let registry = Registry::new()
            .extend(documents)
            .and_then(RegistryBuilder::prepare)
            .map_err(|error| invalid(&error.into()))?;
        let engine = PatternOptions::fancy_regex()
            .syntax(PatternSyntax::Engine)
            .size_limit(limits::PATTERN_MEMORY)
            .dfa_size_limit(limits::NAME_PATTERN_CACHE);
        let compiled = patterns.clone();
        let options = jsonschema::options_for::<Metered>()
            .offline()
            .with_registry(&registry)
            .with_draft(document.draft)
            .should_validate_formats(formats == Formats::Asserted)
            .with_pattern_options(engine)
            .with_format("regex", is_regex)
            .with_format("email", is_email)
            .with_format(LOCAL_DATE_TIME, |text: &str| is_with_optional_zone("date-time", text))
            .with_format(LOCAL_TIME, |text: &str| is_with_optional_zone("time", text))
            .with_keyword("pattern", move |schema, source, _| {
                let pattern = source.as_str().and_then(|source| compiled.get(source));
                let pattern =
                    pattern.ok_or_else(|| ValidationError::schema("a pattern is not a regular expression"))?;
                let format = schema.get("format").and_then(|format| format.as_str()).map(str::to_owned);
                Ok(Box::new(Assertion::Pattern(pattern.clone(), format)))
            });
        let options = Assertion::for_numbers(options);
        // Schemas that name an old draft use these two all the same.
        let newer = if document.draft < Draft::Draft201909 { vec!["uuid", "duration"] } else { Vec::new() };
        let options = newer
            .into_iter()
            .filter_map(|name| Some((name, Format::named(name)?)))
            .fold(options, |options, (name, format)| {
                options.with_format(name, move |text: &str| format.accepts(&text.into()))
            });
        let validator = options.build(&entry).map_err(|error| invalid(&error))?;
        Ok(Self { validator, prices: prices.with(look, name_patterns), patterns, formats, memory })
    }

    pub fn accepts(&self, value: &Json<'_>) -> bool {
        metered::is_valid(&self.validator, value, &self.prices)
    }

    /// Why a value is not accepted.
    pub fn violations(&self, value: &Json<'_>) -> Vec<Problem> {
        violations::list(&self.validator, value, &self.prices, &Path::from("output"))
    }

    /// Every pattern that can apply to a value.
    pub fn patterns(&self) -> &Patterns {
        &self.patterns
    }

    pub fn formats(&self) -> Formats {
        self.formats
    }

    pub fn memory(&self) -> usize {
        self.memory
    }
}

fn is_regex(text: &str) -> bool {
    match check_pattern(text) {
        Err(fault) if fault.is_limit() => work::give_up(),
        checked => checked.is_ok(),
    }
}
