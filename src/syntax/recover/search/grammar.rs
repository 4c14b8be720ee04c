//! The steps between strings: what the next token can be as it stands, and what it can be after an edit.
//! This may allow more than the parser does, since the parser reads each result again.

use super::causes::{self, Start};
use super::edit::{Edit, EditKind, Support, cost};
use super::lattice::{End, Lattice, NextToken, Trace};
use super::lookalikes;
use super::nesting::{Layout, OpenBracket, Stack, column_after};
use super::state::{Expect, OpenString, StringRole};
use crate::base::repair::RepairKind;
use crate::base::work;
use crate::syntax::parse::lookahead::{follows_without_comma, is_doubtful_comment, starts_member};
use crate::syntax::parse::tokens::{self, Bracket, Quote};
use crate::syntax::parse::{self, Ending, Fault};
use crate::syntax::recover::leftover;

impl<'t> Lattice<'t> {
    pub fn step(&mut self, path: Trace) {
        if let Expect::StringText(string) = path.state.expect {
            return self.string_step(path, string);
        }
        let open = self.stacks.innermost(path.state.stack);
        if path.state.expect == Expect::Separator && open.is_none() {
            return self.after_value(path);
        }
        if let Some(open) = &open {
            self.lost_first_quote(path, open);
        }
        let (path, next) = self.next(path);
        if let Some(open) = &open {
            self.restarted_fence(path, open, next);
            self.escaped_mark(path, next);
        }
        match (path.state.expect, open) {
            (Expect::Separator, Some(open)) => self.separator(path, &open, next),
            (Expect::FirstEntry | Expect::NextEntry, Some(open)) => self.entry(path, &open, next),
            _ if tokens::is_stub(next.rest) => self.cut(path),
            (Expect::Colon, _) => self.colon(path, next),
            _ => {
                self.lost_opener(path, next);
                if tokens::colon(next.rest).is_some() {
                    self.remove(path, next, RepairKind::SurplusColon);
                }
                self.value(
                    path.fitting_layout_if(!next.gap.contains('\n') || tokens::opener(next.rest).is_some()),
                    next,
                );
            }
        }
    }

    fn next(&self, mut path: Trace) -> (Trace, NextToken<'t>) {
        let from = path.state.at;
        let mut rest = self.text[from..].trim_start();
        while let Some(length) = tokens::comment(rest) {
            if is_doubtful_comment(&self.text[..self.text.len() - rest.len()], &rest[..length]) {
                path = path.paying(cost::UNLIKELY);
            }
            rest = rest[length..].trim_start();
        }
        let at = self.text.len() - rest.len();
        work::scan(at - from);
        (path, NextToken { gap: &self.text[from..at], at, rest })
    }

    fn remove(&mut self, path: Trace, next: NextToken<'_>, kind: RepairKind) {
        self.mend(
            path.to(self.text.ceil_char_boundary(next.at + 1), path.state.expect),
            EditKind::Remove(kind).at(next.at),
        );
    }

    fn value(&mut self, path: Trace, next: NextToken<'_>) {
        let NextToken { at, rest, .. } = next;
        self.mistyped_opener(path, next);
        if let Some((bracket, width)) = tokens::opener(rest).or(rest.starts_with('(').then_some((Bracket::Round, 1))) {
            self.open(path, next, bracket, width);
        } else if path.state.stack == Stack::EMPTY || next.is_boundary() {
        } else if let Some(quote) = tokens::quote(rest) {
            self.open_string(path, at, quote, StringRole::Value);
        } else {
            match parse::scalar_end(self.text, at, self.ending) {
                Ok(end) => self.follow(path.to(end, Expect::Separator)),
                Err(Fault::Cut) => self.cut(path),
                Err(_) => {}
            }
        }
    }

    fn open(&mut self, mut path: Trace, next: NextToken<'_>, bracket: Bracket, width: usize) {
        let mut end = next.at + width;
        if next.rest.starts_with("{{") {
            let Some(outer_brace) = self.stacks.push(path.state.stack, bracket, Layout::OuterBrace, None) else {
                return;
            };
            (path, end) = (path.within(outer_brace), end + 1);
        } else if next.rest.starts_with("[[") {
            self.remove(path.to(next.at, Expect::Value), next, RepairKind::SurplusBracket);
        }
        if let Some(opened) = self.opened(path, bracket, end) {
            self.follow(opened);
        }
    }

    fn lost_opener(&mut self, path: Trace, next: NextToken<'_>) {
        if !self.may_mend_exclusively(&path) {
            return;
        }
        let layout = if next.gap.contains('\n') { Layout::Block } else { Layout::Inline };
        let may_be_object = next.rest.starts_with('}') || starts_member(next.rest);
        let bracket = if may_be_object { Bracket::Curly } else { Bracket::Square };
        if let Some(stack) = self.stacks.push(path.state.stack, bracket, layout, None) {
            let swap = causes::mark_after(self.text, next.at, |c| bracket.opening().starts_with(c));
            let edit = swap.unwrap_or(EditKind::AddOpener(bracket).at(next.at));
            self.mend_exclusively(path.to(path.state.at, Expect::FirstEntry).within(stack), edit);
        }
    }

    fn lost_first_quote(&mut self, path: Trace, open: &OpenBracket) {
        let role = match (path.state.expect, open.bracket) {
            (Expect::FirstEntry | Expect::NextEntry, Bracket::Curly) => StringRole::Key,
            (Expect::FirstEntry | Expect::NextEntry | Expect::Value, _) => StringRole::Value,
            _ => return,
        };
        let written = &self.text[path.state.at..];
        let rest = written.trim_start();
        if !self.may_mend(&path) || rest.starts_with('"') {
            return;
        }
        let gap = &written[..written.len() - rest.len()];
        let string = |start| Expect::StringText(OpenString::new(Quote::Double, role, start).on_one_line());
        match causes::first_quote(self.text, path.state.at + gap.len()) {
            Start::Enclosed([first, last], end) => {
                let opened = self.noting(path, first);
                self.mend(opened.to(end, role.then()), last);
            }
            Start::Opened(edit, start) if start > edit.at => self.mend(path.to(start, string(start)), edit),
            Start::Opened(edit, start) if self.may_mend_exclusively(&path) => {
                // Spaces that the layout does not explain may have been the string's own.
                let has_spaces = column_after(gap).map_or(gap.len() > 1, |column| column % 2 == 1);
                self.mend_exclusively(path.to(start, string(start)), edit.weak_if(has_spaces));
            }
            Start::Opened(..) => {}
        }
    }

    fn entry(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        let is_first = path.state.expect == Expect::FirstEntry;
        if next.is_boundary() {
            // To close an empty container would be to make up an empty value.
            return if is_first || !self.close_at_end(path, open, next) {
                self.cut_at(path, next)
            };
        }
        if open.bracket != Bracket::Curly {
            self.lost_opener(path, next);
        }
        let is_closer = self.closer(path, open, next);
        if is_first {
            self.mistyped_closer(path, open, next);
        }
        if is_first && (is_closer || tokens::comma(next.rest).is_some()) {
            self.lost_closer(path, open);
        }
        match tokens::comma(next.rest) {
            _ if is_closer => {}
            Some(width) if !is_first => self.follow(path.to(next.at + width, Expect::NextEntry).paying(cost::SLIP)),
            _ => self.item_or_key(path, open, next),
        }
    }

    fn item_or_key(&mut self, mut path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        if let Some(column) = column_after(next.gap) {
            let (stack, agrees) = self.stacks.enter(path.state.stack, column);
            path = path.within(stack).fitting_layout_if(agrees);
        }
        match (open.bracket, tokens::quote(next.rest)) {
            (Bracket::Curly, Some(quote)) => self.open_string(path, next.at, quote, StringRole::Key),
            (Bracket::Curly, None) => {
                let word = tokens::word(next.rest);
                work::scan(word.len());
                let after = next.rest[word.len()..].trim_start();
                if !word.is_empty() && (after.is_empty() || tokens::colon(after).is_some()) {
                    self.follow(path.to(next.at + word.len(), Expect::Colon));
                }
            }
            _ => self.value(path, next),
        }
    }

    fn colon(&mut self, path: Trace, next: NextToken<'_>) {
        if let Some(width) = tokens::colon(next.rest) {
            return self.follow(path.to(next.at + width, Expect::Value));
        }
        self.surplus_quote(path, next);
        self.mistyped_colon(path, next);
        let swap = self.swapped(path, next, |c| matches!(c, ':' | '：'));
        if let Some(swap) = swap {
            self.mend(path.to(path.state.at, Expect::Value), swap);
        } else if !next.gap.is_empty() || tokens::quote(next.rest).is_some() || tokens::opener(next.rest).is_some() {
            self.mend(path.to(path.state.at, Expect::Value), EditKind::AddColon.at(path.state.at));
        }
    }

    /// The edit for a mark that is missing before `next`, if it slipped into the string on either side.
    fn swapped(&self, path: Trace, next: NextToken<'_>, is_mark: impl Fn(char) -> bool + Copy) -> Option<Edit> {
        causes::mark_before(self.text, path.state.at, is_mark)
            .or_else(|| causes::mark_after(self.text, next.at, is_mark))
    }

    fn surplus_quote(&mut self, path: Trace, next: NextToken<'_>) {
        if next.gap.is_empty() && next.rest.starts_with(lookalikes::is_quote) && !next.is_boundary() {
            self.remove(path, next, RepairKind::SurplusQuote);
        }
    }

    fn separator(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        if let Some(width) = tokens::comma(next.rest) {
            if open.layout != Layout::OuterBrace {
                self.follow(path.to(next.at + width, Expect::NextEntry));
            }
            return self.lost_closer(path, open);
        }
        if self.closer(path, open, next) {
            return self.lost_closer(path, open);
        }
        if !self.close_at_end(path, open, next) {
            self.cut_at(path, next);
        }
        self.surplus_quote(path, next);
        if !next.is_boundary() && open.layout != Layout::OuterBrace {
            self.lost_closer(path, open);
            self.mistyped_comma(path, open, next);
            self.mistyped_closer(path, open, next);
            self.lost_comma(path, open, next);
        }
    }

    fn lost_comma(&mut self, mut path: Trace, open: &OpenBracket, next: NextToken<'_>) {
        if !follows_without_comma(open.bracket, next.gap, next.rest) {
            return;
        }
        if let Some(swap) = self.swapped(path, next, |c| matches!(c, ',' | '，')) {
            // Lines of a letter or a poem end in commas of their own.
            path = self.noting(path, swap.weak_if(open.bracket != Bracket::Curly));
        }
        self.item_or_key(path.paying(cost::SLIP), open, next);
    }

    fn cut_at(&mut self, path: Trace, next: NextToken<'_>) {
        if tokens::is_stub(next.rest) {
            self.cut(path);
        }
    }

    /// Returns whether the next token is a closer.
    fn closer(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) -> bool {
        let Some((bracket, width)) = tokens::closer_in(open.bracket, next.rest) else { return false };
        let closed = path
            .to(next.at + width, Expect::Separator)
            .within(open.outer)
            .fitting_layout_if(open.may_close_at(column_after(next.gap)));
        if bracket == open.bracket {
            self.follow(closed);
        } else if open.bracket != Bracket::Round && path.state.expect != Expect::FirstEntry {
            self.mend(closed, EditKind::ReplaceBracket(open.bracket.closing()).at(next.at));
            self.close_at_end(path, open, next);
        }
        if bracket != Bracket::Round {
            self.remove(path, next, RepairKind::SurplusBracket);
        }
        true
    }

    /// The outermost container is closed only at the end, where the model must be known to have finished.
    fn lost_closer(&mut self, path: Trace, open: &OpenBracket) {
        if open.outer != Stack::EMPTY && open.bracket != Bracket::Round && self.may_mend(&path) {
            self.mend(path.to(path.state.at, Expect::Separator).within(open.outer), self.added_closer(path, open));
        }
    }

    fn added_closer(&self, path: Trace, open: &OpenBracket) -> Edit {
        let added = EditKind::AddCloser(open.bracket).at(path.state.at);
        match causes::mark_before(self.text, path.state.at, |c| open.bracket.closing().starts_with(c)) {
            Some(swap) if swap.support == Support::Firm && self.ending != Ending::Called => swap,
            // Code often ends in a bracket of its own.
            swap => added.weak_if(swap.is_some()),
        }
    }

    /// Adds a closer if only closers are left of a text that the model finished. Returns whether it did.
    fn close_at_end(&mut self, path: Trace, open: &OpenBracket, next: NextToken<'_>) -> bool {
        let (at, after) = (path.state.at, tokens::after_closers(next.rest));
        let is_finished = self.is_finished_at(path, after);
        if is_finished && open.bracket != Bracket::Round {
            let may_be_cut = self.ending == Ending::Called && after.is_empty();
            // It may say that more was left out, or be members itself, as in `{"a": 1# "b": 2}`.
            let ends_in_comment = !next.gap.trim().is_empty();
            // A comma promises more, and a number may have had more digits. A closer of the model's own ends both.
            let has_closer = tokens::closer(next.rest).is_some();
            let may_go_on = !has_closer && (path.state.expect == Expect::NextEntry || self.is_after_number(at));
            let edit = self.added_closer(path, open).weak_if(may_be_cut || ends_in_comment || may_go_on);
            self.edit(path.to(at, Expect::Separator).within(open.outer), edit, cost::BREAK);
        }
        is_finished
    }

    /// Whether the model evidently wrote no more of the value. `after` is the text past any closers.
    fn is_finished_at(&self, path: Trace, after: &str) -> bool {
        let (at, follows_comma) = (path.state.at, path.state.expect == Expect::NextEntry);
        match self.ending {
            // A model that sees its limit coming closes the fence all the same.
            Ending::Interrupted => false,
            _ if tokens::closes_wrapper(after) => !leftover::resumes(after),
            Ending::Finished if after.is_empty() => true,
            Ending::Finished => {
                let starts_line = self.text[at..self.text.len() - after.len()].contains('\n');
                !follows_comma
                    && starts_line
                    && after.starts_with(char::is_alphabetic)
                    && !leftover::has_stray_closer(after)
            }
            // More digits, items or members may have followed.
            Ending::Called => {
                after.is_empty()
                    && !follows_comma
                    && !self.is_after_number(at)
                    && !self.stacks.has_array(path.state.stack)
            }
            Ending::Unknown => false,
        }
    }

    fn is_after_number(&self, at: usize) -> bool {
        self.text[..at].ends_with(|c: char| c.is_ascii_digit() || c == '.')
    }

    /// The outermost container is closed.
    fn after_value(&mut self, path: Trace) {
        let after = &self.text[path.state.at..];
        let rest = after.trim_start();
        let at = self.text.len() - rest.len();
        work::scan(at - path.state.at);
        if let Some((_, width)) = tokens::closer(rest) {
            self.edit(
                path.to(at + width, Expect::Separator),
                EditKind::Remove(RepairKind::SurplusBracket).at(at),
                cost::BREAK,
            );
        } else if !leftover::continues(after) && (path.is_unbroken() || !leftover::may_continue(rest)) {
            self.finish(path, End::Whole);
        }
    }
}
