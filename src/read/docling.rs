//! Docling's JSON. It has paragraphs and the cells of tables in the order of reading, each with one box.

use std::collections::{BTreeMap, HashSet};

use hayro::kurbo::Rect;
use serde_json::Value;

use super::arrange::area_of;
use super::text::PageText;
use super::{Fault, Size};
use crate::base::document::Area;

/// Columns of a table. A file that claims more is damaged.
const COLUMNS: u64 = 1_000;

struct DoclingReader<'j> {
    json: &'j Value,
    pages: BTreeMap<usize, PageText>,
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

pub fn pages(json: &Value) -> Result<BTreeMap<usize, PageText>, Fault> {
    let mut reader = DoclingReader { json, pages: BTreeMap::new() };
    // What the body does not lead to, such as the footers of pages, comes last.
    let unlisted = items(&json["tables"]).iter().rev().chain(items(&json["texts"]).iter().rev());
    let (mut waiting, mut seen): (Vec<_>, _) = (unlisted.chain([&json["body"]]).collect(), HashSet::new());
    while let Some(item) = waiting.pop() {
        if seen.insert(std::ptr::from_ref(item)) {
            reader.add(item)?;
            let children = items(&item["children"]).iter().rev();
            waiting.extend(children.filter_map(|child| json.pointer(child["$ref"].as_str()?.strip_prefix('#')?)));
        }
    }
    Ok(reader.pages)
}

impl DoclingReader<'_> {
    fn add(&mut self, item: &Value) -> Result<(), Fault> {
        let places = items(&item["prov"]);
        if let (Some(cells), Some(place)) = (item["data"]["table_cells"].as_array(), places.first()) {
            return self.add_table(cells, place);
        }
        let mut rest = item["text"].as_str().unwrap_or_default();
        for (index, place) in places.iter().enumerate() {
            // A paragraph may run on in the next column or page.
            let start_of = |place: &Value| place["charspan"][0].as_u64().unwrap_or(0) as usize;
            let length = places
                .get(index + 1)
                .and_then(|next| rest.char_indices().nth(start_of(next).saturating_sub(start_of(place))));
            let (own, later) = rest.split_at(length.map_or(rest.len(), |(bytes, _)| bytes));
            if !own.trim().is_empty() {
                let (area, page) = (self.area(&place["bbox"], place)?, self.page(place));
                page.word(own.trim(), area);
                page.marks("\n");
            }
            rest = later;
        }
        Ok(())
    }

    fn add_table(&mut self, cells: &[Value], place: &Value) -> Result<(), Fault> {
        let position = |cell: &Value| {
            ["start_row_offset_idx", "start_col_offset_idx"].map(|name| cell[name].as_u64().unwrap_or(0))
        };
        let mut cells: Vec<_> = cells.iter().filter(|cell| position(cell)[1] < COLUMNS).collect();
        cells.sort_by_key(|cell| position(cell));
        let last_column = cells.iter().map(|cell| position(cell)[1]).max().unwrap_or(0);
        self.page(place).marks("\n");
        for row in cells.chunk_by(|a, b| position(a)[0] == position(b)[0]) {
            let mut row = row.iter().peekable();
            for column in 0..=last_column {
                self.page(place).marks("| ");
                while let Some(cell) = row.next_if(|cell| position(cell)[1] == column) {
                    let area =
                        self.area(if cell["bbox"].is_object() { &cell["bbox"] } else { &place["bbox"] }, place)?;
                    let (text, page) = (cell["text"].as_str().unwrap_or_default().trim(), self.page(place));
                    if !text.is_empty() {
                        page.word(text, area);
                        page.marks(" ");
                    }
                }
            }
            self.page(place).marks("|\n");
        }
        self.page(place).marks("\n");
        Ok(())
    }

    fn page(&mut self, place: &Value) -> &mut PageText {
        self.pages.entry(place["page_no"].as_u64().unwrap_or(1) as usize).or_default()
    }

    /// It counts from the bottom left in texts, and from the top left in the cells of tables.
    fn area(&self, written: &Value, place: &Value) -> Result<Area, Fault> {
        let size = &self.json["pages"][place["page_no"].to_string()]["size"];
        let numbers = [&size["width"], &size["height"], &written["l"], &written["t"], &written["r"], &written["b"]]
            .map(Value::as_f64);
        let [Some(width @ 1.0..), Some(height @ 1.0..), Some(left), Some(top), Some(right), Some(bottom)] = numbers
        else {
            return Err("Docling's output lacks a box, or the size of a page".to_owned());
        };
        let [top, bottom] = [top, bottom].map(|y| if written["coord_origin"] == "BOTTOMLEFT" { height - y } else { y });
        Ok(area_of(Rect::new(left, top, right, bottom).abs(), Size { width, height }))
    }
}
