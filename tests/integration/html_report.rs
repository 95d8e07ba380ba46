//! The HTML report, as a file in real Chromium.

use std::path::Path;

use serde_json::json;

use crate::support::browser::{Browser, ENTER, ESCAPE};
use crate::support::telegram::{Telegram, USER};
use crate::support::*;

const NO_ERRORS: [&str; 0] = [];

fn html(arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    text(&run(&[arguments, &["--format", "html"]].concat(), input).stdout)
}

fn show(browser: &Browser, html: &str) {
    browser.open(Path::new(&browser.save("report.html", html)));
}

#[test]
fn tables_sort_filter_and_search_and_a_page_opens_by_keyboard() {
    let menu = |page: usize| {
        format!("H,~/p{page},~/,200,true\nH,~/,~/p{page},200,true\nH,~/p{page},https://x.example/{page},404,true\n")
    };
    let browser = Browser::start();
    show(&browser, &html(&["count"], crawl(&(0..400).map(menu).collect::<String>())));
    browser.sees("[data-name=links] .pager", "1–15 of 1,200");
    browser.click("[data-name=links] [aria-label=Verdict] :nth-child(2)");
    browser.sees("[data-name=links] .pager", "of 400 that match");
    browser.press("[data-name=links] input", "https://example.com/P39");
    browser.sees("[data-name=links] .pager", "1–11 of 11 that match");
    browser.press("[data-name=links] th:last-child button", ENTER);
    browser.sees("[data-name=links] tbody tr", "https://x.example/399 /p399 external");

    browser.press("[data-name=links] tbody button", ENTER);
    browser.sees("dialog section:first-of-type", "Links straight to this page 1");
    browser.sees("dialog section:last-of-type", "https://x.example/399");
    assert!(browser.fits_a_phone());
    browser.press("dialog button", ESCAPE);
    assert_eq!(browser.evaluate("document.activeElement.textContent"), "/p399");
    assert_eq!(browser.evaluate("performance.getEntriesByType('resource').length"), 0);
    assert_eq!(browser.errors(), NO_ERRORS);
}

#[test]
fn it_reads_with_scripts_off() {
    let browser = Browser::start();
    browser.devtools("Emulation.setScriptExecutionDisabled", json!({"value": true}));
    show(&browser, &html(&["count", "audit/crawl.csv", "audit/sitemap.xml"], ""));
    for words in ["2 reports", "Fix first", "Pages by clicks from home", "External hosts", "Orphan page", "Verdict"] {
        browser.sees("main", words);
    }
    assert_eq!(browser.evaluate("document.querySelectorAll('button, input').length"), 0);
    assert!(browser.fits_a_phone());
    show(&browser, &html(&["compare", "audit/crawl.csv", "audit/crawl-week2.csv"], ""));
    browser.sees("[data-name=changed]", "added");
    show(&browser, &html(&["count"], list(1001)));
    browser.sees("[data-name=links]", "the first 1,000 of 1,001");
}

#[test]
fn a_senders_text_stays_text() {
    let hostile = "</script><!--<script><img src=x onerror=alert(1)>'&amp;";
    let export = format!(
        "Source,Destination,Anchor,Status Code,Link Position\n/{hostile},https://x.example/{hostile},{hostile},404,{hostile}\n"
    );
    let browser = Browser::start();
    let report = html(&["count", "--domain", "example.com", &browser.save("<img src=x>.csv", export)], "");
    for is_scripted in [true, false] {
        browser.devtools("Emulation.setScriptExecutionDisabled", json!({"value": !is_scripted}));
        show(&browser, &report);
        browser.sees("[data-name=links] td.text", hostile);
        assert_eq!(browser.evaluate("document.images.length"), 0);
        assert_eq!(browser.errors(), NO_ERRORS);
    }
}

#[test]
fn past_its_size_it_keeps_issues_and_pages_and_says_where_the_links_are() {
    let report = html(&["count"], crawl(&("H,~/,~/a,200,true\n".repeat(250_000) + "H,~/,~/gone,404,true")));
    for words in ["250,001", "/gone", "data-name=\"pages\"", "lists up to 250,000", "the CSV each link"] {
        assert_says(&report, words);
    }
    assert!(report.len() < 100_000);
}

#[test]
fn a_chat_gets_it_by_a_button() {
    let (telegram, _service) = Telegram::with_service();
    telegram.say(FIVE_LINKS);
    telegram.press(USER, &telegram.reply(), "Get HTML report");
    let (name, bytes) = telegram.next("SendDocument").file.unwrap();
    assert!(name.ends_with("-report.html") && bytes.starts_with(b"<!doctype html>"), "{name}");
}
