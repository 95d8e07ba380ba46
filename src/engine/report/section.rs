//! The parts of a summary. They hold facts and lists, and each medium lays them out in its own way.
//!
//! In a ranking or a listing, all text comes from the sender.

use crate::audit::Severity;
use crate::link::{Counts, Ratio};
use crate::say;
use crate::words::{Sentence, grouped, printable};

#[derive(Debug, Clone)]
pub struct Section {
    /// The title is empty for the opening, and for a notice.
    pub title: String,
    /// A chat may hide the section until it is tapped. Nothing that puts the count in doubt is folded.
    pub is_folded: bool,
    pub area: Area,
    /// The number of the first problem, which is more than 1 if the section continues an earlier list.
    pub numbered_from: usize,
    pub body: Body,
}

/// The HTML report puts each section into one of these areas. The other media show all sections in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Area {
    Opening,
    Headline,
    /// Figures that matter more than the totals, such as those of backlinks.
    Lead,
    /// The answer to `links to:` or `links from:`.
    Answer,
    Alerts,
    Doubts,
    Changes,
    Problems,
    /// Figures on the site's structure.
    Figures,
    Notes,
    /// The report leaves this section out, because it has the whole table of which the section is the start.
    Tables,
}

#[derive(Debug, Clone)]
pub enum Body {
    Opening(Box<Opening>),
    Facts(Vec<Fact>),
    Paragraphs(Vec<Sentence>),
    Bullets(Vec<Sentence>),
    Problems(Vec<ProblemCard>),
    /// Pairs of a figure and the name of what it counts.
    Ranking(Vec<(String, String)>),
    Listing(Vec<String>),
    /// A link to the service itself.
    Link {
        label: &'static str,
        url: String,
    },
}

#[derive(Debug, Clone)]
pub struct Opening {
    pub counts: Counts,
    /// This is false for backlinks, which are all external, so that no chart shows their share of internal links.
    pub has_split: bool,
    /// Programs read the totals of the `text` format and of a typed list, so those have no commas.
    pub has_plain_digits: bool,
    pub site: Fact,
    /// The numbers of all links, internal links and external links.
    pub totals: [Fact; 3],
    pub details: Vec<Fact>,
}

#[derive(Debug, Clone)]
pub struct Fact {
    pub label: &'static str,
    pub value: Value,
    /// The earlier value, if it has changed.
    pub was: Option<Value>,
    /// The value's share of the total, such as "84%".
    pub share: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    Count(u64),
    Ratio(Ratio),
    Text(Sentence),
}

/// One problem in a numbered list: its name, where it is, and how to fix it.
#[derive(Debug, Clone)]
pub struct ProblemCard {
    pub severity: Severity,
    /// The words before the subject, such as "Broken link to".
    pub title: String,
    /// The subject is most often a shortened URL. It may be empty.
    pub subject: Sentence,
    pub detail: Sentence,
}

impl ProblemCard {
    pub fn name(&self) -> Sentence {
        say!("{}{}", self.title, (!self.subject.is_empty()).then(|| say!(" {}", self.subject)))
    }
}

impl Fact {
    pub fn new(label: &'static str, value: Value) -> Self {
        Self { label, value, was: None, share: None }
    }

    pub fn count(label: &'static str, count: u64) -> Self {
        Self::new(label, Value::Count(count))
    }

    pub fn text(label: &'static str, text: Sentence) -> Self {
        Self::new(label, Value::Text(text))
    }

    /// Returns what follows the value in brackets: "was 225", or "84%".
    pub fn remark(&self) -> Option<Sentence> {
        let was = self.was.as_ref().map(|was| say!("was {}", was.in_words()));
        was.or_else(|| self.share.as_ref().map(Sentence::plain))
    }

    fn line(&self, has_plain_digits: bool) -> Sentence {
        let digits = |value: &Value| match value {
            Value::Count(count) if has_plain_digits => Value::Text(Sentence::plain(count)),
            other => other.clone(),
        };
        let fact = Self { value: digits(&self.value), was: self.was.as_ref().map(digits), ..self.clone() };
        say!("{}: {}{}", fact.label, fact.value.in_words(), fact.remark().map(|remark| say!(" ({})", remark)))
    }
}

impl Value {
    pub fn in_words(&self) -> Sentence {
        match self {
            Self::Count(count) => Sentence::plain(grouped(*count)),
            Self::Ratio(ratio) => Sentence::plain(ratio),
            Self::Text(text) => text.clone(),
        }
    }
}

impl Opening {
    pub fn facts(&self) -> impl Iterator<Item = &Fact> {
        [&self.site].into_iter().chain(&self.totals).chain(&self.details)
    }
}

impl From<Opening> for Section {
    fn from(opening: Opening) -> Self {
        Self::new("", Body::Opening(opening.into()))
    }
}

impl Section {
    pub fn new(title: impl Into<String>, body: Body) -> Self {
        Self { title: title.into(), is_folded: false, area: Area::Notes, numbered_from: 1, body }
    }

    pub fn paragraphs(title: impl Into<String>, paragraphs: impl IntoIterator<Item = Sentence>) -> Self {
        Self::new(title, Body::Paragraphs(paragraphs.into_iter().collect()))
    }

    pub fn bullets(title: impl Into<String>, bullets: impl IntoIterator<Item = Sentence>) -> Self {
        Self::new(title, Body::Bullets(bullets.into_iter().collect()))
    }

    pub fn listing(title: impl Into<String>, lines: impl IntoIterator<Item = String>) -> Self {
        Self::new(title, Body::Listing(lines.into_iter().map(|line| printable(&line)).collect()))
    }

    #[must_use]
    pub fn folded(self) -> Self {
        Self { is_folded: true, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.lines().is_empty()
    }

    /// Returns whether every line is a sender's own text.
    pub fn is_verbatim(&self) -> bool {
        matches!(self.body, Body::Ranking(_) | Body::Listing(_))
    }

    /// Returns the body with no layout, as one sentence for each item.
    pub fn lines(&self) -> Vec<Sentence> {
        match &self.body {
            Body::Opening(opening) => opening.facts().map(|fact| fact.line(opening.has_plain_digits)).collect(),
            Body::Facts(facts) => facts.iter().map(|fact| fact.line(false)).collect(),
            Body::Paragraphs(lines) => lines.clone(),
            Body::Listing(lines) => lines.iter().map(Sentence::plain).collect(),
            Body::Link { label, url } => vec![say!("{}: {}", label, url)],
            Body::Bullets(bullets) => bullets.iter().map(|bullet| say!("• {}", bullet)).collect(),
            Body::Problems(cards) => {
                let numbered = (self.numbered_from..).zip(cards);
                numbered.map(|(number, card)| say!("{}. {}\n   {}", number, card.name(), card.detail)).collect()
            }
            Body::Ranking(rows) => {
                let width = rows.iter().map(|(figure, _)| figure.chars().count()).max().unwrap_or_default();
                rows.iter().map(|(figure, name)| Sentence::plain(format!("{figure:>width$}  {name}"))).collect()
            }
        }
    }
}
