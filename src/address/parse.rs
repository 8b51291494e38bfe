//! The readable parser. It reads every form, and the kernels are tested against it.

use std::num::NonZeroU32;
use std::str::FromStr;

use memchr::{memchr, memchr3};

use super::axis::{Grid, Label, digits_value, index};
use super::cell::{Cell, Notation};
use super::list;
use super::range::CellRange;
use super::sheet::{Sheets, is_name_byte, quoted_length};
use crate::bytes::{is_number, split_run, trim};
use crate::invalid::Invalid;

/// A cell or a range as it was written, perhaps on a named sheet.
pub struct Area<'a> {
    /// This runs up to and with the `!`, or is empty.
    pub prefix: &'a [u8],
    pub notation: Notation,
    pub first: Cell,
    pub last: Option<Cell>,
}

impl Area<'_> {
    pub fn range(&self) -> CellRange {
        self.last.map_or(self.first.into(), |last| CellRange::new(self.first, last))
    }
}

/// Reads `BC23`, `R1C1:R2C2`, `Data!A1` and the like.
pub fn reference(text: &[u8], grid: Grid) -> Result<Area<'_>, Invalid> {
    // Most records are one cell, so that is tried before any search for `!` or `:`.
    match corner(text, grid) {
        Ok((first, notation)) => Ok(Area { prefix: b"", notation, first, last: None }),
        // A column may be full of `n/a`, which is not worth reading again.
        Err(Invalid::NotACell) if text.iter().any(may_join_parts) => {
            compound(text, grid).map_err(|cause| match cause {
                Invalid::NotACell | Invalid::MissingRow | Invalid::BadSheet => {
                    resemblance(text).unwrap_or(cause)
                }
                _ => cause,
            })
        }
        Err(cause) => Err(cause),
    }
}

/// Text with no such byte is no range, has no prefix, and resembles nothing that has a hint.
fn may_join_parts(byte: &u8) -> bool {
    matches!(byte, b'!' | b':' | b'=' | b'#' | b'[' | b',' | b';' | b'|' | b' ' | b'\t' | 0x80..)
}

/// Reads a cell or a range with any prefix, and looks no further for the cause of a fault.
pub fn compound(text: &[u8], grid: Grid) -> Result<Area<'_>, Invalid> {
    let length = prefix_length(text).or_else(|cause| joined_prefix_length(text).ok_or(cause))?;
    let (prefix, body) = text.split_at(length);
    Ok(Area { prefix, ..corners(body, grid)? })
}

/// Reads a cell or a range with no prefix.
pub fn corners(body: &[u8], grid: Grid) -> Result<Area<'static>, Invalid> {
    // The text is too short for `memchr` to pay for its call.
    let colon = body.iter().position(|&byte| byte == b':');
    let (first, notation) = corner(&body[..colon.unwrap_or(body.len())], grid)?;
    let last = match colon.map(|colon| corner(&body[colon + 1..], grid)).transpose()? {
        Some((_, other)) if other != notation => return Err(Invalid::MixedRange),
        last => last.map(|(cell, _)| cell),
    };
    Ok(Area { prefix: b"", notation, first, last })
}

/// Only a well-formed prefix is copied: in `A1+Data!B2`, copying would leave `A1` unconverted.
pub fn prefix_length(text: &[u8]) -> Result<usize, Invalid> {
    if memchr(b'!', text).is_none() {
        return Ok(0);
    }
    if text.starts_with(b"'") {
        return match quoted_length(text) {
            Some(length @ 3..) if text.get(length) == Some(&b'!') => Ok(length + 1),
            _ => Err(Invalid::BadSheet),
        };
    }
    let workbook = match text {
        [b'[', ..] => memchr(b']', text).ok_or(Invalid::BadSheet)? + 1,
        _ => 0,
    };
    let sheets = Sheets::read(&text[workbook..]).ok_or(Invalid::BadSheet)?;
    if workbook == 0 && sheets.last.is_some() && corner(sheets.first, Grid::WIDEST).is_ok() {
        // `A1:Data!B2` is a range from a cell, not a run of sheets.
        return Err(Invalid::LooksLikeFormula);
    }
    Ok(text.len() - sheets.rest.len())
}

/// Measures the prefix of a name with spaces or signs that a program has joined to a cell with no
/// quotes, as in `Q1 Data!B2` and `P&L!C3`. What looks like a formula, as `A1+Data!B2` does, has no
/// such prefix.
fn joined_prefix_length(text: &[u8]) -> Option<usize> {
    let is_sign = |byte: &u8| b"&-+()".contains(byte);
    let workbook = if text.starts_with(b"[") { memchr(b']', text)? + 1 } else { 0 };
    let (name, [b'!', ..]) =
        split_run(&text[workbook..], |byte| is_name_byte(byte) || is_sign(byte) || *byte == b' ')
    else {
        return None;
    };
    let mut start = 0;
    for word in name.split(|byte| !is_name_byte(byte)) {
        let before = &name[..start];
        let after = &name[start + word.len()..];
        let is_operand = before.last().is_some_and(is_sign)
            || after.first().is_some_and(is_sign)
            || matches!(after, [b' ', b'&' | b'-' | b'+', b' ', ..]);
        if is_operand && corner(word, Grid::EXCEL).is_ok() {
            return None;
        }
        start += word.len() + 1;
    }
    let depth = name.iter().try_fold(0usize, |depth, &byte| {
        (depth + usize::from(byte == b'(')).checked_sub((byte == b')').into())
    });
    (depth == Some(0) && !trim(name).is_empty()).then_some(workbook + name.len() + 1)
}

/// Reads one cell, in either notation.
#[inline]
fn corner(text: &[u8], grid: Grid) -> Result<(Cell, Notation), Invalid> {
    let (row, column, notation) = if let Some((row, column)) = r1c1_digits(text) {
        (digits_value(row), digits_value(column), Notation::R1C1)
    } else {
        let (column, rest) = Label::column(text).ok_or(Invalid::NotACell)?;
        match Label::row(rest) {
            Some((row, [])) if !column.is_word() => (row.value(), column.value(), Notation::A1),
            Some((_, [_, ..])) => return Err(Invalid::NotACell),
            None if !rest.is_empty() => return Err(Invalid::NotACell),
            _ if column.is_word() => return Err(Invalid::Word),
            _ => return Err(Invalid::MissingRow),
        }
    };
    Ok((Cell { row: index(row, grid.rows)?, column: index(column, grid.columns)? }, notation))
}

#[inline]
fn r1c1_digits(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let [b'R' | b'r', rest @ ..] = text else { return None };
    match split_run(rest, u8::is_ascii_digit) {
        (row @ [_, ..], [b'C' | b'c', column @ ..]) if is_number(column) => Some((row, column)),
        _ => None,
    }
}

/// Reads `23,55`, `23 55`, `(23, 55)` or `[23, 55]`, whose numbers start at `first`.
pub fn pair(text: &[u8], first: u32, grid: Grid) -> Result<Cell, Invalid> {
    let (row, column) = pair_digits(text).ok_or(Invalid::NotAPair)?;
    pair_of_two([row, column], first, grid)
}

/// Reads a pair whose row and column stand apart. The column may be letters.
pub fn pair_of_two(
    [row, letters_or_digits]: [&[u8]; 2],
    first: u32,
    grid: Grid,
) -> Result<Cell, Invalid> {
    refuse_null(letters_or_digits)?;
    let row = whole_number(row).filter(|_| !letters_or_digits.is_empty());
    Ok(Cell {
        row: index(row.ok_or(Invalid::NotAPair)? + u64::from(1 - first), grid.rows)?,
        column: column(letters_or_digits, first, grid)?,
    })
}

/// What pandas writes for a gap. In capitals it is a column.
const GAPS: [&[u8]; 2] = [b"nan", b"NaN"];

/// Refuses a table's `field` for a column if it is what a database writes for a gap.
pub fn refuse_null(field: &[u8]) -> Result<(), Invalid> {
    if field == b"NULL" { Err(Invalid::MissingColumn) } else { Ok(()) }
}

/// Reads `BC`, `$BC`, or a number that counts from `first`.
pub fn column(text: &[u8], first: u32, grid: Grid) -> Result<NonZeroU32, Invalid> {
    let value = match Label::column(text) {
        Some((letters, [])) if letters.is_word() => return Err(Invalid::Word),
        Some(_) if GAPS.contains(&text) => return Err(Invalid::MissingColumn),
        Some((letters, [])) => letters.value(),
        _ if has_delimiter(text) => return Err(Invalid::LooksLikeTableRow),
        _ => whole_number(text).ok_or(Invalid::NotAColumn)? + u64::from(1 - first),
    };
    index(value, grid.columns)
}

/// Reads `23`, or the `23.0` that pandas writes in a column with gaps. More zeros are not read, as
/// `1.000` may be a thousand.
pub fn whole_number(text: &[u8]) -> Option<u64> {
    let digits = text.strip_suffix(b".0").unwrap_or(text);
    is_number(digits).then(|| digits_value(digits))
}

fn pair_digits(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let text = match text {
        [b'(', inner @ .., b')'] | [b'[', inner @ .., b']'] => trim(inner),
        _ => text,
    };
    let (row, rest) = split_run(text, |&byte| byte.is_ascii_digit() || byte == b'.');
    let rest = trim(rest);
    let column = trim(rest.strip_prefix(b",").unwrap_or(rest));
    whole_number(row).and(whole_number(column)).map(|_| (row, column))
}

/// Reads the cell that a formula stands in: one cell of the larger grid, with any sheet prefix.
pub fn origin(text: &[u8]) -> Result<Cell, Invalid> {
    match reference(text, Grid::SHEETS) {
        Ok(Area { first, last: None, .. }) => Ok(first),
        _ => Err(Invalid::BadOrigin),
    }
}

/// Reads a table's field that holds an origin, or is empty. There a range, such as that of an array
/// formula, stands for its top left.
pub fn origin_field(text: &[u8]) -> Result<Option<Cell>, Invalid> {
    let read = || reference(text, Grid::SHEETS).map(|area| area.range().top_left());
    (!text.is_empty()).then(read).transpose().or(Err(Invalid::BadOrigin))
}

/// What `text`, which is no reference, was probably meant as.
fn resemblance(text: &[u8]) -> Option<Invalid> {
    let body = &text[prefix_length(text).unwrap_or(0)..];
    let is_whole_line = |side| matches!(Label::column(side).or(Label::row(side)), Some((_, [])));
    let is_relative = matches!(body, [b'R' | b'r' | b'C' | b'c', ..]) && body.contains(&b'[');
    if text.starts_with(b"=") || text.starts_with(b"{=") {
        let is_text =
            text[1..].starts_with(b"\"") && quoted_length(&text[1..]) == Some(text.len() - 1);
        Some(if is_text { Invalid::TextFormula } else { Invalid::LooksLikeFormula })
    } else if pair_digits(text).is_some() {
        Some(Invalid::LooksLikePair)
    } else if is_list(text) {
        Some(Invalid::LooksLikeList)
    } else if has_delimiter(body) {
        Some(Invalid::LooksLikeTableRow)
    } else if !body.contains(&b'\'')
        && body.split(|byte| b":! ".contains(byte)).any(starts_like_error)
    {
        Some(Invalid::ErrorValue)
    } else if let Some(cause) = resemblance_of_span(body) {
        Some(cause)
    } else if is_relative || (body.contains(&b':') && body.split(|&b| b == b':').all(is_whole_line))
    {
        Some(Invalid::LooksLikeFormula)
    } else {
        let names_a_sheet = |byte| is_name_byte(byte) || b"$:!".contains(byte);
        let has_two_sheets = body.contains(&b'!') && body.iter().all(names_a_sheet);
        (has_two_sheets && body.len() < text.len()).then_some(Invalid::LooksLikeFormula)
    }
}

/// Whether `text` is whole rows or columns in R1C1, as `R5` and `C1:C3` are, or is relative, as
/// `RC5` is.
pub fn is_r1c1_but_no_cell(text: &[u8]) -> bool {
    let lacks_number = |side: &[u8]| {
        let letters = side.iter().filter(|byte| !byte.is_ascii_digit()).map(u8::to_ascii_uppercase);
        side.first().is_some_and(u8::is_ascii_alphabetic)
            && r1c1_digits(side).is_none()
            && ["R", "C", "RC"].iter().any(|shape| letters.clone().eq(shape.bytes()))
    };
    text[prefix_length(text).unwrap_or(0)..].splitn(2, |&byte| byte == b':').all(lacks_number)
}

/// Errors are capitals in every language, as `#N/A` and `#¡REF!` are. A column too narrow shows
/// `###`.
fn starts_like_error(text: &[u8]) -> bool {
    matches!(text, [b'#', b'#' | b'A'..=b'Z' | 0x80.., rest @ ..] if !rest.iter().any(u8::is_ascii_lowercase))
}

/// What `text` was meant as, if a colon and a second sheet's name come before its `!`.
fn resemblance_of_span(text: &[u8]) -> Option<Invalid> {
    let name_length = |text: &[u8]| match text.first()? {
        b'\'' => quoted_length(text),
        _ => {
            text.iter().position(|byte| !is_name_byte(byte) && *byte != b'$').filter(|&end| end > 0)
        }
    };
    let (first, rest) = text.split_at(name_length(text)?);
    let last = rest.strip_prefix(b":")?;
    let has_quotes = first.starts_with(b"'") || last.starts_with(b"'");
    let is_range = corner(first, Grid::EXCEL).is_ok();
    (has_quotes && last[name_length(last)?..].starts_with(b"!")).then_some(if is_range {
        Invalid::LooksLikeFormula
    } else {
        Invalid::SplitSheetSpan
    })
}

fn has_delimiter(text: &[u8]) -> bool {
    text.iter().any(|byte| b",;\t|".contains(byte))
}

/// Whether `text`, which is not one area, is several.
fn is_list(text: &[u8]) -> bool {
    memchr3(b',', b';', b' ', text).is_some()
        && list::items(text)
            .all(|item| item.and_then(|item| compound(item.text, Grid::WIDEST)).is_ok())
}

impl FromStr for Cell {
    type Err = Invalid;

    /// Reads one cell in either notation. `$` signs are dropped.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        corner(text.as_bytes(), Grid::WIDEST).map(|(cell, _)| cell)
    }
}

impl FromStr for CellRange {
    type Err = Invalid;

    /// Reads a range or one cell, in either notation. `$` signs are dropped.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        corners(text.as_bytes(), Grid::WIDEST).map(|area| area.range())
    }
}
