//! Of several candidates in one text: which wins, and whether the model may have meant another.

use super::choose::cut_off;
use super::options::Pick;
use crate::base::path::Position;
use crate::base::problem::{Code, ErrorKind, Problem, Refusal};
use crate::base::repair::RepairKind;
use crate::request::Form;
use crate::syntax::recover::{Candidate, State};

/// A candidate's claim to be the answer. The fields count in their order, and the greater rank wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    /// The schema takes it, and not only the caller's type.
    pub is_valid: bool,
    pub fenced: bool,
    /// No bracket had to be added.
    pub has_own_brackets: bool,
    pub fitness: Fitness,
}

/// How a candidate came to be acceptable, the worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fitness {
    /// The schema refuses it, but the caller's type may take it, and will be asked.
    LeftToType,
    Coerced,
    AsWritten,
}

pub struct Contest<'c, 't> {
    pub text: &'t str,
    pub pick: Pick,
    pub candidates: &'c [Candidate<'t>],
    /// For each candidate. None for one that is broken, cut off or invalid.
    pub ranks: &'c [Option<Rank>],
}

impl Contest<'_, '_> {
    /// The candidate that `pick` asks for among those of the best rank. None if no candidate has a rank.
    pub fn winner(&self, form: Option<Form<'_>>) -> Result<Option<usize>, Refusal> {
        let Some(best) = self.ranks.iter().copied().flatten().max() else { return Ok(None) };
        if matches!(self.pick, Pick::First | Pick::All) {
            return Ok(self.ranks.iter().position(|rank| *rank == Some(best)));
        }
        // The last answer, or a second one, may be the very one that was cut off.
        if let Some(cut) = self.candidates.iter().find(|candidate| matches!(candidate.state, State::Cut { .. })) {
            return Err(cut_off(cut, self.text, form));
        }
        let last = self.ranks.iter().rposition(|rank| *rank == Some(best));
        if let (Pick::Only, Some(last)) = (self.pick, last) {
            for (index, rank) in self.ranks.iter().enumerate() {
                let is_as_well_placed = rank.is_some_and(|rank| rank.fenced == best.fenced);
                if is_as_well_placed && self.candidates[index].value() != self.candidates[last].value() {
                    let msg = "this answer differs from another, and both satisfy the schema. Give exactly one.";
                    return Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![self.several_answers(index, msg)]));
                }
            }
        }
        Ok(last)
    }

    /// A warning if the model may have meant another candidate than the `chosen` one. Under `only`, an invalid one refuses.
    pub fn passed_over(&self, chosen: usize) -> Result<Option<Problem>, Refusal> {
        let mut warning = None;
        for index in (0..self.candidates.len()).filter(|index| *index != chosen && self.is_rival(*index, chosen)) {
            if self.pick == Pick::Only && self.ranks[index].is_none() {
                let msg = "a second answer starts here, and it is not valid. Give exactly one.";
                return Err(Refusal::new(ErrorKind::AmbiguousOutput, vec![self.several_answers(index, msg)]));
            }
            let msg = "another answer starts here and was passed over. \
                To take one all the same, send \"pick\" with \"warnings\": \"report\".";
            warning.get_or_insert_with(|| self.several_answers(index, msg));
        }
        Ok(warning)
    }

    fn is_rival(&self, index: usize, chosen: usize) -> bool {
        let (other, answer) = (&self.candidates[index], &self.candidates[chosen]);
        // Nobody knows what a broken or cut-off value would have been.
        let Some(value) = other.value() else { return true };
        if self.ranks[index].is_some() {
            return Some(value) != answer.value();
        }
        // An invalid value is harmless only as a draft or an example, which the answer then corrects.
        let may_be_correction = index > chosen;
        let is_better_placed = other.setting.fenced && !answer.setting.fenced;
        // It broke off, so the answer may be its rest.
        let broke_off = other.notes.repairs.has(RepairKind::MissingBracket);
        // In `{"a": 1} {"b": 2}` the braces may stand for a comma.
        let is_right_before = index + 1 == chosen
            && self.text.get(other.end..answer.start).is_some_and(|gap| matches!(gap.trim(), "" | ","));
        may_be_correction || is_better_placed || broke_off || is_right_before
    }

    fn several_answers(&self, index: usize, msg: &str) -> Problem {
        Problem::new("output", Code::SeveralAnswers, msg).at(Position::of(self.text, self.candidates[index].start))
    }
}
