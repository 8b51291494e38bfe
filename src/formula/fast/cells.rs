//! Reads and writes one cell of a formula, eight bytes at a time.

use crate::address::axis::index;
use crate::address::cell::{Cell, Notation};
use crate::address::fast::{self, MOST_DIGITS, Window};
use crate::bytes::appender::Appender;
use crate::bytes::word::Chars;
use crate::formula::convert::Rules;
use crate::formula::reference::Axis;
use crate::formula::{a1, r1c1};
use crate::invalid::Invalid;

/// A row, and then a column.
type RowAndColumn = [a1::Part; 2];

impl Rules {
    /// Reads the cell at `start`, and says where it ends.
    #[inline(always)]
    pub(super) fn read_cell<const R1C1: bool>(
        &self,
        padded: &[u8],
        start: usize,
    ) -> Option<(RowAndColumn, usize)> {
        let window = padded.get(start..)?.first_chunk()?;
        if !R1C1 {
            return read_a1(window).map(|(cell, length)| (cell, start + length));
        }
        let (row, at) = read_r1c1_part(window, 0, b'R')?;
        let (column, length) = read_r1c1_part(window, at, b'C')?;
        let cell = [self.resolve(Axis::Row, row).ok()?, self.resolve(Axis::Column, column).ok()?];
        Some((cell, start + length))
    }

    #[inline(always)]
    pub(super) fn push_cell(
        &self,
        [mut row, mut column]: RowAndColumn,
        out: &mut Appender<'_>,
    ) -> Result<(), Invalid> {
        if self.copied_from.is_some() || self.options.absolute.is_some() {
            (row, column) = (self.adjust(Axis::Row, row)?, self.adjust(Axis::Column, column)?);
        }
        if self.options.to == Notation::A1 {
            push_a1_part(column, Chars::usual_letters(column.index.get().into()), out);
            push_a1_part(row, Chars::usual_decimal(row.index.get().into()), out);
        } else {
            push_r1c1_part(b'R', self.relate(Axis::Row, row)?, out);
            push_r1c1_part(b'C', self.relate(Axis::Column, column)?, out);
        }
        Ok(())
    }
}

/// Reads an origin that is the first `length` bytes of `padded`, if it is one cell in A1.
#[inline(always)]
pub fn a1_origin(padded: &[u8], length: usize) -> Option<Cell> {
    let ([row, column], end) = read_a1(padded.first_chunk()?)?;
    (end == length).then_some(Cell { row: row.index, column: column.index })
}

#[inline(always)]
fn read_a1(window: &Window) -> Option<(RowAndColumn, usize)> {
    let cell = fast::read_a1(window)?;
    let row = index(cell.row.digits_value(), Axis::Row.size()).ok()?;
    let column = index(cell.column.letters_value(), Axis::Column.size()).ok()?;
    let row = a1::Part { index: row, is_absolute: cell.fixes_row };
    Some(([row, a1::Part { index: column, is_absolute: cell.fixes_column }], cell.length))
}

/// Reads `R`, `R5`, `R[5]` or `R[-5]`, with `letter` for the R, and says where it ends.
#[inline(always)]
fn read_r1c1_part(window: &Window, at: usize, letter: u8) -> Option<(r1c1::Part, usize)> {
    let digits = |at| Chars::read(window, at, 0, b'0', b'9', MOST_DIGITS);
    match *window.get(at..)?.first_chunk::<3>()? {
        [first, ..] if first != letter => None,
        [_, b'[', sign] => {
            let start = at + 2 + usize::from(sign == b'-');
            let digits = digits(start)?;
            let (value, end) = (digits.digits_value() as i64, start + digits.length);
            let offset = r1c1::Part::Offset(if sign == b'-' { -value } else { value });
            (window.get(end) == Some(&b']')).then_some((offset, end + 1))
        }
        [_, b'0'..=b'9', _] => {
            let digits = digits(at + 1)?;
            Some((r1c1::Part::Index(digits.digits_value()), at + 1 + digits.length))
        }
        _ => Some((r1c1::Part::Offset(0), at + 1)),
    }
}

/// `text` has at most seven bytes, so the `$` fits in its word.
#[inline(always)]
fn push_a1_part(part: a1::Part, text: Chars, out: &mut Appender<'_>) {
    let word = if part.is_absolute { text.word << 8 | u64::from(b'$') } else { text.word };
    out.push_block(&word.to_le_bytes(), text.length + usize::from(part.is_absolute));
}

#[inline(always)]
fn push_r1c1_part(letter: u8, part: r1c1::Part, out: &mut Appender<'_>) {
    let (opening, value, is_offset) = match part {
        r1c1::Part::Offset(0) => return out.push_byte(letter),
        r1c1::Part::Offset(offset) => (2 + usize::from(offset < 0), offset.unsigned_abs(), true),
        r1c1::Part::Index(value) => (1, value, false),
    };
    out.push_block(&[letter, b'[', b'-', 0], opening);
    // At most seven digits, so the bracket fits in their word.
    let digits = Chars::usual_decimal(value);
    let word = digits.word | u64::from(b']') << (8 * digits.length);
    out.push_block(&word.to_le_bytes(), digits.length + usize::from(is_offset));
}
