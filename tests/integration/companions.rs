//! Search Console's figures and backlink exports, sent beside a crawl.

use serde_json::Value;

use crate::support::*;

fn beside(companion: &str) -> Vec<Value> {
    let export = crawl(
        "H,~/,~/a,200,\nH,~/,~/b,200,\nH,~/a,~/,200,\nH,~/b,~/,200,\nH,~/b,~/a,200,\nH,~/a,~/x,404,\nH,~/b,~/y,404,\nR,~/old,~/b,200,",
    );
    let companion = companion.replace('~', "https://example.com");
    reports_in(&run_among(
        &[("crawl", &export), ("other", &companion)],
        &["count", "crawl", "other", "--format", "json"],
    ))
}

#[test]
fn search_consoles_table_is_read_in_any_language_and_locale() {
    for table in [
        "Top pages,Clicks,Impressions,CTR,Position\n~/b,1200,9000,13%,2.5\n~/old,3,5,60%,1\n~/a,7,8,87%,1\n",
        "Position,CTR,Impressions,Clicks,Top pages\n2.5,13%,9000,1203,~/b\n1,87%,8,7,~/a\n",
        "Landing Page,Url Clicks,Impressions\n/b,1203.00,9K\n/a,7,8\nGrand total,1210,9008\n",
        "Ukurasa,Mibofyo A,Mibofyo B,Maonyesho A,Maonyesho B,CTR A,CTR B\n~/b,1203,1,9000,5,0.13,0.2\n~/a,7,900,8,9999,0.87,0.1\n",
        "Page,Previous Clicks,Last 28 days Clicks,Previous Impressions,Impressions\n~/b,1,1203,1,9000\n~/a,900,7,9999,8\n",
        "Pages,Clics,Impressions,Taux,Position,Remarques,\n~/b,1203,9000,13%,2.5,vu,\n~/a,7,8,87%,1,,\n",
        "Häufigste Seiten;Klicks;Impressionen;CTR;Position\n~/b;1.200;12.009.000;13,3 %;2,5\n~/old;3;5;60 %;1\n~/a;7;8;87 %;1\n",
        "クエリ,ページ,クリック数,表示回数,率,掲載順位\nx,~/b,\"1,000\",9000,13%,2.5\ny,~/b#top,203,900,13%,2.5\nz,~/a,7,8,87%,1\n",
    ] {
        let [report] = &beside(table)[..] else { panic!("{table}") };
        assert_eq!(report["issues"][0]["url"], "https://example.com/y", "{table}");
        assert_eq!(
            [
                &report["issues"][0]["clicks"],
                &report["causes"][0]["clicks"],
                &report["structure"]["pages"][2]["clicks"]
            ],
            [1203; 3]
        );
        assert_eq!(issues(report, "underlinked_pages")[0]["url"], "https://example.com/b");
    }
}

#[test]
fn a_handful_of_clicks_does_not_rank_and_the_covered_share_is_given() {
    let [report] = &beside("Top pages,Clicks,Impressions\n~/,597,9000\n~/b,3,9\n~/uncrawled,400,9000\n")[..] else {
        panic!()
    };
    assert_eq!([&report["issues"][0]["url"], &report["causes"][0]["subject"]], ["https://example.com/x"; 2]);
    assert_says(&report["notes"], "60% of its 1,000 clicks");
}

#[test]
fn search_consoles_table_needs_a_crawl_of_its_own_site() {
    let table = "Top pages,Clicks,Impressions,CTR,Position\nhttps://other.example/,1,2,50%,1\n";
    assert_says(&report(table, &[])["error"]["message"], "together with a crawl");
    assert_says(&beside(table)[0]["passed_over"], "no page of `example.com`");
}

#[test]
fn only_live_backlinks_to_a_broken_url_are_an_error() {
    let export = "Source url,Target url,Lost link\nhttps://a.example.org/,http://example.com/x,false\n\
        https://b.example.org/,~/y,true\nhttps://c.example.org/,~/a,false\n";
    let [crawl, backlinks] = &beside(export)[..] else { panic!() };
    assert_eq!([finding(crawl, "broken_backlink"), finding(backlinks, "broken_backlink")], [1, 0]);
    assert_eq!(issues(crawl, "broken_backlink")[0]["url"], "https://example.com/x");
}

fn report_of(files: &[(&str, &str)], flags: &[&str]) -> serde_json::Value {
    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    reports_in(&run_among(files, &[&["count", "--format", "json"], &names[..], flags].concat())).remove(0)
}

#[test]
fn a_dead_url_with_clicks_is_one_error_that_has_them() {
    let rows = "H,~/,~/,200,\nH,~/,~/a,200,\nH,~/a,~/gone,404,\nR,~/old,~/lost,404,";
    let table = "Top pages,Clicks,Impressions,CTR,Position\n~/gone,70,700,10%,1\n~/old,20,200,10%,1\n\
        ~/a?srsltid=1,5,50,10%,1\n~/offer,4,40,10%,1\n~/seen,0,40,0%,9\n";
    let report = report_of(&[("c.csv", &crawl(rows)), ("p.csv", &table.replace('~', "https://example.com"))], &[]);
    for (code, url, clicks) in
        [("broken", "/gone", 70), ("dead_landing_page", "/old", 20), ("orphan_pages", "/offer", 4)]
    {
        let [issue] = issues(&report, code)[..] else { panic!("{code} in {}", report["issues"]) };
        assert_eq!((&issue["url"], &issue["clicks"]), (&format!("https://example.com{url}").into(), &clicks.into()));
        assert_eq!(report["causes"][issue["cause"].as_u64().unwrap() as usize]["clicks"], clicks);
    }
}

#[test]
fn a_table_of_statuses_shows_broken_backlinks_and_says_how_many_targets_it_lacks() {
    let [statuses, export] =
        ["statuses", "december"].map(|name| text(&fixture(&format!("moves/backlinks/{name}.csv"))));
    let report = report_of(&[("s.csv", &statuses), ("b.csv", &export)], &[]);
    assert_eq!(issues(&report, "broken_backlink")[0]["url"], "https://example.com/old/");
    assert_says(&report["notes"], "Backlinks lead to 1 URL that neither file");
}

#[test]
fn a_dead_landing_page_is_fixed_by_a_redirect_and_not_by_losing_its_clicks() {
    let (telegram, _service) = telegram::Telegram::with_service();
    let week = |date: &str, rules: &str, clicked: &str| {
        let table = format!("Top pages,Clicks,Impressions,CTR,Position\nhttps://example.com/{clicked},9,90,10%,1\n");
        let export = crawl(&format!("H,~/,~/a,200,\nH,~/a,~/,200,\n{rules}"));
        let zip = zipped(&[("crawl.csv", export.as_bytes()), ("pages.csv", table.as_bytes())]);
        let caption = format!("example.com\ndate: {date}\nformat: json");
        telegram.ask(serde_json::json!({"document": telegram.document("week.zip", zip), "caption": caption}));
        let mut files = std::iter::repeat_with(|| telegram.next("SendDocument").file.unwrap());
        let (_, json) = files.find(|(name, _)| name.ends_with(".json")).unwrap();
        serde_json::from_slice::<serde_json::Value>(&json).unwrap()["since"]["progress"]["dead_landing_page"].clone()
    };
    week("2026-01-05", "R,~/old,~/lost,404,", "old");
    assert_eq!(week("2026-01-12", "R,~/other,~/a,200,", "a")["unchecked"], 1);
    week("2026-01-19", "R,~/old,~/lost,404,", "old");
    assert_eq!(week("2026-01-26", "R,~/old,~/a,200,", "a")["fixed"], 1);
}

#[test]
fn a_redirect_check_ranks_its_problems_by_the_old_urls_clicks() {
    let check = "Address,Status Code,Redirect URL\n~/a,404,\n~/b,404,\n".replace('~', "https://old.example.net");
    let table = "Top pages,Clicks,Impressions,CTR,Position\nhttps://old.example.net/b,40,400,10%,1\n";
    let report =
        report_of(&[("c.csv", &check), ("p.csv", table)], &["--domain", "example.com", "--old", "old.example.net"]);
    let first = issues(&report, "not_redirected")[0];
    assert_eq!((&first["url"], &first["clicks"]), (&"https://old.example.net/b".into(), &40.into()));
}

/// A backlink export from short rows: the rating, the source's host and path, and `nofollow` or `lost`.
fn backlinks(rows: &str) -> String {
    let row = |row: &str| {
        let [rating, source, state] = row.split(' ').collect::<Vec<_>>()[..] else { panic!("{row}") };
        format!("{rating},https://{source},https://example.com/,Example,{},{}\n", state == "nofollow", state == "lost")
    };
    "Page ascore,Source url,Target url,Anchor,Nofollow,Lost link\n".to_owned()
        + &rows.split(", ").map(row).collect::<String>()
}

const NOVEMBER: &str = "10 a.example/1 live, 50 b.example/1 live, 30 c.example/1 live, 30 c.example/2 live, \
    20 d.example/1 live, 20 d.example/1 live, 90 e.example/1 lost";
const DECEMBER: &str = "50 b.example/1 lost, 30 c.example/1 nofollow, 20 d.example/1 live, 90 e.example/1 live";

#[test]
fn two_backlink_exports_give_the_links_and_hosts_that_changed_with_the_best_rated_first() {
    let comparison = compared(&backlinks(NOVEMBER), &backlinks(DECEMBER));
    let changes = &comparison["backlinks"];
    assert_eq!([&changes["lost"], &changes["nofollowed"], &changes["gained"]], [4, 1, 1]);
    let hosts = |list: &str| changes[list].as_array().unwrap().iter().map(|item| &item["host"]).collect::<Vec<_>>();
    assert_eq!(hosts("hosts_lost"), ["b.example", "a.example"]);
    assert_eq!(hosts("hosts_gained"), ["e.example"]);
    assert_eq!(hosts("links_lost"), ["b.example", "c.example", "d.example", "a.example"]);
    assert_says(&comparison["headline"], "4 backlinks were lost, 1 turned nofollow and 1 was gained");

    let files = [("a", &*backlinks(NOVEMBER)), ("b", &backlinks(DECEMBER))];
    assert_says(
        &text(&run_among(&files, &["compare", "a", "b"]).stdout),
        "Every change\nlost  https://b.example/1  to ",
    );
    for format in ["csv", "html"] {
        assert_says(
            &text(&run_among(&files, &["compare", "a", "b", "--format", format]).stdout),
            "https://b.example/1",
        );
    }
}

#[test]
fn a_report_of_lost_backlinks_says_nothing_of_the_others() {
    let changes = &compared(&backlinks(NOVEMBER), &backlinks("50 b.example/1 lost, 30 c.example/1 lost"))["backlinks"];
    assert_eq!((&changes["lost"], changes["hosts_lost"].as_array().unwrap().len()), (&2.into(), 1));
}

#[test]
fn a_bot_compares_each_backlink_export_with_the_last() {
    let (telegram, _service) = telegram::Telegram::with_service();
    let send = |name: &str, rows: &str| {
        telegram.ask(serde_json::json!({"document": telegram.document(name, backlinks(rows))}))
    };
    send("2025-11-03.csv", NOVEMBER);
    let reply = send("2025-12-01.csv", DECEMBER);
    assert_says(&reply, "has 3 live backlinks. Since 3 Nov, 4 backlinks were lost");
    let mut files = std::iter::repeat_with(|| telegram.next("SendDocument").file.unwrap());
    let (_, changes) = files.find(|(name, _)| name.ends_with("backlink-changes.csv")).unwrap();
    assert_says(&text(&changes), "nofollowed,https://c.example/1,https://example.com/,1,c.example,30,Example");
}

#[test]
fn the_best_linking_sites_say_how_many_of_their_links_are_lost() {
    let export = backlinks("30 a.example/1 live, 30 a.example/2 lost, 30 a.example/3 lost, 20 b.example/1 live");
    let reply = text(&run_among(&[("a.csv", &export)], &["count", "a.csv", "--summary"]).stdout);
    assert_says(&reply, "rating 30  a.example (3 links, 2 lost)\nrating 20  b.example (1 link)\n");
}

#[test]
fn a_backlink_to_a_subdomain_is_not_left_out_in_silence() {
    let export = backlinks("30 a.example/1 live, 20 b.example/1 live")
        + "40,https://c.example/,https://shop.example.com/,Shop,false,false\n";
    let reply = text(&run_among(&[("a.csv", &export)], &["count", "a.csv", "--summary"]).stdout);
    assert_says(&reply, "leave out 1 link to other hosts, such as subdomains. `--scope domain` includes subdomains.");
}
