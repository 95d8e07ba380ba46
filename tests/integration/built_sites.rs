//! A folder, read as a static host would serve it.

use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn count(folder: &Path, site: &str) -> Value {
    reports_in(&linktally().arg("count").arg(folder).args(["--domain", site, "--format", "json"]).output().unwrap())
        .remove(0)
}

fn links(urls: &[&str]) -> String {
    urls.iter().map(|url| format!("<a href=\"{url}\">Page</a>")).collect()
}

fn urls_of<'a>(report: &'a Value, code: &str) -> Vec<&'a str> {
    issues(report, code)
        .iter()
        .map(|issue| issue["url"].as_str().unwrap().trim_start_matches("https://example.com"))
        .collect()
}

#[test]
fn symbolic_links_are_served_only_inside_the_folder() {
    let outside = folder_of(&[("index.html", &links(&["/secret"]))]);
    let site = folder_of(&[("index.html", &links(&["/latest/", "/out/"])), ("2.1/index.html", &links(&["/"]))]);
    for (target, name) in [(Path::new("2.1"), "latest"), (Path::new("."), "loop"), (outside.path(), "out")] {
        symlink(target, site.path().join(name)).unwrap();
    }
    let report = count(site.path(), "example.com");
    assert_eq!((urls_of(&report, "missing_page"), &report["total_links"]), (vec![], &3.into()));
    assert_says(&report["notes"], "`out`");
}

#[test]
fn rules_of_a_redirects_file_answer_where_no_file_does() {
    let rules = "/old/* /new/:splat 301\n/app/* /index.html 200\n/kept/ /new/a/\n/dead /404.html 404\n/lost /nowhere\n";
    let home = links(&["/old/a/", "/app/x", "/kept/", "/dead", "/lost", "/cdn-cgi/l/email-protection"]);
    let back = links(&["/"]);
    let site = folder_of(&[
        ("_redirects", rules),
        ("index.html", &home),
        ("new/a/index.html", &back),
        ("kept/index.html", &back),
    ]);
    let report = count(site.path(), "example.com");
    assert_eq!(issues(&report, "redirected")[0]["suggested"], "https://example.com/new/a/");
    assert_eq!(urls_of(&report, "redirected"), ["/old/a/"]);
    assert_eq!(urls_of(&report, "broken_redirect"), ["/lost"]);
    assert!(urls_of(&report, "missing_page").contains(&"/dead"), "{report}");
}

#[test]
fn a_fragment_is_missing_only_by_the_rule_of_html() {
    let page = links(&["#a", "#b", "#caf%C3%A9", "#top", "#", "#!/x", "#:~:text=x", "#A"])
        + "<p id=a><a name=b></a><p id=café>";
    assert_eq!(urls_of(&count(folder_of(&[("index.html", &page)]).path(), "example.com"), "missing_fragment"), ["/#A"]);
}

#[test]
fn a_site_that_was_built_for_a_path_is_told_that_path() {
    let page = links(&["/docs/", "/docs/a/", "/docs/b/"]);
    let site = folder_of(&[("index.html", &page), ("a/index.html", &page), ("b/index.html", &page)]);
    assert_says(&count(site.path(), "example.com")["notes"], "example.com/docs/");
    assert_eq!(finding(&count(site.path(), "example.com/docs"), "missing_page"), 0);
}

#[test]
fn an_export_does_not_fix_a_folders_missing_page() {
    let files = [("site/index.html", &*links(&["/", "/gone"])), ("later.csv", &crawl("H,~/,~/,200,"))];
    let output = run_among(&files, &["compare", "site", "later.csv", "--domain", "example.com", "--format", "json"]);
    let steps = &reports_in(&output)[0]["progress"]["missing_page"];
    assert_eq!([&steps["fixed"], &steps["unchecked"]], [0, 1]);
}
