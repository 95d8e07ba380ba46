//! Restores a message's text to what was pasted. It writes out hidden links, and puts back markers such as `__` that a
//! client took for formatting.

use linktally_engine::link::has_web_scheme;
use linktally_engine::read::labelled_link;
use serde_json::Value;

/// Telegram keeps only this many of a user's own entities. Those that it detects itself do not count.
const MOST_FORMATTING: usize = 100;
const DETECTED: [&str; 8] =
    ["url", "mention", "hashtag", "cashtag", "bot_command", "email", "phone_number", "bank_card_number"];
/// The search for the start of a word goes back no further than this, so that a long word costs little time.
const LOOK_BACK_UNITS: usize = 2000;

struct Entity<'a> {
    kind: &'a str,
    start: usize,
    end: usize,
    url: Option<&'a str>,
}

/// Returns true if Telegram may have dropped further entities, and with them the URLs of hidden links.
pub fn are_at_the_limit(entities: &[Value]) -> bool {
    entities.iter().filter(|entity| !DETECTED.iter().any(|kind| entity["type"] == *kind)).count() >= MOST_FORMATTING
}

/// Joins the pieces of each run of one style. Telegram splits a run at the edges of any entity inside it, as in a bold
/// `/about-us`.
fn whole_runs(entities: &[Value], length: usize) -> Vec<Entity<'_>> {
    let mut runs: Vec<Entity<'_>> = Vec::new();
    for entity in entities {
        let number = |name: &str| entity[name].as_u64().unwrap_or_default().min(length as u64) as usize;
        let (kind, url) = (entity["type"].as_str().unwrap_or_default(), entity["url"].as_str());
        let start = number("offset");
        let end = (start + number("length")).min(length);
        match runs.iter_mut().rfind(|run| run.kind == kind) {
            Some(run) if run.end == start && url.is_none() => run.end = end,
            _ => runs.push(Entity { kind, start, end, url }),
        }
    }
    runs
}

/// Returns the text, and how many pairs of markers were put back.
pub fn restore(text: &str, entities: &[Value]) -> (String, u64) {
    let units: Vec<u16> = text.encode_utf16().collect();
    let slice = |start: usize, end: usize| String::from_utf16_lossy(units.get(start..end).unwrap_or_default());
    let ends_in_path = |end: usize| {
        let before = slice(end.saturating_sub(LOOK_BACK_UNITS), end);
        is_in_path(before.rsplit(char::is_whitespace).next().unwrap_or_default())
    };
    let (mut edits, mut restored) = (Vec::new(), 0);
    for Entity { kind, start, end, url } in whole_runs(entities, units.len()) {
        let marker = match (kind, url) {
            ("text_link", Some(url)) => {
                let label = slice(start, end);
                // The line ends around a label belong to the list.
                let (before, after) = label.split_once(label.trim()).unwrap_or_default();
                edits.push((start, end, [before, &labelled_link(&label, url), after].concat()));
                continue;
            }
            ("italic", _) => "__",
            ("bold", _) => "**",
            ("strikethrough", _) => "~~",
            ("spoiler", _) => "||",
            _ => continue,
        };
        if ends_in_path(start) && ends_in_path(end) {
            edits.extend([(start, start, marker.to_owned()), (end, end, marker.to_owned())]);
            restored += 1;
        }
    }
    edits.sort_by_key(|(start, end, _)| (*start, *end));
    let (mut out, mut done) = (String::new(), 0);
    for (start, end, replacement) in edits {
        if start >= done {
            out.extend([slice(done, start), replacement]);
            done = end;
        }
    }
    (out + &slice(done, units.len()), restored)
}

/// Returns true if the word has reached its path. Formatting in a host is emphasis, and markers there would change the
/// verdict.
fn is_in_path(word_so_far: &str) -> bool {
    let slashes_before_path = if has_web_scheme(word_so_far) || word_so_far.starts_with("//") { 3 } else { 1 };
    word_so_far.matches('/').count() >= slashes_before_path
}

/// Returns the text of a rich message, with one line for each block and each table row.
pub fn rich_text(blocks: &Value) -> String {
    let mut lines = Vec::new();
    push_lines(blocks, &mut lines);
    lines.join("\n")
}

fn push_lines(block: &Value, lines: &mut Vec<String>) {
    match block {
        Value::Array(blocks) => blocks.iter().for_each(|block| push_lines(block, lines)),
        Value::Object(_) => {
            lines.extend([&block["summary"], &block["text"]].into_iter().filter(|text| !text.is_null()).map(inline));
            for row in block["cells"].as_array().into_iter().flatten() {
                let cells: Vec<String> = row.as_array().into_iter().flatten().map(inline).collect();
                lines.push(cells.join("\t"));
            }
            ["items", "blocks"].into_iter().for_each(|inner| push_lines(&block[inner], lines));
            lines.extend([&block["caption"], &block["credit"]].into_iter().filter(|text| !text.is_null()).map(inline));
        }
        _ => {}
    }
}

fn inline(text: &Value) -> String {
    match (text, text["url"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (Value::Array(pieces), _) => pieces.iter().map(inline).collect(),
        // Telegram itself made a link of a host or a URL that was typed.
        (Value::Object(_), Some(url)) if url == inline(&text["text"]) => url.to_owned(),
        (Value::Object(_), Some(url)) => labelled_link(&inline(&text["text"]), url),
        (Value::Object(_), None) => inline(&text["text"]),
        _ => String::new(),
    }
}
