//! The redirect map, the redirect check and changes in backlinks, in each front end.

use mail_parser::{Message, MimeHeaders};
use reqwest::multipart::Form;
use serde_json::json;

use crate::support::browser::Browser;
use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::LocalPage;
use crate::support::web::{Api, file};
use crate::support::*;

const OLD_HOST: &str = "old.example.net";
const MAP: &str = "\u{feff}old_url,new_url,by,inlinks\r\n\
    https://old.example.net/,https://example.com/,path,2\r\n\
    https://old.example.net/guide/intro.html,https://example.com/docs/intro/,slug,1\r\n\
    https://old.example.net/press.html,,,1\r\n";
/// In this crawl of the old URLs, one leads elsewhere than the map says.
const CHECK: &str = "Address,Status Code,Redirect URL\n\
    https://old.example.net/,301,https://example.com/\nhttps://example.com/,200,\n\
    https://old.example.net/guide/intro.html,301,https://example.com/docs/\nhttps://example.com/docs/,200,\n\
    https://old.example.net/press.html,410,\n";
const CHECK_HEADLINE: &str = "1 of 3 old URLs does not redirect properly";

/// Returns a crawl of a site before its move, and one after it.
fn crawls() -> [String; 2] {
    let site = |paths: [&str; 2]| crawl(&paths.map(|path| format!("H,~/,~{path},200,\nH,~{path},~/,200,")).join("\n"));
    [site(["/guide/intro.html", "/press.html"]).replace("example.com", OLD_HOST), site(["/docs/intro/", "/news/"])]
}

/// Returns an export with two backlinks from each of seven sites, and one more. `is_lost` marks the fourteen.
fn backlinks(is_lost: bool) -> String {
    let row = |number: u32| format!("{number},https://site-{number}.example/,https://example.com/,a,false,{is_lost}\n");
    let rows: String = (1..=7).chain(1..=7).map(row).collect();
    format!(
        "Page ascore,Source url,Target url,Anchor,Nofollow,Lost link\n\
         {rows}9,https://stays.example/,https://example.com/,b,false,false\n"
    )
}

#[test]
fn a_short_list_of_lost_backlinks_gives_the_same_total_as_the_headline() {
    let files = [("a", &*backlinks(false)), ("b", &backlinks(true))];
    let reply = text(&run_among(&files, &["compare", "a", "b"]).stdout);
    assert_says(&reply, "14 backlinks were lost");
    assert_says(
        &reply,
        "Backlinks lost (the 10 best rated of 14)\n• `https://site-7.example/` (rated 7) to `/`, 2 links",
    );
}

#[test]
fn a_move_is_mapped_and_checked_by_mail() {
    let (rig, _service) = MailRig::with_service();
    let send = |options: &str, files: &[(&str, &str)]| {
        let mut request = mail(SAM, options);
        for (name, content) in files {
            request = request.attachment("text/csv", *name, content.as_bytes());
        }
        rig.send(request);
        rig.reply(SAM)
    };
    let attached = |reply: &Message<'_>, ending: &str| {
        let file = reply.attachments().find(|file| file.attachment_name().is_some_and(|name| name.ends_with(ending)));
        text(file.unwrap_or_else(|| panic!("no {ending}: {}", body(reply))).contents())
    };
    let [before, after] = crawls();
    send("", &[("2026-01-05.csv", &before)]);
    let map = attached(&send("old: old.example.net", &[("2026-01-12.csv", &after)]), "redirect-map.csv");
    assert_eq!(map.trim_start_matches('\u{feff}'), MAP.trim_start_matches('\u{feff}'));

    // The old host is remembered, so the check needs no option.
    let reply = body(&send("", &[("check-2026-01-13.csv", CHECK), ("map.csv", &map)]));
    assert!(reply.starts_with(&format!("example.com: {CHECK_HEADLINE}")), "{reply}");
    let fixed = CHECK.replace("/docs/", "/docs/intro/");
    let reply = body(&send("", &[("check-2026-01-14.csv", &fixed), ("map.csv", &map)]));
    assert_says(&reply, "all 3 old URLs redirect properly. 1 problem was fixed since 13 Jan.");

    send("", &[("backlinks-2026-01-01.csv", &backlinks(false))]);
    let reply = send("", &[("backlinks-2026-02-01.csv", &backlinks(true))]);
    assert_says(&body(&reply), "Since 1 Jan, 14 backlinks were lost.");
    assert_says(&attached(&reply, "backlink-changes.csv"), "lost,https://site-7.example/");
}

#[test]
fn the_api_gives_the_map_and_the_changes_in_backlinks() {
    let (api, _service) = Api::with_service();
    let send = |form: Form, name: &str, content: &str| {
        api.count(form.part("file", file(name, content))).json["reports"][0].take()
    };
    let [before, after] = crawls();
    send(Form::new(), "2026-01-05.csv", &before);
    let remembered = send(Form::new().text("old", OLD_HOST), "2026-01-12.csv", &after);
    let compared = send(Form::new().text("compare", "yes").part("file", file("a.csv", before)), "b.csv", &after);
    let gone = json!({"from": "https://old.example.net/press.html", "to": null, "by": null, "inlinks": 1});
    for map in [&remembered["since"]["redirect_map"], &compared["redirect_map"]] {
        assert_eq!((&map[1]["to"], &map[2]), (&json!("https://example.com/docs/intro/"), &gone), "{map}");
    }

    send(Form::new(), "2026-01-01.csv", &backlinks(false));
    let changes = &send(Form::new(), "2026-02-01.csv", &backlinks(true))["since"]["backlinks"];
    assert_eq!((&changes["lost"], &changes["hosts_lost"][0]["host"]), (&json!(14), &json!("site-7.example")));
}

#[test]
fn a_move_is_mapped_and_checked_on_the_page() {
    let (page, browser) = (LocalPage::start(), Browser::start());
    let choose = |files: [(&str, &str); 2]| {
        browser.go(&page.api.url);
        for (name, content) in files {
            browser.press("#file", &browser.save(name, content));
            browser.sees("#files", name);
        }
        browser.click("#count summary");
    };
    let [before, after] = crawls();
    choose([("before.csv", &before), ("after.csv", &after)]);
    browser.click("#compare");
    browser.click("#submit");
    browser.click(".table[data-name=moved] .tools button");
    let map = text(&browser.downloaded("redirect-map.csv"));
    assert_eq!(map, MAP);

    choose([("check.csv", CHECK), ("map.csv", &map)]);
    browser.press("#old", OLD_HOST);
    browser.click("#submit");
    browser.sees("article h1", CHECK_HEADLINE);
    browser.sees(".table[data-name=old-urls]", "Wrong destination");

    choose([("january.csv", &backlinks(false)), ("february.csv", &backlinks(true))]);
    browser.click("#compare");
    browser.click("#submit");
    browser.sees("article h1", "14 backlinks were lost");
    browser.sees(".table[data-name=backlink-changes]", "https://site-7.example/");
    assert_eq!(browser.errors(), [""; 0]);
}

#[test]
fn a_comparison_of_backlinks_says_that_it_leaves_out_subdomains() {
    let before = backlinks(false) + "90,https://news.example/,https://app.example.com/,c,false,false\n";
    let reply = text(&run_among(&[("a", &before), ("b", &backlinks(false))], &["compare", "a", "b"]).stdout);
    assert_says(&reply, "leave out 1 link to other hosts, such as subdomains. `--scope domain` includes subdomains.");
}
