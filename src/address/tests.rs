use proptest::prelude::*;

use crate::testing::seeded;
use crate::{
    Absolute, Cell, CellRange, FormulaOptions, Invalid, Notation, Reference, convert_formula,
};

fn cells(range: &str) -> Vec<String> {
    range.parse::<CellRange>().unwrap().into_iter().map(|cell| cell.to_string()).collect()
}

#[test]
fn any_corners_give_the_cells_in_reading_order() {
    for range in ["Z1:AA2", "AA2:Z1", "$Z$2:aa1", "R1C27:R2C26"] {
        assert_eq!(cells(range), ["Z1", "AA1", "Z2", "AA2"], "{range}");
    }
    assert_eq!(cells("MWLQKWU4294967295"), ["MWLQKWU4294967295"]);
}

#[test]
fn the_cells_know_how_many_are_left() {
    let mut cells = "B2:D3".parse::<CellRange>().unwrap().cells();
    for left in (0..=6).rev() {
        assert_eq!(cells.size_hint(), (left, Some(left)));
        cells.next();
    }
    let widest = "R1C1:R4294967295C4294967295".parse::<CellRange>();
    let all = usize::try_from(u64::from(u32::MAX).pow(2)).ok();
    assert_eq!(widest.unwrap().cells().size_hint().1, all);
}

#[test]
fn a_range_displays_in_either_notation_and_has_no_sheet() {
    let range: CellRange = "B1:A2".parse().unwrap();
    assert_eq!(format!("{range:>6} {}", range.display(Notation::R1C1)), " A1:B2 R1C1:R2C2");
    assert_eq!("C3:C3".parse::<CellRange>().unwrap().to_string(), "C3");
    assert_eq!("A1:R2C2".parse::<CellRange>(), Err(Invalid::MixedRange));
    assert_eq!("Data!A1:B2".parse::<CellRange>(), Err(Invalid::NotACell));
}

fn on(sheet: &str) -> Reference {
    Reference::new(Some(sheet), Cell::new(2, 3).unwrap())
}

#[test]
fn a_sheet_gets_the_quotes_that_it_needs() {
    let plain = "Data Sheet1 _x.y Données 表1 Jan:Mar [1]Data [b.xlsx]A:B Rate RCx True1 XFE1";
    for sheet in plain.split(' ') {
        assert_eq!(on(sheet).to_string(), format!("{sheet}!C2"));
    }
    let quoted = "a b|2024|.x|a-b|a!b|a–b|a\nb|Q1|xfd1|R|c|rc|R5|C5x|R1C1|true|Jan:Q4|a:b:d|\
                  a:|Q1²|XFE1:S|[a b]S|[1]|C:\\d\\[b.xlsx]S";
    for sheet in quoted.split('|') {
        assert_eq!(on(sheet).to_string(), format!("'{sheet}'!C2"));
    }
    assert_eq!(format!("{:>10}|{}", on("'a"), on("")), "  '''a'!C2|C2");
}

#[test]
fn what_is_no_reference_is_refused_with_its_cause() {
    for (text, cause) in [
        ("", Invalid::NotACell),
        ("Data!", Invalid::NotACell),
        ("''!A1", Invalid::BadSheet),
        ("'é!A1", Invalid::BadSheet),
        ("Data!A0", Invalid::Zero),
        ("Data!A1:R2C2", Invalid::MixedRange),
        ("A1,B2", Invalid::LooksLikeList),
    ] {
        assert_eq!(text.parse::<Reference>(), Err(cause), "{text}");
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn any_sheet_is_read_back_alone_and_in_a_formula(
        sheet in r"[RCrcQ12é' !:._\[\]]{0,6}",
        corners in prop::array::uniform2((1..=1u32 << 20, prop_oneof![1..4u32, 1..=1u32 << 14])),
        is_cell in any::<bool>(),
    ) {
        let [first, last] = corners.map(|(row, column)| Cell::new(row, column).unwrap());
        let range = CellRange::new(first, if is_cell { first } else { last });
        let reference = Reference::new(Some(&sheet), range);
        let [a1, r1c1] =
            [Notation::A1, Notation::R1C1].map(|to| reference.display(to).to_string());
        prop_assert_eq!((a1.parse(), r1c1.parse()), (Ok(reference.clone()), Ok(reference)));

        let mut options = FormulaOptions::new(Notation::R1C1);
        (options.bare, options.absolute) = (true, Some(Absolute::All));
        prop_assert_eq!(convert_formula(&a1, &options), Ok(r1c1));
    }
}
