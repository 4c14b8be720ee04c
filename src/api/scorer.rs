//! A run is scored document by document, so that it need not be in memory at once.

use std::fmt;
use std::sync::Arc;

use super::{Error, Schema, in_full, on_any_thread};
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::{limits, work};
use crate::evidence::labelled::Labelled;
use crate::evidence::score::{Score, Scorecard, ScoredDocument};
use crate::schema::compile::Loaded;
use crate::schema::load::Formats;
use crate::schema::plan::Extent;

/// Measures a run against labels, as `POST /score` does.
///
/// ```
/// let mut scorer = fillplan::Scorer::new(&fillplan::Schema::any())?;
/// let document = r#"{"label": {"to": "Ida", "total": 12}, "value": {"to": "IDA", "total": 21}}"#;
/// scorer.add(&fillplan::Labelled::from_json(document)?)?;
/// assert_eq!(scorer.score()?.totals.estimate.value, Some(0.5));
/// # Ok::<(), fillplan::Error>(())
/// ```
pub struct Scorer {
    schema: Option<Arc<Loaded>>,
    card: Scorecard,
}

impl Scorer {
    /// The schema says which fields are generated, and so left out.
    pub fn new(schema: &Schema) -> Result<Self, Error> {
        schema.run(0, || Self::of(schema))
    }

    /// Takes one document. One whose label a person checked only in part is in no figure.
    pub fn add(&mut self, document: &Labelled<'_>) -> Result<(), Error> {
        let bytes = work::with_room(|| document.label.size());
        let scored = on_any_thread(bytes, || {
            work::grant(limits::OWN_PROCESS_STEPS);
            self.scored(document)
        })?;
        self.card.add(scored);
        Ok(())
    }

    /// The score of the documents so far. Fails if there are none.
    pub fn score(&self) -> Result<Score, Error> {
        Ok(in_full(|| {
            work::grant(limits::OWN_PROCESS_STEPS);
            self.sum()
        })?)
    }
}

/// These spend from a budget that their caller has opened.
impl Scorer {
    pub(crate) fn of(schema: &Schema) -> Result<Self, Refusal> {
        let schema = schema.products.as_ref().map(|_| schema.for_labels()).transpose()?;
        Ok(Self { schema, card: Scorecard::default() })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn count(&mut self, document: &Labelled<'_>) -> Result<(), Refusal> {
        self.card.add(self.scored(document)?);
        Ok(())
    }

    fn scored(&self, document: &Labelled<'_>) -> Result<Option<ScoredDocument>, Refusal> {
        let walker = self.schema.as_deref().and_then(Loaded::text_walker);
        document.checked.is_none().then(|| ScoredDocument::new(walker, document, self.card.given())).transpose()
    }

    pub(crate) fn sum(&self) -> Result<Score, Refusal> {
        if self.card.documents() == 0 {
            let msg = "There is nothing to score. Send documents with \"label\" and \"value\". One with \"checked\" is left out: \
                on the reviewer's page, finish it with \"I checked every field\".";
            return Err(Refusal::invalid_request(Path::from("documents"), Code::InvalidMember, msg));
        }
        Ok(self.card.score())
    }
}

impl Schema {
    /// Values are compared with labels along its plan, so it must have one.
    pub(super) fn for_labels(&self) -> Result<Arc<Loaded>, Refusal> {
        let loaded = self.products()?.loaded(Formats::default(), Extent::Whole)?;
        if let Some(Err(problems)) = loaded.for_text().map(|schema| schema.walker()) {
            return Err(Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()));
        }
        Ok(loaded)
    }
}

impl fmt::Debug for Scorer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Scorer").field("documents", &self.card.documents()).finish_non_exhaustive()
    }
}
