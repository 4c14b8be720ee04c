//! Walks a plan beside a value: which shape each part has, and whether the part can be one of its values.

use std::ops::RangeInclusive;

use super::{Array, Entry, Kind, Plan, Property, Rest, Scalar, Shape, Text};
use crate::base::json::{Json, is_number};
use crate::base::path::Trail;
use crate::base::work;
use crate::schema::load::{Checker, Format, Formats, Types};

/// The plan, with the patterns and formats of its schema's validator.
#[derive(Clone, Copy)]
pub struct Walker<'p> {
    pub plan: &'p Plan<'p>,
    checker: &'p Checker,
}

/// What a container's plan says of one member or item.
#[derive(Clone, Copy)]
pub enum Slot<'p> {
    Property(&'p Property<'p>),
    Entry(&'p Entry<'p>),
    Item(&'p Shape<'p>),
    Forbidden,
    Undescribed,
}

impl<'p> Slot<'p> {
    pub fn shape(self) -> Option<&'p Shape<'p>> {
        match self {
            Self::Property(Property { shape, .. }) | Self::Entry(Entry { value: shape, .. }) | Self::Item(shape) => {
                Some(shape)
            }
            Self::Forbidden | Self::Undescribed => None,
        }
    }
}

impl<'p> Array<'p> {
    pub fn slot(&'p self, index: usize) -> Slot<'p> {
        match (self.prefix.get(index), self.rest) {
            (Some(slot), _) => Slot::Item(slot),
            (None, Rest::Uncertain) => Slot::Undescribed,
            (None, Rest::Planned) => self.item.as_ref().map_or(Slot::Forbidden, Slot::Item),
        }
    }

    pub fn lengths(&self) -> RangeInclusive<usize> {
        let planned = self.count.range();
        if self.rest == Rest::Planned { planned } else { *planned.start()..=usize::MAX }
    }
}

impl<'p> Walker<'p> {
    pub fn new(plan: &'p Plan<'p>, checker: &'p Checker) -> Self {
        Self { plan, checker }
    }

    pub fn root(self) -> &'p Shape<'p> {
        &self.plan.root
    }

    /// The slot for a member of this name in an object.
    pub fn member(self, shape: &'p Shape<'p>, name: &str) -> Slot<'p> {
        work::scan(8 + name.len());
        if let Some(property) = shape.property(name) {
            return Slot::Property(property);
        }
        let Some(object) = shape.as_object() else { return Slot::Undescribed };
        let is_certain = object.rest == Rest::Planned;
        let covers = |entry: &&Entry<'_>| entry.pattern.map_or(is_certain, |pattern| self.matches(pattern, name));
        let others = if object.closed && is_certain { Slot::Forbidden } else { Slot::Undescribed };
        object.entries.iter().find(covers).map_or(others, Slot::Entry)
    }

    /// The variants that the value could be of: one alone, if its tag says which.
    pub fn variants_for(self, shape: &'p Shape<'p>, value: &Json<'_>) -> &'p [Shape<'p>] {
        let tagged = shape.index.as_ref().and_then(|index| index.position(value.get(index.tag?)?));
        tagged.map_or(shape.variants(), |position| &shape.variants()[position..=position])
    }

    /// The shape of this value, past references and unions. Of the variants that it satisfies, that is
    /// the first that knows the most of its members.
    pub fn shape_of(self, shape: &'p Shape<'p>, value: &Json<'_>) -> &'p Shape<'p> {
        let shape = self.plan.target(shape);
        if !matches!(shape.kind, Kind::Union(_)) {
            return shape;
        }
        work::charge(1);
        let of_its_type = || {
            let variants = self.variants_for(shape, value).iter().map(|variant| self.plan.target(variant));
            variants.filter(|variant| !std::ptr::eq(*variant, shape) && variant.takes_type_of(value))
        };
        let fit = |variant: &&'p Shape<'p>| {
            let known = value.members().filter(|(name, _)| self.member(variant, name).shape().is_some());
            (self.admits(variant, value), known.count())
        };
        let variant = match (of_its_type().next(), of_its_type().nth(1)) {
            (only, None) => only,
            _ => of_its_type().rev().max_by_key(fit),
        };
        variant.map_or(shape, |variant| self.shape_of(variant, value))
    }

    /// Calls `visit` for the value and each part of it that the plan describes, with its shape.
    pub fn visit<'v>(
        self,
        shape: &'p Shape<'p>,
        value: &'v Json<'v>,
        trail: &Trail<'v>,
        visit: &mut impl FnMut(&'p Shape<'p>, &'v Json<'v>, &Trail<'v>),
    ) {
        work::charge(4);
        let shape = self.shape_of(shape, value);
        visit(shape, value, trail);
        if let (Kind::Array(array), Json::Array(items)) = (&shape.kind, value) {
            for (index, item) in items.iter().enumerate() {
                if let Some(shape) = array.slot(index).shape() {
                    self.visit(shape, item, &trail.index(index), visit);
                }
            }
        }
        for (name, member) in value.members() {
            if let Some(shape) = self.member(shape, name).shape() {
                self.visit(shape, member, &trail.name(name), visit);
            }
        }
    }

    /// False only if the schema refuses the value here. The plan knows less than the validator, so
    /// a value that it admits may still be invalid.
    pub fn admits(self, shape: &'p Shape<'p>, value: &Json<'_>) -> bool {
        work::charge(2);
        let fits = |slot: Slot<'p>, value| match slot {
            Slot::Forbidden => false,
            _ => slot.shape().is_none_or(|shape| self.admits(shape, value)),
        };
        match (&shape.kind, value) {
            (_, Json::Null) if shape.nullable => true,
            (Kind::Ref(_), _) => self.admits(self.plan.target(shape), value),
            _ if shape.type_is_implied && !shape.takes_type_of(value) => true,
            (Kind::Union(_), _) => self.variants_for(shape, value).iter().any(|variant| self.admits(variant, value)),
            (Kind::Values(_), _) => shape.option_position(value).is_some(),
            (Kind::Scalar(scalar), _) => self.admits_scalar(scalar, value),
            (Kind::Free(types), _) => types.overlaps(Types::of(value)),
            (Kind::Array(array), Json::Array(items)) => {
                array.lengths().contains(&items.len())
                    && items.iter().enumerate().all(|(index, item)| fits(array.slot(index), item))
            }
            (Kind::Object(object), Json::Object(members)) => {
                work::charge(object.properties.len() as u64 + members.len() as u64 / 4);
                let all = |containers| {
                    let mut chosen = value.members().filter(|(_, value)| value.is_container() == containers);
                    chosen.all(|(name, value)| match self.member(shape, name) {
                        Slot::Property(_) if object.is_partial && value.is_null() => true,
                        slot => fits(slot, value),
                    })
                };
                // Scalars first: a wrong tag rules a variant out before its depths are searched.
                (object.is_partial
                    || object.properties.iter().all(|property| !property.required || members.has(property.name)))
                    && all(false)
                    && all(true)
            }
            _ => false,
        }
    }

    fn admits_scalar(self, scalar: &Scalar<'_>, value: &Json<'_>) -> bool {
        match (scalar, value) {
            (Scalar::Boolean, Json::Bool(_)) => true,
            (Scalar::Score { range, .. }, Json::Number(digits)) => {
                Types::of(value) == Types::INTEGER && range.contains(digits)
            }
            (Scalar::Number { types, range, .. }, Json::Number(digits)) => {
                types.overlaps(Types::of(value)) && range.contains(digits)
            }
            // The plan does not keep the pattern of a decimal in a string.
            (Scalar::Number { as_text: true, .. }, Json::String(text)) => {
                is_number(text) || text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.".contains(&byte))
            }
            (Scalar::Extracted(rules) | Scalar::Generated { text: rules, .. }, Json::String(text)) => {
                self.admits_text(rules, text)
            }
            _ => false,
        }
    }

    pub fn admits_text(self, rules: &Text<'_>, text: &str) -> bool {
        let format = rules.format.filter(|_| self.checker.formats() == Formats::Asserted).and_then(Format::named);
        work::charge(1 + text.len() as u64 / 16);
        rules.length.range().contains(&text.chars().count())
            && rules.pattern.is_none_or(|pattern| self.matches(pattern, text))
            && format.is_none_or(|format| format.accepts(&text.into()))
    }

    /// Whether the pattern refuses every text that starts with `start`.
    pub fn rules_out(self, pattern: &str, start: &str) -> bool {
        self.checker.patterns().get(pattern).is_some_and(|pattern| pattern.rules_out(start))
    }

    pub fn matches(self, pattern: &str, text: &str) -> bool {
        self.checker.patterns().get(pattern).is_none_or(|pattern| pattern.is_match(text))
    }
}

impl Shape<'_> {
    /// Whether it has values of the value's JSON type, whole numbers and fractions being one type.
    pub fn takes_type_of(&self, value: &Json<'_>) -> bool {
        let wanted = if value.as_number().is_some() { Types::NUMBER } else { Types::of(value) };
        match &self.kind {
            Kind::Values(values) if values.options.len() > super::UNINDEXED => values.declared.overlaps(wanted),
            Kind::Union(variants) => {
                work::charge(variants.len() as u64 / 2);
                variants.iter().any(|variant| variant.takes_type_of(value))
            }
            Kind::Scalar(scalar) if matches!(**scalar, Scalar::Number { as_text: true, .. }) => {
                (Types::NUMBER | Types::STRING).overlaps(wanted)
            }
            _ => self.types().overlaps(wanted),
        }
    }
}
