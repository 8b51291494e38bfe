//! Row and column numbers, in digits and in letters.

use std::num::NonZeroU32;

use crate::invalid::Invalid;

/// The size of a sheet.
#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: u32,
    pub columns: u32,
}

impl Grid {
    pub const EXCEL: Self = Self { rows: 1 << 20, columns: 1 << 14 };
    pub const WIDEST: Self = Self { rows: u32::MAX, columns: u32::MAX };

    pub fn new(excel: bool) -> Self {
        if excel { Self::EXCEL } else { Self::WIDEST }
    }
}

/// Which parts of a reference are absolute, as Excel's F4 key sets them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Absolute {
    /// `$B$2`.
    #[default]
    All,
    /// `B$2`.
    Row,
    /// `$B2`.
    Column,
    /// `B2`.
    None,
}

impl Absolute {
    pub(crate) fn fixes_row(self) -> bool {
        matches!(self, Self::All | Self::Row)
    }

    pub(crate) fn fixes_column(self) -> bool {
        matches!(self, Self::All | Self::Column)
    }
}

/// Takes the `$` off the start of `text`, and says whether it had one.
#[inline]
pub fn strip_dollar(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'$', rest @ ..] => (true, rest),
        _ => (false, text),
    }
}

/// Values stop growing here, far past every grid, so that no length of text wraps round.
const CEILING: u64 = 1 << 40;

/// The value of ASCII digits.
#[inline]
pub fn digits_value(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value, digit| (value * 10 + u64::from(digit & 0x0f)).min(CEILING))
}

/// The value of ASCII letters in any case: A is 1, and AA is 27.
#[inline]
pub fn letters_value(letters: &[u8]) -> u64 {
    letters.iter().fold(0, |value, letter| (value * 26 + u64::from(letter & 0x1f)).min(CEILING))
}

/// Whether `letters` are a word such as `Sheet`, which must not pass for a column.
#[inline]
pub fn is_word(letters: &[u8]) -> bool {
    letters.len() > 3 && letters.iter().any(u8::is_ascii_lowercase)
}

/// Checks that `value` is a row or column from 1 to `last`.
#[inline]
pub fn index(value: u64, last: u32) -> Result<NonZeroU32, Invalid> {
    match u32::try_from(value) {
        Ok(value) if value <= last => NonZeroU32::new(value).ok_or(Invalid::Zero),
        _ if last == u32::MAX => Err(Invalid::TooLarge),
        _ => Err(Invalid::OffGrid),
    }
}

/// Appends the letters of `column`.
#[inline]
pub fn push_letters(out: &mut Vec<u8>, column: NonZeroU32) {
    let start = out.len();
    let mut rest = column.get();
    while rest > 0 {
        // There is no letter for zero, so each place counts from 1.
        rest -= 1;
        out.push(b'A' + (rest % 26) as u8);
        rest /= 26;
    }
    out[start..].reverse();
}
