//! The plan as a schema within a provider's subset.

use foldhash::HashMap;

use super::constraints::{self, Constraint};
use super::definitions;
use super::form::{Form, KEY, MORE_ITEMS, Presence, Purpose, ROOT, TEXT, VALUE, address, slot_name};
use super::prompt::{self, NULLS_MEANING};
use super::target::{Enforcer, LONG_ENUM, Size};
use crate::base::json::{Json, Member, Object, python_number};
use crate::base::problem::listed;
use crate::base::work;
use crate::schema::load::Types;
use crate::schema::plan::{Array, Kind, Scalar, Shape};

const IN_TEXT: &str = "The value, written as JSON.";

pub fn write<'p>(form: Form<'p>) -> (Json<'p>, Size) {
    let mut writer =
        SchemaWriter { form, names: HashMap::default(), definitions: Vec::new(), size: Size::default(), depth: 0 };
    let root = form.walker.root();
    let mut schema = if form.wraps_root() {
        writer.object(|writer| vec![(ROOT.into(), writer.schema(root, Null::IfAllowed), Presence::Required)])
    } else {
        writer.schema(root, Null::IfAllowed)
    };
    definitions::share(&mut schema, &mut writer.definitions, form.rewrites.purpose);
    let definitions = Some(writer.definitions).filter(|definitions| !definitions.is_empty());
    (with(schema, definitions.map(|definitions| ("$defs", Json::Object(Object::new(definitions))))), writer.size)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Null {
    IfAllowed,
    /// It stands for an absent value.
    Added,
}

struct SchemaWriter<'p> {
    form: Form<'p>,
    /// The names of the shapes that are referred to.
    names: HashMap<usize, String>,
    definitions: Vec<Member<'p>>,
    size: Size,
    depth: usize,
}

fn with<'p>(schema: Json<'p>, keywords: impl IntoIterator<Item = (&'p str, Json<'p>)>) -> Json<'p> {
    let Json::Object(members) = schema else { return schema };
    let added = keywords.into_iter().map(|(keyword, value)| (keyword.into(), value));
    Json::Object(Object::new(members.into_members().into_iter().chain(added).collect()))
}

fn of_type<'p>(types: Types) -> Json<'p> {
    Json::object(types.name().map(|name| ("type", name.into())))
}

fn any_of(mut alternatives: Vec<Json<'_>>) -> Json<'_> {
    if alternatives.len() == 1 { alternatives.remove(0) } else { Json::object([("anyOf", Json::Array(alternatives))]) }
}

/// Nothing may stand beside a reference.
fn described<'p>(schema: Json<'p>, words: &[String]) -> Json<'p> {
    let words = Some(words.join(" ")).filter(|words| !words.is_empty() && schema.get("$ref").is_none());
    work::charge(words.as_ref().map_or(0, String::len) as u64);
    with(schema, words.map(|words| ("description", Json::String(words.into()))))
}

impl<'p> SchemaWriter<'p> {
    fn schema(&mut self, shape: &'p Shape<'p>, null: Null) -> Json<'p> {
        let mut alternatives = self.alternatives(shape);
        let takes_null = alternatives.iter().any(|schema| schema.members().next().is_none());
        if (shape.nullable || null == Null::Added || self.form.may_decline(shape)) && !takes_null {
            alternatives.push(of_type(Types::NULL));
        }
        let schema = any_of(alternatives);
        let own = [shape.annotations.description, schema.text("description")];
        let words: Vec<_> = own.into_iter().flatten().map(str::to_owned).collect();
        described(schema, &words)
    }

    /// Schemas of which a value satisfies one, null aside.
    fn alternatives(&mut self, shape: &'p Shape<'p>) -> Vec<Json<'p>> {
        work::charge(150);
        let alternatives = match &shape.kind {
            Kind::Null => Vec::new(),
            Kind::Ref(_) if self.form.is_text(shape) => vec![self.text()],
            Kind::Ref(_) => vec![self.reference(self.form.walker.plan.target(shape))],
            Kind::Free(Types::ANY) if !self.form.is_closed() && !self.is_converted() => vec![Json::object([])],
            Kind::Free(types) if self.form.is_text(shape) => {
                let scalars = *types & (Types::STRING | Types::NUMBER | Types::BOOLEAN);
                scalars.split().map(of_type).chain([self.text()]).collect()
            }
            Kind::Free(types) => types.without_null().split().map(of_type).collect(),
            Kind::Values(values) => {
                let mut alternatives = self.options(values.options.iter().map(|option| option.value.clone()).collect());
                alternatives.extend(self.form.is_text(shape).then(|| self.text()));
                // A tool has no prompt of ours that says what the options mean.
                let has_meanings = values.options.iter().any(|option| option.description.is_some());
                if has_meanings && self.form.rewrites.purpose == Purpose::Arguments {
                    let words = [format!("({})", prompt::options(values))];
                    return alternatives.into_iter().map(|schema| described(schema, &words)).collect();
                }
                alternatives
            }
            Kind::Scalar(scalar) => match &**scalar {
                Scalar::Score { levels, .. } => self.options(levels.iter().map(Json::integer).collect()),
                _ => vec![self.constrained(of_type(shape.types()), constraints::of(shape))],
            },
            Kind::Object(_) => vec![self.properties(shape)],
            Kind::Array(array) => vec![self.array(shape, array)],
            Kind::Union(variants) => variants.iter().flat_map(|variant| self.variant(variant)).collect(),
        };
        // The root of a schema cannot be a reference, so a root that recurs is written twice.
        let Some(name) = self.names.get(&address(shape)).cloned() else { return alternatives };
        if std::ptr::eq(shape, self.form.walker.root()) {
            self.size.properties *= 2;
            self.size.options *= 2;
            self.size.characters *= 2;
            self.definitions.push((name.into(), any_of(alternatives.clone())));
            return alternatives;
        }
        self.definitions.push((name.into(), any_of(alternatives)));
        vec![self.reference(shape)]
    }

    fn is_converted(&self) -> bool {
        self.form.rewrites.subset.enforcer == Enforcer::Converter
    }

    /// The member that lists the nulls which are values, if the shape has one.
    fn nulls(&mut self, shape: &'p Shape<'p>) -> Option<(String, Json<'p>, Presence)> {
        let name = self.form.nulls_name(shape)?;
        // The names are said in words, since a provider limits the options of all enums together.
        let words = [NULLS_MEANING.to_owned(), listed(self.form.unclear_nulls(shape))];
        let list = with(of_type(Types::ARRAY), [("items", of_type(Types::STRING))]);
        let null = self.form.has_nullable_lists().then(|| of_type(Types::NULL));
        Some((name, described(any_of([list].into_iter().chain(null).collect()), &words), Presence::Required))
    }

    fn variant(&mut self, variant: &'p Shape<'p>) -> Vec<Json<'p>> {
        let describe = |schema: Json<'p>| {
            let words: Vec<_> = [variant.annotations.description, schema.text("description")]
                .into_iter()
                .flatten()
                .map(str::to_owned)
                .collect();
            described(schema, &words)
        };
        self.alternatives(variant).into_iter().map(describe).collect()
    }

    fn reference(&mut self, target: &Shape<'_>) -> Json<'p> {
        let number = self.names.len() + 1;
        let name = self.names.entry(address(target)).or_insert_with(|| format!("node_{number}"));
        Json::object([("$ref", Json::String(format!("#/$defs/{name}").into()))])
    }

    fn text(&mut self) -> Json<'p> {
        self.object(|_| {
            vec![(TEXT.into(), described(of_type(Types::STRING), &[IN_TEXT.to_owned()]), Presence::Required)]
        })
    }

    /// One enum for each type of scalar.
    fn options(&mut self, options: Vec<Json<'p>>) -> Vec<Json<'p>> {
        let of_one_type = |types: Types| {
            let listed: Vec<_> = options.iter().filter(|option| types.overlaps(Types::of(option))).cloned().collect();
            let is_whole = listed.iter().all(|option| Types::of(option) == Types::INTEGER);
            let schema = of_type(if is_whole { Types::of(listed.first()?) } else { types });
            if types == Types::BOOLEAN && (listed.len() == 2 || !self.form.is_closed()) {
                return Some(schema);
            }
            let is_unsafe = |text: &str| text.contains(self.form.rewrites.subset.unsafe_in_enum);
            if listed.iter().filter_map(Json::as_str).any(is_unsafe) {
                return Some(described(schema, &[format!("(one of {})", crate::base::problem::listed(&listed))]));
            }
            let characters = listed.iter().filter_map(Json::as_str).map(|text| text.chars().count()).sum();
            self.size.options += listed.len();
            self.size.characters += characters;
            if listed.len() > LONG_ENUM {
                self.size.long_enum_characters = self.size.long_enum_characters.max(characters);
            }
            let plain = |option: Json<'p>| {
                option
                    .as_number()
                    .map(|digits| Json::Number(python_number(digits).into_owned().into()))
                    .unwrap_or(option)
            };
            Some(with(schema, [("enum", Json::Array(listed.into_iter().map(plain).collect()))]))
        };
        [Types::STRING, Types::NUMBER, Types::BOOLEAN].into_iter().filter_map(of_one_type).collect()
    }

    fn constrained(&self, schema: Json<'p>, constraints: Vec<Constraint<'p>>) -> Json<'p> {
        let (sent, said): (Vec<_>, Vec<_>) =
            constraints.into_iter().partition(|one| one.can_be_sent(self.form.rewrites));
        let words = Some(listed(said.iter().map(Constraint::in_words))).filter(|words| !words.is_empty());
        let schema = with(schema, sent.into_iter().map(|Constraint { keyword, value }| (keyword, value)));
        described(schema, words.map(|words| format!("({words})")).as_slice())
    }

    fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        self.size.depth = self.size.depth.max(self.depth);
        let written = write(self);
        self.depth -= 1;
        written
    }

    fn object(&mut self, members: impl FnOnce(&mut Self) -> Vec<(String, Json<'p>, Presence)>) -> Json<'p> {
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for (name, schema, presence) in self.nested(members) {
            work::charge(name.len() as u64);
            self.size.properties += 1;
            self.size.characters += name.chars().count();
            self.size.union_properties += usize::from(schema.get("anyOf").is_some());
            match presence {
                Presence::Optional => self.size.optional_properties += 1,
                _ => required.push(Json::String(name.clone().into())),
            }
            properties.push((name.into(), schema));
        }
        Json::object([
            ("type", "object".into()),
            ("properties", Json::Object(Object::new(properties))),
            ("required", Json::Array(required)),
            ("additionalProperties", Json::Bool(false)),
        ])
    }

    fn list(&mut self, item: impl FnOnce(&mut Self) -> Json<'p>) -> Json<'p> {
        with(of_type(Types::ARRAY), [("items", self.nested(item))])
    }

    fn properties(&mut self, shape: &'p Shape<'p>) -> Json<'p> {
        let (form, Some(object)) = (self.form, shape.as_object()) else { return Json::Null };
        let others = form.others(object);
        let schema = self.object(|writer| {
            let mut members = Vec::new();
            for property in &object.properties {
                let presence = form.presence(property);
                let null = if presence == Presence::NullIfAbsent { Null::Added } else { Null::IfAllowed };
                members.push((property.name.to_owned(), writer.schema(&property.shape, null), presence));
            }
            let entries = |writer: &mut Self| {
                any_of(
                    others
                        .iter()
                        .map(|(pattern, value)| writer.entry(*pattern, form.other_names(object), value))
                        .collect(),
                )
            };
            members.extend(form.entries_name(shape).map(|name| (name, writer.list(entries), Presence::Required)));
            members.extend(writer.nulls(shape));
            members
        });
        if form.is_closed() || others.is_empty() {
            return schema;
        }
        let values = others.iter().map(|(_, value)| self.schema(value, Null::IfAllowed)).collect();
        with(schema, [("additionalProperties", any_of(values))])
    }

    fn entry(&mut self, pattern: Option<&'p str>, names: Option<&'p Shape<'p>>, value: &'p Shape<'p>) -> Json<'p> {
        let pattern = pattern.map(|pattern| Constraint { keyword: "pattern", value: pattern.into() });
        let key = match (pattern, names) {
            (None, Some(names)) => self.schema(names, Null::IfAllowed),
            (pattern, _) => self.constrained(of_type(Types::STRING), pattern.into_iter().collect()),
        };
        self.object(|writer| {
            vec![
                (KEY.into(), key, Presence::Required),
                (VALUE.into(), writer.schema(value, Null::IfAllowed), Presence::Required),
            ]
        })
    }

    fn array(&mut self, shape: &'p Shape<'p>, array: &'p Array<'p>) -> Json<'p> {
        let list = |writer: &mut Self, item| writer.list(|writer| writer.schema(item, Null::IfAllowed));
        if self.form.is_object(array) {
            return self.object(|writer| {
                let null = |index| if index < *array.count.range().start() { Null::IfAllowed } else { Null::Added };
                let slot = |(index, slot)| (slot_name(index), writer.schema(slot, null(index)), Presence::Required);
                let mut members: Vec<_> = array.prefix.iter().enumerate().map(slot).collect();
                members.extend(
                    array.item.as_ref().map(|item| (MORE_ITEMS.into(), list(writer, item), Presence::Required)),
                );
                members.extend(writer.nulls(shape));
                members
            });
        }
        let slots: Vec<_> = array.prefix.iter().map(|slot| self.schema(slot, Null::IfAllowed)).collect();
        let has_fixed_length = array.item.is_none() && *array.count.range().start() >= slots.len();
        let schema = match &array.item {
            item if self.is_converted() && !slots.is_empty() && !has_fixed_length => {
                let rest = item.iter().map(|item| self.schema(item, Null::IfAllowed));
                let any_item = any_of(slots.into_iter().chain(rest).collect());
                let schema = self.list(|_| any_item);
                return self.constrained(schema, constraints::of(shape));
            }
            Some(item) => list(self, item),
            None if slots.is_empty() => self.list(|_| of_type(Types::NULL)),
            None => of_type(Types::ARRAY),
        };
        // This ends a tuple. A target that has none does not take the keyword.
        let ends_there = array.item.is_none() && !self.form.is_closed();
        let schema = with(schema, ends_there.then(|| ("maxItems", Json::integer(slots.len()))));
        let slots = Some(slots).filter(|slots| !slots.is_empty());
        self.constrained(with(schema, slots.map(|slots| ("prefixItems", Json::Array(slots)))), constraints::of(shape))
    }
}
