//! Changes the base of eight columns at once, each in its own direction.

use std::arch::x86_64::*;

use super::group::{Group, Narrow, high_halves, low_halves};
use super::write::{FROM_R1C1, PER_HIGH_ZERO, PER_LOW_ZERO};

/// With six digits the longest line, `R9999999C999999` and its LF, is one 16-byte store.
pub const LARGEST: u32 = 999_999;
/// The values of AA and AAA.
const LEAST_TWO_LETTERS: i32 = 27;
const LEAST_THREE_LETTERS: i32 = 703;

/// The same 16 bits in both halves of a lane.
const fn twice(value: i32) -> i32 {
    value << 16 | value
}

#[inline]
#[target_feature(enable = "avx2")]
fn pick(is_r1c1: Narrow, for_a1: i32, for_r1c1: i32) -> Narrow {
    _mm256_blendv_epi8(_mm256_set1_epi32(for_a1), _mm256_set1_epi32(for_r1c1), is_r1c1)
}

/// Finds each column's value, and declines the lines where it is not from 1 to `last`.
#[inline]
#[target_feature(enable = "avx2")]
pub fn evaluate(group: &mut Group, last: u32) {
    let Group { column, is_r1c1, .. } = *group;
    let by_old_base = |of: fn(i32) -> i32| pick(is_r1c1, of(26), of(10));
    // Multiply and add neighbours, in ever wider lanes.
    let value_of_four = |places| {
        let pairs = _mm256_maddubs_epi16(places, by_old_base(|base| twice(1 << 8 | base)));
        _mm256_madd_epi16(pairs, by_old_base(|base| 1 << 16 | base.pow(2)))
    };
    let (first, second) = (value_of_four(low_halves(column)), value_of_four(high_halves(column)));
    let value =
        _mm256_add_epi32(_mm256_mullo_epi32(first, by_old_base(|base| base.pow(4))), second);

    let at_least_one = _mm256_max_epu32(value, _mm256_set1_epi32(1));
    let in_range = _mm256_min_epu32(at_least_one, _mm256_set1_epi32(last as i32));
    group.faults = _mm256_or_si256(group.faults, _mm256_xor_si256(value, in_range));

    // Under high letters, the low ones are at least AAA. The added half is more than a float's
    // rounding can take, and a small negative quotient becomes 0.
    let floats = |for_a1: f32, for_r1c1: f32| {
        _mm256_castsi256_ps(pick(is_r1c1, for_a1.to_bits() as i32, for_r1c1.to_bits() as i32))
    };
    let dividend =
        _mm256_add_ps(_mm256_cvtepi32_ps(value), floats(0.5, 0.5 - LEAST_THREE_LETTERS as f32));
    let high = _mm256_cvttps_epi32(_mm256_mul_ps(dividend, floats(1.0 / 1000.0, 1.0 / 17_576.0)));
    let low = _mm256_sub_epi32(value, _mm256_madd_epi16(high, pick(is_r1c1, 1000, 17_576)));
    group.halves = _mm256_or_si256(high, _mm256_slli_epi32::<16>(low));
}

/// Spells each column as its three high places, `C`, its three low places and LF.
#[inline]
#[target_feature(enable = "avx2")]
pub fn spell(group: &mut Group) {
    let Group { halves, is_r1c1, .. } = *group;
    let by_new_base = |of: fn(i32) -> i32| pick(is_r1c1, of(10), of(26));
    // Letters count from 1, so they give up 1 before each division. A reciprocal that is rounded
    // up divides exactly, as far as ZZZ.
    let divide = |x| {
        let dividend = _mm256_subs_epu16(x, pick(is_r1c1, 0, twice(1)));
        let scaled = _mm256_mulhi_epu16(dividend, by_new_base(|base| twice((1 << 18) / base + 1)));
        let quotient = _mm256_srli_epi16::<2>(scaled);
        (quotient, _mm256_sub_epi16(x, _mm256_mullo_epi16(quotient, by_new_base(twice))))
    };
    let (first_two, third) = divide(halves);
    let (first, second) = divide(first_two);

    let characters = |places, for_digits: &[u8; 4], for_letters: &[u8; 4]| {
        let zeros =
            pick(is_r1c1, i32::from_le_bytes(*for_digits), i32::from_le_bytes(*for_letters));
        _mm256_or_si256(places, zeros)
    };
    let front =
        characters(_mm256_or_si256(first, _mm256_slli_epi16::<8>(second)), b"0000", b"@@@@");
    let back = characters(third, b"0C0\n", b"@C@\n");
    group.column = [_mm256_unpacklo_epi16(front, back), _mm256_unpackhi_epi16(front, back)];

    // A comparison that holds is -1, so the weights are negative too.
    let is_below = |for_digits, for_letters| {
        _mm256_cmpgt_epi16(pick(is_r1c1, twice(for_digits), twice(for_letters)), halves)
    };
    let zeros =
        _mm256_add_epi16(is_below(100, LEAST_THREE_LETTERS), is_below(10, LEAST_TWO_LETTERS));
    let zeros = _mm256_add_epi16(zeros, is_below(1, 1));
    let weights =
        _mm256_set1_epi32(-(PER_LOW_ZERO as i32) << 16 | -(PER_HIGH_ZERO as i32) & 0xffff);
    let of_row = _mm256_or_si256(group.layout, pick(is_r1c1, 0, FROM_R1C1 as i32));
    group.layout = _mm256_or_si256(of_row, _mm256_madd_epi16(zeros, weights));
}
