//! Mail as clients and gateways write it, read through `count`.

use mail_builder::MessageBuilder;

use crate::support::mail_rig::{SAM, mail};
use crate::support::*;

fn read(mail: MessageBuilder<'_>) -> serde_json::Value {
    report(mail.write_to_vec().unwrap(), &[])
}

fn html(body: &str) -> serde_json::Value {
    report(format!("From: {SAM}\nSubject: links\nContent-Type: text/html; charset=utf-8\n\n{body}"), &[])
}

fn with_export<'a>(body: &'a str) -> MessageBuilder<'a> {
    mail(SAM, body).attachment("text/csv", "export.csv", fixture("cases/export.csv"))
}

#[test]
fn a_forward_is_the_list_in_any_language() {
    for body in [
        "See below.\n\nThanks\nSam\nhttps://agency.example/\n\n-------- Message transféré --------\nSujet : liens\nDe : a@example.org\nPour : b@example.org\n\nexample.com\n/a",
        "Sent from my iPhone\n\nBegin forwarded message:\n\n> From: A <a@example.org>\n> Date: 7 December 2026\n> Subject: links\n>\n> example.com\n> /a\n",
        "example.com\n\n________________________________\n差出人: A <a@example.org>\n送信日時: 2026年12月7日\n件名: links\n\nexample.com\n/a",
    ] {
        let report = read(mail(SAM, body).subject("Fwd: links"));
        assert_eq!((&report["domain"], urls(&report)), (&"example.com".into(), vec!["/a"]), "{body}");
    }
}

#[test]
fn history_is_not_the_list() {
    let outlook = "\n\nFrom: linktally <links@example.com>\nSent: Monday\nSubject: Re: links\n\nexample.com\n/old";
    assert_eq!(urls(&read(mail(SAM, &format!("example.com\n/new{outlook}")).subject("RE: links"))), ["/new"]);
    assert_eq!(read(mail(SAM, &format!("Got it.{outlook}")).subject("RE: links"))["error"]["code"], "invalid_input");
    let quoted = html(
        "<div>example.com<br>/new</div><div>On Monday, A wrote:</div><blockquote><a href=\"/old\">old</a></blockquote>",
    );
    assert_eq!(urls(&quoted), ["/new"]);
}

#[test]
fn pasted_cells_are_rows() {
    let cells = html(
        "<p>example.com</p><table><tr><td><p>Home</p></td><td><p>/a</p></td></tr><tr><td>Guide</td><td>https://example.net/</td></tr></table>",
    );
    assert_eq!(urls(&cells), ["/a", "https://example.net/"]);
    let export =
        read(mail(SAM, "Hello,\n\nSource\tDestination\nhttps://example.com/\thttps://example.com/a\n\nThanks"));
    assert_eq!(urls(&export), ["https://example.com/a"]);
}

#[test]
fn wrapped_links_are_unwrapped_in_the_body_only() {
    let wrapped = "example.com\nhttps://urldefense.com/v3/__https://example.com/caf**A__;w6k!!x$\n\
        https://url.uk.m.mimecastprotect.com/s/abc?domain=example.com\nhttps://url.uk.m.mimecastprotect.com/s/abc";
    assert_says(&read(mail(SAM, wrapped))["error"]["message"], "Attach the list as a file");
    let body = read(mail(SAM, &wrapped.replace("=example.com\n", "=example.com\nBest regards,\n")));
    assert_eq!(urls(&body), ["https://example.com/café", "https://example.com/"]);
    assert_says(&body["notes"], "only the host");
    assert_says(&body["skipped"], "hid its destination");
    assert_eq!(read(mail(SAM, "").attachment("text/plain", "a.txt", wrapped.as_bytes()))["external_links"], 3);
}

#[test]
fn a_footer_does_not_become_the_site() {
    for (body, from) in [
        ("Your crawl has finished.\n\ncrawler.example.net", "rows"),
        ("Your crawl has finished.\n\nhttps://example.com/settings\nhttps://crawler.example.net/", "rows"),
        ("Please check this one for me\nexample.com", "domain_line"),
    ] {
        let report = read(with_export(body));
        assert_eq!((&report["domain"], &report["input"]["site_from"]), (&"example.com".into(), &from.into()), "{body}");
    }
}

#[test]
fn a_subject_is_the_site_unless_it_names_a_file() {
    assert_eq!(read(with_export("").subject("Fwd: docs.example.net"))["domain"], "docs.example.net");
    let named =
        mail(SAM, "").subject("crawl.jl.app").attachment("text/csv", "crawl.jl.app", fixture("cases/export.csv"));
    assert_eq!(read(named)["domain"], "example.com");
}

#[test]
fn a_message_beside_a_file_is_counted_or_named() {
    assert_eq!(reports(with_export("example.com\n/a").write_to_vec().unwrap(), &[]).len(), 2);
    assert_says(&read(with_export("/a\n/b"))["passed_over"], "leaves out 2 links");
    assert_says(&read(with_export("scoop: www"))["error"], "`scope: www`");
    assert_says(&read(with_export("scoop: vanilla"))["notes"], "`scope:`");
}

#[test]
fn a_json_request_may_have_a_greeting_and_a_signature() {
    assert_eq!(
        urls(&read(mail(SAM, "Hello,\n{\"domain\": \"example.com\", \"urls\": [\"/a\"]}\n\nSent from my iPhone"))),
        ["/a"]
    );
}

#[test]
fn unmarked_history_is_history_and_an_unmarked_forward_is_the_list() {
    let earlier = "<div>Le lundi 7 décembre 2026 à 08:00:10 UTC+1, A &lt;<a href=\"mailto:a@example.org\">a@example.org</a>&gt; a écrit :</div>\
        <div>example.com<br><a href=\"https://example.com/old\">old</a></div>";
    assert_eq!(urls(&html(&format!("<div>example.com<br>/new</div>{earlier}"))), ["/new"]);
    let outlook = "Am 07.12.26, 08:00 schrieb \"A\" <a@example.org>:\n\n    example.com\n    /a";
    assert_eq!(urls(&read(mail(SAM, outlook).subject("FW: links"))), ["/a"]);
    assert_eq!(read(mail(SAM, outlook).subject("AW: links"))["error"]["code"], "invalid_input");
}
