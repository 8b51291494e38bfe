//! Every kind of entry, as `Workbook` gives it.

use std::io::Cursor;

use cellflip::{Error, Invalid, Notation, Workbook};

use super::{book, edit, entries, pack, rows, specimen};

/// The sheet and place of each of the specimen's entries, and its formula in A1 and in R1C1.
const SPECIMEN: [(&str, &str, &str); 17] = [
    ("Data B2", "=A2*Rate", "=RC[-1]*Rate"),
    ("Data array C2:C3", "{=A2:A3}", "{=RC[-2]:R[1]C[-2]}"),
    ("Data format D4:D8 B10:D10", "=A4>$K$1", "=RC[-1]>R1C11"),
    ("Data format D4:D8 B10:D10", "=$K$2", "=R2C11"),
    ("Data validation C:C", "=B1", "=RC[-1]"),
    ("Data validation C:C", "=9", "=9"),
    ("Data format #REF! E6", "=Report!E5", "=Report!R[-1]C"),
    ("Data sparkline F2", "=Data!A2:E2", "=Data!RC[-5]:RC[-1]"),
    ("Data table Sales", "=$A$1:$B$3", "=R1C1:R3C2"),
    ("Report chart 1", "=Data!$B$1", "=Data!R1C2"),
    ("Report chart 1", "=Data!$B$2:$B$3", "=Data!R2C2:R3C2"),
    ("Report chart 2", "=Data!$A$1", "=Data!R1C1"),
    ("Report pivot Totals", "='Data'!$A$1:$B$3", "='Data'!R1C1:R3C2"),
    ("- name Rate", "=Data!$A$2", "=Data!R2C1"),
    ("Report name Next", "=Report!B1", "=Report!RC[1]"),
    ("- link [1]", "../My%20Rates.xlsx", "../My%20Rates.xlsx"),
    ("- link [2]", "MT4|BID", "MT4|BID"),
];

fn specimen_in_a1() -> Vec<String> {
    SPECIMEN.iter().map(|(place, a1, _)| format!("{place} {a1}")).collect()
}

fn edited(old: &str, new: &str) -> Result<Vec<String>, Error> {
    let mut parts = specimen::parts();
    edit(&mut parts, old, new);
    entries(&pack::zip(&parts, false), Notation::A1)
}

#[test]
fn every_kind_has_its_place_and_its_origin() {
    let workbook = pack::zip(&specimen::parts(), true);
    assert_eq!(entries(&workbook, Notation::A1).unwrap(), specimen_in_a1());
    let in_r1c1 = SPECIMEN.map(|(place, _, r1c1)| format!("{place} {r1c1}"));
    assert_eq!(entries(&workbook, Notation::R1C1).unwrap(), in_r1c1);
}

#[test]
fn every_kind_may_be_stored_with_its_equals_sign() {
    for start in ["<f>", "C3\">", "<formula>", "val=\"", "<formula1>", "<m:f>", "<c:f>", "Rate\">"]
    {
        assert_eq!(edited(start, &format!("{start}=")).unwrap(), specimen_in_a1(), "{start}");
    }
}

#[test]
fn a_name_whose_sheet_is_gone_has_none() {
    let mut expected = specimen_in_a1();
    expected[14] = "- name Next =Report!B1".to_owned();
    assert_eq!(edited(r#"localSheetId="1""#, r#"localSheetId="2""#).unwrap(), expected);
}

#[test]
fn a_pivot_table_has_a_line_for_each_source_in_this_workbook() {
    for (source, expected) in [
        (r#"name="Sales""#, &["=Sales"][..]),
        (r#"ref="A:B" sheet="Bob's""#, &["='Bob''s'!$A:$B"]),
        (r#"ref="A1:B3" sheet="Data" r:id="other""#, &[]),
        (r#"/><rangeSet name="One"/><rangeSet name="Two""#, &["=One", "=Two"]),
    ] {
        let lines = edited(r#"ref="A1:B3" sheet="Data""#, source).unwrap();
        let sources = lines.iter().filter_map(|line| line.strip_prefix("Report pivot Totals "));
        assert_eq!(Vec::from_iter(sources), expected);
    }
}

/// The entries that an edit of the specimen adds to it.
fn added_by(old: &str, new: &str) -> Vec<String> {
    let mut lines = edited(old, new).unwrap();
    for line in specimen_in_a1() {
        lines.remove(lines.iter().position(|found| *found == line).expect(&line));
    }
    lines
}

#[test]
fn a_date_axis_is_a_line_for_each_sparkline_of_its_group() {
    let sparkline =
        |at| format!("<x:sparkline><m:f>A9:E9</m:f><m:sqref>{at}</m:sqref></x:sparkline>");
    let [first, second, third] = ["G1", "G2", "G3"].map(sparkline);
    let groups = format!(
        "<x:sparklineGroup><m:f>A1:E1</m:f><x:sparklines>{first}{second}</x:sparklines></x:sparklineGroup>
         <x:sparklineGroup>{third}</x:sparklineGroup><x:sparkline>"
    );
    assert_eq!(
        added_by("<x:sparkline>", &groups),
        ["G1 =A9:E9", "G1 =A1:E1", "G2 =A9:E9", "G2 =A1:E1", "G3 =A9:E9"]
            .map(|rest| format!("Data sparkline {rest}"))
    );
}

#[test]
fn each_different_range_that_a_shape_shows_is_a_line() {
    let shapes = r#"<sp textlink="$B$2"/><sp textlink=""/><grpSp><sp textlink="=$B$2"/></grpSp>
        <pic><a:cameraTool cellRange="Data!$K$1:$L$5"/></pic></wsDr>"#;
    assert_eq!(added_by("</wsDr>", shapes), ["Report shape =$B$2", "Report shape =Data!$K$1:$L$5"]);

    let mut parts = specimen::parts();
    let link = r#"<Relationships><Relationship Id="u" Type="a/chartUserShapes" Target="on.xml"/></Relationships>"#;
    parts.push(("xl/_rels/line.xml.rels".into(), link.into()));
    parts.push((
        "xl/on.xml".into(),
        r#"<userShapes><sp textlink="Data!$C$1"/></userShapes>"#.into(),
    ));
    let lines = entries(&pack::zip(&parts, false), Notation::A1).unwrap();
    assert_eq!(lines[12], "Report shape =Data!$C$1");
}

#[test]
fn only_the_first_branch_of_alternate_content_is_listed() {
    for (before, xml, line) in [
        (
            "<dataValidations>",
            r#"<dataValidation sqref="Z1"><formula1>@</formula1></dataValidation>"#,
            "Data validation Z1",
        ),
        ("<formula2>", "<formula1>@</formula1>", "Data validation C:C"),
        ("</wsDr>", r#"<sp textlink="@"/>"#, "Report shape"),
        ("<cx:nf>", "<f>@</f>", "Report chart 2"),
    ] {
        let branches = |first: &str, [second, third]: [&str; 2]| {
            format!(
                "<mc:AlternateContent><mc:Choice>{first}</mc:Choice><mc:Choice>{second}</mc:Choice>
                 <mc:Fallback>{third}</mc:Fallback></mc:AlternateContent>"
            )
        };
        let [one, two, three, after] = ["Y1", "Y2", "Y3", "Y4"].map(|cell| xml.replace('@', cell));
        let nested = branches(&branches(&one, [&two, &three]), [&branches(&two, ["", ""]), &three]);
        assert_eq!(
            added_by(before, &format!("{nested}{after}{before}")),
            [format!("{line} =Y1"), format!("{line} =Y4")]
        );
    }
}

#[test]
fn a_sheet_may_lead_to_a_part_that_is_not_there_but_no_other_part_may() {
    let without = |lost: &str| {
        let mut parts = specimen::parts();
        parts.retain(|(path, _)| *path != format!("xl/{lost}.xml"));
        entries(&pack::zip(&parts, false), Notation::A1)
    };
    for (lost, kind) in [("table", " table "), ("drawing", " chart "), ("pivot", " pivot ")] {
        let mut expected = specimen_in_a1();
        expected.retain(|line| !line.contains(kind));
        assert_eq!(without(lost).unwrap(), expected);
    }
    for lost in ["line", "cache", "book"] {
        assert!(
            without(lost).unwrap_err().to_string().ends_with(&format!("{lost}.xml is missing"))
        );
    }
}

#[test]
fn no_changed_byte_gives_other_entries_without_an_error() {
    let (whole, expected) = (pack::zip(&specimen::parts(), true), specimen_in_a1());
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 1;
        match entries(&changed, Notation::A1) {
            Ok(found) => assert_eq!(found, expected, "byte {at}"),
            Err(error) => assert!(matches!(error, Error::Read(_)), "byte {at}: {error}"),
        }
    }
}

#[test]
fn the_iterator_ends_after_a_read_error_and_can_start_again() {
    let mut parts = specimen::parts();
    edit(&mut parts, "</wsDr>", "");
    let mut workbook = Workbook::open(Cursor::new(pack::zip(&parts, true))).unwrap();
    for _ in 0..2 {
        let mut entries = workbook.entries();
        assert_eq!(entries.by_ref().take(9).flatten().count(), 9);
        assert!(matches!(entries.next(), Some(Err(Error::Read(_)))));
        assert!(entries.next().is_none() && entries.next().is_none());
    }
}

#[test]
fn a_bad_formula_is_an_entry_and_does_not_end_the_iterator() {
    let cells = rows(&[("A1", "T["), ("A2", r#"<f t="shared" si="0"/>"#), ("A3", "B3")]);
    let mut workbook = Workbook::open(Cursor::new(book(&cells))).unwrap();
    let formulas = workbook.entries().map(|entry| entry.unwrap().formula(Notation::A1));
    assert_eq!(
        Vec::from_iter(formulas),
        [Err(Invalid::UnclosedBracket), Err(Invalid::MissingSharedFormula), Ok("=B3".to_owned())]
    );
}
