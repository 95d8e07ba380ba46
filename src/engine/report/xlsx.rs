//! The workbook: a zip of its worksheets, and of the parts that list them.
//!
//! rust_xlsxwriter was rejected: it is slower, and panics when its temporary file meets a full disk.

use std::io::{self, Seek, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

use super::model::Answer;
use super::sheets::{self, StoredSheet};
use super::worksheet::{DECLARATION, SCHEMAS, Worksheet};
use crate::scratch::{Buffer, Records, Scratch};

/// Excel allows one row more, which the header takes.
const ROWS_IN_A_SHEET: u64 = (1 << 20) - 1;

const MEDIA_TYPE: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";
/// Cells use style 0, which is plain, and headers use style 1, which is bold.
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
    let sheets = sheets::workbook(answer, scratch)?;
    // A zip is written by seeking, which a pipe cannot do, so it goes to scratch space first.
    let zip = write_sheets(&sheets, ROWS_IN_A_SHEET, answer.threads, Buffer::new(scratch))?;
    zip.finish()?.copy_to(0, out)
}

/// A table with more rows than `rows_in_a_sheet` continues on further worksheets, such as "Links 2".
fn write_sheets<W: Write + Seek + Send>(
    sheets: &[StoredSheet],
    rows_in_a_sheet: u64,
    threads: usize,
    out: W,
) -> io::Result<W> {
    let mut zip = ZipWriter::new(out);
    let mut names = Vec::new();
    for sheet in sheets {
        let all_rows: u64 = sheet.rows.iter().map(Records::count).sum();
        let mut readers: Vec<_> = sheet.rows.iter().map(Records::reader).collect::<io::Result<_>>()?;
        for part in 0..all_rows.div_ceil(rows_in_a_sheet).max(1) {
            names.push(if part == 0 { sheet.name.to_owned() } else { format!("{} {}", sheet.name, part + 1) });
            let row_count = rows_in_a_sheet.min(all_rows - part * rows_in_a_sheet);
            let worksheet = Worksheet { columns: sheet.columns, row_count, readers: &mut readers };
            worksheet.write(&format!("xl/worksheets/sheet{}.xml", names.len()), &mut zip, threads)?;
        }
    }
    for (path, xml) in other_parts(&names) {
        zip.start_file(path, SimpleFileOptions::default())?;
        write!(zip, "{DECLARATION}{xml}")?;
    }
    Ok(zip.finish()?)
}

/// Returns the parts that tell a spreadsheet program which sheets there are, each with its path in the zip.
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

#[cfg(test)]
mod tests {
    use calamine::{Reader, Xlsx};
    use proptest::prelude::*;

    use super::*;
    use crate::report::cell::Cell;
    use crate::report::sheets::Sheet;

    fn stored(cells: Vec<Cell>) -> StoredSheet {
        let rows = Box::new(cells.into_iter().map(|cell| Ok(vec![cell])));
        Sheet { name: "Links", columns: &["line"], rows }.store(&Scratch::in_folder(&std::env::temp_dir())).unwrap()
    }

    fn read_back(cells: Vec<Cell>, rows_in_a_sheet: u64) -> Vec<(String, Vec<String>)> {
        let file = write_sheets(&[stored(cells)], rows_in_a_sheet, 1, io::Cursor::new(Vec::new())).unwrap();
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
        let error = write_sheets(&[stored(Vec::new())], 3, 1, full).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    }

    #[test]
    fn batches_from_several_threads_and_reports_make_one_sound_file() {
        let texts: Vec<String> = (0..9000_u64).map(|row| format!("{:0100x}", row.wrapping_pow(13))).collect();
        let rows = texts.chunks(4000).flat_map(|texts| stored(texts.iter().cloned().map(Cell::from).collect()).rows);
        let sheets = [StoredSheet { name: "Links", columns: &["url"], rows: rows.collect() }];
        let write = |threads| write_sheets(&sheets, 5000, threads, io::Cursor::new(Vec::new())).unwrap();
        let file = write(3);
        assert_eq!(file.get_ref(), write(1).get_ref());

        // Reading a member to its end verifies its length and checksum.
        let mut zip = zip::ZipArchive::new(file.clone()).unwrap();
        for index in 0..zip.len() {
            io::copy(&mut zip.by_index(index).unwrap(), &mut io::sink()).unwrap();
        }
        let worksheets = Xlsx::new(file).unwrap().worksheets();
        let read = worksheets.iter().flat_map(|(_, cells)| cells.rows().skip(1)).map(|row| row[0].to_string());
        assert!(read.eq(texts));
    }

    proptest! {
        #![proptest_config(crate::seeded(200))]
        #[test]
        fn text_reads_back_exactly(text in "([a<>&=é \u{1b}\r\n\t]|_x001B_|_x){1,6}") {
            prop_assert_eq!(&read_back(vec![text.as_str().into()], 3)[0].1[1], &text);
        }
    }
}
