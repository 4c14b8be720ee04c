//! Measures the packed streams of a PDF before the library unpacks them. A few bytes can stand for gigabytes.

use std::io::{self, Cursor, Read};

use flate2::read::ZlibDecoder;
use hayro::hayro_syntax::object::dict::keys::{HEIGHT, WIDTH};
use hayro::hayro_syntax::object::{Name, Object};
use hayro::hayro_syntax::{Filter, Pdf};

use super::Fault;
use crate::base::limits::{MIB, read::PIXELS, read::STREAM_BYTES};

/// The most bytes that one packed byte can stand for, in Flate and in any filter.
const FLATE_RATIO: u64 = 1_032;
const WORST_RATIO: u64 = 4_096;
/// Of a pixel, with four colours of 16 bits.
const PIXEL_BYTES: u64 = 8;
/// Bytes from the start of a stream's dictionary to its data.
const DICTIONARY_BYTES: usize = 2_000;

pub fn too_large(limit: u64) -> Fault {
    format!("a part of it unpacks to more than the limit of {} MiB", limit / MIB as u64)
}

/// The streams that hold the file's own objects, which are unpacked when it is opened.
pub fn check_before_opening(file: &[u8]) -> Result<(), Fault> {
    for at in [&b"/ObjStm"[..], b"/XRef"].into_iter().flat_map(|kind| memchr::memmem::find_iter(file, kind)) {
        let rest = &file[at..];
        let Some(keyword) = memchr::memmem::find(&rest[..rest.len().min(DICTIONARY_BYTES)], b"stream") else {
            continue;
        };
        let dictionary = &file[at.saturating_sub(DICTIONARY_BYTES / 10)..at + keyword];
        let own = memchr::memmem::rfind(dictionary, b"obj").map_or(dictionary, |start| &dictionary[start..]);
        let filters = vec![Filter::FlateDecode; memchr::memmem::find_iter(own, b"/Fl").count()];
        check_size(rest[keyword + "stream".len()..].trim_ascii_start(), &filters, STREAM_BYTES)?;
    }
    Ok(())
}

pub fn check(pdf: &Pdf, draws_images: bool) -> Result<(), Fault> {
    for object in pdf.objects() {
        let Object::Stream(stream) = object else { continue };
        let side = |name| stream.dict().get::<u32>(name).map(u64::from);
        let limit = match side(WIDTH).zip(side(HEIGHT)) {
            Some(_)
                if !draws_images
                    && stream.dict().get::<Name<'_>>(b"Subtype").is_some_and(|kind| &*kind == b"Image") =>
            {
                continue;
            }
            Some((width, height)) => STREAM_BYTES.max(PIXEL_BYTES * (width * height).min(PIXELS)),
            None => STREAM_BYTES,
        };
        check_size(&stream.raw_data(), &stream.filters(), limit)?;
    }
    Ok(())
}

fn check_size(packed: &[u8], filters: &[Filter], limit: u64) -> Result<(), Fault> {
    let worst = |bytes: u64, filters: &[Filter]| {
        filters.iter().fold(bytes, |bytes, filter| match filter {
            Filter::FlateDecode => bytes.saturating_mul(FLATE_RATIO),
            Filter::LzwDecode | Filter::RunLengthDecode => bytes.saturating_mul(WORST_RATIO),
            _ => bytes,
        })
    };
    if worst(packed.len() as u64, filters) <= limit {
        return Ok(());
    }
    let (mut data, mut rest): (Box<dyn Read + '_>, _) = match filters {
        [Filter::Ascii85Decode, rest @ ..] => (Box::new(Cursor::new(from_ascii85(packed))), rest),
        _ => (Box::new(packed), filters),
    };
    while let [Filter::FlateDecode, later @ ..] = rest {
        (data, rest) = (Box::new(ZlibDecoder::new(data)), later);
    }
    let mut counted = data.take(limit + 1);
    // What it gave before a fault counts too.
    _ = io::copy(&mut counted, &mut io::sink());
    // The older filters cannot be measured here. One of them is usual, and a chain of them is not.
    let is_odd_chain = filters.len() > 1 && worst(1, rest) > WORST_RATIO;
    if counted.limit() == 0 || is_odd_chain { Err(too_large(limit)) } else { Ok(()) }
}

fn from_ascii85(text: &[u8]) -> Vec<u8> {
    let written = text.iter().take_while(|byte| **byte != b'~').filter(|byte| !byte.is_ascii_whitespace());
    let digits: Vec<_> =
        written.flat_map(|byte| if *byte == b'z' { &b"!!!!!"[..] } else { std::slice::from_ref(byte) }).collect();
    let word = |group: &[&u8]| {
        group.iter().fold(0_u32, |word, digit| word.wrapping_mul(85).wrapping_add(u32::from(digit.wrapping_sub(b'!'))))
    };
    digits.chunks_exact(5).flat_map(|group| word(group).to_be_bytes()).collect()
}
