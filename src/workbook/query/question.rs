//! What turns entries into lines.

use crate::address::axis::Absolute;
use crate::address::cell::Notation;
use crate::address::range::CellRange;
use crate::error::Error;
use crate::invalid::Invalid;
use crate::workbook::entry::LentEntry;
use crate::workbook::place::Place;
use crate::workbook::sheet_names::SheetNames;

/// The second field of a line.
#[derive(Clone, Copy)]
pub enum Location<'a> {
    Of(&'a Place),
    /// One cell, or a group of them.
    Cells(CellRange),
}

/// One line of a listing, not yet spelled.
pub struct Line<'a> {
    pub sheet: Option<&'a str>,
    pub location: Location<'a>,
    pub text: &'a [u8],
    /// For an odd cell, the formula that its neighbours would give it.
    pub expected: Option<&'a [u8]>,
}

/// Takes a question's lines.
pub type Answer<'a> = &'a mut dyn FnMut(Line<'_>) -> Result<(), Error>;

/// Why an entry was not taken.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub enum Untaken {
    /// The error policy decides what becomes of it.
    Invalid(#[from] Invalid),
    Failed(#[from] Error),
}

/// An adapter from one workbook's entries to lines.
pub trait Question {
    /// Takes the next entry, and gives the lines that it completes.
    fn add(&mut self, entry: LentEntry<'_>, answer: Answer<'_>) -> Result<(), Untaken>;

    /// Takes the entry that `add` has just found invalid, with the `text` that stands in for it.
    fn add_invalid(
        &mut self,
        entry: LentEntry<'_>,
        text: &[u8],
        answer: Answer<'_>,
    ) -> Result<(), Error>;

    /// Gives the lines that still wait, as their sheet has no more cells.
    fn end_sheet(&mut self, _answer: Answer<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// Gives those of them that are true even though the sheet is not read to its end.
    fn break_off(&mut self, _answer: Answer<'_>) -> Result<(), Error> {
        Ok(())
    }

    /// How many bytes it keeps for lines that wait.
    fn remembered(&self) -> usize {
        0
    }
}

/// A line for each entry.
pub struct EveryEntry<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    absolute: Option<Absolute>,
    text: Vec<u8>,
}

impl<'a> EveryEntry<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation, absolute: Option<Absolute>) -> Self {
        Self { sheets, to, absolute, text: Vec::new() }
    }

    fn line<'b>(&'b self, entry: LentEntry<'b>, text: &'b [u8]) -> Line<'b> {
        let (sheet, location) = (self.sheets.get(entry.sheet), Location::Of(entry.place));
        Line { sheet, location, text, expected: None }
    }
}

impl Question for EveryEntry<'_> {
    #[inline]
    fn add(&mut self, entry: LentEntry<'_>, answer: Answer<'_>) -> Result<(), Untaken> {
        entry.stored.convert(self.sheets, self.to, self.absolute, &mut self.text)?;
        Ok(answer(self.line(entry, &self.text))?)
    }

    fn add_invalid(
        &mut self,
        entry: LentEntry<'_>,
        text: &[u8],
        answer: Answer<'_>,
    ) -> Result<(), Error> {
        answer(self.line(entry, text))
    }
}
