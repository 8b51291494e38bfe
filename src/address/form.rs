//! The ways to write a position.

use std::num::NonZeroU32;

use super::axis::{Absolute, push_letters};
use crate::bytes::push_number;

/// Each form is a column with something before it and something after it. So the cells of one row
/// differ only in the middle.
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

    /// The number of the first row or column.
    pub fn first(self) -> u32 {
        match self {
            Self::Pair { first } | Self::Number { first } => first,
            _ => 1,
        }
    }

    #[inline]
    pub fn push(self, row: NonZeroU32, column: NonZeroU32, out: &mut Vec<u8>) {
        self.push_before_column(row, out);
        self.push_column(column, out);
        self.push_after_column(row, out);
    }

    #[inline]
    pub fn push_before_column(self, row: NonZeroU32, out: &mut Vec<u8>) {
        match self {
            Self::A1(absolute) if absolute.fixes_column() => out.push(b'$'),
            Self::R1C1 => {
                out.push(b'R');
                push_number(out, row.get());
                out.push(b'C');
            }
            Self::Pair { first } => {
                push_number(out, row.get() - 1 + first);
                out.push(b',');
            }
            _ => {}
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

    #[inline]
    pub fn push_after_column(self, row: NonZeroU32, out: &mut Vec<u8>) {
        if let Self::A1(absolute) = self {
            if absolute.fixes_row() {
                out.push(b'$');
            }
            push_number(out, row.get());
        }
    }
}
