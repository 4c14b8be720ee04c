//! A document as JSON: `{"text", "pages": [{"image", "words": [{"start", "end", "box"}]}]}`. Callers store it.

use std::borrow::Cow;

use serde::Deserialize;

use crate::api::Error;
use crate::base::document::{Area, Context, Document, Image, Page, Pages, Word};
use crate::base::json::{Json, ObjectWriter, write_list};
use crate::base::path::Path;
use crate::base::problem::{Code, Refusal, cause_of};
use crate::base::span::{Offsets, Ruler};
use crate::base::{limits, work};
use crate::syntax::parse;

/// A box may stick out of its page by so much, as those of OCR engines do.
const SLACK: f32 = 0.05;

#[derive(Deserialize)]
#[serde(expecting = "a document, {\"text\", \"pages\"}")]
struct WrittenDocument<'j> {
    text: String,
    #[serde(borrow)]
    pages: Vec<WrittenPage<'j>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a page, {\"image\", \"words\"}")]
struct WrittenPage<'j> {
    #[serde(borrow)]
    image: Option<Cow<'j, str>>,
    #[serde(default)]
    words: Vec<WrittenWord>,
    #[serde(default)]
    scanned: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a word, {\"start\", \"end\", \"box\"}")]
struct WrittenWord {
    start: usize,
    end: usize,
    #[serde(rename = "box")]
    sides: [f32; 4],
}

fn invalid(loc: Path, msg: impl Into<String>) -> Refusal {
    Refusal::invalid_request(loc, Code::InvalidMember, msg)
}

impl Document {
    /// From what `fillplan read` prints as `context`.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Ok(Self::parse(json)?)
    }

    /// The `context` of a request.
    pub fn to_json(&self) -> String {
        let mut out = String::with_capacity(8 * self.text.len() + self.pages.image_bytes());
        let mut document = ObjectWriter::new(&mut out);
        document.string("text", &self.text);
        write_list(document.member("pages"), &self.pages.0, |out, Page { image, words, is_scanned, .. }| {
            let mut page = ObjectWriter::new(out);
            if let Some(image) = image {
                page.string("image", image.url());
            }
            if *is_scanned {
                page.value("scanned", &Json::Bool(true));
            }
            write_list(page.member("words"), words, |out, Word { span, area, .. }| {
                let mut word = ObjectWriter::new(out);
                word.number("start", span.code_points().start);
                word.number("end", span.code_points().end);
                write_area(word.member("box"), *area);
            });
        });
        drop(document);
        out
    }

    pub(super) fn parse(json: &str) -> Result<Self, Refusal> {
        work::charge(json.len() as u64 / 8);
        let WrittenDocument { text, pages } = serde_json::from_str(json).map_err(|_| fault_in(json))?;
        if pages.len() > limits::PAGES {
            return Err(invalid(
                Path::from("context").name("pages"),
                format!("A document is limited to {} pages.", limits::PAGES),
            ));
        }
        if text.len() > limits::BODY_BYTES {
            return Err(Refusal::too_large(limits::BODY_BYTES));
        }
        let mut page_ends: Vec<_> = memchr::memchr_iter(b'\x0c', text.as_bytes()).map(|at| at + 1).collect();
        if !pages.is_empty() && text.trim().is_empty() && page_ends.len() < pages.len() {
            // A scan that nobody has read has no text but the ends of its pages.
            return Self::with_pages("\x0c".repeat(pages.len()), &pages, &(1..=pages.len()).collect::<Vec<_>>());
        }
        if page_ends.len() + 1 < pages.len() {
            let msg = format!(
                "The document has {} pages. A form feed ends each in \"text\", which has only {}.",
                pages.len(),
                page_ends.len()
            );
            return Err(invalid(Path::from("context").name("text"), msg));
        }
        page_ends.truncate(pages.len().saturating_sub(1));
        page_ends.push(text.len());
        Self::with_pages(text, &pages, &page_ends)
    }

    fn with_pages(text: String, written: &[WrittenPage<'_>], page_ends: &[usize]) -> Result<Self, Refusal> {
        let ends = written.iter().flat_map(|page| &page.words).flat_map(|word| [word.start, word.end]);
        let (ruler, mut pages) = (Ruler::new(&text, Offsets::CodePoints, ends.collect()), Vec::<Page>::new());
        for (number, (page, end)) in written.iter().zip(page_ends).enumerate() {
            let loc = |member: &str| Path::from("context").name("pages").index(number).name(member);
            let bytes = pages.last().map_or(0, |before| before.bytes.end)..*end;
            let mut words = Vec::with_capacity(page.words.len());
            for (index, word) in page.words.iter().enumerate() {
                let span = ruler.span(&(word.start..word.end)).filter(|span| {
                    bytes.start <= span.bytes().start && span.start <= span.end && span.bytes().end <= bytes.end
                });
                let span = span.ok_or_else(|| {
                    invalid(
                        loc("words").index(index),
                        "\"start\" and \"end\" must be a range of this page's text, in code points.",
                    )
                })?;
                let area = area_of(word.sides).ok_or_else(|| {
                    invalid(
                        loc("words").index(index).name("box"),
                        "A box is [left, top, right, bottom], in fractions of the page from 0 to 1.",
                    )
                })?;
                words.push(Word { span, area, starts_line: false });
            }
            let image = page.image.as_deref().map(|url| {
                let msg = "An image is data such as \"data:image/png;base64,…\": a PNG, JPEG, WebP or GIF. \
                    None is ever fetched.";
                Image::from_url(url).ok_or_else(|| invalid(loc("image"), msg))
            });
            pages.push(Page {
                bytes,
                image: image.transpose()?,
                words: in_order(words, &text),
                is_scanned: page.scanned,
            });
        }
        Ok(Self { text, pages: Pages(pages).into() })
    }
}

fn fault_in(json: &str) -> Refusal {
    let error =
        serde_path_to_error::deserialize::<_, WrittenDocument<'_>>(&mut serde_json::Deserializer::from_str(json)).err();
    let cause = error.map(|error| format!(" At {}: {}.", error.path(), cause_of(error.inner()))).unwrap_or_default();
    invalid(
        Path::from("context"),
        format!("\"context\" must be a text, or a document as `fillplan read` makes it.{cause}"),
    )
}

fn area_of(sides: [f32; 4]) -> Option<Area> {
    let [left, top, right, bottom] = sides.map(|side| side.clamp(0.0, 1.0));
    let is_on_page = sides.iter().all(|side| (-SLACK..=1.0 + SLACK).contains(side));
    (is_on_page && left <= right && top <= bottom).then_some(Area { left, top, right, bottom })
}

fn in_order(mut words: Vec<Word>, text: &str) -> Vec<Word> {
    work::charge(10 * words.len() as u64);
    words.sort_by_key(|word| word.span.start);
    let mut reached = 0;
    for word in &mut words {
        word.starts_line =
            text.get(reached..word.span.bytes().start).is_some_and(|between| reached == 0 || between.contains('\n'));
        reached = reached.max(word.span.bytes().end);
    }
    words
}

pub fn write_area(out: &mut String, area: Area) {
    write_list(out, area.sides(), |out, side| match (side * 10_000.0).round() as u32 {
        0 => out.push('0'),
        10_000.. => out.push('1'),
        // Four decimals are a fifth of a pixel.
        digits => out.extend(["0.", itoa::Buffer::new().format(10_000 + digits)[1..].trim_end_matches('0')]),
    });
}

/// From the JSON text of a string or of a document.
pub fn context_in(json: &str) -> Result<Context<'_>, Refusal> {
    if json.starts_with('"')
        && let Json::String(text) = parse::member("context", json)?
    {
        return Ok(text.into());
    }
    Ok(Document::parse(json)?.into())
}
