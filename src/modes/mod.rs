//! The conversions themselves. They are pure: bytes in, bytes out.

pub mod cell;
pub mod column;
mod heading;
pub mod path;
pub mod rook;
#[cfg(test)]
mod tests;

use self::cell::{CellForm, CellOptions};
use self::column::ColumnOptions;
use self::path::PathOptions;
use self::rook::{Boards, RookOptions};
use crate::formula::FormulaOptions;
use crate::record::{Convert, Grouping, Lines};

/// What each record is, and what it becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// `BC23` <-> `R23C55`.
    Cell(CellOptions),
    /// `BC` <-> `55`.
    Column(ColumnOptions),
    /// Every reference in a formula.
    Formula(FormulaOptions),
    /// A word to its moves on the alphabet board, or back.
    Path(PathOptions),
    /// A chess board to the number of pawns that the rook can capture.
    Rook(RookOptions),
}

impl Default for Mode {
    fn default() -> Self {
        Self::Cell(CellOptions::default())
    }
}

impl Mode {
    pub(crate) fn converter(self) -> Box<dyn Convert> {
        match self {
            Self::Cell(options) => Box::new(options),
            Self::Column(options) => Box::new(options),
            Self::Formula(options) => Box::new(options),
            Self::Path(options) => Box::new(options),
            Self::Rook(options) => Box::new(options),
        }
    }

    /// Gives its options if it converts cells, and otherwise those that ask for nothing.
    pub(crate) fn cell_options(self) -> CellOptions {
        if let Self::Cell(cell) = self { cell } else { CellOptions::default() }
    }

    /// How the mode's records stand in a file that is not a table.
    pub(crate) fn lines(self) -> Lines {
        Lines {
            unquote: !matches!(self, Self::Formula(_)),
            grouping: matches!(self, Self::Rook(_)).then_some(&Boards as &dyn Grouping),
        }
    }

    /// Whether a heading such as `col1` could pass for a record.
    pub(crate) fn may_misread_heading(self) -> bool {
        matches!(self, Self::Cell(_) | Self::Column(_))
    }

    /// Whether a first line of digits is a count, and can't be a record.
    pub(crate) fn has_count_line(self) -> bool {
        match self {
            Self::Cell(options) => options.from != Some(CellForm::Pair),
            Self::Path(_) | Self::Rook(_) => true,
            Self::Column(_) | Self::Formula(_) => false,
        }
    }
}
