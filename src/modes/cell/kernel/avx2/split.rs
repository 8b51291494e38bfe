//! Splits each line into its head, its mark and its tail.

use std::arch::x86_64::*;

use super::batch::Text;
use super::group::{Group, Parts, lanes, reverse};
use crate::modes::cell::kernel::swar::splat;

/// A line that overflows its window gets a wrong tail, but also a head too long to be accepted.
#[inline]
#[target_feature(enable = "avx2")]
pub fn split(Text { windows: [a, b, c, d], lengths }: Text, group: &mut Group) {
    // If the tail filled its lane with the mark, and there were no CR, this much would follow the head.
    let room = _mm256_sub_epi32(_mm256_set1_epi32(64 + 64 + 8), _mm256_slli_epi32::<3>(lengths));
    // Every byte of a lane gets the low byte of its line's length.
    let spread = |lane: u8| {
        let (even, odd) = (splat(4 * lane) as i64, splat(4 * lane + 4) as i64);
        _mm256_shuffle_epi8(lengths, _mm256_setr_epi64x(even, odd, even, odd))
    };
    group.parts = [
        split_four([a, b], spread(0), _mm256_unpacklo_epi32(room, lanes(0))),
        split_four([c, d], spread(2), _mm256_unpackhi_epi32(room, lanes(0))),
    ];
}

#[inline]
#[target_feature(enable = "avx2")]
fn split_four([even, odd]: [__m256i; 2], lengths: __m256i, room: __m256i) -> Parts {
    // The bytes before the LF, backwards. Before the line's start the indexes give zeros.
    let indexes = _mm256_sub_epi8(lengths, lanes(u64::from_le_bytes([2, 3, 4, 5, 6, 7, 8, 9])));
    let (of_even, of_odd) = (_mm256_shuffle_epi8(even, indexes), _mm256_shuffle_epi8(odd, indexes));
    let last = _mm256_blend_epi32::<0b1100_1100>(of_even, of_odd);
    let cr = _mm256_and_si256(_mm256_cmpeq_epi8(last, lanes(splat(b'\r'))), lanes(8));
    let last = _mm256_srlv_epi64(last, cr);

    // Comparisons are signed, so the digits are first moved to the ten least values.
    let moved = _mm256_add_epi8(last, lanes(splat(0x80 - b'0')));
    let is_no_digit = _mm256_cmpgt_epi8(moved, lanes(splat(0x80 + 9)));
    let from_mark_on = _mm256_or_si256(is_no_digit, _mm256_sub_epi64(lanes(0), is_no_digit));
    // The lane's last byte is not counted, so an eighth digit is taken as the mark.
    let after_tail =
        _mm256_sad_epu8(_mm256_and_si256(from_mark_on, lanes(splat(8) >> 8)), lanes(0));
    Parts {
        front: _mm256_unpacklo_epi64(even, odd),
        after_head: _mm256_sub_epi32(_mm256_add_epi32(room, cr), after_tail),
        back: _mm256_srlv_epi64(reverse(last), after_tail),
        after_tail,
    }
}
