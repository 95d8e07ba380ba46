//! One worksheet of a workbook, as a file in its zip.
//!
//! The rows are formatted and compressed in batches on all threads. Each batch ends on a whole byte and refers to no
//! earlier text, so the batches can simply be joined into one deflate stream, as `pigz` does.

use std::io::{self, Seek, Write};
use std::ops::RangeInclusive;

use flate2::{Compress, Compression, Crc, FlushCompress};
use zip::write::{SimpleFileOptions, ZipWriter};

use super::cell::{Cell, push_number};
use crate::parallel::{Pipeline, in_order};
use crate::scan::{ByteSet, CONTROLS};
use crate::scratch::{RecordBatch, RecordReader};

pub const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
pub const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const FROZEN_HEADER: &str = r#"<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"#;

/// Excel refuses a workbook with a longer cell.
const CHARS_IN_A_CELL: usize = 32_767;
const CUT: &str = "… [cut: too long for a cell; the CSV and JSON have it whole]";
/// No table has more than 26 columns, so one letter names each.
const COLUMN_LETTERS: RangeInclusive<u8> = b'A'..=b'Z';
const MAY_NEED_ESCAPE: ByteSet<5, 1> = ByteSet::new(*b"<>&_\xef", [CONTROLS]);
/// Higher levels take much longer, and save little.
const COMPRESSION: Compression = Compression::new(2);

pub struct Worksheet<'a> {
    pub columns: &'a [&'a str],
    /// The number of rows below the header.
    pub row_count: u64,
    /// The worksheet takes its rows from these readers in turn, and leaves any further rows in them.
    pub readers: &'a mut [RecordReader],
}

impl Worksheet<'_> {
    pub fn write<W: Write + Seek + Send>(self, path: &str, zip: &mut ZipWriter<W>, threads: usize) -> io::Result<()> {
        zip.start_file(path, SimpleFileOptions::default())?;
        // SAFETY: only whole deflate blocks are appended, and nothing goes through the zip's own compressor. When the
        // next file starts, that compressor therefore adds just the empty block that ends the stream.
        let out = unsafe { zip.get_mut() }.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut stream = DeflateStream { out, checksum: Crc::new(), length: 0 };
        let (start, end) = (self.xml_before_rows(), self.xml_after_rows());
        stream.append_text(&start)?;
        self.write_rows(&mut stream, threads)?;
        stream.append_text(&end)?;
        let (length, checksum) = (stream.length, stream.checksum.sum());
        // SAFETY: a file has been started, and these are the length and the checksum of all that it holds.
        Ok(unsafe { zip.set_file_metadata(length, checksum) }?)
    }

    fn range(&self) -> String {
        let last_column = COLUMN_LETTERS.take(self.columns.len()).next_back().map_or('A', char::from);
        format!("A1:{last_column}{}", self.row_count + 1)
    }

    fn xml_before_rows(&self) -> String {
        let mut xml = format!(r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">"#);
        xml += &format!(r#"<dimension ref="{}"/>{FROZEN_HEADER}<cols>"#, self.range());
        for (number, name) in (1..).zip(self.columns) {
            xml += &format!(r#"<col min="{number}" max="{number}" width="{}" customWidth="1"/>"#, width_of(name));
        }
        xml += r#"</cols><sheetData><row r="1">"#;
        for (letter, name) in COLUMN_LETTERS.map(char::from).zip(self.columns) {
            xml += &format!(r#"<c r="{letter}1" s="1" t="inlineStr"><is><t>{name}</t></is></c>"#);
        }
        xml + "</row>"
    }

    fn xml_after_rows(&self) -> String {
        format!(r#"</sheetData><autoFilter ref="{}"/></worksheet>"#, self.range())
    }

    fn write_rows(self, stream: &mut DeflateStream<'_, impl Write + Send>, threads: usize) -> io::Result<()> {
        const FIRST_ROW_BELOW_HEADER: u64 = 2;
        const ROWS_FOR_ONE_THREAD: u64 = 2000;
        let mut taken = 0;
        let take = |batch: &mut RowBatch| {
            batch.first_row = FIRST_ROW_BELOW_HEADER + taken;
            for reader in &mut *self.readers {
                reader.fill(&mut batch.rows, self.row_count - taken)?;
                if batch.rows.count() > 0 {
                    taken += batch.rows.count();
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let merge = |batch: &mut RowBatch| stream.append(&batch.piece);
        let threads = if self.row_count < ROWS_FOR_ONE_THREAD { 1 } else { threads };
        in_order(threads, Pipeline { new_state: RowBatch::new, take, work: RowBatch::format_and_compress, merge })
    }
}

/// Some XML with its compressed form.
struct Piece {
    xml: Vec<u8>,
    compressed: Vec<u8>,
    checksum: Crc,
    compressor: Compress,
}

impl Piece {
    fn new(xml: Vec<u8>) -> Self {
        let has_zlib_header = false;
        Self {
            xml,
            compressed: Vec::new(),
            checksum: Crc::new(),
            compressor: Compress::new(COMPRESSION, has_zlib_header),
        }
    }

    fn compress(&mut self) -> io::Result<()> {
        const ROOM_AT_ONCE: usize = 1 << 16;
        self.checksum.reset();
        self.checksum.update(&self.xml);
        self.compressor.reset();
        self.compressed.clear();
        // The compressor has flushed everything once it leaves some room unused.
        loop {
            self.compressed.reserve(ROOM_AT_ONCE);
            let rest = &self.xml[self.compressor.total_in() as usize..];
            self.compressor.compress_vec(rest, &mut self.compressed, FlushCompress::Sync)?;
            if self.compressed.len() < self.compressed.capacity() {
                return Ok(());
            }
        }
    }
}

struct DeflateStream<'a, W> {
    out: &'a mut W,
    /// The checksum and the length are those of the XML, before compression.
    checksum: Crc,
    length: u64,
}

impl<W: Write> DeflateStream<'_, W> {
    fn append(&mut self, piece: &Piece) -> io::Result<()> {
        self.checksum.combine(&piece.checksum);
        self.length += piece.xml.len() as u64;
        self.out.write_all(&piece.compressed)
    }

    fn append_text(&mut self, xml: &str) -> io::Result<()> {
        let mut piece = Piece::new(xml.into());
        piece.compress()?;
        self.append(&piece)
    }
}

/// The rows that one thread works on at a time.
struct RowBatch {
    rows: RecordBatch,
    first_row: u64,
    piece: Piece,
}

impl RowBatch {
    fn new() -> Self {
        Self { rows: RecordBatch::default(), first_row: 0, piece: Piece::new(Vec::new()) }
    }

    fn format_and_compress(&mut self) -> io::Result<()> {
        self.piece.xml.clear();
        for (number, cells) in (self.first_row..).zip(self.rows.iter::<Vec<Cell<&str>>>()) {
            push_row(&mut self.piece.xml, number, &cells?);
        }
        self.piece.compress()
    }
}

fn push_row(xml: &mut Vec<u8>, number: u64, cells: &[Cell<&str>]) {
    let mut digits = itoa::Buffer::new();
    let number = digits.format(number).as_bytes();
    xml.extend_from_slice(br#"<row r=""#);
    xml.extend_from_slice(number);
    xml.extend_from_slice(br#"">"#);
    for (letter, cell) in COLUMN_LETTERS.zip(cells) {
        let mut open_cell = || {
            xml.extend_from_slice(br#"<c r=""#);
            xml.push(letter);
            xml.extend_from_slice(number);
        };
        match *cell {
            Cell::Empty => {}
            Cell::Text(text) => {
                open_cell();
                push_text_cell(xml, text);
            }
            Cell::Number(value) => {
                open_cell();
                push_number_cell(xml, value);
            }
            Cell::Flag(flag) => {
                open_cell();
                xml.extend_from_slice(if flag { br#"" t="b"><v>1</v></c>"# } else { br#"" t="b"><v>0</v></c>"# });
            }
        }
    }
    xml.extend_from_slice(b"</row>");
}

/// Writes all of a cell that follows its address.
fn push_number_cell(xml: &mut Vec<u8>, value: f64) {
    xml.extend_from_slice(br#""><v>"#);
    let whole = value as u64;
    if whole as f64 == value {
        push_number(xml, whole);
    } else {
        xml.extend_from_slice(value.to_string().as_bytes());
    }
    xml.extend_from_slice(b"</v></c>");
}

/// Writes all of a cell that follows its address.
fn push_text_cell(xml: &mut Vec<u8>, text: &str) {
    if text.len() > CHARS_IN_A_CELL && text.encode_utf16().count() > CHARS_IN_A_CELL {
        let kept = text.get(..text.floor_char_boundary(CHARS_IN_A_CELL - CUT.len())).unwrap_or_default();
        return push_text_cell(xml, &[kept, CUT].concat());
    }
    if text.trim().len() < text.len() {
        xml.extend_from_slice(br#"" t="inlineStr"><is><t xml:space="preserve">"#);
    } else {
        xml.extend_from_slice(br#"" t="inlineStr"><is><t>"#);
    }
    if MAY_NEED_ESCAPE.is_in(text) {
        xml.extend_from_slice(escaped(text).as_bytes());
    } else {
        xml.extend_from_slice(text.as_bytes());
    }
    xml.extend_from_slice(b"</t></is></c>");
}

/// Excel writes a character that XML cannot hold as `_x001B_`, so text that looks like that needs its own escape.
fn escaped(text: &str) -> String {
    let looks_escaped = |at: usize| {
        let code =
            text.as_bytes().get(at..at + "_x0000_".len()).and_then(|code| code.strip_prefix(b"_x")?.strip_suffix(b"_"));
        code.is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    let mut safe = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_illegal = (c < ' ' && c != '\t' && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
        if is_illegal || (c == '_' && looks_escaped(at)) {
            safe.push_str(&format!("_x{:04X}_", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    quick_xml::escape::partial_escape(safe).into_owned()
}

fn width_of(column: &str) -> u8 {
    match column {
        "value" | "detail" => 70,
        "url" | "resolved" | "source" | "page" | "first_page" | "suggested" | "message" | "example" | "advice"
        | "text" | "why" => 56,
        "item" | "host" | "anchor" | "file" => 30,
        _ => 18,
    }
}
