//! How far a broken value reaches, so that it is skipped whole and nothing inside it is promoted.

use crate::base::work;
use crate::syntax::parse::tokens::{self, Quote};

pub enum Reach {
    /// Its brackets balance at this offset.
    Balanced(usize),
    /// They do not, and a fence or a closing tag stands at this offset.
    Fenced(usize),
    Unbounded,
}

/// Counts brackets from the one at `start`, passing over strings that end on their line.
pub fn of(text: &str, start: usize) -> Reach {
    let (mut at, mut depth) = (start, 0usize);
    loop {
        let rest = &text[at..];
        work::charge(1);
        let Some(c) = rest.chars().next() else { break Reach::Unbounded };
        if tokens::closes_wrapper(rest) && (c == '<' || text[..at].trim_end_matches(' ').ends_with('\n')) {
            break Reach::Fenced(at);
        }
        at += c.len_utf8();
        if tokens::opener(rest).is_some() {
            depth += 1;
        } else if tokens::closer(rest).is_some() {
            depth = depth.saturating_sub(1);
            if depth == 0 {
                break Reach::Balanced(at);
            }
        } else if let Some(quote) = tokens::quote(rest)
            && follows_punctuation(&text[..at - c.len_utf8()])
        {
            at = string_end(text, at, quote).unwrap_or(at);
        }
    }
}

fn follows_punctuation(before: &str) -> bool {
    before.trim_end().ends_with(['{', '[', ',', ':'])
}

/// The end of a string, if what follows its next quote confirms it.
fn string_end(text: &str, from: usize, quote: Quote) -> Option<usize> {
    let end = quote.find(text, from).map(|at| at + quote.width());
    work::scan(end.unwrap_or(text.len()) - from);
    end.filter(|&end| !text[from..end].contains('\n') || text[end..].trim_start().starts_with([',', '}', ']']))
}
