//! The place of a node in a plan, as a pointer and as a path.
//!
//! A name's `~` is always written `~0`, so no name can be mistaken for a step that starts with `~`
//! and a letter. Callers store these, and fingerprints hash them: the spelling is fixed.

use crate::base::json::{Json, Style};

pub enum PlanStep<'s> {
    Property(&'s str),
    Item,
    Slot(usize),
    Selector,
    Variant(&'s str),
    Key(Option<&'s str>),
    Value(Option<&'s str>),
}

/// Both spellings as text, so that a step costs no more than its own length.
#[derive(Default)]
pub struct FieldPointer {
    pub pointer: String,
    /// The items of the JSON array, each with a comma before it.
    items: String,
}

pub struct PointerLength(usize, usize);

impl FieldPointer {
    pub fn push(&mut self, step: &PlanStep<'_>) -> PointerLength {
        let mark = PointerLength(self.pointer.len(), self.items.len());
        let tagged = |tag, text: Option<_>| Json::object([(tag, text.map_or(Json::Null, Json::from))]);
        let slot;
        let (prefix, text, item) = match *step {
            PlanStep::Property(name) => ("", Some(name), name.into()),
            PlanStep::Item => ("*", None, Json::Null),
            PlanStep::Slot(index) => {
                slot = index.to_string();
                ("", Some(slot.as_str()), Json::integer(index))
            }
            PlanStep::Selector => ("~which", None, Json::object([("which", Json::Bool(true))])),
            PlanStep::Variant(label) => ("~as", Some(label), tagged("as", Some(label))),
            PlanStep::Key(pattern) => ("~key", pattern, tagged("key", pattern)),
            PlanStep::Value(pattern) => ("~value", pattern, tagged("value", pattern)),
        };
        self.pointer.push('/');
        self.pointer.push_str(prefix);
        if !prefix.is_empty() && text.is_some() {
            self.pointer.push(':');
        }
        for c in text.unwrap_or_default().chars() {
            match c {
                '~' => self.pointer.push_str("~0"),
                '/' => self.pointer.push_str("~1"),
                '*' => self.pointer.push_str("~2"),
                _ => self.pointer.push(c),
            }
        }
        self.items.push(',');
        item.write(&mut self.items, Style::Compact);
        mark
    }

    pub fn pop(&mut self, PointerLength(pointer, items): PointerLength) {
        self.pointer.truncate(pointer);
        self.items.truncate(items);
    }

    pub fn write(&self, out: &mut String) {
        out.push('[');
        out.push_str(self.items.get(1..).unwrap_or_default());
        out.push(']');
    }
}
