//! Joins the answers to the pieces of a long source.
//!
//! ```text
//! piece 0   {"holder": "Ida", "rows": [oak, elm], "balance": null}
//! piece 1   {"holder": null,  "rows": [elm, ash], "balance": 12}
//! joined    {"holder": "Ida", "rows": [oak, elm, ash], "balance": 12}
//! ```
//!
//! What one piece wrote at one place is a *reading*. `values` joins the readings of objects, and `scalars` settles
//! those that differ. For a list, `list`
//! first finds which items are one: by their place in the overlap (`overlap`), because they run over a cut (`cut`), or because
//! they only repeat each other (`repeats`). The readings of each item are then joined in turn.

mod cut;
mod headings;
mod item;
mod list;
mod origins;
mod overlap;
mod repeats;
mod scalars;
mod values;

use std::ops::Range;

use super::closing::{ClosingQuestion, Disagreement};
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::base::span::Span;
use crate::evidence::assembly::Assembly;
use crate::evidence::node::{Node, NodeBuilder, Purpose};
use crate::grounding::number_pages;
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{Answer, RepairSource};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::Walker;
pub use origins::Origins;
use values::Level;

/// The answer to one piece. Its offsets count in the whole source.
#[derive(Clone, Copy)]
pub struct PieceAnswer<'a> {
    pub span: Span,
    pub answer: &'a Answer<'static>,
}

/// All that a join is made from.
pub struct LongSource<'a> {
    pub text: &'a str,
    pub pieces: Vec<PieceAnswer<'a>>,
    /// The answer to the closing question.
    pub closing: Option<&'a Answer<'static>>,
}

pub struct Joined {
    pub outcome: Outcome<'static>,
    /// Set if its answer would settle all that is in dispute.
    pub question: Option<ClosingQuestion>,
    pub origins: Origins,
}

struct Joiner<'a> {
    /// Of the whole source's plan.
    walker: Walker<'a>,
    source: &'a LongSource<'a>,
    closing: Option<&'a Node<'a>>,
    assembly: Assembly,
    disagreements: Vec<Disagreement<'a>>,
    /// Under `"x-ground": false`.
    is_in_computed: bool,
    origins: Origins,
}

impl LongSource<'_> {
    /// In bytes.
    pub fn piece_of(&self, reading: &Node<'_>) -> Range<usize> {
        self.pieces[reading.witness].span.bytes()
    }
}

/// The verdict on the whole source. With `question_chars`, a closing question may show that much of the source.
pub fn join(judge: &Judge<'_>, source: &LongSource<'_>, question_chars: Option<usize>) -> Result<Joined, Refusal> {
    let (schema, walker) = one_schema(judge)?;
    let mut roots = Vec::with_capacity(source.pieces.len());
    for (index, piece) in source.pieces.iter().enumerate() {
        roots.push(NodeBuilder::new(Some(walker), Purpose::Join).of_answer(piece.answer, index));
    }
    roots.sort_by_key(|root| (source.piece_of(root).start, source.piece_of(root).end));
    let closing = source.closing.map(|answer| NodeBuilder::new(None, Purpose::Join).of_answer(answer, 0));
    let mut joiner = Joiner {
        walker,
        source,
        closing: closing.as_ref(),
        assembly: Assembly::default(),
        disagreements: Vec::new(),
        is_in_computed: false,
        origins: Origins::default(),
    };
    for root in &roots {
        joiner
            .assembly
            .add_notes(source.pieces[root.witness].answer, RepairSource { answer: None, piece: Some(root.witness) });
    }
    let value = joiner.join(Some(walker.root()), roots.iter().collect(), &Trail::new("output"), Level::OutsideItems);
    let mut answer = Answer { value, ..joiner.assembly.answer };
    answer.refusals = refusals_of_pieces(source, joiner.assembly.refused_places);
    number_pages(answer.grounding.get_or_insert_default(), source.text);

    let is_in_question = |loc: &Path| joiner.disagreements.iter().any(|disagreement| disagreement.path == *loc);
    let mut refused = answer.warnings.as_slice().iter().filter(|warning| judge.options.warnings.refuses(warning.code));
    let question = question_chars
        .and_then(|most| ClosingQuestion::new(&joiner.disagreements, source, most))
        .filter(|_| refused.all(|warning| is_in_question(&warning.loc)));
    Ok(Joined { outcome: judge.composed(answer, Some(schema)), question, origins: joiner.origins })
}

/// What the pieces that have an answer come to, where others have none.
pub fn remnant(judge: &Judge<'_>, source: &LongSource<'_>) -> Option<Box<Json<'static>>> {
    if source.pieces.is_empty() {
        return None;
    }
    Some(join(judge, source, None).ok()?.outcome.ok()?.value.into())
}

/// Pieces that are refused for some fields are joined only for a vote, in which those fields must not count.
fn refusals_of_pieces(source: &LongSource<'_>, places: Vec<Path>) -> Vec<Refusal> {
    let of_piece = |(index, piece): (usize, &PieceAnswer<'_>)| {
        Some(piece.answer.refusals.first()?.clone().inside("pieces", index))
    };
    let Some(refusal) = Refusal::of_all(source.pieces.iter().enumerate().filter_map(of_piece).collect()) else {
        return Vec::new();
    };
    let problems =
        places.into_iter().map(|place| Problem::new(place, Code::NotAllowed, "Its piece was refused for this."));
    vec![refusal, Refusal::new(ErrorKind::SchemaViolation, problems.collect())]
}

fn one_schema<'r>(judge: &Judge<'r>) -> Result<(&'r Compiled<'r>, Walker<'r>), Refusal> {
    let Some(schema) = judge.loaded.and_then(Loaded::for_text) else {
        let msg = "\"pieces\" need the one schema that they all answer.";
        return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
    };
    Ok((schema, schema.walker().map_err(|problems| Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()))?))
}
