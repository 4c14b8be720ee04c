//! What the model is told: the task, each field's meaning, options and mode, and the source.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use super::constraints::{self, Constraint};
use super::form::{Form, KEY, MORE_ITEMS, Presence, ROOT, TEXT, VALUE, slot_name};
use super::images::PageImage;
use super::outline::{self, Line};
use super::writer::Passage;
use crate::base::json::Json;
use crate::base::problem::listed;
use crate::base::work;
use crate::schema::load::Types;
use crate::schema::plan::{Array, Kind, Scalar, Shape, Values};
use crate::syntax::recover;

const EXTRACT: &str = "Fill in the fields from the source text, and answer with JSON alone. Copy the shortest words that give each value, \
unless a field's name or description asks for something else, such as a summary, a code or a format. \
If the source does not state a value, write null, or leave an optional field out.";
const CONVERSE: &str = "Fill in the fields, and answer with JSON alone. Copy what the user's text or files state, \
unless a field's name or description asks for something else, such as a summary, a code or a format. \
If they should state a value and do not, write null, or leave an optional field out.";
pub const OF_A_PIECE: &str = " The source is one part of a longer document. Write null for what this part does not state. \
    List every item in it, also one that its start or end cuts off. If rows belong to a group that began before this part, \
    list them under a group whose other fields are null.";
const WRITE: &str = "Fill in the fields, and answer with JSON alone.";
/// Providers want a last turn from the user.
pub const WITHOUT_SOURCE: &str = "Write the JSON.";
pub const NULLS_MEANING: &str =
    "Null leaves a field out. To set a field to null instead, also list its name here. That is allowed for:";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// There is a source.
    Extract,
    /// There are only the caller's own turns, which may hold a source.
    Converse,
    Write,
}

impl Task {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Extract => EXTRACT,
            Self::Converse => CONVERSE,
            Self::Write => WRITE,
        }
    }
}

/// What follows the task: what the answer is for, and a line for each field.
pub fn fields(form: Form<'_>, purpose: Option<&str>) -> String {
    let root = form.walker.root();
    let mut out = String::new();
    let own = root.annotations.description.filter(|own| root.as_object().is_some() && Some(*own) != purpose);
    for description in purpose.into_iter().chain(own) {
        out.extend(["\n", &one_line(description)]);
    }
    out.push_str("\n\nFields:");
    let mut list = FieldList { form, lines: Vec::new() };
    match root.as_object() {
        Some(_) if !root.nullable => list.inside(root),
        _ => list.line(if form.wraps_root() { ROOT } else { "the answer" }, root, Presence::Required),
    }
    outline::write(&mut out, &list.lines);
    out
}

/// A part of the source, after what it needs from the earlier parts.
pub fn passage(Passage { text, header, dates }: Passage<'_>, images: &[PageImage<'_>], shows_text: bool) -> String {
    let mut paragraphs = Vec::new();
    if let Some(dates) = dates {
        paragraphs
            .push(format!("The dates in this part lack their year. An earlier part has:\n{}", tagged("dates", dates)));
    }
    if let Some(header) = header {
        paragraphs.push(format!(
            "This part begins inside a table. Its header, from an earlier part:\n{}",
            tagged("header", header)
        ));
    }
    if !images.is_empty() {
        let numbers: Vec<_> = images.iter().map(|(page, _)| page.to_string()).collect();
        paragraphs.push(format!("Each image is a page of the source. Their numbers: {}.", numbers.join(", ")));
    }
    if images.is_empty() || shows_text && !text.trim().is_empty() {
        paragraphs.push(source(text));
    }
    paragraphs.join("\n\n")
}
pub fn source(text: &str) -> String {
    tagged("source", text)
}

/// The text between tags that it cannot close: where it has such a tag, theirs is named after its hash.
fn tagged(name: &str, text: &str) -> String {
    work::scan(2 * text.len());
    let is_tag = |at: usize| {
        let written = text[at + 1..].trim_start_matches(['/', ' ']);
        written.get(..name.len()).is_some_and(|written| written.eq_ignore_ascii_case(name))
    };
    let tag = match memchr::memchr_iter(b'<', text.as_bytes()).any(is_tag) {
        true => format!("{name}-{}", hex::encode(&Sha256::digest(text)[..8])),
        false => name.to_owned(),
    };
    format!("<{tag}>\n{text}\n</{tag}>")
}

/// Puts a zero-width space into what chat templates use to end a turn, such as `<|im_end|>`, so that it stays text.
pub fn without_marks(text: &str) -> Cow<'_, str> {
    let starts = memchr::memchr2_iter(b'<', b'[', text.as_bytes()).inspect(|_| work::charge(4));
    let (mut safe, mut done) = (String::new(), 0);
    for at in starts.filter(|at| recover::starts_template_mark(&text[*at..])) {
        safe.extend([&text[done..=at], "\u{200B}"]);
        done = at + 1;
    }
    if done == 0 { text.into() } else { (safe + &text[done..]).into() }
}

/// So that a description cannot pass for another line of the list.
pub fn one_line(text: &str) -> String {
    work::charge(text.len() as u64);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

fn name_of(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_plain { name.to_owned() } else { Json::from(name).to_string() }
}

fn option(value: &Json<'_>, meaning: Option<&str>) -> String {
    meaning.map_or_else(|| value.to_string(), |meaning| format!("{value} = {}", one_line(meaning)))
}

pub fn options(values: &Values<'_>) -> String {
    let options = values.options.iter().filter(|choice| !choice.value.is_null());
    listed(options.map(|choice| option(&choice.value, choice.description)))
}

struct FieldList<'p> {
    form: Form<'p>,
    lines: Vec<Line>,
}

impl<'p> FieldList<'p> {
    /// The lines that `write` adds.
    fn nested(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Line> {
        let outer = std::mem::take(&mut self.lines);
        write(self);
        std::mem::replace(&mut self.lines, outer)
    }

    fn line(&mut self, label: &str, shape: &'p Shape<'p>, presence: Presence) {
        // Pydantic titles each field with its own name.
        work::charge(80 + 4 * shape.annotations.title.map_or(0, str::len) as u64);
        let title = shape.annotations.title.filter(|title| !letters(title).eq(letters(label)));
        let meaning = shape.annotations.description.or(title).map(one_line);
        let mut rules = Vec::new();
        if shape.annotations.is_computed {
            rules.push("for you to work out".to_owned());
        }
        rules.extend(constraints::of(shape).iter().map(Constraint::in_words));
        if shape.nullable || presence == Presence::NullIfAbsent {
            rules.push("or null".to_owned());
        }
        if presence == Presence::Optional {
            rules.push("optional".to_owned());
        }
        let inside = self.nested(|list| list.inside(shape));
        self.lines.push(Line::new(label, meaning, Some(self.kind(shape)), rules, inside));
    }

    fn kind(&self, shape: &'p Shape<'p>) -> String {
        let kind = match &shape.kind {
            Kind::Null => "null".to_owned(),
            Kind::Values(values) => {
                let lead = if shape.constant().is_some() { "always" } else { "one of" };
                format!("{lead} {}", options(values))
            }
            Kind::Scalar(scalar) => match &**scalar {
                Scalar::Boolean => "true or false".to_owned(),
                Scalar::Score { levels, labels, .. } => {
                    let label = |index: usize| *labels.as_ref()?.get(index)?;
                    format!(
                        "one of {}",
                        listed(
                            levels.iter().enumerate().map(|(index, level)| option(&Json::integer(level), label(index)))
                        )
                    )
                }
                Scalar::Number { types: Types::INTEGER, .. } => "a whole number".to_owned(),
                Scalar::Number { .. } => "a number".to_owned(),
                Scalar::Extracted(text) if text.is_date() || text.is_local_date_time() => "a date".to_owned(),
                Scalar::Extracted(_) => "text".to_owned(),
                Scalar::Generated { max_tokens: Some(most), .. } => {
                    format!("text in your own words, at most {most} tokens")
                }
                Scalar::Generated { .. } => "text in your own words".to_owned(),
            },
            Kind::Free(types) => format!("any JSON {}", types.without_null().name().unwrap_or("value")),
            Kind::Object(_) => "an object".to_owned(),
            Kind::Array(array) if self.form.is_object(array) => "a list, written as an object".to_owned(),
            Kind::Array(_) => "a list".to_owned(),
            Kind::Union(_) => "one of these kinds".to_owned(),
            Kind::Ref(_) => match self.form.walker.plan.target(shape).annotations.title {
                Some(title) => format!("another {}, as above", one_line(title)),
                None => "another of what encloses it, as above".to_owned(),
            },
        };
        if self.form.is_text(shape) { format!("{kind}; an object or list goes into {TEXT}, as JSON") } else { kind }
    }

    fn inside(&mut self, shape: &'p Shape<'p>) {
        match &shape.kind {
            Kind::Object(object) => {
                for property in &object.properties {
                    self.line(&name_of(property.name), &property.shape, self.form.presence(property));
                }
                self.others(shape);
            }
            Kind::Array(array) => self.items(array),
            Kind::Union(variants) => {
                (1..)
                    .zip(variants)
                    .for_each(|(number, variant)| self.line(&format!("kind {number}"), variant, Presence::Required));
            }
            _ => {}
        }
        if let Some(name) = self.form.nulls_name(shape) {
            let names = listed(self.form.unclear_nulls(shape).iter().map(|name| name_of(name)));
            self.lines.push(Line::new(&name, Some(format!("{NULLS_MEANING} {names}")), None, Vec::new(), Vec::new()));
        }
    }

    fn others(&mut self, shape: &'p Shape<'p>) {
        let others = shape.as_object().map(|object| self.form.others(object)).unwrap_or_default();
        let rule = shape.as_object().and_then(|object| self.form.other_names(object)).map(|names| {
            let limits = constraints::of(names);
            listed([self.kind(names)].into_iter().chain(limits.iter().map(Constraint::in_words)))
        });
        let write = |writer: &mut Self, lead: &str| {
            for (pattern, value) in &others {
                let names = pattern.map_or_else(
                    || {
                        rule.as_ref()
                            .map_or_else(|| "any other name".to_owned(), |rule| format!("a name that is {rule}"))
                    },
                    |pattern| format!("a name matching {}", Json::from(pattern)),
                );
                writer.line(&format!("{lead} {names}"), value, Presence::Required);
            }
        };
        let Some(name) = self.form.entries_name(shape) else { return write(self, "under") };
        let inside = self.nested(|list| write(list, &format!("{VALUE}, for")));
        let kind = format!("a list of further members, each with its name as {KEY}");
        self.lines.push(Line::new(&name, None, Some(kind), Vec::new(), inside));
    }

    fn items(&mut self, array: &'p Array<'p>) {
        let is_object = self.form.is_object(array);
        for (index, slot) in array.prefix.iter().enumerate() {
            let label = if is_object { slot_name(index) } else { format!("item {}", index + 1) };
            self.line(&label, slot, Presence::Required);
        }
        let label = match (is_object, array.prefix.is_empty()) {
            (true, _) => format!("each of {MORE_ITEMS}"),
            (_, true) => "each item".to_owned(),
            _ => "each further item".to_owned(),
        };
        if let Some(item) = &array.item {
            self.line(&label, item, Presence::Required);
        }
    }
}
