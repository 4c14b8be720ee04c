//! What becomes of a value that starts. `start` is all that is known of it: an empty container or string, or a whole scalar.

use super::withheld::WithheldFor;
use super::{Frame, Preview, Stalled, empty};
use crate::base::json::Json;
use crate::reply::check::{ARGUMENT_KEYS, NAME_KEYS, OTHER_KEYS};
use crate::reply::stream::guide::Place;
use crate::request::{ENTRY_KEY, ENTRY_VALUE, WRAPPED_ROOT};
use crate::schema::plan::{Kind, Shape};
use crate::syntax::parse::tokens::Bracket;

pub enum Treatment<'p> {
    /// It is shown as it grows. These are the shapes that it may have.
    Grow(Place<'p>, Vec<&'p Shape<'p>>),
    /// It only holds other values, and is not in the caller's shape.
    Enter(Frame<'p>),
    Withhold(WithheldFor<'p>),
}

impl<'p> Preview<'p> {
    pub(super) fn treatment(&mut self, start: &Json<'_>) -> Result<Treatment<'p>, Stalled> {
        let (guide, key) = (self.guide, self.key.take());
        let is_object = start.as_object().is_some();
        let Some(frame) = self.frames.last_mut() else {
            return if self.may_be_call(start) {
                Ok(Treatment::Enter(Frame::MaybeCall))
            } else {
                self.treatment_of_root(start)
            };
        };
        let place = match (frame, key) {
            (Frame::Array { shapes, items }, _) => {
                *items += 1;
                guide.item(shapes, *items - 1)
            }
            (Frame::Object { shapes, .. }, Some(key)) => {
                // Two members are the form's own: the list of true nulls, and that of a map's entries.
                if let (Some(form), [object]) = (guide.form, &shapes[..]) {
                    if form.nulls_name(object).as_ref() == Some(&key) {
                        return Ok(Treatment::Withhold(WithheldFor::TrueNulls));
                    }
                    if start.as_array().is_some() && form.entries_name(object).as_ref() == Some(&key) {
                        return Ok(Treatment::Enter(Frame::Entries(object)));
                    }
                }
                guide.member(shapes, key)
            }
            (Frame::Wrapper, Some(key)) if key == WRAPPED_ROOT => guide.root(),
            (Frame::Entries(map), _) if is_object => return Ok(Treatment::Enter(Frame::Entry { map, key: None })),
            (Frame::Entry { .. }, Some(key)) if key == ENTRY_KEY => {
                return Ok(Treatment::Withhold(WithheldFor::EntryKey));
            }
            (Frame::Entry { map, key: name }, Some(key)) if key == ENTRY_VALUE => {
                guide.member(&[map], name.take().ok_or(Stalled)?)
            }
            (Frame::MaybeCall, Some(key)) => return self.treatment_before_name(key, start),
            (Frame::Call, Some(key)) if is_object && ARGUMENT_KEYS.contains(&key.as_str()) => {
                return self.treatment_of_root(start);
            }
            (Frame::Call, _) => return Ok(Treatment::Withhold(WithheldFor::Nothing)),
            // The model has left the form that it was asked for.
            _ => return Err(Stalled),
        };
        self.treatment_at(place, start)
    }

    fn treatment_of_root(&self, start: &Json<'_>) -> Result<Treatment<'p>, Stalled> {
        if self.is_wrapper(start) {
            Ok(Treatment::Enter(Frame::Wrapper))
        } else {
            self.treatment_at(self.guide.root(), start)
        }
    }

    /// With tools, an object is either a call, `{"name": …, "arguments": …}`, or the only tool's arguments alone.
    fn treatment_before_name(&mut self, key: String, start: &Json<'_>) -> Result<Treatment<'p>, Stalled> {
        let is_argument = self.guide.root().shapes.iter().any(|root| root.property(&key).is_some());
        if NAME_KEYS.contains(&key.as_str()) && start.as_str().is_some() {
            return Ok(Treatment::Withhold(WithheldFor::ToolName(key)));
        }
        if is_argument {
            self.take_for_bare_arguments(key)?;
            return self.treatment(start);
        }
        if OTHER_KEYS.contains(&key.as_str()) {
            return Ok(Treatment::Withhold(WithheldFor::Nothing));
        }
        // These may be the arguments of a call whose name comes later.
        Err(Stalled)
    }

    /// The open object turns out to be no call, so it is shown after all. `key` is that of its current member.
    pub(super) fn take_for_bare_arguments(&mut self, key: String) -> Result<(), Stalled> {
        if self.schemas.and_then(|schemas| schemas.of_text()).is_none() {
            return Err(Stalled);
        }
        self.frames.pop();
        let object = empty(Some(Bracket::Curly));
        match self.treatment_of_root(&object)? {
            Treatment::Withhold(_) => return Err(Stalled),
            treatment => self.begin(treatment, object)?,
        }
        self.key = Some(key);
        Ok(())
    }

    pub(super) fn treatment_at(&self, place: Place<'p>, start: &Json<'_>) -> Result<Treatment<'p>, Stalled> {
        let guide = self.guide;
        // The verdict reads Markdown's `unit\_price` as `unit_price`.
        let may_be_renamed = place.is_undeclared && place.key.as_ref().is_some_and(|key| key.contains("\\_"));
        let is_whole = !start.is_container() && start.as_str().is_none();
        if is_whole && !may_be_renamed {
            // A number, boolean or null need not wait. It passes through `release` for the rules on null and coercion.
            return Ok(Treatment::Withhold(WithheldFor::Showing(place)));
        }
        if may_be_renamed || guide.may_coerce_start(self.coerce, &place, start, self.depth) {
            // A member can be left out. An item cannot, since the next would take its place.
            return if place.key.is_some() { Ok(Treatment::Withhold(WithheldFor::Nothing)) } else { Err(Stalled) };
        }
        let shapes = guide.variants(&place.shapes, start);
        let must_be_whole = if start.as_str().is_some() {
            shapes.iter().any(|shape| matches!(shape.kind, Kind::Values(_)))
        } else {
            // A container can be restored while it grows only if its variant is known, and each member that the model
            // writes is one of the value. That is not so for a tuple written as an object, or JSON held in a string.
            let is_rewritten = start.as_object().is_some() && shapes.iter().any(|shape| guide.is_rewritten(shape));
            guide.form.is_some() && (shapes.len() > 1 || is_rewritten)
        };
        Ok(if must_be_whole {
            Treatment::Withhold(WithheldFor::Showing(place))
        } else {
            Treatment::Grow(place, shapes)
        })
    }
}
