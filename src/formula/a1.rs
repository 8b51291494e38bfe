//! References in A1.

use std::num::NonZeroU32;

use super::reference::{Axis, Coordinates, Found, is_token_byte, split_colon};
use crate::address::axis::{Label, index};
use crate::address::cell::Cell;
use crate::bytes::word::Chars;
use crate::bytes::{push_prefix, split_run};
use crate::simd::{Baseline, Cpu};

/// A row or a column.
#[derive(Clone, Copy, PartialEq)]
pub struct Part {
    pub index: NonZeroU32,
    pub is_absolute: bool,
}

/// Reads the reference that `text` starts with. What is off the grid is a name.
#[inline]
pub fn read(text: &[u8]) -> Found<'_, Part> {
    let axis = axis_of(text);
    let (first, rest) = part(axis, text)?;
    if axis == Axis::Column
        && let Some((row, rest)) = part(Axis::Row, rest)
    {
        // `LOG10(` is a function, but none has a `$`.
        let is_called = split_run(rest, is_token_byte).1.starts_with(b"(");
        let is_function = is_called && !row.is_absolute && !first.is_absolute;
        return Coordinates::Cell { row, column: first }.before(rest).filter(|_| !is_function);
    }
    let (colon, rest) = split_colon(rest)?;
    let (last, rest) = part(axis, rest)?;
    Coordinates::Lines { axis, first, colon, last }.before(rest)
}

/// Reads a row or a column that is a whole token, and not half of `B:B` or `2:3`.
pub fn read_lone(text: &[u8]) -> Found<'_, Part> {
    let axis = axis_of(text);
    let (part, rest) = part(axis, text)?;
    Coordinates::OpenEnd { axis, part }.before(rest).filter(|_| read(text).is_none())
}

/// Whether `text` can start with a row or with a column.
fn axis_of(text: &[u8]) -> Axis {
    if let [b'$', b'0'..=b'9', ..] | [b'0'..=b'9', ..] = text { Axis::Row } else { Axis::Column }
}

#[inline(always)]
fn part(axis: Axis, text: &[u8]) -> Option<(Part, &[u8])> {
    let (label, rest) = if axis == Axis::Row { Label::row(text) } else { Label::column(text) }?;
    let index = index(label.value(), axis.size()).ok()?;
    Some((Part { index, is_absolute: label.is_absolute }, rest))
}

#[inline]
pub fn push(reference: Coordinates<Part>, out: &mut Vec<u8>) {
    push_with(reference, out, push_part);
}

/// The same, with each row and column left to `push_part`.
#[inline]
pub fn push_with(
    reference: Coordinates<Part>,
    out: &mut Vec<u8>,
    mut push_part: impl FnMut(Axis, Part, &mut Vec<u8>),
) {
    match reference {
        Coordinates::Cell { row, column } => {
            push_part(Axis::Column, column, out);
            push_part(Axis::Row, row, out);
        }
        Coordinates::OpenEnd { axis, part } => push_part(axis, part, out),
        Coordinates::Lines { axis, first, colon, last } => {
            push_part(axis, first, out);
            out.extend_from_slice(colon);
            push_part(axis, last, out);
        }
    }
}

#[inline]
pub fn push_part(axis: Axis, part: Part, out: &mut Vec<u8>) {
    if part.is_absolute {
        out.push(b'$');
    }
    push_index(axis, part.index, out);
}

/// `index` is on Excel's grid, so it fits in one word.
#[inline(always)]
pub fn push_index(axis: Axis, index: NonZeroU32, out: &mut Vec<u8>) {
    let Chars { word, length } = match (axis, index.get()) {
        (Axis::Row, row) => Chars::decimal(row.into()),
        (Axis::Column, column @ ..=26) => return out.push(b'A' - 1 + column as u8),
        (Axis::Column, column) => Chars::letters(column.into()),
    };
    push_prefix(out, &word.to_le_bytes(), length);
}

/// Appends a cell of Excel's grid.
#[inline(always)]
pub fn push_cell(cell: Cell, out: &mut Vec<u8>) {
    push_index(Axis::Column, cell.column, out);
    push_index(Axis::Row, cell.row, out);
}

/// Whether converting a formula from A1 to A1 is sure to succeed and to change nothing. It would
/// change `a1` and `A01`. The formula is the first `length` bytes of `text`, from its `=` on, and the
/// answer may be no if `text` ends soon after it.
#[inline]
pub fn is_canonical(text: &[u8], length: usize) -> bool {
    const STEP: usize = 32;
    let mut in_string = 0u64;
    // Each window has a byte before its step, and one after it.
    for start in (1..length).step_by(STEP) {
        let Some(window) = text[start - 1..].first_chunk::<{ STEP + 2 }>() else { return false };
        let mut doubts = [0; STEP];
        for (at, doubt) in doubts.iter_mut().enumerate() {
            let (before, byte, after) = (window[at], window[at + 1], window[at + 2]);
            // Unlike `is_ascii_digit`, this is sure to have no branch, so all are tested at once.
            let is_digit = |byte: u8| byte.wrapping_sub(b'0') < 10;
            let is_leading_zero = !is_digit(before) & (byte == b'0') & is_digit(after);
            let may_change = (byte.wrapping_sub(b'a') < 26) | is_leading_zero;
            let may_be_r1c1 = (is_digit(before) | (before == b'R')) & (byte == b'C');
            let may_stay_open = (byte == b'\'') | (byte == b'[');
            *doubt = u8::from(may_change | may_be_r1c1 | may_stay_open).wrapping_neg();
        }
        let own = !u64::MAX.unbounded_shl((length - start) as u32);
        let quotes = Baseline.byte_mask::<STEP>(&window[1..].as_chunks().0[0], b'"');
        in_string = Baseline.between_pairs(quotes & own) ^ (in_string >> 63).wrapping_neg();
        if Baseline.byte_mask(&doubts, u8::MAX) & own & !in_string != 0 {
            return false;
        }
    }
    in_string >> 63 == 0
}
