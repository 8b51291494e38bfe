//! What the cells of a sheet's last three rows hold.

use std::ops::Range;

use crate::address::cell::Cell;
use crate::formula::stored::Axis;
use crate::workbook::entry::{EntryInfo, EntryRef};

/// A cell that holds a formula or a number.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub entry: EntryRef<'a>,
    /// Its formula in R1C1, or what stands in for an invalid one. A number has none.
    pub r1c1: &'a [u8],
    pub is_valid: bool,
}

impl Held<'_> {
    /// All numbers are the same, and an invalid formula is like nothing.
    pub fn is_same(self, other: Self) -> bool {
        self.is_valid && other.is_valid && self.r1c1 == other.r1c1
    }
}

struct HeldRanges {
    info: EntryInfo,
    stored: Range<usize>,
    r1c1: Range<usize>,
    is_valid: bool,
}

/// The texts of a row share two buffers, so that a cell costs no allocation.
#[derive(Default)]
pub struct HeldRow {
    /// 0 while it is empty.
    pub number: u32,
    cells: Vec<HeldRanges>,
    stored: String,
    r1c1: Vec<u8>,
}

impl HeldRow {
    /// `held` stands in this row.
    pub fn push(&mut self, held: Held<'_>) {
        let starts = (self.stored.len(), self.r1c1.len());
        self.stored.push_str(held.entry.text);
        self.r1c1.extend_from_slice(held.r1c1);
        self.cells.push(HeldRanges {
            info: held.entry.info.clone(),
            stored: starts.0..self.stored.len(),
            r1c1: starts.1..self.r1c1.len(),
            is_valid: held.is_valid,
        });
    }

    /// Puts the cells in order, as nearly all writers have already.
    pub fn sort(&mut self) {
        self.cells.sort_by_key(|cell| cell.info.origin.column);
    }

    pub fn clear(&mut self) {
        /// A row that was once very large should not keep what the budget no longer counts.
        const KEPT_BYTES: usize = 4 << 20;
        if self.bytes() > KEPT_BYTES {
            *self = Self::default();
        }
        self.number = 0;
        self.cells.clear();
        self.stored.clear();
        self.r1c1.clear();
    }

    pub fn bytes(&self) -> usize {
        self.cells.capacity() * size_of::<HeldRanges>()
            + self.stored.capacity()
            + self.r1c1.capacity()
    }

    pub fn iter(&self) -> impl Iterator<Item = Held<'_>> {
        self.cells.iter().map(|cell| self.lend(cell))
    }

    #[inline]
    fn lend<'a>(&'a self, cell: &'a HeldRanges) -> Held<'a> {
        let entry = EntryRef::new(&cell.info, &self.stored[cell.stored.clone()]);
        Held { entry, r1c1: &self.r1c1[cell.r1c1.clone()], is_valid: cell.is_valid }
    }
}

/// The row that is judged, between the rows that came before and after it. Each is sorted.
#[derive(Clone, Copy)]
pub struct Neighbourhood<'a>(pub &'a [HeldRow; 3]);

impl<'a> Neighbourhood<'a> {
    #[inline]
    fn at(self, cell: Cell) -> Option<Held<'a>> {
        let row = self.0.iter().find(|row| row.number == cell.row())?;
        let found = row.cells.binary_search_by_key(&cell.column, |held| held.info.origin.column);
        Some(row.lend(&row.cells[found.ok()?]))
    }

    /// What the cell `steps` from `cell` along `axis` holds.
    #[inline]
    pub fn beside(self, cell: Cell, axis: Axis, steps: i32) -> Option<Held<'a>> {
        self.at(step(cell, axis, steps)?)
    }
}

/// The cell `steps` rows or columns on.
#[inline]
pub fn step(cell: Cell, axis: Axis, steps: i32) -> Option<Cell> {
    match axis {
        Axis::Row => Cell::new(cell.row().checked_add_signed(steps)?, cell.column()),
        Axis::Column => Cell::new(cell.row(), cell.column().checked_add_signed(steps)?),
    }
}
