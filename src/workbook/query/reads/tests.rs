use proptest::prelude::*;

use super::*;
use crate::address::cell::Cell;
use crate::formula::stored::read_extent;
use crate::testing::seeded;
use crate::workbook::entry::{Facts, Holding, Stored};
use crate::workbook::place::cells_of;
use crate::workbook::query::testing::{Given, ask, at, sheets};

const SHEETS: [&str; 4] = ["Jan", "My Data", "Dec", "Calc"];
const DATA: Option<usize> = Some(1);
const CALC: Option<usize> = Some(3);

const NAMES: [(&str, Option<usize>, &str); 9] = [
    ("Rate", None, "'My Data'!$C$4"),
    ("Deep", None, "rate*2"),
    ("Twice", None, "_xlfn.LAMBDA(_xlpm.x,Deep*2)"),
    ("Hidden", None, "'My Data'!$C$4"),
    ("Hidden", CALC, "1"),
    ("Ping", None, "Pong"),
    ("Pong", None, "Ping+Rate"),
    ("Loop", None, "Loop+1"),
    ("Above", None, "'My Data'!A1048576"),
];

/// `Sales` has its header in B2:D2, its data in B3:D5 and its totals in B6:D6.
fn sales() -> SheetTable {
    SheetTable {
        name: "Sales".to_owned(),
        area: "B2:D6".to_owned(),
        cells: "B2:D6".parse().unwrap(),
        header_rows: 1,
        totals_rows: 1,
        columns: ["id", "net", "tax"].into_iter().map(String::from).zip(0..).collect(),
    }
}

/// Whether `given` is listed for `target`, and whether it is counted as unknown.
fn judge(target: &str, given: Given<'_>) -> (bool, bool) {
    let (target, sheets) = (target.parse::<Target>().unwrap(), sheets(&SHEETS));
    let names = NAMES.map(|(name, scope, formula)| DefinedName {
        name: name.to_owned(),
        scope,
        formula: formula.to_owned(),
        fault: None,
    });
    let tables = Vec::from_iter((target.sheet_among(&sheets) == DATA).then(sales));
    let mut readers =
        Readers::new(&target, &sheets, &names, tables, Notation::A1, &mut Budget::default())
            .unwrap();
    let lines = ask(&mut readers, &[given]).unwrap();
    (!lines.is_empty(), readers.unknown > 0)
}

/// Those of the cells `among` on My Data that `given` reads.
fn read_by(given: &Given<'_>, among: &str) -> String {
    let cells = among.parse::<CellRange>().unwrap().cells().map(|cell| cell.to_string());
    let is_read = |cell: &String| judge(&format!("My Data!{cell}"), given.clone()).0;
    Vec::from_iter(cells.filter(is_read)).join(" ")
}

#[test]
fn a_target_is_a_sheet_and_perhaps_cells() {
    for (text, sheet, cells) in [
        ("Inputs!c4", "Inputs", "C4"),
        ("'Bob''s'!$D$9:B2", "Bob's", "B2:D9"),
        ("Wow! Data!C:D", "Wow! Data", "C1:D1048576"),
        ("S!4:4", "S", "A4:XFD4"),
        ("S!", "S", "A1:XFD1048576"),
    ] {
        let target = text.parse::<Target>().unwrap();
        assert_eq!((target.sheet(), &*target.cells.to_string()), (sheet, cells));
    }
    for text in ["", "C4", "!C4", "S!R4C3", "S!Rate", "S!C4,D5", "S!XFE1"] {
        assert!(text.parse::<Target>().is_err(), "{text}");
    }
}

#[test]
fn references_and_names_read_what_they_overlap() {
    let reads = |formula| judge("my data!C4", (CALC, at("A1"), formula)).0;
    for formula in [
        "='MY DATA'!$C$4",
        "=SUM('My Data'!D9:B2)",
        "=SUM('My Data'!B2:'My Data'!D9)",
        "=SUM('My Data'!C:C)",
        "=SUM('My Data'!3:4)",
        "=SUM(Jan:Dec!C4)",
        "='[0]My Data'!C4",
        "=DEEP",
        "=Twice(1)",
        "=[0]!Hidden",
        "=Jan!Hidden",
        "=Ping",
    ] {
        assert!(reads(formula), "{formula}");
    }
    for formula in [
        "=C4",
        "='My Data'!C40+'My Data'!AC4",
        "='My Data'!B2+'My Data'!D9",
        "=SUM(Dec:Calc!C4)",
        "=\"'My Data'!C4\"",
        "='[1]My Data'!C4+[1]!Rate",
        "=RATE(1,2,3)+Rate_2",
        "=Hidden",
        "=Loop",
    ] {
        assert!(!reads(formula), "{formula}");
    }
}

#[test]
fn relative_references_move_with_their_user() {
    for (given, expected) in [
        ((DATA, at("F9"), "=C4"), "C4"),
        ((CALC, at("C5"), "=Above"), "C4"),
        ((DATA, Place::Format("D2:D3 E5".into()), "=C2>0"), "C2 C3 D5"),
        ((DATA, Place::Validation("A3:B4".into()), "=$C3+Above"), "A2 B2 A3 B3 C3 C4"),
        ((None, Place::Name("Left".into()), "='My Data'!$B1"), "B1 B2 B3 B4 B5 B6"),
        ((CALC, Place::Chart(1), "='My Data'!B2:B3"), "B2 B3"),
        ((DATA, Place::Table("Sales".into()), "=$B$2:$D$6"), ""),
    ] {
        assert_eq!(read_by(&given, "A1:E6"), expected, "{given:?}");
    }
}

#[test]
fn a_table_reference_reads_the_rows_and_columns_that_it_names() {
    for (sheet, cell, formula, expected) in [
        (CALC, "A1", "=sales", "B3 C3 D3 B4 C4 D4 B5 C5 D5"),
        (CALC, "A1", "=Sales[NET]", "C3 C4 C5"),
        (CALC, "A1", "=Sales[[#Totals],[Net]:[Tax]]", "C6 D6"),
        (CALC, "A1", "=Sales[ Net ]+Sales[ #Totals ]", "C3 C4 C5 B6 C6 D6"),
        (CALC, "A1", "=Sales[#Headers]", "B2 C2 D2"),
        (CALC, "A1", "=Sales[[#All],[Id]]", "B2 B3 B4 B5 B6"),
        (CALC, "H4", "=Sales[[#This Row],[Tax]]", "D4"),
        (CALC, "H6", "=Sales[[#This Row],[Tax]]", ""),
        (CALC, "A1", "=Sales[Gone]+[1]!Sales[Net]", ""),
        (DATA, "D6", "=SUM([Tax])", "D3 D4 D5"),
        (DATA, "D3", "=[@Net]", "C3"),
        (DATA, "H3", "=[Net]", ""),
        (CALC, "D3", "=[Net]", ""),
    ] {
        assert_eq!(read_by(&(sheet, at(cell), formula), "A1:E7"), expected, "{formula}");
    }
}

#[test]
fn a_computed_reference_is_counted_unless_its_line_is_listed() {
    let judge = |formula| judge("Calc!C4", (CALC, at("A1"), formula));
    for formula in ["=indirect(B1)", "=OFFSET(B1,1,1)", "=_xlfn.ANCHORARRAY(C1)"] {
        assert_eq!(judge(formula), (false, true), "{formula}");
    }
    assert_eq!(judge("=OFFSET(C4,1,1)"), (true, false));
    assert_eq!(judge("=\"OFFSET(\"&Offset"), (false, false));
}

/// Near the edges of the grid, where references wrap round.
fn corner() -> impl Strategy<Value = String> {
    proptest::string::string_regex(r"\$?(A|B|C|XFC|XFD)\$?(1|2|3|1048575|1048576)").unwrap()
}

proptest! {
    #![proptest_config(seeded(1024))]

    /// The formula is moved to each of the format's cells, by the code that moves shared formulas.
    #[test]
    fn a_sweep_reads_what_one_of_its_cells_would(
        ends in [corner(), corner()],
        area in "[AB][12]:[BCD][234]|XF[BC]104857[45]:XFD1048576",
        target in corner(),
    ) {
        let (text, users) = (ends.join(":"), area.parse::<CellRange>().unwrap());
        let wanted = target.parse::<Cell>().unwrap();
        let is_reader = |cell| {
            let facts = Facts { copied_from: Some(users.top_left()), ..Facts::new(Holding::Formula, cell) };
            let (stored, mut moved) = (Stored { facts, padded: &text, length: text.len() }, Vec::new());
            stored.convert(&sheets(&[]), Notation::A1, None, &mut moved).unwrap();
            let read = cells_of(read_extent(str::from_utf8(&moved[1..]).unwrap()).unwrap());
            let (first, last) = (read.top_left(), read.bottom_right());
            (first.row..=last.row).contains(&wanted.row) && (first.column..=last.column).contains(&wanted.column)
        };
        let (sight, extent) = (Sight::new(CALC, wanted.into(), Vec::new()), read_extent(&text).unwrap());
        for cell in users.cells() {
            prop_assert_eq!(sight.lines_up(extent, users.top_left(), cell), is_reader(cell));
        }
        let found = judge(&format!("Calc!{target}"), (CALC, Place::Format(area), &format!("={text}")));
        prop_assert_eq!(found.0, users.cells().any(is_reader));
    }
}
