//! The page, in real Chromium.

use axum::response::Html;
use serde_json::json;

use crate::support::browser::{Browser, CONTROL, ENTER};
use crate::support::service::LocalPage;
use crate::support::web::{Api, KEY};
use crate::support::*;

const NO_ERRORS: [&str; 0] = [];

#[test]
fn the_example_leads_to_its_report_and_downloads() {
    let (page, browser) = (LocalPage::start(), Browser::start());
    browser.go(&page.api.url);
    browser.click("#example");
    assert!(browser.fits_a_phone());
    browser.click("#scope [value=domain]");
    browser.click("#submit");
    browser.sees(".tiles", "Total links 8 Internal links 5 External links 3");
    browser.sees(".first", "Old host https://old.example.org/cases");
    let csv = browser.evaluate("document.querySelector('.downloads [href$=csv]').getAttribute('href')");
    assert_eq!(text(&page.api.get(csv.as_str().unwrap()).bytes).lines().count(), 9);
    assert_eq!(browser.errors(), NO_ERRORS);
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
    browser.sees("#old-error", "not_a_host!");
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
    browser.click("p");
    browser.sees("dialog", "Copied 4 links");
    browser.go(&page.api.url);
    browser.press("#text", &format!("{CONTROL}v"));
    browser.sees("#text", &format!("Domain: {other} [the whole guide](/guide) [this](wiki/A_(b))"));
    browser.click("#submit");
    browser.sees(".tiles", "Total links 4 Internal links 3");
    browser.sees("[data-name=links]", "wiki/A_(b) /blog/wiki/A_(b) this");
}

#[test]
fn a_key_signs_in_once_and_sees_its_sites_until_it_forgets_them() {
    let ((api, mut service), browser) = (Api::with_service(), Browser::start());
    browser.go(&api.url);
    browser.press("#key", &format!("wrong{ENTER}"));
    browser.sees("#key-error", "not known");
    browser.press("#key", &format!("{CONTROL}a{CONTROL}{KEY}{ENTER}"));
    browser.sees("#sites", "None yet");
    for (name, broken) in [("2026-12-07.csv", 0..5), ("2026-12-14.csv", 3..6)] {
        browser.sees("#account", "ci");
        let dropped = format!("new File([{}], '{name}')", json!(weekly("example.com", broken)));
        browser.evaluate(&format!(
            "(dataTransfer => (dataTransfer.items.add({dropped}), document.dispatchEvent(new DragEvent('drop', {{dataTransfer}}))))(new DataTransfer())"
        ));
        browser.click("#submit");
        browser.sees(
            "article",
            if name.contains("14") { "Since 7 Dec: 3 fixed, 2 still open, 1 new" } else { "I now remember" },
        );
        service.kill();
        service.start();
        browser.go(&api.url);
    }
    browser.sees("#sites", "Open errors 3 was 5");
    assert!(browser.fits_a_phone());
    browser.click(".site button");
    browser.post("/alert/accept", json!({}));
    browser.sees("#sites", "None yet");
    browser.click("#sign-out");
    browser.sees("#sign-in", "Your key");
}
