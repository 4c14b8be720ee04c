//! Checks a job, and opens its first threads. All that can be refused before anything is paid for is refused here.

use foldhash::HashSet;

use super::thread::Topic;
use super::{Budget, Conversation, Inquiry, Job, Opinion, Stage, Task};
use crate::api::judging::Subject;
use crate::api::{Error, Schema};
use crate::base::limits;
use crate::base::problem::{Problems, Refusal};
use crate::evidence::vote::Deciding;
use crate::grounding::Source;
use crate::pieces::Piece;
use crate::pieces::estimate::Estimate;
use crate::reply::check::{Role, Validation};
use crate::request::{Preparation, Use};

impl Conversation {
    /// Fails for a fault in the schema or the job, before anything is paid for.
    pub fn new(schema: &Schema, job: Job<'_>) -> Result<Self, Error> {
        Ok(Self::within(schema, job, Budget::EachStep)?)
    }

    pub(crate) fn within(schema: &Schema, job: Job<'_>, mut budget: Budget) -> Result<Self, Refusal> {
        job.check()?;
        let Job { mut asked, options, retries, model, further } = job;
        asked.check_show()?;
        let bytes = asked.bytes() + schema.text().len();
        if bytes > limits::BODY_BYTES {
            return Err(Refusal::too_large(limits::BODY_BYTES));
        }
        let opinions: Vec<_> = [Opinion::new()].into_iter().chain(further).collect();
        let targets: HashSet<_> = opinions.iter().map(|opinion| opinion.target.unwrap_or(asked.target)).collect();
        budget.admit_targets(targets.len(), schema.text().len());
        let pieces = budget.step(bytes, || Piece::asked_for(&asked))?;
        let allowance = budget.admit(&asked, opinions.len(), || {
            let loaded = schema.products()?.loaded(options.formats, asked.extent())?;
            let source = Source::new(asked.context.as_deref().unwrap_or_default());
            Ok(Estimate::new(loaded.text_walker().map(|walker| walker.root()), &source, pieces.len().max(1)))
        })?;
        let mut warnings = Problems::default();
        if let Some(note) = allowance.note_on_logprobs.filter(|_| asked.logprobs.is_none()) {
            warnings.extend(targets.iter().any(|target| target.is_self_hosted()).then_some(note));
            asked.logprobs = Some(false);
        }

        let source = asked.context.as_mut().map(|source| std::mem::take(source).into_owned());
        asked.grounding = asked.grounding.or(options.grounding);
        let options = Validation {
            grounding: asked.grounding,
            pages: asked.pages.clone(),
            had_messages: asked.messages.is_some(),
            role: Role::Part,
            is_in_conversation: asked.using == Use::Format,
            ..options.without_source()
        };
        let task = Task {
            bytes: asked.bytes() + schema.text().len(),
            schema: schema.clone(),
            source,
            retries,
            has_vote: opinions.len() > 1,
            may_ask_for_rows: allowance.may_ask_for_rows,
            budget,
        };
        let (asked, mut inquiries) = (asked.into_owned(), Vec::new());
        for opinion in opinions {
            let mut inquiry = inquiry_for(opinion, &asked, &options, &model, &inquiries);
            task.budget.step(task.bytes, || {
                let source = task.source().map(Source::new);
                schema.with_judge(&inquiry.options, Subject::Whole(source.as_ref()), asked.using, |_| Ok(()))
            })?;
            for piece in &pieces {
                inquiry.open(Topic::Piece { piece: *piece, halvings: 0 });
            }
            if pieces.is_empty() {
                inquiry.open(Topic::Whole);
            }
            inquiries.push(inquiry);
        }
        let (unsent, waiting, inbox, usage) = Default::default();
        Ok(Self {
            task,
            inquiries,
            unsent,
            unsent_bytes: 0,
            waiting,
            inbox,
            usage,
            warnings,
            stage: Stage::Asking,
            deciding: Deciding::Majority,
        })
    }
}

fn inquiry_for(
    opinion: Opinion,
    asked: &Preparation<'static>,
    options: &Validation<'static>,
    first_model: &str,
    earlier: &[Inquiry],
) -> Inquiry {
    let mut asked = Preparation { target: opinion.target.unwrap_or(asked.target), ..asked.clone() };
    if earlier.iter().any(|earlier| earlier.asked.target == asked.target) {
        // Else a cache would repeat the first answer. The task stays the same, so that it costs no accuracy.
        let own = asked.instructions.unwrap_or_default();
        asked.instructions = Some(format!("{own}\n\nThis is independent reading number {}.", earlier.len() + 1).into());
    }
    let context_tokens = if opinion.model.is_some() { opinion.context_tokens } else { options.context_tokens };
    let options = Validation { target: Some(asked.target), context_tokens, ..options.clone() };
    Inquiry::new(asked, options, opinion.model.unwrap_or_else(|| first_model.to_owned()))
}
