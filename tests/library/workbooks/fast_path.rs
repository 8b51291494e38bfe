//! Cells as Excel writes them go round the XML parser. With a second space in its tag, none does.

use cellflip::harness::{self, Question};
use cellflip::{Notation, OnError};
use proptest::prelude::*;

use super::{answer, book, everything, list, listed, seeded};

fn respelt(rows: &str) -> String {
    rows.replace("<c r=", "<c  r=")
}

#[test]
fn cells_as_excel_writes_them_take_the_fast_path() {
    let rows = concat!(
        r#"<row r="1"><c r="A1" s="1"/><c r="B1" t="s"><v>0</v></c><c r="C1"><f>A1&gt;0</f><v>1.5</v></c>"#,
        r#"<c r="D1" s="2"><f t="shared" ref="D1:E1" si="0">"é"</f><v/></c><c r="E1"><f t="shared" si="0"/></c></row>"#,
    );
    for (rows, expected) in [(rows.to_owned(), 3), (respelt(rows), 0)] {
        let (_, summary, fast) = harness::list(&book(&rows), &everything(Notation::A1));
        assert_eq!((fast, summary.unwrap().records), (expected, 3));
    }
}

/// The parser would refuse the address `?`.
#[test]
fn values_between_formulas_are_skipped_unread() {
    let values = r#"<c r="B1" s="1"/><c r="?" t="s"><v>0</v></c>"#.repeat(9);
    let rows =
        format!(r#"<row>{values}<c r="C1"/><c><f>A1</f></c>{values}<c r="E1"><f>A2</f></c></row>"#);
    let rows = rows + &"<row/>".repeat(9);
    assert_eq!(listed(&book(&rows), Notation::A1), "S\tD1\t=A1\nS\tE1\t=A2\n");
    assert!(list(&book(&respelt(&rows)), &everything(Notation::A1)).1.is_err());
}

/// What only the XML parser can read, in the middle of a row.
#[test]
fn nothing_unusual_is_skipped() {
    let values = r#"<c r="A1"><v>1</v></c>"#.repeat(9);
    let decoy = r#"<c r="Z9"><f>9</f></c>"#;
    for (unusual, expected) in [
        (r#"<x:c r="B1"><x:f>1</x:f></x:c>"#.to_owned(), Some("S\tB1\t=1\n")),
        (r#"<c r="B1"><v:f>1</v:f></c>"#.to_owned(), Some("S\tB1\t=1\n")),
        ("<c><v>1</v></c><c><f>1</f></c>".to_owned(), Some("S\tC1\t=1\n")),
        (format!("<!--{decoy}-->"), Some("")),
        (format!("<?a {decoy}?>"), Some("")),
        (format!(r#"<c r="B1"><v><![CDATA[{decoy}]]></v></c>"#), Some("")),
        (format!(r#"<c r="B1" a='>{decoy}'/>"#), Some("")),
        (r#"<c r="B1"<f t="shared" si="0"/><v>1</v></c>"#.to_owned(), None),
        (format!("<mc:AlternateContent>{decoy}</mc:AlternateContent>"), None),
    ] {
        let rows = format!("<row>{values}{unusual}{values}</row>");
        let (out, result) = list(&book(&rows), &everything(Notation::A1));
        assert_eq!(result.ok().and(Some(&*out)), expected, "{unusual}");
    }
}

const ROW: &str = concat!(
    r#"(<row/>)?<row( r="[1-9]"( ht="[1>]")?)?>((<c r="[A-C][1-9]"( s="1")?(/>|><v>1?2</v></c>)){0,5}"#,
    r#"<c( r="[A-C][1-9]"| r="\$?[A-Ca]{1,2}\$?0?[1-9][0-9]?"|)( s="[1>/]"| t='"'|)>"#,
    r#"(<f( t="shared" si="0?[12]"( ref="A1:B9")?| t="array" ref="A1"| t="dataTable" r1="A1"| ca="1"|)"#,
    r#"(/>|>(A1|\+|"|&(lt|gt|amp|quot|apos|#65);|é|\r\n|_x0041_){0,4}</f>))?"#,
    r#"(<v>(1|é|"|>|&amp;){0,2}</v>|<v/>|)</c>){1,4}</row>"#,
);

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_fast_path_equals_the_xml_parser_wherever_that_succeeds(
        rows in prop::collection::vec(ROW, 1..4),
        harms in prop::collection::vec((any::<prop::sample::Index>(), "[<>/&;\"' 0acfv:!é]?"), 12),
        simd: bool,
    ) {
        let good = rows.concat();
        let harmed = harms.iter().map(|(at, harm)| {
            let mut characters = Vec::from_iter(good.chars().map(String::from));
            at.get_mut(&mut characters).clone_from(harm);
            characters.concat()
        });
        let mut options = everything(Notation::R1C1);
        (options.on_error, options.simd) = (OnError::Keep, simd);
        prop_assert!(list(&book(&good), &options).1.is_ok());
        for rows in harmed.chain([good.clone()]) {
            let [fast, readable] = [&rows, &respelt(&rows)].map(|rows| {
                let (out, result) = list(&book(rows), &options);
                result.ok().map(|summary| (out, summary.records, summary.invalid))
            });
            if readable.is_some() {
                prop_assert_eq!(fast, readable, "{}", rows);
            }
        }
    }

    #[test]
    fn the_fast_path_finds_the_numbers_that_the_xml_parser_does(
        attributes in r#"( s="1"| t="(n|d|s|b|e|str| n|&#110;|)"| x:t="s"| t='s'| t){0,2}"#,
        content in r"(<f/>|<f>1</f>)?(<v>( |1|\.5|&#49;|\r\n){0,3}</v>|<v/>|<is>1</is>|)",
    ) {
        let rows = format!(
            r#"<row><c r="A1"><f>A2</f></c><c r="B1"{attributes}>{content}</c><c r="C1"><f>C2</f></c></row>"#
        );
        let [fast, readable] = [&rows, &respelt(&rows)].map(|rows| answer(&book(rows), Question::Odd));
        prop_assert_eq!(fast, readable);
    }
}
