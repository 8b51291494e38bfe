//! Changes the base of eight columns at once, each in its own direction.

use std::arch::x86_64::*;

/// Eight slots, two to a register.
pub type Group = [__m256i; 4];

/// The values of three letters (`26^3`) and of four digits: where each result is cut in two, so
/// that the rest of the work fits 16-bit lanes.
const LETTERS_HALF: i32 = 17_576;
const DECIMAL_HALF: i32 = 10_000;
/// AAA, the least that the low half can be when the high half has letters.
const LEAST_THREE_LETTERS: i32 = 703;

/// The same 16 bits in both halves of a 32-bit lane.
const fn twice(value: i32) -> i32 {
    value << 16 | value
}

/// `2^18 / base`, rounded up. Multiplying by it divides exactly, up to ZZZ.
const fn reciprocal(base: i32) -> i32 {
    (1 << 18) / base + 1
}

/// Replaces each slot's column by the same number in the other spelling.
#[inline]
#[target_feature(enable = "avx2")]
pub fn flip([a, b, c, d]: Group) -> Group {
    // Every step stays within its 128-bit half, so the last steps undo this order.
    let float = |x| _mm256_castsi256_ps(x);
    let evens = |x, y| _mm256_castps_si256(_mm256_shuffle_ps::<0b10_00_10_00>(float(x), float(y)));
    let odds = |x, y| _mm256_castps_si256(_mm256_shuffle_ps::<0b11_01_11_01>(float(x), float(y)));
    let columns = (_mm256_unpackhi_epi64(a, b), _mm256_unpackhi_epi64(c, d));
    let was_a1 = _mm256_srai_epi32::<31>(evens(odds(a, b), odds(c, d)));
    let pick = |for_a1: i32, for_r1c1: i32| {
        let change = _mm256_and_si256(was_a1, _mm256_set1_epi32(for_a1 ^ for_r1c1));
        _mm256_xor_si256(change, _mm256_set1_epi32(for_r1c1))
    };

    // Digits to a number: multiply and add neighbours, in ever wider lanes.
    let pair_weights = pick(twice(1 << 8 | 26), twice(1 << 8 | 10));
    let four_weights = pick(1 << 16 | 676, 1 << 16 | 100);
    let half_value = |x| _mm256_madd_epi16(_mm256_maddubs_epi16(x, pair_weights), four_weights);
    let high = half_value(evens(columns.0, columns.1));
    let low = half_value(odds(columns.0, columns.1));
    let value = _mm256_add_epi32(_mm256_madd_epi16(high, pick(LETTERS_HALF, DECIMAL_HALF)), low);

    // The number to two halves. Floats hold it exactly, and a quotient below 1024 is never rounded
    // up to the next whole number. A small negative one truncates to 0.
    let divisor = pick(DECIMAL_HALF, LETTERS_HALF);
    let dividend = _mm256_sub_epi32(value, pick(0, LEAST_THREE_LETTERS));
    let quotient = _mm256_div_ps(_mm256_cvtepi32_ps(dividend), _mm256_cvtepi32_ps(divisor));
    let high = _mm256_cvttps_epi32(quotient);
    let low = _mm256_sub_epi32(value, _mm256_madd_epi16(high, divisor));
    let halves = _mm256_or_si256(high, _mm256_slli_epi32::<16>(low));

    // Each half to four digits. Letters count from 1, so they give up 1 before each division.
    let least = pick(0, twice(1));
    let base = pick(twice(10), twice(26));
    let inverse = pick(twice(reciprocal(10)), twice(reciprocal(26)));
    let divide = |x| {
        let rest = _mm256_srli_epi16::<2>(_mm256_mulhi_epu16(_mm256_subs_epu16(x, least), inverse));
        (rest, _mm256_sub_epi16(x, _mm256_mullo_epi16(rest, base)))
    };
    let (rest, fourth) = divide(halves);
    let (rest, third) = divide(rest);
    let (first, second) = divide(rest);

    let bytes = |x, y| _mm256_or_si256(x, _mm256_slli_epi16::<8>(y));
    let (front, back) = (bytes(first, second), bytes(third, fourth));
    let (ab, cd) = (_mm256_unpacklo_epi16(front, back), _mm256_unpackhi_epi16(front, back));
    [
        _mm256_unpacklo_epi64(a, ab),
        _mm256_blend_epi32::<0b1100_1100>(b, ab),
        _mm256_unpacklo_epi64(c, cd),
        _mm256_blend_epi32::<0b1100_1100>(d, cd),
    ]
}
