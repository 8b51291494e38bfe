//! Checks the sheet prefixes of a batch. Masks vouch for the three usual kinds, `Data!`, `'Q1 Data'!`
//! and `[b.xlsx]Data!`, with no branch on the kind. The readable parser judges the rest.

use super::task::WINDOW;
use crate::address::parse::prefix_length;
use crate::bytes::windows::for_each_window;
use crate::record::{BATCH, RowMask, Spans};
use crate::simd::Cpu;

/// Each of `prefixes` is empty, or ends in `!`.
#[inline(always)]
pub fn invalid(cpu: impl Cpu, bytes: &[u8], prefixes: Spans<'_>) -> RowMask {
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
