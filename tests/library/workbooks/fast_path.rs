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

/// An address counts only where a formula goes by it.
#[test]
fn a_value_may_have_a_bad_address() {
    let values = r#"<c r="B1" s="1"/><c r="?" t="s"><v>0</v></c>"#.repeat(9);
    let rows =
        format!(r#"<row>{values}<c r="C1"/><c><f>A1</f></c>{values}<c r="E1"><f>A2</f></c></row>"#);
    for rows in [respelt(&rows), rows] {
        assert_eq!(listed(&book(&rows), Notation::A1), "S\tD1\t=A1\nS\tE1\t=A2\n");
    }
    let after_it = format!("<row>{values}<c><f>A1</f></c></row>");
    assert!(list(&book(&after_it), &everything(Notation::A1)).1.is_err());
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
        (r#"<c r="B1">A1*2</f></c>"#.to_owned(), None),
        (r#"<c r="B1"><c r="C1"/><f>1</f></c>"#.to_owned(), None),
        (r#"<c r="B1"><c r="C1"><f>1</f></c></c>"#.to_owned(), None),
        (r#"<c r="B1"/><f>1</f>"#.to_owned(), None),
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

/// What takes the place of a few characters.
const HARM: &str = r#"[<>/&;"' 0acfv:!é]?|</?[cfv]>|<c r="B2"/?>|</?row>"#;

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn no_damage_hides_or_moves_a_formula_from_the_fast_path(
        rows in prop::collection::vec(ROW, 1..4),
        harms in prop::collection::vec((any::<prop::sample::Index>(), 1..4_usize, HARM), 12),
        simd: bool,
    ) {
        let good = rows.concat();
        let harmed = harms.iter().map(|(at, length, harm)| {
            let mut characters = Vec::from_iter(good.chars());
            let start = at.index(characters.len());
            characters.splice(start..characters.len().min(start + length), harm.chars());
            String::from_iter(characters)
        });
        let mut options = everything(Notation::R1C1);
        (options.on_error, options.simd) = (OnError::Keep, simd);
        let listing = |rows: &str| {
            let (out, result) = list(&book(rows), &options);
            result.ok().map(|summary| (out, summary.records, summary.invalid))
        };
        let unharmed = listing(&good);
        prop_assert!(unharmed.is_some());
        for rows in harmed.chain([good.clone()]) {
            let (fast, readable) = (listing(&rows), listing(&respelt(&rows)));
            // The fast path may pass over damage to a value, if every formula is then as it was.
            let is_harmless = readable.is_none() && fast == unharmed;
            prop_assert!(fast == readable || is_harmless, "{rows}\n{fast:?}\n{readable:?}");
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
