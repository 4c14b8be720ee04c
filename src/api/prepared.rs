//! The request for a model, or one for each piece of a long source.

use std::sync::Arc;

use super::Schema;
use crate::base::limits;
use crate::base::problem::{Code, Problem, Problems, Refusal};
use crate::base::span::{Offsets, Span};
use crate::pieces::Piece;
use crate::request::{Adapted, Passage, Preparation, RequestWriter};
use crate::schema::load::Formats;

/// The success of `POST /prepare`.
#[derive(Clone, Debug)]
pub struct Prepared {
    request: Option<String>,
    pieces: Vec<PreparedPiece>,
    warnings: Problems,
    pub(crate) offsets: Offsets,
}

/// The request for one piece of a long source.
#[derive(Clone, Debug)]
pub struct PreparedPiece {
    span: Span,
    request: String,
}

impl Prepared {
    /// The body to send, as JSON text. The caller adds `model`. None with [`split`](Preparation::split).
    pub fn request(&self) -> Option<&str> {
        self.request.as_deref()
    }

    /// With [`split`](Preparation::split), the request for each piece of the source.
    pub fn pieces(&self) -> &[PreparedPiece] {
        &self.pieces
    }

    /// What the request cannot do for this schema or source.
    pub fn warnings(&self) -> &[Problem] {
        self.warnings.as_slice()
    }
}

impl PreparedPiece {
    /// Its place in the source.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The body to send, as JSON text. The caller adds `model`.
    pub fn request(&self) -> &str {
        &self.request
    }
}

impl Schema {
    pub(super) fn adapted_for(&self, asked: &Preparation<'_>) -> Result<Arc<Adapted>, Refusal> {
        self.products()?.adapted(Formats::Asserted, asked.extent(), asked.request_kind(), asked.using)
    }

    pub(crate) fn prepared(&self, asked: &Preparation<'_>) -> Result<Prepared, Refusal> {
        asked.check_show()?;
        let adapted = self.adapted_for(asked)?;
        let mut writer = RequestWriter::new(&adapted, asked)?;
        let source = asked.context.as_deref();
        let (mut request, mut pieces, mut bytes) = (None, Vec::new(), 0);
        for piece in Piece::asked_for(asked)? {
            let request = writer.write(
                source.map(|source| piece.passage(source)),
                &asked.images_for(&[piece.span.bytes()]),
                &[],
            )?;
            bytes += request.len();
            if bytes > limits::REQUESTS_BYTES {
                let msg = format!(
                    "The requests for all pieces are limited to {} MiB. Send a larger \"split\".",
                    limits::REQUESTS_BYTES / limits::MIB
                );
                return Err(Refusal::invalid_request("split", Code::JobTooLarge, msg));
            }
            pieces.push(PreparedPiece { span: piece.span, request });
        }
        if pieces.is_empty() {
            request = Some(writer.write(source.map(Passage::from), &asked.all_images(), &[])?);
        }
        Ok(Prepared { request, pieces, warnings: writer.warnings, offsets: asked.offsets })
    }
}
