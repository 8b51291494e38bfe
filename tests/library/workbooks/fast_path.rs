//! Cells as Excel writes them go round the XML parser. With a second space in its tag, none does.

use cellflip::harness::{self, Question};
use cellflip::{Notation, OnError};
use proptest::prelude::*;

use super::{answer, book, everything, list, seeded};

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

const ROW: &str = concat!(
    r#"(<row/>)?<row>(<c r="\$?[A-Ca]{1,2}\$?0?[1-9][0-9]?"( s="[1>/]"| t='"'|)>"#,
    r#"(<f( t="shared" si="0?[12]"( ref="A1:B9")?| t="array" ref="A1"| t="dataTable" r1="A1"| ca="1"|)"#,
    r#"(/>|>(A1|\+|&lt;|&#65;|é|\r\n|_x0041_){0,4}</f>))?(<v>(1|é|&amp;){0,2}</v>|<v/>|)</c>){1,4}</row>"#,
);

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_fast_path_equals_the_xml_parser(
        rows in prop::collection::vec(ROW, 1..4),
        harms in prop::collection::vec((any::<prop::sample::Index>(), "[<>/&;\"' 0a:é]?"), 12),
    ) {
        let good = rows.concat();
        let harmed = harms.iter().map(|(at, harm)| {
            let mut characters = Vec::from_iter(good.chars().map(String::from));
            at.get_mut(&mut characters).clone_from(harm);
            characters.concat()
        });
        let mut options = everything(Notation::R1C1);
        options.on_error = OnError::Keep;
        prop_assert!(list(&book(&good), &options).1.is_ok());
        for rows in harmed.chain([good.clone()]) {
            let [fast, readable] = [&rows, &respelt(&rows)].map(|rows| {
                let (out, result) = list(&book(rows), &options);
                (out, result.ok().map(|summary| (summary.records, summary.invalid)))
            });
            prop_assert_eq!(fast, readable, "{}", rows);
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
