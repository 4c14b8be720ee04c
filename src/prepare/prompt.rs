//! What the model is told: the task, each field's meaning, options and mode, and the source.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use super::constraints::{self, Constraint};
use super::form::{Form, KEY, MORE_ITEMS, Presence, ROOT, TEXT, VALUE, slot_name};
use crate::json::Json;
use crate::plan::{Array, Kind, Scalar, Shape};
use crate::problem::listed;
use crate::schema::Types;
use crate::work;

const EXTRACT: &str = "Fill in the fields from the source text, and answer with JSON alone. Copy the shortest words that give each value. \
    If the source does not state a value, write null, or leave an optional field out.";
const WRITE: &str = "Fill in the fields, and answer with JSON alone.";
/// Providers want a last turn from the user.
pub const WITHOUT_SOURCE: &str = "Write the JSON.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Extract,
    Write,
}

pub fn system(form: Form<'_>, task: Task) -> String {
    let root = form.walker.root();
    let mut writer = Writer { form, out: if task == Task::Extract { EXTRACT } else { WRITE }.to_owned(), depth: 0 };
    if let Some(description) = root.annotations.description.filter(|_| root.as_object().is_some()) {
        writer.out.extend(["\n", &one_line(description)]);
    }
    writer.out.push_str("\n\nFields:");
    match root.as_object() {
        Some(_) if !root.nullable => writer.inside(root, task),
        _ => writer.line(if form.wraps_root() { ROOT } else { "the answer" }, root, Presence::Required, task),
    }
    writer.out
}

/// The source between tags that it cannot close: where it has such a tag, theirs is named after its hash.
pub fn source(text: &str) -> String {
    work::scan(2 * text.len());
    let is_tag = |at: usize| {
        let name = text[at + 1..].trim_start_matches(['/', ' ']);
        name.get(.."source".len()).is_some_and(|name| name.eq_ignore_ascii_case("source"))
    };
    let tag = match memchr::memchr_iter(b'<', text.as_bytes()).any(is_tag) {
        true => format!("source-{}", hex::encode(&Sha256::digest(text)[..8])),
        false => "source".to_owned(),
    };
    format!("<{tag}>\n{text}\n</{tag}>")
}

/// Puts a zero-width space into what chat templates use to end a turn, such as `<|im_end|>`, so that it stays text.
pub fn without_marks(text: &str) -> Cow<'_, str> {
    const MARKS: [&str; 12] = [
        "<|",
        "<｜",
        "<s>",
        "</s>",
        "<bos>",
        "<eos>",
        "<start_of_",
        "<end_of_",
        "[INST]",
        "[/INST]",
        "[SYSTEM_PROMPT]",
        "<turn|>",
    ];
    let starts = memchr::memchr2_iter(b'<', b'[', text.as_bytes()).inspect(|_| work::charge(4));
    let (mut safe, mut done) = (String::new(), 0);
    for at in starts.filter(|at| MARKS.iter().any(|mark| text[*at..].starts_with(mark))) {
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

fn name_of(name: &str) -> String {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    if is_plain { name.to_owned() } else { Json::from(name).to_string() }
}

fn option(value: &Json<'_>, meaning: Option<&str>) -> String {
    meaning.map_or_else(|| value.to_string(), |meaning| format!("{value} = {}", one_line(meaning)))
}

struct Writer<'p> {
    form: Form<'p>,
    out: String,
    depth: usize,
}

impl<'p> Writer<'p> {
    fn start_line(&mut self, label: &str) {
        work::charge(40 + (2 * self.depth + label.len()) as u64);
        self.out.extend(["\n", &"  ".repeat(self.depth), "- ", label, ":"]);
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.depth += 1;
        write(self);
        self.depth -= 1;
    }

    fn line(&mut self, label: &str, shape: &'p Shape<'p>, presence: Presence, task: Task) {
        work::charge(40);
        let task = if shape.annotations.is_computed { Task::Write } else { task };
        self.start_line(label);
        // Pydantic titles each field with its own name.
        let letters =
            |text: &str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect::<String>();
        let title = shape.annotations.title.filter(|title| letters(title) != letters(label));
        if let Some(meaning) = shape.annotations.description.or(title) {
            self.out.extend([" ", &one_line(meaning)]);
        }
        let mut words = vec![self.kind(shape, task)];
        words.extend(constraints::of(shape).iter().map(Constraint::in_words));
        words.extend((shape.nullable || presence == Presence::NullIfAbsent).then(|| "or null".to_owned()));
        words.extend((presence == Presence::Optional).then(|| "optional".to_owned()));
        let words = listed(words);
        work::charge(words.len() as u64);
        self.out.extend([" (", &words, ")"]);
        self.indented(|writer| writer.inside(shape, task));
    }

    fn kind(&self, shape: &'p Shape<'p>, task: Task) -> String {
        let held = |what: &str| if task == Task::Extract { format!("{what} from the source") } else { what.to_owned() };
        let kind = match &shape.kind {
            Kind::Null => "null".to_owned(),
            Kind::Values(values) => {
                let options = values.options.iter().filter(|choice| !choice.value.is_null());
                let lead = if shape.constant().is_some() { "always" } else { "one of" };
                format!("{lead} {}", listed(options.map(|choice| option(&choice.value, choice.description))))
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
                Scalar::Number { types, .. } => {
                    held(if *types == Types::INTEGER { "a whole number" } else { "a number" })
                }
                Scalar::Extracted(text) if text.is_date() => held("a date"),
                Scalar::Extracted(_) => held(if task == Task::Extract { "text copied" } else { "text" }),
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

    fn inside(&mut self, shape: &'p Shape<'p>, task: Task) {
        match &shape.kind {
            Kind::Object(object) => {
                for property in &object.properties {
                    self.line(&name_of(property.name), &property.shape, self.form.presence(property), task);
                }
                self.others(shape, task);
            }
            Kind::Array(array) => self.items(array, task),
            Kind::Union(variants) => {
                (1..).zip(variants).for_each(|(number, variant)| {
                    self.line(&format!("kind {number}"), variant, Presence::Required, task)
                });
            }
            _ => {}
        }
    }

    fn others(&mut self, shape: &'p Shape<'p>, task: Task) {
        let others = shape.as_object().map(|object| self.form.others(object)).unwrap_or_default();
        let rule = shape.as_object().and_then(|object| self.form.other_names(object)).map(|names| {
            let limits = constraints::of(names);
            listed([self.kind(names, Task::Write)].into_iter().chain(limits.iter().map(Constraint::in_words)))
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
                writer.line(&format!("{lead} {names}"), value, Presence::Required, task);
            }
        };
        let Some(name) = self.form.entries_name(shape) else { return write(self, "under") };
        self.start_line(&name);
        self.out.push_str(&format!(" (a list of further members, each with its name as {KEY})"));
        self.indented(|writer| write(writer, &format!("{VALUE}, for")));
    }

    fn items(&mut self, array: &'p Array<'p>, task: Task) {
        let is_object = self.form.is_object(array);
        for (index, slot) in array.prefix.iter().enumerate() {
            let label = if is_object { slot_name(index) } else { format!("item {}", index + 1) };
            self.line(&label, slot, Presence::Required, task);
        }
        let label = match (is_object, array.prefix.is_empty()) {
            (true, _) => format!("each of {MORE_ITEMS}"),
            (_, true) => "each item".to_owned(),
            _ => "each further item".to_owned(),
        };
        if let Some(item) = &array.item {
            self.line(&label, item, Presence::Required, task);
        }
    }
}
