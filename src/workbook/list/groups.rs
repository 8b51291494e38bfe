//! Joins neighbours whose formulas are equal in R1C1: first along each row, and then each such run
//! to the block just above it, if their columns are the same.

use std::collections::{BTreeMap, VecDeque};

use crate::address::cell::Cell;
use crate::address::range::CellRange;

pub struct Block {
    first: Cell,
    last: Cell,
    /// What a neighbour must have to join.
    r1c1: Vec<u8>,
    /// The formula of the first cell, as it is listed.
    pub text: Vec<u8>,
}

impl Block {
    pub fn cells(&self) -> CellRange {
        CellRange::new(self.first, self.last)
    }
}

#[derive(Default)]
pub struct Groups {
    /// The last cell that was added.
    at: Option<Cell>,
    /// From left to right: the blocks that reach the row above, and the runs of this row.
    above: VecDeque<Block>,
    runs: Vec<Block>,
    /// Blocks that can't grow, in the order of the listing: by last row, first column and arrival.
    closed: BTreeMap<(u32, u32, u64), Block>,
    arrivals: u64,
}

impl Groups {
    /// With no `r1c1`, the formula joins nothing.
    pub fn add(&mut self, cells: CellRange, r1c1: Option<&[u8]>, text: &[u8]) {
        let (first, last) = (cells.top_left(), cells.bottom_right());
        // A cell that is out of order starts a row too, so the runs are always in order.
        if self.at.replace(first).is_some_and(|at| at.row != first.row || at.column >= first.column)
        {
            self.end_row();
        }
        let block = |r1c1: &[u8]| Block { first, last, r1c1: r1c1.to_vec(), text: text.to_vec() };
        match (r1c1, self.runs.last_mut()) {
            (None, _) => self.close(block(b"")),
            (Some(r1c1), Some(run))
                if run.last.column() + 1 == first.column() && run.r1c1 == r1c1 =>
            {
                run.last = last
            }
            (Some(r1c1), _) => self.runs.push(block(r1c1)),
        }
    }

    /// The next block of the listing, if no other can still come before it.
    pub fn pop(&mut self) -> Option<Block> {
        let open_row =
            self.above.front().map(|block| block.last).or(self.at).map_or(u32::MAX, Cell::row);
        self.closed.first_entry().filter(|next| next.key().0 < open_row).map(|next| next.remove())
    }

    /// After this, `pop` gives all that is left.
    pub fn finish(&mut self) {
        self.end_row();
        self.end_row();
        self.at = None;
    }

    fn end_row(&mut self) {
        let mut runs = std::mem::take(&mut self.runs);
        for run in &mut runs {
            while self.above.front().is_some_and(|block| block.first.column <= run.first.column)
                && let Some(block) = self.above.pop_front()
            {
                let is_aligned =
                    (block.first.column, block.last.column) == (run.first.column, run.last.column);
                if is_aligned && block.last.row() + 1 == run.last.row() && block.r1c1 == run.r1c1 {
                    *run = Block { last: run.last, ..block };
                } else {
                    self.close(block);
                }
            }
        }
        for block in std::mem::replace(&mut self.above, runs.into()) {
            self.close(block);
        }
    }

    fn close(&mut self, block: Block) {
        self.arrivals += 1;
        self.closed.insert((block.last.row(), block.first.column(), self.arrivals), block);
    }
}
