//! Sets up the judge for one output: the schema in the right form, and the source to look in.

use super::{Output, Schema};
use crate::base::json::Json;
use crate::base::problem::{Code, Refusal};
use crate::base::span::Span;
use crate::base::{limits, work};
use crate::grounding::{self, Search, Source};
use crate::pieces::Piece;
use crate::reply::check::{self, Against, Answer, Judge, Pick, Validation};
use crate::reply::providers::{self, Completion};
use crate::request::{Audience, Target, Use};
use crate::schema::plan::{Extent, Walker};

/// What an answer is about.
#[derive(Clone, Copy)]
pub(super) struct Subject<'s> {
    source: Option<&'s str>,
    /// Set if the answer is to this part of the source alone.
    piece: Option<Piece>,
    /// What the model was shown of the source.
    shown: &'s str,
}

impl<'s> Subject<'s> {
    pub fn whole(source: Option<&'s str>) -> Self {
        Self { source, piece: None, shown: source.unwrap_or_default() }
    }

    pub fn piece(source: &'s str, piece: Piece) -> Self {
        Self { source: Some(source), piece: Some(piece), shown: &source[piece.span.bytes()] }
    }

    /// The whole source, of which the model saw only some passages.
    pub fn through(source: &'s str, passages: &'s str) -> Self {
        Self { source: Some(source), piece: None, shown: passages }
    }

    fn extent(self) -> Extent {
        if self.piece.is_some() { Extent::Partial } else { Extent::Whole }
    }

    /// Where its values are looked for.
    fn searched(self) -> &'s str {
        if self.piece.is_some() { self.shown } else { self.source.unwrap_or_default() }
    }

    /// The places count in the whole source.
    fn ground(self, walker: Walker<'_>, value: &Json<'_>, searched: &Source<'_>) -> Search {
        let mut search = grounding::ground(walker, value, searched);
        if let (Some(source), Some(piece)) = (self.source, self.piece) {
            search.move_to(piece.span);
            if let Some(header) = piece.header {
                find_in_header(&mut search, walker, value, source, header);
            }
        }
        search
    }
}

/// A later piece of a table is shown the header, and may take a year or a unit from it.
fn find_in_header(search: &mut Search, walker: Walker<'_>, value: &Json<'_>, source: &str, header: Span) {
    if search.values.iter().all(|value| value.found.is_some()) {
        return;
    }
    let mut in_header = grounding::ground(walker, value, &Source::new(&source[header.bytes()]));
    in_header.move_to(header);
    for (own, other) in search.values.iter_mut().zip(in_header.values) {
        if let (None, Some(found)) = (&own.found, other.found) {
            own.found = Some(grounding::Found { is_out_of_place: false, ..found });
            own.near = None;
        }
    }
}

impl Schema {
    pub(super) fn answer_about<'t>(
        &self,
        subject: Subject<'_>,
        output: Output<'t>,
        options: &Validation<'_>,
    ) -> Result<Answer<'t>, Refusal> {
        work::foresee(grounding::usual_steps(subject.searched()));
        let mut answer = match output {
            Output::Text(json) | Output::Response(json) if options.target == Some(Target::SystemOne) => {
                let response = providers::parsed(json)?;
                providers::refuse_error(&response)?;
                self.with_judge(options, subject, Use::Format, |judge| judge.decisions(&response, subject.source))
            }
            Output::Text(text) => self.with_judge(options, subject, Use::Format, |judge| judge.text(text)),
            Output::Response(json) => {
                let response = providers::parsed(json)?;
                if options.target == Some(Target::Ollama) {
                    refuse_cut_prompt(&response, subject.shown)?;
                }
                self.answer_in_completion(subject, &providers::read(&response)?, options)
            }
            Output::Pieces(json) => self.answer_in_pieces(json, options),
            Output::Answers(json) => self.answer_by_vote(json, options),
        }?;
        answer.count_in(options.offsets);
        Ok(answer)
    }

    pub(super) fn answer_in_completion(
        &self,
        subject: Subject<'_>,
        completion: &Completion<'_>,
        options: &Validation<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        let using = if completion.calls.is_empty() { Use::Format } else { Use::Tools };
        self.with_judge(options, subject, using, |judge| judge.completion(completion))
    }

    /// For a value that is put together from answers. Those are in the caller's shape already.
    pub(super) fn with_judge_of_whole<T>(
        &self,
        options: &Validation<'_>,
        source: Option<&str>,
        verdict: impl FnOnce(Judge<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let options = Validation { target: None, ..options.without_source() };
        self.with_judge(&options, Subject::whole(source), Use::Format, verdict)
    }

    pub(super) fn with_judge<T>(
        &self,
        options: &Validation<'_>,
        subject: Subject<'_>,
        using: Use,
        verdict: impl FnOnce(Judge<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (loaded, adapted);
        let mut against = Against::default();
        if let Some(target) = options.target {
            let using = if options.pick == Pick::All { Use::Tools } else { using };
            let audience = Audience { target, has_source: subject.source.is_some() };
            adapted = self.products()?.adapted(options.formats, subject.extent(), audience, using)?;
            (against.loaded, against.adapted) = (Some(adapted.loaded()), Some(&*adapted));
        } else if let Some(products) = &self.products {
            loaded = products.loaded(options.formats, subject.extent())?;
            against.loaded = Some(&loaded);
        }
        let searched = Source::new(subject.searched());
        let ground = |walker: Walker<'_>, value: &Json<'_>| subject.ground(walker, value, &searched);
        if subject.source.is_some() {
            against.source = Some(&ground);
        }
        let tolerates = |value: &Json<'_>| self.type_tolerates(value, options, subject.extent());
        if self.callers_type.is_some() {
            against.tolerates = Some(&tolerates);
        }
        verdict(Judge::new(against, options)?)
    }

    /// The wider schema is loaded only when the schema itself refuses a value, which is rare.
    fn type_tolerates(&self, value: &Json<'_>, options: &Validation<'_>, extent: Extent) -> bool {
        let Some(callers) = &self.callers_type else { return false };
        let Ok(wider) = callers.tolerated.products().and_then(|products| products.loaded(options.formats, extent))
        else {
            return false;
        };
        wider.for_text().is_some_and(|wider| check::takes_without_loss(wider, value))
    }
}

/// Past its context, Ollama may drop part of the prompt in silence. Only its count of the prompt's tokens shows that.
fn refuse_cut_prompt(response: &Json<'_>, shown: &str) -> Result<(), Refusal> {
    let last = response.as_array().and_then(<[_]>::last).unwrap_or(response);
    let Some(tokens) =
        last.get("prompt_eval_count").and_then(Json::as_number).and_then(|count| count.parse::<usize>().ok())
    else {
        return Ok(());
    };
    work::scan(shown.len());
    let words = shown.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count();
    // No tokenizer makes fewer tokens than there are words.
    let is_too_few = tokens < words && words > limits::OLLAMA_SPARE_TOKENS;
    // A cut prompt fills the context to the last token, and that is a power of two unless the caller chose otherwise.
    // This also finds a small cut, and one in a text with few spaces.
    let fills_context = tokens.is_power_of_two() && tokens >= limits::OLLAMA_SMALLEST_CONTEXT_TOKENS;
    let may_be_longer = shown.len() > tokens;
    if !(is_too_few || fills_context && may_be_longer) {
        return Ok(());
    }
    let msg = format!(
        "The server stopped reading after {tokens} tokens, so the model did not see all of the source. Send \"split\", or use a larger context."
    );
    Err(Refusal::invalid_request("response", Code::PromptCutOff, msg))
}
