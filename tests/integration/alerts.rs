//! Sections, alerts and moves, in a comparison and from history.

use std::ops::Range;

use serde_json::{Value, json};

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
    let example = json!({"page": "https://example.com/blog/p0/", "url": "https://casino.example.org/", "anchor": ""});
    let alert = json!({
        "alert": "new_template_host", "host": "casino.example.org", "section": "/blog/", "pages": 20, "example": example,
    });
    assert_eq!(compared(&blog(0..20, ""), &blog(0..20, CASINO))["alerts"], json!([alert]));
    let only_internal = blog(0..20, "").replace("known.example.net", "example.com");
    assert_eq!(compared(&only_internal, &blog(0..20, CASINO))["alerts"], json!([]));
}

fn alert_names(changes: &Value) -> Vec<&str> {
    changes["alerts"].as_array().unwrap().iter().map(|alert| alert["alert"].as_str().unwrap()).collect()
}

#[test]
fn an_outside_host_is_an_alert_on_home_or_three_old_pages_unless_something_explains_it() {
    let on = |pages: &[&str], url: &str| -> String {
        pages.iter().map(|page| format!("Hyperlink,https://example.com/{page},{url},200,\n")).collect()
    };
    let (old_pages, casino) = (["blog/p0/", "blog/p1/", "blog/p2/"], "https://casino.example.org/");
    for (further_rows, expected) in [
        (on(&[""], casino), 1),
        (on(&old_pages, casino), 1),
        (on(&old_pages[..2], casino), 0),
        (on(&old_pages, casino) + &on(&["blog/p20/"], casino), 0),
        (on(&old_pages, casino) + &on(&["blog/p20/"], "https://casino.example.org/other"), 1),
        (on(&old_pages, "https://www.known.example.net/"), 0),
    ] {
        let changes = compared(&blog(0..20, ""), &(blog(0..21, "") + &further_rows));
        assert_eq!(alert_names(&changes), vec!["new_outside_host"; expected], "{further_rows}");
    }
}

#[test]
fn new_posts_that_each_cite_another_page_of_one_source_raise_nothing() {
    let cited: String = (4..12)
        .map(|post| format!("Hyperlink,https://example.com/blog/p{post}/,https://source.example.org/{post},200,\n"))
        .collect();
    assert_eq!(compared(&blog(0..4, ""), &(blog(0..12, "") + &cited))["alerts"], json!([]));
}

#[test]
fn one_hidden_page_is_an_alert_only_if_it_has_a_twentieth_of_the_clicks() {
    let before = blog(0..20, "\nC,~/blog/p#/,~/blog/p#/,200,");
    let after = before.replace(
        "Canonical,https://example.com/blog/p3/,https://example.com/blog/p3/",
        "Canonical,https://example.com/blog/p3/,https://example.com/",
    );
    for (clicks, expected) in [(4, json!([])), (5, json!([5]))] {
        let table = format!(
            "Top pages,Clicks,Impressions,CTR,Position\nhttps://example.com/,95,100,1%,1\nhttps://example.com/blog/p3/,{clicks},100,1%,1\n"
        );
        let folder = folder_of(&[("a.csv", &before)]);
        std::fs::write(
            folder.path().join("b.zip"),
            zipped(&[("b.csv", after.as_bytes()), ("Pages.csv", table.as_bytes())]),
        )
        .unwrap();
        let output =
            linktally().current_dir(&folder).args(["compare", "a.csv", "b.zip", "--format", "json"]).output().unwrap();
        let alerts = reports_in(&output)[0]["alerts"].take();
        assert_eq!(Value::from_iter(alerts.as_array().unwrap().iter().map(|alert| alert["clicks"].clone())), expected);
    }
}

#[test]
fn a_new_post_with_the_same_old_footer_is_no_worse_but_a_new_link_on_an_old_page_is() {
    let broken = "\nH,~/blog/p#/,~/gone,404,";
    let problems = |after: &str| compared(&blog(0..6, broken), after)["problems"].take();
    assert_eq!(problems(&blog(0..7, broken))["open"], 1);
    assert_eq!(
        problems(&(blog(0..6, broken) + "Hyperlink,https://example.com/,https://example.com/gone,404,\n"))["worse"],
        1
    );
    assert_eq!(problems(&blog(0..6, broken).replacen("/gone,404", "/,200", 1))["better"], 1);
}

#[test]
fn a_problem_stays_one_problem_as_it_shrinks() {
    let problems = &compared(&weekly("example.com", 0..5), &weekly("example.com", 0..2))["problems"];
    assert_eq!(problems, &json!({"fixed": 0, "better": 1, "open": 0, "worse": 0, "new": 0, "unchecked": 0}));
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
    assert!(!reply.contains('⚠') && !reply.contains("Every change"), "{reply}");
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
    assert_says(&send(&blog(0..20, ""), "date: 2026-11-09\nold: old.example.org\nsections: /blog/p1*"), "since 2 Nov");
    let reply = send(&blog(0..20, CASINO), "date: 2026-11-16");
    assert!(reply.find("casino.example.org is now linked").unwrap() < reply.find("Total links").unwrap());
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

#[test]
fn nofollow_links_that_are_only_added_raise_nothing() {
    let before = blog(0..20, "\nH,~/blog/p#/,https://known.example.net/#,200,");
    let after = blog(0..20, &"\nH,~/blog/p#/,~/go/#,302,false".repeat(3));
    assert_eq!(compared(&before, &after)["alerts"], json!([]));
}

#[test]
fn a_page_that_was_merged_into_an_older_one_has_lost_no_links() {
    let reference = "H,~/,~/reference/,200,\nH,~/reference/,~/,200,";
    let with = |further: &str, rows: &str| blog(0..20, further) + crawl(rows).split_once('\n').unwrap().1;
    let before = with("\nH,~/blog/p#/,~/guide/,200,", &format!("{reference}\nH,~/guide/,~/,200,"));
    let changes = compared(&before, &with("", &format!("{reference}\nR,~/guide/,~/reference/,200,")));
    assert_eq!((&changes["moved"][0]["by"], &changes["alerts"]), (&json!("redirect"), &json!([])));
}

#[test]
fn a_comparisons_headline_leads_with_what_matters_most() {
    let weeks = |name: &str| text(&fixture(&format!("weeks/{name}.csv")));
    let (week_1, typo) = (weeks("week1"), "Hyperlink,https://example.com/,https://example.com/typo,404\n");
    for (before, after, headline) in [
        (
            week_1.clone(),
            weeks("week2"),
            "example.com: a new outside link has appeared on 13 pages in /blog/ (1 of 2 alerts), and there is 1 new problem.",
        ),
        (
            week_1.clone(),
            weeks("week1-unfinished"),
            "This crawl of example.com looks unfinished: it has 12 pages, and the last one had 32.",
        ),
        (week_1.clone(), week_1, "example.com: nothing has changed since the earlier file. 3 problems are still open."),
        (
            weekly("example.com", 0..2),
            weekly("example.com", 0..0),
            "example.com: 2 problems were fixed since the earlier file. No problems are open.",
        ),
        (
            weekly("example.com", 0..0) + typo,
            weekly("example.com", 0..0) + &typo.replace("404", ""),
            "example.com: no problem is new or fixed since the earlier file. 1 problem could not be checked this time.",
        ),
    ] {
        assert_eq!(compared(&before, &after)["headline"], headline);
    }
}

#[test]
fn a_comparison_names_what_is_new_and_what_was_fixed() {
    let crawl_with =
        |status: [u16; 2]| crawl(&format!("H,~/,~/,200,\nH,~/,~/a,{},\nH,~/,~/b,{},", status[0], status[1]));
    let files = [("2026-12-07.csv", &*crawl_with([404, 200])), ("2026-12-14.csv", &*crawl_with([200, 404]))];
    let reply = text(&run_among(&files, &["compare", files[0].0, files[1].0]).stdout);
    assert_says(&reply, "example.com: 1 problem is new, and 1 was fixed since 7 Dec.");
    assert_says(&reply, "New since 7 Dec\n1. Broken link to `/b` (404)\n");
    assert_says(&reply, "Fixed since 7 Dec\n• Broken link to `/a`\n");
}

#[test]
fn a_redirected_link_that_breaks_is_neither_fixed_nor_missing_from_the_crawl() {
    let with_status = |status: u16| blog(0..5, &format!("\nH,~/blog/p#/,~/offer,{status},"));
    let (before, after) = (with_status(301), with_status(404));
    let reply = text(&run_among(&[("a", &before), ("b", &after)], &["compare", "a", "b"]).stdout);
    assert!(reply.contains("Now wrong in another way\n• Redirected link to `/offer`\n"), "{reply}");
    assert!(!reply.contains("Not in this crawl") && !reply.contains("Fixed since"), "{reply}");
}
