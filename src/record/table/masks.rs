//! The fast twin of [`Dialect::split`], which works on bit masks instead of bytes.

use std::ops::Range;

use super::dialect::{Dialect, QUOTE, Row};
use crate::bytes::mask::{BLOCK, byte_mask};

impl Dialect {
    /// Splits the first row of `bytes` if it is tidy: it has one line, and no quote that is plain
    /// text or follows a space. Also returns where field `wanted` is, with any quotes; that is
    /// empty if the row lacks it. A row that ends in a last, partial block is declined, and so is
    /// every row among lone CRs.
    #[inline(always)]
    pub fn split_tidy(&self, bytes: &[u8], wanted: usize) -> Option<(Row, Range<usize>)> {
        if self.line_end != b'\n' {
            return None;
        }
        let (mut fields, mut start, mut stop) = (0, 0, usize::MAX);
        let mut quoting = Quoting { is_inside: false, may_open: true };
        for (block, offset) in bytes.as_chunks().0.iter().zip((0..).step_by(BLOCK)) {
            let line_ends = byte_mask(block, b'\n');
            let in_row = line_ends ^ line_ends.wrapping_sub(1);
            let quotes = if self.quotes { byte_mask(block, QUOTE) & in_row } else { 0 };
            let candidates = (byte_mask(block, self.delimiter) | line_ends) & in_row;
            let stops = quoting.outside(candidates, quotes)?;

            let count = stops.count_ones() as usize;
            let stop_of = |field: usize| {
                let skipped = field.checked_sub(fields).filter(|&skipped| skipped < count)?;
                let rest = (0..skipped).fold(stops, |rest, _| rest & (rest - 1));
                Some(offset + rest.trailing_zeros() as usize)
            };
            start = wanted.checked_sub(1).and_then(stop_of).map_or(start, |before| before + 1);
            stop = stop_of(wanted).unwrap_or(stop);
            fields += count;

            if line_ends != 0 {
                let length = offset + line_ends.trailing_zeros() as usize + 1;
                let end = length - 1 - usize::from(bytes[..length - 1].ends_with(b"\r"));
                let row =
                    Row { end, length, is_whole: true, fields, lines: 1, has_stray_quote: false };
                let field = if wanted < fields { start..stop.min(end) } else { 0..0 };
                return (stops & line_ends != 0).then_some((row, field));
            }
        }
        None
    }
}

/// What the end of one block means for the quotes of the next.
struct Quoting {
    is_inside: bool,
    may_open: bool,
}

impl Quoting {
    /// Those of `stops` that are not between `quotes`. `None` if a quote is out of place.
    #[inline(always)]
    fn outside(&mut self, stops: u64, quotes: u64) -> Option<u64> {
        // Each quote flips all the bits from its own on. A doubled one closes, and opens again.
        let flips = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |flips, by| flips ^ flips << by);
        let inside = if self.is_inside { !flips } else { flips };
        let ends = (stops | quotes) & !inside;
        let strays = quotes & inside & !(ends << 1 | u64::from(self.may_open));
        *self = Self { is_inside: inside >> 63 == 1, may_open: ends >> 63 == 1 };
        (strays == 0).then_some(stops & !inside)
    }
}
