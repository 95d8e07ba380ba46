//! How much memory the library will take for an xls file, reckoned from its records as [MS-XLS] gives them.
//!
//! The library fills the whole rectangle around a sheet's cells, and copies a shared string into each cell that has it.

use std::io::{self, Read};

use crate::budget::Budget;
use crate::scratch::Blob;
use crate::words::Outcome;

const END: u16 = 0x000A;
const CONTINUE: u16 = 0x003C;
const SHEET: u16 = 0x0085;
const SHARED_STRINGS: u16 = 0x00FC;
const SHARED_STRING_CELL: u16 = 0x00FD;
const ROW_OF_NUMBERS: u16 = 0x00BD;
/// A formula, a number, a label, a rich label, a boolean and a short number.
const OTHER_CELLS: [u16; 6] = [0x0006, 0x0203, 0x0204, 0x00D6, 0x0205, 0x027E];
const BYTES_OF_A_NUMBER_IN_A_ROW: usize = 6;

/// For each place in the rectangle, which is held twice.
const BYTES_OF_A_PLACE: u64 = 64;
const BYTES_OF_A_CELL: u64 = 160;
const COPIES_OF_A_TEXT: u64 = 3;

pub fn check(blob: &Blob, budget: &Budget) -> Outcome<()> {
    // The library says what is wrong with a file that has no such stream.
    let Ok(stream) = workbook_stream(blob) else { return Ok(()) };
    let string_bytes = shared_string_bytes(&stream);
    let mut bytes = 0;
    for (_, sheet) in records(&stream).filter(|(kind, _)| *kind == SHEET) {
        bytes += sheet_bytes(stream.get(number(sheet, 0, 4)..).unwrap_or_default(), &string_bytes);
        budget.check_parsing(bytes, "Save the workbook as xlsx or CSV.")?;
    }
    Ok(())
}

fn workbook_stream(blob: &Blob) -> io::Result<Vec<u8>> {
    let mut file = cfb::CompoundFile::open(blob.open()?)?;
    let mut stream = Vec::new();
    file.open_stream("Workbook").or_else(|_| file.open_stream("Book"))?.read_to_end(&mut stream)?;
    Ok(stream)
}

/// The little-endian number of so many bytes, or 0 where the record is too short.
fn number(data: &[u8], at: usize, bytes: usize) -> usize {
    data.get(at..at + bytes).unwrap_or_default().iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

/// The kind and the data of each, up to the end of the globals or of a sheet.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = number(stream, 0, 2) as u16;
        let (data, rest) = stream.get(4..)?.split_at_checked(number(stream, 2, 2))?;
        stream = rest;
        (kind != END).then_some((kind, data))
    })
}

fn sheet_bytes(sheet: &[u8], string_bytes: &[u32]) -> u64 {
    let (mut rows, mut columns, mut bytes) = (0, 0, 0);
    for (kind, data) in records(sheet) {
        bytes += COPIES_OF_A_TEXT * (data.len() as u64 + 1);
        let cells = match kind {
            ROW_OF_NUMBERS => data.len() / BYTES_OF_A_NUMBER_IN_A_ROW,
            SHARED_STRING_CELL => {
                bytes += COPIES_OF_A_TEXT * string_bytes.get(number(data, 6, 4)).copied().map_or(0, u64::from);
                1
            }
            _ if OTHER_CELLS.contains(&kind) => 1,
            _ => continue,
        };
        bytes += BYTES_OF_A_CELL * cells as u64;
        rows = rows.max(number(data, 0, 2) + 1);
        columns = columns.max(number(data, 2, 2) + cells);
    }
    bytes + BYTES_OF_A_PLACE * rows as u64 * columns as u64
}

/// The size of each shared string, as far as their table is whole.
fn shared_string_bytes(stream: &[u8]) -> Vec<u32> {
    const TABLE_HEADER_BYTES: usize = 8;
    let mut table = records(stream).skip_while(|(kind, _)| *kind != SHARED_STRINGS);
    let data = table.next().and_then(|(_, data)| data.get(TABLE_HEADER_BYTES..)).unwrap_or_default();
    let mut strings = Strings { data, further: table.map_while(|(kind, data)| (kind == CONTINUE).then_some(data)) };
    std::iter::from_fn(|| strings.pass_one()).collect()
}

struct Strings<'a, Records> {
    data: &'a [u8],
    further: Records,
}

impl<'a, Records: Iterator<Item = &'a [u8]>> Strings<'a, Records> {
    const IS_WIDE: usize = 0x1;
    const HAS_PHONETICS: usize = 0x4;
    const HAS_FORMATS: usize = 0x8;
    const BYTES_OF_A_FORMAT: usize = 4;

    fn take(&mut self, bytes: usize) -> Option<usize> {
        Some(number(self.data.split_off(..bytes)?, 0, bytes))
    }

    /// Returns its size.
    fn pass_one(&mut self) -> Option<u32> {
        if self.data.is_empty() {
            self.data = self.further.next()?;
        }
        let (mut chars, mut flags) = (self.take(2)?, self.take(1)?);
        let formats = if flags & Self::HAS_FORMATS == 0 { 0 } else { self.take(2)? };
        let phonetic_bytes = if flags & Self::HAS_PHONETICS == 0 { 0 } else { self.take(4)? };
        let mut bytes = 0;
        loop {
            let width = 1 + (flags & Self::IS_WIDE);
            let here = chars.min(self.data.len() / width);
            bytes += self.data.split_off(..here * width)?.len();
            chars -= here;
            if chars == 0 {
                break;
            }
            // A text that goes on in the next record says its width again.
            self.data = self.further.next()?;
            flags = self.take(1)?;
        }
        let mut rest = phonetic_bytes.saturating_add(Self::BYTES_OF_A_FORMAT * formats);
        while self.data.split_off(..rest).is_none() {
            rest -= self.data.len();
            self.data = self.further.next()?;
        }
        Some(bytes as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(kind: u16, data: &[u8]) -> Vec<u8> {
        [&kind.to_le_bytes(), &(data.len() as u16).to_le_bytes(), data].concat()
    }

    #[test]
    fn a_shared_string_is_followed_into_the_next_record() {
        let table = record(SHARED_STRINGS, b"\0\0\0\0\0\0\0\0\x01\0\0a\x04\0\0bc");
        let rest = record(CONTINUE, b"\x01d\0e\0\x01\0\x08\x01\0f\0\0\0\0");
        assert_eq!(shared_string_bytes(&[table, rest].concat()), [1, 6, 1]);
    }

    #[test]
    fn a_far_corner_and_a_long_shared_string_cost_what_they_unpack_to() {
        let corner = record(OTHER_CELLS[1], b"\xff\xff\xff\0");
        assert!(sheet_bytes(&corner, &[]) > 1 << 30);
        let copies = record(SHARED_STRING_CELL, &[0; 10]).repeat(10_000);
        assert!(sheet_bytes(&copies, &[30_000]) > 100 * sheet_bytes(&copies, &[30]));
    }
}
