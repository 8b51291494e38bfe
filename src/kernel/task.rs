//! What a kernel is asked to do, and what it gives back.

use std::ops::Range;

use crate::address::axis::Grid;
use crate::address::cell::Form;
use crate::bytes::appender::append;
use crate::record::{BATCH, MARGIN, RowMask, Spans};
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
    pub takes_lists: bool,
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

/// The result of each cell of a batch, in a place of its own.
pub struct Texts {
    /// There are spare ones, so that eight can be read from any cell on.
    pub blocks: [[u8; LONGEST]; BATCH + 8],
    /// With the LF. So it is 1 for a blank, and it is 0 for a cell that is declined.
    pub lengths: [u8; BATCH + 8],
    /// Equal for two cells that were read in one notation.
    pub notations: [u32; BATCH],
}

impl Default for Texts {
    fn default() -> Self {
        Self { blocks: [[0; _]; _], lengths: [0; _], notations: [0; _] }
    }
}

impl Texts {
    /// Those of the first `count` results that have this `length`.
    #[inline(always)]
    pub fn of_length(&self, cpu: impl Cpu, length: u8, count: usize) -> RowMask {
        RowMask::of(cpu, &self.lengths, length, count)
    }

    /// Appends the results at `indexes`, eight at a time. The run between two declined lines is
    /// seldom longer, so no branch depends on its length.
    #[inline(always)]
    pub fn write(&self, indexes: Range<usize>, out: &mut Vec<u8>) {
        append(
            out,
            indexes.len().next_multiple_of(8) * LONGEST,
            #[inline(always)]
            |out| {
                for at in indexes.clone().step_by(8) {
                    let (Some(blocks), Some(&lengths)) =
                        (self.blocks[at..].first_chunk(), self.lengths[at..].first_chunk())
                    else {
                        return;
                    };
                    let unwanted = u64::MAX.unbounded_shl(8 * (indexes.end - at) as u32);
                    out.push_eight(blocks, u64::from_le_bytes(lengths) & !unwanted);
                }
            },
        );
    }
}

/// Where a kernel put its results.
#[derive(Clone, Copy, PartialEq)]
pub enum Written {
    /// One after another, each with an LF. None was declined.
    ToOutput {
        blanks: usize,
    },
    ToTexts,
}

pub trait Kernel: Send + 'static {
    type Cpu: Cpu;

    /// Whether it takes `$` and small letters whatever the [`Spelling`], as they cost it nothing.
    const TAKES_ANY_SPELLING: bool = false;

    fn cpu(&self) -> Self::Cpu;

    /// Converts `cells`, of which an empty one is a blank. It may decline all if `bytes` ends within
    /// a [`WINDOW`] of the start of one. If it declines none, it may append them to `out`.
    fn convert(
        &mut self,
        bytes: &[u8],
        cells: Spans<'_>,
        spelling: Spelling,
        texts: &mut Texts,
        out: Option<&mut Vec<u8>>,
    ) -> Written;
}
