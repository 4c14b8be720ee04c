//! The manual's examples give what it shows.

use serde_json::{Value, json};

use crate::support::*;

/// The contents of the page's code blocks in this language.
fn blocks<'p>(page: &'p str, language: &str) -> Vec<&'p str> {
    let blocks = page.split("\n```").skip(1).step_by(2);
    blocks.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn assert_shown(reply: &Value, shown: &Value) {
    for (name, shown) in shown.as_object().unwrap() {
        if name == "request" { assert_shown(&reply[name], shown) } else { assert_eq!(&reply[name], shown, "{name}") }
    }
}

/// Each `curl` block is followed by a `json` block with its reply, or with some members of it.
fn check_requests(path: &str, least: usize) {
    let (page, server) = (project_file(path), Server::start(&[]));
    let examples: Vec<_> = page.match_indices("\n```sh\ncurl -s localhost:7411").map(|(at, _)| &page[at..]).collect();
    assert!(examples.len() >= least);
    for example in examples {
        let (command, body) = blocks(example, "sh")[0].split_once(" -d '").unwrap();
        let reply = server.post(command.split_once("7411").unwrap().1, body.strip_suffix('\'').unwrap()).json();
        assert_shown(&reply, &parse(blocks(example, "json")[0]));
    }
}

#[test]
fn requests_get_the_replies_shown() {
    check_requests("README.md", 3);
    for page in ["prepare", "plans", "grounding", "errors", "providers", "long-sources", "doubts", "scoring"] {
        check_requests(&format!("docs/{page}.md"), 1);
    }
}

/// The rows of the table with this header. Of a cell in code marks only the code is kept.
fn rows(page: &str, header: &str) -> Vec<Vec<String>> {
    let cell = |cell: &str| {
        let marks = &cell[..cell.len() - cell.trim_start_matches('`').len()];
        let code = if marks.is_empty() { cell } else { cell.split(marks).nth(1).unwrap() };
        code.trim().replace('⏎', "\n").replace("<BOM>", "\u{feff}").replace("\\|", "|")
    };
    let lines = page.split(header).skip(1).flat_map(|table| table.lines().skip(2).take_while(|line| !line.is_empty()));
    let rows: Vec<_> = lines.map(|line| line[2..line.len() - 2].split(" | ").map(cell).collect()).collect();
    assert!(!rows.is_empty(), "no table {header}");
    rows
}

#[track_caller]
fn assert_repaired(request: &Value, kind: &str, value: &str) {
    let reply = guessed(request);
    assert_eq!(reply["value"], parse(value), "{reply}");
    assert!(each(&reply["repairs"], "kind").contains(&kind), "no {kind} in {reply}");
}

#[test]
fn repairs_are_as_shown() {
    let page = project_file("docs/recovery.md");
    for row in rows(&page, "| kind | output | value |") {
        assert_repaired(&json!({"output": row[1]}), &row[0], &row[2]);
    }
    for row in rows(&page, "| kind | schema | written | value |") {
        assert_repaired(&json!({"schema": parse(&row[1]), "output": row[2], "target": "openai"}), &row[0], &row[3]);
    }
    for row in rows(&page, "| kind | schema | output | value |") {
        assert_repaired(&json!({"schema": parse(&row[1]), "output": row[2], "coerce": "lenient"}), &row[0], &row[3]);
    }
}

#[test]
fn streams_are_as_shown() {
    for row in rows(&project_file("docs/streaming.md"), "| text so far | shown | why |") {
        assert_eq!(crate::stream::shown_of(&row[0]), parse(&row[1]), "{}", row[0]);
    }
}

#[test]
fn refusals_are_as_shown() {
    for row in rows(&project_file("docs/recovery.md"), "| output | code | why |") {
        assert_eq!(refusal(&validate(&json!({"output": row[0]}))).1, row[1], "{}", row[0]);
    }
}

#[test]
fn the_operations_page_lists_every_setting() {
    let help = String::from_utf8(binary().args(["serve", "--help"]).output().unwrap().stdout).unwrap();
    let page = project_file("docs/operations.md");
    let flags: Vec<_> = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()).collect();
    assert!(flags.len() > 5);
    for flag in flags {
        assert!(page.contains(&format!("`--{flag}`")), "the page lacks --{flag}");
        assert!(
            help.contains(&format!("FILLPLAN_{}", flag.to_uppercase().replace('-', "_"))),
            "{flag} has no variable"
        );
    }
}

#[test]
fn the_readme_commands_run_on_the_example_files() {
    let page = project_file("README.md");
    let block = blocks(&page, "sh").into_iter().find(|block| block.starts_with("cd ")).unwrap();
    let lines: Vec<Vec<_>> =
        block.lines().map(|line| line.split('#').next().unwrap().split_whitespace().collect()).collect();
    let run = |words: &Vec<&str>| {
        let output = binary().current_dir(project_path(lines[0][1])).args(&words[1..]).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let expected = [(0, "1284.50"), (1, "/total 1"), (0, "structured_outputs"), (0, "extract.date")];
    assert_eq!(lines.len(), 1 + expected.len());
    for ((code, printed), (wanted_code, wanted)) in lines[1..].iter().map(run).zip(expected) {
        assert!(code == wanted_code && printed.contains(wanted), "{code}: {printed}");
    }
}

#[test]
fn the_two_weeks_print_what_is_shown() {
    let (page, folder) = (project_file("docs/scoring.md"), tempfile::tempdir().unwrap());
    let commands = blocks(&page, "sh")[..2].join("\n");
    let mut lines = commands.lines();
    for entry in std::fs::read_dir(project_path(lines.next().unwrap().strip_prefix("cd ").unwrap())).unwrap() {
        let path = entry.unwrap().path();
        std::fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
    }
    let mut all_told = String::new();
    for (command, file) in lines.map(|line| line.split_once(" > ").unwrap()) {
        let (status, printed, told) = run_in(folder.path(), &[], command.strip_prefix("fillplan ").unwrap());
        assert!(status == 0 && !printed.is_empty(), "{command}: {told}");
        std::fs::write(folder.path().join(file), printed).unwrap();
        all_told += &told;
    }
    let shown = blocks(&page, "text");
    assert!(shown.len() == 2 && shown.iter().all(|line| all_told.contains(line)), "{all_told}");
}
