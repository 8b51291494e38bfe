//! Checks every byte of a line, and takes out its row and its column.

use std::arch::x86_64::*;

use super::group::{Group, MOST_ROW_DIGITS, Parts, lanes, low_halves};
use crate::modes::cell::kernel::Scope;
use crate::modes::cell::kernel::swar::splat;

/// Comparisons are signed, so each byte is moved to make the least that it may be this.
const LEAST: u8 = 0x80;
const MOST_LETTERS: usize = 5;

/// What each byte of a line may be. The options narrow this, so that a line which is out of scope
/// needs no test of its own.
pub struct Rules {
    /// For each byte at the front: the first value from `LEAST` on that it may not have.
    a1_limits: u64,
    r1c1_limits: u64,
    /// For each byte at the back: how far past its least it may be.
    a1_spans: u64,
}

/// Half of what `read` adds to a group.
struct Fields {
    row: __m256i,
    after_row: __m256i,
    column: __m256i,
    is_r1c1: __m256i,
    faults: __m256i,
}

impl Rules {
    /// The mark is C, and the tail starts with a digit from 1 to 9. Its others are known digits.
    const BACK_LEAST: u64 = u64::from_le_bytes(*b"C1\0\0\0\0\0\0");
    const R1C1_SPANS: u64 = u64::from_le_bytes([0, 8, 255, 255, 255, 255, 255, 255]);

    pub fn new(Scope { a1, r1c1, grid }: Scope) -> Self {
        let first_bytes = |count: usize| u64::MAX >> (64 - 8 * count);
        let letter_and_row = first_bytes(1 + MOST_ROW_DIGITS.min(grid.rows.ilog10() as usize));
        let limits = |in_scope: bool, counts| splat(LEAST) + if in_scope { counts } else { 0 };
        let r1c1_counts = u64::from_le_bytes([1, 9, 10, 10, 10, 10, 10, 10]);
        Self {
            a1_limits: limits(a1, splat(26) & first_bytes(MOST_LETTERS)),
            r1c1_limits: limits(r1c1, r1c1_counts & letter_and_row),
            // This mark is checked at the front, with the other letters.
            a1_spans: (Self::R1C1_SPANS | 0xff) & letter_and_row,
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn read(&self, group: &mut Group) {
        let (a, b) = (self.read_four(group.parts[0]), self.read_four(group.parts[1]));
        group.row = [a.row, b.row];
        group.layout = low_halves([a.after_row, b.after_row]);
        group.column = [a.column, b.column];
        group.is_r1c1 = low_halves([a.is_r1c1, b.is_r1c1]);
        // Packing saturates, so a lane that is not zero stays so.
        group.faults = _mm256_packs_epi32(a.faults, b.faults);
    }

    /// Letters that are missing or overflow their lane make column 0, which is declined later.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn read_four(&self, Parts { front, after_head, back, after_tail }: Parts) -> Fields {
        // R1C1 has a head that fits its lane, and whose second byte is no letter.
        let letter_bit = _mm256_and_si256(front, lanes(0x40 << 8));
        let is_r1c1 = _mm256_cmpgt_epi64(lanes(64), _mm256_or_si256(after_head, letter_bit));
        let pick = |for_a1, for_r1c1| _mm256_blendv_epi8(for_a1, for_r1c1, is_r1c1);
        let after_mark = _mm256_sub_epi32(after_head, lanes(8));

        let moves_from = |least: &[u8; 8]| lanes(splat(LEAST) - u64::from_le_bytes(*least));
        let moved = _mm256_add_epi8(front, pick(moves_from(b"AAAAAAAA"), moves_from(b"R1000000")));
        let is_good =
            _mm256_cmpgt_epi8(pick(lanes(self.a1_limits), lanes(self.r1c1_limits)), moved);
        let is_in_front = _mm256_srlv_epi64(lanes(u64::MAX), pick(after_mark, after_head));
        let bad_front = _mm256_andnot_si256(is_good, is_in_front);
        let spans = pick(lanes(self.a1_spans), lanes(Self::R1C1_SPANS));
        let bad_back = _mm256_subs_epu8(_mm256_sub_epi8(back, lanes(Self::BACK_LEAST)), spans);

        let letters = _mm256_and_si256(front, lanes(splat(0x1f)));
        let digits = _mm256_and_si256(back, lanes(splat(0x0f) << 8));
        Fields {
            row: _mm256_blendv_epi8(pick(back, front), lanes(b'R'.into()), lanes(0xff)),
            after_row: pick(after_tail, after_head),
            column: _mm256_sllv_epi64(pick(letters, digits), pick(after_mark, after_tail)),
            is_r1c1,
            faults: _mm256_or_si256(bad_front, bad_back),
        }
    }
}
