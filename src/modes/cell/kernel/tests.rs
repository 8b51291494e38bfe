//! Each test runs over every kernel that this CPU has.

use std::fmt::Write;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::internals::ChunkLoop;
use crate::record::{RECORD_LIMIT, first_line};
use crate::testing::{assert_fast_path_changes_nothing, column_names, seeded};
use crate::{CellForm, CellOptions, Mode};

/// Lines near the end of a chunk are always declined, so this keeps the others away from it.
fn padded(lines: &[u8]) -> Vec<u8> {
    [lines, &b"A1\n".repeat(100)].concat()
}

fn any_options() -> impl Strategy<Value = Mode> {
    let forms = [CellForm::A1, CellForm::R1C1, CellForm::Pair];
    let form = || prop::option::weighted(0.2, prop::sample::select(forms.to_vec()));
    (form(), form(), any::<bool>()).prop_map(|(from, to, excel)| {
        Mode::Cell(CellOptions { from, to, excel, zero_based: false })
    })
}

/// Mostly tidy lines of every shape, some with one byte changed, among arbitrary bytes.
fn any_line() -> impl Strategy<Value = Vec<u8>> {
    let tidy = || {
        prop_oneof![
            "[A-Z]{1,7}[1-9][0-9]{0,9}\r?\n",
            "R[1-9][0-9]{0,8}C[1-9][0-9]{0,8}\r?\n",
            "[RC]{1,3}[019]{1,8}[RC]?[019]{0,8}\n",
            "(XF[C-E]|R10485[67][5-7]C)(1638[3-5]|104857[5-7])\n",
        ]
        .prop_map(String::into_bytes)
    };
    let damaged = (tidy(), any::<prop::sample::Index>(), any::<u8>()).prop_map(|(mut l, at, b)| {
        *at.get_mut(&mut l) = b;
        l
    });
    prop_oneof![
        12 => tidy(),
        3 => damaged,
        1 => vec(any::<u8>(), 0..200),
        1 => "[\r\n]{1,40}".prop_map(String::into_bytes),
    ]
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn kernels_equal_the_readable_parser(mode in any_options(), lines in vec(any_line(), 0..400)) {
        assert_fast_path_changes_nothing(mode, &lines.concat());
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
    for widest in Instructions::ALL {
        let mut chunks = ChunkLoop::new(Mode::default(), Some(widest));
        assert!(chunks.convert(a1.as_bytes()).out == r1c1.as_bytes(), "{widest:?}");
        assert!(chunks.convert(r1c1.as_bytes()).out == a1.as_bytes(), "{widest:?}");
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
fn any_byte_in_any_place_of_a_line() {
    for line in ["A1\n", "ABCDE1234567\r\n", "R1C1\n", "R1234567C123456\n", "R1234567C1234567\n"] {
        let changes = (0..line.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte)));
        let lines = changes.flat_map(|(at, byte)| {
            let mut changed = line.as_bytes().to_vec();
            changed[at] = byte;
            changed
        });
        assert_fast_path_changes_nothing(Mode::default(), &padded(&Vec::from_iter(lines)));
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

/// Notes which lines a kernel declines.
struct Declined<'a> {
    lines: &'a [u8],
    at: usize,
    declined: Vec<&'a [u8]>,
}

impl Cursor for Declined<'_> {
    fn accept(&mut self, _: usize, end: usize) {
        self.at = end;
    }

    fn decline(&mut self, _: &mut Vec<u8>) -> Option<usize> {
        let (line, length) = first_line(&self.lines[self.at..]);
        self.declined.push(line);
        self.at += length;
        (self.at < self.lines.len()).then_some(self.at)
    }
}

/// Without this, a kernel that declined every line would pass the tests above.
#[test]
fn crlf_stays_fast_and_an_untidy_line_costs_only_itself() {
    let lines = padded(&b"BC23\r\nR999999C999999\n b2\nXFD1048576\nR1C1\r\n".repeat(500));
    for widest in Instructions::ALL {
        let kernel = Kernel::new(Scope { a1: true, r1c1: true, grid: Grid::WIDEST }, widest);
        let mut cursor = Declined { lines: &lines, at: 0, declined: Vec::new() };
        kernel.unwrap().convert(&lines, &mut cursor, &mut Vec::new());
        cursor.declined.retain(|line| line != b"A1");
        assert_eq!(cursor.declined, [b" b2"; 500], "{widest:?}");
    }
}
