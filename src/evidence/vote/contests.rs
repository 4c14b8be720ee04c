//! The places where answers differ, so that lessons can overrule the majority at some.
//!
//! Lessons name a place by its pointer in the voted value. Once a row comes or goes, the later pointers change. So a second count
//! finds the place by the earliest answer's own part.

use foldhash::HashMap;

use super::ballots::Ballot;
use crate::base::path::Trail;
use crate::evidence::lessons::apply::{Choice, Subject};

/// An answer, the position of a part in it, and whether the contest is about that part as a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Contest(usize, u32, bool);

#[derive(Default)]
pub struct Contests {
    /// None without lessons.
    met: Option<HashMap<(String, Subject), Contest>>,
    /// The answer to follow.
    overruled: HashMap<Contest, usize>,
}

fn contest_of(ballots: &[Ballot<'_>], is_row: bool) -> Option<Contest> {
    ballots.iter().find_map(|ballot| ballot.node).map(|node| Contest(node.witness, node.ordinal, is_row))
}

impl Contests {
    pub fn new(has_lessons: bool) -> Self {
        Self { met: has_lessons.then(HashMap::default), ..Self::default() }
    }

    pub fn note(&mut self, ballots: &[Ballot<'_>], trail: &Trail<'_>, subject: Subject) {
        if let Some((met, contest)) = self.met.as_mut().zip(contest_of(ballots, subject != Subject::Field)) {
            met.insert((trail.pointer(), subject), contest);
        }
    }

    /// For the second count.
    pub fn decided_by(self, choices: Vec<Choice>) -> Self {
        let met = self.met.unwrap_or_default();
        let overruled = choices
            .into_iter()
            .filter_map(|choice| Some((*met.get(&(choice.pointer, choice.subject))?, choice.answer)));
        Self { met: None, overruled: overruled.collect() }
    }

    /// The ballot that wins here by the lessons, if they have overruled the majority.
    pub fn favourite<'a>(&self, ballots: &[Ballot<'a>], is_row: bool) -> Option<Ballot<'a>> {
        let answer = self.overruled.get(&contest_of(ballots, is_row)?)?;
        ballots.iter().copied().find(|ballot| ballot.answer == *answer)
    }
}
