//! Follows all paths through a text side by side, from left to right, as a Viterbi decoder does. Paths that come to
//! the same state are merged and only the cheapest kept, so the time is linear in the text.

use super::edit::{Edit, cost};
use super::nesting::{Layout, Stack, Stacks, line_indent};
use super::state::{Breaks, Expect, SearchState};
use crate::base::{limits, work};
use crate::syntax::parse::Ending;
use crate::syntax::parse::tokens::{self, Bracket};

/// The next token, and the white space and comments before it.
#[derive(Clone, Copy)]
pub struct NextToken<'t> {
    pub gap: &'t str,
    pub at: usize,
    pub rest: &'t str,
}

impl NextToken<'_> {
    pub fn is_boundary(&self) -> bool {
        tokens::is_stub(self.rest) || tokens::closes_wrapper(self.rest)
    }
}

/// A state, and the cheapest paths to it.
#[derive(Clone, Copy)]
pub struct Trace {
    pub state: SearchState,
    pub cost: u32,
    history: u32,
}

/// The edits of a path, as a graph that merged paths share. A number is a position in `histories`.
enum History {
    Start,
    Then(u32, Edit),
    Either(u32, u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Whole,
    Cut,
}

/// The edits along one path that came to an end.
pub struct Reading {
    pub edits: Vec<Edit>,
    pub last: SearchState,
    pub end: End,
}

/// There is more to follow or compare than the limits allow.
pub struct TooWide;

pub struct Lattice<'t> {
    pub text: &'t str,
    pub ending: Ending,
    pub stacks: Stacks,
    most_breaks: u8,
    paths: Vec<Trace>,
    histories: Vec<History>,
    /// The cheapest paths that came to an end.
    ended: Vec<(Trace, End)>,
    /// The last entries reached without a break, and with one.
    reach: [usize; 2],
}

impl Trace {
    pub fn to(self, at: usize, expect: Expect) -> Self {
        Self { state: SearchState { at, expect, ..self.state }, ..self }
    }

    pub fn within(self, stack: Stack) -> Self {
        Self { state: SearchState { stack, ..self.state }, ..self }
    }

    pub fn fitting_layout_if(self, agrees: bool) -> Self {
        Self { state: SearchState { fits_layout: self.state.fits_layout && agrees, ..self.state }, ..self }
    }

    pub fn paying(self, cost: u32) -> Self {
        Self { cost: self.cost + cost, ..self }
    }

    pub fn is_unbroken(&self) -> bool {
        self.state.breaks == Breaks::Count(0)
    }
}

impl<'t> Lattice<'t> {
    pub fn new(text: &'t str, start: usize, ending: Ending, most_breaks: u8) -> Self {
        let state = SearchState {
            at: start,
            expect: Expect::Value,
            stack: Stack::EMPTY,
            breaks: Breaks::Count(0),
            fits_layout: true,
        };
        Self {
            text,
            ending,
            stacks: Stacks::default(),
            most_breaks,
            paths: vec![Trace { state, cost: 0, history: 0 }],
            histories: vec![History::Start],
            ended: Vec::new(),
            reach: [start; 2],
        }
    }

    /// The cheapest readings. The search stops once the request has spent `deadline` steps.
    pub fn readings(&mut self, deadline: u64) -> Result<Vec<Reading>, TooWide> {
        while let Some(next) = (0..self.paths.len()).min_by_key(|&index| self.paths[index].state.at) {
            work::charge(6 + self.paths.len() as u64 / 3);
            let is_too_large = self.paths.len() > limits::SEARCH_WIDTH || self.histories.len() > limits::SEARCH_EDITS;
            if work::spent() > deadline || is_too_large {
                return Err(TooWide);
            }
            let path = self.paths.swap_remove(next);
            if path.state.expect == Expect::NextEntry {
                self.reach[usize::from(!path.is_unbroken())] = path.state.at;
            }
            if self.ended.first().is_none_or(|(best, _)| path.cost <= best.cost) {
                self.step(path);
            }
        }
        if self.ended.iter().any(|(_, end)| *end == End::Cut) {
            self.ended.retain(|(_, end)| *end == End::Cut);
        } else if self.ended.iter().any(|(path, _)| path.state.fits_layout) {
            self.ended.retain(|(path, _)| path.state.fits_layout);
        }
        let mut readings = Vec::new();
        self.ended.iter().try_for_each(|(path, end)| self.list_readings(path, *end, &mut readings))?;
        Ok(readings)
    }

    /// Whether a break let the text be read further, so that one more may let it be read to its end.
    pub fn a_break_helped(&self) -> bool {
        self.reach[1] > self.reach[0]
    }

    fn list_readings(&self, path: &Trace, end: End, readings: &mut Vec<Reading>) -> Result<(), TooWide> {
        let (mut pending, mut edits) = (vec![(path.history, 0)], Vec::new());
        while let Some((history, known)) = pending.pop() {
            work::charge(2);
            edits.truncate(known);
            match self.histories[history as usize] {
                History::Then(earlier, edit) => {
                    edits.push(edit);
                    pending.push((earlier, known + 1));
                }
                History::Either(one, other) => pending.extend([(other, known), (one, known)]),
                History::Start if readings.len() == limits::READINGS => return Err(TooWide),
                History::Start if readings.len() * path.state.at > limits::READING_BYTES => return Err(TooWide),
                History::Start => {
                    readings.push(Reading { edits: edits.iter().rev().copied().collect(), last: path.state, end })
                }
            }
        }
        Ok(())
    }

    fn remember(&mut self, history: History) -> u32 {
        self.histories.push(history);
        self.histories.len() as u32 - 1
    }

    pub fn follow(&mut self, path: Trace) {
        work::charge(1 + self.paths.len() as u64 / 4);
        let Some(index) = self.paths.iter().position(|known| known.state == path.state) else {
            return self.paths.push(path);
        };
        let known = self.paths[index];
        if path.cost < known.cost {
            self.paths[index] = path;
        } else if path.cost == known.cost && path.history != known.history {
            self.paths[index].history = self.remember(History::Either(known.history, path.history));
        }
    }

    pub fn finish(&mut self, path: Trace, end: End) {
        self.ended.retain(|(known, _)| known.cost <= path.cost);
        if self.ended.first().is_none_or(|(best, _)| path.cost == best.cost) {
            self.ended.push((path, end));
        }
    }

    /// The path inside a container whose opener ends at `end`. None past the limit of nesting.
    pub fn opened(&mut self, path: Trace, bracket: Bracket, end: usize) -> Option<Trace> {
        let is_block = self.text[end..].trim_start_matches([' ', '\r']).starts_with('\n');
        let (layout, indent) =
            if is_block { (Layout::Block, Some(line_indent(&self.text[..end]))) } else { (Layout::Inline, None) };
        let stack = self.stacks.push(path.state.stack, bracket, layout, indent)?;
        Some(path.to(end, Expect::FirstEntry).within(stack))
    }

    /// The path with one more edit, which costs nothing by itself.
    pub fn noting(&mut self, path: Trace, edit: Edit) -> Trace {
        Trace { history: self.remember(History::Then(path.history, edit)), ..path }
    }

    /// Follows a path that takes a conventional edit.
    pub fn edit(&mut self, path: Trace, edit: Edit, cost: u32) {
        if path.state.breaks != Breaks::Exclusive {
            let edited = self.noting(path.paying(cost), edit);
            self.follow(edited);
        }
    }

    pub fn may_mend(&self, path: &Trace) -> bool {
        matches!(path.state.breaks, Breaks::Count(count) if count < self.most_breaks)
    }

    pub fn may_mend_exclusively(&self, path: &Trace) -> bool {
        path.is_unbroken() && self.most_breaks == 1
    }

    /// Follows a path that mends a break, if it may have one more.
    pub fn mend(&mut self, path: Trace, edit: Edit) {
        if let (Breaks::Count(count), true) = (path.state.breaks, self.may_mend(&path)) {
            let cost = edit.change.cost();
            self.edit(
                Trace { state: SearchState { breaks: Breaks::Count(count + 1), ..path.state }, ..path },
                edit,
                cost,
            );
        }
    }

    /// Follows a path whose only break this is.
    pub fn mend_exclusively(&mut self, path: Trace, edit: Edit) {
        let history = self.remember(History::Then(path.history, edit));
        self.follow(Trace {
            state: SearchState { breaks: Breaks::Exclusive, ..path.state },
            cost: path.cost + edit.change.cost(),
            history,
        });
    }

    /// Ends a path where the text ends, unless the model chose to stop.
    pub fn cut(&mut self, path: Trace) {
        if self.ending != Ending::Finished && path.is_unbroken() {
            let looks_whole = self.ending != Ending::Interrupted && self.text.trim_end().ends_with(['}', ']']);
            self.finish(
                path.to(self.text.len(), path.state.expect).paying(if looks_whole { cost::UNLIKELY } else { 0 }),
                End::Cut,
            );
        }
    }
}
