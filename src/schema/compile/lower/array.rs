//! Arrays and tuples.

use super::conjunction::{Atom, Conjunction, PlacedSchema};
use super::{Lowered, Lowering, NoShape, possible, unsatisfiable};
use crate::base::json::Json;
use crate::schema::compile::extensions::Generation;
use crate::schema::load::Draft;
use crate::schema::load::keywords::{COMPLETE, KEY};
use crate::schema::plan::Counts;
use crate::schema::plan::{Array, Kind, Rest, Shape};

impl<'a> Lowering<'_, 'a> {
    pub(super) fn array(
        &mut self,
        conjunction: &Conjunction<'a>,
        generation: Option<&Generation<'a>>,
    ) -> Lowered<Shape<'a>> {
        let mut count = Counts::default();
        conjunction.atoms.iter().for_each(|atom| count.narrow(atom.get("minItems"), atom.get("maxItems")));
        if count.is_empty() {
            return Err(unsatisfiable(&conjunction.trail.name("maxItems"), "maxItems is below minItems"));
        }
        let most = *count.range().end();
        let slots = conjunction.atoms.iter().map(|atom| self.tuple(atom).0.len()).max().unwrap_or(0).min(most);
        // A plain array keeps its item even with `maxItems: 0`, as the strict profile has it.
        let has_item = slots < most
            || slots == 0 && conjunction.first("items").is_some_and(|(items, _)| items.as_object().is_some());
        let (mut shapes, mut rest) = (Vec::new(), Rest::Planned);
        for index in 0..slots + usize::from(has_item) {
            let mut parts: Vec<_> = conjunction.atoms.iter().filter_map(|atom| self.item_part(atom, index)).collect();
            if parts.is_empty() && self.draft.is_known_keyword("unevaluatedItems") {
                parts.extend(conjunction.atoms.iter().filter_map(|atom| atom.part("unevaluatedItems")));
                if !parts.is_empty() {
                    rest = conjunction.rest_under_unevaluated();
                }
            }
            self.charge(conjunction.atoms.len(), &conjunction.trail)?;
            match possible(self.value(&parts, &conjunction.trail.name("items"), generation))? {
                Ok(shape) => shapes.push(shape),
                Err(reason) if index < *count.range().start() => return Err(NoShape::Unsatisfiable(reason)),
                Err(_) => {
                    count.narrow(None, Some(&Json::integer(index)));
                    break;
                }
            }
        }
        let item = if shapes.len() > slots { shapes.pop() } else { None };
        let unique = conjunction.all("uniqueItems").filter_map(|(flag, _)| flag.as_bool()).max();
        let names = conjunction
            .first(KEY)
            .map_or(&[][..], |(names, _)| names.as_array().unwrap_or(std::slice::from_ref(names)));
        let key = names.iter().filter_map(Json::as_str).collect();
        let is_selection = conjunction.first(COMPLETE).is_some_and(|(flag, _)| *flag == Json::Bool(false));
        Ok(Kind::Array(Box::new(Array { prefix: shapes, item, count, unique, key, is_selection, rest })).into())
    }

    /// The schemas of a tuple's slots, their keyword, and the keyword for the items after them.
    fn tuple(&self, atom: &Atom<'a>) -> (&'a [Json<'a>], &'static str, &'static str) {
        match atom.get("items").and_then(Json::as_array) {
            Some(slots) => (slots, "items", "additionalItems"),
            None => {
                let slots = if self.draft == Draft::Draft202012 {
                    atom.get("prefixItems").and_then(Json::as_array)
                } else {
                    None
                };
                (slots.unwrap_or_default(), "prefixItems", "items")
            }
        }
    }

    fn item_part(&self, atom: &Atom<'a>, index: usize) -> Option<PlacedSchema<'a>> {
        let (slots, keyword, rest) = self.tuple(atom);
        slots.get(index).map(|slot| (slot, atom.trail.name(keyword).index(index))).or_else(|| atom.part(rest))
    }
}
