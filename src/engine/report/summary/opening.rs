//! The lines that every report opens with.

use super::headline::site_name;
use crate::audit::Audit;
use crate::link::{Counts, Direction, Form, Scope, Site, host};
use crate::report::model::{Compared, Report};
use crate::report::section::{Fact, Opening, Value};
use crate::say;
use crate::words::{Sentence, counted, grouped, quote};

const FILE: &str = "File";
const BY_DIRECTION: &str = "External by direction";

pub fn of_report(report: &Report) -> Opening {
    let audit = &report.audit;
    let mut opening = of_counts(audit);
    if let Some(since) = &report.since {
        let before = since.earlier.counts;
        for (fact, was) in opening.totals.iter_mut().zip([before.total(), before.internal, before.external]) {
            fact.was = Some(Value::Count(was)).filter(|was| *was != fact.value);
        }
    }
    opening.details.extend(directions(audit));
    opening.details.extend(forms(audit));
    let file = |name: &str| say!("{} ({})", quote(name), audit.shape.format.replace('_', " "));
    opening.details.extend(report.origin.file_name().map(|name| Fact::text(FILE, file(name))));
    drop_ratios_of_a_check(&mut opening, audit);
    opening
}

pub fn of_comparison(compared: &Compared) -> Opening {
    let [before, mut after] = [&compared.before, &compared.after].map(|side| of_counts(&side.audit));
    let now = [&mut after.site].into_iter().chain(&mut after.totals).chain(&mut after.details);
    for (fact, earlier) in now.zip(before.facts()) {
        fact.was = Some(earlier.value.clone()).filter(|was| *was != fact.value);
    }
    // A backlink export keeps the row of a lost link, so the number of rows that were removed would mislead.
    if compared.changes.progress.backlinks.is_none() && compared.after.audit.check.is_none() {
        after.details.push(Fact::count("Links added", compared.changes.added.total));
        after.details.push(Fact::count("Links removed", compared.changes.removed.total));
    }
    after.details.extend([
        Fact::text("Earlier file", quote(compared.before.origin.name())),
        Fact::text("Later file", quote(compared.after.origin.name())),
    ]);
    drop_ratios_of_a_check(&mut after, &compared.after.audit);
    after
}

/// Removes the ratios from a redirect check, whose rows are old URLs and their targets. The internal share of those
/// means nothing.
fn drop_ratios_of_a_check(opening: &mut Opening, audit: &Audit) {
    if audit.check.is_some() {
        opening.has_split = false;
        opening.details.retain(|fact| !matches!(fact.value, Value::Ratio(_)));
    }
}

/// Cuts an opening down to the site and the three totals, with shares in place of ratios, and returns the other facts.
///
/// The split by direction stays, since it explains the total. With `keeps_file`, so does the name of the file.
pub fn shorten(opening: &mut Opening, keeps_file: bool) -> Vec<Fact> {
    if opening.has_split {
        let [_, internal, external] = &mut opening.totals;
        let [internal_share, external_share] = shares(opening.counts);
        internal.share = internal.was.is_none().then_some(internal_share);
        external.share = external.was.is_none().then_some(external_share);
    }
    let mut details = std::mem::take(&mut opening.details);
    details.retain(|fact| !matches!(fact.value, Value::Ratio(_)));
    let stays = |fact: &mut Fact| fact.label == BY_DIRECTION || (keeps_file && fact.label == FILE);
    opening.details.extend(details.extract_if(.., stays));
    details
}

/// Returns the internal and external shares as whole percents that add up to 100. Neither is rounded to 0% or 100%.
pub fn shares(counts: Counts) -> [String; 2] {
    const WHOLE: u64 = 100;
    let internal = (WHOLE * counts.internal + counts.total() / 2) / counts.total().max(1);
    match internal {
        0 if counts.internal > 0 => ["under 1%", "over 99%"].map(str::to_owned),
        WHOLE if counts.external > 0 => ["over 99%", "under 1%"].map(str::to_owned),
        _ => [internal, WHOLE - internal].map(|percent| format!("{percent}%")),
    }
}

fn of_counts(audit: &Audit) -> Opening {
    let (site, counts) = (&audit.site, audit.totals.counts);
    let (internal, external) = counts.ratios();
    Opening {
        counts,
        has_plain_digits: true,
        has_split: audit.backlinks.is_none(),
        site: Fact::text("Domain name", site_name(audit)),
        totals: [
            Fact::count("Total links", counts.total()),
            Fact::count("Internal links", counts.internal),
            Fact::count("External links", counts.external),
        ],
        details: vec![
            Fact::new("Internal ratio", Value::Ratio(internal)),
            Fact::new("External ratio", Value::Ratio(external)),
            Fact::text("Scope", scope(site)),
        ],
    }
}

fn scope(site: &Site) -> Sentence {
    match (site.scope(), host::registrable_domain(site.host())) {
        (Scope::Domain, Some(domain)) => say!("domain (all subdomains of {})", quote(domain)),
        (Scope::Www, _) => say!("www (with and without www)"),
        (scope, _) => say!("{} (only {})", scope.as_str(), quote(site.host())),
    }
}

fn directions(audit: &Audit) -> Vec<Fact> {
    let [_, outbound, incoming, unrelated] = Direction::ALL.map(|direction| audit.totals.direction(direction));
    let mut facts = Vec::new();
    if incoming > 0 {
        let sites = counted(audit.referring_hosts, "site");
        facts.push(Fact::text("Incoming links", say!("{}, from {}", grouped(incoming), sites)));
    }
    if incoming + unrelated > 0 {
        let split =
            say!("{} outbound, {} incoming, {} unrelated", grouped(outbound), grouped(incoming), grouped(unrelated));
        facts.push(Fact::text(BY_DIRECTION, split));
    }
    facts
}

fn forms(audit: &Audit) -> Option<Fact> {
    let internal = Form::ALL.map(|form| (form, audit.totals.form(form).internal));
    let known = internal.iter().filter(|(form, links)| *form != Form::Unknown && *links > 0);
    let forms: Vec<Sentence> =
        known.map(|(form, links)| say!("{} {}", grouped(*links), form.as_str().replace('_', "-"))).collect();
    (!forms.is_empty()).then(|| Fact::text("Internal links are written", Sentence::join(forms, ", ")))
}
