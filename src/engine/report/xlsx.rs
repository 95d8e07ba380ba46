//! The workbook, streamed row by row into its zip.
//!
//! rust_xlsxwriter was rejected: it is slower, and panics when its temporary file meets a full disk.

use std::io::{self, BufWriter, Seek, Write};
use std::ops::RangeInclusive;

use zip::write::{SimpleFileOptions, ZipWriter};

use super::cell::Cell;
use super::model::Answer;
use super::sheets::{self, Sheet};
use crate::scan::{ByteSet, CONTROLS};
use crate::scratch::{Buffer, Scratch};

/// Excel's limits. The header takes one of its rows.
const ROWS_IN_A_SHEET: usize = (1 << 20) - 1;
const CHARS_IN_A_CELL: usize = 32_767;
const CUT: &str = "… [cut: too long for a cell; the CSV and JSON have it whole]";
/// No table has more columns.
const COLUMN_LETTERS: RangeInclusive<u8> = b'A'..=b'Z';
const FAST_COMPRESSION: i64 = 2;
const BUFFER_BYTES: usize = 1 << 17;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const MEDIA_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";
const FROZEN_HEADER: &str = r#"<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>"#;
/// Style 0 is plain, and style 1 bold.
const STYLES: &str = concat!(
    r#"<fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>"#,
    r#"<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>"#,
    r#"<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>"#,
    r#"<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>"#,
    r#"<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>"#,
    r#"<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>"#,
    r#"<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>"#,
);

pub fn write(answer: &Answer, out: &mut impl Write, scratch: &Scratch) -> io::Result<()> {
    // A zip is written by seeking, which a pipe cannot do.
    write_sheets(|| sheets::workbook(answer), ROWS_IN_A_SHEET, Buffer::new(scratch))?.finish()?.copy_to(0, out)
}

/// `sheets` is asked twice, since a sheet gives its size before its rows.
fn write_sheets<'a, W: Write + Seek>(
    sheets: impl Fn() -> io::Result<Vec<Sheet<'a>>>,
    rows_in_a_sheet: usize,
    out: W,
) -> io::Result<W> {
    let mut zip = ZipWriter::new(out);
    let options = SimpleFileOptions::default().compression_level(Some(FAST_COMPRESSION));
    let mut names = Vec::new();
    for (counted, mut sheet) in sheets()?.into_iter().zip(sheets()?) {
        let rows = counted.rows.count();
        for part in 0..rows.div_ceil(rows_in_a_sheet).max(1) {
            names.push(if part == 0 { sheet.name.to_owned() } else { format!("{} {}", sheet.name, part + 1) });
            zip.start_file(format!("xl/worksheets/sheet{}.xml", names.len()), options)?;
            write_sheet(&mut sheet, rows_in_a_sheet.min(rows - part * rows_in_a_sheet), &mut zip)?;
        }
    }
    for (path, xml) in other_parts(&names) {
        zip.start_file(path, options)?;
        write!(zip, "{DECLARATION}{xml}")?;
    }
    Ok(zip.finish()?)
}

/// The parts that tell a spreadsheet program which sheets there are.
fn other_parts(names: &[String]) -> [(&'static str, String); 5] {
    let each = |entry: &dyn Fn(usize, &str) -> String| {
        (1..).zip(names).map(|(number, name)| entry(number, name)).collect::<String>()
    };
    let relations = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let relation = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{relations}/{kind}" Target="{target}"/>"#)
    };
    let related =
        |all: String| format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{all}</Relationships>"#);
    let typed = |part: &str, kind: &str| {
        format!(r#"<Override PartName="/xl/{part}.xml" ContentType="{MEDIA_TYPE}.{kind}+xml"/>"#)
    };
    let types = [
        r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#
            .to_owned(),
        typed("workbook", "sheet.main"),
        typed("styles", "styles"),
        each(&|number, _| typed(&format!("worksheets/sheet{number}"), "worksheet")),
    ];
    let sheets = each(&|number, name| format!(r#"<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>"#));
    let to_sheets =
        each(&|number, _| relation(&format!("rId{number}"), "worksheet", &format!("worksheets/sheet{number}.xml")));
    let main = format!("{SCHEMAS}/spreadsheetml/2006/main");
    [
        (
            "[Content_Types].xml",
            format!(r#"<Types xmlns="{SCHEMAS}/package/2006/content-types">{}</Types>"#, types.concat()),
        ),
        ("_rels/.rels", related(relation("rId1", "officeDocument", "xl/workbook.xml"))),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns="{main}" xmlns:r="{relations}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        ("xl/_rels/workbook.xml.rels", related(to_sheets + &relation("rIdStyles", "styles", "styles.xml"))),
        ("xl/styles.xml", format!(r#"<styleSheet xmlns="{main}">{STYLES}</styleSheet>"#)),
    ]
}

/// Writes the header and the next `rows` rows.
fn write_sheet(sheet: &mut Sheet<'_>, rows: usize, out: &mut impl Write) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, out);
    let last_column = COLUMN_LETTERS.take(sheet.columns.len()).next_back().map_or('A', char::from);
    let range = format!("A1:{last_column}{}", rows + 1);
    write!(out, r#"{DECLARATION}<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">"#)?;
    write!(out, r#"<dimension ref="{range}"/>{FROZEN_HEADER}<cols>"#)?;
    for (number, name) in (1..).zip(sheet.columns) {
        write!(out, r#"<col min="{number}" max="{number}" width="{}" customWidth="1"/>"#, width_of(name))?;
    }
    out.write_all(br#"</cols><sheetData><row r="1">"#)?;
    for (letter, name) in COLUMN_LETTERS.map(char::from).zip(sheet.columns) {
        write!(out, r#"<c r="{letter}1" s="1" t="inlineStr"><is><t>{name}</t></is></c>"#)?;
    }
    for (number, row) in (2..rows + 2).zip(&mut sheet.rows) {
        let number = number.to_string();
        write!(out, r#"</row><row r="{number}">"#)?;
        for (letter, cell) in COLUMN_LETTERS.zip(&row?).filter(|(_, cell)| **cell != Cell::Empty) {
            [br#"<c r=""#.as_slice(), &[letter], number.as_bytes(), b"\""]
                .iter()
                .try_for_each(|piece| out.write_all(piece))?;
            write_rest_of_cell(cell, &mut out)?;
        }
    }
    write!(out, r#"</row></sheetData><autoFilter ref="{range}"/></worksheet>"#)?;
    out.flush()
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

/// All that follows its address.
fn write_rest_of_cell(cell: &Cell, out: &mut impl Write) -> io::Result<()> {
    match cell {
        Cell::Empty => out.write_all(b"/>"),
        Cell::Number(number) => write!(out, "><v>{number}</v></c>"),
        Cell::Flag(flag) => write!(out, r#" t="b"><v>{}</v></c>"#, u8::from(*flag)),
        Cell::Text(text) if text.len() > CHARS_IN_A_CELL && text.encode_utf16().count() > CHARS_IN_A_CELL => {
            let kept = text.get(..text.floor_char_boundary(CHARS_IN_A_CELL - CUT.len())).unwrap_or_default();
            write_text(&[kept, CUT].concat(), out)
        }
        Cell::Text(text) => write_text(text, out),
    }
}

fn write_text(text: &str, out: &mut impl Write) -> io::Result<()> {
    let keeps_spaces = text.trim().len() < text.len();
    out.write_all(if keeps_spaces {
        br#" t="inlineStr"><is><t xml:space="preserve">"#
    } else {
        br#" t="inlineStr"><is><t>"#
    })?;
    const MAY_NEED_ESCAPE: ByteSet<5, 1> = ByteSet::new(*b"<>&_\xef", [CONTROLS]);
    if MAY_NEED_ESCAPE.is_in(text) { out.write_all(escaped(text).as_bytes()) } else { out.write_all(text.as_bytes()) }?;
    out.write_all(b"</t></is></c>")
}

/// What XML cannot hold is written `_x001B_`, so text that looks like that needs its own escape.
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

#[cfg(test)]
mod tests {
    use calamine::{Reader, Xlsx};
    use proptest::prelude::*;

    use super::*;

    fn read_back(cells: Vec<Cell>, rows_in_a_sheet: usize) -> Vec<(String, Vec<String>)> {
        let rows = || Box::new(cells.iter().map(|cell| Ok(vec![cell.clone()])));
        let sheets = || Ok(vec![Sheet { name: "Links", columns: &["line"], rows: rows() }]);
        let file = write_sheets(sheets, rows_in_a_sheet, io::Cursor::new(Vec::new())).unwrap();
        let sheets = Xlsx::new(file).unwrap().worksheets().into_iter();
        sheets.map(|(name, cells)| (name, cells.rows().map(|row| row[0].to_string()).collect())).collect()
    }

    #[test]
    fn a_long_table_continues_on_another_sheet() {
        let sheets = read_back((1..=5u64).map(Cell::from).collect(), 3);
        assert_eq!(format!("{sheets:?}"), r#"[("Links", ["line", "1", "2", "3"]), ("Links 2", ["line", "4", "5"])]"#);
    }

    #[test]
    fn a_full_disk_is_an_error_of_its_own_kind() {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let sheets = || Ok(vec![Sheet { name: "Links", columns: &["line"], rows: Box::new(std::iter::empty()) }]);
        assert_eq!(write_sheets(sheets, 3, full).unwrap_err().kind(), io::ErrorKind::StorageFull);
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn text_reads_back_exactly(text in "([a<>&=é \u{1b}\r\n\t]|_x001B_|_x){1,6}") {
            prop_assert_eq!(&read_back(vec![text.as_str().into()], 3)[0].1[1], &text);
        }
    }
}
