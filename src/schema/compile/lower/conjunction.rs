//! Gathers the schemas that one value must satisfy.

use super::{Lowered, Lowering, NoShape, unsatisfiable};
use crate::base::json::Json;
use crate::base::limits;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem};
use crate::schema::load::Types;
use crate::schema::load::keywords::{self, Role, role};
use crate::schema::load::{self, Draft};
use crate::schema::plan::{Annotations, Rest};

/// The formats that show an untyped schema to be about strings.
const STRING_FORMATS: &str = "date date-time time duration email hostname ipv4 ipv6 uri uri-reference url uuid regex";

/// A schema and its place.
pub type PlacedSchema<'a> = (&'a Json<'a>, Trail<'a>);

/// A schema object, read for its own keywords alone.
#[derive(Clone)]
pub struct Atom<'a> {
    pub schema: &'a Json<'a>,
    pub trail: Trail<'a>,
    /// A `$ref` hides its other keywords, as in drafts 4 to 7.
    hidden: bool,
    /// Where its `properties` come in reading order among those of the other atoms.
    pub rank: usize,
}

#[derive(Clone)]
pub struct Union<'a> {
    pub keyword: &'a str,
    pub branches: &'a Json<'a>,
    pub trail: Trail<'a>,
}

#[derive(Clone)]
pub struct Conjunction<'a> {
    pub trail: Trail<'a>,
    pub atoms: Vec<Atom<'a>>,
    /// Those whose branch is yet to be chosen.
    pub unions: Vec<Union<'a>>,
    pub types: Types,
    /// The types that its keywords are about.
    implied: Types,
    ranked: usize,
}

impl<'a> Atom<'a> {
    pub fn get(&self, keyword: &str) -> Option<&'a Json<'a>> {
        if self.shows(keyword) { self.schema.get(keyword) } else { None }
    }

    pub fn keywords(&self) -> impl Iterator<Item = (&'a str, &'a Json<'a>)> {
        self.schema.as_object().into_iter().flat_map(|object| object.iter()).filter(|(keyword, _)| self.shows(keyword))
    }

    fn shows(&self, keyword: &str) -> bool {
        !self.hidden || keyword == "$ref" || matches!(role(keyword), Role::Annotation | Role::Extension)
    }

    pub fn part(&self, keyword: &'a str) -> Option<PlacedSchema<'a>> {
        self.get(keyword).map(|schema| (schema, self.trail.name(keyword)))
    }
}

impl<'a> Conjunction<'a> {
    pub fn new(trail: Trail<'a>) -> Self {
        Self { trail, atoms: Vec::new(), unions: Vec::new(), types: Types::ANY, implied: Types::NONE, ranked: 0 }
    }

    /// Each value of a keyword, outermost first, with the place of the schema that has it.
    pub fn all(&self, keyword: &str) -> impl Iterator<Item = (&'a Json<'a>, &Trail<'a>)> {
        self.atoms.iter().filter_map(move |atom| Some((atom.get(keyword)?, &atom.trail)))
    }

    pub fn first(&self, keyword: &str) -> Option<(&'a Json<'a>, &Trail<'a>)> {
        self.all(keyword).next()
    }

    /// Identifies it for warnings: by its innermost schema, or by its place if it has none.
    pub fn address(&self) -> usize {
        self.atoms.last().map_or_else(|| self.trail.identity(), |atom| atom.schema.address())
    }

    /// The notes of the atoms from `from` on. The outermost wins.
    pub fn annotations(&self, from: usize) -> Annotations<'a> {
        self.atoms[from..].iter().fold(Annotations::default(), |annotations, Atom { schema, .. }| {
            annotations.or(Annotations {
                title: schema.text("title"),
                description: schema.text("description"),
                default: schema.get("default"),
                is_computed: schema.get(keywords::GROUND) == Some(&Json::Bool(false)),
                holds_json: schema.text("contentMediaType") == Some("application/json"),
            })
        })
    }

    /// Whether subschemas that no plan holds, such as `then`, may describe more members or items.
    pub fn has_conditions(&self) -> bool {
        let is_condition = |name: &str| {
            let keyword = keywords::keyword(name);
            keyword.role == Role::Unplanned && (keyword.in_place && name != "not" || name == "contains")
        };
        self.atoms.iter().any(|atom| atom.keywords().any(|(name, _)| is_condition(name)))
    }

    /// How sure the plan is of the members or items that `unevaluated…` speaks of.
    pub fn rest_under_unevaluated(&self) -> Rest {
        if self.has_conditions() || self.first("anyOf").is_some() { Rest::Uncertain } else { Rest::Planned }
    }

    /// What the author meant by leaving `type` out.
    pub fn implied_types(&self) -> Types {
        let containers = self.implied & (Types::OBJECT | Types::ARRAY);
        [containers, self.implied].into_iter().find(|types| *types != Types::NONE).unwrap_or(Types::ANY)
    }
}

pub fn accepts_anything(schema: &Json<'_>) -> bool {
    match schema {
        Json::Object(object) => object.names().all(|keyword| role(keyword) == Role::Annotation),
        _ => schema.as_bool() == Some(true),
    }
}

fn implied_by(keyword: &str, value: &Json<'_>) -> Types {
    match keyword {
        "format" if !STRING_FORMATS.split(' ').any(|format| value.as_str() == Some(format)) => Types::NONE,
        // Generators put this on schemas of every type.
        "additionalProperties" if value.as_bool().is_some() => Types::NONE,
        _ => keywords::keyword(keyword).implies,
    }
}

/// Whether the branches differ only in which properties must be there.
fn only_lists_required(branches: &[Json<'_>]) -> bool {
    let is_about_presence = |branch: &Json<'_>| {
        let is_allowed = |(keyword, value): (&str, &Json<'_>)| match keyword {
            "type" => value.as_str() == Some("object"),
            _ => {
                keyword == "required"
                    || matches!(role(keyword), Role::Annotation)
                    || keyword == "not" && value.get("required").is_some()
            }
        };
        branch.get("required").or(branch.get("not")).is_some()
            && branch.as_object().is_some_and(|object| object.iter().all(is_allowed))
    };
    branches.len() > 1 && branches.iter().all(is_about_presence)
}

impl<'a> Lowering<'_, 'a> {
    /// Adds a schema, and all that its `$ref` and `allOf` bring. `depth` counts those steps.
    pub(super) fn add(
        &mut self,
        into: &mut Conjunction<'a>,
        schema: &'a Json<'a>,
        trail: &Trail<'a>,
        depth: usize,
    ) -> Lowered<()> {
        let Some(object) = schema.as_object() else {
            return if schema.as_bool() == Some(false) { Err(unsatisfiable(trail, "it is false")) } else { Ok(()) };
        };
        self.charge(1 + object.len() + into.atoms.len() / 8, trail)?;
        if depth > limits::REFERENCE_CHAIN {
            return Err(NoShape::TooLarge(Box::new(load::chain_too_long(trail))));
        }
        if into.atoms.iter().any(|atom| std::ptr::eq(atom.schema, schema)) {
            return Ok(());
        }
        let atom =
            Atom { schema, trail: trail.clone(), hidden: self.ref_hides_siblings && object.has("$ref"), rank: 0 };
        if self.inspected.insert(schema.address()) {
            self.inspect(&atom);
        }
        let position = into.atoms.len();
        into.atoms.push(atom.clone());
        for (keyword, value) in atom.keywords() {
            into.implied = into.implied | implied_by(keyword, value);
            let branches = value.as_array().unwrap_or_default();
            match keyword {
                "type" => into.types = into.types & Types::declared(Some(value)),
                "properties" => (into.atoms[position].rank, into.ranked) = (into.ranked, into.ranked + 1),
                "$ref" | "$dynamicRef" | "$recursiveRef" => {
                    match self.resolver.resolve(schema, value.as_str().unwrap_or_default(), &trail.name(keyword)) {
                        Ok(target) => self.add(into, target, trail, depth + 1)?,
                        Err(problem) => self.refuse(value, problem),
                    }
                }
                "allOf" => {
                    for (index, branch) in branches.iter().enumerate() {
                        self.add(into, branch, &trail.name(keyword).index(index), depth + 1)?;
                    }
                }
                "anyOf" | "oneOf" if only_lists_required(branches) => {
                    self.charge(branches.len(), trail)?;
                    into.implied = into.implied | Types::OBJECT;
                    self.not_enforced(
                        value,
                        &trail.name(keyword),
                        "The plan does not say which of these properties must be there.",
                    );
                }
                "anyOf" | "oneOf" => into.unions.push(Union { keyword, branches: value, trail: trail.name(keyword) }),
                // zod-to-json-schema writes `undefined` this way.
                "not" if accepts_anything(value) => {
                    return Err(unsatisfiable(&trail.name(keyword), "\"not\" rules out everything"));
                }
                _ => {}
            }
        }
        if into.types == Types::NONE {
            return Err(unsatisfiable(&trail.name("type"), "its types have nothing in common"));
        }
        Ok(())
    }

    fn refuse(&mut self, value: &Json<'_>, problem: Problem) {
        if self.warned.insert((value.address(), "refused")) {
            self.errors.push(problem);
        }
    }

    /// Reports what is wrong with a schema's own keywords, or left out of the plan.
    fn inspect(&mut self, atom: &Atom<'a>) {
        if atom.get("$ref").is_some() && self.resolver.only_refers_to_itself(atom.schema) {
            self.errors.push(load::circular(&atom.trail));
        }
        for (keyword, value) in atom.schema.as_object().into_iter().flat_map(|object| object.iter()) {
            let ignored = |msg: String| Problem::new(&atom.trail.name(keyword), Code::IgnoredKeyword, msg);
            let is_harmless = match keyword {
                "id" => self.draft == Draft::Draft4,
                // The plan finds the discriminator by itself, and holds no undeclared member.
                "discriminator" | "$vocabulary" => true,
                "unevaluatedProperties" | "unevaluatedItems" => value.as_bool() == Some(true),
                "not" => accepts_anything(value),
                _ => false,
            };
            match role(keyword) {
                _ if is_harmless => {}
                Role::Unknown if self.warnings.is_full() => {}
                Role::Unknown => {
                    let msg = format!("{} It is ignored.", keywords::unknown(keyword));
                    self.warnings.push(Problem::new(&atom.trail.name(keyword), Code::UnknownKeyword, msg));
                }
                _ if !atom.shows(keyword) => {
                    self.warnings
                        .push(ignored(format!("In drafts 4 to 7, \"{keyword}\" beside $ref is ignored. Use allOf.")));
                }
                _ if keyword == "prefixItems" && self.draft != Draft::Draft202012 => {
                    self.warnings.push(ignored(
                        "Before draft 2020-12, prefixItems is ignored. Put the list in items.".to_owned(),
                    ));
                }
                Role::Unplanned => self.not_enforced(
                    value,
                    &atom.trail.name(keyword),
                    &format!("The plan does not enforce \"{keyword}\"."),
                ),
                _ => self.errors.extend(keywords::malformed(keyword, value, &atom.trail)),
            }
        }
    }
}
