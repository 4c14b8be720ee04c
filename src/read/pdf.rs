//! The pages of a PDF, one at a time.
//!
//! They are read on a thread of their own. A damaged file can then neither take the caller down with a panic, nor hold them up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, SyncSender, sync_channel};
use std::thread;

use hayro::hayro_interpret::{
    Context, InterpreterCache, InterpreterSettings, RenderContent, TransformExt, interpret, interpret_page,
};
use hayro::hayro_syntax::content::TypedIter;
use hayro::hayro_syntax::object::dict::keys::CONTENTS;
use hayro::hayro_syntax::object::{Array, Stream};
use hayro::hayro_syntax::page::Page;
use hayro::hayro_syntax::{LoadPdfError, Pdf};
use hayro::kurbo::Rect;
use hayro::vello_cpu::color::palette::css::WHITE;
use hayro::{PixmapSettings, RenderCache, RenderSettings};
use image::RgbaImage;

use super::glyphs::WordCollector;
use super::{Fault, ReadPage, Size, arrange, picture, streams};
use crate::base::document::Image;
use crate::base::limits::{self, read::PAGE_TIME};

const DAMAGED: &str = "it is damaged, or was cut short";

pub fn read(
    bytes: Vec<u8>,
    has_images: bool,
    take: &mut dyn FnMut(ReadPage) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let ((sender, pages), is_given_up) = (sync_channel(1), Arc::new(AtomicBool::new(false)));
    let flag = is_given_up.clone();
    let reader = thread::Builder::new()
        .stack_size(limits::THREAD_STACK_BYTES)
        .spawn(move || send_pages(bytes, has_images, &sender, &flag));
    let reader = reader.map_err(|error| error.to_string())?;
    let fault = loop {
        match pages.recv_timeout(PAGE_TIME).map(&mut *take) {
            Ok(Ok(())) => {}
            Ok(Err(fault)) => break fault,
            Err(RecvTimeoutError::Timeout) => {
                break format!("one of its pages takes more than {} seconds", PAGE_TIME.as_secs());
            }
            Err(RecvTimeoutError::Disconnected) => {
                return reader
                    .join()
                    .unwrap_or_else(|cause| Err(cause.downcast().map_or(DAMAGED.to_owned(), |fault| *fault)));
            }
        }
    };
    is_given_up.store(true, Ordering::Relaxed);
    Err(fault)
}

fn send_pages(
    bytes: Vec<u8>,
    has_images: bool,
    sender: &SyncSender<ReadPage>,
    is_given_up: &AtomicBool,
) -> Result<(), Fault> {
    // The library would read what is left, and the later pages would be lost in silence.
    if memchr::memmem::rfind(&bytes, b"%%EOF")
        .is_none_or(|end| memchr::memmem::find(&bytes[end..], b"endobj").is_some())
    {
        return Err(DAMAGED.to_owned());
    }
    streams::check_before_opening(&bytes)?;
    let pdf = Pdf::new(bytes).map_err(|error| match error {
        LoadPdfError::Decryption(_) => "it is encrypted. Save a copy without its password",
        LoadPdfError::Invalid => DAMAGED,
    })?;
    match pdf.pages().len() {
        0 => return Err("it has no pages".to_owned()),
        count if count > limits::PAGES => {
            return Err(format!("it has {count} pages, and the limit is {}", limits::PAGES));
        }
        _ => streams::check(&pdf, has_images)?,
    }
    let (fonts, outlines) = (InterpreterCache::new(), RenderCache::new());
    for page in pdf.pages().iter() {
        let (width, height) = page.render_dimensions();
        let size = Size { width: width.into(), height: height.into() };
        let mut collector = WordCollector::new(Rect::new(0.0, 0.0, size.width, size.height), is_given_up);
        draw(page, &fonts, size, &mut collector)?;
        // A blank page has no image, which a model would else be shown.
        let image = (has_images && collector.has_drawn()).then(|| image_of(page, &outlines, size)).transpose()?;
        let is_stamp = collector.is_stamped_scan();
        let mut text = arrange::arranged(&collector.finish(), size);
        text.is_stamp = is_stamp;
        if sender.send(ReadPage { text, image, size }).is_err() {
            break;
        }
    }
    Ok(())
}

/// The library would keep the unpacked contents of each page until the file is closed.
fn draw<'a>(
    page: &Page<'a>,
    fonts: &InterpreterCache<'a>,
    size: Size,
    collector: &mut WordCollector<'_>,
) -> Result<(), Fault> {
    let listed = page
        .raw()
        .get::<Array<'_>>(CONTENTS)
        .into_iter()
        .flat_map(|streams| streams.iter::<Stream<'_>>().collect::<Vec<_>>());
    let mut contents = Vec::new();
    for stream in page.raw().get::<Stream<'_>>(CONTENTS).into_iter().chain(listed) {
        contents.extend_from_slice(&stream.decoded_data().map_err(|_| DAMAGED)?);
        contents.push(b' ');
        if contents.len() as u64 > limits::read::STREAM_BYTES {
            return Err(streams::too_large(limits::read::STREAM_BYTES));
        }
    }
    let context = |render_content| {
        let settings = InterpreterSettings { render_content, ..InterpreterSettings::default() };
        Context::new(
            page.initial_transform(true).to_kurbo(),
            Rect::new(0.0, 0.0, size.width, size.height),
            fonts,
            page.xref(),
            settings,
        )
    };
    interpret(TypedIter::new(&contents), page.resources(), &mut context(RenderContent::PAGE), collector);
    // What was typed into a form.
    interpret_page(page, &mut context(RenderContent::ANNOTATIONS), collector);
    Ok(())
}

fn image_of<'a>(page: &'a Page<'a>, outlines: &RenderCache<'a>, size: Size) -> Result<Image, Fault> {
    let scale = picture::scale_for(size) as f32;
    let settings = PixmapSettings { x_scale: scale, y_scale: scale, bg_color: WHITE };
    let drawn = hayro::render(page, outlines, &InterpreterSettings::default(), &RenderSettings::default(), &settings);
    let pixels = RgbaImage::from_raw(drawn.width().into(), drawn.height().into(), drawn.data_as_u8_slice().to_vec());
    picture::encoded(&pixels.ok_or(DAMAGED)?.into())
}
