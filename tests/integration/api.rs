//! The API: tasks, their results, keys and webhooks.

use axum::http::Method;
use calamine::Reader;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::Telegram;
use crate::support::web::*;
use crate::support::*;

#[test]
fn a_task_is_accepted_and_then_holds_what_count_prints() {
    let (api, service) = Api::with_service();
    let accepted = api.post().body(request(3)).answer();
    let id = accepted.json["task_id"].as_str().unwrap();
    assert!(id.strip_prefix("tsk_").is_some_and(|hex| hex.len() == 24 && u128::from_str_radix(hex, 16).is_ok()));
    let links = json!({"result": format!("/tasks/{id}/result"), "signed": accepted.link("signed")});
    let expected = json!({"task_id": id, "type": "seo.internal_link_count", "status": "queued", "_links": links});
    assert_eq!((accepted.status, &accepted.json), (202, &expected));

    let result = api.result(&accepted);
    let mut printed = report(request(3), &[]);
    printed["input"]["name"] = "request".into();
    assert_eq!(
        (result.status, &result.json["status"], &result.json["reports"]),
        (200, &json!("done"), &json!([printed]))
    );
    assert_eq!(api.without_key(Method::GET, &accepted.link("signed")).answer().json, result.json);
    assert!(!service.log().contains(KEY) && !service.has_stored(KEY));
}

#[test]
fn a_result_comes_in_each_format_and_outlives_a_restart() {
    let (api, mut service) = Api::with_service();
    let done = api.count(Form::new().part("file", file("2026-12-07.txt", list(5000))));
    service.kill();
    service.start();
    let get = |format: &str| api.without_key(Method::GET, &format!("{}?format={format}", done.link("signed"))).answer();
    for _ in 0..2 {
        let csv = get("csv");
        assert_eq!(text(&csv.bytes).lines().count(), 5001);
        assert_eq!(csv.headers["content-disposition"], "attachment; filename=\"example.com-2026-12-07-links.csv\"");
    }
    let mut workbook = calamine::Xlsx::new(std::io::Cursor::new(get("xlsx").bytes)).unwrap();
    assert_eq!(workbook.worksheet_range("Links").unwrap().height(), 5001);
    let html = get("html");
    assert_says(&text(&html.bytes), "/page-4999");
    assert_says(&html.headers["content-security-policy"].to_str().unwrap(), "default-src 'none'");
    assert_eq!(get("pdf").error(), (400, "invalid_input"));
}

#[test]
fn files_take_the_options_as_fields_and_one_bad_file_spoils_no_other() {
    let (api, _service) = Api::with_service();
    let form = Form::new().part("file", file("a.txt", "/a\nhttps://www.example.com/")).text("domain", "example.com");
    let form = form.part("file", file("cut.zip", *b"PK\x03\x04")).text("scope", "www").text("old", "");
    let reports = &api.count(form).json["reports"];
    assert_eq!((&reports[0]["internal_links"], &reports[1]["error"]["name"]), (&json!(2), &json!("cut.zip")));

    let weeks = [0..3, 2..4].map(|broken| file("crawl.csv", weekly("example.com", broken)));
    let form = weeks.into_iter().fold(Form::new().text("compare", "true"), |form, week| form.part("file", week));
    let progress = &api.count(form).json["reports"][0]["progress"]["broken"];
    assert_eq!(progress, &json!({"fixed": 2, "open": 1, "new": 1, "unchecked": 0}));

    let failed = api.count(Form::new().part("file", file("paths.txt", "/a\n/b")));
    assert_eq!((failed.error(), &failed.json["status"]), ((200, "invalid_input"), &json!("failed")));
    assert_says(&failed.json["error"]["message"], "as `domain`");
}

#[test]
fn each_error_has_its_status_and_code() {
    let (api, _service) = Api::with_service();
    for body in [
        "",
        "[]",
        r#"{"domain": "example.com"}"#,
        r#"{"urls": ["/a"]}"#,
        r#"{"domain": "example.com", "urls": []}"#,
        r#"{"domain": "example.com", "urls": ["/a", 1]}"#,
        r#"{"domain": "example.com", "urls": ["https://[x"]}"#,
        r#"{"domain": "not a site", "urls": ["/a"]}"#,
        r#"{"domain": "example.com", "urls": ["/a"], "scope": "all"}"#,
        r#"{"domain": "example.com", "urls": ["/a"]} {"urls": ["/b"]}"#,
        r#"{"domain": "example.com", "urls": ["/a""#,
    ] {
        assert_eq!(api.post().body(body).answer().error(), (400, "invalid_input"), "{body}");
    }
    let with_file = || Form::new().part("file", file("a.txt", FIVE_LINKS));
    for form in [
        Form::new().text("domain", "a.example"),
        with_file().text("webhook_url", "x"),
        with_file().text("scope", "all"),
    ] {
        assert_eq!(api.post().multipart(form).answer().error(), (400, "invalid_input"));
    }
    let post = |path: &str| api.without_key(Method::POST, path).body(request(1));
    assert_eq!(post(COUNT).answer().error(), (401, "unauthorized"));
    assert_eq!(post(COUNT).bearer_auth(&KEY[1..]).answer().error(), (401, "unauthorized"));
    assert_eq!(post("/seo/word-count").bearer_auth(KEY).answer().error(), (404, "unknown_type"));

    let theirs = post(COUNT).bearer_auth(OTHER_KEY).answer();
    for path in
        [theirs.link("result"), theirs.link("signed") + "0", "/tasks/%ff/result".to_owned(), "/nothing".to_owned()]
    {
        assert_eq!(api.get(&path).error(), (404, "not_found"), "{path}");
    }
}

#[test]
fn a_caller_may_wait_but_not_poll_fast() {
    let (api, _service) = Api::with_service();
    let done = eventually("an answer in time", || {
        Some(api.post().header("Prefer", "respond-async, wait=60").body(request(2)).answer())
            .filter(|answer| answer.status == 200)
    });
    assert_eq!(done.json["reports"][0]["total_links"], 3);
    assert_eq!(api.get(&done.link("result")).status, 200);
    let refused = eventually("a refusal", || Some(api.get(&done.link("signed"))).filter(|answer| answer.status != 200));
    assert_eq!((refused.error(), refused.headers["retry-after"].to_str().unwrap()), ((429, "rate_limited"), "1"));
    assert_eq!(api.get(&(done.link("result") + "?format=csv")).status, 200);
}

#[test]
fn a_repeated_idempotency_key_gives_the_same_task() {
    let (api, mut service) = Api::with_service();
    let form = |links: usize| Form::new().part("file", file("a.txt", list(links)));
    let post = |key: &str, links: usize| {
        api.without_key(Method::POST, COUNT)
            .bearer_auth(key)
            .header("Idempotency-Key", "week-50")
            .multipart(form(links))
            .answer()
    };
    let first = post(KEY, 9000);
    service.kill();
    service.start();
    assert_eq!(post(KEY, 9000).json["_links"], first.json["_links"]);
    assert_eq!(post(KEY, 9001).error(), (422, "invalid_input"));
    assert_eq!(
        service.data().join("payloads").read_dir().unwrap().flatten().filter(|entry| entry.path().is_dir()).count(),
        1
    );
    assert_ne!(post(OTHER_KEY, 9000).link("result"), first.link("result"));
}

#[test]
fn a_months_tasks_are_counted_without_the_failed_ones() {
    let api = Api::new();
    let mut service = api.configure(Service::new()).with("web.keys.ci.tasks_per_month", 2).started();
    assert_eq!(api.post().body(request(1)).answer().status, 202);
    for _ in 0..2 {
        assert_eq!(api.count(Form::new().part("file", file("a.txt", "/no/site"))).json["status"], "failed");
    }
    assert_eq!(api.post().body(request(1)).answer().status, 202);
    service.kill();
    service.start();
    assert_eq!(api.post().body(request(1)).answer().error(), (402, "insufficient_balance"));
    assert_eq!(api.without_key(Method::POST, COUNT).bearer_auth(OTHER_KEY).body(request(1)).answer().status, 202);
}

#[test]
fn a_result_is_kept_for_its_hours_and_then_deleted() {
    let api = Api::new();
    let mut service = api.configure(Service::new()).with("keep_minutes", 0).started();
    let done = api.count(Form::new().part("file", file("a.txt", "example.com\n/a-private-path")));
    service.kill();
    service.start();
    assert_eq!(api.result(&done).status, 200);
    service.kill();
    let service = service.with("web.keep_hours", 0).started();
    assert_eq!(api.get(&done.link("signed")).error(), (404, "not_found"));
    eventually("the deletion", || (!service.has_stored("a-private-path")).then_some(()));
}

#[test]
fn each_key_has_a_history_of_its_own() {
    let (api, _service) = Api::with_service();
    let week = |date: &str, broken| {
        Form::new().part("file", file("crawl.csv", weekly("example.com", broken))).text("date", date.to_owned())
    };
    assert_says(&api.count(week("2026-12-07", 0..3)).json["notes"], "I now remember");
    let second = api.count(week("2026-12-14", 1..3));
    assert_eq!(second.json["reports"][0]["since"]["progress"]["broken"]["fixed"], 1);
    assert_says(&text(&api.get(&(second.link("result") + "?format=html")).bytes), "1 problem got better since 7 Dec");
    let theirs =
        api.without_key(Method::POST, COUNT).bearer_auth(OTHER_KEY).multipart(week("2026-12-21", 0..1)).answer();
    let path = theirs.link("signed") + "?format=json";
    let theirs = eventually("their result", || Some(api.get(&path)).filter(|answer| answer.status == 200));
    assert_eq!(theirs.json["reports"][0].get("since"), None);
}

#[test]
fn a_webhook_passes_the_reference_verifier_and_is_retried_without_following_a_redirect() {
    let api = Api::new();
    let (hooks, service) = receive_webhooks(api.configure(Service::new()));
    let service = service.started();
    hooks.lock().unwrap().statuses = vec![307, 500];
    let accepted = api.post().body(request(4)).answer();
    service.wait_until_idle();
    let calls = std::mem::take(&mut hooks.lock().unwrap().calls);
    assert_eq!(calls.len(), 3);
    for (headers, body) in &calls {
        standardwebhooks::Webhook::new(WEBHOOK_SECRET).unwrap().verify(body.as_bytes(), headers).unwrap();
        assert_eq!(headers["webhook-id"], calls[0].0["webhook-id"]);
        let body: Value = serde_json::from_str(body).unwrap();
        assert_eq!((&body["_links"], &body["status"]), (&accepted.json["_links"], &json!("done")));
        assert_eq!((&body["reports"][0]["total_links"], body["reports"][0].get("links")), (&json!(5), None));
    }

    hooks.lock().unwrap().statuses = vec![410];
    let accepted = api.post().body(request(1)).answer();
    eventually("the failure", || service.queue().contains("410 Gone").then_some(()));
    assert_eq!(api.result(&accepted).json["status"], "done");
    assert!(!service.log().contains("hook-token"));
}

#[test]
fn the_bots_link_to_the_full_report_and_the_bookmarklet() {
    let (api, telegram, rig) = (Api::new(), Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(api.configure(Service::new())));
    let _service = service.with("web.public_url", "https://links.example.com/").started();
    rig.send(mail(SAM, &list(40)));
    for reply in [telegram.ask(json!({"text": list(40)})), body(&rig.reply(SAM))] {
        let path =
            reply.split("Full report: https://links.example.com").nth(1).unwrap().split_whitespace().next().unwrap();
        assert_says(&text(&api.without_key(Method::GET, path).answer().bytes), "/page-39");
        assert_eq!(api.without_key(Method::GET, &format!("{path}0")).answer().status, 404);
    }
    rig.send(mail(SAM, "How does this work?"));
    for reply in [telegram.ask(json!({"text": "/help"})), body(&rig.reply(SAM))] {
        assert_says(&reply, "bookmarklet: https://links.example.com");
    }
}

#[test]
fn the_openapi_document_has_every_route_and_resolves() {
    let (api, _service) = Api::with_service();
    let answer = api.without_key(Method::GET, "/openapi.json").answer();
    let paths: Vec<&String> = answer.json["paths"].as_object().unwrap().keys().collect();
    assert_eq!(paths.len(), 10);
    assert!(answer.json["paths"][COUNT]["post"].is_object());
    for reference in text(&answer.bytes).split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(answer.json.pointer(pointer).is_some(), "{pointer}");
    }
}

/// Fails unless the schema names every key of the value, and the value has every key that the schema requires.
fn assert_described(value: &Value, schema: &Value, document: &Value, path: &str) {
    if let Some(reference) = schema["$ref"].as_str() {
        return assert_described(value, document.pointer(&reference[1..]).unwrap(), document, path);
    }
    if let Some(choices) = schema["oneOf"].as_array() {
        let choice = choices.iter().find(|choice| (choice["type"] == "null") == value.is_null());
        return assert_described(value, choice.expect(path), document, path);
    }
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() || schema["type"] == "number" => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    assert!(schema["type"].to_string().contains(kind), "{path} is {kind}, and not {}", schema["type"]);
    for item in value.as_array().into_iter().flatten() {
        assert_described(item, &schema["items"], document, &format!("{path}[]"));
    }
    // A report's own keys are in the manual, so the document calls a report just an object.
    let (Some(members), Some(properties)) = (value.as_object(), schema["properties"].as_object()) else { return };
    for (key, member) in members {
        let property = properties.get(key).unwrap_or_else(|| panic!("the document lacks {path}.{key}"));
        assert_described(member, property, document, &format!("{path}.{key}"));
    }
    for key in schema["required"].as_array().into_iter().flatten() {
        assert!(members.contains_key(key.as_str().unwrap()), "the answer lacks {path}.{key}");
    }
}

#[test]
fn the_openapi_document_has_every_key_of_real_answers() {
    let (api, _service) = Api::with_service();
    let document = api.get("/openapi.json").json;
    let check = |method: &str, route: &str, answer: &Answer| {
        let response = &document["paths"][route][method]["responses"][answer.status.to_string()];
        assert_described(&answer.json, &response["content"]["application/json"]["schema"], &document, route);
    };
    let accepted = api.post().body(request(3)).answer();
    check("post", COUNT, &accepted);
    check("get", "/tasks/{task_id}/result", &api.result(&accepted));
    check("post", COUNT, &api.post().multipart(Form::new().text("scope", "www")).answer());
    for file in [
        file("2026-11-01.csv", weekly("example.com", 0..1)),
        file("2026-11-08.csv", weekly("example.com", 0..3)),
        file("page.html", "<link rel=canonical href=https://example.com/page><a href=/a>A</a>"),
        file("no-links.txt", "Nothing to see here."),
    ] {
        let result = api.count(Form::new().part("file", file).text("accept", "broken /gone-0"));
        check("get", "/tasks/{task_id}/result", &result);
    }
    let site = api.get("/sites/example.com");
    assert_eq!(site.json["series"].as_array().unwrap().len(), 2);
    check("get", "/sites/{host}", &site);
    check("get", "/sites", &api.get("/sites"));
    check("get", "/sites/{host}/report", &api.get("/sites/example.com/report"));
    check("get", "/sites/{host}", &api.get("/sites/unknown.example"));
}

#[test]
fn check_covers_the_web_and_shows_no_secret() {
    let check = |key: &str, value: &str| {
        let output = Api::new().configure(Service::new()).with(key, value).run(&["check"]);
        (output.status.success(), text(&output.stdout) + &text(&output.stderr))
    };
    let (is_ok, said) = check("web.anonymous", "true");
    assert!(is_ok && said.starts_with("web: ok") && said.contains("open to anyone"), "{said}");
    for (key, value, named) in [
        ("web.keys.ci.key", "short-secret", "web.keys.ci.key"),
        ("web.keys.ci.key", OTHER_KEY, "another key's"),
        ("web.keys.ci.key_file", "/no/such-file", "web.keys.ci.key_file"),
        ("web.keys.ci.webhook_url", "http://127.0.0.1:9/secret", "web.keys.ci.webhook_secret"),
        ("web.keys.ci.webhook_url", "ftp://127.0.0.1/secret", "web.keys.ci.webhook_url"),
        ("web.public_url", "https://example.com/links", "web.public_url"),
    ] {
        let (is_ok, said) = check(key, value);
        assert!(!is_ok && said.contains(named) && !said.contains(value), "{said}");
    }
}

#[test]
fn a_result_and_its_idempotency_key_last_while_its_webhook_waits_and_expire_together() {
    let api = Api::new();
    let (hooks, mut service) = receive_webhooks(api.configure(Service::new()));
    hooks.lock().unwrap().statuses = vec![503; 1000];
    service.set_clock_ahead(0);
    service.start();
    let post = || api.post().header("Idempotency-Key", "once").body(request(1)).answer();
    let task = post();
    api.result(&task);
    service.set_clock_ahead(2);
    assert_eq!((api.result(&task).status, post().link("result")), (200, task.link("result")));
    // A task whose webhook is refused keeps its files for the operator.
    hooks.lock().unwrap().statuses = vec![410];
    eventually("the refusal", || service.queue().contains("failed").then_some(()));
    service.set_clock_ahead(4);
    assert_eq!(api.result(&task).status, 404);
    assert_eq!(api.result(&post()).status, 200);
}

#[test]
fn a_null_is_absent_and_a_bad_value_is_refused() {
    let (api, _service) = Api::with_service();
    let with = |key: &str, value: Value| {
        api.post().body(json!({"domain": "example.com", "urls": ["/a"], key: value}).to_string()).answer()
    };
    let report = |key: &str, value: Value| api.result(&with(key, value)).json["reports"][0].take();
    assert_eq!(report("scope", Value::Null)["notes"], report("remember", Value::Null)["notes"]);
    assert!(report("summary", json!(true))["links"].is_null());
    assert_says(&report("colour", json!("red"))["notes"], "Ignored these keys: `colour`");
    assert_eq!(with("date", json!("soon")).error(), (400, "invalid_input"));
    assert_eq!(with("remeber", json!(false)).error(), (400, "invalid_input"));
    assert_eq!(with("remember", json!("never")).error(), (400, "invalid_input"));
    assert_eq!(with("accept", json!(vec!["broken /a"; 100_001])).error(), (413, "too_large"));

    let form = || Form::new().part("file", file("a.txt", list(1)));
    for (name, value) in [("date", "soon"), ("remember", "never"), ("scoop", "www")] {
        assert_eq!(api.post().multipart(form().text(name, value)).answer().status, 400, "{name}");
    }
}

#[test]
fn a_body_of_another_type_is_taken_only_if_it_is_json() {
    let (api, _service) = Api::with_service();
    let status =
        |name: &str, value: &str, body: &[u8]| api.post().header(name, value).body(body.to_vec()).answer().status;
    assert_eq!(status("Content-Type", "text/csv", request(1).as_bytes()), 202);
    assert_eq!(status("Content-Type", "text/csv", b"{}"), 400);
    assert_eq!(status("Content-Type", "application/json; charset=utf-8", b"{"), 400);
    assert_eq!(status("Content-Type", "text/csv", b"Source,Destination"), 415);
    assert_eq!(status("Content-Encoding", "gzip", b"\x1f\x8b\x08\0"), 415);
}

#[test]
fn an_upload_and_a_download_have_operations_of_their_own() {
    let (api, _service) = Api::with_service();
    let download = |text: &str| {
        let form = Form::new().part("file", file("a.txt", text));
        let task = api.without_key(Method::POST, "/uploads").bearer_auth(KEY).multipart(form).answer();
        api.get(&task.link("result").replace("/result", "/files/csv"))
    };
    assert_eq!(text(&download(FIVE_LINKS).bytes).lines().count(), 6);
    assert_eq!(download("no links").error(), (409, "invalid_input"));
}

#[test]
fn calls_that_arrive_together_keep_to_the_quota_and_to_one_task_for_each_key() {
    let api = Api::new();
    let _service = api.configure(Service::new()).with("web.keys.ci.tasks_per_month", 10).started();
    let post = |call: usize| api.post().header("Idempotency-Key", call / 2).body(request(call / 2)).answer();
    let answers: Vec<Answer> = std::thread::scope(|scope| {
        let calls: Vec<_> = (0..40).map(|call| scope.spawn(move || post(call))).collect();
        calls.into_iter().map(|call| call.join().unwrap()).collect()
    });
    assert_eq!(answers.iter().filter(|answer| answer.status == 402).count(), 20);
    for (internal, twins) in answers.chunks(2).enumerate().filter(|(_, twins)| twins[0].status == 202) {
        assert_eq!(twins[0].link("result"), twins[1].link("result"));
        assert_eq!(api.result(&twins[0]).json["reports"][0]["internal_links"], internal);
    }
}

#[test]
fn tasks_that_share_their_commits_still_see_each_others_history() {
    let (api, _service) = Api::with_service();
    let post = |old: Value| {
        api.post()
            .body(json!({"domain": "example.com", "urls": ["https://old.example/"], "old": old}).to_string())
            .answer()
    };
    // This large task keeps the lane busy, so that the others pile up behind it.
    api.post().body(request(4000)).answer();
    let tasks = [json!(null), json!("old.example"), json!(null), json!("none"), json!(null)].map(post);
    assert_eq!(tasks.map(|task| finding(&api.result(&task).json["reports"][0], "old_host")), [0, 1, 1, 0, 0]);
}

#[test]
fn a_report_says_when_it_expires_and_a_browser_gets_a_page_for_a_wrong_address() {
    let (api, _service) = Api::with_service();
    let signed = api.result(&api.post().body(request(1)).answer()).link("signed");
    let open = |path: &str| api.without_key(Method::GET, path).header("Accept", "text/html,*/*").answer();
    let report = signed.replace("/results/", "/reports/");
    assert_says(&text(&open(&report).bytes), "Anyone with this address can open the report. It expires on ");
    for path in [format!("{report}0"), format!("{report}/"), format!("{signed}0?format=csv"), "/report".to_owned()] {
        let answer = open(&path);
        assert!(answer.status == 404 && text(&answer.bytes).contains("This report is not here"), "{path}");
    }
}

#[test]
#[ignore = "needs a generator of API clients: tests/run-extra runs it"]
fn a_generated_client_uploads_reads_and_downloads() {
    const SCRIPT: &str = r#"
import io, sys
from client import AuthenticatedClient
from client.api.default import download, get_task, list_sites, upload
from client.models import DownloadFormat, Upload
from client.types import File

client = AuthenticatedClient(sys.argv[1], sys.argv[2], httpx_args={"trust_env": False})
task = upload.sync(client=client, body=Upload(file=[File(io.BytesIO(sys.argv[3].encode()), "a.csv")]))
print(get_task.sync(task.task_id, client=client, prefer="wait=60").reports[0]["total_links"])
print(download.sync(task.task_id, DownloadFormat.XLSX, client=client).payload.read(2))
print(list_sites.sync(client=client).sites[0].errors)
"#;
    let (api, _service) = Api::with_service();
    let folder = folder_of(&[("openapi.json", &text(&api.get("/openapi.json").bytes))]);
    let tool = |name: &str, arguments: &[&str]| {
        let mut command = std::process::Command::new(project("target/tools/python/bin").join(name));
        let output = command.args(arguments).current_dir(&folder).output().expect("tests/run-extra installs it");
        assert!(output.status.success(), "{}", text(&output.stderr));
        text(&output.stdout)
    };
    tool("openapi-python-client", &["generate", "--path", "openapi.json", "--meta", "none", "--output-path", "client"]);
    assert_eq!(tool("python", &["-c", SCRIPT, &api.url, KEY, &weekly("example.com", 0..2)]), "3\nb'PK'\n2\n");
}
