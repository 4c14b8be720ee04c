//! Whether a document is a JSON Schema at all.

use std::sync::OnceLock;

use jsonschema::{Draft, Validator};
use referencing::meta;

use super::assertions::Assertion;
use super::keywords;
use super::metered::{self, Metered, Prices};
use super::{Document, check_pattern, dialect, violations};
use crate::base::path::{Path, Step};
use crate::base::problem::{Code, Problem, Problems};

/// Whether a list in `items` and a boolean exclusive bound pass in a draft that does not have them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Idioms {
    Accepted,
    Refused,
}

fn validator(draft: Draft) -> &'static Validator<Metered> {
    static BUILT: [OnceLock<Validator<Metered>>; 5] = [const { OnceLock::new() }; 5];
    let (slot, schema) = match draft {
        Draft::Draft4 => (0, &meta::DRAFT4),
        Draft::Draft6 => (1, &meta::DRAFT6),
        Draft::Draft7 => (2, &meta::DRAFT7),
        Draft::Draft201909 => (3, &meta::DRAFT201909),
        _ => (4, &meta::DRAFT202012),
    };
    BUILT[slot].get_or_init(|| {
        let options = jsonschema::options_for::<Metered>().offline().should_validate_formats(false);
        Assertion::for_numbers(options).build(schema).expect("the built-in meta-schemas are valid")
    })
}

impl Document<'_> {
    /// Checks the schema against its draft's meta-schema, and the syntax of its patterns.
    pub fn check(&self, idioms: Idioms) -> Result<(), Vec<Problem>> {
        if !keywords::is_schema(self.root) {
            let hint = if self.root.as_str().is_some() { " Send it as JSON, not inside a string." } else { "" };
            let msg = format!("A schema is a JSON object, and this is {}.{hint}", self.root.described());
            return Err(vec![Problem::new(&self.trail, Code::NotASchema, msg)]);
        }
        let mut problems = Problems::default();
        let validator = validator(self.draft);
        if !metered::is_valid(validator, self.root, &Prices::default()) {
            let respelled = (idioms == Idioms::Accepted).then(|| dialect::with_standard_idioms(self.root, self.draft));
            let schema = respelled.as_ref().unwrap_or(self.root);
            if !metered::is_valid(validator, schema, &Prices::default()) {
                let found = violations::list(validator, schema, &Prices::default(), &Path::default());
                problems.extend(found.into_iter().map(|problem| self.as_keyword_problem(problem)));
            }
        }
        keywords::walk(self.root, &self.trail, self.draft, &mut |schema, trail| {
            if !problems.is_full() {
                for (source, trail) in super::pattern::sources(schema, trail) {
                    problems.extend(check_pattern(source).err().map(|fault| fault.at(&trail)));
                }
            }
        });
        problems.into_result()
    }

    fn as_keyword_problem(&self, violation: Problem) -> Problem {
        let mut loc = Path::from(&self.trail);
        let mut sent = Some(self.root);
        for mut step in violation.loc.0 {
            // A respelled tuple is reported under the name that the user wrote.
            if step == Step::Name("prefixItems".into())
                && sent.is_some_and(|schema| schema.get("prefixItems").is_none())
            {
                step = Step::Name("items".into());
            }
            sent = sent.and_then(|value| match &step {
                Step::Name(name) => value.get(name),
                Step::Index(index) => value.as_array()?.get(*index),
            });
            loc.0.push(step);
        }
        match violation.code {
            Code::TooManyProblems => Problem { loc, ..violation },
            _ => Problem::new(loc, Code::InvalidKeyword, format!("Not valid JSON Schema. {}", violation.msg)),
        }
    }
}
