//! Decides, for each part of the value that the model is writing, whether it can be shown yet, and in what shape.
//!
//! Take a schema with an optional `note`, an enum `status` and a map `sizes`. For OpenAI:
//!
//! | the model writes | its fate | shown |
//! |---|---|---|
//! | `{` | shown | `{}` |
//! | `"note": null,` | dropped, since it stands for an absent member | |
//! | `"status": "pa` | held, since it is an option | |
//! | `id",` | shown whole | `{"status": "paid"}` |
//! | `"sizes": {"entries": [` | the object is shown; the list is only entered | `{…, "sizes": {}}` |
//! | `{"key": "s", "value": "ten` | shown under its key | `{…, "sizes": {"s": "ten"}}` |

use super::growing::Growing;
use super::guide::{Guide, Place, Schemas};
use super::shown::Shown;
use crate::base::json::{Json, Object};
use crate::base::limits;
use crate::reply::check::{ARGUMENT_KEYS, Coerce, NAME_KEYS, OTHER_KEYS, Pick, Validation};
use crate::request::{ENTRY_KEY, ENTRY_VALUE, WRAPPED_ROOT};
use crate::schema::plan::{Kind, Shape};
use crate::syntax::parse::Event;
use crate::syntax::parse::tokens::Bracket;
use crate::syntax::recover::{self, Offer, Viewer};

/// A container that the model has opened.
enum Frame<'p> {
    /// `unclear_nulls` may each be a value or stand for an absent member.
    Object {
        shapes: Vec<&'p Shape<'p>>,
        unclear_nulls: Vec<String>,
    },
    Array {
        shapes: Vec<&'p Shape<'p>>,
        items: usize,
    },
    /// The object around a root that is none.
    Wrapper,
    /// What may be a tool call in text, before its name.
    MaybeCall,
    Call,
    /// The list of a map's entries.
    Entries(&'p Shape<'p>),
    Entry {
        map: &'p Shape<'p>,
        key: Option<String>,
    },
}

/// What becomes of a value that starts.
enum Treatment<'p> {
    /// It is shown as it grows. These are the shapes that it may have.
    Grow(Place<'p>, Vec<&'p Shape<'p>>),
    /// It only holds other values, and is not in the caller's shape.
    Enter(Frame<'p>),
    Hold(Release<'p>),
    /// The value so far can grow no further.
    Stop,
}

/// What a held value is for, once it is whole.
enum Release<'p> {
    Show(Place<'p>),
    Drop,
    EntryKey,
    /// The list of the nulls that are values.
    TrueNulls,
    /// Under this key.
    ToolName(String),
}

struct Withheld<'p> {
    purpose: Release<'p>,
    value: Growing,
    /// Its open containers, and one more for an open string.
    depth: usize,
}

pub struct Preview<'p> {
    pub shown: Shown,
    /// For an answer in text. None once a call's arguments are followed.
    schemas: Option<Schemas<'p>>,
    guide: Guide<'p>,
    coerce: Coerce,
    pick: Pick,
    /// Of the value that is shown.
    is_fenced: bool,
    is_stopped: bool,
    frames: Vec<Frame<'p>>,
    /// The open containers that are shown.
    depth: usize,
    key: Option<String>,
    held: Option<Withheld<'p>>,
    /// The end of the open string, which may turn out to be the marks after it, as in `"x”, `.
    tail: String,
}

fn empty(bracket: Option<Bracket>) -> Json<'static> {
    match bracket {
        Some(Bracket::Curly) => Json::Object(Object::default()),
        Some(_) => Json::Array(Vec::new()),
        None => "".into(),
    }
}

/// The value that an event starts, as far as it is known.
fn started(event: Event<'_>) -> Option<Json<'static>> {
    match event {
        Event::Open(bracket) => Some(empty(Some(bracket))),
        Event::StringStart => Some(empty(None)),
        Event::Scalar(value) => Some(value.clone().into_owned()),
        _ => None,
    }
}

impl Viewer for Preview<'_> {
    fn accepts(&mut self, offer: Offer) -> bool {
        let is_accepted = self.may_be_answer(&empty(offer.bracket)) && self.yields_to(offer);
        if is_accepted {
            self.restart();
            self.is_fenced = offer.is_fenced;
        }
        is_accepted
    }

    fn see(&mut self, event: Event<'_>) {
        if !self.is_stopped {
            self.is_stopped = self.take(event).is_none();
        }
    }

    fn forget(&mut self) {
        self.restart();
    }
}

/// A step that gives None stops the value from growing.
impl<'p> Preview<'p> {
    pub fn new(schemas: Schemas<'p>, options: &Validation<'_>) -> Self {
        Self {
            shown: Shown::default(),
            schemas: Some(schemas),
            guide: schemas.of_text().unwrap_or_default(),
            coerce: options.coerce,
            pick: options.pick,
            is_fenced: false,
            is_stopped: false,
            frames: Vec::new(),
            depth: 0,
            key: None,
            held: None,
            tail: String::new(),
        }
    }

    pub fn restart(&mut self) {
        self.shown.restart();
        self.frames.clear();
        self.tail.clear();
        (self.is_stopped, self.depth, self.key, self.held) = (false, 0, None, None);
        self.guide = self.schemas.and_then(Schemas::of_text).unwrap_or(self.guide);
    }

    pub fn turn_to_arguments(&mut self, guide: Guide<'p>) {
        (self.schemas, self.guide) = (None, guide);
        self.restart();
    }

    fn may_be_call(&self, start: &Json<'_>) -> bool {
        start.as_object().is_some() && self.schemas.is_some_and(Schemas::has_tools)
    }

    fn is_wrapper(&self, start: &Json<'_>) -> bool {
        start.as_object().is_some() && self.guide.form.is_some_and(|form| form.wraps_root())
    }

    fn may_be_answer(&self, start: &Json<'_>) -> bool {
        if self.may_be_call(start) || self.is_wrapper(start) {
            return true;
        }
        let shapes = self.guide.root().shapes;
        let takes = |start: &Json<'_>| !self.guide.variants(&shapes, start).is_empty();
        match start {
            _ if self.schemas.is_some_and(|schemas| schemas.of_text().is_none()) => false,
            // Prose opens with a quotation too, and a string may hold a whole document.
            Json::String(_) => {
                takes(start) && !takes(&Json::Object(Object::default())) && !takes(&Json::Array(Vec::new()))
            }
            _ => shapes.is_empty() || takes(start),
        }
    }

    /// Whether what is shown has a lesser claim to be the answer than a later value.
    fn yields_to(&self, offer: Offer) -> bool {
        let Some(shown) = &self.shown.value else { return true };
        let is_outranked = if offer.is_fenced == self.is_fenced { self.pick == Pick::Last } else { offer.is_fenced };
        is_outranked || !self.guide.accepts(&shown.to_json())
    }

    fn take(&mut self, event: Event<'_>) -> Option<()> {
        match event {
            Event::Key(name) => self.key = Some(name.to_owned()),
            _ if self.held.is_some() => return self.hold(event),
            Event::Text(more) => self.grow_string(more),
            Event::StringEnd => self.shown.append(self.depth, &std::mem::take(&mut self.tail)),
            Event::Close => return self.close(),
            _ => return self.start(event),
        }
        Some(())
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

    fn start(&mut self, event: Event<'_>) -> Option<()> {
        let start = started(event)?;
        let fate = self.fate(&start)?;
        self.meet(fate, start, !matches!(event, Event::Scalar(_)))
    }

    /// `is_open`: more of the value will follow.
    fn meet(&mut self, fate: Treatment<'p>, start: Json<'static>, is_open: bool) -> Option<()> {
        match fate {
            Treatment::Stop => return None,
            Treatment::Enter(frame) => self.frames.push(frame),
            Treatment::Hold(purpose) if is_open => {
                self.held = Some(Withheld { purpose, value: start.into(), depth: 1 })
            }
            Treatment::Hold(purpose) => return self.release(purpose, start),
            Treatment::Grow(place, shapes) => {
                let frame = match start {
                    Json::Object(_) => Some(Frame::Object { shapes, unclear_nulls: Vec::new() }),
                    Json::Array(_) => Some(Frame::Array { shapes, items: 0 }),
                    _ => None,
                };
                self.shown.add(self.depth, place.key, start)?;
                self.depth += usize::from(frame.is_some());
                self.frames.extend(frame);
            }
        }
        Some(())
    }

    fn close(&mut self) -> Option<()> {
        match self.frames.pop()? {
            Frame::Object { unclear_nulls, .. } => {
                unclear_nulls.into_iter().try_for_each(|name| self.shown.add(self.depth, Some(name), Json::Null))?;
                self.depth -= 1;
            }
            Frame::Array { .. } => self.depth -= 1,
            _ => {}
        }
        Some(())
    }
}

/// The fate of a value that starts.
impl<'p> Preview<'p> {
    fn fate(&mut self, start: &Json<'_>) -> Option<Treatment<'p>> {
        let (guide, key) = (self.guide, self.key.take());
        let is_object = start.as_object().is_some();
        let Some(frame) = self.frames.last_mut() else {
            return Some(if self.may_be_call(start) {
                Treatment::Enter(Frame::MaybeCall)
            } else {
                self.fate_of_root(start)
            });
        };
        let place = match (frame, key) {
            (Frame::Array { shapes, items }, _) => guide.item(shapes, std::mem::replace(items, *items + 1)),
            (Frame::Object { shapes, .. }, Some(key)) => match (guide.form, &shapes[..]) {
                (Some(form), [object]) if form.nulls_name(object).as_ref() == Some(&key) => {
                    return Some(Treatment::Hold(Release::TrueNulls));
                }
                (Some(form), [map]) if start.as_array().is_some() && form.entries_name(map).as_ref() == Some(&key) => {
                    return Some(Treatment::Enter(Frame::Entries(map)));
                }
                _ => guide.member(shapes, key),
            },
            (Frame::Wrapper, Some(key)) if key == WRAPPED_ROOT => guide.root(),
            (Frame::Entries(map), _) if is_object => return Some(Treatment::Enter(Frame::Entry { map, key: None })),
            (Frame::Entry { .. }, Some(key)) if key == ENTRY_KEY => return Some(Treatment::Hold(Release::EntryKey)),
            (Frame::Entry { map, key: name }, Some(key)) if key == ENTRY_VALUE => guide.member(&[map], name.take()?),
            (Frame::MaybeCall, Some(key)) => return self.fate_before_name(key, start),
            (Frame::Call, Some(key)) if is_object && ARGUMENT_KEYS.contains(&key.as_str()) => {
                return Some(self.fate_of_root(start));
            }
            (Frame::Call, _) => return Some(Treatment::Hold(Release::Drop)),
            _ => return None,
        };
        Some(self.fate_at(place, start))
    }

    fn fate_of_root(&self, start: &Json<'_>) -> Treatment<'p> {
        if self.is_wrapper(start) { Treatment::Enter(Frame::Wrapper) } else { self.fate_at(self.guide.root(), start) }
    }

    fn fate_before_name(&mut self, key: String, start: &Json<'_>) -> Option<Treatment<'p>> {
        let is_declared = self.guide.root().shapes.iter().any(|root| root.property(&key).is_some());
        if NAME_KEYS.contains(&key.as_str()) && start.as_str().is_some() {
            return Some(Treatment::Hold(Release::ToolName(key)));
        }
        if OTHER_KEYS.contains(&key.as_str()) && !is_declared {
            return Some(Treatment::Hold(Release::Drop));
        }
        // An undeclared member may be the arguments of a call whose name comes later.
        is_declared.then_some(())?;
        self.take_for_bare_arguments(key)?;
        self.fate(start)
    }

    /// The open object is no call, and `key` is that of its first member.
    fn take_for_bare_arguments(&mut self, key: String) -> Option<()> {
        self.schemas?.of_text()?;
        self.frames.pop();
        let object = empty(Some(Bracket::Curly));
        let fate = Some(self.fate_of_root(&object)).filter(|fate| !matches!(fate, Treatment::Hold(_)))?;
        self.meet(fate, object, true)?;
        self.key = Some(key);
        Some(())
    }

    fn fate_at(&self, place: Place<'p>, start: &Json<'_>) -> Treatment<'p> {
        let guide = self.guide;
        let has_markdown_escape = place.is_undeclared && place.key.as_ref().is_some_and(|key| key.contains("\\_"));
        if !start.is_container() && start.as_str().is_none() && !has_markdown_escape {
            return Treatment::Hold(Release::Show(place));
        }
        if has_markdown_escape || guide.may_coerce_start(self.coerce, &place, start, self.depth) {
            // An item cannot be left out, since the next would take its place.
            return if place.key.is_some() { Treatment::Hold(Release::Drop) } else { Treatment::Stop };
        }
        let shapes = guide.variants(&place.shapes, start);
        let must_be_whole = match start {
            Json::String(_) => shapes.iter().any(|shape| matches!(shape.kind, Kind::Values(_))),
            _ => {
                guide.form.is_some()
                    && (shapes.len() > 1
                        || start.as_object().is_some() && shapes.iter().any(|shape| guide.is_rewritten(shape)))
            }
        };
        if must_be_whole { Treatment::Hold(Release::Show(place)) } else { Treatment::Grow(place, shapes) }
    }
}

/// Values that are held back.
impl<'p> Preview<'p> {
    fn hold(&mut self, event: Event<'_>) -> Option<()> {
        let held = self.held.as_mut()?;
        match event {
            Event::Text(more) => held.value.append(held.depth - 1, more),
            Event::StringEnd | Event::Close => held.depth -= 1,
            _ => {
                held.value.add(held.depth - 1, self.key.take().as_deref(), started(event)?)?;
                held.depth += usize::from(!matches!(event, Event::Scalar(_)));
            }
        }
        match (held.depth, event) {
            (0, _) => self.held.take().and_then(|held| self.release(held.purpose, held.value.to_json())),
            (1, Event::Scalar(_) | Event::StringEnd) => self.release_if_tagged(),
            _ => Some(()),
        }
    }

    /// A union's value need not wait for its end once its tag has come.
    fn release_if_tagged(&mut self) -> Option<()> {
        let Some(Withheld { purpose: Release::Show(place), value: value @ Growing::Object(members), .. }) = &self.held
        else {
            return Some(());
        };
        let is_scalar = |member: &Growing| matches!(member, Growing::String(_) | Growing::Whole(_));
        if members.len() > limits::STREAM_TAG_MEMBERS || !members.values().all(is_scalar) {
            return Some(());
        }
        let members = value.to_json();
        let Some(variant) = self.guide.tagged(place, &members) else { return Some(()) };
        let place = Place { key: place.key.clone(), shapes: vec![variant], ..*place };
        self.held = None;
        let object = empty(Some(Bracket::Curly));
        self.meet(self.fate_at(place, &object), object, true)?;
        members.members().try_for_each(|(name, member)| self.replay(name, member))
    }

    fn replay(&mut self, name: &str, scalar: &Json<'_>) -> Option<()> {
        self.take(Event::Key(name))?;
        self.take(Event::Scalar(scalar))
    }

    fn release(&mut self, purpose: Release<'p>, value: Json<'static>) -> Option<()> {
        match (purpose, self.frames.last_mut()) {
            (Release::Show(place), _) => return self.show_whole(place, value),
            (Release::EntryKey, Some(Frame::Entry { key, .. })) => *key = Some(value.as_str()?.to_owned()),
            (Release::TrueNulls, Some(Frame::Object { unclear_nulls, .. })) => {
                unclear_nulls.retain(|name| value.children().any(|listed| listed.as_str() == Some(name)));
            }
            (Release::ToolName(key), Some(frame)) => match self.schemas?.of_tool(value.as_str()?) {
                Some(guide) => (*frame, self.guide) = (Frame::Call, guide),
                None => {
                    self.guide.root().shapes.first()?.property(&key)?;
                    self.take_for_bare_arguments(key)?;
                    return self.take(Event::Scalar(&value));
                }
            },
            _ => {}
        }
        Some(())
    }

    fn show_whole(&mut self, place: Place<'p>, mut value: Json<'static>) -> Option<()> {
        match (self.guide.form, place.property, self.frames.last_mut()) {
            (Some(form), Some(property), _) if value.is_null() && form.null_is_absence(property) => return Some(()),
            (Some(form), Some(property), Some(Frame::Object { unclear_nulls, .. }))
                if value.is_null() && form.null_is_unclear(property) =>
            {
                unclear_nulls.extend(place.key);
                return Some(());
            }
            (Some(form), ..) if value.is_container() => {
                form.restore_part(place.shapes.first()?, &mut value).then_some(())?
            }
            _ => {}
        }
        let has_markdown_escape =
            !place.shapes.is_empty() && value.as_str().is_some_and(|option| option.contains("\\_"));
        if has_markdown_escape || self.guide.may_coerce_whole(self.coerce, &place, &value) {
            return place.key.map(drop);
        }
        self.shown.add(self.depth, place.key, value)
    }
}
