//! Golden files for each output. `INSTA_UPDATE=always tests/run` rewrites them.

use std::io::{Cursor, Read};

use calamine::{Reader, Xlsx};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

const MIGRATION: [&str; 4] = ["count", "cases/export.csv", "--old", "old.example.net"];
const COMPARISON: [&str; 3] = ["compare", "cases/export.csv", "formats/screaming-frog.csv"];

fn output(command: &[&str], format: &str) -> Vec<u8> {
    run(&[command, &["--format", format]].concat(), "").stdout
}

fn pretty(json: &[u8]) -> String {
    format!("{:#}", serde_json::from_slice::<Value>(json).unwrap())
}

fn sheets(xlsx: Vec<u8>) -> String {
    let row = |cells: &[calamine::Data]| cells.iter().map(ToString::to_string).collect::<Vec<_>>().join(" | ") + "\n";
    let sheets = Xlsx::new(Cursor::new(xlsx)).unwrap().worksheets();
    sheets.iter().map(|(name, cells)| format!("# {name}\n{}", cells.rows().map(row).collect::<String>())).collect()
}

#[test]
fn a_report_in_each_format() {
    assert_snapshot!("report_text", text(&output(&MIGRATION, "text")));
    assert_snapshot!("report_json", pretty(&output(&MIGRATION, "json")));
    assert_snapshot!("report_csv", text(&output(&MIGRATION, "csv")));
    assert_snapshot!("report_xlsx", sheets(output(&MIGRATION, "xlsx")));
    assert_snapshot!("backlinks_text", text(&output(&["count", "formats/semrush-backlinks.csv"], "text")));
}

#[test]
fn a_comparison_in_each_format() {
    assert_snapshot!("comparison_text", text(&output(&COMPARISON, "text")));
    assert_snapshot!("comparison_json", pretty(&output(&COMPARISON, "json")));
    assert_snapshot!("comparison_csv", text(&output(&COMPARISON, "csv")));
    assert_snapshot!("comparison_xlsx", sheets(output(&COMPARISON, "xlsx")));
}

#[test]
fn sheets_have_frozen_headers_and_filters_but_no_formula() {
    let mut xml = String::new();
    let mut workbook = zip::ZipArchive::new(Cursor::new(output(&MIGRATION, "xlsx"))).unwrap();
    workbook.by_name("xl/worksheets/sheet2.xml").unwrap().read_to_string(&mut xml).unwrap();
    ["state=\"frozen\"", "<autoFilter ref=\"A1:P6\"", "<t>=1+1</t>"].iter().for_each(|part| assert_says(&xml, part));
    assert!(!xml.contains("<f>"));
}

#[test]
fn a_pages_links_show_their_text_and_rel() {
    let page = r#"<html><a href="/a">About us</a> <a rel="nofollow" href="https://blog.example.com/">Blog</a>"#;
    assert_says(
        &text(&run(&["count", "--domain", "example.com"], page).stdout),
        "internal  /a  \"About us\"\nexternal  https://blog.example.com/  (subdomain)  \"Blog\"  rel=nofollow\n",
    );
}

#[test]
fn control_characters_reach_json_but_not_the_terminal() {
    let link = "/a\u{1b}[2J\u{202e}b";
    let request = json!({"domain": "example.com", "urls": [link]}).to_string();
    assert_eq!(urls(&report(&request, &[])), [link]);
    assert_says(&text(&run(&["count"], &request).stdout), "/a\u{fffd}[2J\u{fffd}b");
}

#[test]
fn a_large_json_file_holds_what_standard_output_does() {
    let input = list(100_000) + "\n/a?utm_source=b\nno link";
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.json");
    assert!(run(&["count", "--output", path.to_str().unwrap()], &input).status.success());
    let saved: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert_eq!(saved["fixes"][0]["finding"], "tracking_parameters");
    assert!(saved == report(input, &[]));
}

#[test]
fn a_sheet_gives_its_size_and_the_address_of_each_row_and_cell() {
    let mut workbook =
        zip::ZipArchive::new(Cursor::new(run(&["count", "--format", "xlsx"], FIVE_LINKS).stdout)).unwrap();
    let links = std::io::read_to_string(workbook.by_name("xl/worksheets/sheet2.xml").unwrap()).unwrap();
    assert_says(&links, r#"<dimension ref="A1:P6"/>"#);
    assert_says(&links, r#"<row r="6"><c r="A6""#);
    assert!(!links.contains("<row>") && links.matches("<c ").count() == links.matches("<c r=").count());
}
