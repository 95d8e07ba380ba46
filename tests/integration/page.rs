//! The page, in real Chromium and Firefox.

use axum::response::Html;
use axum::routing::get as get_route;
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

fn wait_until_the_error_is_gone(browser: &Browser) {
    eventually("the error to go", || {
        (browser.evaluate("document.querySelector('#file-error').textContent") == "").then_some(())
    });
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

const ALL_THAT_THE_FORM_HOLDS: &str = "[...new FormData(count).values()].join('') + files.textContent";

#[test]
fn an_example_neither_joins_nor_erases_the_users_own_links() {
    in_each_browser(|_, browser| {
        browser.click("#sample");
        browser.sees("#files", "sample-crawl.csv");
        browser.press("#text", "/own");
        assert_eq!(browser.evaluate(ALL_THAT_THE_FORM_HOLDS), "/own");
        browser.click("#sample");
        browser.sees(".first", "https://staging.example.com/checkout");
        browser.post("/back", json!({}));
        browser.sees("#text", "/own");
        browser.click("#clear");
        browser.click("#example");
        browser.press("#file", &browser.save("own.csv", weekly("own.example", 0..1)));
        browser.sees("#files", "own.csv");
        assert_eq!(browser.evaluate("text.value"), "");
    });
}

#[test]
fn a_reload_keeps_a_draft_and_nothing_of_one_count_applies_to_the_next() {
    in_each_browser(|_, browser| {
        browser.press("#file", &browser.save("a.csv", weekly("a.example", 0..1)));
        browser.sees("#files", "a.csv");
        browser.press("#domain", "a.example");
        browser.click("#count summary");
        browser.press("#accept", "broken /*");
        browser.post("/refresh", json!({}));
        browser.sees("#accept", "broken /*");
        browser.click("#submit");
        browser.sees("article", "Ignored as known: 1 URL");
        for step in ["/back", "/refresh"] {
            browser.post(step, json!({}));
            browser.sees("#last-count", "Bring back");
            assert_eq!(browser.evaluate(ALL_THAT_THE_FORM_HOLDS), "", "{step}");
        }
        browser.press("#file", &browser.save("b.csv", weekly("b.example", 0..1)));
        browser.sees("#files", "b.csv");
        browser.click("#submit");
        browser.sees("article h1", "b.example has 1 problem");
        assert_eq!(browser.evaluate("document.querySelectorAll('article').length"), 1);
    });
}

#[test]
fn a_paste_counts_only_its_links_each_with_its_real_target() {
    const CARD: &str = r#"<p>$9.99</p><p>/month</p><p>24/7</p><p><a href="https://acme.org/docs">acme.org/docs</a></p>
        <a href="https://a.example/buy">Buy</a> <a href="https://a.example/terms">Terms</a>"#;
    const LIST: &str = r#"<p><a href="http://a.example/">a.example</a></p><p>/about</p>
        <p><a href="https://b.example/">https://b.example</a></p>"#;
    let pages = axum::Router::new().route("/card", get_route(async || Html(CARD))).fallback(async || Html(LIST));
    let other = serve_http(pages);
    in_each_browser(|page, browser| {
        for (path, typed, totals) in
            [("/card", "a.example", "Total links 3 Internal links 2"), ("/list", "", "Total links 2 Internal links 1")]
        {
            browser.go(&format!("{other}{path}"));
            browser.press("body", &format!("{CONTROL}ac"));
            browser.go(&page.api.url);
            browser.press("#text", &format!("{CONTROL}v"));
            browser.press("#domain", &format!("{typed}{ENTER}"));
            browser.sees(".tiles", totals);
        }
    });
}

#[test]
fn the_answer_on_one_files_site_leaves_the_others_their_own() {
    in_each_browser(|_, browser| {
        browser.press("#file", &browser.save("crawl.csv", weekly("a.example", 0..1)));
        browser.press("#file", &browser.save("paths.txt", "/a\n/b\n"));
        browser.sees("#files", "paths.txt");
        browser.click("#submit");
        browser.sees("#domain-error", "paths.txt: Which site is this for?");
        browser.press("#domain", &format!("b.example{ENTER}"));
        browser.sees("#report-0 h1", "a.example has 1 problem");
        browser.sees("#report-1 h1", "b.example: no problems");
    });
}

#[test]
fn two_files_of_one_name_are_told_apart_and_back_only_clears_an_error() {
    let folders = [("links.csv", "Name,Age\nSam,3\n".to_owned()), ("links.csv", weekly("example.com", 0..1))]
        .map(|(name, content)| folder_of(&[(name, &content)]));
    in_each_browser(|_, browser| {
        browser.click("#compare");
        for folder in &folders {
            browser.press("#file", folder.path().join("links.csv").to_str().unwrap());
            wait_until_the_error_is_gone(browser);
            browser.click("#submit");
            browser.sees("#file-error", "links.csv: ");
        }
        browser.sees("#file-error", "1 file with links (links (2).csv)");
        browser.post("/back", json!({}));
        browser.sees("#files li:last-child", "Later links (2).csv");
        assert_eq!(browser.evaluate("document.querySelector('#file-error').textContent"), "");
    });
}

#[test]
fn a_folder_that_was_edited_must_be_chosen_again_and_then_replaces_itself() {
    let site = folder_of(&[("a.html", "<a href=/>a</a>"), ("index.html", "<a href=gone>a</a>")]);
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&page.api.url);
    browser.press("#domain", "example.com");
    browser.drop_from_disk(site.path());
    browser.sees("#files", "/");
    std::fs::remove_file(site.path().join("a.html")).unwrap();
    browser.click("#submit");
    browser.sees("#file-error", "has changed since you chose it");
    browser.drop_from_disk(site.path());
    wait_until_the_error_is_gone(&browser);
    browser.click("#submit");
    browser.sees("main:has(article:only-of-type) .tiles", "Total links 1 ");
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
        browser.press("#text", "Read <a href='/a'>one</a> and\n<ul><li><a href='//b.example'>two</a>\n</ul>");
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
        wait_until_the_error_is_gone(browser);
        // Firefox cannot tell that the first choice is out of date, so it lists both.
        browser.evaluate("files.children.length > 1 && files.querySelector('button').click()");
        browser.click("#submit");
        assert!(!browser.sees("main:has(article)", "Total links 5").contains("Not counted"));
    });
}

#[test]
fn a_comparisons_files_can_be_swapped_and_brought_back() {
    in_each_browser(|_, browser| {
        browser.press("#file", &browser.save("new.csv", weekly("example.com", 0..1)));
        browser.press("#file", &browser.save("old.csv", weekly("example.com", 0..3)));
        browser.click("#compare");
        browser.click("#swap");
        browser.sees("#files li", "Earlier old.csv");
        for _ in 0..2 {
            browser.click("#submit");
            browser.sees("article", "2 links are fixed");
            browser.post("/back", json!({}));
            browser.click("#last-count button");
            browser.sees("#files li:last-child", "Later new.csv");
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
    browser.sees("#files", "pasted.html");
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
