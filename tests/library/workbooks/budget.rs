//! One limit holds for all that is remembered of a workbook.

use cellflip::{Cell, Notation};

use super::{edit, entries, in_groups, list, pack, specimen};

/// So many sheets leave about 16 MiB of the 256.
const SHEETS_THAT_FIT: usize = 983_000;

/// The specimen with `count` more sheets, and with `xml` before the tag `before`.
fn workbook(count: usize, before: &str, xml: &str) -> Vec<u8> {
    let mut parts = specimen::parts();
    edit(&mut parts, before, &format!("{xml}{before}"));
    edit(&mut parts, "</sheets>", &(r#"<sheet r:id=""/>"#.repeat(count) + " </sheets>"));
    pack::zip(&parts, false)
}

fn is_over_limit<T>(result: Result<T, cellflip::Error>) -> bool {
    result.inspect_err(|error| assert!(error.to_string().contains("256 MiB"), "{error}")).is_err()
}

#[test]
fn sheets_alone_reach_it() {
    let with = |count| is_over_limit(entries(&workbook(count, "</sheets>", " "), Notation::A1));
    assert_eq!([SHEETS_THAT_FIT, 2 * SHEETS_THAT_FIT].map(with), [false, true]);
}

#[test]
fn each_other_kind_adds_to_the_same_budget() {
    let long = "a".repeat(800_000);
    for (before, tag) in [
        (r#"<Relationship Id="book""#, r#"<Relationship Id="%" Target="@"/>"#),
        ("</definedNames>", r#"<definedName name="n%">@</definedName>"#),
        ("<c r=\"B2\">", r#"<c><f t="shared" si="%" ref="B2:B1048576">@</f></c>"#),
        ("<cfRule><formula>", "<formula>@</formula>"),
        ("<cx:nf>", "<f>@%</f>"),
        ("</table>", r#"<tableColumn name="@%"/>"#),
    ] {
        let spell = |number: u32| tag.replace('%', &number.to_string()).replace('@', &long);
        let xml = String::from_iter((0..25).map(spell));
        let with = |count| is_over_limit(entries(&workbook(count, before, &xml), Notation::A1));
        assert_eq!([0, SHEETS_THAT_FIT].map(with), [false, true], "{tag}");
    }
}

/// A row whose every other cell shares `text`, so that none joins another.
fn wide_row(text: &str, columns: u32) -> String {
    let cell = |column| {
        let (cell, text) = (Cell::new(1, column).unwrap(), if column == 1 { text } else { "" });
        format!(r#"<c r="{cell}"><f t="shared" si="0">{text}</f></c>"#)
    };
    format!("<row>{}</row>", String::from_iter((1..columns).step_by(2).map(cell)))
}

#[test]
fn groups_that_wait_count() {
    let group = |text: &str| {
        let workbook = pack::zip(&pack::parts(&[("S", wide_row(text, 16_384).as_bytes())]), false);
        list(&workbook, &in_groups(Notation::R1C1)).1
    };
    assert!(is_over_limit(group(&format!("\"{}\"", "a".repeat(100_000)))));
    assert_eq!(group("1").unwrap().records, 8_192);
}
