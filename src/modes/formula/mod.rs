//! Every reference in a formula, with Excel's meaning.
//!
//! This is a scanner that finds references, not a parser of formulas: it knows just enough of the
//! syntax to pass over what only looks like a reference.

mod a1;
mod calls;
mod r1c1;
mod reference;
mod scanner;
#[cfg(test)]
mod tests;

use self::scanner::Scanner;
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::address::parse;
use crate::invalid::Invalid;
use crate::record::Convert;

/// Options for converting formulas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormulaOptions {
    /// The notation to write. The input is in the other one.
    pub to: Notation,
    /// The cell that the formula stands in, which relative references need. It must be on Excel's
    /// grid. A table's origin field takes its place.
    pub origin: Option<Cell>,
    /// The text is a formula even with no `=` or `{=` at its start.
    pub bare: bool,
    /// A relative reference that leaves the grid wraps round, as in Excel's defined names.
    pub wrap: bool,
}

impl FormulaOptions {
    /// The default options for converting to the notation `to`.
    pub fn new(to: Notation) -> Self {
        Self { to, origin: None, bare: false, wrap: false }
    }
}

impl Convert for FormulaOptions {
    fn record(&self, text: &[u8], origin: Option<&[u8]>, out: &mut Vec<u8>) -> Result<(), Invalid> {
        if !(self.bare || text.starts_with(b"=") || text.starts_with(b"{=")) {
            return Err(Invalid::NotAFormula);
        }
        let is_off_grid =
            |cell: Cell| cell.row() > Grid::EXCEL.rows || cell.column() > Grid::EXCEL.columns;
        let origin = match origin {
            Some([]) => None,
            Some(field) => Some(parse::origin(field)?),
            None if self.origin.is_some_and(is_off_grid) => return Err(Invalid::BadOrigin),
            None => self.origin,
        };
        let calls = Default::default();
        Scanner { to: self.to, origin, wrap: self.wrap, calls, uncopied: text, out }.run()
    }
}

/// Converts each reference in `formula`, as Excel does, and copies the rest.
///
/// ```
/// use cellflip::{FormulaOptions, Notation, convert_formula};
///
/// let mut options = FormulaOptions::new(Notation::R1C1);
/// options.origin = Some("C5".parse()?);
/// let converted = convert_formula(r#"=IF(LOG10(B5)>$A$1,"Q4",SUM(D:D))"#, &options)?;
/// assert_eq!(converted, r#"=IF(LOG10(RC[-1])>R1C1,"Q4",SUM(C[1]))"#);
/// # Ok::<(), cellflip::Invalid>(())
/// ```
///
/// # Errors
///
/// If a reference can't be converted or is already in the target notation, or a string, sheet
/// quote or bracket is not closed. The rest of the syntax is not checked.
pub fn convert_formula(formula: &str, options: &FormulaOptions) -> Result<String, Invalid> {
    options.record_to_string(formula)
}
