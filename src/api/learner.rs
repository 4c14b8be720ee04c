//! Lessons are learned document by document, so that the sources need not be in memory at once.

use std::fmt;
use std::sync::Arc;

use super::{Error, Schema, in_full, on_any_thread};
use crate::base::lessons::Questions;
use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::evidence::labelled::Labelled;
use crate::evidence::lessons::{Course, Learned};
use crate::schema::compile::Loaded;

/// Learns from a run and its labels, as `POST /learn` does.
///
/// ```
/// use fillplan::{Labelled, Learner, Schema, Validation};
///
/// let schema = Schema::new(r#"{"properties": {"unit": {"type": "string"}}}"#)?;
/// let mut learner = Learner::new(&schema)?;
/// for _ in 0..50 {
///     learner.add(&Labelled::from_json(r#"{"value": {"unit": "kg"}, "label": {"unit": "kg"}}"#)?)?;
///     learner.add(&Labelled::from_json(r#"{"value": {"unit": "k9"}, "label": {"unit": "kg"}}"#)?)?;
/// }
/// let options = Validation::new().lessons(&learner.learn(0.99)?.lessons);
/// assert_eq!(schema.validate(r#"{"unit": "k9"}"#, &options)?.doubts()[0].why[0], "This value was corrected before.");
/// # Ok::<(), fillplan::Error>(())
/// ```
pub struct Learner {
    schema: Arc<Loaded>,
    questions: Arc<Questions>,
    course: Course,
}

impl Learner {
    /// Lessons hold for one schema.
    pub fn new(schema: &Schema) -> Result<Self, Error> {
        schema.run(0, || Self::of(schema))
    }

    /// Takes one document: a whole result with its `label`, and its `context` if it has one.
    pub fn add(&mut self, document: &Labelled<'_>) -> Result<(), Error> {
        let bytes = work::with_room(|| document.label.size());
        let studied = on_any_thread(bytes, || {
            work::grant(limits::OWN_PROCESS_STEPS);
            Ok(Course::study(self.schema.text_walker(), &self.questions, document))
        })?;
        self.course.add(studied);
        Ok(())
    }

    /// The lessons of the documents so far. Their threshold leaves the unchecked fields as right as `accuracy`, if any can.
    pub fn learn(&self, accuracy: f64) -> Result<Learned, Error> {
        Ok(in_full(|| {
            work::grant(limits::OWN_PROCESS_STEPS);
            self.learned(accuracy)
        })?)
    }
}

/// These spend from a budget that their caller has opened.
impl Learner {
    pub(crate) fn of(schema: &Schema) -> Result<Self, Refusal> {
        Ok(Self { schema: schema.for_labels()?, questions: schema.products()?.questions()?, course: Course::default() })
    }

    #[cfg(feature = "cli")]
    pub(crate) fn count(&mut self, document: &Labelled<'_>) {
        self.course.add(Course::study(self.schema.text_walker(), &self.questions, document));
    }

    pub(crate) fn learned(&self, accuracy: f64) -> Result<Learned, Refusal> {
        if !(0.0..=1.0).contains(&accuracy) {
            return Err(Refusal::invalid_request(
                "accuracy",
                Code::InvalidMember,
                "\"accuracy\" must be a number from 0 to 1, such as 0.99.",
            ));
        }
        if !self.course.has_examples() {
            let msg = "There is nothing to learn from. Send one or more results, each with its \"value\" and a \
                \"label\" that a person checked.";
            return Err(Refusal::invalid_request("documents", Code::InvalidMember, msg));
        }
        self.course.learn(self.schema.text_walker(), &self.questions, accuracy)
    }
}

impl fmt::Debug for Learner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Learner").finish_non_exhaustive()
    }
}
