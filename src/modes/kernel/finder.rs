//! Finds the sheet prefix and the corners of each value. It checks the prefix, and leaves every
//! other byte to the kernel: a second colon, for one, stays in a corner that is then declined.

use super::prefixes;
use super::task::{Task, WINDOW};
use crate::record::{BATCH, Offsets};
use crate::simd::Cpu;

#[derive(Default)]
pub struct Finder {
    /// A value's prefix runs from its start to its first corner.
    pub first_corners: Offsets,
    /// For one cell these are the same as the first.
    pub last_corners: Offsets,
    pub has_ranges: bool,
    pub has_prefixes: bool,
}

impl Finder {
    /// Returns whether any value has a prefix or is a range. If not, the values are the cells.
    #[inline(always)]
    pub fn find(&mut self, cpu: impl Cpu, task: &Task, bytes: &[u8], values: &Offsets) -> bool {
        if !(task.takes_prefixes || task.takes_ranges)
            || memchr::memchr2(b'!', b':', &bytes[values.spans().extent()]).is_none()
        {
            return false;
        }
        cpu.run(
            #[inline(always)]
            || self.split(cpu, task, bytes, values),
        );
        if self.has_prefixes {
            let prefixes = values.up_to(&self.first_corners.starts);
            for index in cpu.run(
                #[inline(always)]
                || prefixes::invalid(cpu, bytes, prefixes),
            ) {
                // No kernel takes a cell that has a `!` in it.
                self.last_corners.set(index, values.get(index));
            }
        }
        self.has_prefixes || self.has_ranges
    }

    #[inline(always)]
    fn split(&mut self, cpu: impl Cpu, task: &Task, bytes: &[u8], values: &Offsets) {
        let count = values.count.min(BATCH);
        // How many bytes follow the last `!` and the last `:`, or a whole window if there is none.
        // No range that a kernel takes is as long as a window, so the last window has the `!`.
        let (mut after_bang, mut after_colon) = ([0; BATCH], [0; BATCH]);
        for index in 0..count {
            let window = window_before(bytes, values.ends[index]);
            let after_last = |byte| (cpu.byte_mask(&window, byte) as u32).leading_zeros();
            (after_bang[index], after_colon[index]) = (after_last(b'!'), after_last(b':'));
        }

        // This loop is apart so that the compiler turns it into vector code.
        let (first, last) = (&mut self.first_corners, &mut self.last_corners);
        let (mut prefix_bytes, mut first_corner_bytes) = (0, 0);
        for index in 0..count {
            let (start, end) = (values.starts[index], values.ends[index]);
            // A sign at either end splits nothing off, as an empty cell would pass for a blank.
            let after = |sign: u32, is_wanted: bool, length: u32| {
                if is_wanted & (sign > 0) & (sign < WINDOW as u32) & (sign + 1 < length) {
                    sign
                } else {
                    length
                }
            };
            let body = after(after_bang[index], task.takes_prefixes, end - start);
            let last_corner = after(after_colon[index], task.takes_ranges, body);
            (first.starts[index], last.starts[index]) = (end - body, end - last_corner);
            first.ends[index] = if last_corner < body { end - last_corner - 1 } else { end };
            last.ends[index] = end;
            prefix_bytes |= end - start - body;
            first_corner_bytes |= body - last_corner;
        }
        first.set_count(count);
        last.set_count(count);
        (self.has_prefixes, self.has_ranges) = (prefix_bytes != 0, first_corner_bytes != 0);
    }
}

/// The bytes before `end`, with zeros for any that would be before the start.
#[inline(always)]
fn window_before(bytes: &[u8], end: u32) -> [u8; WINDOW] {
    #[cold]
    fn padded(bytes: &[u8]) -> [u8; WINDOW] {
        let mut window = [0; WINDOW];
        window[WINDOW - bytes.len()..].copy_from_slice(bytes);
        window
    }
    let start = end.wrapping_sub(WINDOW as u32) as usize;
    match bytes.get(start..start.wrapping_add(WINDOW)).and_then(<[u8]>::first_chunk) {
        Some(&window) => window,
        None => padded(&bytes[..end as usize]),
    }
}
