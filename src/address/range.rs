//! A rectangle of cells.

use std::fmt;
use std::iter::FusedIterator;

use bstr::ByteSlice;

use super::cell::{Cell, Form, Notation};

/// A rectangle of cells, such as `A1:B2`.
///
/// It parses from either notation, and displays as A1. Any two opposite corners name the same
/// range, and a single cell is a range too.
///
/// ```
/// let range: cellflip::CellRange = "B2:A1".parse()?;
/// assert_eq!(range.to_string(), "A1:B2");
/// let cells: Vec<_> = range.cells().map(|cell| cell.to_string()).collect();
/// assert_eq!(cells, ["A1", "B1", "A2", "B2"]);
/// # Ok::<(), cellflip::Invalid>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct CellRange {
    top_left: Cell,
    bottom_right: Cell,
}

impl CellRange {
    /// The range that has these opposite corners.
    pub fn new(one: Cell, other: Cell) -> Self {
        Self {
            top_left: Cell { row: one.row.min(other.row), column: one.column.min(other.column) },
            bottom_right: Cell {
                row: one.row.max(other.row),
                column: one.column.max(other.column),
            },
        }
    }

    /// The first cell.
    pub fn top_left(self) -> Cell {
        self.top_left
    }

    /// The last cell.
    pub fn bottom_right(self) -> Cell {
        self.bottom_right
    }

    /// Each cell, row by row from the top left.
    pub fn cells(self) -> Cells {
        Cells { range: self, next: Some(self.top_left) }
    }

    /// Displays the range in `notation`. A range of one cell displays as that cell.
    pub fn display(self, notation: Notation) -> impl fmt::Display {
        let mut text = Vec::new();
        self.push(notation.form(), &mut text);
        text.chars().collect::<String>()
    }

    pub(crate) fn push(self, form: Form, out: &mut Vec<u8>) {
        self.top_left.push(form, out);
        if self.top_left != self.bottom_right {
            out.push(b':');
            self.bottom_right.push(form, out);
        }
    }
}

impl From<Cell> for CellRange {
    fn from(cell: Cell) -> Self {
        Self::new(cell, cell)
    }
}

impl fmt::Display for CellRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display(Notation::A1).fmt(f)
    }
}

impl IntoIterator for CellRange {
    type Item = Cell;
    type IntoIter = Cells;

    fn into_iter(self) -> Cells {
        self.cells()
    }
}

/// The cells of a [`CellRange`], row by row.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cells {
    range: CellRange,
    next: Option<Cell>,
}

impl Iterator for Cells {
    type Item = Cell;

    fn next(&mut self) -> Option<Cell> {
        let cell = self.next?;
        let CellRange { top_left, bottom_right } = self.range;
        self.next = if cell.column < bottom_right.column {
            Some(Cell { column: cell.column.saturating_add(1), ..cell })
        } else {
            (cell.row < bottom_right.row)
                .then(|| Cell { row: cell.row.saturating_add(1), ..top_left })
        };
        Some(cell)
    }

    /// Exact, unless the cells that are left are too many for a `usize`.
    ///
    /// ```
    /// let range: cellflip::CellRange = "A1:C2".parse()?;
    /// assert_eq!(range.cells().size_hint(), (6, Some(6)));
    /// # Ok::<(), cellflip::Invalid>(())
    /// ```
    fn size_hint(&self) -> (usize, Option<usize>) {
        let CellRange { top_left: first, bottom_right: last } = self.range;
        let to_row_end = |cell: Cell| u64::from(last.column() - cell.column() + 1);
        let left = self.next.map_or(0, |next| {
            to_row_end(next) + u64::from(last.row() - next.row()) * to_row_end(first)
        });
        let left = usize::try_from(left).ok();
        (left.unwrap_or(usize::MAX), left)
    }
}

impl FusedIterator for Cells {}
