//! The data of the reviewer's page: a short entry for each document, and its whole in an element that is read when it is opened.

use foldhash::HashSet;
use sha2::{Digest, Sha256};

use super::{SCRIPT, head};
use crate::base::document::{Context, Page, Word};
use crate::base::json::{Json, ObjectWriter, write_list, write_string};
use crate::base::problem::{Code, ErrorKind, Refusal, listed, quoted};
use crate::base::span::Offsets;
use crate::base::{limits, work};
use crate::evidence::labelled::DocumentId;

pub struct PageDocument<'d> {
    pub id: Json<'d>,
    /// That of /validate or /fill, a refusal too.
    pub reply: Json<'d>,
    /// What the model wrote, if that was refused.
    pub draft: Option<Json<'d>>,
    pub context: &'d Context<'d>,
    pub offsets: Offsets,
    /// Its position among the page's plans.
    pub plan: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct PageData {
    /// As JSON text.
    pub plans: Vec<String>,
    /// Each document is to be checked whole, as for a score.
    pub is_sample: bool,
    entries: Vec<String>,
    elements: String,
    ids: HashSet<DocumentId>,
    repeated_ids: Vec<String>,
    without_id: usize,
}

/// In JSON this character stands only in strings. Without it, nothing can end the element.
fn in_element(json: &str) -> String {
    work::scan(json.len());
    json.replace('<', "\\u003c")
}

fn digest(parts: &[&str]) -> String {
    hex::encode(&Sha256::digest(parts.join("\0"))[..9])
}

impl PageData {
    pub fn add(
        &mut self,
        PageDocument { id, reply, draft, context, offsets, plan }: PageDocument<'_>,
    ) -> Result<(), Refusal> {
        let value = draft.as_ref().or(reply.get("value")).or(reply.get("calls"));
        let mut whole = String::new();
        let mut object = ObjectWriter::new(&mut whole);
        object.value("reply", &reply);
        object.value("draft", draft.as_ref().unwrap_or(&Json::Null));
        object.string("offsets", offsets.into());
        object.string("context", &context.text);
        let pages = context.pages.as_deref().map_or(&[][..], |pages| &pages.0);
        let has_images = pages.iter().any(|page| page.image.is_some());
        write_list(object.member("pages"), pages.iter().filter(|_| has_images), write_page);
        drop(object);
        self.check_limits(value.map_or(0, Json::count), whole.len())?;

        let answers = || [&reply].into_iter().chain(reply.list("calls"));
        let doubts: Vec<_> = answers().flat_map(|answer| answer.list("doubts")).collect();
        let sizes = || doubts.iter().filter_map(|doubt| doubt.get("doubt")?.as_number()?.parse::<f64>().ok());
        let asked = reply
            .get("to_check")
            .map_or_else(|| listed(doubts.iter().filter_map(|doubt| doubt.text("pointer"))), Json::to_string);
        let mut entry = String::new();
        let mut object = ObjectWriter::new(&mut entry);
        object.string("id", &id.to_string());
        // Edits are kept under this. So they outlast the page, and never meet another value unasked.
        let of_value = digest(&[&value.map(Json::to_string).unwrap_or_default()]);
        object.string("key", &format!("{}.{of_value}", digest(&[&id.to_string(), &context.text])));
        object.string("asked", &digest(&[&asked]));
        object.value("plan", &plan.map(Json::integer).unwrap_or_default());
        object.value("isRefused", &Json::Bool(reply.get("error").is_some()));
        object.float("highest", sizes().fold(0.0, f64::max));
        object.float("sum", sizes().sum());
        drop(object);
        self.entries.push(entry);
        self.elements.extend([
            "<script type=\"application/json\" class=\"document\">",
            &in_element(&whole),
            "</script>\n",
        ]);
        match DocumentId::of(&id) {
            Some(id) if self.ids.contains(&id) => self.repeated_ids.push(quoted(id.text())),
            Some(id) => _ = self.ids.insert(id),
            None => self.without_id += 1,
        }
        Ok(())
    }

    fn check_limits(&self, values: usize, bytes: usize) -> Result<(), Refusal> {
        let limit = match () {
            () if self.entries.len() == limits::PAGE_DOCUMENTS => format!("{} documents", limits::PAGE_DOCUMENTS),
            () if values > limits::PAGE_VALUES => format!("{} values in one document", limits::PAGE_VALUES),
            () if self.elements.len() + bytes > limits::PAGE_BYTES => {
                format!("{} MiB", limits::PAGE_BYTES / limits::MIB)
            }
            () => return Ok(()),
        };
        let msg = format!(
            "A page for a reviewer is limited to {limit}, so that a browser can open it. \
                Make several pages, of fewer or shorter documents."
        );
        Err(Refusal::one(ErrorKind::LimitExceeded, "documents", Code::PageTooLarge, msg))
    }

    /// What would keep the labels from being paired with the run. It must be known before anyone starts.
    pub fn fault_of_ids(&self) -> Option<String> {
        let cause = match self.repeated_ids.first() {
            Some(id) => format!("The id {id} is repeated"),
            None if self.without_id > 0 && self.entries.len() > 1 => {
                format!("{} of {} documents have no id", self.without_id, self.entries.len())
            }
            None => return None,
        };
        Some(format!(
            "{cause}, so their labels cannot be paired with the run. Give each document its own id, and make the page again."
        ))
    }

    pub fn html(&self) -> String {
        let mut data = String::new();
        let mut object = ObjectWriter::new(&mut data);
        write_list(object.member("plans"), &self.plans, |out, plan| write_string(out, plan));
        write_list(object.member("entries"), &self.entries, |out, entry| out.push_str(entry));
        object.value("isSample", &Json::Bool(self.is_sample));
        object.string("fault", &self.fault_of_ids().unwrap_or_default());
        drop(object);
        let (script, policy) = &*SCRIPT;
        format!(
            r#"{}<body class="review"><noscript>This page needs its script, which loads and sends nothing.</noscript>
<script type="application/json" id="data">{}</script>
{}<script type="module">{script}</script></body></html>"#,
            head("fillplan review", policy),
            in_element(&data),
            self.elements
        )
    }
}

/// Each word is its start and its end in UTF-16 units, and its four sides in thousandths.
fn write_page(out: &mut String, page: &Page) {
    let mut object = ObjectWriter::new(out);
    object.string("image", page.image.as_ref().map_or("", |image| image.url()));
    let numbers = |Word { span, area, .. }: &Word| {
        let range = span.counted_in(Offsets::Utf16);
        [range.start, range.end].into_iter().chain(area.sides().map(|side| (1000.0 * side).round() as usize))
    };
    write_list(object.member("words"), page.words.iter().flat_map(numbers), |out, number| {
        out.push_str(itoa::Buffer::new().format(number))
    });
}
