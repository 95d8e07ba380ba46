//! Suggests what was meant by a name that is no setting. The example configuration supplies the names.

const EXAMPLE: &str = include_str!("../../config/linktally.toml");

/// Under these sections, the operator chooses the name of each subsection.
pub const NAMED_SECTIONS: [&str; 3] = ["email.routes", "web.keys", "teams"];

const MOST_TYPING_ERRORS: usize = 2;

/// A key or a heading of the example.
struct KnownName {
    /// For a key, this is the heading that it stands under. For a heading, it is the heading's own full name.
    section: String,
    word: &'static str,
    is_heading: bool,
}

/// Suggests what was meant by a name that is no setting. `unknown` is a full name, such as `telegram.tokn`.
pub fn advice_on(unknown: &str, is_heading: bool) -> String {
    let chosen_name = |parent| Some((parent, unknown.strip_prefix(parent)?.strip_prefix('.')?));
    if let Some((parent, name)) = NAMED_SECTIONS.into_iter().find_map(chosen_name).filter(|_| is_heading) {
        return format!("A name in a heading cannot have a dot. Write [{parent}.{}].", name.replace('.', "_"));
    }
    let word = unknown.rsplit('.').next().unwrap_or_default().to_lowercase();
    let mut names = names_in_example();
    names.retain(|name| name.is_heading || !is_heading);
    let distance = |name: &KnownName| strsim::osa_distance(name.word, word.strip_suffix("_file").unwrap_or(&word));
    let exact = |name: &&KnownName| name.word == word;
    let nearest = names.iter().find(exact).or(names.iter().min_by_key(|name| distance(name)));
    let most_errors = MOST_TYPING_ERRORS.min(word.len() / 2);
    let Some(nearest) = nearest.filter(|name| exact(name) || distance(name) <= most_errors) else {
        return "The example configuration lists them all.".to_owned();
    };
    if nearest.is_heading {
        return format!("Did you mean the heading [{}]?", nearest.section);
    }
    if !unknown.split('.').any(|written| written == nearest.word) {
        return format!("Did you mean {}?", nearest.word);
    }
    if nearest.section.is_empty() {
        return "It belongs at the top of the file, above the first heading.".to_owned();
    }
    let homes: Vec<String> = names.iter().filter(exact).map(|name| format!("[{}]", name.section)).collect();
    format!("It belongs under {}, and that heading must have no # before it.", homes.join(" or "))
}

fn names_in_example() -> Vec<KnownName> {
    let mut section = String::new();
    let mut names = Vec::new();
    for line in EXAMPLE.lines().filter(|line| !line.starts_with("# ")).map(|line| line.trim_start_matches('#')) {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            let named = NAMED_SECTIONS.into_iter().find(|parent| heading.starts_with(parent));
            section = named.map_or(heading.to_owned(), |parent| format!("{parent}.NAME"));
            let word = named.unwrap_or(heading).rsplit('.').next().unwrap_or_default();
            names.push(KnownName { section: section.clone(), word, is_heading: true });
        } else if let Some((word, _)) = line.split_once(" = ") {
            names.push(KnownName { section: section.clone(), word, is_heading: false });
        }
    }
    names
}
