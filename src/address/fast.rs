//! These read and write cells eight bytes at a time. They are the fast twins of `parse.rs` and
//! `cell.rs`, and they decline what is unusual.

use std::ops::Range;

use super::axis::Grid;
use super::cell::{Cell, Form, Notation};
use super::parse::Area;
use crate::bytes::{Appender, Chars, byte_mask, run_length, splat};

/// What is to be read, and whatever follows it.
pub type Window = [u8; 32];

pub const MOST_DIGITS: usize = 7;
const MOST_LETTERS: usize = 5;
/// The bit that makes a letter small.
const SMALL: u8 = 0x20;

/// Reads a column's letters. Four or more must be capitals.
#[inline(always)]
pub fn read_letters(window: &Window, at: usize) -> Option<Chars> {
    let letters = Chars::read(window, at, splat(SMALL), b'a', b'z', MOST_LETTERS)?;
    let is_word = letters.length > 3 && run_length(letters.word, b'A', b'Z') < letters.length;
    (!is_word).then_some(letters)
}

/// Reads a number that has no leading zero, or is 0 itself.
#[inline(always)]
pub fn read_digits(window: &Window, at: usize) -> Option<Chars> {
    Chars::read(window, at, 0, b'0', b'9', if window[at] == b'0' { 1 } else { MOST_DIGITS })
}

/// A cell that has been read. It may be off any grid.
pub struct ScannedCell {
    pub row: Chars,
    pub column: u64,
    /// Whether the column was written in digits, as in R1C1.
    pub has_digits: bool,
}

/// Reads the first `length` bytes of `window` as one cell, in either notation.
#[inline(always)]
pub fn read_cell(window: &Window, length: usize) -> Option<ScannedCell> {
    let column_start = usize::from(window[0] == b'$');
    let column = read_letters(window, column_start)?;
    let after_column = column_start + column.length;
    let row_start = after_column + usize::from(window[after_column] == b'$');
    let row = read_digits(window, row_start)?;
    let after_row = row_start + row.length;
    if after_row == length {
        return Some(ScannedCell { row, column: column.letters_value(), has_digits: false });
    }
    let digits = read_digits(window, after_row + 1)?;
    let is_r1c1 = row_start == 1
        && [window[0], window[after_row]].map(|letter| letter | SMALL) == *b"rc"
        && after_row + 1 + digits.length == length;
    is_r1c1.then(|| ScannedCell { row, column: digits.digits_value(), has_digits: true })
}

/// Reads the first `length` of `bytes` as a cell, or as a range if it `takes_ranges`. All up to the
/// last `!` is taken for a prefix, which the caller must check. It declines a cell that starts
/// within a window of the end of `bytes`.
#[inline(always)]
pub fn read_area(bytes: &[u8], length: usize, grid: Grid, takes_ranges: bool) -> Option<Area<'_>> {
    // No range that is read here is longer than a window, so a prefix ends within the last one.
    let tail = length.saturating_sub(size_of::<Window>());
    let last_window: &Window = bytes[tail..].first_chunk()?;
    let after_last = |sign| {
        let signs = byte_mask(last_window, sign) & ((1 << (length - tail)) - 1);
        signs.checked_ilog2().map_or(0, |at| tail + at as usize + 1)
    };
    let start = after_last(b'!');
    let after_colon = if takes_ranges { after_last(b':') } else { 0 };
    let is_range = after_colon > start;
    let (first, notation) =
        read_corner(bytes, start..if is_range { after_colon - 1 } else { length }, grid)?;
    let mut area = Area { prefix: &bytes[..start], notation, first, last: None };
    if is_range {
        area.last = Some(
            read_corner(bytes, after_colon..length, grid).filter(|last| last.1 == notation)?.0,
        );
    }
    Some(area)
}

#[inline(always)]
fn read_corner(bytes: &[u8], place: Range<usize>, grid: Grid) -> Option<(Cell, Notation)> {
    let ScannedCell { row, column, has_digits } =
        read_cell(bytes[place.start..].first_chunk()?, place.len())?;
    let cell =
        Cell::new(row.digits_value() as u32, column as u32).filter(|cell| cell.is_on(grid))?;
    Some((cell, if has_digits { Notation::R1C1 } else { Notation::A1 }))
}

/// The fast twin of [`Cell::push`], for a `row` and a `column` that are already spelled for `form`.
#[inline(always)]
pub fn push_cell(form: Form, row: Chars, column: Chars, out: &mut Appender<'_>) {
    let parts = if form.has_letters() { [column, row] } else { [row, column] };
    for ((sign, has_sign), part) in form.signs().into_iter().zip(parts) {
        out.push_block(&[sign], has_sign.into());
        out.push_chars(part);
    }
}
