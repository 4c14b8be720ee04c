//! A plan's fields as a table.

use std::io::{self, Write};

use comfy_table::{Table, presets};

use super::terminal::visible;
use crate::engine::Members;
use crate::json::Json;
use crate::problem::{listed, shorten};

const DETAIL_CHARS: usize = 60;

pub fn print(plan: &mut Members<'_>) -> io::Result<()> {
    let fields = plan.value("fields").unwrap_or_default();
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["POINTER", "MODE", "TYPE", "ON NULL", "OPTIONS OR CONSTRAINTS"]);
    table.column_iter_mut().for_each(|column| _ = column.set_padding((0, 2)));
    for field in fields.children() {
        let text = |name| field.text(name).unwrap_or_default();
        let pointer = Some(text("pointer")).filter(|pointer| !pointer.is_empty()).unwrap_or("(root)");
        table.add_row(
            [pointer, text("mode"), text("type"), text("on_null"), &shorten(detail(field), DETAIL_CHARS)].map(visible),
        );
    }
    let fingerprint = plan.string("fingerprint").unwrap_or_default();
    writeln!(io::stdout(), "{}\n\nfields: {}, fingerprint: {fingerprint}", table.trim_fmt(), fields.children().count())
}

fn detail(field: &Json<'_>) -> String {
    if let Some(outcomes) = field.get("options").or(field.get("levels")) {
        return listed(outcomes.children());
    }
    let own = ["format", "max_new_tokens"].into_iter().filter_map(|name| Some((name, field.get(name)?)));
    let constraints =
        field.get("constraints").and_then(Json::as_object).into_iter().flat_map(|constraints| constraints.iter());
    listed(
        own.chain(constraints)
            .map(|(name, value)| format!("{name} {}", value.as_str().map_or_else(|| value.to_string(), str::to_owned))),
    )
}
