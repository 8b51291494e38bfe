//! What references in both notations share: their forms, and where one may end.

use crate::address::{Grid, is_name_byte};
use crate::bytes::split_run;

/// As an index, it picks from a pair that has the row first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axis {
    Row,
    Column,
}

impl Axis {
    /// How many rows or columns `grid` has.
    pub fn size(self, grid: Grid) -> i32 {
        (if self == Self::Row { grid.rows } else { grid.columns }) as i32
    }

    #[inline(always)]
    pub fn has(self, index: i32, grid: Grid) -> bool {
        (index as u32).wrapping_sub(1) < self.size(grid) as u32
    }
}

/// A row or a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisPart {
    /// This is an index. But in R1C1 and in a template, a relative part has an offset.
    pub number: i32,
    pub is_absolute: bool,
}

impl AxisPart {
    /// Makes the index of a relative part an offset from `origin`.
    #[inline(always)]
    pub fn counted_from(self, origin: i32) -> Self {
        Self { number: self.number - if self.is_absolute { 0 } else { origin }, ..self }
    }
}

/// A colon, and whether a dot stands before it and after it. Those make it a trimming one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colon([bool; 2]);

impl Colon {
    pub const PLAIN: Self = Self([false; 2]);

    pub fn text(self) -> &'static [u8] {
        let [before, after] = self.0.map(usize::from);
        &b".:."[1 - before..2 + after]
    }
}

/// What a reference names. A range of cells is two references with a colon between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinates {
    Cell {
        row: AxisPart,
        column: AxisPart,
    },
    /// Whole rows or whole columns.
    Lines {
        axis: Axis,
        first: AxisPart,
        colon: Colon,
        last: AxisPart,
    },
    /// One end of an open range in Google Sheets: the `A` of `A2:A`.
    OpenEnd {
        axis: Axis,
        part: AxisPart,
    },
}

/// A reference, and the text after it.
pub type Found<'a> = Option<(Coordinates, &'a [u8])>;

impl Coordinates {
    pub fn is_cell(&self) -> bool {
        matches!(self, Self::Cell { .. })
    }

    #[inline(always)]
    pub fn counted_from(self, origin: [i32; 2]) -> Self {
        let count = |axis: Axis, part: AxisPart| part.counted_from(origin[axis as usize]);
        match self {
            Self::Cell { row, column } => {
                Self::Cell { row: count(Axis::Row, row), column: count(Axis::Column, column) }
            }
            Self::Lines { axis, first, colon, last } => {
                Self::Lines { axis, first: count(axis, first), colon, last: count(axis, last) }
            }
            Self::OpenEnd { axis, part } => Self::OpenEnd { axis, part: count(axis, part) },
        }
    }

    /// It is found only if it is a whole token, and so a reference, when `rest` follows it.
    #[inline(always)]
    pub fn before(self, rest: &[u8]) -> Found<'_> {
        let (tail, after) = split_run(rest, is_token_byte);
        let takes_field = !matches!(self, Self::Lines { .. });
        let is_whole = match (tail, after.first()) {
            (_, Some(b'!')) => false,
            ([b'.'], Some(b':')) => true,
            ([b'.'], next) => takes_field && next == Some(&b'['),
            // Only a data type's field may go on from it, as in `A2.High` and `B2:B.email`.
            ([first, ..], _) if *first != b'.' || !takes_field => false,
            ([_, b'0'..=b'9' | b'.' | b'$', ..], _) => false,
            (_, Some(b'(')) => self.is_cell(),
            (_, Some(b'[')) => tail.ends_with(b"."),
            _ => true,
        };
        is_whole.then_some((self, rest))
    }
}

/// Whether `byte` continues a token.
#[inline]
pub fn is_token_byte(byte: &u8) -> bool {
    is_name_byte(byte) || *byte == b'$'
}

/// Splits off `:`, `.:`, `:.` or `.:.`.
#[inline]
pub fn split_colon(text: &[u8]) -> Option<(Colon, &[u8])> {
    let after_dot = text.strip_prefix(b".");
    let rest = after_dot.unwrap_or(text).strip_prefix(b":")?;
    let after_last_dot = rest.strip_prefix(b".");
    Some((Colon([after_dot.is_some(), after_last_dot.is_some()]), after_last_dot.unwrap_or(rest)))
}
