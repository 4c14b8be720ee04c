//! Lessons as JSON. Callers store them, so every format that was ever written must open.
//!
//! Each table is Base64 of fixed records in little-endian order: a key of 4 bytes, and then its numbers.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashMap;
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};

use crate::api::Error;
use crate::base::lessons::{Lessons, Record, Seen, ShortKey, Taught, WEIGHT_UNIT};
use crate::base::problem::{Code, Refusal, cause_of};
use crate::base::{limits, work};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Written {
    format: u64,
    accuracy: f64,
    threshold: f64,
    voters: usize,
    has_source: bool,
    reasons: Vec<String>,
    schema: String,
    /// Each an i16, in units of [`WEIGHT_UNIT`].
    weights: String,
    /// Each a u8 for right and one for wrong.
    seen: String,
    /// Each a u32 for the labels and one for the mistakes.
    records: String,
}

#[derive(Clone)]
struct ByMemory;

impl Weighter<String, Lessons> for ByMemory {
    fn weight(&self, text: &String, lessons: &Lessons) -> u64 {
        (limits::KIB + text.len() + lessons.0.memory()) as u64
    }
}

/// By their text, since every request of a run sends the same.
static KNOWN: LazyLock<Cache<String, Lessons, ByMemory, foldhash::quality::RandomState>> = LazyLock::new(|| {
    let options = quick_cache::OptionsBuilder::new()
        .shards(1)
        .weight_capacity(limits::lessons::CACHE_BYTES)
        .estimated_items_capacity(64)
        .build();
    Cache::with_options(
        options.expect("all required options are set"),
        ByMemory,
        Default::default(),
        Default::default(),
    )
});

fn table<T, const N: usize>(entries: impl Iterator<Item = (ShortKey, T)>, bytes_of: impl Fn(T) -> [u8; N]) -> String {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_unstable_by_key(|(key, _)| *key);
    STANDARD.encode(
        entries
            .into_iter()
            .flat_map(|(key, entry)| key.to_le_bytes().into_iter().chain(bytes_of(entry)))
            .collect::<Vec<_>>(),
    )
}

fn entries<T, const N: usize>(table: &str, entry_of: impl Fn([u8; N]) -> T) -> Option<HashMap<ShortKey, T>> {
    let bytes = STANDARD.decode(table).ok()?;
    let entry = |record: &[u8]| {
        let (key, numbers) = record.split_first_chunk()?;
        Some((ShortKey::from_le_bytes(*key), entry_of(numbers.try_into().ok()?)))
    };
    bytes.chunks(size_of::<ShortKey>() + N).map(entry).collect()
}

fn invalid(cause: impl std::fmt::Display) -> Refusal {
    let msg = format!("\"lessons\" must be what /learn gave as its member \"lessons\", unchanged. {cause}.");
    Refusal::invalid_request("lessons", Code::InvalidLessons, msg)
}

impl Lessons {
    /// From what [`to_json`](Self::to_json) gave, in this release or an earlier one.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        Ok(work::unmetered(|| Self::parse(json.trim_start_matches('\u{feff}')))?)
    }

    /// The `lessons` of a request.
    pub fn to_json(&self) -> String {
        let Taught { accuracy, threshold, voters, has_source, reasons, schema, weights, seen, records } = &*self.0;
        let written = Written {
            format: FORMAT,
            accuracy: *accuracy,
            threshold: *threshold,
            voters: *voters,
            has_source: *has_source,
            reasons: reasons.clone(),
            schema: table(schema.iter().map(|key| (*key, ())), |()| []),
            weights: table(weights.iter().map(|(key, weight)| (*key, *weight)), |weight| {
                ((weight / WEIGHT_UNIT) as i16).to_le_bytes()
            }),
            seen: table(seen.iter().map(|(key, seen)| (*key, *seen)), |seen| [seen.right as u8, seen.wrong as u8]),
            records: table(records.iter().map(|(key, record)| (*key, *record)), |record| {
                (u64::from(record.labels) | u64::from(record.mistakes) << 32).to_le_bytes()
            }),
        };
        serde_json::to_string(&written).unwrap_or_default()
    }

    /// A request costs the same steps whether or not its lessons are known, so that its reply is the same too.
    pub(crate) fn known(json: &str) -> Result<Self, Refusal> {
        work::charge(json.len() as u64 / 64);
        KNOWN.get_or_insert_with(json, || Self::parse(json))
    }

    fn parse(json: &str) -> Result<Self, Refusal> {
        #[derive(Deserialize)]
        struct Head {
            format: Option<u64>,
            lessons: Option<serde::de::IgnoredAny>,
        }
        match serde_json::from_str(json) {
            Ok(Head { format: Some(FORMAT), .. }) => {}
            Ok(Head { format: Some(later @ FORMAT..), .. }) => {
                return Err(invalid(format!("These have format {later}, which needs a later release")));
            }
            Ok(Head { lessons: Some(_), .. }) => return Err(invalid("This is the whole reply")),
            _ => return Err(invalid("This has no \"format\"")),
        }
        let written: Written =
            serde_json::from_str(json).map_err(|error| invalid(format!("Here: {}", cause_of(&error))))?;
        written.taught().map(|taught| Self(Arc::new(taught))).ok_or_else(|| invalid("These are damaged"))
    }
}

impl Written {
    fn taught(self) -> Option<Taught> {
        let share = |share: f64| (0.0..=1.0).contains(&share).then_some(share);
        Some(Taught {
            accuracy: share(self.accuracy)?,
            threshold: share(self.threshold)?,
            voters: self.voters,
            has_source: self.has_source,
            reasons: self.reasons,
            schema: entries(&self.schema, |[]| ())?.into_keys().collect(),
            weights: entries(&self.weights, |bytes| f32::from(i16::from_le_bytes(bytes)) * WEIGHT_UNIT)?,
            seen: entries(&self.seen, |[right, wrong]| Seen { right: right.into(), wrong: wrong.into() })?,
            records: entries(&self.records, |bytes| {
                let both = u64::from_le_bytes(bytes);
                Record { labels: both as u32, mistakes: ((both >> 32) as u32).min(both as u32) }
            })?,
        })
    }
}
