//! Follows redirects and canonicals to their ends, however long a chain is.

use std::sync::Arc;

use foldhash::HashMap;

use super::ids::Key;

/// Where a redirect or a canonical points.
#[derive(Debug, Clone)]
pub struct Pointer {
    pub url: Arc<str>,
    pub key: Key,
    pub is_on_site: bool,
    /// The status of the URL that it points at, if its row gives that.
    pub status: Option<u16>,
}

#[derive(Debug, Clone)]
pub enum End {
    /// The last pointer of the chain.
    At(Pointer),
    Loop,
}

/// The end of the chain from each start that has a step. Each step is taken once.
pub fn ends_of<'a>(starts: impl Iterator<Item = Key>, step: impl Fn(Key) -> Option<&'a Pointer>) -> HashMap<Key, End> {
    let mut ends: HashMap<Key, End> = HashMap::default();
    let mut path = Vec::new();
    for start in starts {
        let (mut at, mut end) = (start, End::Loop);
        while let Some(pointer) = step(at) {
            if let Some(known) = ends.get(&at) {
                end = known.clone();
                break;
            }
            // Meeting this again before the chain has ended closes a loop.
            ends.insert(at, End::Loop);
            path.push(at);
            (at, end) = (pointer.key, End::At(pointer.clone()));
        }
        ends.extend(path.drain(..).map(|url| (url, end.clone())));
    }
    ends
}
