//! The fast twin of the scanner in `dialect.rs`. It finds where fields end, 64 bytes at a time.

use super::dialect::{CsvDialect, QUOTE};
use crate::bytes::mask::BLOCK;
use crate::simd::Cpu;

/// A bit for each byte of a block that is of each kind.
pub struct Stops {
    /// Delimiters and LFs outside quotes.
    pub stops: u64,
    pub row_ends: u64,
    /// LFs inside quotes.
    pub quoted_breaks: u64,
}

/// The blocks of rows that end in LF. They end early where a quote that is plain text shares a
/// block with quotes that are not; the last block is then cut off before that quote.
pub struct Blocks<'a, C> {
    cpu: C,
    dialect: CsvDialect,
    bytes: &'a [u8],
    at: usize,
    is_inside: bool,
    follows_closing_quote: bool,
}

impl<'a, C: Cpu> Blocks<'a, C> {
    /// `bytes` starts at a row. A last, partial block is left out.
    #[inline(always)]
    pub fn new(cpu: C, dialect: CsvDialect, bytes: &'a [u8]) -> Self {
        let bytes = if dialect.line_end == b'\n' { bytes } else { b"" };
        Self { cpu, dialect, bytes, at: 0, is_inside: false, follows_closing_quote: false }
    }

    /// The bytes that count: those that are outside quotes, and before any quote that is in doubt.
    /// Also returns those that are inside quotes.
    #[inline(always)]
    fn apply_quotes(&mut self, block: &[u8; BLOCK], stops: u64, quotes: u64) -> (u64, u64) {
        let CsvDialect { delimiter, .. } = self.dialect;
        let spaces = if delimiter == b' ' { 0 } else { self.cpu.byte_mask(block, b' ') };
        let before = self.bytes[..self.at].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        let starts_field = before.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        // Adding a bit to a run of spaces carries it to the byte after the run.
        let may_open =
            |stops: u64| spaces.wrapping_add(stops << 1 | u64::from(starts_field)) & !spaces;
        let reopens = u64::from(self.follows_closing_quote);
        if !self.is_inside && quotes & (may_open(stops) | reopens) == 0 {
            self.follows_closing_quote = false;
            return (u64::MAX, 0);
        }

        // Each quote flips all the bits from its own on. A doubled one closes, and opens again.
        let flips = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |flips, by| flips ^ flips << by);
        let inside = if self.is_inside { !flips } else { flips };
        let closing = quotes & !inside;
        let doubts = quotes & inside & !(may_open(stops & !inside) | closing << 1 | reopens);
        (self.is_inside, self.follows_closing_quote) = (inside >> 63 == 1, closing >> 63 == 1);
        if doubts != 0 {
            self.bytes = b"";
        }
        let certain = doubts.wrapping_sub(1) & !doubts;
        (certain & !inside, certain & inside)
    }
}

impl<C: Cpu> Iterator for Blocks<'_, C> {
    type Item = Stops;

    #[inline(always)]
    fn next(&mut self) -> Option<Stops> {
        let block = self.bytes.get(self.at..)?.first_chunk::<BLOCK>()?;
        let line_feeds = self.cpu.byte_mask(block, b'\n');
        let stops = self.cpu.byte_mask(block, self.dialect.delimiter) | line_feeds;
        let quotes = if self.dialect.quotes { self.cpu.byte_mask(block, QUOTE) } else { 0 };
        let (outside, inside) = if quotes != 0 || self.is_inside {
            self.apply_quotes(block, stops, quotes)
        } else {
            self.follows_closing_quote = false;
            (u64::MAX, 0)
        };
        self.cpu.prefetch(self.bytes, self.at + 4096);
        self.at += BLOCK;
        Some(Stops {
            stops: stops & outside,
            row_ends: line_feeds & outside,
            quoted_breaks: line_feeds & inside,
        })
    }
}

/// Where the last row that the masks can find in `bytes` ends.
#[inline(always)]
pub fn whole_rows(cpu: impl Cpu, dialect: CsvDialect, bytes: &[u8]) -> usize {
    cpu.run(
        #[inline(always)]
        || {
            let mut end = 0;
            for (index, Stops { row_ends, .. }) in Blocks::new(cpu, dialect, bytes).enumerate() {
                if row_ends != 0 {
                    end = (index + 1) * BLOCK - row_ends.leading_zeros() as usize;
                }
            }
            end
        },
    )
}
