//! Joins neighbours whose formulas are equal in R1C1: first along each row, and then each such run
//! to the block just above it, if their columns are the same.

use std::collections::{BTreeMap, VecDeque};
use std::io;

use super::answer::{Answer, Each, Listed};
use super::printer::{Line, Printer};
use super::search::Note;
use crate::address::{Cell, CellRange};
use crate::workbook::budget::OVERHEAD;
use crate::workbook::place::Place;

#[derive(Default)]
pub struct Groups {
    /// This lists all that stands in no cell.
    others: Each,
    /// The sheet of the cells that wait.
    sheet: Option<usize>,
    /// The last cell that was added.
    at: Option<Cell>,
    /// The first has the tiles that reach the row above, and the second the runs of this row. Both
    /// go from left to right.
    above: VecDeque<Tile>,
    runs: Vec<Tile>,
    /// Tiles that can't grow, in the order of the listing: by last row, first column and arrival.
    closed: BTreeMap<(u32, u32, u64), Tile>,
    arrivals: u64,
    /// What all the tiles take.
    bytes: usize,
}

impl Answer for Groups {
    fn add(&mut self, listed: Listed<'_>, printer: &mut Printer<'_>) -> io::Result<()> {
        let Some(cells) = listed.entry.info.cells() else {
            self.finish(printer)?;
            return self.others.add(listed, printer);
        };
        self.sheet = listed.entry.info.sheet;
        let first = cells.top_left();
        let last = cells.bottom_right();
        let may_join = first == last && listed.notation.is_some();
        if !(may_join && self.extend_run(first, listed.formula, &listed.note)) {
            let formula = listed.shown(printer, &mut Vec::new()).to_vec();
            let r1c1 = may_join.then(|| listed.formula.to_vec());
            self.add_tile(Tile {
                first,
                last,
                is_array: first != last,
                r1c1,
                formula,
                note: listed.note,
            });
        }
        self.print_closed(printer)
    }

    fn finish(&mut self, printer: &mut Printer<'_>) -> io::Result<()> {
        self.end_row();
        self.end_row();
        self.at = None;
        self.print_closed(printer)
    }

    fn remembered(&self) -> usize {
        self.bytes
    }
}

/// Cells that will be one line.
struct Tile {
    first: Cell,
    last: Cell,
    is_array: bool,
    /// What a neighbour must have to join, if any may. It must have the same `note` too.
    r1c1: Option<Vec<u8>>,
    /// The formula of the first cell, as it is listed.
    formula: Vec<u8>,
    note: Option<Note>,
}

impl Tile {
    fn bytes(&self) -> usize {
        OVERHEAD + self.r1c1.as_ref().map_or(0, Vec::len) + self.formula.len()
    }
}

impl Groups {
    /// Adds `cell` to the run that ends just left of it, if there is one and it has this formula.
    fn extend_run(&mut self, cell: Cell, r1c1: &[u8], note: &Option<Note>) -> bool {
        let goes_on = |run: &&mut Tile| {
            self.at == Some(run.last)
                && (run.last.row, run.last.column() + 1) == (cell.row, cell.column())
                && (run.r1c1.as_deref(), &run.note) == (Some(r1c1), note)
        };
        let Some(run) = self.runs.last_mut().filter(goes_on) else { return false };
        run.last = cell;
        self.at = Some(cell);
        true
    }

    fn add_tile(&mut self, tile: Tile) {
        let first = tile.first;
        // A cell that is out of order starts a row too, so the runs are always in order.
        if self.at.replace(first).is_some_and(|at| at.row != first.row || at.column >= first.column)
        {
            self.end_row();
        }
        self.bytes += tile.bytes();
        if tile.r1c1.is_some() { self.runs.push(tile) } else { self.close(tile) }
    }

    /// Prints the tiles that no other can still come before.
    fn print_closed(&mut self, printer: &mut Printer<'_>) -> io::Result<()> {
        let open = self.above.front().map(|tile| tile.last).or(self.at);
        let open_row = open.map_or(u32::MAX, Cell::row);
        while let Some(next) = self.closed.first_entry().filter(|next| next.key().0 < open_row) {
            let tile = next.remove();
            self.bytes -= tile.bytes();
            let cells = CellRange::new(tile.first, tile.last);
            let place = tile.is_array.then_some(Place::Array(cells));
            let note = tile.note.as_ref().map(Note::to_string);
            let formula = &tile.formula;
            let note = note.as_deref().map(str::as_bytes);
            printer.print(Line {
                sheet: self.sheet,
                place: place.as_ref(),
                cells,
                formula,
                note,
            })?;
        }
        Ok(())
    }

    fn end_row(&mut self) {
        let mut runs = std::mem::take(&mut self.runs);
        for run in &mut runs {
            while self.above.front().is_some_and(|tile| tile.first.column <= run.first.column)
                && let Some(tile) = self.above.pop_front()
            {
                let is_aligned =
                    (tile.first.column, tile.last.column) == (run.first.column, run.last.column);
                let is_alike = tile.r1c1 == run.r1c1 && tile.note == run.note;
                if is_aligned && is_alike && tile.last.row() + 1 == run.last.row() {
                    self.bytes -= run.bytes();
                    *run = Tile { last: run.last, ..tile };
                } else {
                    self.close(tile);
                }
            }
        }
        for tile in std::mem::replace(&mut self.above, runs.into()) {
            self.close(tile);
        }
    }

    fn close(&mut self, tile: Tile) {
        self.arrivals += 1;
        self.closed.insert((tile.last.row(), tile.first.column(), self.arrivals), tile);
    }
}
