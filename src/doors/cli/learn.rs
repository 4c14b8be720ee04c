//! `learn`: the lessons of a run and its labels.

use std::io::{self, Write};

use super::args::{Learn, OutputFormat};
use super::diagnostics::Sources;
use super::{Exit, print_json, read_json, refuse, schema_in};
use crate::api::{Error, Learner};
use crate::doors::wire::stored::Places;

pub fn run(arguments: &Learn) -> Result<(), Exit> {
    let (results, labels) = arguments.run.read([&*arguments.schema])?;
    // Standard output is the file of lessons, so a refusal must not go there.
    let schema = read_json(&arguments.schema, OutputFormat::Text)?;
    let refused = |error: Error| {
        refuse(&error.refusal, OutputFormat::Text, &Sources { schema: Some(&schema), ..Sources::default() })
    };
    let mut learner = Learner::new(&schema_in(Some(&schema))).map_err(refused)?;
    let mut without_source = 0;
    for id in labels.by_id.keys().filter(|id| results.by_id.contains_key(id)) {
        let mut document = labels.label(id)?.unwrap_or_default();
        document.result = results.answer(id, document.context.as_deref(), Places::CountedIn(arguments.offsets))?;
        let was_grounded = document.result.as_ref().is_some_and(|result| result.grounding.is_some());
        without_source += usize::from(was_grounded && document.context.is_none());
        learner.add(&document).map_err(refused)?;
    }
    labels.name_unpaired(&results, "labels without a result, which teach nothing")?;
    if without_source > 0 {
        writeln!(
            io::stderr(),
            "labels without \"context\", which do not teach where a right value stands: {without_source}"
        )?;
    }
    let learned = learner.learn(arguments.accuracy).map_err(refused)?;
    print_json(&learned.lessons.to_json())?;
    Ok(writeln!(io::stderr(), "{learned}")?)
}
