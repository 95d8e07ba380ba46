//! Issues gathered into causes, and the outputs that show them.

use serde_json::{Value, json};

use crate::support::*;

fn rows(count: usize, row: &str) -> String {
    (0..count).map(|number| format!("\n{}", row.replace('#', &number.to_string()))).collect()
}

fn mixed() -> String {
    crawl(
        &[
            "H,~/,~/,200,".to_owned(),
            rows(4, "H,~/a#,https://gone.example.net/#,404,"),
            rows(3, "H,~/list,~/missing-#,404,"),
            rows(6, "H,~/b#,~/dead-#,404,"),
            rows(2, "H,~/,https://staging.example.com/#,200,"),
            rows(9, "H,~/c#,~/blog/#/page/1/,301,\nR,~/blog/#/page/1/,~/blog/#/,200,"),
            rows(2, "H,~/,~/private-#,200,false"),
        ]
        .concat(),
    )
}

fn first(export: &str) -> Vec<String> {
    let reply = text(&run(&["count"], export).stdout);
    let section = reply.split("Fix first\n").nth(1).unwrap_or_default().split("\n\n").next().unwrap();
    section.lines().filter_map(|line| line.strip_prefix("• ")).map(str::to_owned).collect()
}

#[test]
fn each_issue_has_exactly_one_cause() {
    let report = report(mixed(), &[]);
    let (causes, issues) = (report["causes"].as_array().unwrap(), report["issues"].as_array().unwrap());
    let gathered = causes.iter().filter(|cause| cause["kind"] != "url");
    let gathered: Vec<Value> =
        gathered.map(|cause| json!([cause["kind"], cause["subject"], cause["issues"]])).collect();
    let expected = json!([
        ["host", "gone.example.net", 4],
        ["page", "https://example.com/list", 3],
        ["host", "staging.example.com", 2],
        ["rewrite", "/page/1/ → /", 9],
        ["finding", "internal_nofollow", 2],
    ]);
    expected
        .as_array()
        .unwrap()
        .iter()
        .for_each(|cause| assert!(gathered.contains(cause), "{cause} not in {gathered:?}"));
    for (number, cause) in causes.iter().enumerate() {
        let own: Vec<&Value> = issues.iter().filter(|issue| issue["cause"] == number).collect();
        assert_eq!(cause["issues"], own.len());
        assert_eq!(cause["references"], own.iter().map(|issue| issue["references"].as_u64().unwrap()).sum::<u64>());
    }
}

#[test]
fn fix_first_mixes_findings_and_leaves_its_last_place_to_a_large_warning() {
    let lines = first(&mixed());
    assert_eq!(lines.len(), 5);
    assert_says(&lines[2], "Staging host: `staging.example.com`");
    assert_says(&lines[4], "Redirect: `/page/1/ → /`");
    assert_eq!(first(&crawl("H,~/,~/,200,\nH,~/,~/a,200,false")), [""; 0]);
    assert_says(
        &text(&run(&["count"], crawl(&rows(7, "H,~/#,~/,404,\nH,~/#,~/#x,404,"))).stdout),
        "8 errors, on 14 links",
    );
}

#[test]
fn a_ticket_stands_alone_and_keeps_a_senders_text_in_code() {
    let export = "Type,Source,Destination,Anchor,Status Code\n\
        Hyperlink,https://example.com/café,https://example.com/gone,<b>*a* `b` [c](d),404\n";
    let markdown = text(&run(&["count", "--format", "md"], export).stdout);
    let ticket = markdown.split("\n## 1. ").nth(1).unwrap();
    for words in [
        "`https://example.com/gone` (status 404)",
        "`<b>*a* %60b%60 [c](d)`",
        "on `https://example.com/café`",
        "### Done when",
    ] {
        assert_says(&ticket, words);
    }
}

#[test]
fn junit_has_a_case_for_each_cause_which_fails_unless_it_is_a_notice() {
    let export = mixed() + "Hyperlink,https://example.com/,https://example.com/<a>&\u{1}\u{ffff},404,\n";
    let causes = report(&export, &[])["causes"].as_array().unwrap().clone();
    let xml = text(&run(&["count", "--format", "junit"], &export).stdout);
    let (mut reader, mut elements) = (quick_xml::Reader::from_str(&xml), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Start(element) => elements.push(element.name().as_ref().to_owned()),
            quick_xml::events::Event::Eof => break,
            _ => {}
        }
    }
    let count = |name: &str| elements.iter().filter(|element| *element == name).count();
    assert_eq!(
        [count("testcase"), count("failure")],
        [causes.len(), causes.iter().filter(|cause| cause["severity"] != "notice").count()]
    );
    assert_says(&text(&run(&["count", "--format", "junit"], "%PDF-1.7").stdout), "<error type=\"invalid_input\"");
}

#[test]
fn what_has_only_got_worse_is_not_fixed() {
    let progress = &compared(&crawl("H,~/,~/,200,\nH,~/,~/a,301,"), &crawl("H,~/,~/,200,\nH,~/,~/a,404,"))["progress"];
    assert_eq!(
        [&progress["redirected"]["fixed"], &progress["redirected"]["unchecked"], &progress["broken"]["new"]],
        [0, 1, 1]
    );
}

#[test]
fn the_command_line_warns_of_an_idle_gate_and_of_an_address() {
    assert_says(&text(&run(&["count", "--fail-on", "old_host"], FIVE_LINKS).stderr), "See --old");
    let output = run(&["count", "https://example.com/"], "");
    assert_eq!(output.status.code(), Some(2));
    assert_says(&text(&output.stderr), "never opens a page");
}

#[test]
fn one_relative_link_or_one_missing_base_path_is_one_cause() {
    let page = |name: &str| format!("<img src=logo.png><a href=#main>Skip</a><a href=/{name}/>Self</a>");
    let files =
        [("site/a/index.html", &*page("a")), ("site/b/index.html", &page("b")), ("site/c/index.html", &page("c"))];
    let output = run_among(&files, &["count", "site", "--domain", "example.com/docs/", "--format", "json"]);
    let report = reports_in(&output).remove(0);
    let causes = report["causes"].as_array().unwrap().iter();
    let causes: Vec<Value> = causes.map(|cause| json!([cause["kind"], cause["subject"], cause["issues"]])).collect();
    for expected in
        [json!(["written", "logo.png", 3]), json!(["written", "#main", 3]), json!(["rewrite", "/ → /docs/", 3])]
    {
        assert!(causes.contains(&expected), "{expected} not in {causes:?}");
    }
}
