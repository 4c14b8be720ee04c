//! What the schema says about a value of which only the start is known.

use crate::base::json::Json;
use crate::base::work;
use crate::reply::check::Coerce;
use crate::request::{Adapted, Form};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::{Kind, Property, Shape, Slot, Walker};

/// The caller's schemas: one, or one for each tool.
#[derive(Clone, Copy, Default)]
pub struct Schemas<'p> {
    pub loaded: Option<&'p Loaded>,
    pub adapted: Option<&'p Adapted>,
}

/// One schema, and the form in which the model writes its values.
#[derive(Clone, Copy, Default)]
pub struct Guide<'p> {
    schema: Option<&'p Compiled<'p>>,
    walker: Option<Walker<'p>>,
    pub form: Option<Form<'p>>,
}

/// The place of one value in its container.
#[derive(Default)]
pub struct Place<'p> {
    pub key: Option<String>,
    /// Several under a union whose variant is not known. None where the schema says nothing.
    pub shapes: Vec<&'p Shape<'p>>,
    pub property: Option<&'p Property<'p>>,
    /// Its object has properties, and this is none of them.
    pub is_undeclared: bool,
}

impl<'p> Schemas<'p> {
    fn guide(self, schema: &'p Compiled<'p>) -> Guide<'p> {
        Guide {
            schema: Some(schema),
            walker: schema.walker().ok(),
            form: self.adapted.and_then(|adapted| adapted.form(schema)),
        }
    }

    pub fn has_tools(self) -> bool {
        self.loaded.is_some_and(|loaded| loaded.tools().next().is_some())
    }

    /// None if only a call can be the answer.
    pub fn of_text(self) -> Option<Guide<'p>> {
        self.loaded.map_or(Some(Guide::default()), |loaded| Some(self.guide(loaded.for_text()?)))
    }

    /// Without tools, the one schema is for every call.
    pub fn of_tool(self, name: &str) -> Option<Guide<'p>> {
        if !self.has_tools() {
            return self.of_text();
        }
        let loaded = self.loaded?;
        work::charge(loaded.parts().len() as u64);
        loaded.parts().iter().find(|part| part.tool == Some(name)).map(|part| self.guide(part))
    }
}

impl<'p> Guide<'p> {
    pub fn root(self) -> Place<'p> {
        Place { shapes: self.walker.map(Walker::root).into_iter().collect(), ..Place::default() }
    }

    pub fn accepts(self, value: &Json<'_>) -> bool {
        self.schema.is_none_or(|schema| schema.accepts(value))
    }

    pub fn member(self, objects: &[&'p Shape<'p>], key: String) -> Place<'p> {
        let mut place = Place::default();
        for slot in self.walker.iter().flat_map(|walker| objects.iter().map(|object| walker.member(object, &key))) {
            place.shapes.extend(slot.shape());
            if let Slot::Property(property) = slot {
                place.property = Some(property);
            }
        }
        // A form may give a shape to the members that the plan leaves open.
        if let (Some(form), [shape], []) = (self.form, objects, &place.shapes[..]) {
            place.shapes.extend(shape.as_object().and_then(|object| form.other(&form.others(object), &key)));
        }
        let has_properties = |shape: &&Shape<'_>| shape.as_object().is_some_and(|object| !object.properties.is_empty());
        Place { is_undeclared: place.shapes.is_empty() && objects.iter().any(has_properties), key: Some(key), ..place }
    }

    pub fn item(self, arrays: &[&'p Shape<'p>], index: usize) -> Place<'p> {
        let item = |shape: &&'p Shape<'p>| shape.as_array()?.slot(index).shape();
        Place { shapes: arrays.iter().filter_map(item).collect(), ..Place::default() }
    }

    /// The shapes, past references and unions, that a value which starts as `start` could be written for.
    pub fn variants(self, shapes: &[&'p Shape<'p>], start: &Json<'_>) -> Vec<&'p Shape<'p>> {
        let mut found = Vec::new();
        shapes.iter().for_each(|shape| self.collect(shape, start, &mut found));
        found
    }

    fn collect(self, shape: &'p Shape<'p>, start: &Json<'_>, found: &mut Vec<&'p Shape<'p>>) {
        work::charge(2 + found.len() as u64 / 8);
        let fits = match (&shape.kind, self.walker) {
            _ if self.is_rewritten(shape) => start.as_object().is_some() || shape.takes_type_of(start),
            (Kind::Ref(_), Some(walker)) => return self.collect(walker.plan.target(shape), start, found),
            (Kind::Union(variants), _) => {
                return variants.iter().for_each(|variant| self.collect(variant, start, found));
            }
            _ => shape.type_is_implied || shape.takes_type_of(start),
        };
        if fits && !found.iter().any(|known| std::ptr::eq(*known, shape)) {
            found.push(shape);
        }
    }

    /// Whether it is written as an object that can be turned back only once it is whole: JSON text, or a tuple.
    pub fn is_rewritten(self, shape: &Shape<'_>) -> bool {
        self.form.is_some_and(|form| {
            form.is_text(shape) || matches!(&shape.kind, Kind::Array(array) if form.is_object(array))
        })
    }

    /// The variant of a union that the first members of an object name by its tag.
    pub fn tagged(self, place: &Place<'p>, members: &Json<'_>) -> Option<&'p Shape<'p>> {
        let (walker, [shape]) = (self.walker?, &place.shapes[..]) else { return None };
        let union =
            Some(walker.plan.target(shape)).filter(|union| union.variants().len() > 1 && !self.is_rewritten(shape))?;
        if let [variant] = walker.variants_for(union, members) { Some(variant) } else { None }
    }

    /// Whether coercion may change a value that starts as `start`, and stands `depth` containers deep.
    pub fn may_coerce_start(self, coerce: Coerce, place: &Place<'p>, start: &Json<'_>, depth: usize) -> bool {
        let has_other_type = || !place.shapes.is_empty() && self.variants(&place.shapes, start).is_empty();
        match coerce {
            Coerce::None => false,
            Coerce::Default => depth == 1 && start.is_container() && has_other_type(),
            Coerce::Lenient => place.is_undeclared || has_other_type(),
        }
    }

    pub fn may_coerce_whole(self, coerce: Coerce, place: &Place<'p>, value: &Json<'_>) -> bool {
        let is_refused = |walker: Walker<'p>| {
            !place.shapes.is_empty() && !place.shapes.iter().any(|shape| walker.admits(shape, value))
        };
        coerce == Coerce::Lenient && (place.is_undeclared || self.walker.is_some_and(is_refused))
    }
}
