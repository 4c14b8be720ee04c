//! `score`: a run against its labels, and against a baseline.

use std::io::{self, Write};

use super::args::{Scoring, VerdictFormat};
use super::diagnostics::Sources;
use super::runs::{Holds, Lines};
use super::{Exit, print_json, read_json, refuse, schema_in};
use crate::api::{Error, Scorer};
use crate::base::problem::quoted;
use crate::doors::wire::stored::Places;

pub fn run(arguments: &Scoring) -> Result<(), Exit> {
    let format = VerdictFormat::or_default(arguments.format);
    let (results, labels) =
        arguments.run.read(arguments.baseline.as_deref().into_iter().chain(arguments.schema.as_deref()))?;
    let schema = arguments.schema.as_deref().map(|path| read_json(path, format.of_messages())).transpose()?;
    let refused = |error: Error| {
        refuse(&error.refusal, format.of_messages(), &Sources { schema: schema.as_ref(), ..Sources::default() })
    };
    let baseline = Lines::read_if_named(arguments.baseline.as_deref(), Holds::Results)?;

    let mut scorer = Scorer::new(&schema_in(schema.as_ref())).map_err(refused)?;
    for id in labels.by_id.keys() {
        let mut document = labels.label(id)?.unwrap_or_default();
        document.result = results.answer(id, None, Places::Ignored)?;
        if let Some(baseline) = baseline.as_ref().filter(|baseline| baseline.by_id.contains_key(id)) {
            document.baseline =
                Some(baseline.answer(id, None, Places::Ignored)?.map(|earlier| earlier.value).unwrap_or_default());
        }
        scorer
            .add(&document)
            .map_err(|error| Exit::Usage(format!("cannot score the document {}: {error}", quoted(id.text()))))?;
    }
    results.name_unpaired(&labels, "results without a label, which are not scored")?;
    labels.name_unpaired(&results, "labels without a result, which count as refused")?;
    if let Some(baseline) = &baseline {
        labels.name_unpaired(baseline, "labels without a result in the baseline, which are left out of the change")?;
    }
    let score = scorer.score().map_err(refused)?;
    Ok(match format {
        VerdictFormat::Text => writeln!(io::stdout(), "{score}"),
        VerdictFormat::Json => print_json(&score.to_json()),
        VerdictFormat::Html => writeln!(io::stdout(), "{}", score.html()),
    }?)
}
