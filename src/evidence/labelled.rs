//! A document of a run, with what a person says its value is.

use std::borrow::Cow;

use crate::base::json::Json;
use crate::reply::check::Answer;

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
