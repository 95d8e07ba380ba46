//! Every output format. A new one is a row of the table below, and its writer in `report`.

use std::str::FromStr;

use crate::say;
use crate::words::{Problem, Sentence, quote};

/// Each link's verdict is written down in this encoding while the link is judged. It is close to the final output, so
/// that little work is left for the end.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Nothing,
    Text,
    /// CSV rows with their header, so that the breakdown of a single report is already the finished file.
    Csv,
    /// The items of `links`, each after a comma.
    Json,
    /// Records of a spreadsheet's cells.
    Cells,
    /// Records of each link's page and destination, for a comparison.
    Ends,
}

/// A file in a format is either the breakdown of links, or another document such as the tickets.
#[derive(Debug, Clone, Copy)]
pub enum FormatContent {
    /// The verdict on every link, or every change of a comparison.
    Breakdown,
    /// `stem` goes into the file's name, and `what` describes it in a reply.
    Other { stem: &'static str, what: &'static str },
}

/// A bot offers a format that was not asked for with these words.
#[derive(Debug, Clone, Copy)]
pub struct Offered {
    pub button: &'static str,
    /// A mail says this about the format, after the option line that asks for it.
    pub effect: &'static str,
}

pub struct FormatDefinition {
    pub ending: &'static str,
    pub media_type: &'static str,
    /// The label of the format's download button. A format without one is only for a terminal or the text of a reply.
    pub download: Option<&'static str>,
    pub holds: FormatContent,
    pub encoding: Encoding,
    pub offered: Option<Offered>,
    /// If a terminal cannot show the format, this is what the error calls it.
    pub unfit_for_terminal: Option<&'static str>,
    pub opens_in_browser: bool,
}

macro_rules! formats {
    ($($variant:ident = $name:literal, $definition:expr;)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum Format { $($variant,)+ }

        impl Format {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }

            pub const fn definition(self) -> &'static FormatDefinition {
                match self { $(Self::$variant => &$definition,)+ }
            }
        }
    };
}

formats! {
    Text = "text", FormatDefinition {
        ending: "txt",
        media_type: "text/plain; charset=utf-8",
        download: None,
        holds: FormatContent::Breakdown,
        encoding: Encoding::Text,
        offered: None,
        unfit_for_terminal: None,
        opens_in_browser: true,
    };
    Csv = "csv", FormatDefinition {
        ending: "csv",
        media_type: "text/csv; charset=utf-8",
        download: Some("CSV"),
        holds: FormatContent::Breakdown,
        encoding: Encoding::Csv,
        offered: None,
        unfit_for_terminal: None,
        opens_in_browser: false,
    };
    Xlsx = "xlsx", FormatDefinition {
        ending: "xlsx",
        media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        download: Some("Excel"),
        holds: FormatContent::Breakdown,
        encoding: Encoding::Cells,
        offered: Some(Offered { button: "Excel", effect: "adds an Excel file with every link, page and problem" }),
        unfit_for_terminal: Some("a workbook"),
        opens_in_browser: false,
    };
    Json = "json", FormatDefinition {
        ending: "json",
        media_type: "application/json",
        download: Some("JSON"),
        holds: FormatContent::Breakdown,
        encoding: Encoding::Json,
        offered: None,
        unfit_for_terminal: None,
        opens_in_browser: true,
    };
    Html = "html", FormatDefinition {
        ending: "html",
        media_type: "text/html; charset=utf-8",
        download: Some("Report"),
        holds: FormatContent::Other { stem: "report", what: "The full report" },
        encoding: Encoding::Nothing,
        offered: Some(Offered { button: "Report", effect: "adds a report to hand to a client" }),
        unfit_for_terminal: Some("the report"),
        opens_in_browser: true,
    };
    Markdown = "md", FormatDefinition {
        ending: "md",
        media_type: "text/markdown; charset=utf-8",
        download: Some("Tickets"),
        holds: FormatContent::Other { stem: "tickets", what: "A ticket for each thing to fix" },
        encoding: Encoding::Nothing,
        offered: Some(Offered { button: "Tickets", effect: "adds a ticket for each problem, with every page that has it" }),
        unfit_for_terminal: None,
        opens_in_browser: false,
    };
    Junit = "junit", FormatDefinition {
        ending: "xml",
        media_type: "application/xml",
        download: Some("JUnit"),
        holds: FormatContent::Other { stem: "junit", what: "A test case for each thing to fix" },
        encoding: Encoding::Nothing,
        offered: None,
        unfit_for_terminal: None,
        opens_in_browser: false,
    };
}

impl Format {
    /// Returns each format that can be downloaded, with the label of its button.
    pub fn downloads() -> impl Iterator<Item = (&'static str, Self)> {
        Self::ALL.iter().filter_map(|format| Some((format.definition().download?, *format)))
    }

    /// Returns the names of the formats that can be downloaded, as in "`csv`, `xlsx` or `json`".
    pub fn choices() -> Sentence {
        let mut names: Vec<Sentence> = Self::downloads().map(|(_, format)| quote(format.as_str())).collect();
        let last = names.pop();
        say!("{} or {}", Sentence::join(names, ", "), last)
    }
}

impl FromStr for Format {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let format = Self::ALL.iter().find(|format| format.as_str().eq_ignore_ascii_case(text));
        format
            .copied()
            .ok_or_else(|| Problem::invalid(say!("{} is not a format. Use {}.", quote(text), Self::choices())))
    }
}
