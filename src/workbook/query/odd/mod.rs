//! Finds the cells that are worth a look.
//!
//! No rule looks at a cell more than a few rows away, so a row is judged as soon as those below it
//! are whole, and memory stays flat. This file passes a sheet through that window, and `rules`
//! judges.

mod formula;
mod rules;

use std::io;
use std::rc::Rc;

use self::formula::Formula;
use self::rules::{CellContent, LastSeen, Neighbourhood, REACH, Row};
use super::answer::{Answer, Listed};
use super::printer::{Line, Printer};
use super::values::show_value;
use crate::address::Cell;
use crate::bytes::Memo;
use crate::error::excerpt;
use crate::workbook::area::{Span, block};
use crate::workbook::entry::{EntryKind, ValueType};
use crate::workbook::place::Place;
use crate::workbook::refusal::refused;

/// The window must hold the row that is judged, all within its reach, and the one being filled.
const WINDOW: usize = 2 * REACH as usize + 2;

#[derive(Default)]
pub struct OddCells {
    sheet: Option<usize>,
    /// Each row takes the place of the one that is a whole window above it.
    rows: [Row; WINDOW],
    /// The rows that have not been judged. The last is being filled.
    waiting: Span,
    columns: Vec<ColumnState>,
    formulas: Memo<Rc<Formula>>,
    /// What the rows count for against the limit on memory.
    bytes: usize,
}

#[derive(Clone, Copy, Default)]
struct ColumnState {
    last_seen: LastSeen,
    /// The last row that an array of several cells takes here.
    array_end: i32,
}

impl OddCells {
    /// Makes the row of `cell` the one that is being filled.
    fn start_row(&mut self, cell: Cell, printer: &mut Printer<'_>) -> io::Result<()> {
        let [number, _] = cell.position();
        let last_row = self.waiting.1;
        if number < last_row {
            let sheet = excerpt(printer.sheets.get(self.sheet).unwrap_or_default().as_bytes());
            return Err(refused(format!(
                "the rows of {sheet} are out of order, as {cell} comes after row {last_row}; save the workbook again in Excel"
            )));
        }
        self.judge_rows_above(number - REACH, printer)?;
        self.waiting.1 = number;
        let row = &mut self.rows[number as usize % WINDOW];
        // A row that was very large should not keep the memory that is no longer counted.
        if row.bytes > 1 << 20 {
            (row.cells, row.numbers) = Default::default();
        }
        self.bytes -= std::mem::take(&mut row.bytes);
        row.number = number;
        row.cells.clear();
        row.numbers.clear();
        Ok(())
    }

    fn judge_rows_above(&mut self, limit: i32, printer: &mut Printer<'_>) -> io::Result<()> {
        let Span(first, last) = self.waiting;
        // Nearly all writers have put the cells in order already.
        self.rows[last as usize % WINDOW].cells.sort_by_key(|(cell, _)| cell.column);
        self.waiting.0 = first.max(limit);
        (first..limit.min(last + 1)).try_for_each(|number| self.judge_row(number, printer))
    }

    fn judge_row(&mut self, number: i32, printer: &mut Printer<'_>) -> io::Result<()> {
        let sheets = printer.sheets;
        let to = printer.request.to;
        let rows = &self.rows;
        let row = &rows[number as usize % WINDOW];
        let mut across = LastSeen::default();
        for (cell, content) in row.cells.iter().take_while(|_| row.number == number) {
            let at = cell.position();
            let down = &mut self.columns[cell.column() as usize].last_seen;
            let around = Neighbourhood { rows, at, last_seen: [*down, across] };
            // Only in a column does a total stop short, since along a row years stand beside their
            // quarters.
            let longer = content
                .formula()
                .and_then(|own| own.lengthened(around.shortfall(own, 0)?, *cell, sheets));
            if let Some(expected) = around
                .usual_formula(content)
                .or(longer.as_ref())
                .filter(|expected| !around.would_be_circular(expected))
            {
                let formula = match content {
                    CellContent::Formula(own) => own.text_at(*cell, sheets, to),
                    CellContent::Number(text) => {
                        show_value(ValueType::Number, &row.numbers[text.clone()]).into_bytes()
                    }
                    CellContent::Other => continue,
                };
                let note = Some(&expected.text_at(*cell, sheets, to)[..]);
                printer.print(Line {
                    sheet: self.sheet,
                    place: None,
                    cells: (*cell).into(),
                    formula: &formula,
                    note,
                })?;
            }
            down.pass(content, at[0]);
            across.pass(content, at[1]);
        }
        Ok(())
    }
}

impl Answer for OddCells {
    fn add(&mut self, listed: Listed<'_>, printer: &mut Printer<'_>) -> io::Result<()> {
        let entry = listed.entry;
        let cell = listed.entry.info.origin;
        let [number, column] = cell.position();
        self.sheet = entry.info.sheet;
        if number != self.waiting.1 {
            self.start_row(cell, printer)?;
        }
        let last_column = entry.info.cells().map_or(0, |cells| block(cells)[1].1) as usize;
        if self.columns.len() <= last_column {
            self.columns.resize(last_column + 1, ColumnState::default());
        }
        if let Some(&Place::Array(cells)) = entry.info.place.as_deref() {
            for column in &mut self.columns[column as usize..=last_column] {
                column.array_end = column.array_end.max(block(cells)[0].1);
            }
        }
        let is_free = self.columns.get(column as usize).is_some_and(|own| own.array_end < number);
        let row = &mut self.rows[number as usize % WINDOW];
        let mut bytes = size_of::<(Cell, CellContent)>();
        let content = match entry.info.kind {
            EntryKind::Value(ValueType::Number) if is_free => {
                bytes += entry.text.len();
                row.numbers.push_str(entry.text);
                CellContent::Number(row.numbers.len() - entry.text.len()..row.numbers.len())
            }
            EntryKind::Formula | EntryKind::Array if is_free && listed.notation.is_some() => {
                CellContent::Formula(Rc::clone(self.formulas.get(listed.formula, || {
                    let formula = Formula::new(entry, printer.sheets);
                    bytes += formula.bytes();
                    (formula.into(), bytes)
                })))
            }
            _ => CellContent::Other,
        };
        row.cells.push((cell, content));
        row.bytes += bytes;
        self.bytes += bytes;
        Ok(())
    }

    fn finish(&mut self, printer: &mut Printer<'_>) -> io::Result<()> {
        self.judge_rows_above(i32::MAX, printer)
    }

    /// The cells below the last rows are unknown, so those can't be judged.
    fn break_off(&mut self, _: &mut Printer<'_>) -> io::Result<()> {
        Ok(())
    }

    fn remembered(&self) -> usize {
        self.bytes
    }
}
