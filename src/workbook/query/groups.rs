//! Joins neighbours whose formulas are equal in R1C1: first along each row, and then each such run
//! to the block just above it, if their columns are the same.

use std::collections::{BTreeMap, VecDeque};

use super::question::{Answer, EveryEntry, Line, Location, Question, Untaken};
use crate::address::cell::{Cell, Notation};
use crate::address::range::CellRange;
use crate::error::Error;
use crate::workbook::budget::cost;
use crate::workbook::entry::{Holding, LentEntry};
use crate::workbook::place::Place;
use crate::workbook::sheet_names::SheetNames;

pub struct Groups<'a> {
    sheets: &'a SheetNames,
    to: Notation,
    /// Whether array formulas of one cell join their neighbours.
    joins_arrays: bool,
    /// For all that stands in no cell.
    others: EveryEntry<'a>,
    /// The sheet of the cells that wait.
    sheet: Option<usize>,
    tiling: Tiling,
    r1c1: Vec<u8>,
}

impl<'a> Groups<'a> {
    pub fn new(sheets: &'a SheetNames, to: Notation, joins_arrays: bool) -> Self {
        let (others, tiling) = (EveryEntry::new(sheets, to, None), Tiling::default());
        Self { sheets, to, joins_arrays, others, sheet: None, tiling, r1c1: Vec::new() }
    }

    fn answer_closed(&mut self, answer: Answer<'_>) -> Result<(), Error> {
        while let Some(Tile { first, last, is_array, text, .. }) = self.tiling.pop() {
            let cells = CellRange::new(first, last);
            let array = Place::Array(cells);
            let location = if is_array { Location::Of(&array) } else { Location::Cells(cells) };
            let sheet = self.sheets.get(self.sheet);
            answer(Line { sheet, location, text: &text, expected: None })?;
        }
        Ok(())
    }
}

impl Question for Groups<'_> {
    fn add(&mut self, entry: LentEntry<'_>, answer: Answer<'_>) -> Result<(), Untaken> {
        let Some(cells) = entry.place.cells() else {
            self.end_sheet(answer)?;
            return self.others.add(entry, answer);
        };
        self.sheet = entry.sheet;
        entry.stored.convert(self.sheets, Notation::R1C1, None, &mut self.r1c1)?;
        let may_join = matches!(entry.place, Place::Cell(_))
            && (self.joins_arrays || entry.stored.facts.holding == Holding::Formula);
        if !(may_join && self.tiling.extend_run(cells.top_left(), &self.r1c1)) {
            let mut text = Vec::with_capacity(self.r1c1.len());
            match self.to {
                Notation::A1 => entry.stored.convert(self.sheets, self.to, None, &mut text)?,
                Notation::R1C1 => text.extend_from_slice(&self.r1c1),
            }
            self.tiling.add(Tile::new(cells, may_join.then(|| self.r1c1.clone()), text));
        }
        Ok(self.answer_closed(answer)?)
    }

    fn add_invalid(
        &mut self,
        entry: LentEntry<'_>,
        text: &[u8],
        answer: Answer<'_>,
    ) -> Result<(), Error> {
        let Some(cells) = entry.place.cells() else {
            return self.others.add_invalid(entry, text, answer);
        };
        self.tiling.add(Tile::new(cells, None, text.to_vec()));
        self.answer_closed(answer)
    }

    fn end_sheet(&mut self, answer: Answer<'_>) -> Result<(), Error> {
        self.tiling.finish();
        self.answer_closed(answer)
    }

    fn break_off(&mut self, answer: Answer<'_>) -> Result<(), Error> {
        self.end_sheet(answer)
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
    /// What a neighbour must have to join, if any may.
    r1c1: Option<Vec<u8>>,
    /// The formula of the first cell, as it is listed.
    text: Vec<u8>,
}

impl Tile {
    fn new(cells: CellRange, r1c1: Option<Vec<u8>>, text: Vec<u8>) -> Self {
        let (first, last) = (cells.top_left(), cells.bottom_right());
        Self { first, last, is_array: first != last, r1c1, text }
    }

    fn bytes(&self) -> usize {
        cost::<Self>(self.r1c1.as_ref().map_or(0, Vec::capacity) + self.text.capacity())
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
    fn extend_run(&mut self, cell: Cell, r1c1: &[u8]) -> bool {
        let goes_on = |run: &&mut Tile| {
            self.at == Some(run.last)
                && (run.last.row, run.last.column() + 1) == (cell.row, cell.column())
                && run.r1c1.as_deref() == Some(r1c1)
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
                if is_aligned && tile.last.row() + 1 == run.last.row() && tile.r1c1 == run.r1c1 {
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
