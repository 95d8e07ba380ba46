//! The HTML report, as a file in real Chromium.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::multipart::Form;
use serde_json::json;

use crate::support::browser::{Browser, ENTER, ESCAPE};
use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::web::{Api, file};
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
    browser.sees("dialog section:first-of-type", "Links to this page 1, on 1 other page");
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
    for words in ["250,001", "/gone", "data-name=\"pages\"", "lists up to 250,000", "These rows do not open"] {
        assert_says(&report, words);
    }
    assert!(report.len() < 100_000);
}

#[test]
fn a_chat_gets_it_by_a_button() {
    let (telegram, _service) = Telegram::with_service();
    telegram.say(FIVE_LINKS);
    telegram.press(USER, &telegram.reply(), "Report");
    let (name, bytes) = telegram.next("SendDocument").file.unwrap();
    assert!(name.ends_with("-report.html") && bytes.starts_with(b"<!doctype html>"), "{name}");
}

fn crawl_of_pages(pages: usize) -> String {
    let page = |page: usize| {
        format!(
            "H,~/,~/p{page},200,true\nH,~/p{page},~/old,301,true\nH,~/p{page},https://x.example/a,0,true\nH,~/p{page},~/gone,404,true\n"
        )
    };
    crawl(&((0..pages).map(page).collect::<String>() + "R,~/old,~/new,200,true\nH,~/new,~/,200,true"))
}

#[test]
fn a_page_and_a_host_open_to_all_their_links_and_a_view_survives_a_reload() {
    for browser in Browser::each() {
        show(&browser, &html(&["count"], crawl_of_pages(12)));
        browser.sees(".tiles", "Internal links 37 76%");
        browser.sees("[data-name=links]", "0 no response");
        browser.press("[data-name=pages] input", "/new");
        browser.click("[data-name=pages] tbody button");
        browser.sees("dialog section", "Links to this page 12, on 12 other pages");
        browser.sees("dialog tbody [data-label=Via]", "/old");
        browser.click("dialog header button");
        browser.click("[data-name=hosts] tbody button");
        browser.sees("dialog .pager", "1–12 of 12");
        browser.click("dialog header button");

        browser.press("[data-name=links] input", "internal");
        browser.sees("[data-name=links] .pager", "1–15 of 37 that match");
        browser.click("[data-name=links] .pager button:nth-of-type(4)");
        eventually("the view to be kept", || {
            (browser.evaluate("history.state.views['data-0-links'].start") == 30).then_some(())
        });
        browser.click(".contents a");
        browser.post("/refresh", json!({}));
        browser.sees("[data-name=links] .pager", "31–37 of 37 that match");
    }
}

#[test]
fn a_copied_ticket_is_that_of_the_file_and_filtered_rows_become_a_file() {
    let export = crawl_of_pages(12).replace("Follow", "Anchor").replace(",true", ",=1+1");
    let tickets = text(&run(&["count", "--format", "md"], &export).stdout);
    let first = &tickets[tickets.find("## 1. ").unwrap()..tickets.find("\n## 2. ").unwrap()];
    for browser in Browser::each() {
        show(&browser, &html(&["count"], &export));
        browser.evaluate("navigator.clipboard.writeText = async text => { window.copied = text }");
        browser.click("[data-name=causes] .button-cell button");
        assert_eq!(browser.evaluate("window.copied"), first);
        browser.press("[data-name=links] input", "gone p11");
        browser.click("[data-name=links] .tools button");
        let rows = text(&browser.downloaded("example.com-links.csv"));
        assert_eq!(rows.lines().count(), 2);
        assert_says(&rows, "https://example.com/gone,,,https://example.com/p11,'=1+1,,,internal");
    }
}

#[test]
fn it_prints_each_issues_pages_on_a_few_sheets_and_its_links_only_on_request() {
    let browser = Browser::start();
    show(&browser, &html(&["count"], crawl_of_pages(200)));
    let sheets = || {
        // WebDriver's own command for printing gives up after ten seconds, which a busy machine may need.
        let printed = browser.post("/goog/cdp/execute", json!({"cmd": "Page.printToPDF", "params": {}}));
        let pdf = BASE64_STANDARD.decode(printed["data"].as_str().unwrap()).unwrap();
        String::from_utf8_lossy(&pdf).matches("/Type /Page\n").count()
    };
    let usual_sheets = sheets();
    assert!((2..=10).contains(&usual_sheets), "{usual_sheets}");
    browser.evaluate("dispatchEvent(new Event('beforeprint'))");
    browser.sees("[data-name=broken] td.pages", "/p0, /p1, /p2");
    browser.evaluate("dispatchEvent(new Event('afterprint'))");
    browser.click(".printing input");
    assert!(sheets() > 15);
}

#[test]
fn on_a_phone_a_turned_page_starts_at_its_top_and_close_stays_in_reach() {
    let browser = Browser::start();
    show(&browser, &html(&["count"], crawl_of_pages(40)));
    browser.be_a_phone();
    let top_of = |selector: &str| {
        browser.evaluate(&format!("document.querySelector('{selector}').getBoundingClientRect().top")).as_f64().unwrap()
    };
    browser.click("[data-name=links] .pager button:nth-of-type(3)");
    assert!((0.0..200.0).contains(&top_of("[data-name=links] table")));
    browser.click("[data-name=hosts] tbody button");
    browser.evaluate("document.querySelector('dialog').scrollTo(0, 5000)");
    assert!((0.0..100.0).contains(&top_of("dialog header button")));
    assert!(browser.fits_a_phone());
}

#[test]
fn a_phones_first_screen_has_the_headline_the_alert_and_the_first_fix() {
    let browser = Browser::start();
    let phone = json!({"width": 390, "height": 720, "deviceScaleFactor": 1, "mobile": false});
    browser.devtools("Emulation.setDeviceMetricsOverride", phone);
    for (command, wanted) in [
        (&["count", "audit/crawl.csv"][..], "h1, .first li"),
        (&["compare", "weeks/week1.csv", "weeks/week2.csv"], "h1, .callout.error, .first li"),
    ] {
        show(&browser, &html(command, ""));
        for selector in wanted.split(", ") {
            let bottom =
                browser.evaluate(&format!("document.querySelector('{selector}').getBoundingClientRect().bottom"));
            assert!(bottom.as_f64().unwrap() < 720.0, "{selector}: {bottom}");
        }
    }
}

#[test]
fn a_url_is_found_however_it_is_written_and_opens_to_its_own_links() {
    let page =
        |page: usize| format!("H,~/,~/p{page},200,\nH,~/p{page},~/caf%C3%A9,404,\nH,~/p{page},~/caf%C3%A9/2,200,\n");
    let browser = Browser::start();
    show(&browser, &html(&["count"], crawl(&(0..150).map(page).collect::<String>())));
    for typed in ["https://example.com/café", "https://example.com/caf%C3%A9", "404"] {
        browser.evaluate("document.querySelector('[data-name=links] input').value = ''");
        browser.press("[data-name=links] input", typed);
        browser.sees("[data-name=links] .pager", "of 150 that match");
    }
    browser.click("[data-name=pages] th button");
    browser.sees("[data-name=pages] tbody tr:nth-child(4)", "/p2 ");

    browser.click("[data-name=broken] td.url button");
    browser.sees("dialog h3", "Links to this URL 150");
    browser.click("dialog .tools button");
    assert_eq!(text(&browser.downloaded("-links-to-this-url.csv")).lines().count(), 151);
    browser.post("/back", json!({}));
    eventually("Back to close the dialog", || {
        browser.evaluate("document.querySelector('dialog')").is_null().then_some(())
    });
    browser.sees("[data-name=links] .pager", "of 150 that match");
}

#[test]
fn a_url_on_many_pages_is_found_by_each_page_and_section_and_is_a_row_for_each() {
    let blog = (0..1100).map(|post| format!("H,~/blog/{post},~/,200,\nH,~/blog/{post},~/gone,404,\n"));
    let shop = (0..8).map(|item| format!("H,~/shop/{item},~/gone,404,\nH,~/shop/{item},~/sold-{item},404,\n"));
    let browser = Browser::start();
    show(&browser, &html(&["count"], crawl(&blog.chain(shop).collect::<String>())));
    browser.click("[data-name=broken] [aria-label=Section] :nth-child(2)");
    browser.press("[data-name=broken] input", "/blog/1099");
    browser.sees("[data-name=broken] .pager", "1–1 of 1 that match");
    browser.click("[data-name=broken] .tools button");
    assert_eq!(text(&browser.downloaded("-broken-link.csv")).lines().count(), 1 + 1108);
}

#[test]
fn a_linking_site_opens_to_its_own_backlinks_with_the_lost_ones_marked() {
    let export = "Referring page URL,Target URL,Lost\n\
        https://a.example.org/,https://example.com/,2026-01-05\nhttps://b.example.org/,https://example.com/,\n\
        https://b.example.org/2,https://example.com/,\nhttps://a.example.org/,https://www.example.com/,\n";
    let browser = Browser::start();
    show(&browser, &html(&["count"], export));
    browser.sees("main", "Live and followed 2 of 3 backlinks");
    browser.click("[data-name=hosts] tbody tr:last-child button");
    browser.sees("dialog", "Links 1 ");
    browser.sees("dialog [data-label=Backlink]", "lost");
    browser.devtools("Emulation.setEmulatedMedia", json!({"media": "print"}));
    browser.sees("[data-name=lost]", "https://a.example.org/");
    browser.sees("[data-name=hosts]", "b.example.org");
}

#[test]
fn it_comes_from_an_agency_with_its_logo() {
    let logo = project("src/browser/page/icon-192.png");
    let browser = Browser::start();
    show(&browser, &html(&["count", "--brand", "<Example> & Co", "--logo", logo.to_str().unwrap()], FIVE_LINKS));
    browser.sees(".agency", "<Example> & Co");
    assert_eq!(browser.evaluate("document.images[0].naturalWidth"), 192);
    let refused = run(&["count", "--logo", "audit/crawl.csv"], FIVE_LINKS);
    assert_eq!(refused.status.code(), Some(2));
    assert_says(&text(&refused.stderr), "The logo must be a PNG or JPEG image.");
}

#[test]
fn the_services_reports_come_from_its_brand() {
    let (api, logo) = (Api::new(), project("src/browser/page/icon-192.png"));
    let branded = Service::new().with("brand.name", "Example Agency").with("brand.logo", logo.display());
    let _service = api.configure(branded).started();
    let task = api.count(Form::new().part("file", file("a.csv", weekly("example.com", 0..1))));
    for path in [task.link("result"), "/sites/example.com/report".to_owned()] {
        let report = text(&api.get(&format!("{path}?format=html")).bytes);
        ["<b>Example Agency</b>", "<img src=\"data:image/png;base64,"]
            .iter()
            .for_each(|part| assert_says(&report, part));
    }
}
