//! Searching 64 bytes at once, with the vectors that every CPU of a family has.

use wide::u8x16;

pub const BLOCK: usize = 64;

/// A bit for each place in `block` that holds `byte`. The first place is the lowest bit.
#[inline(always)]
pub fn byte_mask(block: &[u8; BLOCK], byte: u8) -> u64 {
    block.as_chunks().0.iter().rev().fold(0, |mask, &part| {
        mask << 16 | u64::from(u8x16::from(part).simd_eq(u8x16::splat(byte)).to_bitmask())
    })
}
