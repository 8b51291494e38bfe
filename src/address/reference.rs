//! A cell or a range with its sheet, as a value that a program can keep.

use std::fmt;
use std::str::FromStr;

use super::axis::Grid;
use super::cell::Notation;
use super::parse;
use super::range::CellRange;
use super::sheet::unquoted;
use crate::bytes::split_run;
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
        let range = self.range.display(notation);
        match self.sheet() {
            None => range.to_string(),
            Some(sheet) if may_be_unquoted(sheet) => format!("{sheet}!{range}"),
            Some(sheet) => format!("'{}'!{range}", sheet.replace('\'', "''")),
        }
    }
}

/// Whether `sheets`, as in `[b.xlsx]Jan:Mar`, reads as itself in both notations. Quotes are never
/// wrong, so anything doubtful gets them.
fn may_be_unquoted(sheets: &str) -> bool {
    let is_plain = |name: &str| name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '.'));
    let (workbook, names) =
        sheets.strip_prefix('[').and_then(|rest| rest.split_once(']')).unwrap_or(("", sheets));
    is_plain(workbook)
        && parse::prefix_length(format!("{sheets}!").as_bytes()).is_ok()
        && names.splitn(2, ':').all(|name| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && is_plain(name)
                && !has_another_meaning(name)
        })
}

/// Whether `name` is a truth value or one of Excel's cells, or starts like an R1C1 row, column or cell.
fn has_another_meaning(name: &str) -> bool {
    let (letters, rest) = split_run(name.as_bytes(), u8::is_ascii_alphabetic);
    match &letters.to_ascii_uppercase()[..] {
        b"TRUE" | b"FALSE" => rest.is_empty(),
        b"R" | b"C" | b"RC" => rest.first().is_none_or(u8::is_ascii_digit),
        _ => parse::corners(name.as_bytes(), Grid::EXCEL).is_ok(),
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
