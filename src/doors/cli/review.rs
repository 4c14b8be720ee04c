//! `review`: the page for a reviewer, with what is left to check in a run, or with a sample of it.

use std::collections::BTreeSet;
use std::io::{self, Write};

use super::args::{OutputFormat, Review};
use super::diagnostics::Sources;
use super::runs::{self, Lines};
use super::{Exit, input, read_json, refuse};
use crate::api::{ReviewPage, Schema};
use crate::base::lessons::Key;
use crate::base::problem::quoted;
use crate::doors::wire::document::context_in;
use crate::doors::wire::page::Background;
use crate::doors::wire::stored::Places;
use crate::evidence::labelled::DocumentId;
use crate::evidence::page::resume::resume;
use crate::evidence::routing::{Standing, standing};

pub fn run(arguments: &Review) -> Result<(), Exit> {
    let (results, labels) = arguments.run.read([&*arguments.schema, &arguments.documents])?;
    let file = read_json(&arguments.schema, OutputFormat::Text)?;
    let schema = Schema::new(&file.text).map_err(|error| {
        refuse(&error.refusal, OutputFormat::Text, &Sources { schema: Some(&file), ..Sources::default() })
    })?;
    let chosen = match arguments.sample {
        Some(count) => sample(&results, &labels, count.get())?,
        None => left_to_check(&results, &labels)?,
    };
    let (mut page, mut waiting) = (ReviewPage::new(&schema).whole(arguments.sample.is_some()), chosen.clone());
    // The documents may have the images of all their pages, so only one is held at a time.
    input::for_each_line(&arguments.documents, |_, line| {
        let members = runs::members_of(line)?;
        let (id, _) = runs::id_in(&members).ok_or(runs::NEEDS_ID)?;
        if !chosen.contains(&id) {
            return Ok(());
        }
        if !waiting.remove(&id) {
            return Err(format!("the id {} is repeated", quoted(id.text())));
        }
        let mut add = || {
            let context = members.given("context").map(context_in).transpose()?.unwrap_or_default();
            let background = Background { schema: None, context, offsets: arguments.offsets };
            let (result, label, line) =
                (results.answer(&id, None, Places::STATUSES)?, labels.label(&id)?, &results.by_id[&id]);
            Ok(page.add_changed(Some(&line.id), &line.text, &background, |reply| {
                if let Some(label) = &label {
                    resume(reply, result.as_ref(), label);
                }
            })?)
        };
        add().map_err(Exit::into_message)
    })?;
    if let Some(id) = waiting.first() {
        let file = input::name(&arguments.documents);
        return Err(Exit::Usage(format!(
            "{file} lacks {} of the documents to check, such as {}",
            waiting.len(),
            quoted(id.text())
        )));
    }
    writeln!(io::stdout(), "{}", page.html())?;
    Ok(writeln!(io::stderr(), "{} of {} documents are on the page", chosen.len(), results.by_id.len())?)
}

fn left_to_check<'r>(results: &'r Lines, labels: &Lines) -> Result<BTreeSet<&'r DocumentId>, Exit> {
    let mut left = BTreeSet::new();
    for id in results.by_id.keys() {
        let (result, label) = (results.answer(id, None, Places::STATUSES)?, labels.label(id)?);
        if matches!(standing(result.as_ref(), label.as_ref()).0, Standing::Pending | Standing::Refused) {
            left.insert(id);
        }
    }
    Ok(left)
}

/// Of those that nobody has checked whole. Each id draws its own lot, so a page that is made again has the same documents.
fn sample<'r>(results: &'r Lines, labels: &Lines, count: usize) -> Result<BTreeSet<&'r DocumentId>, Exit> {
    let mut unlabelled = Vec::new();
    for id in results.by_id.keys() {
        if labels.label(id)?.is_none_or(|label| label.checked.is_some()) {
            unlabelled.push(id);
        }
    }
    unlabelled.sort_by_cached_key(|id| Key::default().with_text(id.text()).short());
    Ok(unlabelled.into_iter().take(count).collect())
}
