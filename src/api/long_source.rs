//! The answers to the pieces of a long source: each is read as usual, and then they are joined.

use std::borrow::Cow;
use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::schema::Subject;
use super::{Output, Schema};
use crate::base::path::Path;
use crate::base::problem::{Code, Refusal};
use crate::base::{limits, work};
use crate::pieces::join::{Givers, PieceAnswer};
use crate::pieces::split::Cut;
use crate::reply::check::{Answer, CallersType, Decimals, Pick, Validation};
use crate::reply::providers::FinishReason;
use crate::request::Use;
use crate::schema::plan::Extent;

/// An item of the member `pieces`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Given<'t> {
    start: usize,
    end: usize,
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'t RawValue>,
    finish_reason: Option<Cow<'t, str>>,
    /// What /prepare gave, which a caller may leave in.
    #[serde(rename = "request")]
    _request: Option<serde::de::IgnoredAny>,
}

impl Schema {
    pub(super) fn answer_in_pieces(&self, json: &str, options: &Validation<'_>) -> Result<Answer<'static>, Refusal> {
        let Some(source) = options.context.as_deref() else {
            return Err(Refusal::invalid_request(
                "context",
                Code::MissingMember,
                "\"pieces\" need the whole source text as \"context\".",
            ));
        };
        if options.pick == Pick::All {
            return Err(Refusal::invalid_request(
                "pick",
                Code::ConflictingMembers,
                "Tool calls cannot be joined. Send \"pieces\" or \"pick\": \"all\", not both.",
            ));
        }
        let given = read(json)?;
        let cuts = locate(&given, source)?;
        let (schema, mut of_piece) = (self.pinning(), options.for_pieces());
        let mut answers = Vec::new();
        for (index, (piece, cut)) in given.iter().zip(&cuts).enumerate() {
            let output = match (&piece.output, piece.response) {
                (Some(text), None) => Output::Text(text),
                (None, Some(response)) => Output::Response(response.get()),
                _ => {
                    let msg = "A piece has the model's text as \"output\" or the provider's reply as \"response\": one of the two.";
                    return Err(Refusal::invalid_request(Path::default().in_piece(index), Code::InvalidMember, msg));
                }
            };
            of_piece.finish_reason = piece.finish_reason.as_deref().map(FinishReason::named).or(options.finish_reason);
            answers.push(schema.answer_to_piece(index, source, cut, output, &of_piece)?);
        }
        self.join(&answers.iter().collect::<Vec<_>>(), options, &mut Givers::default())
    }

    /// `options` are from [`Validation::for_pieces`].
    pub(super) fn answer_to_piece(
        &self,
        index: usize,
        source: &str,
        cut: &Cut,
        output: Output<'_>,
        options: &Validation<'_>,
    ) -> Result<PieceAnswer, Refusal> {
        work::charge(500);
        let answer = self.answer_about(Some(&source[cut.bytes.clone()]), Extent::Piece, output, options);
        let answer = answer.map_err(|refusal| refusal.in_piece(index))?;
        Ok(PieceAnswer { span: cut.code_points.clone(), answer: answer.into_owned() })
    }

    pub(super) fn join(
        &self,
        answers: &[&PieceAnswer],
        options: &Validation<'_>,
        givers: &mut Givers,
    ) -> Result<Answer<'static>, Refusal> {
        let about = Subject { source: options.context.as_deref(), extent: Extent::Whole, using: Use::Format };
        // The pieces' answers are restored already.
        let options = Validation {
            target: None,
            context: None,
            salvage: None,
            callers_type: options.callers_type.clone(),
            ..*options
        };
        self.with_judge(&options, about, |judge| judge.joined(answers, givers))
    }
}

impl Validation<'_> {
    /// The caller's type sees only the joined value.
    pub(super) fn for_pieces(&self) -> Validation<'static> {
        let salvage = self.salvage.clone();
        let callers_type =
            self.callers_type.clone().map(|callers| CallersType { decimals: Decimals::AsWritten, ..callers });
        Validation { context: None, salvage, callers_type, ..*self }
    }
}

fn read(json: &str) -> Result<Vec<Given<'_>>, Refusal> {
    const FORM: &str = r#"{"start", "end", "output" or "response"}"#;
    work::scan(2 * json.len());
    let items: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    if items.is_empty() {
        return Err(Refusal::invalid_request(
            "pieces",
            Code::InvalidMember,
            format!("\"pieces\" must be an array of one or more {FORM}."),
        ));
    }
    if items.len() > limits::PIECES {
        return Err(Refusal::invalid_request(
            "pieces",
            Code::TooManyPieces,
            format!("A source is limited to {} pieces.", limits::PIECES),
        ));
    }
    let read_item = |(index, item): (usize, _)| {
        let text = RawValue::get(item);
        let cause = match serde_json::from_str(text) {
            Ok(given) if text.starts_with('{') => return Ok(given),
            Err(error) if text.starts_with('{') => error.to_string(),
            _ => "it is no object".to_owned(),
        };
        let cause = cause.split(" at line ").next().unwrap_or_default().escape_debug();
        Err(Refusal::invalid_request(
            Path::default().in_piece(index),
            Code::InvalidMember,
            format!("A piece must be {FORM}: {cause}."),
        ))
    };
    items.into_iter().enumerate().map(read_item).collect()
}

/// Finds the bytes of all the pieces in one pass over the source.
fn locate(pieces: &[Given<'_>], source: &str) -> Result<Vec<Cut>, Refusal> {
    work::scan(source.len());
    let mut code_points: Vec<_> = pieces.iter().flat_map(|piece| [piece.start, piece.end]).collect();
    code_points.sort_unstable();
    code_points.dedup();
    let mut offsets = source.char_indices().map(|(at, _)| at).chain([source.len()]).enumerate();
    let bytes: Vec<_> =
        code_points.iter().map_while(|wanted| Some(offsets.find(|(count, _)| count == wanted)?.1)).collect();
    let in_bytes = |code_point| bytes.get(code_points.binary_search(&code_point).ok()?).copied();
    let range = |&Given { start, end, .. }: &Given<'_>| -> Option<Range<usize>> {
        (start <= end).then_some(in_bytes(start)?..in_bytes(end)?)
    };
    let cut = |(index, piece): (usize, &Given<'_>)| {
        let outside = || {
            let msg = format!(
                "\"start\" and \"end\" must be a range of the {} code points of \"context\".",
                source.chars().count()
            );
            Refusal::invalid_request(Path::default().in_piece(index), Code::InvalidMember, msg)
        };
        Ok(Cut { bytes: range(piece).ok_or_else(outside)?, code_points: piece.start..piece.end })
    };
    pieces.iter().enumerate().map(cut).collect()
}
