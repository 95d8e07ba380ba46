//! What stays the same while one document is counted for one site.

use foldhash::HashSet;

use crate::budget::Budget;
use crate::link::{Site, host};
use crate::read::{Document, Options};

pub struct Pass<'a> {
    pub document: &'a Document,
    pub site: Site,
    pub options: Options,
    /// This holds each `old:` host and its www twin.
    pub old_hosts: HashSet<String>,
    /// The rows are old URLs and their targets, which are judged as chains and not as links.
    pub is_redirect_check: bool,
    /// The links of the request's other documents, which count towards its limit.
    pub links_before: u64,
    /// The audit's facts will be taken, so the pass must gather what only those need.
    pub is_for_facts: bool,
    pub budget: &'a Budget,
}

impl<'a> Pass<'a> {
    pub fn new(document: &'a Document, site: Site, options: Options, links_before: u64, budget: &'a Budget) -> Self {
        let site = site.with_scope(options.scope.unwrap_or_default());
        let old_hosts =
            options.old.iter().flat_map(|old| host::www_twin(old).into_iter().chain([old.clone()])).collect();
        Self { document, site, options, old_hosts, is_redirect_check: false, links_before, is_for_facts: false, budget }
    }
}
