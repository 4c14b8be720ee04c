//! What labels have taught, as data. `evidence/lessons` learns it and applies it, and `doors/wire/lessons.rs` stores it.

use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::json::unescape_pointer_step;
use super::problem::{Code, Refusal};
use super::work;

/// A hash that stands for a field, a value or a signal. Callers store these, so the function never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

/// The part of a [`Key`] that is stored.
pub type ShortKey = u32;

/// Every weight is a whole number of these.
pub const WEIGHT_UNIT: f32 = 1.0 / 128.0;

impl Key {
    /// The finalizer of SplitMix64.
    pub fn with(self, number: u64) -> Self {
        let mixed = self.0.rotate_left(23) ^ number.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(mixed ^ mixed >> 31)
    }

    pub fn and(self, other: Self) -> Self {
        self.with(other.0)
    }

    /// One step of FNV-1a.
    pub fn with_char(self, c: char) -> Self {
        Self((self.0 ^ u64::from(c)).wrapping_mul(0x100_0000_01b3))
    }

    pub fn with_text(self, text: &str) -> Self {
        text.chars().fold(self.with(1), Self::with_char)
    }

    pub fn short(self) -> ShortKey {
        (self.with(0).0 >> 32) as ShortKey
    }
}

/// What a run's labels have taught: the `lessons` of `POST /learn`. It is cheap to clone, and threads can share it.
#[derive(Clone)]
pub struct Lessons(pub(crate) Arc<Taught>);

#[derive(Default)]
pub struct Taught {
    /// That was asked for.
    pub accuracy: f64,
    pub threshold: f64,
    /// How many answers most of the labelled documents had, and whether most had a source.
    pub voters: usize,
    pub has_source: bool,
    /// The names of the reasons that the labelled documents showed.
    pub reasons: Vec<String>,
    /// The fields of the schema, by their pointers alone.
    pub schema: HashSet<ShortKey>,
    /// How far each signal's weight is from the one that it starts with.
    pub weights: HashMap<ShortKey, f32>,
    /// By a field with one of its values, words or forms.
    pub seen: HashMap<ShortKey, Seen>,
    /// By a field, once for where it is filled and once for where it is empty.
    pub records: HashMap<ShortKey, Record>,
}

/// In how many documents a label had it, and in how many an answer had it and the label did not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seen {
    pub right: u32,
    pub wrong: u32,
}

impl Seen {
    /// In a byte each, with the same ratio.
    pub fn as_stored(self) -> Self {
        let divisor = self.right.max(self.wrong).div_ceil(u8::MAX.into()).max(1);
        Self { right: self.right.div_ceil(divisor), wrong: self.wrong.div_ceil(divisor) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Record {
    pub labels: u32,
    /// Of those, how many the least reliable answer had wrong.
    pub mistakes: u32,
}

impl Taught {
    pub fn memory(&self) -> usize {
        16 * (self.schema.len() + self.weights.len() + self.seen.len() + self.records.len())
    }

    /// A schema may have gained, lost or changed some fields since.
    pub fn check_fit(&self, questions: &Questions) -> Result<(), Refusal> {
        work::charge(questions.0.len() as u64);
        let shared = questions.0.keys().filter(|field| self.schema.contains(&field.short())).count();
        let (then, now) = (self.schema.len(), questions.0.len());
        if then + now > 0 && 4 * shared <= then.min(now) {
            let msg = format!(
                "These lessons are for another schema: of their {then} fields, this one has {shared}. \
                    Learn from labels for this schema."
            );
            return Err(Refusal::invalid_request("lessons", Code::InvalidLessons, msg));
        }
        Ok(())
    }
}

impl fmt::Debug for Lessons {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Lessons").field("threshold", &self.0.threshold).finish_non_exhaustive()
    }
}

/// For each field of a schema, a hash of what a model is told about it. The variants of a union share their fields.
#[derive(Default)]
pub struct Questions(HashMap<Key, Key>);

impl Questions {
    /// The step of a field's pointer for any item of a list, and any entry of a map.
    pub const ANY: &str = "*";

    /// From the `questions` of a plan.
    pub fn new<'q>(entries: impl Iterator<Item = (&'q str, &'q str)>) -> Self {
        let mut questions = HashMap::<Key, Key>::default();
        for (pointer, hash) in entries.filter(|(pointer, _)| !pointer.contains("/~which") && !pointer.contains("/~key"))
        {
            let steps = pointer.split('/').skip(1).filter(|step| !step.starts_with("~as"));
            let field = steps.fold(Key::default(), |field, step| match step.starts_with("~value") {
                true => field.with_text(Self::ANY),
                false => field.with_text(&unescape_pointer_step(&step.replace("~2", "*"))),
            });
            let question = questions.entry(field).or_default();
            *question = question.with_text(hash);
        }
        Self(questions)
    }

    /// A field that is asked in other words is another field.
    pub fn as_asked(&self, field: Key) -> Key {
        self.0.get(&field).map_or(field, |question| field.and(*question))
    }

    pub fn fields(&self) -> impl ExactSizeIterator<Item = Key> {
        self.0.keys().copied()
    }
}
