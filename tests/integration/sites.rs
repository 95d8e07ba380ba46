//! What is remembered of a site, through the API, alone and in a team.

use axum::http::Method;
use reqwest::multipart::Form;
use serde_json::{Value, json};

use crate::support::mail_rig::{MailRig, SAM, body, mail};
use crate::support::service::Service;
use crate::support::telegram::{Telegram, USER};
use crate::support::web::*;
use crate::support::*;

fn week(day: u8, host: &str, broken: std::ops::Range<usize>) -> Form {
    Form::new().part("file", file(&format!("2026-11-{day:02}.csv"), weekly(host, broken)))
}

fn call(api: &Api, method: Method, path: &str, key: &str) -> Answer {
    api.without_key(method, path).bearer_auth(key).answer()
}

#[test]
fn a_site_outlives_its_results_and_is_only_its_owners() {
    let api = Api::new();
    let mut service = api.configure(Service::new());
    service.set_clock_ahead(0);
    service.start();
    api.count(week(1, "example.com", 0..1));
    let latest = api.count(week(8, "example.com", 0..4).text("accept", "broken /gone-3")).json["reports"][0].take();
    let report = api.get("/sites/example.com").json["series"][0]["entries"][0]["report"].take();
    assert_says(&text(&api.get(report.as_str().unwrap()).bytes), "/gone-2");

    service.set_clock_ahead(2);
    let problems = json!({"fixed": 0, "better": 0, "open": 0, "worse": 1, "new": 0, "unchecked": 0});
    let sites = json!([{
        "site": "example.com", "observed_at": "2026-11-08", "total_links": 5, "errors": 3,
        "problems": problems, "alerts": [], "overdue": false, "partial": false,
    }]);
    assert_eq!(api.get("/sites").json["sites"], sites);
    let mut series = api.get("/sites/EXAMPLE.com").json["series"][0].take();
    for (list, added) in [
        ("causes", ["title", "detail", "rules"].as_slice()),
        ("issues", &["rule"]),
        ("accepted", &["rule", "accepted_by"]),
    ] {
        for item in series[list].as_array_mut().unwrap() {
            added.iter().for_each(|key| assert!(item.as_object_mut().unwrap().remove(*key).is_some()));
        }
        assert_eq!(series[list], latest[list]);
    }
    assert_eq!(series["entries"][0]["report"], Value::Null);

    let entry = format!("/sites/example.com/entries/{}", series["entries"][0]["id"]);
    for (method, path) in
        [(Method::GET, "/sites/example.com"), (Method::DELETE, "/sites/example.com"), (Method::DELETE, &entry)]
    {
        assert_eq!(call(&api, method, path, OTHER_KEY).error(), (404, "not_found"));
    }
    assert_eq!(call(&api, Method::DELETE, &entry, KEY).status, 204);
    assert_eq!(api.get("/sites/example.com").json["series"][0]["issues"].as_array().unwrap().len(), 1);
    assert_eq!(call(&api, Method::DELETE, "/sites/example.com", KEY).status, 204);
    assert_eq!(api.get("/sites/example.com").status, 404);
}

#[test]
fn members_bring_their_entries_and_a_route_shares_only_its_site_and_names_no_rule() {
    let (api, telegram, rig) = (Api::new(), Telegram::start(), MailRig::start());
    let mut service = api
        .configure(rig.configure(telegram.configure(Service::new())))
        .with("email.routes.acme.from", "noreply@crawler.test")
        .with("email.routes.acme.site", "acme.example")
        .with("email.routes.acme.to", "acme@rig.test")
        .started();
    api.count(week(1, "acme.example", 0..2).text("accept", "broken /gone-0").text("accept", "broken /secret-plan"));
    api.count(week(1, "beta.example", 0..2));
    service.kill();
    service.set("teams.agency.members", format!("key:ci,telegram:{USER},{SAM},route:acme"));
    service.start();

    rig.send(mail("noreply@crawler.test", "").attachment("text/csv", "2026-11-08.csv", weekly("acme.example", 0..3)));
    let reply = body(&rig.reply("acme@rig.test"));
    assert_says(&reply, "since 1 Nov");
    assert!(!reply.contains("secret-plan"), "{reply}");
    assert_says(&telegram.ask(json!({"text": "/history"})), "beta.example: 2 open problems on 1 Nov");
    rig.send(mail(SAM, "history: acme.example"));
    assert_says(&body(&rig.reply(SAM)), "broken /secret-plan");
    assert_eq!(call(&api, Method::GET, "/sites", OTHER_KEY).json["sites"], json!([]));
}

#[test]
fn check_refuses_a_member_that_is_unknown_or_in_two_teams_and_warns_of_a_clients_chat() {
    let check = |service: Service| {
        let output = Api::new().configure(service).with("teams.a.members", "key:ci").run(&["check"]);
        (output.status.success(), text(&[output.stdout, output.stderr].concat()))
    };
    for (members, words) in [
        ("key:ci", "in two teams"),
        ("key:nobody", "`key:nobody` is unknown"),
        ("route:none", "no such route"),
        ("telegram:1", "`telegram.allow`"),
        ("sam@example.org", "`email.allow`"),
    ] {
        let (is_ok, said) = check(Service::new().with("teams.b.members", members));
        assert!(!is_ok && said.contains(words), "{said}");
    }
    let (telegram, rig) = (Telegram::start(), MailRig::start());
    let service = rig.configure(telegram.configure(Service::new())).with("teams.b.members", "telegram:-5");
    let service = service.with("email.routes.acme.from", "a@crawler.test").with("email.routes.acme.to", "telegram:-5");
    let (is_ok, said) = check(service);
    assert!(is_ok && said.contains("teams: WARNING, `email.routes.acme` sends to `telegram:-5`"), "{said}");
}
