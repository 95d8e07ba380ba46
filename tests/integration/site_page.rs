//! Signing in, and a site's page, in real Chromium and Firefox.

use reqwest::multipart::Form;
use serde_json::json;

use crate::support::browser::{Browser, CONTROL, ENTER};
use crate::support::web::{Api, KEY, OTHER_KEY, file};
use crate::support::*;

fn sign_in(browser: &Browser, key: &str, name: &str) {
    browser.press("#key", &format!("{CONTROL}a{CONTROL}{key}{ENTER}"));
    browser.sees("#account", name);
}

fn confirm(browser: &Browser, selector: &str) {
    browser.click(selector);
    browser.post("/alert/accept", json!({}));
}

#[test]
fn a_site_opens_to_its_causes_which_can_be_accepted_and_its_entries_deleted() {
    for (number, browser) in Browser::each().enumerate() {
        let (api, mut service) = Api::with_service();
        browser.go(&api.url);
        browser.press("#key", &format!("wrong{ENTER}"));
        browser.sees("#key-error", "not known");
        sign_in(&browser, KEY, "ci");
        browser.sees("#sites", "None yet");
        for (name, broken, words) in
            [("2026-12-07.csv", 0..5, "I now remember"), ("2026-12-14.csv", 3..6, "In new places since 7 Dec")]
        {
            browser.sees("#account", "ci");
            browser.press("#file", &browser.save(name, weekly("example.com", broken)));
            browser.click("#submit");
            browser.sees("article", words);
            service.kill();
            service.start();
            browser.go("about:blank");
            browser.go(&api.url);
            browser
                .sees("#sites-headline", if name == "2026-12-07.csv" { "1 problem to fix" } else { "needs attention" });
        }
        browser.sees("#sites", "example.com 1 problem turned up in new places");
        browser.click(".site a");
        browser.click(".causes summary");
        browser.sees(".causes ul", "/gone-5");
        assert!(number > 0 || browser.fits_a_phone());

        browser.click(".causes > li > button");
        browser.sees(".rules", "broken /gone-3 Hides 1 URL");
        browser.sees("#site", "No problems are open");
        assert_eq!(api.get("/sites").json["sites"][0]["errors"], 0);
        browser.click("#site-told button");
        browser.sees("#site .trends", "Open problems 1");

        browser.click("#latest-report");
        browser.sees("article", "since 7 Dec");
        browser.click(".bar [href*='#site=']");
        confirm(&browser, "#site tbody button");
        browser.sees("#site .trends", "Links 6");
        confirm(&browser, "#forget");
        browser.sees("#sites-told", "Nothing is remembered of example.com any more");
    }
}

fn count_on(api: &Api, day: u8, export: &str) {
    api.count(Form::new().part("file", file(&format!("2026-12-{day:02}.csv"), export)));
}

#[test]
fn eight_sites_fit_a_phones_first_screen_with_the_hacked_one_first() {
    let (api, _service) = Api::with_service();
    for host in ["a", "b", "c", "d", "e", "f", "xn--bcher-kva"] {
        count_on(&api, 7, &weekly(&format!("{host}.example"), 0..1));
    }
    for (day, week) in [(7, "weeks/week1.csv"), (14, "weeks/week2.csv")] {
        count_on(&api, day, &text(&fixture(week)));
    }
    let browser = Browser::start();
    browser.be_a_phone();
    browser.go(&api.url);
    sign_in(&browser, KEY, "ci");
    browser.sees("#sites h2", "8 sites: 1 needs you, 7 are fine");
    browser.sees(".site", "Alert example.com a new outside link has appeared");
    browser.sees(".site:last-child", "bücher.example");
    let bottom =
        browser.evaluate("document.querySelector('.site:last-child').getBoundingClientRect().bottom + scrollY");
    assert!(bottom.as_f64().unwrap() < 720.0, "{bottom}");
}

#[test]
fn a_sites_page_takes_a_double_click_once_marks_an_unfinished_crawl_and_removes_an_old_host() {
    let (api, mut service) = Api::with_service();
    api.count(
        Form::new().text("old", "old.example.org").part("file", file("2026-12-07.csv", fixture("weeks/week1.csv"))),
    );
    let browser = Browser::start();
    browser.go(&api.url);
    sign_in(&browser, KEY, "ci");
    browser.click(".site a");
    for clicks in [1, 2] {
        browser.sees(".causes", "Ignore");
        browser.evaluate(&format!(
            "document.querySelector('.causes > li > button').dispatchEvent(new MouseEvent('click', {{detail: {clicks}}}))"
        ));
        browser.sees("#site-told", "Ignored from now on: Broken link to https://gone.example.net/study");
        assert_eq!(api.get("/sites/example.com").json["rules"].as_array().unwrap().len(), 1);
    }
    browser.click("#site-old button");
    browser.sees("#site-told", "old.example.org no longer applies");
    assert_eq!(api.get("/sites/example.com").json["old"], json!([]));

    count_on(&api, 14, &text(&fixture("weeks/week1-unfinished.csv")));
    browser.post("/refresh", json!({}));
    browser.sees("#site .callout", "looks unfinished");
    browser.sees("#site tbody tr", "unfinished not known");
    service.kill();
    browser.click("#sign-out");
    browser.sees("#sign-out-error", "You are still signed in");
}

#[test]
fn signing_out_clears_the_form_and_a_stale_tab_changes_nothing() {
    let (api, _service) = Api::with_service();
    api.count(Form::new().part("file", file("a.csv", weekly("example.com", 0..1))));
    for browser in Browser::each() {
        browser.go(&api.url);
        sign_in(&browser, OTHER_KEY, "other");
        browser.press("#file", &browser.save("client.csv", weekly("example.com", 0..2)));
        browser.click("#submit");
        browser.sees("article", "Total links 3");
        browser.post("/back", json!({}));
        browser.press("#text", "/secret");
        browser.click("#sign-out");
        browser.sees("#sign-in", "Your key");
        assert_eq!(browser.evaluate("text.value + files.textContent + JSON.stringify(history.state)"), "null");

        sign_in(&browser, OTHER_KEY, "other");
        browser.click(".site a");
        browser.sees("#site", "1 report");
        let as_in_another_tab = format!(
            "fetch('/page/session', {{method: 'POST', body: '{KEY}', headers: {{'X-Linktally-Page': 1}}}}).then(() => 0)"
        );
        browser.evaluate(&as_in_another_tab);
        confirm(&browser, "#forget");
        browser.sees("#sign-in", "This tab is out of date");
        assert_eq!(api.get("/sites/example.com").status, 200);
    }
}
