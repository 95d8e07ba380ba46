//! The page, in real Chromium and Firefox.

use axum::response::Html;
use serde_json::json;

use crate::support::browser::{Browser, CONTROL, ENTER};
use crate::support::service::LocalPage;
use crate::support::*;

const NO_ERRORS: [&str; 0] = [];

fn in_each_browser(test: impl Fn(&LocalPage, &Browser)) {
    let page = LocalPage::start();
    for browser in Browser::each() {
        browser.go(&page.api.url);
        browser.sees("#count", "Count links");
        test(&page, &browser);
    }
}

#[test]
fn the_example_leads_to_its_report_and_downloads() {
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&page.api.url);
    browser.click("#example");
    assert!(browser.fits_a_phone());
    browser.click("#submit");
    browser.sees(".tiles", "Total links 5 Internal links 3 60% External links 2");
    let csv = browser.evaluate("document.querySelector('.downloads [href$=csv]').getAttribute('href')");
    assert_eq!(text(&page.api.get(csv.as_str().unwrap()).bytes).lines().count(), 6);
    assert_eq!(browser.errors(), NO_ERRORS);
}

#[test]
fn an_example_spoils_no_real_count_and_clear_empties_the_form() {
    in_each_browser(|_, browser| {
        browser.click("#sample");
        browser.click("#submit");
        browser.sees(".first", "https://staging.example.com/checkout");
        browser.post("/back", json!({}));
        browser.click("#example");
        browser.press("#file", &browser.save("own.csv", weekly("own.example", 0..1)));
        browser.sees("#files", "own.csv");
        assert_eq!(browser.evaluate("[...new FormData(count).values()].join('') + files.childElementCount"), "1");
        browser.press("#domain", "own.example");
        browser.click("#clear");
        assert_eq!(browser.evaluate("domain.value + files.textContent"), "");
    });
}

#[test]
fn a_paste_keeps_both_kinds_of_link_and_can_be_undone() {
    const COPIED: &str = r#"<p>See <a href="https://a.example/1">https://a.example/1</a> (and https://a.example/2).</p>
        <ul><li>/plain</li><li><a href="https://a.example/3">Labelled</a></li><li>Just words.</li></ul>"#;
    let other = serve_http(axum::Router::new().fallback(async || Html(COPIED)));
    in_each_browser(|page, browser| {
        browser.go(&other);
        browser.press("body", &format!("{CONTROL}ac"));
        browser.go(&page.api.url);
        browser.press("#text", &format!("a.example{CONTROL}v"));
        let kept = "a.example [https://a.example/1](https://a.example/1) https://a.example/2 /plain [Labelled](https://a.example/3) ";
        assert_eq!(browser.sees("#text", "Labelled"), kept);
        browser.press("#text", &format!("{CONTROL}z"));
        assert!(!browser.sees("#text", "").contains("Labelled"));
    });
}

#[test]
fn typed_links_count_beside_a_file_html_is_a_page_and_a_doubtful_site_is_asked_for() {
    in_each_browser(|page, browser| {
        browser.press("#text", "https://partner.example/\nhttps://example.com/a\nhttps://example.com/b");
        browser.press("#file", &browser.save("crawl.csv", weekly("example.com", 0..1)));
        browser.click("#submit");
        browser.sees("#domain-error", "Which site is this for?");
        browser.click("#domain-error button");
        browser.sees("#report-0 .tiles", "Total links 3 Internal links 2");
        browser.sees("#report-1 .tiles", "Total links 2");

        browser.go(&page.api.url);
        browser.press("#text", "<p>Read <a href='/a'>one</a> and\n<a href='//b.example'>two</a>.</p>");
        browser.press("#domain", &format!("example.com{ENTER}"));
        browser.sees(".tiles", "Total links 2 Internal links 1");
    });
}

#[test]
fn a_file_that_was_mended_on_disk_is_counted_once_it_is_chosen_again() {
    in_each_browser(|_, browser| {
        let path = browser.save("crawl.zip", b"PK\x03\x04 cut short");
        browser.press("#file", &path);
        browser.click("#submit");
        browser.sees("#file-error", "the zip's list of its files is missing");
        browser.save("crawl.zip", zipped(&[("a.txt", FIVE_LINKS.as_bytes())]));
        browser.press("#file", &path);
        eventually("the error to go", || {
            (browser.evaluate("document.querySelector('#file-error').textContent") == "").then_some(())
        });
        browser.click("#submit");
        assert!(!browser.sees("main:has(article)", "Total links 5").contains("Not counted"));
    });
}

#[test]
fn a_comparisons_files_can_be_swapped_and_back_keeps_them_but_not_the_date() {
    in_each_browser(|_, browser| {
        browser.press("#file", &browser.save("new.csv", weekly("example.com", 0..1)));
        browser.press("#file", &browser.save("old.csv", weekly("example.com", 0..3)));
        browser.click("#compare");
        browser.click("#swap");
        browser.sees("#files li", "Earlier old.csv");
        browser.evaluate("date.value = '2026-11-02'");
        for _ in 0..2 {
            browser.click("#submit");
            browser.sees("article", "2 fixed");
            browser.post("/back", json!({}));
            browser.sees("#files li:last-child", "Later new.csv");
            assert_eq!(browser.evaluate("date.value"), "");
        }
    });
}

#[test]
fn a_dropped_folder_is_a_built_site() {
    let site = folder_of(&[
        ("index.html", "<a href=docs/>a</a><a href=gone>b</a><img src=a.png><img src=b.png>"),
        ("vercel.json", r#"{"rewrites": [{"source": "/b.png", "destination": "/a.png"}]}"#),
        ("docs/index.html", ""),
        ("a.png", "x"),
    ]);
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&page.api.url);
    browser.sees("#count", "Count links");
    browser.drop_from_disk(site.path());
    browser.sees("#files", "/");
    browser.click("#submit");
    browser.sees("#domain-error", "Which site is this for?");
    browser.press("#domain", &format!("example.com{ENTER}"));
    browser.sees(".tiles", "Total links 2 Internal links 2 100% External links 0");
    browser.sees("h1", "example.com has 1 problem to fix: a dead link.");
}

#[test]
fn an_error_stands_beside_its_cause_and_a_file_is_sent_only_once() {
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&page.api.url);
    browser.click("#submit");
    browser.sees("#text-error", "Paste some links");
    let path = browser.save("<b>paths.txt", "/a\n/b\nhttps://example.net/\n");
    browser.press("#file", &path);
    browser.press("#old", &format!("not_a_host!{ENTER}"));
    browser.sees("#old-error", "This takes hosts such as old.example.com, not not_a_host!");
    browser.sees("#old[aria-invalid]:focus", "not_a_host!");
    browser.press("#old", &format!("{CONTROL}a{CONTROL}old.example.org{ENTER}"));
    browser.sees("#domain-error", "<b>paths.txt: Which site is this for?");

    std::fs::remove_file(path).unwrap();
    browser.press("#domain", &format!("example.com{ENTER}"));
    browser.sees(".tiles", "Total links 3 Internal links 2");
}

#[test]
fn the_links_of_another_page_come_by_a_paste_or_by_the_bookmarklet() {
    const PAGE: &str = r##"<p>Read <a href="/guide">the [whole] guide</a>, <a href="wiki/A_(b)">this</a>,
        <a href="//example.net/a) b"><img alt="a picture"></a> or <a href="#">Unsubscribe</a>.</p>"##;
    let other = serve_http(axum::Router::new().fallback(async || Html(PAGE))) + "/blog/post";
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&other);
    browser.press("body", &format!("{CONTROL}ac"));
    browser.go(&page.api.url);
    browser.press("#text", &format!("{CONTROL}v"));
    browser.sees("#pasted", "Kept the 4 links");
    browser.sees("#text", "/blog/wiki/A_(b))");
    browser.click("#pasted button");
    browser.sees("#text", "Read the [whole] guide");

    let bookmarklet = browser.evaluate("document.querySelector('#bookmarklet').href");
    browser.go(&other);
    browser.evaluate(&format!("document.querySelector('p').onclick = () => location.assign({bookmarklet})"));
    browser.evaluate("document.body.appendChild(document.createElement('div')).attachShadow({mode: 'open'}).innerHTML = '<a href=/in>In</a>'");
    browser.click("p");
    browser.sees("dialog", "Copied 5 links");
    browser.go(&page.api.url);
    browser.press("#text", &format!("{CONTROL}v"));
    browser.sees("#text", &format!("Domain: {other} [the whole guide](/guide) [this](wiki/A_(b))"));
    browser.click("#submit");
    browser.sees(".tiles", "Total links 5 Internal links 4");
    browser.sees("[data-name=links]", "wiki/A_(b) /blog/wiki/A_(b) this");
}
