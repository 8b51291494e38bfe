//! Joins neighbours whose formulas are equal in R1C1: first along each row, and then each such run
//! to the block just above it, if their columns are the same.

use std::collections::{BTreeMap, VecDeque};

use super::answer::{Answer, Each, Listed};
use super::printer::{Line, Location, Print};
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
use crate::address::sheet::SheetNames;
use crate::error::Error;
use crate::workbook::place::Place;
use crate::workbook::refusal::OVERHEAD;

pub struct Groups<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    /// For all that stands in no cell.
    others: Each<'a>,
    /// The sheet of the cells that wait.
    sheet: Option<usize>,
    tiling: Tiling,
}

impl<'a> Groups<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation) -> Self {
        Self { sheets, to, others: Each::new(sheets, to), sheet: None, tiling: Tiling::default() }
    }

    fn print_closed(&mut self, print: Print<'_>) -> Result<(), Error> {
        while let Some(Tile { first, last, is_array, formula, note, .. }) = self.tiling.pop() {
            let cells = CellRange::new(first, last);
            let array = Place::Array(cells);
            let location = if is_array { Location::Of(&array) } else { Location::Cells(cells) };
            let (sheet, note) = (self.sheets.get(self.sheet), note.map(str::as_bytes));
            print(Line { sheet, location, formula: &formula, note })?;
        }
        Ok(())
    }
}

impl Answer for Groups<'_> {
    fn add(&mut self, listed: Listed<'_>, print: Print<'_>) -> Result<(), Error> {
        let Some(cells) = listed.entry.info.cells() else {
            self.finish(print)?;
            return self.others.add(listed, print);
        };
        self.sheet = listed.entry.info.sheet;
        let (first, last, note) = (cells.top_left(), cells.bottom_right(), listed.note);
        let may_join = first == last && listed.notation.is_some();
        if !(may_join && self.tiling.extend_run(first, listed.formula, note)) {
            let formula = listed.shown(self.sheets, self.to, &mut Vec::new()).to_vec();
            let r1c1 = may_join.then(|| listed.formula.to_vec());
            self.tiling.add(Tile { first, last, is_array: first != last, r1c1, formula, note });
        }
        self.print_closed(print)
    }

    fn finish(&mut self, print: Print<'_>) -> Result<(), Error> {
        self.tiling.finish();
        self.print_closed(print)
    }

    fn remembered(&self) -> usize {
        self.tiling.bytes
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
    note: Option<&'static str>,
}

impl Tile {
    fn bytes(&self) -> usize {
        OVERHEAD + self.r1c1.as_ref().map_or(0, Vec::len) + self.formula.len()
    }
}

#[derive(Default)]
struct Tiling {
    /// The last cell that was added.
    at: Option<Cell>,
    /// From left to right: the tiles that reach the row above, and the runs of this row.
    above: VecDeque<Tile>,
    runs: Vec<Tile>,
    /// Tiles that can't grow, in the order of the listing: by last row, first column and arrival.
    closed: BTreeMap<(u32, u32, u64), Tile>,
    arrivals: u64,
    /// What all the tiles take.
    bytes: usize,
}

impl Tiling {
    /// Adds `cell` to the run that ends just left of it, if there is one and it has this formula.
    fn extend_run(&mut self, cell: Cell, r1c1: &[u8], note: Option<&str>) -> bool {
        let goes_on = |run: &&mut Tile| {
            self.at == Some(run.last)
                && (run.last.row, run.last.column() + 1) == (cell.row, cell.column())
                && (run.r1c1.as_deref(), run.note) == (Some(r1c1), note)
        };
        let Some(run) = self.runs.last_mut().filter(goes_on) else { return false };
        (run.last, self.at) = (cell, Some(cell));
        true
    }

    fn add(&mut self, tile: Tile) {
        let first = tile.first;
        // A cell that is out of order starts a row too, so the runs are always in order.
        if self.at.replace(first).is_some_and(|at| at.row != first.row || at.column >= first.column)
        {
            self.end_row();
        }
        self.bytes += tile.bytes();
        if tile.r1c1.is_some() { self.runs.push(tile) } else { self.close(tile) }
    }

    /// The next tile of the listing, if no other can still come before it.
    fn pop(&mut self) -> Option<Tile> {
        let open_row =
            self.above.front().map(|tile| tile.last).or(self.at).map_or(u32::MAX, Cell::row);
        let tile = self.closed.first_entry().filter(|next| next.key().0 < open_row)?.remove();
        self.bytes -= tile.bytes();
        Some(tile)
    }

    /// After this, `pop` gives all that is left.
    fn finish(&mut self) {
        self.end_row();
        self.end_row();
        self.at = None;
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
