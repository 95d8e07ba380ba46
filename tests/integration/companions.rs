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
