//! Strings, numbers and listed values.

use foldhash::HashSet;

use super::conjunction::Conjunction;
use super::{Lowered, Lowering, unsatisfiable};
use crate::base::json::Json;
use crate::schema::compile::extensions::{self, Generation};
use crate::schema::load::Types;
use crate::schema::load::{check_pattern, keywords};
use crate::schema::plan::{Choice, Kind, Scalar, Shape, Text, Values};
use crate::schema::plan::{Counts, Integers, Range};

const CONTAINER_RULES: &str = "properties required additionalProperties patternProperties propertyNames items \
    prefixItems minItems maxItems uniqueItems";

fn length(conjunction: &Conjunction<'_>) -> Counts {
    let mut length = Counts::default();
    conjunction.atoms.iter().for_each(|atom| length.narrow(atom.get("minLength"), atom.get("maxLength")));
    length
}

impl<'a> Lowering<'_, 'a> {
    /// The values that `enum` and `const` list and the other keywords allow, if any list them.
    pub(super) fn listed_values(&mut self, conjunction: &Conjunction<'a>) -> Lowered<Option<Shape<'a>>> {
        let constants = conjunction.all("const").map(|(value, _)| std::slice::from_ref(value));
        let lists: Vec<_> = constants.chain(conjunction.all("enum").filter_map(|(list, _)| list.as_array())).collect();
        let Some((first, others)) = lists.split_first() else { return Ok(None) };
        // A listed container is copied, where a string is only borrowed.
        let price = |value: &Json<'_>| 1 + value.size() / if value.is_container() { 2 } else { 16 };
        self.charge(lists.iter().copied().flatten().map(price).sum(), &conjunction.trail)?;
        let others: Vec<HashSet<_>> = others.iter().map(|list| list.iter().collect()).collect();
        let (length, range) = (length(conjunction).range(), self.range(conjunction));
        let mut seen = HashSet::default();
        let mut options = Vec::new();
        for value in *first {
            self.charge(conjunction.atoms.len() / 8, &conjunction.trail)?;
            let mut allowed = conjunction.types.overlaps(Types::of(value))
                && others.iter().all(|list| list.contains(value))
                && value.as_number().is_none_or(|number| range.contains(number))
                && value.as_str().is_none_or(|text| length.contains(&text.chars().count()));
            for (pattern, trail) in conjunction.all("pattern") {
                if let (true, Some(pattern), Some(text)) = (allowed, pattern.as_str(), value.as_str()) {
                    allowed = self.matches(pattern, text, trail)?;
                }
            }
            if allowed && seen.insert(value) {
                options.push(Choice { value: value.clone(), description: None });
            }
        }
        if options.is_empty() {
            return Err(unsatisfiable(&conjunction.trail, "its other keywords rule out every listed value"));
        }
        let has_containers = options.iter().any(|option| option.value.is_container());
        let unchecked = ["format"]
            .into_iter()
            .chain(CONTAINER_RULES.split(' ').filter(|_| has_containers))
            .find_map(|keyword| Some((keyword, conjunction.first(keyword)?)));
        if let Some((keyword, (value, trail))) = unchecked {
            self.not_enforced(
                value,
                &trail.name(keyword),
                &format!("The plan does not test the listed values against \"{keyword}\"."),
            );
        }
        Ok(Some(Kind::Values(Values { options, declared: conjunction.types }).into()))
    }

    pub(super) fn string(
        &mut self,
        conjunction: &Conjunction<'a>,
        generation: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let text = Text {
            length: length(conjunction),
            pattern: self.kept_one(conjunction, "pattern"),
            format: self.kept_one(conjunction, "format"),
        };
        if text.length.is_empty() {
            return Err(unsatisfiable(&conjunction.trail.name("maxLength"), "maxLength is below minLength"));
        }
        // The meta-schema check has not seen a pattern that only a `$ref` makes part of the schema.
        if let Some((pattern, trail)) =
            conjunction.first("pattern").filter(|(pattern, _)| self.inspected.insert(pattern.address()))
        {
            self.errors.extend(
                pattern
                    .as_str()
                    .and_then(|source| check_pattern(source).err())
                    .map(|fault| fault.at(&trail.name("pattern"))),
            );
        }
        Ok(match generation {
            Some(generation) if text.format.is_none() => {
                Scalar::Generated { text, max_tokens: generation.max_tokens }.into()
            }
            _ => Scalar::Extracted(text).into(),
        })
    }

    /// A field has room for one pattern and one format.
    fn kept_one(&mut self, conjunction: &Conjunction<'a>, keyword: &'static str) -> Option<&'a str> {
        let (first, _) = conjunction.first(keyword)?;
        for (other, trail) in conjunction.all(keyword).filter(|(other, _)| *other != first) {
            self.not_enforced(
                other,
                &trail.name(keyword),
                &format!("The plan keeps one {keyword} for a field, and leaves this one out."),
            );
        }
        first.as_str()
    }

    pub(super) fn number(&mut self, conjunction: &Conjunction<'a>, types: Types) -> Lowered<Shape<'a>> {
        let range = self.range(conjunction);
        let integers = if types == Types::INTEGER { range.integers() } else { Integers::Many };
        Ok(match integers {
            Integers::Many if !range.is_empty() => Scalar::Number { types, range, as_text: false }.into(),
            Integers::Few(levels) if levels.len() == 1 => {
                let options = vec![Choice { value: Json::integer(&levels[0]), description: None }];
                Kind::Values(Values { options, declared: types }).into()
            }
            Integers::Few(levels) if !levels.is_empty() => {
                let labels = conjunction.first(keywords::LEVELS).and_then(|(written, trail)| {
                    let labels = extensions::level_labels(&levels, written, trail);
                    labels.map_err(|misuse| self.warn(written.address(), keywords::LEVELS, || misuse)).ok()
                });
                Scalar::Score { levels, labels, range }.into()
            }
            _ => return Err(unsatisfiable(&conjunction.trail, "its bounds leave no number")),
        })
    }

    fn range(&mut self, conjunction: &Conjunction<'a>) -> Range<'a> {
        let mut range = Range::default();
        for atom in &conjunction.atoms {
            let usable = |keyword: &str| {
                atom.get(keyword).filter(|value| keywords::malformed(keyword, value, &atom.trail).is_none())
            };
            if !range.narrow(usable) {
                self.not_enforced(
                    atom.schema,
                    &atom.trail.name("multipleOf"),
                    "The plan keeps one multipleOf for a field, and leaves this one out.",
                );
            }
        }
        range
    }
}
