//! The words that an OCR engine has found: Tesseract's TSV, Textract's JSON, or a plain list. `docling` has Docling's.

use std::collections::BTreeMap;

use hayro::kurbo::{Affine, Rect, Vec2};
use image::metadata::Orientation;
use serde_json::Value;

use super::arrange::{PlacedWord, arranged};
use super::direction::{Heading, Script};
use super::text::PageText;
use super::{Fault, Size, docling};

const UNKNOWN: &str = r#"its OCR output is not Tesseract's TSV, the JSON of Textract or Docling, or {"pages": [{"words": [{"text", "box"}]}]}"#;

/// Each with its box, in fractions of the page.
type Words = Vec<(String, Rect)>;

/// By their numbers, from 1.
pub enum OcrPages {
    Words {
        pages: BTreeMap<usize, Words>,
        /// The boxes are of the pixels as they are stored, and not as they are displayed.
        is_as_stored: bool,
    },
    /// The engine has worked out the order and the tables itself.
    LaidOut(BTreeMap<usize, PageText>),
}

impl OcrPages {
    pub fn read(output: &str) -> Result<Self, Fault> {
        let output = output.trim_start_matches('\u{feff}').trim_start();
        if output.starts_with("level\t") {
            return Ok(Self::Words { pages: of_tesseract(output)?, is_as_stored: true });
        }
        let json: Value = serde_json::from_str(output).map_err(|_| UNKNOWN)?;
        let replies = json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice);
        let pages = match &json["pages"] {
            _ if replies.iter().any(|reply| reply["Blocks"].is_array()) => of_textract(replies)?,
            Value::Array(pages) => of_plain_list(pages)?,
            Value::Object(_) if json["texts"].is_array() => return docling::pages(&json).map(Self::LaidOut),
            _ => return Err(UNKNOWN.to_owned()),
        };
        Ok(Self::Words { pages, is_as_stored: false })
    }

    pub fn turn(&mut self, orientation: Orientation) {
        let Self::Words { pages, is_as_stored: true } = self else { return };
        let turn = Affine::new(match orientation {
            Orientation::NoTransforms => return,
            Orientation::Rotate90 => [0.0, 1.0, -1.0, 0.0, 1.0, 0.0],
            Orientation::Rotate180 => [-1.0, 0.0, 0.0, -1.0, 1.0, 1.0],
            Orientation::Rotate270 => [0.0, -1.0, 1.0, 0.0, 0.0, 1.0],
            Orientation::FlipHorizontal => [-1.0, 0.0, 0.0, 1.0, 1.0, 0.0],
            Orientation::FlipVertical => [1.0, 0.0, 0.0, -1.0, 0.0, 1.0],
            Orientation::Rotate90FlipH => [0.0, 1.0, 1.0, 0.0, 0.0, 0.0],
            Orientation::Rotate270FlipH => [0.0, -1.0, -1.0, 0.0, 1.0, 1.0],
        });
        pages.values_mut().flatten().for_each(|(_, rect)| *rect = turn.transform_rect_bbox(*rect));
    }

    /// None if the engine found nothing on this page.
    pub fn take(&mut self, number: usize, size: Size) -> Option<PageText> {
        let mut words = match self {
            Self::LaidOut(pages) => return pages.remove(&number),
            Self::Words { pages, .. } => pages.remove(&number)?,
        };
        words.iter_mut().for_each(|(_, rect)| {
            *rect = Affine::scale_non_uniform(size.width, size.height).transform_rect_bbox(*rect)
        });
        let heading = heading_of(&words);
        Some(arranged(
            &words.into_iter().map(|(text, rect)| PlacedWord { text, rect, heading }).collect::<Vec<_>>(),
            size,
        ))
    }

    /// The first page that was not taken.
    pub fn first_left(&self) -> Option<usize> {
        match self {
            Self::Words { pages, .. } => pages.keys().next().copied(),
            Self::LaidOut(pages) => pages.keys().next().copied(),
        }
    }
}

/// A long word shows which way the lines lie, and the word after it which way they run.
fn heading_of(words: &Words) -> Heading {
    let long = || words.iter().enumerate().filter(|(_, (text, _))| text.chars().count() > 3);
    let is_turned = 2 * long().filter(|(_, (_, rect))| rect.height() > rect.width()).count() > long().count();
    let (forwards, backwards) = if is_turned { (Heading::Down, Heading::Up) } else { (Heading::Right, Heading::Left) };
    let (mut votes_for, mut votes_against) = (0, 0);
    for (index, (text, rect)) in long() {
        let Some((_, next)) = words.get(index + 1) else { continue };
        let Vec2 { x, y } = forwards.upright() * next.center() - forwards.upright() * rect.center();
        if y.abs() < rect.width().min(rect.height()) / 2.0 {
            *if (x > 0.0) == (Script::of(text) != Script::RightToLeft) {
                &mut votes_for
            } else {
                &mut votes_against
            } += 1;
        }
    }
    // A list need not be in the order of reading, so only a clear majority turns a page over.
    let is_mostly_latin =
        2 * long().filter(|(_, (text, _))| Script::of(text) == Script::RightToLeft).count() < long().count();
    let is_backwards =
        if is_turned { votes_against > votes_for } else { is_mostly_latin && votes_against > 10 + 4 * votes_for };
    if is_backwards { backwards } else { forwards }
}

fn add(pages: &mut BTreeMap<usize, Words>, page: usize, text: &str, rect: Rect) -> Result<(), Fault> {
    if !Rect::new(-0.5, -0.5, 1.5, 1.5).contains_rect(rect) {
        return Err(format!("a box on page {page} of its OCR output is not in fractions of the page, from 0 to 1"));
    }
    if !text.trim().is_empty() {
        pages.entry(page).or_default().push((text.trim().to_owned(), rect.abs()));
    }
    Ok(())
}

fn of_tesseract(table: &str) -> Result<BTreeMap<usize, Words>, Fault> {
    const PAGE: f64 = 1.0;
    const WORD: f64 = 5.0;
    let (mut pages, mut to_fractions) = (BTreeMap::new(), Affine::IDENTITY);
    for (index, line) in
        table.lines().enumerate().filter(|(_, line)| !line.trim().is_empty() && !line.starts_with("level"))
    {
        let mut cells = line.splitn(12, '\t');
        let numbers: Vec<f64> = cells.by_ref().take(11).map_while(|cell| cell.trim().parse().ok()).collect();
        let [level, page, _, _, _, _, left, top, width, height, _] = numbers[..] else {
            return Err(format!("line {} of its OCR output is not as Tesseract writes it", index + 1));
        };
        if level == PAGE {
            to_fractions = Affine::scale_non_uniform(1.0 / width, 1.0 / height);
        } else if level == WORD {
            let rect = to_fractions.transform_rect_bbox(Rect::new(left, top, left + width, top + height));
            add(&mut pages, page as usize, cells.next().unwrap_or_default(), rect)?;
        }
    }
    Ok(pages)
}

/// A long document comes in several replies.
fn of_textract(replies: &[Value]) -> Result<BTreeMap<usize, Words>, Fault> {
    let (mut pages, mut pages_so_far) = (BTreeMap::new(), 0);
    for block in replies.iter().filter_map(|reply| reply["Blocks"].as_array()).flatten() {
        pages_so_far += usize::from(block["BlockType"] == "PAGE");
        if block["BlockType"] == "WORD" {
            let [Some(left), Some(top), Some(width), Some(height)] =
                ["Left", "Top", "Width", "Height"].map(|side| block["Geometry"]["BoundingBox"][side].as_f64())
            else {
                return Err("a word of its OCR output has no BoundingBox".to_owned());
            };
            let page = block["Page"].as_u64().map_or(pages_so_far.max(1), |page| page as usize);
            add(
                &mut pages,
                page,
                block["Text"].as_str().unwrap_or_default(),
                Rect::new(left, top, left + width, top + height),
            )?;
        }
    }
    Ok(pages)
}

fn of_plain_list(listed: &[Value]) -> Result<BTreeMap<usize, Words>, Fault> {
    let mut pages = BTreeMap::new();
    for (page, written) in (1..).zip(listed) {
        for word in written["words"].as_array().ok_or(UNKNOWN)? {
            let sides = [0, 1, 2, 3].map(|side| word["box"][side].as_f64());
            let (Some(text), [Some(left), Some(top), Some(right), Some(bottom)]) = (word["text"].as_str(), sides)
            else {
                return Err(format!(
                    r#"a word on page {page} of its OCR output is not {{"text", "box": [left, top, right, bottom]}}"#
                ));
            };
            add(&mut pages, page, text, Rect::new(left, top, right, bottom))?;
        }
    }
    Ok(pages)
}
