//! The steps between strings: what the next token can be as it stands, and what it can be after an edit.
//! This may allow more than the parser does, since the parser reads each result again.

use super::edit::{Change, cost};
use super::lattice::{End, Lattice, Path};
use super::nesting::{Layout, Open, Stack, column_after, line_indent};
use super::state::{Expect, OpenString, Role};
use crate::parse::lookahead::{follows_without_comma, is_doubtful_comment, starts_member};
use crate::parse::tokens::{self, Bracket, Quote};
use crate::parse::{self, Ending, Fault};
use crate::recover::leftover;
use crate::repair::RepairKind;
use crate::work;

/// The next token, and the white space and comments before it.
#[derive(Clone, Copy)]
struct Next<'t> {
    gap: &'t str,
    at: usize,
    rest: &'t str,
}

impl Next<'_> {
    fn is_boundary(&self) -> bool {
        tokens::is_stub(self.rest) || tokens::closes_wrapper(self.rest)
    }
}

impl<'t> Lattice<'t> {
    pub fn step(&mut self, path: Path) {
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

    fn next(&self, mut path: Path) -> (Path, Next<'t>) {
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
        (path, Next { gap: &self.text[from..at], at, rest })
    }

    fn remove(&mut self, path: Path, next: Next<'_>, kind: RepairKind) {
        self.mend(
            path.to(self.text.ceil_char_boundary(next.at + 1), path.state.expect),
            Change::Remove(kind).at(next.at),
        );
    }

    fn value(&mut self, path: Path, next: Next<'_>) {
        let Next { at, rest, .. } = next;
        if let Some((bracket, width)) = tokens::opener(rest).or(rest.starts_with('(').then_some((Bracket::Round, 1))) {
            self.open(path, next, bracket, width);
        } else if path.state.stack == Stack::EMPTY || next.is_boundary() {
        } else if let Some(quote) = tokens::quote(rest) {
            self.open_string(path, at, quote, Role::Value);
        } else {
            match parse::scalar_end(self.text, at, self.ending) {
                Ok(end) => self.follow(path.to(end, Expect::Separator)),
                Err(Fault::Cut) => self.cut(path),
                Err(_) => {}
            }
        }
    }

    fn open(&mut self, mut path: Path, next: Next<'_>, bracket: Bracket, width: usize) {
        let mut end = next.at + width;
        if next.rest.starts_with("{{") {
            let Some(outer_brace) = self.stacks.push(path.state.stack, bracket, Layout::OuterBrace, None) else {
                return;
            };
            (path, end) = (path.within(outer_brace), end + 1);
        } else if next.rest.starts_with("[[") {
            self.remove(path.to(next.at, Expect::Value), next, RepairKind::SurplusBracket);
        }
        let is_block = self.text[end..].trim_start_matches([' ', '\r']).starts_with('\n');
        let (layout, indent) =
            if is_block { (Layout::Block, Some(line_indent(&self.text[..end]))) } else { (Layout::Inline, None) };
        if let Some(stack) = self.stacks.push(path.state.stack, bracket, layout, indent) {
            self.follow(path.to(end, Expect::FirstEntry).within(stack));
        }
    }

    fn lost_opener(&mut self, path: Path, next: Next<'_>) {
        if !self.may_mend_exclusively(&path) {
            return;
        }
        let layout = if next.gap.contains('\n') { Layout::Block } else { Layout::Inline };
        let may_be_object = next.rest.starts_with('}') || starts_member(next.rest);
        let bracket = if may_be_object { Bracket::Curly } else { Bracket::Square };
        if let Some(stack) = self.stacks.push(path.state.stack, bracket, layout, None) {
            self.mend_exclusively(
                path.to(path.state.at, Expect::FirstEntry).within(stack),
                Change::AddOpener(bracket).at(next.at),
            );
        }
    }

    fn lost_first_quote(&mut self, path: Path, open: &Open) {
        let role = match (path.state.expect, open.bracket) {
            (Expect::FirstEntry | Expect::NextEntry, Bracket::Curly) => Role::Key,
            (Expect::FirstEntry | Expect::NextEntry | Expect::Value, _) => Role::Value,
            _ => return,
        };
        let written = &self.text[path.state.at..];
        let rest = written.trim_start();
        if self.may_mend_exclusively(&path) && !rest.starts_with('"') {
            let gap = &written[..written.len() - rest.len()];
            let at = path.state.at + gap.len();
            // Spaces that the layout does not explain may have been the string's own.
            let has_spaces = column_after(gap).map_or(gap.len() > 1, |column| column % 2 == 1);
            let edit = Change::AddQuote(Quote::Double).at(at).weak_if(has_spaces);
            self.mend_exclusively(
                path.to(at, Expect::StringText(OpenString::new(Quote::Double, role).on_one_line())),
                edit,
            );
        }
    }

    fn entry(&mut self, path: Path, open: &Open, next: Next<'_>) {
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
        if is_first && (is_closer || tokens::comma(next.rest).is_some()) {
            self.lost_closer(path, open);
        }
        match tokens::comma(next.rest) {
            _ if is_closer => {}
            Some(width) if !is_first => self.follow(path.to(next.at + width, Expect::NextEntry).paying(cost::SLIP)),
            _ => self.item_or_key(path, open, next),
        }
    }

    fn item_or_key(&mut self, mut path: Path, open: &Open, next: Next<'_>) {
        if let Some(column) = column_after(next.gap) {
            let (stack, agrees) = self.stacks.enter(path.state.stack, column);
            path = path.within(stack).fitting_layout_if(agrees);
        }
        match (open.bracket, tokens::quote(next.rest)) {
            (Bracket::Curly, Some(quote)) => self.open_string(path, next.at, quote, Role::Key),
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

    fn colon(&mut self, path: Path, next: Next<'_>) {
        if let Some(width) = tokens::colon(next.rest) {
            return self.follow(path.to(next.at + width, Expect::Value));
        }
        self.surplus_quote(path, next);
        if !next.gap.is_empty() || tokens::quote(next.rest).is_some() || tokens::opener(next.rest).is_some() {
            self.mend(path.to(path.state.at, Expect::Value), Change::AddColon.at(path.state.at));
        }
    }

    fn surplus_quote(&mut self, path: Path, next: Next<'_>) {
        if next.gap.is_empty() && next.rest.starts_with(['"', '\'']) {
            self.remove(path, next, RepairKind::SurplusQuote);
        }
    }

    fn separator(&mut self, path: Path, open: &Open, next: Next<'_>) {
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
            if follows_without_comma(open.bracket, next.gap, next.rest) {
                self.item_or_key(path.paying(cost::SLIP), open, next);
            }
        }
    }

    fn cut_at(&mut self, path: Path, next: Next<'_>) {
        if tokens::is_stub(next.rest) {
            self.cut(path);
        }
    }

    /// Returns whether the next token is a closer.
    fn closer(&mut self, path: Path, open: &Open, next: Next<'_>) -> bool {
        let Some((bracket, width)) = tokens::closer_in(open.bracket, next.rest) else { return false };
        let closed = path
            .to(next.at + width, Expect::Separator)
            .within(open.outer)
            .fitting_layout_if(open.may_close_at(column_after(next.gap)));
        if bracket == open.bracket {
            self.follow(closed);
        } else if open.bracket != Bracket::Round && path.state.expect != Expect::FirstEntry {
            self.mend(closed, Change::ReplaceCloser(open.bracket).at(next.at));
            self.close_at_end(path, open, next);
        }
        if bracket != Bracket::Round {
            self.remove(path, next, RepairKind::SurplusBracket);
        }
        true
    }

    /// The outermost container is closed only at the end, where the model must be known to have finished.
    fn lost_closer(&mut self, path: Path, open: &Open) {
        if open.outer != Stack::EMPTY && open.bracket != Bracket::Round {
            let at = path.state.at;
            self.mend(path.to(at, Expect::Separator).within(open.outer), Change::AddCloser(open.bracket).at(at));
        }
    }

    /// Adds a closer if only closers are left of a text that the model finished. Returns whether it did.
    fn close_at_end(&mut self, path: Path, open: &Open, next: Next<'_>) -> bool {
        let (at, after) = (path.state.at, tokens::after_closers(next.rest));
        let is_finished = self.is_finished_at(path, after);
        if is_finished && open.bracket != Bracket::Round {
            let is_guess = self.ending == Ending::Called && after.is_empty();
            let edit = Change::AddCloser(open.bracket).at(at).weak_if(is_guess);
            self.edit(path.to(at, Expect::Separator).within(open.outer), edit, cost::BREAK);
        }
        is_finished
    }

    /// Whether the model evidently wrote no more of the value. `after` is the text past any closers.
    fn is_finished_at(&self, path: Path, after: &str) -> bool {
        let (at, follows_comma) = (path.state.at, path.state.expect == Expect::NextEntry);
        match self.ending {
            Ending::Interrupted if follows_comma => false,
            _ if tokens::closes_wrapper(after) => true,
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
                let ends_in_number = self.text[..at].ends_with(|c: char| c.is_ascii_digit() || c == '.');
                after.is_empty() && !follows_comma && !ends_in_number && !self.stacks.has_array(path.state.stack)
            }
            Ending::Unknown | Ending::Interrupted => false,
        }
    }

    /// The outermost container is closed.
    fn after_value(&mut self, path: Path) {
        let after = &self.text[path.state.at..];
        let rest = after.trim_start();
        let at = self.text.len() - rest.len();
        work::scan(at - path.state.at);
        if let Some((_, width)) = tokens::closer(rest) {
            self.edit(
                path.to(at + width, Expect::Separator),
                Change::Remove(RepairKind::SurplusBracket).at(at),
                cost::BREAK,
            );
        } else if !leftover::continues(after) && (path.is_unbroken() || !leftover::may_continue(rest)) {
            self.finish(path, End::Whole);
        }
    }
}
