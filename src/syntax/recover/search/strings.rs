//! The steps inside a string: where it can end, and what it costs to keep a quote in it.

use super::causes;
use super::edit::{EditKind, cost};
use super::inner_quote::InnerQuote;
use super::lattice::{Lattice, Trace};
use super::lookalikes;
use super::state::{Expect, OpenString, Quotes, StringRole};
use crate::base::repair::RepairKind;
use crate::base::work;
use crate::syntax::parse::tokens::{self, Quote};

impl Lattice<'_> {
    pub fn open_string(&mut self, path: Trace, at: usize, quote: Quote, role: StringRole) {
        let start = at + quote.width();
        let opened = |start| path.to(start, Expect::StringText(OpenString::new(quote, role, start)));
        self.follow(opened(start));
        if tokens::quote(&self.text[start..]) == Some(quote) {
            self.mend(opened(start + quote.width()), EditKind::Remove(RepairKind::SurplusQuote).at(start));
        }
        if role == StringRole::Value
            && quote.is_tripled(&self.text[at..])
            && let Some(end) = quote.find_triple(self.text, at + 3)
        {
            self.follow(path.to(end + 3, Expect::Separator));
        }
    }

    /// Reads on to the next place where the string can end.
    pub fn string_step(&mut self, path: Trace, mut string: OpenString) {
        let (text, mut at) = (self.text, path.state.at);
        let may_mend = self.may_mend(&path);
        let lead = string.quote.lead();
        let is_mark = |byte: &u8| {
            *byte == lead
                || matches!(byte, b'\\' | b',' | b':' | b'\r' | b'\n' | b'(' | b')' | b'[' | b']' | b'{' | b'}')
        };
        loop {
            let ahead = text.as_bytes().get(at..).unwrap_or_default();
            let found = ahead.iter().position(is_mark);
            work::scan(found.unwrap_or(ahead.len()));
            let Some(distance) = found else { return self.cut(path) };
            at += distance;
            let (byte, rest) = (ahead[distance], &text[at..]);
            if tokens::quote(rest) == Some(string.quote) {
                return self.quote_step(path, string, at);
            }
            let may_end = may_mend && string.may_end_before(rest) && !text[..at].ends_with(['\r', '\n']);
            if may_end {
                let edit = causes::last_quote(&text[string.since..at], at, string.quote);
                // Inside the string's own brackets, only a sign shows that it ends.
                if string.depth == 0 || !matches!(edit.change, EditKind::AddQuote(_)) {
                    self.mend(path.to(at, string.role.then()), edit);
                }
            }
            let Some(after) = string.after(byte) else { return };
            (string, at) = (after, at + if byte == b'\\' { 2 } else { 1 });
            if may_end {
                return self.follow(path.to(at, Expect::StringText(string)));
            }
        }
    }

    fn quote_step(&mut self, path: Trace, mut string: OpenString, at: usize) {
        let end = at + string.quote.width();
        let inner = InnerQuote { before: &self.text[..at], sign: &self.text[at..end], after: &self.text[end..] };
        let in_quotation = string.quotes == Quotes::InQuotation;
        if !in_quotation && string.member_depth.is_none() {
            self.follow(path.to(end, string.role.then()));
        }
        if string.quotes == Quotes::Forbidden || !in_quotation && inner.joins_strings(string.depth) {
            return;
        }
        if inner.ends_key() {
            if string.depth == 0 {
                return;
            }
            string.member_depth.get_or_insert(string.depth);
        }
        let is_partner = |opener| inner.sign.starts_with(|sign| lookalikes::are_partners(opener, sign));
        let closes_quotation =
            !in_quotation && causes::open_quotation(&self.text[string.since..at]).is_some_and(is_partner);
        let mut keep = |quotes, cost, is_weak| {
            self.edit(
                path.to(end, Expect::StringText(OpenString { quotes, since: end, ..string })),
                EditKind::KeepQuote.at(at).weak_if(is_weak),
                cost,
            );
        };
        let same = if in_quotation { Quotes::InQuotation } else { Quotes::Kept };
        if inner.is_apostrophe() {
            keep(same, cost::SLIP, false);
        }
        if closes_quotation && !inner.only_opens() {
            keep(Quotes::Kept, cost::SLIP, inner.parts_strings() || inner.may_start_string());
        }
        if inner.is_inch_mark() && !in_quotation {
            keep(same, if inner.could_be_last() { cost::BREAK } else { cost::INCH_MARK }, false);
        }
        if !in_quotation && inner.may_open() && (string.depth > 0 || !inner.ends_container()) {
            keep(Quotes::InQuotation, cost::SLIP, string.depth == 0 && inner.parts_strings());
        }
        match (in_quotation, inner.only_opens()) {
            (true, false) => keep(Quotes::Kept, 0, string.depth == 0 && inner.may_start_string()),
            (false, false) if !inner.ends_line() => keep(same, cost::UNLIKELY, true),
            _ => {}
        }
    }
}
