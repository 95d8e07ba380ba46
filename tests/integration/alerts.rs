//! Sections, alerts and moves, in a comparison and from history.

use std::ops::Range;

use serde_json::json;

use crate::support::telegram::Telegram;
use crate::support::*;

/// A home page, and a blog whose posts each link to the three latest.
fn blog(posts: Range<usize>, further: &str) -> String {
    let mut rows = "H,~/,https://known.example.net/,200,".to_owned();
    for post in posts.clone() {
        rows += &format!("\nH,~/,~/blog/p{post}/,200,\nH,~/blog/p{post}/,~/,200,");
        rows.extend(posts.clone().rev().take(3).map(|latest| format!("\nH,~/blog/p{post}/,~/blog/p{latest}/,200,")));
        rows += &further.replace('#', &post.to_string());
    }
    crawl(&rows)
}

const CASINO: &str = "\nH,~/blog/p#/,https://casino.example.org/,200,";

#[test]
fn ordinary_new_posts_raise_nothing() {
    let changes = compared(&blog(0..20, ""), &blog(0..24, ""));
    assert_eq!([&changes["alerts"], &changes["moved"]], [&json!([]); 2]);
}

#[test]
fn a_host_that_a_template_gains_is_an_alert_unless_it_could_not_have_been_seen() {
    let alert = json!({"alert": "new_template_host", "host": "casino.example.org", "section": "/blog/", "pages": 20});
    assert_eq!(compared(&blog(0..20, ""), &blog(0..20, CASINO))["alerts"], json!([alert]));
    let only_internal = blog(0..20, "").replace("known.example.net", "example.com");
    assert_eq!(compared(&only_internal, &blog(0..20, CASINO))["alerts"], json!([]));
}

#[test]
fn a_page_that_a_template_drops_is_an_alert() {
    let prices = "Hyperlink,https://example.com/,https://example.com/shop/,200,\nHyperlink,https://example.com/shop/,https://example.com/,200,\n";
    let changes = compared(&(blog(0..20, "\nH,~/blog/p#/,~/shop/,200,") + prices), &(blog(0..20, "") + prices));
    assert_eq!(
        changes["alerts"],
        json!([{"alert": "inlinks_lost", "page": "https://example.com/shop/", "before": 21, "after": 1}])
    );
}

#[test]
fn pages_that_vanish_are_an_alert_and_pages_that_move_get_redirects() {
    let gone = compared(&blog(0..12, ""), &blog(9..12, ""));
    assert_eq!(gone["alerts"][0], json!({"alert": "pages_gone", "section": "/blog/", "before": 12, "after": 3}));

    let before = blog(0..6, "\nH,~/,~/blog/,200,\nH,~/blog/,~/blog/p#/,200,");
    let folder = folder_of(&[("a", &before), ("b", &before.replace("/blog/", "/news/"))]);
    let output = linktally().current_dir(&folder).args(["compare", "a", "b", "--redirects", "rules"]).output().unwrap();
    let (reply, rules) = (text(&output.stdout), std::fs::read_to_string(folder.path().join("rules")).unwrap());
    ["\n/blog/p0/ /news/p0/ 301\n", "\n/blog/ /news/ 301\n"].iter().for_each(|rule| assert_says(&rules, rule));
    assert_says(&reply, "Pages that moved (5 of 7)");
    assert!(!reply.contains("Alerts") && !reply.contains("Every change"), "{reply}");
}

#[test]
fn a_move_to_another_host_hides_no_progress() {
    let broken = "\nH,~/blog/p#/,~/gone,404,";
    let changes =
        compared(&blog(0..6, broken).replace("https://example.com", "http://old.example.org"), &blog(0..6, broken));
    assert_eq!(changes["progress"]["broken"], json!({"fixed": 0, "open": 6, "new": 0, "unchecked": 0}));
    assert_eq!([&changes["added"], &changes["pages"], &changes["moved"]], [&json!([]); 3]);
}

#[test]
fn only_what_is_new_fails_a_comparison() {
    let broken = "\nH,~/blog/p#/,~/gone,404,";
    for (after, status) in [(blog(0..6, broken), 0), (blog(0..7, broken), 3), (blog(0..6, CASINO), 3)] {
        let output =
            run_among(&[("a", &blog(0..6, broken)), ("b", &after)], &["compare", "a", "b", "--fail-on", "new"]);
        assert_eq!(output.status.code(), Some(status));
    }
}

#[test]
fn history_raises_alerts_and_says_why_it_compared_nothing() {
    let (telegram, _service) = Telegram::with_service();
    let send = |export: &str, caption: &str| {
        telegram.ask(json!({"document": telegram.document("a.csv", export), "caption": caption}))
    };
    send(&blog(0..20, "").replace("https://example.com", "https://old.example.org"), "date: 2026-11-02");
    assert_says(&send(&blog(0..20, ""), "date: 2026-11-09\nold: old.example.org\nsections: /blog/p1*"), "Since 2 Nov");
    let reply = send(&blog(0..20, CASINO), "date: 2026-11-16");
    assert!(reply.find("casino.example.org is newly linked").unwrap() < reply.find("Since 9 Nov").unwrap());
    assert_says(&reply, "The remembered sections were applied");
    assert_says(
        &send(&blog(0..20, ""), "scope: www"),
        "not compared with the report of 2026-11-16, which had scope: host",
    );
    assert_says(&send(&blog(0..21, ""), "date: 2099-01-01"), "2099-01-01 is in the future");
}

#[test]
fn a_replys_files_come_as_one_album() {
    let (telegram, _service) = Telegram::with_service();
    telegram.ask(json!({"document": telegram.document("a.csv", weekly("example.com", 0..40))}));
    assert_eq!(telegram.next("SendDocument").fields["media"].as_array().unwrap().len(), 3);
}
