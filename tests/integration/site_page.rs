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
            [("2026-12-07.csv", 0..5, "I now remember"), ("2026-12-14.csv", 3..6, "Since 7 Dec: 3 fixed")]
        {
            browser.sees("#account", "ci");
            browser.press("#file", &browser.save(name, weekly("example.com", broken)));
            browser.click("#submit");
            browser.sees("article", words);
            service.kill();
            service.start();
            browser.go("about:blank");
            browser.go(&api.url);
        }
        browser.sees("#sites", "Open errors 3 was 5");
        browser.click(".site a");
        browser.click(".causes summary");
        browser.sees(".causes ul", "/gone-5");
        assert!(number > 0 || browser.fits_a_phone());

        browser.click(".causes > li > button");
        browser.sees(".rules", "broken /gone-3");
        browser.sees("#site", "No issue is open");
        assert_eq!(api.get("/sites").json["sites"][0]["errors"], 0);
        browser.click("#site-told button");
        browser.sees("#site .trends", "Open errors 3");

        browser.click("#site tbody a");
        browser.sees("article", "Since 7 Dec");
        browser.post("/back", json!({}));
        confirm(&browser, "#site tbody button");
        browser.sees("#site .trends", "Open errors 5");
        confirm(&browser, "#forget");
        browser.sees("#sites", "None yet");
    }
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
