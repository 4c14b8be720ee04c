//! A source that came from paper: its text, and for each page an image and the places of its words.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::span::Span;
use super::work;

/// What a source is given as, where it has pages. [`read`](crate::read) makes one, and so does [`from_json`](Self::from_json).
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(crate) text: String,
    pub(crate) pages: Arc<Pages>,
}

#[derive(Clone, Debug, Default)]
pub struct Pages(pub Vec<Page>);

#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Of its text, with the form feed that ends it.
    pub bytes: Range<usize>,
    pub image: Option<Image>,
    /// In the order of the text.
    pub words: Vec<Word>,
    /// It is a scan, and its words are only a stamp or a page number that was put on it.
    pub is_scanned: bool,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub span: Span,
    pub area: Area,
    /// A line break stands between it and the word before.
    pub starts_line: bool,
}

/// In fractions of the page as it is displayed, from its top left.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs)]
pub struct Area {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

/// Where one line of a place stands on the paper.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PageBox {
    /// From 1.
    pub page: usize,
    /// On that page.
    pub area: Area,
}

/// A `data:` URL of a picture, which can load nothing and run nothing.
#[derive(Clone, Debug)]
pub struct Image(Arc<str>);

impl Image {
    const FORMATS: [&str; 4] = ["png", "jpeg", "webp", "gif"];

    pub fn from_url(url: &str) -> Option<Self> {
        work::charge(url.len() as u64 / 32);
        let (format, data) = url.strip_prefix("data:image/")?.split_once(";base64,")?;
        let is_base64 =
            !data.is_empty() && data.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
        (Self::FORMATS.contains(&format) && is_base64).then(|| Self(url.into()))
    }

    pub fn url(&self) -> &str {
        &self.0
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &str {
        self.0["data:".len()..].split(';').next().unwrap_or_default()
    }

    pub fn base64(&self) -> &str {
        self.0.split_once(',').map_or("", |(_, data)| data)
    }
}

impl Area {
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub(crate) fn sides(self) -> [f32; 4] {
        [self.left, self.top, self.right, self.bottom]
    }

    /// Whether the two overlap by more than half of the smaller, from top to bottom or, on a turned page, from side to side.
    fn is_in_line_with(self, next: Self) -> bool {
        let overlaps = |a: (f32, f32), b: (f32, f32)| 2.0 * (a.1.min(b.1) - a.0.max(b.0)) > (a.1 - a.0).min(b.1 - b.0);
        overlaps((self.top, self.bottom), (next.top, next.bottom))
            || overlaps((self.left, self.right), (next.left, next.right))
    }
}

impl Page {
    /// Whether its words leave out what it says.
    pub fn needs_image(&self) -> bool {
        self.words.is_empty() || self.is_scanned
    }
}

impl Pages {
    pub fn has_words(&self) -> bool {
        self.0.iter().any(|page| !page.words.is_empty())
    }

    pub fn image_bytes(&self) -> usize {
        self.0.iter().flat_map(|page| &page.image).map(|image| image.url().len()).sum()
    }

    /// One for each line that a place covers.
    pub fn boxes(&self, place: &Range<usize>) -> Vec<PageBox> {
        let mut boxes = Vec::<PageBox>::new();
        let first = self.0.partition_point(|page| page.bytes.end <= place.start);
        for (index, page) in self.0.iter().enumerate().skip(first).take_while(|(_, page)| page.bytes.start < place.end)
        {
            let from = &page.words[page.words.partition_point(|word| word.span.bytes().end <= place.start)..];
            let mut last: Option<&Word> = None;
            for word in from.iter().take_while(|word| word.span.bytes().start < place.end) {
                work::charge(4);
                match boxes.last_mut().zip(last) {
                    Some((line, last)) if !word.starts_line && last.area.is_in_line_with(word.area) => {
                        line.area = line.area.union(word.area)
                    }
                    _ => boxes.push(PageBox { page: index + 1, area: word.area }),
                }
                last = Some(word);
            }
        }
        boxes
    }
}

impl Document {
    /// It keeps the rows and columns of each page, and a form feed ends a page.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where a place in the text stands on the paper: one box for each line that it covers.
    pub fn boxes(&self, place: Span) -> Vec<PageBox> {
        self.pages.boxes(&place.bytes())
    }
}

/// What `context` holds: a text, or a document.
#[derive(Clone, Debug, Default)]
pub struct Context<'t> {
    pub text: Cow<'t, str>,
    pub pages: Option<Arc<Pages>>,
}

impl From<Document> for Context<'_> {
    fn from(Document { text, pages }: Document) -> Self {
        Self { text: text.into(), pages: Some(pages).filter(|pages| !pages.0.is_empty()) }
    }
}

impl<'t> From<&'t Document> for Context<'t> {
    fn from(Document { text, pages }: &'t Document) -> Self {
        Self { text: text.into(), pages: Some(pages.clone()).filter(|pages| !pages.0.is_empty()) }
    }
}

impl<'t> From<Cow<'t, str>> for Context<'t> {
    fn from(text: Cow<'t, str>) -> Self {
        Self { text, pages: None }
    }
}
