//! What the first value of a JSON file shows of its make.

use struson::reader::ValueType;

use super::parser::Parser;
use crate::words::Outcome;

/// Keys beyond this many are not looked at.
const MOST_KEYS: usize = 200;

/// What the first value of a JSON file shows about the tool that wrote it.
#[derive(Debug, Default)]
pub struct Outline {
    pub is_object: bool,
    pub keys: Vec<String>,
    /// The keys whose arrays hold objects or strings.
    pub arrays: Vec<String>,
    /// A page with `metadata.sourceURL` stands at the top, in a top-level array, or under `data`.
    pub has_firecrawl_page: bool,
    /// Further values follow, as in JSON Lines.
    pub has_more: bool,
}

impl Outline {
    pub fn read(parser: &mut Parser<'_>) -> Outcome<Self> {
        let mut outline = Self { is_object: parser.peek()? == ValueType::Object, ..Self::default() };
        if outline.is_object {
            parser.members(|parser, key| outline.take_member(parser, key))?;
            outline.has_more = parser.has_next()?;
        } else {
            parser.items(|parser| {
                outline.has_firecrawl_page = is_firecrawl_page(parser)?;
                parser.stop();
                Ok(())
            })?;
        }
        Ok(outline)
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.iter().any(|known| known == key)
    }

    fn take_member(&mut self, parser: &mut Parser<'_>, key: &str) -> Outcome<()> {
        if self.keys.len() == MOST_KEYS {
            return parser.skip();
        }
        self.keys.push(key.to_owned());
        match (key, parser.peek()?) {
            ("metadata", _) => self.has_firecrawl_page |= names_source_url(parser)?,
            ("data", ValueType::Object) => self.has_firecrawl_page |= is_firecrawl_page(parser)?,
            _ => {
                let mut is_filled = false;
                parser.items(|parser| {
                    is_filled |= matches!(parser.peek()?, ValueType::Object | ValueType::String);
                    self.has_firecrawl_page |= is_firecrawl_page(parser)? && key == "data";
                    Ok(())
                })?;
                self.arrays.extend(is_filled.then(|| key.to_owned()));
            }
        }
        Ok(())
    }
}

fn is_firecrawl_page(parser: &mut Parser<'_>) -> Outcome<bool> {
    let mut is_page = false;
    parser.members(|parser, key| match key {
        "metadata" => names_source_url(parser).map(|names| is_page = names),
        _ => parser.skip(),
    })?;
    Ok(is_page)
}

fn names_source_url(parser: &mut Parser<'_>) -> Outcome<bool> {
    let mut names = false;
    parser.members(|parser, key| {
        names |= key == "sourceURL";
        parser.skip()
    })?;
    Ok(names)
}
