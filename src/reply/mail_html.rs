//! Renders a mail's HTML part. It can be read without images, and sets no colour that a dark theme would spoil.

use askama::Template;
use linktally_engine::audit::Severity;
use linktally_engine::link::Counts;
use linktally_engine::report::{Area, Body, Section};

#[derive(Template)]
#[template(path = "mail.html", config = "src/reply/askama.toml")]
struct MailBody<'a> {
    cards: &'a [Vec<Section>],
    chart_id: Option<&'a str>,
}

pub fn render(cards: &[Vec<Section>], chart_id: Option<&str>) -> askama::Result<String> {
    MailBody { cards, chart_id }.render()
}

/// Each colour can be seen on white and on black.
fn colour(severity: &Severity) -> &'static str {
    match severity {
        Severity::Error => "#d1392e",
        Severity::Warning => "#c98500",
        Severity::Notice => "#7a828c",
    }
}

fn internal_percent(counts: &Counts) -> u64 {
    100 * counts.internal / counts.total().max(1)
}
