//! Files as sources. A document comes back as JSON text.

use std::path::Path;

use crate::api::{Error, read as read_file};
use crate::base::document::{Context, Document, Page};
use crate::read::Reading;
use crate::request::Show;

const SUFFIXES: [&str; 4] = ["pdf", "png", "jpg", "jpeg"];

/// `ocr` is the text of an OCR engine's output.
pub fn read(path: &Path, ocr: Option<String>, has_images: bool) -> Result<String, Error> {
    let reading = ocr.into_iter().fold(Reading::new().images(has_images), Reading::ocr);
    Ok(read_file(path, &reading)?.to_json())
}

/// With images only if the model is to see any, since to draw a page takes far longer than to read it.
pub fn read_for_model(path: &Path, show: Option<&str>) -> Result<String, Error> {
    let show: Option<Show> = show.and_then(|word| word.parse().ok());
    let document = read_file(path, &Reading::new().images(show.is_some_and(|show| show != Show::Text)))?;
    let has_scans = document.pages.0.iter().any(Page::needs_image);
    if show.is_none() && has_scans { read(path, None, true) } else { Ok(document.to_json()) }
}

/// A model that is given a file's name as its source can only invent.
pub fn check_is_no_file_name(context: &str) -> Result<(), Error> {
    let path = Path::new(context);
    let has_suffix = path.extension().is_some_and(|own| SUFFIXES.iter().any(|suffix| own.eq_ignore_ascii_case(suffix)));
    if has_suffix && path.is_file() {
        return Err(super::unusable_source(
            "\"context\" is the name of a file, which is all that a model would read. Pass the file as `read` gives it.",
        ));
    }
    Ok(())
}

/// The file with its images, unless it has changed or gone since it had this text.
pub(super) fn read_again(path: &Path, text: &str) -> Option<Context<'static>> {
    read_file(path, &Reading::new()).ok().filter(|document: &Document| document.text == text).map(Context::from)
}
