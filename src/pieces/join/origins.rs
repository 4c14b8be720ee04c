//! Which pieces gave each part of a joined value, so that a fault in it is asked of those pieces alone.

use foldhash::HashMap;

use super::LongSource;
use crate::base::json::Json;
use crate::base::path::{Path, Trail};
use crate::base::work;
use crate::evidence::node::Node;

/// By the pointer in the joined value.
#[derive(Default)]
pub struct Origins(HashMap<String, Vec<Origin>>);

struct Origin {
    piece: usize,
    /// See [`Node::ordinal`].
    ordinal: u32,
}

impl Origins {
    pub(super) fn note(&mut self, trail: &Trail<'_>, readings: &[&Node<'_>]) {
        work::charge(30);
        let origins = readings.iter().map(|reading| Origin { piece: reading.witness, ordinal: reading.ordinal });
        self.0.insert(trail.pointer(), origins.collect());
    }

    /// The pieces that gave a place, each with that place in its own answer. None gave what all lack, or a group that
    /// several have a part of.
    pub fn of(&self, place: &Path, source: &LongSource<'_>) -> Vec<(usize, Path)> {
        for length in (1..=place.0.len()).rev() {
            let (known, rest) = place.0.split_at(length);
            let Some(origins) = self.0.get(&Path(known.to_vec()).pointer()) else { continue };
            let in_piece = |Origin { piece, ordinal }: &Origin| {
                let written_at = path_to(&source.pieces[*piece].answer.value, *ordinal as usize);
                (*piece, Path([&written_at.0, rest].concat()))
            };
            return origins.iter().map(in_piece).collect();
        }
        Vec::new()
    }
}

fn path_to<'v>(mut value: &'v Json<'v>, mut ordinal: usize) -> Path {
    let mut path = Path::from("output");
    while ordinal > 0 {
        ordinal -= 1;
        for (position, child) in value.children().enumerate() {
            let parts = child.count();
            if ordinal < parts {
                path = match value.as_object() {
                    Some(object) => path.name(&object.members()[position].0),
                    None => path.index(position),
                };
                value = child;
                break;
            }
            ordinal -= parts;
        }
    }
    path
}
