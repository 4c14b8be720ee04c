//! What one line came to, and how that is shown.

use std::io::{self, BufWriter, Write};

use indicatif::ProgressBar;

use super::summary::{Facts, Summary};
use crate::api::{Error, ReviewPage, Schema};
use crate::base::limits;
use crate::base::problem::{ErrorKind, listed, shorten};
use crate::doors::cli::Exit;
use crate::doors::cli::args::VerdictFormat;
use crate::doors::cli::terminal::{safe_json, visible};
use crate::doors::wire::RequestMembers;
use crate::doors::wire::page::Background;
use crate::reply::check::Answer;

/// Members that are copied to the reply.
pub const IDS: [&str; 2] = ["id", "custom_id"];

/// What is known of a line, apart from its verdict.
#[derive(Default)]
pub struct LineHead {
    pub number: u64,
    /// The name and the JSON text of each of its ids.
    ids: Vec<(&'static str, String)>,
    /// Only for the page.
    pub background: Background<'static>,
    pub ignored: Vec<String>,
}

pub struct LineVerdict {
    head: LineHead,
    /// The route's reply, or with `--format text` a line for people.
    printed: String,
    /// A line for people, where the file or the schema is at fault and not the model.
    callers_fault: Option<String>,
    facts: Facts,
}

impl LineHead {
    pub fn numbered(number: u64) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn note_ids(&mut self, members: &RequestMembers<'_>) {
        // Outside a string these are white space, which would be escaped as if it were inside one.
        self.ids =
            IDS.into_iter().filter_map(|name| Some((name, members.text(name)?.replace(['\t', '\r'], " ")))).collect();
    }

    pub fn with(mut self, outcome: &Result<Answer<'_>, Error>, format: VerdictFormat) -> LineVerdict {
        let mut facts = Facts::default();
        facts.ignored = std::mem::take(&mut self.ignored);
        match outcome {
            Ok(answer) => facts.note_verdict(answer),
            Err(error) => facts.note_refusal(&error.refusal),
        }
        let is_callers = |error: &Error| {
            matches!(error.kind(), ErrorKind::InvalidRequest | ErrorKind::PayloadTooLarge | ErrorKind::InvalidSchema)
        };
        let callers_fault = outcome.as_ref().is_err_and(is_callers).then(|| self.for_people(outcome, &facts));
        let printed = match format {
            VerdictFormat::Text => self.for_people(outcome, &facts),
            _ => outcome.as_ref().map_or_else(Error::to_json, Answer::to_json),
        };
        LineVerdict { head: self, printed, callers_fault, facts }
    }

    fn for_people(&self, outcome: &Result<Answer<'_>, Error>, facts: &Facts) -> String {
        let mut line = format!("line {}", self.number);
        for (_, id) in &self.ids {
            line += &format!(" {}", shorten(id.clone(), limits::QUOTED_CHARS));
        }
        line += &format!(": {}", facts.outcome);
        if let Some(problem) = outcome.as_ref().err().and_then(|error| error.problems().first()) {
            let pointer = problem.loc.pointer_in_answer();
            let place = if pointer.is_empty() { pointer } else { format!(" at {pointer}") };
            return visible(&format!("{line}{place}: {}", problem.msg));
        }
        for (lead, names) in [("", &facts.repairs), ("warned: ", &facts.warnings), ("", &facts.codes)] {
            if !names.is_empty() {
                line += &format!(" ({lead}{})", listed(names));
            }
        }
        if !facts.doubts.is_empty() {
            line += &format!(" (doubts: {})", facts.doubts.len());
        }
        visible(&line)
    }
}

/// Prints verdicts as they come, or gathers them for a page, and ends with the counts.
pub struct Printer {
    format: VerdictFormat,
    stdout: BufWriter<Box<dyn Write + Send>>,
    page: Option<ReviewPage>,
    summary: Summary,
    progress: ProgressBar,
}

impl Printer {
    pub fn new(format: VerdictFormat, schema: &Schema, progress: ProgressBar) -> Self {
        let page = (format == VerdictFormat::Html).then(|| ReviewPage::new(schema));
        Self { format, stdout: BufWriter::new(Box::new(io::stdout())), page, summary: Summary::default(), progress }
    }

    /// From now on, what is printed after the reader has left is dropped.
    pub fn outlast_reader(&mut self) {
        self.stdout = BufWriter::new(Box::new(UntilReaderLeaves));
    }

    pub fn print(&mut self, LineVerdict { head, printed, callers_fault, facts }: LineVerdict) -> Result<(), Exit> {
        if let Some(page) = &mut self.page {
            // A line of batch results has the provider's id before the caller's.
            let id = head.ids.iter().map(|(_, id)| id.as_str()).rfind(|id| *id != "null");
            page.add_reply(id, &printed, &head.background)?;
        } else if self.format == VerdictFormat::Text {
            writeln!(self.stdout, "{printed}")?;
        } else {
            let ids: String = head.ids.iter().map(|(name, id)| format!("\"{name}\":{id},")).collect();
            writeln!(self.stdout, "{{{}{}", safe_json(&ids), safe_json(&printed[1..]))?;
        }
        if let Some(fault) = callers_fault
            && self.format != VerdictFormat::Text
        {
            self.progress.suspend(|| writeln!(io::stderr(), "{fault}"))?;
        }
        self.summary.add(facts);
        Ok(())
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
    }

    /// Fails if a line was refused.
    pub fn finish(mut self) -> Result<(), Exit> {
        self.progress.finish_and_clear();
        if let Some(page) = &self.page {
            writeln!(self.stdout, "{}", page.html())?;
            if let Some(fault) = page.fault_of_ids() {
                writeln!(io::stderr(), "{}", visible(&fault))?;
            }
        }
        self.flush()?;
        write!(io::stderr(), "{}", self.summary)?;
        if self.summary.is_all_ok() { Ok(()) } else { Err(Exit::Refused) }
    }
}

struct UntilReaderLeaves;

impl Write for UntilReaderLeaves {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
