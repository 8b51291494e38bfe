//! The results of a batch, in parts that are yet to be put together: a prefix, and two corners.

use std::ops::Range;

use super::finder::Finder;
use super::task::{LONGEST, Texts, WINDOW};
use crate::bytes::appender::{Appender, append};
use crate::record::{BATCH, Offsets, RowMask};
use crate::simd::Cpu;

#[derive(Default)]
pub struct Parts {
    count: usize,
    /// A cell, or a range's last corner. Its length tells what is declined, and what is blank.
    last_corners: Texts,
    /// These two count only where the flags say so, and are empty for a value that has none.
    pub first_corners: Texts,
    prefixes: Offsets,
    has_ranges: bool,
    has_prefixes: bool,
}

impl Parts {
    /// Starts a batch of `count` results, and returns where a kernel is to put their cells.
    #[inline(always)]
    pub fn for_cells(&mut self, count: usize) -> &mut Texts {
        (self.count, self.has_ranges, self.has_prefixes) = (count, false, false);
        &mut self.last_corners
    }

    /// Adds the other parts, once a kernel has converted the corners that `finder` found in `values`.
    #[inline(always)]
    pub fn assemble(&mut self, values: &Offsets, finder: &Finder) {
        (self.has_ranges, self.has_prefixes) = (finder.has_ranges, finder.has_prefixes);
        let (count, first, last) =
            (self.count.min(BATCH), &mut self.first_corners, &mut self.last_corners);
        let starts = &finder.first_corners.starts;
        self.prefixes.count = count;
        if self.has_ranges {
            for (index, &start) in starts.iter().enumerate().take(count) {
                let is_valid = (first.lengths[index] != 0)
                    & (last.lengths[index] != 0)
                    & (first.notations[index] == last.notations[index]);
                let is_range = start != finder.last_corners.starts[index];
                last.lengths[index] *= u8::from(is_valid);
                first.lengths[index] *= u8::from(is_valid & is_range);
            }
        }
        for (index, &end) in starts.iter().enumerate().take(count) {
            let start = values.starts[index];
            self.prefixes.starts[index] = start;
            self.prefixes.ends[index] = if last.lengths[index] == 0 { start } else { end };
        }
    }

    #[inline(always)]
    pub fn declined(&self, cpu: impl Cpu) -> RowMask {
        self.last_corners.of_length(cpu, 0, self.count)
    }

    #[inline(always)]
    pub fn blank(&self, cpu: impl Cpu) -> RowMask {
        self.last_corners.of_length(cpu, 1, self.count)
    }

    #[inline(always)]
    pub fn prefixed(&self, cpu: impl Cpu) -> RowMask {
        if self.has_prefixes {
            RowMask::all(0..self.count) & !self.prefixes.blank(cpu)
        } else {
            RowMask::default()
        }
    }

    pub fn decline(&mut self, indexes: Range<usize>) {
        self.first_corners.lengths[indexes.clone()].fill(0);
        self.last_corners.lengths[indexes.clone()].fill(0);
        self.prefixes.ends[indexes.clone()].copy_from_slice(&self.prefixes.starts[indexes]);
    }

    /// Notes where each result will end, if all are written after `start` bytes.
    #[inline(always)]
    pub fn find_ends(&self, start: usize, ends: &mut [u32]) {
        let mut lengths = [0; BATCH];
        let mut add = |texts: &Texts| {
            lengths.iter_mut().zip(&texts.lengths).for_each(|(sum, &part)| *sum += u32::from(part));
        };
        add(&self.last_corners);
        if self.has_ranges {
            add(&self.first_corners);
        }
        if self.has_prefixes {
            for (index, sum) in lengths.iter_mut().enumerate() {
                *sum += self.prefixes.ends[index] - self.prefixes.starts[index];
            }
        }
        let mut end = start as u32;
        for (slot, length) in ends.iter_mut().zip(&lengths) {
            end += length;
            *slot = end;
        }
    }

    /// Appends the results at `indexes`, each with an LF. One that is declined adds nothing.
    #[inline(always)]
    pub fn write(&self, cpu: impl Cpu, bytes: &[u8], indexes: Range<usize>, out: &mut Vec<u8>) {
        match (self.has_prefixes, self.has_ranges) {
            (false, false) => self.last_corners.write(indexes, out),
            (true, false) => self.write_compound::<true, false>(cpu, bytes, indexes, out),
            (false, true) => self.write_compound::<false, true>(cpu, bytes, indexes, out),
            (true, true) => self.write_compound::<true, true>(cpu, bytes, indexes, out),
        }
    }

    #[inline(always)]
    fn write_compound<const PREFIXES: bool, const RANGES: bool>(
        &self,
        cpu: impl Cpu,
        bytes: &[u8],
        indexes: Range<usize>,
        out: &mut Vec<u8>,
    ) {
        let (first, last) = (&self.first_corners, &self.last_corners);
        let prefix_bytes =
            self.prefixes.ends[indexes.end - 1] - self.prefixes.starts[indexes.start];
        let most = prefix_bytes as usize + indexes.len() * 2 * LONGEST;
        cpu.run(
            #[inline(always)]
            || {
                append(
                    out,
                    most,
                    #[inline(always)]
                    |out: &mut Appender<'_>| {
                        for index in indexes.start..indexes.end.min(BATCH) {
                            // All loads come before the stores: see `Appender::push_blocks`.
                            let lengths =
                                [first.lengths[index], last.lengths[index]].map(usize::from);
                            if PREFIXES {
                                out.push_range::<WINDOW>(bytes, self.prefixes.get(index));
                            }
                            if RANGES {
                                // A colon takes the place of the LF.
                                let colon = usize::from(lengths[0] > 0);
                                out.push_block(&first.blocks[index], lengths[0] - colon);
                                out.push_block(b":", colon);
                            }
                            out.push_block(&last.blocks[index], lengths[1]);
                        }
                    },
                )
            },
        );
    }
}
