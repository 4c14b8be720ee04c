//! Each rewrite of a value into a target's form, beside its inverse.
//!
//! Take a schema with an optional `note`, a map `sizes` and a tuple `at`. For OpenAI:
//!
//! | the caller's value | as the model writes it |
//! |---|---|
//! | `{}` | `{"note": null}` |
//! | `"sizes": {"s": 1}` | `"sizes": {"entries": [{"key": "s", "value": 1}]}` |
//! | `"at": [3, 4]` | `"at": {"item_1": 3, "item_2": 4}` |
//!
//! [`Form::written`] goes from left to right, and [`Form::restore`] back. The way back changes only what has exactly the
//! rewritten form. Anything else goes to the validator as it was written.

use foldhash::HashSet;

use super::form::{ENTRIES, Form, KEY, MORE_ITEMS, NULLS, Presence, ROOT, TEXT, VALUE, slot_index, slot_name};
use super::variants::VariantFinder;
use crate::base::json::{Json, Member, Object, escape_pointer_step, is_number};
use crate::base::{limits, work};
use crate::schema::load::Types;
use crate::schema::plan::{Array, Kind, Property, Scalar, Shape, Walker};
use crate::syntax::parse::{self, Notes};
use crate::syntax::recover;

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
    /// The places of the unions whose restored value no longer shows which variant the model chose.
    pub lost_variants: Vec<String>,
}

/// Whether this is `{"value": …}` around a root that some target cannot take as it is.
pub fn is_wrapped_root(walker: Walker<'_>, value: &Json<'_>) -> bool {
    let root = walker.root();
    let would_be_wrapped = root.as_object().is_none() || root.nullable;
    let is_declared = root.variants().iter().any(|variant| variant.property(ROOT).is_some());
    would_be_wrapped && !is_declared && value.get(ROOT).is_some() && value.members().count() == 1
}

/// Whether a member of `holder` has the name and the form of one that a rewrite adds.
pub fn is_wrapper_member(holder: &Json<'_>, name: &str, member: &Json<'_>) -> bool {
    match (name, member) {
        (TEXT, Json::String(_)) => holder.members().count() == 1,
        (ENTRIES, Json::Array(entries)) => entries.iter().all(is_entry),
        (NULLS, Json::Null | Json::Array(_)) => true,
        _ => false,
    }
}

fn is_entry(entry: &Json<'_>) -> bool {
    entry.members().count() == 2 && entry.text(KEY).is_some() && entry.get(VALUE).is_some()
}

impl<'p> Form<'p> {
    /// The value as the model must write it. What the form has no room for is left out.
    pub fn written(self, value: &Json<'_>) -> Json<'static> {
        let written = self.write(self.walker.root(), value);
        if self.wraps_root() { Json::object([(ROOT, written)]) } else { written }
    }

    /// Restores one part of a value. False if it has JSON text that is broken.
    pub fn restore_part(self, shape: &'p Shape<'p>, value: &mut Json<'_>) -> bool {
        let mut back = WayBack::new(self);
        back.restore(shape, value);
        !back.done.has_broken_text
    }

    pub fn restore(self, value: &mut Json<'_>) -> Restored {
        let mut back = WayBack::new(self);
        let wrapped = if self.wraps_root() { only_member(value, ROOT) } else { None };
        match wrapped.map(std::mem::take) {
            Some(inner) => {
                back.note();
                *value = back.moved("", &format!("/{ROOT}"), Some(self.walker.root()), inner);
            }
            None => back.restore(self.walker.root(), value),
        }
        back.done
    }

    fn write(self, shape: &'p Shape<'p>, value: &Json<'_>) -> Json<'static> {
        // A tag from the schema is written for each row too.
        work::charge(4 + value.as_str().map_or(0, str::len) as u64 / 2);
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
            (Kind::Array(array), Json::Array(items)) => self.write_array(shape, array, items),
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
    variants: VariantFinder<'p>,
    /// Inside a union without a tag: each null that was dropped, as the pointer of its object and its property.
    dropped: Option<Vec<(String, &'p Property<'p>)>>,
    done: Restored,
}

impl<'p> WayBack<'p> {
    fn new(form: Form<'p>) -> Self {
        let (to, from) = Default::default();
        Self { form, variants: VariantFinder::new(form), to, from, dropped: None, done: Restored::default() }
    }

    fn restore(&mut self, shape: &'p Shape<'p>, value: &mut Json<'_>) {
        work::charge(4);
        match (&shape.kind, &mut *value) {
            (_, Json::Object(_)) if self.form.is_text(shape) => self.restore_text(value),
            (Kind::Ref(_), _) => self.restore(self.form.walker.plan.target(shape), value),
            (Kind::Union(_), Json::Object(_) | Json::Array(_)) => self.restore_union(shape, value),
            (Kind::Object(_), Json::Object(members)) => self.restore_object(shape, members),
            (Kind::Array(array), Json::Object(_)) if self.form.is_object(array) => {
                self.restore_tuple(shape, array, value)
            }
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

    fn restore_union(&mut self, union: &'p Shape<'p>, value: &mut Json<'_>) {
        let walker = self.form.walker;
        if let [tagged] = walker.variants_for(union, value) {
            return self.restore(tagged, value);
        }
        let variant = self.variants.written_as(union, value);
        let outer = self.dropped.replace(Vec::new());
        self.restore(variant, value);
        let mut dropped = std::mem::replace(&mut self.dropped, outer).unwrap_or_default();

        // The dropped nulls may have been all that told this variant from another. Their defaults say the same.
        let is_told_apart = |value: &Json<'_>| {
            let read_as = walker.shape_of(union, value);
            std::ptr::eq(read_as, walker.shape_of(variant, value)) || !walker.admits(variant, value)
        };
        if !dropped.is_empty() && !is_told_apart(value) {
            let rival = walker.shape_of(union, value);
            let is_telling = |(holder, property): &mut (String, &Property<'_>)| {
                *holder != self.to || rival.property(property.name).is_none() || property.shape.constant().is_some()
            };
            for (holder, property) in dropped.extract_if(.., is_telling) {
                let default =
                    property.shape.annotations.default.filter(|default| walker.admits(&property.shape, default));
                if let (Some(Json::Object(members)), Some(default)) = (value.at_mut(&holder[self.to.len()..]), default)
                {
                    members.push(property.name.to_owned().into(), default.clone().into_owned());
                }
            }
            if !is_told_apart(value) {
                self.done.lost_variants.push(self.to.clone());
            }
        }
        if let Some(outer) = &mut self.dropped {
            outer.append(&mut dropped);
        }
    }
}

// The nulls that are values, where others stand for absent members: `"set_to_null": ["due"]`.

impl<'p> Form<'p> {
    fn write_nulls(self, shape: &'p Shape<'p>, is_null: impl Fn(&str) -> bool) -> Option<Member<'static>> {
        let name = self.nulls_name(shape)?;
        work::charge(20 + name.len() as u64);
        let names: Vec<_> = self
            .unclear_nulls(shape)
            .into_iter()
            .filter(|name| is_null(name))
            .map(|name| Json::String(name.into()))
            .collect();
        Some((name.into(), if names.is_empty() && self.has_nullable_lists() { Json::Null } else { Json::Array(names) }))
    }
}

impl<'p> WayBack<'p> {
    /// Takes the list out. None if it was not written, as in an answer of format 1, whose nulls are all values.
    fn take_nulls(&self, shape: &'p Shape<'p>, members: &mut Object<'_>) -> Option<HashSet<String>> {
        let name = self.form.nulls_name(shape)?;
        let names = match members.get(&name)? {
            Json::Null => HashSet::default(),
            Json::Array(names) => names.iter().map(|name| name.as_str().map(str::to_owned)).collect::<Option<_>>()?,
            _ => return None,
        };
        let mut others = std::mem::take(members).into_members();
        others.retain(|(other, _)| *other != name);
        *members = Object::new(others);
        Some(names)
    }
}

fn only_member<'m, 'v>(value: &'m mut Json<'v>, name: &str) -> Option<&'m mut Json<'v>> {
    let Json::Object(members) = value else { return None };
    if members.len() != 1 || !members.has(name) {
        return None;
    }
    members.values_mut().next().map(|(_, inner)| inner)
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
            // The name is written for each row, though the example may never have it.
            work::charge(20 + property.name.len() as u64);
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
                work::charge(20 + name.len() as u64);
                let entries = rest.map(|(key, value)| Json::object([(KEY, Json::String(key)), (VALUE, value)]));
                written.push((name.into(), Json::Array(entries.collect())));
            }
            None => written.extend(rest),
        }
        written.extend(self.write_nulls(shape, |name| members.get(name).is_some_and(Json::is_null)));
        Json::Object(Object::new(written))
    }
}

impl<'p> WayBack<'p> {
    fn restore_object(&mut self, shape: &'p Shape<'p>, members: &mut Object<'_>) {
        let (form, Some(object)) = (self.form, shape.as_object()) else { return };
        let (others, entries_name) = (form.others(object), form.entries_name(shape));
        let shape_of =
            |name: &str| shape.property(name).map(|property| &property.shape).or_else(|| form.other(&others, name));
        let true_nulls = self.take_nulls(shape, members);
        let stands_for_absent = |property: &&Property<'_>| {
            let is_unlisted = true_nulls.as_ref().is_some_and(|names| !names.contains(property.name));
            form.null_is_absence(property) || is_unlisted && form.null_is_unclear(property)
        };
        let step = |name: &str| format!("/{}", escape_pointer_step(name));
        let (mut restored, mut is_changed) = (Vec::new(), true_nulls.is_some());
        for (name, value) in std::mem::take(members).into_members() {
            work::charge(4 + name.len() as u64 / 4);
            match value {
                Json::Null if let Some(property) = shape.property(&name).filter(stands_for_absent) => {
                    is_changed = true;
                    if let Some(dropped) = &mut self.dropped {
                        work::charge(10 + self.to.len() as u64);
                        dropped.push((self.to.clone(), property));
                    }
                }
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

impl<'p> Form<'p> {
    fn write_array(self, shape: &'p Shape<'p>, array: &'p Array<'p>, items: &[Json<'_>]) -> Json<'static> {
        let shapes = array.prefix.iter().chain(array.item.iter().cycle());
        let mut written = shapes.zip(items).map(|(shape, item)| self.write(shape, item));
        if !self.is_object(array) {
            return Json::Array(written.collect());
        }
        work::charge(20 * array.prefix.len() as u64);
        let slot = |index| (slot_name(index).into(), written.next().unwrap_or_default());
        let mut members: Vec<_> = (0..array.prefix.len()).map(slot).collect();
        members.extend(array.item.as_ref().map(|_| (MORE_ITEMS.into(), Json::Array(written.collect()))));
        let is_null =
            |name: &str| slot_index(array, name).and_then(|index| items.get(index)).is_some_and(Json::is_null);
        members.extend(self.write_nulls(shape, is_null));
        Json::Object(Object::new(members))
    }
}

impl<'p> WayBack<'p> {
    fn restore_tuple(&mut self, shape: &'p Shape<'p>, array: &'p Array<'p>, value: &mut Json<'_>) {
        let Json::Object(members) = value else { return };
        let true_nulls = self.take_nulls(shape, members);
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
            let is_unlisted = true_nulls.as_ref().is_some_and(|names| !names.contains(&slot_name(index)));
            index >= *array.count.range().start()
                && array.prefix.get(index).is_some_and(|slot| !slot.nullable || is_unlisted)
        };
        // The tuple ends at the first of its last nulls that cannot be a value.
        let is_value = |index: &usize| {
            !items[*index].is_null() || true_nulls.as_ref().is_some_and(|names| names.contains(&slot_name(*index)))
        };
        let last_nulls = (0..items.len()).rfind(is_value).map_or(0, |last| last + 1)..items.len();
        items.truncate(last_nulls.into_iter().find(|index| may_be_absent(*index)).unwrap_or(items.len()));
        *value = Json::Array(items);
    }
}
