//! Expands `*` and `?` in the names of input files, since the shells of Windows leave that to the program.
//!
//! Only file arguments are expanded. The values of flags, such as `--accept "/blog/*"`, are patterns of their own.

use std::path::{Path, PathBuf};

use glob::MatchOptions;

/// Expands `*` and `?` in the names of input files, since the shells of Windows leave that to the program. A name that
/// matches nothing is kept, so that the error names it.
///
/// Only file arguments are expanded. The value of a flag, such as `--accept "/blog/*"`, is a pattern of another kind.
pub fn expand(paths: Vec<PathBuf>) -> Vec<PathBuf> {
    paths.into_iter().flat_map(|path| matches_of(&path).unwrap_or_else(|| vec![path])).collect()
}

fn matches_of(path: &Path) -> Option<Vec<PathBuf>> {
    let pattern = path.to_str().filter(|pattern| pattern.contains(['*', '?']) && !path.exists())?;
    // A bracket is an ordinary character in a name such as `crawl [1].csv`.
    let pattern = pattern.replace('[', "[[]");
    let options =
        MatchOptions { case_sensitive: cfg!(unix), require_literal_separator: true, require_literal_leading_dot: true };
    let matches: Vec<PathBuf> = glob::glob_with(&pattern, options).ok()?.collect::<Result<_, _>>().ok()?;
    (!matches.is_empty()).then_some(matches)
}
