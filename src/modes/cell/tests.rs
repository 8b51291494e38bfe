use proptest::prelude::*;

use super::*;
use crate::testing::{
    assert_fast_path_changes_nothing, convert_every_way, converted, now_and_then_damaged, seeded,
};
use crate::{Cell, CellRange, Error, Field, Mode, Options, Table};

fn convert(options: CellOptions, text: &str) -> Result<String, Invalid> {
    convert_cell(text, &options)
}

fn forms(from: Option<CellForm>, to: Option<CellForm>) -> CellOptions {
    CellOptions { from, to, ..CellOptions::default() }
}

#[test]
fn each_notation_becomes_the_other() {
    for (a1, r1c1) in [
        ("BC23", "R23C55"),
        ("RC23", "R23C471"),
        ("R5", "R5C18"),
        ("C5", "R5C3"),
        ("MWLQKWU4294967295", "R4294967295C4294967295"),
        ("B2:A1", "R2C2:R1C1"),
        ("Data!A1", "Data!R1C1"),
        ("Jan:Mar!A1", "Jan:Mar!R1C1"),
        ("[b.xlsx]Données!A1", "[b.xlsx]Données!R1C1"),
        ("'Q1 ''24, B2!'!A1:B2", "'Q1 ''24, B2!'!R1C1:R2C2"),
    ] {
        assert_eq!(convert(CellOptions::default(), a1).as_deref(), Ok(r1c1));
        assert_eq!(convert(CellOptions::default(), r1c1).as_deref(), Ok(a1));
    }
}

#[test]
fn case_zeros_and_dollars_are_read_and_not_written() {
    for (text, expected) in [
        ("bc23", "R23C55"),
        ("r23c55", "BC23"),
        ("A01", "R1C1"),
        ("R0000000000000000000001C02", "B1"),
        ("$B$2:C$3", "R2C2:R3C3"),
    ] {
        assert_eq!(convert(CellOptions::default(), text).as_deref(), Ok(expected));
    }
}

#[test]
fn what_is_no_cell_is_refused_with_its_cause() {
    for (cause, texts) in [
        (Invalid::Word, &["Sheet1", "column1", "cell"][..]),
        (Invalid::MissingRow, &["BC", "id"]),
        (Invalid::LooksLikeFormula, &["R[-1]C", "A:C", "3:5", "=A1+1", "A1:Data!B2"]),
        (Invalid::LooksLikeTableRow, &["7,BC23,x", "A1\tB2"]),
        (Invalid::LooksLikeList, &["A1:B2,D4", "A1 B2", "A1; 'a b'!B2", "S!A1,S!B2"]),
        (Invalid::LooksLikePair, &["23,55", "(23, 55)"]),
        (Invalid::Zero, &["A0", "R0C1", "R1C0"]),
        (Invalid::TooLarge, &["A4294967296", "MWLQKWV1", "R1C18446744073709551617"]),
        (Invalid::MixedRange, &["A1:R2C2"]),
        (Invalid::ErrorValue, &["#REF!", "#N/A", "#DIV/0!", "#¡REF!", "###", "#NAME?", "A1 #REF!"]),
        (Invalid::ErrorValue, &["Data!#REF!", "'a b'!#REF!", "#REF!A1", "A1:#REF!", "#REF!#REF!"]),
        (Invalid::SplitSheetSpan, &["'Week 1':'Week 3'!B2", "Jan:'a b'!B2", "'a b':Mar!B2"]),
        (Invalid::TextFormula, &[r#"="B2""#, r#"="a ""b""""#]),
        (Invalid::LooksLikeFormula, &[r#"="x"&A1&"y""#, "$A$1:'a b'!B2", "="]),
        (Invalid::BadSheet, &["A1+Data!B2", "!A1", "'open!A1", "#1 sheet!A1", "#Tag!A1"]),
        (Invalid::NotACell, &["23", "A1B", "R1C", "A 1", "A-1", "A1:", "A1:B2:C3", "Ａ1", "A1\0"]),
    ] {
        for text in texts {
            assert_eq!(convert(CellOptions::default(), text), Err(cause), "{text}");
        }
    }
}

#[test]
fn options_choose_the_forms_and_the_grid() {
    use CellForm::{A1, Pair, R1C1};
    let excel = CellOptions { excel: true, ..CellOptions::default() };
    let from_zero = |options| CellOptions { zero_based: true, ..options };
    for (options, text, expected) in [
        (forms(None, Some(A1)), "$bc$23", Ok("BC23")),
        (forms(None, Some(Pair)), "BC23", Ok("23,55")),
        (forms(None, Some(Pair)), "A1:B2", Err(Invalid::NoPair)),
        (forms(None, Some(Pair)), "Data!A1", Err(Invalid::NoPair)),
        (forms(Some(A1), None), "R1C1", Err(Invalid::WrongNotation)),
        (forms(Some(R1C1), None), "B2", Err(Invalid::WrongNotation)),
        (forms(Some(R1C1), None), "R5", Err(Invalid::LooksLikeFormula)),
        (forms(Some(R1C1), None), "Data!c1:c3", Err(Invalid::LooksLikeFormula)),
        (forms(Some(R1C1), None), "R1C", Err(Invalid::LooksLikeFormula)),
        (forms(Some(Pair), None), "( 23 , 55 )", Ok("BC23")),
        (forms(Some(Pair), Some(R1C1)), "23\t55", Ok("R23C55")),
        (forms(Some(Pair), None), "2355", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "23.0,55.0", Ok("BC23")),
        (forms(Some(Pair), None), "(2.0 3)", Ok("C2")),
        (forms(Some(Pair), None), "23.055", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "23.5,55", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "23.,55", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "1.000 5", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "1,.0", Err(Invalid::NotAPair)),
        (forms(Some(Pair), None), "0,1", Err(Invalid::Zero)),
        (from_zero(forms(Some(Pair), None)), "0 0", Ok("A1")),
        (from_zero(forms(Some(Pair), None)), "4294967295,0", Err(Invalid::TooLarge)),
        (from_zero(forms(None, Some(Pair))), "B1", Ok("0,1")),
        (excel, "XFD1048576", Ok("R1048576C16384")),
        (excel, "XFE1", Err(Invalid::OffGrid)),
        (excel, "A1:A1048577", Err(Invalid::OffGrid)),
    ] {
        assert_eq!(convert(options, text), expected.map(String::from), "{text}");
    }
}

#[test]
fn one_string_converts_as_one_line_does() {
    let expand = CellOptions { expand: true, areas: true, ..CellOptions::default() };
    let pairs = CellOptions { from: Some(CellForm::Pair), ..expand };
    for (options, text, expected) in [
        (CellOptions::default(), " \"é!B3\"\t", Ok("é!R3C2")),
        (CellOptions::default(), " ", Err(Invalid::NotACell)),
        (expand, "", Err(Invalid::NotACell)),
        (expand, "B3", Ok("R3C2")),
        (expand, "S!B2:A1,R3C3", Ok("S!R1C1\nS!R1C2\nS!R2C1\nS!R2C2\nC3")),
        (expand, "A1:XFD1048576", Err(Invalid::TooManyCells)),
        (pairs, "3,2", Ok("B3")),
    ] {
        assert_eq!(convert(options, text), expected.map(String::from), "{text}");
    }
    assert_eq!(convert(expand, "XFD1:XFD1048576").unwrap().lines().count(), 1 << 20);
}

#[test]
fn a_cell_parses_displays_and_sorts() {
    let cell = |text: &str| text.parse::<Cell>();
    assert_eq!(cell("$bc$23").ok(), Cell::new(23, 55));
    assert_eq!(cell("A1:B2"), Err(Invalid::NotACell));
    assert_eq!(format!("{:>5}", cell("R2C27").unwrap()), "  AA2");
    assert!(cell("Z1").unwrap() < cell("A2").unwrap());
    assert_eq!(Cell::new(0, 1), None);
}

#[test]
fn absolute_puts_its_dollars_in_a1_only() {
    for (absolute, expected) in [
        (Absolute::All, "S!$B$2:$C$3"),
        (Absolute::Row, "S!B$2:C$3"),
        (Absolute::Column, "S!$B2:$C3"),
        (Absolute::None, "S!B2:C3"),
    ] {
        let options = CellOptions { absolute: Some(absolute), ..CellOptions::default() };
        assert_eq!(convert(options, "S!R2C2:R3C3").as_deref(), Ok(expected));
        assert_eq!(convert(options, "$B2").as_deref(), Ok("R2C2"));
    }
}

fn expanding(to: CellForm) -> Options {
    Options::new(Mode::Cell(CellOptions { expand: true, ..forms(None, Some(to)) }))
}

#[test]
fn a_range_expands_row_by_row_with_its_prefix() {
    let out = converted("2\nS!B2:A1\n\nC3\n", &expanding(CellForm::A1));
    assert_eq!(out, "S!A1\nS!B1\nS!A2\nS!B2\n\nC3\n");
    assert_eq!(converted("A1:A2\n", &expanding(CellForm::Pair)), "1,1\n2,1\n");
}

const AREAS: CellOptions = CellOptions {
    from: None,
    to: None,
    zero_based: false,
    excel: false,
    absolute: None,
    expand: false,
    areas: true,
};

#[test]
fn a_list_with_any_fault_is_invalid_and_none_of_it_is_written() {
    for (cause, texts) in [
        (Invalid::NotACell, &["A1,", ",A1", "A1,,B2", "A1, ;B2", "7,BC23"][..]),
        (Invalid::Zero, &["A1:B2,B0"]),
        (Invalid::Word, &["A1 total"]),
        (Invalid::ErrorValue, &["A1,#REF!"]),
        (Invalid::SplitSheetSpan, &["A1,'a b':'c d'!B2"]),
        (Invalid::BadSheet, &["A1,'a b!B2", "A1,[b S!B2"]),
        (Invalid::UnclearSheet, &["Q1 Data!A1", "My Data!A1", "S!A1 B2  'a b'!C3"]),
    ] {
        for (text, expand) in texts.iter().flat_map(|text| [(text, false), (text, true)]) {
            let options = Options::new(Mode::Cell(CellOptions { expand, ..AREAS }));
            let (out, result) = convert_every_way(text.as_bytes(), &options);
            let Err(Error::Record(record)) = result else { panic!("{text}") };
            assert_eq!((record.cause, out), (cause, vec![]), "{text}");
        }
    }
}

#[test]
fn a_list_has_pairs_only_if_it_is_expanded() {
    let pairs = CellOptions { to: Some(CellForm::Pair), ..AREAS };
    assert_eq!(convert(pairs, "B1").as_deref(), Ok("1,2"));
    assert_eq!(convert(pairs, "A1,B2"), Err(Invalid::NoPair));
    let options = Options::new(Mode::Cell(CellOptions { expand: true, ..pairs }));
    assert_eq!(converted("A1 B2:C2", &options), "1,1\n2,2\n2,3\n");
}

#[test]
fn a_list_in_a_field_keeps_its_quotes_and_repeats_its_row() {
    let in_table = |cell| Options {
        table: Some(Table::new(Field::Name("at".into()))),
        ..Options::new(Mode::Cell(cell))
    };
    let table = "at,x\n\"R1C1,'a,b'!R2C2\",y\nR3C3 R4C4:R5C4,z";
    let absolute = CellOptions { absolute: Some(Absolute::Row), ..AREAS };
    assert_eq!(converted(table, &in_table(absolute)), "at,x\n\"A$1,'a,b'!B$2\",y\nC$3 D$4:D$5,z");
    assert_eq!(
        converted(table, &in_table(CellOptions { expand: true, ..AREAS })),
        "at,x\n\"A1\",y\n\"'a,b'!B2\",y\nC3,z\nD4,z\nD5,z"
    );
}

#[test]
fn a_block_of_cells_is_spelled_in_words() {
    assert!(expand::fits_in_words(
        &parse::reference(b"'Q1 Data'!A1:Z1000000", Grid::EXCEL).unwrap()
    ));
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn each_area_of_a_list_is_converted_as_a_line_would_be(
        items in prop::collection::vec((
            r"(|S!|'a, ''b;'!|\[a b,c\]S!)(\$?[A-C]\$?[1-3](:[A-C][1-3])?|R[1-3]C[1-3](:R[1-3]C[1-3])?)",
            " ?[,;] {0,2}| {1,2}",
        ), 1..6),
        expand: bool,
    ) {
        let alone = Options::new(Mode::Cell(CellOptions { expand, ..CellOptions::default() }));
        let (mut list, mut expected) = (String::new(), String::new());
        for (area, gap) in &items {
            if !list.is_empty() {
                let gap = if area.contains('!') && gap.trim().is_empty() { "," } else { gap };
                list += gap;
                if !expand {
                    expected = format!("{}{gap}", expected.trim_end());
                }
            }
            list += area;
            let mut out = Vec::new();
            crate::convert(area.as_bytes(), &mut out, &alone).unwrap();
            expected += str::from_utf8(&out).unwrap();
        }
        let listed = Options::new(Mode::Cell(CellOptions { expand, ..AREAS }));
        prop_assert_eq!(converted(list, &listed), expected);
    }

    #[test]
    fn small_ranges_are_expanded_as_the_readable_code_does(
        lines in prop::collection::vec(prop_oneof![
            6 => now_and_then_damaged(
                r#""? ?(|S!|'a b'!)(\$?[A-Ea-e][1-5](:[A-E][1-5])?|R[1-5]C[1-5]:R[1-5]C[1-5]|A1,B2) ?"?\r?\n"#,
            ),
            // A wrong byte could make one of these a range of millions.
            1 => "(|S!)(XFD1:XFE1|R1235662[89]C12356629:R12356630C1235663[01])\n".prop_map(String::into_bytes),
        ], 1..150),
        from in prop::sample::select(vec![None, Some(CellForm::A1), Some(CellForm::R1C1)]),
        to in prop::sample::select(vec![None, Some(CellForm::A1), Some(CellForm::Pair)]),
        (excel, areas, zero_based) in any::<(bool, bool, bool)>(),
        absolute in prop::sample::select(vec![None, Some(Absolute::Row), Some(Absolute::Column)]),
    ) {
        let options = CellOptions { expand: true, excel, areas, zero_based, absolute, ..forms(from, to) };
        assert_fast_path_changes_nothing(Mode::Cell(options), &lines.concat());
    }

    #[test]
    fn expanding_gives_the_cells_of_the_range(
        (row, rows) in (prop_oneof![1..120u32, u32::MAX - 3..], 0..5u32),
        (column, columns) in (prop_oneof![1..750u32, u32::MAX - 300..], prop_oneof![0..3u32, 250..600u32]),
        prefix in "(|S!|'a{45,55}'!)",
        to in prop::sample::select(vec![Notation::A1, Notation::R1C1]),
    ) {
        let first = Cell::new(row, column).unwrap();
        let last = Cell::new(row.saturating_add(rows), column.saturating_add(columns)).unwrap();
        let cells = CellRange::new(first, last).cells();
        let expected = String::from_iter(cells.map(|cell| format!("{prefix}{}\n", cell.display(to))));
        let out = converted(format!("{prefix}{last}:{first}"), &expanding(to.into()));
        prop_assert!(out == expected);
    }
}

#[test]
fn a_sheet_that_a_program_joined_to_a_cell_needs_no_quotes() {
    for sheet in [
        "Q1 Data",
        "P&L",
        "Read-Me",
        "Sheet1 (2)",
        "Exp2 (2)",
        "A1 Data",
        "[b.xlsx]Q1 Data",
        "Net + A1",
    ] {
        assert_eq!(
            converted(format!("{sheet}!B2:C3\n"), &Options::default()),
            format!("{sheet}!R2C2:R3C3\n")
        );
    }
    for sheet in [
        "A1+Data",
        "A1 + Data",
        "FY24-Q1",
        "x-R1C1",
        "SUM(Data",
        ")a(",
        "a b:c",
        "A1:B2 Data",
        "2*Data",
    ] {
        assert!(convert_cell(&format!("{sheet}!B2"), &CellOptions::default()).is_err(), "{sheet}");
    }
    assert_eq!(convert_cell("P&L!B2", &AREAS), Err(Invalid::BadSheet));
}

#[test]
fn a_first_list_that_holds_a_heading_is_refused() {
    let (_, result) =
        crate::testing::convert_every_way(b"A1,id2\n", &Options::new(Mode::Cell(AREAS)));
    assert!(
        matches!(result, Err(crate::Error::Record(record)) if record.cause == Invalid::Heading { row: 1 })
    );
    let from = Some(CellForm::Pair);
    assert_eq!(
        convert_cell("[23, 55]", &CellOptions { from, ..CellOptions::default() }).unwrap(),
        "BC23"
    );
}
