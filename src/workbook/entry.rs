//! One thing in a workbook that holds a reference: lent inside the crate, and owned outside it.

use std::fmt;
use std::sync::Arc;

use super::place::Place;
use super::sheet_names::SheetNames;
use crate::address::axis::Absolute;
use crate::address::cell::{Cell, Notation};
use crate::formula::{Dialect, FormulaOptions, Rules};
use crate::invalid::Invalid;

/// What an entry's text is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holding {
    Formula,
    /// Or a data table. Excel shows both in braces.
    ArrayFormula,
    /// A cell's value. These are read only for the search for odd cells.
    Number,
    /// What a link stands for.
    Path,
}

/// All that is known of an entry's text, but the text.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub holding: Holding,
    pub origin: Cell,
    /// The cell that a shared formula's text was written for.
    pub copied_from: Option<Cell>,
    /// Why it can't be converted, whatever its text is.
    pub fault: Option<Invalid>,
}

impl Facts {
    pub fn new(holding: Holding, origin: Cell) -> Self {
        Self { holding, origin, copied_from: None, fault: None }
    }

    /// The cell that the text's relative references are right for.
    pub fn written_for(self) -> Cell {
        self.copied_from.unwrap_or(self.origin)
    }
}

/// An entry's text as it is stored: in A1, with no `=`.
#[derive(Clone, Copy)]
pub struct Stored<'a> {
    pub facts: Facts,
    /// The text and whatever follows it, which lets the fast scanner load whole blocks.
    pub padded: &'a str,
    pub length: usize,
}

impl<'a> Stored<'a> {
    pub fn text(self) -> &'a str {
        &self.padded[..self.length]
    }

    /// Fills `out` with the text as Excel shows it in the notation `to`.
    #[inline]
    pub fn convert(
        self,
        sheets: &SheetNames,
        to: Notation,
        absolute: Option<Absolute>,
        out: &mut Vec<u8>,
    ) -> Result<(), Invalid> {
        let Facts { holding, origin, copied_from, fault } = self.facts;
        fault.map_or(Ok(()), Err)?;
        if matches!(holding, Holding::Number | Holding::Path) {
            self.copy(out);
            return Ok(());
        }
        let options = FormulaOptions {
            from: Some(Notation::A1),
            origin: Some(origin),
            wrap: true,
            absolute,
            dialect: Some(Dialect::Excel),
            ..FormulaOptions::new(to)
        };
        let rules = Rules { options, copied_from, may_be_foreign: false };
        self.wrap(out, |out| {
            if sheets.has_one_like_reference {
                rules.rewrite_among(sheets, self.padded, self.length, out)
            } else {
                rules.rewrite_fast(self.padded.as_bytes(), self.length, out).map(drop)
            }
        })
    }

    /// Fills `out` with the text, neither converted nor moved.
    pub fn copy(self, out: &mut Vec<u8>) {
        self.wrap(out, |out| out.extend_from_slice(self.text().as_bytes()));
    }

    /// Fills `out` with what `write` appends, in the signs of its kind: `=A1`, or `{=A1}`.
    #[inline]
    fn wrap<T>(self, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>) -> T) -> T {
        let is_array = self.facts.holding == Holding::ArrayFormula;
        out.clear();
        out.extend(is_array.then_some(b'{'));
        out.extend((is_array || self.facts.holding == Holding::Formula).then_some(b'='));
        let written = write(out);
        out.extend(is_array.then_some(b'}'));
        written
    }
}

/// An entry in the buffer that it was read into.
#[derive(Clone, Copy)]
pub struct LentEntry<'a> {
    /// Its position among the sheets.
    pub sheet: Option<usize>,
    pub place: &'a Place,
    pub stored: Stored<'a>,
}

impl LentEntry<'_> {
    pub fn to_owned(self, sheets: &Arc<SheetNames>) -> Entry {
        Entry {
            sheets: Arc::clone(sheets),
            sheet: self.sheet,
            place: self.place.clone(),
            facts: self.stored.facts,
            text: self.stored.text().to_owned(),
        }
    }
}

/// A formula of a [`Workbook`](crate::Workbook), or a link to another one, and where it stands.
///
/// ```
/// use cellflip::{Notation, Workbook};
///
/// let mut workbook = Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
/// let entry = workbook.entries().next().unwrap()?;
/// let (sheet, formula) = (entry.sheet().unwrap_or(""), entry.formula(Notation::A1)?);
/// assert_eq!(format!("{sheet}!{} {formula}", entry.place()), "Budget!D2 =B2*C2*(1+$G$1)");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub struct Entry {
    sheets: Arc<SheetNames>,
    sheet: Option<usize>,
    place: Place,
    facts: Facts,
    text: String,
}

impl Entry {
    /// The name of its sheet. A link has none, and neither has a name of the whole workbook.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(entry.sheet(), Some("Budget"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn sheet(&self) -> Option<&str> {
        self.sheets.get(self.sheet)
    }

    /// What holds it.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(*entry.place(), cellflip::Place::Cell("D2".parse()?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Its formula in `notation`: `=A1`, or `{=A1}` for an array formula. A link gives what it stands
    /// for, such as a path.
    ///
    /// Relative references count from its cell, or from the top left of the box round its areas. If
    /// it has neither, they count from A1.
    ///
    /// ```
    /// # let mut workbook = cellflip::Workbook::open(std::fs::File::open("fixtures/budget.xlsx")?)?;
    /// let entry = workbook.entries().next().unwrap()?;
    /// assert_eq!(entry.formula(cellflip::Notation::R1C1)?, "=RC[-2]*RC[-1]*(1+R1C7)");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the text is malformed, such as by a string that is not closed; if it is over 1 MiB; or if
    /// it is that of a shared formula, and no earlier cell holds it.
    pub fn formula(&self, notation: Notation) -> Result<String, Invalid> {
        let stored = Stored { facts: self.facts, padded: &self.text, length: self.text.len() };
        let mut out = Vec::new();
        stored.convert(&self.sheets, notation, None, &mut out)?;
        // Only ASCII is replaced, so nothing is lost.
        Ok(String::from_utf8_lossy(&out).into_owned())
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("sheet", &self.sheet())
            .field("place", &self.place)
            .field("formula", &self.formula(Notation::A1))
            .finish()
    }
}
