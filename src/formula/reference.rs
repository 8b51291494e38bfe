//! What references in both notations share: their forms, and where one may end.

use crate::address::axis::Grid;
use crate::address::cell::Cell;
use crate::address::sheet::is_name_byte;
use crate::bytes::split_run;
use crate::invalid::Invalid;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Row,
    Column,
}

impl Axis {
    /// How many rows or columns Excel's grid has.
    pub fn size(self) -> u32 {
        match self {
            Self::Row => Grid::EXCEL.rows,
            Self::Column => Grid::EXCEL.columns,
        }
    }

    /// The cell's row or column.
    pub fn index(self, cell: Cell) -> u32 {
        if self == Self::Row { cell.row() } else { cell.column() }
    }

    /// The same for an origin, which may be missing.
    pub fn of(self, origin: Option<Cell>) -> Result<i64, Invalid> {
        Ok(self.index(origin.ok_or(Invalid::NoOrigin)?).into())
    }
}

/// What a reference names, as `Part`s of one notation. A range of cells is two references
/// with a colon between them.
#[derive(Clone, Copy)]
pub enum Coordinates<Part> {
    Cell {
        row: Part,
        column: Part,
    },
    /// Whole rows or whole columns.
    Lines {
        axis: Axis,
        first: Part,
        colon: &'static [u8],
        last: Part,
    },
    /// One end of an open range in Google Sheets: the `A` of `A2:A`.
    OpenEnd {
        axis: Axis,
        part: Part,
    },
}

/// A reference, and the text after it.
pub type Found<'a, Part> = Option<(Coordinates<Part>, &'a [u8])>;

impl<Part> Coordinates<Part> {
    pub fn is_cell(&self) -> bool {
        matches!(self, Self::Cell { .. })
    }

    /// It is found only if it is a whole token, and so a reference, when `rest` follows it.
    #[inline(always)]
    pub fn before(self, rest: &[u8]) -> Found<'_, Part> {
        let (tail, after) = split_run(rest, is_token_byte);
        let is_whole = match (tail, after.first()) {
            (_, Some(b'!')) => false,
            ([b'.'], Some(b':')) => true,
            ([b'.'], next) => self.is_cell() && next == Some(&b'['),
            // Only a data type's field may go on from a cell, as in `A2.High`.
            ([first, ..], _) if *first != b'.' || !self.is_cell() => false,
            ([_, b'0'..=b'9' | b'.' | b'$', ..], _) => false,
            (_, Some(b'(')) => self.is_cell(),
            (_, Some(b'[')) => tail.ends_with(b"."),
            _ => true,
        };
        is_whole.then_some((self, rest))
    }

    #[inline]
    pub fn try_map<New>(
        self,
        change: impl Fn(Axis, Part) -> Result<New, Invalid>,
    ) -> Result<Coordinates<New>, Invalid> {
        Ok(match self {
            Self::Cell { row, column } => Coordinates::Cell {
                row: change(Axis::Row, row)?,
                column: change(Axis::Column, column)?,
            },
            Self::Lines { axis, first, colon, last } => Coordinates::Lines {
                axis,
                first: change(axis, first)?,
                colon,
                last: change(axis, last)?,
            },
            Self::OpenEnd { axis, part } => {
                Coordinates::OpenEnd { axis, part: change(axis, part)? }
            }
        })
    }
}

/// Whether `byte` continues a token.
#[inline]
pub fn is_token_byte(byte: &u8) -> bool {
    is_name_byte(byte) || *byte == b'$'
}

/// Splits off a colon, with the dots that make it a trimming one: `:`, `.:`, `:.` or `.:.`.
#[inline]
pub fn split_colon(text: &[u8]) -> Option<(&'static [u8], &[u8])> {
    match text {
        [b'.', b':', b'.', rest @ ..] => Some((b".:.", rest)),
        [b'.', b':', rest @ ..] => Some((b".:", rest)),
        [b':', b'.', rest @ ..] => Some((b":.", rest)),
        [b':', rest @ ..] => Some((b":", rest)),
        _ => None,
    }
}
