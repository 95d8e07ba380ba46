//! The typed request, and `count` as a command.

use std::process::Stdio;

use serde_json::json;

use crate::support::*;

#[test]
fn every_line_is_counted_or_skipped() {
    let input = "Hi,\nexample.com\nscoop: vanilla\nteam\n/my page\n/a,b https://example.net/\nhttp://\n\nLinks:\nsee https://example.net/x\n\nlonely\n\nBest regards,\nhttps://agency.example/";
    let report = report(input, &[]);
    assert_eq!(urls(&report), ["team", "/my page", "/a,b", "https://example.net/"]);
    let skipped: Vec<_> =
        report["skipped"].as_array().unwrap().iter().map(|line| line["line"].as_u64().unwrap()).collect();
    assert_eq!(skipped, [1, 3, 7, 9, 10, 12, 14, 15]);
    assert_says(&report["skipped"][1]["why"], "`scope:`");
    assert_says(&report["notes"], "`team`");
    assert_says(&report["notes"], "`/my page`");
}

#[test]
fn a_first_url_is_the_site_only_if_nothing_else_names_it() {
    let alone = report("https://example.com/blog/\npost", &[]);
    assert_eq!(alone["links"][0]["resolved"], "https://example.com/blog/post");
    assert_says(&alone["notes"], "taken as the site");
    for (first, links) in
        [("https://example.com/", 2), ("https://example.com", 1), ("https://example.net", 2), ("example.net", 1)]
    {
        let report = report(format!("{first}\n/a"), &["--domain", "example.com"]);
        assert_eq!((&report["domain"], urls(&report).len()), (&json!("example.com"), links), "{first}");
        assert_says(&report["notes"], first);
    }
}

#[test]
fn a_first_url_above_absolute_links_is_asked_about() {
    let pasted = "https://example.com/a\n".repeat(1500);
    assert_says(&report(&pasted, &[])["error"]["message"], "write `Domain:` before it");
    assert_says(&report("https://example.com\nhttps://example.com/b", &[])["notes"], "taken as the site");
    assert_eq!(report(format!("Domain: {pasted}"), &[])["total_links"], 1499);
    assert_eq!(report(format!("{pasted}team\n"), &[])["total_links"], 1500);
}

#[test]
fn a_bad_option_is_invalid_as_a_line_and_as_a_flag() {
    for (input, flags) in [
        ("example.com\nscope: all\n/a", &[][..]),
        ("example.com\nformat: pdf\n/a", &[]),
        ("example.com\nassets: maybe\n/a", &[]),
        ("example.com\nremember: never\n/a", &[]),
        ("example.com\ndate: 07/12/2026\n/a", &[]),
        ("example.com\ndate: 2099-01-01\n/a", &[]),
        ("example.com\ndate: 2025-01-01\ndate: 2025-01-02\n/a", &[]),
        ("example.com\naccept: borken\n/a", &[]),
        ("example.com\nsections: blog\n/a", &[]),
        (r#"{"domain": "example.com", "summary": "perhaps", "urls": ["/a"]}"#, &[]),
        ("example.com\n/a", &["--scope", "all"]),
        ("/a", &["--domain", "not a site"]),
        ("example.com\ncompare: yes\n/a", &[]),
    ] {
        assert_eq!(report(input, flags)["error"]["code"], "invalid_input", "{input} {flags:?}");
    }
}

#[test]
fn a_misspelt_option_is_refused_with_the_right_name() {
    for (input, suggestion) in [
        ("example.com\nscoop: www\n/a", "`scope: www`"),
        ("example.com\nLink to: /a\n/a", "`links to: /a`"),
        (r#"{"domain": "example.com", "remeber": false, "urls": ["/a"]}"#, "`remember`"),
    ] {
        assert_says(&report(input, &[])["error"]["message"], suggestion);
    }
    assert_eq!(report(r#"{"domain": "example.com", "id": 7, "uid": "7", "urls": ["/a"]}"#, &[])["total_links"], 1);
}

#[test]
fn a_line_like_an_option_is_prose_where_the_sender_gave_no_option() {
    let markdown = "---\nsummary: A post\nsite: My blog\n---\nRead [this](/a), and then some more.\n";
    assert_eq!(urls(&report(markdown, &["--domain", "example.com"])), ["/a"]);
    let attached = "From: a@example.org\nTo: b@example.org\nContent-Type: message/rfc822\n\n\
        From: c@example.org\nTo: a@example.org\n\nDomain: example.com\nFormat: one a line\n/a\n";
    assert_eq!(urls(&report(attached, &[])), ["/a"]);
}

#[test]
fn the_exit_status_tells_bad_input_from_other_failures() {
    let status = |arguments: &[&str]| run(arguments, "").status.code().unwrap();
    assert_eq!(status(&["count", "cases/five-links.txt"]), 0);
    assert_eq!(status(&["count", "cases/five-links.txt", "cases/no-links.txt"]), 0);
    assert_eq!(status(&["count", "cases/five-links.txt", "cases/no-domain.txt"]), 2);
    assert_eq!(status(&["count", "missing.txt"]), 1);
    assert_eq!(status(&["count", "--no-such-flag"]), 1);
    assert_eq!(status(&["count", "--scoop", "www"]), 2);
    assert_eq!(status(&["count", "cases/five-links.txt", "-o", "report.pdf"]), 2);
}

#[test]
fn a_failure_leaves_the_output_file_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("links.csv");
    let count = |input: &[u8]| run(&["count", "--output", path.to_str().unwrap()], input).status.code();
    assert_eq!(count(FIVE_LINKS.as_bytes()), Some(0));
    let whole = std::fs::read_to_string(&path).unwrap();
    assert!(whole.starts_with("\u{feff}url,classification,"));
    assert_eq!(count(&fixture("cases/export.csv")[..400]), Some(2));
    assert_eq!((std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()), (whole, 1));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, list(20_000)).unwrap();
    for format in ["text", "json", "xlsx"] {
        let mut command = linktally();
        let mut child = command
            .args(["count", "--format", format])
            .arg(file.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), text(&output.stderr)), (Some(0), String::new()));
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the `script` of Linux for a terminal")]
fn colour_is_for_a_terminal_without_no_color() {
    let has_colour = |no_color: &str| {
        let shown = in_terminal(&format!("NO_COLOR={no_color} linktally count cases/five-links.txt"));
        assert_says(&shown, "Total links: 5");
        shown.contains("\u{1b}[1m")
    };
    assert_eq!([has_colour(""), has_colour("1")], [true, false]);
}

#[test]
fn a_lone_page_or_a_question_is_told_how_to_get_the_links() {
    for input in ["https://example.com/pricing", "How many links does https://example.com/pricing have?"] {
        let message = &report(input, &[])["error"]["message"];
        ["never opens a page", "1. Open the page", "2. Run `linktally count`"]
            .iter()
            .for_each(|words| assert_says(message, words));
    }
}

#[test]
fn what_comes_late_in_a_long_list_counts_as_if_it_came_early() {
    let long = list(1500) + "https://www.example.com/\n";
    assert_eq!(report(format!("{long}scope: www\n"), &[])["internal_links"], 1501);
    assert_says(&report(format!("{long}scope: all\n"), &[])["error"]["message"], "is not a scope");
    let without_site = long.strip_prefix("example.com\n").unwrap();
    assert_eq!(report(format!("{without_site}Domain: example.com\n"), &[])["internal_links"], 1500);
    assert_eq!(report(without_site, &["--domain", "example.com"])["internal_links"], 1500);
    let then_prose = without_site.to_owned() + &"this is no link\n".repeat(1000);
    assert_says(&report(then_prose, &["--domain", "example.com"])["error"]["message"], "seems to be a report");
}
