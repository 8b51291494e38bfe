//! Finds the cells that break a filled row or column.
//!
//! Every rule looks no further than the eight cells round one, so a row is judged as soon as the row
//! after it is whole, and only three are kept.

mod rows;
mod rules;
#[cfg(test)]
mod tests;

use self::rows::{Held, HeldRow, Neighbourhood};
use self::rules::Judge;
use super::question::{Answer, Line, Location, Question, Untaken};
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
use crate::error::{Error, excerpt};
use crate::workbook::entry::{Holding, LentEntry};
use crate::workbook::place::Place;
use crate::workbook::refusal::refused;
use crate::workbook::sheet_names::SheetNames;

pub struct OddCells<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    sheet: Option<usize>,
    /// The last is being filled, and the middle one is judged next. They need not be adjacent.
    rows: [HeldRow; 3],
    /// For each column, the last row that an array of several cells takes there.
    array_ends: Vec<u32>,
    r1c1: Vec<u8>,
}

impl<'a> OddCells<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation) -> Self {
        let (sheet, rows, array_ends, r1c1) = Default::default();
        Self { sheets, to, sheet, rows, array_ends, r1c1 }
    }

    /// Makes the row of `cell` the one that is being filled.
    fn go_to(&mut self, cell: Cell, answer: Answer<'_>) -> Result<(), Error> {
        let last_row = self.rows[2].number;
        if cell.row() < last_row {
            let sheet = excerpt(self.sheets.get(self.sheet).unwrap_or_default().as_bytes());
            return Err(Error::Read(refused(format!(
                "the rows of {sheet} are out of order, as {cell} comes after row {last_row}; save the workbook again in Excel"
            ))));
        } else if cell.row() > last_row {
            self.end_row(answer)?;
            self.rows[2].number = cell.row();
        }
        Ok(())
    }

    fn end_row(&mut self, answer: Answer<'_>) -> Result<(), Error> {
        self.rows[2].sort();
        let (sheets, sheet) = (self.sheets, self.sheet);
        let judge = Judge { around: Neighbourhood(&self.rows), sheets, sheet };
        for held in self.rows[1].iter() {
            let Some(theirs) = judge.expected(held) else { continue };
            let [mut text, mut expected] = <[Vec<u8>; 2]>::default();
            if held.stored.convert(sheets, self.to, None, &mut text).is_err() {
                held.r1c1.clone_into(&mut text);
            }
            // It has been converted before, and references wrap round, so it can't fail.
            _ = theirs.convert(sheets, self.to, None, &mut expected);
            let location = Location::Cells(held.stored.facts.origin.into());
            answer(Line {
                sheet: sheets.get(sheet),
                location,
                text: &text,
                expected: Some(&expected),
            })?;
        }
        self.rows.rotate_left(1);
        self.rows[2].clear();
        Ok(())
    }

    /// Keeps what a cell holds, which is nothing within an array of several cells.
    fn keep(&mut self, entry: LentEntry<'_>, is_valid: bool) {
        let cell = entry.stored.facts.origin;
        let array_end = self.array_ends.get(cell.column() as usize);
        if let &Place::Array(cells) = entry.place {
            self.note_array(cells);
        } else if array_end.is_none_or(|&end| end < cell.row()) {
            self.rows[2].push(Held { stored: entry.stored, r1c1: &self.r1c1, is_valid });
        }
    }

    fn note_array(&mut self, cells: CellRange) {
        let (first, last) = (cells.top_left(), cells.bottom_right());
        let columns = first.column() as usize..last.column() as usize + 1;
        self.array_ends.resize(self.array_ends.len().max(columns.end), 0);
        self.array_ends[columns].iter_mut().for_each(|end| *end = last.row().max(*end));
    }
}

impl Question for OddCells<'_> {
    fn add(&mut self, entry: LentEntry<'_>, answer: Answer<'_>) -> Result<(), Untaken> {
        self.sheet = entry.sheet;
        self.go_to(entry.stored.facts.origin, answer)?;
        match entry.stored.facts.holding {
            Holding::Number => self.r1c1.clear(),
            _ => entry.stored.convert(self.sheets, Notation::R1C1, None, &mut self.r1c1)?,
        }
        self.keep(entry, true);
        Ok(())
    }

    fn add_invalid(
        &mut self,
        entry: LentEntry<'_>,
        text: &[u8],
        _: Answer<'_>,
    ) -> Result<(), Error> {
        text.clone_into(&mut self.r1c1);
        self.keep(entry, false);
        Ok(())
    }

    fn end_sheet(&mut self, answer: Answer<'_>) -> Result<(), Error> {
        self.array_ends.clear();
        // Two rows are still to be judged, and the third must not be seen from the next sheet.
        (0..3).try_for_each(|_| self.end_row(answer))
    }

    fn remembered(&self) -> usize {
        self.rows.iter().map(HeldRow::bytes).sum()
    }
}
