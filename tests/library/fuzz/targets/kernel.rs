//! Each kernel gives what the readable parser gives, and reads nothing past its input.

use cellflip::harness::{ChunkLoop, Route};
use cellflip::{Absolute, CellForm, CellOptions, ColumnOptions, Mode};

use super::switch;

const FORMS: [Option<CellForm>; 4] =
    [None, Some(CellForm::A1), Some(CellForm::R1C1), Some(CellForm::Pair)];

/// Good lines for the fuzzer's own to stand among, as they decide which way a batch goes.
const NEIGHBOURS: [&str; 8] =
    ["", "A1:B2, C3\n", "BC23\n", "$b$2\n", "'Q1 Data'!R2C2\n", "S!A1:B2\n", "23,55\n", "BC\n55\n"];

pub fn check(data: &[u8]) {
    let &[switches, choices, ref lines @ ..] = data else { return };
    let (mut cell, mut column) = (CellOptions::default(), ColumnOptions::default());
    (cell.excel, cell.zero_based) = (switch(switches, 0), switch(switches, 1));
    (column.excel, column.zero_based) = (cell.excel, cell.zero_based);

    // With few digits and letters, no range has many cells.
    let has_small_ranges =
        !lines.windows(4).any(|bytes| bytes.iter().all(u8::is_ascii_alphanumeric));
    cell.expand = switches >> 5 == 7 && has_small_ranges;
    cell.absolute = switch(switches, 2).then_some(Absolute::All);
    (cell.from, cell.to) = (FORMS[usize::from(choices & 3)], FORMS[usize::from(choices >> 2 & 3)]);
    cell.areas = switch(choices, 4) && cell.from != Some(CellForm::Pair);
    let mode = match switches >> 5 {
        0 => Mode::Path(Default::default()),
        1 => Mode::Column(column),
        _ => Mode::Cell(cell),
    };

    let neighbours =
        NEIGHBOURS[usize::from(choices >> 5)].repeat(if switch(switches, 3) { 20 } else { 1 });
    // Repeating lets a short input fill the vector kernel's groups.
    let lines =
        [neighbours.as_bytes(), lines].concat().repeat(if switch(switches, 4) { 19 } else { 1 });
    // With no spare room, AddressSanitizer sees a load past the end.
    let lines = lines.into_boxed_slice();
    let mut readable = ChunkLoop::new(mode, Route::Readable);
    let expected = readable.convert(&lines);
    for route in Route::fast() {
        assert_eq!(ChunkLoop::new(mode, route).convert(&lines), expected, "{route:?}");
    }
}
