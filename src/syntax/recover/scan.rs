//! The scan over a model's text.

use std::ops::Range;

use super::enclosure::Enclosure;
use super::markup::{self, Markup};
use super::reasoning::Reasoning;
use super::{Abort, Candidate, FitTest, Framing, Recovered, State, leftover, may_be_cut_number, reasoning};
use crate::base::repair::RepairKind;
use crate::base::{limits, work};
use crate::syntax::parse::{self, Ending, Failure, Fault, Options, Parsed, Syntax, tokens};

pub fn find<'t>(text: &'t str, ending: Ending, fit: FitTest<'_>) -> Result<Recovered<'t>, Abort> {
    let mut scan = Scan {
        text,
        ending,
        fit,
        at: 0,
        enclosure: Enclosure::default(),
        backticks: 0..0,
        prose_brackets: 0,
        prose_balance: 0,
        after_prose: false,
        may_lack_opener: true,
        values_left: limits::OUTPUT_VALUES,
        recovered: Recovered::default(),
    };
    if text.starts_with('\u{feff}') {
        scan.pass(RepairKind::ByteOrderMark, '\u{feff}'.len_utf8());
    }
    if let Some((part, length)) = reasoning::in_words(&text[scan.at..], ending) {
        scan.markup(&Markup::Reasoning(part), length)?;
    }
    while scan.step()? {}
    scan.recovered.ends_in_opening = scan.enclosure.is_fresh && scan.enclosure.is_open();
    Ok(scan.recovered)
}

pub(super) struct Scan<'j, 't> {
    pub text: &'t str,
    pub ending: Ending,
    pub fit: FitTest<'j>,
    pub at: usize,
    pub enclosure: Enclosure,
    /// The text between the last pair of backticks in prose.
    backticks: Range<usize>,
    /// Brackets that are open in the prose of this fence or tag.
    pub prose_brackets: usize,
    /// Openers less closers in that prose, those of LaTeX too. Below zero, the start of a value was lost.
    prose_balance: isize,
    after_prose: bool,
    /// No `"key":` in prose has been tried as the start of an object yet. One try in each part keeps the scan linear.
    pub may_lack_opener: bool,
    pub values_left: usize,
    recovered: Recovered<'t>,
}

type Attempt<'t> = Result<Parsed<'t>, Box<Failure<'t>>>;

impl<'t> Scan<'_, 't> {
    /// Handles the next thing in the text. Returns false at its end.
    fn step(&mut self) -> Result<bool, Abort> {
        work::charge(2);
        let rest = self.text[self.at..].trim_start_matches([' ', '\n', '\r', '\t']);
        self.at = self.text.len() - rest.len();
        let Some(first) = rest.chars().next() else { return Ok(false) };
        let before = &self.text[..self.at];
        if let Some((markup, length)) = markup::read(before, rest) {
            self.markup(&markup, length)?;
        } else if first.is_whitespace() {
            self.pass(RepairKind::SurroundingText, first.len_utf8());
        } else if !self.candidate(rest)? {
            self.note_backticks(rest);
            let prose = markup::prose_length(rest);
            self.count_brackets(&rest[..prose]);
            self.pass(RepairKind::SurroundingText, prose);
            (self.enclosure.is_fresh, self.after_prose) = (false, true);
            if reasoning::ends_in_words(&rest[..prose]) {
                self.markup(&Markup::Reasoning(Reasoning::End), 0)?;
            }
        }
        Ok(true)
    }

    /// Only the first character of a stretch of prose can be an opener.
    fn count_brackets(&mut self, prose: &str) {
        let is_latex_or_index = || self.text[..self.at].ends_with(|c: char| c.is_alphanumeric() || c == '\\');
        self.prose_brackets += usize::from(prose.starts_with(['{', '[']) && !is_latex_or_index());
        let closers = prose.bytes().filter(|byte| matches!(byte, b'}' | b']')).count();
        self.prose_brackets = self.prose_brackets.saturating_sub(closers);
        self.prose_balance += isize::from(prose.starts_with(['{', '['])) - closers as isize;
    }

    /// Whether the text so far is the end of a value without its start, as `"x"},` is.
    fn follows_lost_head(&self) -> bool {
        self.prose_balance < 0 && self.text[..self.at].trim_end().ends_with([',', '}', ']'])
    }

    fn note_backticks(&mut self, rest: &str) {
        let closes_pair = self.at == self.backticks.end && !self.backticks.is_empty();
        if closes_pair {
            return;
        }
        let Some(inside) = rest.strip_prefix('`') else { return };
        let length = memchr::memchr2(b'`', b'\n', inside.as_bytes()).unwrap_or(inside.len());
        work::scan(length);
        if inside[length..].starts_with('`') {
            self.backticks = self.at + 1..self.at + 1 + length;
        }
    }

    /// Whether the value from here to `end` stands in backticks with other text.
    fn is_in_statement(&self, end: usize) -> bool {
        let is_first = || self.text[self.backticks.start..self.at].trim_end().is_empty();
        self.backticks.contains(&self.at) && !(is_first() && self.text[end..].trim_start().starts_with('`'))
    }

    /// Returns whether one starts here.
    fn candidate(&mut self, rest: &str) -> Result<bool, Abort> {
        if tokens::opener(rest).is_some() {
            return self.container();
        }
        Ok(self.enclosure.is_fresh && self.scalar()? || rest.starts_with('"') && self.members_without_opener()?)
    }

    fn pass(&mut self, kind: RepairKind, length: usize) {
        if self.recovered.surroundings.iter().all(|(seen, _)| *seen != kind) {
            self.recovered.surroundings.push((kind, self.at));
        }
        self.at += length;
    }

    fn markup(&mut self, markup: &Markup, length: usize) -> Result<(), Abort> {
        let kind = match *markup {
            Markup::Fence(_) => RepairKind::Fence,
            Markup::Open { .. } | Markup::Close => RepairKind::Tag,
            Markup::Section { .. } => RepairKind::SectionMark,
            Markup::Argument => return self.add_argument(self.at + length).map(drop),
            Markup::Reasoning(Reasoning::Block) => RepairKind::Reasoning,
            Markup::Reasoning(Reasoning::End) => {
                self.recovered = Recovered { surroundings: vec![(RepairKind::Reasoning, 0)], ..Recovered::default() };
                RepairKind::Reasoning
            }
            Markup::Reasoning(Reasoning::Unclosed) => return Err(Abort::UnclosedReasoning { at: self.at }),
        };
        self.enclosure.pass(markup);
        (self.prose_brackets, self.prose_balance) = (0, 0);
        self.after_prose &= kind != RepairKind::Reasoning;
        self.may_lack_opener |= self.enclosure.is_fresh;
        self.pass(kind, length);
        Ok(())
    }

    pub fn parse(&self, syntax: Syntax) -> Attempt<'t> {
        work::charge(8);
        parse::value_at(self.text, self.at, Options { syntax, ending: self.ending, most_values: self.values_left })
    }

    pub fn setting(&self, end: usize) -> Framing {
        let rest = self.text[end..].trim_start();
        let wrapper_closes = tokens::closes_wrapper(rest) && (self.enclosure.is_open() || rest.starts_with("<|"));
        let alone = self.enclosure.is_fresh && (rest.is_empty() || wrapper_closes);
        let in_program = self.enclosure.is_program();
        let starts_line =
            || self.enclosure.is_fresh || self.text[..self.at].trim_end_matches([' ', '\t']).ends_with('\n');
        let ends_line = || rest.is_empty() || self.text[end..self.text.len() - rest.len()].contains('\n');
        Framing {
            fenced: self.enclosure.marks_answer(),
            alone,
            after_prose: self.after_prose,
            in_code: !alone && (in_program || self.is_in_statement(end)),
            enclosed: self.prose_brackets > 0 && leftover::has_stray_closer(rest) || self.follows_lost_head(),
            shares_line: !(alone || starts_line() && ends_line()),
        }
    }

    pub fn add(&mut self, candidate: Candidate<'t>) -> Result<bool, Abort> {
        if self.recovered.candidates.len() == limits::CANDIDATES {
            return Err(Abort::TooManyCandidates);
        }
        (self.at, self.enclosure.is_fresh) = (candidate.end, false);
        self.recovered.candidates.push(candidate);
        Ok(true)
    }

    /// One argument of a call in XML or Python. The arguments of one call are one broken candidate.
    pub fn add_argument(&mut self, end: usize) -> Result<bool, Abort> {
        let is_same_call = |last: &&mut Candidate<'_>| {
            matches!(last.state, State::Malformed { fault: Fault::Argument, .. })
                && !self.text[last.end..self.at].contains("</")
        };
        let start = self.at;
        if let Some(last) = self.recovered.candidates.last_mut().filter(is_same_call) {
            (last.end, self.at) = (end, end);
            return Ok(true);
        }
        let state = State::Malformed { fault: Fault::Argument, at: start };
        self.add(Candidate { start, end, setting: self.setting(end), state, notes: Default::default() })
    }

    pub fn add_parsed(&mut self, parsed: Parsed<'t>) -> Result<bool, Abort> {
        let Parsed { value, end, values, notes } = parsed;
        self.values_left -= values;
        self.add(Candidate { start: self.at, end, setting: self.setting(end), state: State::Complete(value), notes })
    }

    /// A scalar is a candidate only when it fills the text, a fence or a tag.
    fn scalar(&mut self) -> Result<bool, Abort> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        if !rest.starts_with(|c: char| c.is_ascii_digit() || "\"'“‘-−+.tfnTFN".contains(c)) {
            return Ok(false);
        }
        let cut = Candidate::cut_scalar(start, self.text.len(), self.setting(self.text.len()));
        match self.parse(Syntax::Tolerant) {
            Ok(parsed) if self.setting(parsed.end).alone => {
                // In a wrapper that never closes, only the provider's word shows a number to be whole.
                let unclosed = self.ending == Ending::Unknown && (self.enclosure.is_open());
                let ending = if unclosed { Ending::Interrupted } else { self.ending };
                let is_cut = parsed.end == self.text.len() && may_be_cut_number(&parsed.value, self.text, ending);
                if is_cut { self.add(cut) } else { self.add_parsed(parsed) }
            }
            Err(failure) if failure.fault == Fault::Cut && rest.starts_with('"') && !markup::closes_fence(rest) => {
                self.add(cut)
            }
            _ => Ok(false),
        }
    }
}
