//! The lines that every report opens with.

use crate::audit::Audit;
use crate::link::{Direction, Form, Scope, Site, host};
use crate::report::model::{Compared, Report};
use crate::report::section::{Fact, Opening, Value};
use crate::say;
use crate::words::{Sentence, counted, quote};

pub fn of_report(report: &Report) -> Opening {
    let audit = &report.audit;
    let mut opening = of_counts(audit);
    opening.details.extend(directions(audit));
    opening.details.extend(forms(audit));
    let file = |name: &str| say!("{} ({})", quote(name), audit.shape.format.replace('_', " "));
    opening.details.extend(report.origin.file_name().map(|name| Fact::text("File", file(name))));
    opening
}

pub fn of_comparison(compared: &Compared) -> Opening {
    let [before, mut after] = [&compared.before, &compared.after].map(|side| of_counts(&side.audit));
    let now = [&mut after.site].into_iter().chain(&mut after.totals).chain(&mut after.details);
    for (fact, earlier) in now.zip(before.facts()) {
        fact.was = Some(earlier.value.clone()).filter(|was| *was != fact.value);
    }
    after.details.extend([
        Fact::count("Links added", compared.changes.added.total),
        Fact::count("Links removed", compared.changes.removed.total),
        Fact::text("Earlier file", say!("{}, which came first", quote(compared.before.origin.name()))),
        Fact::text("Later file", quote(compared.after.origin.name())),
    ]);
    after
}

fn of_counts(audit: &Audit) -> Opening {
    let (site, counts) = (&audit.site, audit.totals.counts);
    let (internal, external) = counts.ratios();
    Opening {
        counts,
        has_split: audit.backlinks.is_none(),
        site: Fact::text("Domain name", Sentence::plain(site.host().replace('`', "%60"))),
        totals: [
            Fact::count("Total links", counts.total()),
            Fact::count("Internal links", counts.internal),
            Fact::count("External links", counts.external),
        ],
        details: vec![
            Fact { label: "Internal ratio", value: Value::Ratio(internal), was: None },
            Fact { label: "External ratio", value: Value::Ratio(external), was: None },
            Fact::text("Scope", scope(site)),
        ],
    }
}

fn scope(site: &Site) -> Sentence {
    match (site.scope(), host::registrable_domain(site.host())) {
        (Scope::Domain, Some(domain)) => say!("domain (every host of {})", quote(domain)),
        (Scope::Www, _) => say!("www (this host and its www twin)"),
        (scope, _) => say!("{} (only this exact host)", scope.as_str()),
    }
}

fn directions(audit: &Audit) -> Vec<Fact> {
    let [_, outbound, incoming, unrelated] = Direction::ALL.map(|direction| audit.totals.direction(direction));
    let mut facts = Vec::new();
    if incoming > 0 {
        facts.push(Fact::text(
            "Incoming links",
            say!("{}, from {}", incoming, counted(audit.referring_hosts, "referring host")),
        ));
    }
    if incoming + unrelated > 0 {
        facts.push(Fact::text(
            "External by direction",
            say!("{} outbound, {} incoming, {} unrelated", outbound, incoming, unrelated),
        ));
    }
    facts
}

fn forms(audit: &Audit) -> Option<Fact> {
    let internal = Form::ALL.map(|form| (form, audit.totals.form(form).internal));
    let known = internal.iter().filter(|(form, links)| *form != Form::Unknown && *links > 0);
    let forms: Vec<Sentence> =
        known.map(|(form, links)| say!("{} {}", links, form.as_str().replace('_', "-"))).collect();
    (!forms.is_empty()).then(|| Fact::text("Internal links are written", Sentence::join(forms, ", ")))
}
