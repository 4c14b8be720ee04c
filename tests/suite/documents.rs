//! PDFs and scans: `fillplan read`, and a document as the source of each route.

use serde_json::{Value, json};

use crate::support::paper::*;
use crate::support::*;

/// Its status, the document of each file that could be read, and standard error.
fn read(files: &[(&str, &[u8])], arguments: &str) -> (i32, Vec<Value>, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let (status, printed, told) = run_in(folder.path(), &[], &format!("read {arguments}"));
    let documents: Vec<_> = printed.lines().map(|line| parse(line)["context"].take()).collect();
    documents.iter().for_each(|document| assert_described("Document", document));
    (status, documents, told)
}

fn document(file: &[u8]) -> Value {
    read(&[("file", file)], "file").1.remove(0)
}

fn recognized(ocr: &str) -> Value {
    let (_, mut documents, told) = read(&[("scan", &png(64)), ("ocr", ocr.as_bytes())], "scan --ocr ocr");
    documents.pop().unwrap_or_else(|| panic!("{told}"))
}

fn words_by_line(document: &Value) -> Vec<String> {
    let lines =
        document["text"].as_str().unwrap().lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect()
}

fn bill() -> Value {
    document(&pdf(&[&[(100, 100, "Invoice from Harlow Paper")], &[(400, 200, "1,284.50"), (100, 200, "Total due")]]))
}

fn invoice() -> Value {
    object(&json!({"firm": "string", "total": "number"}))
}

const RIGHT: &str = r#"{"firm": "Harlow Paper", "total": 1284.5}"#;

#[test]
fn rows_and_columns_are_kept_in_whatever_order_they_were_drawn() {
    let table = document(&pdf(&[&[
        (300, 130, "Red oak"),
        (100, 100, "Code"),
        (100, 130, "A1"),
        (300, 100, "Item"),
        (300, 160, "Elm"),
    ]]));
    let text = table["text"].as_str().unwrap();
    assert_eq!(words_by_line(&table), ["Code Item", "A1 Red oak", "Elm"]);
    let column = |word: &str| text.lines().find_map(|line| line.find(word)).unwrap();
    assert!(column("Item") == column("Red") && column("Item") == column("Elm") && text.ends_with('\x0c'), "{text}");
}

#[test]
fn a_box_is_where_the_word_is_displayed_on_a_turned_page() {
    let drawn = b"BT /F1 12 Tf 0 1 -1 0 100 50 Tm (Total 12) Tj ET".to_vec();
    let turned = document(&pdf_with(&[("/Rotate 90", drawn)], ""));
    let [left, top] = [0, 1].map(|side| turned["pages"][0]["words"][0]["box"][side].as_f64().unwrap());
    assert_eq!(words_by_line(&turned), ["Total 12"]);
    assert!((left - 50.0 / 800.0).abs() < 0.01 && (top - 91.0 / 600.0).abs() < 0.01, "{left} {top}");
}

#[test]
fn each_engine_gives_the_same_text() {
    let tsv = "level\tpage_num\tblock_num\tpar_num\tline_num\tword_num\tleft\ttop\twidth\theight\tconf\ttext\r\n\
        1\t1\t0\t0\t0\t0\t0\t0\t1000\t1000\t-1\t\r\n5\t1\t1\t1\t1\t1\t700\t500\t100\t30\t96\t12.50\r\n5\t1\t1\t1\t1\t2\t100\t502\t100\t30\t96\tTotal\r\n";
    let block = |text: &str, left: f64| json!({"BlockType": "WORD", "Text": text, "Geometry": {"BoundingBox": {"Left": left, "Top": 0.5, "Width": 0.1, "Height": 0.03}}});
    let textract = json!({"Blocks": [{"BlockType": "PAGE"}, block("12.50", 0.7), block("Total", 0.1)]});
    let plain = json!({"pages": [{"words": [{"text": "12.50", "box": [0.7, 0.5, 0.8, 0.53]}, {"text": "Total", "box": [0.1, 0.5, 0.2, 0.53]}]}]});
    let item = |text: &str, left: u32| json!({"text": text, "prov": [{"page_no": 1, "bbox": {"l": left, "t": 50, "r": left + 10, "b": 47, "coord_origin": "BOTTOMLEFT"}}]});
    let docling = json!({"schema_name": "DoclingDocument", "pages": {"1": {"size": {"width": 100, "height": 100}}}, "texts": [item("Total", 10), item("12.50", 70)]});
    for ocr in [format!("\u{feff}{tsv}"), textract.to_string(), plain.to_string(), docling.to_string()] {
        let scan = recognized(&ocr);
        assert_eq!(
            (words_by_line(&scan).join(" "), &scan["pages"][0]["words"][1]["box"]),
            ("Total 12.50".to_owned(), &json!([0.7, 0.5, 0.8, 0.53])),
            "{ocr}"
        );
    }
}

#[test]
fn hebrew_is_in_reading_order_and_japanese_has_no_spaces() {
    let line = |words: &[&str]| {
        let placed = words.iter().enumerate().map(
            |(at, text)| json!({"text": text, "box": [0.1 + 0.11 * at as f64, 0.5, 0.2 + 0.11 * at as f64, 0.55]}),
        );
        words_by_line(&recognized(&json!({"pages": [{"words": placed.collect::<Value>()}]}).to_string())).concat()
    };
    assert_eq!(line(&["12.50", "לתשלום", "סך"]), "סך לתשלום 12.50");
    assert_eq!(line(&["合", "計", "1,200"]), "合計 1,200");
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_its_cause_and_costs_no_other() {
    let good = pdf(&[&[(100, 100, "Harlow")]]);
    let key = format!("<{}>", "ab".repeat(32));
    let locked = pdf_with(
        &[("", Vec::new())],
        &format!("/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O {key} /U {key} >>"),
    );
    let bomb = pdf_with(&[("", deflated(&vec![b' '; 200 << 20]))], "");
    let files: [(&str, &[u8], &str); 8] = [
        ("empty", b"", "empty"),
        ("torn", &good[..good.len() / 2], "cut short"),
        ("locked", &locked, "encrypted"),
        ("text", b"Total 12", "no PDF"),
        ("bomb", &bomb, "unpacks"),
        ("long", &pdf(&vec![&[][..]; 10_001]), "10001 pages"),
        ("huge", &png(60_000), "pixels"),
        ("half", &png(100), "damaged"),
    ];
    let named: Vec<_> = files.iter().map(|(name, bytes, _)| (*name, *bytes)).chain([("good", &good[..])]).collect();
    let (status, documents, told) = read(&named, &named.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" "));
    assert_eq!((status, documents.len()), (2, 1), "{told}");
    for ((name, _, cause), line) in files.iter().zip(told.lines()) {
        assert!(line.contains(&format!("read {name}:")) && line.contains(cause), "{name}: {line}");
    }
}

#[test]
fn no_damage_to_a_file_makes_reading_fail_otherwise() {
    let (good, mut dice) = (pdf(&[&[(100, 100, "Harlow Paper")]]), fastrand::Rng::with_seed(1));
    let damaged: Vec<_> = (0..150)
        .map(|number| {
            let mut bytes = good.clone();
            (0..4).for_each(|_| bytes[dice.usize(9..good.len())] = *dice.choice(b"0129 /<>[]()R-").unwrap());
            (number.to_string(), bytes)
        })
        .collect();
    let files: Vec<_> = damaged.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])).collect();
    let (_, documents, told) =
        read(&files, &format!("--no-images {}", files.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ")));
    assert_eq!(documents.len() + told.matches("Cannot read").count(), files.len(), "{told}");
}

#[test]
fn values_and_rivals_have_boxes() {
    let answers = json!([{"output": RIGHT}, {"output": r#"{"firm": "Invoice", "total": 1284.5}"#}]);
    let reply = validate(&json!({"schema": invoice(), "context": bill(), "answers": answers}));
    let total = &reply["grounding"][1]["boxes"][0];
    assert!(total["page"] == 2 && (total["box"][0].as_f64().unwrap() - 400.0 / 600.0).abs() < 0.01, "{total}");
    assert_eq!(reply["doubts"][0]["rivals"][0]["boxes"][0]["page"], 1);
}

#[test]
fn a_conversation_shows_what_was_asked_for_and_a_piece_only_its_own_pages() {
    for (members, images, has_text) in [
        (json!({}), vec![0], true),
        (json!({"show": "both"}), vec![2], true),
        (json!({"show": "images"}), vec![2], false),
    ] {
        let mut job = json!({"schema": invoice(), "target": "openai", "context": bill()});
        job.as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        let mut sent = Vec::new();
        let (reply, _) = converse(&mut job, |wanted| {
            sent.push(wanted["request"].to_string());
            chat(RIGHT, "stop")
        });
        let counts: Vec<_> = sent.iter().map(|request| request.matches("data:image/").count()).collect();
        assert_eq!(
            (counts, sent[0].contains("Harlow Paper"), doubts(&reply).len()),
            (images, has_text, 0),
            "{members}"
        );
    }
    let page: Vec<_> = (1..30).map(|line| (100, 20 * line, "A line of a long letter, which says little.")).collect();
    let long = document(&pdf(&[&page, &page, &page]));
    let prepared =
        prepare(&json!({"schema": invoice(), "target": "anthropic", "context": long, "show": "both", "split": 1500}));
    let counts: Vec<_> =
        items(&prepared["pieces"]).iter().map(|piece| piece.to_string().matches("media_type").count()).collect();
    assert!(counts.len() >= 3 && counts.iter().all(|count| (1..=2).contains(count)), "{counts:?}");
}

#[test]
fn a_scan_without_words_is_shown_to_two_providers_and_raises_no_false_doubt() {
    let mut job = json!({"schema": invoice(), "target": "openai", "context": document(&png(64)), "opinions": [{"target": "gemini"}]});
    let (reply, _) = converse(&mut job, |wanted| {
        assert!(wanted.to_string().contains(if wanted["opinion"] == 0 { "image_url" } else { "inlineData" }));
        chat(RIGHT, "stop")
    });
    assert_eq!((doubts(&reply).len(), each(&reply["warnings"], "code")), (0, vec!["nothing_to_ground"]));
    job["show"] = "text".into();
    assert_eq!(refusal(&fill(&job)).1, "nothing_to_show");
}

#[test]
fn more_images_than_a_provider_takes_are_refused_before_any_is_sent() {
    let page = document(&png(64))["pages"][0].take();
    let context = json!({"text": "", "pages": vec![page; 21]});
    let reply = prepare(&json!({"schema": invoice(), "target": "bedrock", "context": context}));
    assert_eq!(refusal(&reply).1, "too_many_images");
}

#[test]
fn a_document_that_could_load_something_or_points_outside_its_text_is_refused() {
    let pages = [
        json!({"words": [{"start": 0, "end": 9, "box": [0, 0, 1, 1]}]}),
        json!({"words": [{"start": 0, "end": 3, "box": [10, 10, 90, 40]}]}),
        json!({"words": [], "image": "https://example.org/a.png"}),
        json!({"words": [], "image": "data:image/svg+xml;base64,AAAA"}),
    ];
    for page in pages {
        let reply =
            validate(&json!({"schema": invoice(), "output": RIGHT, "context": {"text": "oak", "pages": [page]}}));
        assert_eq!(refusal(&reply), ("invalid_request", "invalid_member"), "{page}");
    }
}

#[test]
fn a_stored_document_opens() {
    let stored = parse(&project_file("tests/stored/document-1.json"));
    let reply = validate(&json!({"schema": invoice(), "output": RIGHT, "context": stored}));
    assert_eq!(reply["grounding"][1]["boxes"], json!([{"page": 1, "box": [0.7, 0.5, 0.8, 0.53]}]));
}

#[test]
fn a_stamp_does_not_hide_a_scanned_page_from_the_model() {
    let picture =
        |side: u32| format!("q {side} 0 0 {side} 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd EI Q\n").into_bytes();
    let page = |side| ("", [picture(side), printed(&[(100, 780, "Scanned with a phone")])].concat());
    let read = document(&pdf_with(&[page(600), page(60)], ""));
    assert_eq!([&read["pages"][0]["scanned"], &read["pages"][1]["scanned"]], [&json!(true), &Value::Null]);
    let request = prepare(&json!({"schema": invoice(), "target": "openai", "context": read})).to_string();
    assert_eq!(request.matches("data:image/").count(), 1);
}
