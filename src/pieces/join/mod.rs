//! Joins the answers to the pieces of a long source.
//!
//! ```text
//! piece 0   {"holder": "Ida", "rows": [oak, elm], "balance": null}
//! piece 1   {"holder": null,  "rows": [elm, ash], "balance": 12}
//! joined    {"holder": "Ida", "rows": [oak, elm, ash], "balance": 12}
//! ```
//!
//! Objects are joined member by member, arrays in `items`, and scalars by a vote in `values`. What one piece wrote at
//! one place is a *part*. A part that is taken brings its spans and its confidence along.

mod items;
mod parts;
mod values;

use foldhash::HashMap;

pub use parts::PieceAnswer;

use crate::base::json::{Json, Object};
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Refusal};
use crate::base::work;
use crate::reply::check::answer::{Answer, Confidence};
use crate::reply::check::judge::{Judge, Outcome};
use crate::reply::check::{decimals, declined, grounding};
use crate::schema::compile::Loaded;
use parts::{Joined, Part, Piece};

/// Which piece gave each part of a joined value, and where that piece wrote it.
#[derive(Debug, Default)]
pub struct Givers(HashMap<String, (usize, Path)>);

impl Givers {
    pub fn of(&self, loc: &Path) -> Option<(usize, Path)> {
        (1..=loc.0.len()).find_map(|length| {
            let (piece, written_at) = self.0.get(&Path(loc.0[..length].to_vec()).pointer())?;
            Some((*piece, Path([&written_at.0, &loc.0[length..]].concat())))
        })
    }
}

impl Judge<'_> {
    /// The verdict on the whole source, from the accepted answers to its pieces.
    pub fn joined(&self, answers: &[&PieceAnswer], givers: &mut Givers) -> Outcome<'static> {
        let Some(schema) = self.loaded.and_then(Loaded::for_text) else {
            let msg = "\"pieces\" need the one schema that they all answer.";
            return Err(Refusal::invalid_request("schema", Code::MissingMember, msg));
        };
        let walker = schema.walker().map_err(|problems| Refusal::new(ErrorKind::InvalidSchema, problems.to_vec()))?;
        let mut pieces: Vec<_> = answers.iter().enumerate().map(|(index, answer)| Piece::new(index, answer)).collect();
        pieces.sort_by_key(|piece| piece.span.start);

        let mut answer = Answer { grounding: Some(Vec::new()), ..Answer::default() };
        pieces.iter().for_each(|piece| piece.add_notes_to(&mut answer));
        let mut joiner = values::Joiner { walker, warnings: &mut answer.warnings };
        let root = Trail::new("output");
        let joined = joiner.join(Some(walker.root()), pieces.iter().map(Piece::root).collect(), &root);
        answer.value = Assembly { answer: &mut answer, givers }.value(joined, &root);
        answer.raw_text = answer.value.to_string().into();

        let written = answer.raw_text.to_string();
        if !schema.accepts(&answer.value) {
            let violations = declined::explain(walker, &answer.value, schema.violations(&answer.value));
            if !self.type_tolerates(&answer.value) {
                return Err(Refusal::new(ErrorKind::SchemaViolation, violations).of_text(&written));
            }
            answer.violations = Some(violations);
        }
        grounding::note_unlisted(&mut answer, walker, self.options).map_err(|refusal| refusal.of_text(&written))?;
        grounding::warn(&mut answer);
        decimals::quote(walker, &mut answer, self.options.decimals());
        self.heed(answer).map_err(|refusal| refusal.of_text(&written))
    }
}

/// Builds the joined value, and its lists of spans and confidence in the same order.
struct Assembly<'a> {
    answer: &'a mut Answer<'static>,
    givers: &'a mut Givers,
}

impl Assembly<'_> {
    fn value<'p>(&mut self, joined: Joined<'p>, trail: &Trail<'p>) -> Json<'static> {
        match joined {
            Joined::Taken(part) => {
                self.givers.0.insert(Path::from(trail).pointer(), (part.piece.index, (&part.trail).into()));
                self.note_leaves(&part, trail);
                part.value.clone()
            }
            Joined::Object(members) => {
                let member =
                    |(name, joined): (&'p str, _)| (name.to_owned().into(), self.value(joined, &trail.name(name)));
                Json::Object(Object::new(members.into_iter().map(member).collect()))
            }
            Joined::Array(items) => {
                let item = |(index, part)| self.value(Joined::Taken(part), &trail.index(index));
                Json::Array(items.into_iter().enumerate().map(item).collect())
            }
            Joined::Null => Json::Null,
        }
    }

    fn note_leaves<'p>(&mut self, part: &Part<'p>, trail: &Trail<'p>) {
        part.items().enumerate().for_each(|(index, item)| self.note_leaves(&item, &trail.index(index)));
        part.members().for_each(|(name, member)| self.note_leaves(&member, &trail.name(name)));
        if part.value.is_container() {
            return;
        }
        work::charge(40);
        if let Some(grounded) = part.grounded(trail) {
            self.answer.grounding.get_or_insert_default().push(grounded);
        }
        if let Some(probability) = part.probability() {
            let pointer = Path::from(trail).pointer();
            self.answer.confidence.get_or_insert_default().push(Confidence { pointer, probability });
        }
    }
}
