//! What callers store and hand back: the replies of /validate and /fill, and their labels.

use std::borrow::Cow;

use crate::api::Error;
use crate::base::json::Json;
use crate::base::path::Path;
use crate::base::problem::{Code, Problem, Refusal, likely_meant, quoted};
use crate::base::span::{Offsets, Ruler, Span};
use crate::base::{limits, work};
use crate::evidence::labelled::Labelled;
use crate::grounding::{Found, Grounded, Near};
use crate::reply::check::{Answer, Confidence, Doubt, Reason, Rival, Witness};
use crate::syntax::parse;

const DOUBTS_FORM: &str = "\"doubts\" must be an array of {\"pointer\", \"doubt\"}, each doubt from 0 to 1.";

/// Whether the places in the source are wanted too, and in which unit they are written.
#[derive(Clone, Copy)]
pub enum Places {
    Ignored,
    CountedIn(Offsets),
}

impl Places {
    /// Whether each value was found. Without the source, no unit is needed.
    pub const STATUSES: Self = Self::CountedIn(Offsets::CodePoints);
}

impl<'t> Labelled<'t> {
    /// From JSON text: a reply of /validate or /fill with a `label`, or just `{"id", "label", "value"}`.
    pub fn from_json(text: &'t str) -> Result<Self, Error> {
        Ok(Self::from_text(text, 0, Places::CountedIn(Offsets::CodePoints))?)
    }

    /// From a line that the reviewer's page saves: `{"id", "context", "value", "checked"}`. It has no [result](Self::result) yet.
    pub fn from_label(line: &'t str) -> Result<Self, Error> {
        Ok(work::with_room(|| label_in(parsed("labels", line)?))?)
    }

    /// `position` is that in `documents`, for messages.
    pub(crate) fn from_text(text: &'t str, position: usize, places: Places) -> Result<Self, Refusal> {
        if text.len() > limits::REQUESTS_BYTES {
            return Err(Refusal::too_large(limits::REQUESTS_BYTES));
        }
        work::with_room(|| Self::read(parsed("documents", text)?, places)).map_err(|mut refusal| {
            for problem in refusal.detail.iter_mut().filter(|problem| problem.loc.root() != Path::from("documents")) {
                problem.loc = std::mem::take(&mut problem.loc).inside("documents", position);
            }
            refusal
        })
    }

    fn read(mut document: Json<'t>, places: Places) -> Result<Self, Refusal> {
        let Some(label) = take(&mut document, "label") else {
            let msg = "A document is an object with \"label\", the right value, and \"value\", the run's.";
            return Err(Refusal::invalid_request("label", Code::MissingMember, msg));
        };
        let context = take(&mut document, "context").and_then(text_of_context);
        let places = match (places, document.text("offsets").and_then(|unit| unit.parse().ok())) {
            (Places::CountedIn(_), Some(own)) => Places::CountedIn(own),
            _ => places,
        };
        Ok(Self {
            id: take(&mut document, "id").unwrap_or_default(),
            label,
            baseline: take(&mut document, "baseline"),
            checked: pointers(&document, "checked")?,
            result: answer_in(document, context.as_deref(), places)?,
            context,
        })
    }
}

pub fn parsed<'t>(name: &str, text: &'t str) -> Result<Json<'t>, Refusal> {
    parse::member_within(name, text, limits::STORED_VALUES)
}

/// A line of labels: `{"id", "context", "value", "checked"}`.
pub fn label_in(mut line: Json<'_>) -> Result<Labelled<'_>, Refusal> {
    if line.get("value").is_none() {
        return Err(Refusal::invalid_request(
            "labels",
            Code::MissingMember,
            "A label is {\"id\", \"value\"}, as the reviewer's page saves it.",
        ));
    }
    // Without that member, a label vouches for every field.
    let is_misspelt = |name: &&str| likely_meant(name, ["checked"]).is_some() && line.get("checked").is_none();
    if let Some(name) =
        line.members().filter(|(_, member)| member.is_container()).map(|(name, _)| name).find(is_misspelt)
    {
        let msg = format!("The member {} is unknown. Did you mean \"checked\"?", quoted(name));
        return Err(Refusal::invalid_request("labels", Code::UnknownMember, msg));
    }
    Ok(Labelled {
        id: take(&mut line, "id").unwrap_or_default(),
        label: take(&mut line, "value").unwrap_or_default(),
        checked: pointers(&line, "checked")?,
        context: take(&mut line, "context").and_then(text_of_context),
        ..Labelled::default()
    })
}

fn take<'t>(holder: &mut Json<'t>, name: &str) -> Option<Json<'t>> {
    let Json::Object(members) = holder else { return None };
    members.values_mut().find(|(own, _)| *own == name).map(|(_, member)| std::mem::take(member))
}

/// A source, or the text of a document.
pub fn text_of_context(mut context: Json<'_>) -> Option<Cow<'_, str>> {
    match take(&mut context, "text").unwrap_or(context) {
        Json::String(text) => Some(text),
        _ => None,
    }
}

/// The member `checked` or `to_check`.
pub fn pointers(holder: &Json<'_>, name: &str) -> Result<Option<Vec<String>>, Refusal> {
    let Some(listed) = holder.get(name).filter(|listed| !listed.is_null()) else { return Ok(None) };
    let pointer =
        |item: &Json<'_>| item.as_str().filter(|text| text.is_empty() || text.starts_with('/')).map(str::to_owned);
    let all = listed.as_array().and_then(|items| items.iter().map(pointer).collect());
    all.map(Some).ok_or_else(|| {
        Refusal::invalid_request(
            name,
            Code::InvalidMember,
            format!("\"{name}\" must be an array of pointers, such as [\"/total\"]."),
        )
    })
}

/// None for a refusal, which has no value.
pub fn answer_in<'t>(
    mut reply: Json<'t>,
    context: Option<&str>,
    places: Places,
) -> Result<Option<Answer<'t>>, Refusal> {
    let mut reader = Reader { context, ruler: None };
    if let (Some(context), Places::CountedIn(unit)) = (context, places) {
        let rivals = reply.list("doubts").iter().flat_map(|doubt| doubt.list("rivals"));
        let ranges = reply.list("grounding").iter().chain(rivals).filter_map(range_in);
        reader.ruler = Some(Ruler::new(context, unit, ranges.flat_map(|range| [range.start, range.end]).collect()));
    }
    let mut answer =
        Answer { voters: numbers(reply.list("voters")), to_check: pointers(&reply, "to_check")?, ..Answer::default() };
    if let Some(doubts) = reply.get("doubts").filter(|doubts| !doubts.is_null()) {
        let read = doubts.as_array().and_then(|doubts| doubts.iter().map(|doubt| reader.doubt(doubt)).collect());
        answer.doubts = Some(read.ok_or_else(|| Refusal::invalid_request("doubts", Code::InvalidMember, DOUBTS_FORM))?);
    }
    let Some(value) = take(&mut reply, "value") else { return Ok(None) };
    if let Places::CountedIn(_) = places {
        let listed = |name| reply.get(name).and_then(Json::as_array);
        answer.grounding =
            listed("grounding").map(|all| all.iter().filter_map(|entry| reader.grounded(entry, &value)).collect());
        answer.confidence = listed("confidence").map(|all| all.iter().filter_map(confidence).collect());
        // The one warning that bears on whether a person must look.
        let code = Code::NothingToGround;
        let notes = reply.list("warnings").iter().filter(|note| note.text("code") == Some(code.into()));
        answer.warnings.extend(notes.map(|note| Problem::new("context", code, note.text("msg").unwrap_or_default())));
    }
    Ok(Some(Answer { value, ..answer }))
}

fn number<T: std::str::FromStr>(holder: &Json<'_>, name: &str) -> Option<T> {
    holder.get(name)?.as_number()?.parse().ok()
}

fn numbers(items: &[Json<'_>]) -> Vec<usize> {
    items.iter().filter_map(|item| item.as_number()?.parse().ok()).collect()
}

fn range_in(entry: &Json<'_>) -> Option<std::ops::Range<usize>> {
    Some(number(entry, "start")?..number(entry, "end")?).filter(|range| range.start <= range.end)
}

/// One that a later release has added is passed over.
fn reasons(holder: &Json<'_>) -> Vec<Reason> {
    holder.list("reasons").iter().filter_map(|reason| reason.as_str()?.parse().ok()).collect()
}

fn confidence(entry: &Json<'_>) -> Option<Confidence> {
    Some(Confidence {
        pointer: entry.text("pointer")?.to_owned(),
        probability: number(entry, "probability")?,
        is_generated: false,
    })
}

struct Reader<'c> {
    context: Option<&'c str>,
    ruler: Option<Ruler>,
}

impl Reader<'_> {
    fn doubt(&self, entry: &Json<'_>) -> Option<Doubt> {
        work::charge(40);
        Some(Doubt {
            pointer: entry.text("pointer")?.to_owned(),
            doubt: number(entry, "doubt").filter(|doubt| (0.0..=1.0).contains(doubt))?,
            reasons: reasons(entry),
            rivals: entry.list("rivals").iter().map(|rival| self.rival(rival)).collect(),
            is_absent: entry.get("absent") == Some(&Json::Bool(true)),
            ..Doubt::default()
        })
    }

    fn rival(&self, entry: &Json<'_>) -> Rival {
        work::charge(40);
        let value = entry.get("value").cloned().unwrap_or_default().into_owned();
        let closing = entry.get("closing").map(|_| Witness::ClosingAnswer);
        let witness =
            number(entry, "piece").map(Witness::Piece).or(number(entry, "attempt").map(Witness::Attempt)).or(closing);
        Rival {
            answers: numbers(entry.list("answers")),
            witness: witness.unwrap_or_default(),
            found: self.found(entry, &value),
            reasons: reasons(entry),
            probability: number(entry, "probability"),
            is_refused: entry.get("refused").is_some(),
            value,
        }
    }

    /// Without the source, its span is empty.
    fn found(&self, entry: &Json<'_>, value: &Json<'_>) -> Option<Found> {
        let range = range_in(entry)?;
        let span = self.ruler.as_ref().and_then(|ruler| ruler.span(&range)).unwrap_or_default();
        let printed = self.context.map(|context| &context[span.bytes()]);
        let exact =
            entry.text("status").map_or(printed == value.as_str().or(value.as_number()), |status| status == "exact");
        Some(Found {
            exact,
            span,
            is_out_of_place: false,
            others: number(entry, "others").unwrap_or(0),
            is_restated: false,
        })
    }

    fn grounded(&self, entry: &Json<'_>, value: &Json<'_>) -> Option<Grounded> {
        work::charge(60);
        let near = entry.get("near").map(|_| Near { span: Span::default(), excerpt: String::new() });
        Some(Grounded {
            loc: Path::in_output(value, entry.text("pointer")?),
            found: self.found(entry, &Json::Null),
            near,
            page: None,
        })
    }
}
