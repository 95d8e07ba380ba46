//! Files of rules that accept issues.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use linktally_engine::budget::Budget;
use linktally_engine::report::Answer;
use linktally_engine::scratch::Blob;
use linktally_engine::words::Outcome;

pub fn read_rules(path: &Path, budget: &Budget) -> Outcome<String> {
    let named = |error: io::Error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display()));
    let blob = Blob::spool(File::open(path).map_err(named)?, budget)?;
    Ok(io::read_to_string(blob.text(budget)?).map_err(named)?)
}

/// Sorted, so that the file changes little from one build to the next.
pub fn write_rules(answer: &Answer, out: &mut impl Write) -> io::Result<()> {
    let mut rules = BTreeSet::new();
    for report in answer.current() {
        rules.extend(report.audit.rules_for_all()?.iter().map(ToString::to_string));
    }
    writeln!(out, "# Known issues, for linktally's --accept-file: FINDING [PATTERN] [until DATE]")?;
    rules.iter().try_for_each(|rule| writeln!(out, "{rule}"))
}
