//! Slow, huge and endless calls, wrong keys, anonymous users and other sites.

use std::io::{Read, Write};
use std::net::TcpStream;

use axum::http::Method;
use reqwest::RequestBuilder;
use reqwest::multipart::Form;

use crate::support::service::{LocalPage, Service};
use crate::support::web::*;
use crate::support::*;

fn from_the_page(api: &Api, path: &str) -> RequestBuilder {
    api.without_key(Method::POST, path).header("X-Linktally-Page", "1").header("Origin", &api.url)
}

fn pasted() -> Form {
    Form::new().text("text", FIVE_LINKS)
}

#[test]
fn a_body_past_a_limit_is_refused_and_leaves_nothing() {
    let api = Api::new();
    let service =
        api.configure(Service::new()).with("limits.unpacked_bytes", 300_000).with("limits.links", 50).started();
    assert_eq!(api.post().body(request(50)).answer().error(), (413, "too_large"));
    assert_eq!(
        api.post().multipart(Form::new().part("file", file("a.txt", list(200_000)))).answer().error(),
        (413, "too_large")
    );

    let mut endless = TcpStream::connect(("127.0.0.1", api.port)).unwrap();
    write!(
        endless,
        "POST {COUNT} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\nTransfer-Encoding: chunked\r\n\r\n"
    )
    .unwrap();
    let mut writer = endless.try_clone().unwrap();
    std::thread::spawn(
        move || while writer.write_all(format!("1000\r\n{}\r\n", " ".repeat(0x1000)).as_bytes()).is_ok() {},
    );
    let mut status = [0; 12];
    endless.read_exact(&mut status).unwrap();
    assert_eq!(text(&status), "HTTP/1.1 413");
    assert_eq!(service.data().join("payloads").read_dir().unwrap().count(), 0);
}

#[test]
fn connections_that_say_nothing_give_way_to_a_caller() {
    let (api, service) = Api::with_service();
    let silent: Vec<TcpStream> = (0..450).map(|_| TcpStream::connect(("127.0.0.1", api.port)).unwrap()).collect();
    assert_eq!(api.result(&api.post().body(request(1)).answer()).json["status"], "done");
    assert!(service.open_files() < silent.len());
}

#[test]
fn wrong_keys_are_limited_and_a_right_one_still_works() {
    let (api, service) = Api::with_service();
    let guess = || api.without_key(Method::POST, COUNT).bearer_auth("a-guess-at-the-key-0123456789").answer();
    assert_eq!(
        eventually("the limit", || Some(guess()).filter(|answer| answer.status != 401)).error(),
        (429, "rate_limited")
    );
    assert_eq!(api.post().body(request(1)).answer().status, 202);
    assert!(!service.log().contains("a-guess"));
}

#[test]
fn anonymous_users_get_the_page_within_limits_but_neither_the_api_nor_history() {
    let api = Api::new();
    let mut service = api.configure(Service::new()).started();
    assert_eq!(from_the_page(&api, "/page/tasks").multipart(pasted()).answer().error(), (401, "unauthorized"));
    service.kill();
    let service = service.with("web.anonymous", true).started();
    assert_eq!(api.without_key(Method::POST, COUNT).body(request(1)).answer().status, 401);
    for broken in [0..3, 0..1] {
        let crawl = Form::new().part("file", file("crawl.csv", weekly("example.com", broken)));
        let task = from_the_page(&api, "/page/tasks").multipart(crawl).answer().json["task"].clone();
        service.wait_until_idle();
        let report = text(&api.get(&format!("/reports/{}", task.as_str().unwrap())).bytes);
        assert!(report.contains("/gone-0") && !report.contains("What changed") && !report.contains("remember"));
    }
    let count_from = |address: &str| {
        from_the_page(&api, "/page/tasks").header("X-Forwarded-For", address).multipart(pasted()).answer()
    };
    let refused = eventually("the limit", || Some(count_from("192.0.2.1")).filter(|answer| answer.status != 200));
    assert_eq!((refused.error(), count_from("192.0.2.2").status), ((429, "rate_limited"), 200));
}

#[test]
fn no_other_site_can_act_through_a_signed_in_browser() {
    let (api, _service) = Api::with_service();
    let signed_in = from_the_page(&api, "/page/session").body(KEY).answer();
    let cookie = signed_in.headers["set-cookie"].to_str().unwrap();
    assert!(cookie.contains("HttpOnly; SameSite=Strict") && !cookie.contains(KEY));
    let cookie = cookie.split(';').next().unwrap();
    let post = |path: &str| api.without_key(Method::POST, path).header("Cookie", cookie).multipart(pasted());
    assert_eq!(post("/page/tasks").answer().status, 403);
    assert_eq!(
        post("/page/tasks").header("X-Linktally-Page", "1").header("Origin", "https://evil.example").answer().status,
        403
    );
    assert_eq!(post(COUNT).answer().status, 401);
    assert_eq!(post("/page/tasks").header("X-Linktally-Page", "1").answer().status, 200);
    let prolonged = cookie.replacen('=', "=9", 1);
    assert_eq!(from_the_page(&api, "/page/tasks").header("Cookie", prolonged).multipart(pasted()).answer().status, 401);
}

#[test]
fn the_local_page_refuses_a_foreign_host_or_origin_and_keeps_nothing() {
    let page = LocalPage::start();
    let with = |name: &str, value: &str| page.api.without_key(Method::GET, "/").header(name, value).answer().status;
    assert_eq!([with("Host", "localhost:1"), with("Origin", &page.api.url)], [200, 200]);
    assert_eq!(
        [with("Host", "evil.example"), with("Host", "127.0.0.1.evil.example"), with("Origin", "null")],
        [403; 3]
    );
    assert_eq!(with("Origin", "http://127.0.0.1:1"), 403);
    assert_eq!(from_the_page(&page.api, "/page/tasks").multipart(pasted()).answer().status, 200);
    assert_eq!(page.files_left_after("HUP"), 0);
}

#[test]
fn downloads_that_are_never_read_lock_no_other_key_out_and_end() {
    let (api, service) = Api::with_service();
    let task = api.count(Form::new().part("file", file("a.txt", list(40_000))));
    let download = |_| {
        let mut stream = TcpStream::connect(("127.0.0.1", api.port)).unwrap();
        let path = task.link("result") + "?format=json";
        write!(stream, "GET {path} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n\r\n").unwrap();
        stream
    };
    let mut unread: Vec<TcpStream> = (0..400).map(download).collect();
    let mut status = [0; 12];
    unread[399].read_exact(&mut status).unwrap();
    assert_eq!(api.without_key(Method::POST, COUNT).bearer_auth(OTHER_KEY).body(request(1)).answer().status, 202);
    eventually("the deadline", || (service.open_files() < 50).then_some(()));
}

#[test]
fn an_anonymous_user_is_charged_for_results_too() {
    let api = Api::new();
    let service =
        api.configure(Service::new()).with("web.anonymous", true).with("web.anonymous_bytes", 5_000_000).started();
    let count = |links: usize| {
        let small_upload = Form::new().part("file", file("a.zip", zipped(&[("a.txt", list(links).as_bytes())])));
        let task = from_the_page(&api, "/page/tasks").multipart(small_upload).answer().json["task"].clone();
        service.wait_until_idle();
        format!("/results/{}", task.as_str().unwrap())
    };
    let task = count(2000);
    assert_eq!(api.get(&format!("{task}?format=html")).status, 429);
    assert_eq!(api.get(&count(20_000)).error(), (200, "rate_limited"));
}

#[test]
fn a_cookie_ends_with_its_session_and_serves_no_tab_of_another_key() {
    let (api, _service) = Api::with_service();
    let sign_in = || text(from_the_page(&api, "/page/session").body(KEY).answer().headers["set-cookie"].as_bytes());
    let count = |cookie: &str, name: &str| {
        from_the_page(&api, "/page/tasks")
            .header("Cookie", cookie)
            .header("X-Linktally-As", name)
            .multipart(pasted())
            .answer()
            .status
    };
    let cookie = sign_in();
    assert_eq!([count(&cookie, "ci"), count(&cookie, "other"), count(&cookie, "")], [200, 401, 401]);
    let other_browser = sign_in();
    api.without_key(Method::DELETE, "/page/session").header("X-Linktally-Page", "1").header("Cookie", &cookie).answer();
    assert_eq!([count(&cookie, "ci"), count(&other_browser, "ci")], [401, 200]);
}
