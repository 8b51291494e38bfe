//! A cell or a range with its sheet, as a value that a program can keep.

use std::fmt;
use std::str::FromStr;

use bstr::ByteSlice;

use super::axis::Grid;
use super::cell::Notation;
use super::range::CellRange;
use super::sheet::unquoted;
use super::{parse, quoting};

use crate::invalid::Invalid;

/// A cell or a range, perhaps on a named sheet: `'Q1 Data'!A1:B2`.
///
/// It parses from either notation, and displays as A1, with the quotes that the sheet needs.
/// It is a position, so `$` signs are dropped, and any two opposite corners name the same range.
///
/// ```
/// use cellflip::{Notation, Reference};
///
/// let reference: Reference = "'Q1 ''24'!$B$2:C3".parse()?;
/// assert_eq!(reference.sheet(), Some("Q1 '24"));
/// assert_eq!(reference.range().top_left().row(), 2);
/// assert_eq!(reference.to_string(), "'Q1 ''24'!B2:C3");
/// assert_eq!(reference.display(Notation::R1C1).to_string(), "'Q1 ''24'!R2C2:R3C3");
/// # Ok::<(), cellflip::Invalid>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Reference {
    /// Empty if there is none.
    sheet: String,
    range: CellRange,
}

impl Reference {
    /// `range` on `sheet`, whose name is given without quotes. An empty name is no sheet.
    ///
    /// ```
    /// use cellflip::{Cell, Reference};
    ///
    /// let cell: Cell = "B2".parse()?;
    /// assert_eq!(Reference::new(Some("Data"), cell).to_string(), "Data!B2");
    /// assert_eq!(Reference::new(Some("Q1"), cell).to_string(), "'Q1'!B2");
    /// # Ok::<(), cellflip::Invalid>(())
    /// ```
    pub fn new(sheet: Option<&str>, range: impl Into<CellRange>) -> Self {
        Self { sheet: sheet.unwrap_or_default().to_owned(), range: range.into() }
    }

    /// All that stands before the `!`, without its quotes. That may be a span of sheets, or start
    /// with a workbook.
    ///
    /// ```
    /// use cellflip::Reference;
    ///
    /// assert_eq!("'[b.xlsx]Jan:Mar'!A1".parse::<Reference>()?.sheet(), Some("[b.xlsx]Jan:Mar"));
    /// assert_eq!("A1".parse::<Reference>()?.sheet(), None);
    /// # Ok::<(), cellflip::Invalid>(())
    /// ```
    pub fn sheet(&self) -> Option<&str> {
        (!self.sheet.is_empty()).then_some(&self.sheet)
    }

    /// Its cells. A single cell is a range too.
    ///
    /// ```
    /// let reference: cellflip::Reference = "Data!R1C1:R2C2".parse()?;
    /// assert_eq!(reference.range().cells().count(), 4);
    /// # Ok::<(), cellflip::Invalid>(())
    /// ```
    pub fn range(&self) -> CellRange {
        self.range
    }

    /// Displays the reference in `notation`.
    ///
    /// ```
    /// let reference: cellflip::Reference = "'Data'!BC23".parse()?;
    /// assert_eq!(reference.display(cellflip::Notation::R1C1).to_string(), "Data!R23C55");
    /// # Ok::<(), cellflip::Invalid>(())
    /// ```
    pub fn display(&self, notation: Notation) -> impl fmt::Display + use<> {
        let mut text = Vec::new();
        quoting::push_prefix(self.sheet.as_bytes(), &mut text);
        self.range.push(notation.form(), &mut text);
        text.chars().collect::<String>()
    }
}

impl FromStr for Reference {
    type Err = Invalid;

    /// Reads a cell or a range in either notation, with any sheet prefix.
    fn from_str(text: &str) -> Result<Self, Invalid> {
        let area = parse::reference(text.as_bytes(), Grid::WIDEST)?;
        let prefix = &text[..area.prefix.len().saturating_sub("!".len())];
        Ok(Self { sheet: unquoted(prefix).into_owned(), range: area.range() })
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.display(Notation::A1).fmt(f)
    }
}
