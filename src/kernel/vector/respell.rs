//! Rewrites other spellings as plain cells, so that the later stages know only those.
//!
//! These steps check nothing. Where one would turn something invalid into a cell, it spoils the
//! mark or the tail, and the rules find that.

use super::group::{Group, SplitCell};
use crate::bytes::splat;
use crate::simd::Vector;
use crate::simd::lanes::lanes;

/// One byte, as sizes count it.
const BYTE: u64 = 8;
const FIRST_BYTE: u64 = 0xff;

#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn each(groups: &mut [Group], step: impl Fn(SplitCell) -> SplitCell) {
    for group in groups {
        group.splits = [step(group.splits[0]), step(group.splits[1])];
    }
}

/// `$BC$23` becomes `BC23`.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn drop_dollars(SplitCell { front, after_head, back, after_tail }: SplitCell) -> SplitCell {
    let is_dollar = |bytes: Vector| bytes.eq8(Vector::splat8(b'$'));
    let at_start = is_dollar(front).and(lanes(FIRST_BYTE));
    let skipped = at_start.and(lanes(BYTE));
    SplitCell {
        front: front.shr64_by(skipped),
        // If the mark is a `$`, the last byte of the head is the true one.
        after_head: after_head.add32(skipped).add32(is_dollar(back).and(lanes(BYTE))),
        // A1 has its mark checked at the front. R1C1 needs a C here, so `$R1C1` fails.
        back: back.and_not(at_start),
        after_tail,
    }
}

/// `bc23` becomes `BC23`, but a word such as `Sheet1` keeps its small letters.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn capitalize(split: SplitCell) -> SplitCell {
    // Letters have bit 6, and small ones bit 5 too. Digits and `$` lack bit 6.
    let small_bits = |bytes: Vector| bytes.shr16::<1>().and(lanes(splat(0x20)));
    let four_letters = lanes(splat(0x40) >> 32);
    let is_long = split.front.and(four_letters).eq64(four_letters);
    SplitCell {
        front: split.front.and_not(small_bits(split.front).and_not(is_long)),
        back: split.back.and_not(small_bits(split.back)),
        ..split
    }
}

/// `23,55`, `23, 55` and `23 55` become `R23C55`.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn pair_as_cell(SplitCell { front, after_head, back, after_tail }: SplitCell) -> SplitCell {
    let mark_is = |byte: u8| back.and(lanes(FIRST_BYTE)).eq64(lanes(byte.into()));
    let end_of_head = front.shl64_by(after_head).and(lanes(FIRST_BYTE << 56));
    let has_both = end_of_head.eq64(lanes(u64::from(b',') << 56)).and(mark_is(b' '));
    let after_row = after_head.add32(has_both.and(lanes(BYTE)));
    let has_row = lanes(64).gt64(after_row);
    let is_pair = mark_is(b',').or(mark_is(b' ')).or(mark_is(b'\t')).and(has_row);
    SplitCell {
        front: front.shl64::<8>().or(lanes(b'R'.into())),
        after_head: after_row.sub32(lanes(BYTE)),
        back: back.and_not(lanes(FIRST_BYTE)).or(lanes(b'C'.into())).and(is_pair),
        after_tail,
    }
}

/// `BC` becomes `BC1`, and `55` becomes `R1C55`.
#[inline]
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub fn column_as_cell(SplitCell { front, after_head, back, after_tail }: SplitCell) -> SplitCell {
    let word = |text: &[u8; 2]| lanes(u16::from_le_bytes(*text).into());
    let has_no_tail = after_tail.eq64(lanes(7 * BYTE));
    // With no mark, the head is a byte shorter than nothing.
    let is_all_tail = after_head.eq64(lanes(9 * BYTE)).and_not(has_no_tail);
    // `R1C` would pass for R1C1, if the mark were kept.
    let letters_back = word(b"\x001").and(has_no_tail);
    // The readable code judges `nan`, `NaN` and `NULL`, which may stand for a gap.
    let starts_with = |text: &[u8; 4], bits: u64| {
        front.and(lanes(bits)).eq64(lanes(u32::from_le_bytes(*text).into()))
    };
    let is_gap = starts_with(b"NaN\0", 0xdf_ffdf).or(starts_with(b"NULL", 0xffff_ffff));
    let letters_back = letters_back.and_not(is_gap);
    SplitCell {
        front: is_all_tail.select(word(b"R1"), front),
        after_head: is_all_tail.select(lanes(6 * BYTE), after_head),
        back: is_all_tail.select(back.or(lanes(b'C'.into())), letters_back),
        after_tail: has_no_tail.select(lanes(6 * BYTE), after_tail),
    }
}
