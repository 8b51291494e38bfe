//! The fast twin of the readers in `axis.rs`, eight bytes at a time. It declines what is unusual.

use crate::bytes::word::{Chars, run_length, splat};

/// What is to be read, and whatever follows it.
pub type Window = [u8; 32];

pub const MOST_DIGITS: usize = 7;
const MOST_LETTERS: usize = 5;
/// The bit that makes a letter small.
pub const SMALL: u8 = 0x20;

/// Four or more must be capitals.
#[inline(always)]
pub fn read_letters(window: &Window, at: usize) -> Option<Chars> {
    let letters = Chars::read(window, at, splat(SMALL), b'a', b'z', MOST_LETTERS)?;
    let is_word = letters.length > 3 && run_length(letters.word, b'A', b'Z') < letters.length;
    (!is_word).then_some(letters)
}

/// With no leading zero, but for 0 itself.
#[inline(always)]
pub fn read_digits(window: &Window, at: usize) -> Option<Chars> {
    Chars::read(window, at, 0, b'0', b'9', if window[at] == b'0' { 1 } else { MOST_DIGITS })
}

/// The start of a window, read as a cell in A1. It may be off any grid.
pub struct A1Chars {
    pub column: Chars,
    pub row: Chars,

    pub length: usize,
}

#[inline(always)]
pub fn read_a1(window: &Window) -> Option<A1Chars> {
    let fixes_column = window[0] == b'$';
    let column = read_letters(window, fixes_column.into())?;
    let after_column = usize::from(fixes_column) + column.length;
    let fixes_row = window[after_column] == b'$';
    let row_start = after_column + usize::from(fixes_row);
    let row = read_digits(window, row_start)?;
    Some(A1Chars { column, row, length: row_start + row.length })
}
