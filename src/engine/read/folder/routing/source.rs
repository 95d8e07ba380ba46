//! Parses and matches the paths that a rule applies to. Each host's syntax is translated into a regular expression.

use percent_encoding::percent_decode_str;
use regex_lite::{Regex, RegexBuilder, escape};

const MOST_COMPILED_BYTES: usize = 1 << 16;
const ONE_SEGMENT: &str = "[^/]+?";

#[derive(Debug, Default)]
pub struct SourcePattern {
    /// The decoded text before the first placeholder, which is the whole path if there is none.
    start: String,
    regex: Option<Regex>,
    /// The literal texts before, between and after its placeholders. Every match holds them all.
    pieces: Vec<String>,
    /// There is one placeholder for each group of the regular expression.
    placeholders: Vec<Placeholder>,
    /// The pattern ends in a wildcard, as `/shop/*` does.
    pub is_catch_all: bool,
    pub ignores_closing_slash: bool,
}

#[derive(Debug)]
struct Placeholder {
    name: String,
    /// The placeholder must not start with this pattern, which comes from a lookahead such as `(?!api/)`. The regular
    /// expressions here have no lookahead, which keeps their time linear.
    unless: Option<Regex>,
}

impl SourcePattern {
    /// Parses the syntax of `_redirects` and `netlify.toml`, in which `*` and `:name` may stand anywhere.
    pub fn with_splats(written: &str) -> Option<Self> {
        let path = percent_decode_str(written).decode_utf8_lossy();
        let mut builder = Builder::default();
        let mut rest = &*path;
        while !rest.is_empty() {
            if let Some(after) = rest.strip_prefix('*') {
                builder.add_placeholder("splat", "(.*)", None);
                rest = after;
            } else if let Some((name, after)) = name_at(rest) {
                builder.add_placeholder(name, "([^/]+)", None);
                rest = after;
            } else {
                rest = builder.add_first_char(rest);
            }
        }
        Some(Self { is_catch_all: path.ends_with('*'), ignores_closing_slash: true, ..builder.finish()? })
    }

    /// Parses the path-to-regexp syntax of `vercel.json`: `/:slug`, `/:path*`, `/(.*)`, `/:id(\\d+)` and `{/}?`.
    pub fn with_groups(written: &str) -> Option<Self> {
        let path = percent_decode_str(written).decode_utf8_lossy();
        let mut builder = Builder::default();
        let mut is_catch_all = false;
        let mut rest = &*path;
        while !rest.is_empty() {
            // A slash or a dot before a placeholder is optional and repeated together with it.
            let (separator, after_separator) = rest.split_at_checked(usize::from(rest.starts_with(['/', '.'])))?;
            if after_separator.starts_with('(') || name_at(after_separator).is_some() {
                (is_catch_all, rest) = builder.add_group(separator, after_separator)?;
            } else if let Some(braced) = rest.strip_prefix('{') {
                let (text, after) = braced.split_once("}?").filter(|(text, _)| !text.contains([':', '(', '}']))?;
                builder.add_pattern(&format!("(?:{})?", escape(text)));
                rest = after;
            } else if rest.starts_with(['*', '+', '?']) {
                return None;
            } else {
                is_catch_all = false;
                rest = builder.add_first_char(rest.strip_prefix('\\').unwrap_or(rest));
            }
        }
        Some(Self { is_catch_all, ..builder.finish()? })
    }

    /// Returns the one path that matches, or `None` if there are placeholders.
    pub fn exact_path(&self) -> Option<&str> {
        self.regex.is_none().then_some(&self.start)
    }

    pub fn pieces(&self) -> &[String] {
        &self.pieces
    }

    /// Returns the path that every match is at or below, without a closing slash.
    pub fn folder(&self) -> &str {
        let whole_segments = self.exact_path().or(self.start.rsplit_once('/').map(|(folder, _)| folder));
        whole_segments.unwrap_or_default().trim_end_matches('/')
    }

    /// If `path` matches, returns `target` with each `:name` and `$1` replaced by its part of the path.
    pub fn fill(&self, target: &str, path: &str) -> Option<String> {
        let Some(regex) = &self.regex else { return (self.start == path).then(|| target.to_owned()) };
        let groups = regex.captures(path)?;
        let is_excepted = |(index, placeholder): (usize, &Placeholder)| {
            let from_its_start = groups.get(index + 1).and_then(|group| path.get(group.start()..));
            placeholder.unless.as_ref().zip(from_its_start).is_some_and(|(unless, text)| unless.is_match(text))
        };
        if self.placeholders.iter().enumerate().any(is_excepted) {
            return None;
        }
        let (mut filled, mut rest) = (String::new(), target);
        while let Some(first) = rest.chars().next() {
            match self.placeholder_at(rest) {
                Some((group, after)) => {
                    filled.extend(groups.get(group).map(|value| value.as_str()));
                    rest = after;
                }
                None => {
                    filled.push(first);
                    rest = rest.strip_prefix(first)?;
                }
            }
        }
        Some(filled)
    }

    /// If `target` starts with a placeholder, returns the number of its group and the rest of the target.
    fn placeholder_at<'t>(&self, target: &'t str) -> Option<(usize, &'t str)> {
        if let Some(number) = target.strip_prefix('$') {
            return Some((number.get(..1)?.parse().ok()?, number.get(1..)?));
        }
        let (name, rest) = name_at(target)?;
        let index = self.placeholders.iter().position(|placeholder| placeholder.name == name)?;
        Some((index + 1, rest.strip_prefix(['*', '+']).unwrap_or(rest)))
    }
}

/// Splits `:name` from the text after it.
fn name_at(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix(':').filter(|text| text.starts_with(|c: char| c.is_ascii_alphabetic()))?;
    text.split_at_checked(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

/// Splits what stands inside a text's opening parenthesis from the text after its closing one.
fn parenthesised(text: &str) -> Option<(&str, &str)> {
    let (mut depth, mut is_escaped) = (0_usize, false);
    for (index, c) in text.char_indices() {
        match c {
            '(' if !is_escaped => depth += 1,
            ')' if !is_escaped && depth == 1 => return Some((text.get(1..index)?, text.get(index + 1..)?)),
            ')' if !is_escaped => depth = depth.checked_sub(1)?,
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    None
}

fn compile(pattern: &str) -> Option<Regex> {
    RegexBuilder::new(pattern).size_limit(MOST_COMPILED_BYTES).build().ok()
}

#[derive(Default)]
struct Builder {
    source: SourcePattern,
    /// The regular expression for all that follows the source's literal start.
    pattern: String,
    /// The literal text since the last placeholder.
    piece: String,
}

impl Builder {
    /// Adds the first character of a text as a literal, and returns the rest.
    fn add_first_char<'t>(&mut self, text: &'t str) -> &'t str {
        let mut chars = text.chars();
        let first: String = chars.next().into_iter().collect();
        self.piece += &first;
        if self.pattern.is_empty() {
            self.source.start += &first
        } else {
            self.pattern += &escape(&first)
        }
        chars.as_str()
    }

    fn add_pattern(&mut self, pattern: &str) {
        self.source.pieces.push(std::mem::take(&mut self.piece));
        self.pattern += pattern;
    }

    fn add_placeholder(&mut self, name: &str, pattern: &str, unless: Option<Regex>) {
        self.source.placeholders.push(Placeholder { name: name.to_owned(), unless });
        self.add_pattern(pattern);
    }

    /// Adds the `:name(pattern)*` that a text starts with. Returns whether that is a wildcard, and the rest.
    fn add_group<'t>(&mut self, separator: &str, text: &'t str) -> Option<(bool, &'t str)> {
        let (name, rest) = name_at(text).unwrap_or(("", text));
        let (pattern, rest) = if rest.starts_with('(') { parenthesised(rest)? } else { (ONE_SEGMENT, rest) };
        let (modifier, rest) = rest.split_at_checked(usize::from(rest.starts_with(['?', '*', '+'])))?;
        let (mut pattern, mut exceptions) = (pattern, Vec::new());
        while pattern.starts_with("(?!") {
            let (lookahead, after) = parenthesised(pattern)?;
            exceptions.push(lookahead.strip_prefix("?!")?);
            pattern = after;
        }
        let unless =
            if exceptions.is_empty() { None } else { Some(compile(&format!("^(?:{})", exceptions.join("|")))?) };
        let is_repeated = matches!(modifier, "*" | "+");
        let escaped = escape(separator);
        let repeats = if is_repeated { format!("(?:{escaped}(?:{pattern}))*") } else { String::new() };
        let group = format!("((?:{pattern}){repeats})");
        if matches!(modifier, "*" | "?") {
            self.add_placeholder(name, &format!("(?:{escaped}{group})?"), unless);
        } else {
            self.add_first_char(separator);
            self.add_placeholder(name, &group, unless);
        }
        Some((is_repeated || matches!(pattern, ".*" | ".+"), rest))
    }

    fn finish(mut self) -> Option<SourcePattern> {
        if !self.pattern.is_empty() {
            let regex = compile(&format!("^{}{}$", escape(&self.source.start), self.pattern))?;
            if regex.captures_len() != self.source.placeholders.len() + 1 {
                return None;
            }
            self.source.regex = Some(regex);
            self.source.pieces.push(self.piece);
        }
        Some(self.source)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_syntax_fills_its_target() {
        let [splats, groups] = [SourcePattern::with_splats, SourcePattern::with_groups];
        for (parse, source, target, path, expected) in [
            (splats, "/blog/*", "/news/:splat", "/blog/a/b", Some("/news/a/b")),
            (splats, "/docs/*/intro", "/:splat", "/docs/v1/a/intro", Some("/v1/a")),
            (splats, "/p/:id/:idea", "/:idea-:id", "/p/1/two", Some("/two-1")),
            (splats, "/post-:id.html", "https://a.example:8443/:id", "/post-7.html", Some("https://a.example:8443/7")),
            (splats, "/p/:id", "/", "/p/1/two", None),
            (groups, "/old/:rest*", "/new/:rest*", "/old", Some("/new/")),
            (groups, "/old/:rest*", "/new/:rest*", "/older", None),
            (groups, "/old/:rest+", "/new/:rest", "/old/a/b", Some("/new/a/b")),
            (groups, "/(.*)\\.php", "/$1", "/a/b.php", Some("/a/b")),
            (groups, "/p/:id(\\d{1,3}){/}?", "/:id", "/p/12/", Some("/12")),
            (groups, "/p/:id(\\d{1,3})", "/:id", "/p/x", None),
            (groups, "/((?!api/|img/).*)", "/", "/shop/api/", Some("/")),
            (groups, "/((?!api/|img/).*)", "/", "/api/a", None),
        ] {
            assert_eq!(parse(source).unwrap().fill(target, path).as_deref(), expected, "{source} {path}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]
        #[test]
        fn every_match_is_below_the_folder_and_holds_the_pieces(source in "/[a/:*(){}?!.\\\\é]{0,8}", path in "(/[aé.]{1,2}){1,3}") {
            for source in [SourcePattern::with_splats(&source), SourcePattern::with_groups(&source)].into_iter().flatten() {
                let is_below = format!("{path}/").starts_with(&format!("{}/", source.folder()));
                let holds_the_pieces = source.pieces().iter().all(|piece| path.contains(piece));
                prop_assert!(source.fill("/:a$1", &path).is_none() || (is_below && holds_the_pieces));
            }
        }
    }
}
