//! Packs and unpacks the files that are kept with an entry, so that its report can be made again at any time.
//!
//! They are stored as one gzip stream: a line of JSON that describes them, and then their bytes. Later releases must
//! keep reading this form.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::read::{Input, Lists};
use crate::report::Report;
use crate::scratch::{Blob, Buffer, Scratch};
use crate::words::{Outcome, Problem, Stop};

/// Level 1 packs an export to nearly twice the size, and higher levels take far longer.
const COMPRESSION: Compression = Compression::new(2);

/// A report's file, followed by its companions, with the options that are needed to count it the same way again.
#[derive(Default, Serialize, Deserialize)]
pub struct KeptFiles {
    /// The report's name tells one sheet of a workbook from another.
    pub name: String,
    pub site: String,
    pub scope: String,
    pub assets: bool,
    #[serde(flatten)]
    pub lists: Lists,
    /// The listing has each file's name and size, so that the stream can be cut into files again.
    listing: Vec<(String, u64)>,
    #[serde(skip)]
    pub files: Vec<Input>,
}

impl KeptFiles {
    /// Returns `None` for a report on typed text, which has no file.
    pub fn of_report(report: &Report, companions: &[Input]) -> Option<Self> {
        let audit = &report.audit;
        let mut files = vec![report.for_history.file.clone()?];
        for companion in companions {
            // Several sheets of one workbook have the same file.
            let is_same =
                |file: &Input| file.name == companion.name && file.blob.size().ok() == companion.blob.size().ok();
            if !files.iter().any(is_same) {
                files.push(companion.clone());
            }
        }
        Some(Self {
            name: report.origin.name().to_owned(),
            site: audit.site.base().as_str().to_owned(),
            scope: audit.site.scope().as_str().to_owned(),
            assets: audit.counts_assets,
            lists: report.for_history.applied_lists.clone(),
            listing: Vec::new(),
            files,
        })
    }

    pub fn of_file(name: &str, file: Input) -> Self {
        Self { name: name.to_owned(), files: vec![file], ..Self::default() }
    }

    pub fn pack(mut self, scratch: &Scratch) -> io::Result<Blob> {
        for file in &self.files {
            self.listing.push((file.name.clone(), file.blob.size()?));
        }
        let mut packed = GzEncoder::new(Buffer::new(scratch), COMPRESSION);
        packed.write_all(&serde_json::to_vec(&self)?)?;
        packed.write_all(b"\n")?;
        for file in &self.files {
            file.blob.copy_to(0, &mut packed)?;
        }
        packed.finish()?.finish()
    }

    /// Returns `None` if the bytes are damaged.
    pub fn unpack(packed: &Blob, budget: &Budget) -> io::Result<Option<Self>> {
        Ok(Stop::split(Self::read(BufReader::new(GzDecoder::new(packed.open()?)), budget))?.ok())
    }

    fn read(mut stream: impl BufRead, budget: &Budget) -> Outcome<Self> {
        let damaged = || Problem::invalid("The kept files are damaged.");
        let mut description = Vec::new();
        stream.read_until(b'\n', &mut description).map_err(|_| damaged())?;
        let mut kept: Self = serde_json::from_slice(&description).map_err(|_| damaged())?;
        for (name, size) in &kept.listing {
            kept.files.push(Input { name: name.clone(), blob: Blob::spool(stream.by_ref().take(*size), budget)? });
        }
        // Only a read to the end of the stream tests its checksum.
        match stream.fill_buf() {
            Ok([]) => Ok(kept),
            _ => Err(damaged().into()),
        }
    }
}
