//! Changes the base of eight columns at once, each in its own direction.

use std::arch::x86_64::*;

/// Six digits, which fill a lane with their `C` and LF.
pub const LARGEST: u32 = 999_999;

/// Takes each lane's digit values, from the last, to the characters of the other spelling: three
/// in each half of the lane, from the last. Also returns a bit in each lane whose number is not from 1 to
/// `last_column`.
#[inline]
#[target_feature(enable = "avx512bw,avx512cd")]
pub fn flip(digits: __m512i, is_r1c1: __mmask64, last_column: u32) -> (__m512i, __mmask64) {
    let lane = |value: u64| _mm512_set1_epi64(value as i64);
    let pick = |for_a1, for_r1c1| _mm512_mask_blend_epi8(is_r1c1, lane(for_a1), lane(for_r1c1));
    let twice = |value: u64| value << 32 | value;
    let by_input = |of: fn(u64) -> u64| pick(of(26), of(10));
    let by_output = |of: fn(u64) -> u64| pick(of(10), of(26));

    // Digits to a number: multiply and add neighbours, in ever wider lanes.
    let pairs =
        _mm512_maddubs_epi16(digits, by_input(|base| (base << 8 | 1) * 0x0001_0001_0001_0001));
    let fours = _mm512_madd_epi16(pairs, by_input(|base| (base.pow(2) << 16 | 1) * 0x1_0000_0001));
    let high = _mm512_mul_epu32(_mm512_srli_epi64::<32>(fours), by_input(|base| base.pow(4)));
    let value = _mm512_add_epi64(high, _mm512_and_si512(fours, lane(0xffff_ffff)));
    let in_range = _mm512_min_epu64(_mm512_max_epu64(value, lane(1)), lane(last_column.into()));
    let off_grid = _mm512_cmpneq_epi8_mask(value, in_range);

    // The number to two halves of three digits. A reciprocal that is rounded up divides exactly
    // in this range. With letters in the high half, the low half is at least AAA, which is 703.
    let least = pick(0, 703);
    let dividend = _mm512_sub_epi64(_mm512_max_epu32(value, least), least);
    let scaled = _mm512_mul_epu32(dividend, by_output(|base| (1 << 36) / base.pow(3) + 1));
    let high = _mm512_srli_epi64::<36>(scaled);
    let low = _mm512_sub_epi64(value, _mm512_mul_epu32(high, by_output(|base| base.pow(3))));
    let halves = _mm512_or_si512(low, _mm512_slli_epi64::<32>(high));

    // Each half to three bytes. Letters count from 1, so they give up 1 before each division.
    let (least, inverse) =
        (pick(0, twice(1)), by_output(|base| ((1 << 18) / base + 1) * 0x1_0000_0001));
    let divide =
        |x| _mm512_srli_epi32::<18>(_mm512_madd_epi16(_mm512_subs_epu16(x, least), inverse));
    let once = divide(halves);
    // Each unit of a quotient leaves `base` in one byte, and is 256 in the next.
    let carries = _mm512_add_epi16(once, _mm512_slli_epi16::<8>(divide(once)));
    let moved = _mm512_madd_epi16(carries, by_output(|base| (256 - base) * 0x1_0000_0001));
    let digits = _mm512_add_epi32(halves, moved);

    let up_to_first =
        _mm512_srlv_epi64(lane(u64::MAX), _mm512_lzcnt_epi64(_mm512_or_si512(digits, lane(1))));
    let in_use = _mm512_test_epi8_mask(up_to_first, lane(twice(0xff_ffff)));
    let zero = pick(u64::from_le_bytes([b'0'; 8]), u64::from_le_bytes([b'A' - 1; 8]));
    (_mm512_maskz_add_epi8(in_use, digits, zero), off_grid)
}
