//! A document of a run, with what a person says its value is.

use std::borrow::Cow;

use crate::base::json::Json;
use crate::base::problem::{Code, Refusal, quoted, shown};
use crate::grounding::Status;
use crate::reply::check::Answer;

/// Values of a result that show whether a source is its own.
const TELLING_VALUES: usize = 32;

/// One item of the `documents` of `POST /score` and `POST /learn`.
#[derive(Clone, Debug, Default)]
pub struct Labelled<'t> {
    pub(crate) id: Json<'t>,
    pub(crate) label: Json<'t>,
    /// None if the run refused the document.
    pub(crate) result: Option<Answer<'t>>,
    /// Another run's value, null if that refused.
    pub(crate) baseline: Option<Json<'t>>,
    /// The pointers that a person settled, unless they vouched for the whole label.
    pub(crate) checked: Option<Vec<String>>,
    pub(crate) context: Option<Cow<'t, str>>,
}

impl<'t> Labelled<'t> {
    /// The run's answer for this document. Without one, it counts as refused.
    pub fn result(self, answer: Answer<'t>) -> Self {
        Self { result: Some(answer), ..self }
    }

    /// Refuses the label of another document that had the same id. Its source lacks what the result found in its own.
    pub(crate) fn check_source(&self, result: &Answer<'_>) -> Result<(), Refusal> {
        let Some(context) = self.context.as_deref().filter(|context| !context.is_empty()) else { return Ok(()) };
        let exact = result.grounding().iter().filter(|grounded| grounded.status() == Status::Exact);
        let values = exact.filter_map(|grounded| result.value.at_path(&grounded.loc));
        let mut texts = values.filter_map(|value| value.as_str().or(value.as_number())).take(TELLING_VALUES);
        // A tool that the labels went through may have changed their spaces and accents.
        let is_held = |text: &&str| text.split(|c: char| !c.is_ascii_graphic()).all(|part| context.contains(part));
        let Some(lacking) = texts.find(|text| !is_held(text)) else { return Ok(()) };
        let msg = format!(
            "The label {} is of another document: its \"context\" lacks {}, which the result found in its source. \
            Give each document an id of its own, or leave that label out.",
            shown(&self.id),
            quoted(lacking)
        );
        Err(Refusal::invalid_request("labels", Code::InvalidMember, msg))
    }
}

/// What a result and its label are paired by. The length comes first, so that 9 is sorted before 10.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DocumentId(usize, String);

impl DocumentId {
    /// 7, 7.0 and "7" are the same id, since spreadsheets and data frames turn one into the other.
    pub fn of(id: &Json<'_>) -> Option<Self> {
        let text = id.as_number().map(|digits| digits.strip_suffix(".0").unwrap_or(digits)).or(id.as_str())?;
        Some(Self(text.len(), text.to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.1
    }
}
