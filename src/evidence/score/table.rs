//! A score as tables of text, which the terminal, a notebook and the page all show.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::{Accuracy, Estimate, ReviewStep, Score};
use crate::base::limits;
use crate::base::problem::{Code, printable, shorten};

pub struct Table {
    pub header: &'static [&'static str],
    /// The first cell of each is a name, and the others are figures.
    pub rows: Vec<Vec<String>>,
}

pub fn percent(share: f64) -> String {
    format!("{:.1} %", 100.0 * share)
}

/// What must be checked for an accuracy.
pub fn routing_in_words(accuracy: f64, step: Option<ReviewStep>) -> String {
    let wanted = percent(accuracy).replace(".0 ", " ");
    match step {
        None => format!("No threshold reaches {wanted}: mistakes remain, or too few fields are left to show it."),
        Some(step) if step.reviewed == 0.0 && step.documents == 0.0 => {
            format!("These documents reach {wanted} with nothing checked.")
        }
        Some(step) => format!(
            "For {wanted}, check each field with a doubt of {} or more. That is {} of the fields, in {} of the documents.",
            step.doubt,
            percent(step.reviewed),
            percent(step.documents)
        ),
    }
}

fn with_interval(estimate: Estimate) -> [String; 2] {
    let [low, high] = estimate.interval.map(|end| 100.0 * end);
    [estimate.value.map_or("none".to_owned(), percent), format!("{low:.1} to {high:.1}")]
}

impl Score {
    pub(crate) fn table_of_fields(&self) -> Table {
        let row = |name: &str, Accuracy { tally, estimate }: &Accuracy| {
            let counts = [tally.right, tally.wrong, tally.missed, tally.invented].map(|count| count.to_string());
            [name.to_owned()].into_iter().chain(counts).chain(with_interval(*estimate)).collect()
        };
        let fields = self
            .fields
            .iter()
            .map(|(field, accuracy)| row(if field.is_empty() { "the value" } else { field }, accuracy));
        Table {
            header: &["field", "right", "wrong", "missed", "invented", "accuracy", "95 % interval"],
            rows: fields.chain([row("all", &self.totals)]).collect(),
        }
    }

    pub(crate) fn table_of_review(&self) -> Option<Table> {
        let steps = self.review.as_ref().filter(|steps| !steps.is_empty())?;
        let rows = steps.iter().map(|step| {
            [step.doubt.to_string(), percent(step.reviewed), percent(step.documents), percent(step.caught)]
                .into_iter()
                .chain(with_interval(step.rest))
                .collect()
        });
        Some(Table {
            header: &[
                "check from doubt",
                "fields to check",
                "documents to open",
                "mistakes caught",
                "accuracy of the rest",
                "95 % interval",
            ],
            rows: rows.collect(),
        })
    }

    pub(crate) fn accuracy_in_words(&self) -> String {
        let [accuracy, interval] = with_interval(self.totals.estimate);
        if self.totals.estimate.value.is_none() {
            return "There is no field to count.".to_owned();
        }
        format!("{accuracy} of {} fields are right ({interval}).", self.totals.tally.total())
    }

    /// What the tables do not say, in sentences.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let plural = if self.documents == 1 { "" } else { "s" };
        let mut remarks = vec![format!(
            "{} document{plural}. An interval comes from resampling them, and is no guarantee.",
            self.documents
        )];
        if let Some(change) = &self.change
            && let Some(gain) = change.accuracy.value
        {
            let [gain, low, high] =
                [gain, change.accuracy.interval[0], change.accuracy.interval[1]].map(|share| 100.0 * share);
            let caveat = if low <= 0.0 && high >= 0.0 { " That may be chance." } else { "" };
            remarks.push(format!(
                "Against the baseline: {gain:+.1} points ({low:+.1} to {high:+.1}), {} fields \
                fixed and {} broken.{caveat}",
                change.fixed, change.broken
            ));
        }
        if self.partly_checked > 0 {
            remarks.push(format!(
                "{} more are left out, since only a part of their label was checked.",
                self.partly_checked
            ));
        }
        let (unreadable, advice): (Vec<_>, Vec<_>) =
            self.warnings.iter().partition(|warning| warning.code == Code::UnreadableLabel);
        remarks.extend(advice.iter().map(|warning| warning.msg.clone()));
        if let Some(first) = unreadable.first() {
            remarks.push(format!(
                "Labels that cannot be read, and are not counted: {}. The first is {first}",
                unreadable.len()
            ));
        }
        let unanimous = self.mistakes.iter().filter(|mistake| mistake.is_unanimous).count();
        if unanimous > 0 {
            remarks.push(format!(
                "On {unanimous} of the {} mistakes all answers agree. Check their labels.",
                self.mistakes.len()
            ));
        }
        remarks
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = vec![self.header.iter().map(|name| (*name).to_owned()).collect::<Vec<_>>()];
        lines.extend(
            self.rows.iter().map(|row| row.iter().map(|cell| shorten(printable(cell), limits::QUOTED_CHARS)).collect()),
        );
        let widths: Vec<_> = (0..self.header.len())
            .map(|column| lines.iter().map(|line| line[column].width()).max().unwrap_or(0))
            .collect();
        for line in &lines {
            for (column, (cell, width)) in line.iter().zip(&widths).enumerate() {
                let padding = " ".repeat(width - cell.width());
                if column == 0 {
                    write!(formatter, "{cell}{padding}")
                } else {
                    write!(formatter, "  {padding}{cell}")
                }?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}

impl Score {
    pub(crate) fn write(&self, formatter: &mut fmt::Formatter<'_>, advice: &str) -> fmt::Result {
        writeln!(formatter, "{} {advice}\n", self.accuracy_in_words())?;
        for table in [self.table_of_fields()].into_iter().chain(self.table_of_review()) {
            writeln!(formatter, "{table}")?;
        }
        formatter.write_str(&self.remarks().iter().map(|remark| printable(remark)).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(formatter, &routing_in_words(limits::lessons::ACCURACY, self.for_goal))
    }
}
