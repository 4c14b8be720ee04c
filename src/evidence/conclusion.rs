//! The one ending of every answer, be it written whole, joined or voted. The last findings are added, all become doubts, and a
//! caller who cannot see doubts gets a refusal.

use indexmap::IndexSet;

use super::lessons::Reading;
use super::lessons::apply::{self, Choice};
use super::{doubts, rules};
use crate::base::lessons::Taught;
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, listed, shown};
use crate::base::span::{Offsets, Ruler};
use crate::grounding::{Grounding, Source, omissions};
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{Answer, Delivery, Detail, Doubt, Finding, Reason, Validation, Warnings};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::Walker;

pub fn conclude<'t>(judge: &Judge<'_>, mut answer: Answer<'t>) -> Outcome<'t> {
    if let Some(calls) = answer.calls.take() {
        let mut concluded = Vec::with_capacity(calls.len());
        for mut call in calls {
            call.outcome = call.outcome.and_then(|arguments| conclude(judge, arguments));
            concluded.push(call);
        }
        return Ok(Answer { calls: Some(concluded), ..answer });
    }
    let options = judge.options;
    if options.lacks_words() {
        let msg = "The document has no words, so no value was looked for in it. Add its words from OCR, or ask for a second opinion.";
        answer.warnings.extend_with_new([Problem::new("context", Code::NothingToGround, msg)]);
    }
    let schema = judge.schema_for(&answer)?;
    let has_rules = schema.is_some_and(|schema| !schema.rules.is_empty());
    let could_doubt =
        has_rules || answer.grounding.is_some() || answer.confidence.is_some() || !answer.voters.is_empty();
    if !could_doubt && answer.findings.is_empty() && !options.has_threshold() {
        return Ok(answer);
    }
    let (mut doubts, mut threshold) = (plain_doubts(schema, &answer, judge.searched), options.threshold);
    if let Some((taught, reading)) = lessons_on(judge, &answer, &doubts) {
        let threshold = *threshold.get_or_insert_with(|| apply::default_threshold(taught, reading));
        doubts = apply::doubts(taught, reading, threshold);
    }
    doubts.sort_by(|a, b| b.doubt.total_cmp(&a.doubt));
    if let Some(threshold) = threshold {
        let pointers: IndexSet<_> =
            doubts.iter().filter(|doubt| doubt.doubt >= threshold).map(|doubt| doubt.pointer.clone()).collect();
        answer.to_check = Some(pointers.into_iter().collect());
    }
    if options.delivery == Delivery::BareValue && options.warnings == Warnings::Refuse {
        refuse_doubted(&answer, &doubts, options, threshold)?;
    }
    answer.doubts = Some(doubts);
    Ok(answer)
}

/// Without lessons, in the order of the findings.
fn plain_doubts(schema: Option<&Compiled<'_>>, answer: &Answer<'_>, source: Option<&Source<'_>>) -> Vec<Doubt> {
    let mut last_findings = missing_values(answer);
    if let Some((schema, Ok(walker))) = schema.map(|schema| (schema, schema.walker())) {
        last_findings.extend(rules::broken(&schema.rules, walker, &answer.value));
        last_findings.extend(source.into_iter().flat_map(|source| omitted_rows(walker, answer, source)));
    }
    doubts::reduce(answer, answer.findings.iter().chain(&last_findings))
}

fn lessons_on<'a>(judge: &Judge<'a>, answer: &'a Answer<'a>, doubts: &'a [Doubt]) -> Option<(&'a Taught, Reading<'a>)> {
    let (walker, source) = (judge.loaded.and_then(Loaded::text_walker), judge.searched.map(|source| source.text));
    Some((&judge.options.lessons.as_ref()?.0, Reading { walker, questions: judge.questions?, answer, doubts, source }))
}

/// Where the lessons would follow another answer than the vote did.
pub(super) fn choices(judge: &Judge<'_>, schema: Option<&Compiled<'_>>, voted: &Answer<'_>) -> Vec<Choice> {
    if judge.options.lessons.is_none() || !voted.findings.iter().any(|finding| finding.reason == Reason::Disputed) {
        return Vec::new();
    }
    // Omitted rows are costly to find, and have no rival.
    let doubts = plain_doubts(schema, voted, None);
    lessons_on(judge, voted, &doubts).map(|(taught, reading)| apply::choices(taught, reading)).unwrap_or_default()
}

fn missing_values(answer: &Answer<'_>) -> Vec<Finding> {
    let missing = answer.grounding.iter().flatten().filter(|grounded| grounded.found.is_none());
    missing.map(|grounded| Finding::new(grounded.loc.pointer(), Reason::Missing, Detail::None)).collect()
}

fn omitted_rows(walker: Walker<'_>, answer: &Answer<'_>, source: &Source<'_>) -> Vec<Finding> {
    let found = omissions(walker, &answer.value, answer.grounding(), source, &answer.rowless);
    let passages: Vec<_> = found.iter().map(|omission| omission.passages()).collect();
    let ends = passages.iter().flatten().flat_map(|passage| [passage.start, passage.end]);
    let ruler = Ruler::new(source.text, Offsets::Bytes, ends.collect());
    let mut findings = Vec::new();
    for (omission, passages) in found.iter().zip(passages) {
        let spans = passages.iter().filter_map(|passage| ruler.span(passage)).collect();
        findings.push(Finding::new(omission.list.pointer(), Reason::Omitted, Detail::Passages(spans)));
    }
    findings
}

/// A bare value has nowhere to show a doubt.
fn refuse_doubted(
    answer: &Answer<'_>,
    doubts: &[Doubt],
    options: &Validation<'_>,
    threshold: Option<f64>,
) -> Result<(), Refusal> {
    let passes = |reason: &Reason| match reason {
        Reason::Missing | Reason::Omitted => options.grounding == Some(Grounding::Report),
        Reason::Unlikely => threshold.is_none(),
        _ => false,
    };
    let mut problems = Problems::default();
    for doubt in doubts {
        if !doubt.reasons.iter().all(passes) && threshold.is_none_or(|threshold| doubt.doubt >= threshold) {
            problems.push(Problem::new(
                Path::in_output(&answer.value, &doubt.pointer),
                Code::Doubted,
                described(doubt),
            ));
        }
    }
    problems.into_result().map_err(|detail| {
        let guess = Some(answer.value.clone().into_owned().into());
        Refusal { guess, ..Refusal::new(ErrorKind::AmbiguousOutput, detail).of_text(&answer.raw_text) }
    })
}

fn described(doubt: &Doubt) -> String {
    let rival = doubt.rivals.first().map(|rival| format!("; its rival is {}", shown(&rival.value))).unwrap_or_default();
    format!(
        "A person should check this ({}{rival}), and a bare value cannot say so. \
            Use fill or validate, which return the value with its doubts.",
        listed(doubt.reasons.iter().map(<&str>::from))
    )
}
