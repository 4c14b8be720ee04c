//! One document's value against its label, field by field.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::IndexMap;
use strum::IntoStaticStr;

use super::Tally;
use super::comparison::{Compared, Comparison, Suspicion};
use crate::base::json::Json;
use crate::base::path::{Link, Path, Trail};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, quoted, shown};
use crate::base::{limits, work};
use crate::evidence::labelled::Labelled;
use crate::evidence::node::{Node, NodeBuilder, NodeKind, Purpose, wanted_by};
use crate::schema::plan::Walker;

/// What kind of mistake a field is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Verdict {
    /// The value and the label differ.
    Wrong,
    /// Only the label has it.
    Missed,
    /// Only the value has it.
    Invented,
}

/// A field that is not right.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mistake {
    /// The document's position.
    pub document: usize,
    /// Its kind.
    pub verdict: Verdict,
    /// Into the value, or for a row that the value lacks, into the label.
    pub pointer: String,
    /// None if nothing raised one.
    pub doubt: Option<f64>,
    /// Several answers all agree on it. Then the label is often at fault.
    pub is_unanimous: bool,
    pub(crate) id: Arc<Json<'static>>,
    pub(crate) value: Json<'static>,
    pub(crate) label: Json<'static>,
}

#[derive(Default)]
pub struct ScoredDocument {
    pub(super) tally: Tally,
    pub(super) fields: IndexMap<String, Tally>,
    pub(super) mistakes: Vec<Mistake>,
    pub(super) warnings: Problems,
    pub(super) has_doubts: bool,
    /// The doubt of each field that has one, and whether the field is right.
    pub(super) doubted: Vec<(f64, bool)>,
    /// From this threshold down, a person opens the document.
    pub(super) highest_doubt: f64,
    pub(super) baseline: Option<Baseline>,
}

pub(super) struct Baseline {
    pub tally: Tally,
    pub fixed: usize,
    pub broken: usize,
}

impl ScoredDocument {
    /// `document` is the item of `documents` at `position`.
    pub fn new(walker: Option<Walker<'_>>, document: &Labelled<'_>, position: usize) -> Result<Self, Refusal> {
        let id_bytes = document.id.size();
        if id_bytes > limits::ID_BYTES {
            let msg = format!("An id is limited to {} bytes, since each mistake repeats it.", limits::ID_BYTES);
            let place = Path::from("documents").index(position).name("id");
            return Err(Refusal::one(ErrorKind::LimitExceeded, place, Code::IdTooLong, msg));
        }
        let label = NodeBuilder::new(walker, Purpose::Label).of_value(&document.label);
        let result = document.result.as_ref();
        let value = result.map(|result| NodeBuilder::new(walker, Purpose::Score).of_value(&result.value));
        let doubts = result.and_then(|result| result.doubts.as_deref());
        // A refusal is never overlooked, so all its fields count as reviewed.
        let on_whole = if value.is_none() { Suspicion { doubt: 1.0, is_disputed: true } } else { Suspicion::default() };
        let compared = Comparison::new(walker, doubts.unwrap_or_default()).run(value.as_ref(), &label, on_whole);
        let mut scored = Self {
            has_doubts: doubts.is_some(),
            highest_doubt: doubts.into_iter().flatten().map(|doubt| doubt.doubt).fold(on_whole.doubt, f64::max),
            ..Self::default()
        };
        scored.note_unreadable(&label, &document.id, &Trail::new("documents").index(position).name("label"));
        if let Some(baseline) = &document.baseline {
            let earlier = NodeBuilder::new(walker, Purpose::Score).of_value(baseline);
            let before = Comparison::new(walker, &[]).run(Some(&earlier), &label, Suspicion::default());
            scored.baseline = Some(Baseline::of(&compared, &before));
        }
        let (id, has_voters) =
            (Arc::new(document.id.clone().into_owned()), result.is_some_and(|result| result.voters.len() > 1));
        for Compared { field, trail, value, label, suspicion, verdict } in compared {
            scored.tally.count(verdict);
            scored.fields.entry(field).or_default().count(verdict);
            let doubt = (suspicion.doubt > 0.0).then_some(suspicion.doubt);
            scored.doubted.extend(doubt.map(|doubt| (doubt, verdict.is_none())));
            let Some(verdict) = verdict else { continue };
            work::charge(150 + id_bytes as u64);
            let [value, label] =
                [value, label].map(|node| node.map_or(Json::Null, |node| node.value.clone().into_owned()));
            let is_unanimous = has_voters && !suspicion.is_disputed;
            let (pointer, id) = (trail.pointer(), id.clone());
            scored.mistakes.push(Mistake {
                document: position,
                verdict,
                pointer,
                doubt,
                is_unanimous,
                id,
                value,
                label,
            });
        }
        Ok(scored)
    }

    fn note_unreadable<'a>(&mut self, label: &Node<'a>, id: &Json<'_>, trail: &Trail<'a>) {
        work::charge(1);
        if label.kind == NodeKind::Unreadable && !self.warnings.is_full() {
            let msg = match (label.shape, label.link) {
                (None, Link::Name(name)) => format!(
                    "The schema spells {} otherwise, so this field is not counted. Correct the label.",
                    quoted(name)
                ),
                (shape, _) => format!(
                    "The label {} cannot be read as {}, so it is not counted. Correct the label.",
                    shown(label.value),
                    shape.map_or("its field", wanted_by)
                ),
            };
            let of_document = if id.is_null() { String::new() } else { format!("In {}: ", shown(id)) };
            self.warnings.push(Problem::new(trail, Code::UnreadableLabel, of_document + &msg));
        }
        for child in label.children.iter().filter(|child| child.kind != NodeKind::Field) {
            self.note_unreadable(child, id, &trail.step(child.link));
        }
    }
}

impl Baseline {
    fn of(now: &[Compared<'_>], before: &[Compared<'_>]) -> Self {
        let [right_now, right_before] = [now, before].map(|compared| {
            let right = compared.iter().filter(|one| one.verdict.is_none());
            right.filter_map(|one| Some(one.label?.ordinal)).collect::<HashSet<_>>()
        });
        let mut baseline = Self {
            tally: Tally::default(),
            fixed: right_now.difference(&right_before).count(),
            broken: right_before.difference(&right_now).count(),
        };
        // An invented value has no place in the label, so those are counted by field.
        let mut invented = BTreeMap::<&str, [usize; 2]>::new();
        for (side, compared) in [now, before].into_iter().enumerate() {
            for one in compared.iter().filter(|one| one.verdict == Some(Verdict::Invented)) {
                invented.entry(&one.field).or_default()[side] += 1;
            }
        }
        for [now, before] in invented.into_values() {
            baseline.fixed += before.saturating_sub(now);
            baseline.broken += now.saturating_sub(before);
        }
        for one in before {
            baseline.tally.count(one.verdict);
        }
        baseline
    }
}
