//! Compressed request bodies. The decoder stands only in the way of a request that names an encoding.

use axum::http::{HeaderMap, HeaderValue, header};

use crate::problem::{Code, ErrorKind, quoted};
use crate::wire::Reply;

#[derive(Clone)]
pub enum Encoding {
    Plain,
    Gzip,
    Unsupported(String),
}

impl Encoding {
    /// Leaves the header as tower-http knows it, which is only in lower case.
    pub fn take_from(headers: &mut HeaderMap) -> Self {
        if !headers.contains_key(header::CONTENT_ENCODING) {
            return Self::Plain;
        }
        let values = headers.get_all(header::CONTENT_ENCODING).iter();
        let written = values.map(|value| String::from_utf8_lossy(value.as_bytes())).collect::<Vec<_>>().join(", ");
        match written.trim().to_ascii_lowercase().as_str() {
            "" | "identity" => Self::Plain,
            "gzip" | "x-gzip" => {
                headers.insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
                Self::Gzip
            }
            _ => Self::Unsupported(written),
        }
    }

    pub fn check(&self) -> Result<(), Reply> {
        let Self::Unsupported(name) = self else { return Ok(()) };
        let msg = format!("The Content-Encoding {} is not supported. Send the body plain, or as gzip.", quoted(name));
        Err(Reply::rejection(ErrorKind::InvalidRequest, Code::UnsupportedEncoding, msg))
    }

    /// The refusal of a body that could not be read to its end.
    pub fn broken(&self) -> Reply {
        let msg = match self {
            Self::Gzip => "The body broke off, or is not gzip. Check Content-Length and Content-Encoding.",
            _ => "The body broke off. Check Content-Length.",
        };
        Reply::rejection(ErrorKind::InvalidRequest, Code::BodyIncomplete, msg)
    }
}
