//! One document's value against its label, field by field.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use strum::IntoStaticStr;

use super::Tally;
use crate::base::json::{Json, escape_pointer_step};
use crate::base::path::{Link, Path, Trail};
use crate::base::problem::{Code, Refusal};
use crate::base::work;
use crate::evidence::node::{Node, NodeKind, side_by_side};
use crate::evidence::pairing::{self, Features};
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
    pub(crate) id: Json<'static>,
    pub(crate) value: Json<'static>,
    pub(crate) label: Json<'static>,
}

#[derive(Default)]
pub struct ScoredDocument {
    pub(super) tally: Tally,
    pub(super) fields: IndexMap<String, Tally>,
    pub(super) mistakes: Vec<Mistake>,
    pub(super) has_doubts: bool,
    /// The doubt of each field that has one, and whether the field is right.
    pub(super) doubted: Vec<(f64, bool)>,
    pub(super) has_baseline: bool,
    pub(super) baseline: Tally,
    pub(super) fixed: usize,
    pub(super) broken: usize,
}

/// What a run's `doubts` say of a field, or of a row and all in it.
#[derive(Clone, Copy, Default)]
struct FieldDoubt {
    doubt: f64,
    is_disputed: bool,
}

#[derive(Default)]
struct FieldDoubts<'a> {
    by_pointer: HashMap<&'a str, FieldDoubt>,
    /// The rows that were voted out, by the pointer of their list.
    lost_rows: HashMap<&'a str, Vec<(&'a Json<'a>, FieldDoubt)>>,
}

/// One field that either side fills.
struct Compared<'a> {
    field: String,
    trail: Trail<'a>,
    value: Option<&'a Node<'a>>,
    label: Option<&'a Node<'a>>,
    flag: FieldDoubt,
    verdict: Option<Verdict>,
}

impl ScoredDocument {
    /// `document` is the item of `documents` at `position`.
    pub fn new(walker: Option<Walker<'_>>, document: &Json<'_>, position: usize) -> Result<Self, Refusal> {
        let invalid = |name: &str, code, msg| {
            Refusal::invalid_request(Path::from("documents").index(position).name(name), code, msg)
        };
        let Some(label) = document.get("label") else {
            return Err(invalid(
                "label",
                Code::MissingMember,
                "A document is an object with \"label\", the right value, and \"value\", the run's.",
            ));
        };
        let doubts = document.get("doubts").filter(|doubts| !doubts.is_null());
        let flags = doubts.map_or(Some(FieldDoubts::default()), FieldDoubts::read);
        let flags = flags.ok_or_else(|| {
            invalid(
                "doubts",
                Code::InvalidMember,
                "\"doubts\" must be an array of {\"pointer\", \"doubt\"}, each doubt from 0 to 1.",
            )
        })?;
        let label = Node::of_value(walker, label);
        let [value, baseline] =
            ["value", "baseline"].map(|name| document.get(name).map(|value| Node::of_value(walker, value)));
        // A refusal is never overlooked, so all its fields count as reviewed.
        let flag = FieldDoubt { doubt: if value.is_none() { 1.0 } else { 0.0 }, is_disputed: value.is_none() };
        let compared = compare(walker, &flags, value.as_ref(), &label, flag);

        let mut scored = Self { has_doubts: doubts.is_some(), has_baseline: baseline.is_some(), ..Self::default() };
        scored.set_baseline(
            &compared,
            &compare(walker, &FieldDoubts::default(), baseline.as_ref(), &label, FieldDoubt::default()),
        );
        for Compared { field, trail, value, label, flag, verdict } in compared {
            scored.tally.count(verdict);
            scored.fields.entry(field).or_default().count(verdict);
            let doubt = (flag.doubt > 0.0).then_some(flag.doubt);
            scored.doubted.extend(doubt.map(|doubt| (doubt, verdict.is_none())));
            let Some(verdict) = verdict else { continue };
            work::charge(60);
            let [id, value, label] = [document.get("id"), value.map(|node| node.value), label.map(|node| node.value)]
                .map(|part| part.cloned().unwrap_or_default().into_owned());
            let is_unanimous = document.list("voters").len() > 1 && !flag.is_disputed;
            scored.mistakes.push(Mistake {
                document: position,
                verdict,
                pointer: Path::from(&trail).pointer(),
                doubt,
                is_unanimous,
                id,
                value,
                label,
            });
        }
        Ok(scored)
    }

    fn set_baseline(&mut self, now: &[Compared<'_>], before: &[Compared<'_>]) {
        let right = |compared: &[Compared<'_>]| -> HashSet<usize> {
            compared
                .iter()
                .filter(|one| one.verdict.is_none())
                .filter_map(|one| Some(one.label?.value.address()))
                .collect()
        };
        let (right_now, right_before) = (right(now), right(before));
        (self.fixed, self.broken) =
            (right_now.difference(&right_before).count(), right_before.difference(&right_now).count());
        // An invented value has no place in the label, so those are counted by field.
        let mut invented = BTreeMap::<&str, [usize; 2]>::new();
        for (side, compared) in [now, before].into_iter().enumerate() {
            for one in compared.iter().filter(|one| one.verdict == Some(Verdict::Invented)) {
                invented.entry(&one.field).or_default()[side] += 1;
            }
        }
        for [now, before] in invented.into_values() {
            self.fixed += before.saturating_sub(now);
            self.broken += now.saturating_sub(before);
        }
        for one in before {
            self.baseline.count(one.verdict);
        }
    }
}

impl FieldDoubt {
    fn or(self, other: Self) -> Self {
        Self { doubt: self.doubt.max(other.doubt), is_disputed: self.is_disputed || other.is_disputed }
    }
}

impl<'a> FieldDoubts<'a> {
    fn read(doubts: &'a Json<'a>) -> Option<Self> {
        let mut flags = Self::default();
        for entry in doubts.as_array()? {
            work::charge(20);
            let doubt = entry.get("doubt")?.as_number()?.parse().ok().filter(|doubt| (0.0..=1.0).contains(doubt))?;
            let flag = FieldDoubt { doubt, is_disputed: entry.list("reasons").contains(&"disputed".into()) };
            let pointer = entry.text("pointer")?;
            let is_absent = entry.get("absent") == Some(&Json::Bool(true));
            match pointer.rsplit_once('/') {
                Some((list, index)) if is_absent && index.parse::<usize>().is_ok() => {
                    let rivals = entry.list("rivals").iter().filter_map(|rival| rival.get("value"));
                    flags.lost_rows.entry(list).or_default().extend(rivals.take(1).map(|row| (row, flag)));
                }
                _ => _ = flags.by_pointer.entry(pointer).and_modify(|known| *known = known.or(flag)).or_insert(flag),
            }
        }
        Some(flags)
    }
}

fn compare<'a>(
    walker: Option<Walker<'a>>,
    flags: &FieldDoubts<'a>,
    value: Option<&'a Node<'a>>,
    label: &'a Node<'a>,
    flag: FieldDoubt,
) -> Vec<Compared<'a>> {
    let mut comparison = Comparison { walker, flags, compared: Vec::new() };
    comparison.part(
        value,
        Some(label),
        Spot { field: String::new(), trail: Trail::new("value"), is_in_value: true, flag },
    );
    comparison.compared
}

struct Comparison<'c, 'a> {
    walker: Option<Walker<'a>>,
    flags: &'c FieldDoubts<'a>,
    compared: Vec<Compared<'a>>,
}

/// Where a comparison stands.
#[derive(Clone)]
struct Spot<'a> {
    /// With `*` for items.
    field: String,
    trail: Trail<'a>,
    /// False inside a row that only the label has.
    is_in_value: bool,
    flag: FieldDoubt,
}

impl<'a> Spot<'a> {
    fn inner(&self, link: Link<'a>, step: &str) -> Self {
        work::charge(15 + (self.field.len() + step.len()) as u64 / 2);
        Self { field: [&self.field, "/", step].concat(), trail: self.trail.step(link), ..*self }
    }
}

impl<'a> Comparison<'_, 'a> {
    fn part(&mut self, value: Option<&'a Node<'a>>, label: Option<&'a Node<'a>>, mut spot: Spot<'a>) {
        let [value, label] = [value, label].map(|node| node.filter(|node| node.fields > 0));
        let Some(kind) = value.or(label).map(|node| node.kind) else { return };
        if spot.is_in_value && !self.flags.by_pointer.is_empty() {
            spot.flag = spot.flag.or(self
                .flags
                .by_pointer
                .get(Path::from(&spot.trail).pointer().as_str())
                .copied()
                .unwrap_or_default());
        }
        if label.is_some_and(|label| label.kind != kind) {
            self.part(value, None, spot.clone());
            return self.part(None, label, spot);
        }
        match kind {
            NodeKind::List => self.rows(value, label, &spot),
            NodeKind::Object | NodeKind::Tuple => {
                for (link, pair) in side_by_side([value, label]) {
                    let step = match link {
                        Link::Name(name) => escape_pointer_step(name),
                        Link::Index(index) => index.to_string(),
                    };
                    self.part(pair[0], pair[1], spot.inner(link, &step));
                }
            }
            _ => {
                let verdict = match (value, label) {
                    (Some(value), Some(label)) => (!value.is_same(label)).then_some(Verdict::Wrong),
                    (Some(_), None) => Some(Verdict::Invented),
                    (None, _) => Some(Verdict::Missed),
                };
                self.compared.push(Compared {
                    field: spot.field,
                    trail: spot.trail,
                    value,
                    label,
                    flag: spot.flag,
                    verdict,
                });
            }
        }
    }

    fn rows(&mut self, value: Option<&'a Node<'a>>, label: Option<&'a Node<'a>>, spot: &Spot<'a>) {
        let [rows, labels] = [value, label].map(|list| list.map_or(&[][..], |list| &list.children));
        let mut is_paired = vec![false; labels.len()];
        if !rows.is_empty() {
            let [ours, theirs] = [rows, labels].map(|rows| rows.iter().map(Features::of).collect::<Vec<_>>());
            for (row, partner) in rows.iter().zip(pairing::pair(&ours, &theirs)) {
                self.part(Some(row), partner.map(|partner| &labels[partner]), spot.inner(row.link, "*"));
                if let Some(partner) = partner {
                    is_paired[partner] = true;
                }
            }
        }
        let missed: Vec<_> =
            labels.iter().zip(is_paired).filter_map(|(row, is_paired)| (!is_paired).then_some(row)).collect();
        let flags = label.map(|list| self.flags_of_missed(list, &missed, spot)).unwrap_or_default();
        for (row, flag) in missed.into_iter().zip(flags) {
            self.part(
                None,
                Some(row),
                Spot { is_in_value: false, flag: spot.flag.or(flag), ..spot.inner(row.link, "*") },
            );
        }
    }

    /// A reviewer finds a missed row if it is the rival of a doubt.
    fn flags_of_missed(&self, list: &Node<'a>, missed: &[&'a Node<'a>], spot: &Spot<'a>) -> Vec<FieldDoubt> {
        let may_have_rivals = spot.is_in_value && !missed.is_empty() && !self.flags.lost_rows.is_empty();
        let lost =
            may_have_rivals.then(|| self.flags.lost_rows.get(Path::from(&spot.trail).pointer().as_str())).flatten();
        let Some(lost) = lost else { return vec![FieldDoubt::default(); missed.len()] };
        let rivals: Vec<_> = lost.iter().map(|(row, _)| Features::of(&list.as_item(self.walker, row))).collect();
        let partners = pairing::pair(&missed.iter().map(|row| Features::of(row)).collect::<Vec<_>>(), &rivals);
        partners.into_iter().map(|partner| partner.map(|partner| lost[partner].1).unwrap_or_default()).collect()
    }
}
