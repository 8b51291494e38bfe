//! A cell's position, and the ways to write it.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use bstr::ByteSlice;

use super::axis::{Absolute, Grid, push_letters};
use crate::bytes::push_number;
use crate::invalid::Invalid;

/// A way to write a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Notation {
    /// Column letters, then the row: `BC23`.
    A1,
    /// Row and column as numbers: `R23C55`.
    R1C1,
}

impl FromStr for Notation {
    type Err = Invalid;

    /// Reads `a1` or `r1c1`, in any letter case.
    ///
    /// ```
    /// use cellflip::{Invalid, Notation};
    ///
    /// assert_eq!("a1".parse(), Ok(Notation::A1));
    /// assert_eq!("R1C1".parse(), Ok(Notation::R1C1));
    /// assert_eq!("B2".parse::<Notation>(), Err(Invalid::NotANotation));
    /// ```
    fn from_str(name: &str) -> Result<Self, Invalid> {
        match &*name.to_ascii_lowercase() {
            "a1" => Ok(Self::A1),
            "r1c1" => Ok(Self::R1C1),
            _ => Err(Invalid::NotANotation),
        }
    }
}

impl fmt::Display for Notation {
    /// Writes `A1` or `R1C1`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::A1 { "A1" } else { "R1C1" })
    }
}

impl Notation {
    pub(crate) fn form(self) -> Form {
        match self {
            Self::A1 => Form::A1(Absolute::None),
            Self::R1C1 => Form::R1C1,
        }
    }

    pub(crate) fn other(self) -> Self {
        match self {
            Self::A1 => Self::R1C1,
            Self::R1C1 => Self::A1,
        }
    }
}

/// A position on a sheet. Rows and columns run from 1 to 4,294,967,295.
///
/// It parses from either notation, and displays as A1. Cells sort by row, then by column.
///
/// ```
/// use cellflip::{Cell, Notation};
///
/// let cell: Cell = "R23C55".parse()?;
/// assert_eq!((cell.row(), cell.column()), (23, 55));
/// assert_eq!(cell.to_string(), "BC23");
/// assert_eq!(cell.display(Notation::R1C1).to_string(), "R23C55");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    pub(crate) row: NonZeroU32,
    pub(crate) column: NonZeroU32,
}

impl Cell {
    /// The cell at `row` and `column`, or `None` if either is 0.
    pub fn new(row: u32, column: u32) -> Option<Self> {
        Some(Self { row: NonZeroU32::new(row)?, column: NonZeroU32::new(column)? })
    }

    /// The row, from 1.
    pub fn row(self) -> u32 {
        self.row.get()
    }

    /// The column, from 1.
    pub fn column(self) -> u32 {
        self.column.get()
    }

    /// Displays the cell in `notation`.
    pub fn display(self, notation: Notation) -> impl fmt::Display {
        let mut text = Vec::new();
        self.push(notation.form(), &mut text);
        text.chars().collect::<String>()
    }

    /// Gives its row and its column. It must be on a formula's grid.
    #[inline]
    pub(crate) fn position(self) -> [i32; 2] {
        [self.row() as i32, self.column() as i32]
    }

    #[inline]
    pub(crate) fn is_on(self, grid: Grid) -> bool {
        self.row() <= grid.rows && self.column() <= grid.columns
    }

    #[inline]
    pub(crate) fn push(self, form: Form, out: &mut Vec<u8>) {
        for (place, (sign, has_sign)) in form.signs().into_iter().enumerate() {
            out.extend(has_sign.then_some(sign));
            // Letters come before the row, and a column's number after it.
            if form.has_letters() == (place == 0) {
                form.push_column(self.column, out);
            } else {
                push_number(out, self.row() - 1 + form.first());
            }
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display(Notation::A1).fmt(f)
    }
}

/// A way to write a cell, or a column alone.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    A1(Absolute),
    R1C1,
    /// `23,55`, with numbers that count from `first`.
    Pair {
        first: u32,
    },
    /// The column alone.
    Letters,
    Number {
        first: u32,
    },
}

impl Form {
    pub fn has_letters(self) -> bool {
        matches!(self, Self::A1(_) | Self::Letters)
    }

    /// The sign before each of a cell's two parts, and whether it is written.
    #[inline(always)]
    pub fn signs(self) -> [(u8, bool); 2] {
        match self {
            Self::A1(absolute) => [(b'$', absolute.fixes_column()), (b'$', absolute.fixes_row())],
            Self::R1C1 => [(b'R', true), (b'C', true)],
            _ => [(b',', false), (b',', true)],
        }
    }

    /// The number of the first row or column.
    pub fn first(self) -> u32 {
        match self {
            Self::Pair { first } | Self::Number { first } => first,
            _ => 1,
        }
    }

    #[inline]
    pub fn push_column(self, column: NonZeroU32, out: &mut Vec<u8>) {
        if self.has_letters() {
            push_letters(out, column);
        } else {
            push_number(out, column.get() - 1 + self.first());
        }
    }
}
