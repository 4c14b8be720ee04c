//! The places of a result that can be right or wrong, each with the values that answers gave for it.

use std::ops::Range;

use foldhash::HashMap;

use crate::base::json::{Json, escape_pointer_step, unescape_pointer_step};
use crate::base::lessons::{Key, Questions};
use crate::base::work;
use crate::grounding::Grounded;
use crate::reply::check::{Answer, Doubt, Reason, Rival, Witness};
use crate::schema::plan::{Shape, Slot, Walker};

static NOTHING: Json<'static> = Json::Null;

/// A result as lessons see it. It is the same for one that is being made and for one that was stored.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub walker: Option<Walker<'a>>,
    pub questions: &'a Questions,
    pub answer: &'a Answer<'a>,
    pub doubts: &'a [Doubt],
    pub source: Option<&'a str>,
}

/// Stored in keys, so the numbers never change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlaceKind {
    /// A scalar, or where nothing stands.
    Field = 0,
    /// A row that some answers lack. It either belongs or does not.
    Row = 1,
    /// Whether a list has all its rows.
    List = 2,
    /// A container that is doubted as a whole.
    Whole = 3,
}

/// A set of reasons.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Reasons(u16);

/// A set of answers, by their numbers.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Voters(u64);

pub struct Place<'a> {
    pub kind: PlaceKind,
    pub pointer: &'a str,
    pub field: Key,
    /// Its position among the result's doubts.
    pub doubt: Option<usize>,
    /// The first is what the result has.
    pub candidates: &'a [Candidate<'a>],
    /// Of the doubts on what encloses it.
    pub around: Reasons,
    /// The answers that lack its row.
    pub without_row: Voters,
    /// The object that it is a member of.
    pub holder: Option<&'a Json<'a>>,
}

#[derive(Clone)]
pub struct Candidate<'a> {
    pub value: &'a Json<'a>,
    pub voters: Voters,
    pub reasons: Reasons,
    /// In the source, in bytes.
    pub span: Option<Range<usize>>,
    /// Only where no answer disputes it, since a rival has none.
    pub grounded: Option<&'a Grounded>,
    pub probability: Option<f64>,
    pub can_be_taken: bool,
}

impl Reasons {
    /// Earlier lessons are no evidence.
    pub fn of(reasons: &[Reason]) -> Self {
        Self(
            reasons.iter().filter(|reason| **reason != Reason::Unusual).fold(0, |all, reason| all | 1 << *reason as u8),
        )
    }

    pub fn has(self, reason: Reason) -> bool {
        self.0 & 1 << reason as u8 != 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Voters {
    pub fn of(numbers: &[usize]) -> Self {
        Self(numbers.iter().fold(0, |all, number| all | 1 << (number % 64)))
    }

    /// A result without a vote has one.
    pub fn of_answer(answer: &Answer<'_>) -> Self {
        Self(Self::of(&answer.voters).0.max(1))
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    pub fn numbers(self) -> impl Iterator<Item = usize> {
        (0..(64 - self.0.leading_zeros()) as usize).filter(move |number| self.0 & 1 << number != 0)
    }
}

pub fn is_blank(value: &Json<'_>) -> bool {
    match value {
        Json::String(text) => text.trim().is_empty(),
        Json::Array(_) | Json::Object(_) => value.children().all(is_blank),
        other => other.is_null(),
    }
}

/// What a place takes over from its container.
#[derive(Clone, Copy, Default)]
struct Position<'a> {
    field: Key,
    slot: Option<&'a Shape<'a>>,
    around: Reasons,
    without_row: Voters,
    holder: Option<&'a Json<'a>>,
}

struct Walk<'a, 'v> {
    reading: Reading<'a>,
    voters: Voters,
    /// Those that no place has taken yet.
    doubts: HashMap<&'a str, Vec<usize>>,
    /// By the address of the value.
    grounding: HashMap<usize, &'a Grounded>,
    probabilities: HashMap<&'a str, f64>,
    pointer: String,
    candidates: Vec<Candidate<'a>>,
    visit: &'v mut dyn FnMut(&Place<'_>),
}

impl<'a> Reading<'a> {
    /// Every doubt but an `unusual` one comes to exactly one place.
    pub fn for_each_place(self, visit: &mut dyn FnMut(&Place<'_>)) {
        let Self { answer, .. } = self;
        let mut doubts = HashMap::<_, Vec<_>>::default();
        for (index, doubt) in
            self.doubts.iter().enumerate().filter(|(_, doubt)| !Reasons::of(&doubt.reasons).is_empty())
        {
            doubts.entry(doubt.pointer.as_str()).or_default().push(index);
        }
        let address = |grounded: &'a Grounded| Some((answer.value.at_path(&grounded.loc)?.address(), grounded));
        let mut walk = Walk {
            reading: self,
            voters: Voters::of_answer(answer),
            doubts,
            grounding: answer.grounding().iter().filter_map(address).collect(),
            probabilities: answer
                .confidence
                .iter()
                .flatten()
                .map(|own| (own.pointer.as_str(), own.probability))
                .collect(),
            pointer: String::new(),
            candidates: Vec::new(),
            visit,
        };
        walk.part(&answer.value, Position { slot: self.walker.map(Walker::root), ..Position::default() });
        walk.leftovers();
    }
}

impl<'a> Walk<'a, '_> {
    fn part(&mut self, value: &'a Json<'a>, mut at: Position<'a>) {
        work::charge(10);
        let shape = self.reading.walker.zip(at.slot).map(|(walker, slot)| walker.shape_of(slot, value));
        let has_parts = value.as_array().is_some() || value.children().next().is_some();
        if !has_parts {
            if shape.is_none_or(|shape| !shape.is_generated() && shape.constant().is_none()) {
                let doubt = self.take_doubt(|doubt| !doubt.is_absent || is_blank(value));
                self.place(PlaceKind::Field, value, doubt, at);
            }
            return;
        }
        if let Some(doubt) = self.take_doubt(|doubt| !doubt.is_absent) {
            self.place(PlaceKind::Whole, value, Some(doubt), at);
            at.around = at.around.or(Reasons::of(&self.reading.doubts[doubt].reasons));
        }
        match value.as_array() {
            Some(items) => self.items(value, items, shape, at),
            None => self.members(value, shape, at),
        }
    }

    fn items(&mut self, list: &'a Json<'a>, items: &'a [Json<'a>], shape: Option<&'a Shape<'a>>, at: Position<'a>) {
        let array = shape.and_then(Shape::as_array);
        let prefix = array.map_or(0, |array| array.prefix.len());
        let is_generated = array.and_then(|array| array.item.as_ref()).is_some_and(Shape::is_generated);
        if prefix == 0 && !is_generated && array.is_none_or(|array| items.len() < *array.lengths().end()) {
            let doubt = self.take_doubt(|doubt| doubt.has(Reason::Omitted));
            self.place(PlaceKind::List, list, doubt, at);
        }
        for (index, item) in items.iter().enumerate() {
            let mut digits = itoa::Buffer::new();
            let step = digits.format(index);
            let field = at.field.with_text(if index < prefix { step } else { Questions::ANY });
            let mut inner =
                Position { field, slot: array.and_then(|array| array.slot(index).shape()), holder: None, ..at };
            self.inside(step, |walk| {
                let lacking = if index < prefix { None } else { walk.answers_without(item) };
                if let Some(lacking) = lacking.filter(|lacking| lacking.without(at.without_row).count() > 0) {
                    walk.kept_row(item, lacking, inner);
                    inner.without_row = lacking;
                }
                walk.part(item, inner);
            });
        }
    }

    fn members(&mut self, object: &'a Json<'a>, shape: Option<&'a Shape<'a>>, at: Position<'a>) {
        let declared = shape.and_then(Shape::as_object).map_or(&[][..], |object| &object.properties);
        let absent = declared.iter().filter(|property| object.get(property.name).is_none());
        for (name, member) in object.members().chain(absent.map(|property| (property.name, &NOTHING))) {
            let slot = self.reading.walker.zip(shape).map(|(walker, shape)| walker.member(shape, name));
            let is_declared = matches!(slot, Some(Slot::Property(_)));
            if is_declared || declared.is_empty() || matches!(slot, Some(Slot::Entry(_))) {
                let field =
                    at.field.with_text(if matches!(slot, Some(Slot::Entry(_))) { Questions::ANY } else { name });
                let inner = Position { field, slot: slot.and_then(Slot::shape), holder: Some(object), ..at };
                self.inside(name, |walk| walk.part(member, inner));
            }
        }
    }

    fn inside<T>(&mut self, step: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        let length = self.pointer.len();
        self.pointer.push('/');
        if step.contains(['~', '/']) {
            self.pointer.push_str(&escape_pointer_step(step))
        } else {
            self.pointer.push_str(step)
        }
        let outcome = work(self);
        self.pointer.truncate(length);
        outcome
    }

    fn take_doubt(&mut self, fits: impl Fn(&Doubt) -> bool) -> Option<usize> {
        let here = self.doubts.get_mut(self.pointer.as_str())?;
        let position = here.iter().position(|index| fits(&self.reading.doubts[*index]))?;
        Some(here.remove(position))
    }

    /// The answers that have nothing for any field of this part. None if it has no field that could tell.
    fn answers_without(&mut self, part: &'a Json<'a>) -> Option<Voters> {
        work::charge(4);
        if self.voters.count() == 1 || is_blank(part) {
            return None;
        }
        if !part.is_container() {
            let doubts =
                self.doubts.get(self.pointer.as_str()).into_iter().flatten().map(|index| &self.reading.doubts[*index]);
            let mut rivals = doubts.filter(|doubt| !doubt.is_absent).flat_map(|doubt| &doubt.rivals);
            let nothing = rivals.find(|rival| rival.value.is_null() && rival.witness == Witness::Answer);
            return Some(nothing.map(|rival| Voters::of(&rival.answers)).unwrap_or_default());
        }
        let items =
            part.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string().into(), item));
        let mut common: Option<Voters> = None;
        for (step, child) in part.members().map(|(name, member)| (std::borrow::Cow::from(name), member)).chain(items) {
            let Some(own) = self.inside(&step, |walk| walk.answers_without(child)) else { continue };
            common = Some(Voters(common.unwrap_or(own).0 & own.0));
            if common == Some(Voters::default()) {
                break;
            }
        }
        common
    }

    fn kept_row(&mut self, row: &'a Json<'a>, lacking: Voters, at: Position<'a>) {
        let mut parts = [row].into_iter().chain(row.children());
        let found = parts.find_map(|part| self.grounding.get(&part.address())?.found.as_ref());
        let present = Candidate {
            span: found.map(|found| found.span.bytes()),
            ..Candidate::new(row, self.voters.without(lacking))
        };
        self.candidates.extend([present, Candidate::new(&NOTHING, lacking)]);
        self.hand_over(PlaceKind::Row, None, at);
    }

    /// Rows that were voted out, and doubts where the walk did not come.
    fn leftovers(&mut self) {
        let mut left: Vec<_> = std::mem::take(&mut self.doubts).into_values().flatten().collect();
        left.sort_unstable();
        for index in left {
            let doubt = &self.reading.doubts[index];
            let is_index = |step: &str| step.parse::<usize>().is_ok();
            let steps = doubt.pointer.split('/').skip(1);
            let field = steps.fold(Key::default(), |field, step| {
                field.with_text(&unescape_pointer_step(if is_index(step) { Questions::ANY } else { step }))
            });
            let is_row = doubt.is_absent && doubt.pointer.rsplit('/').next().is_some_and(is_index);
            let value = self.reading.answer.value.at(&doubt.pointer).filter(|_| !is_row).unwrap_or(&NOTHING);
            let kind = if is_row {
                PlaceKind::Row
            } else if value.is_container() {
                PlaceKind::Whole
            } else {
                PlaceKind::Field
            };
            self.pointer.clone_from(&doubt.pointer);
            self.place(kind, value, Some(index), Position { field, ..Position::default() });
        }
    }

    fn place(&mut self, kind: PlaceKind, value: &'a Json<'a>, index: Option<usize>, at: Position<'a>) {
        let doubt = index.map(|index| &self.reading.doubts[index]);
        let is_of_answer = |rival: &&Rival| rival.witness == Witness::Answer;
        let rivals = doubt.into_iter().flat_map(|doubt| &doubt.rivals).filter(is_of_answer);
        let grounded = self.grounding.get(&value.address()).copied();
        self.candidates.push(Candidate {
            reasons: doubt.map(|doubt| Reasons::of(&doubt.reasons)).unwrap_or_default(),
            span: grounded.and_then(Grounded::span).map(|span| span.bytes()),
            grounded: grounded.filter(|_| rivals.clone().next().is_none()),
            probability: self.probabilities.get(self.pointer.as_str()).copied().filter(|_| kind == PlaceKind::Field),
            ..Candidate::new(
                value,
                rivals.clone().fold(self.voters, |left, rival| left.without(Voters::of(&rival.answers))),
            )
        });
        for rival in rivals.filter(|_| kind != PlaceKind::Whole) {
            let voters = Voters::of(&rival.answers);
            let is_of_its_kind = kind == PlaceKind::Row || !rival.value.is_container();
            self.candidates.push(Candidate {
                reasons: Reasons::of(&rival.reasons),
                span: rival.span().map(|span| span.bytes()),
                probability: rival.probability,
                can_be_taken: !rival.is_refused && is_of_its_kind && voters.without(at.without_row).count() > 0,
                ..Candidate::new(&rival.value, voters)
            });
        }
        self.hand_over(kind, index, at);
    }

    fn hand_over(
        &mut self,
        kind: PlaceKind,
        doubt: Option<usize>,
        Position { field, around, without_row, holder, .. }: Position<'a>,
    ) {
        let field = self.reading.questions.as_asked(field).with(kind as u64);
        (self.visit)(&Place {
            kind,
            pointer: &self.pointer,
            field,
            doubt,
            candidates: &self.candidates,
            around,
            without_row,
            holder,
        });
        self.candidates.clear();
    }
}

impl<'a> Candidate<'a> {
    fn new(value: &'a Json<'a>, voters: Voters) -> Self {
        Self {
            value,
            voters,
            reasons: Reasons::default(),
            span: None,
            grounded: None,
            probability: None,
            can_be_taken: true,
        }
    }
}
