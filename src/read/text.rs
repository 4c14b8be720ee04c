//! The text of a document, as it is put together word by word.

use std::ops::Range;

use super::Fault;
use crate::base::document::{Area, Document, Image, Page, Pages, Word};
use crate::base::limits;
use crate::base::span::{Offset, Span};

#[derive(Default)]
pub struct PageText {
    text: String,
    /// In bytes.
    words: Vec<(Range<usize>, Area)>,
    /// They were put on a scan, and are not what that says.
    pub is_stamp: bool,
}

impl PageText {
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// A line break or a form feed in a word would be taken for the layout's.
    pub fn word(&mut self, word: &str, area: Area) {
        let start = self.text.len();
        self.text.extend(word.chars().map(|c| if c.is_control() { ' ' } else { c }));
        self.words.push((start..self.text.len(), area));
    }

    pub fn marks(&mut self, marks: &str) {
        self.text.push_str(marks);
    }

    pub fn spaces(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(' ', count));
    }
}

#[derive(Default)]
pub struct DocumentText {
    text: String,
    end: Offset,
    pages: Vec<Page>,
    image_bytes: usize,
}

impl DocumentText {
    pub fn pages(&self) -> usize {
        self.pages.len()
    }

    pub fn add(&mut self, PageText { mut text, words, is_stamp }: PageText, image: Option<Image>) -> Result<(), Fault> {
        text.push('\x0c');
        self.image_bytes += image.as_ref().map_or(0, |image| image.url().len());
        if self.text.len() + text.len() > limits::BODY_BYTES {
            return Err(format!(
                "its text is longer than the limit of {} MiB. Split the file",
                limits::BODY_BYTES / limits::MIB
            ));
        }
        // The rest is for its words.
        if self.image_bytes > limits::DOCUMENT_BYTES * 3 / 4 {
            return Err(format!(
                "with its images it is past the limit of {} MiB. Read it without images",
                limits::DOCUMENT_BYTES / limits::MIB
            ));
        }
        let (mut reached, mut placed) = (0, Vec::with_capacity(words.len()));
        for (bytes, area) in words {
            let between = &text[reached..bytes.start];
            let start = self.end + Offset::after(between);
            (self.end, reached) = (start + Offset::after(&text[bytes.clone()]), bytes.end);
            placed.push(Word { span: Span { start, end: self.end }, area, starts_line: between.contains('\n') });
        }
        self.end = self.end + Offset::after(&text[reached..]);
        self.pages.push(Page {
            bytes: self.text.len()..self.text.len() + text.len(),
            image,
            words: placed,
            is_scanned: is_stamp,
        });
        self.text.push_str(&text);
        Ok(())
    }

    pub fn finish(self) -> Document {
        Document { text: self.text, pages: Pages(self.pages).into() }
    }
}
