//! Lines in a row that look like a list's own. Where the likeness is weak, their neighbours decide.

use super::form::Form;
use super::lists::ListKind;
use super::pattern::Likeness;

/// So many plain rows in a run are a table, wherever they stand.
const LONG_RUN: usize = 8;
/// A line with so many cells is not almost like a row by chance.
const WIDE_ROW: usize = 5;

#[derive(Default)]
pub struct Run {
    lines: Vec<(usize, Likeness)>,
    /// The list whose row stands right before it.
    pub follows: Option<ListKind>,
    /// It goes on with another list's rows.
    pub is_foreign: bool,
    with_digits: usize,
    plain_rows: usize,
    is_wide: bool,
    /// Since its last line.
    pub other_lines: usize,
}

impl Run {
    pub fn add(&mut self, line: usize, likeness: Likeness, form: &Form) {
        let has_digits = form.has_digits();
        self.is_wide |= form.cell_count() >= WIDE_ROW;
        self.lines.push((line, likeness));
        self.with_digits += usize::from(has_digits);
        self.plain_rows += usize::from(has_digits && likeness == Likeness::Plain);
        self.other_lines = 0;
    }

    /// Adds its lines that are rows of the list `own` to `keys`, and starts anew. `next` is the list whose row ends it.
    pub fn end(&mut self, own: ListKind, next: Option<ListKind>, keys: &mut Vec<usize>) {
        let ended = std::mem::replace(self, Self { follows: next, ..Self::default() });
        if ended.is_foreign && next != Some(own) {
            return;
        }
        let with = |wanted: Likeness| ended.lines.iter().filter(|(_, likeness)| *likeness == wanted).count();
        let (is_after_own, is_before_own) = (ended.follows == Some(own), next == Some(own));
        let are_rows = if with(Likeness::Loose) == ended.lines.len() {
            is_after_own && (is_before_own || ended.lines.len() > 1) || ended.is_wide && (is_after_own || is_before_own)
        } else {
            // Plain words above a list are rather its title.
            let is_beside_own = is_after_own || is_before_own && ended.with_digits > 0;
            is_beside_own || ended.plain_rows >= LONG_RUN || with(Likeness::Strong) > 1 || with(Likeness::Sure) > 0
        };
        keys.extend(ended.lines.iter().filter(|_| are_rows).map(|(line, _)| *line));
    }
}
