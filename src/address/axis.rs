//! Row and column numbers, in digits and in letters.

use std::num::NonZeroU32;

use crate::bytes::split_run;
use crate::invalid::Invalid;

/// The size of a sheet.
#[derive(Clone, Copy)]
pub struct Grid {
    pub rows: u32,
    pub columns: u32,
}

impl Grid {
    pub const EXCEL: Self = Self { rows: 1 << 20, columns: 1 << 14 };
    pub const SHEETS: Self = Self { rows: 10_000_000, columns: 18_278 };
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

/// A column or a row as A1 writes it: `BC` or `$23`. It may be off any grid.
///
/// All readable code reads A1 with this. `fast.rs` is its fast twin.
#[derive(Clone, Copy)]
pub struct Label<'a> {
    pub is_absolute: bool,
    /// These are only letters, or only digits. There is at least one.
    chars: &'a [u8],
}

impl<'a> Label<'a> {
    /// Reads the column that `text` starts with, and returns what follows it too.
    #[inline]
    pub fn column(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        Self::read(text, u8::is_ascii_alphabetic)
    }

    /// Reads the row that `text` starts with, and returns what follows it too.
    #[inline]
    pub fn row(text: &'a [u8]) -> Option<(Self, &'a [u8])> {
        Self::read(text, u8::is_ascii_digit)
    }

    #[inline]
    fn read(text: &'a [u8], is_char: impl Fn(&u8) -> bool) -> Option<(Self, &'a [u8])> {
        let is_absolute = text.starts_with(b"$");
        let (chars, rest) = split_run(&text[is_absolute.into()..], is_char);
        (!chars.is_empty()).then_some((Self { is_absolute, chars }, rest))
    }

    /// Gives its number. In letters of any case, A is 1 and AA is 27.
    #[inline]
    pub fn value(self) -> u64 {
        let add = |value, letter: &u8| CEILING.min(value * 26 + u64::from(letter & 0x1f));
        if self.chars[0].is_ascii_digit() {
            digits_value(self.chars)
        } else {
            self.chars.iter().fold(0, add)
        }
    }

    /// Whether it is a word such as `Sheet`, which must not pass for a column.
    #[inline]
    pub fn is_word(self) -> bool {
        self.chars.len() > 3 && self.chars.iter().any(u8::is_ascii_lowercase)
    }
}

/// Values stop growing here, far past every grid, so that no length of text wraps round.
const CEILING: u64 = 1 << 40;

/// The value of ASCII digits.
#[inline]
pub fn digits_value(digits: &[u8]) -> u64 {
    digits.iter().fold(0, |value, digit| (value * 10 + u64::from(digit & 0x0f)).min(CEILING))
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
