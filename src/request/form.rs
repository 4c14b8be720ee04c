//! The form in which a model writes a plan's values for one target. The schema, the prompt, the examples and
//! the way back all ask here, so they cannot disagree.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::constraints;
use super::target::{Enforcer, Objects, Recursion, Subset};
use crate::base::json::Json;
use crate::base::work;
use crate::schema::load::Types;
use crate::schema::plan::{Anchor, Array, Kind, Object, Property, Rest, Shape, Walker};

/// The member that holds a root which is no object.
pub const ROOT: &str = "value";
/// The member that holds a value as JSON text.
pub const TEXT: &str = "json_text";
/// The member that lists the entries of a map.
pub const ENTRIES: &str = "entries";
/// The members of a map's entry.
pub const KEY: &str = "key";
pub const VALUE: &str = "value";
/// The member that holds the items after a tuple's own.
pub const MORE_ITEMS: &str = "more_items";

/// The member that lists the nulls which are values. Beside it, any other null stands for an absent member.
pub const NULLS: &str = "set_to_null";

static ANYTHING: LazyLock<Shape<'static>> = LazyLock::new(|| Kind::Free(Types::ANY).into());

/// What is decided for a plan as a whole. Shapes are known by their addresses, so it serves only that plan.
pub struct Rewrites {
    pub subset: &'static Subset,
    /// References that the provider cannot follow.
    cut_references: HashSet<usize>,
    /// Optional properties that must be written, as null if they are absent.
    always_written: HashSet<usize>,
    /// Objects and tuples in which a null could be a value or stand for an absent one.
    listing_nulls: HashSet<usize>,
    /// Required fields for which the model may write null, because the source may lack them.
    declinable: HashSet<usize>,
    /// A source may hold fewer items or characters than the schema asks for, and the model must be free to say so.
    pub has_source: bool,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Answer,
    /// The arguments of a tool.
    Arguments,
}

/// How many more properties of each kind the provider takes.
#[derive(Clone, Copy)]
pub struct Room {
    pub optional: usize,
    pub unions: usize,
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

pub fn slot_index(array: &Array<'_>, name: &str) -> Option<usize> {
    let index = name.strip_prefix("item_")?.parse::<usize>().ok()?.checked_sub(1)?;
    (index < array.prefix.len() && slot_name(index) == name).then_some(index)
}

/// A constant that is its own default is needed too: it is a union's tag, without which one variant passes for another.
fn is_needed(Property { required, shape, .. }: &Property<'_>) -> bool {
    *required || shape.constant().is_some_and(|tag| !tag.is_null() && shape.annotations.default == Some(tag))
}

impl Rewrites {
    /// Optional properties past the `room` for them are always written, as far as there is room for unions.
    pub fn new(walker: Walker<'_>, subset: &'static Subset, purpose: Purpose, room: Room) -> Self {
        let none = HashSet::default;
        let mut rewrites = Self {
            subset,
            purpose,
            cut_references: none(),
            always_written: none(),
            listing_nulls: none(),
            declinable: none(),
            has_source: false,
        };
        let mut optional = Vec::new();
        rewrites.survey(walker.root(), &mut Vec::new(), 0, &mut optional);
        // A property that is a union anyway uses up none of the spare ones.
        let (unions, plain): (Vec<_>, Vec<_>) =
            optional.iter().partition(|shape| shape.nullable || matches!(shape.kind, Kind::Union(_) | Kind::Free(_)));
        let excess = optional.len().saturating_sub(room.optional);
        let chosen = unions.into_iter().chain(plain.into_iter().take(room.unions)).take(excess);
        rewrites.always_written = chosen.map(|shape: &&Shape<'_>| address(shape)).collect();
        let mut listing_nulls = none();
        Form { walker, rewrites: &rewrites }.find_unclear_nulls(walker.root(), &mut listing_nulls);
        Self { listing_nulls, ..rewrites }
    }

    /// Lets the model write null for required extracted fields, as far as the provider has room for `unions`. The way
    /// back is the same with these as without.
    pub fn allow_for_source(&mut self, walker: Walker<'_>, unions: &mut usize) {
        self.has_source = true;
        self.find_declinable(walker.root(), walker.root().may_be_extracted(), unions);
    }

    pub fn is_declinable(&self, shape: &Shape<'_>) -> bool {
        self.declinable.contains(&address(shape))
    }

    fn find_declinable(&mut self, shape: &Shape<'_>, may_be_lacking: bool, unions: &mut usize) {
        work::charge(4);
        if shape.annotations.is_computed {
            return;
        }
        if may_be_lacking && !shape.nullable {
            let cost = usize::from(!matches!(shape.kind, Kind::Union(_)));
            if let Some(left) = unions.checked_sub(cost) {
                *unions = left;
                self.declinable.insert(address(shape));
            }
        }
        for (position, child) in shape.children().enumerate() {
            let may_be_lacking = match &shape.kind {
                // A piece may begin after a row's heading, whatever kind of field that fills. A list can be left empty.
                Kind::Object(object) => object.properties.get(position).is_some_and(|property| {
                    let is_cell = child.constant().is_none() && !matches!(child.kind, Kind::Array(_) | Kind::Object(_));
                    property.required && (child.may_be_extracted() || object.is_partial && is_cell)
                }),
                Kind::Array(array) => {
                    position < array.prefix.len().min(*array.count.range().start()) && child.may_be_extracted()
                }
                _ => false,
            };
            self.find_declinable(child, may_be_lacking, unions);
        }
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
                matches!(self.rewrites.subset.enforcer, Enforcer::Provider | Enforcer::Converter)
                    && shape.types().overlaps(Types::OBJECT | Types::ARRAY)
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
        work::charge(2 + object.entries.len() as u64);
        let mut others: Others<'p> = object.entries.iter().map(|entry| (entry.pattern, &entry.value)).collect();
        let may_need_more =
            object.has_conditions && !object.closed || object.rest == Rest::Uncertain || self.is_blank_map(object);
        if may_need_more && others.iter().all(|(pattern, _)| pattern.is_some()) {
            others.push((None, &ANYTHING));
        }
        others
    }

    /// An open object that declares nothing is there to hold anything. At the root of a tool, it says that there are no
    /// arguments.
    fn is_blank_map(self, object: &'p Object<'p>) -> bool {
        let is_root = self.walker.root().as_object().is_some_and(|root| std::ptr::eq(root, object));
        let takes_no_arguments = is_root && self.rewrites.purpose == Purpose::Arguments;
        object.properties.is_empty() && object.entries.is_empty() && !object.closed && !takes_no_arguments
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
        has_others.then(|| unused_name(shape, ENTRIES))
    }

    pub fn is_object(self, array: &Array<'_>) -> bool {
        self.is_closed() && !array.prefix.is_empty()
    }
}

/// Nulls: where one stands for an absent value, and where it is a value.
impl<'p> Form<'p> {
    /// Whether a null here means that the property is absent, whatever else is written.
    pub fn null_is_absence(self, property: &Property<'_>) -> bool {
        let Property { required, shape, .. } = property;
        let may_be_written = match self.presence(property) {
            Presence::NullIfAbsent => true,
            Presence::Optional => self.may_decline(shape),
            // Answers of format 1 have null for a tag that is no string.
            Presence::Required => self.is_closed() && shape.constant().is_some_and(|tag| tag.as_str().is_none()),
        };
        may_be_written && !required && !shape.nullable
    }

    /// Whether the model may write null although the schema has none, so that it need not make a value up.
    pub fn may_decline(self, shape: &Shape<'_>) -> bool {
        let is_in_grammar = self.rewrites.subset.enforcer == Enforcer::Grammar && shape.may_be_extracted();
        is_in_grammar || self.rewrites.is_declinable(shape)
    }

    /// Whether a null here could be either. If null is the default, it makes no difference.
    pub fn null_is_unclear(self, property: &Property<'_>) -> bool {
        let shape = &property.shape;
        shape.nullable
            && self.presence(property) == Presence::NullIfAbsent
            && !shape.annotations.default.is_some_and(Json::is_null)
    }

    /// The members of an object or tuple whose null could be either.
    pub fn unclear_nulls(self, shape: &'p Shape<'p>) -> Vec<String> {
        match &shape.kind {
            Kind::Object(object) => {
                let unclear = object.properties.iter().filter(|property| self.null_is_unclear(property));
                unclear
                    .inspect(|property| work::scan(property.name.len()))
                    .map(|property| property.name.to_owned())
                    .collect()
            }
            Kind::Array(array) if self.is_object(array) => {
                let optional = array.prefix.iter().enumerate().skip(*array.count.range().start());
                optional.filter(|(_, slot)| slot.nullable).map(|(index, _)| slot_name(index)).collect()
            }
            _ => Vec::new(),
        }
    }

    fn find_unclear_nulls(self, shape: &'p Shape<'p>, found: &mut HashSet<usize>) {
        work::charge(4);
        found.extend((!self.unclear_nulls(shape).is_empty()).then(|| address(shape)));
        shape.children().for_each(|child| self.find_unclear_nulls(child, found));
    }

    /// The member that lists which of those are values, if there are any.
    pub fn nulls_name(self, shape: &'p Shape<'p>) -> Option<String> {
        self.rewrites.listing_nulls.contains(&address(shape)).then(|| unused_name(shape, NULLS))
    }

    /// Whether that member is itself null when it lists nothing. Not where the provider counts nullable properties.
    pub fn has_nullable_lists(self) -> bool {
        self.rewrites.subset.most.union_properties == usize::MAX
    }
}

fn unused_name(shape: &Shape<'_>, usual: &str) -> String {
    let mut name = usual.to_owned();
    while shape.property(&name).is_some() {
        work::charge(name.len() as u64);
        name.insert_str(0, "more_");
    }
    name
}
