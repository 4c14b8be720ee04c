//! /score and /learn, which both take a run with its labels.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::required_schema;
use crate::api::{Cache, Learner, Scorer};
use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::doors::wire::stored::Places;
use crate::doors::wire::{Media, RequestMembers, RouteReply};
use crate::evidence::labelled::Labelled;

const FORM: &str = "\"documents\" must be an array of {\"label\", \"value\"}.";

fn documents_in<'b>(members: &mut RequestMembers<'b>) -> &'b str {
    let documents = members.given("documents");
    if documents.is_none() {
        members.report("documents", Code::MissingMember, FORM);
    }
    documents.unwrap_or_default()
}

fn for_each(
    documents: &str,
    places: Places,
    mut take: impl FnMut(&Labelled<'_>) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    work::scan(documents.len());
    let documents: Vec<&RawValue> = serde_json::from_str(documents)
        .map_err(|_| Refusal::invalid_request("documents", Code::InvalidMember, FORM))?;
    for (position, document) in documents.into_iter().enumerate() {
        work::charge(100);
        take(&Labelled::from_text(document.get(), position, places)?)?;
    }
    Ok(())
}

pub fn score(cache: &Arc<Cache>, mut members: RequestMembers<'_>, media: Media) -> Result<RouteReply, Refusal> {
    work::grant(limits::JOINING_STEPS);
    let (schema, documents) = (members.given("schema"), documents_in(&mut members));
    members.finish(["schema", "documents"].into_iter())?;
    let mut scorer = Scorer::of(&cache.schema(schema))?;
    for_each(documents, Places::Ignored, |document| scorer.count(document))?;
    let score = scorer.sum()?;
    Ok(match media {
        Media::Json => RouteReply::success(score.to_json()),
        Media::Html => RouteReply::default().with_page(score.html()),
    })
}

pub fn learn(cache: &Arc<Cache>, mut members: RequestMembers<'_>, media: Media) -> Result<RouteReply, Refusal> {
    work::grant(limits::lessons::STEPS);
    let (schema, documents) = (required_schema(cache, &mut members), documents_in(&mut members));
    let accuracy = members.share("accuracy").unwrap_or(limits::lessons::ACCURACY);
    let places = Places::CountedIn(members.choice("offsets").unwrap_or_default());
    members.finish(["schema", "documents", "accuracy", "offsets"].into_iter())?;
    let mut learner = Learner::of(&schema)?;
    for_each(documents, places, |document| {
        learner.count(document);
        Ok(())
    })?;
    let learned = learner.learned(accuracy)?;
    Ok(match media {
        Media::Json => RouteReply::success(learned.to_json()),
        Media::Html => RouteReply::default().with_page(learned.html()),
    })
}
