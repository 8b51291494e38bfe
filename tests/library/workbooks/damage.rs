//! What is refused, and the limits.

use bstr::ByteSlice;
use cellflip::harness::{Question, Request};
use cellflip::{Error, Invalid, Notation, OnError};

use super::{book, edit, everything, list, listed, pack, rows};

#[track_caller]
fn assert_refused(workbook: &[u8], words: &str) {
    match list(workbook, &everything(Notation::A1)).1 {
        Err(Error::Read(error)) => assert!(error.to_string().contains(words), "{words}: {error}"),
        other => panic!("{words}: {other:?}"),
    }
}

fn two_sheets() -> pack::Parts {
    let cells = rows(&[("B1", "A1+\"x\""), ("B2", "A2")]);
    pack::parts(&[("S", cells.as_bytes()), ("T", cells.as_bytes())])
}

#[test]
fn no_changed_byte_and_no_cut_gives_another_list_without_an_error() {
    for is_compressed in [true, false] {
        let whole = pack::zip(&two_sheets(), is_compressed);
        let expected = listed(&whole, Notation::A1);
        for (at, flip) in (0..whole.len()).flat_map(|at| [(at, 1), (at, 0x22), (at, 0x80)]) {
            let mut changed = whole.clone();
            changed[at] ^= flip;
            for damaged in [&changed[..], &whole[..at]] {
                match list(damaged, &everything(Notation::A1)) {
                    (out, Ok(_)) => assert_eq!(out, expected, "byte {at}"),
                    (_, Err(error)) => {
                        assert!(matches!(error, Error::Read(_)), "byte {at}: {error}")
                    }
                }
            }
        }
    }
}

#[test]
fn a_lost_or_malformed_part_is_damage() {
    for lost in ["xl/worksheets/sheet2.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"] {
        let mut parts = two_sheets();
        parts.retain(|(path, _)| path != lost);
        assert_refused(&pack::zip(&parts, true), lost);
    }
    for (old, new) in [
        ("</sheetData></worksheet>", ""),
        ("</c>", "</v>"),
        ("Id=\"id2\"", "Id=\"other\""),
        ("Id=\"id2\"", "Id=\"id1\""),
        ("Target=\"worksheets/sheet2.xml", "Target=\"workbook.xml"),
        ("r:id=\"id2\"", "r:id=\"id1\""),
        (" r:id=\"id2\"", ""),
        ("<row>", "<c/><row>"),
        ("<row>", "<row><mc:AlternateContent/>"),
        ("<f>A2", "<f t=\"array\" ref=\"B2:XFE2\">A2"),
        ("\"B2\"", "\"B0\""),
        ("\"B2\"", "\"XFE2\""),
        ("A2", "&nbsp;"),
        ("<v>1</v>", &"<v>".repeat(300)),
    ] {
        let mut parts = two_sheets();
        edit(&mut parts, old, new);
        assert_refused(&pack::zip(&parts, true), "damaged");
    }
}

#[test]
fn a_formula_of_no_known_type_is_reported() {
    let with = |formula| book(&rows(&[("B1", formula), ("B2", "A2"), ("B3", "A3"), ("B4", "A4")]));
    for formula in [r#"<f t="sharedx" si="0"/>"#, r#"<f t="arrays" ref="B1:C1">A1</f>"#] {
        assert_refused(&with(formula), "is not valid");
    }
    for formula in [r#"<f si="0"/>"#, r#"<f t="normal" si="0"/>"#] {
        let result = list(&with(formula), &everything(Notation::A1)).1;
        let Err(Error::Record(record)) = result else { panic!("{formula}: {result:?}") };
        assert_eq!(record.cause, Invalid::MissingSharedFormula);
    }
    for formula in [r#"<f t="normal">A1</f>"#, r#"<f si="0">A1</f>"#] {
        assert!(listed(&with(formula), Notation::A1).starts_with("S\tB1\t=A1\n"));
    }
}

#[test]
fn a_refusal_names_its_sheet_or_its_part() {
    for (old, new, words) in [
        (
            "\"B2\"",
            "\"XFE2\"",
            "in the sheet S: the workbook is cut off or damaged: row 2, column 16385",
        ),
        ("</workbook>", "", "in xl/workbook.xml: the workbook is cut off or damaged"),
    ] {
        let mut parts = two_sheets();
        edit(&mut parts, old, new);
        assert_refused(&pack::zip(&parts, true), words);
    }
}

#[test]
fn a_sheet_is_lost_whatever_declares_it() {
    let mut parts = two_sheets();
    edit(&mut parts, "spreadsheetml.worksheet+xml", "macrosheet+xml");
    parts.pop();
    assert_refused(&pack::zip(&parts, true), "sheet2.xml is lost");

    let mut parts = two_sheets();
    edit(&mut parts, "spreadsheetml.worksheet+xml", "xml");
    edit(&mut parts, "Id=\"id2\"", "Id=\"other\"");
    assert_refused(&pack::zip(&parts, true), "sheet2.xml is lost");
}

#[test]
fn other_formats_are_named() {
    let only = |path: &str| pack::zip(&vec![(path.to_owned(), b"x".to_vec())], false);
    assert_refused(&only("mimetype"), "OpenDocument");
    assert_refused(&only("notes.txt"), "a zip file, but not");
    assert_refused(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "xls workbook or an encrypted");
    assert_refused(b"=A1\n", "not an xlsx");
    for (old, new, words) in [
        ("workbook.xml", "workbook.bin", "xlsb"),
        ("<workbook", "<document", "a zip file, but not"),
    ] {
        let mut parts = two_sheets();
        edit(&mut parts, old, new);
        assert_refused(&pack::zip(&parts, true), words);
    }
}

#[test]
fn a_node_and_a_formula_have_limits() {
    let with_value = |length| {
        pack::zip(
            &pack::parts(&[(
                "S",
                rows(&[("A1", &format!("<v>{}</v>", "1".repeat(length)))]).as_bytes(),
            )]),
            false,
        )
    };
    assert_eq!(listed(&with_value(15 << 20), Notation::A1), "");
    assert_refused(&with_value(17 << 20), "16 MiB");

    let mut options = everything(Notation::A1);
    options.on_error = OnError::Keep;
    let (out, result) = list(&book(&rows(&[("A1", &"1&amp;".repeat(600_000))])), &options);
    assert!(
        out.is_empty()
            && matches!(result, Err(Error::Record(record)) if record.cause == Invalid::TooLong)
    );
}

#[test]
fn a_sheets_name_has_a_limit() {
    let named = |length| pack::zip(&pack::parts(&[(&"é".repeat(length), b"")]), false);
    assert_eq!(listed(&named(255), Notation::A1), "");
    assert_refused(&named(256), "255 characters");
}

#[test]
fn a_search_has_a_limit_on_a_formats_references_times_its_areas() {
    let search = |count: u32| {
        let areas = "B2 ".repeat(count as usize);
        let formula = String::from_iter((1..=count).map(|row| format!("+C{row}")));
        let workbook = book(&format!(
            r#"</sheetData><conditionalFormatting sqref="{areas}"><formula>{formula}</formula></conditionalFormatting><sheetData>"#
        ));
        let question = Question::Reads(vec!["S!A1".parse().unwrap()]);
        list(&workbook, &Request::new(question, Notation::A1)).1
    };
    assert!(search(100).is_ok());
    assert!(search(4_200).unwrap_err().to_string().contains("limit on references and areas"));
}

#[test]
fn cells_and_sheets_are_never_passed_over() {
    for list in ["sheetData", "sheets"] {
        let mut parts = two_sheets();
        let (start, end) = (format!("<{list}>"), format!("</{list}>"));
        edit(&mut parts, &start, &format!("<mc:AlternateContent><mc:Fallback>{start}"));
        edit(&mut parts, &end, &format!("{end}</mc:Fallback></mc:AlternateContent>"));
        assert_refused(&pack::zip(&parts, true), "is out of place");
    }
    let mut parts = two_sheets();
    let control =
        "<mc:AlternateContent><control><xdr:row>1</xdr:row></control></mc:AlternateContent>";
    edit(&mut parts, "</sheetData>", &format!("</sheetData>{control}"));
    assert_eq!(listed(&pack::zip(&parts, true), Notation::A1).lines().count(), 4);
}

#[test]
fn two_parts_of_one_name_are_refused_only_if_it_is_read() {
    let with = |paths: &[&str]| {
        let mut parts = two_sheets();
        parts.extend(paths.iter().map(|&path| (path.to_owned(), b"<worksheet/>".to_vec())));
        // The writer refuses a name that it has had, so `?` becomes `.` afterwards.
        pack::zip(&parts, false).replace("?xml", ".xml")
    };
    for twin in
        ["XL/worksheets/Sheet1.xml", "xl\\worksheets/sheet1.xml", "xl/worksheets/sheet1?xml"]
    {
        assert_refused(&with(&[twin]), "two parts have the name xl/worksheets/sheet1.xml");
    }
    assert_eq!(listed(&with(&["a.xml", "A.xml", "a?xml"]), Notation::A1).lines().count(), 4);
}

#[test]
fn a_declared_encoding_counts_only_if_the_part_is_not_unicode() {
    let with = |declared: &str, encode: fn(&str) -> Vec<u8>| {
        let mut parts = pack::parts(&[("S", rows(&[("B1", "\"é\"")]).as_bytes())]);
        let sheet = &mut parts.last_mut().unwrap().1;
        let declaration = format!(r#"<?xml version="1.0" encoding="{declared}"?>"#);
        *sheet = encode(&(declaration + str::from_utf8(sheet).unwrap()));
        pack::zip(&parts, true)
    };
    for declared in ["ISO-8859-1", "UTF-16"] {
        assert_eq!(listed(&with(declared, |text| text.into()), Notation::A1), "S\tB1\t=\"é\"\n");
    }
    let latin = |text: &str| text.chars().map(|character| character as u8).collect();
    assert_refused(&with("ISO-8859-1", latin), "is in ISO-8859-1");
    assert_refused(&with("UTF-8", latin), "not UTF-8");
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_refused(&with("UTF-16BE", wide), "is in UTF-16BE");
}
