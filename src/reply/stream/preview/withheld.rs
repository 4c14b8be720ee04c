//! A value that is collected out of sight until it is whole, and then put to its use.

use super::{Frame, Preview, Stalled, empty, started};
use crate::base::json::Json;
use crate::base::limits;
use crate::reply::stream::growing::Growing;
use crate::reply::stream::guide::Place;
use crate::syntax::parse::Event;
use crate::syntax::parse::tokens::Bracket;

pub enum WithheldFor<'p> {
    Showing(Place<'p>),
    /// It is never shown.
    Nothing,
    /// It is the key of a map's entry.
    EntryKey,
    /// It is `"set_to_null": ["note"]`, which says that this null of its object is a value, and no absent member.
    TrueNulls,
    /// It may be a tool's name. It stands under this key.
    ToolName(String),
}

pub struct Withheld<'p> {
    purpose: WithheldFor<'p>,
    value: Growing,
    /// Its open containers, and one more for an open string.
    depth: usize,
}

impl<'p> Withheld<'p> {
    pub fn new(purpose: WithheldFor<'p>, start: Json<'static>) -> Self {
        Self { purpose, value: start.into(), depth: 1 }
    }
}

impl<'p> Preview<'p> {
    pub(super) fn add_to_withheld(&mut self, event: Event<'_>) -> Result<(), Stalled> {
        let withheld = self.withheld.as_mut().ok_or(Stalled)?;
        match event {
            Event::Text(more) => withheld.value.append(withheld.depth - 1, more),
            Event::StringEnd | Event::Close => withheld.depth -= 1,
            _ => {
                withheld.value.add(withheld.depth - 1, self.key.take().as_deref(), started(event)?).ok_or(Stalled)?;
                withheld.depth += usize::from(!matches!(event, Event::Scalar(_)));
            }
        }
        // A tag is a string or another scalar, directly in the withheld object.
        let may_have_read_tag = withheld.depth == 1 && matches!(event, Event::Scalar(_) | Event::StringEnd);
        match self.withheld.take_if(|withheld| withheld.depth == 0) {
            Some(whole) => self.release(whole.purpose, whole.value.to_json()),
            None if may_have_read_tag => self.release_if_tagged(),
            None => Ok(()),
        }
    }

    /// A union's value need not wait for its end once its tag has come. Its members so far are then shown, and it grows on.
    fn release_if_tagged(&mut self) -> Result<(), Stalled> {
        let Some(Withheld { purpose: WithheldFor::Showing(place), value: value @ Growing::Object(members), .. }) =
            &self.withheld
        else {
            return Ok(());
        };
        let is_scalar = |member: &Growing| matches!(member, Growing::String(_) | Growing::Whole(_));
        if members.len() > limits::STREAM_TAG_MEMBERS || !members.values().all(is_scalar) {
            return Ok(());
        }
        let members = value.to_json();
        let Some(variant) = self.guide.tagged(place, &members) else { return Ok(()) };
        let place = Place { key: place.key.clone(), shapes: vec![variant], ..*place };
        self.withheld = None;
        let object = empty(Some(Bracket::Curly));
        self.begin(self.treatment_at(place, &object)?, object)?;
        for (name, member) in members.members() {
            self.take(Event::Key(name))?;
            self.take(Event::Scalar(member))?;
        }
        Ok(())
    }

    pub(super) fn release(&mut self, purpose: WithheldFor<'p>, value: Json<'static>) -> Result<(), Stalled> {
        match (purpose, self.frames.last_mut()) {
            (WithheldFor::Showing(place), _) => self.show_whole(place, value)?,
            (WithheldFor::EntryKey, Some(Frame::Entry { key, .. })) => {
                *key = Some(value.as_str().ok_or(Stalled)?.to_owned())
            }
            (WithheldFor::TrueNulls, Some(Frame::Object { unclear_nulls, .. })) => {
                unclear_nulls.retain(|name| value.children().any(|listed| listed.as_str() == Some(name)));
            }
            (WithheldFor::ToolName(key), Some(frame)) => {
                let tool = self.schemas.zip(value.as_str()).and_then(|(schemas, name)| schemas.of_tool(name));
                if let Some(guide) = tool {
                    (*frame, self.guide) = (Frame::Call, guide);
                } else if self.guide.root().shapes.iter().any(|root| root.property(&key).is_some()) {
                    // It names no tool, and the only tool has an argument called `name`.
                    self.take_for_bare_arguments(key)?;
                    self.take(Event::Scalar(&value))?;
                } else {
                    return Err(Stalled);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Shows a whole value as the verdict will have it, or not at all.
    fn show_whole(&mut self, place: Place<'p>, mut value: Json<'static>) -> Result<(), Stalled> {
        if let (Some(form), Some(property), Json::Null) = (self.guide.form, place.property, &value) {
            if form.null_is_absence(property) {
                return Ok(());
            }
            if form.null_is_unclear(property)
                && let Some(Frame::Object { unclear_nulls, .. }) = self.frames.last_mut()
            {
                unclear_nulls.extend(place.key);
                return Ok(());
            }
        }
        if let Some(form) = self.guide.form
            && value.is_container()
            && !place.shapes.first().is_some_and(|shape| form.restore_part(shape, &mut value))
        {
            return Err(Stalled);
        }
        // The verdict reads Markdown's `in\_stock` as the option `in_stock`.
        let may_be_renamed = !place.shapes.is_empty() && value.as_str().is_some_and(|option| option.contains("\\_"));
        if may_be_renamed || self.guide.may_coerce_whole(self.coerce, &place, &value) {
            // A member can be left out. An item cannot, since the next would take its place.
            return if place.key.is_some() { Ok(()) } else { Err(Stalled) };
        }
        self.show(place.key, value)
    }
}
