//! A plan's fields as a table.

use std::io::{self, Write};

use comfy_table::{Table, presets};

use super::terminal::visible;
use crate::base::json::Json;
use crate::base::problem::{listed, shorten};
use crate::schema::plan::{FieldEntry, FieldPlan, Mode};

const DETAIL_CHARS: usize = 60;

pub struct Fields(Table);

impl Fields {
    pub fn new() -> Self {
        let mut table = Table::new();
        table.load_style(presets::NOTHING).set_header(["POINTER", "MODE", "TYPE", "ON NULL", "OPTIONS OR CONSTRAINTS"]);
        table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
        Self(table)
    }

    pub fn add(&mut self, FieldEntry { pointer, field, on_null }: &FieldEntry<'_>) {
        let pointer = if pointer.is_empty() { "(root)" } else { pointer };
        let detail = shorten(detail(field), DETAIL_CHARS);
        self.0.add_row([pointer, field.mode.name(), field.json_type, on_null, &detail].map(visible));
    }

    pub fn print(&self, fingerprint: &str) -> io::Result<()> {
        writeln!(io::stdout(), "{}\n\nfields: {}, fingerprint: {fingerprint}", self.0.trim_fmt(), self.0.row_count())
    }
}

fn detail(field: &FieldPlan<'_>) -> String {
    let max_tokens = match &field.mode {
        Mode::Choice { options, .. } => return listed(options),
        Mode::Score { levels, .. } => return listed(*levels),
        Mode::Generate { max_tokens } => *max_tokens,
        _ => None,
    };
    let own = [("format", field.format), ("max_new_tokens", max_tokens)];
    let own = own.into_iter().filter_map(|(name, value)| Some(format!("{name} {}", value?)));
    let plain = |value: &Json<'_>| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    listed(own.chain(field.constraints.iter().map(|(name, value)| format!("{name} {}", plain(value)))))
}
