//! The members that list several things: `pieces`, `answers`, `replies` and `opinions`.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use strum::VariantNames;

use crate::api::{Opinion, OpinionReply, Output, PieceReply, Reply};
use crate::base::path::Path;
use crate::base::problem::{Code, Refusal, cause_of, listed, printable};
use crate::base::work;
use crate::request::Target;

/// What a request gives in place of one reply.
pub enum Several<'t> {
    Pieces(Vec<PieceReply<'t>>),
    Answers(Vec<OpinionReply<'t>>),
}

/// A reply as an item of any of the lists. Each list takes some of the other members too.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Item<'t> {
    output: Option<String>,
    #[serde(borrow)]
    response: Option<&'t RawValue>,
    finish_reason: Option<String>,
    start: Option<usize>,
    end: Option<usize>,
    #[serde(borrow)]
    pieces: Option<&'t RawValue>,
    target: Option<String>,
    id: Option<String>,
    /// What /prepare, /fill or a journal gave, which a caller may leave in.
    #[serde(rename = "request")]
    _request: Option<IgnoredAny>,
    #[serde(rename = "opinion", alias = "journal")]
    _number: Option<IgnoredAny>,
}

impl<'t> Item<'t> {
    fn reply(self, place: &Path) -> Result<Reply<'t>, Refusal> {
        let reply = match (self.output, self.response) {
            (Some(text), None) => Reply::text(text),
            (None, Some(response)) => Reply::response(response.get()),
            _ => {
                let msg = "This needs the model's text as \"output\" or the provider's reply as \"response\": one of the two.";
                return Err(Refusal::invalid_request(place.clone(), Code::InvalidMember, msg));
            }
        };
        Ok(Reply { stop_word: self.finish_reason, ..reply })
    }

    /// Refuses the members of the other lists.
    fn check_own(&self, own: &[&str], place: &Path) -> Result<(), Refusal> {
        let given = [
            ("start", self.start.is_some()),
            ("end", self.end.is_some()),
            ("pieces", self.pieces.is_some()),
            ("target", self.target.is_some()),
            ("id", self.id.is_some()),
        ];
        match given.into_iter().find(|(name, is_given)| *is_given && !own.contains(name)) {
            Some((name, _)) => Err(Refusal::invalid_request(
                place.clone().name(name),
                Code::InvalidMember,
                format!("\"{name}\" does not belong here."),
            )),
            None => Ok(()),
        }
    }
}

impl<'t> Several<'t> {
    /// From the JSON text of the member `pieces`.
    pub fn pieces(json: &'t str) -> Result<Self, Refusal> {
        pieces(json, None).map(Self::Pieces)
    }

    /// From the JSON text of the member `answers`.
    pub fn answers(json: &'t str) -> Result<Self, Refusal> {
        let mut opinions = Vec::new();
        for (index, item) in
            items::<Item<'_>>("answers", json, r#"{"output", "response" or "pieces"}"#)?.into_iter().enumerate()
        {
            let place = Path::from("answers").index(index);
            item.check_own(&["pieces", "target"], &place)?;
            let target = item.target.as_deref().map(|name| target_named(name, &place)).transpose()?;
            let opinion = match item.pieces {
                None => OpinionReply::whole(item.reply(&place)?),
                Some(listed) if item.output.is_none() && item.response.is_none() => {
                    let own = pieces(listed.get(), item.finish_reason.as_deref());
                    OpinionReply::in_pieces(own.map_err(|refusal| refusal.inside("answers", index))?)
                }
                Some(_) => {
                    let msg = "\"pieces\" stands in place of \"output\" and \"response\".";
                    return Err(Refusal::invalid_request(place, Code::ConflictingMembers, msg));
                }
            };
            opinions.push(OpinionReply { target, ..opinion });
        }
        Ok(Self::Answers(opinions))
    }

    pub fn output(&self) -> Output<'_> {
        match self {
            Self::Pieces(pieces) => Output::Pieces(pieces),
            Self::Answers(opinions) => Output::Answers(opinions),
        }
    }
}

/// `stop_word` is for those that have none of their own.
fn pieces<'t>(json: &'t str, stop_word: Option<&str>) -> Result<Vec<PieceReply<'t>>, Refusal> {
    let mut pieces = Vec::new();
    for (index, mut item) in
        items::<Item<'_>>("pieces", json, r#"{"start", "end", "output" or "response"}"#)?.into_iter().enumerate()
    {
        let place = Path::from("pieces").index(index);
        item.check_own(&["start", "end"], &place)?;
        let (Some(start), Some(end)) = (item.start, item.end) else {
            return Err(Refusal::invalid_request(
                place,
                Code::InvalidMember,
                "A piece needs its \"start\" and \"end\" in the source.",
            ));
        };
        item.finish_reason = item.finish_reason.or(stop_word.map(str::to_owned));
        pieces.push(PieceReply::new(start..end, item.reply(&place)?));
    }
    Ok(pieces)
}

/// The member `replies`, each with its id.
#[cfg(feature = "cli")]
pub fn with_ids(json: &str) -> Result<Vec<(String, Reply<'_>)>, Refusal> {
    let mut replies = Vec::new();
    for (index, mut item) in
        items::<Item<'_>>("replies", json, r#"{"id", "response" or "output"}"#)?.into_iter().enumerate()
    {
        let place = Path::from("replies").index(index);
        item.check_own(&["id"], &place)?;
        let Some(id) = item.id.take() else {
            return Err(Refusal::invalid_request(
                place,
                Code::InvalidMember,
                "A reply needs the \"id\" of its request.",
            ));
        };
        replies.push((id, item.reply(&place)?));
    }
    Ok(replies)
}

/// The member `opinions`, where it is a list.
pub fn further_opinions(json: &str) -> Result<Vec<Opinion>, Refusal> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct GivenOpinion {
        target: Option<String>,
    }
    let mut further = Vec::new();
    for (index, given) in items::<GivenOpinion>("opinions", json, r#"{"target"}"#)?.into_iter().enumerate() {
        let target = given.target.map(|name| target_named(&name, &Path::from("opinions").index(index))).transpose()?;
        further.push(Opinion { target, ..Opinion::new() });
    }
    Ok(further)
}

/// The `target` of the item at `place`.
fn target_named(name: &str, place: &Path) -> Result<Target, Refusal> {
    name.parse().map_err(|_| {
        let msg = format!("\"target\" must be one of {}.", listed(Target::VARIANTS));
        Refusal::invalid_request(place.clone().name("target"), Code::InvalidMember, msg)
    })
}

/// The objects in the array `member`. `form` shows one, for messages.
fn items<'t, T: Deserialize<'t>>(member: &str, json: &'t str, form: &str) -> Result<Vec<T>, Refusal> {
    work::scan(2 * json.len());
    let Ok(texts) = serde_json::from_str::<Vec<&RawValue>>(json) else {
        return Err(Refusal::invalid_request(
            member,
            Code::InvalidMember,
            format!("\"{member}\" must be an array of {form}."),
        ));
    };
    let mut items = Vec::new();
    for (index, text) in texts.into_iter().map(RawValue::get).enumerate() {
        work::charge(100);
        let invalid = |path, cause: &str| {
            Refusal::invalid_request(
                path,
                Code::InvalidMember,
                format!("Each of \"{member}\" must be {form}: {}.", printable(cause)),
            )
        };
        let place = Path::from(member).index(index);
        if !text.starts_with('{') {
            return Err(invalid(place, "this is no object"));
        }
        match serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)) {
            Ok(item) => items.push(item),
            Err(error) => {
                let place = match error.path().iter().next() {
                    Some(serde_path_to_error::Segment::Map { key }) => place.name(key),
                    _ => place,
                };
                return Err(invalid(place, &cause_of(error.inner())));
            }
        }
    }
    Ok(items)
}
