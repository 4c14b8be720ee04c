//! Readings of one place that differ. The closing answer settles them, or else the best supported one is taken, and the
//! others stay as its rivals.

use super::Joiner;
use super::item::own_fields;
use super::values::Level;
use crate::base::json::Json;
use crate::base::limits;
use crate::base::path::{Link, Path, Step, Trail};
use crate::base::problem::{Code, Problem, listed, shown};
use crate::evidence::node::{Node, NodeBuilder, NodeKind, Purpose};
use crate::pieces::closing::Disagreement;
use crate::reply::check::{Finding, Rival, Witness};
use crate::schema::plan::Shape;

/// Readings that agree. It is never empty.
pub struct Group<'a>(pub Vec<&'a Node<'a>>);

impl<'a> Group<'a> {
    /// The first that stands in its piece, if any does.
    pub fn best(&self) -> &'a Node<'a> {
        self.0.iter().find(|reading| reading.place().is_some()).unwrap_or(&self.0[0])
    }

    fn says(&self, flag: bool) -> bool {
        self.0[0].value.as_bool() == Some(flag)
    }
}

pub enum Verdict<'a> {
    /// By the closing answer.
    Settled(Json<'static>),
    Won(Group<'a>),
}

impl<'a> Joiner<'a> {
    /// `groups` has the best supported first. `is_worked_out`: no piece saw all that the value is made from.
    pub(super) fn decide(
        &mut self,
        mut groups: Vec<Group<'a>>,
        slot: Option<&'a Shape<'a>>,
        trail: &Trail<'a>,
        level: Level,
        is_worked_out: bool,
    ) -> Verdict<'a> {
        let is_same_text_reworded = level == Level::ItemSeenWhole && groups[0].best().kind == NodeKind::Generated;
        if groups.len() == 1 && !is_worked_out || is_same_text_reworded {
            return Verdict::Won(groups.swap_remove(0));
        }
        // A piece that says false may only not have seen the clause. So true wins, and false stays as its rival.
        let is_yes_against_no = !is_worked_out && groups.iter().all(|group| group.says(true) || group.says(false));
        if is_yes_against_no {
            groups.sort_by_key(|group| group.says(false));
        }
        // Two pieces that each count 3 may make 6, so each is shown.
        let rivals: Vec<_> =
            groups.iter().flat_map(|group| if is_worked_out { group.0.clone() } else { vec![group.best()] }).collect();
        match self.closing_answer_at(trail) {
            Some(closing) if closing.kind != NodeKind::Blank => {
                return Verdict::Settled(self.settle(closing, &groups, slot, trail));
            }
            Some(closing) => self.dispute(closing, Witness::ClosingAnswer, trail),
            None => {
                if !is_yes_against_no {
                    self.warn_of_disagreement(&rivals, is_worked_out, trail);
                }
                let shape = slot.map(|slot| self.walker.plan.target(slot));
                self.disagreements.push(Disagreement {
                    path: trail.into(),
                    shape,
                    rivals: rivals.clone(),
                    is_worked_out,
                });
            }
        }
        let winner = groups.remove(0);
        for rival in rivals.into_iter().filter(|rival| !std::ptr::eq(*rival, winner.best())) {
            self.dispute(rival, Witness::Piece(rival.witness), trail);
        }
        Verdict::Won(winner)
    }

    /// None if it was not asked about this place.
    fn closing_answer_at(&self, trail: &Trail<'a>) -> Option<&'a Node<'a>> {
        let mut closing = self.closing?;
        for step in &Path::from(trail).0[1..] {
            closing = match step {
                Step::Name(name) => closing.member(Link::Name(name))?,
                Step::Index(index) => closing.member(Link::Name(&index.to_string()))?,
            };
        }
        Some(closing)
    }

    /// The closing question was about this very point. So an answer that chooses one of the rivals ends the dispute.
    fn settle(
        &mut self,
        closing: &'a Node<'a>,
        groups: &[Group<'a>],
        slot: Option<&'a Shape<'a>>,
        trail: &Trail<'a>,
    ) -> Json<'static> {
        let answered = NodeBuilder::new(Some(self.walker), Purpose::Join).in_place_of(groups[0].best(), closing.value);
        let chosen = groups.iter().find(|group| answered.fields > 0 && group.best().is_same(&answered));
        // No piece saw all that a count or a sum is made from, and nor did the closing question.
        let is_computed = self.is_in_computed || slot.is_some_and(|slot| slot.annotations.is_computed);
        let readings: Vec<_> = groups.iter().flat_map(|group| group.0.iter().copied()).collect();
        let may_be_sum = is_computed && readings.len() > 1 && closing.value.as_number().is_some();
        let is_open = chosen.is_none() || is_computed && groups.len() > 1 || may_be_sum;
        let taken = chosen.map_or(closing, Group::best);
        for reading in readings.into_iter().filter(|reading| !std::ptr::eq(*reading, taken)) {
            if is_open && reading.fields > 0 {
                self.dispute(reading, Witness::Piece(reading.witness), trail);
            }
        }
        if chosen.is_some() {
            self.keep_disputes(closing, trail);
        }
        self.assembly.take(taken, trail)
    }

    pub(super) fn dispute(&mut self, reading: &Node<'a>, witness: Witness, trail: &Trail<'a>) {
        let rival = Rival { answers: vec![0], witness, ..reading.as_rival() };
        self.assembly.answer.findings.push(Finding::disputed(trail.pointer(), rival));
    }

    fn warn_of_disagreement(&mut self, rivals: &[&'a Node<'a>], is_worked_out: bool, trail: &Trail<'a>) {
        let more = if rivals.len() > limits::RIVALS { ", and more" } else { "" };
        let opening = if is_worked_out { "No piece saw all that this is made from" } else { "The pieces disagree" };
        let msg =
            format!("{opening}: {}{more}.", listed(rivals.iter().take(limits::RIVALS).map(|rival| described(rival))));
        self.assembly.answer.warnings.push(Problem::new(trail, Code::PiecesDisagree, msg));
    }
}

/// A reading for a message. A row is named by its first field.
pub fn described<'a>(reading: &'a Node<'a>) -> String {
    let field = own_fields(reading).first().copied().unwrap_or(reading);
    let place = field.found().map(|found| format!(" at {}", found.span.code_points().start));
    format!("{}{} (piece {})", shown(field.value), place.unwrap_or_default(), reading.witness)
}
