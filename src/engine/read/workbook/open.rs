//! Tells a workbook from any other zip.

use std::io::Read;

use super::sheet::Sheet;
use super::{ods, xlsx};
use crate::budget::Budget;
use crate::read::archive::Zip;
use crate::read::refusal::Seems;
use crate::scratch::Blob;
use crate::words::Outcome;

const ODS_TYPE: &[u8] = b"application/vnd.oasis.opendocument.spreadsheet";

/// Returns the sheets of a workbook, or `None` if the zip is an ordinary archive.
pub fn in_zip(blob: &Blob, zip: &mut Zip, budget: &Budget) -> Outcome<Option<Vec<Sheet>>> {
    if zip.has("xl/workbook.xml") {
        xlsx::sheets(blob, zip, budget).map(Some)
    } else if is_ods(zip) {
        ods::sheets(zip, budget).map(Some)
    } else if zip.has("[Content_Types].xml") || zip.has("META-INF/manifest.xml") {
        Err(Seems::OfficeDocument.into())
    } else {
        Ok(None)
    }
}

fn is_ods(zip: &mut Zip) -> bool {
    let mut media_type = [0; ODS_TYPE.len()];
    let is_read = zip.archive.by_name("mimetype").is_ok_and(|mut member| member.read_exact(&mut media_type).is_ok());
    is_read && media_type == ODS_TYPE
}
