//! Finds the one replacement that turns a redirected URL into its target.

/// Returns the replacement in words, such as `/brand/ → /marque/`. They are the same for all URLs that it fixes.
pub fn between(from: &str, to: &str) -> String {
    if to.strip_suffix('/') == Some(from) {
        return "add a closing slash".to_owned();
    }
    if from.strip_suffix('/') == Some(to) {
        return "drop the closing slash".to_owned();
    }
    of_ending(from, to).unwrap_or_else(|| of_segments(from, to))
}

/// Returns a change of only the ending, such as `.html → /`.
fn of_ending(from: &str, to: &str) -> Option<String> {
    let (stem, ending) = from.rsplit_once('.').filter(|(_, ending)| !ending.contains('/'))?;
    match to.strip_prefix(stem)? {
        "" => Some(format!("drop .{ending}")),
        new if new == "/" || (new.starts_with('.') && !new.contains('/')) => Some(format!(".{ending} → {new}")),
        _ => None,
    }
}

fn of_segments(from: &str, to: &str) -> String {
    const SEGMENTS_OF_ORIGIN: usize = 3;
    let [from, to]: [Vec<&str>; 2] = [from, to].map(|url| url.split('/').collect());
    let is_same = |(a, b): &(&&str, &&str)| a == b;
    let mut head = from.iter().zip(&to).take_while(is_same).count();
    let tail = from[head..].iter().rev().zip(to[head..].iter().rev()).take_while(is_same).count();
    // If segments are only inserted, the folder before them is named too, as in `/docs/ → /docs/v2/`.
    if head + tail == from.len() && head > SEGMENTS_OF_ORIGIN {
        head -= 1;
    }
    let shown = |segments: &[&str]| {
        let changed: String = segments[head..segments.len() - tail].iter().flat_map(|segment| ["/", segment]).collect();
        if tail > 0 { changed + "/" } else { changed }
    };
    format!("{} → {}", shown(&from), shown(&to))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_what_differs_is_named() {
        for (from, to, words) in [
            ("/fr/brand/ash/", "/fr/marque/ash/", "/brand/ → /marque/"),
            ("/blog/page/1/", "/blog/", "/page/1/ → /"),
            ("/a", "/a/", "add a closing slash"),
            ("/a.html", "/a/", ".html → /"),
            ("/a.php", "/a", "drop .php"),
            ("/docs/a", "/docs/v2/a", "/docs/ → /docs/v2/"),
            ("/a", "/en/a", "/ → /en/"),
            ("/help", "/support/", "/help → /support/"),
        ] {
            assert_eq!(super::between(&format!("https://a.example{from}"), &format!("https://a.example{to}")), words);
        }
    }
}
