//! One pass over a formula, which replaces references and copies every other byte.

use super::calls::Calls;
use super::reference::{Axis, Reference, is_token_byte};
use super::{a1, r1c1};
use crate::address::axis::index;
use crate::address::cell::{Cell, Notation};
use crate::address::sheet::{Sheets, quoted_length};
use crate::bytes::split_run;
use crate::invalid::Invalid;

/// Each step takes the rest of the formula, and returns what is left after one token.
type Rest<'a> = Result<&'a [u8], Invalid>;

pub struct Scanner<'a> {
    pub to: Notation,
    pub origin: Option<Cell>,
    pub wrap: bool,
    /// Kept only for R1C1 input: Excel allows no name that looks like an A1 reference.
    pub calls: Calls,
    /// The rest of the formula from the first byte that is not yet in `out`.
    pub uncopied: &'a [u8],
    pub out: &'a mut Vec<u8>,
}

impl<'a> Scanner<'a> {
    pub fn run(mut self) -> Result<(), Invalid> {
        let formula = self.uncopied;
        let mut rest = formula;
        loop {
            rest = match rest {
                [] => break,
                [b'"', ..] => &rest[quoted_length(rest).ok_or(Invalid::UnclosedString)?..],
                [b'\'', ..] => &rest[quoted_length(rest).ok_or(Invalid::UnclosedSheetQuote)?..],
                [b'[', ..] => {
                    let after = skip_brackets(rest)?;
                    self.prefix(rest, after).unwrap_or(after)
                }
                // The dot of a trimming colon starts no name, and the A of `#N/A` no column.
                [b':', b'.', after @ ..] | [b'#', b'N', b'/', b'A', after @ ..] => after,
                // What follows a prefix is no prefix, though `Total:Q4!` looks like one.
                [b'!', after @ ..] if after.first().is_some_and(is_token_byte) => {
                    self.token(after, false)?
                }
                [byte, ..] if is_token_byte(byte) => self.token(rest, true)?,
                [byte, after @ ..] => {
                    if self.to == Notation::A1 {
                        self.calls.pass(&formula[..formula.len() - rest.len()], *byte);
                    }
                    after
                }
            };
        }
        self.out.extend_from_slice(self.uncopied);
        Ok(())
    }

    /// Copies all that stands before `text`, and passes over all from there to `rest`.
    #[inline]
    fn cut_out(&mut self, text: &[u8], rest: &'a [u8]) {
        self.out.extend_from_slice(&self.uncopied[..self.uncopied.len() - text.len()]);
        self.uncopied = rest;
    }

    #[inline]
    fn token(&mut self, text: &'a [u8], may_be_prefix: bool) -> Rest<'a> {
        let rest = match self.to {
            Notation::R1C1 => self.a1_token(text)?,
            Notation::A1 => self.r1c1_token(text, may_be_prefix)?,
        };
        // This is all of a name or a number, or the field after a cell.
        Ok(split_run(rest, is_token_byte).1)
    }

    #[inline]
    fn a1_token(&mut self, text: &'a [u8]) -> Rest<'a> {
        let Some((reference, rest)) = a1::read(text) else {
            return match r1c1::read(text) {
                // A bare `RC` is not complete enough to tell.
                Ok(Some((Reference::Cell { .. }, rest))) if text.len() - rest.len() > 2 => {
                    Err(Invalid::AlreadyR1C1)
                }
                _ => Ok(text),
            };
        };
        let converted = reference.try_map(|axis, part| self.to_r1c1(axis, part))?;
        self.cut_out(text, rest);
        r1c1::push(converted, self.out);
        Ok(rest)
    }

    #[inline]
    fn r1c1_token(&mut self, text: &'a [u8], may_be_prefix: bool) -> Rest<'a> {
        if is_half_r1c1_column_range(text) {
            return Err(Invalid::AlreadyA1);
        }
        if let Some((reference, rest)) = r1c1::read(text)? {
            if self.calls.is_declaration(rest) {
                return Err(Invalid::ParameterLikeReference);
            }
            let converted = reference.try_map(|axis, part| self.to_a1(axis, part))?;
            self.cut_out(text, rest);
            a1::push(converted, self.out);
            return Ok(rest);
        }
        if may_be_prefix && let Some(bang) = self.prefix(text, text) {
            return Ok(bang);
        }
        match a1::read(text) {
            Some((Reference::Lines { first, last, .. }, _))
                if !first.is_absolute && !last.is_absolute =>
            {
                Ok(text)
            }
            Some(_) => Err(Invalid::AlreadyA1),
            None => Ok(text),
        }
    }

    /// Takes the unquoted prefix that starts at `text`, and whose sheets start at `sheets`, after
    /// any workbook. Returns the rest from its `!`.
    fn prefix(&mut self, text: &'a [u8], sheets: &'a [u8]) -> Option<&'a [u8]> {
        let Sheets { first, last, rest } = Sheets::read(sheets)?;
        let (prefix, bang) = text.split_at(text.len() - rest.len() - 1);
        if self.to == Notation::A1 && (is_cell(first) || last.is_some_and(is_cell)) {
            self.cut_out(text, bang);
            self.out.push(b'\'');
            for &byte in prefix {
                self.out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'\'')));
            }
            self.out.push(b'\'');
        }
        Some(bang)
    }

    #[inline]
    fn to_r1c1(&self, axis: Axis, part: a1::Part) -> Result<r1c1::Part, Invalid> {
        Ok(if part.is_absolute {
            r1c1::Part::Index(part.index.get().into())
        } else {
            r1c1::Part::Offset(i64::from(part.index.get()) - axis.of(self.origin)?)
        })
    }

    #[inline]
    fn to_a1(&self, axis: Axis, part: r1c1::Part) -> Result<a1::Part, Invalid> {
        let size = i64::from(axis.size());
        let offset = match part {
            r1c1::Part::Index(value) => {
                return Ok(a1::Part { index: index(value, axis.size())?, is_absolute: true });
            }
            r1c1::Part::Offset(offset) if offset.abs() >= size => {
                return Err(Invalid::OffsetTooLarge);
            }
            r1c1::Part::Offset(offset) => offset,
        };
        let mut value = axis.of(self.origin)? + offset;
        if self.wrap {
            value = (value - 1).rem_euclid(size) + 1;
        }
        let index = index(value.max(0).unsigned_abs(), axis.size()).or(Err(Invalid::LeavesGrid))?;
        Ok(a1::Part { index, is_absolute: false })
    }
}

/// Whether `text` starts like `A:C`: columns in A1, of which R1C1 would convert only one end.
#[inline]
fn is_half_r1c1_column_range(text: &[u8]) -> bool {
    let (first, rest) = split_run(text, u8::is_ascii_alphabetic);
    let [b':', rest @ ..] = rest else { return false };
    let (last, _) = split_run(rest, u8::is_ascii_alphabetic);
    let is_line = |end: &[u8]| matches!(end, [b'R' | b'r' | b'C' | b'c']);
    let is_name = |end| matches!(r1c1::read(end), Ok(None));
    (is_line(first) && is_name(last) || is_name(first) && is_line(last)) && a1::read(text).is_some()
}

/// Whether all of `name` is a cell, in either notation.
fn is_cell(name: &[u8]) -> bool {
    matches!(a1::read(name), Some((Reference::Cell { .. }, [])))
        || matches!(r1c1::read(name), Ok(Some((Reference::Cell { .. }, []))))
}

/// Passes over a table reference or a workbook's name, in which `'` escapes the next byte.
fn skip_brackets(mut rest: &[u8]) -> Rest<'_> {
    let mut depth = 0usize;
    loop {
        (depth, rest) = match rest {
            [] => return Err(Invalid::UnclosedBracket),
            [b']', after @ ..] if depth == 1 => return Ok(after),
            [b']', after @ ..] => (depth - 1, after),
            [b'[', after @ ..] => (depth + 1, after),
            [b'\'', _, after @ ..] | [_, after @ ..] => (depth, after),
        };
    }
}
