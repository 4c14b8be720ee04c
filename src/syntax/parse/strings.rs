//! Where a string ends: at its first unescaped quote. Its escapes are decoded only afterwards.

use std::borrow::Cow;

use super::tokens::{self, Quote};
use super::{Fault, Parser};
use crate::base::repair::RepairKind;
use crate::base::work;

impl<'t> Parser<'t> {
    #[inline(always)]
    pub(super) fn key(&mut self, quote: Quote) -> Result<Cow<'t, str>, Fault> {
        match tokens::plain_string(self.rest(), quote) {
            Some(text) => self.take_plain(text, quote).map(Cow::Borrowed),
            None => self.any_key(quote),
        }
    }

    /// Reads a string value that needs no decoding.
    #[inline(always)]
    pub(super) fn plain_text(&mut self, quote: Quote) -> Option<&'t str> {
        // What looks empty may be the start of three quotes.
        let text = tokens::plain_string(self.rest(), quote).filter(|text| !text.is_empty())?;
        self.take_plain(text, quote).ok()
    }

    #[inline(always)]
    fn take_plain(&mut self, text: &'t str, quote: Quote) -> Result<&'t str, Fault> {
        self.at = self.open_quote(quote)? + text.len() + 1;
        Ok(text)
    }

    #[inline(never)]
    pub(super) fn any_key(&mut self, quote: Quote) -> Result<Cow<'t, str>, Fault> {
        let start = self.open_quote(quote)?;
        let end = quote.find(self.text, start);
        let written = &self.text[start..end.unwrap_or(self.text.len())];
        work::scan(written.len());
        if written.contains('\n') {
            return Err(Fault::UnclosedString);
        }
        let end = end.ok_or_else(|| self.cut_or(Fault::UnclosedString))?;
        self.finish_string(start, end, quote, 1)
    }

    #[inline(never)]
    pub(super) fn string(&mut self, quote: Quote) -> Result<Cow<'t, str>, Fault> {
        let start = self.open_quote(quote)?;
        if !self.is_exact() && quote.is_tripled(self.rest()) {
            return self.triple_quoted(quote);
        }
        match quote.find(self.text, start) {
            Some(end) => self.finish_string(start, end, quote, 1),
            None => {
                self.cut_string = Some((quote, start));
                Err(self.left_open(start, quote))
            }
        }
    }

    /// Returns where the string's text starts.
    #[inline]
    fn open_quote(&mut self, quote: Quote) -> Result<usize, Fault> {
        if quote != Quote::Double {
            self.repair(RepairKind::QuoteStyle)?;
        }
        Ok(self.at + quote.width())
    }

    fn finish_string(&mut self, start: usize, end: usize, quote: Quote, quotes: usize) -> Result<Cow<'t, str>, Fault> {
        let text = self.decode(start, end, quote)?;
        self.at = end + quotes * quote.width();
        Ok(text)
    }

    fn triple_quoted(&mut self, quote: Quote) -> Result<Cow<'t, str>, Fault> {
        match quote {
            Quote::Double => self.repair(RepairKind::QuoteStyle)?,
            // Whether the fence and its language belong to the value is anyone's guess.
            Quote::Back => return Err(Fault::Expected("a string in quotes, not in a fence")),
            _ => {}
        }
        let start = self.at + 3;
        match quote.find_triple(self.text, start) {
            Some(end) => self.finish_string(start, end, quote, 3),
            None => Err(self.left_open(start, quote)),
        }
    }

    /// The fault for a string that runs to the end of the text, keeping its text for salvage.
    fn left_open(&mut self, start: usize, quote: Quote) -> Fault {
        work::scan(self.text.len() - start);
        if self.cut_or(Fault::UnclosedString) != Fault::Cut {
            return Fault::UnclosedString;
        }
        let end = start + super::escapes::without_cut_escape(&self.text[start..]).len();
        match self.decode(start, end, quote) {
            Ok(text) => self.open_string = Some(text),
            Err(fault) => return fault,
        }
        Fault::Cut
    }
}
