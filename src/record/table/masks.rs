//! The fast twin of the scanner in `dialect.rs`. It finds where fields end, 64 bytes at a time.
//!
//! If every quote opened or closed a field, a byte would be inside quotes just when an odd number
//! of them came before it. That is found for a whole block at once, and is then checked: the masks
//! end at the first quote that turns out to be something else, and leave its row to the scanner.

use std::ops::ControlFlow::{self, Continue};

use super::dialect::{CsvDialect, QUOTE};
use crate::bytes::BLOCK;
use crate::simd::{Cpu, run_on};

/// A bit for each byte of a block that is of each kind.
#[derive(Clone, Copy)]
pub struct Stops {
    /// Delimiters and LFs.
    pub stops: u64,
    pub row_ends: u64,
}

impl Stops {
    #[inline(always)]
    fn of(cpu: impl Cpu, block: &[u8; BLOCK], delimiter: u8) -> Self {
        cpu.prefetch(block, 4096);
        let row_ends = cpu.byte_mask(block, b'\n');
        Self { stops: cpu.byte_mask(block, delimiter) | row_ends, row_ends }
    }

    #[inline(always)]
    fn among(self, bytes: u64) -> Self {
        Self { stops: self.stops & bytes, row_ends: self.row_ends & bytes }
    }
}

/// Shows `visit` the stops outside quotes in each whole block of `bytes`, which start at a row. The
/// last may be cut off before a quote that is in doubt. Returns whether an LF was inside quotes.
#[inline(always)]
pub fn for_each_block(
    cpu: impl Cpu,
    CsvDialect { delimiter, line_end, quotes: has_quotes }: CsvDialect,
    bytes: &[u8],
    mut visit: impl FnMut(Stops) -> ControlFlow<()>,
) -> bool {
    let blocks = if line_end == b'\n' { bytes.as_chunks::<BLOCK>().0 } else { &[] };
    for (index, block) in blocks.iter().enumerate() {
        let found = Stops::of(cpu, block, delimiter);
        let quotes = cpu.byte_mask(block, QUOTE);
        if quotes != 0 && has_quotes {
            let carries = Carries::after_plain(&bytes[..index * BLOCK], delimiter);
            if quotes & carries.field_starts(cpu, block, found).0 != 0 {
                return from_first_quoted_field(cpu, &blocks[index..], delimiter, carries, visit);
            }
        }
        if visit(found).is_break() {
            break;
        }
    }
    false
}

/// Every block takes the same steps here, as a branch on whether it has quotes would be
/// mispredicted.
#[inline(always)]
fn from_first_quoted_field(
    cpu: impl Cpu,
    blocks: &[[u8; BLOCK]],
    delimiter: u8,
    mut before: Carries,
    mut visit: impl FnMut(Stops) -> ControlFlow<()>,
) -> bool {
    let mut breaks = 0;
    for block in blocks {
        let found = Stops::of(cpu, block, delimiter);
        let quotes = cpu.byte_mask(block, QUOTE);
        let (field_starts, starts_field) = before.field_starts(cpu, block, found);
        // Where no quote can open a field, as in `5" pipe` or a formula, all are plain text.
        let openers = quotes & (field_starts | before.follows_closing_quote);
        let counted = std::hint::select_unpredictable(openers | before.is_inside == 0, 0, u64::MAX);

        // A doubled quote closes, and opens again. The multiply need not wait for the block before.
        let inside = cpu.between_pairs(quotes) & counted ^ before.is_inside.wrapping_neg();
        let quotes = quotes & counted;
        let closing = quotes & !inside;
        let after_closing = closing << 1 | before.follows_closing_quote;
        let mut doubts = quotes & inside & !(field_starts | after_closing);

        // A quote that closes on a later line, with text after it, is stray.
        breaks |= found.row_ends & inside;
        if breaks != 0 {
            let crs = after_closing & cpu.byte_mask(block, b'\r');
            doubts |= after_closing & !(found.stops | quotes | crs);
            doubts |= (crs << 1 | before.follows_cr) & !found.row_ends;
            before.follows_cr = crs >> 63;
        }
        let before_doubts = doubts.wrapping_sub(1) & !doubts;
        if visit(found.among(before_doubts & !inside)).is_break() || doubts != 0 {
            break;
        }
        before = Carries {
            starts_field,
            is_inside: inside >> 63,
            follows_closing_quote: closing >> 63,
            ..before
        };
    }
    breaks != 0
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

impl Carries {
    /// No quote in `text` opens a field. This looks back no further than the last of them.
    #[inline(always)]
    fn after_plain(text: &[u8], delimiter: u8) -> Self {
        let last = text.iter().rfind(|&&byte| byte != b' ' || byte == delimiter);
        let starts_field = last.is_none_or(|&byte| byte == delimiter || byte == b'\n');
        Self { starts_field: starts_field.into(), ..Self::default() }
    }

    /// The first byte after each stop that is no space, and the carry of that. Stops inside quotes
    /// count too, and do no harm: a quote that follows one closes its field.
    #[inline(always)]
    fn field_starts(self, cpu: impl Cpu, block: &[u8; BLOCK], found: Stops) -> (u64, u64) {
        let spaces = cpu.byte_mask(block, b' ') & !found.stops;
        // Adding a bit to a run of spaces carries it to the byte after the run.
        let (sum, overflows) = spaces.overflowing_add(found.stops << 1 | self.starts_field);
        (sum & !spaces, u64::from(overflows) | found.stops >> 63)
    }
}

/// This is the first look at a chunk of a mapped file, so unlike `memchr` it asks for memory ahead.
#[inline(always)]
pub fn first_quote(cpu: impl Cpu, dialect: CsvDialect, bytes: &[u8]) -> Option<usize> {
    let blocks = dialect.quotes.then_some(bytes.as_chunks::<BLOCK>().0)?;
    let is_plain = |block: &&[u8; BLOCK]| {
        cpu.prefetch(*block, 4096);
        cpu.byte_mask(block, QUOTE) == 0
    };
    let plain = BLOCK * run_on!(cpu, blocks.iter().take_while(is_plain).count());
    Some(plain + memchr::memchr(QUOTE, &bytes[plain..])?)
}

/// Where the last row that the masks can find in `bytes` ends.
#[inline(always)]
pub fn whole_rows(cpu: impl Cpu, dialect: CsvDialect, bytes: &[u8]) -> usize {
    run_on!(cpu, {
        let mut block_end = 0;
        let mut end = 0;
        for_each_block(
            cpu,
            dialect,
            bytes,
            #[inline(always)]
            |Stops { row_ends, .. }| {
                block_end += BLOCK;
                if row_ends != 0 {
                    end = block_end - row_ends.leading_zeros() as usize;
                }
                Continue(())
            },
        );
        end
    })
}
