pub mod browser;
pub mod mail_rig;
pub mod proxy;
pub mod service;
pub mod telegram;
pub mod web;

use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Runs the stand-ins.
pub static RUNTIME: LazyLock<tokio::runtime::Runtime> = LazyLock::new(|| tokio::runtime::Runtime::new().unwrap());

pub const FIVE_LINKS: &str = include_str!("../../fixtures/cases/five-links.txt");
pub const FIVE_COUNTS: &str = "Domain name: example.com\nTotal links: 5\nInternal links: 3\nExternal links: 2\nInternal ratio: 0.6\nExternal ratio: 0.4";

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> Vec<u8> {
    std::fs::read(project("tests/fixtures").join(path)).unwrap()
}

pub fn linktally() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_linktally"));
    command.env_clear().current_dir(project("tests/fixtures"));
    // Without these, a program on Windows has no sockets and no temporary folder.
    command.envs(
        std::env::vars().filter(|(name, _)| cfg!(windows) && ["SYSTEMROOT", "TEMP"].contains(&&*name.to_uppercase())),
    );
    command
}

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    let mut child = linktally()
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // A refusal may come before all of the input is taken.
    child.stdin.take().unwrap().write_all(input.as_ref()).ok();
    child.wait_with_output().unwrap()
}

#[cfg(unix)]
pub fn mode_of(path: &Path) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8(bytes.to_vec()).unwrap()
}

pub fn reports(input: impl AsRef<[u8]>, flags: &[&str]) -> Vec<Value> {
    reports_in(&run(&[&["count", "--format", "json"], flags].concat(), input))
}

pub fn reports_in(output: &Output) -> Vec<Value> {
    let reports: Vec<Value> = text(&output.stdout).lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let has_error = reports.iter().any(|report| !report["error"].is_null());
    assert_eq!(output.status.code(), Some(if has_error { 2 } else { 0 }), "{}", text(&output.stderr));
    reports
}

pub fn report(input: impl AsRef<[u8]>, flags: &[&str]) -> Value {
    let mut reports = reports(input, flags);
    assert_eq!(reports.len(), 1, "{reports:?}");
    reports.remove(0)
}

pub fn urls(report: &Value) -> Vec<&str> {
    let links = report["links"].as_array().unwrap_or_else(|| panic!("{report}"));
    links.iter().map(|link| link["url"].as_str().unwrap()).collect()
}

pub fn finding(report: &Value, code: &str) -> u64 {
    let findings = report["findings"].as_array().unwrap_or_else(|| panic!("{report}"));
    findings.iter().filter(|finding| finding["code"] == code).map(|finding| finding["count"].as_u64().unwrap()).sum()
}

pub fn issues<'a>(report: &'a Value, code: &str) -> Vec<&'a Value> {
    let issues = report["issues"].as_array().unwrap_or_else(|| panic!("{report}"));
    issues.iter().filter(|issue| issue["finding"] == code).collect()
}

/// An export from short rows: `H` is a hyperlink, `R` a redirect, `C` a canonical, and `~` the site.
pub fn crawl(rows: &str) -> String {
    let types =
        [("H,", "Hyperlink,"), ("R,", "HTTP Redirect,"), ("C,", "HTML Canonical,"), ("~", "https://example.com")];
    let rows = types.iter().fold(rows.to_owned(), |rows, (short, long)| rows.replace(short, long));
    format!("Type,Source,Destination,Status Code,Follow\n{rows}\n")
}

/// Returns what a terminal shows of a shell command, in which `linktally` is the binary.
pub fn in_terminal(command: &str) -> String {
    let command = command.replace("linktally", &format!("'{}'", env!("CARGO_BIN_EXE_linktally")));
    let mut script = Command::new("script");
    text(&script.args(["-qec", &command, "/dev/null"]).current_dir(project("tests/fixtures")).output().unwrap().stdout)
}

#[track_caller]
pub fn assert_says(said: &impl ToString, words: &str) {
    assert!(said.to_string().contains(words), "no {words:?} in:\n{}", said.to_string());
}

/// A list for example.com with this many internal links.
pub fn list(links: usize) -> String {
    (0..links).fold("example.com\n".to_owned(), |list, number| list + &format!("/page-{number}\n"))
}

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A deadline that cannot follow the machine's load is this long. It only keeps a broken run from hanging.
pub const HANG: Duration = Duration::from_mins(30);

/// Returns how long one step may take before it counts as hung. With ten busy processes for each core, a step takes
/// ten times as long, so the time grows with the load.
fn patience() -> Duration {
    const WHEN_IDLE: Duration = Duration::from_mins(3);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let load = sysinfo::System::load_average().map_or(0.0, |load| load.one.max(load.five));
    WHEN_IDLE.mul_f64((load / cores as f64).max(1.0))
}

/// Waits for one step of a test. Call it once for each step of long work, so that only a lack of progress fails.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let (began, mut longest) = (Instant::now(), Duration::ZERO);
    loop {
        // The time is read first, so that a look which was itself held up is followed by another.
        let waited = began.elapsed();
        if let Some(found) = look() {
            return found;
        }
        longest = longest.max(patience());
        assert!(waited < longest, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Returns a port for a server that must be told one. It is below the range that the system hands out.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let candidate = || (10_000 + (std::process::id() * 200 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    std::iter::repeat_with(candidate).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

pub fn serve_http(routes: axum::Router) -> String {
    let listener = RUNTIME.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    RUNTIME.spawn(axum::serve(listener, routes).into_future());
    url
}

pub fn get(port: u16, path: &str) -> (u16, String) {
    RUNTIME.block_on(async {
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let response = client.get(format!("http://127.0.0.1:{port}{path}")).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    })
}

/// A crawl of a home page with one working link, and a broken one for each of these numbers.
pub fn weekly(host: &str, broken: std::ops::Range<usize>) -> String {
    let row = |path: &str, status: u16| format!("Hyperlink,https://{host}/,https://{host}/{path},{status}\n");
    let rows = broken.map(|number| row(&format!("gone-{number}"), 404));
    ["Type,Source,Destination,Status Code\n".to_owned(), row("", 200)].into_iter().chain(rows).collect()
}

/// A folder with these files, each a path and its text.
pub fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// Runs the program in a folder with these files.
pub fn run_among(files: &[(&str, &str)], arguments: &[&str]) -> Output {
    linktally().current_dir(folder_of(files).path()).args(arguments).output().unwrap()
}

pub fn compared(before: &str, after: &str) -> Value {
    reports_in(&run_among(&[("a", before), ("b", after)], &["compare", "a", "b", "--format", "json"])).remove(0)
}
