//! Reads `Data!`, `'Q1 Data'!` and `[b.xlsx]Data!` with masks, a block at a time. Its readable twin
//! is [`prefix_length`](crate::address::parse::prefix_length), which also takes some rarer forms.

use crate::bytes::BLOCK;
use crate::simd::Cpu;

#[derive(Default)]
pub struct Prefixes {
    is_trimmed: bool,
    /// Each of the rest is what one block says of the first byte of the next, as that byte's bit.
    starts_item: u64,
    is_second: u64,
    follows_opening_quote: u64,
    follows_workbook: u64,
    is_quoted: u64,
    in_quotes: u64,
    in_workbook: u64,
    in_name: u64,
    in_item: u64,
}

impl Prefixes {
    /// Unless the text `is_trimmed`, a name that may start with a space is not taken.
    pub fn new(is_trimmed: bool) -> Self {
        Self { is_trimmed, starts_item: 1, ..Self::default() }
    }

    /// Returns the `signs` outside quotes, and one bit for each item: the `!` of its prefix, or
    /// else its end.
    #[inline(always)]
    pub fn read(
        &mut self,
        cpu: impl Cpu,
        block: &[u8; BLOCK],
        line_ends: u64,
        signs: u64,
    ) -> (u64, u64) {
        let quotes = cpu.byte_mask(block, b'\'');
        let mut quoted = cpu.between_pairs(quotes) ^ self.is_quoted.wrapping_neg();
        // A quote that is left open spoils only its own line.
        while quoted & line_ends != 0 {
            quoted ^= u64::MAX << (quoted & line_ends).trailing_zeros();
        }
        self.is_quoted = quoted >> 63;
        let ends = line_ends | signs & !quoted;
        let starts = next(ends, &mut self.starts_item);

        // A doubled quote closes and opens again, so it does not end the run. No name is empty.
        let opened = next(starts & quotes, &mut self.follows_opening_quote) & !quotes;
        let after_quotes = past(opened, quoted | quotes, &mut self.in_quotes);

        let unquoted = starts & !quotes | self.in_workbook | self.follows_workbook | self.in_name;
        let after_names = match unquoted {
            0 => 0,
            _ => self.read_unquoted(cpu, block, starts & !quotes, quotes | ends),
        };

        let prefix_ends = (after_quotes | after_names) & cpu.byte_mask(block, b'!');
        (signs & !quoted, past(starts, !(prefix_ends | ends), &mut self.in_item))
    }

    /// The byte after the name that follows each of `starts`, or follows a `[workbook]` there.
    #[inline(always)]
    fn read_unquoted(
        &mut self,
        cpu: impl Cpu,
        block: &[u8; BLOCK],
        starts: u64,
        stops: u64,
    ) -> u64 {
        let openers = cpu.byte_mask(block, b'[');
        let closers = cpu.byte_mask(block, b']');
        let workbooks = past(starts & openers, !(closers | stops), &mut self.in_workbook);
        let name_starts = starts | next(workbooks & closers, &mut self.follows_workbook);
        let mut names = cpu.mask(block, |byte| {
            ((byte | 0x20).wrapping_sub(b'a') < 26)
                | (byte.wrapping_sub(b'0') < 10)
                | (byte == b'_')
                | (byte == b'.')
                | !byte.is_ascii()
        });
        if !self.is_trimmed {
            // A no-break space has 0xa0 for its second byte, and an ideographic one has 0x80.
            names &=
                !(next(starts, &mut self.is_second) & cpu.mask(block, |byte| byte | 0x20 == 0xa0));
        }
        past(name_starts & names, names, &mut self.in_name)
    }
}

/// The byte after each of `bytes`.
#[inline(always)]
fn next(bytes: u64, carry: &mut u64) -> u64 {
    bytes << 1 | std::mem::replace(carry, bytes >> 63)
}

/// The first byte from each of `starts` on that is not in `run`. Adding a bit to a run of ones
/// carries it to the bit after the run.
#[inline(always)]
fn past(starts: u64, run: u64, carry: &mut u64) -> u64 {
    let (sum, overflows) = run.overflowing_add(starts | *carry);
    *carry = overflows.into();
    sum & !run
}
