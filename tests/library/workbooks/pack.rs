//! Makes small workbooks, for the tests, the fuzz target and the race.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

/// Paths, and what they hold.
pub type Parts = Vec<(String, Vec<u8>)>;

const MAIN: &str = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006";
const RELATIONSHIPS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const TYPES: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/// Each sheet is its name and its rows, as XML. The sheets are the last parts.
pub fn parts(sheets: &[(&str, &[u8])]) -> Parts {
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>"#)
    };
    let links = |all: &str| {
        format!(r#"<Relationships xmlns="{PACKAGE}/relationships">{all}</Relationships>"#)
    };
    let declare = |path: &str, kind: &str| {
        format!(r#"<Override PartName="/xl/{path}" ContentType="{TYPES}.{kind}+xml"/>"#)
    };

    let (mut types, mut names, mut targets) =
        (declare("workbook.xml", "sheet.main"), String::new(), String::new());
    let mut parts = Parts::new();
    for (number, (name, rows)) in (1..).zip(sheets) {
        let (id, path) = (format!("id{number}"), format!("worksheets/sheet{number}.xml"));
        types += &declare(&path, "worksheet");
        names += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="{id}"/>"#);
        targets += &link(&id, "worksheet", &path);
        let start = format!(r#"<worksheet xmlns="{MAIN}"><sheetData>"#);
        parts.push((
            format!("xl/{path}"),
            [start.as_bytes(), rows, b"</sheetData></worksheet>"].concat(),
        ));
    }
    let others = [
        (
            "[Content_Types].xml",
            format!(r#"<Types xmlns="{PACKAGE}/content-types">{types}</Types>"#),
        ),
        ("_rels/.rels", links(&link("id", "officeDocument", "xl/workbook.xml"))),
        ("xl/_rels/workbook.xml.rels", links(&targets)),
        (
            "xl/workbook.xml",
            format!(
                r#"<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}"><sheets>{names}</sheets></workbook>"#
            ),
        ),
    ];
    others
        .into_iter()
        .map(|(path, text)| (path.to_owned(), text.into_bytes()))
        .chain(parts)
        .collect()
}

pub fn zip(parts: &Parts, is_compressed: bool) -> Vec<u8> {
    let method =
        if is_compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in parts {
        zip.start_file(path, SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
