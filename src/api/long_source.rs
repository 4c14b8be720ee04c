//! The member `pieces`: each answer is read as usual, and then they are joined.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::judging::Subject;
use super::{Schema, given};
use crate::base::path::Path;
use crate::base::problem::{Code, Refusal};
use crate::base::span::{Offset, Offsets, Ruler, Span};
use crate::base::{limits, work};
use crate::pieces::join::{LongSource, PieceAnswer};
use crate::pieces::{Piece, split};
use crate::reply::check::{Answer, Validation};
use crate::reply::providers::FinishReason;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenPiece<'t> {
    start: usize,
    end: usize,
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'t RawValue>,
    finish_reason: Option<String>,
    /// What /prepare gave, which a caller may leave in.
    #[serde(rename = "request")]
    _request: Option<serde::de::IgnoredAny>,
}

impl Schema {
    pub(super) fn answer_in_pieces(&self, json: &str, options: &Validation<'_>) -> Result<Answer<'static>, Refusal> {
        let Some(source) = options.context.as_deref() else {
            let msg = "\"pieces\" need the whole source text as \"context\".";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        };
        options.check_one_value("pieces")?;
        work::grant(limits::JOINING_STEPS);
        let given: Vec<GivenPiece<'_>> = given::items("pieces", json, r#"{"start", "end", "output" or "response"}"#)?;
        let spans = locate(&given, source, options.offsets)?;
        split::check_coverage(source, &spans, options.offsets)?;

        let (mut answers, mut refusals) = (Vec::new(), Vec::new());
        let mut own_options = options.without_source();
        for (index, (item, piece)) in given.iter().zip(Piece::all(source, &spans)).enumerate() {
            work::charge(500);
            let output = given::output_in(item.output.as_deref(), item.response, Path::from("pieces").index(index))?;
            own_options.finish_reason =
                item.finish_reason.as_deref().map(FinishReason::named).or(options.finish_reason);
            match self.answer_about(Subject::piece(source, piece), output, &own_options) {
                Ok(answer) => answers.push(PieceAnswer { span: piece.span, answer: answer.into_owned() }),
                Err(refusal) if refusal.is_of_reply() => refusals.push(refusal.inside("pieces", index)),
                Err(refusal) => return Err(refusal.inside("pieces", index)),
            }
        }
        if let Some(refusal) = given::as_one(refusals) {
            return Err(refusal);
        }
        let whole = LongSource { text: source, pieces: answers.iter().collect(), closing: None };
        self.with_judge_of_whole(options, Some(source), |judge| judge.joined(&whole, None)?.outcome)
    }
}

fn locate(pieces: &[GivenPiece<'_>], source: &str, unit: Offsets) -> Result<Vec<Span>, Refusal> {
    if pieces.is_empty() {
        return Err(Refusal::invalid_request("pieces", Code::InvalidMember, "\"pieces\" must have one or more items."));
    }
    if pieces.len() > limits::PIECES {
        let msg = format!("A source is limited to {} pieces.", limits::PIECES);
        return Err(Refusal::invalid_request("pieces", Code::TooManyPieces, msg));
    }
    let ruler = Ruler::new(source, unit, pieces.iter().flat_map(|piece| [piece.start, piece.end]).collect());
    let mut spans = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match ruler.span(&(piece.start..piece.end)) {
            Some(span) if piece.start <= piece.end => spans.push(span),
            _ => {
                let (length, unit) = (Offset::after(source).counted_in(unit), <&str>::from(unit));
                let msg = format!(
                    "\"start\" and \"end\" must be a range of whole characters in \"context\". Counted in {unit}, it ends at {length}."
                );
                return Err(Refusal::invalid_request(Path::from("pieces").index(index), Code::InvalidMember, msg));
            }
        }
    }
    Ok(spans)
}
