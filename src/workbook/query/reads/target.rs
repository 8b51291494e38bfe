//! The place whose readers are wanted.

use std::str::FromStr;

use crate::address::range::CellRange;
use crate::address::sheet::unquoted;
use crate::formula::stored::{SheetOrder, read_extent};
use crate::workbook::place::{cells_of, whole_sheet};
use crate::workbook::sheet_names::SheetNames;

/// Cells of one sheet. It parses from `Inputs!C4`, `'My Data'!C:C`, `My Data!` and the like.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    sheet: String,
    pub(super) cells: CellRange,
}

impl Target {
    /// The sheet's name, with no quotes.
    pub fn sheet(&self) -> &str {
        &self.sheet
    }

    pub(crate) fn sheet_among(&self, sheets: &SheetNames) -> Option<usize> {
        sheets.position(&self.sheet)
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // A sheet's name may have a `!` of its own.
        let (sheet, cells) = text
            .rsplit_once('!')
            .filter(|(sheet, _)| !sheet.is_empty())
            .ok_or("expected a sheet's name first, as in Inputs!C4, or Inputs! for all of it")?;
        let cells = match cells.trim() {
            "" => whole_sheet(),
            cells => read_extent(cells).map(cells_of).ok_or(
                "expected a cell, a range, rows or columns in A1 after the !, such as C4, C4:D9, 4:4 or C:C",
            )?,
        };
        Ok(Self { sheet: unquoted(sheet).into_owned(), cells })
    }
}
