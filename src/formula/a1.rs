//! References in A1.

use super::reference::{Axis, AxisPart, Coordinates, Found, is_token_byte, split_colon};
use crate::address::{Cell, Grid, Label};
use crate::bytes::{Appender, Chars, push_start, split_run};

/// Reads the reference that `text` starts with. What is off the `grid` is a name.
#[inline]
pub fn read(text: &[u8], grid: Grid) -> Found<'_> {
    let axis = axis_of(text);
    let (first, rest) = part(axis, text, grid)?;
    if axis == Axis::Column
        && let Some((row, rest)) = part(Axis::Row, rest, grid)
    {
        // `LOG10(` is a function, even with a space, but none has a `$`.
        let is_called = split_run(rest, is_token_byte).1.starts_with(b"(")
            || (text[..text.len() - rest.len()].eq_ignore_ascii_case(b"LOG10")
                && rest.trim_ascii_start().starts_with(b"("));
        let is_function = is_called && !row.is_absolute && !first.is_absolute;
        return Coordinates::Cell { row, column: first }.before(rest).filter(|_| !is_function);
    }
    let (colon, rest) = split_colon(rest)?;
    let (last, rest) = part(axis, rest, grid)?;
    Coordinates::Lines { axis, first, colon, last }.before(rest)
}

/// Reads a row or a column that is a whole token, and not half of `B:B` or `2:3`. Only Google
/// Sheets has a use for one, so it is on that grid.
pub fn read_lone(text: &[u8]) -> Found<'_> {
    let grid = Grid::SHEETS;
    let axis = axis_of(text);
    let (part, rest) = part(axis, text, grid)?;
    Coordinates::OpenEnd { axis, part }.before(rest).filter(|_| read(text, grid).is_none())
}

/// Whether `text` can start with a row or with a column.
fn axis_of(text: &[u8]) -> Axis {
    if let [b'$', b'0'..=b'9', ..] | [b'0'..=b'9', ..] = text { Axis::Row } else { Axis::Column }
}

#[inline(always)]
fn part(axis: Axis, text: &[u8], grid: Grid) -> Option<(AxisPart, &[u8])> {
    let (label, rest) = if axis == Axis::Row { Label::row(text) } else { Label::column(text) }?;
    let number = i32::try_from(label.value()).ok().filter(|&index| axis.has(index, grid))?;
    Some((AxisPart { number, is_absolute: label.is_absolute }, rest))
}

/// The fast twin of [`read`], for the row and the column that `text` starts with, if they are
/// spelled as Excel would. It does not look at what follows them.
#[inline(always)]
pub fn read_cell(text: &[u8], grid: Grid) -> Option<([AxisPart; 2], &[u8])> {
    let (column, rest) = short_part::<3>(Axis::Column, text, grid)?;
    let (row, rest) = short_part::<7>(Axis::Row, rest, grid)?;
    Some(([row, column], rest))
}

#[inline(always)]
fn short_part<const MOST: usize>(axis: Axis, text: &[u8], grid: Grid) -> Option<(AxisPart, &[u8])> {
    let (zero, base, lowest) = if axis == Axis::Row { (b'0', 10, 0) } else { (b'A' - 1, 26, 1) };
    let place = |byte: u8| u32::from(byte).wrapping_sub(zero.into());
    let (is_absolute, first, mut rest) = match text {
        [b'$', first, rest @ ..] => (true, *first, rest),
        [first, rest @ ..] => (false, *first, rest),
        [] => return None,
    };
    let mut number = Some(place(first)).filter(|first| (1..lowest + base).contains(first))?;
    for _ in 1..MOST {
        match rest {
            [byte, after @ ..] if (lowest..lowest + base).contains(&place(*byte)) => {
                number = base * number + place(*byte);
                rest = after;
            }
            _ => break,
        }
    }
    (number as i32 <= axis.size(grid))
        .then_some((AxisPart { number: number as i32, is_absolute }, rest))
}

/// Appends a row or a column that is on the grid.
#[inline(always)]
pub fn push_part(axis: Axis, part: AxisPart, out: &mut Appender<'_>) {
    if part.is_absolute {
        out.push_byte(b'$');
    }
    out.push_chars(match axis {
        Axis::Row => Chars::small_decimal(part.number as u32),
        Axis::Column => Chars::few_letters(part.number as u32),
    });
}

/// Appends a cell of Excel's grid.
#[inline(always)]
pub fn push_cell(cell: Cell, out: &mut Vec<u8>) {
    for chars in [Chars::few_letters(cell.column()), Chars::small_decimal(cell.row())] {
        push_start(out, &chars.word.to_le_bytes(), chars.length);
    }
}
