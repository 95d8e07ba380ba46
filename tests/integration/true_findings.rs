//! Findings that could be false alarms, or could be missed.

use serde_json::json;

use crate::support::*;

#[test]
fn a_redirect_that_ends_broken_is_an_error_with_no_suggestion() {
    let rows = "H,~/,~/,200,\nH,~/,~/a,301,\nH,~/,http://example.com/b,301,\nH,~/,~/c,302,\n\
        R,~/a,~/gone,404,\nR,http://example.com/b,~/a,301,\nR,~/c,https://example.net/,500,";
    let report = report(crawl(rows), &[]);
    assert_eq!([finding(&report, "broken_redirect"), finding(&report, "redirected")], [3, 0]);
    assert_eq!(issues(&report, "broken_redirect")[0]["ends_at"], "https://example.com/gone");
    assert!(report["issues"].as_array().unwrap().iter().all(|issue| issue["suggested"].is_null()));
    assert!(report["fixes"].as_array().unwrap().iter().all(|fix| fix["finding"] != "redirected"));
    assert_eq!(run(&["count", "--fail-on", "redirected"], crawl(rows)).status.code(), Some(3));
}

#[test]
fn a_long_chain_is_no_loop() {
    let hops: String =
        (0..500).map(|hop| format!("\nR,~/{hop},~/{},{},", hop + 1, if hop < 499 { 301 } else { 200 })).collect();
    let report = report(crawl(&format!("H,~/,~/,200,\nH,~/,~/0,301,{hops}")), &[]);
    let issue = issues(&report, "redirected")[0];
    assert_eq!((&issue["suggested"], &issue["loop"]), (&json!("https://example.com/500"), &json!(null)));
}

#[test]
fn a_suggestion_that_gave_no_response_is_not_seen() {
    let report = report(crawl("H,~/,~/,200,\nH,~/,~/a,0,\nH,~/,https://www.example.com/a,200,"), &[]);
    assert_eq!(issues(&report, "www_twin")[0]["suggested_seen"], false);
}

#[test]
fn a_redirect_to_a_url_that_robots_txt_blocks_is_not_broken() {
    let export = "Type,Source,Destination,Status Code,Status\nHyperlink,https://example.com/,https://example.com/,200,OK\n\
        Hyperlink,https://example.com/,https://example.com/a,302,Found\n\
        HTTP Redirect,https://example.com/a,https://example.com/login,0,Blocked by robots.txt\n";
    let report = report(export, &[]);
    assert_eq!([finding(&report, "broken_redirect"), finding(&report, "redirected")], [0, 1]);
}

#[test]
fn a_preview_host_is_staging_if_it_has_a_path_of_the_site() {
    let rows = "H,~/,https://a1.netlify.app/,200,\nH,~/,https://a1.netlify.app/team,200,\n\
        H,~/,https://b2.netlify.app/,200,\nH,~/,https://b2.netlify.app/tool/,200,\nH,~/,~/,200,\nH,~/,~/team/,200,";
    let report = report(crawl(rows), &[]);
    for (code, host) in [("staging_host", "a1."), ("possible_staging", "b2.")] {
        assert_eq!(issues(&report, code).len(), 2);
        issues(&report, code).iter().for_each(|issue| assert_says(&issue["url"], host));
    }
}

#[test]
fn unreachable_pages_are_blamed_on_robots_txt_where_it_blocks_their_section() {
    let row =
        |from: &str, to: &str, status: &str| format!("https://example.com/{from},https://example.com/{to},{status}\n");
    let mut export = "Source,Destination,Status Code,Status\n".to_owned();
    export += &row("", "blog/page/2/", "0,Blocked by robots.txt");
    for post in 0..6 {
        export += &row(&format!("blog/{post}/"), "", "200,OK");
        export += &row("", &format!("blog/{}/", post.min(4)), "200,OK");
    }
    let report = report(export, &[]);
    assert_says(&issues(&report, "unreachable_pages")[0]["advice"], "robots.txt, which blocks 1 URL in `/blog/`");
    assert_says(&report["notes"], "`/blog/page/2/`");
}

#[test]
fn the_twin_is_the_likely_host_while_it_answers() {
    let rows = "H,~/,https://www.example.com/a,301,\nH,~/,https://www.example.com/b,";
    let wrong_hosts = |status: &str| issues(&report(crawl(&format!("{rows}{status},")), &[]), "wrong_host").len();
    assert_eq!([wrong_hosts("301"), wrong_hosts("200")], [0, 1]);
}

#[test]
fn a_broken_redirect_with_no_link_to_it_is_named_in_a_note() {
    let report = report(crawl("H,~/,~/gone,404,\nR,~/old,~/lost,404,"), &[]);
    assert_says(&report["notes"], "`https://example.com/old`");
}
