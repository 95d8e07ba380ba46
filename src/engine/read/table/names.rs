//! What column names mean, in every export. The names here are written in the form that [`key`] returns.

use std::borrow::Cow;

use crate::read::raw::RowKind;

pub type Names = &'static [&'static str];

pub const SOURCE: Names = &[
    "source",
    "from",
    "sourceurl",
    "sourcepage",
    "sourceaddress",
    "fromurl",
    "frompage",
    "urlfrom",
    "page",
    "pageurl",
    "referrer",
    "referer",
    "referringpage",
    "referringurl",
    "parent",
    "parenturl",
    "origin",
    "foundon",
    "linkingpage",
    "linkedfrom",
    "fuente",
    "origen",
    "quelle",
];
pub const DESTINATION: Names = &[
    "target",
    "to",
    "url",
    "urls",
    "link",
    "links",
    "href",
    "destination",
    "dest",
    "targeturl",
    "targetpage",
    "destinationurl",
    "destinationpage",
    "tourl",
    "topage",
    "urlto",
    "linkurl",
    "linkto",
    "outlinks",
    "address",
    "uri",
    "loc",
    "destino",
    "ziel",
    "lien",
    "enlace",
];
pub const ANCHOR: Names = &[
    "anchor",
    "anchortext",
    "linktext",
    "linkstext",
    "ancrage",
    "ancla",
    "textoancla",
    "textodeanclaje",
    "textedancrage",
    "anker",
    "ankertext",
    "ancora",
    "text",
    "name",
];
pub const ALT: Names =
    &["alttext", "alt", "altattribute", "textealt", "textealternatif", "textoalt", "textoalternativo", "testoalt"];
pub const POSITION: Names =
    &["linkposition", "positiondulien", "posicindelenlace", "posizionedellink", "posizionelink", "linklocation"];
pub const REL: Names = &["rel"];
pub const TYPE: Names = &["linktype", "type", "tipo", "typ"];
/// These names mean a type only if the column's cells are known types.
pub const MAYBE_TYPE: Names = &["kind", "linkkind", "element", "elementtype", "resourcetype"];
pub const FOLLOW: Names = &["follow", "suivre", "seguir", "folgen", "segui", "dofollow", "isdofollow"];
pub const NOFOLLOW: Names = &["nofollow", "isnofollow", "flagnofollow", "linksnofollow"];
pub const LOST: Names = &["lost", "lostlink", "datelost", "flagdeleted"];
pub const UGC: Names = &["ugc", "isugc", "flagugc", "relugc"];
pub const SPONSORED: Names = &["sponsored", "issponsored", "flagsponsored", "relsponsored"];
pub const SPAM: Names = &["spam", "isspam"];
pub const INLINKS: Names =
    &["inlinks", "liensentrants", "enlacesentrantes", "enlacesinternos", "eingehendelinks", "noofallinlinks"];
pub const REDIRECT_URL: Names = &[
    "redirecturl",
    "redirecturi",
    "redirecturl1",
    "redirecturi1",
    "redirectsto",
    "redirectedto",
    "redirecttarget",
    "redirectlocation",
    "firstlocation",
    "location",
    "urlderedirection",
    "urlderedireccin",
    "umleitungsurl",
    "weiterleitungsurl",
];
pub const REDIRECT_TYPE: Names =
    &["redirecttype", "redirecttype1", "typederedirection", "tipoderedireccin", "umleitungstyp"];
pub const PATH_TYPE: Names = &["pathtype", "typedechemin", "tipoderuta", "pfadtyp"];
pub const BASE: Names = &["base"];
pub const FINAL_URL: Names = &[
    "finaldestinationurl",
    "targetfinalredirecturl",
    "finaladdress",
    "finalurl",
    "finalredirecturl",
    "finaldestination",
    "finallocation",
    "effectiveurl",
    "urleffective",
    "endurl",
    "adressefinale",
    "urlfinale",
    "direccinfinal",
    "urlfinal",
    "finaleadresse",
    "finaleurl",
];
pub const FINAL_STATUS: Names = &[
    "finalstatuscode",
    "finalhttpstatus",
    "finalhttpcode",
    "finalcode",
    "endstatus",
    "codehttpfinal",
    "codedestatutfinal",
    "cdigoderespuestafinal",
    "finalerstatuscode",
    "finalstatus",
];
pub const HOP_COUNT: Names =
    &["numberofredirects", "hops", "hopcount", "redirects", "redirectcount", "numredirects", "chainlength"];
pub const LOOP: Names = &["loop", "redirectloop", "isloop"];
/// A script may head the URLs that it requested with one of these, besides the usual names of a link's ends.
pub const ASKED_URL: Names = &[
    "oldurl",
    "old",
    "legacyurl",
    "originalurl",
    "original",
    "requestedurl",
    "requesturl",
    "starturl",
    "input",
    "inputurl",
    "testedurl",
];
pub const CRAWL_TIME: Names = &["crawltimestamp", "crawltime", "horodatageducrawl"];
pub const RATING: Names = &["domainrating", "dr", "da", "pageascore", "sourcetrustflow", "srcdomaindr"];
pub const STATUS: Names = &[
    "targethttpstatuscode",
    "targetstatuscode",
    "linktopagestatuscode",
    "statuscode",
    "statuscode1",
    "initialstatuscode",
    "initialstatus",
    "firststatus",
    "httpstatuscode",
    "httpstatus",
    "httpcode",
    "codedestatut",
    "codehttp",
    "cdigodeestado",
    "cdigoderespuesta",
    "codicedistato",
    "responsecode",
    "httpresponsecode",
    "responsestatus",
    "result",
    "status",
];
/// These names mean a status only if the column's cells are statuses.
pub const MAYBE_STATUS: Names = &[
    "response",
    "httpresponse",
    "serverresponse",
    "code",
    "errorcode",
    "http",
    "linkstatus",
    "state",
    "error",
    "statut",
    "estado",
    "stato",
];
pub const INDEXABILITY_STATUS: Names = &[
    "indexabilitystatus",
    "statutdindexabilit",
    "estadodeindexabilidad",
    "indexierbarkeitsstatus",
    "statodiindicizzabilit",
    "statoindicizzabilit",
];
pub const CONTENT_TYPE: Names =
    &["contenttype", "content", "typedecontenu", "tipodecontenido", "inhaltstyp", "tipodicontenuto"];
pub const STATUS_TEXT: Names = &["status", "status1", "statut", "estado", "respuesta", "stato"];
/// The numbers under these names order or describe a row, and do not count anything.
pub const NOT_COUNTS: Names = &[
    "id", "no", "nr", "n", "num", "number", "index", "row", "line", "priority", "depth", "level", "size", "year",
    "rank", "position",
];

/// The words in this list and the next two hint at what a column of URLs with a longer name holds.
const SOURCE_WORDS: Names = &[
    "source",
    "src",
    "from",
    "referring",
    "referrer",
    "referer",
    "origin",
    "parent",
    "linking",
    "found",
    "fuente",
    "origen",
    "origine",
    "quelle",
    "fonte",
];
const DESTINATION_WORDS: Names =
    &["target", "destination", "dest", "dst", "href", "broken", "cible", "destino", "destinazione", "ziel"];
const NEITHER_END_WORDS: Names = &[
    "image",
    "images",
    "img",
    "thumbnail",
    "logo",
    "icon",
    "favicon",
    "avatar",
    "screenshot",
    "canonical",
    "final",
    "redirect",
    "redirected",
    "encoded",
    "resolved",
    "help",
    "amp",
    "hreflang",
    "suggested",
    "anchor",
    "text",
    "title",
    // `First found at` names one of the many pages that link to a URL.
    "first",
    "zuerst",
    "erstmals",
    "premier",
    "premire",
    "primera",
    "prima",
];
const EMBEDDED_WORDS: Names = &["image", "img", "script", "javascript", "js", "css", "stylesheet", "resource", "asset"];
const COUNT_WORDS: Names = &[
    "count",
    "total",
    "links",
    "backlinks",
    "inlinks",
    "outlinks",
    "domains",
    "clicks",
    "impressions",
    "views",
    "pageviews",
    "visits",
    "sessions",
    "users",
    "traffic",
    "hits",
    "liens",
    "enlaces",
    "clics",
    "klicks",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Source,
    Destination,
    NeitherEnd,
    Nothing,
}

/// Turns full-width letters and digits, which East Asian keyboards type, into ASCII.
pub fn narrow(text: &str) -> Cow<'_, str> {
    const DISTANCE: u32 = '！' as u32 - '!' as u32;
    let is_wide = |c: char| ('！'..='～').contains(&c);
    if text.is_ascii() || !text.contains(is_wide) {
        return text.into();
    }
    text.chars().map(|c| if is_wide(c) { char::from_u32(c as u32 - DISTANCE).unwrap_or(c) } else { c }).collect()
}

/// Returns a text's ASCII letters and digits, in lower case. A letter with a combining accent is left out, as its
/// composed form is.
pub fn plain_letters(text: &str) -> impl Iterator<Item = char> {
    let is_accent = |c: &char| ('\u{300}'..='\u{36f}').contains(c);
    let with_next = text.chars().zip(text.chars().skip(1).chain([' ']));
    with_next
        .filter(move |(c, next)| c.is_ascii_alphanumeric() && !is_accent(next))
        .map(|(c, _)| c.to_ascii_lowercase())
}

/// Returns a name in lower case, without spaces and punctuation. Accented letters are dropped too, since their encoding
/// varies.
pub fn key(name: &str) -> String {
    plain_letters(&narrow(name)).collect()
}

/// Returns the [`key`] of each word in a name. Words may be joined, as in `src_url` or `srcUrl`.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in narrow(name).chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
        .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric())
        .map(key)
        .filter(|word| !word.is_empty())
        .collect()
}

pub fn has_word(name: &str, wanted: Names) -> bool {
    words(name).iter().any(|word| wanted.contains(&word.as_str()))
}

pub fn hint(name: &str) -> Hint {
    if has_word(name, NEITHER_END_WORDS) {
        Hint::NeitherEnd
    } else if has_word(name, SOURCE_WORDS) {
        Hint::Source
    } else if has_word(name, DESTINATION_WORDS) {
        Hint::Destination
    } else {
        Hint::Nothing
    }
}

/// Returns the kind of URL in a column with a name such as `Image URL`.
pub fn kind_of_asset(name: &str) -> Option<RowKind> {
    if has_word(name, &["canonical"]) {
        return Some(RowKind::Canonical);
    }
    (has_word(name, EMBEDDED_WORDS) && !has_word(name, &["link"])).then_some(RowKind::Embedded)
}

/// Returns true for a name such as `Final Destination`, which is used only if there is no plain `Destination`.
pub fn may_name_a_destination(name: &str) -> bool {
    has_word(name, DESTINATION_WORDS) && !has_word(name, &["anchor", "text", "title"])
}

/// Returns whether a name is in a language whose headings are listed here.
pub fn has_known_word(name: &str) -> bool {
    let lists = [
        SOURCE,
        DESTINATION,
        STATUS,
        MAYBE_STATUS,
        COUNT_WORDS,
        NEITHER_END_WORDS,
        &["pages", "words", "ratio", "rate"],
    ];
    lists.into_iter().any(|list| has_word(name, list))
}

pub fn names_a_count(name: &str) -> bool {
    has_word(name, COUNT_WORDS)
}

/// A table's header.
#[derive(Debug, Clone)]
pub struct Header {
    pub names: Vec<String>,
    keys: Vec<String>,
}

impl Header {
    pub fn new(names: Vec<String>) -> Self {
        Self { keys: names.iter().map(|name| key(name)).collect(), names }
    }

    /// Returns the column that has the earliest of these names.
    pub fn find(&self, names: Names) -> Option<usize> {
        names.iter().find_map(|name| self.find_one(name))
    }

    pub fn find_one(&self, name: &str) -> Option<usize> {
        self.keys.iter().position(|key| key == name)
    }

    /// Returns each column that has one of these names, in the order of the names.
    pub fn find_each(&self, names: Names) -> impl Iterator<Item = usize> {
        names.iter().flat_map(move |name| (0..self.keys.len()).filter(move |column| self.keys[*column] == *name))
    }

    pub fn is_named(&self, column: usize, names: Names) -> bool {
        names.contains(&self.keys[column].as_str())
    }

    /// Returns each column that has one of these names, from left to right.
    pub fn all(&self, names: Names) -> impl Iterator<Item = usize> {
        (0..self.keys.len()).filter(move |column| self.is_named(*column, names))
    }

    pub fn starts_with(&self, names: Names) -> bool {
        self.keys.len() > 1 && self.keys.iter().zip(names).all(|(key, name)| key == name)
    }
}
