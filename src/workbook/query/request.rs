//! What the user asks, and of which workbooks.

use std::fs::File;
use std::io;
use std::num::NonZeroUsize;
use std::str::FromStr;

use crate::address::cell::Notation;
use crate::address::range::CellRange;
use crate::address::sheet::{SheetNames, unquoted};
use crate::record::OnError;
use crate::simd::{Baseline, Cpu, Simd};
use crate::workbook::area::read_area;

/// Which lines are wanted.
#[derive(Clone)]
pub enum Question {
    /// Those of all entries.
    Entries {
        /// Only of those that read this.
        reads: Option<Target>,
        /// With one line for neighbours whose formulas are equal in R1C1.
        group: bool,
    },
    /// Those of the cells that are likely faults.
    Odd,
}

/// All that decides a listing.
pub struct Request {
    /// Which lines are wanted.
    pub question: Question,
    /// The notation of the formulas.
    pub to: Notation,
    /// What to do with a formula that can't be converted.
    pub on_error: OnError,
    /// The most threads to use.
    pub threads: Option<NonZeroUsize>,
    /// Whether to use vector instructions.
    pub simd: bool,
    pub(crate) style: Style,
}

impl Request {
    /// The default options for `question`.
    pub fn new(question: Question, to: Notation) -> Self {
        let (on_error, style) = (OnError::Stop, Style::Lines);
        Self { question, to, on_error, threads: None, simd: true, style }
    }

    /// The name of the fast path.
    pub(crate) fn kernel(&self) -> &'static str {
        if self.simd && Simd::detect().is_some() { Simd::NAME } else { Baseline::NAME }
    }

    pub(super) fn target(&self) -> Option<&Target> {
        if let Question::Entries { reads, .. } = &self.question { reads.as_ref() } else { None }
    }
}

/// A file that should be a workbook.
pub struct WorkbookFile {
    pub name: FileName,
    /// Whether opening it might wait for another process. Then it is opened only in its turn.
    pub may_block: bool,
    pub open: Box<dyn FnOnce() -> io::Result<File> + Send>,
}

#[derive(Default)]
pub struct FileName {
    pub in_messages: String,
    /// What each of its lines starts with, if anything.
    pub label: Option<Vec<u8>>,
}

/// How lines are written.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// For `grep` and terminals: fields with tabs between them, and a space for each control character.
    Lines,
    /// For spreadsheets: a table of exact text, with this delimiter.
    Table(u8),
}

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
        let (sheet, cells) = text.rsplit_once('!').filter(|(sheet, _)| !sheet.is_empty()).ok_or(
            "the place needs a sheet's name first, as in Inputs!C4, or Inputs! for the whole sheet",
        )?;
        let cells = if cells.trim().is_empty() { "A:XFD" } else { cells.trim() };
        let cells = read_area(cells).ok_or(
            "the ! must be followed by a cell, a range, rows or columns in A1, such as C4, C4:D9, 4:4 or C:C",
        )?;
        Ok(Self { sheet: unquoted(sheet).into_owned(), cells })
    }
}
