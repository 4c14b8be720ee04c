//! Rules for what the source holds: its spans, numerals and dates. Each is written once, when it is first needed.

use std::cell::OnceCell;

use indexmap::IndexSet;

use super::gbnf::{self, QUOTE};
use crate::base::json::Json;
use crate::base::limits;
use crate::base::work::{self, Budget};
use crate::grounding::{Contents, Token};
use crate::schema::load::Format;
use crate::schema::plan::{Scalar, Shape, Text, Values, Walker};

pub struct SpanRules<'p> {
    walker: Walker<'p>,
    contents: Contents<'p>,
    tokens: OnceCell<Vec<Token>>,
    numbers: OnceCell<IndexSet<String>>,
    dates: OnceCell<IndexSet<String>>,
    /// The rule for each kind of field so far. None if the source has nothing for it.
    known: Vec<(&'p Scalar<'p>, Option<String>)>,
    has_spans: bool,
    pub rules: String,
}

/// Marks that part clauses. No value starts with one that a space follows, and none ends with one.
const SEPARATORS: [&str; 7] = [",", ";", ":", "，", "；", "：", "、"];

impl<'p> SpanRules<'p> {
    pub fn new(walker: Walker<'p>, source: &'p str) -> Self {
        Self {
            walker,
            contents: Contents::new(source),
            tokens: OnceCell::new(),
            numbers: OnceCell::new(),
            dates: OnceCell::new(),
            known: Vec::new(),
            has_spans: false,
            rules: String::new(),
        }
    }

    /// The rule for an extracted scalar.
    pub fn scalar(&mut self, shape: &'p Shape<'p>, scalar: &'p Scalar<'p>) -> Option<String> {
        work::charge(2 * self.known.len() as u64);
        if let Some((_, rule)) = self.known.iter().find(|(known, _)| *known == scalar) {
            return rule.clone();
        }
        let body = match scalar {
            Scalar::Extracted(text) if text.is_date() => self.date(text),
            Scalar::Extracted(text) => {
                let spans = match self.narrowed(text) {
                    Some(spans) => gbnf::either(spans.into_iter().map(|span| gbnf::value(&span.into()))),
                    None => self.any_span(),
                };
                // A field that names no format may be meant for a date.
                let dates = self.dates().filter(|date| self.walker.admits_text(text, date));
                gbnf::either(spans.into_iter().chain(dates.map(|date| gbnf::value(&date.into()))))
            }
            _ => {
                let fits = |number: &&String| self.walker.admits(shape, &Json::Number(number.as_str().into()));
                gbnf::either(self.numbers().iter().filter(fits).map(|number| gbnf::literal(number)))
            }
        };
        let name = format!("held{}", self.known.len());
        let rule = body.map(|body| {
            self.rules.extend([&name, " ::= ", &body, "\n"]);
            name
        });
        self.known.push((scalar, rule.clone()));
        rule
    }

    /// The options of a long enum that stand in the source.
    pub fn options(&self, values: &Values<'_>) -> Option<String> {
        let options = || values.options.iter().map(|option| &option.value);
        let held =
            self.contents.holds(&options().map(|option| option.as_str().unwrap_or_default()).collect::<Vec<_>>());
        work::charge(20 * self.numbers().len() as u64);
        let numbers: foldhash::HashSet<_> =
            self.numbers().iter().map(|number| Json::Number(number.as_str().into())).collect();
        let found = options()
            .zip(held)
            .filter(|(option, is_held)| *is_held || option.as_bool().is_some() || numbers.contains(option));
        gbnf::either(found.map(|(option, _)| gbnf::value(option)))
    }

    fn numbers(&self) -> &IndexSet<String> {
        self.numbers.get_or_init(|| self.contents.numbers())
    }

    fn dates(&self) -> impl Iterator<Item = &str> {
        let in_calendar =
            |date: &String| Format::named("date").is_some_and(|format| format.accepts(&date.as_str().into()));
        let dates = self.dates.get_or_init(|| self.contents.dates().into_iter().filter(in_calendar).collect());
        dates.iter().map(String::as_str)
    }

    fn date(&self, text: &Text<'_>) -> Option<String> {
        let time = match text.format {
            Some("date") => "",
            _ if text.is_local_date_time() => "localtime zone? ",
            _ => "time ",
        };
        Some(format!("{QUOTE} {} {time}{QUOTE}", gbnf::either(self.dates().map(gbnf::literal))?))
    }

    /// All the spans that fit a field's pattern or format, if they are few and short enough to be sure of that.
    fn narrowed(&self, text: &Text<'_>) -> Option<IndexSet<&'p str>> {
        let has_format = text.format.and_then(Format::named).is_some();
        let is_whole = |pattern: &str| pattern.starts_with('^') && pattern.ends_with('$');
        if !has_format && !text.pattern.is_some_and(is_whole) || work::spent() > limits::NARROWING_STEPS {
            return None;
        }
        work::within(Budget::Optional, || self.fitting_spans(text, has_format)).ok()?
    }

    fn fitting_spans(&self, text: &Text<'_>, has_format: bool) -> Option<IndexSet<&'p str>> {
        let (source, tokens) = (self.contents.source(), self.tokens.get_or_init(|| self.contents.tokens()));
        let mut spans = IndexSet::new();
        for (index, first) in tokens.iter().enumerate().filter(|(_, first)| first.may_start) {
            let mut end = first.span.start;
            for (count, last) in tokens[index..].iter().enumerate().take(2 * limits::NARROWED_TOKENS) {
                // No format has white space.
                if has_format && last.span.start > end {
                    break;
                }
                end = last.span.end;
                let span = &source[first.span.start..end];
                if text.pattern.is_some_and(|pattern| self.walker.rules_out(pattern, span)) {
                    break;
                }
                if last.may_end && self.walker.admits_text(text, span) {
                    spans.insert(span);
                    if count >= limits::NARROWED_TOKENS || spans.len() > limits::NARROWED_SPANS {
                        return None;
                    }
                }
            }
        }
        // A longer one may still fit.
        Some(spans).filter(|spans| !spans.is_empty() || has_format)
    }

    fn any_span(&mut self) -> Option<String> {
        let (source, tokens) = (self.contents.source(), self.tokens.get_or_init(|| self.contents.tokens()));
        self.has_spans = self.has_spans || write_spans(&mut self.rules, source, tokens);
        self.has_spans.then(|| format!("{QUOTE} span {QUOTE}"))
    }
}

/// Writes the rule `span`, unless the source has none. `n7` is what may follow token 7. The starts are grouped by their
/// first character, so that an engine follows a few dozen ways into a string and not one for each word.
fn write_spans(out: &mut String, source: &str, tokens: &[Token]) -> bool {
    let is_separator = |token: &Token| token.span.len() <= 3 && SEPARATORS.contains(&&source[token.span.clone()]);
    let stands_alone = |token: &Token| source[token.span.end..].chars().next().is_none_or(char::is_whitespace);
    let ends_clause =
        |token: &Token| is_separator(token) || matches!(&source[token.span.clone()], "." | "!" | "?" | ")");
    let starts =
        tokens.iter().enumerate().filter(|(_, token)| token.may_start && !(ends_clause(token) && stands_alone(token)));
    let mut starts: Vec<_> =
        starts.filter_map(|(index, token)| Some((source[token.span.start..].chars().next()?, index))).collect();
    if starts.is_empty() {
        return false;
    }
    starts.sort_unstable();
    work::charge(20 * tokens.len() as u64);
    out.reserve(2 * source.len() + 40 * tokens.len());
    let mut digits = itoa::Buffer::new();
    let mut push_rest = |out: &mut String, prefix: &str, index: usize| {
        if index + 1 < tokens.len() {
            out.extend([prefix, digits.format(index)]);
        }
    };
    out.push_str("span ::= ");
    for (position, group) in starts.chunk_by(|a, b| a.0 == b.0).enumerate() {
        out.push_str(if position == 0 { "" } else { " | " });
        gbnf::push_contents(out, group[0].0.encode_utf8(&mut [0; 4]));
        for (position, (first, index)) in group.iter().enumerate() {
            out.push_str(if position == 0 { " (" } else { "|" });
            let span = &tokens[*index].span;
            gbnf::push_contents(out, &source[span.start + first.len_utf8()..span.end]);
            push_rest(out, " n", *index);
        }
        out.push(')');
    }
    // Last first: llguidance makes a pass over all rules for each that refers to a later one.
    for (index, pair) in tokens.windows(2).enumerate().rev() {
        push_rest(out, "\nn", index);
        out.push_str(" ::= ");
        out.push_str(if pair[0].may_end && !is_separator(&pair[0]) { "\"\"|" } else { "" });
        let printed = &source[pair[0].span.end..pair[1].span.end];
        for (position, spelling) in [printed].into_iter().chain(plainly(printed).as_deref()).enumerate() {
            out.push_str(if position == 0 { "" } else { "|" });
            gbnf::push_contents(out, spelling);
            push_rest(out, " n", index + 1);
        }
    }
    out.push('\n');
    true
}

/// A token and the white space before it as a model would rather write them, if that differs: with one space for a line
/// break, and with characters for entities.
fn plainly(printed: &str) -> Option<String> {
    let token = printed.trim_start();
    let is_usual = !printed.contains('&') && matches!(&printed[..printed.len() - token.len()], "" | " ");
    if is_usual {
        return None;
    }
    let space = if token.len() < printed.len() { " " } else { "" };
    Some([space, &html_escape::decode_html_entities(token)].concat()).filter(|plain| plain != printed)
}
