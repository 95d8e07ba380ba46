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
    section.lines().filter(|line| line.starts_with(char::is_numeric)).map(str::to_owned).collect()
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
    assert_says(&lines[2], "3. 2 links to the staging host `staging.example.com`");
    assert_says(&lines[1], "3 broken links on `/list`");
    assert_says(&lines[4], "9 redirected links, such as `/blog/0/page/1/`");
    assert_eq!(first(&crawl("H,~/,~/,200,\nH,~/,~/a,200,false")), [""; 0]);
    assert_says(
        &text(&run(&["count"], crawl(&rows(7, "H,~/#,~/,404,\nH,~/#,~/#x,404,"))).stdout),
        "And 3 more problems.",
    );
}

#[test]
fn a_ticket_stands_alone_and_keeps_a_senders_text_in_code() {
    let export = "Type,Source,Destination,Anchor,Status Code\n\
        Hyperlink,https://example.com/café,https://example.com/gone,<b>*a* `b` [c](d),404\n";
    let markdown = text(&run(&["count", "--format", "md"], export).stdout);
    let ticket = markdown.split("\n## 1. ").nth(1).unwrap();
    for words in [
        "Broken link to `https://example.com/gone` (404)",
        "`<b>*a* %60b%60 [c](d)`",
        "- `https://example.com/café`, with the text",
        "### Done when",
    ] {
        assert_says(&ticket, words);
    }
}

#[test]
fn a_ticket_holds_every_page_up_to_200_and_then_says_where_the_rest_are() {
    let tickets = |pages: usize| {
        let export = crawl(&rows(pages, "H,~/p#,~/,200,\nH,~/p#,https://gone.example.net/,404,"));
        text(&run(&["count", "--format", "md"], export).stdout)
    };
    let whole = tickets(45);
    assert!(
        whole.starts_with("# example.com has 1 problem to fix: a broken link.\n\n## 1. Broken link to "),
        "{whole}"
    );
    assert_says(&whole, "On 45 pages, so it is one edit to a template. Replace or remove the link.");
    assert_eq!(whole.matches("\n- `https://example.com/p").count(), 45);
    let cut = tickets(1205);
    assert_eq!(cut.matches("\n- `https://example.com/p").count(), 200);
    assert_says(&cut, "And 1,005 more pages. To list them all, ask for the Excel file");
}

#[test]
fn a_built_sites_ticket_names_the_file_and_line() {
    let files = [("index.html", "<a href=/docs/>Docs</a>"), ("docs/index.html", "<p>\n<a href=gone>Next</a>")];
    let tickets = text(&run_among(&files, &["count", ".", "--domain", "example.com", "--format", "md"]).stdout);
    assert_says(
        &tickets,
        "- `https://example.com/docs/` (file `docs/index.html`), line 2, `gone`, with the text `Next`",
    );
}

#[test]
fn a_broken_backlinks_ticket_names_the_linking_pages() {
    let backlinks = "Referring page URL,Target URL,Domain rating\n\
        https://a.example.org/x,https://example.com/gone,9\nhttps://b.example.org/y,https://example.com/gone,8\n";
    let files = [("crawl.csv", &*crawl("H,~/,~/,200,\nH,~/,~/gone,404,")), ("backlinks.csv", backlinks)];
    let tickets = text(&run_among(&files, &["count", "crawl.csv", "backlinks.csv", "--format", "md"]).stdout);
    assert_says(&tickets, "### Where\n\n- `https://a.example.org/x`\n- `https://b.example.org/y`\n");
}

#[test]
fn a_headline_claims_only_what_the_file_could_show() {
    let unchecked = "The file does not say whether the links work, so they were not checked.";
    let backlinks = "Referring page URL,Target URL,Lost\n\
        https://a.example.org/x,https://example.com/,\nhttps://a.example.org/y,https://example.com/,2026-01-05\n";
    for (input, headline) in [
        (
            crawl(&rows(1204, "H,~/,~/,200,")),
            "example.com: no broken links or other problems in 1,204 links.".to_owned(),
        ),
        (
            crawl("H,~/,~/,200,\nH,~/,https://a.example/,,"),
            "example.com: no broken links or other problems in 1 link. 1 more link was not checked.".to_owned(),
        ),
        (
            crawl("H,~/,~/,200,\nH,~/,~/a,,\nH,~/,~/b,,"),
            "example.com: no problems found, but the crawler checked only 1 of 3 links.".to_owned(),
        ),
        (crawl("H,~/,~/,,"), format!("example.com: no problems in how the links are written. {unchecked}")),
        (crawl("H,~/,~/?utm_id=1,,"), format!("example.com has 1 problem to fix: a tracking link. {unchecked}")),
        (text(&fixture("weeks/week1.csv")), "example.com has 3 problems to fix, and 2 are broken links.".to_owned()),
        (backlinks.to_owned(), "example.com has 2 backlinks from 1 site. 1 of them has been lost.".to_owned()),
    ] {
        assert_eq!(report(input, &[])["headline"], headline);
    }
}

#[test]
fn a_scheme_that_is_typed_twice_is_called_a_typo() {
    let reply = text(&run(&["count"], crawl("H,~/,~/,200,\nH,~/,http://http//shop.example/,0,")).stdout);
    assert_says(&reply, "1. Mistyped link to `http://http//shop.example/`");
    assert_says(&reply, "which is a typo. Link to `http://shop.example/` instead.");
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
    assert_says(&text(&run(&["count", "--fail-on", "old_host"], FIVE_LINKS).stderr), "name them with --old");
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

#[test]
fn a_single_problem_that_is_still_open_is_named() {
    let rows = "H,~/,~/a,200,\nH,~/a,~/gone,404,";
    let (before, after) = (crawl(rows), crawl(&format!("{rows}\nH,~/,~/?utm_id=1,200,")));
    let output = run_among(&[("a.csv", &before), ("b.csv", &after)], &["compare", "a.csv", "b.csv"]);
    assert_says(&text(&output.stdout), "Still open: the broken link to `/gone`.");
}

#[test]
fn a_headline_does_not_count_problems_as_links() {
    let export = crawl("H,~/,https://staging.example.com/a,200,\nH,~/a,https://dev.example.com/b,200,");
    assert_says(&report(export, &[])["headline"], "2 problems to fix, both about links to a staging host.");
}

#[test]
fn a_crawl_without_the_home_page_is_told_to_start_there() {
    let reply = text(&run(&["count"], crawl("H,~/a,~/b,200,\nH,~/b,~/a,200,\nH,~/b,~/,200,")).stdout);
    assert_says(&reply, "start the crawl at the home page");
}

#[test]
fn a_count_that_includes_images_says_so() {
    let links = crawl("H,~/,https://staging.example.com/a,200,\nH,~/a,https://staging.example.com/b,200,");
    let image = "Image,https://example.com/,https://staging.example.com/a.png,200,\n";
    let reply = text(&run(&["count"], links.clone() + image).stdout);
    assert_says(&reply, "3 links to the staging host");
    assert_says(&reply, "This number includes images and other embedded files");
    assert_says(&reply, "The link totals count only hyperlinks, so they leave out 1 row");
    assert!(!text(&run(&["count"], links).stdout).contains("embedded files"));
}
