//! Compressed request bodies. To decode one is work, which a network thread does only for a very small one.

use std::borrow::Cow;
use std::io::Read;

use axum::http::{HeaderMap, header};
use flate2::bufread::MultiGzDecoder;

use crate::base::limits;
use crate::base::problem::{Code, ErrorKind, quoted};
use crate::doors::wire::RouteReply;

pub enum Encoding {
    Plain,
    Gzip,
    Unsupported(String),
}

impl Encoding {
    pub fn of(headers: &HeaderMap) -> Self {
        if !headers.contains_key(header::CONTENT_ENCODING) {
            return Self::Plain;
        }
        let values = headers.get_all(header::CONTENT_ENCODING).iter();
        let written = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect::<Vec<_>>().join(", ");
        match written.trim().to_ascii_lowercase().as_str() {
            "" | "identity" => Self::Plain,
            "gzip" | "x-gzip" => Self::Gzip,
            _ => Self::Unsupported(written),
        }
    }

    pub fn check(&self) -> Result<(), RouteReply> {
        let Self::Unsupported(name) = self else { return Ok(()) };
        let msg = format!("The Content-Encoding {} is not supported. Send the body plain, or as gzip.", quoted(name));
        Err(RouteReply::rejection(ErrorKind::InvalidRequest, Code::UnsupportedEncoding, msg))
    }

    /// The most bytes of a body as it is sent.
    pub fn most_bytes(&self, decoded: usize) -> usize {
        decoded + if matches!(self, Self::Gzip) { limits::GZIP_OVERHEAD_BYTES } else { 0 }
    }

    /// None if it is too much work for a network thread, or is broken.
    pub fn decode_inline<'b>(&self, body: &'b [u8]) -> Option<Cow<'b, [u8]>> {
        let is_quick = !matches!(self, Self::Gzip) || body.len() <= limits::INLINE_GZIP_BYTES;
        is_quick.then(|| self.decode(body, limits::INLINE_BODY_BYTES).ok())?
    }

    /// As far as the body says, which gzip does in its last four bytes.
    pub fn decoded_length(&self, body: &[u8]) -> usize {
        let stated =
            body.last_chunk().filter(|_| matches!(self, Self::Gzip)).map_or(0, |length| u32::from_le_bytes(*length));
        body.len().max(stated as usize)
    }

    /// Stops one byte past `most`, so that the engine can tell that there were more.
    pub fn decode<'b>(&self, body: &'b [u8], most: usize) -> Result<Cow<'b, [u8]>, RouteReply> {
        let Self::Gzip = self else { return Ok(body.into()) };
        let mut decoded = Vec::new();
        MultiGzDecoder::new(body).take(most as u64 + 1).read_to_end(&mut decoded).map_err(|_| {
            let msg = "The body broke off, or is not gzip. Check Content-Length and Content-Encoding.";
            RouteReply::rejection(ErrorKind::InvalidRequest, Code::BodyIncomplete, msg)
        })?;
        Ok(decoded.into())
    }
}
