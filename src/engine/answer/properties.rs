//! Tests the properties that must hold for any input.

use std::path::Path;

use proptest::prelude::*;
use serde_json::Value;

use super::request::{Content, Request, Source};
use super::run::answer;
use crate::budget::{Budget, Limits, Machine};
use crate::read::{Format, Input};
use crate::report::summary;
use crate::words::FrontEnd;

fn request(bytes: &[u8]) -> Request {
    Request::new(
        Content::Files(vec![Source::File(Input { name: "input".to_owned(), blob: bytes.into() })]),
        FrontEnd::Chat,
    )
}

fn output(request: Request, format: Format, budget: &Budget) -> Vec<u8> {
    let mut out = Vec::new();
    crate::report::write(&answer(request, format, budget).unwrap(), format, &mut out, budget.scratch()).unwrap();
    out
}

fn assert_cuts_change_nothing(bytes: &[u8], site: Option<&str>, threads: usize, chunk_bytes: usize, most_links: u64) {
    let outputs = |threads: usize, chunk_bytes: usize| {
        let machine = Machine { threads: threads.try_into().unwrap(), chunk_bytes, ..Machine::default() };
        [Format::Json, Format::Csv].map(|format| {
            let budget = Budget::new(Limits { links: most_links, ..Limits::default() }, machine.clone());
            let request = Request { site: site.map(|site| site.parse().unwrap()), ..request(bytes) };
            String::from_utf8(output(request, format, &budget)).unwrap()
        })
    };
    assert_eq!(outputs(threads, chunk_bytes), outputs(1, 1 << 20));
}

fn reports(request: Request) -> Vec<Value> {
    let json = output(request, Format::Json, &Budget::default());
    serde_json::Deserializer::from_slice(&json).into_iter().map(Result::unwrap).collect()
}

fn verdicts(bytes: &[u8]) -> Vec<[Value; 2]> {
    let report = reports(request(bytes)).remove(0);
    let links = report["links"].as_array().unwrap_or_else(|| panic!("{report}"));
    links.iter().map(|link| [link["url"].clone(), link["classification"].clone()]).collect()
}

fn fixtures() -> Vec<Vec<u8>> {
    let folders = ["cases", "formats", "reading"]
        .map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/fixtures").join(name));
    let mut paths: Vec<_> =
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

fn encoded(text: &str, way: u8) -> Vec<u8> {
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    match way {
        0 => text.trim_end_matches('\n').into(),
        1 => text.replace('\n', "\r").into(),
        2 => marked.into(),
        3 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Each line comes with the number of links that it has, which is 0 for a line that is skipped.
const LINES: [(&str, usize); 14] = [
    ("", 0),
    ("/a", 1),
    ("team", 1),
    ("/a https://example.net/", 2),
    ("[a](/a) https://example.net/", 2),
    ("/b Guide <https://example.net/>", 2),
    ("/a [b](/b) [c](/c)", 3),
    ("Home\t/a\t/b", 2),
    ("scope: www", 0),
    ("scoop: vanilla", 0),
    ("see https://example.net/", 0),
    ("Thanks", 0),
    ("Site: example.com", 0),
    ("http://", 0),
];
const RARE_ROWS: [[&str; 4]; 4] = [
    ["https://example.net/", "https://example.com/", "", ""],
    ["example.org/post", "https://example.com/", "", ""],
    ["https://example.com/", "https://example.com/a.png", "Image", ""],
    ["", "https://example.com/gone", "", "404"],
];
const ROW_PIECES: [&[&str]; 5] = [
    &["Hyperlink", "Hyperlink", "Hyperlink", "Image", "HTTP Redirect", "HTML Canonical", "odd"],
    &["https://example.com/", "https://example.com/", "https://example.com/a", "https://example.org/x", ""],
    &[
        "https://example.com/",
        "https://example.com/a#b",
        "/a?utm_x=1",
        "http://localhost/",
        "https://b.example.net/é",
        "word",
        "http://",
    ],
    &["200", "200", "301", "404", "", "gone"],
    &["more", "", "\"a,\nb\"", "\"a\r\n\n\"\"b\"\"\"", "5\" disk", "\u{feff}a\"", "\"b\"", "=1"],
];
const LINK: &str = r"(https://example\.com|http://example\.net|//www\.example\.com|)/[a-zé]{1,4}([,;?#][a-z])?";

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn decoration_and_encoding_change_nothing(links in prop::collection::vec((LINK, 0..8usize), 1..8), way in 0..5u8) {
        let styles = ["{}", "- {}", "12. {}", "• <{}>", "[a label]({})", "  {}\u{a0}", "\u{200b}{}\n", "label <{}>"];
        let plain: String = links.iter().map(|(link, _)| format!("{link}\n")).collect();
        let decorated: String = links.iter().map(|(link, style)| styles[*style].replace("{}", link) + "\n").collect();
        let expected = verdicts(format!("example.com\n{plain}").as_bytes());
        prop_assert_eq!(expected.len(), links.len());
        prop_assert_eq!(verdicts(&encoded(&format!("Hello,\nDomain: example.com\n{decorated}"), way)), expected);
    }

    #[test]
    fn every_line_and_every_link_on_it_is_counted_a_setting_or_skipped(
        lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..12),
    ) {
        let text: String = lines.iter().map(|(line, _)| format!("{line}\n")).collect();
        let report = reports(request(format!("example.com\n/first\n{text}").as_bytes())).remove(0);
        let on_line = |list: &str, number: usize| {
            report[list].as_array().unwrap().iter().filter(|item| item["line"] == number).count()
        };
        for (number, (line, links)) in (3..).zip(&lines) {
            let ending = (on_line("links", number), on_line("skipped", number));
            let may_be_neither = line.is_empty() || line.starts_with("scope:");
            prop_assert!(ending == (0, 1) || (ending == (*links, 0) && (*links > 0 || may_be_neither)), "{line}: {ending:?}");
        }
    }

    #[test]
    fn the_fast_paths_of_a_list_change_nothing(lines in prop::collection::vec(prop::sample::select(&LINES[..]), 0..12)) {
        // A leading space keeps a line from every fast path.
        let report = |indent: &str, empty_lines: usize| {
            let text: String = lines.iter().map(|(line, _)| format!("{indent}{line}\n")).collect();
            reports(request(format!("example.com\n/first\n{text}{}", "\n".repeat(empty_lines)).as_bytes()))
        };
        prop_assert_eq!(report("", 700), report(" ", 0));
    }

    #[test]
    fn threads_and_cuts_change_no_byte_of_a_table(
        rows in prop::collection::vec(ROW_PIECES.map(prop::sample::select), 1..30),
        stray_quote in prop::option::weighted(0.2, any::<prop::sample::Index>()),
        (threads, chunk_bytes, way) in (1..4usize, 1..400usize, 0..5u8),
        site in prop::option::of(Just("example.com")),
        most_links in prop_oneof![9 => Just(1000u64), 1 => 1..30u64],
    ) {
        let mut rows: Vec<String> = rows.iter().map(|cells| cells.join(",") + "\n").collect();
        if let Some(at) = stray_quote {
            at.get_mut(&mut rows).insert(0, '"');
        }
        let table = format!("Type,Source,Destination,Status Code,Anchor\n{}", rows.concat());
        assert_cuts_change_nothing(&encoded(&table, way), site, threads, chunk_bytes, most_links);
    }

    #[test]
    fn threads_and_cuts_change_no_byte_of_a_list(
        lines in prop::collection::vec(prop_oneof![
            prop::sample::select(&LINES[..]).prop_map(|(line, _)| line.to_owned()),
            "date: 2026-12-0[12]|http://localhost/|/a b",
            LINK,
        ], 0..40),
        (threads, chunk_bytes, way) in (1..4usize, 1..60usize, 0..5u8),
    ) {
        let list = format!("example.com\n/first\n{}\n", lines.join("\n"));
        assert_cuts_change_nothing(&encoded(&list, way), None, threads, chunk_bytes, 1000);
    }

    #[test]
    fn the_order_of_rows_changes_no_result(
        rare in prop::collection::vec(prop::sample::select(&RARE_ROWS[..]), 1..4),
        is_json: bool,
    ) {
        let table = |rows: &[[&str; 4]]| {
            let names = ["source", "url", "type", "status"];
            let record = |row: &[&str; 4]| {
                let filled = names.iter().zip(row).filter(|(_, cell)| !cell.is_empty());
                Value::from_iter(filled.map(|(name, cell)| (*name, *cell))).to_string()
            };
            let lines: Vec<String> = match is_json {
                true => rows.iter().map(record).collect(),
                false => [names].iter().chain(rows).map(|row| row.join(",")).collect(),
            };
            let site = "example.com".parse().ok();
            let report = reports(Request { site, ..request((lines.join("\n") + "\n").as_bytes()) }).remove(0);
            let findings = report["findings"].as_array().unwrap().iter();
            let counts: Vec<Value> = findings.map(|finding| finding["count"].clone()).collect();
            (report["directions"].clone(), report["input"]["left_out"].clone(), counts)
        };
        let usual = [["", "https://example.com/a", "", ""]; 210];
        prop_assert_eq!(table(&[&rare, &usual[..]].concat()), table(&[&usual[..], &rare].concat()));
    }

    #[test]
    fn a_table_gives_what_its_list_gives(
        rows in prop::collection::vec((LINK, "[a ,;\t\"\n]{0,6}"), 1..8),
        separator in prop::sample::select(b",;\t|".to_vec()),
        title in prop::sample::select(vec!["", "All links\n\n"]),
        way in 0..5u8,
    ) {
        let mut table = csv::WriterBuilder::new().delimiter(separator).from_writer(title.as_bytes().to_vec());
        table.write_record(["Anchor", "SOURCE", "destination"]).unwrap();
        rows.iter().for_each(|(link, anchor)| table.write_record([anchor, "https://example.com/", link]).unwrap());
        let table = format!("example.com\n{}", String::from_utf8(table.into_inner().unwrap()).unwrap());
        let list: String = rows.iter().map(|(link, _)| format!("\n{link}")).collect();
        prop_assert_eq!(verdicts(&encoded(&table, way)), verdicts(format!("example.com{list}").as_bytes()));
    }
}

proptest! {
    #![proptest_config(crate::seeded(2000))]

    #[test]
    fn damaged_files_never_panic_and_their_totals_add_up(
        mut bytes in prop::sample::select(fixtures()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9usize, prop_oneof![
            prop::collection::vec(any::<u8>(), 0..3),
            "[\"<>\\[\\]{}(),;:\n\t@*/é€ -]{1,3}".prop_map(String::into_bytes),
        ]), 0..5),
    ) {
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + removed), inserted);
        }
        let budget = Budget::default();
        let answer = answer(request(&bytes), Format::Csv, &budget).unwrap();
        prop_assert!(!summary::of_answer(&answer).unwrap().is_empty() || answer.failures().next().is_some());
        for report in reports(request(&bytes)).iter().filter(|report| report["error"].is_null()) {
            let number = |name: &str| report[name].as_u64().unwrap();
            let sum = |group: &Value| group.as_object().unwrap().values().map(|count| count.as_u64().unwrap()).sum::<u64>();
            let length = |name: &str| report[name].as_array().unwrap().len() as u64;
            let millionths = |name: &str| (report[name].as_f64().unwrap() * 1e6).round();
            let parts = [number("internal_links") + number("external_links"), sum(&report["directions"]), sum(&report["forms"]), length("links")];
            prop_assert_eq!(parts, [number("total_links"); 4]);
            prop_assert_eq!(sum(&report["internal_forms"]), number("internal_links"));
            prop_assert_eq!(millionths("internal_ratio") + millionths("external_ratio"), 1e6);
        }
    }
}
