//! What a kernel is asked to do, and what it gives back.

use std::ops::Range;

use crate::address::axis::Grid;
use crate::address::form::Form;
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

/// Where each cell of a batch is. Unlike [`Offsets`], it lets lines share one array.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub starts: &'a [u32; BATCH],
    pub ends: &'a [u32; BATCH],
    pub count: usize,
}

impl Cells<'_> {
    #[inline(always)]
    pub fn get(self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.ends[index] as usize
    }
}

impl<'a> From<&'a Offsets> for Cells<'a> {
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
    /// How many of the first `count` cells are declined.
    #[inline(always)]
    pub fn count_declined(&self, count: usize) -> usize {
        // A batch has fewer than 256, and a sum of bytes takes the fewest vectors.
        self.lengths[..count].iter().map(|&length| u8::from(length == 0)).sum::<u8>().into()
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
    /// decline all if `bytes` ends within a [`WINDOW`] of the start of one.
    fn convert(
        &mut self,
        bytes: &[u8],
        cells: Cells<'_>,
        spelling: Spelling,
        report: &mut Report,
        out: &mut Vec<u8>,
    ) -> usize;
}
