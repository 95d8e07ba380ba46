//! `count` among files, signals and terminals.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::*;

#[test]
#[cfg_attr(windows, ignore = "needs `kill`")]
fn ctrl_c_leaves_no_temporary_file() {
    let folder = tempfile::tempdir().unwrap();
    let mut child = linktally().arg("count").env("TMPDIR", folder.path()).stdin(Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(list(50_000).as_bytes()).unwrap();
    let has_spool = || folder.path().read_dir().ok()?.next()?.ok()?.path().read_dir().ok()?.next();
    eventually("the spooled input", has_spool).unwrap();
    let _still_open = child.stdin.take();
    Command::new("kill").args(["-s", "INT", &child.id().to_string()]).status().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn an_output_is_never_an_input_and_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let count = |arguments: &[&str]| {
        linktally().current_dir(&folder).args(["count", "in.txt"]).args(arguments).output().unwrap()
    };
    fs::write(folder.path().join("in.txt"), list(20_000)).unwrap();
    assert_says(&text(&count(&["-o", "./in.txt"]).stderr), "is an input too");
    assert_says(&text(&count(&["-o", "-"]).stdout), "Total links: 20000");
    assert_says(&text(&count(&["-o", "out.xls"]).stderr), "does not write .xls files");
    let output = folder.path().join("out.csv");
    fs::write(&output, "").unwrap();
    #[cfg(unix)]
    fs::set_permissions(&output, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
    assert!(count(&["-o", "out.csv"]).status.success());
    #[cfg(unix)]
    assert_eq!(mode_of(&output), 0o640);
    assert_eq!(
        (fs::read_to_string(output).unwrap().lines().count(), folder.path().read_dir().unwrap().count()),
        (20_001, 2)
    );
}

#[test]
fn an_output_never_replaces_a_file_that_the_run_reads() {
    let folder = folder_of(&[("site/index.html", "<a href=/gone>a</a>"), ("known", "# Ours\n")]);
    for output in ["site/index.html", "known"] {
        let before = fs::read(folder.path().join(output)).unwrap();
        let arguments = ["count", "site", "--domain", "example.com", "--accept-file", "known", "-o", output];
        assert!(!linktally().current_dir(&folder).args(arguments).output().unwrap().status.success());
        assert_eq!(fs::read(folder.path().join(output)).unwrap(), before);
    }
}

#[test]
fn written_rules_are_added_to_what_people_wrote() {
    let by_hand = "# Ours\r\nbroken /gone-0 until 2020-01-01\r\nbroken /*-1";
    let folder = folder_of(&[("crawl.csv", &weekly("example.com", 0..3)), ("known", by_hand)]);
    for _ in 0..2 {
        let arguments = ["count", "crawl.csv", "--accept-file", "known", "--write-accept", "known"];
        assert!(linktally().current_dir(&folder).args(arguments).output().unwrap().status.success());
        assert_eq!(
            fs::read_to_string(folder.path().join("known")).unwrap(),
            format!("{by_hand}\r\nbroken /gone-2\r\n")
        );
    }
}

#[test]
fn written_redirects_go_above_a_catch_all_and_replace_nothing() {
    let site = |folder: &str| {
        crawl(&"H,~/,~/F/a,200,\nH,~/,~/F/b,200,\nH,~/F/a,~/,200,\nH,~/F/b,~/,200,".replace('F', folder))
    };
    let by_hand = "/old/a/ /mine 302\n/* /404.html 404\n";
    let folder = folder_of(&[("a", &site("old")), ("b", &site("new")), ("_redirects", by_hand)]);
    linktally().current_dir(&folder).args(["compare", "a", "b", "--redirects", "_redirects"]).output().unwrap();
    let written = fs::read_to_string(folder.path().join("_redirects")).unwrap();
    assert_eq!(written, "/old/a/ /mine 302\n/old/b /new/b 301\n/* /404.html 404\n");
}

#[test]
fn dates_in_names_order_a_comparison_where_every_reading_agrees() {
    let (broken, sound) = (weekly("example.com", 0..1), weekly("example.com", 0..0));
    for (later, earlier, status, words) in [
        ("2025-12-14.csv", "2025-12-07.csv", 3, "in the order of their dates"),
        ("a-14-12-2025.csv", "a-07-12-2025.csv", 3, "in the order of their dates"),
        ("a 1.2.2025.csv", "a 2.1.2025.csv", 0, "could be read in either order"),
    ] {
        let output =
            run_among(&[(later, &broken), (earlier, &sound)], &["compare", later, earlier, "--fail-on", "new"]);
        assert_eq!(output.status.code(), Some(status), "{later}");
        assert_says(&text(&output.stdout), words);
    }
}

#[test]
fn a_gate_that_cannot_fail_is_refused() {
    let files = [("site/index.html", "<a href=/gone>a</a>"), ("list", "/a")];
    for (input, gate, status) in [
        ("site", "broken", 3),
        ("list", "broken", 2),
        ("list", "new", 2),
        ("list", "broken,www_twin", 0),
        ("list", "error", 0),
    ] {
        let output = run_among(&files, &["count", input, "--domain", "example.com", "--fail-on", gate]);
        assert_eq!(output.status.code(), Some(status), "{input} {gate}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the `script` of Linux for a terminal")]
fn no_control_character_reaches_a_terminal() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a\u{1b}[2J.txt");
    fs::write(&path, format!("example.com\n/a\u{1b}[2J\u{9b}\u{7f}\u{202e}b\n{}", "/plain\n".repeat(30))).unwrap();
    for rest in ["--format text", "--format csv", "--format json", "-o /nowhere/$(printf '\\033')"] {
        let shown = in_terminal(&format!("NO_COLOR=1 linktally count '{}' {rest}", path.display()));
        assert!(shown.contains("/a") || shown.contains("cannot write"), "{shown}");
        assert!(!shown.contains(['\u{1b}', '\u{9b}', '\u{7f}', '\u{202e}']), "{rest}: {shown:?}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the `script` of Linux for a terminal")]
fn a_terminal_is_told_what_is_awaited_and_gets_25_links() {
    assert_says(&in_terminal("linktally count"), "waiting for a list");
    let shown = in_terminal("linktally count audit/crawl.csv");
    assert_says(&shown, "… and 24 more. Pipe the output");
    assert_eq!(
        shown.lines().filter(|line| line.starts_with("internal  ") || line.starts_with("external  ")).count(),
        25
    );
}

#[test]
fn wildcards_that_no_shell_expanded_find_files_and_leave_flags_alone() {
    let (before, after) = (weekly("example.com", 0..1), weekly("example.com", 0..2));
    let files = [("[a] 1.csv", before.as_str()), ("[a] 2.csv", &after), ("._[a] 1.csv", ""), ("notes.txt", "")];
    for pattern in ["*.csv", "[a] ?.csv"] {
        let expanded = run_among(&files, &["count", pattern, "--accept", "broken *"]);
        let named = run_among(&files, &["count", "[a] 1.csv", "[a] 2.csv", "--accept", "broken *"]);
        assert!(expanded.status.success(), "{}", text(&expanded.stderr));
        assert_eq!(text(&expanded.stdout), text(&named.stdout));
        assert!(run_among(&files, &["compare", pattern]).status.success());
    }
    assert_says(&text(&run_among(&files, &["count", "*.xlsx"]).stderr), "cannot read *.xlsx");
    assert_says(&text(&run_among(&files, &["compare", "*"]).stderr), "but it got 3");
}

#[test]
fn a_folder_reads_the_same_by_any_path_and_a_link_in_the_wrong_case_is_found() {
    let home = "<a\r\nhref=/blog/post/>a</a>\r\n<a href=/Blog/post/>b</a>\r\n<a href=/old>c</a>\r\n";
    let folder = folder_of(&[
        ("site/index.html", home),
        ("site/blog/post/index.html", "<a href=../../>a</a>"),
        ("site/_redirects", "/old /blog/post/ 301\r\n"),
    ]);
    let site = folder.path().join("site");
    for path in
        ["site".into(), format!(".{0}site{0}", std::path::MAIN_SEPARATOR).into(), site.canonicalize().unwrap(), site]
    {
        let mut count = linktally();
        count.current_dir(&folder).arg("count").arg(&path).args(["--domain", "example.com", "--format", "json"]);
        let report = reports_in(&count.output().unwrap()).remove(0);
        assert_eq!(report["total_links"], 4, "{path:?}");
        let missing: Vec<&Value> = issues(&report, "missing_page").iter().map(|issue| &issue["url"]).collect();
        assert_eq!(missing, ["https://example.com/Blog/post/"], "{path:?}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs the `script` of Linux for a terminal")]
fn web_opens_a_browser_only_from_a_terminal_and_unless_told_not_to() {
    let folder = folder_of(&[("xdg-open", "#!/bin/sh\necho \"$1\" >>\"$0.log\"\n")]);
    let home = folder.path().display();
    assert!(Command::new("chmod").arg("+x").arg(folder.path().join("xdg-open")).status().unwrap().success());
    let ports = [(); 3].map(|()| free_port());
    let answers = |port: u16| format!("curl -s --noproxy '*' -o /dev/null 127.0.0.1:{port}");
    for (port, rest, wait) in [
        (ports[0], "--no-open", answers(ports[0])),
        (ports[1], ">/dev/null", answers(ports[1])),
        (ports[2], "", format!("grep -qs {} {home}/xdg-open.log", ports[2])),
    ] {
        let wait = format!("for try in $(seq {}); do {wait} && break; sleep 1; done", HANG.as_secs());
        in_terminal(&format!("PATH={home} linktally web --port {port} {rest} & {wait}; kill $!; wait"));
    }
    let opened = fs::read_to_string(folder.path().join("xdg-open.log")).unwrap();
    assert_eq!(opened, format!("http://127.0.0.1:{}/\n", ports[2]));
}

#[test]
fn a_failed_gate_prints_each_problem_that_fails_it() {
    let files = [("a", &*weekly("example.com", 0..1)), ("b", &*weekly("example.com", 0..2))];
    let errors = |arguments: &[&str]| {
        let output = run_among(&files, arguments);
        assert_eq!(output.status.code(), Some(3));
        text(&output.stderr)
    };
    let all = errors(&["count", "b", "--fail-on", "error"]);
    let new = errors(&["compare", "a", "b", "--fail-on", "new"]);
    assert!(all.starts_with("linktally: error: ") && all.contains("/gone-0") && all.contains("/gone-1"), "{all}");
    assert!(new.starts_with("linktally: error: ") && !new.contains("/gone-0") && new.contains("/gone-1"), "{new}");
}
