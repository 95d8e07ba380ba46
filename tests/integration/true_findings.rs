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
