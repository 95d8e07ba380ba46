//! Signs of what a file is, in its name, its first bytes and its first lines.

use infer::MatcherType;

use super::refusal::Seems;

const CODE_ENDINGS: &[&str] = &[
    "c", "cc", "cfg", "conf", "cpp", "cs", "css", "go", "h", "ini", "java", "js", "jsx", "kt", "lock", "mjs", "pl",
    "py", "rb", "rs", "scss", "sh", "sql", "svelte", "swift", "toml", "ts", "tsx", "vue", "yaml", "yml",
];
const CODE_STARTS: &[&str] = &[
    "import ",
    "def ",
    "class ",
    "function ",
    "const ",
    "let ",
    "var ",
    "return ",
    "#include",
    "package ",
    "// ",
    "/* ",
    "<?php",
    "#!",
];
/// The start of Outlook's `winmail.dat`, whose format is called TNEF.
const WINMAIL_MARK: &[u8] = &[0x78, 0x9f, 0x3e, 0x22];
const LOG_LEVELS: &[&str] = &["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];
/// A log line has its time or its level within this many bytes.
const LOG_PREFIX_BYTES: usize = 64;

/// The ending of a file's name hints at its format. The hint only breaks a tie.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameHint {
    Markdown,
    Html,
    Code,
    Log,
    Nothing,
}

impl NameHint {
    pub fn from_name(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let ending = name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, ending)| ending);
        match ending {
            "md" | "markdown" | "mdown" | "mdx" => Self::Markdown,
            "html" | "htm" | "xhtml" => Self::Html,
            "log" => Self::Log,
            _ if CODE_ENDINGS.contains(&ending) => Self::Code,
            _ => Self::Nothing,
        }
    }
}

/// Recognises the kinds of file that people send by mistake, by their first bytes.
pub fn in_bytes(start: &[u8]) -> Option<Seems> {
    if start.is_empty() {
        return Some(Seems::Empty);
    }
    if start.starts_with(b"BEGIN:V") {
        return Some(Seems::ContactCard);
    }
    if start.starts_with(WINMAIL_MARK) {
        return Some(Seems::OutlookRichText);
    }
    let kind = infer::get(start)?;
    // Some marks are only two letters, such as a bitmap's `BM`, and a text may start with those too.
    let is_text = !start.iter().any(is_binary_byte) && str::from_utf8(start).is_ok();
    match (kind.matcher_type(), kind.extension()) {
        (_, "pdf") => Some(Seems::Pdf),
        (_, "rtf") => Some(Seems::RichText),
        _ if is_text => None,
        (MatcherType::Image, _) => Some(Seems::Image),
        (MatcherType::Video, _) => Some(Seems::Recording),
        (_, "rar" | "7z" | "tar" | "bz2" | "xz" | "zst") => Some(Seems::OtherArchive),
        _ => None,
    }
}

/// Returns whether a byte is a control character that text files do not use, unlike a tab, a line end or an escape.
pub fn is_binary_byte(byte: &u8) -> bool {
    matches!(byte, 0..=8 | 14..=25)
}

/// Recognises a log or source code, in which a URL or a tag is not a link.
pub fn in_text(start: &str, name_hint: NameHint) -> Option<Seems> {
    let lines: Vec<&str> = outside_fences(start).collect();
    let is_over_one_line_in = |parts: usize, test: fn(&str) -> bool| {
        let matching = lines.iter().filter(|line| test(line)).count();
        matching * parts > lines.len()
    };
    match name_hint {
        NameHint::Markdown | NameHint::Html => None,
        NameHint::Log => Some(Seems::Log),
        NameHint::Code => Some(Seems::SourceCode),
        NameHint::Nothing if is_over_one_line_in(2, is_log_line) => Some(Seems::Log),
        NameHint::Nothing if is_over_one_line_in(4, is_code_line) => Some(Seems::SourceCode),
        NameHint::Nothing => None,
    }
}

/// Returns the lines that are neither blank nor in a Markdown code fence.
pub fn outside_fences(text: &str) -> impl Iterator<Item = &str> {
    let mut is_in_fence = false;
    text.lines().map(str::trim).filter(move |line| {
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        is_in_fence ^= is_fence;
        !is_fence && !is_in_fence && !line.is_empty()
    })
}

fn is_log_line(line: &str) -> bool {
    let prefix = line.get(..line.floor_char_boundary(LOG_PREFIX_BYTES)).unwrap_or(line);
    let before_link = prefix.split("://").next().unwrap_or(prefix);
    let is_time = |text: &[u8]| matches!(text, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'5']);
    let mut words = before_link.split([' ', '[', ']', ':', '\t']);
    before_link.as_bytes().windows("0:00:0".len()).any(is_time) || words.any(|word| LOG_LEVELS.contains(&word))
}

fn is_code_line(line: &str) -> bool {
    line.ends_with(['{', '}']) || line.ends_with(");") || CODE_STARTS.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logs_and_code_are_told_from_text() {
        for (name, text, expected) in [
            ("a", "2026-01-01 10:00:00,123 fetched https://example.com/", Some(Seems::Log)),
            ("a", "[INFO] start\n[WARN] <a href=\"/a\">", Some(Seems::Log)),
            ("a", "::1 - - [10/Oct/2026:13:55:36 +0000] \"GET /a HTTP/1.1\" 200", Some(Seems::Log)),
            ("a", "import os\nprint('<a href=\"/a\">')", Some(Seems::SourceCode)),
            ("a.py", "# See [the guide](/guide)", Some(Seems::SourceCode)),
            ("a", "See [the guide](/guide).\n```\nfn main() {\n}\n```", None),
            ("a", "https://example.com/at/10:00:00", None),
        ] {
            assert_eq!(in_text(text, NameHint::from_name(name)), expected, "{text}");
        }
    }

    #[test]
    fn a_text_that_starts_like_a_bitmap_is_text() {
        assert_eq!(in_bytes(b"BMW models,url\n"), None);
        assert_eq!(in_bytes(b"\x89PNG\r\n\x1a\n"), Some(Seems::Image));
    }
}
