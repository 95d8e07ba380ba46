//! The redirect map that a comparison writes, and how pages are matched for it.

use serde_json::{Value, json};

use crate::support::telegram::Telegram;
use crate::support::*;

/// A crawl of a home page that links to each of these paths, each of which links home.
fn site(host: &str, paths: &str) -> String {
    let rows: Vec<String> = paths.split(' ').map(|path| format!("H,~/,~{path},200,\nH,~{path},~/,200,")).collect();
    crawl(&rows.join("\n")).replace("example.com", host)
}

#[test]
fn slugs_match_across_endings_and_never_where_two_pages_share_one() {
    let before =
        "/guide/index.html /guide/intro.html /faq.php /a/setup.html /b/setup.html /x/team /y/team /news/7.html";
    let after = "/docs/ /docs/intro/ /help/faq.html /a/setup/ /b/setup/ /z/team /blog/7/";
    let comparison = compared(&site("example.com", before), &site("example.com", after));
    let path = |url: &Value| url.as_str().unwrap_or("nowhere").trim_start_matches("https://example.com").to_owned();
    let moved = comparison["moved"].as_array().unwrap().iter();
    let moved: Vec<String> = moved.map(|page| format!("{} {}", path(&page["from"]), path(&page["to"]))).collect();
    let expected = [
        "/a/setup.html /a/setup/",
        "/b/setup.html /b/setup/",
        "/faq.php /help/faq.html",
        "/guide/index.html /docs/",
        "/guide/intro.html /docs/intro/",
        "/news/7.html nowhere",
        "/x/team nowhere",
        "/y/team nowhere",
    ];
    assert_eq!(moved, expected);
}

#[test]
fn a_comparison_of_unrelated_sites_says_so() {
    let notes = |after: &str| compared(&site("old.example", "/about /a /b /c"), after)["after"]["notes"].to_string();
    assert_says(&notes(&site("new.example", "/about /x /y /z")), "unrelated");
    for related in [site("new.example", "/about /docs/a /y /z"), site("www.old.example", "/x")] {
        assert!(!notes(&related).contains("unrelated"), "{related}");
    }
}

#[test]
fn a_bot_attaches_the_map() {
    let (telegram, _service) = Telegram::with_service();
    telegram.ask(json!({"document": telegram.document("2026-01-05.csv", site("example.com", "/stays /a.html /gone"))}));
    telegram.ask(json!({"document": telegram.document("2026-01-12.csv", site("example.com", "/stays /docs/a/"))}));
    let mut files = std::iter::repeat_with(|| telegram.next("SendDocument").file.unwrap());
    let (_, map) = files.find(|(name, _)| name.ends_with("redirect-map.csv")).unwrap();
    assert_says(
        &text(&map),
        "https://example.com/a.html,https://example.com/docs/a/,slug,1\r\nhttps://example.com/gone,,,1",
    );
}
