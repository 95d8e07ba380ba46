//! Issues, structure, progress and built sites.

use serde_json::{Value, json};

use crate::support::*;

fn progress(before: &str, after: &str, flags: &[&str]) -> Value {
    let files = zipped(&[("before.csv", before.as_bytes()), ("after.csv", after.as_bytes())]);
    let mail = mail_rig::mail(mail_rig::SAM, "compare: yes").attachment("application/zip", "both.zip", files);
    report(mail.write_to_vec().unwrap(), flags)
}

fn steps(fixed: u64, open: u64, new: u64, unchecked: u64) -> Value {
    json!({"fixed": fixed, "open": open, "new": new, "unchecked": unchecked})
}

#[test]
fn a_crawl_gives_its_structure_whichever_end_its_rows_are_grouped_by() {
    let expected: Value = serde_json::from_slice(&fixture("audit/crawl-structure.json")).unwrap();
    let crawl = text(&fixture("audit/crawl.csv"));
    let (header, rows) = crawl.split_once('\n').unwrap();
    let mut rows: Vec<&str> = rows.lines().collect();
    rows.sort_by_key(|row| row.split(',').nth(2));
    for crawl in [crawl.clone(), format!("{header}\n{}\n", rows.join("\n"))] {
        assert_eq!(report(crawl, &[])["structure"]["pages"], expected);
    }
}

#[test]
fn one_template_link_is_one_issue_and_suggestions_are_checked() {
    let report = report(fixture("audit/crawl.csv"), &["--old", "old.example.net"]);
    let sitewide = json!({
        "finding": "broken", "severity": "error", "url": "https://partner.example.net/", "status": 404, "references": 9,
        "pages": 9, "sitewide": true, "position": "footer", "suggested": null, "suggested_seen": false, "cause": 0,
    });
    assert_eq!(report["issues"][0], sitewide);
    let suggested: Vec<Value> =
        issues(&report, "old_host").iter().map(|issue| json!([issue["suggested"], issue["suggested_seen"]])).collect();
    assert_eq!(
        suggested,
        [json!(["https://example.com/contact/", true]), json!(["https://example.com/nowhere", false])]
    );
}

#[test]
fn a_loop_is_named_and_folds_nothing() {
    let report = report(crawl("H,~/,~/,200,\nH,~/,~/a,301,\nR,~/a,~/b,301,\nR,~/b,~/a,301,"), &[]);
    assert_eq!((&report["issues"][0]["loop"], &report["issues"][0]["suggested"]), (&json!(true), &Value::Null));
    assert_eq!(report["structure"]["linked_urls"], 2);
}

#[test]
fn part_of_a_crawl_has_no_structure_and_says_why() {
    for (rows, why) in [
        ("H,~/,~/a,404,", "only some of a crawl"),
        ("H,~/a,~/,200,", "home page's links"),
        ("H,~/,~/a,200,\nH,~/,~/b,200,\nH,~/,~/,200,", "only 1 of the 3 linked pages"),
        ("H,~/,~/,200,\nH,~/a,~/,200,\nH,~/b,~/,200,", "only 1 of its 3 pages"),
    ] {
        let report = report(crawl(rows), &[]);
        assert_eq!((&report["structure"], finding(&report, "unreachable_pages")), (&Value::Null, 0), "{rows}");
        assert_says(&report["notes"], why);
    }
    assert_says(&report(crawl("H,~/,~/,200,\nH,~/,~/a,301,"), &[])["notes"], "paths through them are missing");
}

#[test]
fn links_on_other_peoples_pages_raise_no_issue() {
    let report = report(crawl("H,https://example.net/,http://example.com/,200,"), &["--domain", "example.com"]);
    assert_eq!((finding(&report, "plain_http"), &report["issues"]), (1, &json!([])));
    assert_says(&report["findings"][0]["advice"], "other people's pages");
    assert_eq!(report["backlinks"]["hosts"][0]["host"], "example.net");
}

#[test]
fn what_is_gone_is_fixed_only_if_the_later_file_could_have_shown_it() {
    let [week1, week2] = ["audit/crawl.csv", "audit/crawl-week2.csv"].map(|file| text(&fixture(file)));
    assert_eq!(progress(&week1, &week2, &[])["progress"]["broken"], steps(8, 0, 1, 1));
    let before = crawl("H,~/,~/,200,\nH,~/,~/a,404,\nImage,~/,~/a.png,404,");
    for (after, broken, broken_asset) in [
        ("H,~/,~/a,200,\nImage,~/,~/a.png,200,", steps(1, 0, 0, 0), steps(1, 0, 0, 0)),
        ("H,~/,~/,200,\nH,~/,~/a,,", steps(0, 0, 0, 1), steps(0, 0, 0, 1)),
        ("H,~/,~/a,404,\nH,~/,~/a,404,\nImage,~/,~/a.png,404,", steps(0, 1, 1, 0), steps(0, 1, 0, 0)),
    ] {
        let progress = &progress(&before, &crawl(after), &[])["progress"];
        assert_eq!((&progress["broken"], &progress["broken_asset"]), (&broken, &broken_asset), "{after}");
    }
}

#[test]
fn a_source_written_as_a_path_is_the_same_page() {
    let compared = progress(&crawl("H,~/,~/a,200,"), &crawl("H,/,/a,200,"), &["--domain", "example.com"]);
    assert_eq!((&compared["added"], &compared["removed"]), (&json!([]), &json!([])));
}

#[test]
fn a_built_site_names_its_pages_by_path_and_can_fail_a_pipeline() {
    let site = ["audit/built", "--domain", "example.com"];
    let whole = report("", &site);
    assert_eq!(issues(&whole, "missing_page")[0]["url"], "https://example.com/team/");
    assert_eq!(
        (&whole["links"][2]["source"], &whole["links"][2]["position"]),
        (&json!("/about.html"), &json!("footer"))
    );
    let summary = report("", &[&site[..], &["--summary"]].concat());
    assert_eq!((&summary["issues"], summary.get("links"), summary.get("fixes")), (&whole["issues"], None, None));
    for (what, status) in [("error", 3), ("notice", 3), ("broken,missing_page", 3), ("broken", 3), ("nonsense", 2)] {
        assert_eq!(run(&[&["count", "--fail-on", what], &site[..]].concat(), "").status.code(), Some(status), "{what}");
    }
}
