//! Where a formula is to stand, and how its references are written there.

use super::options::FormulaOptions;
use super::r1c1::FAR;
use super::reference::{Axis, Colon, Coordinates, Part};
use super::{a1, r1c1};
use crate::address::axis::Grid;
use crate::address::cell::{Cell, Notation};
use crate::bytes::appender::Appender;
use crate::invalid::Invalid;

/// No reference is spelled longer than `R[-9999999].:.R[-9999999]`.
pub const LONGEST_REFERENCE: usize = 32;

/// Each pair in it has the row first.
#[derive(Clone, Copy)]
pub struct Placement {
    pub from: Notation,
    to: Notation,
    pub grid: Grid,
    wraps: bool,
    /// Whether it goes from A1 to R1C1, and keeps the `$` signs.
    only_counts_from_origin: bool,
    /// Whether each part is to be absolute, if the options say.
    is_absolute: Option<[bool; 2]>,
    /// It is 0 where there is no origin.
    origin: [i32; 2],
    /// An offset and this add up to an index.
    shift: [i32; 2],
}

impl Placement {
    /// Its origin is still to be set.
    pub fn new(options: &FormulaOptions) -> Self {
        let FormulaOptions { to, wrap: wraps, absolute, .. } = *options;
        let (from, grid) = (options.input_notation(), options.grid());
        let is_absolute = absolute.map(|parts| [parts.fixes_row(), parts.fixes_column()]);

        let only_counts_from_origin = (from, to, absolute) == (Notation::A1, Notation::R1C1, None);
        Self {
            from,
            to,
            grid,
            wraps,
            only_counts_from_origin,
            is_absolute,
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
        // With no origin an offset of R1C1 leaves the grid, so the usual way needs no test for that.
        let is_lost = origin.is_none() && self.from == Notation::R1C1;
        self.shift = if is_lost { [-2 * FAR; 2] } else { self.origin };
        Ok(())
    }

    /// What the relative parts of a formula's text count from, to become offsets.
    #[inline(always)]
    pub fn base(&self) -> [i32; 2] {
        if self.from == Notation::A1 { self.origin } else { [0; 2] }
    }

    /// Whether a formula that is read here comes out as its plain R1C1, which its offsets alone decide.
    #[inline(always)]
    pub fn only_spells_offsets(&self) -> bool {
        self.only_counts_from_origin && self.origin[0] > 0
    }

    /// Whether a formula that is spelled as Excel would comes out as it is.
    #[inline(always)]
    pub fn only_tidies(&self) -> bool {
        (self.from, self.to, self.is_absolute) == (Notation::A1, Notation::A1, None)
    }

    #[inline(always)]
    pub fn push_cell(
        &self,
        [row, column]: [Part; 2],
        out: &mut Appender<'_>,
    ) -> Result<(), Invalid> {
        let (row, column) = (self.place(Axis::Row, row)?, self.place(Axis::Column, column)?);
        if self.to == Notation::A1 {
            self.push_part(Axis::Column, column, out)?;
            self.push_part(Axis::Row, row, out)
        } else {
            self.push_part(Axis::Row, row, out)?;
            self.push_part(Axis::Column, column, out)
        }
    }

    /// In R1C1, one whole row or column is written once, unless it `keeps_both_ends`.
    #[inline(always)]
    pub fn push(
        &self,
        reference: Coordinates,
        keeps_both_ends: bool,
        out: &mut Appender<'_>,
    ) -> Result<(), Invalid> {
        match reference {
            Coordinates::Cell { row, column } => self.push_cell([row, column], out)?,
            Coordinates::OpenEnd { axis, part } => {
                self.push_part(axis, self.place(axis, part)?, out)?
            }
            Coordinates::Lines { axis, first, colon, last } => {
                let (first, last) = (self.place(axis, first)?, self.place(axis, last)?);
                self.push_part(axis, first, out)?;
                let is_one_line = first == last && colon == Colon::PLAIN;
                if self.to == Notation::A1 || keeps_both_ends || !is_one_line {
                    out.push_slice(colon.text());
                    self.push_part(axis, last, out)?;
                }
            }
        }
        Ok(())
    }

    /// Gives the row or the column that `part` means here, with the `$` that it is to have.
    #[inline(always)]
    fn place(&self, axis: Axis, part: Part) -> Result<Part, Invalid> {
        let mut index = part.number + if part.is_absolute { 0 } else { self.shift[axis as usize] };
        if !axis.has(index, self.grid) {
            index = self.wrap(axis, part)?;
        }
        let is_absolute = self.is_absolute.map_or(part.is_absolute, |parts| parts[axis as usize]);
        Ok(Part { number: index, is_absolute })
    }

    /// Appends a `part` that has been placed.
    #[inline(always)]
    fn push_part(&self, axis: Axis, part: Part, out: &mut Appender<'_>) -> Result<(), Invalid> {
        match (self.to, part.is_absolute, self.origin[axis as usize]) {
            (Notation::A1, ..) => a1::push_part(axis, part, out),
            (_, true, _) => r1c1::push_part(axis, part, out),
            (.., 0) => return Err(Invalid::NoOrigin),
            (.., origin) => {
                r1c1::push_part(axis, Part { number: part.number - origin, ..part }, out)
            }
        }
        Ok(())
    }

    /// Gives the index of a `part` that is off the grid, or says why it has none.
    #[cold]
    fn wrap(&self, axis: Axis, part: Part) -> Result<i32, Invalid> {
        let (size, Part { number, is_absolute }) = (axis.size(self.grid), part);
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
