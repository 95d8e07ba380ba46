//! The redirect map that a comparison writes, and how pages are matched for it.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::telegram::Telegram;
use crate::support::*;

/// A crawl of a home page that links to each of these paths, each of which links home.
fn site(host: &str, paths: &str) -> String {
    let rows: Vec<String> = paths.split(' ').map(|path| format!("H,~/,~{path},200,\nH,~{path},~/,200,")).collect();
    crawl(&rows.join("\n")).replace("example.com", host)
}

/// Returns each move as its old path and its new path.
fn moves_in(comparison: &Value) -> Vec<String> {
    let path = |url: &Value| url.as_str().unwrap_or("nowhere").trim_start_matches("https://example.com").to_owned();
    let moved = comparison["moved"].as_array().unwrap().iter();
    moved.map(|page| format!("{} {}", path(&page["from"]), path(&page["to"]))).collect()
}

fn moves_between(before: &str, after: &str) -> Vec<String> {
    moves_in(&compared(&site("example.com", before), &site("example.com", after)))
}

fn map_after(before: &str, after: &str, path: &Path) -> String {
    let arguments = ["compare", "a", "b", "--redirect-map", path.to_str().unwrap()];
    let output = run_among(&[("a", before), ("b", after)], &arguments);
    assert_eq!(output.status.code(), Some(0), "{}", text(&output.stderr));
    assert_says(&text(&output.stderr), &format!(" to {}.", path.display()));
    fs::read_to_string(path).unwrap()
}

#[test]
fn slugs_match_across_endings_and_never_where_two_pages_share_one() {
    let before =
        "/guide/index.html /guide/intro.html /faq.php /a/setup.html /b/setup.html /x/team /y/team /news/7.html";
    let after = "/docs/ /docs/intro/ /help/faq.html /a/setup/ /b/setup/ /z/team /blog/7/";
    let expected = [
        "/a/setup.html /a/setup/",
        "/b/setup.html /b/setup/",
        "/faq.php /help/faq.html",
        "/guide/index.html /docs/",
        "/guide/intro.html /docs/intro/",
        "/news/7.html nowhere",
        "/x/team nowhere",
        "/y/team nowhere",
    ];
    assert_eq!(moves_between(before, after), expected);
}

#[test]
fn a_folders_only_page_matches_its_new_index_unless_that_may_be_a_list() {
    let before = "/talk/slides.html /two/a.html /two/b.html /list/old.html /top.html";
    let expected = [
        "/list/old.html nowhere",
        "/talk/slides.html /talk/",
        "/top.html nowhere",
        "/two/a.html nowhere",
        "/two/b.html nowhere",
    ];
    assert_eq!(moves_between(before, "/talk/ /two/ /list/ /list/new/"), expected);
}

#[test]
fn built_sites_are_matched_without_a_structure_and_despite_copies_of_each_page() {
    let page = r#"<!doctype html><a href="/">Home</a>"#;
    let mut files = vec!["a/index.html", "a/guide/intro.html", "a/guide/intro/index.html", "b/index.html"];
    files.extend(["b/docs/intro.html", "b/docs/intro/index.html"]);
    files.extend(["a/old/1.html", "a/old/2.html", "a/old/3.html", "a/old/4.html", "a/old/5.html"]);
    let files: Vec<(&str, &str)> = files.into_iter().map(|name| (name, page)).collect();
    let output = run_among(&files, &["compare", "a", "b", "--domain", "example.com", "--format", "json"]);
    let comparison = &reports_in(&output)[0];
    let moved = moves_in(comparison);
    assert_eq!(
        moved[..3],
        ["/guide/intro.html /docs/intro.html", "/guide/intro/ /docs/intro.html", "/old/1.html nowhere"]
    );
    assert_eq!((&comparison["moved"][0]["inlinks"], &comparison["alerts"]), (&Value::Null, &json!([])));
}

#[test]
fn a_map_across_hosts_has_every_old_page_and_keeps_what_a_person_filled_in() {
    let (before, after) = (site("old.example", "/a.html /same /x;y"), site("new.example", "/docs/a/ /same"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.csv");
    let expected = "old_url,new_url,by,inlinks\n\
        https://old.example/,https://new.example/,path,3\n\
        https://old.example/a.html,https://new.example/docs/a/,slug,1\n\
        https://old.example/same,https://new.example/same,path,1\n\
        https://old.example/x;y,,,1\n";
    assert_eq!(map_after(&before, &after, &path), expected);
    assert_eq!(map_after(&before, &after, &path), expected);

    let edited = "\u{feff}Notes;OLD_URL;new_url\r\nchecked;\"https://old.example/x;y\";/same\r\n;/;/\r\n;/same;/same";
    fs::write(&path, edited).unwrap();
    let added = "\r\n;https://old.example/a.html;https://new.example/docs/a/\r\n";
    assert_eq!(map_after(&before, &after, &path), [edited, added].concat());
}

#[test]
fn a_persons_map_is_added_to_under_its_own_headings() {
    let (before, after) = (site("example.com", "/a.html /b"), site("example.com", "/docs/a/"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("map.csv");
    for (kept, added) in [
        ("Alter Titel;Alte URL;Neue URL\nB;/b;/c\n", ";~/a.html;~/docs/a/\n"),
        ("target_path,legacy_path\n/c,/b\n", "~/docs/a/,~/a.html\n"),
        ("source,destination,type\n/b,/c,301\n", "~/a.html,~/docs/a/,\n"),
        ("Redirect from,Redirect to\n/b,/c\n", "~/a.html,~/docs/a/\n"),
    ] {
        fs::write(&path, kept).unwrap();
        assert_eq!(map_after(&before, &after, &path), [kept, &added.replace('~', "https://example.com")].concat());
    }
}

#[test]
fn redirect_rules_follow_what_a_person_put_in_the_map() {
    let before = site("example.com", "/a.html /b.html /c.html /d.html /gone");
    let after = site("example.com", "/docs/a/ /docs/b/ /docs/c/");
    let map = "old_url,new_url\n/a.html,/my choice\n/b.html,\n/d.html,https://example.com/docs/c/\n";
    let folder = folder_of(&[("a", &before), ("b", &after), ("map.csv", map)]);
    let arguments = ["compare", "a", "b", "--redirect-map", "map.csv", "--redirects", "rules", "--old", "old.example"];
    let said = text(&linktally().current_dir(folder.path()).args(arguments).output().unwrap().stderr);

    let rules = fs::read_to_string(folder.path().join("rules")).unwrap();
    let expected = ["/a.html /my%20choice 301", "/c.html /docs/c/ 301", "/d.html /docs/c/ 301"];
    assert_eq!(rules.lines().skip(1).collect::<Vec<_>>(), expected);
    assert_says(&said, "Fill in new_url for 2 old URLs.");
    assert_says(&said, "a likely match for 1 of those, such as https://example.com/docs/b/");
    assert_says(&said, "Both files were read as example.com, so the old URLs are not on old.example.");
}

#[test]
fn a_rule_that_the_map_has_since_corrected_is_kept_and_named() {
    let (before, after) =
        (site("example.com", "/a.html /b.html /c.html"), site("example.com", "/docs/a/ /docs/b/ /docs/c/"));
    let map = "old_url,new_url\n/a.html,/docs/b/\n/b.html,/docs/b/\n/c.html,\n";
    let rules = "/a.html /docs/a/ 301\n/b.html https://example.com/docs/b/ 301\n/c.html /docs/c/ 301\n";
    let folder = folder_of(&[("a", &before), ("b", &after), ("map.csv", map), ("rules", rules)]);
    let arguments = ["compare", "a", "b", "--redirect-map", "map.csv", "--redirects", "rules"];
    let said = text(&linktally().current_dir(folder.path()).args(arguments).output().unwrap().stderr);

    assert_eq!(fs::read_to_string(folder.path().join("rules")).unwrap(), rules);
    assert_says(&said, "Change `/a.html /docs/a/ 301` to `/a.html /docs/b/ 301`.");
    assert_says(&said, "Delete `/c.html /docs/c/ 301`.");
    assert_eq!(said.matches("The map differs").count(), 2, "{said}");
}

#[test]
fn a_file_that_is_no_map_is_left_alone() {
    let folder =
        folder_of(&[("notes.csv", "a,b\n"), ("a", &site("example.com", "/a")), ("b", &site("example.com", "/b"))]);
    let arguments = ["compare", "a", "b", "--redirect-map", "notes.csv"];
    let output = linktally().current_dir(folder.path()).args(arguments).output().unwrap();
    assert_says(&text(&output.stderr), "no columns headed old_url and new_url");
    assert_eq!(
        (output.status.code(), fs::read(folder.path().join("notes.csv")).unwrap()),
        (Some(1), b"a,b\n".to_vec())
    );
}

#[test]
fn a_comparison_of_unrelated_sites_says_so() {
    let notes = |after: &str| compared(&site("old.example", "/about /a /b /c"), after)["after"]["notes"].to_string();
    assert_says(&notes(&site("new.example", "/about /x /y /z")), "unrelated");
    let unrelated = compared(&site("old.example", "/about /a /b /c"), &site("new.example", "/about /x /y /z"));
    assert_says(&unrelated["headline"], "unrelated sites");
    for related in [site("new.example", "/about /docs/a /y /z"), site("www.old.example", "/x")] {
        assert!(!notes(&related).contains("unrelated"), "{related}");
    }
}

#[test]
fn a_bot_attaches_the_map() {
    let (telegram, _service) = Telegram::with_service();
    telegram.ask(json!({"document": telegram.document("2026-01-05.csv", site("example.com", "/stays /a.html /gone"))}));
    telegram.ask(json!({"document": telegram.document("2026-01-12.csv", site("example.com", "/stays /docs/a/"))}));
    let mut files = std::iter::repeat_with(|| telegram.next("SendDocument").file.unwrap());
    let (_, map) = files.find(|(name, _)| name.ends_with("redirect-map.csv")).unwrap();
    assert_says(
        &text(&map),
        "https://example.com/a.html,https://example.com/docs/a/,slug,1\r\nhttps://example.com/gone,,,1",
    );
}
