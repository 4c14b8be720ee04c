//! A schema as the validator crate gets it: only what applies to values, with every reference already
//! resolved. Each target becomes a numbered definition, so the crate has no `$id` or scope to interpret.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use jsonschema::Draft;
use serde_json::{Map, Value, json};

use super::assertions::{EXACT_OPTIONS, NUMERIC};
use super::keywords::{self, Holds, Role, keyword};
use super::metered::Prices;
use super::pattern::{Pattern, Patterns, engine_syntax};
use super::resolver::{Resolver, Scope};
use super::{Document, ref_hides_siblings};
use crate::base::json::{Json, is_plain_number};
use crate::base::path::Trail;
use crate::base::problem::{Problem, Problems};
use crate::base::work;

/// Steps to copy a subschema and to build its validator, which is mostly a price on memory.
const SUBSCHEMA_STEPS: u64 = 200;

/// Steps for each pair of branches that lead to references and apply to one value. The crate lists such pairs, to learn
/// which results it should remember.
const PAIR_STEPS: u64 = 2;

pub struct Linked {
    /// The definitions of each draft in use, with the URI that references name them by.
    pub documents: Vec<(String, Value)>,
    /// A reference to the root.
    pub entry: Value,
    pub patterns: Patterns,
    /// The keys of every `patternProperties`.
    pub name_patterns: Vec<Arc<Pattern>>,
    pub prices: Prices,
}

pub fn link<'a>(
    document: &Document<'a>,
    resolver: &Resolver<'a>,
    shared: &mut Patterns,
) -> Result<Linked, Vec<Problem>> {
    let mut linker = Linker {
        resolver,
        numbers: HashMap::default(),
        pending: Vec::new(),
        references: 0,
        patterns: Patterns::default(),
        shared,
        name_patterns: IndexMap::new(),
        prices: Prices::default(),
        problems: Problems::default(),
    };
    let entry = json!({"$ref": linker.uri_of(document.root, &document.trail, &Rc::default())});
    let mut by_draft = IndexMap::<_, Map<_, _>>::new();
    while let Some((number, schema, site)) = linker.pending.pop() {
        let copy = linker.copy(schema, &site);
        by_draft.entry(site.draft).or_default().insert(number.to_string(), copy);
    }
    let Linker { patterns, name_patterns, prices, problems, .. } = linker;
    problems.into_result()?;
    let documents = by_draft.into_iter().map(|(draft, definitions)| {
        let members = [("$schema", meta_schema_uri(draft).into()), ("definitions", Value::Object(definitions))];
        (document_uri(draft), Value::from_iter(members))
    });
    let name_patterns = name_patterns.into_values().collect();
    Ok(Linked { documents: documents.collect(), entry, patterns, name_patterns, prices })
}

fn document_uri(draft: Draft) -> String {
    format!("urn:fillplan:{draft:?}")
}

fn meta_schema_uri(draft: Draft) -> &'static str {
    match draft {
        Draft::Draft4 => "http://json-schema.org/draft-04/schema#",
        Draft::Draft6 => "http://json-schema.org/draft-06/schema#",
        Draft::Draft7 => "http://json-schema.org/draft-07/schema#",
        Draft::Draft201909 => "https://json-schema.org/draft/2019-09/schema",
        _ => "https://json-schema.org/draft/2020-12/schema",
    }
}

#[derive(Clone)]
struct Site<'a> {
    trail: Trail<'a>,
    draft: Draft,
    scope: Rc<Scope<'a>>,
    /// The length of the path from its definition.
    path_bytes: usize,
}

impl<'a> Site<'a> {
    fn name(&self, name: &'a str) -> Self {
        Self { trail: self.trail.name(name), path_bytes: self.path_bytes + 1 + name.len(), ..self.clone() }
    }
}

struct Linker<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// A target has one definition for each scope, since its dynamic references may differ.
    numbers: HashMap<(usize, Rc<Scope<'a>>), usize>,
    pending: Vec<(usize, &'a Json<'a>, Site<'a>)>,
    /// How many have been written.
    references: usize,
    patterns: Patterns,
    /// Those of the other tools of a list too.
    shared: &'r mut Patterns,
    name_patterns: IndexMap<&'a str, Arc<Pattern>>,
    prices: Prices,
    problems: Problems,
}

impl<'a> Linker<'_, 'a> {
    fn uri_of(&mut self, target: &'a Json<'a>, trail: &Trail<'a>, scope: &Rc<Scope<'a>>) -> String {
        let (draft, scope) = (self.resolver.draft_of(target), self.resolver.enter(target, scope));
        self.references += 1;
        let next = self.numbers.len();
        let number = *self.numbers.entry((target.address(), scope.clone())).or_insert(next);
        if number == next {
            self.pending.push((number, target, Site { trail: trail.clone(), draft, scope, path_bytes: 0 }));
        }
        format!("{}#/definitions/{number}", document_uri(draft))
    }

    fn child(&mut self, schema: &'a Json<'a>, site: &Site<'a>) -> Value {
        if self.resolver.begins_resource(schema) {
            json!({"$ref": self.uri_of(schema, &site.trail, &site.scope)})
        } else {
            self.copy(schema, site)
        }
    }

    /// One of several subschemas of the keyword `name`. `referring` counts those so far that hold a reference.
    fn sibling(&mut self, name: &str, schema: &'a Json<'a>, site: &Site<'a>, referring: &mut u64) -> Value {
        let references = self.references;
        let copy = self.child(schema, site);
        if self.references > references
            && !matches!(name, "properties" | "prefixItems" | "items" | "$defs" | "definitions")
        {
            work::charge(PAIR_STEPS * *referring);
            *referring += 1;
        }
        copy
    }

    fn copy(&mut self, schema: &'a Json<'a>, site: &Site<'a>) -> Value {
        work::charge(SUBSCHEMA_STEPS + site.path_bytes as u64 / 2);
        self.prices.allow_for_path(site.path_bytes);
        let Json::Object(object) = schema else { return data(schema) };
        let hides_siblings = ref_hides_siblings(site.draft) && object.has("$ref");
        let (mut copy, mut references, mut more) = (Map::new(), Vec::new(), Vec::new());
        for (name, value) in object.iter().filter(|(name, _)| !hides_siblings || *name == "$ref") {
            work::charge(4);
            let keywords::Keyword { holds, role, .. } = keyword(name);
            let Some(spelled) = spelling(schema, name, site.draft) else { continue };
            if matches!(role, Role::Annotation | Role::Extension | Role::Unknown) || name.ends_with("Anchor") {
                continue;
            }
            if let Some(problem) = keywords::malformed(name, value, &site.trail) {
                self.problems.push(problem);
            } else if let (Holds::Reference, Some(reference)) = (holds, value.as_str()) {
                match self.resolver.resolve_in(&site.scope, schema, name, reference, &site.trail) {
                    Ok(target) => references.push(self.uri_of(target, &site.trail, &site.scope)),
                    Err(problem) => self.problems.push(problem),
                }
            } else if matches!(name, "const" | "enum") && !has_only_plain_numbers(value) {
                let options = if name == "const" { format!("[{value}]") } else { value.to_string() };
                more.push(json!({EXACT_OPTIONS: options}));
            } else {
                self.prices.allow_for(name, value, site.draft);
                work::charge(table_steps(schema, name, value));
                copy.insert(spelled.to_owned(), self.value(name, value, &site.name(name)));
            }
        }
        copy.extend(references.pop().map(|uri| ("$ref".to_owned(), uri.into())));
        more.extend(references.into_iter().map(|uri| json!({"$ref": uri})));
        if !more.is_empty()
            && let Value::Array(all) = copy.entry("allOf").or_insert(json!([]))
        {
            all.append(&mut more);
        }
        Value::Object(copy)
    }

    fn value(&mut self, name: &str, value: &'a Json<'a>, site: &Site<'a>) -> Value {
        let (holds, mut referring) = (keyword(name).holds, 0);
        match value {
            Json::Array(items) if holds.is_schemas() => (items.iter().enumerate())
                .map(|(index, item)| {
                    self.sibling(name, item, &Site { trail: site.trail.index(index), ..site.clone() }, &mut referring)
                })
                .collect(),
            _ if holds.is_schemas() => self.child(value, site),
            Json::Object(named) if holds.is_named_schemas() => {
                let mut copies = Map::new();
                for (member, child) in named.iter() {
                    let mut site = site.name(member);
                    let mut key = member.to_owned();
                    if name == "patternProperties" {
                        let pattern = self.pattern(member, &site);
                        self.name_patterns.extend(pattern.map(|pattern| (member, pattern)));
                        // The crate matches these itself. Of two spellings of one pattern, both must apply.
                        key = engine_syntax(member);
                        if copies.contains_key(&key) {
                            key.push_str(&format!("(?#{})", copies.len()));
                        }
                        site.path_bytes += key.len();
                    }
                    copies.insert(key, self.sibling(name, child, &site, &mut referring));
                }
                Value::Object(copies)
            }
            Json::String(source) if name == "pattern" => {
                self.pattern(source, site);
                data(value)
            }
            Json::Number(digits) if NUMERIC.contains(&name) => digits.as_ref().into(),
            _ => data(value),
        }
    }

    fn pattern(&mut self, source: &str, site: &Site<'a>) -> Option<Arc<Pattern>> {
        self.patterns.adopt(source, self.shared).map_err(|fault| self.problems.push(fault.at(&site.trail))).ok()
    }
}

/// Steps for the tables that the crate builds for a keyword, which grow with a product of two counts.
fn table_steps(schema: &Json<'_>, name: &str, value: &Json<'_>) -> u64 {
    let count = |value: Option<&Json<'_>>| value.map_or(0, |value| value.children().count() as u64);
    match name {
        // For each value of a tag, it lists the branches that have this value or no tag.
        "anyOf" | "oneOf" => {
            let tags = |branch: &Json<'_>| {
                let properties = branch.get("properties").into_iter().flat_map(Json::children);
                let options =
                    properties.map(|property| u64::from(property.get("const").is_some()) + count(property.get("enum")));
                options.max().unwrap_or(0).max(u64::from(branch.get("$ref").or(branch.get("allOf")).is_some()))
            };
            let tagged = value.children().filter(|branch| tags(branch) > 0).count() as u64;
            let untagged = count(Some(value)) - tagged;
            tagged * tagged + 2 * untagged * value.children().map(tags).sum::<u64>()
        }
        "patternProperties" => 4 * count(Some(value)) * count(schema.get("properties")),
        _ => 0,
    }
}

fn has_only_plain_numbers(value: &Json<'_>) -> bool {
    value.as_number().is_none_or(is_plain_number) && value.children().all(has_only_plain_numbers)
}

fn data(value: &Json<'_>) -> Value {
    work::charge(2 * value.size() as u64);
    value.to_serde()
}

/// The name under which the crate gets a keyword of this schema. None if it has no effect in the draft.
fn spelling<'k>(schema: &Json<'_>, name: &'k str, draft: Draft) -> Option<&'k str> {
    let is_old_tuple = || draft == Draft::Draft202012 && schema.get("items").and_then(Json::as_array).is_some();
    match name {
        "items" if is_old_tuple() => Some("prefixItems"),
        "additionalItems" if is_old_tuple() => Some("items"),
        "contentEncoding" | "contentMediaType" if draft == Draft::Draft6 => Some(name),
        "contentSchema" => None,
        _ => draft.is_known_keyword(name).then_some(name),
    }
}
