//! The closing question: one more request, for the fields that the pieces leave in dispute. It has their schema alone, and
//! shows each rival with its passage.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::join::LongSource;
use crate::base::json::{Json, Object};
use crate::base::path::{Path, Step};
use crate::base::{limits, work};
use crate::evidence::node::Node;
use crate::request::scalar_schema;
use crate::schema::load::keywords;
use crate::schema::plan::Shape;

pub struct Disagreement<'a> {
    pub path: Path,
    pub shape: Option<&'a Shape<'a>>,
    pub rivals: Vec<&'a Node<'a>>,
    /// The model makes it from all that it sees, as with a count or a summary.
    pub is_worked_out: bool,
}

pub struct ClosingQuestion {
    /// As JSON text. It has each field under the same names as the caller's, and an item under its index as a name.
    pub schema: String,
    /// What is shown in place of the source.
    pub passages: String,
    /// Those that the rivals are from, in order. Their pages are shown as they were before.
    pub pieces: Vec<Range<usize>>,
}

impl ClosingQuestion {
    pub const TASK: &str = "A long document was read in overlapping parts, and the answers leave the fields below open. The source shows what was \
        answered for each field, with its passage. Give the value that holds for the whole document, or null if the passages do not show it.";

    /// None if there is nothing to ask, or too much. The passages share about `most_chars` characters.
    pub fn new(disagreements: &[Disagreement<'_>], source: &LongSource<'_>, most_chars: usize) -> Option<Self> {
        if disagreements.is_empty() || disagreements.len() > limits::CLOSING_FIELDS {
            return None;
        }
        let rivals: usize = disagreements.iter().map(|disagreement| disagreement.rivals.len()).sum();
        let (mut passages, mut shown) = (String::new(), HashSet::default());
        for disagreement in disagreements {
            passages.push_str(&format!("Field {}\n", Json::from(disagreement.path.pointer().as_str())));
            for rival in &disagreement.rivals {
                passages.push_str(&format!(
                    "\nPart {} of {} gave {}",
                    rival.witness + 1,
                    source.pieces.len(),
                    rival.value
                ));
                // Generated text is its own evidence.
                if rival.fields > 0 {
                    let passage = passage(rival, source, most_chars / rivals);
                    let is_whole_piece = passage == source.piece_of(rival);
                    if is_whole_piece && !shown.insert(rival.witness) {
                        passages.push_str(", from the text above.");
                    } else {
                        passages.extend([", from:\n", source.text[passage].trim()]);
                    }
                }
                passages.push('\n');
                work::charge(100 + rival.value.size() as u64);
            }
            passages.push('\n');
        }
        // A request that is too long for the model would end the document. Without one, the disputes stay as doubts.
        if shown.len() > limits::CLOSING_PIECES {
            return None;
        }
        let fields: Vec<_> =
            disagreements.iter().map(|disagreement| (&disagreement.path.0[1..], disagreement)).collect();
        let mut pieces: Vec<_> = disagreements
            .iter()
            .flat_map(|disagreement| &disagreement.rivals)
            .map(|rival| source.piece_of(rival))
            .collect();
        pieces.sort_by_key(|piece| piece.start);
        pieces.dedup();
        Some(Self { schema: schema_at(&fields).to_string(), passages, pieces })
    }
}

/// The stretch around a rival's place, as far as possible in whole lines. One without a place gets the start of its piece.
fn passage<'a>(rival: &'a Node<'a>, source: &LongSource<'_>, share: usize) -> Range<usize> {
    let (text, piece) = (source.text, source.piece_of(rival));
    let mut place = None;
    rival.for_each_scalar(&mut |scalar| place = place.take().or(scalar.place()));
    let named = || {
        work::scan(piece.len());
        let option = rival.value.as_str()?.to_ascii_lowercase();
        let start = piece.start + text[piece.clone()].to_ascii_lowercase().find(&option)?;
        Some(start..start + option.len())
    };
    let after = |start: usize, count: usize| {
        text[start..].char_indices().nth(count).map_or(text.len(), |(length, _)| start + length)
    };
    // A yes or a no has no place, and the clause behind it may be anywhere in the piece.
    if rival.value.as_bool().is_some() {
        return piece;
    }
    let Some(place) = place.or_else(named) else { return piece.start..after(piece.start, share).min(piece.end) };
    // At least enough for the label beside it.
    let margin = (share / 2).clamp(limits::QUOTED_CHARS, limits::CLOSING_MARGIN_CHARS);
    let start = text[..place.start].char_indices().rev().nth(margin).map_or(0, |(at, _)| at);
    let end = after(place.end, margin);
    let first_line = match text[start..place.start].find('\n') {
        Some(at) if start > 0 => start + at,
        _ => start,
    };
    let last_line = match text[place.end..end].rfind('\n') {
        Some(at) if end < text.len() => place.end + at,
        _ => end,
    };
    first_line..last_line
}

/// Each field comes with the rest of its path.
fn schema_at<'a>(fields: &[(&[Step], &'a Disagreement<'a>)]) -> Json<'a> {
    let mut by_name = IndexMap::<String, Vec<_>>::new();
    for (steps, disagreement) in fields {
        let name = match steps.first() {
            None => return field_schema(disagreement),
            Some(Step::Name(name)) => name.clone(),
            Some(Step::Index(index)) => index.to_string(),
        };
        by_name.entry(name).or_default().push((&steps[1..], *disagreement));
    }
    let required = by_name.keys().map(|name| Json::String(name.clone().into())).collect();
    let properties = by_name.iter().map(|(name, fields)| (name.clone().into(), schema_at(fields))).collect();
    Json::object([
        ("type", "object".into()),
        ("properties", Json::Object(Object::new(properties))),
        ("required", Json::Array(required)),
    ])
}

fn field_schema<'a>(disagreement: &'a Disagreement<'a>) -> Json<'a> {
    let own = disagreement.shape.and_then(scalar_schema).unwrap_or_else(|| {
        // Of variants, the model chooses one.
        let mut options: Vec<_> = disagreement.rivals.iter().map(|rival| rival.value.clone()).collect();
        options.dedup();
        Json::object([("enum", Json::Array(options))])
    });
    let null = Json::object([("type", "null".into())]);
    let mut members = vec![("anyOf", Json::Array(vec![own, null]))];
    members.extend(
        disagreement.shape.and_then(|shape| shape.annotations.description).map(|words| ("description", words.into())),
    );
    if disagreement.shape.is_some_and(Shape::is_generated) {
        members.push((keywords::GENERATE, Json::Bool(true)));
    } else if disagreement.is_worked_out {
        members.push((keywords::GROUND, Json::Bool(false)));
    }
    Json::object(members)
}
