//! Each limit refuses by name just past its value, in every reader.

use crate::support::*;

#[track_caller]
fn is_refused(input: impl AsRef<[u8]>, flags: &[&str], limit: &str) {
    let error = &report(input, &[&["--domain", "example.com"], flags].concat())["error"];
    assert_eq!(error["code"], "too_large", "{error}");
    assert_says(&error["message"], limit);
}

#[test]
fn links() {
    assert_eq!(report(list(3), &["--max-links", "3"])["total_links"], 3);
    is_refused(list(4), &["--max-links", "3"], "3 links");
    for file in ["screaming-frog.xlsx", "lychee.json", "sitemap.xml", "../cases/base-root.html"] {
        is_refused(fixture(&format!("formats/{file}")), &["--max-links", "1"], "limit of 1 ");
    }
    let both = reports(zipped(&[("a", list(2).as_bytes()), ("b", list(2).as_bytes())]), &["--max-links", "3"]);
    assert_eq!(both[1]["error"]["code"], "too_large");
}

#[test]
fn unpacked_bytes() {
    let flags = ["--max-unpacked-bytes", "10240"];
    is_refused(zipped(&[("bomb", &[b'\n'; 1 << 20])]), &flags, "10 KiB");
    is_refused(fixture("formats/screaming-frog.xlsx"), &flags, "10 KiB");
}

#[test]
fn one_item() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let long = "a".repeat(30_000);
    workbook.add_worksheet().write_string(0, 0, format!("/{long}")).unwrap();
    is_refused(workbook.save_to_buffer().unwrap(), &["--max-item-bytes", "20480"], "20 KiB");
    for shape in [
        "/{}",
        "url,title\n/a,\"\n{}\"",
        "{\"urls\": [\"/{}\"]}",
        "<urlset><url><loc>/{}</loc></url></urlset>",
        "<a href=\"/{}\">",
    ] {
        is_refused(shape.replace("{}", &long), &["--max-item-bytes", "20480"], "20 KiB");
    }
}

#[test]
fn nesting() {
    let nested = |levels| (0..levels).fold(FIVE_LINKS.as_bytes().to_vec(), |inner, _| zipped(&[("inner", &inner)]));
    assert_eq!(report(nested(4), &[])["total_links"], 5);
    is_refused(nested(5), &[], "4 levels");
    let forward = "From: a@example.org\nSubject: s\nContent-Type: message/rfc822\n\n";
    is_refused(format!("{}From: a@example.org\nSubject: s\n\n/a", forward.repeat(4)), &[], "4 levels");
    is_refused(forward.repeat(50_000), &[], "1,000 files");
    is_refused(forward.replace("Type:", "Type :").repeat(50_000), &[], "1,000 files");
    assert_says(&report("[".repeat(100_000), &[])["error"], "nested too deeply");
}

#[test]
fn a_long_address_counts_once_for_each_link_under_it() {
    let (address, flags) = (format!("https://example.com/{}/", "a".repeat(5000)), ["--max-unpacked-bytes", "102400"]);
    let page = |links| format!("<base href=\"{address}\">{}", "<a href=x></a>".repeat(links));
    assert_eq!(report(page(10), &[&["--domain", "example.com"], &flags[..]].concat())["total_links"], 10);
    is_refused(page(30), &flags, "100 KiB");
    assert_says(&report(format!("Site: {address}\n{}", "x/y\n".repeat(30)), &flags)["error"], "100 KiB");
}

#[test]
fn a_mail_of_countless_lines_or_parts() {
    let mail = |kind: &str, body: String| format!("From: a@example.org\nContent-Type: {kind}\n\n{body}");
    is_refused(mail("text/plain", "\n".repeat(2_500_001)), &[], "2,500,000 lines");
    for parts in [1001, 200_000] {
        is_refused(mail("multipart/mixed; boundary=b", "--b\n\n/a\n".repeat(parts) + "--b--"), &[], "1,000 files");
    }
}

#[test]
fn json_records_are_charged_once() {
    let lines = "{\"source\": \"https://example.com/\", \"url\": \"https://example.com/a\"}\n".repeat(100);
    assert_eq!(report(&lines, &["--max-unpacked-bytes", &lines.len().to_string()])["total_links"], 100);
}

fn workbook_with(shared_strings: &str, sheet: &str) -> Vec<u8> {
    let plain = rust_xlsxwriter::Workbook::new().save_to_buffer().unwrap();
    let mut plain = zip::ZipArchive::new(std::io::Cursor::new(plain)).unwrap();
    let kept = ["_rels/.rels", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"];
    let kept = kept.map(|name| (name, std::io::read_to_string(plain.by_name(name).unwrap()).unwrap()));
    let own = [
        ("xl/sharedStrings.xml", format!("<sst>{shared_strings}</sst>")),
        ("xl/worksheets/sheet1.xml", format!("<worksheet>{sheet}</worksheet>")),
        (
            "xl/worksheets/_rels/sheet1.xml.rels",
            format!("<Relationships><Relationship Id='{}'/></Relationships>", "x".repeat(1 << 20)),
        ),
    ];
    zipped(&kept.iter().chain(&own).map(|(name, xml)| (*name, xml.as_bytes())).collect::<Vec<_>>())
}

#[test]
fn a_row_is_one_item_whatever_its_cells_share() {
    let row = format!("<sheetData><row>{}</row></sheetData>", "<c t='s'><v>0</v></c>".repeat(20));
    is_refused(workbook_with(&format!("<si><t>{}</t></si>", "x".repeat(1 << 20)), &row), &[], "16 MiB");
    let keys: String = (0..5).map(|key| format!(",\"{key}\":\"{}\"", "x".repeat(5000))).collect();
    is_refused(format!("{{\"url\":\"/a\"{keys}}}\n").repeat(2), &["--max-item-bytes", "20480"], "20 KiB");
}

#[test]
fn an_xls_with_one_far_cell_is_refused_before_its_sheet_is_filled() {
    let mut workbook = fixture("formats/links.xls");
    // A record of a text cell starts with its kind and length, and then gives its row and its column.
    let record = memchr::memmem::rfind(&workbook, b"\xfd\x00\x0a\x00").unwrap();
    workbook[record + 4..record + 8].copy_from_slice(b"\xff\xff\xff\x00");
    is_refused(workbook, &[], "5,000,000 cells");
}
