//! Decides, for each part of the value that the model is writing, whether it can be shown yet, and in what shape.
//!
//! What is shown must be the beginning of the final value. But the verdict turns the model's text back from the
//! provider's form, and may coerce it. So a part that those steps could change is *withheld* until it is whole, or never
//! shown. Where not even that is safe the preview *stalls*: it keeps what it shows, and shows no more. The one way to take
//! something back is to *restart*, when a later value in the text replaces the one that is shown.
//!
//! Take a schema with an optional `note`, an enum `status` and a map `sizes`. For OpenAI:
//!
//! | the model writes | its treatment | shown |
//! |---|---|---|
//! | `{` | it grows | `{}` |
//! | `"note": null,` | withheld, and then left out, since it stands for an absent member | |
//! | `"status": "pa` | withheld, since it is an option | |
//! | `id",` | released | `{"status": "paid"}` |
//! | `"sizes": {"entries": [` | the object grows; the list is only entered | `{…, "sizes": {}}` |
//! | `{"key": "s", "value": "ten` | it grows under its key | `{…, "sizes": {"s": "ten"}}` |
//!
//! This file follows the parser's events. `treatment` decides on each value that starts, and `withheld` keeps and
//! releases those that must wait.

mod treatment;
mod withheld;

use super::guide::{Guide, Schemas};
use super::shown::Shown;
use crate::base::json::{Json, Object};
use crate::reply::check::{Coerce, Pick, Validation};
use crate::schema::plan::Shape;
use crate::syntax::parse::Event;
use crate::syntax::parse::tokens::Bracket;
use crate::syntax::recover::{self, Offer, Viewer};
use treatment::Treatment;
use withheld::Withheld;

/// Nothing more can be shown without the risk of having to take it back. The value so far stays as it is.
struct Stalled;

/// A container that the model has opened. Only `Object` and `Array` are shown: the others belong to the provider's form.
enum Frame<'p> {
    Object {
        shapes: Vec<&'p Shape<'p>>,
        /// Members that were null, where null may also stand for an absent member. The object's end settles them.
        unclear_nulls: Vec<String>,
    },
    Array {
        shapes: Vec<&'p Shape<'p>>,
        items: usize,
    },
    /// The object that /prepare put around a root that is no object.
    Wrapper,
    /// What may be a tool call written as text, before its name has come.
    MaybeCall,
    /// Such a call, after its name.
    Call,
    /// The list of a map's entries.
    Entries(&'p Shape<'p>),
    Entry {
        map: &'p Shape<'p>,
        key: Option<String>,
    },
}

pub struct Preview<'p> {
    pub shown: Shown,
    /// For an answer in text. None once a call's arguments are followed.
    schemas: Option<Schemas<'p>>,
    guide: Guide<'p>,
    coerce: Coerce,
    pick: Pick,
    /// The value that is shown stands in a fence or an answer tag.
    is_fenced: bool,
    /// The schema has accepted that value. It is asked once, however many values follow.
    is_valid: bool,
    is_stalled: bool,
    frames: Vec<Frame<'p>>,
    /// How many of the frames are shown.
    depth: usize,
    /// The name of the member whose value comes next.
    key: Option<String>,
    withheld: Option<Withheld<'p>>,
    /// The end of the open string, which may turn out to be the marks after it, as in `"x”, `.
    tail: String,
}

/// The value that a bracket starts. Without one it is a string.
fn empty(bracket: Option<Bracket>) -> Json<'static> {
    match bracket {
        Some(Bracket::Curly) => Json::Object(Object::default()),
        Some(_) => Json::Array(Vec::new()),
        None => "".into(),
    }
}

/// The value that an event starts, as far as it is known.
fn started(event: Event<'_>) -> Result<Json<'static>, Stalled> {
    match event {
        Event::Open(bracket) => Ok(empty(Some(bracket))),
        Event::StringStart => Ok(empty(None)),
        Event::Scalar(value) => Ok(value.clone().into_owned()),
        _ => Err(Stalled),
    }
}

impl Viewer for Preview<'_> {
    /// To accept an offer is to drop what is shown, and to follow the new value.
    fn accepts(&mut self, offer: Offer) -> bool {
        let is_accepted = self.may_be_answer(&empty(offer.bracket)) && self.yields_to(offer);
        if is_accepted {
            self.restart();
            self.is_fenced = offer.is_fenced;
        }
        is_accepted
    }

    fn see(&mut self, event: Event<'_>) {
        if !self.is_stalled {
            self.is_stalled = self.take(event).is_err();
        }
    }

    fn forget(&mut self) {
        self.restart();
    }
}

impl<'p> Preview<'p> {
    pub fn new(schemas: Schemas<'p>, options: &Validation<'_>) -> Self {
        Self {
            shown: Shown::default(),
            schemas: Some(schemas),
            guide: schemas.of_text().unwrap_or_default(),
            coerce: options.coerce,
            pick: options.pick,
            is_fenced: false,
            is_valid: false,
            is_stalled: false,
            frames: Vec::new(),
            depth: 0,
            key: None,
            withheld: None,
            tail: String::new(),
        }
    }

    pub fn restart(&mut self) {
        self.shown.restart();
        self.frames.clear();
        self.tail.clear();
        (self.is_valid, self.is_stalled, self.depth, self.key, self.withheld) = (false, false, 0, None, None);
        self.guide = self.schemas.and_then(Schemas::of_text).unwrap_or(self.guide);
    }

    pub fn turn_to_arguments(&mut self, guide: Guide<'p>) {
        (self.schemas, self.guide) = (None, guide);
        self.restart();
    }

    pub fn turn_to_text(&mut self, schemas: Schemas<'p>) {
        self.schemas = Some(schemas);
        self.restart();
    }

    fn may_be_call(&self, start: &Json<'_>) -> bool {
        start.as_object().is_some() && self.schemas.is_some_and(Schemas::has_tools)
    }

    fn is_wrapper(&self, start: &Json<'_>) -> bool {
        start.as_object().is_some() && self.guide.form.is_some_and(|form| form.wraps_root())
    }

    /// Whether a value of this JSON type could be the answer.
    fn may_be_answer(&self, start: &Json<'_>) -> bool {
        if self.may_be_call(start) || self.is_wrapper(start) {
            return true;
        }
        let takes_only_calls = self.schemas.is_some_and(|schemas| schemas.of_text().is_none());
        if takes_only_calls {
            return false;
        }
        let shapes = self.guide.root().shapes;
        let takes = |start: &Json<'_>| !self.guide.variants(&shapes, start).is_empty();
        if start.as_str().is_some() {
            // Prose opens with a quotation too, and a string may hold a whole document.
            return takes(start) && !takes(&Json::Object(Object::default())) && !takes(&Json::Array(Vec::new()));
        }
        shapes.is_empty() || takes(start)
    }

    /// Whether the verdict is likely to prefer a later value to what is shown. Of the ranks in `check::choose` it knows
    /// fences and `pick`, but not whether the later value will be valid, nor whether the shown one could be coerced.
    fn yields_to(&mut self, offer: Offer) -> bool {
        let Some(shown) = &self.shown.value else { return true };
        let is_outranked = if offer.is_fenced == self.is_fenced { self.pick == Pick::Last } else { offer.is_fenced };
        if is_outranked {
            return true;
        }
        self.is_valid = self.is_valid || self.guide.accepts(&shown.to_json());
        !self.is_valid
    }

    fn take(&mut self, event: Event<'_>) -> Result<(), Stalled> {
        match event {
            Event::Key(name) => self.key = Some(name.to_owned()),
            _ if self.withheld.is_some() => self.add_to_withheld(event)?,
            Event::Text(more) => self.grow_string(more),
            Event::StringEnd => self.shown.append(self.depth, &std::mem::take(&mut self.tail)),
            Event::Close => self.close()?,
            _ => {
                let start = started(event)?;
                let treatment = self.treatment(&start)?;
                match (treatment, event) {
                    (Treatment::Withhold(purpose), Event::Scalar(_)) => self.release(purpose, start)?,
                    (treatment, _) => self.begin(treatment, start)?,
                }
            }
        }
        Ok(())
    }

    fn grow_string(&mut self, more: &str) {
        let may_be_mark = |c: char| c.is_whitespace() || recover::is_quote(c) || "{}[],:;".contains(c);
        let settled = more.trim_end_matches(may_be_mark);
        if !settled.is_empty() {
            self.shown.append(self.depth, &self.tail);
            self.shown.append(self.depth, settled);
            self.tail.clear();
        }
        self.tail.push_str(&more[settled.len()..]);
    }

    fn begin(&mut self, treatment: Treatment<'p>, start: Json<'static>) -> Result<(), Stalled> {
        match treatment {
            Treatment::Enter(frame) => self.frames.push(frame),
            Treatment::Withhold(purpose) => self.withheld = Some(Withheld::new(purpose, start)),
            Treatment::Grow(place, shapes) => {
                let frame = match start {
                    Json::Object(_) => Some(Frame::Object { shapes, unclear_nulls: Vec::new() }),
                    Json::Array(_) => Some(Frame::Array { shapes, items: 0 }),
                    _ => None,
                };
                self.show(place.key, start)?;
                self.depth += usize::from(frame.is_some());
                self.frames.extend(frame);
            }
        }
        Ok(())
    }

    /// A repeated key stalls, since its last value will count.
    fn show(&mut self, key: Option<String>, value: Json<'static>) -> Result<(), Stalled> {
        self.shown.add(self.depth, key, value).ok_or(Stalled)
    }

    fn close(&mut self) -> Result<(), Stalled> {
        match self.frames.pop().ok_or(Stalled)? {
            Frame::Object { unclear_nulls, .. } => {
                for name in unclear_nulls {
                    self.show(Some(name), Json::Null)?;
                }
                self.depth -= 1;
            }
            Frame::Array { .. } => self.depth -= 1,
            _ => {}
        }
        Ok(())
    }
}
