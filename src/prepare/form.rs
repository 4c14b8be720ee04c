//! The form in which a model writes a plan's values for one target. The schema, the prompt, the examples and
//! the way back all ask here, so they cannot disagree.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::constraints;
use super::target::{Objects, Recursion, Subset};
use crate::plan::{Anchor, Array, Kind, Object, Property, Rest, Shape, Walker};
use crate::schema::Types;
use crate::work;

/// The member that holds a root which is no object.
pub const ROOT: &str = "value";
/// The member that holds a value as JSON text.
pub const TEXT: &str = "json_text";
/// The members of a map's entry.
pub const KEY: &str = "key";
pub const VALUE: &str = "value";
/// The member that holds the items after a tuple's own.
pub const MORE_ITEMS: &str = "more_items";

static ANYTHING: LazyLock<Shape<'static>> = LazyLock::new(|| Kind::Free(Types::ANY).into());

/// What is decided for a plan as a whole. Shapes are known by their addresses, so it serves only that plan.
pub struct Rewrites {
    pub subset: &'static Subset,
    /// References that the provider cannot follow.
    cut_references: HashSet<usize>,
    /// Optional properties that must be written, as null if they are absent.
    always_written: HashSet<usize>,
}

#[derive(Clone, Copy)]
pub struct Form<'p> {
    pub walker: Walker<'p>,
    pub rewrites: &'p Rewrites,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    NullIfAbsent,
}

/// The members of an object that have no property, and the pattern of their names.
pub type Others<'p> = Vec<(Option<&'p str>, &'p Shape<'p>)>;

pub fn address(shape: &Shape<'_>) -> usize {
    std::ptr::from_ref(shape).addr()
}

pub fn slot_name(index: usize) -> String {
    format!("item_{}", index + 1)
}

/// A constant that is its own default is needed too: it is a union's tag, without which one variant passes for another.
fn is_needed(Property { required, shape, .. }: &Property<'_>) -> bool {
    *required || shape.constant().is_some_and(|tag| tag.as_str().is_some() && shape.annotations.default == Some(tag))
}

impl Rewrites {
    /// `spare_unions` is the number of properties that may still become nullable.
    pub fn new(walker: Walker<'_>, subset: &'static Subset, spare_unions: usize) -> Self {
        let mut rewrites = Self { subset, cut_references: HashSet::default(), always_written: HashSet::default() };
        let mut optional = Vec::new();
        rewrites.survey(walker.root(), &mut Vec::new(), 0, &mut optional);
        // A property that is a union anyway uses up none of the spare ones.
        let (unions, plain): (Vec<_>, Vec<_>) =
            optional.iter().partition(|shape| shape.nullable || matches!(shape.kind, Kind::Union(_) | Kind::Free(_)));
        let excess = optional.len().saturating_sub(subset.most.optional_properties);
        let chosen = unions.into_iter().chain(plain.into_iter().take(spare_unions)).take(excess);
        rewrites.always_written = chosen.map(|shape: &&Shape<'_>| address(shape)).collect();
        rewrites
    }

    /// `anchors` are those above `shape`. The first `behind_optional` have an optional property on the way here.
    fn survey<'p>(
        &mut self,
        shape: &'p Shape<'p>,
        anchors: &mut Vec<Anchor>,
        behind_optional: usize,
        optional: &mut Vec<&'p Shape<'p>>,
    ) {
        work::charge(4 + anchors.len() as u64 / 8);
        let above = anchors.len();
        anchors.extend(&shape.anchors);
        let can_follow = |anchor| match self.subset.recursion {
            Recursion::Anywhere => true,
            Recursion::ThroughOptional => anchors[..behind_optional].contains(anchor),
            Recursion::Nowhere => false,
        };
        if matches!(&shape.kind, Kind::Ref(anchor) if !can_follow(anchor)) {
            self.cut_references.insert(address(shape));
        }
        let properties = shape.as_object().map_or(&[][..], |object| &object.properties);
        for (position, child) in shape.children().enumerate() {
            let is_optional = properties.get(position).is_some_and(|property| !is_needed(property));
            optional.extend(is_optional.then_some(child));
            self.survey(child, anchors, if is_optional { anchors.len() } else { behind_optional }, optional);
        }
        anchors.truncate(above);
    }
}

impl<'p> Form<'p> {
    /// Maps become lists of entries, and tuples objects.
    pub fn is_closed(self) -> bool {
        self.rewrites.subset.objects == Objects::Closed
    }

    pub fn wraps_root(self) -> bool {
        let root = self.walker.root();
        self.is_closed() && (root.as_object().is_none() || root.nullable)
    }

    /// Whether its arrays and objects are written as JSON text.
    pub fn is_text(self, shape: &Shape<'_>) -> bool {
        match &shape.kind {
            Kind::Ref(_) => self.rewrites.cut_references.contains(&address(shape)),
            Kind::Free(types) => self.is_closed() && types.overlaps(Types::OBJECT | Types::ARRAY),
            // Even where objects are open, an enum lists only scalars.
            Kind::Values(_) => {
                !self.rewrites.subset.keywords.is_empty() && shape.types().overlaps(Types::OBJECT | Types::ARRAY)
            }
            _ => false,
        }
    }

    pub fn presence(self, property: &Property<'_>) -> Presence {
        match is_needed(property) {
            true => Presence::Required,
            false if self.rewrites.always_written.contains(&address(&property.shape)) => Presence::NullIfAbsent,
            false => Presence::Optional,
        }
    }

    /// An open object gets no undeclared members, unless parts of its schema outside the plan may ask for them.
    pub fn others(self, object: &'p Object<'p>) -> Others<'p> {
        let mut others: Others<'p> = object.entries.iter().map(|entry| (entry.pattern, &entry.value)).collect();
        let may_need_more = object.has_conditions && !object.closed || object.rest == Rest::Uncertain;
        if may_need_more && others.iter().all(|(pattern, _)| pattern.is_some()) {
            others.push((None, &ANYTHING));
        }
        others
    }

    /// What the names of an object's others must be, if they have no pattern of their own and are not free.
    pub fn other_names(self, object: &'p Object<'p>) -> Option<&'p Shape<'p>> {
        let names = &object.entries.iter().find(|entry| entry.pattern.is_none())?.key;
        (matches!(names.kind, Kind::Values(_)) || !constraints::of(names).is_empty()).then_some(names)
    }

    /// The shape of the member `name` among an object's others.
    pub fn other(self, others: &Others<'p>, name: &str) -> Option<&'p Shape<'p>> {
        let covers =
            |(pattern, _): &&(Option<&str>, _)| pattern.is_none_or(|pattern| self.walker.matches(pattern, name));
        others.iter().inspect(|_| work::charge(1)).find(covers).map(|(_, shape)| *shape)
    }

    /// The member that lists the object's others, if they are listed.
    pub fn entries_name(self, shape: &'p Shape<'p>) -> Option<String> {
        let has_others = self.is_closed() && !self.others(shape.as_object()?).is_empty();
        let mut names = std::iter::successors(Some("entries".to_owned()), |name| Some(format!("more_{name}")));
        has_others.then(|| names.find(|name| shape.property(name).is_none()))?
    }

    pub fn is_object(self, array: &Array<'_>) -> bool {
        self.is_closed() && !array.prefix.is_empty()
    }
}
