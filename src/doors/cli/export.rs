//! `export`: a run and its labels as one table.

use std::collections::BTreeMap;
use std::io::{self, BufWriter, IsTerminal, Write};

use super::Exit;
use super::args::{self, TableFormat};
use super::terminal::{safe_json, visible};
use crate::base::problem::listed;
use crate::doors::wire::stored::Places;
use crate::evidence::export::Export;
use crate::syntax::parse;

pub fn run(arguments: &args::Export) -> Result<(), Exit> {
    let (results, labels) = arguments.run.read([])?;
    let mut export = arguments.rows.as_ref().map_or_else(Export::new, |pointer| Export::new().rows(pointer));
    let mut counts = BTreeMap::<_, usize>::new();
    for (id, line) in results.in_file_order() {
        let (result, label) = (results.answer(id, None, Places::STATUSES)?, labels.label(id)?);
        *counts.entry(export.add_as(parse::member("id", &line.id)?, result.as_ref(), label.as_ref())).or_default() += 1;
    }
    export.check_list().map_err(|refusal| Exit::Usage(refusal.detail[0].msg.clone()))?;
    let mut out = BufWriter::new(io::stdout());
    match arguments.format {
        TableFormat::Json => export.json_lines().try_for_each(|row| writeln!(out, "{}", safe_json(&row))),
        TableFormat::Csv if io::stdout().is_terminal() => {
            export.csv().lines().try_for_each(|line| writeln!(out, "{}", visible(line)))
        }
        TableFormat::Csv => write!(out, "{}", export.csv()),
    }?;
    out.flush()?;
    labels.name_unpaired(&results, "labels without a result, which are not exported")?;
    Ok(writeln!(
        io::stderr(),
        "{}",
        listed(counts.iter().map(|(standing, count)| format!("{count} {}", <&str>::from(standing))))
    )?)
}
