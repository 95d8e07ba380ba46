//! Telegram failing in each of its ways.

use serde_json::json;

use crate::support::service::Service;
use crate::support::telegram::{Fault, Telegram};
use crate::support::*;

fn is_answered_despite(faults: Vec<(&'static str, Fault)>) -> Telegram {
    let telegram = Telegram::start();
    telegram.world().faults = faults;
    let service = telegram.configure(Service::new()).started();
    assert_says(&telegram.ask(json!({"document": telegram.document("a.txt", list(30))})), "Total links: 30");
    telegram.next("SendDocument");
    service.wait_until_idle();
    assert!(telegram.world().faults.is_empty() && telegram.calls("SendMessage").is_empty());
    assert!(!service.log().contains("very-secret"), "{}", service.log());
    telegram
}

#[test]
fn refusals_and_error_pages_are_retried() {
    is_answered_despite(vec![
        ("GetMe", Fault::HtmlPage(404)),
        ("GetUpdates", Fault::Refuse(409, "Conflict: terminated by other getUpdates request")),
        ("GetUpdates", Fault::RetryAfter(1)),
        ("GetFile", Fault::RetryAfter(1)),
        ("download", Fault::HtmlPage(503)),
        ("download", Fault::HtmlPage(404)),
        ("SendMessage", Fault::RetryAfter(1)),
        ("SendMessage", Fault::Refuse(401, "Unauthorized")),
        ("SendMessage", Fault::HtmlPage(403)),
        ("SendDocument", Fault::HtmlPage(502)),
    ]);
}

#[test]
fn a_stalled_download_runs_into_its_deadline_and_shows_activity() {
    assert!(!is_answered_despite(vec![("download", Fault::Stall)]).calls("SendChatAction").is_empty());
}

#[test]
fn a_stalled_poll_runs_into_its_deadline() {
    is_answered_despite(vec![("GetUpdates", Fault::Stall)]);
}

#[test]
fn a_stuck_chat_delays_no_other_and_a_blocked_one_can_be_retried() {
    let (telegram, service) = Telegram::with_service();
    let blocked = Fault::Refuse(403, "Forbidden: bot was blocked by the user");
    telegram.world().chat_faults.extend([(1, Fault::RetryAfter(3600)), (2, blocked)]);
    for user in 1..=3 {
        telegram.say_as(user, FIVE_LINKS);
    }
    assert_eq!(telegram.reply().fields["chat_id"], 3);
    assert_says(
        &eventually("the failure", || Some(service.queue()).filter(|queue| queue.contains("failed"))),
        "blocked by the user",
    );
    // Chat 1 stays stuck, since its first send may still be waiting for its turn.
    telegram.world().chat_faults.remove(&2);
    assert!(service.run(&["queue", "retry"]).status.success());
    assert_eq!(telegram.reply().fields["chat_id"], 2);
}

#[test]
fn update_ids_may_start_again_lower() {
    let (telegram, _service) = Telegram::with_service();
    telegram.ask(json!({"text": list(1)}));
    telegram.wait_until_confirmed();
    telegram.world().next_update = 7;
    assert_says(&telegram.ask(json!({"text": list(2)})), "Total links: 2");
}

#[test]
fn a_sender_past_their_rate_waits_while_others_are_served() {
    let telegram = Telegram::start();
    let service = telegram.configure(Service::new()).with("requests_per_minute", 2).started();
    for user in [1, 1, 1, 2] {
        telegram.say_as(user, FIVE_LINKS);
    }
    let mut served = [(); 3].map(|()| telegram.reply().fields["chat_id"].as_i64().unwrap());
    served.sort_unstable();
    assert_eq!(served, [1, 1, 2]);
    assert_says(&service.queue(), "waiting");
}
