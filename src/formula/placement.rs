//! Where a formula is to stand, and how its references are written there.

use super::options::FormulaOptions;
use super::r1c1::FAR;
use super::reference::{Axis, AxisPart, Colon, Coordinates};
use super::{a1, r1c1};
use crate::address::{Cell, Grid, Notation};
use crate::bytes::Appender;
use crate::invalid::Invalid;

/// No reference is spelled longer than `R[-9999999].:.R[-9999999]`.
pub const LONGEST_REFERENCE: usize = 32;

/// What a reference needs in R1C1, so that it can be read back among its neighbours.
#[derive(Clone, Copy)]
pub struct Care {
    /// Written with one end, the `A:A` of `A2:A:A` would make the range an open one.
    pub keeps_both_ends: bool,
    /// LET or LAMBDA has declared the `r`, `c` or `rc` that it would be with no offset.
    pub may_be_name: bool,
}

/// Each pair in it has the row first.
#[derive(Clone, Copy)]
pub struct Placement {
    pub from: Notation,
    to: Notation,
    pub grid: Grid,
    wraps: bool,
    /// Whether it goes from A1 to R1C1, and keeps the `$` signs.
    only_counts_from_origin: bool,
    keeps_dollars: bool,
    /// The options make these parts absolute.
    adds_dollar: [bool; 2],
    /// It is 0 where there is no origin.
    origin: [i32; 2],
    /// An offset and this add up to an index.
    shift: [i32; 2],
}

impl Placement {
    /// Its origin is still to be set.
    pub fn new(options: &FormulaOptions) -> Self {
        let FormulaOptions { to, wrap: wraps, absolute, .. } = *options;
        let from = options.input_notation();
        let grid = options.grid();
        let adds_dollar =
            absolute.map_or([false; 2], |parts| [parts.fixes_row(), parts.fixes_column()]);

        let only_counts_from_origin = (from, to, absolute) == (Notation::A1, Notation::R1C1, None);
        Self {
            from,
            to,
            grid,
            wraps,
            only_counts_from_origin,
            keeps_dollars: absolute.is_none(),
            adds_dollar,
            origin: [0; 2],
            shift: [0; 2],
        }
    }

    #[inline(always)]
    pub fn set_origin(&mut self, origin: Option<Cell>) -> Result<(), Invalid> {
        if origin.is_some_and(|cell| !cell.is_on(self.grid)) {
            return Err(Invalid::BadOrigin);
        }
        self.origin = origin.map_or([0; 2], Cell::position);
        // With no origin an offset of R1C1 leaves the grid, so the usual way needs no test for
        // that.
        let is_lost = origin.is_none() && self.from == Notation::R1C1;
        self.shift = if is_lost { [-2 * FAR; 2] } else { self.origin };
        Ok(())
    }

    /// What the relative parts of a formula's text count from, to become offsets.
    #[inline(always)]
    pub fn base(&self) -> [i32; 2] {
        if self.from == Notation::A1 { self.origin } else { [0; 2] }
    }

    /// Whether a formula that is read here comes out as its plain R1C1, which its offsets alone
    /// decide.
    #[inline(always)]
    pub fn only_spells_offsets(&self) -> bool {
        self.only_counts_from_origin && self.origin[0] > 0
    }

    /// Whether a formula that is spelled as Excel would comes out as it is.
    #[inline(always)]
    pub fn only_tidies(&self) -> bool {
        (self.from, self.to) == (Notation::A1, Notation::A1) && self.keeps_dollars
    }

    #[inline(always)]
    pub fn push_cell(
        &self,
        [row, column]: [AxisPart; 2],
        out: &mut Appender<'_>,
    ) -> Result<(), Invalid> {
        let row = self.place(Axis::Row, row)?;
        let column = self.place(Axis::Column, column)?;
        if self.to == Notation::A1 {
            self.push_part(Axis::Column, column, out)?;
            self.push_part(Axis::Row, row, out)
        } else {
            self.push_part(Axis::Row, row, out)?;
            self.push_part(Axis::Column, column, out)
        }
    }

    #[inline(always)]
    pub fn push(
        &self,
        reference: Coordinates,
        care: Care,
        out: &mut Appender<'_>,
    ) -> Result<(), Invalid> {
        let start = out.length();
        let (axis, first, colon, last) = match reference {
            Coordinates::Cell { row, column } => {
                return self
                    .push_cell([row, column], out)
                    .map(|()| self.mark(care, start + "RC".len(), out));
            }
            Coordinates::OpenEnd { axis, part } => (axis, part, None, part),
            Coordinates::Lines { axis, first, colon, last } => (axis, first, Some(colon), last),
        };
        let first = self.place(axis, first)?;
        let last = self.place(axis, last)?;
        self.push_part(axis, first, out)?;
        self.mark(care, start + 1, out);
        // Excel writes `$A:$A` as `C1`.
        let needs_one_end = self.to == Notation::R1C1 && first == last && !care.keeps_both_ends;
        if let Some(colon) = colon.filter(|&colon| colon != Colon::PLAIN || !needs_one_end) {
            out.push_slice(colon.text());
            let start = out.length();
            self.push_part(axis, last, out)?;
            self.mark(care, start + 1, out);
        }
        Ok(())
    }

    /// Tells a reference from the name that it is spelled like, which it is if it ends at
    /// `bare_end`.
    #[inline(always)]
    fn mark(&self, care: Care, bare_end: usize, out: &mut Appender<'_>) {
        if care.may_be_name && self.to == Notation::R1C1 && out.length() == bare_end {
            out.push_slice(b"[0]");
        }
    }

    /// Gives the row or the column that `part` means here, with the `$` that it is to have.
    #[inline(always)]
    fn place(&self, axis: Axis, part: AxisPart) -> Result<AxisPart, Invalid> {
        let mut index = part.number + if part.is_absolute { 0 } else { self.shift[axis as usize] };
        if !axis.has(index, self.grid) {
            index = self.wrap(axis, part)?;
        }
        let is_absolute = (part.is_absolute & self.keeps_dollars) | self.adds_dollar[axis as usize];
        Ok(AxisPart { number: index, is_absolute })
    }

    /// Appends a `part` that has been placed.
    #[inline(always)]
    fn push_part(&self, axis: Axis, part: AxisPart, out: &mut Appender<'_>) -> Result<(), Invalid> {
        match (self.to, part.is_absolute, self.origin[axis as usize]) {
            (Notation::A1, ..) => a1::push_part(axis, part, out),
            (_, true, _) => r1c1::push_part(axis, part, out),
            (.., 0) => return Err(Invalid::NoOrigin),
            (.., origin) => {
                r1c1::push_part(axis, AxisPart { number: part.number - origin, ..part }, out)
            }
        }
        Ok(())
    }

    /// Gives the index of a `part` that is off the grid, or says why it has none.
    #[cold]
    fn wrap(&self, axis: Axis, part: AxisPart) -> Result<i32, Invalid> {
        let size = axis.size(self.grid);
        let AxisPart { number, is_absolute } = part;
        if is_absolute {
            Err(if number == 0 { Invalid::Zero } else { Invalid::OffGrid })
        } else if number.abs() >= size {
            Err(Invalid::OffsetTooLarge)
        } else if self.origin[0] == 0 {
            Err(Invalid::NoOrigin)
        } else if self.wraps {
            Ok((number + self.shift[axis as usize] - 1).rem_euclid(size) + 1)
        } else {
            Err(Invalid::LeavesGrid)
        }
    }
}
