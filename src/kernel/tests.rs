//! Each test runs over every kernel that this CPU has.

use std::fmt::Write;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;
use proptest::string::string_regex;

use super::brief::{Brief, Input, WINDOW};
use super::converter::Converter;
use super::portable::Portable;
use crate::address::{Form, Grid};
use crate::harness::{ChunkLoop, Route};
use crate::record::{Offsets, RECORD_LIMIT};
use crate::testing::{
    assert_fast_path_changes_nothing, column_names, now_and_then_damaged, seeded,
};
use crate::{Absolute, CellForm, CellOptions, ColumnForm, ColumnOptions, Mode};

/// The last lines of a chunk are copied before they are converted. This keeps `lines` in place.
fn padded(lines: &[u8]) -> Vec<u8> {
    [lines, &b"A1\n".repeat(100)].concat()
}

fn cell_mode(from: Option<CellForm>) -> impl Strategy<Value = Mode> {
    let to = option::weighted(0.4, select(vec![CellForm::A1, CellForm::R1C1, CellForm::Pair]));
    let absolute =
        option::weighted(0.3, select(vec![Absolute::All, Absolute::Row, Absolute::Column]));
    let now_and_then = || prop::bool::weighted(0.2);
    (to, absolute, now_and_then(), now_and_then()).prop_map(
        move |(to, absolute, excel, zero_based)| {
            Mode::Cell(CellOptions { from, to, absolute, excel, zero_based, ..Default::default() })
        },
    )
}

fn column_mode() -> impl Strategy<Value = Mode> {
    let to = option::of(select(vec![ColumnForm::Letters, ColumnForm::Number]));
    (to, any::<(bool, bool)>())
        .prop_map(|(to, (zero_based, excel))| Mode::Column(ColumnOptions { to, zero_based, excel }))
}

/// Lines that match one of `values`, in any wrapping, with some damage and some noise.
fn lines_of(values: Vec<String>) -> impl Strategy<Value = Vec<u8>> {
    let line = |value: &String| {
        string_regex(&format!("(({value})|({value})|({value})| ?\"({value})\"| ({value})\t?)\r?\n"))
            .unwrap()
    };
    let line = prop_oneof![
        40 => now_and_then_damaged(Union::new(values.iter().map(line))),
        1 => vec(any::<u8>(), 0..200),
        1 => "[\r\n]{1,40}".prop_map(String::into_bytes),
        4 => GAP.prop_map(String::into_bytes),
    ];
    vec(line, 0..300).prop_map(|lines| lines.concat())
}

const PLAIN: &str = "[A-Z]{1,7}[1-9][0-9]{0,8}|R[1-9][0-9]{0,8}C[1-9][0-9]{0,8}";
const NEAR_AN_EDGE: &str =
    "[RC]{1,3}[019]{1,8}[RC]?[019]{0,8}|(XF[C-E]|R10485[67][5-7]C)(1638[3-5]|104857[5-7])";
const A1: &str = r"\$?[A-Za-z]{1,4}\$?[1-9][0-9]{0,7}";
const R1C1: &str = "[Rr][1-9][0-9]{0,7}[Cc][1-9][0-9]{0,6}";
const PREFIX: &str = r"(Data|Q[1-4]|Jan:Mar|\[1\]é|'([Q1 !:]|''){1,3}'|'[a-z ]{20,40}')!";
const ITEM: &str =
    r"(S!|'[S ,']{1,3}'!|\[[b ,']\]S!|'[a, ]{30,40}'!|||)(\$?B\$?[0-9](:c3)?|R1C[1-9]|)";
const FLOAT: &str = r"[0-9]{1,8}(\.0|\.0|\.0|\.[05]{0,2}|)";
/// Blank lines, and some that would be blank if a part were split off carelessly.
const GAP: &str = "(||| |\u{a0}|\u{3000}|\"\"|\" \"|\"|S!|A1:|:A1|!A1|S!:|\\(\\)|,|n/a)\r?\n";

fn list_of(item: &str, gap: &str, most_gaps: usize) -> String {
    format!("({item})(({gap})({item})){{0,{most_gaps}}}")
}

fn plain_lines() -> impl Strategy<Value = Vec<u8>> {
    let line = string_regex(&format!("({PLAIN}|{NEAR_AN_EDGE}|)\r?\n")).unwrap();
    vec(now_and_then_damaged(line), 0..300).prop_map(|lines| lines.concat())
}

fn real_lines() -> impl Strategy<Value = Vec<u8>> {
    let body = format!("{A1}(:{A1})?|{R1C1}(:{R1C1})?|{A1}:{R1C1}");
    lines_of(vec![PLAIN.into(), NEAR_AN_EDGE.into(), format!("{PREFIX}({body})"), body])
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn kernels_equal_the_readable_parser_on_cells(
        mode in prop_oneof![4 => cell_mode(None), 1 => cell_mode(Some(CellForm::A1)), 1 => cell_mode(Some(CellForm::R1C1))],
        plain in plain_lines(),
        real in real_lines(),
    ) {
        assert_fast_path_changes_nothing(mode, &[plain, real].concat());
    }

    #[test]
    fn kernels_equal_the_readable_parser_on_one_notation(
        mode in cell_mode(None),
        lines in select(vec![A1, R1C1]).prop_flat_map(|cell| {
            let line = || string_regex(&format!("{cell}\n")).unwrap();
            vec(prop_oneof![9 => line().prop_map(String::into_bytes), 1 => now_and_then_damaged(line())], 0..400)
        }),
    ) {
        assert_fast_path_changes_nothing(mode, &lines.concat());
    }

    #[test]
    fn kernels_equal_the_readable_parser_on_pairs(
        mode in cell_mode(Some(CellForm::Pair)),
        lines in lines_of(vec![r"\(?[0-9]{1,8}(,|, | |\t| ,)[0-9]{1,7}\)?".into(), r"\([0-9]{1,3}, ?[0-9]{1,3}\)".into()]),
        from_pandas in lines_of(vec![format!(r"\(?{FLOAT}[, \t]{{1,3}}{FLOAT}\)?"), format!("{FLOAT},{FLOAT}")]),
    ) {
        assert_fast_path_changes_nothing(mode, &[lines, from_pandas].concat());
    }

    #[test]
    fn kernels_equal_the_readable_parser_on_lists(
        mode in cell_mode(None),
        lines in lines_of(vec![list_of(PLAIN, "[,; ]", 6), list_of(ITEM, "[,;]|[,; ]{1,3}", 4), list_of("B[1-9]", ",", 200)]),
    ) {
        let Mode::Cell(options) = mode else { unreachable!() };
        assert_fast_path_changes_nothing(Mode::Cell(CellOptions { areas: true, ..options }), &lines);
    }

    #[test]
    fn kernels_equal_the_readable_parser_on_columns(
        mode in column_mode(),
        lines in lines_of(vec![r"\$?[A-Za-z]{1,4}|[A-Z]{1,8}|[0-9]{1,9}|XF[C-E]|1638[3-5]|R[0-9]C".into(), format!(r"(\$|A|)?{FLOAT}|[A$]?\.0")]),
    ) {
        assert_fast_path_changes_nothing(mode, &lines);
    }
}

#[test]
fn every_column_to_a_million_converts_both_ways() {
    let (mut a1, mut r1c1) = (String::new(), String::new());
    for (column, name) in (1..=1_000_000).zip(column_names()) {
        let row = 1_000_001 - column;
        writeln!(a1, "{name}{row}").unwrap();
        writeln!(r1c1, "R{row}C{column}").unwrap();
    }
    for route in Route::fast() {
        let mut chunks = ChunkLoop::new(Mode::default(), route);
        assert!(chunks.convert(a1.as_bytes()).0 == r1c1.as_bytes(), "{route:?}");
        assert!(chunks.convert(r1c1.as_bytes()).0 == a1.as_bytes(), "{route:?}");
    }
}

#[test]
fn columns_past_a_million_are_right_where_a_letter_or_digit_carries() {
    // AAAA and its like are 18,279 past a multiple of 26^3.
    let letter_edges = (18_279..13_000_000).step_by(17_576);
    let edges = letter_edges.chain((10_000..13_000_000).step_by(10_000));
    let mut lines = String::new();
    for column in edges.flat_map(|edge| edge - 2..edge + 2) {
        writeln!(lines, "R7C{column}\n{}7", crate::column_letters(column).unwrap()).unwrap();
    }
    assert_fast_path_changes_nothing(Mode::default(), lines.as_bytes());
}

#[test]
fn numbers_from_zero_are_right_where_a_digit_carries() {
    let edges = (0..8).flat_map(|digits| (1..=10).map(move |first| first * 10u32.pow(digits)));
    let numbers = Vec::from_iter(edges.flat_map(|edge| [edge - 1, edge, edge + 1]));
    let (mut pairs, mut cells, mut columns) = (String::new(), String::new(), String::new());
    for &one in &numbers {
        writeln!(columns, "{one}\n0{one}\n{}", crate::column_letters(one + 1).unwrap()).unwrap();
        for other in &numbers {
            writeln!(pairs, "{one},{other}").unwrap();
            writeln!(cells, "R{one}C{other}").unwrap();
        }
    }
    let pair = Some(CellForm::Pair);
    for excel in [false, true] {
        let options = CellOptions { zero_based: true, excel, ..CellOptions::default() };
        for (from, to, lines) in [(pair, None, &pairs), (pair, pair, &pairs), (None, pair, &cells)]
        {
            let mode = Mode::Cell(CellOptions { from, to, ..options });
            assert_fast_path_changes_nothing(mode, lines.as_bytes());
        }
        for to in [None, Some(ColumnForm::Number)] {
            let mode = Mode::Column(ColumnOptions { to, zero_based: true, excel });
            assert_fast_path_changes_nothing(mode, columns.as_bytes());
        }
    }
}

#[test]
fn any_byte_in_any_place_of_a_line() {
    let cells = [
        "A1",
        "ABCDE1234567\r",
        "R1C1",
        "R1234567C123456",
        "R1234567C1234567",
        "$B$2",
        "$xfd$1048576",
    ];
    let compounds = ["r1c1", "\"B2\"", "A1:B2", "R1C1:R2C2", "Data!A1", "'Q1 Data'!$B$2:c$3"];
    let workbooks =
        ["[b.x]S!A1", "'a''b'!A1:B2", "\u{a0}é!A1", "'[a book with a name that is long]S'!A1"];
    let pairs = CellOptions { from: Some(CellForm::Pair), ..CellOptions::default() };
    let lists = CellOptions { areas: true, ..CellOptions::default() };
    for (mode, lines) in [
        (Mode::default(), &cells[..]),
        (Mode::default(), &compounds),
        (Mode::default(), &workbooks),
        (Mode::Cell(pairs), &["1,2", "(1234567, 123456)", "23.0,5.0"]),
        (Mode::Cell(lists), &["A1,B2", "S!A1:B2, 'a b'!C3 S!D4", "A1  B2;S!C3"]),
        (Mode::Cell(CellOptions { zero_based: true, ..pairs }), &["0,0", "199,999"]),
        (Mode::Column(ColumnOptions::default()), &["A", "$xfd", "ABCDE", "7", "123456", "55.0"]),
    ] {
        for line in lines.iter().map(|line| format!("{line}\n").into_bytes()) {
            // Among many good lines a batch is taken as plain; among few it gets a second pass.
            for good_lines in [1, 17] {
                let changes =
                    (0..line.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte)));
                let lines = changes.flat_map(|(at, byte)| {
                    let mut changed = line.repeat(1 + good_lines);
                    changed[at] = byte;
                    changed
                });
                assert_fast_path_changes_nothing(mode, &padded(&Vec::from_iter(lines)));
            }
        }
    }
}

#[test]
fn near_misses_among_good_lines_are_invalid() {
    for bad in [
        "$$A1",
        "A1$",
        "A$$1",
        "$R1C1",
        "R$1C1",
        "R1C$1",
        "Sheet1",
        "A1:R2C2",
        "A1:B2:C3",
        "a*b!A1",
        "S!S!A1",
        "''!A1",
        "'a'b'c'!A1",
        "a'b'!A1",
        "'a!A1",
        "a'!A1",
        "[b]!A1",
        "A1:S!B2",
        "S!",
        "A1:",
    ] {
        let lines = padded(format!("$B$2\nS!a1:b2\n{bad}\n").repeat(50).as_bytes());
        for route in Route::fast() {
            assert_eq!(ChunkLoop::new(Mode::default(), route).convert(&lines).2[2], 50, "{bad}");
        }
    }
}

#[test]
fn a_pair_is_not_read_from_the_start_of_a_long_number() {
    let from = Some(CellForm::Pair);
    let mode = Mode::Cell(CellOptions { from, zero_based: true, ..CellOptions::default() });
    for route in Route::fast() {
        let lines = "1.0, 000000012\n".repeat(200);
        assert_eq!(ChunkLoop::new(mode, route).convert(lines.as_bytes()).0, b"M2\n".repeat(200));
    }
}

#[test]
fn batches_with_only_blank_lines_no_line_end_or_no_shape() {
    let too_long = [&[b'A'; RECORD_LIMIT + 1][..], b"\n"].concat();
    for unit in [&b"\n"[..], b"\r\n", b"\r", b"A", b"1", &[0xff; 16], &[0; 16]] {
        let line = [unit, b"\n"].concat();
        for odd in [unit.repeat(9000), line.repeat(9000)] {
            assert_fast_path_changes_nothing(Mode::default(), &odd);
            assert_fast_path_changes_nothing(
                Mode::default(),
                &padded(&[padded(b""), odd].concat()),
            );
        }
    }
    assert_fast_path_changes_nothing(Mode::default(), &padded(&[padded(b""), too_long].concat()));
}

#[test]
fn a_long_line_of_any_length_leaves_its_neighbours_right() {
    for length in 0..300 {
        let long = format!("{}BC23\nR2C2\n", "A".repeat(length));
        let lines = "R1C1\n".repeat(length % 8) + &long.repeat(3);
        assert_fast_path_changes_nothing(Mode::default(), &padded(lines.as_bytes()));
    }
}

#[test]
fn the_portable_kernel_takes_any_single_cell_in_one_pass() {
    let brief = Brief {
        input: Input::Cells { a1: true, r1c1: true },
        forms: [Form::R1C1; 2],
        grid: Grid::EXCEL,
        takes_prefixes: true,
        takes_ranges: true,
        takes_lists: false,
    };
    for (value, is_plain) in [("BC23", true), ("$b$2", true), ("s!b2", false), ("A1:B2", false)] {
        let mut values = Offsets { count: 1, ..Offsets::default() };
        values.set(0, 0..value.len());
        let (converter, bytes) =
            (Converter::new(brief, Portable::new(brief)), format!("{value:WINDOW$}"));
        assert_eq!(converter.looks_plain(bytes.as_bytes(), values.spans()), is_plain, "{value}");
    }
}
