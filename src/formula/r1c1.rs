//! References in R1C1.

use super::a1;
use super::reference::{Axis, Coordinates, Found, split_colon};
use crate::address::axis::digits_value;
use crate::address::cell::Cell;
use crate::bytes::{push_number, split_run};
use crate::invalid::Invalid;

/// A row or a column, not yet checked against the grid.
#[derive(Clone, Copy)]
pub enum Part {
    Index(u64),
    Offset(i64),
}

impl Axis {
    fn letter(self) -> u8 {
        if self == Self::Row { b'R' } else { b'C' }
    }
}

/// Reads the reference that `text` starts with.
#[inline]
pub fn read(text: &[u8]) -> Result<Found<'_, Part>, Invalid> {
    let found = token(text)?;
    if let Some((Coordinates::Lines { axis, first, .. }, rest)) = found
        && let Some((colon, rest)) = split_colon(rest)
        && let Some((Coordinates::Lines { axis: other, last, .. }, rest)) = token(rest)?
        && other == axis
    {
        return Ok(Some((Coordinates::Lines { axis, first, colon, last }, rest)));
    }
    Ok(found)
}

/// Reads a row or a column that is not half of `C1:C2`.
pub fn read_lone(text: &[u8]) -> Found<'_, Part> {
    let (Coordinates::Lines { axis, first: part, .. }, rest) = token(text).ok()?? else {
        return None;
    };
    let (_, after_all) = read(text).ok()??;
    (rest.len() == after_all.len()).then_some((Coordinates::OpenEnd { axis, part }, rest))
}

/// Reads one cell, one row or one column.
#[inline]
fn token(text: &[u8]) -> Result<Found<'_, Part>, Invalid> {
    let (row, rest) = part(Axis::Row, text)?;
    let (column, rest) = part(Axis::Column, rest)?;
    let one_line = |axis, part| Coordinates::Lines { axis, first: part, colon: b":", last: part };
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
fn part(axis: Axis, text: &[u8]) -> Result<(Option<Part>, &[u8]), Invalid> {
    if !text.first().is_some_and(|letter| letter.eq_ignore_ascii_case(&axis.letter())) {
        return Ok((None, text));
    }
    let (part, rest) = match split_run(&text[1..], u8::is_ascii_digit) {
        ([], [b'[', inside @ ..]) => offset(inside, b']').ok_or(Invalid::MalformedOffset)?,
        ([], rest) => (Part::Offset(0), rest),
        (digits, rest) => (Part::Index(digits_value(digits)), rest),
    };
    Ok((Some(part), rest))
}

/// Reads the offset that follows an opening bracket, and the bracket that must `close` it.
#[inline]
pub fn offset(text: &[u8], close: u8) -> Option<(Part, &[u8])> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let (digits @ [_, ..], rest) = split_run(text, u8::is_ascii_digit) else { return None };
    Some((Part::Offset(sign * digits_value(digits) as i64), rest.strip_prefix(&[close])?))
}

/// Appends `reference` as the formula in `origin` has it.
#[inline]
pub fn push(
    reference: Coordinates<a1::Part>,
    origin: Option<Cell>,
    out: &mut Vec<u8>,
) -> Result<(), Invalid> {
    let push_part = |axis: Axis, part: a1::Part, out: &mut Vec<u8>| {
        let index = i64::from(part.index.get());
        out.push(axis.letter());
        if part.is_absolute {
            push_number(out, index);
        } else if index != axis.of(origin)? {
            out.push(b'[');
            push_number(out, index - axis.of(origin)?);
            out.push(b']');
        }
        Ok(())
    };
    match reference {
        Coordinates::Cell { row, column } => {
            push_part(Axis::Row, row, out)?;
            push_part(Axis::Column, column, out)
        }
        Coordinates::OpenEnd { axis, part } => push_part(axis, part, out),
        // Excel writes `$A:$A` as `C1`.
        Coordinates::Lines { axis, first, colon: b":", last } if first == last => {
            push_part(axis, first, out)
        }
        Coordinates::Lines { axis, first, colon, last } => {
            push_part(axis, first, out)?;
            out.extend_from_slice(colon);
            push_part(axis, last, out)
        }
    }
}
