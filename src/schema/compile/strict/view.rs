//! A schema as the strict profile reads it: references followed, and its two kinds of union undone.

use super::{Admitted, Gate};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, quoted};
use crate::base::{limits, work};
use crate::schema::load;
use crate::schema::load::Types;
use crate::schema::load::keywords::{self, Role, role};

#[derive(Default)]
pub struct View<'a> {
    pub keywords: Vec<(&'a str, &'a Json<'a>)>,
    /// The values of its enum, or of its union of constants.
    pub options: Option<Vec<&'a Json<'a>>>,
    /// Its types, where a union decides them and the `type` keyword does not.
    types: Option<Types>,
}

impl<'a> View<'a> {
    pub fn get(&self, keyword: &str) -> Option<&'a Json<'a>> {
        self.keywords.iter().find(|(name, _)| *name == keyword).map(|(_, value)| *value)
    }

    /// Adds the keywords that it does not have yet.
    fn underlay(&mut self, keywords: impl Iterator<Item = (&'a str, &'a Json<'a>)>) {
        let outer = self.keywords.len();
        for (keyword, value) in keywords {
            work::charge(4 + outer as u64 / 4);
            if self.keywords[..outer].iter().all(|(name, _)| *name != keyword) {
                self.keywords.push((keyword, value));
            }
        }
    }

    /// The first keyword that is neither an annotation nor allowed.
    fn stranger(&self, allowed: impl Fn(&str) -> bool) -> Option<&'a str> {
        self.keywords.iter().map(|(name, _)| *name).find(|name| role(name) != Role::Annotation && !allowed(name))
    }

    fn is_null(&self) -> bool {
        self.get("type").and_then(Json::as_str) == Some("null") && self.stranger(|name| name == "type").is_none()
    }

    /// One type, perhaps with null. An enum of mixed values has none but that.
    pub fn single_type(&self, trail: &Trail<'a>) -> Admitted<Types> {
        let refuse = |keyword, code, msg| Err(Problem::new(&trail.name(keyword), code, msg));
        let Some(keyword) = self.get("type") else {
            let options = self.options.as_deref().unwrap_or_default();
            return match options.iter().fold(Types::NONE, |all, option| all | Types::of(option)) {
                Types::NONE => {
                    refuse("type", Code::UnsupportedType, "The strict profile needs a type or an enum here. Add one.")
                }
                Types::NULL => {
                    refuse("enum", Code::NothingToDecide, "This enum has only null. Add values, or remove the field.")
                }
                types => Ok(types
                    .without_null()
                    .name()
                    .filter(|_| !types.overlaps(Types::OBJECT | Types::ARRAY))
                    .map_or(Types::NULL, |_| types)),
            };
        };
        keywords::malformed("type", keyword, trail).map_or(Ok(()), Err)?;
        let listed: Vec<_> = Types::listed(keyword).collect();
        if listed.len() > 2 || listed.iter().filter(|single| **single != Types::NULL).count() != 1 {
            return refuse(
                "type",
                Code::UnsupportedType,
                "The strict profile takes one type, alone or with \"null\". Choose one.",
            );
        }
        Ok(self.types.unwrap_or(Types::declared(Some(keyword))))
    }

    pub fn allowed_types(&self) -> Types {
        self.types.unwrap_or(Types::declared(self.get("type")))
    }
}

impl<'a> Gate<'_, 'a> {
    pub(super) fn view(&mut self, schema: &'a Json<'a>, trail: &Trail<'a>) -> Admitted<View<'a>> {
        let outer = self.follow(schema, trail)?;
        let Some((keyword, branches)) =
            ["anyOf", "oneOf"].into_iter().find_map(|keyword| Some((keyword, outer.get(keyword)?)))
        else {
            return Ok(outer);
        };
        let place = trail.name(keyword);
        let beside = |stranger: &str| {
            let msg = format!(
                "The strict profile allows only annotations and a type beside {keyword}. Move {} into the branches.",
                quoted(stranger)
            );
            Err(Problem::new(trail, Code::UnsupportedUnion, msg))
        };
        outer
            .stranger(|name| name == keyword || name == "type" || role(name) == Role::Extension)
            .map_or(Ok(()), beside)?;
        keywords::malformed(keyword, branches, trail).map_or(Ok(()), Err)?;
        let (mut views, start) = (Vec::new(), self.followed.len());
        let mut leading_on = Vec::new();
        for (index, branch) in branches.children().enumerate() {
            let view = self.follow(branch, &place.index(index))?;
            let followed = self.followed.split_off(start);
            if !view.is_null() {
                leading_on = followed;
            }
            views.push(view);
        }
        self.followed.append(&mut leading_on);
        match views.iter().position(View::is_null).filter(|&null| views.len() == 2 && !views[1 - null].is_null()) {
            Some(null) => nullable(outer, views.swap_remove(1 - null), &place),
            None => {
                outer.stranger(|name| name == keyword || name == "type").map_or(Ok(()), beside)?;
                constants(outer, &views, &place)
            }
        }
    }

    /// The schema with its `$ref` followed to the end. What stands beside a `$ref` wins.
    pub(super) fn follow(&mut self, mut schema: &'a Json<'a>, trail: &Trail<'a>) -> Admitted<View<'a>> {
        let mut view = View::default();
        for _ in 0..=limits::REFERENCE_CHAIN {
            let Some(object) = schema.as_object() else {
                return Err(Problem::new(
                    trail,
                    Code::UnsupportedType,
                    "The strict profile needs a schema object with a type here.",
                ));
            };
            view.underlay(object.iter().filter(|(keyword, _)| *keyword != "$ref"));
            let Some(reference) = schema.get("$ref") else {
                view.options = view.get("enum").and_then(Json::as_array).map(|options| options.iter().collect());
                work::charge(16 * view.options.as_ref().map_or(0, Vec::len) as u64);
                return Ok(view);
            };
            let place = trail.name("$ref");
            let refuse = |msg: &str| Err(Problem::new(&place, Code::UnsupportedRef, msg));
            keywords::malformed("$ref", reference, trail).map_or(Ok(()), Err)?;
            let reference = reference.as_str().unwrap_or_default();
            let target = self.resolver.resolve(schema, reference, &place);
            if reference != "#" && !reference.starts_with("#/") {
                return target.and(refuse(
                    "The strict profile follows only pointers such as \"#/$defs/name\". Write it as one.",
                ));
            }
            if target.as_ref().is_ok_and(|target| self.followed.contains(&(reference, target.address()))) {
                return refuse(
                    "This $ref is recursive, and the strict profile has no recursion. Write out as many levels as you need.",
                );
            }
            if let Some(stranger) = view.stranger(|name| role(name) == Role::Extension) {
                let msg = format!(
                    "The strict profile allows only annotations beside $ref. Move {} into the target.",
                    quoted(stranger)
                );
                return Err(Problem::new(trail, Code::UnsupportedRef, msg));
            }
            schema = target?;
            if schema.as_object().is_none() {
                return refuse("The strict profile needs a $ref to lead to a schema object with a type.");
            }
            work::scan(self.followed.len());
            self.followed.push((reference, schema.address()));
        }
        Err(load::chain_too_long(trail))
    }
}

/// `[X, null]`.
fn nullable<'a>(mut outer: View<'a>, other: View<'a>, place: &Trail<'a>) -> Admitted<View<'a>> {
    let refuse = |code, msg| Err(Problem::new(place, code, msg));
    if other.get("anyOf").or(other.get("oneOf")).is_some() {
        return refuse(Code::UnsupportedUnion, "The strict profile has no union inside a union. Flatten it.");
    }
    let has_single_type = other.get("type").is_some_and(|name| name.as_str().is_some());
    if !has_single_type && other.options.is_none() {
        return refuse(Code::UnsupportedUnion, "The branch beside null needs a single type or an enum. Add one.");
    }
    let own = Types::declared(other.get("type"));
    let types = Types::declared(outer.get("type")) & if has_single_type { own | Types::NULL } else { own };
    if types.without_null() == Types::NONE && own != Types::NULL {
        return refuse(Code::Unsatisfiable, "The type beside this union contradicts its branch. Remove it.");
    }
    let takes_null = Types::declared(outer.get("type")).overlaps(Types::NULL);
    outer.keywords.retain(|(name, _)| role(name) != Role::Core);
    outer.underlay(other.keywords.into_iter());
    outer.options = other.options.map(|mut options| {
        if takes_null && !options.contains(&&Json::Null) {
            options.push(&Json::Null);
        }
        options
    });
    Ok(View { types: Some(types), ..outer })
}

/// An enum written as branches, so that each value can have a description.
fn constants<'a>(mut outer: View<'a>, branches: &[View<'a>], place: &Trail<'a>) -> Admitted<View<'a>> {
    let mut options = Vec::new();
    for (index, branch) in branches.iter().enumerate() {
        let only = |keyword| branch.stranger(|name| name == keyword || name == "type").is_none();
        let values = match (branch.get("const"), &branch.options) {
            (Some(value), _) if only("const") => vec![value],
            (_, Some(values)) if only("enum") => values.clone(),
            _ if branch.is_null() => vec![&Json::Null],
            _ => {
                let msg = "The strict profile has two kinds of union: one schema with null, and constants alone. Choose one branch.";
                return Err(Problem::new(&place.index(index), Code::UnsupportedUnion, msg));
            }
        };
        if values.iter().any(|value| !branch.allowed_types().overlaps(Types::of(value))) {
            return Err(Problem::new(
                &place.index(index),
                Code::Unsatisfiable,
                "This branch's type contradicts its value. Correct one of them.",
            ));
        }
        options.extend(values);
    }
    outer.keywords.retain(|(name, _)| !matches!(*name, "anyOf" | "oneOf"));
    Ok(View { options: Some(options), ..outer })
}
