//! Lays words out as text that keeps the rows and columns of their page.
//!
//! Words at one height are a line. Those that follow each other closely are a *phrase*, with one space between them. Each
//! phrase starts in the column that its place has, and one that is a number ends in it, so that amounts stay under each other.

use hayro::kurbo::{Affine, Rect};
use unicode_width::UnicodeWidthStr;

use super::Size;
use super::direction::{Heading, Script, reverse_runs};
use super::text::PageText;
use crate::base::document::Area;
use crate::base::limits::read::COLUMNS;

/// In heights of a line: the gap that parts two phrases, and the one between two lines that shows as a blank line.
const PHRASE_GAP: f64 = 0.9;
const PARAGRAPH_GAP: f64 = 0.8;
/// Below this, no space stands between two characters of Chinese or Japanese.
const IDEOGRAPH_GAP: f64 = 0.35;
/// A column is a little narrower than the usual letter, so that few phrases push the next one aside.
const COLUMN_SHARE: f64 = 0.85;
/// Rises of a line, by its length, that a crooked scan may have.
const STEEPEST_SKEW: f64 = 0.12;

pub struct PlacedWord {
    pub text: String,
    /// On the page as it is displayed.
    pub rect: Rect,
    pub heading: Heading,
}

/// A word on the page as it is read: upright, and from left to right.
struct Upright<'w> {
    word: &'w PlacedWord,
    rect: Rect,
    script: Script,
}

pub fn area_of(rect: Rect, size: Size) -> Area {
    let [left, right] = [rect.x0, rect.x1].map(|x| (x / size.width).clamp(0.0, 1.0) as f32);
    let [top, bottom] = [rect.y0, rect.y1].map(|y| (y / size.height).clamp(0.0, 1.0) as f32);
    Area { left, top, right, bottom }
}

/// `words` are in the order in which they were drawn or recognized.
pub fn arranged(words: &[PlacedWord], size: Size) -> PageText {
    let mut groups =
        Heading::ALL.map(|heading| words.iter().filter(|word| word.heading == heading).collect::<Vec<_>>());
    // What runs another way than most, such as a note in the margin, comes last.
    groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
    let mut page = PageText::default();
    for group in groups.iter().filter(|group| !group.is_empty()) {
        if !page.is_empty() {
            page.marks("\n");
        }
        write_group(group, size, &mut page);
    }
    page
}

fn median(mut numbers: Vec<f64>) -> Option<f64> {
    let middle = numbers.len().checked_sub(1)? / 2;
    Some(*numbers.select_nth_unstable_by(middle, f64::total_cmp).1)
}

fn write_group(words: &[&PlacedWord], size: Size, page: &mut PageText) {
    let turn = words[0].heading.upright();
    let mut upright: Vec<_> = words
        .iter()
        .map(|word| Upright { word, rect: turn.transform_rect_bbox(word.rect), script: Script::of(&word.text) })
        .collect();
    let count = |script| upright.iter().filter(|word| word.script == script).count();
    let is_right_to_left = count(Script::RightToLeft) > count(Script::LeftToRight);
    let skew = skew_of(&upright);
    for Upright { rect, .. } in &mut upright {
        let centre = rect.center();
        let straight = *rect + hayro::kurbo::Vec2::new(skew * centre.y, -skew * centre.x);
        *rect = if is_right_to_left { Affine::FLIP_X.transform_rect_bbox(straight) } else { straight };
    }
    let margin = upright.iter().map(|word| word.rect.x0).fold(f64::MAX, f64::min);
    let extent = upright.iter().map(|word| word.rect.x1 - margin).fold(f64::MIN_POSITIVE, f64::max);
    let letter = median(upright.iter().map(|word| word.rect.width() / word.word.text.width().max(1) as f64).collect());
    let columns =
        Columns { margin, width: (COLUMN_SHARE * letter.unwrap_or(0.0)).max(extent / COLUMNS), is_right_to_left, size };
    let mut last_bottom = None;
    for mut line in lines_of(upright) {
        let (top, bottom) = band_of(&line);
        if last_bottom.replace(bottom).is_some_and(|above| top - above > PARAGRAPH_GAP * (bottom - top)) {
            page.marks("\n");
        }
        columns.write_line(&mut line, page);
    }
}

/// By the words that follow each other in a line.
fn skew_of(words: &[Upright<'_>]) -> f64 {
    let continues = |a: &Upright<'_>, b: &Upright<'_>| {
        let step = b.rect.center() - a.rect.center();
        step.y.abs() < 0.5 * a.rect.height().max(b.rect.height()) + STEEPEST_SKEW * step.x.abs()
            && step.x.abs() < 12.0 * a.rect.height()
    };
    let slope = |run: &[Upright<'_>]| {
        let step = run[run.len() - 1].rect.center() - run[0].rect.center();
        (step.x.abs() > 8.0 * run[0].rect.height()).then(|| step.y / step.x)
    };
    let slopes: Vec<_> = words.chunk_by(continues).filter_map(slope).collect();
    if slopes.len() < 3 { 0.0 } else { median(slopes).unwrap_or(0.0).clamp(-STEEPEST_SKEW, STEEPEST_SKEW) }
}

/// The usual top and bottom of a line's words.
fn band_of(line: &[Upright<'_>]) -> (f64, f64) {
    let usual = |side: fn(&Rect) -> f64| median(line.iter().map(|word| side(&word.rect)).collect()).unwrap_or(0.0);
    (usual(|rect| rect.y0), usual(|rect| rect.y1))
}

fn lines_of(mut words: Vec<Upright<'_>>) -> Vec<Vec<Upright<'_>>> {
    words.sort_by(|a, b| a.rect.center().y.total_cmp(&b.rect.center().y));
    let mut lines = Vec::<Vec<Upright<'_>>>::new();
    // Of the middles and of the heights of the last line's words.
    let (mut middles, mut heights) = (0.0, 0.0);
    for word in words {
        let (middle, height) = (word.rect.center().y, word.rect.height());
        let is_in = |line: &&mut Vec<Upright<'_>>| {
            let (usual_middle, usual_height) = (middles / line.len() as f64, heights / line.len() as f64);
            // A full stop is far lower than its neighbours, and a large heading must not draw two lines together.
            let reach =
                0.5 * usual_height
                    .max(height)
                    .min(2.0 * usual_height.min(height))
                    .max(if word.script == Script::Marks { usual_height } else { 0.0 });
            middle - usual_middle < reach
        };
        match lines.last_mut().filter(is_in) {
            Some(line) => line.push(word),
            None => {
                lines.push(vec![word]);
                (middles, heights) = (0.0, 0.0);
            }
        }
        (middles, heights) = (middles + middle, heights + height);
    }
    lines
}

struct Columns {
    margin: f64,
    width: f64,
    is_right_to_left: bool,
    size: Size,
}

impl Columns {
    fn at(&self, x: f64) -> usize {
        ((x - self.margin) / self.width).round() as usize
    }

    fn write_line(&self, line: &mut Vec<Upright<'_>>, page: &mut PageText) {
        line.sort_by(|a, b| a.rect.x0.total_cmp(&b.rect.x0));
        // Bold type is often made by printing a word twice.
        line.dedup_by(|next, last| {
            next.word.text == last.word.text
                && next.rect.x0 - last.rect.x0 < 0.4 * last.rect.width().min(last.rect.height())
        });
        let mut column = 0;
        for phrase in
            line.chunk_by_mut(|a, b| b.rect.x0 - a.rect.x1 < PHRASE_GAP * a.rect.height().max(b.rect.height()))
        {
            let (left, right) = (phrase[0].rect.x0, phrase[phrase.len() - 1].rect.x1);
            let opposite = if self.is_right_to_left { Script::LeftToRight } else { Script::RightToLeft };
            let is_in_run = |word: &Upright<'_>| matches!(word.script, Script::Figures | Script::Marks);
            reverse_runs(phrase, |word| word.script == opposite, is_in_run);
            let spaces: Vec<_> = phrase.windows(2).map(|pair| usize::from(needs_space(&pair[0], &pair[1]))).collect();
            let length = phrase.iter().map(|word| word.word.text.width()).chain(spaces.iter().copied()).sum();
            let is_amount = phrase.iter().all(is_in_run) && !self.is_right_to_left;
            let start = if is_amount { self.at(right).saturating_sub(length) } else { self.at(left) };
            let gap = start.saturating_sub(column).max(if column == 0 { 0 } else { 2 });
            for (word, spaces) in phrase.iter().zip([gap].into_iter().chain(spaces)) {
                page.spaces(spaces);
                page.word(&word.word.text, area_of(word.word.rect, self.size));
            }
            column += gap + length;
        }
        page.marks("\n");
    }
}

/// OCR engines make a word of each character of Chinese or Japanese.
fn needs_space(before: &Upright<'_>, after: &Upright<'_>) -> bool {
    let is_ideograph =
        |c: char| matches!(c, '\u{3000}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FFEF}');
    let are_ideographs = before.word.text.ends_with(is_ideograph) && after.word.text.starts_with(is_ideograph);
    !are_ideographs || after.rect.x0 - before.rect.x1 > IDEOGRAPH_GAP * before.rect.height()
}
