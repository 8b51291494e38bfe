//! Where the name of a sheet needs quotes.

use bstr::ByteSlice;

use super::axis::Grid;
use super::parse;
use super::sheet::is_name_character;
use crate::bytes::split_run;

/// Appends `sheets`, such as `Data` or `[b.xlsx]Jan:Mar`, as a prefix. An empty name gives none.
pub fn push_prefix(sheets: &[u8], out: &mut Vec<u8>) {
    if str::from_utf8(sheets).is_ok_and(may_be_unquoted) {
        out.extend(sheets.iter().chain(b"!"));
    } else if !sheets.is_empty() {
        out.push(b'\'');
        sheets.replace_into("'", "''", out);
        out.extend(b"'!");
    }
}

/// Whether `sheets` read as themselves in both notations. Quotes are never wrong, so anything
/// doubtful gets them.
fn may_be_unquoted(sheets: &str) -> bool {
    // A formula refuses `Q1²!A1`, though `²` is a kind of number.
    let is_letter_or_digit = |c: char| c.is_alphanumeric() && is_name_character(c);
    let is_plain =
        |name: &str| name.chars().all(|c| is_letter_or_digit(c) || matches!(c, '_' | '.'));
    let (workbook, names) =
        sheets.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", sheets));
    // `ABCD1:Data!B2` would be a range from a cell.
    let starts_with_cell = sheets
        .split_once(':')
        .is_some_and(|(first, _)| parse::corners(first.as_bytes(), Grid::WIDEST).is_ok());
    is_plain(workbook)
        && !starts_with_cell
        && names.splitn(2, ':').all(|name| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && is_plain(name)
                && !is_cell(name.as_bytes(), Grid::EXCEL)
                && !has_another_meaning(name.as_bytes())
        })
}

/// Whether `name` is a cell of `grid` in A1, or is a cell in R1C1, such as `RC` or `R2C`.
pub fn is_cell<'a>(name: &'a [u8], grid: Grid) -> bool {
    let after = |letter: u8, text: &'a [u8]| match text {
        &[first, ref rest @ ..] if first.eq_ignore_ascii_case(&letter) => {
            Some(split_run(rest, u8::is_ascii_digit).1)
        }
        _ => None,
    };
    after(b'R', name).and_then(|rest| after(b'C', rest)) == Some(b"")
        || parse::corners(name, grid).is_ok()
}

/// Whether `name` is a truth value, or starts like a row or a column in R1C1.
fn has_another_meaning(name: &[u8]) -> bool {
    let (letters, rest) = split_run(name, u8::is_ascii_alphabetic);
    let is_one_of =
        |words: &[&str]| words.iter().any(|word| letters.eq_ignore_ascii_case(word.as_bytes()));
    is_one_of(&["TRUE", "FALSE"]) && rest.is_empty()
        || is_one_of(&["R", "C", "RC"]) && rest.first().is_none_or(u8::is_ascii_digit)
}
