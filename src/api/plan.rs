//! A compiled plan.

use std::sync::Arc;

use serde::Deserialize;

use crate::base::lessons::Questions;
use crate::base::problem::Problem;
use crate::base::work;
use crate::schema::plan::PlanText;

/// Which fields of a schema are decided, extracted or generated: the success of `POST /compile`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Plan {
    pub(crate) json: Arc<String>,
    about: Arc<(String, Vec<Problem>)>,
}

/// One entry of a plan's `fields`.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// Its place in the value.
    pub pointer: String,
    /// How it is filled, such as `extract.span` or `decide.choice`.
    pub mode: String,
    /// Whether its object must have it.
    pub required: bool,
    /// Whether it may be null.
    pub nullable: bool,
}

impl Plan {
    pub(super) fn new(PlanText { json, fingerprint, warnings }: PlanText) -> Self {
        Self { json: json.into(), about: (fingerprint, warnings).into() }
    }

    pub(super) fn memory(&self) -> usize {
        self.json.len() + self.warnings().iter().map(Problem::size).sum::<usize>()
    }

    pub(super) fn questions(&self) -> Questions {
        #[derive(Default, Deserialize)]
        struct Asked {
            questions: serde_json::Map<String, serde_json::Value>,
        }
        work::scan(self.json.len());
        let Asked { questions } = serde_json::from_str(&self.json).unwrap_or_default();
        Questions::new(questions.iter().filter_map(|(pointer, hash)| Some((pointer.as_str(), hash.as_str()?))))
    }

    /// The whole plan, in the form that callers store.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// The fields, in order.
    pub fn fields(&self) -> Vec<Field> {
        #[derive(Deserialize)]
        struct Listed {
            fields: Vec<Field>,
        }
        serde_json::from_str(&self.json).map_or_else(|_| Vec::new(), |Listed { fields }| fields)
    }

    /// A hash of the fields and arrays, which stays the same in every release.
    pub fn fingerprint(&self) -> &str {
        &self.about.0
    }

    /// What the plan leaves out or cannot enforce.
    pub fn warnings(&self) -> &[Problem] {
        &self.about.1
    }
}
