//! The tokens of a formula, and the readers of those that are the same wherever they stand.

use super::reference::{Coordinates, is_token_byte};
use crate::address::{Grid, Sheets, quoted_length, quoting};
use crate::bytes::{is_number, split_run};
use crate::invalid::Invalid;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum TokenKind {
    /// It is in the notation that the formula is read in.
    Reference(Coordinates),
    /// A workbook and sheets, with the `!`. Some that are bare in R1C1 need quotes in A1.
    Prefix {
        needs_quotes: bool,
    },
    /// A defined name, a word such as `TRUE`, or a DDE link.
    Name,
    /// A name before `(`, unless it has a `$`.
    Function,
    /// A table's name, which may be empty, and its columns in brackets.
    Table,
    /// A data type's field, with its dot: the `.High` of `A2.High`.
    Field,
    String,
    Number,
    Error,
    Space,
    /// It may have the dots that make it a trimming one.
    Colon,
    /// An operator by its first byte, a parenthesis or a brace.
    Sign(u8),
    Separator,
    /// A character that is no token, or a word that runs on from a number or an error.
    Stray,
    /// What can't be read at all. It takes the rest of the formula.
    Fault(Invalid),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
    /// Whether the innermost bracket round it is a brace.
    pub is_in_array: bool,
}

impl Token {
    #[inline(always)]
    pub fn text<'a>(&self, formula: &'a [u8]) -> &'a [u8] {
        &formula[self.start..self.end]
    }
}

/// A token's kind, and the text after it.
pub type Lexed<'a> = (TokenKind, &'a [u8]);

/// Whether a word is sure to end before `rest`, and to mean what it seems to.
#[inline(always)]
pub fn ends_word(rest: &[u8]) -> bool {
    matches!(rest, [] | [b'%' | b'&' | b')'..=b'-' | b'/' | b';'..=b'>' | b'^', ..])
}

/// A prefix that is copied as it is.
pub const BARE_PREFIX: TokenKind = TokenKind::Prefix { needs_quotes: false };

/// Splits off a name that has quotes, or else only a token's bytes and `signs`.
#[inline]
fn split_name<'a>(text: &'a [u8], signs: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let length = match text {
        [b'\'', ..] => quoted_length(text)?,
        _ => split_run(text, |byte| is_token_byte(byte) || signs.contains(byte)).0.len(),
    };
    (length > 0).then(|| text.split_at(length))
}

/// Splits off a sheet's name, with or without quotes, and drops the `sign` that must follow it.
pub fn split_sheet(text: &[u8], sign: u8) -> Option<(&[u8], &[u8])> {
    split_name(text, b"").and_then(|(name, rest)| Some((name, rest.strip_prefix(&[sign])?)))
}

/// Reads the unquoted sheets that `text` starts with, which follow `workbook`.
pub fn prefix<'a>(workbook: &[u8], text: &'a [u8]) -> Option<Lexed<'a>> {
    let Sheets { first, last, rest } = Sheets::read(text)?;

    let is_numbered = matches!(workbook, [b'[', number @ .., b']'] if is_number(number));
    let is_cell = |name| quoting::is_cell(name, Grid::EXCEL);
    let needs_quotes = !is_numbered && (is_cell(first) || last.is_some_and(is_cell));
    Some((TokenKind::Prefix { needs_quotes }, rest))
}

/// Reads a table's columns, or a workbook's name with its sheets.
pub fn bracketed(text: &[u8]) -> Result<Lexed<'_>, Invalid> {
    let sheets_after = |workbook, rest| {
        prefix(workbook, rest).or_else(|| match rest {
            [b'!', rest @ ..] => Some((BARE_PREFIX, rest)),
            [b'#', b'R', b'E', b'F', b'!', ..] => Some((BARE_PREFIX, rest)),
            _ => split_sheet(rest, b'!').map(|(_, rest)| (BARE_PREFIX, rest)),
        })
    };
    // In `['file:///d/b.xlsx']S!` the quotes are a pair, and no escapes.
    if text[1..].starts_with(b"'")
        && let Some((_, rest)) = split_sheet(&text[1..], b']')
        && let Some(found) = sheets_after(b"", rest)
    {
        return Ok(found);
    }
    let rest = skip_brackets(text)?;
    Ok(sheets_after(&text[..text.len() - rest.len()], rest).unwrap_or((TokenKind::Table, rest)))
}

/// Passes over a table's columns or a workbook's name, in which `'` escapes the next byte.
pub fn skip_brackets(mut rest: &[u8]) -> Result<&[u8], Invalid> {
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

pub fn is_error_byte(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() || matches!(byte, b'_' | b'?' | 0x80..)
}

/// Reads an error in any language, such as `#DIV/0!`, `#N/D` or `#¡REF!`. The last also stands for
/// a sheet that was deleted, as in `#REF!B2`.
pub fn error(text: &[u8]) -> Lexed<'_> {
    // The error for a division by zero may have dots, as the Greek and the Dutch ones do.
    let (_, after_dots) = split_run(&text[1..], |byte| is_error_byte(byte) || *byte == b'.');
    if let [b'/', b'0', b'!', rest @ ..] | [b'0', b'!', rest @ ..] = after_dots {
        return (TokenKind::Error, rest);
    }
    let rest = match split_run(&text[1..], is_error_byte) {
        // The name is then one letter, which takes two bytes in Greek or Cyrillic.
        (name, [b'/', after @ ..]) if name.len() <= 1 + usize::from(!name.is_ascii()) => {
            split_run(after, is_error_byte).1
        }
        (_, rest) => rest,
    };
    let Some(rest) = rest.strip_prefix(b"!") else { return (TokenKind::Error, rest) };
    let is_prefix = match rest {
        [b'#', next, ..] => is_error_byte(next),
        [] | [b'\\' | b'.', ..] => false,
        [next, ..] => is_token_byte(next) || b"['".contains(next),
    };
    (if is_prefix { BARE_PREFIX } else { TokenKind::Error }, rest)
}

/// Passes over the number that `text` starts with. In an array, a dot after digits is left to be a
/// separator, as it may be one.
pub fn after_number(text: &[u8], is_in_array: bool) -> Option<&[u8]> {
    let after_digits = |text| split_run(text, u8::is_ascii_digit).1;
    let rest = match (text, after_digits(text)) {
        ([b'.', b'0'..=b'9', rest @ ..], _) => after_digits(rest),
        ([b'0'..=b'9', ..], [b'.', rest @ ..]) if !is_in_array => after_digits(rest),
        ([b'0'..=b'9', ..], rest) => rest,
        _ => return None,
    };
    Some(match rest {
        [b'E' | b'e', b'+' | b'-', b'0'..=b'9', rest @ ..]
        | [b'E' | b'e', b'0'..=b'9', rest @ ..] => after_digits(rest),
        _ => rest,
    })
}

/// Passes over the `|topic!item` of a DDE link. Its parts are another program's names.
#[inline]
pub fn after_dde_link(text: &[u8]) -> Option<&[u8]> {
    let (_topic, rest) = split_name(text.strip_prefix(b"|")?, b"[]")?;
    split_name(rest.strip_prefix(b"!")?, b":").map(|(_item, rest)| rest)
}
