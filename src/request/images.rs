//! The pages of a document that a model is shown as images, and each target's form for one.

use std::ops::Range;

use strum::{EnumString, VariantNames};

use super::{Preparation, Target};
use crate::base::document::{Image, Page};
use crate::base::json::Json;
use crate::base::limits::{self, ImageLimits};
use crate::base::problem::{Code, Refusal};
use crate::base::work;

/// What a model sees of a document. By default that is its text, and the image of each page that has no words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Show {
    /// Its text alone.
    Text,
    /// The images of its pages alone.
    Images,
    /// Both of them.
    Both,
}

/// The number of a page, from 1, and its image.
pub type PageImage<'p> = (usize, &'p Image);

impl Preparation<'_> {
    fn all_pages(&self) -> &[Page] {
        self.pages.as_deref().map_or(&[], |pages| &pages.0)
    }

    pub(crate) fn shows_image_of(&self, page: &Page) -> bool {
        page.image.is_some() && self.show.map_or(page.needs_image(), |show| show != Show::Text)
    }

    pub(crate) fn all_images(&self) -> Vec<PageImage<'_>> {
        self.images_for(std::slice::from_ref(&(0..usize::MAX)))
    }

    /// Of the pages that some stretches of the text are on. These are in order.
    pub(crate) fn images_for(&self, stretches: &[Range<usize>]) -> Vec<PageImage<'_>> {
        let (pages, mut shown) = (self.all_pages(), Vec::<PageImage<'_>>::new());
        for stretch in stretches {
            let first = pages.partition_point(|page| page.bytes.end <= stretch.start);
            for (index, page) in
                pages.iter().enumerate().skip(first).take_while(|(_, page)| page.bytes.start < stretch.end)
            {
                work::charge(2);
                let is_new = shown.last().is_none_or(|(last, _)| *last <= index);
                shown.extend(
                    page.image.as_ref().filter(|_| is_new && self.shows_image_of(page)).map(|image| (index + 1, image)),
                );
            }
        }
        shown
    }

    /// Refuses a choice that would leave the model with nothing to read.
    pub(crate) fn check_show(&self) -> Result<(), Refusal> {
        let pages = self.all_pages();
        let has_images = pages.iter().any(|page| self.shows_image_of(page));
        let unseen = pages.iter().position(|page| page.image.is_none() && !page.words.is_empty());
        let has_text = self.context.as_deref().is_some_and(|text| !text.trim().is_empty());
        let msg = match (self.show, unseen) {
            (Some(Show::Images | Show::Both), _) if !has_images => {
                "The source has no images to show. Pass a PDF or a scan, and read it with its images.".to_owned()
            }
            (Some(Show::Images), Some(index)) => {
                format!("Page {} has no image, so the model would not see it. Send \"show\": \"both\".", index + 1)
            }
            _ if pages.is_empty() || has_text || has_images => return Ok(()),
            (Some(Show::Text), _) => "This document has no words, so the model would have nothing to read. \
                Show its images, or add the words from OCR."
                .to_owned(),
            _ => "This document has neither words nor images, so the model would have nothing to read. \
                Read it with its images, or with OCR."
                .to_owned(),
        };
        Err(Refusal::invalid_request(if self.show.is_some() { "show" } else { "context" }, Code::NothingToShow, msg))
    }
}

fn limits_of(target: Target) -> ImageLimits {
    match target {
        Target::OpenAi | Target::OpenAiResponses => limits::OPENAI_IMAGES,
        Target::Anthropic => limits::ANTHROPIC_IMAGES,
        Target::Bedrock => limits::BEDROCK_IMAGES,
        Target::Gemini => limits::GEMINI_IMAGES,
        Target::SystemOne => ImageLimits { count: 0, each_bytes: 0, all_bytes: 0 },
        // Whoever runs the server sets its limits.
        _ => ImageLimits { count: usize::MAX, each_bytes: usize::MAX, all_bytes: usize::MAX },
    }
}

/// Refuses what the provider would.
pub fn check_limits(images: &[PageImage<'_>], target: Target) -> Result<(), Refusal> {
    let (limits, name) = (limits_of(target), <&str>::from(target));
    let bytes: usize = images.iter().map(|(_, image)| image.base64().len()).sum();
    work::charge(bytes as u64 / 16);
    let msg = if let Some((page, _)) = images.iter().find(|(_, image)| image.base64().len() > limits.each_bytes) {
        match limits.count {
            0 => format!(
                "The target {name} takes no images, and page {page} would be shown as one. \
                    Add its words from OCR, or send \"show\": \"text\"."
            ),
            _ => format!(
                "The image of page {page} is larger than the {} MB that {name} takes. `fillplan read` makes smaller ones.",
                limits.each_bytes / 1_000_000
            ),
        }
    } else if images.len() > limits.count || bytes > limits.all_bytes {
        format!(
            "{} images of {} MB are more than {name} takes in one request. Send \"split\", such as 8000.",
            images.len(),
            bytes / 1_000_000
        )
    } else {
        return Ok(());
    };
    Err(Refusal::invalid_request("context", Code::TooManyImages, msg))
}

/// A part of a turn. For Ollama it is an item of the turn's `images`.
pub fn part(image: &Image, target: Target) -> Json<'_> {
    let (url, media_type, data) = (image.url().into(), image.media_type(), image.base64().into());
    match target {
        Target::OpenAiResponses => {
            Json::object([("type", "input_image".into()), ("image_url", url), ("detail", "auto".into())])
        }
        Target::Anthropic => {
            let source = Json::object([("type", "base64".into()), ("media_type", media_type.into()), ("data", data)]);
            Json::object([("type", "image".into()), ("source", source)])
        }
        Target::Bedrock => {
            let format = media_type.trim_start_matches("image/").into();
            Json::object([("image", Json::object([("format", format), ("source", Json::object([("bytes", data)]))]))])
        }
        Target::Gemini => {
            Json::object([("inlineData", Json::object([("mimeType", media_type.into()), ("data", data)]))])
        }
        Target::Ollama => data,
        _ => Json::object([("type", "image_url".into()), ("image_url", Json::object([("url", url)]))]),
    }
}
