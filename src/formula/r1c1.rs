//! References in R1C1.

use super::reference::{Axis, AxisPart, Colon, Coordinates, Found, split_colon};

use crate::bytes::{Appender, Chars};

use crate::invalid::Invalid;

/// Numbers stop growing here. It is past every grid, and a sum of a few of them does not overflow.
pub const FAR: i32 = 1 << 27;
/// A bare `R` or `C`.
const OWN: AxisPart = AxisPart { number: 0, is_absolute: false };

impl Axis {
    fn letter(self) -> u8 {
        if self == Self::Row { b'R' } else { b'C' }
    }
}

/// Reads the reference that `text` starts with. It is not yet checked against the grid.
#[inline]
pub fn read(text: &[u8]) -> Result<Found<'_>, Invalid> {
    let found = read_one(text)?;
    if let Some((Coordinates::Lines { axis, first, .. }, rest)) = found
        && let Some((colon, rest)) = split_colon(rest)
        && let Some((Coordinates::Lines { axis: other, last, .. }, rest)) = read_one(rest)?
        && other == axis
    {
        return Ok(Some((Coordinates::Lines { axis, first, colon, last }, rest)));
    }
    Ok(found)
}

/// Reads a row or a column that is a whole token, and not half of `C1:C2`.
pub fn read_lone(text: &[u8]) -> Found<'_> {
    let axis = if matches!(text, [b'R' | b'r', ..]) { Axis::Row } else { Axis::Column };
    let (part, rest) = part(axis, text).ok()?;
    let is_half = matches!(read(text), Ok(Some((_, after_all))) if after_all.len() < rest.len());
    Coordinates::OpenEnd { axis, part: part? }.before(rest).filter(|_| !is_half)
}

/// Reads one cell, one row or one column.
#[inline]
pub fn read_one(text: &[u8]) -> Result<Found<'_>, Invalid> {
    let (row, rest) = part(Axis::Row, text)?;
    let (column, rest) = part(Axis::Column, rest)?;
    let one_line =
        |axis, part| Coordinates::Lines { axis, first: part, colon: Colon::PLAIN, last: part };
    let found = match (row, column) {
        (Some(row), Some(column)) => Coordinates::Cell { row, column }.before(rest),
        (Some(row), None) => one_line(Axis::Row, row).before(rest),
        (None, Some(column)) => one_line(Axis::Column, column).before(rest),
        (None, None) => return Ok(None),
    };
    // No name has a bracket, so `R[1]Cx` can't be passed over as one.
    let has_bracket = || text[..text.len() - rest.len()].contains(&b'[') || rest.starts_with(b"[");
    if found.is_none() && has_bracket() { Err(Invalid::MalformedOffset) } else { Ok(found) }
}

#[inline(always)]
fn part(axis: Axis, text: &[u8]) -> Result<(Option<AxisPart>, &[u8]), Invalid> {
    let rest = match text {
        [letter, rest @ ..] if letter & !0x20 == axis.letter() => rest,
        _ => return Ok((None, text)),
    };
    let (part, rest) = match rest {
        [b'[', inside @ ..] => offset(inside, b']').ok_or(Invalid::MalformedOffset)?,
        [b'0'..=b'9', ..] => {
            let (number, rest) = number(rest);
            (AxisPart { number, is_absolute: true }, rest)
        }
        _ => (OWN, rest),
    };
    Ok((Some(part), rest))
}

/// Reads the offset that follows an opening bracket, and the bracket that must `close` it.
#[inline(always)]
pub fn offset(text: &[u8], close: u8) -> Option<(AxisPart, &[u8])> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (size, rest) = number(text);
    let after = rest.strip_prefix(&[close]).filter(|_| rest.len() < text.len())?;
    Some((AxisPart { number: sign * size, ..OWN }, after))
}

/// Reads the row and the column that `text` starts with, and does not look at what follows them.
#[inline(always)]
pub fn read_cell(text: &[u8]) -> Option<([AxisPart; 2], &[u8])> {
    let (row, rest) = part(Axis::Row, text).ok()?;
    let (column, rest) = part(Axis::Column, rest).ok()?;
    Some(([row?, column?], rest))
}

/// Reads the digits that `text` starts with.
#[inline(always)]
fn number(mut text: &[u8]) -> (i32, &[u8]) {
    let mut number = 0;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        number = FAR.min(10 * number + i32::from(digit - b'0'));
        text = rest;
    }
    (number, text)
}

/// Appends a row or a column.
#[inline(always)]
pub fn push_part(axis: Axis, part: AxisPart, out: &mut Appender<'_>) {
    let opening = [axis.letter(), b'[', b'-', 0];
    if part.is_absolute {
        out.push_block(&opening, 1);
        out.push_chars(Chars::small_decimal(part.number as u32));
    } else if part.number == 0 {
        out.push_block(&opening, 1);
    } else {
        out.push_block(&opening, 2 + usize::from(part.number < 0));
        out.push_chars(Chars::small_decimal(part.number.unsigned_abs()));
        out.push_byte(b']');
    }
}

/// Whether `word` is `R`, `C` or `RC`, which LET and LAMBDA may declare as names.
#[inline(always)]
pub fn is_bare(word: &[u8]) -> bool {
    matches!(word, [b'R' | b'r' | b'C' | b'c'] | [b'R' | b'r', b'C' | b'c'])
}
