//! Each rewrite of a value into a target's form, beside its inverse.
//!
//! The way back changes only what has exactly the rewritten form. Anything else goes to the validator as it was written.

use super::form::{Form, KEY, MORE_ITEMS, Presence, ROOT, TEXT, VALUE, slot_name};
use crate::json::{Json, Member, Object, escape_pointer_step, is_number};
use crate::parse::{self, Notes};
use crate::plan::{Array, Kind, Scalar, Shape};
use crate::schema::Types;
use crate::{limits, recover, work};

/// What the way back did.
#[derive(Default)]
pub struct Restored {
    /// The places in the restored value that were written in another form.
    pub places: Vec<String>,
    /// The pointer of each value that moved, in the restored value and in the written one.
    pub moves: Vec<(String, String)>,
    /// On JSON text inside strings, and on keys that entries repeat.
    pub notes: Vec<Notes>,
    /// Some string that must hold JSON text does not.
    pub has_broken_text: bool,
}

impl<'p> Form<'p> {
    /// The value as the model must write it. What the form has no room for is left out.
    pub fn written(self, value: &Json<'_>) -> Json<'static> {
        let written = self.write(self.walker.root(), value);
        if self.wraps_root() { Json::object([(ROOT, written)]) } else { written }
    }

    pub fn restore(self, value: &mut Json<'_>) -> Restored {
        let mut back = WayBack { form: self, to: String::new(), from: String::new(), done: Restored::default() };
        match only_member(value, ROOT).filter(|_| self.wraps_root()).map(std::mem::take) {
            Some(inner) => {
                back.note();
                *value = back.moved("", &format!("/{ROOT}"), Some(self.walker.root()), inner);
            }
            None => back.restore(self.walker.root(), value),
        }
        back.done
    }

    fn write(self, shape: &'p Shape<'p>, value: &Json<'_>) -> Json<'static> {
        work::charge(4);
        match (&shape.kind, value) {
            (_, Json::Null) => Json::Null,
            _ if self.is_text(shape) && (value.is_container() || matches!(shape.kind, Kind::Ref(_))) => {
                write_text(value)
            }
            (Kind::Ref(_), _) => self.write(self.walker.plan.target(shape), value),
            (Kind::Union(variants), _) => {
                let known = |variant| {
                    value.members().filter(|(name, _)| self.walker.member(variant, name).shape().is_some()).count()
                };
                let fit = |variant: &&'p Shape<'p>| {
                    let target = self.walker.plan.target(variant);
                    (target.takes_type_of(value), self.walker.admits(variant, value), known(target))
                };
                variants.iter().rev().max_by_key(fit).map_or(Json::Null, |variant| self.write(variant, value))
            }
            (Kind::Object(_), Json::Object(members)) => self.write_object(shape, members),
            (Kind::Array(array), Json::Array(items)) => self.write_array(array, items),
            (_, Json::String(text)) if is_number(text) && matches!(shape.as_scalar(), Some(Scalar::Number { .. })) => {
                Json::Number(text.to_string().into())
            }
            // A grammar's integer has no fraction.
            (Kind::Scalar(_), Json::Number(digits)) if shape.types() == Types::INTEGER => {
                let whole = digits.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
                Json::Number(whole.map_or(&**digits, |(whole, _)| whole).to_owned().into())
            }
            _ => value.clone().into_owned(),
        }
    }
}

struct WayBack<'p> {
    form: Form<'p>,
    /// The pointer of the current value, once restored and as written.
    to: String,
    from: String,
    done: Restored,
}

impl<'p> WayBack<'p> {
    fn restore(&mut self, shape: &'p Shape<'p>, value: &mut Json<'_>) {
        work::charge(4);
        match (&shape.kind, &mut *value) {
            (_, Json::Object(_)) if self.form.is_text(shape) => self.restore_text(value),
            (Kind::Ref(_), _) => self.restore(self.form.walker.plan.target(shape), value),
            (Kind::Union(_), Json::Object(_) | Json::Array(_)) => self.restore_union(shape, value),
            (Kind::Object(_), Json::Object(members)) => self.restore_object(shape, members),
            (Kind::Array(array), Json::Object(_)) if self.form.is_object(array) => self.restore_tuple(array, value),
            (Kind::Array(array), Json::Array(items)) => {
                for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| item.is_container()) {
                    let step = format!("/{index}");
                    *item =
                        self.moved(&step, &step, array.prefix.get(index).or(array.item.as_ref()), std::mem::take(item));
                }
            }
            _ => {}
        }
    }

    /// Restores a value that stands at `from` below the current one, and belongs at `to`.
    fn moved<'v>(&mut self, to: &str, from: &str, shape: Option<&'p Shape<'p>>, mut value: Json<'v>) -> Json<'v> {
        work::charge(10 + (to.len() + from.len()) as u64 / 4);
        let lengths = (self.to.len(), self.from.len());
        self.to.push_str(to);
        self.from.push_str(from);
        if to != from {
            work::charge(20 + (self.to.len() + self.from.len()) as u64);
            self.done.moves.push((self.to.clone(), self.from.clone()));
        }
        if let Some(shape) = shape {
            self.restore(shape, &mut value);
        }
        self.to.truncate(lengths.0);
        self.from.truncate(lengths.1);
        value
    }

    fn note(&mut self) {
        if self.done.places.len() < limits::PROBLEMS {
            work::charge(10 + self.to.len() as u64);
            self.done.places.push(self.to.clone());
        }
    }

    /// The variant is the one that admits its own reading, and knows most of what was written.
    fn restore_union(&mut self, shape: &'p Shape<'p>, value: &mut Json<'_>) {
        let (form, walker) = (self.form, self.form.walker);
        let variants = walker.variants_for(shape, value);
        if let [only] = variants {
            return self.restore(only, value);
        }
        let is_open = |variant: &'p Shape<'p>| matches!(variant.kind, Kind::Free(_)) || variant.type_is_implied;
        let readings = variants.iter().rev().filter_map(|variant| {
            let (known, of_all) = form.known_members(variant, value)?;
            let mut back = Self { form, to: self.to.clone(), from: self.from.clone(), done: Restored::default() };
            let mut read = value.clone();
            back.restore(variant, &mut read);
            let is_whole = known == value.members().count() && known >= of_all;
            Some((
                (is_whole, walker.admits(variant, &read), known, back.done.places.is_empty(), !is_open(variant)),
                read,
                back.done,
            ))
        });
        if let Some((_, read, mut done)) = readings.max_by_key(|(rank, ..)| *rank) {
            *value = read;
            self.done.places.append(&mut done.places);
            self.done.places.truncate(limits::PROBLEMS);
            self.done.moves.append(&mut done.moves);
            self.done.notes.append(&mut done.notes);
            self.done.has_broken_text |= done.has_broken_text;
        }
    }
}

impl<'p> Form<'p> {
    /// How many of the written members the variant's form has, and how many it needs. None for a container of
    /// the other kind.
    fn known_members(self, variant: &'p Shape<'p>, value: &Json<'_>) -> Option<(usize, usize)> {
        let count = |is_known: &dyn Fn(&str) -> bool| value.members().filter(|(name, _)| is_known(name)).count();
        work::charge(4 + value.members().count() as u64);
        let target = self.walker.plan.target(variant);
        match (&target.kind, value) {
            (_, Json::Object(_)) if self.is_text(variant) => Some((count(&|name| name == TEXT), 1)),
            (Kind::Object(object), Json::Object(_)) => {
                work::charge(object.properties.len() as u64);
                let (entries, others) = (self.entries_name(target), self.others(object));
                let is_other = |name: &str| {
                    entries.as_ref().map_or_else(|| self.other(&others, name).is_some(), |entries| entries == name)
                };
                let needed = object.properties.iter().filter(|property| self.presence(property) != Presence::Optional);
                Some((
                    count(&|name| target.property(name).is_some() || is_other(name)),
                    needed.count() + usize::from(entries.is_some()),
                ))
            }
            (Kind::Array(array), Json::Object(_)) if self.is_object(array) => {
                Some((count(&|name| name == MORE_ITEMS || slot_index(array, name).is_some()), array.prefix.len()))
            }
            (Kind::Array(_), Json::Array(_)) => Some((0, 0)),
            (Kind::Free(_) | Kind::Values(_) | Kind::Union(_), _) => Some((value.members().count(), 0)),
            _ => None,
        }
    }
}

fn only_member<'m, 'v>(value: &'m mut Json<'v>, name: &str) -> Option<&'m mut Json<'v>> {
    let Json::Object(members) = value else { return None };
    let is_only = members.len() == 1 && members.has(name);
    members.values_mut().next().filter(|_| is_only).map(|(_, inner)| inner)
}

// A value that the subset cannot describe: `{"json_text": "[1, 2]"}`.

fn write_text(value: &Json<'_>) -> Json<'static> {
    Json::object([(TEXT, Json::String(value.to_string().into()))])
}

impl WayBack<'_> {
    fn restore_text(&mut self, value: &mut Json<'_>) {
        let Some(Json::String(text)) = only_member(value, TEXT) else { return };
        work::charge(10 * text.len() as u64);
        let exact =
            parse::document(text, limits::OUTPUT_VALUES).map(|parsed| (parsed.value.into_owned(), parsed.notes));
        let Some((inner, notes)) = exact.ok().or_else(|| recover::embedded(text)) else {
            self.done.has_broken_text = true;
            return;
        };
        self.note();
        self.done.notes.push(notes);
        *value = self.moved("", &format!("/{TEXT}"), None, inner);
    }
}

// An absent property as null, and a map as `{"entries": [{"key": …, "value": …}]}`.

impl<'p> Form<'p> {
    fn write_object(self, shape: &'p Shape<'p>, members: &Object<'_>) -> Json<'static> {
        let Some(object) = shape.as_object() else { return Json::Null };
        let owned = |name: &str| name.to_owned().into();
        let mut written: Vec<Member<'static>> = Vec::new();
        for property in &object.properties {
            work::charge(20);
            let absent = match self.presence(property) {
                Presence::NullIfAbsent => Some(Json::Null),
                Presence::Required => property.shape.constant().map(|tag| self.write(&property.shape, tag)),
                Presence::Optional => None,
            };
            let member = members.get(property.name).map(|value| self.write(&property.shape, value)).or(absent);
            written.extend(member.map(|member| (owned(property.name), member)));
        }
        let others = self.others(object);
        let undeclared = members.iter().filter(|(name, _)| shape.property(name).is_none());
        let rest =
            undeclared.filter_map(|(name, value)| Some((owned(name), self.write(self.other(&others, name)?, value))));
        match self.entries_name(shape) {
            Some(name) => {
                let entries = rest.map(|(key, value)| Json::object([(KEY, Json::String(key)), (VALUE, value)]));
                written.push((name.into(), Json::Array(entries.collect())));
            }
            None => written.extend(rest),
        }
        Json::Object(Object::new(written))
    }
}

impl<'p> WayBack<'p> {
    fn restore_object(&mut self, shape: &'p Shape<'p>, members: &mut Object<'_>) {
        let (form, Some(object)) = (self.form, shape.as_object()) else { return };
        let (others, entries_name) = (form.others(object), form.entries_name(shape));
        let shape_of =
            |name: &str| shape.property(name).map(|property| &property.shape).or_else(|| form.other(&others, name));
        let is_entry =
            |entry: &Json<'_>| entry.members().count() == 2 && entry.text(KEY).is_some() && entry.get(VALUE).is_some();
        let stands_for_absent = |name: &str| {
            shape
                .property(name)
                .is_some_and(|property| form.presence(property) == Presence::NullIfAbsent && !property.shape.nullable)
        };
        let step = |name: &str| format!("/{}", escape_pointer_step(name));
        let (mut restored, mut is_changed) = (Vec::new(), false);
        for (name, value) in std::mem::take(members).into_members() {
            work::charge(4 + name.len() as u64 / 4);
            match value {
                Json::Null if stands_for_absent(&name) => is_changed = true,
                Json::Array(entries) if entries_name.as_deref() == Some(&name) && entries.iter().all(is_entry) => {
                    is_changed = true;
                    for (index, entry) in entries.into_iter().enumerate() {
                        let key = entry.text(KEY).unwrap_or_default().to_owned();
                        let from = format!("/{name}/{index}/{VALUE}");
                        let value = self.moved(&step(&key), &from, shape_of(&key), take_member(entry, VALUE));
                        restored.push((key.into(), value));
                    }
                }
                Json::Array(_) | Json::Object(_) => {
                    let value = self.moved(&step(&name), &step(&name), shape_of(&name), value);
                    restored.push((name, value));
                }
                _ => restored.push((name, value)),
            }
        }
        if is_changed {
            self.note();
        }
        let mut repeated_keys = Vec::new();
        *members = Object::reporting_repeats(restored, |name| repeated_keys.push((name.to_owned(), 0)));
        if !repeated_keys.is_empty() {
            self.done.notes.push(Notes { repeated_keys, ..Notes::default() });
        }
    }
}

fn take_member<'v>(mut holder: Json<'v>, name: &str) -> Json<'v> {
    let Json::Object(members) = &mut holder else { return Json::Null };
    members.values_mut().find(|(found, _)| *found == name).map(|(_, value)| std::mem::take(value)).unwrap_or_default()
}

// A tuple as `{"item_1": …, "item_2": …, "more_items": […]}`, with null for the items that a short one lacks.

fn slot_index(array: &Array<'_>, name: &str) -> Option<usize> {
    let index = name.strip_prefix("item_")?.parse::<usize>().ok()?.checked_sub(1)?;
    (index < array.prefix.len() && slot_name(index) == name).then_some(index)
}

impl<'p> Form<'p> {
    fn write_array(self, array: &'p Array<'p>, items: &[Json<'_>]) -> Json<'static> {
        let shapes = array.prefix.iter().chain(array.item.iter().cycle());
        let mut written = shapes.zip(items).map(|(shape, item)| self.write(shape, item));
        if !self.is_object(array) {
            return Json::Array(written.collect());
        }
        work::charge(20 * array.prefix.len() as u64);
        let slot = |index| (slot_name(index).into(), written.next().unwrap_or_default());
        let mut members: Vec<_> = (0..array.prefix.len()).map(slot).collect();
        members.extend(array.item.as_ref().map(|_| (MORE_ITEMS.into(), Json::Array(written.collect()))));
        Json::Object(Object::new(members))
    }
}

impl<'p> WayBack<'p> {
    fn restore_tuple(&mut self, array: &'p Array<'p>, value: &mut Json<'_>) {
        let Json::Object(members) = value else { return };
        let is_known = |(name, value): (&str, &Json<'_>)| {
            slot_index(array, name).is_some() || name == MORE_ITEMS && value.as_array().is_some()
        };
        if !members.iter().all(is_known) || members.len() - usize::from(members.has(MORE_ITEMS)) != array.prefix.len() {
            return;
        }
        self.note();
        let mut items = vec![Json::Null; array.prefix.len()];
        let mut more = Vec::new();
        for (name, item) in std::mem::take(members).into_members() {
            match (slot_index(array, &name), item) {
                (Some(index), item) => {
                    items[index] = self.moved(&format!("/{index}"), &format!("/{name}"), array.prefix.get(index), item)
                }
                (None, Json::Array(listed)) => more = listed,
                _ => {}
            }
        }
        for (index, item) in more.into_iter().enumerate() {
            let item =
                self.moved(&format!("/{}", items.len()), &format!("/{MORE_ITEMS}/{index}"), array.item.as_ref(), item);
            items.push(item);
        }
        let may_be_absent = |index: usize| {
            index >= *array.count.range().start() && array.prefix.get(index).is_some_and(|slot| !slot.nullable)
        };
        // The tuple ends at the first of its last nulls that cannot be a value.
        let last_nulls = items.iter().rposition(|item| !item.is_null()).map_or(0, |last| last + 1)..items.len();
        items.truncate(last_nulls.into_iter().find(|index| may_be_absent(*index)).unwrap_or(items.len()));
        *value = Json::Array(items);
    }
}
