//! A plan as JSON. The members of `fields` and `arrays` are hashed into fingerprints, so neither
//! their names nor their spelling may change.

use std::ops::Range;

use foldhash::HashMap;
use sha2::{Digest, Sha256};

use super::field::{FieldPlan, Mode};
use super::pointer::{FieldPointer, PlanStep};
use super::shape::{Anchor, Annotations, Array, Kind, Object, Shape};
use super::{Plan, Profile, selector};
use crate::base::json::{Json, ObjectWriter, Style, write_list, write_string};
use crate::base::path::Trail;
use crate::base::problem::{Code, Problem, quoted};
use crate::base::{limits, work};
use crate::schema::load::Document;

pub fn too_large(trail: &Trail<'_>, limit: usize, unit: &str) -> Problem {
    let msg = format!(
        "With references and unions expanded, the plan passes the limit of {limit} {unit} here. Simplify the schema."
    );
    Problem::new(trail, Code::PlanTooLarge, msg)
}

/// The reply of /compile.
pub struct PlanText {
    pub json: String,
    pub fingerprint: String,
    pub warnings: Vec<Problem>,
}

/// An entry of `fields`.
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub struct FieldEntry<'s> {
    pub pointer: &'s str,
    pub field: &'s FieldPlan<'s>,
    pub on_null: &'static str,
}

pub fn write(
    plan: Plan<'_>,
    document: &Document<'_>,
    profile: Profile,
    each_field: &mut dyn FnMut(&FieldEntry<'_>),
) -> Result<PlanText, Vec<Problem>> {
    let Plan { root, warnings, .. } = plan;
    let mut writer = PlanWriter {
        each_field,
        path: FieldPointer::default(),
        fields: String::with_capacity(4 * limits::KIB),
        parallel: HashedList::default(),
        generate: HashedList::default(),
        arrays: HashedList::default(),
        questions: String::new(),
        computed: String::new(),
        surroundings: Surroundings { descriptions: Fingerprint([0; 32]), is_computed: false },
        targets: HashMap::default(),
        overflow: None,
    };
    let mut tree = String::with_capacity(4 * limits::KIB);
    writer.node(&mut tree, &root, true);
    if let Some(pointer) = writer.overflow {
        let mut problem = too_large(&document.trail, limits::PLAN_BYTES, "bytes");
        problem.msg = problem.msg.replace("here", &format!("at {}", quoted(&pointer)));
        return Err(vec![problem]);
    }
    let PlanWriter { mut parallel, generate, mut arrays, .. } = writer;
    parallel.fingerprints.sort_unstable();
    arrays.fingerprints.sort_unstable();
    let mut hashed = String::new();
    let mut groups = ObjectWriter::new(&mut hashed);
    for (name, group) in [("arrays", &arrays), ("generate", &generate), ("parallel", &parallel)] {
        write_list(groups.member(name), &group.fingerprints, |out, fingerprint| fingerprint.write(out));
    }
    drop(groups);

    let lists = [&writer.fields, &arrays.list, &parallel.list, &generate.list, &writer.questions];
    let mut out = String::with_capacity(tree.len() + lists.iter().map(|list| list.len()).sum::<usize>() + 300);
    let mut plan = ObjectWriter::new(&mut out);
    plan.member("fields").extend(["[", &writer.fields, "]"]);
    plan.member("arrays").extend(["[", &arrays.list, "]"]);
    let fingerprint = hex::encode(Fingerprint::of(&hashed).0);
    plan.string("fingerprint", &fingerprint);
    plan.member("tree").push_str(&tree);
    plan.member("phases").extend(["{\"parallel\":[", &parallel.list, "],\"generate\":[", &generate.list, "]}"]);
    let mut whole = format!("{}\n", <&str>::from(profile));
    document.original.write(&mut whole, Style::Compact);
    Fingerprint::of(&whole).write(plan.member("schema_fingerprint"));
    plan.member("questions").extend(["{", &writer.questions, "}"]);
    plan.member("computed").extend(["[", &writer.computed, "]"]);
    Problem::write_all(plan.member("warnings"), &warnings);
    drop(plan);
    Ok(PlanText { json: out, fingerprint, warnings })
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fingerprint([u8; 32]);

impl Fingerprint {
    fn of(text: &str) -> Self {
        Self(Sha256::digest(text).into())
    }

    fn of_parts(parts: [&[u8]; 3]) -> Self {
        Self(parts.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize().into())
    }

    fn write(&self, out: &mut String) {
        let mut digits = [0; 64];
        _ = hex::encode_to_slice(self.0, &mut digits);
        out.extend(["\"", str::from_utf8(&digits).unwrap_or_default(), "\""]);
    }
}

/// The items of a JSON array so far, and a fingerprint for each.
#[derive(Default)]
struct HashedList {
    list: String,
    fingerprints: Vec<Fingerprint>,
}

fn next_item(list: &mut String) -> &mut String {
    if !list.is_empty() {
        list.push(',');
    }
    list
}

/// An entry of `fields` or `arrays`: written once, in reading order, and hashed in order of name.
struct Record<'w> {
    out: &'w mut String,
    members: Vec<(&'static str, Range<usize>)>,
}

impl<'w> Record<'w> {
    fn new(list: &'w mut String, path: &FieldPointer) -> Self {
        let mut record = Self { out: next_item(list), members: Vec::with_capacity(12) };
        record.member("pointer", |out| write_string(out, &path.pointer));
        record.member("path", |out| path.write(out));
        record
    }

    fn member(&mut self, name: &'static str, write: impl FnOnce(&mut String)) {
        self.out.push(if self.members.is_empty() { '{' } else { ',' });
        let start = self.out.len();
        self.out.push('"');
        self.out.push_str(name);
        self.out.push_str("\":");
        write(self.out);
        self.members.push((name, start..self.out.len()));
    }

    fn value(&mut self, name: &'static str, value: Option<Json<'_>>) {
        if let Some(value) = value {
            self.member(name, |out| value.write(out, Style::Sorted));
        }
    }

    fn finish(mut self) -> Fingerprint {
        self.out.push('}');
        work::charge(100 + self.members.iter().map(|(_, span)| span.len() as u64).sum::<u64>() / 4);
        self.members.sort_unstable_by_key(|(name, _)| *name);
        let mut sorted = String::with_capacity(512);
        for (index, (_, span)) in self.members.into_iter().enumerate() {
            sorted.push(if index == 0 { '{' } else { ',' });
            sorted.push_str(&self.out[span]);
        }
        sorted.push('}');
        Fingerprint::of(&sorted)
    }
}

/// What a node has whatever its kind.
#[derive(Clone, Copy)]
struct NodeBasics<'s> {
    required: bool,
    nullable: bool,
    annotations: Annotations<'s>,
}

impl NodeBasics<'_> {
    fn on_null(self) -> &'static str {
        match (self.nullable, self.required) {
            (true, _) => "null",
            (false, true) => "forbid",
            (false, false) => "omit",
        }
    }
}

/// What the nodes around a field add to its question.
#[derive(Clone, Copy)]
struct Surroundings {
    descriptions: Fingerprint,
    is_computed: bool,
}

struct PlanWriter<'s, 'f> {
    each_field: &'f mut dyn FnMut(&FieldEntry<'_>),
    path: FieldPointer,
    fields: String,
    parallel: HashedList,
    generate: HashedList,
    arrays: HashedList,
    questions: String,
    computed: String,
    surroundings: Surroundings,
    /// The enclosing nodes that recur, with their pointers.
    targets: HashMap<Anchor, (String, &'s Shape<'s>)>,
    /// Where the plan grew too large.
    overflow: Option<String>,
}

impl<'s> PlanWriter<'s, '_> {
    fn child(&mut self, out: &mut String, step: &PlanStep<'_>, shape: &'s Shape<'s>, required: bool) {
        let size = out.len()
            + self.fields.len()
            + self.arrays.list.len()
            + self.parallel.list.len()
            + self.generate.list.len();
        work::charge(1);
        if size > limits::PLAN_BYTES {
            self.overflow.get_or_insert_with(|| self.path.pointer.clone());
            return;
        }
        let mark = self.path.push(step);
        self.node(out, shape, required);
        self.path.pop(mark);
    }

    fn node(&mut self, out: &mut String, shape: &'s Shape<'s>, required: bool) {
        self.targets.extend(shape.anchors.iter().map(|anchor| (*anchor, (self.path.pointer.clone(), shape))));
        let common = NodeBasics { required, nullable: shape.nullable, annotations: shape.annotations };
        if let Some(value) = shape.constant() {
            return self.open(out, "const", common).value("value", value);
        }
        let outer = self.surroundings;
        self.surroundings.is_computed |= shape.annotations.is_computed;
        if let (Some(words), Kind::Object(_) | Kind::Array(_) | Kind::Union(_)) =
            (shape.annotations.description, &shape.kind)
        {
            work::scan(words.len());
            self.surroundings.descriptions = Fingerprint::of_parts([
                &outer.descriptions.0,
                &self.path.pointer.len().to_le_bytes()[..4],
                words.as_bytes(),
            ]);
        }
        match &shape.kind {
            Kind::Object(object) => self.object(self.open(out, "object", common), object),
            Kind::Array(array) => self.array(self.open(out, "array", common), array, required),
            Kind::Union(variants) => self.union(self.open(out, "union", common), variants, shape.annotations),
            Kind::Ref(anchor) => self
                .open(out, "ref", common)
                .string("target", self.targets.get(anchor).map_or("", |(pointer, _)| pointer)),
            _ => FieldPlan::of(shape).into_iter().for_each(|field| self.field(out, field, common)),
        }
        self.surroundings = outer;
    }

    fn open<'w>(&self, out: &'w mut String, kind: &str, common: NodeBasics<'_>) -> ObjectWriter<'w> {
        let Annotations { title, description, default, .. } = common.annotations;
        let texts = [Some(self.path.pointer.as_str()), title, description].into_iter().flatten().map(str::len);
        work::scan(texts.chain(default.map(Json::size)).sum());
        let mut node = ObjectWriter::new(out);
        node.string("kind", kind);
        node.string("pointer", &self.path.pointer);
        node.value("required", &Json::Bool(common.required));
        node.value("nullable", &Json::Bool(common.nullable));
        if let Some(title) = title {
            node.string("title", title);
        }
        if let Some(description) = description {
            node.string("description", description);
        }
        if let Some(default) = default {
            node.value("default", default);
        }
        node
    }

    fn object(&mut self, mut node: ObjectWriter<'_>, object: &'s Object<'s>) {
        write_list(node.member("properties"), &object.properties, |out, property| {
            let mut named = ObjectWriter::new(out);
            named.string("name", if self.overflow.is_some() { "" } else { property.name });
            self.child(named.member("node"), &PlanStep::Property(property.name), &property.shape, property.required);
        });
        if !object.entries.is_empty() {
            write_list(node.member("entries"), &object.entries, |out, entry| {
                let mut pair = ObjectWriter::new(out);
                let mark = self.path.push(&PlanStep::Key(entry.pattern));
                let common = NodeBasics { required: true, nullable: false, annotations: entry.key.annotations };
                if self.overflow.is_none()
                    && let Some(key) = FieldPlan::of(&entry.key)
                {
                    self.field(pair.member("key"), key, common);
                }
                self.path.pop(mark);
                self.child(pair.member("value"), &PlanStep::Value(entry.pattern), &entry.value, true);
            });
        }
    }

    fn array(&mut self, mut node: ObjectWriter<'_>, array: &'s Array<'s>, required: bool) {
        let count = |count: &'s Option<String>| count.as_deref().map(|digits| Json::Number(digits.into()));
        let mut record = Record::new(&mut self.arrays.list, &self.path);
        for (name, value) in [
            ("min_items", count(&array.count.least).unwrap_or_else(|| Json::integer(0))),
            ("max_items", count(&array.count.most).unwrap_or_default()),
            ("unique_items", Json::Bool(array.unique == Some(true))),
        ] {
            node.value(name, &value);
            record.value(name, Some(value));
        }
        record.value("required", Some(Json::Bool(required)));
        self.arrays.fingerprints.push(record.finish());
        if !array.prefix.is_empty() {
            let least = *array.count.range().start();
            write_list(node.member("prefix"), array.prefix.iter().enumerate(), |out, (index, slot)| {
                self.child(out, &PlanStep::Slot(index), slot, index < least);
            });
        }
        match &array.item {
            Some(item) => self.child(node.member("item"), &PlanStep::Item, item, true),
            None => node.value("item", &Json::Null),
        }
    }

    fn union(&mut self, mut node: ObjectWriter<'_>, variants: &'s [Shape<'s>], annotations: Annotations<'s>) {
        let target = |variant: &'s Shape<'s>| match &variant.kind {
            Kind::Ref(anchor) => self.targets.get(anchor).map_or(variant, |(_, target)| target),
            _ => variant,
        };
        // Each variant's title is copied, and references can make many of one.
        let titles: usize = variants.iter().filter_map(|variant| variant.annotations.title).map(str::len).sum();
        work::charge(2 * titles as u64);
        let options = selector::options(variants, &variants.iter().map(target).collect::<Vec<_>>());
        let labels: Vec<_> = options.iter().map(selector::label).collect();
        let descriptions: Vec<_> = variants.iter().map(|variant| variant.annotations.description).collect();
        let mark = self.path.push(&PlanStep::Selector);
        let common =
            NodeBasics { required: true, nullable: false, annotations: Annotations { default: None, ..annotations } };
        self.field(node.member("selector"), FieldPlan::choice(options, descriptions), common);
        self.path.pop(mark);
        write_list(node.member("variants"), variants.iter().zip(&labels), |out, (variant, label)| {
            self.child(out, &PlanStep::Variant(label), variant, true);
        });
    }

    fn field(&mut self, out: &mut String, field: FieldPlan<'_>, common: NodeBasics<'_>) {
        let index = self.parallel.fingerprints.len() + self.generate.fingerprints.len();
        let phase = if matches!(field.mode, Mode::Generate { .. }) { &mut self.generate } else { &mut self.parallel };
        (self.each_field)(&FieldEntry { pointer: &self.path.pointer, field: &field, on_null: common.on_null() });
        let fingerprint = write_field(Record::new(&mut self.fields, &self.path), field, common);
        write_string(next_item(&mut phase.list), &self.path.pointer);
        phase.fingerprints.push(fingerprint);
        let Surroundings { descriptions, is_computed } = self.surroundings;
        write_string(next_item(&mut self.questions), &self.path.pointer);
        self.questions.push(':');
        Fingerprint::of_parts([&fingerprint.0, &descriptions.0, &[u8::from(is_computed)]]).write(&mut self.questions);
        if is_computed {
            write_string(next_item(&mut self.computed), &self.path.pointer);
        }
        let mut node = self.open(out, "field", common);
        node.number("field", index);
        fingerprint.write(node.member("fingerprint"));
    }
}

fn write_field(
    mut record: Record<'_>,
    field: FieldPlan<'_>,
    common @ NodeBasics { required, nullable, annotations }: NodeBasics<'_>,
) -> Fingerprint {
    fn texts<'t>(texts: &[Option<&'t str>]) -> Json<'t> {
        // One description can stand for many options, so its copies are paid for before they are made.
        let price = |text: &str| (text.len() + 8 * text.matches(char::is_control).count()) as u64;
        texts.iter().flatten().for_each(|text| work::charge(price(text)));
        Json::Array(texts.iter().map(|text| text.map_or(Json::Null, Json::from)).collect())
    }
    record.value("mode", Some(field.mode.name().into()));
    record.value("type", Some(field.json_type.into()));
    record.value("required", Some(Json::Bool(required)));
    record.value("nullable", Some(Json::Bool(nullable)));
    record.value("on_null", Some(common.on_null().into()));
    record.value("title", annotations.title.map(Json::from));
    record.value("description", annotations.description.map(Json::from));
    record.value("format", field.format.map(Json::from));
    match field.mode {
        Mode::Choice { options, descriptions } => {
            record.value("options", Some(Json::Array(options)));
            record.value("option_descriptions", descriptions.iter().any(Option::is_some).then(|| texts(&descriptions)));
        }
        Mode::Score { levels, labels } => {
            record.member("levels", |out| write_list(out, levels, |out, level| out.push_str(level)));
            record.value("level_labels", labels.map(texts));
            record.value("null_outcome", nullable.then_some(Json::Bool(true)));
        }
        Mode::Generate { max_tokens } => {
            record.value("max_new_tokens", max_tokens.map(|tokens| Json::Number(tokens.into())))
        }
        Mode::Noul | Mode::Span | Mode::Number | Mode::Date => {}
    }
    record.value("constraints", (!field.constraints.is_empty()).then(|| Json::object(field.constraints)));
    record.finish()
}
