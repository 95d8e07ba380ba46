//! Checks of old URLs after a move, with and without a redirect map.

use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::telegram::{Telegram, USER};
use crate::support::web::{Api, file};
use crate::support::*;

const OLD: [&str; 2] = ["--old", "old.example.net"];

/// `^` stands for the old host, and `~` for the site.
fn in_full(text: &str) -> String {
    text.replace('^', "https://old.example.net").replace('~', "https://example.com")
}

fn list_crawl(rows: &str) -> String {
    in_full(&format!("Address,Status Code,Redirect URL,Status\n{rows}\n"))
}

fn with_map(check: &str, map: &str) -> Value {
    let arguments = [&["count", "check", "map", "--format", "json"], &OLD[..]].concat();
    let [report] = &reports_in(&run_among(&[("check", check), ("map", &in_full(map))], &arguments))[..] else {
        panic!("{map}")
    };
    report.clone()
}

/// Returns the finding of the first old URL, or else its verdict.
fn result(report: &Value) -> &str {
    let first = &report["old_urls"][0];
    first["finding"].as_str().or(first["verdict"].as_str()).unwrap_or_else(|| panic!("{report}"))
}

#[test]
fn an_old_url_raises_the_first_finding_that_fits() {
    for (rows, expected) in [
        ("^/a,301,/b,\n^/b,301,^/a,", "broken_redirect"),
        ("^/a,302,~/b,\n~/b,410,,", "broken_redirect"),
        ("http://old.example.net/a,301,^/a,\n^/a,410,,", "good"),
        ("^/a,0,,Connection Timeout", "not_redirected"),
        ("^/a,0,,Blocked by Robots.txt", "unchecked"),
        ("^/a,200,~/b,\n~/b,200,,", "good"),
        ("^/a,302,~/,\n~/,302,~/en/,\n~/en/,200,,", "redirect_to_home"),
        ("^/index.php,301,~/,\n~/,200,,", "good"),
        ("^/a,301,~/?p=1,\n~/?p=1,200,,", "good"),
        ("^/a,307,~/b,", "temporary_redirect"),
    ] {
        let report = report(list_crawl(rows), &[&OLD[..], &["--domain", "example.com"]].concat());
        assert_eq!(result(&report), expected, "{rows}");
    }
}

#[test]
fn every_kind_of_table_gives_the_same_chain() {
    for table in [
        "Address,Status Code,Inlinks,Redirect URL\n^/a,301,0,~/b\n~/b,301,1,~/c\n~/c,404,1,\n",
        "Address,Final Address,Final Status Code,Status Code 1,Redirect URL 1,Status Code 2,Redirect URL 2,Status Code 3\n\
         ^/a,~/c,404,301,~/b,301,~/c,404\n",
        "old_url,status,hops,final_url,final_status\n^/a,301,2,~/c,404\n",
        "url,final_url,status,redirects\n^/a,~/c,404,2\n",
        "input,expected,final_url,final_status,hop_count\n^/a,~/c,~/c,404,2\n",
    ] {
        let report = report(in_full(table), &OLD);
        let old_url = &report["old_urls"][0];
        assert_eq!((result(&report), &report["domain"]), ("broken_redirect", &json!("example.com")), "{table}");
        assert_eq!((old_url["hops"].as_array().unwrap().len(), &old_url["ends_at"]), (2, &json!(in_full("~/c"))));
        assert_eq!(report["redirects"], json!({"checked": 1, "good": 0, "unchecked": 0}));
    }
}

#[test]
fn a_map_is_read_as_people_keep_it() {
    let check = list_crawl("^/a,301,~/b,\n~/b,200,,");
    for map in [
        "Alte URL;Neue URL;Notiz\n^/a;~/c;umbenannt\n",
        "legacy_path,target_path,status\n/a,/c#top,301\n",
        "source,destination,type\n/a,/x,permanent\n/x,/c,permanent\n",
        "source_path,target_path,code\n/a,/c,301\n",
        "Vorher,Nachher\nhttp://www.old.example.net/a,~/c\n",
    ] {
        assert_eq!(issues(&with_map(&check, map), "wrong_redirect")[0]["suggested"], in_full("~/c"), "{map}");
    }
    assert_eq!(result(&with_map(&check, "old_url,new_url\n/a,/b#top\n")), "good");
    let report = with_map(&check, "old_url,new_url\n/a,-\n/a*,/c\n/lacking,/c\n");
    assert_eq!(result(&report), "good");
    assert_says(&report["notes"], "The crawl lacks 1 of them");
    assert_says(&self::report("old_url,new_url\n/a,/b\n", &[])["error"]["message"], "crawl its old URLs as a list");
}

#[test]
fn problems_are_grouped_by_the_rule_that_fixes_them() {
    let rows =
        |count: usize, row: &str| (0..count).map(|number| row.replace('#', &number.to_string())).collect::<String>();
    let check = [rows(3, "^/blog/#,404,,\n"), rows(5, "^/tag/#,404,,\n"), rows(6, "^/shop/#,302,~/,\n^/s#,302,~/s,\n")];
    let map = format!("old_url,new_url\n{}", rows(3, "/blog/#,/news/#\n"));
    let report = with_map(&list_crawl(&check.concat()), &map);
    let subjects: Vec<&Value> = report["causes"].as_array().unwrap().iter().map(|cause| &cause["subject"]).collect();
    assert_eq!(subjects, ["/tag/", "/blog/ → /news/", "/shop/", "old.example.net"]);
}

#[test]
fn the_reply_says_how_many_redirect_properly_and_lists_each() {
    let arguments = [&["count", "moves/old-urls/list-crawl.csv", "moves/old-urls/map.csv"], &OLD[..]].concat();
    let output = |more: &[&str]| run(&[&arguments, more].concat(), "");
    let reply = text(&output(&[]).stdout);
    assert!(reply.starts_with("Domain name: example.com\nTotal links: 19\nInternal links: 7\nExternal links: 12\n"));
    assert!(!reply.contains(" ratio") && !reply.contains("external hosts"), "{reply}");
    assert_says(&reply, "6 of 12 old URLs do not redirect properly, and 6 do.");
    assert_says(&reply, &in_full("wrong_redirect  ^/press  301 → 200  ~/about/  (should be ~/news/)"));
    assert_says(&text(&output(&["--format", "csv"]).stdout), &in_full("^/faq,good,2,301 → 301 → 200,~/faq/,200,"));
    assert_says(&text(&output(&["--format", "html"]).stdout), "Should end at");
    assert_eq!(output(&["--fail-on", "not_redirected"]).status.code(), Some(3));
}

#[test]
fn a_second_check_says_what_was_fixed() {
    let first =
        list_crawl("^/a,404,,\n^/b,404,,\n^/c,404,,\n^/d,404,,\n^/e,404,,\n^/f,301,~/elsewhere,\n~/elsewhere,200,,");
    let second = list_crawl("^/a,301,~/a,\n~/a,200,,\n^/b,404,,\n^/c,301,~/c,\n^/d,301,~/d,\n~/d,404,,\n^/f,301,~/a,");
    let arguments = [&["compare", "a", "b", "map", "--format", "json"], &OLD[..]].concat();
    let progress = &reports_in(&run_among(
        &[("a", &first), ("b", &second), ("map", "old_url,new_url\n/f,/elsewhere\n")],
        &arguments,
    ))[0]["progress"];
    assert_eq!(progress["not_redirected"], json!({"fixed": 1, "open": 1, "new": 0, "unchecked": 3}));
    assert_eq!([&progress["broken_redirect"]["new"], &progress["wrong_redirect"]["new"]], [1, 1]);
}

#[test]
fn the_service_compares_checks_apart_from_crawls() {
    let (api, _service) = Api::with_service();
    let send = |files: &[&str], old: &str| {
        let form = files.iter().fold(Form::new(), |form, text| form.part("file", file("a.csv", in_full(text))));
        api.count(form.text("old", old.to_owned())).json["reports"][0].take()
    };
    let first = list_crawl("^/a,404,,\n^/b,301,~/b,\n~/b,200,,");
    assert_eq!(send(&[&first, "old_url,new_url\n/b,/c\n"], "old.example.net")["redirects"]["good"], 0);
    assert!(send(&[&weekly("example.com", 0..1)], "old.example.net")["since"].is_null());
    let second = send(&[&list_crawl("^/a,301,~/b,\n^/b,301,~/b,\n~/b,200,,")], "old.example.net");
    let progress = &second["since"]["progress"];
    assert_eq!([&progress["not_redirected"]["fixed"], &progress["wrong_redirect"]["unchecked"]], [1, 1]);
}

#[test]
fn a_likely_check_is_asked_about_with_a_button() {
    assert_says(&text(&run(&["count", "moves/one-host.csv"], "").stdout), "`--old-urls` checks");
    let gate = ["count", "moves/chains-of-old-urls.csv", "--domain", "example.com", "--fail-on", "error"];
    assert_eq!(run(&gate, "").status.code(), Some(2));
    let (telegram, _service) = Telegram::with_service();
    telegram.send(json!({"document": telegram.document("a.csv", fixture("moves/old-urls/list-crawl.csv"))}));
    let question = telegram.reply();
    assert_says(&question.text, "your old host?");
    telegram.press(USER, &question, "Yes, check the redirects");
    assert_says(&telegram.reply().text, "6 of 12 old URLs");
}

#[test]
fn an_old_url_that_still_shows_its_page_is_not_said_to_redirect() {
    let rows = "Address,Status Code,Redirect URL\nhttps://example.com/a.html,200,\nhttps://example.com/b.html,200,\n";
    let headline = &report(rows, &["--old-urls", "--domain", "example.com"])["headline"];
    assert_says(headline, "no redirect was found for 2 old URLs. 2 URLs still show a page at their own address.");
}

#[test]
fn an_old_url_that_ignores_the_map_is_not_called_a_redirect() {
    let check = list_crawl("~/a.html,200,,");
    let files = [("check", check.as_str()), ("map", "old_url,new_url\n/a.html,/a/\n")];
    let reply = text(&run_among(&files, &["count", "check", "map", "--old-urls"]).stdout);
    assert_says(&reply, "1. Wrong destination for `/a.html`\n   It still shows its old page. Redirect it to `/a/`");
}

#[test]
fn backlinks_to_old_urls_that_reach_no_page_are_broken() {
    let targets = ["^/missing", "http://old.example.net/astray", "^/fine", "^/unknown", "^/unlisted"];
    let rows = targets.map(|target| format!("9,https://blog.example.org/,{target},a,false,false\n")).concat();
    let backlinks = in_full(&format!("Page ascore,Source url,Target url,Anchor,Nofollow,Lost link\n{rows}"));
    for check in [
        list_crawl("^/missing,404,,\n^/astray,301,~/x,\n~/x,404,,\n^/fine,301,~/a,\n~/a,200,,\n^/unknown,301,~/b,"),
        in_full(
            "url,status,final_url,final_status\n\
             ^/missing,404,^/missing,404\n^/astray,301,~/x,404\n^/fine,301,~/a,200\n^/unknown,301,~/b,403\n",
        ),
    ] {
        let arguments =
            [&["count", "check", "backlinks", "--format", "json", "--fail-on", "broken_backlink"], &OLD[..]];
        let output = run_among(&[("check", &check), ("backlinks", &backlinks)], &arguments.concat());
        let report: Value = serde_json::from_str(text(&output.stdout).lines().next().unwrap()).unwrap();
        let broken: Vec<&Value> = issues(&report, "broken_backlink").iter().map(|issue| &issue["url"]).collect();
        assert_eq!(broken, [&in_full("^/missing"), &in_full("^/astray")], "{check}");
        assert_says(&report["notes"], "Backlinks lead to 2 URLs that neither file gives a status for");
        assert_eq!(output.status.code(), Some(3));
    }
}

#[test]
fn naming_the_site_as_its_own_old_host_suggests_old_urls() {
    let check = list_crawl("~/a.php,301,~/a/,\n~/a/,200,,\n~/b.php,404,,\n~/c.php,404,,");
    let old = ["--old", "example.com"];
    assert_says(&report(&check, &old)["error"]["message"], "did the site keep its host? `--old-urls` says so.");
    let reply = text(&run(&["count", "--old", "example.com", "--domain", "example.com"], &check).stdout);
    assert_says(&reply, "`--old-urls` checks");
    assert_eq!(report(&check, &[&old[..], &["--old-urls"]].concat())["redirects"]["checked"], 3);
}

#[test]
fn a_broken_backlink_is_fixed_only_if_the_next_check_shows_where_its_url_ends() {
    let (api, _service) = Api::with_service();
    let rows = ["^/a", "^/b"].map(|target| format!("9,https://blog.example.org/,{target},a,false,false\n")).concat();
    let backlinks = in_full(&format!("Page ascore,Source url,Target url,Anchor,Nofollow,Lost link\n{rows}"));
    let send = |rows: &str| {
        let form = Form::new().part("file", file("check.csv", list_crawl(rows))).text("old", "old.example.net");
        api.count(form.part("file", file("backlinks.csv", backlinks.clone()))).json["reports"][0].take()
    };
    send("^/a,404,,\n^/b,404,,\n^/c,301,~/a,\n~/a,200,,");
    let second = send("^/a,301,~/a,\n~/a,200,,\n^/b,301,~/not-crawled,");
    assert_eq!(
        second["since"]["progress"]["broken_backlink"],
        json!({"fixed": 1, "open": 0, "new": 0, "unchecked": 1})
    );
}

#[test]
fn a_check_says_how_many_clicks_an_old_url_had() {
    let check = list_crawl("^/a,404,,\n^/b,404,,\n^/c,301,~/c,\n~/c,200,,");
    let clicks = in_full("Top pages,Clicks,Impressions,CTR,Position\n^/b,90,900,10%,1\n");
    let output =
        run_among(&[("check", &check), ("Pages.csv", &clicks)], &[&["count", "check", "Pages.csv"], &OLD[..]].concat());
    let reply = text(&output.stdout);
    assert_says(&reply, &in_full("1. Missing redirect from `^/b`\n   It answers 404. It had 90 clicks from search."));
    assert_says(&reply, "Problems are ranked by the clicks in `Pages.csv`.");
}

#[test]
fn a_second_check_names_the_fixed_urls_and_lists_no_links() {
    let first = list_crawl("^/a,404,,\n^/b,404,,\n^/d,404,,\n^/c,301,~/c,\n~/c,200,,");
    let second = list_crawl("^/a,301,~/a,\n~/a,200,,\n^/b,302,~/c,\n^/d,404,,\n^/c,301,~/c,\n~/c,200,,");
    let output = run_among(&[("a", &first), ("b", &second)], &[&["compare", "a", "b"], &OLD[..]].concat());
    let reply = text(&output.stdout);
    assert_says(&reply, "1 old URL was fixed.");
    assert_says(&reply, &in_full("Old URLs that were fixed\n• `^/a`\n\n"));
    assert!(!reply.contains("Every change"), "{reply}");
}

#[test]
fn an_old_url_that_is_still_wrong_is_not_called_fixed() {
    let first = list_crawl("^/a,404,,\n^/b,404,,\n^/c,301,~/c,\n~/c,200,,");
    for (still_wrong, finding) in
        [("^/b,302,~/c,", "temporary_redirect"), ("^/b,301,~/,\n~/,200,,", "redirect_to_home")]
    {
        // Two redirects in a row are only a notice, so `/a` is fixed.
        let second = list_crawl(&format!("^/a,301,^/c,\n^/c,301,~/c,\n~/c,200,,\n{still_wrong}"));
        let compare = |format: &str| {
            run_among(
                &[("a", &first), ("b", &second)],
                &[&["compare", "a", "b", "--format", format], &OLD[..]].concat(),
            )
        };
        let json = &reports_in(&compare("json"))[0];
        assert_eq!(json["progress"]["not_redirected"], json!({"fixed": 1, "open": 0, "new": 0, "unchecked": 1}));
        assert_eq!([&json["progress"][finding]["new"], &json["problems"]["fixed"]], [1, 1]);
        let reply = text(&compare("text").stdout);
        assert_says(&reply, &in_full("Fixed since the earlier file\n• Missing redirect from `^/a`\n\n"));
        assert_says(&reply, &in_full("Now wrong in another way\n• Missing redirect from `^/b`\n"));
        assert!(!reply.contains("Not in this crawl"), "{reply}");
    }
}
