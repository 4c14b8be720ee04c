//! The steps that take another sign for the colon, comma or bracket that should stand there.

use super::edit::{EditKind, Support};
use super::lattice::{Lattice, NextToken, Trace};
use super::lookalikes;
use super::nesting::{Layout, OpenBracket, Stack, column_after};
use super::state::Expect;
use crate::syntax::parse::lookahead::{fits_value, starts_member};
use crate::syntax::parse::tokens::{self, Bracket};
use crate::syntax::recover::markup;

impl Lattice<'_> {
    fn retype(&mut self, path: Trace, next: NextToken<'_>, meant: &'static str, support: Support) {
        let change = EditKind::Retype { length: path.state.at - next.at, meant };
        self.mend(path, change.at(next.at).weak_if(support == Support::Weak));
    }

    pub fn mistyped_colon(&mut self, path: Trace, next: NextToken<'_>) {
        if let Some((length, support)) = lookalikes::colon(next.rest) {
            self.retype(path.to(next.at + length, Expect::Value), next, ":", support);
        }
    }

    pub fn mistyped_comma(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        let Some((length, support)) = lookalikes::comma(next.rest) else { return };
        let after = &next.rest[length..];
        let entry = tokens::after_space(after);
        let ends_line = after[..after.len() - entry.len()].contains('\n');
        // `5%`, `10:30` and `[1, 2; 3, 4]` mean something else.
        let follows_number = self.text[..path.state.at].ends_with(|c: char| c.is_ascii_digit());
        let support = match (open.bracket, support) {
            (Bracket::Curly, Support::Firm) if starts_member(entry) => Support::Firm,
            (Bracket::Curly, Support::Weak)
                if starts_member(entry) && (!follows_number || tokens::colon(next.rest).is_some()) =>
            {
                Support::Weak
            }
            (Bracket::Square, Support::Firm) if fits_value(entry) && (ends_line || !follows_number) => Support::Firm,
            (Bracket::Square, Support::Firm) if fits_value(entry) && !next.rest.starts_with('.') => Support::Weak,
            (Bracket::Square, Support::Weak) if ends_line && tokens::colon(next.rest).is_some() => Support::Weak,
            _ => return,
        };
        self.retype(path.to(next.at + length, Expect::NextEntry), next, ",", support);
    }

    pub fn mistyped_closer(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        if let Some(length) = lookalikes::closer(next.rest)
            && open.bracket != Bracket::Round
        {
            let closed = path.to(next.at + length, Expect::Separator).within(open.outer);
            let closed = closed.fitting_layout_if(open.may_close_at(column_after(next.gap)));
            self.retype(closed, next, open.bracket.closing(), Support::Firm);
        }
    }

    /// What follows the opener shows which one was meant.
    pub fn mistyped_opener(&mut self, path: Trace, next: NextToken<'_>) {
        let written = tokens::opener(next.rest);
        let foreign = || if path.state.stack == Stack::EMPTY { None } else { lookalikes::opener(next.rest) };
        let Some(length) = written.map(|(_, width)| width).or_else(foreign) else { return };
        if !self.may_mend(&path) {
            return;
        }
        let inside = tokens::after_space(&next.rest[length..]);
        let meant = if inside.starts_with('}') || starts_member(inside) { Bracket::Curly } else { Bracket::Square };
        let Some(opened) = self.opened(path, meant, next.at + length) else { return };
        match written {
            None => self.mend(opened, EditKind::Retype { length, meant: meant.opening() }.at(next.at)),
            Some((bracket, _)) if bracket == meant || inside.starts_with(['}', ']']) => {}
            // With its closer mended too, the set `{"a"}` would be an array.
            Some(_) if self.may_mend_exclusively(&path) => {
                self.mend_exclusively(opened, EditKind::ReplaceBracket(meant.opening()).at(next.at));
            }
            Some(_) => {}
        }
    }

    /// Markdown has a backslash before brackets, and models carry that over.
    pub fn escaped_mark(&mut self, path: Trace, next: NextToken<'_>) {
        if next.rest.strip_prefix('\\').is_some_and(|rest| rest.starts_with(['{', '}', '[', ']', ',', ':'])) {
            self.retype(path.to(next.at + 1, path.state.expect), next, "", Support::Firm);
        }
    }

    /// A fence that ends and starts again inside the value, as when a model is told to go on. Whether it went on
    /// from the same place is a guess.
    pub fn restarted_fence(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        if let Some(length) = markup::fence_restart(next.rest)
            && open.layout != Layout::OuterBrace
        {
            let edit = EditKind::SkipFence { length }.at(next.at).weak_if(true);
            self.mend(path.to(next.at + length, path.state.expect), edit);
        }
    }
}
