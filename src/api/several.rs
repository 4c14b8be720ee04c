//! Several replies in one validation. Each is read as usual, and then pieces are joined and answers vote.

use super::judging::Subject;
use super::reply::{OpinionReplies, OpinionReply, PieceReply};
use super::{Output, Schema};
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::span::{Offset, Offsets, Ruler, Span};
use crate::base::{limits, work};
use crate::evidence::conclusion::conclude;
use crate::evidence::vote::{self, Deciding};
use crate::grounding::Source;
use crate::pieces::join::{self, LongSource, PieceAnswer};
use crate::pieces::{Piece, split};
use crate::reply::check::{Answer, Role, Validation};

/// The values of all the replies so far. Together they are held to the limit of one output, which bounds the memory.
#[derive(Default)]
pub struct ValueCount(usize);

impl ValueCount {
    pub fn add(&mut self, answer: &Answer<'_>) -> Result<(), Refusal> {
        self.0 += answer.value.count();
        if self.0 > limits::OUTPUT_VALUES {
            let msg = format!(
                "All answers of a request together are limited to {} values. Send the document in parts.",
                limits::OUTPUT_VALUES
            );
            return Err(Refusal::one(ErrorKind::LimitExceeded, "output", Code::TooManyValues, msg));
        }
        Ok(())
    }
}

impl Schema {
    pub(super) fn answer_in_pieces(
        &self,
        replies: &[PieceReply<'_>],
        source: Option<&Source<'_>>,
        options: &Validation<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        let Some(source) = source else {
            let msg = "\"pieces\" need the whole source text as \"context\".";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        };
        options.check_one_value("pieces")?;
        let spans = locate(replies, source.text, options.offsets)?;
        split::check_coverage(source.text, &spans, options.offsets)?;

        let (mut answers, mut refusals, mut values) = (Vec::new(), Vec::new(), ValueCount::default());
        let mut own_options = options.without_source();
        for (index, (given, piece)) in replies.iter().zip(Piece::all(source, &spans)).enumerate() {
            work::charge(500);
            own_options.finish_reason = given.reply.stop().or(options.finish_reason);
            match self.read(Subject::Piece { source: source.text, piece }, given.reply.output(), &own_options) {
                Ok(answer) => {
                    values.add(&answer)?;
                    answers.push((piece.span, answer.into_owned()));
                }
                Err(refusal) if refusal.is_of_reply() => refusals.push(refusal.inside("pieces", index)),
                Err(refusal) => return Err(refusal.inside("pieces", index)),
            }
        }
        let pieces = answers.iter().map(|(span, answer)| PieceAnswer { span: *span, answer }).collect();
        let whole = LongSource { text: source.text, pieces, closing: None };
        self.with_judge_of_whole(options, Some(source), |judge| {
            if let Some(mut refusal) = Refusal::of_all(refusals) {
                if options.role == Role::Part {
                    refusal.of_other_pieces = join::remnant(&judge, &whole);
                }
                return Err(refusal);
            }
            let answer = join::join(&judge, &whole, None)?.outcome?;
            if options.role == Role::Final { conclude(&judge, answer) } else { Ok(answer) }
        })
    }

    pub(super) fn answer_by_vote(
        &self,
        opinions: &[OpinionReply<'_>],
        source: Option<&Source<'_>>,
        options: &Validation<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        options.check_one_value("answers")?;
        check_count("answers", opinions.len())?;
        let mut own_options = Validation { role: Role::Part, ..options.without_source() };
        let (mut outcomes, mut values) = (Vec::new(), ValueCount::default());
        for (index, opinion) in opinions.iter().enumerate() {
            let own_stop = if let OpinionReplies::Whole(reply) = &opinion.replies { reply.stop() } else { None };
            own_options.finish_reason = own_stop.or(options.finish_reason);
            own_options.target = opinion.target.or(options.target);
            let outcome = match opinion.output() {
                Output::Pieces(pieces) => self.answer_in_pieces(pieces, source, &own_options),
                whole => self.read(Subject::Whole(source), whole, &own_options),
            };
            match &outcome {
                Ok(answer) => values.add(answer)?,
                Err(refusal) if refusal.is_of_reply() => {}
                Err(refusal) => return Err(refusal.clone().inside("answers", index)),
            }
            outcomes.push(outcome);
        }
        self.vote(&outcomes.iter().map(Result::as_ref).collect::<Vec<_>>(), source, options, Deciding::Majority)
    }

    pub(super) fn vote(
        &self,
        opinions: &[vote::Opinion<'_>],
        source: Option<&Source<'_>>,
        options: &Validation<'_>,
        deciding: Deciding,
    ) -> Result<Answer<'static>, Refusal> {
        let options = Validation { role: Role::Final, ..options.without_source() };
        self.with_judge_of_whole(&options, source, |judge| conclude(&judge, vote::vote(&judge, opinions, deciding)?))
    }
}

pub(super) fn check_count(member: &str, count: usize) -> Result<(), Refusal> {
    if count == 0 {
        return Err(Refusal::invalid_request(
            member,
            Code::InvalidMember,
            format!("\"{member}\" must come to one or more."),
        ));
    }
    if count > limits::ANSWERS {
        let msg =
            format!("A vote is limited to {} answers. A second or third gives most of the gain.", limits::ANSWERS);
        return Err(Refusal::invalid_request(member, Code::TooManyAnswers, msg));
    }
    Ok(())
}

fn locate(pieces: &[PieceReply<'_>], source: &str, unit: Offsets) -> Result<Vec<Span>, Refusal> {
    if pieces.is_empty() {
        return Err(Refusal::invalid_request("pieces", Code::InvalidMember, "\"pieces\" must have one or more items."));
    }
    if pieces.len() > limits::PIECES {
        let msg = format!("A source is limited to {} pieces.", limits::PIECES);
        return Err(Refusal::invalid_request("pieces", Code::TooManyPieces, msg));
    }
    let ruler =
        Ruler::new(source, unit, pieces.iter().flat_map(|piece| [piece.range.start, piece.range.end]).collect());
    let mut spans = Vec::new();
    for (index, PieceReply { range, .. }) in pieces.iter().enumerate() {
        let Some(span) = ruler.span(range).filter(|_| range.start <= range.end) else {
            let (length, unit) = (Offset::after(source).counted_in(unit), <&str>::from(unit));
            let msg = format!(
                "\"start\" and \"end\" must be a range of whole characters in \"context\". Counted in {unit}, it ends at {length}."
            );
            return Err(Refusal::invalid_request(Path::from("pieces").index(index), Code::InvalidMember, msg));
        };
        spans.push(span);
    }
    Ok(spans)
}
