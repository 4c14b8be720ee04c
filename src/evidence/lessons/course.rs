//! Learns from labelled documents, and measures the lessons on documents that they have not seen.
//!
//! The documents are dealt into folds. Each fold is run with the lessons of the others, and those results are scored as any run is.

use std::fmt;
use std::sync::Arc;

use strum::IntoEnumIterator;

use super::examples::{Example, Examples};
use super::fit::{Fitted, fit, least_to_keep};
use super::model::{self, UNKNOWN};
use super::places::{PlaceKind, Reading, Voters};
use crate::base::json::{Json, unescape_pointer_step};
use crate::base::lessons::{Key, Lessons, Questions, Taught};
use crate::base::limits::lessons as limits;
use crate::base::problem::{Code, Problem, Refusal};
use crate::base::work;
use crate::evidence::doubts::rounded;
use crate::evidence::labelled::Labelled;
use crate::evidence::score::{ReviewStep, Score, Scorecard, ScoredDocument, percent, routing_in_words};
use crate::reply::check::{Answer, Doubt, Reason};
use crate::schema::plan::Walker;

/// The success of `POST /learn`. It prints as a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Learned {
    /// To store, and to give to later validations.
    pub lessons: Lessons,
    /// How the lessons would do on documents that they have not seen.
    pub score: Score,
    /// What their own threshold gains. None if the labels did not reach the accuracy, so that every field is to be checked.
    pub routing: Option<ReviewStep>,
}

/// The documents so far.
#[derive(Default)]
pub struct Course {
    documents: Vec<Document>,
}

pub struct Document {
    /// Sorted by these, the order in which documents were given changes nothing. Two of one source are in one fold.
    source: Option<Key>,
    digest: Key,
    position: usize,
    /// With the result's value, and no source.
    labelled: Labelled<'static>,
    examples: Examples,
}

impl Course {
    pub fn has_examples(&self) -> bool {
        self.documents.iter().flat_map(|document| &document.examples.places).any(|example| example.outcome.is_some())
    }

    pub fn add(&mut self, document: Document) {
        self.documents.push(Document { position: self.documents.len(), ..document });
    }

    pub fn study(walker: Option<Walker<'_>>, questions: &Questions, document: &Labelled<'_>) -> Document {
        let source = document.context.as_deref();
        let examples = document.result.as_ref().map(|answer| {
            Examples::of(
                Reading { walker, questions, answer, doubts: answer.doubts.as_deref().unwrap_or_default(), source },
                document,
            )
        });
        let result = document.result.as_ref().map(|answer| Answer {
            value: answer.value.clone().into_owned(),
            doubts: answer.doubts.clone(),
            voters: answer.voters.clone(),
            grounding: answer.grounding.as_ref().map(|_| Vec::new()),
            ..Answer::default()
        });
        let examples = examples.unwrap_or_default();
        let signals = examples.places.iter().flat_map(|example| &example.offers).flat_map(|offer| &offer.signals);
        work::scan(source.map_or(0, str::len));
        Document {
            source: source.map(|source| Key::default().with_text(source)),
            digest: signals
                .fold(Key::default().with_text(&document.label.to_string()), |all, signal| all.and(signal.key)),
            position: 0,
            labelled: Labelled {
                id: document.id.clone().into_owned(),
                label: document.label.clone().into_owned(),
                checked: document.checked.clone(),
                result,
                ..Labelled::default()
            },
            examples,
        }
    }

    pub fn learn(&self, walker: Option<Walker<'_>>, questions: &Questions, accuracy: f64) -> Result<Learned, Refusal> {
        let mut sorted: Vec<_> = self.documents.iter().collect();
        sorted.sort_by_key(|document| (document.source, document.digest));
        let groups: Vec<_> = sorted.chunk_by(|a, b| a.source.is_some() && a.source == b.source).collect();
        let in_fold = |fold: usize, is_wanted: bool| {
            let own = groups.iter().enumerate().filter(move |(index, _)| (index % limits::FOLDS == fold) == is_wanted);
            own.flat_map(|(_, group)| group.iter().copied())
        };
        let mut card = Scorecard::default();
        for fold in 0..limits::FOLDS.min(groups.len()) {
            let fitted = fit(&in_fold(fold, false).map(|document| &document.examples).collect::<Vec<_>>());
            for document in in_fold(fold, true) {
                let is_whole = document.labelled.checked.is_none();
                card.add(
                    is_whole
                        .then(|| ScoredDocument::new(walker, &document.run_with(&fitted), document.position))
                        .transpose()?,
                );
            }
        }
        let threshold = card.threshold_for(accuracy).map(|gap| gap.highest.min(UNKNOWN.max(gap.lowest)));
        let (mut score, routing) = (card.score(), threshold.and_then(|threshold| card.review_at(threshold)));
        if let Some(steps) = &mut score.review {
            steps.retain(|step| Some(step.doubt) != threshold);
            steps.extend(routing);
            steps.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
        }
        let fitted = fit(&sorted.iter().map(|document| &document.examples).collect::<Vec<_>>());
        let taught = Taught {
            accuracy,
            threshold: threshold.unwrap_or(0.0),
            schema: questions.fields().map(Key::short).collect(),
            ..self.taught(fitted)
        };
        score.warnings.splice(..0, advice(&taught, &score, routing));
        Ok(Learned { lessons: Lessons(Arc::new(taught)), score, routing })
    }

    fn taught(&self, fitted: Fitted) -> Taught {
        let results: Vec<_> = self.documents.iter().filter_map(|document| document.labelled.result.as_ref()).collect();
        let mut voters: Vec<_> = results.iter().map(|result| Voters::of_answer(result).count()).collect();
        voters.sort_unstable();
        let least_labels =
            least_to_keep(fitted.records.values().map(|record| record.labels).collect(), limits::RECORDS);
        let mut seen: Vec<_> =
            fitted.seen.into_iter().filter(|(_, seen)| seen.right + seen.wrong >= fitted.least_seen).collect();
        let mut records: Vec<_> =
            fitted.records.into_iter().filter(|(_, record)| record.labels >= least_labels).collect();
        // Where two short keys are the same, the same one must win each time.
        seen.sort_unstable_by_key(|(key, _)| *key);
        records.sort_unstable_by_key(|(key, _)| *key);
        Taught {
            voters: voters.get(voters.len() / 2).copied().unwrap_or(1),
            has_source: 2 * results.iter().filter(|result| result.grounding.is_some()).count() > results.len(),
            reasons: Reason::iter()
                .filter(|reason| fitted.reasons.has(*reason))
                .map(|reason| <&str>::from(reason).to_owned())
                .collect(),
            weights: fitted.weights,
            seen: seen.into_iter().map(|(key, seen)| (key.short(), seen.as_stored())).collect(),
            records: records.into_iter().map(|(key, record)| (key.short(), record)).collect(),
            ..Taught::default()
        }
    }
}

impl Document {
    /// With the result that these lessons would have given. A row that comes back is put last, and one that goes is left as
    /// null, so that no pointer changes.
    fn run_with(&self, fitted: &Fitted) -> Labelled<'static> {
        let mut labelled = self.labelled.clone();
        let Some(result) = &mut labelled.result else { return labelled };
        let (earlier, mut doubts, mut dropped) = (result.doubts.take().unwrap_or_default(), Vec::new(), None::<String>);
        for example @ Example { kind, pointer, .. } in &self.examples.places {
            if dropped.as_ref().is_some_and(|row| format!("{pointer}/").starts_with(row))
                && (*kind != PlaceKind::Row || example.doubt.is_none())
            {
                continue;
            }
            let probabilities = fitted.probabilities(example);
            let best = model::likeliest(&probabilities, |index| example.offers[index].replacement.is_some());
            let record = fitted.records.get(&example.offers[best].record).copied().unwrap_or_default();
            let has_new_reason = fitted.reasons.or(example.reasons) != fitted.reasons;
            let least = if has_new_reason { UNKNOWN } else { model::least_doubt(record) };
            let mut doubt = example.doubt.map_or_else(
                || Doubt { is_absent: *kind == PlaceKind::List, ..Doubt::default() },
                |index| earlier[index].clone(),
            );
            (doubt.pointer, doubt.doubt) = (pointer.clone(), rounded(f64::from(1.0 - probabilities[best]).max(least)));
            match (kind, example.doubt, example.offers[best].replacement.clone()) {
                (PlaceKind::Row, None, None) => continue,
                (_, _, None) => {}
                (PlaceKind::Row, None, Some(nothing)) => {
                    let row = result.value.at_mut(pointer).map(|row| std::mem::replace(row, nothing));
                    doubt.rivals.extend(row.map(|value| crate::reply::check::Rival { value, ..Default::default() }));
                    (doubt.is_absent, dropped) = (true, Some(format!("{pointer}/")));
                }
                (PlaceKind::Row, Some(_), Some(row)) => {
                    let list = pointer.rsplit_once('/').map_or("", |(list, _)| list);
                    if let Some(Json::Array(rows)) = result.value.at_mut(list) {
                        (doubt.pointer, doubt.is_absent) = (format!("{list}/{}", rows.len()), false);
                        rows.push(row);
                    }
                }
                (_, _, Some(value)) => {
                    doubt.is_absent = false;
                    put(&mut result.value, pointer, value);
                }
            }
            doubts.push(doubt);
        }
        result.doubts = Some(doubts);
        labelled
    }
}

/// Makes the objects on the way.
fn put(root: &mut Json<'static>, pointer: &str, value: Json<'static>) {
    match (root.at_mut(pointer), pointer.rsplit_once('/')) {
        (Some(place), _) => *place = value,
        (None, Some((container, name))) => {
            if root.at(container).is_none_or(Json::is_null) {
                put(root, container, Json::object([]));
            }
            if let Some(Json::Object(object)) = root.at_mut(container) {
                object.push(unescape_pointer_step(name).into(), value);
            }
        }
        (None, None) => {}
    }
}

/// Says where the labels fall short, and what would help.
fn advice(taught: &Taught, score: &Score, routing: Option<ReviewStep>) -> Option<Problem> {
    let (wanted, documents) = (percent(taught.accuracy), score.documents);
    let Some(step) = routing else {
        let mut helps = vec!["label more documents, drawn at random and checked whole"];
        helps.extend((taught.voters == 1).then_some("ask a second model for its opinion"));
        helps.extend((!taught.has_source).then_some("give the source as \"context\""));
        helps.push("check the labels and the descriptions of the worst fields");
        let best = score.review.iter().flatten().filter_map(|step| step.rest.value).reduce(f64::max);
        let best = best.map(|best| format!(" The best was {}.", percent(best))).unwrap_or_default();
        let msg = format!(
            "With {documents} wholly checked documents, no threshold reaches {wanted}, so every field is to be \
                checked.{best} What helps: {}; or ask for less.",
            helps.join("; ")
        );
        return Some(Problem::new("accuracy", Code::AccuracyNotReached, msg));
    };
    // The mistakes that pass could be three times as many as were asked for.
    let low = step.rest.interval[0];
    (1.0 - low > 3.0 * (1.0 - taught.accuracy)).then(|| {
        let msg = format!(
            "{documents} documents are too few to be sure of {wanted}: the unchecked fields may \
            be only {} right. Label more, drawn at random.",
            percent(low)
        );
        Problem::new("documents", Code::FewLabels, msg)
    })
}

impl fmt::Display for Learned {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "On documents that the lessons had not seen, ")?;
        self.score.write(formatter, &routing_in_words(self.lessons.0.accuracy, self.routing))
    }
}
