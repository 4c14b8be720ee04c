//! Scans and photos, and the image that is kept of each page.

use std::io::Cursor;

use base64::Engine;
use image::codecs::jpeg::JpegEncoder;
use image::imageops::{self, FilterType};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Limits, Rgba, RgbaImage};

use super::text::PageText;
use super::{Fault, ReadPage, Size};
use crate::base::document::Image;
use crate::base::limits::read::{IMAGE_BYTES, IMAGE_PIXELS, IMAGE_SIDE, PIXELS};

/// Tried in turn, until the image is small enough. Print is still sharp at the last.
const QUALITIES: [u8; 3] = [70, 45, 25];

pub fn format_of(bytes: &[u8]) -> Option<ImageFormat> {
    image::guess_format(bytes).ok().filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg))
}

/// What a page is scaled by for its image.
pub fn scale_for(Size { width, height }: Size) -> f64 {
    (IMAGE_PIXELS / (width * height)).sqrt().min(IMAGE_SIDE / width.max(height))
}

fn damaged(error: ImageError) -> Fault {
    format!("it is damaged, or was cut short ({error})")
}

/// The page, and how its pixels were turned to display it, as a phone's camera asks.
pub fn read(bytes: &[u8], format: ImageFormat, has_image: bool) -> Result<(ReadPage, Orientation), Fault> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(Limits::no_limits());
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > PIXELS {
        return Err(format!("it has {width} by {height} pixels, and the limit is {} million", PIXELS / 1_000_000));
    }
    // The decoder would paint the rest grey.
    let last_scan = memchr::memmem::rfind(bytes, b"\xff\xda").unwrap_or(0);
    if format == ImageFormat::Jpeg && memchr::memmem::find(&bytes[last_scan..], b"\xff\xd9").is_none() {
        return Err("it was cut short".to_owned());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut pixels = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    let scale = scale_for(Size { width: width.into(), height: height.into() });
    let is_fit = scale >= 1.0
        && bytes.len() <= IMAGE_BYTES
        && orientation == Orientation::NoTransforms
        && !pixels.color().has_alpha();
    if scale < 1.0 {
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale).ceil() as u32);
        pixels = if scale < 0.5 {
            pixels.thumbnail_exact(width, height)
        } else {
            pixels.resize_exact(width, height, FilterType::CatmullRom)
        };
    }
    pixels.apply_orientation(orientation);
    let image = match has_image {
        false => None,
        true if is_fit => Some(as_data(format, bytes)?),
        true => Some(encoded(&on_white(pixels.clone()))?),
    };
    let size = Size { width: pixels.width().into(), height: pixels.height().into() };
    Ok((ReadPage { text: PageText::default(), image, size }, orientation))
}

/// Black print on a clear ground would else be black on black.
fn on_white(pixels: DynamicImage) -> DynamicImage {
    if !pixels.color().has_alpha() {
        return pixels;
    }
    let mut paper = RgbaImage::from_pixel(pixels.width(), pixels.height(), Rgba([u8::MAX; 4]));
    imageops::overlay(&mut paper, &pixels.into_rgba8(), 0, 0);
    paper.into()
}

pub fn encoded(pixels: &DynamicImage) -> Result<Image, Fault> {
    let colours = pixels.to_rgb8();
    let is_grey = colours.pixels().all(|pixel| pixel[0].abs_diff(pixel[1]).max(pixel[1].abs_diff(pixel[2])) < 16);
    let pixels = if is_grey { pixels.to_luma8().into() } else { DynamicImage::from(colours) };
    let mut jpeg = Vec::new();
    for quality in QUALITIES {
        jpeg.clear();
        pixels.write_with_encoder(JpegEncoder::new_with_quality(&mut jpeg, quality)).map_err(damaged)?;
        if jpeg.len() <= IMAGE_BYTES {
            break;
        }
    }
    as_data(ImageFormat::Jpeg, &jpeg)
}

fn as_data(format: ImageFormat, bytes: &[u8]) -> Result<Image, Fault> {
    let url =
        format!("data:{};base64,{}", format.to_mime_type(), base64::engine::general_purpose::STANDARD.encode(bytes));
    Image::from_url(&url).ok_or_else(|| "its image is empty".to_owned())
}
