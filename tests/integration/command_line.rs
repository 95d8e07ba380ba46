//! `count` among files, signals and terminals.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::*;

#[test]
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
    assert_says(&text(&count(&["-o", "out.xls"]).stderr), "not what .xls promises");
    let output = folder.path().join("out.csv");
    fs::write(&output, "").unwrap();
    fs::set_permissions(&output, fs::Permissions::from_mode(0o640)).unwrap();
    assert!(count(&["-o", "out.csv"]).status.success());
    assert_eq!(output.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(
        (fs::read_to_string(output).unwrap().lines().count(), folder.path().read_dir().unwrap().count()),
        (20_001, 3)
    );
}

#[test]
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
fn a_terminal_is_told_what_is_awaited_and_gets_25_links() {
    assert_says(&in_terminal("linktally count"), "waiting for a list");
    let shown = in_terminal("linktally count audit/crawl.csv");
    assert_says(&shown, "… and 24 more. Pipe the output");
    assert_eq!(
        shown.lines().filter(|line| line.contains("  same_host  ") || line.contains("  other_site  ")).count(),
        25
    );
}
