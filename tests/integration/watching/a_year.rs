//! A year of weekly crawls for three clients. The test plants each change and failure, and holds every mail to them.

use std::collections::BTreeSet;

use mail_parser::Message;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::support::eventually;
use crate::support::mail_rig::{BOT, MailRig, body, mail};
use crate::support::service::Service;
use crate::watching::{CRAWLER, OPS, go_to_day, take_all};

const WEEKS: usize = 52;
const CLIENTS: [&str; 3] = ["acme", "beta", "gamma"];
const SHOP_ITEMS: usize = 10;
const FIRST_POSTS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Week {
    First,
    /// The site gains a post, which cites a source and has the same broken footer link as every page.
    Quiet,
    BreakLink,
    FixLink,
    Fault(Fault),
    /// The last fault is still on the site.
    FaultStays,
    FaultEnds(Fault),
    StopsHalfway,
    FailureNotice,
    DownloadLink,
    NoMail,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fault {
    ShopCanonicalised,
    ShopBlocked,
    ShopNoindex,
    AllNofollow,
    CasinoOnThreePages,
    CasinoInTemplate,
}

impl Fault {
    /// Returns the text that the alert must have.
    fn sign(self) -> &'static str {
        match self {
            Self::ShopCanonicalised => "canonical",
            Self::ShopBlocked => "robots.txt",
            Self::ShopNoindex => "noindex",
            Self::AllNofollow => "nofollow",
            Self::CasinoOnThreePages | Self::CasinoInTemplate => "casino.example.org",
        }
    }

    fn is_about_a_host(self) -> bool {
        matches!(self, Self::CasinoOnThreePages | Self::CasinoInTemplate)
    }
}

/// Every kind of week comes once for each client, in a seeded order and with quiet weeks between.
fn plan(random: &mut TestRng) -> Vec<Week> {
    let for_a_week = [Fault::ShopCanonicalised, Fault::ShopBlocked, Fault::ShopNoindex, Fault::AllNofollow];
    let for_three_weeks = [Fault::CasinoOnThreePages, Fault::CasinoInTemplate];
    let mut spells = vec![
        vec![Week::StopsHalfway, Week::Quiet],
        vec![Week::FailureNotice],
        vec![Week::DownloadLink],
        vec![Week::NoMail; 3],
        vec![Week::BreakLink, Week::Quiet, Week::FixLink],
        vec![Week::BreakLink, Week::BreakLink, Week::FixLink],
        vec![Week::BreakLink, Week::StopsHalfway, Week::FixLink],
    ];
    spells.extend(for_a_week.map(|fault| vec![Week::Fault(fault), Week::FaultEnds(fault)]));
    spells.extend(
        for_three_weeks
            .map(|fault| vec![Week::Fault(fault), Week::FaultStays, Week::FaultStays, Week::FaultEnds(fault)]),
    );
    spells.extend(vec![vec![Week::Quiet]; WEEKS - 1 - spells.concat().len()]);
    spells.sort_by_cached_key(|_| random.next_u32());
    [vec![Week::First], spells.concat()].concat()
}

struct Site {
    name: &'static str,
    plan: Vec<Week>,
    posts: usize,
    /// Each of these posts has a broken link of its own.
    broken: BTreeSet<usize>,
    fault: Option<Fault>,
    last_good_week: usize,
}

impl Site {
    fn change(&mut self, week: Week) {
        match week {
            Week::Quiet | Week::FaultStays => self.posts += 1,
            Week::BreakLink => self.broken.extend((0..).find(|post| !self.broken.contains(post))),
            Week::FixLink => drop(self.broken.pop_first()),
            Week::Fault(fault) => self.fault = Some(fault),
            Week::FaultEnds(_) => self.fault = None,
            Week::First | Week::StopsHalfway | Week::FailureNotice | Week::DownloadLink | Week::NoMail => {}
        }
    }

    fn pages(&self) -> Vec<String> {
        let items = (0..SHOP_ITEMS).map(|item| format!("/shop/item-{item}/"));
        let posts = (0..self.posts).map(|post| format!("/blog/post-{post}/"));
        ["/", "/shop/", "/blog/"].map(str::to_owned).into_iter().chain(items).chain(posts).collect()
    }

    fn links_on(&self, page: &str) -> Vec<String> {
        let template = ["/", "/shop/", "/blog/", "https://social.example.net/", "https://partner.example.net/gone"];
        let mut links = template.map(str::to_owned).to_vec();
        links.extend(self.pages().into_iter().filter(|other| page != "/" && other != page && other.starts_with(page)));
        let Some(post) = page.strip_prefix("/blog/post-").map(|post| post.trim_end_matches('/').parse().unwrap())
        else {
            return links;
        };
        links.push(format!("https://source-{post}.example.com/study"));
        links.extend(self.broken.contains(&post).then(|| format!("/typo-{post}/gone")));
        if self.fault == Some(Fault::CasinoInTemplate) || (self.fault == Some(Fault::CasinoOnThreePages) && post < 3) {
            links.push("https://casino.example.org/".to_owned());
        }
        links
    }

    fn url(&self, link: &str) -> String {
        if link.starts_with('/') { format!("https://{}.example{link}", self.name) } else { link.to_owned() }
    }

    fn export_of_links(&self, pages_crawled: usize) -> String {
        let is_in_shop = |fault: Fault, page: &str| self.fault == Some(fault) && page.starts_with("/shop/");
        let mut export = "Type,Source,Destination,Anchor,Status Code,Status,Follow\n".to_owned();
        for page in self.pages().iter().take(pages_crawled).filter(|page| !is_in_shop(Fault::ShopBlocked, page)) {
            for link in self.links_on(page) {
                let status = match link.ends_with("/gone") {
                    true => "404,Not Found",
                    false if is_in_shop(Fault::ShopBlocked, &link) => "0,Blocked by robots.txt",
                    false => "200,OK",
                };
                let follow = self.fault != Some(Fault::AllNofollow);
                export += &format!("Hyperlink,{},{},A title,{status},{follow}\n", self.url(page), self.url(&link));
            }
            let canonical = if is_in_shop(Fault::ShopCanonicalised, page) { "/" } else { page };
            export += &format!("HTML Canonical,{},{},,200,OK,true\n", self.url(page), self.url(canonical));
        }
        export
    }

    /// Only a table of URLs shows `noindex`.
    fn export_of_urls(&self) -> String {
        let row = |page: &String| {
            let is_hidden = self.fault == Some(Fault::ShopNoindex) && page.starts_with("/shop/");
            format!(
                "{},text/html,200,{}\n",
                self.url(page),
                if is_hidden { "Non-Indexable,noindex" } else { "Indexable," }
            )
        };
        let rows: String = self.pages().iter().map(row).collect();
        format!("Address,Content Type,Status Code,Indexability,Indexability Status\n{rows}")
    }

    fn send(&self, week: Week, rig: &MailRig) {
        let crawl =
            |pages: usize| mail(CRAWLER, "Done.").attachment("text/csv", "links.csv", self.export_of_links(pages));
        let failure = |text: &'static str| {
            let mut failure = mail(CRAWLER, text);
            failure.headers.retain(|(name, _)| name != "Subject");
            failure.subject(format!("Crawl of {}.example", self.name))
        };
        rig.send(match week {
            Week::NoMail => return,
            Week::FailureNotice => failure("The crawl failed."),
            Week::DownloadLink => failure("Download the export: https://crawler.test/exports/1"),
            Week::StopsHalfway => crawl(self.pages().len() / 2),
            _ => crawl(usize::MAX).attachment("text/csv", "urls.csv", self.export_of_urls()),
        });
    }
}

fn words(mail: &Message<'_>) -> String {
    format!("{}\n{}", mail.subject().unwrap(), body(mail))
}

/// Each mail must hold one of the signs, and each sign must be in one mail.
#[track_caller]
fn assert_mails(mut mails: Vec<String>, signs: &[&str], context: &str) {
    for sign in signs {
        let found = mails.iter().position(|mail| mail.contains(sign));
        mails.remove(found.unwrap_or_else(|| panic!("{context}: no mail says {sign:?}: {mails:#?}")));
    }
    assert!(mails.is_empty(), "{context}: nothing was planted for {mails:#?}");
}

#[test]
fn clients_hear_only_of_real_changes_and_the_agency_of_every_failure() {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[28; 32]);
    let rig = MailRig::start();
    let mut service = rig.configure(Service::new()).with("email.notify", OPS).with("log.level", "debug");
    let mut sites = CLIENTS.map(|name| {
        let route = [
            ("from", CRAWLER.to_owned()),
            ("site", format!("{name}.example")),
            ("to", format!("{name}@rig.test")),
            ("only_changes", "true".to_owned()),
        ];
        route.into_iter().for_each(|(key, value)| service.set(&format!("email.routes.{name}.{key}"), value));
        service.set(&format!("email.routes.{name}.expect_days"), 7);
        Site {
            name,
            plan: plan(&mut random),
            posts: FIRST_POSTS,
            broken: BTreeSet::new(),
            fault: None,
            last_good_week: 0,
        }
    });
    let mut mails_read = 0;
    for number in 0..WEEKS {
        // Each week starts with a restart, which must neither lose nor repeat a notice.
        service.kill();
        go_to_day(&mut service, 7 * number as u32);
        let (overviews, overdue): (Vec<String>, Vec<String>) =
            take_all(&rig, OPS).iter().map(words).partition(|mail| mail.starts_with("Weekly overview"));
        assert_eq!(overviews.len(), usize::from(number > 0), "week {number}: {overviews:#?}");
        let late = sites.iter().filter(|site| number >= site.last_good_week + 2);
        let late: Vec<String> = late.map(|site| format!("{}.example: the crawl is overdue", site.name)).collect();
        assert_mails(overdue, &late.iter().map(String::as_str).collect::<Vec<_>>(), &format!("week {number}"));
        if sites.iter().any(|site| site.fault.is_some_and(Fault::is_about_a_host)) {
            assert!(overviews[0].contains("outside link"), "week {number}: {overviews:#?}");
        }

        for site in &mut sites {
            site.change(site.plan[number]);
            site.send(site.plan[number], &rig);
            mails_read += usize::from(site.plan[number] != Week::NoMail);
        }
        eventually("the week's mail to be read", || {
            let is_read = |path: &&std::path::PathBuf| path.to_str().unwrap().ends_with('S');
            (rig.files(BOT).iter().filter(is_read).count() == mails_read).then_some(())
        });
        service.wait_until_idle();

        let mut to_agency: Vec<String> = take_all(&rig, OPS).iter().map(words).collect();
        for site in &mut sites {
            let week = site.plan[number];
            let to_client: Vec<String> = take_all(&rig, &format!("{}@rig.test", site.name)).iter().map(words).collect();
            let (client_hears, agency_hears) = match week {
                Week::First => (Some("partner.example.net"), None),
                Week::Quiet | Week::FaultStays | Week::NoMail => (None, None),
                Week::BreakLink | Week::FixLink => (Some("/typo-"), None),
                Week::Fault(fault) => (Some(fault.sign()), Some(fault.sign())),
                Week::FaultEnds(fault) if fault.is_about_a_host() => (Some(fault.sign()), None),
                // The end of any other fault is told only if it fixes a problem that the fault had caused.
                Week::FaultEnds(_) => ((!to_client.is_empty()).then_some("ixed"), None),
                Week::StopsHalfway => (None, Some("unfinished")),
                Week::FailureNotice | Week::DownloadLink => (None, Some("no attachment")),
            };
            let context = format!("week {number}, {}, {week:?}", site.name);
            assert_mails(to_client, client_hears.as_slice(), &context);
            let about_site = to_agency.extract_if(.., |mail| mail.contains(&format!("{}.example", site.name)));
            assert_mails(about_site.collect(), agency_hears.as_slice(), &context);
            if !matches!(week, Week::StopsHalfway | Week::FailureNotice | Week::DownloadLink | Week::NoMail) {
                site.last_good_week = number;
            }
        }
        assert_mails(to_agency, &[], &format!("week {number}"));
    }
}
