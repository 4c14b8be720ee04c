//! The strict profile: which schemas it refuses, and where. What passes is lowered like any other.

mod leaf;
mod view;

use foldhash::HashSet;

use super::extensions::Generation;
use crate::base::json::{Json, is_written_as_integer};
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, Problems, quoted};
use crate::base::{limits, work};
use crate::schema::load::Types;
use crate::schema::load::keywords::{self, Role, role};
use crate::schema::load::{Document, Resolver};
use view::View;

pub fn refusals<'a>(document: &Document<'a>, resolver: &Resolver<'a>) -> Vec<Problem> {
    let mut gate = Gate {
        resolver,
        followed: Vec::new(),
        depth: 0,
        passed: HashSet::default(),
        problems: Problems::default(),
        found: 0,
    };
    let types = gate.node(document.root, &document.trail, None);
    if gate.found == 0 && types != Some(Types::OBJECT) {
        let msg = "The strict profile needs an object at the root. Wrap the value in one.";
        gate.report(Problem::new(&document.trail.name("type"), Code::UnsupportedType, msg));
    }
    gate.problems.into_vec()
}

struct Gate<'r, 'a> {
    resolver: &'r Resolver<'a>,
    /// The references that lead to the current place: as written, and their targets.
    followed: Vec<(&'a str, usize)>,
    depth: usize,
    /// Schemas that need no second look, which keeps references that multiply cheap.
    passed: HashSet<(usize, bool)>,
    problems: Problems,
    found: usize,
}

/// A refusal that ends the look at one schema. Its siblings are still looked at.
type Admitted<T> = Result<T, Problem>;

impl<'a> Gate<'_, 'a> {
    fn report(&mut self, problem: Problem) {
        self.found += 1;
        self.problems.push(problem);
    }

    /// Returns the schema's type, if it got as far as that.
    fn node(&mut self, schema: &'a Json<'a>, trail: &Trail<'a>, inherited: Option<&Generation<'a>>) -> Option<Types> {
        work::charge(8);
        let key = (schema.address(), inherited.is_some());
        let may_repeat = !self.followed.is_empty();
        if self.problems.is_full() || may_repeat && self.passed.contains(&key) {
            return None;
        }
        let (found, followed) = (self.found, self.followed.len());
        self.depth += 1;
        let types = self.check(schema, trail, inherited).map_err(|problem| self.report(problem)).ok().flatten();
        self.depth -= 1;
        self.followed.truncate(followed);
        if may_repeat && self.found == found {
            self.passed.insert(key);
        }
        types
    }

    fn check(
        &mut self,
        schema: &'a Json<'a>,
        trail: &Trail<'a>,
        inherited: Option<&Generation<'a>>,
    ) -> Admitted<Option<Types>> {
        if self.depth > limits::PLAN_DEPTH {
            return Err(crate::schema::plan::too_large(trail, limits::PLAN_DEPTH, "levels"));
        }
        let view = self.view(schema, trail)?;
        let found = self.found;
        let types = self.vocabulary(&view, trail);
        let own = |keyword| view.get(keyword).map(|value| (value, trail));
        let generation = Generation::read(inherited, own(keywords::GENERATE)).and_then(|mut generation| {
            Generation::read_budget(generation.as_mut(), own(keywords::MAX_TOKENS)).map(|()| generation)
        });
        let generation = generation?;
        let Some(types) = types else { return Ok(None) };
        if self.found > found {
            return Ok(None);
        }
        let single = types.without_null();
        if let Some(generation) = generation.as_ref()
            && ![Types::STRING, Types::ARRAY].contains(&single)
        {
            return Err(generation.misplaced());
        }
        if ![Types::OBJECT, Types::ARRAY].contains(&single) {
            return leaf::check(&view, types, trail, generation.as_ref()).map(|()| Some(types));
        }
        if types != single {
            let msg = "The strict profile has no nullable objects or arrays. \
                Take null out: a property that is not in \"required\" can be absent.";
            return Err(Problem::new(&trail.name("type"), Code::UnsupportedType, msg));
        }
        if view.options.is_some() {
            return Err(Problem::new(
                &trail.name("enum"),
                Code::UnsupportedEnum,
                "The strict profile has enums of scalars only. Remove it.",
            ));
        }
        if single == Types::OBJECT {
            self.object(&view, trail);
        } else {
            self.array(&view, trail, generation.as_ref())?;
        }
        Ok(Some(types))
    }

    /// Reports each keyword that the profile does not have, and returns the schema's types.
    fn vocabulary(&mut self, view: &View<'a>, trail: &Trail<'a>) -> Option<Types> {
        let types = view.single_type(trail).map_err(|problem| self.report(problem)).ok();
        for &(keyword, value) in &view.keywords {
            if self.problems.is_full() {
                break;
            }
            let (code, msg) = match role(keyword) {
                Role::Unknown => {
                    (Code::UnknownKeyword, format!("{} Correct or remove it.", keywords::unknown(keyword)))
                }
                Role::Extension
                    if [keywords::GROUND, keywords::KEY, keywords::COMPLETE, keywords::CHECK].contains(&keyword) =>
                {
                    (Code::UnsupportedKeyword, format!("The strict profile does not have \"{keyword}\"."))
                }
                Role::Extended | Role::Unplanned => {
                    (Code::UnsupportedKeyword, format!("The strict profile has no \"{keyword}\". {}", remedy(keyword)))
                }
                Role::Constraint(applies) if types.is_some_and(|types| !types.overlaps(applies)) => (
                    Code::UnsupportedKeyword,
                    format!("\"{keyword}\" does not apply to this type. Remove it, or correct the type."),
                ),
                // Their own checks say more about these.
                _ if matches!(keyword, "type" | "properties") && value.is_container() => continue,
                _ => {
                    keywords::malformed(keyword, value, trail).into_iter().for_each(|problem| self.report(problem));
                    continue;
                }
            };
            self.report(Problem::new(&trail.name(keyword), code, msg));
        }
        types
    }

    fn object(&mut self, view: &View<'a>, trail: &Trail<'a>) {
        let properties = view.get("properties");
        let mut required = HashSet::default();
        for (index, name) in
            view.get("required").into_iter().flat_map(Json::children).filter_map(Json::as_str).enumerate()
        {
            work::charge(8);
            let place = || trail.name("required").index(index);
            if !required.insert(name) {
                self.report(Problem::new(
                    &place(),
                    Code::InvalidKeyword,
                    format!("{} is listed twice. Remove one.", quoted(name)),
                ));
            } else if properties.and_then(|properties| properties.get(name)).is_none() && !self.problems.is_full() {
                let msg = format!("{} is required, but not in \"properties\". Describe it there.", quoted(name));
                self.report(Problem::new(&place(), Code::UndeclaredProperty, msg));
            }
        }
        if view.get("additionalProperties").is_some_and(|others| others.as_bool().is_none()) {
            let msg = "The strict profile has no maps. List the properties, and make this true or false.";
            self.report(Problem::new(&trail.name("additionalProperties"), Code::UnsupportedKeyword, msg));
        }
        let trail = trail.name("properties");
        for (name, schema) in properties.and_then(Json::as_object).into_iter().flat_map(|properties| properties.iter())
        {
            self.node(schema, &trail.name(name), None);
        }
    }

    fn array(&mut self, view: &View<'a>, trail: &Trail<'a>, generation: Option<&Generation<'a>>) -> Admitted<()> {
        let place = trail.name("items");
        let items = match view.get("items") {
            None => {
                return Err(Problem::new(
                    &place,
                    Code::UnsupportedType,
                    "An array needs a schema for its items. Add one.",
                ));
            }
            Some(Json::Array(_)) => {
                return Err(Problem::new(
                    &place,
                    Code::UnsupportedKeyword,
                    "The strict profile has no tuples. Use an object.",
                ));
            }
            Some(items) => items,
        };
        check_counts(view, trail, ["minItems", "maxItems"])?;
        if let Some(generation) = generation {
            let followed = self.followed.len();
            let item = self.follow(items, &place)?;
            self.followed.truncate(followed);
            if item.get("type").and_then(Json::as_str) != Some("string")
                || item.get("enum").or(item.get("format")).is_some()
            {
                return Err(generation.misplaced());
            }
        }
        self.node(items, &place, generation);
        Ok(())
    }
}

fn check_counts(view: &View<'_>, trail: &Trail<'_>, [least, most]: [&str; 2]) -> Admitted<()> {
    for keyword in [least, most] {
        if view.get(keyword).and_then(Json::as_number).is_some_and(|count| !is_written_as_integer(count)) {
            return Err(Problem::new(
                &trail.name(keyword),
                Code::InvalidKeyword,
                "Write this count without a fraction or exponent.",
            ));
        }
    }
    let mut counts = crate::schema::plan::Counts::default();
    counts.narrow(view.get(least), view.get(most));
    if counts.is_empty() {
        return Err(Problem::new(
            &trail.name(most),
            Code::Unsatisfiable,
            format!("{most} is below {least}. Correct one of them."),
        ));
    }
    Ok(())
}

fn remedy(keyword: &str) -> &'static str {
    match keyword {
        "allOf" => "Merge the subschemas into one.",
        "const" => "A fixed value needs no model: add it to the result yourself.",
        "prefixItems" | "additionalItems" => "Use an object in place of the tuple.",
        "patternProperties" | "propertyNames" => "List the properties by name.",
        "$dynamicRef" | "$recursiveRef" => "Use a plain $ref.",
        _ => "Remove it here, and let /validate check it.",
    }
}
