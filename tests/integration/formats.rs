//! Every fixture against its folder's `expected.tsv`, and files that are damaged or unclear.

use serde_json::Value;

use crate::support::*;

fn observed(reports: &[Value], name: &str) -> String {
    let first = &reports[0];
    let inside = |value: &Value, key: &&str| match value.as_array() {
        Some(items) if *key == "count" => items.len().into(),
        Some(items) => items.get(key.parse::<usize>().unwrap()).cloned().unwrap_or_default(),
        None => value[*key].clone(),
    };
    let follow = |start: &Value, keys: &[&str]| keys.iter().fold(start.clone(), |value, key| inside(&value, key));
    let value = match name.split('.').collect::<Vec<_>>()[..] {
        ["reports"] => reports.len().into(),
        ["error"] => first["error"]["code"].clone(),
        ["skipped"] => first["skipped"].as_array().unwrap().len().into(),
        ["problems"] => {
            first["causes"].as_array().unwrap().iter().filter(|it| it["severity"] != "notice").count().into()
        }
        ["note"] => first["notes"].to_string().to_lowercase().into(),
        ["finding", code] => finding(first, code).into(),
        [list @ ("issues" | "causes"), code] if code != "count" => {
            first[list].as_array().unwrap().iter().filter(|item| item["finding"] == code).count().into()
        }
        ["first", code, ref keys @ ..] => follow(issues(first, code)[0], keys),
        ref keys => follow(first, keys),
    };
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(true) => "True".to_owned(),
        Value::Bool(false) => "False".to_owned(),
        Value::String(text) => text,
        other => other.to_string(),
    }
}

/// Splits arguments into words, as a shell does.
fn words(arguments: &str) -> Vec<&str> {
    let pieces = arguments.split('\'').enumerate();
    pieces
        .flat_map(|(index, piece)| if index % 2 == 1 { vec![piece] } else { piece.split_whitespace().collect() })
        .collect()
}

#[test]
fn fixtures_give_their_expected_values() {
    for folder in
        ["cases", "formats", "reading", "audit", "findings", "weeks", "defaults", "judging", "alerts", "moves"]
    {
        for row in text(&fixture(&format!("{folder}/expected.tsv"))).lines() {
            let [file, flags, checks] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
            let path = format!("{folder}/{file}");
            let mut arguments = words(flags);
            let verb = if arguments.first() == Some(&"compare") { arguments.remove(0) } else { "count" };
            let file = project("tests/fixtures").join(&path);
            let mut command = linktally();
            command.current_dir(file.parent().unwrap()).args([verb, "--format", "json"]).arg(file.file_name().unwrap());
            let reports = reports_in(&command.args(arguments).output().unwrap());
            if checks.contains("error=allowed") && observed(&reports, "error") == "invalid_input" {
                continue;
            }
            let checks = checks.split(' ').filter(|check| *check != "error=allowed");
            for (name, expected) in checks.map(|check| check.split_once('=').unwrap()) {
                let got = observed(&reports, name);
                let is_met = match (name, expected) {
                    ("note", words) => got.contains(&words.replace('+', " ")),
                    (_, "some") => !["0", "{}", "None"].contains(&got.as_str()),
                    _ => got == expected,
                };
                assert!(is_met, "{path} {flags}: {name} is {got}: {}", reports[0]);
            }
        }
    }
}

#[test]
fn a_file_that_is_cut_short_gets_no_count() {
    for (file, cut) in [
        ("screaming-frog.csv", 3),
        ("screaming-frog.csv", 8),
        ("screaming-frog.csv", 9),
        ("semrush-backlinks.csv", 30),
        ("screaming-frog.xlsx", 100),
        ("crawl.zip", 30),
        ("majestic.csv.gz", 4),
        ("lychee.json", 3),
        ("advertools.jl", 3),
        ("sitemap.xml", 10),
        ("../cases/utf16-attachment.eml", 200),
        ("../cases/base-root.html", 35),
    ] {
        let bytes = fixture(&format!("formats/{file}"));
        let report = report(&bytes[..bytes.len() - cut], &["--domain", "example.com"]);
        assert_says(&format!("{file} less {cut}: {}", report["error"]), "cut short");
    }
}

#[test]
fn files_beside_a_corrupt_one_still_get_their_reports() {
    let zip = zipped(&[
        ("bad.json", b"{\"urls\": [\"/a\""),
        ("logo.png", b"\x89PNG\r\n\x1a\n"),
        ("good.txt", FIVE_LINKS.as_bytes()),
    ]);
    let [bad, good] = &reports(zip, &[])[..] else { panic!() };
    assert_eq!(bad["error"]["name"], "stdin/bad.json");
    assert_eq!((&good["total_links"], &good["passed_over"][0]["name"]), (&5.into(), &"stdin/logo.png".into()));
}

#[test]
fn what_is_unclear_gets_a_message_that_names_the_cause() {
    for (input, words) in [
        (fixture("formats/ambiguous.csv"), "`Before`, `After`"),
        (fixture("formats/screaming-frog-overview.csv"), "All Outlinks"),
        (
            b"https://a.example/,https://b.example/\nhttps://a.example/,https://c.example/\n".to_vec(),
            "`column 1`, `column 2`",
        ),
        (b"source,target\nhttps://example.com/,https://example.net/a,b\n".to_vec(), "Line 2 has 3 cells"),
        (b"url\ttitle\nhttps://a.example/\t\"One\nhttps://b.example/\t\"Two\n".to_vec(), "stray quote on line 2"),
        (b"Type,Source,Destination\nCSS,https://example.com/,https://example.com/a.css\n".to_vec(), "--assets"),
        (br#"{"domain": "example.com", "urls": ["/a", 7]}"#.to_vec(), "Item 2"),
        (br#"{"domain": "example.com", "urls": ["/a", "http://"]}"#.to_vec(), "Item 2"),
        (b"// made by a script\n{\"urls\": [\"/a\"]}".to_vec(), "comment"),
        (b"Type,Source,Destination\n".to_vec(), "no rows"),
        (b"%PDF-1.7".to_vec(), "PDF"),
        (b"title,url\nA,/a\nB,=HYPERLINK(C3)\n".to_vec(), "formula in row 3"),
        (b"\x78\x9f\x3e\x22\x01\x00".to_vec(), "Rich Text"),
        (fixture("formats/links.xls"), "Save it as xlsx"),
        (fixture("formats/bzip2.zip"), "compression that is not read"),
        (fixture("reading/rows-in-quotes.csv"), "whole in quotes"),
        (fixture("reading/search-console-french-top-pages.csv"), "figures for each page"),
        (b"10:00:01 GET https://example.com/a\n10:00:02 GET https://example.com/b\n/c".to_vec(), "a log"),
        (b"import os\n/a\nprint('<a href=\"/b\">')".to_vec(), "source code"),
        (b"https://example.com/a,200\nhttps://example.com/b,404".to_vec(), "table's rows"),
        (b"<x:a xmlns:x=\"https://example.com/\"/>".to_vec(), "neither a sitemap nor a feed"),
        (br#"{"name": "tool", "servers": [{"url": "https://example.com/"}]}"#.to_vec(), "This JSON has no links"),
    ] {
        assert_says(&report(input, &["--domain", "example.com"])["error"]["message"], words);
    }
}

#[test]
fn a_url_that_does_not_decode_is_refused_with_its_line() {
    for input in [
        &b"example.com\n/caf\xe9"[..],
        b"{\"domain\": \"example.com\",\n\"urls\": [\"/caf\xe9\"]}",
        b"Source,Destination\nhttps://m\xfcller.example/,https://m\xfcller.example/a\n",
        b"Source,Destination\nhttps://example.com/caf\xe9,https://example.com/a\n",
    ] {
        let message = &report(input, &[])["error"]["message"];
        ["on line 2", "Save the file as UTF-8"].iter().for_each(|words| assert_says(message, words));
    }
    let long_list = [list(100_000).as_bytes(), b"\n/caf\xe9\n/a"].concat();
    assert_says(&report(long_list, &[])["error"]["message"], "Save the file as UTF-8");
    // A crawler wrote this character itself, and saving the file again would not help.
    assert_eq!(urls(&report("example.com\n/caf\u{fffd}", &[])), ["/caf\u{fffd}"]);
    let anchor = report(b"Source,Destination,Anchor\nhttps://example.com/,https://example.com/a,Caf\xe9\n", &[]);
    assert_says(&anchor["notes"], "not UTF-8");
}

#[test]
fn a_declared_charset_is_followed_once() {
    let page = &b"<html><meta charset=latin1><a href=/caf\xe9>a</a></html>"[..];
    let mail = b"From: a@example.org\nTo: b@example.org\nContent-Disposition: attachment; filename=a.html\n\
        Content-Type: text/html; charset=iso-8859-1\n\n";
    for input in [
        page,
        b"<html><meta http-equiv=Content-Type content='text/html; CHARSET=windows-1252'><a href=/caf\xe9>a</a>",
        b"<?xml version='1.0' encoding='ISO-8859-1'?><urlset><url><loc>/caf\xe9</loc></url></urlset>",
        "\u{feff}<html><meta charset=latin1><a href=/café>a</a>".as_bytes(),
        &[mail, page].concat(),
    ] {
        assert_eq!(urls(&report(input, &["--domain", "example.com"])), ["/café"]);
    }
}

#[test]
fn a_hyperlink_holds_for_its_whole_range_and_keeps_its_fragment() {
    let report = report(fixture("defaults/hyperlink-range.xlsx"), &["--domain", "example.com"]);
    let partner = "https://partner.example.net/";
    assert_eq!(urls(&report), [partner, partner, partner, "https://example.com/prices#plans"]);
}

#[test]
fn the_whole_file_decides_the_site_and_not_its_first_rows() {
    let rows = |host: &str, pages: usize| {
        (0..pages).map(|page| format!("Hyperlink,https://{host}/{page},https://{host}/\n")).collect::<String>()
    };
    let crawl = |first, second| {
        format!("Type,Source,Destination\n{}{}", rows("blog.example.com", first), rows("example.com", second))
    };
    let report = report(crawl(2500, 2501), &[]);
    assert_eq!(
        (&report["domain"], &report["internal_links"], urls(&report).len()),
        (&"example.com".into(), &2501.into(), 5001)
    );
    assert_says(&reports(crawl(2500, 2500), &[])[0]["error"], "Which site");
}

#[test]
fn a_table_without_sources_needs_nine_rows_in_ten() {
    let table = |others: usize| {
        format!("URL\n{}{}", "https://example.com/a\n".repeat(9), "https://example.net/\n".repeat(others))
    };
    assert_eq!(report(table(1), &[])["domain"], "example.com");
    assert_says(&report(table(2), &[])["error"], "Which site");
}

#[test]
fn files_as_they_are_really_saved_give_the_clean_result() {
    let changed =
        |file: &str, from: &str, to: &str| report(text(&fixture(file)).replace("\r\n", "\n").replace(from, to), &[]);
    assert_eq!(changed("cases/gmail.eml", "\n", "\r")["total_links"], 3);
    assert_eq!(changed("cases/five-links.txt", "\n", ";;\n")["internal_links"], 3);
    assert_eq!(finding(&changed("formats/lychee.json", "404", "404.0"), "broken"), 1);
    assert_eq!(urls(&report("```\nURL\nhttps://example.com/a\n```\n", &[])), ["https://example.com/a"]);
    assert_says(&report("example.com\n/a,200\n/b,404", &[])["notes"], "add a header row");
}

#[test]
fn a_status_is_read_as_a_spreadsheet_writes_it_or_named_in_a_note() {
    let rows = ["4.04E+02", "404 Not Found", "later", "later", "n/a", "-3"].map(|status| format!("/,/a,{status}\n"));
    let report = report(format!("Source,Destination,Status Code\n{}", rows.concat()), &["--domain", "example.com"]);
    assert_eq!(finding(&report, "broken"), 2);
    assert_says(&report["notes"], "count as having none: `later`.");
}
