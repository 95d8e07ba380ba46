//! Each finding, with an input that raises it and a near miss that does not.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn holds(code: &str, flags: &[&str], (raising, count): (&str, u64), near_miss: &str) {
    let count_in = |input: &str| finding(&report(input, &[&["--domain", "example.com"], flags].concat()), code);
    assert_eq!((count_in(raising), count_in(near_miss)), (count, 0), "{code}");
}

#[test]
fn findings_on_links() {
    holds("www_twin", &[], ("/a\n//www.example.com/", 1), "/a\n//www2.example.com/");
    holds("plain_http", &[], ("/a\nHTTP://example.com/a", 1), "/a\nhttp://example.net/\n//example.com/");
    holds(
        "staging_host",
        &[],
        ("/a\n//localhost:3000\n//10.0.0.1\n//staging.example.com", 3),
        "/a\n//dev.to\n//stagecoach.example.net",
    );
    holds("missing_scheme", &[], ("/a\nwww.other.org/x", 1), "/a\npage.html\nv1.2/notes");
    holds("base_moved", &[], ("<base href=/en/><a href=a>A</a>", 1), "<base href=/en/><a href=/a>A</a>");
    holds("internal_nofollow", &[], (&crawl("H,~/,~/a,200,false"), 1), &crawl("H,~/,https://example.net/,200,false"));
    holds(
        "broken",
        &[],
        (&crawl("H,~/,~/a,404,\nH,~/,~/a,410,\nH,~/,~/a,503,"), 3),
        &crawl("H,~/,~/a,403,\nH,~/,~/a,301,"),
    );
    holds("blocked", &[], (&crawl("H,~/,~/a,403,\nH,~/,~/a,429,"), 2), &crawl("H,~/,~/a,404,\nH,~/,~/a,0,"));
    let old = crawl("H,~/,https://www.old.example/,200,\nImage,~/,https://old.example/a.png,200,");
    holds("old_host", &["--old", "old.example"], (&old, 2), "/a\n//blog.old.example/\n//notold.example/");
}

#[test]
fn findings_on_statuses_paths_and_anchors() {
    let image = |status: u16| crawl(&format!("H,~/,~/,200,\nImage,~/,~/a.png,{status},\nHTML Hreflang,~/,~/fr,404,"));
    holds("broken_asset", &[], (&image(404), 1), &image(403));
    assert_eq!(finding(&report(image(404), &["--assets"]), "broken_asset"), 0);
    let silent = |words: &str| format!("Source,Destination,Status Code,Status\n/,/a,0,{words}\n");
    holds("no_response", &[], (&silent("Connection Timeout"), 1), &silent("Blocked by Robots.txt"));
    holds(
        "redirected",
        &[],
        (&crawl("H,~/,~/a,301,"), 1),
        &crawl("H,~/,http://example.com/a,301,\nH,~/,https://example.net/,301,"),
    );
    holds("malformed", &[], ("/https://example.org/", 1), "/go?to=https://example.org/");
    holds(
        "tracking_parameters",
        &[],
        ("/a?x=1&utm_source=nav", 1),
        "/a?x=utm_\n/b#?utm_a\n//example.net/?utm_source=a",
    );
    holds("placeholder_link", &[], ("/a\n#\njavascript:void(0)", 2), "/a\n#top");
    holds("empty_anchor", &[], ("<a href=/a><img src=a.png></a>", 1), "<a href=/a><img src=a.png alt=A></a>");
    holds("vague_anchor", &[], ("<a href=/a>Lire la suite »</a>", 1), "<a href=//example.net>Read more</a>");
    holds("internal_nofollow", &[], (&crawl("H,~/,~/a,200,false"), 1), &crawl("H,~/,~/wp-login.php,200,false"));
}

#[test]
fn findings_on_the_whole() {
    holds("wrong_host", &[], ("/a\n//www.example.com/\n//www.example.com/", 2), "/a\n//www.example.com/");
    holds(
        "wrong_host",
        &[],
        (&crawl("H,https://example.net/,https://example.org/,200,"), 1),
        &crawl("H,https://example.net/,~/,200,"),
    );
    holds(
        "no_internal_links",
        &[],
        (&crawl("H,~/,~/a,200,\nH,~/a,https://example.net/,200,"), 1),
        "mailto:sam@example.org",
    );
    let pages = |external: usize| {
        crawl(
            &("H,~/1,~/,,\nH,~/2,~/,,\nH,~/3,~/,,\nH,~/4,~/,,".to_owned()
                + &"\nH,~/5,https://example.net/,,".repeat(external)),
        )
    };
    holds("many_external_links", &[], (&pages(10), 1), &pages(9));
}

#[test]
fn a_site_given_as_http_or_as_a_staging_host_is_no_finding() {
    assert_eq!(report("http://localhost\nhttp://localhost/a", &[])["findings"], json!([]));
}

#[test]
fn the_fix_list_gives_page_anchor_and_new_url() {
    let report = report(fixture("cases/export.csv"), &["--old", "old.example.net"]);
    let fix = report["fixes"].as_array().unwrap().iter().find(|fix| fix["anchor"] == "Contact").unwrap();
    assert_eq!(
        (&fix["source"], &fix["suggested"]),
        (&json!("https://example.com/"), &json!("https://example.com/contact"))
    );
}
