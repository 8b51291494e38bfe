//! What a kernel is asked to do, and what it gives back.

use std::ops::Range;

use crate::address::axis::Grid;
use crate::address::form::Form;
use crate::bytes::mask::BLOCK;
use crate::record::{BATCH, MARGIN, Offsets};
use crate::simd::Cpu;

/// What the options allow. A kernel declines all else.
#[derive(Clone, Copy)]
pub struct Task {
    pub input: Input,
    /// What to write for a column that was read as letters, and for one that was read as digits.
    pub forms: [Form; 2],
    pub grid: Grid,
    pub takes_prefixes: bool,
    pub takes_ranges: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    /// In the notations that are true.
    Cells {
        a1: bool,
        r1c1: bool,
    },
    /// Whose numbers count from `first`.
    Pairs {
        first: u32,
    },
    Columns {
        first: u32,
    },
}

impl Input {
    /// The number of the first row or column.
    pub fn first(self) -> u32 {
        match self {
            Self::Cells { .. } => 1,
            Self::Pairs { first } | Self::Columns { first } => first,
        }
    }
}

/// Where each cell of a batch is. Unlike [`Offsets`], it lets lines share one array.
#[derive(Clone, Copy)]
pub struct Spans<'a> {
    pub starts: &'a [u32; BATCH],
    pub ends: &'a [u32; BATCH],
    pub count: usize,
}

impl Spans<'_> {
    #[inline(always)]
    pub fn get(self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.ends[index] as usize
    }
}

impl<'a> From<&'a Offsets> for Spans<'a> {
    fn from(Offsets { starts, ends, count }: &'a Offsets) -> Self {
        Self { starts, ends, count: *count }
    }
}

/// How the cells of a batch may be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// Capitals and digits, and then an LF or CRLF that is within the cell's offsets.
    PlainLine,
    /// Capitals and digits.
    Plain,
    /// Also `$` and small letters.
    Any,
}

/// A kernel reads this many bytes from the start of a cell, however short it is.
pub const WINDOW: usize = MARGIN;
/// Kernels take rows of up to seven digits, and columns up to this.
pub const LAST_COLUMN: u32 = 999_999;
/// So the longest result, `R9999999C999999` and its LF, is one store.
pub const LONGEST: usize = 16;

/// What a kernel says of each cell of a batch.
pub struct Report {
    /// That of the result with its LF, or 0 for a cell that is declined.
    pub lengths: [u8; BATCH],
    /// Equal for two cells that were read in one notation.
    pub notations: [u32; BATCH],
}

impl Report {
    /// The first cell from `from` on that is declined, or the size of a batch.
    #[inline(always)]
    pub fn next_declined(&self, cpu: impl Cpu, from: usize) -> usize {
        let mut next = BATCH;
        for (index, block) in self.lengths.as_chunks::<BLOCK>().0.iter().enumerate().rev() {
            let passed = from.saturating_sub(index * BLOCK) as u32;
            let declined = cpu.byte_mask(block, 0) & u64::MAX.unbounded_shl(passed);
            next = if declined == 0 {
                next
            } else {
                index * BLOCK + declined.trailing_zeros() as usize
            };
        }
        next
    }

    /// This loop has a fixed length, as a mispredicted end would cost more than the whole of it.
    #[inline(always)]
    pub fn total_length(&self, cells: Range<usize>) -> usize {
        let (start, count) = (cells.start as u8, cells.len() as u8);
        let counted = |(index, length): (u8, u8)| {
            u16::from(if index.wrapping_sub(start) < count { length } else { 0 })
        };
        self.indexed_lengths().map(counted).sum::<u16>().into()
    }

    /// How many of the first `count` cells are declined.
    #[inline(always)]
    pub fn count_declined(&self, count: usize) -> usize {
        let is_declined = |(index, length)| u8::from((length == 0) & (index < count as u8));
        self.indexed_lengths().map(is_declined).sum::<u8>().into()
    }

    /// A batch has fewer than 256 cells. With indexes from a table of bytes, the compiler takes a
    /// whole vector of cells at a time.
    #[inline(always)]
    fn indexed_lengths(&self) -> impl Iterator<Item = (u8, u8)> {
        static INDEXES: [u8; BATCH] = {
            let (mut indexes, mut index) = ([0; BATCH], 0);
            while index < BATCH {
                indexes[index] = index as u8;
                index += 1;
            }
            indexes
        };
        INDEXES.iter().zip(&self.lengths).map(|(&index, &length)| (index, length))
    }
}

impl Default for Report {
    fn default() -> Self {
        Self { lengths: [0; BATCH], notations: [0; BATCH] }
    }
}

pub trait Kernel: Send + 'static {
    const NAME: &str;

    fn cpu(&self) -> impl Cpu + use<Self>;

    /// Appends the result of each of `cells` with an LF, and returns how many it declined. It may
    /// decline all if `bytes` ends within a [`WINDOW`] of the start of one. Plain lines need no
    /// `report` unless one is declined.
    fn convert(
        &mut self,
        bytes: &[u8],
        cells: Spans<'_>,
        spelling: Spelling,
        report: &mut Report,
        out: &mut Vec<u8>,
    ) -> usize;
}
