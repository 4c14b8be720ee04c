//! Objects and maps.

use indexmap::IndexMap;

use super::conjunction::{Atom, Conjunction, PlacedSchema, accepts_anything};
use super::{Lowered, Lowering, NoShape, possible};
use crate::base::json::Json;
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, quoted};
use crate::schema::load::Types;
use crate::schema::load::keywords::CHECK;
use crate::schema::plan::Profile;
use crate::schema::plan::{Entry, Kind, Object, Property, Scalar, Shape, Text};

fn members<'a>(atom: &Atom<'a>, keyword: &str) -> impl Iterator<Item = (&'a str, &'a Json<'a>)> + use<'a> {
    atom.get(keyword).and_then(Json::as_object).into_iter().flat_map(|object| object.iter())
}

fn key<'a>(pattern: Option<&'a str>) -> Shape<'a> {
    Scalar::Extracted(Text { pattern, ..Text::default() }).into()
}

/// Zod writes `{"type": "string"}` on every record, and that says nothing about a name.
fn restricts_names(rule: &Json<'_>) -> bool {
    !accepts_anything(rule) && *rule != Json::object([("type", "string".into())])
}

impl<'a> Lowering<'_, 'a> {
    pub(super) fn object(&mut self, conjunction: &Conjunction<'a>) -> Lowered<Shape<'a>> {
        let checks = conjunction.all(CHECK).map(|(listed, _)| listed).collect();
        let mut object = Object { has_conditions: conjunction.has_conditions(), checks, ..Object::default() };
        for (name, required_at) in self.names(conjunction)? {
            let parts = self.property_parts(conjunction, name)?;
            let required = required_at.is_some();
            match possible(self.value(&parts, required_at.as_ref().unwrap_or(&conjunction.trail), None))? {
                Ok(shape) => object.properties.push(Property { name, required, shape }),
                Err(reason) if required => return Err(NoShape::Unsatisfiable(reason)),
                Err(reason) => self.warn(
                    parts.iter().fold(name.as_ptr().addr(), |all, (part, _)| all ^ part.address()),
                    "left out",
                    || {
                        Problem::new(
                            reason.loc,
                            Code::PropertyLeftOut,
                            format!("The property {} is left out. {}", quoted(name), reason.msg),
                        )
                    },
                ),
            }
        }
        self.pattern_entries(conjunction, &mut object)?;
        self.other_entry(conjunction, &mut object)?;
        let names_are_planned =
            object.properties.is_empty() && matches!(object.entries.as_slice(), [Entry { pattern: None, .. }]);
        for (rule, trail) in
            conjunction.all("propertyNames").filter(|(rule, _)| !names_are_planned && restricts_names(rule))
        {
            self.not_enforced(
                rule,
                &trail.name("propertyNames"),
                "The plan does not hold every name to \"propertyNames\".",
            );
        }

        // An empty `properties` is an object that is meant to be empty, unless others are invited.
        let is_described =
            conjunction.first("properties").is_some() && conjunction.first("additionalProperties").is_none();
        if is_described || object.closed || !object.properties.is_empty() || !object.entries.is_empty() {
            return Ok(Kind::Object(object).into());
        }
        if self.profile == Profile::Extended {
            return Ok(self.free(conjunction, Types::OBJECT));
        }
        let msg =
            "This object lists no properties, so the plan leaves it empty. List them, or use the \"extended\" profile.";
        self.warn(conjunction.address(), "free", || Problem::new(&conjunction.trail, Code::FreeValue, msg));
        Ok(Kind::Object(object).into())
    }

    /// The names in `properties`, then those only in `required`, each with the place that requires it.
    fn names(
        &mut self,
        conjunction: &Conjunction<'a>,
    ) -> Lowered<IndexMap<&'a str, Option<Trail<'a>>, foldhash::fast::RandomState>> {
        let mut atoms: Vec<_> = conjunction.atoms.iter().collect();
        atoms.sort_by_key(|atom| atom.rank);
        let mut names = IndexMap::default();
        for atom in atoms {
            self.charge(members(atom, "properties").count(), &atom.trail)?;
            names.extend(members(atom, "properties").map(|(name, _)| (name, None)));
        }
        for (required, trail) in conjunction.all("required") {
            self.charge(required.children().count(), trail)?;
            let trail = trail.name("required");
            names.extend(
                required
                    .children()
                    .enumerate()
                    .filter_map(|(index, name)| Some((name.as_str()?, Some(trail.index(index))))),
            );
        }
        Ok(names)
    }

    fn property_parts(&mut self, conjunction: &Conjunction<'a>, name: &'a str) -> Lowered<Vec<PlacedSchema<'a>>> {
        self.charge(conjunction.atoms.len(), &conjunction.trail)?;
        let (mut parts, mut uncovered) = (Vec::new(), Vec::new());
        for atom in &conjunction.atoms {
            let before = parts.len();
            let own = atom.get("properties").and_then(|properties| properties.get(name));
            parts.extend(own.map(|schema| (schema, atom.trail.name("properties").name(name))));
            for (pattern, schema) in members(atom, "patternProperties") {
                let trail = atom.trail.name("patternProperties").name(pattern);
                if self.matches(pattern, name, &trail)? {
                    parts.push((schema, trail));
                }
            }
            if parts.len() == before {
                uncovered
                    .extend(atom.part("additionalProperties").filter(|(schema, _)| schema.as_bool() != Some(true)));
            }
        }
        parts.append(&mut uncovered);
        Ok(parts)
    }

    fn pattern_entries(&mut self, conjunction: &Conjunction<'a>, object: &mut Object<'a>) -> Lowered<()> {
        let patterns: indexmap::IndexSet<_> = conjunction
            .atoms
            .iter()
            .flat_map(|atom| members(atom, "patternProperties"))
            .map(|(pattern, _)| pattern)
            .collect();
        if let Some((written, trail)) = conjunction.first("patternProperties")
            && patterns.len() > 1
        {
            let reason = "The plan does not merge the schemas for a name that matches several patterns.";
            self.not_enforced(written, &trail.name("patternProperties"), reason);
        }
        for pattern in patterns {
            self.charge(conjunction.atoms.len(), &conjunction.trail)?;
            let mut parts = Vec::new();
            for atom in &conjunction.atoms {
                let trail = atom.trail.name("patternProperties");
                match atom.get("patternProperties") {
                    Some(own) => parts.extend(own.get(pattern).map(|schema| (schema, trail.name(pattern)))),
                    None => parts.extend(atom.part("additionalProperties")),
                }
            }
            if let Ok(value) = possible(self.value(&parts, &conjunction.trail, None))? {
                object.entries.push(Entry { pattern: Some(pattern), key: key(Some(pattern)), value });
            } else if let Some((schema, trail)) = parts.first() {
                self.not_enforced(
                    schema,
                    trail,
                    "No value can have a name that matches this, and the plan leaves it out.",
                );
            }
        }
        Ok(())
    }

    fn other_entry(&mut self, conjunction: &Conjunction<'a>, object: &mut Object<'a>) -> Lowered<()> {
        let parts_of = |keyword| conjunction.atoms.iter().filter_map(move |atom| atom.part(keyword));
        let mut parts: Vec<_> = parts_of("additionalProperties").collect();
        if parts.is_empty() && self.draft.is_known_keyword("unevaluatedProperties") {
            parts.extend(parts_of("unevaluatedProperties"));
            if !parts.is_empty() {
                object.rest = conjunction.rest_under_unevaluated();
            }
        }
        object.closed = parts.iter().any(|(schema, _)| schema.as_bool() == Some(false));
        if object.closed || parts.iter().all(|(schema, _)| accepts_anything(schema)) {
            return Ok(());
        }
        let name_rules: Vec<_> = parts_of("propertyNames").filter(|(rule, _)| restricts_names(rule)).collect();
        let mut names = Conjunction::new(conjunction.trail.name("propertyNames"));
        names.types = Types::STRING;
        let (Ok(mut name), Ok(value)) = (
            possible(self.narrowed(names, &name_rules, None))?,
            possible(self.value(&parts, &conjunction.trail, None))?,
        ) else {
            object.closed = true;
            return Ok(());
        };
        if let Some((rule, trail)) = name_rules.first()
            && matches!(name.kind, Kind::Union(_) | Kind::Ref(_))
        {
            self.not_enforced(rule, trail, "The plan does not enforce a union of names.");
            name = key(None);
        }
        object.entries.push(Entry { pattern: None, key: name, value });
        Ok(())
    }
}
