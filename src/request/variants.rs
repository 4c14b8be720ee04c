//! Which variant of a union a value was written as, before anything in it is restored.
//!
//! For `Delete {path, force?} | Archive {path, folder?}`, OpenAI's model writes `{"path": "a", "folder": null}`. As a
//! `Delete` that has one member too many and one too few, and as an `Archive` it fits exactly. The variant with the
//! least [`Misfit`] is taken. Each part of the value is weighed once for each union, so recursion costs no more.

use foldhash::HashMap;

use super::form::{Form, KEY, MORE_ITEMS, Presence, TEXT, VALUE, address, slot_index};
use crate::base::json::{Json, Object};
use crate::base::work;
use crate::schema::plan::{Array, Kind, Shape, Slot};

/// What speaks against reading a value as one shape, the weightiest first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Misfit {
    /// Its own members are not those of the shape's form.
    has_other_members: bool,
    is_refused: bool,
    /// Members that are unknown or missing, at any depth.
    stray_members: usize,
    /// Of two shapes that fit, the one that takes the value as it stands is the plainer reading.
    needs_restoring: bool,
}

impl Misfit {
    fn add_stray(&mut self, is_refused: bool) {
        self.has_other_members = true;
        self.add_inner(Self { is_refused, stray_members: 1, ..Self::default() });
    }

    fn add_inner(&mut self, inner: Self) {
        self.is_refused |= inner.is_refused;
        self.stray_members += inner.stray_members;
        self.needs_restoring |= inner.needs_restoring;
    }
}

pub struct VariantFinder<'p> {
    form: Form<'p>,
    /// By the addresses of a union and of a container's first entry, which stays in place when the container is moved.
    found: HashMap<(usize, usize), (&'p Shape<'p>, Misfit)>,
}

impl<'p> VariantFinder<'p> {
    pub fn new(form: Form<'p>) -> Self {
        Self { form, found: HashMap::default() }
    }

    pub fn written_as(&mut self, union: &'p Shape<'p>, value: &Json<'_>) -> &'p Shape<'p> {
        self.best(union, value).0
    }

    fn best(&mut self, union: &'p Shape<'p>, value: &Json<'_>) -> (&'p Shape<'p>, Misfit) {
        work::charge(10);
        let key = value.children().next().map(|first| (address(union), first.address()));
        if let Some(known) = key.and_then(|key| self.found.get(&key)) {
            return *known;
        }
        let takes_anything = |variant: &Shape<'_>| matches!(variant.kind, Kind::Free(_)) || variant.type_is_implied;
        let variants = self.form.walker.variants_for(union, value);
        let weighed = variants.iter().map(|variant| (variant, self.misfit(variant, value)));
        let best = weighed.min_by_key(|(variant, misfit)| (*misfit, takes_anything(variant)));
        let best = best.unwrap_or((union, Misfit::default()));
        self.found.extend(key.map(|key| (key, best)));
        best
    }

    fn misfit(&mut self, shape: &'p Shape<'p>, value: &Json<'_>) -> Misfit {
        work::charge(4);
        let (form, walker) = (self.form, self.form.walker);
        let as_it_stands = || Misfit { is_refused: !walker.admits(shape, value), ..Misfit::default() };
        match (&shape.kind, value) {
            _ if !value.is_container() => as_it_stands(),
            (_, Json::Object(members)) if form.is_text(shape) && members.len() == 1 && members.has(TEXT) => {
                Misfit { needs_restoring: true, ..Misfit::default() }
            }
            _ if form.is_text(shape) => Misfit { has_other_members: true, ..as_it_stands() },
            (Kind::Ref(_), _) => self.misfit(walker.plan.target(shape), value),
            (Kind::Union(_), _) => self.best(shape, value).1,
            (Kind::Object(_), Json::Object(members)) => self.of_object(shape, members),
            (Kind::Array(array), Json::Object(members)) if form.is_object(array) => {
                self.of_tuple(shape, array, members)
            }
            (Kind::Array(array), Json::Array(items)) => self.of_array(array, items),
            (Kind::Free(_) | Kind::Values(_), _) if walker.admits(shape, value) => Misfit::default(),
            _ => Misfit {
                has_other_members: true,
                is_refused: true,
                stray_members: 1 + value.children().count(),
                needs_restoring: false,
            },
        }
    }

    fn of_object(&mut self, shape: &'p Shape<'p>, members: &Object<'_>) -> Misfit {
        let (form, mut misfit) = (self.form, Misfit::default());
        let Some(object) = shape.as_object() else { return misfit };
        work::charge(10 + 2 * (object.properties.len() + members.len()) as u64);
        let (others, entries_name, nulls_name) =
            (form.others(object), form.entries_name(shape), form.nulls_name(shape));
        for property in object.properties.iter().filter(|property| !members.has(property.name)) {
            if form.presence(property) != Presence::Optional {
                misfit.add_stray(property.required);
            }
        }
        if entries_name.as_ref().is_some_and(|name| !members.has(name)) {
            misfit.add_stray(false);
        }
        for (name, member) in members.iter().filter(|(name, _)| nulls_name.as_deref() != Some(name)) {
            match (shape.property(name), member) {
                (Some(property), Json::Null) if form.null_is_absence(property) => misfit.needs_restoring = true,
                (Some(property), _) => misfit.add_inner(self.misfit(&property.shape, member)),
                (None, Json::Array(entries)) if entries_name.as_deref() == Some(name) => {
                    misfit.needs_restoring = true;
                    for entry in entries {
                        match entry.text(KEY).and_then(|key| form.other(&others, key)).zip(entry.get(VALUE)) {
                            Some((other, value)) => misfit.add_inner(self.misfit(other, value)),
                            None => misfit.is_refused = true,
                        }
                    }
                }
                (None, _) => match form.other(&others, name) {
                    Some(other) if entries_name.is_none() => misfit.add_inner(self.misfit(other, member)),
                    _ => misfit.add_stray(matches!(form.walker.member(shape, name), Slot::Forbidden)),
                },
            }
        }
        misfit
    }

    fn of_tuple(&mut self, shape: &'p Shape<'p>, array: &'p Array<'p>, members: &Object<'_>) -> Misfit {
        let mut misfit = Misfit { needs_restoring: true, ..Misfit::default() };
        let (nulls_name, mut slots) = (self.form.nulls_name(shape), 0);
        for (name, member) in members.iter().filter(|(name, _)| nulls_name.as_deref() != Some(name)) {
            work::charge(10);
            match (slot_index(array, name), &array.item) {
                (Some(index), _) => {
                    slots += 1;
                    if !member.is_null() || index < *array.count.range().start() {
                        misfit.add_inner(self.misfit(&array.prefix[index], member));
                    }
                }
                (None, Some(item)) if name == MORE_ITEMS => {
                    member.children().for_each(|more| misfit.add_inner(self.misfit(item, more)));
                }
                (None, _) => misfit.add_stray(true),
            }
        }
        if slots < array.prefix.len() {
            misfit.add_stray(true);
        }
        misfit
    }

    fn of_array(&mut self, array: &'p Array<'p>, items: &[Json<'_>]) -> Misfit {
        let is_refused = !array.lengths().contains(&items.len());
        let mut misfit = Misfit { is_refused, has_other_members: self.form.is_object(array), ..Misfit::default() };
        for (index, item) in items.iter().enumerate() {
            match array.slot(index) {
                Slot::Item(slot) => misfit.add_inner(self.misfit(slot, item)),
                slot => misfit.is_refused |= matches!(slot, Slot::Forbidden),
            }
        }
        misfit
    }
}
