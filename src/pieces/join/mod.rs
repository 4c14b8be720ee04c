//! Joins the answers to the pieces of a long source.
//!
//! ```text
//! piece 0   {"holder": "Ida", "rows": [oak, elm], "balance": null}
//! piece 1   {"holder": null,  "rows": [elm, ash], "balance": 12}
//! joined    {"holder": "Ida", "rows": [oak, elm, ash], "balance": 12}
//! ```
//!
//! What one piece wrote at one place is a *reading*. `values` joins the readings of objects and scalars. For a list, `list`
//! first finds which items are one: by their place in the overlap (`overlap`), because they run over a cut (`cut`), or because
//! they only repeat each other (`repeats`). The readings of each item are then joined in turn.

mod cut;
mod headings;
mod item;
mod list;
mod overlap;
mod repeats;
mod values;

use std::ops::Range;

use foldhash::HashMap;

use super::closing::{ClosingQuestion, Disagreement};
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::span::Span;
use crate::evidence::assembly::Assembly;
use crate::evidence::node::Node;
use crate::grounding::number_pages;
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{Answer, RepairSource, grounding};
use crate::schema::compile::{Compiled, Loaded};
use crate::schema::plan::Walker;
use values::Level;

/// The accepted answer to one piece. Its offsets count in the whole source.
#[derive(Debug)]
pub struct PieceAnswer {
    pub span: Span,
    pub answer: Answer<'static>,
}

/// All that a join is made from.
pub struct LongSource<'a> {
    pub text: &'a str,
    pub pieces: Vec<&'a PieceAnswer>,
    /// The answer to the closing question.
    pub closing: Option<&'a Answer<'static>>,
}

pub struct Joined {
    pub outcome: Outcome<'static>,
    /// Set if its answer would settle all that is in dispute.
    pub question: Option<ClosingQuestion>,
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
    /// Only for [`Judge::blame`]: the readings behind each place of the joined value.
    readings: Option<HashMap<Path, Vec<&'a Node<'a>>>>,
}

impl LongSource<'_> {
    /// In bytes.
    pub fn piece_of(&self, reading: &Node<'_>) -> Range<usize> {
        self.pieces[reading.witness].span.bytes()
    }
}

impl<'r> Judge<'r> {
    /// The verdict on the whole source. With `question_chars`, a closing question may show that much of the source.
    pub fn joined(&self, source: &LongSource<'_>, question_chars: Option<usize>) -> Result<Joined, Refusal> {
        let (schema, walker) = self.one_schema()?;
        let (roots, closing) = nodes(walker, source);
        let joiner = Joiner::run(walker, source, &roots, closing.as_ref(), None);
        let mut answer = joiner.assembly.answer;
        let refused =
            answer.warnings.as_slice().iter().filter(|warning| self.options.warnings.refuses(warning.code)).count();
        let would_settle = refused <= joiner.disagreements.len();
        let question = match question_chars {
            Some(most) if would_settle => ClosingQuestion::new(&joiner.disagreements, source, most),
            _ => None,
        };
        number_pages(answer.grounding.get_or_insert_default(), source.text);

        let outcome = self.satisfying(schema, answer).and_then(|mut answer| {
            let written = answer.raw_text.to_string();
            grounding::note_unlisted(&mut answer, walker, self.options).map_err(|refusal| refusal.of_text(&written))?;
            grounding::warn(&mut answer);
            self.heed(answer).map_err(|refusal| refusal.of_text(&written))
        });
        Ok(Joined { outcome, question })
    }

    /// For each place in the joined value, the pieces that gave it, with the place in their own answers. None are to blame
    /// for what all lack, or for a group that several have a part of.
    pub fn blame(&self, source: &LongSource<'_>, places: &[&Path]) -> Result<Vec<Vec<(usize, Path)>>, Refusal> {
        let (_, walker) = self.one_schema()?;
        let (roots, closing) = nodes(walker, source);
        let readings = Joiner::run(walker, source, &roots, closing.as_ref(), Some(HashMap::default()))
            .readings
            .unwrap_or_default();
        let mut written_at = HashMap::default();
        for root in &roots {
            note_trails(root, Trail::new("output"), &mut written_at);
        }
        let givers = |place: &&Path| {
            let known = (1..=place.0.len())
                .rev()
                .find_map(|length| Some((readings.get(&Path(place.0[..length].to_vec()))?, &place.0[length..])));
            let Some((readings, rest)) = known else { return Vec::new() };
            let giver = |reading: &&Node<'_>| {
                Some((reading.witness, Path([&Path::from(written_at.get(&reading.value.address())?).0, rest].concat())))
            };
            readings.iter().filter_map(giver).collect()
        };
        Ok(places.iter().map(givers).collect())
    }

    fn one_schema(&self) -> Result<(&'r Compiled<'r>, Walker<'r>), Refusal> {
        let Some(schema) = self.loaded.and_then(Loaded::for_text) else {
            let msg = "\"pieces\" need the one schema that they all answer.";
            return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
        };
        Ok((schema, schema.walker().map_err(|problems| Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()))?))
    }
}

/// The pieces' values in the order of the source, and the closing answer's.
fn nodes<'a>(walker: Walker<'a>, source: &LongSource<'a>) -> (Vec<Node<'a>>, Option<Node<'a>>) {
    let mut roots: Vec<_> = source
        .pieces
        .iter()
        .enumerate()
        .map(|(index, piece)| Node::of_answer(Some(walker), &piece.answer, index))
        .collect();
    roots.sort_by_key(|root| (source.piece_of(root).start, source.piece_of(root).end));
    (roots, source.closing.map(|answer| Node::of_answer(None, answer, 0)))
}

fn note_trails<'a>(node: &Node<'a>, trail: Trail<'a>, trails: &mut HashMap<usize, Trail<'a>>) {
    crate::base::work::charge(10);
    for child in &node.children {
        note_trails(child, trail.step(child.link), trails);
    }
    trails.insert(node.value.address(), trail);
}

impl<'a> Joiner<'a> {
    fn run(
        walker: Walker<'a>,
        source: &'a LongSource<'a>,
        roots: &'a [Node<'a>],
        closing: Option<&'a Node<'a>>,
        readings: Option<HashMap<Path, Vec<&'a Node<'a>>>>,
    ) -> Self {
        let mut joiner = Self {
            walker,
            source,
            closing,
            assembly: Assembly::default(),
            disagreements: Vec::new(),
            is_in_computed: false,
            readings,
        };
        for root in roots {
            let own = &source.pieces[root.witness].answer;
            joiner.assembly.add_repairs(own, RepairSource { answer: None, piece: Some(root.witness) });
            let warnings = own.warnings.as_slice().iter().map(|warning| warning.clone().inside("pieces", root.witness));
            joiner.assembly.answer.warnings.extend_with_new(warnings);
        }
        joiner.assembly.answer.value =
            joiner.join(Some(walker.root()), roots.iter().collect(), &Trail::new("output"), Level::OutsideItems);
        joiner
    }
}
