//! Finds the sheet prefix and the corners of each value. It checks the prefix, and leaves every
//! other byte to the kernel: a second colon, for one, stays in a corner that is then declined.

use std::ops::Range;

use super::prefixes::Prefixes;
use super::task::{Input, Spans, Task, WINDOW};
use crate::record::{BATCH, Offsets};
use crate::simd::Cpu;

pub struct Finder {
    /// The first and the last corner. They are the same for one cell, and empty to decline it.
    pub corners: [Offsets; 2],
    /// Where each value starts. Its prefix runs from there to its first corner.
    starts: [u32; BATCH],
    prefixes: Prefixes,
    pub has_ranges: bool,
    pub has_prefixes: bool,
}

impl Default for Finder {
    fn default() -> Self {
        Self {
            corners: Default::default(),
            starts: [0; BATCH],
            prefixes: Prefixes::default(),
            has_ranges: false,
            has_prefixes: false,
        }
    }
}

impl Finder {
    #[inline(always)]
    pub fn prefix(&self, index: usize) -> Range<usize> {
        self.starts[index] as usize..self.corners[0].starts[index] as usize
    }

    #[inline(always)]
    pub fn is_range(&self, index: usize) -> bool {
        self.corners[0].starts[index] != self.corners[1].starts[index]
    }

    /// `trim` says where the value is within each of `records`.
    #[inline(always)]
    pub fn find(
        &mut self,
        cpu: impl Cpu,
        task: &Task,
        bytes: &[u8],
        records: Spans<'_>,
        trim: impl Fn(Range<usize>) -> Range<usize>,
    ) {
        let count = records.count.min(BATCH);
        (self.has_ranges, self.has_prefixes) = (false, false);
        self.corners.iter_mut().for_each(|corners| corners.set_count(count));
        let cells = &mut self.corners[0];
        cpu.run(
            #[inline(always)]
            || {
                for index in 0..count.min(BATCH) {
                    cells.set(index, trim(records.get(index)));
                }
            },
        );
        if let Input::Pairs { .. } = task.input {
            for index in 0..count {
                let pair = cells.get(index);
                if let [b'(', .., b')'] = bytes[pair.clone()] {
                    cells.set(index, pair.start + 1..pair.end - 1);
                }
            }
        } else if task.takes_prefixes || task.takes_ranges {
            let batch = records.get(0).start..records.get(count - 1).end;
            if memchr::memchr2(b'!', b':', &bytes[batch]).is_some() {
                cpu.run(
                    #[inline(always)]
                    || self.split(cpu, task, bytes, count),
                );
            }
        }
        if self.has_prefixes {
            cpu.run(
                #[inline(always)]
                || self.check_prefixes(bytes, count),
            );
        }
    }

    #[inline(always)]
    fn split(&mut self, cpu: impl Cpu, task: &Task, bytes: &[u8], count: usize) {
        let [first, last] = &mut self.corners;
        let count = count.min(BATCH);
        // How many bytes follow the last `!` and the last `:`, or a whole window if there is none.
        let (mut after_bang, mut after_colon) = ([0; BATCH], [0; BATCH]);
        for index in 0..count {
            let Range { start, end } = first.get(index);
            // No range that a kernel takes is as long as a window, so the last window has the `!`.
            let from = start.max(end.saturating_sub(WINDOW));
            let Some(window) =
                bytes.get(from..from + WINDOW).and_then(<[u8]>::first_chunk::<WINDOW>)
            else {
                continue;
            };
            let after_last = |byte| {
                ((cpu.byte_mask(window, byte) << (from + WINDOW - end)) as u32).leading_zeros()
            };
            (after_bang[index], after_colon[index]) = (after_last(b'!'), after_last(b':'));
        }

        // This loop is apart so that the compiler turns it into vector code.
        let unless = |is_wanted: bool| if is_wanted { 0 } else { u32::MAX };
        let (no_prefixes, no_ranges) = (unless(task.takes_prefixes), unless(task.takes_ranges));
        let (mut prefix_bytes, mut first_corner_bytes) = (0, 0);
        (self.starts, last.ends) = (first.starts, first.ends);
        for index in 0..count {
            let (start, end) = (self.starts[index], last.ends[index]);
            let body = (after_bang[index] | no_prefixes).min(end - start);
            let last_corner = (after_colon[index] | no_ranges).min(body);
            (first.starts[index], last.starts[index]) = (end - body, end - last_corner);
            first.ends[index] = if last_corner < body { end - last_corner - 1 } else { end };
            prefix_bytes |= end - start - body;
            first_corner_bytes |= body - last_corner;
        }
        (self.has_prefixes, self.has_ranges) = (prefix_bytes != 0, first_corner_bytes != 0);
    }

    #[inline(always)]
    fn check_prefixes(&mut self, bytes: &[u8], count: usize) {
        for index in 0..count.min(BATCH) {
            if !self.prefixes.is_valid(bytes, self.prefix(index)) {
                self.corners[0].ends[index] = self.corners[0].starts[index];
            }
        }
    }
}
