//! What is listed, and how.

use std::num::NonZeroUsize;

use bstr::ByteSlice;
use cellflip::{Error, Invalid, Notation, OnError};

use super::{book, edit, everything, in_groups, list, listed, pack, rows};

const FOLLOWER: &str = r#"<f t="shared" si="7"/>"#;

fn shared(text: &str, range: &str) -> String {
    format!(r#"<f t="shared" si="7" ref="{range}">{text}</f>"#)
}

#[test]
fn sheets_come_in_the_workbooks_order_in_either_notation() {
    let (first, second) = (rows(&[("B2", "A1*$C$1"), ("B3", "<v>7</v>")]), rows(&[("A1", "Z!B2")]));
    let mut parts = pack::parts(&[("Z", first.as_bytes()), ("P&amp;L", second.as_bytes())]);
    parts.reverse();
    let workbook = pack::zip(&parts, true);
    assert_eq!(listed(&workbook, Notation::A1), "Z\tB2\t=A1*$C$1\nP&L\tA1\t=Z!B2\n");
    assert_eq!(
        listed(&workbook, Notation::R1C1),
        "Z\tB2\t=R[-1]C[-1]*R1C3\nP&L\tA1\t=Z!R[1]C[1]\n"
    );
}

#[test]
fn a_shared_formula_moves_from_the_cell_that_holds_it() {
    for (text, moved) in [
        ("$B$1+$B1+B$1+B1", "$B$1+$B2+A$1+A2"),
        ("SUM(B:$C,1:1)", "SUM(A:$C,2:2)"),
        (r#"'Q1'!B1&amp;Q1!B1&amp;"B1"&amp;LOG10(B1:X)"#, r#"'Q1'!A2&Q1!A2&"B1"&LOG10(A2:X)"#),
        ("A1048576", "XFD1"),
    ] {
        let out =
            listed(&book(&rows(&[("F5", &shared(text, "E5:F6")), ("E6", FOLLOWER)])), Notation::A1);
        assert_eq!(out.lines().nth(1), Some(&*format!("S\tE6\t={moved}")));
    }
}

#[test]
fn arrays_and_data_tables_are_one_line_each() {
    let workbook = book(&rows(&[
        ("B1", r#"<f t="array" ref="B1:B2">A1:A2*2</f>"#),
        ("B2", r#"<f ca="1"/>"#),
        ("C3", r#"<f t="dataTable" ref="C3:D4" dt2D="1" dtr="1" r1="E1" r2="E2"/>"#),
        ("C6", r#"<f t="dataTable" ref="C6:D6" dtr="true" r1="E1"/>"#),
        ("C8", r#"<f t="dataTable" ref="C8" r1="E1" del1="1"/>"#),
    ]));
    let expected = "S\tarray B1:B2\t{=A1:A2*2}\nS\tarray C3:D4\t{=TABLE(E1,E2)}\nS\tarray C6:D6\t{=TABLE(E1,)}\nS\tC8\t{=TABLE(,#REF!)}\n";
    assert_eq!(listed(&workbook, Notation::A1), expected);
    assert!(
        listed(&workbook, Notation::R1C1).starts_with("S\tarray B1:B2\t{=RC[-1]:R[1]C[-1]*2}\n")
    );
}

#[test]
fn escapes_are_undone_and_control_characters_are_spaces() {
    for (stored, field) in [
        (r#"A1&lt;&gt;"&#233;,&#x1F600;""#, r#"=A1<>"é,😀""#),
        ("<f><![CDATA[A1<]]><!-- x -->2</f>", "=A1<2"),
        ("_xlfn.X(\"_x000D_\")\r\n+1", "=_xlfn.X(\" \") +1"),
        (r#""_x005F_x0041__xD83D__xDE00_""#, r#"="_x0041_😀""#),
        ("\"a\u{2028}b\u{2029}c\u{202e}d\u{2066}e\"", "=\"a b c d e\""),
        ("A1−B1+$", "=A1−B1+$"),
    ] {
        assert_eq!(
            listed(&book(&rows(&[("B1", stored)])), Notation::A1),
            format!("S\tB1\t{field}\n")
        );
    }
    let parts = pack::parts(&[("&quot;a_x0009_b", rows(&[("B1", "1")]).as_bytes())]);
    assert_eq!(listed(&pack::zip(&parts, true), Notation::A1), "\"a b\tB1\t=1\n");
}

#[test]
fn rows_and_cells_with_no_number_follow_the_last() {
    let workbook = book(
        r#"<row><c/><c><f>1</f></c></row><row r="4"><c r="C4"/><c><f>2</f></c></row><row><c><f>3</f></c></row>"#,
    );
    assert_eq!(listed(&workbook, Notation::A1), "S\tB1\t=1\nS\tD4\t=2\nS\tA5\t=3\n");
}

#[test]
fn workbooks_vary() {
    let plain = pack::parts(&[("S", rows(&[("B1", "A1")]).as_bytes())]);
    let edits: [&[(&str, &str)]; 8] = [
        &[("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument")],
        &[
            ("<f>", "<x:f>"),
            ("</f>", "</x:f>"),
            ("<c ", "<x:c "),
            ("</c>", "</x:c>"),
            ("r:id", "rel:id"),
        ],
        &[("xl/", "a/b/"), ("workbook.xml", "Book.XML")],
        &[("Target=\"worksheets/", "Target=\"/XL/worksheets/")],
        &[("Target=\"worksheets/sheet1", "Target=\"../xl/./worksheets/sheet%31")],
        &[("xl/", "xl\\"), ("worksheets/", "worksheets\\")],
        &[("</sheetData>", "</sheetData><extLst><row><c><f>Z9</f></c></row><f>Z9</f></extLst>")],
        &[("<sheets>", r#"<sheets><sheet name="Module" r:id=""/>"#)],
    ];
    for edits in edits {
        let mut parts = plain.clone();
        edits.iter().for_each(|(old, new)| edit(&mut parts, old, new));
        assert_eq!(
            listed(&pack::zip(&parts, true), Notation::R1C1),
            "S\tB1\t=RC[-1]\n",
            "{edits:?}"
        );
    }
    let encodings: [fn(String) -> Vec<u8>; 2] =
        [String::into_bytes, |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        let marked = |(path, bytes): &(String, Vec<u8>)| {
            (path.clone(), encode(format!("\u{feff}{}", str::from_utf8(bytes).unwrap())))
        };
        let parts = plain.iter().map(marked).collect();
        assert_eq!(listed(&pack::zip(&parts, false), Notation::R1C1), "S\tB1\t=RC[-1]\n");
    }
}

#[test]
fn a_bad_formula_follows_the_policy_and_has_its_cell_for_a_place() {
    let workbook = book(&rows(&[("B1", "A1"), ("B2", "A2+T["), ("B3", FOLLOWER), ("B4", "A4")]));
    let with = |on_error| {
        let mut options = everything(Notation::R1C1);
        options.on_error = on_error;
        list(&workbook, &options)
    };
    let (out, result) = with(OnError::Stop);
    assert_eq!(out, "S\tB1\t=RC[-1]\n");
    assert_eq!(result.unwrap_err().to_string(), "line 2: a bracket is not closed: \"A2+T[\"");
    for (on_error, between) in [
        (OnError::Skip, ""),
        (OnError::Keep, "S\tB2\t=A2+T[\nS\tB3\t=\n"),
        (OnError::Blank, "S\tB2\t\nS\tB3\t\n"),
    ] {
        let (out, summary) = with(on_error);
        assert_eq!(out, format!("S\tB1\t=RC[-1]\n{between}S\tB4\t=RC[-1]\n"));
        let summary = summary.unwrap();
        let last = &summary.first_invalid[1];
        assert_eq!((summary.records, summary.invalid), (4, 2));
        assert_eq!((last.line, last.cause), (3, Invalid::MissingSharedFormula));
    }
}

#[test]
fn a_long_sheet_gives_the_same_on_one_thread_and_two() {
    const ROWS: usize = 30_000;
    let cells = format!("<row><c>{}</c></row>", shared("B1", "A1:A30000"))
        + &format!("<row><c>{FOLLOWER}</c></row>").repeat(ROWS - 1);
    let expected = String::from_iter((1..=ROWS).map(|row| format!("S\tA{row}\t=B{row}\n")));
    let stored = |rows: &str| pack::zip(&pack::parts(&[("S", rows.as_bytes())]), false);
    let mut options = everything(Notation::A1);
    for threads in [1, 2] {
        options.threads = NonZeroUsize::new(threads);
        assert!(list(&stored(&cells), &options).0 == expected);

        let (out, result) =
            list(&stored(&format!("{cells}<row><c><f>[</f></c></row>{cells}")), &options);
        assert!(
            out == expected
                && matches!(result, Err(Error::Record(record)) if record.line == 30_001)
        );
        // The same fault, where it comes of damage.
        let damaged = stored(&cells).replace(">B1<", ">[1<");
        assert!(matches!(list(&damaged, &options).1, Err(Error::Read(_))));

        let mut groups = in_groups(Notation::A1);
        groups.threads = options.threads;
        assert_eq!(list(&stored(&cells), &groups).0, "S\tA1:A30000\t=B1\n");
    }
}

#[test]
fn spaces_and_foreign_attributes_change_nothing() {
    let rows = r#"<row r=" 1 "><c z:r="Z9" r=" A1"><f z:t="array" t="shared" si=" 0">B1</f></c></row>
        <row><c><f t="shared" si="0">
        </f></c><c><f> </f></c><c><f t="dataTable" dt2D=" true" r1="E1" r2="E2"/></c></row>"#;
    assert_eq!(
        listed(&book(rows), Notation::A1),
        "S\tA1\t=B1\nS\tA2\t=B2\nS\tC2\t{=TABLE(E1,E2)}\n"
    );
}

#[test]
fn a_stored_equals_sign_is_not_doubled() {
    let cells = rows(&[("B1", &shared("=A1*2", "B1:B2")), ("B2", FOLLOWER), ("B3", "=")]);
    assert_eq!(listed(&book(&cells), Notation::A1), "S\tB1\t=A1*2\nS\tB2\t=A2*2\n");
}

#[test]
fn a_span_of_sheets_needs_no_quotes_if_the_workbook_has_both() {
    let cells = rows(&[("B1", &shared("SUM(Q1:Q4!B1)", "B1:B2")), ("B2", FOLLOWER)]);
    for (first, expected) in [("Q1", "=SUM(Q1:Q4!B2)"), ("Other", "=SUM(Q2:Q4!B2)")] {
        let parts = pack::parts(&[(first, b""), ("Q4", cells.as_bytes())]);
        let out = listed(&pack::zip(&parts, true), Notation::A1);
        assert_eq!(out, format!("Q4\tB1\t=SUM(Q1:Q4!B1)\nQ4\tB2\t{expected}\n"));
    }
}

#[test]
fn a_sheet_with_an_empty_id_has_no_part_though_one_is_left_over() {
    let cells = rows(&[("B1", "A1")]);
    let mut parts = pack::parts(&[("Old", cells.as_bytes()), ("S", cells.as_bytes())]);
    edit(&mut parts, "r:id=\"id1\"", "r:id=\"\"");
    assert_eq!(listed(&pack::zip(&parts, true), Notation::A1), "S\tB1\t=A1\n");
}
