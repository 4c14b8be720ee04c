//! What crosses from JavaScript to the crate.

use fillplan::bindings::{self, Decimals, Delivery, Keywords};
use fillplan::{Objection, Offsets, Schema, Step};
use napi::Either;
use napi_derive::napi;

/// One of its members is set. All but `text` are JSON.
#[napi(object)]
pub struct Given {
    pub text: Option<String>,
    pub response: Option<String>,
    pub pieces: Option<String>,
    pub answers: Option<String>,
}

impl Given {
    pub fn read(&self) -> bindings::Given<'_> {
        match (&self.response, &self.pieces, &self.answers) {
            (Some(response), _, _) => bindings::Given::Response(response),
            (_, Some(pieces), _) => bindings::Given::Pieces(pieces),
            (_, _, Some(answers)) => bindings::Given::Answers(answers),
            _ => bindings::Given::Text(self.text.as_deref().unwrap_or_default()),
        }
    }
}

/// As JSON text.
#[napi(object)]
pub struct SchemaText {
    /// Absent if there is no schema.
    pub text: Option<String>,
    /// Set if a Standard Schema checks each value too: the wider schema of all that it may take.
    pub tolerated: Option<String>,
}

impl SchemaText {
    pub fn schema(&self) -> Schema {
        match (&self.text, &self.tolerated) {
            (Some(text), Some(tolerated)) => bindings::schema_of_type(text, tolerated, Decimals::AsWritten),
            (text, _) => bindings::schema(text.as_deref()),
        }
    }
}

pub fn keywords(members: &str, delivery: Delivery) -> Keywords<'_> {
    Keywords { members, delivery, offsets: Offsets::Utf16 }
}

/// What a Standard Schema has against a value.
#[napi(object)]
pub struct Fault {
    pub path: Vec<Either<u32, String>>,
    pub message: String,
}

pub fn objections(faults: Vec<Vec<Fault>>) -> Vec<Vec<Objection>> {
    faults.into_iter().map(|own| own.into_iter().map(Fault::into_objection).collect()).collect()
}

impl Fault {
    fn into_objection(self) -> Objection {
        let path = self.path.into_iter().map(|step| match step {
            Either::A(index) => Step::Index(index as usize),
            Either::B(name) => Step::Name(name),
        });
        Objection::new(path.collect(), self.message)
    }
}
