//! What the user says of formulas.

use crate::address::{Absolute, Cell, Grid, Notation};

/// Whose formulas these are, where the text alone can't tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// The `X` of `A2:X` is a name. So is `Data.A1`, and `Q1 Data!A1` is an intersection.
    Excel,
    /// `A2:X` runs from A2 to the end of column X, as in Google Sheets, and the grid ends at
    /// ZZZ10000000.
    Sheets,
}

/// Options for converting formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaOptions {
    /// The notation to write.
    pub to: Notation,
    /// The input's notation, which may equal `to`. By default it is the other one.
    pub from: Option<Notation>,
    /// The cell that the formula stands in, which relative references need. It must be on the
    /// grid. A table's origin field takes its place.
    pub origin: Option<Cell>,
    /// The text is a formula even with no `=` or `{=` at its start.
    pub bare: bool,
    /// A relative reference that leaves the grid wraps round, as in Excel's defined names.
    pub wrap: bool,
    /// Make just these parts of every reference absolute. The cells meant stay the same.
    pub absolute: Option<Absolute>,
    /// With none, an open range such as `A2:A` is invalid.
    pub dialect: Option<Dialect>,
}

impl FormulaOptions {
    /// The default options for converting to the notation `to`.
    pub fn new(to: Notation) -> Self {
        Self {
            to,
            from: None,
            origin: None,
            bare: false,
            wrap: false,
            absolute: None,
            dialect: None,
        }
    }

    pub(crate) fn grid(&self) -> Grid {
        if self.dialect == Some(Dialect::Sheets) { Grid::SHEETS } else { Grid::EXCEL }
    }

    pub(crate) fn input_notation(&self) -> Notation {
        self.from.unwrap_or(self.to.other())
    }
}
