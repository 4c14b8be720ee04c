//! The plan as the questions of a decision model, which answers each independently and with a probability for every option.
//!
//! The request and the reading of its reply both start from [`Questionnaire::new`], so they cannot disagree.

use indexmap::IndexMap;

use super::prompt::one_line;
use super::{Preparation, Use};
use crate::base::json::{Json, Object, ObjectWriter, escape_pointer_step, write_list, write_string};
use crate::base::path::Path;
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, shorten};
use crate::base::{limits, work};
use crate::grounding::Contents;
use crate::schema::compile::Compiled;
use crate::schema::plan::{Extraction, Kind, Scalar, Shape, Values, Walker};

pub struct Question {
    /// The field's pointer.
    pub name: String,
    instructions: String,
    pub criteria: Criteria,
}

pub enum Criteria {
    YesOrNo,
    /// By each option's name.
    Choice(IndexMap<String, Criterion>),
    /// From the lowest level.
    Score(Vec<Criterion>),
}

pub struct Criterion {
    pub value: Json<'static>,
    meaning: Option<String>,
}

/// How one part of the value follows from the answers.
pub enum Composition {
    Known(Json<'static>),
    Asked(usize),
    /// Each option, and the question of whether the list has it.
    Options(Vec<(Json<'static>, usize)>),
    /// Each property, and whether null leaves it out.
    Object(Vec<(String, Composition, bool)>),
}

pub struct Questionnaire {
    pub questions: Vec<Question>,
    pub root: Composition,
}

/// Refuses the members that a decision model has no place for.
pub fn check(asked: &Preparation<'_>) -> Result<(), Refusal> {
    if asked.context.is_none() {
        let msg = "A decision model needs the source text as \"context\".";
        return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
    }
    let given = [
        ("examples", asked.examples.is_some()),
        ("messages", asked.messages.is_some()),
        ("split", asked.split.is_some()),
        ("use", asked.using == Use::Tools),
    ];
    match given.into_iter().find(|(_, is_given)| *is_given) {
        Some((name, _)) => {
            let msg = format!("A decision model takes no \"{name}\". Leave it out.");
            Err(Refusal::invalid_request(name, Code::ConflictingMembers, msg))
        }
        None => Ok(()),
    }
}

/// The body of the request, as JSON text.
pub fn request(
    schema: &Compiled<'_>,
    source: &str,
    instructions: Option<&str>,
    warnings: &mut Problems,
) -> Result<String, Refusal> {
    let (asked, mut questions) = (Questionnaire::new(schema, source)?.questions, Vec::new());
    warnings.extend_with_new(past_ollamas_limits(&asked));
    for Question { name, instructions: own, criteria } in asked {
        let mut written = String::new();
        let mut question = ObjectWriter::new(&mut written);
        question.string("instructions", &instructions.map_or(own.clone(), |theirs| format!("{own}\n\n{theirs}")));
        criteria.write(&mut question);
        drop(question);
        work::charge(written.len() as u64);
        questions.push(format!("{}:{written}", Json::from(name.as_str())));
    }
    work::scan(source.len());
    Ok(format!(r#"{{"state":{},"questions":{{{}}}}}"#, Json::from(source), questions.join(",")))
}

fn past_ollamas_limits(questions: &[Question]) -> Option<Problem> {
    let (most_questions, most_options) = (limits::OLLAMA_QUESTIONS, limits::OLLAMA_OPTIONS);
    let has_too_many =
        |question: &Question| matches!(&question.criteria, Criteria::Choice(options) if options.len() > most_options);
    (questions.len() > most_questions || questions.iter().any(has_too_many)).then(|| {
        let msg = format!(
            "Ollama would refuse this request: it takes {most_questions} questions, each with up to {most_options} options. \
            Use another server, or a smaller schema or source."
        );
        Problem::new("target", Code::ManyQuestions, msg)
    })
}

impl Criteria {
    fn write(&self, question: &mut ObjectWriter<'_>) {
        match self {
            Self::YesOrNo => question.string("type", "noul"),
            Self::Choice(options) => {
                question.string("type", "choice");
                let meanings = options
                    .iter()
                    .map(|(name, option)| (name.into(), option.meaning.as_deref().map_or(Json::Null, Json::from)));
                question.value("criteria", &Json::Object(Object::new(meanings.collect())));
            }
            Self::Score(levels) => {
                question.string("type", "score");
                write_list(question.member("criteria"), levels, |out, level| {
                    write_string(out, level.meaning.as_ref().unwrap_or(&level.value.to_string()));
                });
            }
        }
    }
}

impl Questionnaire {
    pub fn new(schema: &Compiled<'_>, source: &str) -> Result<Self, Refusal> {
        let invalid = |problems| Refusal::new(ErrorKind::InvalidSchema, problems);
        let walker = schema.walker().map_err(|problems| invalid(problems.to_vec()))?;
        let mut asker =
            Asker { walker, contents: Contents::new(source), questions: Vec::new(), problems: Problems::default() };
        let root = FieldContext {
            pointer: String::new(),
            loc: schema.loc.clone(),
            words: schema.description.map(one_line).into_iter().collect(),
        };
        let root = asker.part(walker.root(), &root.about(None, walker.root()), true);
        if asker.questions.is_empty() && asker.problems.as_slice().is_empty() {
            let msg = "There is nothing to ask: the schema has no decided field, and the source no number or date for the others.";
            asker.problems.push(Problem::new(schema.loc.clone(), Code::NotAQuestion, msg));
        }
        asker.problems.into_result().map_err(invalid)?;
        Ok(Self { questions: asker.questions, root })
    }
}

/// What a field is, as far as the schema says on the way to it.
#[derive(Clone)]
struct FieldContext {
    pointer: String,
    /// In the request.
    loc: Path,
    words: Vec<String>,
}

impl FieldContext {
    /// The topic of this one's property `name`, or without a name its own.
    fn about(&self, name: Option<&str>, shape: &Shape<'_>) -> Self {
        work::charge(100 + self.words.iter().map(String::len).sum::<usize>() as u64);
        let mut topic = self.clone();
        let meaning = shape.annotations.description.map(one_line);
        if let Some(name) = name {
            topic.pointer = format!("{}/{}", self.pointer, escape_pointer_step(name));
            topic.loc = topic.loc.name("properties").name(name);
        }
        topic.words.extend(match (name, meaning) {
            (Some(name), Some(meaning)) => Some(format!("{name}: {meaning}")),
            (name, meaning) => name.map(str::to_owned).or(meaning),
        });
        topic
    }
}

struct Asker<'p> {
    walker: Walker<'p>,
    contents: Contents<'p>,
    questions: Vec<Question>,
    problems: Problems,
}

impl<'p> Asker<'p> {
    fn part(&mut self, shape: &'p Shape<'p>, topic: &FieldContext, is_required: bool) -> Composition {
        if let Some(value) = shape.constant() {
            return Composition::Known(value.clone().into_owned());
        }
        let may_be_null = shape.nullable || !is_required;
        let is_held = !shape.annotations.is_computed;
        match (&shape.kind, shape.as_scalar()) {
            (Kind::Object(object), _) if object.entries.is_empty() && !object.properties.is_empty() => {
                let mut members = Vec::new();
                for property in &object.properties {
                    let part = self.part(
                        &property.shape,
                        &topic.about(Some(property.name), &property.shape),
                        property.required,
                    );
                    members.push((property.name.to_owned(), part, !property.required && !property.shape.nullable));
                }
                Composition::Object(members)
            }
            (Kind::Array(array), _)
                if let (Some(Kind::Values(values)), []) =
                    (array.item.as_ref().map(|item| &item.kind), &array.prefix[..]) =>
            {
                self.each_option(values, topic)
            }
            (Kind::Values(values), _) => self.choice(options(values), may_be_null, topic),
            (_, Some(Scalar::Boolean)) if shape.nullable => self.choice(
                [true, false].map(|flag| Criterion { value: Json::Bool(flag), meaning: None }).into(),
                true,
                topic,
            ),
            (_, Some(Scalar::Boolean)) => Composition::Asked(self.ask(topic, Criteria::YesOrNo)),
            (_, Some(Scalar::Score { levels, labels, .. })) => {
                let label = |index: usize| labels.as_ref().and_then(|labels| labels[index]).map(one_line);
                let levels = levels
                    .iter()
                    .enumerate()
                    .map(|(index, level)| Criterion { value: Json::integer(level), meaning: label(index) });
                if shape.nullable || levels.len() > limits::DECISION_LEVELS {
                    self.choice(levels.collect(), may_be_null, topic)
                } else {
                    Composition::Asked(self.ask(topic, Criteria::Score(levels.collect())))
                }
            }
            (_, Some(Scalar::Number { .. })) if is_held => self.one_of_source(shape, Extraction::Number, topic),
            (_, Some(Scalar::Extracted(text))) if is_held && text.format == Some("date") => {
                self.one_of_source(shape, Extraction::Date, topic)
            }
            _ => self.refuse(
                topic,
                "A decision model cannot fill this. \
                It takes booleans, options, scores, lists of options, and the numbers and dates of the source.",
            ),
        }
    }

    fn one_of_source(&mut self, shape: &'p Shape<'p>, kind: Extraction, topic: &FieldContext) -> Composition {
        let mut held = Vec::new();
        for (value, passage) in self.contents.with_passages(kind) {
            if self.walker.admits(shape, &value) {
                held.push(Criterion {
                    value,
                    meaning: Some(format!("as in: {}", shorten(one_line(passage), limits::NEAR_CHARS))),
                });
            }
        }
        if held.is_empty() { Composition::Known(Json::Null) } else { self.choice(held, true, topic) }
    }

    fn each_option(&mut self, values: &Values<'_>, topic: &FieldContext) -> Composition {
        let mut asked = Vec::new();
        for Criterion { value, meaning } in options(values) {
            let mut topic = topic.clone();
            work::charge(100 + topic.words.iter().map(String::len).sum::<usize>() as u64);
            topic.pointer = format!("{}/{}", topic.pointer, escape_pointer_step(&name_of(&value)));
            topic.words.push(format!(
                "Does this list have {value}{}?",
                meaning.map(|words| format!(" ({words})")).unwrap_or_default()
            ));
            asked.push((value, self.ask(&topic, Criteria::YesOrNo)));
        }
        Composition::Options(asked)
    }

    fn choice(&mut self, mut listed: Vec<Criterion>, may_be_null: bool, topic: &FieldContext) -> Composition {
        if may_be_null {
            listed.push(Criterion { value: Json::Null, meaning: Some("the text does not say".to_owned()) });
        }
        let count = listed.len();
        let named: IndexMap<_, _> = listed.into_iter().map(|option| (name_of(&option.value), option)).collect();
        if count > limits::CHOICE_OPTIONS {
            let msg = format!(
                "This has {count} options, and a decision model takes {}. For a number or a date, send a shorter source.",
                limits::CHOICE_OPTIONS
            );
            return self.refuse(topic, &msg);
        }
        if named.len() < count {
            return self.refuse(
                topic,
                "Two of these options have the same text, as 1 and \"1\" do, so an answer could mean either.",
            );
        }
        Composition::Asked(self.ask(topic, Criteria::Choice(named)))
    }

    fn ask(&mut self, topic: &FieldContext, criteria: Criteria) -> usize {
        let instructions = if topic.words.is_empty() { "The answer".to_owned() } else { topic.words.join("\n") };
        self.questions.push(Question { name: topic.pointer.clone(), instructions, criteria });
        self.questions.len() - 1
    }

    fn refuse(&mut self, topic: &FieldContext, msg: &str) -> Composition {
        self.problems.push(Problem::new(topic.loc.clone(), Code::NotAQuestion, msg));
        Composition::Known(Json::Null)
    }
}

fn options(values: &Values<'_>) -> Vec<Criterion> {
    let listed = values.options.iter().filter(|option| !option.value.is_null());
    listed
        .map(|option| Criterion { value: option.value.clone().into_owned(), meaning: option.description.map(one_line) })
        .collect()
}

fn name_of(value: &Json<'_>) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}
