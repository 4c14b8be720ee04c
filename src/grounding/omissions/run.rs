//! Lines in a row that look like a list's own. Where the likeness is weak, their neighbours decide.

use super::lists::ListKind;
use super::pattern::Likeness;

/// So many plain rows in a run are a table, wherever they stand.
const LONG_RUN: usize = 8;

#[derive(Default)]
pub struct Run {
    lines: Vec<(usize, Likeness)>,
    /// The list whose row stands right before it.
    pub follows: Option<ListKind>,
    /// It goes on with another list's rows.
    pub is_foreign: bool,
    with_digits: usize,
    /// Since its last line.
    pub other_lines: usize,
}

impl Run {
    pub fn add(&mut self, line: usize, likeness: Likeness, has_digits: bool) {
        self.lines.push((line, likeness));
        self.with_digits += usize::from(has_digits);
        self.other_lines = 0;
    }

    /// Adds its lines that are rows of the list `own` to `keys`, and starts anew. `next` is the list whose row ends it.
    pub fn end(&mut self, own: ListKind, next: Option<ListKind>, keys: &mut Vec<usize>) {
        let ended = std::mem::replace(self, Self { follows: next, ..Self::default() });
        if ended.is_foreign && next != Some(own) {
            return;
        }
        // Plain words above a list are rather its title.
        let leads_to_own = next == Some(own) && ended.with_digits > 0;
        let is_among_own = ended.follows == Some(own) || leads_to_own || ended.with_digits >= LONG_RUN;
        let rows = ended.lines.into_iter().filter(|(_, likeness)| is_among_own || *likeness == Likeness::Strong);
        keys.extend(rows.map(|(line, _)| line));
    }
}
