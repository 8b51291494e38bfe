//! Cuts a formula into tokens. It knows just enough of the syntax to pass over what only looks like
//! a reference.

use super::reference::{Coordinates, is_token_byte};
use super::{a1, r1c1};
use crate::address::cell::Notation;
use crate::address::sheet::{Sheets, quoted_length};
use crate::bytes::{is_number, split_run};
use crate::invalid::Invalid;

/// A reference, as it was written.
#[derive(Clone, Copy)]
pub enum Notated<'a> {
    A1(Coordinates<'a, a1::Part>),
    R1C1(Coordinates<'a, r1c1::Part>),
}

impl Notated<'_> {
    pub fn is_cell(self) -> bool {
        matches!(self, Self::A1(Coordinates::Cell { .. }) | Self::R1C1(Coordinates::Cell { .. }))
    }
}

#[derive(Clone, Copy)]
pub enum Token<'a> {
    /// With its length. The token may go on with a data type's field, as in `A2.High`.
    Reference(Notated<'a>, usize),
    /// A name, a function or a number.
    Name,
    /// An unquoted workbook and sheets, up to the `!`. In A1, some would need quotes.
    Prefix {
        needs_quotes: bool,
    },
    /// Text in single quotes.
    SheetName,
    /// A table's columns.
    Brackets,
    /// A string, a DDE link, `#N/A` or a trimming colon.
    Verbatim,
    Sign(u8),
}

/// The token that starts at `at`, which is within `formula`, and where it ends.
#[inline]
pub fn token_at(
    formula: &[u8],
    at: usize,
    notation: Notation,
) -> Result<(Token<'_>, usize), Invalid> {
    let text = &formula[at..];
    let after_quotes = |cause| quoted_length(text).map(|length| &text[length..]).ok_or(cause);
    let (token, rest) = match text {
        [b'"', ..] => (Token::Verbatim, after_quotes(Invalid::UnclosedString)?),
        [b'\'', b'=', ..] | [b'\'', b'{', b'=', ..] if at == 0 => (Token::Sign(b'\''), &text[1..]),
        [b'\'', ..] => (Token::SheetName, after_quotes(Invalid::UnclosedSheetQuote)?),
        [b'[', ..] => bracketed(text)?,
        // The dot of a trimming colon starts no name, and the A of `#N/A` no column.
        [b':', b'.', rest @ ..] | [b'#', b'N', b'/', b'A', rest @ ..] => (Token::Verbatim, rest),
        [b'|', rest @ ..] => {
            after_dde_link(text).map_or((Token::Sign(b'|'), rest), |rest| (Token::Verbatim, rest))
        }
        [byte, ..] if is_token_byte(byte) => {
            let after_name = split_run(text, is_token_byte).1;
            // What follows a prefix is no prefix, though `Total:Q4!` looks like one.
            let may_be_prefix = !formula[..at].ends_with(b"!");
            let found = match notation {
                _ if after_dde_link(after_name).is_some() => Some((Token::Verbatim, after_name)),
                Notation::A1 => a1_token(text)?,
                Notation::R1C1 => r1c1_token(text, may_be_prefix)?,
            };
            found.unwrap_or((Token::Name, after_name))
        }
        _ => (Token::Sign(text[0]), &text[1..]),
    };
    Ok((token, formula.len() - rest.len()))
}

/// Each token with where it is, up to the first fault.
pub fn tokens(
    formula: &[u8],
    notation: Notation,
) -> impl Iterator<Item = (Token<'_>, std::ops::Range<usize>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let (token, end) = (at < formula.len()).then(|| token_at(formula, at, notation))?.ok()?;
        Some((token, std::mem::replace(&mut at, end)..end))
    })
}

/// A token, and the text after it.
type Lexed<'a> = (Token<'a>, &'a [u8]);

#[inline]
fn reference<'a>(written: Notated<'a>, text: &[u8], rest: &'a [u8]) -> Lexed<'a> {
    (Token::Reference(written, text.len() - rest.len()), split_run(rest, is_token_byte).1)
}

/// Reads the reference that `text` starts with in A1 input. `None` if it is a name.
#[inline]
fn a1_token(text: &[u8]) -> Result<Option<Lexed<'_>>, Invalid> {
    if let Some((found, rest)) = a1::read(text) {
        return Ok(Some(reference(Notated::A1(found), text, rest)));
    }
    match r1c1::read(text) {
        // A bare `RC` is not complete enough to tell.
        Ok(Some((Coordinates::Cell { .. }, rest))) if text.len() - rest.len() > 2 => {
            Err(Invalid::AlreadyR1C1)
        }
        _ => Ok(None),
    }
}

/// The same in R1C1 input, where a prefix is a token too, as it may need quotes in A1.
#[inline]
fn r1c1_token(text: &[u8], may_be_prefix: bool) -> Result<Option<Lexed<'_>>, Invalid> {
    if is_half_r1c1_column_range(text) {
        return Err(Invalid::AlreadyA1);
    } else if let Some((found, rest)) = r1c1::read(text)? {
        return Ok(Some(reference(Notated::R1C1(found), text, rest)));
    } else if may_be_prefix && let Some(found) = prefix(b"", text) {
        return Ok(Some(found));
    }
    match a1::read(text) {
        // With no `$`, `Jan:Mar` may be a range between two names.
        Some((Coordinates::Lines { first, last, .. }, _))
            if !first.is_absolute && !last.is_absolute =>
        {
            Ok(None)
        }
        Some(_) => Err(Invalid::AlreadyA1),
        None => Ok(None),
    }
}

/// Reads the unquoted sheets that `text` starts with, which follow `workbook`.
fn prefix<'a>(workbook: &[u8], text: &'a [u8]) -> Option<Lexed<'a>> {
    let Sheets { first, last, rest } = Sheets::read(text)?;
    let is_numbered = matches!(workbook, [b'[', number @ .., b']'] if is_number(number));
    let needs_quotes = !is_numbered && (is_cell(first) || last.is_some_and(is_cell));
    Some((Token::Prefix { needs_quotes }, &text[text.len() - rest.len() - 1..]))
}

/// Reads a table's columns, or a workbook's name with its sheets.
pub fn bracketed(text: &[u8]) -> Result<Lexed<'_>, Invalid> {
    // In `['file:///d/b.xlsx']S!` the quotes are a pair, and no escapes.
    if text[1..].starts_with(b"'")
        && let Some(length) = quoted_length(&text[1..])
        && let [b']', rest @ ..] = &text[1 + length..]
        && let Some(found) =
            prefix(b"", rest).or(rest.starts_with(b"!").then_some((Token::Verbatim, rest)))
    {
        return Ok(found);
    }
    let rest = skip_brackets(text)?;
    Ok(prefix(&text[..text.len() - rest.len()], rest).unwrap_or((Token::Brackets, rest)))
}

/// Passes over the `|topic!item` of a DDE link. Its parts are another program's names.
fn after_dde_link(text: &[u8]) -> Option<&[u8]> {
    fn after_part(text: &[u8], is_also_part: impl Fn(&u8) -> bool) -> Option<&[u8]> {
        let length = match text.first()? {
            b'\'' => quoted_length(text)?,
            _ => split_run(text, |byte| is_token_byte(byte) || is_also_part(byte)).0.len(),
        };
        (length > 0).then(|| &text[length..])
    }
    let after_topic = after_part(text.strip_prefix(b"|")?, |byte| b"[]".contains(byte))?;
    after_part(after_topic.strip_prefix(b"!")?, |&byte| byte == b':')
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
    matches!(a1::read(name), Some((Coordinates::Cell { .. }, [])))
        || matches!(r1c1::read(name), Ok(Some((Coordinates::Cell { .. }, []))))
}

/// Passes over a table reference or a workbook's name, in which `'` escapes the next byte.
fn skip_brackets(mut rest: &[u8]) -> Result<&[u8], Invalid> {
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
