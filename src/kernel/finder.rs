//! Finds the sheet prefix and the corners of each value. It checks the prefix, and leaves every
//! other byte to the kernel: a second colon, for one, stays in a corner that is then declined.

use super::task::{Task, WINDOW};
use crate::address::parse::prefix_length;
use crate::bytes::windows::for_each_window;
use crate::record::{BATCH, Offsets, RowMask, Spans};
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
                || invalid_prefixes(cpu, bytes, prefixes),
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
        let (mut after_bang, mut after_colon, mut windows) = ([0; BATCH], [0; BATCH], values.ends);
        let after_last = |window: &[u8; WINDOW], sign: u8, past_end: u32| {
            (cpu.byte_mask(window, sign) as u32).unbounded_shl(past_end).leading_zeros()
        };
        windows.iter_mut().for_each(|end| *end = end.saturating_sub(WINDOW as u32));
        for_each_window(
            bytes,
            &windows,
            count,
            #[inline(always)]
            |index, window| {
                after_bang[index] = after_last(window, b'!', 0);
                after_colon[index] = after_last(window, b':', 0);
            },
        );
        // The window of a value at the very start reaches past its end.
        for index in 0..count {
            let (Some(window), Some(past_end)) =
                (bytes.first_chunk(), (WINDOW as u32).checked_sub(values.ends[index]))
            else {
                break;
            };
            after_bang[index] = after_last(window, b'!', past_end);
            after_colon[index] = after_last(window, b':', past_end);
        }

        // This loop is apart so that the compiler turns it into vector code.
        let (first, last) = (&mut self.first_corners, &mut self.last_corners);
        let (mut prefix_bytes, mut first_corner_bytes) = (0, 0);
        for index in 0..count {
            let (start, end) = (values.starts[index], values.ends[index]);
            // A sign at either end splits nothing off, as an empty cell would pass for a blank.
            let after = |sign: u32, is_wanted: bool, length: u32| {
                let splits = is_wanted & (sign > 0) & (sign < WINDOW as u32) & (sign + 1 < length);
                if splits { sign } else { length }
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

/// Each of `prefixes` is empty, or ends in `!`. Masks vouch for the three usual kinds, `Data!`,
/// `'Q1 Data'!` and `[b.xlsx]Data!`, with no branch on the kind. The readable parser judges the rest.
#[inline(always)]
fn invalid_prefixes(cpu: impl Cpu, bytes: &[u8], prefixes: Spans<'_>) -> RowMask {
    let (mut invalid, mut last_valid) = (RowMask::default(), &b""[..]);
    for index in unusual(cpu, bytes, prefixes) {
        let prefix = &bytes[prefixes.get(index)];
        // Most lines name the sheet of the line before.
        if prefix == last_valid || prefix_length(prefix) == Ok(prefix.len()) {
            last_valid = prefix;
        } else {
            invalid.set(index, true);
        }
    }
    invalid
}

#[inline(always)]
fn unusual(cpu: impl Cpu, bytes: &[u8], prefixes: Spans<'_>) -> RowMask {
    let is_in_name = |byte: u8| {
        (byte | 0x20).is_ascii_lowercase()
            | byte.is_ascii_digit()
            | (byte == b'_')
            | !byte.is_ascii()
    };
    let count = prefixes.count.min(BATCH);
    let [mut names, mut quotes, mut closers, mut firsts] = [[0; BATCH]; 4];
    for_each_window(
        bytes,
        prefixes.starts,
        count,
        #[inline(always)]
        |index, window: &[u8; WINDOW]| {
            names[index] = cpu.mask(window, is_in_name) as u32;
            quotes[index] = cpu.byte_mask(window, b'\'') as u32;
            closers[index] = cpu.byte_mask(window, b']') as u32;
            firsts[index] = window[0].into();
        },
    );
    RowMask::those(
        cpu,
        count,
        #[inline(always)]
        |index| {
            let length = prefixes.ends[index] - prefixes.starts[index];
            let bang = 1u32.wrapping_shl(length.wrapping_sub(1));
            let before_bang = bang - 1;
            let is_quoted = (quotes[index] & before_bang == 1 | bang >> 1) & (length > 3);
            // The sheet's name follows the first `]`, if a `[` comes first.
            let closers = closers[index];
            let workbook =
                if firsts[index] == b'['.into() { closers ^ closers.wrapping_sub(1) } else { 0 };
            let name = before_bang & !workbook;
            let is_unquoted = (name != 0) & (names[index] & name == name);
            (length > 0) & ((length > WINDOW as u32) | !(is_quoted | is_unquoted))
        },
    )
}
