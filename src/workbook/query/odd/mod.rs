//! Finds the cells that break a filled row or column.
//!
//! Every rule looks no further than the eight cells round one, so a row is judged as soon as the row
//! after it is whole, and only three are kept.

mod rows;
mod rules;

use self::rows::{Held, HeldRow, Neighbourhood};
use self::rules::Judge;
use super::answer::{Answer, Listed};
use super::printer::{Line, Location, Print};
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
use crate::address::sheet::SheetNames;
use crate::error::{Error, excerpt};
use crate::workbook::place::Place;
use crate::workbook::refusal::refused;

pub struct OddCells<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    sheet: Option<usize>,
    /// The last is being filled, and the middle one is judged next. They need not be adjacent.
    rows: [HeldRow; 3],
    /// For each column, the last row that an array of several cells takes there.
    array_ends: Vec<u32>,
}

impl<'a> OddCells<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation) -> Self {
        let (sheet, rows, array_ends) = Default::default();
        Self { sheets, to, sheet, rows, array_ends }
    }

    /// Makes the row of `cell` the one that is being filled.
    fn go_to(&mut self, cell: Cell, print: Print<'_>) -> Result<(), Error> {
        let last_row = self.rows[2].number;
        if cell.row() < last_row {
            let sheet = excerpt(self.sheets.get(self.sheet).unwrap_or_default().as_bytes());
            return Err(Error::Read(refused(format!(
                "the rows of {sheet} are out of order, as {cell} comes after row {last_row}; save the workbook again in Excel"
            ))));
        } else if cell.row() > last_row {
            self.end_row(print)?;
            self.rows[2].number = cell.row();
        }
        Ok(())
    }

    fn end_row(&mut self, print: Print<'_>) -> Result<(), Error> {
        self.rows[2].sort();
        let (sheets, sheet) = (self.sheets, self.sheet);
        let judge = Judge { around: Neighbourhood(&self.rows), sheets, sheet };
        for held in self.rows[1].iter() {
            let Some(theirs) = judge.expected(held) else { continue };
            let [mut text, mut expected] = <[Vec<u8>; 2]>::default();
            let cell = held.entry.info.origin;
            if held.entry.convert(sheets, self.to, cell, &mut text).is_err() {
                held.r1c1.clone_into(&mut text);
            }
            // It has been converted before, and references wrap round, so it can't fail.
            _ = theirs.convert(sheets, self.to, cell, &mut expected);
            let (sheet, location) = (sheets.get(sheet), Location::Cells(cell.into()));
            print(Line { sheet, location, formula: &text, note: Some(&expected) })?;
        }
        self.rows.rotate_left(1);
        self.rows[2].clear();
        Ok(())
    }

    fn note_array(&mut self, cells: CellRange) {
        let (first, last) = (cells.top_left(), cells.bottom_right());
        let columns = first.column() as usize..last.column() as usize + 1;
        self.array_ends.resize(self.array_ends.len().max(columns.end), 0);
        self.array_ends[columns].iter_mut().for_each(|end| *end = last.row().max(*end));
    }
}

impl Answer for OddCells<'_> {
    fn add(&mut self, listed: Listed<'_>, print: Print<'_>) -> Result<(), Error> {
        let (entry, cell) = (listed.entry, listed.entry.info.origin);
        self.sheet = entry.info.sheet;
        self.go_to(cell, print)?;
        if let Some(&Place::Array(cells)) = entry.info.place.as_deref() {
            self.note_array(cells);
        } else if self.array_ends.get(cell.column() as usize).is_none_or(|&end| end < cell.row()) {
            let is_number = entry.info.kind == crate::workbook::entry::Kind::Number;
            let r1c1 = if is_number { b"" } else { listed.formula };
            self.rows[2].push(Held { entry, r1c1, is_valid: listed.notation.is_some() });
        }
        Ok(())
    }

    fn finish(&mut self, print: Print<'_>) -> Result<(), Error> {
        (0..2).try_for_each(|_| self.end_row(print))
    }

    /// The cells below the last rows are unknown, so those can't be judged.
    fn break_off(&mut self, _: Print<'_>) -> Result<(), Error> {
        Ok(())
    }

    fn remembered(&self) -> usize {
        self.rows.iter().map(HeldRow::bytes).sum()
    }
}
