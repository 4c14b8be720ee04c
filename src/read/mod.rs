//! A PDF or an image becomes a document. `pdf` and `ocr` give words with their boxes, `arrange` lays those out as text, and
//! `picture` makes the images. The service uses none of this.

mod arrange;
mod direction;
mod docling;
mod glyphs;
mod ocr;
mod pdf;
mod picture;
mod streams;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::base::document::{Document, Image};
use crate::base::limits::{self, read::FILE_BYTES};
use crate::base::problem::{Code, Refusal, shorten};
use ocr::OcrPages;
use text::{DocumentText, PageText};

/// Characters of a file's name in a message. The end of a path says the most.
const NAME_CHARS: usize = 100;

/// How a file is read.
#[derive(Clone, Debug)]
pub struct Reading {
    ocr: Option<String>,
    has_images: bool,
}

impl Default for Reading {
    fn default() -> Self {
        Self { ocr: None, has_images: true }
    }
}

impl Reading {
    /// With the words of a PDF's text layer, and an image of each page.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the words from an OCR engine's output: Tesseract's TSV, the JSON of Textract or Docling, or
    /// `{"pages": [{"words": [{"text", "box"}]}]}`.
    pub fn ocr(self, output: impl Into<String>) -> Self {
        Self { ocr: Some(output.into()), ..self }
    }

    /// Whether each page gets its image.
    pub fn images(self, has_images: bool) -> Self {
        Self { has_images, ..self }
    }
}

/// Why a file cannot be read, as the end of a sentence.
type Fault = String;

/// One page of a file.
struct ReadPage {
    /// From its text layer.
    text: PageText,
    image: Option<Image>,
    size: Size,
}

/// Of a page as it is displayed, in points or pixels.
#[derive(Clone, Copy)]
struct Size {
    width: f64,
    height: f64,
}

fn is_pdf(bytes: &[u8]) -> bool {
    // A mail program may have put some lines before it.
    memchr::memmem::find(&bytes[..bytes.len().min(limits::KIB)], b"%PDF-").is_some()
}

#[cfg(feature = "cli")]
pub fn is_pdf_or_image(bytes: &[u8]) -> bool {
    bytes.starts_with(b"%PDF-")
        || str::from_utf8(bytes).is_err() && (is_pdf(bytes) || picture::format_of(bytes).is_some())
}

fn unreadable(name: &str, fault: impl std::fmt::Display) -> Refusal {
    let name: String = shorten(name.chars().rev().collect(), NAME_CHARS).chars().rev().collect();
    Refusal::invalid_request("context", Code::UnreadableFile, format!("Cannot read {name}: {fault}."))
}

pub fn from_file(path: &Path, reading: &Reading) -> Result<Document, Refusal> {
    let (name, mut bytes) = (path.to_string_lossy(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(&name, error))?;
    from_bytes(&name, bytes, reading)
}

pub fn from_bytes(name: &str, bytes: Vec<u8>, reading: &Reading) -> Result<Document, Refusal> {
    document(bytes, reading).map_err(|fault| unreadable(name, fault))
}

fn document(bytes: Vec<u8>, reading: &Reading) -> Result<Document, Fault> {
    if bytes.len() > FILE_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", FILE_BYTES / limits::MIB));
    }
    let mut recognized = reading.ocr.as_deref().map(OcrPages::read).transpose()?;
    let mut document = DocumentText::default();
    let mut add = |page: ReadPage, recognized: &mut Option<OcrPages>| {
        let text = recognized.as_mut().and_then(|pages| pages.take(document.pages() + 1, page.size));
        document.add(text.unwrap_or(page.text), page.image)
    };
    match picture::format_of(&bytes) {
        Some(format) => {
            let (page, orientation) = picture::read(&bytes, format, reading.has_images)?;
            recognized.iter_mut().for_each(|pages| pages.turn(orientation));
            add(page, &mut recognized)?;
        }
        None if is_pdf(&bytes) => pdf::read(bytes, reading.has_images, &mut |page| add(page, &mut recognized))?,
        None if bytes.is_empty() => return Err("it is empty".to_owned()),
        None => return Err("it is no PDF, PNG or JPEG. Convert it to one, or pass its text".to_owned()),
    }
    match recognized.and_then(|pages| pages.first_left()) {
        Some(page) => Err(format!("its OCR output has a page {page}, and it has only {}", document.pages())),
        None => Ok(document.finish()),
    }
}
