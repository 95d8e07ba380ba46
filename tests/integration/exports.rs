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
