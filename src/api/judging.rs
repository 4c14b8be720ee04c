//! Sets up the judge for one output: the schema in the right form, and the source to look in.

use std::sync::Arc;

use super::reply::Content;
use super::{Output, Schema};
use crate::base::json::Json;
use crate::base::lessons::{Lessons, Questions};
use crate::base::problem::{Code, Refusal};
use crate::base::span::Span;
use crate::base::work;
use crate::evidence::conclusion::conclude;
use crate::grounding::{self, Search, Source};
use crate::pieces::Piece;
use crate::pieces::follow_up::FollowUp;
use crate::reply::check::{self, Against, Answer, Judge, Pick, Role, Tolerance, Validation};
use crate::reply::providers;
use crate::request::{Passage, RequestKind, Target, Use};
use crate::schema::plan::{Extent, Walker};

/// What an answer is about.
#[derive(Clone, Copy)]
pub(super) enum Subject<'s> {
    Whole(Option<&'s Source<'s>>),
    Piece {
        source: &'s str,
        piece: Piece,
    },
    /// The whole source, of which the model saw only some passages.
    Through {
        source: &'s Source<'s>,
        shown: &'s str,
    },
    FollowUp {
        source: &'s str,
        request: &'s FollowUp,
    },
}

impl<'s> Subject<'s> {
    /// What the model was shown of the source.
    fn shown(self) -> Option<&'s str> {
        match self {
            Self::Whole(source) => source.map(|source| source.text),
            Self::Piece { source, piece } => Some(&source[piece.span.bytes()]),
            Self::Through { shown, .. } => Some(shown),
            Self::FollowUp { request, .. } => Some(&request.excerpt.text),
        }
    }

    fn extent(self) -> Extent {
        if matches!(self, Self::Piece { .. } | Self::FollowUp { .. }) { Extent::Partial } else { Extent::Whole }
    }

    /// The places count in the whole source.
    fn ground(self, walker: Walker<'_>, value: &Json<'_>, searched: &Source<'_>) -> Search {
        let mut search = grounding::ground(walker, value, searched);
        if let Self::Piece { source, piece } = self {
            search.move_to(piece.span);
            if let Some(header) = piece.header {
                find_in_header(&mut search, walker, value, source, header);
            }
        }
        if let Self::FollowUp { source, request } = self {
            search.trace_back(&request.excerpt, source);
        }
        search
    }
}

fn part_of_source(passage: Passage<'_>) -> Source<'_> {
    Source::new(passage.text).after_dates(passage.dates.unwrap_or_default()).under_header(passage.header)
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
    /// The verdict on one reply.
    pub(super) fn read<'t>(
        &self,
        subject: Subject<'_>,
        output: Output<'t>,
        options: &Validation<'_>,
    ) -> Result<Answer<'t>, Refusal> {
        work::foresee(grounding::usual_steps(subject.shown().unwrap_or_default()));
        match output {
            Output::Text(text) if options.target != Some(Target::SystemOne) => {
                self.with_judge(options, subject, Use::Format, |judge| ended(&judge, subject, judge.text(text)?))
            }
            Output::Text(json) | Output::Response(json) => {
                self.read_content(subject, &Content::of_response(&providers::parsed(json)?, options.target)?, options)
            }
            Output::Pieces(_) | Output::Answers(_) => Err(Refusal::internal()),
        }
    }

    pub(super) fn read_content(
        &self,
        subject: Subject<'_>,
        content: &Content<'_>,
        options: &Validation<'_>,
    ) -> Result<Answer<'static>, Refusal> {
        let mut using = Use::Format;
        if let Content::Completion(completion) = content {
            if completion.is_from_ollama || options.target == Some(Target::Ollama) {
                providers::refuse_cut_prompt(
                    completion.usage,
                    subject.shown().unwrap_or_default(),
                    options.context_tokens,
                )?;
            }
            if !completion.calls.is_empty() {
                using = Use::Tools;
            }
        }
        self.with_judge(options, subject, using, |judge| {
            let answer = match content {
                Content::Text(text) => judge.text(text)?.into_owned(),
                Content::Completion(completion) => judge.completion(completion)?,
                Content::Decisions(response) => judge.decisions(response, subject.shown())?,
            };
            ended(&judge, subject, answer)
        })
    }

    /// For a value that is put together from answers. Those are in the caller's shape already.
    pub(super) fn with_judge_of_whole<T>(
        &self,
        options: &Validation<'_>,
        source: Option<&Source<'_>>,
        verdict: impl FnOnce(Judge<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let options = Validation { target: None, is_assembled: true, ..options.without_source() };
        self.with_judge(&options, Subject::Whole(source), Use::Format, verdict)
    }

    pub(super) fn with_judge<T>(
        &self,
        options: &Validation<'_>,
        subject: Subject<'_>,
        using: Use,
        verdict: impl FnOnce(Judge<'_>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        let (loaded, adapted, of_part);
        let searched = match subject {
            Subject::Whole(source) => source,
            Subject::Through { source, .. } => Some(source),
            Subject::Piece { source, piece } => {
                of_part = part_of_source(piece.passage(source));
                Some(&of_part)
            }
            Subject::FollowUp { source, request } => {
                of_part = part_of_source(request.passage(source));
                Some(&of_part)
            }
        };
        let has_source = searched.is_some();
        let searched = searched.filter(|_| !options.lacks_words());
        let mut against = Against { searched, ..Against::default() };
        if let Some(target) = options.target {
            let using = if options.pick == Pick::All { Use::Tools } else { using };
            let kind = RequestKind { target, has_source };
            adapted = self.products()?.adapted(options.formats, subject.extent(), kind, using)?;
            (against.loaded, against.adapted) = (Some(adapted.loaded()), Some(&*adapted));
        } else if let Some(products) = &self.products {
            loaded = products.loaded(options.formats, subject.extent())?;
            against.loaded = Some(&loaded);
        }
        let ground = searched
            .map(|searched| move |walker: Walker<'_>, value: &Json<'_>| subject.ground(walker, value, searched));
        if let Some(ground) = &ground {
            against.source = Some(ground);
        }
        let tolerates = |value: &Json<'_>| self.tolerance(value, options, subject.extent());
        if self.callers_type.is_some() {
            against.tolerates = Some(&tolerates);
        }
        let questions = options.lessons.as_ref().map(|lessons| self.questions_for(lessons)).transpose()?;
        against.questions = questions.as_deref();
        verdict(Judge::new(against, options)?)
    }

    fn questions_for(&self, lessons: &Lessons) -> Result<Arc<Questions>, Refusal> {
        let needs_schema = || {
            Refusal::invalid_request(
                "schema",
                Code::MissingMember,
                "\"lessons\" need the schema that they were learned for.",
            )
        };
        let questions = self.products.as_ref().ok_or_else(needs_schema)?.questions()?;
        lessons.0.check_fit(&questions)?;
        Ok(questions)
    }

    /// The wider schema is loaded only when the schema itself refuses a value, which is rare.
    fn tolerance(&self, value: &Json<'_>, options: &Validation<'_>, extent: Extent) -> Tolerance {
        let wider = self
            .callers_type
            .as_ref()
            .and_then(|callers| callers.tolerated.products().ok()?.loaded(options.formats, extent).ok());
        wider
            .as_ref()
            .and_then(|wider| wider.for_text())
            .map_or(Tolerance::None, |wider| check::tolerance(wider, value))
    }
}

/// A piece, or a part of a vote, is not the end yet.
fn ended<'t>(judge: &Judge<'_>, subject: Subject<'_>, answer: Answer<'t>) -> Result<Answer<'t>, Refusal> {
    let is_final = judge.options.role == Role::Final && matches!(subject, Subject::Whole(_));
    if is_final { conclude(judge, answer) } else { Ok(answer) }
}
