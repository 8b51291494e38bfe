//! Reads and writes eight lines, each in a 64-bit lane.
//!
//! Within a lane a field runs backwards, so that its last character is always byte 0.

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::Range;

use super::patterns::{lanes, lines_forwards, low_byte_of_each_word, two_lanes};
use crate::modes::swar::splat;

pub const LINES: usize = 8;
/// A group is read from this many bytes, and is written to at most as many.
pub const WINDOW: usize = 128;

/// A bit for each byte of a vector, and so a byte for each line.
pub type Mask = __mmask64;

#[derive(Clone, Copy)]
pub struct Group {
    /// The row's characters. Unused bytes are 0.
    pub row: __m512i,
    /// The column's digit values, with 1 for A, until it is flipped to characters.
    pub column: __m512i,
    pub is_r1c1: Mask,
    /// A line with any of its bits set is declined.
    pub untidy: Mask,
}

impl Group {
    pub const BLANK: Self =
        Self { row: lanes([0; 8]), column: lanes([0; 8]), is_r1c1: 0, untidy: 0 };

    /// `starts` has each line's start and then the last one's end. The first is the window's.
    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi")]
    pub fn read(window: &[u8; WINDOW], starts: &[u16; LINES + 1]) -> Self {
        // SAFETY: the sizes are equal, and every bit pattern is a vector.
        let [low, high] = unsafe { transmute::<[u8; WINDOW], [__m512i; 2]>(*window) };
        let byte = |value: u8| _mm512_set1_epi8(value as i8);
        let at = |offsets| _mm512_permutex2var_epi8(low, offsets, high);
        let is = |bytes, wanted| _mm512_cmpeq_epi8_mask(bytes, byte(wanted));
        let plus = |offsets, step: i8| _mm512_add_epi8(offsets, _mm512_set1_epi8(step));

        // An offset into the window fills all eight bytes of its lane. Past the window it is 128.
        let offsets_from = |index: usize| {
            // SAFETY: `index` is 0 or 1, so eight elements follow it.
            let words = unsafe { _mm_loadu_si128(starts.as_ptr().add(index).cast()) };
            let origin = _mm512_set1_epi16(starts[0] as i16 + index as i16);
            let words = _mm512_sub_epi16(_mm512_broadcast_i32x4(words), origin);
            let words = _mm512_min_epu16(words, _mm512_set1_epi16(WINDOW as i16));
            _mm512_shuffle_epi8(words, const { low_byte_of_each_word() })
        };
        let (start, lf) = (offsets_from(0), offsets_from(1));
        let end = _mm512_mask_sub_epi8(lf, is(at(plus(lf, -1)), b'\r'), lf, byte(1));

        // The back field is the digits at the line's end: A1's row, or R1C1's column.
        let backwards = const { lanes([1, 2, 3, 4, 5, 6, 7, 8]) };
        let back = at(_mm512_sub_epi8(end, backwards));
        let others = _mm512_subs_epu8(_mm512_sub_epi8(back, byte(b'0')), byte(9));
        let below_first =
            _mm512_andnot_si512(others, _mm512_sub_epi64(others, _mm512_set1_epi64(1)));
        let in_back = _mm512_movepi8_mask(below_first);
        let length = _mm512_sad_epu8(_mm512_maskz_mov_epi8(in_back, byte(1)), byte(0));
        let split =
            _mm512_sub_epi8(end, _mm512_shuffle_epi8(length, const { two_lanes([0; 8], [8; 8]) }));

        // The front field is A1's letters, or the digits between R and C.
        let second = at(plus(start, 1));
        let second_is_digit = _mm512_cmple_epu8_mask(second, byte(b'9'));
        let is_r1c1 = _mm512_mask_cmplt_epi8_mask(second_is_digit, plus(start, 1), split);
        let pick = |for_a1, for_r1c1| _mm512_mask_blend_epi8(is_r1c1, for_a1, for_r1c1);
        let offsets = _mm512_sub_epi8(pick(split, plus(split, -1)), backwards);
        let in_front = _mm512_cmpge_epi8_mask(offsets, pick(start, plus(start, 1)));
        let front = at(offsets);

        let place = _mm512_sub_epi8(front, pick(byte(b'A'), byte(b'0')));
        let bad_front = _mm512_mask_cmpgt_epu8_mask(in_front, place, pick(byte(25), byte(9)));
        let bad_marker = is_r1c1 & !(is(at(start), b'R') & is(at(plus(split, -1)), b'C'));
        let leading_zero = is(pick(at(split), second), b'0');
        let empty_field = !(in_front & in_back) & splat(0x01);
        let long_field = (in_front | in_back) & splat(0x80);
        let past_window = _mm512_movepi8_mask(lf);

        let front = _mm512_maskz_mov_epi8(in_front, front);
        let back = _mm512_maskz_mov_epi8(in_back, back);
        Self {
            row: pick(back, front),
            column: _mm512_and_si512(pick(front, back), pick(byte(0x1f), byte(0x0f))),
            is_r1c1,
            untidy: bad_front | bad_marker | leading_zero | empty_field | long_field | past_window,
        }
    }

    /// The first declined line from `lane` on.
    #[inline]
    pub fn first_untidy(&self, lane: usize) -> Option<usize> {
        let rest = self.untidy.checked_shr(8 * lane as u32).filter(|&rest| rest != 0)?;
        Some(lane + rest.trailing_zeros() as usize / 8)
    }

    /// Appends `lines`, which are tidy and flipped.
    #[inline]
    #[target_feature(enable = "avx512bw,avx512vbmi,avx512vbmi2,popcnt")]
    pub fn write(&self, lines: Range<usize>, out: &mut Vec<u8>) {
        if lines.is_empty() {
            return;
        }
        // Each line is two lanes, still backwards: `R` and the row, then `C`, the column and LF; or
        // the column, then the row and LF. Zeros are padding.
        let Self { row, column, is_r1c1, .. } = *self;
        let pick = |for_a1, for_r1c1| _mm512_mask_blend_epi8(is_r1c1, for_a1, for_r1c1);
        let centred = const { two_lanes([3, 0, 1, 2, 4, 5, 6, 7], [11, 8, 9, 10, 12, 13, 14, 15]) };
        let front = pick(_mm512_or_si512(row, const { lanes(*b"\0\0\0\0\0\0\0R") }), column);
        let back = pick(
            _mm512_or_si512(
                _mm512_shuffle_epi8(column, centred),
                const { lanes(*b"\n\0\0\0\0\0\0C") },
            ),
            _mm512_or_si512(_mm512_slli_epi64::<8>(row), const { lanes(*b"\n\0\0\0\0\0\0\0") }),
        );

        out.reserve(WINDOW);
        let (buffer, mut end) = (out.as_mut_ptr(), out.len());
        let wanted = u128::MAX >> (WINDOW - 16 * lines.len()) << (16 * lines.start);
        let halves =
            [(const { lines_forwards(0) }, wanted), (const { lines_forwards(4) }, wanted >> 64)];
        for (order, wanted) in halves {
            let padded = _mm512_permutex2var_epi8(front, order, back);
            let kept = _mm512_mask_test_epi8_mask(wanted as Mask, padded, padded);
            // SAFETY: each of the two turns stores half of what was reserved, and moves on no further.
            unsafe {
                _mm512_storeu_si512(
                    buffer.add(end).cast(),
                    _mm512_maskz_compress_epi8(kept, padded),
                )
            };
            end += kept.count_ones() as usize;
        }
        // SAFETY: the loop wrote every byte up to `end`.
        unsafe { out.set_len(end) };
    }
}
