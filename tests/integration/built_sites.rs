//! A folder, read as a static host would serve it.

use std::path::Path;

use serde_json::{Value, json};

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
#[cfg(unix)]
fn symbolic_links_are_served_only_inside_the_folder() {
    let outside = folder_of(&[("index.html", &links(&["/secret"]))]);
    let site = folder_of(&[("index.html", &links(&["/latest/", "/out/"])), ("2.1/index.html", &links(&["/"]))]);
    for (target, name) in [(Path::new("2.1"), "latest"), (Path::new("."), "loop"), (outside.path(), "out")] {
        std::os::unix::fs::symlink(target, site.path().join(name)).unwrap();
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

/// Counts a site whose home page has these links, and whose other files each link home.
fn count_with(settings: &[(&str, &str)], files: &str, urls: &str) -> Value {
    let (home, back) = (links(&urls.split(' ').collect::<Vec<_>>()), links(&["/"]));
    let mut all = vec![("index.html", home.as_str())];
    all.extend(files.split_whitespace().map(|file| (file, back.as_str())));
    all.extend(settings);
    count(folder_of(&all).path(), "example.com")
}

/// Returns each error and warning about a link as `code path`, with `→ suggestion` if it has one.
fn problems(report: &Value) -> Vec<String> {
    let path = |url: &Value| Some(url.as_str()?.trim_start_matches("https://example.com").to_owned());
    let issues = report["issues"].as_array().unwrap_or_else(|| panic!("{report}")).iter();
    let mut problems: Vec<String> = issues
        .filter(|issue| issue["severity"] != "notice" && issue["finding"] != "unreachable_pages")
        .map(|issue| {
            let suggested = path(&issue["suggested"]).map(|url| format!(" → {url}")).unwrap_or_default();
            format!("{} {}{suggested}", issue["finding"].as_str().unwrap(), path(&issue["url"]).unwrap())
        })
        .collect();
    problems.sort();
    problems
}

#[test]
fn each_host_answers_in_its_own_way() {
    let with_file = |name: &str, text: &str| {
        problems(&count_with(&[(name, text)], "a.html b/index.html c.png", "/a /a/ /a.html /b /B/ /C.png"))
    };
    let [page_case, file_case] = ["missing_page /B/ → /b/", "missing_page /C.png → /c.png"];
    assert_eq!(with_file("x", ""), [page_case, file_case, "redirected /a/ → /a.html"]);
    assert_eq!(with_file("netlify.toml", ""), ["redirected /B/ → /b/", "redirected /a/ → /a.html"]);
    assert_eq!(with_file("CNAME", "example.com"), [page_case, file_case, "missing_page /a/ → /a.html"]);
    assert_eq!(
        with_file("vercel.json", "{}"),
        [page_case, file_case, "missing_page /a → /a.html", "missing_page /a/ → /a.html"]
    );
    assert_eq!(with_file("vercel.json", r#"{"cleanUrls": true}"#), [page_case, file_case, "redirected /a.html → /a"]);
    assert_eq!(
        with_file("vercel.json", r#"{"cleanUrls": true, "trailingSlash": true}"#),
        [page_case, file_case, "redirected /a → /a/", "redirected /a.html → /a/", "redirected /b → /b/"]
    );
}

#[test]
fn a_redirect_wins_over_a_file_on_cloudflare_and_vercel() {
    let rule = ("_redirects", "/b /b/\r/a/ /b/");
    let json = ("vercel.json", r#"{"redirects": [{"source": "/a/", "destination": "/b/"}]}"#);
    let found = |settings: &[(&str, &str)]| problems(&count_with(settings, "a/index.html b/index.html", "/a/ /b/"));
    assert_eq!(found(&[rule]), [""; 0]);
    assert_eq!(found(&[rule, ("wrangler.toml", "")]), ["redirected /a/ → /b/"]);
    assert_eq!(found(&[json]), ["redirected /a/ → /b/"]);
}

#[test]
fn a_file_that_a_link_or_a_rewrite_finds_is_not_redirected_again() {
    let rules = ("_redirects", "/a.html /a 301!\n/price /p.html 200\n/p.html /price 301!");
    let report = count_with(&[rules], "a.html p.html", "/a /price /a.html");
    assert_eq!(problems(&report), ["redirected /a.html → /a"]);
    assert_eq!(finding(&report, "unreachable_pages"), 0);
}

#[test]
fn a_catch_all_excuses_neither_what_it_excepts_nor_a_missing_file() {
    let json = r#"{"rewrites": [{"source": "/((?!docs/).*)", "destination": "/index.html"}]}"#;
    let page = "<title>A</title><img src=/gone.png><a href=/>Home</a>";
    let report = count_with(&[("vercel.json", json), ("a.html", page)], "", "/a.html /route#part /docs/gone");
    assert_eq!(problems(&report), ["broken_asset /gone.png", "missing_page /docs/gone"]);
}

#[test]
fn routing_that_is_not_read_makes_a_warning_of_what_it_may_answer() {
    let routes = ("_routes.json", r#"{"include": ["/api/*"]}"#);
    let both = ["possibly_missing /api/a", "possibly_missing /gone"];
    let only_api = ["missing_page /gone", "possibly_missing /api/a"];
    for (settings, expected) in [
        (&[("_worker.js", ""), routes][..], only_api),
        (&[("api/a.ts", ""), ("vercel.json", "{}")], only_api),
        (&[("api/.htaccess", "RewriteRule ^ index.php")], only_api),
        (&[("vercel.json", r#"{"routes": [{"src": "/(.*)", "dest": "/"}]}"#)], both),
        (&[("netlify.toml", "[[redirects")], both),
        (&[("firebase.json", r#"{"hosting": {"rewrites": []}}"#)], both),
    ] {
        let report = count_with(settings, "", "/api/a /gone");
        assert_eq!(problems(&report), expected, "{settings:?}");
        assert_says(&issues(&report, "possibly_missing")[0]["advice"], settings[0].0.trim_end_matches("a.ts"));
    }
    assert_says(&count_with(&[("vercel.json", "{,}")], "", "/")["notes"], "`vercel.json` has a syntax error");
    assert_eq!(
        problems(&count_with(&[(".htaccess", "# No redirects\nOptions -Indexes")], "", "/a")),
        ["missing_page /a"]
    );
}

#[test]
fn settings_are_looked_for_up_to_the_root_of_the_repository() {
    let settings = "[[redirects]]\nfrom = '/old'\nto = '/'";
    let home = links(&["/old"]);
    for (git, expected) in
        [(".git/HEAD", "redirected /old → /"), ("web/.git", "missing_page /old"), ("x", "missing_page /old")]
    {
        let project = folder_of(&[(git, ""), ("netlify.toml", settings), ("web/site/dist/index.html", &home)]);
        assert_eq!(problems(&count(&project.path().join("web/site/dist"), "example.com")), [expected], "{git}");
    }
}

#[test]
fn a_rules_own_fragment_wins_over_the_links() {
    let files = [("_redirects", "/a /c#fees\n/b /c#gone"), ("c.html", "<a id=fees href=/>Home</a>")];
    let report = count_with(&files, "", "/a#other /b#fees");
    assert_eq!(urls_of(&report, "missing_fragment"), ["/c#gone"]);
}

#[test]
fn a_feed_is_not_read_and_a_shadow_root_is() {
    let feed = "<?xml version='1.0'?><rss><item><a href='/gone'>A</a></item></rss>";
    let page = "<a href=/>Home</a><template shadowrootmode=open><template><a href=/inert>A</a></template>\
        <a href=/shown>A</a></template>";
    let report = count_with(&[("feed/index.html", feed), ("a.html", page)], "", "/feed/ /a");
    assert_eq!(problems(&report), ["missing_page /shown"]);
    assert_says(&report["notes"], "`feed/index.html`");
}

#[test]
fn a_link_that_does_not_decode_is_counted_but_not_checked() {
    let site = folder_of(&[("index.html", &links(&["/a.html"]))]);
    std::fs::write(site.path().join("a.html"), b"<a href=/>Home</a><a href='/caf\xe9?utm_source=a'>Menu</a>").unwrap();
    let report = count(site.path(), "example.com");
    assert_eq!((problems(&report).len(), &report["total_links"]), (0, &3.into()));
    assert_says(&report["notes"], "`a.html`");
}

#[test]
fn a_zip_is_one_site_if_the_site_is_given_and_its_pages_belong_together() {
    let (home, page) = (links(&["/a/", "/old", "/gone"]), links(&["/"]) + "<img src=/img/0.png>");
    let formats = |members: &[(&str, &[u8])], flags: &[&str]| -> Vec<Value> {
        reports(zipped(members), flags).iter().map(|report| report["input"]["format"].clone()).collect()
    };
    let images: Vec<String> = (0..1100).map(|number| format!("dist/img/{number}.png")).collect();
    let mut members = vec![
        ("dist/index.html", home.as_bytes()),
        ("dist\\a\\index.html", page.as_bytes()),
        ("__MACOSX/dist/._index.html", b"\0\x05"),
        ("netlify.toml", b"[[redirects]]\nfrom = '/old'\nto = '/a/'"),
    ];
    members.extend(images.iter().map(|path| (path.as_str(), &b"\x89PNG"[..])));
    let site = ["--domain", "example.com"];
    assert_eq!(problems(&report(zipped(&members), &site)), ["missing_page /gone", "redirected /old → /a/"]);

    let saved = "<!-- saved from url=(0020)https://example.com/ -->".to_owned() + &page;
    let home = ("index.html", &*links(&["/a", "/a", "/a"]).into_bytes());
    assert_eq!(formats(&[home, ("a.html", page.as_bytes())], &site), ["folder"]);
    assert_eq!(formats(&[home, ("a.html", saved.as_bytes())], &site), ["html", "html"]);
    assert_eq!(formats(&[home, ("b.html", page.as_bytes())], &site), ["html", "html"]);
    assert!(!formats(&[home, ("a.html", page.as_bytes())], &[]).contains(&"folder".into()));
}

#[test]
fn a_bot_reads_a_zip_as_the_site_in_its_caption() {
    let (telegram, _service) = telegram::Telegram::with_service();
    let zip = zipped(&[("index.html", links(&["/a", "/a", "/gone"]).as_bytes()), ("a.html", links(&["/"]).as_bytes())]);
    let reply = telegram.ask(json!({"document": telegram.document("site.zip", zip), "caption": "example.com"}));
    assert_says(&reply, "Total links: 4");
    assert_says(&reply, "/gone");
}

#[test]
fn an_owners_main_site_shares_its_own_domain_with_their_other_repositories() {
    let home = links(&["/docs/stable/"]);
    for (repository, expected) in
        [("acme.github.io", "outside_base /docs/stable/"), ("blog", "missing_page /docs/stable/")]
    {
        let path = |file: &str| format!("{repository}/{file}");
        let project = folder_of(&[(&path("CNAME"), "example.com"), (&path("index.html"), &home)]);
        assert_eq!(problems(&count(&project.path().join(repository), "example.com")), [expected]);
    }
}

#[test]
fn what_generators_and_search_engines_add_to_a_site_raises_nothing() {
    let files = [
        ("old/index.html", "<title>Redirect</title><script>window.location.replace(targets[hash])</script>"),
        ("older/index.html", "<title>Redirect</title><script>location.href = '/'</script>"),
        ("yandex_0123abcd.html", "<html><body>Verification: 0123abcd</body></html>"),
        ("docs/404.html", "<base href=/><a href=index.html>Home</a>"),
    ];
    let report = count_with(&files, "", "/old/#part /#category=news");
    assert_eq!((problems(&report).len(), finding(&report, "unreachable_pages")), (0, 0), "{report}");
}

#[test]
fn functions_beside_the_build_may_answer_their_own_paths() {
    let home = links(&["/go/lamp", "/api/join", "/api/gone"]);
    for routes in ["_site/none", "_site/_routes.json"] {
        let project = folder_of(&[
            ("_site/index.html", &home),
            (routes, r#"{"include": ["/go/*", "/api/join"]}"#),
            ("functions/go/[slug].js", ""),
            ("functions/api/join/index.ts", ""),
        ]);
        let expected = ["missing_page /api/gone", "possibly_missing /api/join", "possibly_missing /go/lamp"];
        assert_eq!(problems(&count(&project.path().join("_site"), "example.com")), expected, "{routes}");
    }
}
