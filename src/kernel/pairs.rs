//! Brings pairs into the one shape that the kernels read: a row, a separator and a column.

use super::brief::WINDOW;
use crate::record::{BATCH, Offsets, Spans};

/// No kernel takes a number that is longer.
const KEPT_DIGITS: usize = 8;

/// `23.0` becomes `23`.
#[inline(always)]
pub fn drop_point_zeros(bytes: &[u8], numbers: &mut Offsets) {
    for index in 0..numbers.count.min(BATCH) {
        if let Some(&[digit, point, zero]) = bytes[numbers.get(index)].last_chunk() {
            let has_zero = digit.is_ascii_digit() & ([point, zero] == *b".0");
            numbers.ends[index] -= 2 * u32::from(has_zero);
        }
    }
}

/// Pairs whose row and column stood apart, each copied to a window of its own.
pub struct Joined {
    windows: [[u8; WINDOW]; BATCH],
    pairs: Offsets,
}

impl Default for Joined {
    fn default() -> Self {
        let starts = std::array::from_fn(|index| (index * WINDOW) as u32);
        Self { windows: [[0; _]; _], pairs: Offsets { starts, ..Offsets::default() } }
    }
}

impl Joined {
    /// Returns the bytes, and where the pairs are in them.
    #[inline(always)]
    pub fn join(&mut self, bytes: &[u8], [rows, columns]: [&Offsets; 2]) -> (&[u8], Spans<'_>) {
        let count = rows.count.min(BATCH);
        let length = |numbers: &Offsets, index: usize, most: usize| {
            (numbers.ends[index] - numbers.starts[index]).min(most as u32)
        };
        let kept = |numbers: &Offsets, index: usize| length(numbers, index, KEPT_DIGITS) as usize;
        for (index, window) in self.windows.iter_mut().enumerate().take(count) {
            let digits =
                |numbers: &Offsets| &bytes[numbers.starts[index] as usize..][..KEPT_DIGITS];
            let row = digits(rows);
            let column = digits(columns);
            let comma = kept(rows, index);
            window[..KEPT_DIGITS].copy_from_slice(row);
            window[comma] = b',';
            window[comma + 1..][..KEPT_DIGITS].copy_from_slice(column);
            // The portable kernel would read on into digits that an earlier pair left.
            window[comma + 1 + kept(columns, index)] = b'\n';
        }
        for index in 0..count {
            // With a number that was cut short, the pair takes in its LF, and is declined.
            let digits =
                length(rows, index, KEPT_DIGITS + 1) + length(columns, index, KEPT_DIGITS + 1);
            // Two empty fields are a blank.
            self.pairs.ends[index] = self.pairs.starts[index] + digits + u32::from(digits > 0);
        }
        self.pairs.count = count;
        (self.windows.as_flattened(), self.pairs.spans())
    }
}
