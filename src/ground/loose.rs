//! Strings as PDFs, OCR and Markdown give them: the same letters and digits, with other marks between.
//! They are found by their letters and digits alone, and then each gap must be one that print explains.

use std::ops::Range;

use super::Wanted;
use super::folded::Folded;
use super::strings::find_all;
use crate::work;

/// Letters and digits of the shortest account or tax number, whose spaces mean nothing.
const SHORTEST_CODE: usize = 8;

pub fn search(context: &Folded<'_>, wanted: &Wanted<String>, record: &mut impl FnMut(&[usize], Range<usize>)) {
    if wanted.is_empty() {
        return;
    }
    work::charge(context.text.len() as u64);
    let (mut letters, mut offsets) = (String::new(), Vec::new());
    for (at, letter) in context.text.char_indices().filter(|(_, c)| c.is_alphanumeric()) {
        letters.push(letter);
        offsets.extend((at as u32..).take(letter.len_utf8()));
    }
    let skeletons: Vec<_> =
        wanted.keys().map(|text| (text.replace(|c: char| !c.is_alphanumeric(), ""), text)).collect();
    let needles =
        skeletons.iter().filter(|(letters, _)| letters.len() > 1).map(|(letters, text)| (letters.as_bytes(), *text));
    let may_start = |start: usize| letters.is_char_boundary(start) && context.may_start_at(offsets[start] as usize);
    find_all(letters.as_bytes(), needles.collect(), may_start, |text, range| {
        let range = offsets[range.start] as usize..offsets[range.end - 1] as usize + 1;
        loosely(context, text, range).into_iter().for_each(|span| record(&wanted[text], span));
    });
}

/// The span of `text` in the source, given the folded range from its first letter to its last. None if it needs no loosening.
fn loosely(context: &Folded<'_>, text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let is_mark = |c: char| !c.is_alphanumeric();
    let (inner, printed) = (text.trim_matches(is_mark), &context.text[range.clone()]);
    work::charge(4 + printed.len() as u64 / 16);
    if inner == printed {
        return None;
    }
    work::charge(printed.len() as u64);
    let (lead, trail) =
        (&text[..text.len() - text.trim_start_matches(is_mark).len()], &text[text.trim_end_matches(is_mark).len()..]);
    let digits = inner.bytes().filter(u8::is_ascii_digit).count();
    let length = inner.chars().filter(|c| !is_mark(*c)).count();
    let is_code = length >= SHORTEST_CODE && 5 * digits >= 3 * length;
    let (mut wanted, mut at) = (inner, range.start);
    while let Some(letter) = wanted.chars().next() {
        (wanted, at) = (&wanted[letter.len_utf8()..], at + letter.len_utf8());
        let gap_in = |text: &str| text.len() - text.trim_start_matches(is_mark).len();
        let (written, gap) = (&wanted[..gap_in(wanted)], at..at + gap_in(&context.text[at..range.end]));
        let is_between_letters = letter.is_alphabetic() && context.text[gap.end..].starts_with(char::is_alphabetic);
        let printed = &context.text[gap.clone()];
        let is_explained = written == printed
            || is_code && written.trim().is_empty() && printed.trim().is_empty()
            || explains(written, printed, context.source_of(gap.clone()), is_between_letters);
        if !is_explained {
            return None;
        }
        (wanted, at) = (&wanted[written.len()..], gap.end);
    }
    let whole = range.start.checked_sub(lead.len())?..range.end + trail.len();
    let has_edges = context.text[..range.start].ends_with(lead) && context.text[range.end..].starts_with(trail);
    // An account number that goes on in another group is a longer one.
    let goes_on = is_code
        && printed.contains(' ')
        && context.text[range.end..].strip_prefix(' ').is_some_and(|rest| {
            let group = &rest[..rest.find(is_mark).unwrap_or(rest.len())];
            (1..=4).contains(&group.len())
                && group.bytes().all(|byte| byte.is_ascii_digit())
                && context.source_of(range.end..range.end + 1) == " "
        });
    (has_edges && !goes_on && context.may_end_at(whole.end)).then(|| context.source_span(whole))?
}

/// Whether the marks `printed` between two letters or digits can stand for those `written` in the value.
/// `source` is the printed gap before folding, with its line breaks.
fn explains(written: &str, printed: &str, source: &str, is_between_letters: bool) -> bool {
    let breaks_line = source.contains('\n');
    // On its own between two words, `*` multiplies and `_` joins.
    let is_emphasis =
        printed.contains("**") && is_between_letters || printed.len() > 1 && printed != " * " && printed != " _ ";
    let plain = if is_emphasis { printed.replace(['*', '_', '~'], "") } else { printed.to_owned() };
    match (written, plain.as_str()) {
        ("", "") => is_between_letters,
        ("", "- ") => breaks_line && is_between_letters,
        ("", " ") => source.contains('\u{AD}'),
        ("-", "- ") | (", ", " ") | (" ", ", ") => breaks_line,
        (_, plain) => {
            written == plain
                || breaks_line && written.strip_suffix(", ").is_some_and(|marks| plain.strip_suffix(' ') == Some(marks))
        }
    }
}
