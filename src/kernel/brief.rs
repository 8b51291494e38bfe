//! What a kernel is asked to do, and what it gives back.

use crate::address::{Form, Grid};
use crate::record::{BATCH, MARGIN, RowMask, Spans};
use crate::simd::Cpu;

/// What the options allow. A kernel declines all else.
#[derive(Clone, Copy)]
pub struct Brief {
    pub input: Input,
    /// What to write for a column that was read as letters, and for one that was read as digits.
    pub forms: [Form; 2],
    pub grid: Grid,
    pub takes_prefixes: bool,
    pub takes_ranges: bool,
    pub takes_lists: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    /// Cells are read in each notation whose flag is true.
    Cells {
        a1: bool,
        r1c1: bool,
    },
    /// The numbers of pairs, and of columns, count from `first`.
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

/// How the cells of a batch may be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Spelling {
    /// A cell has capitals and digits, and its offsets take in the LF or CRLF after it.
    PlainLine,
    /// A cell has only capitals and digits.
    Plain,
    /// A cell may also have `$` and small letters.
    Any,
}

/// What a kernel is given at once.
#[derive(Clone, Copy)]
pub struct CellBatch<'a> {
    pub bytes: &'a [u8],
    pub spans: Spans<'a>,
    pub spelling: Spelling,
}

/// A kernel reads this many bytes from the start of a cell, however short it is.
pub const WINDOW: usize = MARGIN;
/// Kernels take rows of up to seven digits, and columns up to this.
pub const LAST_COLUMN: u32 = 999_999;
/// The longest result, `R9999999C999999` and its LF, is one store.
pub const LONGEST: usize = 16;

/// The length of the result of each cell or record of a batch, with its LF. So it is 1 for a blank,
/// and 0 for one that is declined.
pub struct Lengths(pub [u32; BATCH]);

impl Default for Lengths {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Lengths {
    /// Fills `ends` with where each result ends, if the first is written after `start` bytes.
    #[inline(always)]
    pub fn find_ends(&self, mut start: u32, ends: &mut [u32]) {
        for (end, length) in ends.iter_mut().zip(&self.0) {
            start += length;
            *end = start;
        }
    }

    /// Says which of the first `count` records were declined, and which were blank.
    #[inline(always)]
    pub fn declined_and_blank(&self, cpu: impl Cpu, count: usize) -> (RowMask, RowMask) {
        // Most batches have neither.
        if self.0[..count].iter().fold(u32::MAX, |least, &length| least.min(length)) > 1 {
            return Default::default();
        }
        let lengths = self.0.map(|length| length.min(2) as u8);
        (RowMask::of(cpu, &lengths, 0, count), RowMask::of(cpu, &lengths, 1, count))
    }
}

pub trait Kernel: Send + 'static {
    type Cpu: Cpu;

    /// Whether it takes `$` and small letters whatever the [`Spelling`], as they cost it nothing.
    const TAKES_ANY_SPELLING: bool = false;

    fn cpu(&self) -> Self::Cpu;

    /// Appends the result of each of `cells` with an LF, unless it declines the cell. An empty one
    /// is a blank. It may decline all if the bytes end within a [`WINDOW`] of the start of one.
    fn convert(&mut self, cells: CellBatch<'_>, lengths: &mut Lengths, out: &mut Vec<u8>);

    /// Says which cells of the last batch were in R1C1. The bits past that batch may be junk.
    fn read_as_r1c1(&self) -> RowMask;
}
