//! Walks a value beside its label, and gives each field that either side fills a verdict.

use foldhash::HashMap;

use super::Verdict;
use crate::base::path::{Link, Trail};
use crate::base::work;
use crate::evidence::node::{Node, NodeBuilder, NodeKind, Purpose, side_by_side};
use crate::evidence::pairing::{self, Features};
use crate::reply::check::{Doubt, Reason};
use crate::schema::plan::Walker;

/// What a run's doubts say of a field: its own, and those of all that encloses it.
#[derive(Clone, Copy, Default)]
pub struct Suspicion {
    pub doubt: f64,
    pub is_disputed: bool,
}

impl Suspicion {
    fn of(doubt: &Doubt) -> Self {
        Self { doubt: doubt.doubt, is_disputed: doubt.has(Reason::Disputed) }
    }

    fn or(self, other: Self) -> Self {
        Self { doubt: self.doubt.max(other.doubt), is_disputed: self.is_disputed || other.is_disputed }
    }
}

/// One field that either side fills.
pub struct Compared<'a> {
    /// A pointer with `*` for items.
    pub field: String,
    pub trail: Trail<'a>,
    pub value: Option<&'a Node<'a>>,
    pub label: Option<&'a Node<'a>>,
    pub suspicion: Suspicion,
    /// None if it is right.
    pub verdict: Option<Verdict>,
}

pub struct Comparison<'a> {
    walker: Option<Walker<'a>>,
    by_pointer: HashMap<&'a str, Vec<&'a Doubt>>,
    /// The doubts about what the value lacks, by the pointer of the container.
    lacking: HashMap<&'a str, Vec<&'a Doubt>>,
    compared: Vec<Compared<'a>>,
}

/// Where a comparison stands.
#[derive(Clone)]
struct Spot<'a> {
    field: String,
    trail: Trail<'a>,
    /// False inside a row that only the label has.
    is_in_value: bool,
    is_row: bool,
    suspicion: Suspicion,
}

impl<'a> Spot<'a> {
    fn member(&self, link: Link<'a>) -> Self {
        Self { is_row: false, ..self.inner(link, &link.in_pointer()) }
    }

    fn row(&self, link: Link<'a>) -> Self {
        Self { is_row: true, ..self.inner(link, "*") }
    }

    fn inner(&self, link: Link<'a>, step: &str) -> Self {
        work::charge(30 + (self.field.len() + step.len()) as u64 / 2);
        Self { field: [&self.field, "/", step].concat(), trail: self.trail.step(link), ..*self }
    }
}

impl<'a> Comparison<'a> {
    pub fn new(walker: Option<Walker<'a>>, doubts: &'a [Doubt]) -> Self {
        let mut comparison =
            Self { walker, by_pointer: HashMap::default(), lacking: HashMap::default(), compared: Vec::new() };
        for doubt in doubts {
            work::charge(30);
            comparison.by_pointer.entry(&doubt.pointer).or_default().push(doubt);
            if let (true, Some((container, _))) = (doubt.is_absent, doubt.pointer.rsplit_once('/')) {
                comparison.lacking.entry(container).or_default().push(doubt);
            }
        }
        comparison
    }

    /// `suspicion` is on the whole document.
    pub fn run(mut self, value: Option<&'a Node<'a>>, label: &'a Node<'a>, suspicion: Suspicion) -> Vec<Compared<'a>> {
        let root =
            Spot { field: String::new(), trail: Trail::new("value"), is_in_value: true, is_row: false, suspicion };
        self.part(value, Some(label), root);
        self.compared
    }

    fn doubts_at(&self, spot: &Spot<'_>) -> &[&'a Doubt] {
        if !spot.is_in_value || self.by_pointer.is_empty() {
            return &[];
        }
        self.by_pointer.get(spot.trail.pointer().as_str()).map_or(&[], Vec::as_slice)
    }

    fn part(&mut self, value: Option<&'a Node<'a>>, label: Option<&'a Node<'a>>, mut spot: Spot<'a>) {
        if label.is_some_and(|label| label.kind == NodeKind::Unreadable) {
            return;
        }
        // A type fills in its default for what is absent, so that and the default itself are the same.
        let is_default_of_absent = matches!((value, label), (Some(only), None) | (None, Some(only)) if only.is_default);
        let has_content =
            |node: &&Node<'_>| node.fields > 0 || node.children.iter().any(|child| child.kind == NodeKind::Unreadable);
        let [value, label] = [value, label].map(|node| node.filter(has_content));
        let Some(kind) = value.or(label).map(|node| node.kind).filter(|_| !is_default_of_absent) else { return };
        for doubt in self.doubts_at(&spot) {
            // Those are about other rows than the ones that stand here.
            if !(doubt.has(Reason::Omitted)
                || doubt.is_absent && (spot.is_row || kind == NodeKind::List && value.is_some()))
            {
                spot.suspicion = spot.suspicion.or(Suspicion::of(doubt));
            }
        }
        if label.is_some_and(|label| label.kind != kind) {
            self.part(value, None, spot.clone());
            return self.part(None, label, spot);
        }
        match kind {
            NodeKind::List => self.rows(value, label, &spot),
            NodeKind::Object | NodeKind::Tuple => {
                // The label first, so that a map's key is one field however the run spells it.
                for member in side_by_side(&[label, value]) {
                    let (label, value) = (member.nodes[0], member.nodes[1]);
                    let trail = spot.trail.step(value.map_or(member.link, |value| value.link));
                    self.part(value, label, Spot { trail, ..spot.member(member.link) });
                }
            }
            _ => {
                let verdict = match (value, label) {
                    (Some(value), Some(label)) if value.is_same(label) => None,
                    (Some(_), Some(_)) => Some(Verdict::Wrong),
                    (Some(_), None) => Some(Verdict::Invented),
                    (None, _) => Some(Verdict::Missed),
                };
                let Spot { field, trail, suspicion, .. } = spot;
                self.compared.push(Compared { field, trail, value, label, suspicion, verdict });
            }
        }
    }

    fn rows(&mut self, value: Option<&'a Node<'a>>, label: Option<&'a Node<'a>>, spot: &Spot<'a>) {
        let [rows, labels] = [value, label].map(|list| list.map_or(&[][..], |list| &list.children));
        // The model's row for a label that cannot be read is not invented.
        let mut unreadable = labels.iter().filter(|row| row.fields == 0 && row.has_unreadable_part()).count();
        let mut is_paired = vec![false; labels.len()];
        for (row, partner) in rows.iter().zip(pairing::pair_rows(rows, labels)) {
            match partner {
                Some(partner) => is_paired[partner] = true,
                None if unreadable > 0 => {
                    unreadable -= 1;
                    continue;
                }
                None => {}
            }
            self.part(Some(row), partner.map(|partner| &labels[partner]), spot.row(row.link));
        }
        let missed: Vec<_> = labels.iter().filter(|row| !is_paired[row.index()]).collect();
        let Some(list) = label.filter(|_| !missed.is_empty()) else { return };
        for (row, suspicion) in missed.iter().zip(self.suspicions_of_missed(list, &missed, spot)) {
            let suspicion = spot.suspicion.or(suspicion);
            self.part(None, Some(row), Spot { is_in_value: false, suspicion, ..spot.row(row.link) });
        }
    }

    /// A reviewer finds a missed row if it is the rival of a doubt, or if the list is doubted for what it omits.
    fn suspicions_of_missed(&self, list: &Node<'a>, missed: &[&'a Node<'a>], spot: &Spot<'a>) -> Vec<Suspicion> {
        let omitted =
            self.doubts_at(spot).iter().find(|doubt| doubt.has(Reason::Omitted) || doubt.is_absent && !spot.is_row);
        let mut suspicions = vec![omitted.map(|doubt| Suspicion::of(doubt)).unwrap_or_default(); missed.len()];
        let may_have_rivals = spot.is_in_value && !self.lacking.is_empty();
        let Some(lost) = may_have_rivals.then(|| self.lacking.get(spot.trail.pointer().as_str())).flatten() else {
            return suspicions;
        };
        let features_of_rival = |doubt: &&'a Doubt| match doubt.rivals.first() {
            Some(rival) => Features::of(&NodeBuilder::new(self.walker, Purpose::Score).of_item(list, &rival.value)),
            None => Features::default(),
        };
        let rivals: Vec<_> = lost.iter().map(features_of_rival).collect();
        let partners = pairing::pair(&missed.iter().map(|row| Features::of(row)).collect::<Vec<_>>(), &rivals);
        for (suspicion, partner) in suspicions.iter_mut().zip(partners) {
            if let Some(partner) = partner {
                *suspicion = suspicion.or(Suspicion::of(lost[partner]));
            }
        }
        suspicions
    }
}
