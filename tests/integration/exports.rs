//! What exports say besides their links: statuses, types and the marks on backlinks.

use serde_json::json;

use crate::support::*;

fn on_site(text: &str) -> String {
    text.replace('~', "https://example.com")
}

#[test]
fn a_status_is_read_under_any_usual_heading_and_as_a_word() {
    for (heading, cells) in [("Response", ["200 OK", "404"]), ("code", ["200", "410"]), ("Status", ["ok", "Broken"])] {
        let report = report(on_site(&format!("page,link,{heading}\n~/,~/a,{}\n~/,~/b,{}\n", cells[0], cells[1])), &[]);
        assert_eq!(issues(&report, "broken")[0]["url"], "https://example.com/b", "{heading}");
    }
    let products = report(on_site("page,link,code\n~/,~/a,404\n~/,~/b,117\n~/,~/c,118\n"), &[]);
    assert_eq!(finding(&products, "broken"), 0);
}

#[test]
fn a_status_that_comes_before_a_canonical_is_its_urls_own() {
    let report = report(on_site("URL,Status Code,Canonical\n~/a,404,~/b\n~/c,200,~/d\n"), &[]);
    assert_eq!(issues(&report, "broken")[0]["url"], "https://example.com/a");
}

#[test]
fn redirects_by_page_are_joined_to_the_links() {
    let pages = [
        json!({"url": "~/", "status": 200, "links_url": "~/@@~/old#x"}),
        json!({"url": "~/new", "status": 200, "links_url": "~/", "redirect_urls": "~/old@@~/older", "redirect_reasons": "301@@302"}),
    ];
    let report = report(on_site(&format!("{}\n{}\n", pages[0], pages[1])), &[]);
    assert_eq!(issues(&report, "redirected")[0]["suggested"], "https://example.com/new");
}

#[test]
fn a_table_of_urls_keeps_its_redirects() {
    let report = report(on_site("Address,Status Code,Inlinks,Redirect URL\n~/,200,9,\n~/a,301,\"1,200\",~/\n"), &[]);
    let issue = issues(&report, "redirected")[0];
    assert_eq!((&issue["suggested"], &issue["inlinks"]), (&json!("https://example.com/"), &json!(1200)));
}

#[test]
fn types_in_late_rows_and_a_header_below_group_titles_are_found() {
    let late = format!("source,target,Type,Link type\n{}~/,~/a.png,,image\n", "~/,~/a,,\n".repeat(3000));
    assert_eq!(report(on_site(&late), &[])["total_links"], 3000);
    let grouped = report(
        on_site("Crawl,,Link,\nPage,,Target,\nSource URL,Depth,Target URL,Anchor\n~/,0,~/a,A\n~/,0,~/b,B\n"),
        &[],
    );
    assert_eq!((urls(&grouped).len(), &grouped["skipped"]), (2, &json!([])));
}

#[test]
fn a_class_of_statuses_is_judged_but_no_code_is_made_up() {
    let report = report(on_site("page,link,status\n~/,~/a,2xx\n~/,~/b,Client error (4xx)\n~/,~/c,3xx\n"), &[]);
    assert_eq!([finding(&report, "broken"), finding(&report, "redirected")], [1, 1]);
    assert_eq!([&report["links"][1]["status"], &issues(&report, "broken")[0]["status"]], [&json!(null); 2]);
    assert_says(&report["notes"], "`Client error (4xx)`");
}

#[test]
fn a_status_word_is_read_beside_an_empty_code() {
    let report =
        report(on_site("page,link,Status Code,Status\n~/,~/a,200,OK\n~/,~/b,,Not found\n~/,~/c,,Later\n"), &[]);
    assert_eq!(issues(&report, "broken")[0]["url"], "https://example.com/b");
    ["`Not found`", "`Later`"].iter().for_each(|word| assert_says(&report["notes"], word));
}

#[test]
fn a_status_that_is_not_understood_lets_no_gate_pass() {
    let table = |status: &str| on_site(&format!("page,link,Status\n~/,~/a,Live\n~/,~/b,{status}\n"));
    for (status, exit) in [("Server Error", 3), ("Gone", 3), ("Nicht gefunden", 3), ("Not crawled", 0), ("Hmm", 2)] {
        assert_eq!(run(&["count", "--fail-on", "error"], table(status)).status.code(), Some(exit), "{status}");
    }
    let reply = text(&run(&["count"], table("Hmm")).stdout);
    assert_says(&reply, "I did not understand the status of 1 link.");
    assert_says(&reply, "`Live` was read as working");
    assert!(!reply.contains("never checked"), "{reply}");
}

#[test]
fn a_figure_is_read_as_what_it_says_or_quoted() {
    let report = report(on_site("Address,Status Code,Inlinks\n~/a,404,12.00\n~/b,404,1.2K\n~/c,404,<10\n"), &[]);
    let inlinks: Vec<_> = issues(&report, "broken").iter().map(|issue| issue["inlinks"].as_u64()).collect();
    assert_eq!(inlinks, [Some(1200), Some(12), None]);
    assert_says(&report["notes"], "`<10`");
}

#[test]
fn a_columns_meaning_comes_from_its_heading_and_its_values() {
    for table in [
        "Type,From,To,Destination\nHyperlink,~/,~/a,_blank\n",
        "Type,Source,Destination\nＨｙｐｅｒｌｉｎｋ,~/,~/a\nCSS,~/,~/a.css\n",
        "Tipo,Desde,Hasta\nHipervi\u{301}nculo,~/,~/a\nImagen,~/,~/a.png\n",
        "Canonical URL,Status Code,URL,Inlinks\n~/b,200,~/a,3\n",
        "Site,~/,\nSource,Destination,Status Code\n~/,~/a,200\n",
        "URL,Status Code,First Parent URL\n~/a,200,https://example.net/\n",
        "URL,Status Code,Inlinks,Gefunden auf\n~/a,200,3,https://example.net/\n",
        "Formula,SF,SF,SF\nKey,Crawl,Crawl,Crawl\nURL,Status Code,Words,Final URL\n~/a,301,0,~/b\n",
    ] {
        let report = report(on_site(table), &[]);
        assert_eq!((urls(&report), &report["internal_links"]), (vec!["https://example.com/a"], &json!(1)), "{table}");
    }
}

#[test]
fn majestic_marks_its_flags_with_a_plus() {
    let export = "SourceURL,TargetURL,AnchorText,FlagNoFollow,FlagDeleted\n\
        https://a.example.org/,~/,a,+,-\nhttps://b.example.org/,~/,b,-,+\nhttps://c.example.org/,~/,c,-,-\n";
    let backlinks = &report(on_site(export), &[])["backlinks"];
    assert_eq!([&backlinks["nofollow"], &backlinks["lost"]], [1, 1]);
}

#[test]
fn a_header_with_no_rows_is_called_that() {
    for header in ["url,anchor\n", "Page URL,Image URL,HTTP Code,Discovered\n", "Seite;Verweis;Ankertext;Datum\r\n"] {
        assert_says(&report(header, &[])["error"]["message"], "no row");
    }
}

#[test]
fn lost_and_spam_links_never_head_the_hosts() {
    let export = on_site(
        "Referring page URL,Target URL,Domain rating,Type,Is spam,Lost\n\
         https://lost.example.org/,~/,90,text,false,2026-01-05\nhttps://spam.example.org/,~/,80,text,true,\n\
         https://good.example.org/,http://example.com/,20,image,false,\nhttps://low.example.org/,~/,5,text,false,2026-01-06\n\
         https://twin.example.org/,https://www.example.com/,5,text,false,2026-01-06\n",
    );
    let report = report(&export, &[]);
    let backlinks = &report["backlinks"];
    assert_eq!(backlinks["hosts"][0]["host"], "good.example.org");
    assert_eq!(backlinks["targets"], json!([{"url": "https://example.com/", "links": 4}]));
    assert_eq!([&backlinks["lost_links"][0]["rating"], &backlinks["lost_links"][1]["rating"]], [90, 5]);
    assert_eq!(report["links"][1]["spam"], true);
    let reply = text(&run(&["count"], &export).stdout);
    ["Lost: 2 of 4", "2 links that the export marks as lost", "has 1 backlink of its own"]
        .iter()
        .for_each(|words| assert_says(&reply, words));
    assert!(!text(&run(&["count", "--format", "html"], &export).stdout).contains("<svg class=\"gauge\""));
}

#[test]
fn dozens_of_exports_get_a_line_each_and_details_only_with_errors() {
    let exports: Vec<(String, String)> =
        (0..24).map(|number| (format!("{number}.csv"), weekly("example.com", 0..usize::from(number == 7)))).collect();
    let members: Vec<(&str, &[u8])> = exports.iter().map(|(name, text)| (&**name, text.as_bytes())).collect();
    let reply = text(&run(&["count"], zipped(&members)).stdout);
    assert!(reply.starts_with("24 files\n"), "{reply}");
    assert_eq!([reply.matches(".csv` for").count(), reply.matches("Domain name").count()], [24, 1]);
}
