//! The value that a decision model's answers come to. Nothing is filled in for an answer that is lacking.

use super::answer::{Answer, Confidence};
use super::judge::{Judge, Outcome};
use crate::base::json::{Json, Object};
use crate::base::path::{Path, Trail};
use crate::base::problem::{Code, ErrorKind, Problem, Problems, Refusal, quoted};
use crate::base::work;
use crate::request::questions::{Composition, Criteria, Question, Questionnaire};
use crate::schema::compile::Loaded;

/// What one question came to.
struct Decision {
    value: Json<'static>,
    /// None if the reply does not say.
    probability: Option<f64>,
}

impl Judge<'_> {
    pub fn decisions(&self, response: &Json<'_>, source: Option<&str>) -> Outcome<'static> {
        let (Some(schema), Some(source)) = (self.loaded.and_then(Loaded::for_text), source) else {
            let msg = "A decision model's reply needs the \"schema\" and the \"context\" that it was asked with.";
            return Err(Refusal::invalid_request("context", Code::MissingMember, msg));
        };
        let Some(given) = response.get("answers").filter(|answers| answers.as_object().is_some()) else {
            let msg = "This is not a decision model's reply, which has the object \"answers\". Send its whole reply.";
            return Err(Refusal::invalid_request("response", Code::UnknownResponse, msg));
        };
        let Questionnaire { questions, root } = Questionnaire::new(schema, source)?;
        let (mut decisions, mut problems) = (Vec::new(), Problems::default());
        for question in &questions {
            match decision(question, given.get(&question.name).unwrap_or(&Json::Null)) {
                Ok(decision) => decisions.push(decision),
                Err((code, msg)) => {
                    problems.push(Problem::new(Path::from("response").name("answers").name(&question.name), code, msg))
                }
            }
        }
        let written = given.to_string();
        problems.into_result().map_err(|detail| Refusal::new(ErrorKind::SchemaViolation, detail).of_text(&written))?;

        let mut composer = Composer { decisions, confidence: Vec::new() };
        let value = composer.value(&root, &Trail::new("output"));
        let mut answer = Answer { value, confidence: Some(composer.confidence), ..Answer::default() };
        self.check_schema(&mut answer, schema)?;
        self.checked(answer, Some(schema), None).map_err(|refusal| refusal.of_text(&written))
    }
}

fn probability(number: Option<&Json<'_>>) -> Option<f64> {
    number?.as_number()?.parse().ok().filter(|probability| (0.0..=1.0).contains(probability))
}

fn decision(question: &Question, answer: &Json<'_>) -> Result<Decision, (Code, String)> {
    work::charge(50);
    let lacks = |what: &str| (Code::MissingProperty, format!("The reply has no {what} for this question."));
    let unknown = |name: &str| (Code::NotInEnum, format!("{} is none of this question's options.", quoted(name)));
    let probabilities = answer.get("probabilities").unwrap_or(&Json::Null);
    match &question.criteria {
        Criteria::YesOrNo => {
            let yes = probability(answer.get("noul")).ok_or_else(|| lacks("probability in \"noul\""))?;
            Ok(Decision { value: Json::Bool(yes > 0.5), probability: Some(yes.max(1.0 - yes)) })
        }
        Criteria::Choice(options) => {
            let name = answer.text("choice").ok_or_else(|| lacks("\"choice\""))?;
            let option = options.get(name).ok_or_else(|| unknown(name))?;
            Ok(Decision { value: option.value.clone(), probability: probability(probabilities.get(name)) })
        }
        // `score` is the expected level, which may be one that the model thinks unlikely.
        Criteria::Score(levels) => {
            let mut likeliest: Option<Decision> = None;
            for (name, share) in probabilities.members() {
                let level =
                    name.parse().ok().and_then(|level: usize| levels.get(level)).ok_or_else(|| unknown(name))?;
                let share = Some(probability(Some(share)).ok_or_else(|| lacks("probability of each level"))?);
                if likeliest.as_ref().is_none_or(|best| share > best.probability) {
                    likeliest = Some(Decision { value: level.value.clone(), probability: share });
                }
            }
            likeliest.ok_or_else(|| lacks("\"probabilities\""))
        }
    }
}

struct Composer {
    /// One for each question.
    decisions: Vec<Decision>,
    confidence: Vec<Confidence>,
}

impl Composer {
    fn value<'a>(&mut self, part: &'a Composition, trail: &Trail<'a>) -> Json<'static> {
        match part {
            Composition::Known(value) => value.clone(),
            Composition::Asked(question) => {
                self.note(self.decisions[*question].probability, trail);
                self.decisions[*question].value.clone()
            }
            Composition::Options(options) => {
                let (mut chosen, mut least_sure_no) = (Vec::new(), None::<f64>);
                for (option, question) in options {
                    let Decision { value, probability } = &self.decisions[*question];
                    if *value == Json::Bool(true) {
                        self.note(*probability, &trail.index(chosen.len()));
                        chosen.push(option.clone());
                    } else {
                        least_sure_no = least_sure_no.into_iter().chain(*probability).reduce(f64::min);
                    }
                }
                // An option that is left out has no place of its own, so its probability stands at the list.
                self.note(least_sure_no, trail);
                Json::Array(chosen)
            }
            Composition::Object(properties) => {
                let mut members = Vec::new();
                for (name, part, omits_null) in properties {
                    let member = self.value(part, &trail.name(name));
                    if !(member.is_null() && *omits_null) {
                        members.push((name.clone().into(), member));
                    }
                }
                Json::Object(Object::new(members))
            }
        }
    }

    fn note(&mut self, probability: Option<f64>, trail: &Trail<'_>) {
        if let Some(probability) = probability {
            self.confidence.push(Confidence { pointer: Path::from(trail).pointer(), probability, is_generated: false });
        }
    }
}
