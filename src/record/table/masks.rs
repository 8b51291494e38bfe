//! The fast twin of the scanner in `dialect.rs`. It finds where fields end, 64 bytes at a time.
//!
//! If every quote opened or closed a field, a byte would be inside quotes just when an odd number
//! of them came before it. That is found for a whole block at once, and is then checked: the masks
//! end at the first quote that turns out to be something else, and leave its row to the scanner.

use super::dialect::{CsvDialect, QUOTE};
use crate::bytes::mask::BLOCK;
use crate::simd::Cpu;

/// A bit for each byte of a block that is of each kind. Neither kind is inside quotes.
pub struct Stops {
    /// Delimiters and LFs.
    pub stops: u64,
    pub row_ends: u64,
}

/// The blocks of rows that end in LF. The last one may be cut off before a quote that is in doubt.
pub struct Blocks<'a, C> {
    cpu: C,
    dialect: CsvDialect,
    bytes: &'a [u8],
    at: usize,
    /// `None` until a quote opens a field. From there on every block takes the same steps, as a
    /// branch for each block would be mispredicted.
    carries: Option<Carries>,
    /// Whether a line feed was inside quotes.
    pub has_breaks: bool,
}

/// What one block says of the first byte of the next, each as that byte's bit.
#[derive(Clone, Copy, Default)]
struct Carries {
    /// Only spaces have come since a delimiter or a line end.
    starts_field: u64,
    is_inside: u64,
    follows_closing_quote: u64,
    /// It follows a CR that follows a closing quote.
    follows_cr: u64,
}

impl<'a, C: Cpu> Blocks<'a, C> {
    /// `bytes` starts at a row. A last, partial block is left out.
    #[inline(always)]
    pub fn new(cpu: C, dialect: CsvDialect, bytes: &'a [u8]) -> Self {
        let bytes = if dialect.line_end == b'\n' { bytes } else { b"" };
        Self { cpu, dialect, bytes, at: 0, carries: None, has_breaks: false }
    }

    /// The carries into a block that has a quote, if none has opened a field yet.
    fn first_carries(&self) -> Carries {
        let delimiter = self.dialect.delimiter;
        let before = self.bytes[..self.at].iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        let starts_field = before.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        Carries { starts_field: starts_field.into(), ..Carries::default() }
    }

    /// The bytes that count: those that are outside quotes, and before any that is in doubt.
    #[inline(always)]
    fn outside_quotes(
        &mut self,
        block: &[u8; BLOCK],
        Stops { stops, row_ends }: &Stops,
        quotes: u64,
    ) -> u64 {
        let before = self.carries.unwrap_or_else(|| self.first_carries());
        let spaces =
            if self.dialect.delimiter == b' ' { 0 } else { self.cpu.byte_mask(block, b' ') };
        // Adding a bit to a run of spaces carries it to the byte after the run.
        let field_starts = |stops: u64| {
            let (sum, overflows) = spaces.overflowing_add(stops << 1 | before.starts_field);
            (sum & !spaces, u64::from(overflows) | stops >> 63)
        };
        // Where no quote can open a field, as in `5" pipe` or a formula, all are plain text.
        let openers = quotes & (field_starts(*stops).0 | before.follows_closing_quote);
        if self.carries.is_none() && openers == 0 {
            return u64::MAX;
        }
        let quotes = std::hint::select_unpredictable(openers | before.is_inside == 0, 0, quotes);

        // A doubled quote closes, and opens again.
        let inside = self.cpu.between_pairs(quotes) ^ before.is_inside.wrapping_neg();
        let closing = quotes & !inside;
        let after_closing = closing << 1 | before.follows_closing_quote;
        let (may_open, starts_field) = field_starts(stops & !inside);
        let mut doubts = quotes & inside & !(may_open | after_closing);

        // A quote that closes on a later line, with text after it, is stray.
        self.has_breaks |= row_ends & inside != 0;
        let mut crs = 0;
        if self.has_breaks {
            crs = after_closing & self.cpu.byte_mask(block, b'\r');
            doubts |= after_closing & !(stops | quotes | crs);
            doubts |= (crs << 1 | before.follows_cr) & !row_ends;
        }
        self.carries = Some(Carries {
            starts_field,
            is_inside: inside >> 63,
            follows_closing_quote: closing >> 63,
            follows_cr: crs >> 63,
        });
        if doubts != 0 {
            self.bytes = b"";
        }
        doubts.wrapping_sub(1) & !doubts & !inside
    }
}

impl<C: Cpu> Iterator for Blocks<'_, C> {
    type Item = Stops;

    #[inline(always)]
    fn next(&mut self) -> Option<Stops> {
        let block = self.bytes.get(self.at..)?.first_chunk::<BLOCK>()?;
        let row_ends = self.cpu.byte_mask(block, b'\n');
        let mut found =
            Stops { stops: self.cpu.byte_mask(block, self.dialect.delimiter) | row_ends, row_ends };
        let quotes = if self.dialect.quotes { self.cpu.byte_mask(block, QUOTE) } else { 0 };
        if quotes != 0 || self.carries.is_some() {
            let outside = self.outside_quotes(block, &found, quotes);
            found = Stops { stops: found.stops & outside, row_ends: row_ends & outside };
        }
        self.cpu.prefetch(block, 4096);
        self.at += BLOCK;
        Some(found)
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
