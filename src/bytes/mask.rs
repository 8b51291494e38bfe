//! Searching up to 64 bytes at once, with the vectors that every CPU of a family has.

use wide::u8x16;

pub const BLOCK: usize = 64;

/// A bit for each `byte` in `block`. The first byte has the lowest bit.
#[inline(always)]
pub fn byte_mask<const N: usize>(block: &[u8; N], byte: u8) -> u64 {
    const { assert!(N == 32 || N == 64) };
    let found = |&part| u8x16::from(part).simd_eq(u8x16::splat(byte)).to_bitmask();
    block.as_chunks().0.iter().rev().fold(0, |mask, part| mask << 16 | u64::from(found(part)))
}

/// How many bytes at the start of two blocks are equal.
#[inline(always)]
pub fn equal_start(one: [u8; 16], other: [u8; 16]) -> usize {
    u8x16::from(one).simd_eq(u8x16::from(other)).to_bitmask().trailing_ones() as usize
}

/// Fills the start of `slots` with `describe` of `mask`, of `mask` without its lowest bit, and so
/// on for each bit. Returns how many bits it has.
///
/// Writing `USUAL` slots whatever the count costs less than a mispredicted end of loop, so those
/// past the count get junk.
#[inline(always)]
pub fn for_each_bit<const USUAL: usize>(
    mut mask: u64,
    slots: &mut [u32],
    describe: impl Fn(u64) -> u32,
) -> usize {
    let count = mask.count_ones() as usize;
    let slots = &mut slots[..BLOCK];
    let mut fill = |slots: &mut [u32]| {
        for slot in slots {
            *slot = describe(mask);
            mask &= mask.wrapping_sub(1);
        }
    };
    fill(&mut slots[..USUAL]);
    if count > USUAL {
        fill(&mut slots[USUAL..USUAL + 4]);
        if count > USUAL + 4 {
            fill(&mut slots[USUAL + 4..count]);
        }
    }
    count
}
