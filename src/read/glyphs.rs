//! The glyphs that a page of a PDF draws, put together as words.

use std::sync::atomic::{AtomicBool, Ordering};

use hayro::hayro_interpret::font::{Glyph, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::{BfString, WritingMode};
use hayro::hayro_interpret::{BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, SoftMask};
use hayro::kurbo::{Affine, BezPath, Point, Rect, Vec2};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::Fault;
use super::arrange::PlacedWord;
use super::direction::{Heading, Script, reverse_runs};
use crate::base::limits::read::{PAGE_OPERATIONS, PIXELS};

/// The most letters that a stamp on a scan has, and the least of a page that a scan covers.
const STAMP_GLYPHS: usize = 150;
const SCAN_SHARE: f64 = 0.4;
/// A glyph's own units, and the part of them that a line takes above and below its base.
const EM: f64 = 1000.0;
const ASCENT: f64 = 780.0;
const DESCENT: f64 = 220.0;
/// In heights of the line: the gap that parts two words, and how far a glyph may stand back, or off the line.
const WORD_GAP: f64 = 0.15;
const OVERLAP: f64 = 0.8;
const RISE: f64 = 0.25;

struct PlacedGlyph {
    text: BfString,
    rect: Rect,
    /// The same, where the page is turned so that it runs to the right.
    upright: Rect,
}

/// Takes the place of a screen. It unwinds with a [`Fault`] when a page is past a limit, since drawing has no other way to stop.
pub struct WordCollector<'c> {
    words: Vec<PlacedWord>,
    /// The word under way.
    glyphs: Vec<PlacedGlyph>,
    heading: Heading,
    page: Rect,
    operations: usize,
    /// Glyphs that the file does not say the meaning of, and those that it does.
    unknown: usize,
    known: usize,
    /// Of all its images. A scanner may cut a page into strips.
    image_area: f64,
    is_given_up: &'c AtomicBool,
}

fn stop(fault: Fault) -> ! {
    std::panic::resume_unwind(Box::new(fault))
}

impl<'c> WordCollector<'c> {
    pub fn new(page: Rect, is_given_up: &'c AtomicBool) -> Self {
        Self {
            words: Vec::new(),
            glyphs: Vec::new(),
            heading: Heading::Right,
            page,
            operations: 0,
            unknown: 0,
            known: 0,
            image_area: 0.0,
            is_given_up,
        }
    }

    pub fn has_drawn(&self) -> bool {
        self.operations > 0
    }

    /// Whether it is a picture with a few words on it, such as "Scanned with …" or a fax's header.
    pub fn is_stamped_scan(&self) -> bool {
        (1..=STAMP_GLYPHS).contains(&self.known) && self.image_area >= SCAN_SHARE * self.page.area()
    }

    /// A page whose text is mostly unknown has no words, as a scan has none. A model is then shown its image.
    pub fn finish(mut self) -> Vec<PlacedWord> {
        self.end_word();
        if self.unknown > self.known { Vec::new() } else { self.words }
    }

    fn count(&mut self) {
        self.operations += 1;
        if self.operations > PAGE_OPERATIONS || self.is_given_up.load(Ordering::Relaxed) {
            stop(format!("a page draws more than the limit of {PAGE_OPERATIONS} things"));
        }
    }

    fn add(&mut self, glyph: &Glyph<'_>, transform: Affine, is_vertical: bool) {
        let advance = match glyph {
            Glyph::Outline(outline) => outline.advance_width(),
            Glyph::Type3(drawn) => drawn.advance_width(),
        };
        let advance = advance.map_or(EM / 2.0, f64::from);
        let rect = transform.transform_rect_bbox(Rect::new(0.0, -DESCENT, advance, ASCENT));
        let along = if is_vertical { Vec2::new(0.0, -1.0) } else { Vec2::new(1.0, 0.0) };
        let heading = Heading::of(transform * along.to_point() - transform * Point::ZERO);
        if !rect.is_finite() || !self.page.overlaps(rect) {
            return;
        }
        let text = glyph.as_unicode().filter(is_meaningful);
        *if text.is_some() { &mut self.known } else { &mut self.unknown } += 1;
        // One that is unknown must not leave two digits as one numeral.
        let text = text.unwrap_or(BfString::Char(char::REPLACEMENT_CHARACTER));
        if characters(&text).all(char::is_whitespace) {
            return self.end_word();
        }
        let upright = heading.upright().transform_rect_bbox(rect);
        if heading != self.heading || !self.goes_on(upright) {
            self.end_word();
        }
        self.heading = heading;
        self.glyphs.push(PlacedGlyph { text, rect, upright });
    }

    fn goes_on(&self, next: Rect) -> bool {
        let Some(last) =
            self.glyphs.iter().rev().take(3).find(|glyph| glyph.upright.width() > 0.0).or(self.glyphs.last())
        else {
            return true;
        };
        let (last_rect, height) = (last.upright, last.upright.height().max(next.height()));
        let follows = (-OVERLAP * height..WORD_GAP * height).contains(&(next.x0 - last_rect.x1));
        // Some programs draw Hebrew and Arabic as it is read.
        let precedes =
            script_of(&last.text) == Script::RightToLeft && (last_rect.x0 - next.x1).abs() < WORD_GAP * height;
        (follows || precedes) && (next.y1 - last_rect.y1).abs() < RISE * height
    }

    fn end_word(&mut self) {
        let Some(rect) = self.glyphs.iter().map(|glyph| glyph.rect).reduce(|all, next| all.union(next)) else { return };
        if self.glyphs.iter().any(|glyph| script_of(&glyph.text) == Script::RightToLeft) {
            self.glyphs.sort_by(|a, b| b.upright.center().x.total_cmp(&a.upright.center().x));
            let runs_right =
                |glyph: &PlacedGlyph| matches!(script_of(&glyph.text), Script::LeftToRight | Script::Figures);
            reverse_runs(&mut self.glyphs, runs_right, |glyph| script_of(&glyph.text) == Script::Marks);
        }
        // Bold type is often made by printing each glyph twice.
        self.glyphs.dedup_by(|next, last| {
            next.text == last.text && (next.upright.x0 - last.upright.x0).abs() < 0.2 * last.upright.width()
        });
        let mut text = String::new();
        for c in self.glyphs.iter().flat_map(|glyph| characters(&glyph.text)) {
            match c {
                // Ligatures, the shapes of Arabic letters, and radicals that stand for ideographs.
                '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' | '\u{2F00}'..='\u{2FDF}' => {
                    text.extend([c].into_iter().nfkc())
                }
                _ => text.push(c),
            }
        }
        if !text.is_ascii() && text.contains(is_combining_mark) {
            text = text.nfc().collect();
        }
        self.glyphs.clear();
        if text.contains(|c| c != char::REPLACEMENT_CHARACTER) {
            self.words.push(PlacedWord { text, rect, heading: self.heading });
        }
    }
}

fn characters(text: &BfString) -> impl Iterator<Item = char> {
    let (one, several) = match text {
        BfString::Char(c) => (Some(*c), ""),
        BfString::String(text) => (None, text.as_str()),
    };
    one.into_iter().chain(several.chars())
}

fn script_of(text: &BfString) -> Script {
    characters(text).next().map_or(Script::Marks, |c| Script::of(c.encode_utf8(&mut [0; 4])))
}

fn is_meaningful(text: &BfString) -> bool {
    characters(text).all(|c| {
        (c.is_whitespace() || !c.is_control()) && !matches!(c, '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'..='\u{FFFF}')
    })
}

impl<'a> Device<'a> for WordCollector<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, _: &DrawMode) {
        for glyph in run.glyphs() {
            self.count();
            self.add(glyph, props.transform * glyph.transform(), run.writing_mode() == WritingMode::Vertical);
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        self.count();
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        self.image_area += props.transform.transform_rect_bbox(pixels).intersect(self.page).area();
        if u64::from(image.width()) * u64::from(image.height()) > PIXELS {
            stop(format!("it has an image past the limit of {} million pixels", PIXELS / 1_000_000));
        }
    }

    fn draw_path(&mut self, _: &BezPath, _: DrawProps<'a>, _: &DrawMode) {
        self.count();
    }

    fn draw_rect(&mut self, _: &Rect, _: DrawProps<'a>, _: &DrawMode) {
        self.count();
    }

    fn push_clip_path(&mut self, _: &ClipPath) {
        self.count();
    }

    fn push_transparency_group(&mut self, _: f32, _: Option<SoftMask<'a>>, _: BlendMode, _: bool, _: bool) {
        self.count();
    }

    fn pop_clip(&mut self) {}

    fn pop_transparency_group(&mut self) {}
}
